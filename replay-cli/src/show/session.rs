//! A session: its label, what it may do, and its children.

use anstyle::Style;
use assent_service::{Approvals, Label, Network, Role, SessionState, Shell, Status, Writes};
use itertools::Itertools;

use crate::terminal::screen::{BAD, DIM, GOOD, INFO, count, paint, plain, wrap};

pub(crate) fn label(label: Label) -> String {
    let style = match label {
        Label::Plan => INFO,
        Label::Agent => GOOD,
        _ => BAD,
    };
    paint(style.bold(), label)
}

pub(crate) fn headline(state: &SessionState) -> String {
    let about =
        format!("· {} profile · session {} · {}", state.profile, state.session.short(), state.kind);
    let turn = if state.turn > 0 { format!(" · turn {}", state.turn) } else { String::new() };
    format!(
        "{} {}{turn}{}",
        label(state.label),
        plain(about),
        if state.ended { " · ended" } else { "" }
    )
}

fn approvals(state: &SessionState) -> &'static str {
    match state.capabilities.approvals {
        Approvals::Blocked => "refuses what needs approval",
        Approvals::Available => "asks for approval",
        Approvals::NotNeeded => "never asks",
    }
}

/// The trust boundary.
fn writes(state: &SessionState, trusted: &[String]) -> String {
    match state.capabilities.writes {
        Writes::None => "nowhere".into(),
        Writes::Scoped => {
            let mut lists = state.write_paths.iter().map(|globs| globs.join(", "));
            format!("only {}", lists.join("; and of those only "))
        }
        Writes::Workspace if trusted.is_empty() => "in the workspace".into(),
        Writes::Workspace => format!("in the workspace and {}", trusted.join(", ")),
        Writes::All => "anywhere".into(),
    }
}

pub(crate) fn session(state: &SessionState, status: &Status) -> String {
    let shell = match state.capabilities.shell {
        Shell::None => "no commands",
        Shell::ReadOnly => "read-only commands",
        Shell::Workspace => "read-only commands; others want consent",
        Shell::All => "any command",
    };
    let network = match state.capabilities.network {
        Network::None => "none",
        Network::Ask => "only with approval",
        Network::Allowed => "any host",
    };
    let fields = [
        ("Workspace", state.workspace.display().to_string()),
        ("Target", state.target.to_string()),
        ("Writes", writes(state, &status.trusted_paths)),
        ("Shell", shell.into()),
        ("Network", network.into()),
        ("Approvals", approvals(state).into()),
        (
            "Children",
            if status.children.is_empty() {
                "none".into()
            } else {
                format!("{} running", status.children.len())
            },
        ),
    ];
    let field = |(name, value)| {
        format!(
            "  {} {}",
            paint(DIM, format_args!("{name:<10}")),
            wrap(&" ".repeat(13), Style::new(), value).trim_start()
        )
    };
    [headline(state)]
        .into_iter()
        .chain(fields.map(field))
        .chain(tree(state, &status.children, "  "))
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn tree(parent: &SessionState, all: &[SessionState], indent: &str) -> Vec<String> {
    let children: Vec<_> =
        all.iter().filter(|child| child.parent == Some(parent.session)).collect();
    let mut lines = Vec::new();
    for (index, child) in children.iter().enumerate() {
        let is_last = index + 1 == children.len();
        let (twig, stem) = if is_last { ("└─", "   ") } else { ("├─", "│  ") };
        let role = child.role.map_or("", Role::as_str);
        let id = child.session.short();
        let can = child.capabilities;
        let about = format!("{id} · writes: {} · shell: {}", can.writes, can.shell);
        lines.push(format!("{indent}{twig} {role} {}", paint(DIM, about)));
        lines.extend(tree(child, all, &format!("{indent}{stem}")));
    }
    lines
}

pub(crate) fn status_line(status: &Status) -> String {
    let mut parts = match &status.session {
        None => vec!["no session".to_owned()],
        Some(state) => {
            let boundary = format!("writes: {}", state.capabilities.writes);
            vec![label(state.label), plain(&state.profile), approvals(state).into(), boundary]
        }
    };
    let counts = [
        (status.children.len(), "child", "children"),
        (status.proposals.len(), "card", "cards"),
        (status.plans.len(), "plan", "plans"),
        (status.asks.len(), "ask", "asks"),
        (status.held.len(), "held edit", "held edits"),
        (status.warnings.len(), "warning", "warnings"),
    ];
    for (number, one, many) in counts {
        if number > 0 {
            parts.push(count(number, one, many));
        }
    }
    if status.session.as_ref().is_some_and(|state| state.ended) {
        parts.push("ended".into());
    }
    parts.join(" · ")
}
