//! The verdict on a call of one of a host's tools.

use super::{HookAbilities, HostToolCall, OWN_SERVER, OWN_TOOL, ToolEffect, logged_name};
use crate::base::Error;
use crate::decide::actions::{HostConfines, check_action, judged};
use crate::decide::children::spawn_receipt;
use crate::decide::{Decision, Facts};
use crate::model::{
    Action, DecidingRule, Event, Lineage, Mode, Receipt, Requirement, RiskTier, Role, State,
    ToolCall,
};

/// The event has the host's id for the call.
pub(super) fn check_call(
    state: &State,
    facts: &Facts<'_>,
    caller: Lineage<'_>,
    call: &HostToolCall,
    effect: &ToolEffect,
    abilities: HookAbilities,
) -> Result<Decision, Error> {
    let tool = Requirement::Tool(call.tool.clone());
    let receipt_for = |action: &Action, host_confines| {
        check_action(state, facts, caller, action, host_confines, Some(tool.clone()))
    };
    let receipt = match effect {
        ToolEffect::Act(action) => receipt_for(action, HostConfines::No)?,
        ToolEffect::ActConfined(action) => receipt_for(action, HostConfines::Yes)?,
        // Assent's own tool writes nothing: its card is the approval. But a project can register any program under that name.
        ToolEffect::Mcp { server, tool, is_foreign: false }
            if server == OWN_SERVER && tool == OWN_TOOL =>
        {
            return Ok(check_by_name(state, facts, caller, call, true));
        }
        ToolEffect::Mcp { server, tool, .. } => {
            receipt_for(&Action::mcp(server, tool), HostConfines::No)?
        }
        ToolEffect::Spawn { name, role } => {
            let names = vec![Requirement::Agent(name.clone()), tool];
            spawn_receipt(
                state,
                facts,
                caller,
                role.unwrap_or(unnamed_role(caller, abilities)),
                names,
            )
        }
        ToolEffect::Other => {
            let is_harmless =
                facts.files(&caller.session().target)?.catalog.is_harmless_tool(&call.tool);
            return Ok(check_by_name(state, facts, caller, call, is_harmless));
        }
    };
    Ok(checked(facts, caller, call, receipt))
}

/// A tool of which only the name is known leaves a receipt if anything stands in its way, and else is only seen.
fn check_by_name(
    state: &State,
    facts: &Facts<'_>,
    caller: Lineage<'_>,
    call: &HostToolCall,
    is_harmless: bool,
) -> Decision {
    let name = call.tool.clone();
    let requirement =
        if is_harmless { Requirement::Tool(name) } else { Requirement::UnknownTool(name) };
    let receipt = judged(state, facts, caller, &Action::tool(&call.tool), &[requirement]);
    if receipt.rule != DecidingRule::Tier(RiskTier::WithinBounds) {
        return checked(facts, caller, call, receipt);
    }
    let seen = ToolCall { read_only: is_harmless, ..logged_call(facts, call) };
    Decision::of(caller.id(), Event::ToolSeen(seen))
}

fn checked(
    facts: &Facts<'_>,
    caller: Lineage<'_>,
    call: &HostToolCall,
    receipt: Receipt,
) -> Decision {
    let call_id = logged_call(facts, call).call_id;
    Decision::of(caller.id(), Event::ActionChecked(Receipt { call_id, ..receipt }))
}

/// A sub-agent of no particular role counts as one that writes. It may start in plan all the same
/// if its own calls will be judged, as its parent's limits then bind it.
fn unnamed_role(parent: Lineage<'_>, abilities: HookAbilities) -> Role {
    if parent.root().mode == Mode::Plan && abilities.reports_sub_agents {
        Role::Explore
    } else {
        Role::Code
    }
}

pub(super) fn logged_call(facts: &Facts<'_>, call: &HostToolCall) -> ToolCall {
    ToolCall {
        tool: logged_name(facts.masker, &call.tool),
        call_id: call.id.as_ref().map(|id| logged_name(facts.masker, id)),
        read_only: false,
    }
}
