//! From an action to its needs: paths resolved, commands parsed, protected paths found.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::paths::{Frame, is_beneath, normalized};
use super::{Action, Asked, Need, Place, Snag, host_of};
use crate::session::Session;
use crate::shell::{self, Conduct, Operand, Surroundings, Touch};
use crate::{Code, Error};

/// A path after its links, as far as it exists.
pub struct Resolved {
    pub real: PathBuf,
    pub exists: bool,
    pub snag: Option<Snag>,
}

/// What is closed to a model, each both as configured and after links.
#[derive(Default)]
pub struct Protected {
    /// These, and everything beneath them.
    pub paths: Vec<PathBuf>,
    /// The folders that hold governed files, which a search would read.
    pub folders: Vec<PathBuf>,
}

/// The service's view of the file system.
pub trait Disk: Surroundings {
    fn resolve(&self, path: &Path) -> Resolved;
    /// The paths that a shell's glob matches, up to some bound.
    fn expand(&self, pattern: &Path) -> Vec<PathBuf>;
    fn protected(&self) -> &Protected;
}

pub fn gather(
    session: &Session,
    action: &Action,
    disk: &dyn Disk,
) -> Result<Vec<Need<String>>, Error> {
    let finder = Finder { frame: Frame(session), disk };
    let from_home = |text: &str| {
        Path::new(text)
            .strip_prefix("~")
            .ok()
            .zip(disk.variable("HOME"))
            .map(|(rest, home)| home.join(rest))
    };
    let cwd = action.cwd.as_deref().map_or_else(
        || session.workspace.clone(),
        |cwd| from_home(cwd).unwrap_or_else(|| session.workspace.join(cwd)),
    );
    // A host may or may not expand `~`, so both readings must pass.
    let readings =
        |text: &str| from_home(text).into_iter().chain([cwd.join(text)]).collect::<Vec<_>>();
    let places = |text: &str, touch| {
        readings(text).into_iter().map(|path| finder.place(&path, touch).0).collect::<Vec<_>>()
    };
    let invalid = |why: &str| {
        Error::new(Code::InvalidValue, format!("the action {why}"))
            .with_hint("the manual's API page lists the actions")
    };

    let mut empty = false;
    action.asked.map(|text| empty |= text.is_empty());
    Ok(match &action.asked {
        _ if empty => return Err(invalid("has an empty field")),
        Asked::Read { path } => places(path, Touch::Search).into_iter().map(Need::Read).collect(),
        Asked::Write { path } => places(path, Touch::Write).into_iter().map(Need::Write).collect(),
        Asked::Move { from, to } => [from, to]
            .into_iter()
            .flat_map(|end| places(end, Touch::Remove))
            .map(Need::Write)
            .collect(),
        Asked::Patch { paths } if paths.is_empty() => return Err(invalid("names no file")),
        Asked::Patch { paths } => {
            paths.iter().flat_map(|path| places(path, Touch::Write)).map(Need::Write).collect()
        }
        Asked::Mcp { server, .. } if server.contains('/') => {
            return Err(invalid("names a server with a `/` in it"));
        }
        Asked::Mcp { server, tool } => vec![Need::Mcp(format!("{server}/{tool}"))],
        Asked::Network { host } => {
            vec![Need::Network(host_of(host).ok_or_else(|| invalid("names no host"))?)]
        }
        Asked::Shell { command } => finder.shell(command, &cwd),
        Asked::Spawn { .. } | Asked::FollowUp { .. } => {
            return Err(invalid(
                "is about a child, which `session.spawn` and `session.follow_up` judge",
            ));
        }
    })
}

struct Finder<'a> {
    frame: Frame<'a>,
    disk: &'a dyn Disk,
}

impl Finder<'_> {
    /// A path's place, and whether it exists.
    fn place(&self, path: &Path, touch: Touch) -> (Place<String>, bool) {
        let (written, Resolved { real, exists, snag }) =
            (normalized(path), self.disk.resolve(path));
        let Protected { paths, folders } = self.disk.protected();
        let closed = |form: &PathBuf| {
            paths.iter().any(|closed| {
                is_beneath(form, closed) || touch == Touch::Remove && is_beneath(closed, form)
            }) || touch == Touch::Search
                && folders.iter().any(|folder| folder.as_os_str() == form.as_os_str())
                && !is_beneath(&self.frame.0.workspace, form)
        };
        // Some tools work out `..` before they follow links.
        let other =
            (path.as_os_str() != written.as_os_str()).then(|| self.disk.resolve(&written).real);
        let writes = matches!(touch, Touch::Write | Touch::Remove);
        let snag = match snag {
            _ if [&written, &real].into_iter().chain(&other).any(closed) => Some(Snag::Protected),
            None if writes && other.is_some_and(|other| other != real) => Some(Snag::Unresolvable),
            snag => snag.filter(|&snag| writes || snag == Snag::Protected),
        };
        let local = |form: &PathBuf| self.frame.localize(&form.to_string_lossy());
        let (path, real) =
            (local(&written), (real.as_os_str() != written.as_os_str()).then(|| local(&real)));
        let tree = touch == Touch::Remove && self.disk.is_folder(&written);
        (Place { real: real.filter(|real| *real != path), path: Some(path), snag, tree }, exists)
    }

    fn shell(&self, command: &str, cwd: &Path) -> Vec<Need<String>> {
        let found = shell::analyse(command, cwd, self.disk);
        let mut needs = BTreeSet::new();
        needs.extend(
            Some(self.place(cwd, Touch::Mention).0)
                .filter(|cwd| cwd.snag.is_some())
                .map(Need::Read),
        );
        for Operand { path, touch, glob } in &found.operands {
            let Some(path) = path else {
                needs.insert(Need::Write(Place {
                    path: None,
                    real: None,
                    snag: None,
                    tree: false,
                }));
                continue;
            };
            let matches = if *glob { self.disk.expand(path) } else { vec![] };
            for (place, exists) in matches.iter().chain([path]).map(|path| self.place(path, *touch))
            {
                match touch {
                    // Removing or replacing a dead link or a socket writes nothing through it.
                    Touch::Remove
                        if matches!(place.snag, Some(Snag::Dangling | Snag::Device))
                            && !place.forms().any(|path| path.starts_with("/dev/")) =>
                    {
                        needs.insert(Need::Write(Place { snag: None, ..place }));
                    }
                    Touch::Write | Touch::Remove => _ = needs.insert(Need::Write(place)),
                    // Most words name no file, and what does not exist cannot be read.
                    _ if exists || place.snag.is_some() => _ = needs.insert(Need::Read(place)),
                    _ => {}
                }
            }
        }
        // A program that is not known may be handed a path inside a script or an expression.
        let unknown = found
            .parts
            .iter()
            .filter(|part| matches!(part.conduct, Conduct::Unknown | Conduct::Opaque));
        for text in
            unknown.map(|part| &part.text).chain(&found.scripts).filter(|text| text.contains('/'))
        {
            let home = self.disk.variable("HOME").unwrap_or_default();
            let spellings = |closed: &PathBuf| {
                closed
                    .strip_prefix(&home)
                    .ok()
                    .map(|rest| Path::new("~").join(rest))
                    .into_iter()
                    .chain([closed.clone()])
            };
            let quoted = self.disk.protected().paths.iter().filter(|closed| {
                spellings(closed).any(|path| names_inside(text, &path.to_string_lossy()))
            });
            needs.extend(quoted.map(|closed| Need::Read(self.place(closed, Touch::Mention).0)));
        }
        let mut runs: Vec<_> = found
            .parts
            .into_iter()
            .map(|part| Need::Run { text: part.text, via: part.via, is: part.conduct })
            .collect();
        if runs.is_empty() {
            runs.push(Need::Run { text: ":".into(), via: None, is: Conduct::ReadOnly });
        }
        runs.into_iter().chain(needs).chain(found.hosts.into_iter().map(Need::Network)).collect()
    }
}

/// Whether `text` holds `path` as a whole, in quotes or as the start of a longer path.
fn names_inside(text: &str, path: &str) -> bool {
    text.match_indices(path).any(|(at, _)| {
        text[..at].ends_with(['\'', '"']) && text[at + path.len()..].starts_with(['\'', '"', '/'])
    })
}
