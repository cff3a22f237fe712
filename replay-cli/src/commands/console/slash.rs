//! The console's commands. Each stands for a command line, which does the parsing and the work.

/// A name, its operands and the command that it stands for.
pub(crate) const SLASHES: [(&str, &str, &[&str]); 11] = [
    ("/settings", "WISH", &["settings", "ask"]),
    ("/settings undo", "[SEQ]", &["settings", "undo"]),
    ("/settings redo", "[SEQ]", &["settings", "redo"]),
    ("/set", "KEY VALUE", &["settings", "set"]),
    ("/unset", "KEY", &["settings", "unset"]),
    ("/config", "[KEY]", &["settings", "get"]),
    ("/mode", "[NAME]", &["mode"]),
    ("/permissions", "[PROFILE]", &["permissions"]),
    ("/status", "", &["status"]),
    ("/review", "", &["review"]),
    ("/log", "", &["log"]),
];
pub(crate) const OWN: [&str; 3] = ["/clear", "/help", "/quit"];

pub(crate) enum Line {
    Empty,
    Clear,
    Help,
    Quit,
    /// The words after `assent`.
    Command(Vec<String>),
}

/// The error says what is wrong with the line.
pub(crate) fn read(line: &str) -> Result<Line, String> {
    let line = line.trim();
    let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let command = |words: &[&str], rest: Vec<String>| {
        Ok(Line::Command(words.iter().map(|&word| word.to_owned()).chain(rest).collect()))
    };
    let wish = |text: &str| command(&["settings", "ask"], with_options(text));
    let words = split(rest);
    // "undo the dark theme" is a wish.
    let is_event = |word: &String| word.parse::<assent_service::Seq>().is_ok();
    match (&*name.to_lowercase(), words.as_deref()) {
        ("", _) => Ok(Line::Empty),
        (name, _) if !name.starts_with('/') => wish(line),
        ("/help", _) | ("/settings", Some([])) => Ok(Line::Help),
        ("/clear", _) => Ok(Line::Clear),
        ("/quit" | "/exit", _) => Ok(Line::Quit),
        ("/settings", Some([verb, rest @ ..]))
            if ["undo", "redo"].contains(&&*verb.to_lowercase())
                && rest.iter().take(2).take_while(|word| !word.starts_with('-')).all(is_event) =>
        {
            command(&["settings", &verb.to_lowercase()], rest.to_vec())
        }
        ("/settings", _) => wish(rest),
        (name, words) => {
            let (.., stands_for) = SLASHES
                .iter()
                .find(|(known, ..)| *known == name)
                .ok_or_else(|| format!("there is no command {name}"))?;
            command(stands_for, words.ok_or("a quote is not closed")?.to_vec())
        }
    }
}

/// As a shell would, but a list or a table needs no quotes around it, and `#` starts no comment.
fn split(text: &str) -> Option<Vec<String>> {
    let (plain, rest) = text.split_at(text.find(['\'', '"', '\\', '[', '{']).unwrap_or(text.len()));
    let structured = plain.ends_with(' ') && rest.starts_with(['[', '{']);
    if structured || rest.is_empty() {
        let mut words: Vec<String> = plain.split_whitespace().map(Into::into).collect();
        if structured {
            words.push(rest.into());
        }
        return Some(words);
    }
    shlex::split(text)
}

/// A wish's leading options as words, and the rest as it was typed.
fn with_options(text: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut rest = text.trim();
    let wants_value = |words: &[String]| {
        words.last().is_some_and(|last| ["--target", "--session", "--home"].contains(&&**last))
    };
    while !rest.is_empty() && (rest.starts_with("--") || wants_value(&words)) {
        let (word, after) = rest.split_once(' ').unwrap_or((rest, ""));
        words.push(word.into());
        rest = after.trim_start();
    }
    [words, vec!["--".into(), rest.into()]].concat()
}

/// Whether a line names a secret key, in which case the secret may follow.
pub(crate) fn names_secret(line: &str) -> bool {
    let is_secret =
        |word: &str| word.parse().is_ok_and(|key| assent_core::base::is_secret_key(&key));
    line.starts_with('/')
        && !line.starts_with("/settings ")
        && line.to_lowercase().split([' ', '=', '"', '\'']).any(is_secret)
}
