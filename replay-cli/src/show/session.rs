//! A session: its label, its headline and its children.

use assent_service::{Label, Role, SessionState};

use crate::terminal::screen::{BAD, DIM, GOOD, INFO, paint, plain};

pub(crate) fn label(label: Label) -> String {
    let style = match label {
        Label::Plan => INFO,
        Label::Agent => GOOD,
        _ => BAD,
    };
    paint(style.bold(), label)
}

pub(crate) fn headline(state: &SessionState) -> String {
    headline_with(state, if state.ended { "ended" } else { state.kind.as_str() })
}

/// `standing` says whether it is still going on.
pub(super) fn headline_with(state: &SessionState, standing: &str) -> String {
    let about =
        format!("· {} profile · session {} · {standing}", state.profile, state.session.short());
    let turn = if state.turn > 0 { format!(" · turn {}", state.turn) } else { String::new() };
    format!("{} {}{turn}", label(state.label), plain(about))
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
