//! Checking the log, and that each host really reaches Assent. Nothing is written.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use assent_core::decide::wiring::HOOKS;
use assent_core::key::Key;
use assent_core::settings::Governed;
use assent_core::{Error, Target};
use serde::Serialize;
use serde_json::Value;

use super::install::last_install;
use super::{Host, SERVER, Setup, claude};
use crate::options::variable;
use crate::targets::Targets;
use crate::{Audit, Options, home};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Good,
    Note,
    Problem,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// `log`, `config`, or a host.
    pub about: &'static str,
    pub health: Health,
    pub message: String,
    pub hint: Option<String>,
}

struct Findings {
    about: &'static str,
    all: Vec<Finding>,
}

impl Findings {
    fn add(&mut self, health: Health, message: impl Into<String>, hint: Option<String>) {
        self.all.push(Finding { about: self.about, health, message: message.into(), hint });
    }

    fn failed(&mut self, error: &Error) {
        let error = error.clone().masked(&Default::default());
        self.add(Health::Problem, error.to_string(), error.hint().map(Into::into));
    }
}

/// With `only`, that host must be installed.
pub fn doctor(options: &Options, only: Option<Host>, binary: &Path) -> Result<Vec<Finding>, Error> {
    let home = options.home_path()?;
    let mut found = Findings { about: "log", all: Vec::new() };
    let audit = home.join(home::LOG).exists().then(|| Audit::open(options));
    match audit.as_ref().map(|audit| audit.as_ref().map_err(Error::clone)?.replay()) {
        None => found.add(Health::Note, format!("there is none in {} yet", home.display()), None),
        Some(Err(error)) => found.failed(&error),
        Some(Ok(replayed)) => match replayed.difference {
            None if replayed.outdated_count > 0 => found.add(
                Health::Good,
                format!(
                    "{} events verify and replay; {} would be decided differently today",
                    replayed.events, replayed.outdated_count
                ),
                Some("`assent replay` lists them".into()),
            ),
            None => found.add(
                Health::Good,
                format!("{} events verify and replay", replayed.events),
                None,
            ),
            Some(first) => found.add(
                Health::Problem,
                format!("event {} does not replay", first.seq),
                Some("`assent replay` shows how it differs".into()),
            ),
        },
    }
    let load = |target: Target| {
        let mut targets = Targets::default();
        targets.load(&home, &target)?;
        let governed = targets.governed.remove(&target).ok_or_else(crate::reply::unexpected)?;
        governed.files.keys().try_for_each(|file| governed.text(file).map(drop)).map(|()| governed)
    };
    found.about = "config";
    load(Target::default()).err().iter().for_each(|error| found.failed(error));
    if std::fs::metadata(home.join(home::KEY)).is_ok_and(|key| key.len() != 32) {
        found.add(
            Health::Problem,
            "digest.key is damaged",
            Some("delete it; Assent makes a new one".into()),
        );
    }

    let audit = audit.and_then(Result::ok);
    for host in Host::ALL.into_iter().filter(|host| only.is_none_or(|only| only == *host)) {
        found.about = host.word();
        let recorded = audit.as_ref().and_then(|audit| last_install(audit, host));
        let expected = only.is_some() || recorded.is_some_and(|(_, stands)| stands);
        let setup = Setup::new(options, host, binary)?;
        let checked =
            load(host.target()).and_then(|governed| check(&mut found, &setup, &governed, expected));
        checked.err().iter().for_each(|error| found.failed(error));
    }
    Ok(found.all)
}

fn value<'a>(governed: &'a Governed, file: &str, key: &[&str]) -> Option<&'a Value> {
    Some(&governed.text(file).ok()?.leaves.get(&Key::new(key.iter().copied()))?.value)
}

fn check(
    found: &mut Findings,
    setup: &Setup,
    governed: &Governed,
    expected: bool,
) -> Result<(), Error> {
    let (host, file) = (setup.host, setup.host.hooks_file());
    let again = || Some(format!("run `assent install {}`", host.word()));
    let absent = if expected { Health::Problem } else { Health::Note };
    if host == Host::CodeWhale {
        let hooks = value(governed, "config.toml", &[HOOKS, HOOKS]).and_then(Value::as_array);
        let ours = |hook: &&Value| {
            hook["command"].as_str().is_some_and(|line| line.ends_with("hook codewhale"))
        };
        match hooks.into_iter().flatten().find(ours) {
            None => found.add(absent, "not installed", again()),
            Some(hook) if hook["continue_on_error"] != false => {
                found.add(Health::Problem, "its hook lets a call through if Assent fails", again());
            }
            Some(_) => found.add(Health::Good, "its hook is in place", None),
        }
        return Ok(());
    }

    let wired = governed.wired(file, &Key::new([HOOKS]))?;
    let first = wired.as_object().and_then(|groups| groups.values().next());
    let Some(words) = first.and_then(|group| shlex::split(group[HOOKS][0]["command"].as_str()?))
    else {
        found.add(absent, "not installed", again());
        return Ok(());
    };
    let binary = Path::new(&words[0]);
    let wanted = Setup::new(&Options::new().home(&setup.home), host, binary)?.hooks();
    let wanted = wanted.as_object().into_iter().flatten();
    let wrong: Vec<_> = wanted
        .filter(|(event, group)| wired[event] != **group)
        .map(|(event, _)| &**event)
        .collect();
    let (health, message) = match &wrong[..] {
        _ if !binary.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0) => {
            (Health::Problem, format!("its hooks run {}, which is not there", binary.display()))
        }
        _ if words[2] != setup.home => {
            (Health::Problem, format!("its hooks write to the home {}", words[2]))
        }
        [] => (Health::Good, format!("its hooks are in {}", governed.path(file).display())),
        _ => (Health::Problem, format!("these hooks are missing or changed: {}", wrong.join(", "))),
    };
    found.add(health, message, again().filter(|_| health == Health::Problem));

    let (file, switch, off) = match host {
        Host::Codex => ("config.toml", &["features", HOOKS][..], false),
        _ => (file, &["disableAllHooks"][..], true),
    };
    if value(governed, file, switch) == Some(&off.into()) {
        let unset =
            format!("run `assent settings unset --target {} {}`", host.word(), switch.join("."));
        found.add(Health::Problem, "its settings turn every hook off", Some(unset));
    }
    if host == Host::Claude {
        let here = std::env::current_dir().unwrap_or_default();
        let project = claude::settings(&governed.folder, &here)
            .into_iter()
            .filter(|path| *path != governed.path(file));
        for path in project.filter(|path| claude::read(path)["disableAllHooks"] == true) {
            found.add(Health::Problem, format!("{} turns every hook off", path.display()), None);
        }
        for (key, leaf) in &governed.text(file)?.leaves {
            if let Some(entry) = governed
                .entry(file, key)
                .map(|known| known.entry)
                .filter(|entry| !entry.has_type_of(&leaf.value))
            {
                let message =
                    format!("`{key}` is not {}, so it may ignore the whole file", entry.expects());
                found.add(
                    Health::Problem,
                    message,
                    Some("`claude doctor` names every bad value".into()),
                );
            }
        }
    }
    if host == Host::Codex && !is_trusted(governed, &wired) {
        let how = "start `codex`, and trust them when it asks or under /hooks";
        found.add(Health::Problem, "Codex skips the hooks until you trust them", Some(how.into()));
    }
    match has_server(host, governed) {
        true => found.add(Health::Good, "the MCP server is registered", None),
        false => found.add(
            Health::Note,
            "the MCP server is not registered",
            Some(format!("run: {}", setup.server_command())),
        ),
    }
    Ok(())
}

/// Whether Codex has a hash on record for each hook. Only Codex can tell whether the hash is current.
fn is_trusted(governed: &Governed, wired: &Value) -> bool {
    let Ok(config) = governed.text("config.toml") else { return false };
    wired.as_object().into_iter().flatten().all(|(event, group)| {
        let groups = value(governed, "hooks.json", &[HOOKS, event]).and_then(Value::as_array);
        let index = groups.and_then(|groups| groups.iter().position(|one| one == group));
        let place = format!("hooks.json:{}:{}:0", event.to_lowercase(), index.unwrap_or_default());
        let entry = |field: &str| {
            config.leaves.iter().find(|(key, _)| match key.segments() {
                [_, _, hook, name] => name == field && hook.replace('_', "").ends_with(&place),
                _ => false,
            })
        };
        entry("trusted_hash").is_some() && entry("enabled").is_none_or(|(_, on)| on.value != false)
    })
}

pub(super) fn has_server(host: Host, governed: &Governed) -> bool {
    if host == Host::Codex {
        let arguments = value(governed, "config.toml", &["mcp_servers", SERVER, "args"])
            .and_then(Value::as_array);
        return arguments.is_some_and(|words| words.contains(&"mcp".into()));
    }
    let folder = variable("CLAUDE_CONFIG_DIR").or_else(std::env::home_dir).unwrap_or_default();
    claude::read(&folder.join(".claude.json"))["mcpServers"][SERVER].is_object()
}
