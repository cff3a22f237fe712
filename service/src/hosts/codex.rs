//! Codex's tools, and its transcript: the payload says `default` even while Codex plans or only reads.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use assent_core::permissions::Profile;
use assent_core::{Action, Error, Mode, SessionKind};
use serde_json::Value;

use super::launch::Sign;
use super::payload::{Input, Payload, patched, role, unreadable};
use super::visit::{Deed, Moment, Stance, Visit};

/// How much of a transcript's end is searched, in turn.
const WINDOWS: [u64; 4] = [32 << 10, 512 << 10, 8 << 20, 128 << 20];

pub(super) fn visit(payload: &Payload<'_>) -> Result<Option<Visit>, Error> {
    let Some(mut visit) = payload.visit(deed)? else { return Ok(None) };
    let path = payload.transcript_path.as_ref().filter(|path| path.is_file());
    let transcript = path.and_then(|path| File::open(path).ok()).map(Transcript);
    match (transcript, &mut visit.child) {
        (None, _) => {}
        (Some(transcript), Some(child)) => {
            let parent = transcript.first()["payload"]["parent_thread_id"].take();
            child.parent = parent.as_str().map(str::to_owned);
        }
        (Some(transcript), None) => {
            let typed = transcript.typed();
            let at_terminal = || {
                matches!(transcript.first()["payload"]["source"].as_str(), Some("cli" | "vscode"))
            };
            if typed.unwrap_or_else(at_terminal) {
                visit.kind = SessionKind::Interactive;
            }
            // As a session starts, the last context may still be that of its earlier run.
            if matches!(visit.moment, Moment::Prompt | Moment::Before(_)) {
                visit.stance = transcript.stance(typed == Some(true));
            }
        }
    }
    if matches!(visit.moment, Moment::Prompt) && visit.stance.is_none() && visit.child.is_none() {
        let notice =
            "Assent cannot tell Codex's mode from a transcript, so use `assent mode` to plan.";
        visit.notice = Some(notice.into());
    }
    Ok(Some(visit))
}

fn deed(tool: &str, input: &Input<'_>) -> Result<Deed, Error> {
    Ok(Deed::Act(match tool {
        "Bash" => Action::shell(input.text("command")?),
        "apply_patch" => match &patched(&input.text("command")?)[..] {
            [] => return Err(unreadable("the patch names no file")),
            paths => Action::patch(paths.iter().copied()),
        },
        "view_image" => Action::read(input.text("path")?),
        // A tool's name may start with its namespace.
        _ if tool.ends_with("spawn_agent") => {
            return Ok(Deed::Spawn(input.optional("agent_type").as_deref().and_then(role)));
        }
        _ => return Ok(Deed::Unjudged),
    }))
}

/// The files that may give a session its defaults.
pub(super) fn settings(folder: &Path, workspace: &Path) -> Vec<PathBuf> {
    let projects = workspace.ancestors().map(|above| above.join(".codex/config.toml"));
    projects.chain([folder.join("config.toml")]).collect()
}

struct Transcript(File);

impl Transcript {
    fn first(&self) -> Value {
        let mut line = Vec::new();
        let read = BufReader::new((&self.0).take(WINDOWS[2])).read_until(b'\n', &mut line);
        read.ok().and_then(|_| serde_json::from_slice(&line).ok()).unwrap_or_default()
    }

    /// The payload of the last line of a type that holds `word`. Within a JSON string, its quotes would be escaped.
    fn last(&self, kind: &str, word: &str) -> Option<Value> {
        let (length, needle) = (self.0.metadata().ok()?.len(), format!("\"{word}\""));
        for window in WINDOWS {
            let start = length.saturating_sub(window);
            let mut tail = vec![0; (length - start) as usize];
            self.0.read_exact_at(&mut tail, start).ok()?;
            for at in memchr::memmem::rfind_iter(&tail, &needle) {
                let from = memchr::memrchr(b'\n', &tail[..at]).map_or(0, |newline| newline + 1);
                let to = memchr::memchr(b'\n', &tail[at..]).map_or(tail.len(), |end| at + end);
                let mut line: Value = serde_json::from_slice(&tail[from..to]).unwrap_or_default();
                if line["type"] == kind {
                    return line.get_mut("payload").map(Value::take);
                }
            }
            if start == 0 {
                break;
            }
        }
        None
    }

    /// Whether a person typed this turn. The first line says so only of the session's first run.
    fn typed(&self) -> Option<bool> {
        match self.last("event_msg", "turn_trigger")?["turn_attribution"]["turn_trigger"]
            .as_str()?
        {
            "exec" => Some(false),
            "user" => Some(true),
            _ => None,
        }
    }

    fn stance(&self, typed: bool) -> Option<Stance> {
        let context = self.last("turn_context", "turn_context")?;
        let of_turn = || {
            self.last("event_msg", "collaboration_mode_kind").unwrap_or_default()["collaboration_mode_kind"].take()
        };
        let said = Some(context["collaboration_mode"]["mode"].clone())
            .filter(Value::is_string)
            .unwrap_or_else(of_turn);
        let said = said.as_str().unwrap_or("default");
        let sandbox = &context["sandbox_policy"];
        let sandbox = sandbox["type"].as_str().or(sandbox.as_str());
        let profile = sandbox.map(|sandbox| match sandbox {
            "read-only" => Profile::READ_ONLY,
            "danger-full-access" | "external-sandbox" => Profile::FULL_ACCESS,
            _ => Profile::WORKSPACE,
        });
        Some(Stance {
            said: said.into(),
            mode: if said == "plan" { Mode::Plan } else { Mode::Build },
            profile,
            // The terminal resumes in plan, so it has left plan only if the person did.
            mode_chosen: if typed { Sign::Certain } else { Sign::None },
            profile_chosen: match sandbox {
                Some("danger-full-access") => Sign::Unusual("danger-full-access"),
                Some("workspace-write") => Sign::Argument("workspace-write"),
                _ => Sign::None,
            },
        })
    }
}
