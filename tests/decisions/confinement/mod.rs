//! Confined commands: the gate's verdicts on them, and what they may reach.

mod network;
mod paths;
mod verdicts;

use assent_core::decide::hooks::{HookResponse, ToolEffect};
use assent_core::{SessionKind, StartSession};

use crate::history::{ASSENT_CONFIG, FakeHost, History, before_named_tool, shell, start};
use crate::rules::Trial;

fn trial(config: &str, start: StartSession) -> Trial {
    let mut history = History::with_file(ASSENT_CONFIG, config);
    let session = history.given(start).session();
    Trial { history, session }
}

fn planner(config: &str) -> Trial {
    trial(config, start().mode("plan"))
}

fn builder(config: &str) -> Trial {
    trial(config, start())
}

fn headless_planner() -> Trial {
    trial("", start().mode("plan").kind(SessionKind::Headless))
}

/// The hook before a command that the host will hand to Assent's shell prefix.
fn before_confined(history: &mut History, host: &FakeHost, command: &str) -> HookResponse {
    history.hook(host, before_named_tool("Bash", ToolEffect::ActConfined(shell(command))))
}
