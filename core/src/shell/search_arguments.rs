//! The arguments of the programs that search folders: `grep`, `rg`, `ag`, `git grep` and `diff`.

use super::arguments::Arguments;
use super::command::Call;
use super::walker::Walker;
use super::word::Word;
use super::{Printed, Search, SearchFilter, Searcher, Touch};

const PATTERN_FLAGS: [&str; 2] = ["-e", "--regexp"];
const PATTERN_FILE_FLAGS: [&str; 2] = ["-f", "--file"];
const QUIET_FLAGS: [&str; 8] = [
    "-l",
    "-c",
    "-q",
    "--files-with-matches",
    "--files-without-match",
    "--count",
    "--quiet",
    "--name-only",
];
/// With these, a line is printed that the pattern does not match by itself.
const UNFORESEEN_FLAGS: [&str; 9] =
    ["-v", "--invert-match", "--not", "--passthru", "-z", "--null-data", "-U", "--multiline", "-P"];

pub(super) fn searcher_of(command: &str) -> Option<Searcher> {
    match command {
        "grep" | "egrep" | "fgrep" => Some(Searcher::Grep),
        "rg" => Some(Searcher::Ripgrep),
        "ag" => Some(Searcher::Ag),
        "git grep" => Some(Searcher::GitGrep),
        "diff" => Some(Searcher::Diff),
        _ => None,
    }
}

impl Walker<'_> {
    /// Notes the files that a search names and the folders that it walks. Returns what it prints of each file.
    pub(super) fn search(&mut self, searcher: Searcher, given: &Arguments, call: &Call) -> Printed {
        if searcher == Searcher::Ripgrep && given.has(&["--files"]) {
            self.touch_all(&given.operands, Touch::Name);
            return Printed::Nothing;
        }
        let (patterns, mut paths) = patterns_and_paths(searcher, given);
        let printed = printed(searcher, given, &patterns);
        let filter = filter(searcher, given, &mut paths);
        self.touch_all(&given.values_of(&PATTERN_FILE_FLAGS), Touch::Mention);
        self.touch_all(&paths, Touch::Search);

        let Some(mut filter) = filter else { return printed };
        if let (Searcher::Ripgrep, [here]) = (searcher, &self.folders[..]) {
            filter.globs_from.clone_from(here);
        }
        let reads_its_input = call.fed && matches!(searcher, Searcher::Ripgrep | Searcher::Ag);
        if paths.is_empty() && !reads_its_input {
            paths.push(Word::literal("."));
        }
        for word in &paths {
            for folder in self.paths_of(word) {
                let (filter, printed) = (filter.clone(), printed.clone());
                self.found.searches.push(Search {
                    searcher,
                    folder,
                    glob: word.glob,
                    filter,
                    printed,
                });
            }
        }
        printed
    }
}

fn patterns_and_paths(searcher: Searcher, given: &Arguments) -> (Vec<Word>, Vec<Word>) {
    let mut patterns = given.values_of(&PATTERN_FLAGS);
    let mut paths = given.operands.clone();
    if given.has(&PATTERN_FILE_FLAGS) || searcher == Searcher::Diff {
        patterns.push(Word::anything(""));
    }
    if patterns.is_empty() && !paths.is_empty() {
        patterns.push(paths.remove(0));
    }
    (patterns, paths)
}

fn printed(searcher: Searcher, given: &Arguments, patterns: &[Word]) -> Printed {
    if searcher != Searcher::Diff && given.has(&QUIET_FLAGS) {
        return Printed::Nothing;
    }
    if given.uncertain || given.has(&UNFORESEEN_FLAGS) || patterns.iter().any(|word| !word.known) {
        return Printed::Anything;
    }
    // Which syntax is meant depends on the program's name and its settings too, so each counts.
    let mut readings = Vec::new();
    for line in patterns.iter().flat_map(|word| word.text.split('\n')) {
        readings.push(regex_lite::escape(line));
        let line = line.replace(r"\<", r"\b").replace(r"\>", r"\b");
        let as_regexes = [from_basic_syntax(&line), line];
        let valid: Vec<_> =
            as_regexes.into_iter().filter(|regex| regex_lite::Regex::new(regex).is_ok()).collect();
        if valid.is_empty() {
            return Printed::Anything;
        }
        readings.extend(valid);
    }
    Printed::Lines(readings.join("|"))
}

/// In grep's basic syntax, these are operators only after a backslash.
fn from_basic_syntax(pattern: &str) -> String {
    const OPERATORS: &str = "|(){}+?";
    let mut regex = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some(next) if OPERATORS.contains(next) => regex.push(next),
                next => regex.extend(['\\'].into_iter().chain(next)),
            },
            _ if OPERATORS.contains(character) => regex.extend(['\\', character]),
            _ => regex.push(character),
        }
    }
    regex
}

/// `None` if it goes into no folder.
fn filter(searcher: Searcher, given: &Arguments, paths: &mut Vec<Word>) -> Option<SearchFilter> {
    match searcher {
        Searcher::Grep => grep_filter(given),
        Searcher::GitGrep => Some(git_filter(given, paths)),
        Searcher::Diff => {
            let excluded = given.values_of(&["-x", "--exclude"]);
            let globs = excluded.iter().filter_map(|word| exclusion(word, "")).collect();
            let max_depth = if given.has(&["-r", "--recursive"]) { None } else { Some(1) };
            Some(SearchFilter { globs, max_depth, ..SearchFilter::everything() })
        }
        _ => Some(ripgrep_filter(given)),
    }
}

fn inclusion(word: &Word) -> String {
    if word.known { word.text.clone() } else { "*".into() }
}

fn exclusion(word: &Word, ending: &str) -> Option<String> {
    if word.known { Some(format!("!{}{ending}", word.text.trim_end_matches('/'))) } else { None }
}

fn grep_filter(given: &Arguments) -> Option<SearchFilter> {
    let follows_links = given.has(&["-R", "--dereference-recursive"]);
    let is_recursive = follows_links
        || given.has(&["-r", "--recursive"])
        || given.values_of(&["-d", "--directories"]).iter().any(|word| word.is("recurse"));
    if !is_recursive {
        return None;
    }
    let mut globs = Vec::new();
    for (flag, value) in &given.flags {
        match (flag.as_str(), value) {
            ("--include", Some(glob)) => globs.push(inclusion(glob)),
            // Unless `--include` comes first, a file that no glob fits is searched.
            ("--exclude", Some(glob)) if globs.is_empty() => {
                globs.push("*".into());
                globs.extend(exclusion(glob, ""));
            }
            ("--exclude", Some(glob)) => globs.extend(exclusion(glob, "")),
            _ => {}
        }
    }
    globs
        .extend(given.values_of(&["--exclude-dir"]).iter().filter_map(|glob| exclusion(glob, "/")));
    Some(SearchFilter { follows_links, globs, ..SearchFilter::everything() })
}

fn ripgrep_filter(given: &Arguments) -> SearchFilter {
    let is_unrestricted = |flag: &str| flag == "-u" || flag == "--unrestricted";
    let unrestricted = given.flags.iter().filter(|(flag, _)| is_unrestricted(flag)).count();
    let mut globs: Vec<_> =
        given.values_of(&["-g", "--glob", "--iglob"]).iter().map(inclusion).collect();
    globs.extend(given.values_of(&["--ignore"]).iter().filter_map(|glob| exclusion(glob, "")));
    let depth = given.values_of(&["-d", "--max-depth"]).pop();
    SearchFilter {
        takes_hidden: unrestricted > 1 || given.has(&["-.", "--hidden"]),
        takes_ignored: unrestricted > 0
            || given.flags.iter().any(|(flag, _)| flag.starts_with("--no-ignore")),
        follows_links: given.has(&["-L", "--follow"]),
        globs,
        globs_from: None,
        types: given.values_of(&["-t", "--type"]).into_iter().map(|word| word.text).collect(),
        max_depth: depth.and_then(|word| word.text.parse().ok()),
    }
}

/// The files that git tracks are taken to be those that it does not ignore.
/// A path with a wildcard, or that starts with `:!`, becomes a glob.
fn git_filter(given: &Arguments, paths: &mut Vec<Word>) -> SearchFilter {
    let is_exclusion = |word: &mut Word| word.text.starts_with(":!") || word.text.starts_with(":^");
    let excluded: Vec<_> = paths.extract_if(.., is_exclusion).collect();
    let mut globs = Vec::new();
    if paths.iter().all(|word| word.text.starts_with('*')) {
        globs.extend(paths.drain(..).map(|word| word.text));
    }
    for word in excluded {
        globs.extend(exclusion(&word.with_text(word.text[2..].trim_end_matches("/*")), ""));
    }
    globs.push("!.git/".into());
    let takes_ignored = given.has(&["--no-index", "--no-exclude-standard"]);
    SearchFilter { takes_ignored, globs, ..SearchFilter::everything() }
}
