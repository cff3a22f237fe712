//! How a session stands: what it may do, what holds it to that, and what waits for the person.

use anstyle::Style;
use assent_service::hosts::Host;
use assent_service::{
    Approvals, HeldEdit, Loosening, Network, SessionId, SessionState, Shell, Status, Writes,
};
use chrono::{TimeDelta, Utc};
use itertools::Itertools;

use super::session::{headline_with, label, tree};
use super::when;
use crate::terminal::screen::{DIM, WARN, counted, paint, plain, wrap};

/// After this long, nobody should be told that a person is present.
const IDLE_AFTER: TimeDelta = TimeDelta::minutes(30);
const NAME_WIDTH: usize = 11;
const NO_SESSION: &str = "No session for this folder. `assent session list` shows those of other folders. \
    An agent's sessions are recorded once it has Assent's hooks, from `assent install`.";

/// Whether a host's hooks bring a session's calls to Assent.
pub(crate) enum Hooks {
    On(Host),
    /// They are missing or switched off, for this reason.
    Off(Host, String),
    NoHost,
}

pub(crate) fn status(status: &Status, hooks: &Hooks) -> String {
    let mut parts = vec![match &status.session {
        Some(state) => session(state, status, hooks),
        None => wrap("", Style::new(), NO_SESSION),
    }];
    let mut waiting = status.held.iter().map(held).collect_vec();
    let (own, others) = Waiting::split(status);
    let here = if status.session.is_some() { " in other sessions" } else { "" };
    waiting.extend(own.list().map(|list| format!("Waiting for you in this session: {list}.")));
    waiting.extend(others.list().map(|list| format!("Waiting for you{here}: {list}.")));
    if !waiting.is_empty() {
        parts.push(wrap("", WARN, format_args!("{}\nRun `assent review`.", waiting.join("\n"))));
    }
    parts.join("\n\n")
}

fn held(held: &HeldEdit) -> String {
    let key = &held.key;
    match held.target.project_root() {
        Some(root) => format!(
            "The project {} loosens `{key}`. That does not count until you trust it.",
            plain(root.display())
        ),
        None => format!(
            "{}'s `{key}` was loosened outside Assent. Sessions keep the stricter value until you confirm it.",
            held.target
        ),
    }
}

/// `None` while it is going on.
fn how_it_stopped(state: &SessionState, status: &Status) -> Option<String> {
    let idle_since = status.last_active.filter(|at| Utc::now() - *at > IDLE_AFTER);
    if state.ended {
        Some("ended".into())
    } else if status.host_has_gone {
        Some("its host has stopped".into())
    } else {
        idle_since.map(|at| format!("idle since {}", when(at)))
    }
}

fn session(state: &SessionState, status: &Status, hooks: &Hooks) -> String {
    let host = match hooks {
        Hooks::On(host) | Hooks::Off(host, _) => Some(*host),
        Hooks::NoHost => None,
    };
    let mut fields = vec![("Workspace", plain(state.workspace.display()))];
    if host.is_none() && !state.target.is_own() {
        fields.push(("Target", state.target.to_string()));
    }
    fields.extend([
        ("Enforced", enforcement(hooks)),
        ("Writes", writes(state, &status.trusted_paths, host)),
        ("Shell", shell(state, host)),
        ("Network", network(state, host)),
        ("Approvals", approvals(state, host)),
    ]);
    if let Some(Loosening { seq, at, was, why, .. }) = &status.loosened {
        let text = format!("from {}, because {why} ({}, event {seq})", plain(was), when(*at));
        fields.push(("Loosened", text));
    }
    if !status.children.is_empty() {
        fields.push(("Sub-agents", format!("{} running", status.children.len())));
    }
    let standing = how_it_stopped(state, status).unwrap_or_else(|| state.kind.to_string());
    let mut lines = vec![headline_with(state, &standing)];
    for (name, value) in fields {
        let value = wrap(&" ".repeat(NAME_WIDTH + 3), Style::new(), value);
        lines.push(format!(
            "  {} {}",
            paint(DIM, format_args!("{name:<NAME_WIDTH$}")),
            value.trim_start()
        ));
    }
    lines.extend(tree(state, &status.children, "  "));
    lines.join("\n")
}

fn enforcement(hooks: &Hooks) -> String {
    match hooks {
        Hooks::On(host) => format!("by Assent's hooks in {host}, before each tool call"),
        Hooks::Off(host, why) => {
            format!("do not count on it. In {host}: {why}. `assent doctor` says more")
        }
        Hooks::NoHost => "by no hook. These limits bind only `assent exec`, and a program that asks Assent before it acts".into(),
    }
}

fn writes(state: &SessionState, trusted: &[String], host: Option<Host>) -> String {
    match state.capabilities.writes {
        Writes::None => "nowhere".into(),
        Writes::Scoped => {
            let mut lists = state.write_paths.iter().map(|globs| globs.join(", "));
            format!("only {}", lists.join("; and of those only "))
        }
        Writes::Workspace => {
            let mut places = "in the workspace".to_owned();
            if !trusted.is_empty() {
                places += &format!(" and {}", trusted.join(", "));
            }
            if let Some(host) = host {
                places += &format!("; elsewhere, {host} decides");
            }
            places
        }
        Writes::All => "anywhere".into(),
    }
}

fn shell(state: &SessionState, host: Option<Host>) -> String {
    match (state.capabilities.shell, host) {
        (Shell::None, _) => "no commands".into(),
        (Shell::ReadOnly, _) => "read-only commands".into(),
        (Shell::Workspace, Some(host)) => format!("read-only commands; for others, {host} decides"),
        (Shell::Workspace, None) => "read-only commands; others need approval".into(),
        (Shell::All, _) => "any command".into(),
    }
}

fn network(state: &SessionState, host: Option<Host>) -> String {
    match (state.capabilities.network, host) {
        (Network::None, _) => "none".into(),
        (Network::Ask, Some(host)) => format!("{host} decides"),
        (Network::Ask, None) => "only with approval".into(),
        (Network::Allowed, _) => "any address".into(),
    }
}

fn approvals(state: &SessionState, host: Option<Host>) -> String {
    match (state.capabilities.approvals, host) {
        (Approvals::Blocked, None) => "refuses what needs approval".into(),
        (Approvals::Blocked, Some(_)) => "refuses what Assent would ask about".into(),
        (Approvals::Available, None) => "asks for approval".into(),
        (Approvals::Available, Some(host)) => {
            format!("asks for approval where an ask rule says so; for the rest, {host} decides")
        }
        (Approvals::NotNeeded, _) => "asks only where an ask rule says so".into(),
    }
}

/// It counts only what is this session's own.
pub(crate) fn status_line(status: &Status, hooks: &Hooks) -> String {
    let mut parts = match &status.session {
        None => vec!["no session".to_owned()],
        Some(state) => {
            let approvals = match state.capabilities.approvals {
                Approvals::Blocked => "refuses what needs approval",
                Approvals::Available => "asks for approval",
                Approvals::NotNeeded => "asks only by rule",
            };
            let boundary = format!("writes: {}", state.capabilities.writes);
            vec![label(state.label), plain(&state.profile), approvals.into(), boundary]
        }
    };
    let (own, _) = Waiting::split(status);
    parts.extend(counted(&[(status.children.len(), "sub-agent", "sub-agents")]));
    parts.extend(own.counts());
    parts.extend(counted(&[
        (status.held.len(), "edit to confirm", "edits to confirm"),
        (status.warnings.len(), "warning", "warnings"),
    ]));
    if let Some(state) = &status.session {
        parts.extend(how_it_stopped(state, status));
        match hooks {
            Hooks::On(_) => {}
            Hooks::Off(..) => parts.push("check the hooks".into()),
            Hooks::NoHost => parts.push("no hooks".into()),
        }
    }
    parts.join(" · ")
}

struct Waiting {
    cards: usize,
    plans: usize,
    asks: usize,
}

impl Waiting {
    /// That of the session and its children, and that of all others.
    fn split(status: &Status) -> (Self, Self) {
        let family = status.session.iter().chain(&status.children);
        let is_own = |id: SessionId| family.clone().any(|member| member.session == id);
        let of = |own: bool| Self {
            cards: status.proposals.iter().filter(|card| is_own(card.session) == own).count(),
            plans: status.plans.iter().filter(|plan| is_own(plan.session) == own).count(),
            asks: status.asks.iter().filter(|ask| is_own(ask.session) == own).count(),
        };
        (of(true), of(false))
    }

    fn counts(&self) -> Vec<String> {
        counted(&[
            (self.cards, "settings card", "settings cards"),
            (self.plans, "plan", "plans"),
            (self.asks, "ask", "asks"),
        ])
    }

    fn list(&self) -> Option<String> {
        let counts = self.counts();
        if counts.is_empty() { None } else { Some(counts.join(", ")) }
    }
}
