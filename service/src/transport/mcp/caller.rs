//! Who is calling. A server's environment cannot say: sub-agents share it, and it outlives a resume.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use assent_core::decide::hooks::logged_name;
use assent_core::decide::target_for_model;
use assent_core::{Code, Error, SessionId, Target};
use assent_store::Filter;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::api::Person;
use crate::api::agent::ToolArguments;
use crate::engine::Engine;
use crate::hosts::Host;
use crate::log::of_kind;

/// The hook runs just before the call, but the host's own prompt may come between them.
const RECENT: u64 = 20_000;

/// The one running session whose hook announced this call.
pub(super) async fn identify(person: &Person, meta: &Value) -> Result<Option<SessionId>, Error> {
    let given = Host::ALL.iter().find_map(|host| meta[host.mcp_habits().call_id_field?].as_str());
    let Some(call) = given.map(str::to_owned) else { return Ok(None) };
    let look = move |engine: &mut Engine| {
        let mut callers = Vec::new();
        for id in sessions_that_mention(engine, &call)? {
            if has_open_call(engine, id, &call)? {
                callers.push(id);
            }
        }
        Ok(callers.into_iter().exactly_one().ok())
    };
    person.worker.read(look).await
}

fn sessions_that_mention(engine: &Engine, call: &str) -> Result<BTreeSet<SessionId>, Error> {
    let after = engine.state().seq.0.saturating_sub(RECENT);
    let mut sessions = BTreeSet::new();
    engine.audit.scan(&Filter { after, ..of_kind("tool_seen") }, |record| {
        if record.data.contains(call)
            && let Some(Ok(id)) = record.session.as_deref().map(str::parse)
        {
            sessions.insert(id);
        }
        Ok(Continue(()))
    })?;
    Ok(sessions)
}

fn has_open_call(engine: &mut Engine, id: SessionId, call: &str) -> Result<bool, Error> {
    let (_, facts, lineage) = engine.load_session(id)?;
    let receipt = lineage.session().host_state.receipt_of(&logged_name(facts.masker, call));
    Ok(lineage.is_running() && receipt.is_some())
}

/// The tool for a caller that no session stands behind.
pub(super) async fn unidentified(
    person: &Person,
    own: &Target,
    arguments: Value,
) -> Result<Value, Error> {
    let reachable = |named: Option<Target>| target_for_model(own, named.as_ref()).map(Some);
    match ToolArguments::read(arguments)? {
        ToolArguments::Search { query, target } => {
            Ok(json!({ "settings": person.search_settings(query, reachable(target)?).await? }))
        }
        ToolArguments::Read { key, target } => {
            Ok(json!(person.read_setting(key, reachable(target)?, None).await?))
        }
        ToolArguments::Propose { .. } => Err(Error::new(
            Code::NotInteractive,
            "Assent cannot tell which session this is, so it cannot propose",
        )
        .with_hint(
            "search and read still work; the person can run `assent doctor` to check the hooks",
        )),
    }
}
