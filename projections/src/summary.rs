//! An event in one line, for people.

use assent_core::event::{Applied, Cause, Event, Sighting};
use assent_core::settings::Recorded;
use assent_core::toml::show;
use assent_core::{Outcome, Row};

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn change(row: &Row) -> String {
    let fate = row
        .outcome
        .filter(|&outcome| outcome != Outcome::Applied)
        .map(|outcome| format!(" ({outcome})"));
    format!("{} {} → {}{}", row.key, show(&row.current), show(&row.new), fate.unwrap_or_default())
}

pub fn summary(event: &Event) -> String {
    match event {
        Event::SessionStarted(started) => {
            let how = match (started.fork, started.parent.zip(started.role)) {
                (Some(fork), _) => format!("forked from {} at {}", fork.source.short(), fork.at),
                (None, Some((parent, role))) => {
                    return format!("{role} child of {}", parent.short());
                }
                (None, None) if started.imported => "imported".into(),
                (None, None) => started.kind.to_string(),
            };
            format!("{} ({}), {how}, for {}", started.mode, started.profile.name, started.target)
        }
        Event::SessionRestored(restored) => format!("as {}", restored.kind),
        Event::SessionEnded(_) | Event::PromptGiven(_) | Event::ContextCompacted(_) => {
            String::new()
        }
        Event::ModeChanged(change) => {
            let Row { current, new, .. } = change.row();
            let undoes = change
                .undoes
                .map(|of| format!(", undoing {of}"))
                .or(change.plan.map(|plan| format!(", by {plan}")))
                .unwrap_or_default();
            format!(
                "{} → {}{undoes}",
                current.as_str().unwrap_or_default(),
                new.as_str().unwrap_or_default()
            )
        }
        Event::TurnBegan(began) => format!("turn {}", began.turn),
        Event::TagRenewed(_) => "the model was given the new tag".into(),
        Event::ChildFollowedUp(followed) => format!("by {}", followed.by.short()),
        Event::ActionChecked(receipt) => {
            format!("{}: {} ({})", receipt.verdict, receipt.action, receipt.rule)
        }
        Event::ActionAnswered(answer) => {
            let kept = if answer.remember { ", remembered" } else { "" };
            format!("{} to {}{kept}", if answer.approve { "yes" } else { "no" }, answer.ask)
        }
        Event::AnswerRevoked(revoked) => format!("the answer at {}", revoked.answer),
        Event::HostReported(report) => {
            joined([report.said.to_string()].into_iter().chain(report.profile.clone()))
        }
        Event::ToolSeen(seen) => format!("{} (left to the host)", seen.tool),
        Event::ToolRan(ran) => {
            let after = ran.receipt.map(|seq| format!(", after {seq}")).unwrap_or_default();
            format!("{}{after}{}", ran.tool, if ran.failed { ", and failed" } else { "" })
        }
        Event::PlanSubmitted(plan) => {
            plan.text.as_str().trim().lines().next().unwrap_or_default().chars().take(100).collect()
        }
        Event::PlanDecided(decided) => {
            format!("{} {}", decided.plan, if decided.approve { "approved" } else { "rejected" })
        }
        Event::BaselineSeen(seen) => {
            format!("{}: {} keys{}", seen.target, seen.changes.len(), broken(seen))
        }
        Event::OutsideEditSeen(seen) if seen.changes.is_empty() && broken(seen).is_empty() => {
            format!(
                "{}: {} can be read again",
                seen.target,
                joined(seen.files.iter().map(|file| file.file.clone()))
            )
        }
        Event::OutsideEditSeen(seen) => {
            let changes = seen.changes.iter().map(|change| {
                let value = |recorded: &Option<Recorded>| match recorded {
                    Some(Recorded { value: None, .. }) => "(not recorded)".into(),
                    _ => show(&Recorded::shown(recorded.as_ref())),
                };
                let held = if change.held.is_some() { " (held)" } else { "" };
                format!(
                    "{} {} → {}{held}",
                    change.part.key,
                    value(&change.part.old),
                    value(&change.part.new)
                )
            });
            format!("{}: {}{}", seen.target, joined(changes), broken(seen))
        }
        Event::ProposalMade(made) => {
            format!("{}: {}", made.target, joined(made.rows.iter().map(|row| row.key.clone())))
        }
        Event::ProposalRefused(refused) => joined(
            refused.problems.iter().map(|problem| format!("{} ({})", problem.key, problem.code)),
        ),
        Event::ProposalDecided(closing) => {
            format!(
                "{}: {}",
                closing.proposal,
                joined(closing.rows.iter().map(|row| format!("{} {}", row.key, row.outcome)))
            )
        }
        Event::ProposalExpired(closing) | Event::ProposalCancelled(closing) => {
            closing.proposal.to_string()
        }
        Event::RowConfirmed(row) => {
            format!("{} {} → {}", row.key, show(&row.current), show(&row.new))
        }
        Event::WriteBegan(intent) if intent.files.is_empty() => {
            format!("{}: no file changes", intent.target)
        }
        Event::WriteBegan(intent) => format!(
            "{}: {}",
            intent.target,
            joined(intent.files.iter().map(|edit| edit.file.clone()))
        ),
        Event::SettingsApplied(applied)
        | Event::SettingsUndone(applied)
        | Event::SettingsRedone(applied) => written(applied),
        Event::SettingsUnchanged(same) => {
            format!("{}: {}", same.target, joined(same.rows.iter().map(|row| row.key.clone())))
        }
    }
}

fn broken(seen: &Sighting) -> String {
    seen.files
        .iter()
        .filter(|file| file.broken.is_some())
        .map(|file| format!(" ({} is broken)", file.file))
        .collect()
}

pub(crate) fn cause(cause: &Cause) -> String {
    match cause {
        Cause::Set => "set".into(),
        Cause::Install => "install".into(),
        Cause::Uninstall => "uninstall".into(),
        Cause::Preset { name } => format!("preset {name}"),
        Cause::Proposal { proposal } => format!("card {proposal}"),
        Cause::Keep { of } => format!("confirms {of}"),
        Cause::Undo { of } | Cause::Redo { of } => format!("reverses {of}"),
    }
}

fn written(applied: &Applied) -> String {
    if matches!(applied.cause, Cause::Install | Cause::Uninstall) {
        let keys = joined(applied.rows.iter().map(|row| row.key.clone()));
        return format!("{}: {keys} ({})", applied.target, cause(&applied.cause));
    }
    let how = if applied.cause == Cause::Set {
        String::new()
    } else {
        format!(" ({})", cause(&applied.cause))
    };
    format!("{}: {}{how}", applied.target, joined(applied.rows.iter().map(change)))
}
