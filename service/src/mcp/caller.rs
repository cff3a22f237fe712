//! Who is calling. A server's environment cannot say: sub-agents share it, and it outlives a resume.

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use assent_core::decide::hosts::name;
use assent_core::{Code, Error, SessionId, Target};
use assent_store::Filter;
use serde_json::{Value, json};

use crate::Person;
use crate::agent::Call;
use crate::engine::Engine;

/// The hook runs just before the call, but the host's own prompt may come between them.
const RECENT: u64 = 20_000;

/// The one running session whose hook announced this call.
pub(super) async fn identify(person: &Person, meta: &Value) -> Result<Option<SessionId>, Error> {
    let given = ["callId", "claudecode/toolUseId"].iter().find_map(|field| meta[field].as_str());
    let Some(call) = given.map(str::to_owned) else { return Ok(None) };
    let look = move |engine: &mut Engine| {
        let (after, mut sessions) = (engine.state.seq.0.saturating_sub(RECENT), BTreeSet::new());
        let filter = Filter { after, kind: Some("tool_seen".into()), ..Filter::default() };
        engine.audit.scan(&filter, |record| {
            let session = record.session.as_deref().filter(|_| record.data.contains(&call));
            sessions.extend(session.and_then(|id| id.parse::<SessionId>().ok()));
            Ok(Continue(()))
        })?;
        sessions.iter().try_for_each(|&id| engine.need(Some(id)))?;
        let call = name(&engine.facts(), &call);
        sessions.retain(|&id| {
            engine.state.running(id).is_ok_and(|one| one.heard.receipt_of(&call).is_some())
        });
        Ok(sessions.pop_first().filter(|_| sessions.is_empty()))
    };
    person.link.read(look).await
}

/// The tool for a caller that no session stands behind.
pub(super) async fn unidentified(
    person: &Person,
    own: &Target,
    arguments: Value,
) -> Result<Value, Error> {
    let reachable =
        |named: Option<Target>| assent_core::decide::reachable(own, named.as_ref()).map(Some);
    match Call::read(arguments)? {
        Call::Search { query, target } => {
            Ok(json!({ "settings": person.search_settings(query, reachable(target)?).await? }))
        }
        Call::Read { key, target } => {
            Ok(json!(person.read_setting(key, reachable(target)?, None).await?))
        }
        Call::Propose { .. } => Err(Error::new(
            Code::NotInteractive,
            "Assent cannot tell which session this is, so it cannot propose",
        )
        .with_hint(
            "search and read still work; the person can run `assent doctor` to check the hooks",
        )),
    }
}
