//! `find`: the commands that it runs, and the files that it hands to them.

use super::command::Call;
use super::walker::{Output, Walker};
use super::word::Word;
use super::{Printed, Search, SearchFilter, Searcher, Touch};

const ACTIONS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];

impl Walker<'_> {
    /// Walks the commands that `find` would run, and returns its other words.
    pub(super) fn find_actions(&mut self, arguments: &[Word], call: &Call) -> Vec<Word> {
        let mut own_words = Vec::new();
        let mut rest = arguments.iter();
        while let Some(word) = rest.next() {
            if !ACTIONS.contains(&word.text.as_str()) {
                own_words.push(word.clone());
                continue;
            }
            self.touch_all(&starting_points(&own_words), Touch::Search);
            let piped_in = self.names_found(&own_words);
            let action = take_action(&mut rest, &mut own_words);
            self.in_subshell(|walker| {
                if word.text.ends_with("dir") {
                    walker.may_be_in(vec![None]);
                }
                walker.call(Call { redirected: false, piped_in, ..call.inner(&action) });
            });
        }
        self.output = self.names_found(&own_words);
        own_words
    }

    fn names_found(&self, words: &[Word]) -> Output {
        let Some(filter) = filter(words) else { return Output::Unknown };
        let mut searches = Vec::new();
        for word in starting_points(words) {
            searches.extend(self.paths_of(&word).into_iter().map(|folder| Search {
                searcher: Searcher::Find,
                folder,
                glob: word.glob,
                filter: filter.clone(),
                printed: Printed::Anything,
            }));
        }
        Output::Names(searches)
    }
}

fn starting_points(words: &[Word]) -> Vec<Word> {
    let after_options = words.iter().skip_while(|word| ["-H", "-L", "-P"].contains(&&*word.text));
    let points: Vec<_> =
        after_options.take_while(|word| !word.text.starts_with(['-', '(', '!'])).cloned().collect();
    if points.is_empty() { vec![Word::literal(".")] } else { points }
}

/// What the tests on names let through. Any other test is taken to pass. `None` if it finds only folders.
fn filter(words: &[Word]) -> Option<SearchFilter> {
    let mut filter = SearchFilter::everything();
    let mut excluded = Vec::new();
    let mut takes_any_name = false;
    let branches: Vec<_> = words.split(|word| word.is("-o") || word.is("-or")).collect();
    for branch in &branches {
        let tests = tests_of(branch);
        if branch.iter().any(|word| word.is("-prune")) {
            continue;
        }
        if branches.len() == 1
            && tests.contains(&Test { negated: false, name: "-type", value: "d" })
        {
            return None;
        }
        let count_before = filter.globs.len();
        for Test { negated, name, value } in tests {
            match name {
                "-name" if negated => excluded.push(format!("!{value}")),
                "-path" if negated => excluded.extend(excluded_folder(value)),
                "-name" | "-iname" if !negated => filter.globs.push(value.to_owned()),
                "-maxdepth" => filter.max_depth = value.parse().ok(),
                _ => {}
            }
        }
        takes_any_name |= filter.globs.len() == count_before;
    }
    if takes_any_name {
        filter.globs.clear();
    }
    if branches.len() == 1 {
        filter.globs.extend(excluded);
    }
    Some(filter)
}

#[derive(PartialEq)]
struct Test<'w> {
    negated: bool,
    name: &'w str,
    value: &'w str,
}

/// Each pair of words, as it would be if it were a test. With `! (`, none can be relied on.
fn tests_of(words: &[Word]) -> Vec<Test<'_>> {
    let is_negation = |word: &Word| word.is("!") || word.is("-not");
    let negates_a_group = words.windows(2).any(|pair| is_negation(&pair[0]) && pair[1].is("("));
    let mut tests = Vec::new();
    for (at, pair) in words.windows(2).enumerate() {
        if pair[1].known && !negates_a_group {
            let negated = words[..at].last().is_some_and(is_negation);
            tests.push(Test { negated, name: &pair[0].text, value: &pair[1].text });
        }
    }
    tests
}

/// `*/NAME/*` or `./NAME/*`, as a glob that leaves the folder out.
fn excluded_folder(path: &str) -> Option<String> {
    match path.strip_suffix("/*")?.split_once('/')? {
        ("*", folder) => Some(format!("!**/{folder}/")),
        (".", folder) => Some(format!("!/{folder}/")),
        _ => None,
    }
}

/// The words of a command that `find` runs, through its `;` or `{} +`.
fn take_action<'w>(rest: impl Iterator<Item = &'w Word>, own_words: &mut Vec<Word>) -> Vec<Word> {
    let mut action: Vec<Word> = Vec::new();
    for word in rest {
        if word.is(";") || word.is("+") && action.last().is_some_and(|last| last.text == "{}") {
            break;
        }
        // A word that is known only later may be the `;` that lets more of find's own follow.
        if !word.known {
            own_words.push(Word::anything(""));
        }
        let mut word = word.clone();
        if word.text.contains("{}") {
            word.known = false;
            word.may_split = true;
        }
        action.push(word);
    }
    action
}
