//! The files that a search would open, of those that a deny or ask rule is about.

use std::cell::OnceCell;
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::gather::Gatherer;
use super::path_rules::literal_of;
use super::rulebook::Rulebook;
use crate::base::fits_wildcard;
use crate::model::{Requirement, ResolvedPath, RuleList};
use crate::shell::{Printed, Search, SearchFilter, Searcher, Touch};

/// How many names an exclusion gives. With more to leave out, the next try is told of the rest.
const MOST_NAMES: usize = 8;

/// Rules that restrict paths.
pub(super) struct RestrictedFiles<'a> {
    pub(super) rules: Rulebook<'a>,
    /// Finds a piece of some rule's pattern in a path, so that most paths are tried against no rule.
    literals: OnceCell<Option<AhoCorasick>>,
}

impl<'a> RestrictedFiles<'a> {
    pub(super) fn under(rules: Rulebook<'a>) -> Self {
        Self { rules, literals: OnceCell::new() }
    }

    pub(super) fn may_be_about(&self, path: &Path) -> bool {
        let literals = self.literals.get_or_init(|| {
            let mut finder = AhoCorasick::builder();
            // The other kinds take longer to build than a hook would save by them.
            finder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).prefilter(false);
            finder.ascii_case_insensitive(true).build(self.rules.patterns().map(literal_of)).ok()
        });
        literals.as_ref().is_none_or(|found| found.is_match(path.as_os_str().as_encoded_bytes()))
    }

    /// The stricter list that has a rule about reading a path.
    pub(super) fn list_about(&self, path: &ResolvedPath<String>) -> Option<RuleList> {
        let read = [Requirement::Read(path.clone())];
        let stops = |list: &RuleList| self.rules.restriction(*list, &read, 0).is_some();
        [RuleList::Deny, RuleList::Ask].into_iter().find(stops)
    }

    /// A rule's own pattern for names, such as `*.pem`, leaves out more files than one name does.
    fn glob_for<'n>(&'n self, name: &'n str) -> &'n str {
        let names = self.rules.patterns().filter_map(|pattern| pattern.rsplit('/').next());
        let mut globs = names.filter(|glob| glob.chars().any(|c| c != '*'));
        globs.find(|glob| fits_wildcard(glob, name)).unwrap_or(name)
    }
}

/// A host's search takes hidden files, and leaves out those that git ignores unless a glob names them.
pub(super) fn tool_search(
    folder: PathBuf,
    globs: Option<&str>,
    file_type: Option<String>,
    pattern: Option<String>,
) -> Search {
    let mut filter = SearchFilter { takes_hidden: true, ..SearchFilter::default() };
    filter.types.extend(file_type);
    for glob in globs.unwrap_or_default().split_whitespace() {
        if glob.contains('{') {
            filter.globs.push(glob.to_owned());
        } else {
            filter.globs.extend(glob.split(',').filter(|one| !one.is_empty()).map(String::from));
        }
    }
    filter.globs.push("!.git/".into());
    let printed = pattern.map_or(Printed::Anything, Printed::Lines);
    Search { searcher: Searcher::Tool, folder, glob: false, filter, printed }
}

impl Gatherer<'_> {
    /// One file for each name that the search must leave out.
    pub(super) fn found_in(&self, folder: &Path, search: &Search) -> Vec<Requirement<String>> {
        if self.restricted().rules.patterns().next().is_none() {
            return Vec::new();
        }
        // The folder may be a link into one that a rule is about, which the paths beneath it would not show.
        let real_folder = self.disk.resolve(folder).path;
        let mut names = Vec::new();
        let mut files = Vec::new();
        let mut has_denied = false;
        let is_complete = self.disk.search(&real_folder, &search.filter, &mut |path| {
            let Some((list, file)) = self.stopped_file(path, search) else { return Continue(()) };
            let name = self.name_to_exclude(&real_folder, path);
            let is_new_name = names.len() < MOST_NAMES && !names.contains(&name);
            // An ask rule's file must not stand in for a deny rule's.
            if is_new_name || list == RuleList::Deny && !has_denied {
                files.push(file);
            }
            if is_new_name {
                names.push(name);
            }
            has_denied |= list == RuleList::Deny;
            if has_denied && names.len() == MOST_NAMES { Break(()) } else { Continue(()) }
        });
        let shown = search.printed != Printed::Nothing;
        let exclusion = search.searcher.exclusion(&names);
        let found = |file| Requirement::Found { file, shown, exclusion: exclusion.clone() };
        let mut requirements: Vec<_> = files.into_iter().map(found).collect();
        if !is_complete {
            let folder = self.workspace.localize(&real_folder.to_string_lossy());
            requirements.push(Requirement::UncheckedFolder { folder, shown });
        }
        requirements
    }

    /// A deny rule stops a search that opens the file, and an ask rule one that would show some of it.
    /// The file's text is never looked at for a deny rule, as the verdict would then tell of it.
    fn stopped_file(
        &self,
        path: &Path,
        search: &Search,
    ) -> Option<(RuleList, ResolvedPath<String>)> {
        if !self.restricted().may_be_about(path) {
            return None;
        }
        let (file, _) = self.resolve(path, Touch::Mention);
        let list = self.restricted().list_about(&file)?;
        let is_stopped = list == RuleList::Deny || search.printed.shows(|| self.disk.text_of(path));
        if is_stopped { Some((list, file)) } else { None }
    }

    /// The highest folder beneath the search's that a rule is about as a whole, else the file.
    fn name_to_exclude(&self, folder: &Path, file: &Path) -> String {
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let between = file.ancestors().skip(1).take_while(|above| *above != folder);
        let is_restricted = |above: &&Path| {
            self.restricted().list_about(&self.resolve(above, Touch::Mention).0).is_some()
        };
        match between.filter(is_restricted).last() {
            Some(restricted) => name(restricted) + "/",
            None => self.restricted().glob_for(&name(file)).to_owned(),
        }
    }
}
