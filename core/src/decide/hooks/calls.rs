//! The verdict on a call of one of a host's tools.

use super::{CallId, HookAbilities, HostToolCall, OWN_SERVER, OWN_TOOL, ToolEffect, logged_name};
use crate::base::Error;
use crate::decide::actions::{HostCall, check_action, judged, requirements_of};
use crate::decide::children::spawn_receipt;
use crate::decide::{Decision, Facts};
use crate::model::{
    Action, DecidingRule, Event, Lineage, Mode, Receipt, Requirement, RiskTier, Role, State,
    ToolCall,
};

/// Enough to tell one session's open calls apart.
const DIGEST_ID_LENGTH: usize = 12;

/// The event has the host's id for the call.
pub(super) fn check_call(
    state: &State,
    facts: &Facts<'_>,
    caller: Lineage<'_>,
    call: &HostToolCall,
    effect: &ToolEffect,
    abilities: HookAbilities,
) -> Result<Decision, Error> {
    let plain = HostCall { tool: Some(&call.tool), ..HostCall::default() };
    let receipt_for = |action: &Action, call| check_action(state, facts, caller, action, call);
    let receipt = match effect {
        ToolEffect::Act(action) => receipt_for(action, plain)?,
        ToolEffect::ActWith(action, other_actions) => {
            receipt_for(action, HostCall { other_actions, ..plain })?
        }
        ToolEffect::ActConfined(action) => {
            receipt_for(action, HostCall { is_confined: true, ..plain })?
        }
        // Assent's own tool writes nothing: its card is the approval. But a project can register any program under that name.
        ToolEffect::Mcp { server, tool, is_foreign: false }
            if server == OWN_SERVER && tool == OWN_TOOL =>
        {
            return Ok(check_by_name(state, facts, caller, call, true));
        }
        ToolEffect::Mcp { server, tool, .. } => receipt_for(&Action::mcp(server, tool), plain)?,
        ToolEffect::Spawn { name, role, with } => {
            let mut names =
                vec![Requirement::Agent(name.clone()), Requirement::Tool(call.tool.clone())];
            for action in with {
                names.extend(requirements_of(state, facts, caller, action)?);
            }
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
    let spelled = |id: &CallId| match id {
        CallId::Given(id) => id.clone(),
        CallId::Arguments(text) => {
            facts.digester.digest(format!("{} {text}", call.tool))[..DIGEST_ID_LENGTH].to_owned()
        }
    };
    ToolCall {
        tool: logged_name(facts.masker, &call.tool),
        call_id: call.id.as_ref().map(|id| logged_name(facts.masker, &spelled(id))),
        read_only: false,
    }
}
