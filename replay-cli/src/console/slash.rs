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
pub(crate) const OWN: [&str; 2] = ["/help", "/quit"];

pub(crate) enum Line {
    Empty,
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
    let wish = |text: &str| command(&["settings", "ask", "--"], vec![text.trim().into()]);
    let words = shlex::split(rest);
    // "undo the dark theme" is a wish.
    let is_option =
        |word: &String| word.starts_with('-') || word.parse::<assent_service::Seq>().is_ok();
    match (&*name.to_lowercase(), words.as_deref()) {
        ("", _) => Ok(Line::Empty),
        (name, _) if !name.starts_with('/') => wish(line),
        ("/help", _) | ("/settings", Some([])) => Ok(Line::Help),
        ("/quit" | "/exit", _) => Ok(Line::Quit),
        ("/settings", Some([verb, rest @ ..]))
            if ["undo", "redo"].contains(&&*verb.to_lowercase())
                && rest.first().is_none_or(is_option) =>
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
