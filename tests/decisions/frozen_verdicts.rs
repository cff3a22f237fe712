//! Verdicts and tags change only together with the rules' version.
//!
//! `tests/data/frozen-verdicts.tsv` has a version, then a line for each tag and each action, with a
//! cell for each situation below. To freeze one more action, add a line with only its JSON.
//! `ASSENT_FREEZE=1` fills in such lines, and rewrites the others only if the version has been raised.

use assent_core::model::{DecidingRule, Receipt, RulesVersion};
use assent_core::{Action, Answer, Role, SessionId, SessionKind, StartSession, Verdict};

use crate::history::{Check, FakeHost, History, OWN, WORKSPACE, before_tool, keys, spawn, start};

const FROZEN: &str = include_str!("../data/frozen-verdicts.tsv");
const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../data/frozen-verdicts.tsv");
const RULES: &str = "[permissions]
    allow = ['shell:cargo *', 'shell:git commit *', 'write:/srv/**', 'network:*.example.com', 'mcp:github']
    deny = ['shell:git push *', 'shell:rm *', 'read:**/.env', 'write:docs/**', 'mcp:github/delete_*']
    read_only = ['shell:cargo check *', 'shell:make -n *', 'mcp:github/get_*']
    trusted_paths = ['/tmp']";

/// What the rules give for an action in one situation.
type Situation = Box<dyn FnMut(&Action) -> Receipt>;

fn history_with(config: &str) -> History {
    let mut history = History::with_file(OWN, config);
    for file in ["README.md", "Cargo.toml", ".env", "src/main.rs", "docs/guide.md", ".git/config"] {
        history.edit(&format!("{WORKSPACE}/{file}"), "");
    }
    history
}

/// Sessions that a program drives through the handles.
fn embedded_sessions() -> Vec<(History, SessionId)> {
    let root = |config, command: StartSession| {
        let mut history = history_with(config);
        let session = history.given(command).session();
        (history, session)
    };
    let child = |role| {
        let (mut history, parent) = root("", start());
        let session = history.given(spawn(parent, role)).session();
        (history, session)
    };
    vec![
        root("", start().mode("plan")),
        root("", start()),
        root("", start().profile("read_only")),
        root("", start().mode("yolo")),
        root("", start().kind(SessionKind::Headless)),
        root("", start().mode("yolo").scope(keys(["src/**"]))),
        root(RULES, start().mode("plan")),
        root(RULES, start()),
        child(Role::Documentor),
        child(Role::Research),
    ]
}

fn in_a_host(config: &str) -> Situation {
    let mut history = history_with(config);
    Box::new(move |action| {
        history.hook(&FakeHost::new(), before_tool(None, action.clone()));
        history.last_check().receipt()
    })
}

/// The root's question is approved once, and a sub-agent then makes the call twice.
fn after_one_approval() -> Situation {
    let mut history = history_with("modes.default = 'plan'");
    Box::new(move |action| {
        let host = FakeHost::new();
        history.hook(&host, before_tool(None, action.clone()));
        let asked = history.last_check();
        if asked.receipt().verdict == Verdict::Ask && !asked.receipt().host_decides {
            history.given(Answer::new(asked.seq(), true));
        }
        history.hook(&host, before_tool(Some("a"), action.clone()));
        history.hook(&host, before_tool(Some("a"), action.clone()));
        history.last_check().receipt()
    })
}

fn situations() -> Vec<Situation> {
    let mut situations: Vec<Situation> = Vec::new();
    for (mut history, session) in embedded_sessions() {
        situations
            .push(Box::new(move |action| history.given(Check(session, action.clone())).receipt()));
    }
    situations.extend([in_a_host(""), in_a_host("modes.default = 'plan'"), after_one_approval()]);
    situations
}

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

/// The frozen file, as today's rules would have it.
fn todays_lines() -> Vec<String> {
    let mut lines = vec![format!("rules version {}", RulesVersion::CURRENT)];
    for (history, session) in embedded_sessions() {
        lines.push(history.session(session).tag);
    }
    let mut situations = situations();
    for line in FROZEN.lines() {
        let json = line.rsplit('\t').next().unwrap();
        if json.starts_with('{') {
            let action = serde_json::from_str(json).unwrap();
            let cells: Vec<_> = situations.iter_mut().map(|judge| cell(&judge(&action))).collect();
            lines.push(format!("{}\t{json}", cells.join(" ")));
        }
    }
    lines
}

#[test]
fn verdicts_and_tags_change_only_with_the_rules_version() {
    let today = todays_lines();
    let frozen_version = FROZEN.lines().next().unwrap().strip_prefix("rules version ").unwrap();
    if RulesVersion::CURRENT <= RulesVersion(frozen_version.parse().unwrap()) {
        let mut changes = String::new();
        for (frozen, now) in FROZEN.lines().zip(&today) {
            if frozen != now && !frozen.starts_with('{') {
                changes += &format!("\nfrozen: {frozen}\ntoday:  {now}");
            }
        }
        assert!(
            changes.is_empty(),
            "the rules have changed, so raise `RulesVersion::CURRENT`:{changes}"
        );
    }
    let text = today.join("\n") + "\n";
    if std::env::var_os("ASSENT_FREEZE").is_some() {
        std::fs::write(PATH, text).unwrap();
    } else {
        assert!(text == FROZEN, "run this test with ASSENT_FREEZE=1, and read the file's diff");
    }
}
