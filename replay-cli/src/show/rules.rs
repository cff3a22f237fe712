//! The rules in force, the result of an import, and suggested rules.

use std::fmt::Display;
use std::path::Path;

use anstyle::Style;
use assent_service::hosts::Host;
use assent_service::{ImportedRules, Layer, RuleList, Rules, Suggestion};
use itertools::Itertools;

use crate::terminal::screen::{BOLD, DIM, WARN, count, paint, plain, wrap};

const NO_RULES: &str = "No rules are in force here. `assent settings preset guarded` gives a start, \
    and `assent rules import claude` brings those that you have in Claude Code.";

const NO_SUGGESTIONS: &str = "No rule to suggest. One is suggested for what you have approved at least \
    three times, and that never changed a file. `assent stats` shows what is stopped most often.";

pub(crate) fn rules(rules: &Rules) -> String {
    let of_ceilings = rules.ceilings.iter().map(|ceiling| (ceiling.layer, &*ceiling.file));
    let of_rules = rules.rules.iter().map(|rule| (rule.layer, &*rule.file));
    let files = of_ceilings.chain(of_rules).unique().sorted_by_key(|(layer, _)| *layer);
    let mut parts: Vec<_> = files.map(|(layer, file)| of_file(rules, layer, file)).collect();
    if parts.is_empty() && rules.warnings.is_empty() {
        parts.push(wrap("", Style::new(), NO_RULES));
    } else if parts.is_empty() {
        parts.push("There are no rules to list here.".into());
    }
    parts.extend(rules.held.iter().map(super::held));
    if !rules.held.is_empty() {
        parts.push(paint(WARN, "To answer, run `assent review`."));
    }
    parts.join("\n\n")
}

fn of_file(rules: &Rules, layer: Layer, file: &Path) -> String {
    let title = match layer {
        Layer::Company => "The company's",
        Layer::Project => "The project's",
        _ => "Yours",
    };
    let mut lines = vec![format!(
        "{} {}",
        paint(BOLD, title),
        paint(DIM, format_args!("· {}", file.display()))
    )];
    for ceiling in rules.ceilings.iter().filter(|ceiling| ceiling.file == file) {
        let name = ceiling.key.trim_start_matches("permissions.");
        lines.push(plain(format_args!("  {:<10} {name} at most {}", "ceiling", ceiling.level)));
    }
    for rule in rules.rules.iter().filter(|rule| rule.file == file) {
        lines.push(listed_rule(rule.list, &rule.rule));
    }
    lines.join("\n")
}

pub(crate) fn listed_rule(list: impl Display, rule: &str) -> String {
    let line = plain(format_args!("  {list:<10} {rule}"));
    if rule.starts_with('!') { line + &paint(DIM, "  (an exception)") } else { line }
}

pub(crate) fn imported_rules(imported: &ImportedRules) -> String {
    if imported.files.is_empty() {
        return "Claude Code has no settings file here, so there is nothing to import.".into();
    }
    let mut lines: Vec<_> = imported
        .files
        .iter()
        .map(|file| paint(DIM, format_args!("Read {}", file.display())))
        .collect();
    let all = count(imported.carried + imported.skipped.len(), "rule", "rules");
    lines.push(format!("Of {all}, {} can be carried over.", imported.carried));
    if imported.widened > 0 {
        let warning = format!(
            "This project's settings gave {}, which would bind in every project. With --project, those of its \
             .claude/settings.json go into its own file instead.",
            count(imported.widened, "rule", "rules")
        );
        lines.push(wrap("", WARN, warning));
    }
    for (file, skipped) in &imported.skipped.iter().chunk_by(|skipped| &skipped.file) {
        lines.push(String::new());
        lines.push(paint(WARN, format_args!("Not carried over from {}:", file.display())));
        for one in skipped {
            lines.push(wrap("  ", Style::new(), format_args!("{}: {}", one.list, one.rule)));
            lines.push(wrap("      ", DIM, format_args!("It {}.", one.reason)));
        }
    }
    if imported.card.is_none() && imported.carried > 0 {
        lines.push("Your lists hold those already.".into());
    }
    lines.join("\n")
}

pub(crate) fn suggestions(suggestions: &[Suggestion]) -> String {
    if suggestions.is_empty() {
        return wrap("", Style::new(), NO_SUGGESTIONS);
    }
    suggestions.iter().map(suggestion).join("\n\n")
}

fn suggestion(one: &Suggestion) -> String {
    let (whose, times) = (one.target.to_string(), one.asks);
    let (whose, how_often) = match whose.parse::<Host>() {
        Ok(host) => (
            host.to_string(),
            format!("{host} let it run {times} times, with no rule of its own for it."),
        ),
        Err(_) => {
            ("Assent".to_owned(), format!("You approved it {times} times, and never refused it."))
        }
    };
    let effect = match one.list {
        RuleList::ReadOnly => "list of read-only commands, which may run in plan too",
        _ => "allow list",
    };
    let passed = count(one.would_pass, "past call", "past calls");
    let evidence = format!(
        "{how_often} Those runs never changed a file that Assent records, which leaves out build folders and all \
         outside the project. With this rule, {passed} would have needed no approval. It would bind in every project."
    );
    let mut lines = vec![
        format!(
            "{} {}",
            paint(BOLD, &one.rule),
            paint(DIM, format_args!("· for {whose}'s {effect}"))
        ),
        wrap("  ", Style::new(), evidence),
    ];
    if !one.would_also_pass.is_empty() {
        lines.push(paint(
            WARN,
            "  It would have let these pass too, which you may not have approved:",
        ));
        lines.extend(one.would_also_pass.iter().map(|action| wrap("  │ ", Style::new(), action)));
    }
    lines.join("\n")
}
