//! Verdicts and tags change only together with the rules' version.
//!
//! `tests/data/frozen-verdicts.tsv` has the version; a line for each situation, with the roles that
//! it may spawn and its tag; and a line for each action, with a cell for each situation.
//! To freeze one more action, add a line with only its JSON. `ASSENT_FREEZE=1` fills in new actions
//! and situations, and changes what was there only if the version has been raised.

mod situations;

use std::collections::BTreeMap;

use assent_core::model::{DecidingRule, Receipt, RiskTier, RulesVersion};
use assent_core::{Role, Verdict};

const FROZEN: &str = include_str!("../../data/frozen-verdicts.tsv");
const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/frozen-verdicts.tsv");

/// `+` is allow, `?` ask and `-` deny. Then comes the number of the tier, after `h` if it is left
/// to the host; or `L` for a listed rule, or `R` for a remembered answer.
fn cell(receipt: &Receipt) -> String {
    let verdict = match receipt.verdict {
        Verdict::Allow => '+',
        Verdict::Ask => '?',
        Verdict::Deny => '-',
    };
    match &receipt.rule {
        DecidingRule::Tier(tier) => format!("{verdict}{}", *tier as u8),
        DecidingRule::LeftToHost(tier) => format!("{verdict}h{}", *tier as u8),
        DecidingRule::Listed { .. } => format!("{verdict}L"),
        DecidingRule::Remembered(_) => format!("{verdict}R"),
        DecidingRule::Other(text) => panic!("today's rules gave {text}"),
    }
}

fn cell_in_words(cell: &str) -> String {
    let (verdict, rule) = cell.split_at(1);
    let verdict = match verdict {
        "+" => Verdict::Allow,
        "?" => Verdict::Ask,
        _ => Verdict::Deny,
    };
    let tier = |number: &str| RiskTier::ALL[number.parse::<usize>().unwrap()];
    match (rule, rule.strip_prefix('h')) {
        ("L", _) => format!("{verdict} (a listed rule)"),
        ("R", _) => format!("{verdict} (remembered)"),
        (_, Some(number)) => format!("{verdict} (left to the host: {})", tier(number)),
        (number, None) => format!("{verdict} ({})", tier(number)),
    }
}

/// The frozen file, as today's rules would have it.
fn todays_file() -> String {
    let mut file = format!("rules version {}\n", RulesVersion::CURRENT);
    let mut situations = situations::all();
    for (name, situation) in &mut situations {
        let roles = Role::ALL.iter().filter(|&&role| situation.may_spawn(role));
        let roles: Vec<_> = roles.map(|role| role.as_str()).collect();
        file += &format!("{name}\t{}\t{}\n", roles.join(" "), situation.tag());
    }
    let last_fields = FROZEN.lines().filter_map(|line| line.rsplit('\t').next());
    for json in last_fields.filter(|field| field.starts_with('{')) {
        let action = serde_json::from_str(json).unwrap();
        let receipts = situations.iter_mut().map(|(_, situation)| situation.judge(&action));
        let cells: Vec<_> = receipts.map(|receipt| cell(&receipt)).collect();
        file += &format!("{}\t{json}\n", cells.join(" "));
    }
    file
}

/// All that a file says, by what it is about and by situation.
fn findings(file: &str) -> BTreeMap<(&str, &str), String> {
    let mut names = Vec::new();
    let mut findings = BTreeMap::new();
    for line in file.lines() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            [name, roles, tag] => {
                names.push(name);
                findings.insert(("the roles that may be spawned", name), roles.into());
                findings.insert(("the tag", name), tag.into());
            }
            [cells, action] => {
                for (name, cell) in names.iter().zip(cells.split(' ')) {
                    findings.insert((action, *name), cell_in_words(cell));
                }
            }
            _ => {}
        }
    }
    findings
}

/// Each frozen finding that today's file lacks, in words.
fn changes(today: &str) -> String {
    let today = findings(today);
    let mut changes = String::new();
    for ((subject, situation), was) in findings(FROZEN) {
        let is = today.get(&(subject, situation)).map_or("(gone)", String::as_str);
        if is != was {
            changes += &format!("\n{subject}, in {situation}: {was} → {is}");
        }
    }
    changes
}

#[test]
fn verdicts_and_tags_change_only_with_the_rules_version() {
    let today = todays_file();
    let changes = changes(&today);
    let frozen_version = FROZEN.lines().next().unwrap().strip_prefix("rules version ").unwrap();
    let is_raised = RulesVersion::CURRENT > RulesVersion(frozen_version.parse().unwrap());
    assert!(is_raised || changes.is_empty(), "raise `RulesVersion::CURRENT`, for:{changes}");
    if std::env::var_os("ASSENT_FREEZE").is_some() {
        std::fs::write(PATH, today).unwrap();
    } else {
        assert!(today == FROZEN, "if this is meant, run again with ASSENT_FREEZE=1:{changes}");
    }
}
