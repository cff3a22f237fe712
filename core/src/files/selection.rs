//! Which of a session's changes a person means.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::compare::UncoveredPath;
use super::history::Step;
use super::tree::Files;
use crate::base::{Code, Error, FilePath, Seq, normalized};
use crate::model::{Period, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// The last turn whose changes still stand.
    LastTurn,
    Turn(u32),
    Call(Seq),
    All,
}

#[derive(Clone, Debug)]
pub struct Selection {
    pub range: Range,
    /// From the covered root, spelled as a [`FilePath`] is shown. With none, every path is meant.
    paths: Vec<PathBuf>,
}

impl Range {
    /// `None` if none was given.
    pub fn given(turn: Option<u32>, call: Option<Seq>, all: bool) -> Result<Option<Self>, Error> {
        match (turn, call, all) {
            (None, None, false) => Ok(None),
            (Some(turn), None, false) => Ok(Some(Self::Turn(turn))),
            (None, Some(call), false) => Ok(Some(Self::Call(call))),
            (None, None, true) => Ok(Some(Self::All)),
            _ => Err(Error::new(Code::InvalidValue, "a turn, a call and all exclude each other")
                .with_hint("give only one of them")),
        }
    }
}

impl Selection {
    /// `session` is a root.
    pub fn new(session: &Session, range: Range, paths: &[String]) -> Result<Self, Error> {
        if let Range::Turn(turn) = range
            && turn > session.turn
        {
            let message = format!("session {} has no turn {turn}", session.id.short());
            return Err(Error::new(Code::UnknownEvent, message)
                .with_hint("`assent changes` lists the turns that changed files"));
        }
        let paths = paths.iter().map(|path| from_root(session, path)).collect::<Result<_, _>>()?;
        Ok(Self { range, paths })
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    pub fn has_step(&self, step: &Step) -> bool {
        match self.range {
            Range::LastTurn | Range::All => true,
            Range::Turn(turn) => step.author.turn == turn,
            Range::Call(call) => step.author.call == Some(call),
        }
    }

    /// The turns that are meant, given the steps that are.
    pub fn turns(&self, steps: &[&Step]) -> RangeInclusive<u32> {
        match (self.range, steps.first()) {
            (Range::Turn(turn), _) => turn..=turn,
            (Range::Call(_), Some(step)) => step.author.turn..=step.author.turn,
            (Range::LastTurn, Some(step)) => step.author.turn..=u32::MAX,
            _ => 0..=u32::MAX,
        }
    }

    /// What is not covered among some files, and may hide something that is meant.
    /// That the root's own `.git` is not covered goes without saying.
    pub fn uncovered_among(&self, files: &Files) -> Vec<UncoveredPath> {
        let mut uncovered = Vec::new();
        for (path, node) in files {
            if let Some(reason) = node.omission()
                && self.touches(path)
                && path.as_bytes() != b".git"
            {
                uncovered.push(UncoveredPath { path: path.clone(), reason });
            }
        }
        uncovered
    }

    /// Whether a path is named, or is beneath a folder that is.
    pub fn has_path(&self, path: &FilePath) -> bool {
        self.takes_every_path()
            || self.paths.iter().any(|named| as_spelled(path).starts_with(named))
    }

    /// Whether a path is a folder on the way to one that is named.
    pub fn leads_to_named(&self, path: &FilePath) -> bool {
        self.paths.iter().any(|named| named.starts_with(as_spelled(path)))
    }

    /// Whether an uncovered path may hide something that is meant.
    pub fn touches(&self, path: &FilePath) -> bool {
        self.has_path(path) || self.leads_to_named(path)
    }

    pub fn takes_every_path(&self) -> bool {
        self.paths.is_empty()
    }

    /// Whether it is a bare undo's.
    pub fn is_default(&self) -> bool {
        self.range == Range::LastTurn && self.takes_every_path()
    }

    /// A change that may be someone else's is undone only when it is named.
    pub(super) fn is_specific_enough_for(&self, step: &Step) -> bool {
        let names_it = !self.takes_every_path() || matches!(self.range, Range::Call(_));
        match step.during {
            Period::Call | Period::Unfinished => true,
            Period::Interrupted => names_it || matches!(self.range, Range::Turn(_)),
            Period::Overlap | Period::OutsideCalls | Period::AfterCalls | Period::Gap => names_it,
            Period::BetweenTurns => false,
        }
    }
}

fn as_spelled(path: &FilePath) -> PathBuf {
    if path.is_root() { PathBuf::new() } else { path.to_string().into() }
}

fn from_root(session: &Session, given: &str) -> Result<PathBuf, Error> {
    let workspace = &session.workspace;
    let root = workspace.covered_root();
    let mut path = normalized(&root.join(given));
    if let Some(alias) = &workspace.alias
        && let Ok(rest) = path.strip_prefix(alias)
    {
        path = workspace.path.join(rest);
    }
    match path.strip_prefix(root) {
        Ok(rest) if !given.is_empty() => Ok(Path::to_owned(rest)),
        _ => {
            let message = format!("{given:?} is not in {}, the covered root", root.display());
            Err(Error::new(Code::InvalidValue, message)
                .with_hint("name a file or a folder there; nothing outside it is recorded"))
        }
    }
}
