//! Codex's transcript. Its mode is read from here, since the payload says `default` even while it plans or only reads.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use assent_core::Mode;
use assent_core::decide::hooks::{ChoiceEvidence, ReportedMode};
use assent_core::model::Profile;
use serde_json::Value;

const LONGEST_FIRST_LINE: u64 = 8 << 20;
/// How much of a transcript's end is searched, in turn.
const WINDOWS: [u64; 4] = [32 << 10, 512 << 10, 8 << 20, 128 << 20];

pub(super) struct Transcript(File);

impl Transcript {
    pub(super) fn open(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for ever.
        if path.is_file() { File::open(path).ok().map(Self) } else { None }
    }

    pub(super) fn parent_thread(&self) -> Option<String> {
        self.first_payload()?["parent_thread_id"].as_str().map(str::to_owned)
    }

    /// This tells only of the session's first run.
    pub(super) fn began_with_a_person(&self) -> bool {
        self.first_payload()
            .is_some_and(|first| matches!(first["source"].as_str(), Some("cli" | "vscode")))
    }

    /// Whether a person typed this turn, where the transcript says.
    pub(super) fn turn_was_typed(&self) -> Option<bool> {
        let turn = self.last_payload("event_msg", "turn_trigger")?;
        match turn["turn_attribution"]["turn_trigger"].as_str()? {
            "exec" => Some(false),
            "user" => Some(true),
            _ => None,
        }
    }

    pub(super) fn reported_mode(&self, was_typed: bool) -> Option<ReportedMode> {
        let context = self.last_payload("turn_context", "turn_context")?;
        let said = match context["collaboration_mode"]["mode"].as_str() {
            Some(mode) => mode.to_owned(),
            None => self.mode_of_turn().unwrap_or_else(|| "default".into()),
        };
        let policy = &context["sandbox_policy"];
        let (profile, profile_evidence) = match policy["type"].as_str().or(policy.as_str()) {
            None => (None, ChoiceEvidence::None),
            Some("read-only") => (Some(Profile::READ_ONLY), ChoiceEvidence::None),
            Some("danger-full-access") => {
                (Some(Profile::FULL_ACCESS), ChoiceEvidence::Unusual("danger-full-access"))
            }
            Some("external-sandbox") => (Some(Profile::FULL_ACCESS), ChoiceEvidence::None),
            Some("workspace-write") => {
                (Some(Profile::WORKSPACE), ChoiceEvidence::Argument("workspace-write"))
            }
            Some(_) => (Some(Profile::WORKSPACE), ChoiceEvidence::None),
        };
        let mode = if said == "plan" { Mode::Plan } else { Mode::Build };
        // The terminal resumes in plan, so it has left plan only if the person did.
        let mode_evidence = if was_typed { ChoiceEvidence::Certain } else { ChoiceEvidence::None };
        Some(ReportedMode { said, mode, profile, mode_evidence, profile_evidence })
    }

    fn mode_of_turn(&self) -> Option<String> {
        const FIELD: &str = "collaboration_mode_kind";
        self.last_payload("event_msg", FIELD)?[FIELD].as_str().map(str::to_owned)
    }

    fn first_payload(&self) -> Option<Value> {
        let mut line = Vec::new();
        BufReader::new((&self.0).take(LONGEST_FIRST_LINE)).read_until(b'\n', &mut line).ok()?;
        serde_json::from_slice::<Value>(&line).ok()?.get_mut("payload").map(Value::take)
    }

    /// The payload of the last line of a type that holds `word`. Within a JSON string, its quotes would be escaped.
    fn last_payload(&self, kind: &str, word: &str) -> Option<Value> {
        let length = self.0.metadata().ok()?.len();
        let needle = format!("\"{word}\"");
        for window in WINDOWS {
            let start = length.saturating_sub(window);
            let mut tail = vec![0; (length - start) as usize];
            self.0.read_exact_at(&mut tail, start).ok()?;
            for at in memchr::memmem::rfind_iter(&tail, &needle) {
                let mut line: Value =
                    serde_json::from_slice(line_around(&tail, at)).unwrap_or_default();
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
}

fn line_around(text: &[u8], at: usize) -> &[u8] {
    let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
    let end = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |newline| at + newline);
    &text[start..end]
}
