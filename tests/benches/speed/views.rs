//! The commands that look back, and each kind of hook, on a small home and on a large one.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use assent_service::Query;
use assent_service::hosts::Host;
use serde_json::{Value, json};

use crate::ours::{Ours, verdicts};
use crate::{block_on, built, race, report};

const ROUNDS: usize = 101;
/// The host's id for the session that is asked about.
const SUBJECT: &str = "subject";

/// A home with the same session in the middle of however many others.
struct Home {
    ours: Ours,
    assent: PathBuf,
    /// The subject's last receipt.
    receipt: u64,
}

impl Home {
    fn create(root: PathBuf, assent: &Path, sessions: u64, events: u64) -> Self {
        let mut home = Self { ours: Ours::create(root), assent: assent.to_owned(), receipt: 0 };
        home.run(&["install", "claude", "--yes"], "");
        block_on(home.add_others(sessions / 2, events / sessions));
        home.add_subject();
        block_on(home.add_others(sessions / 2, events / sessions));
        home
    }

    /// They all work in the subject's folder, and every other one is left with its asks waiting.
    async fn add_others(&self, sessions: u64, events_each: u64) {
        let person = self.ours.open();
        for number in 0..sessions {
            let agent = self.ours.start(&person).await;
            agent.begin_turn_with(format!("Task {number}")).await.unwrap();
            verdicts(&agent, events_each - 2, events_each - 2).await;
            if number % 2 == 0 {
                agent.end().await.unwrap();
            }
        }
    }

    fn add_subject(&mut self) {
        for turn in 0..5 {
            self.hook(
                SUBJECT,
                json!({ "hook_event_name": "UserPromptSubmit", "prompt": format!("Step {turn}") }),
            );
            for call in 0..10 {
                self.hook(SUBJECT, tool("PreToolUse", turn * 10 + call));
                std::fs::write(
                    self.ours.root.join(format!("project/src/module_{call}.rs")),
                    format!("{turn}\n"),
                )
                .unwrap();
                self.hook(SUBJECT, tool("PostToolUse", turn * 10 + call));
            }
            self.hook(SUBJECT, json!({ "hook_event_name": "Stop" }));
        }
        let receipts = Query::new().session(subject()).kind("action_checked");
        let audit = self.ours.audit();
        let keep = |event: assent_service::Event| {
            self.receipt = event.seq.0;
            std::ops::ControlFlow::Continue(())
        };
        audit.events(&receipts, keep).unwrap();
    }

    fn hook(&self, session: &str, mut payload: Value) {
        payload["session_id"] = session.into();
        payload["cwd"] = json!(self.ours.root.join("project"));
        let home = self.ours.root.join("home");
        self.run(&["--home", home.to_str().unwrap(), "hook", "claude"], &payload.to_string());
    }

    fn run(&self, arguments: &[&str], input: &str) {
        let mut command = self.ours.command(&self.assent);
        command.args(arguments).current_dir(self.ours.root.join("project"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success(), "{arguments:?}");
    }

    fn command(&self, line: &str) {
        let line = line.replace("ID", &subject().short()).replace("SEQ", &self.receipt.to_string());
        self.run(&line.split(' ').collect::<Vec<_>>(), "");
    }
}

fn subject() -> assent_service::SessionId {
    "claude".parse::<Host>().unwrap().session_id(SUBJECT)
}

fn tool(event: &str, call: usize) -> Value {
    json!({
        "hook_event_name": event, "tool_name": "Bash", "tool_use_id": format!("call_{call}"),
        "tool_input": { "command": "cargo fmt" },
    })
}

fn compare(what: &str, sizes: &str, homes: &[Home; 2], work: impl Fn(&Home, usize)) {
    let [mut on_small, mut on_large] = homes.each_ref().map(|home| {
        let (mut round, work) = (0, &work);
        move || {
            round += 1;
            work(home, round)
        }
    });
    let [small, large] = race(ROUNDS, [&mut on_small, &mut on_large]);
    let figure =
        format!("{:.1} ms and {:.1} ms; ratio {:.2}", small * 1e3, large * 1e3, large / small);
    report(&format!("{what}, {sizes}"), figure, "1.5 or less", large <= 1.5 * small);
}

fn measure_pair(sizes: &str, homes: &[Home; 2]) {
    let index = homes[1].ours.root.join("home/index.db");
    std::fs::remove_file(&index).unwrap();
    let start = Instant::now();
    homes[1].command("session list --limit 1");
    let megabytes = std::fs::metadata(&index).unwrap().len() / 1_000_000;
    println!(
        "| Building the larger index, {sizes} | {:.1} s; {megabytes} MB | | |",
        start.elapsed().as_secs_f64()
    );

    for line in [
        "status --line",
        "session list --limit 20",
        "log --session ID",
        "why SEQ",
        "show --at SEQ",
        "changes --session ID",
        "summary --session ID",
        "report --session ID",
        "report --format markdown --session ID",
    ] {
        compare(&format!("`{line}`"), sizes, homes, |home, _| home.command(line));
    }
    for (event, source) in [
        ("SessionStart", "startup"),
        ("SessionStart", "fork"),
        ("SessionStart", "resume"),
        ("UserPromptSubmit", ""),
        ("PreToolUse", ""),
        ("PostToolUse", ""),
        ("Stop", ""),
        ("SessionEnd", ""),
    ] {
        compare(format!("The hook {event} {source}").trim_end(), sizes, homes, |home, round| {
            let mut payload = tool(event, round);
            (payload["source"], payload["prompt"]) =
                (source.into(), format!("Round {round}").into());
            let session = if source == "fork" { "fork" } else { "new" };
            home.hook(&format!("{session}-{round}"), payload);
        });
    }
}

pub(crate) fn measure(scratch: &Path) {
    let assent = built("assent");
    let home = |(sessions, events)| {
        Home::create(scratch.join(format!("{sessions}-{events}")), &assent, sessions, events)
    };
    measure_pair("300 and 3,000 sessions", &[(300, 6_000), (3_000, 60_000)].map(home));
    measure_pair("10,000 and a million events", &[(100, 10_000), (10_000, 1_000_000)].map(home));
}
