//! pi: its extension and its tools. It has no modes, sub-agents or MCP client.

mod settings;

use std::io::Read;

use assent_core::decide::hooks::{HookAbilities, HookResponse, ToolEffect};
use assent_core::{Action, Error};
use serde_json::Value;

use super::adapter::payload::{self, Dialect};
use super::adapter::tools::ToolInput;
use super::adapter::{
    AssentCommands, Checkup, HookCall, HostAdapter, Installation, ServerSetup, plugin,
};

const EXTENSION: &str = "extensions/assent.js";
const DIALECT: Dialect =
    Dialect { renamed_events: &[], tool_effect, complete: plugin::complete_request };

pub(super) struct Pi;

impl HostAdapter for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "pi"
    }

    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error> {
        payload::read(input, &DIALECT)
    }

    fn write_hook(&self, _: &str, response: HookResponse) -> Option<Value> {
        plugin::write(response)
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities::ALL
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let extension = plugin::entries(EXTENSION, include_str!("plugin.js"), assent);
        Installation::new(extension, ServerSetup::Unsupported)
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        checkup.check_hooks()?;
        settings::check(checkup);
        Ok(())
    }
}

fn tool_effect(tool: &str, input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    Ok(ToolEffect::Act(match tool {
        "bash" => Action::shell(input.text("command")?),
        "read" => Action::read(as_pi_reads(&input.text("path")?)),
        "write" | "edit" => Action::write(as_pi_reads(&input.text("path")?)),
        "find" | "ls" => Action::list(as_pi_reads(&input.place("path"))),
        "grep" => input.search(as_pi_reads(&input.place("path")), "glob", "pattern"),
        _ => return Ok(ToolEffect::Other),
    }))
}

/// It drops a leading `@`, and takes any kind of space for a plain one.
fn as_pi_reads(path: &str) -> String {
    let is_odd_space =
        |c| matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    path.strip_prefix('@').unwrap_or(path).replace(is_odd_space, " ")
}
