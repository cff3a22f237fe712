//! A hook under 500 rules against one under none.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::ours::Ours;
use crate::{built, race, report};

const RULES: usize = 500;

/// A fifth each of deny, ask and read-only rules, and two fifths of allow rules. Of each ten, seven
/// are about commands, two about paths and one about an MCP tool.
fn config() -> String {
    let rule = |number: usize| match number % 10 {
        0..3 => format!("shell:git task{number} --force *"),
        3..6 => format!("shell:tool{number} run:*"),
        6 => format!("shell:cargo job{number} *"),
        7 => format!("write:folder{number}/**"),
        8 => format!("read:*.secret{number}"),
        _ => format!("mcp:server{number}/delete_*"),
    };
    let rules: Vec<_> = (0..RULES).map(rule).collect();
    let (deny, rest) = rules.split_at(RULES / 5);
    let (ask, rest) = rest.split_at(RULES / 5);
    let (read_only, allow) = rest.split_at(RULES / 5);
    format!(
        "[permissions]\ndeny = {deny:#?}\nask = {ask:#?}\nread_only = {read_only:#?}\nallow = {allow:#?}\n"
    )
}

/// What each call is, its tool and its input. Under a `read:` rule, a search costs a walk of its folder.
fn calls() -> [(&'static str, &'static str, Value); 4] {
    [
        ("a read", "Read", json!({ "file_path": "src/module_1.rs" })),
        ("`git status`", "Bash", json!({ "command": "git status --short" })),
        ("`cargo test`", "Bash", json!({ "command": "cargo test" })),
        ("a search", "Bash", json!({ "command": "rg -n handler src | head -20" })),
    ]
}

pub(crate) fn measure(scratch: &Path) {
    let assent = built("assent");
    let [none, many, guarded] =
        ["none", "many", "guarded"].map(|name| Ours::create(scratch.join(name)));
    for (ours, config) in [(&none, String::new()), (&many, config()), (&guarded, String::new())] {
        fs::write(ours.root.join("home/config.toml"), config).unwrap();
    }
    assert!(
        guarded
            .command(&assent)
            .args(["settings", "preset", "guarded"])
            .output()
            .unwrap()
            .status
            .success()
    );

    let number = Cell::new(0);
    for (call, tool, input) in calls() {
        let hook = |ours: &Ours| {
            number.set(number.get() + 1);
            let payload = json!({
                "hook_event_name": "PreToolUse", "session_id": "s", "cwd": ours.root.join("project"),
                "tool_name": tool, "tool_input": input, "tool_use_id": format!("call_{}", number.get()),
            });
            run_hook(ours, &assent, &payload);
        };
        let [bare, ruled, preset] =
            race(1_025, [&mut || hook(&none), &mut || hook(&many), &mut || hook(&guarded)]);
        compare(&format!("The hook of {call}, with 500 rules"), ruled, bare);
        compare(&format!("The hook of {call}, with the preset `guarded`"), preset, bare);
    }
}

fn run_hook(ours: &Ours, assent: &Path, payload: &Value) {
    let mut command = ours.command(assent);
    command.args(["hook", "claude"]).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
}

fn compare(work: &str, time: f64, bare: f64) {
    let figure =
        format!("{:.2} ms; with none {:.2} ms; ratio {:.2}", time * 1e3, bare * 1e3, time / bare);
    report(work, figure, "1.1 or less", time <= 1.1 * bare);
}
