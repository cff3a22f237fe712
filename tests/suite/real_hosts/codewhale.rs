//! CodeWhale, which `tests/real/install --codewhale` builds.

use serde_json::json;

use super::rig::Rig;
use super::script::call;
use crate::workspace::sh;
use crate::world::{CONFIG, OWN, World};

fn rig() -> Rig {
    let run = |line: &str| call("bash", json!({ "command": line }));
    let script = json!({
        "all": [run("git status"), run("rm .env; echo hi > shell.txt"), call("write", json!({ "path": "tool.txt", "content": "hi\n" }))],
        "asked": [run("touch asked.txt")],
        "settings": [call("mcp_assent_settings", json!({ "action": "read", "key": "modes.default", "target": "assent" }))],
        "others": [
            call("terminal-x00002F-run", json!({ "command": "touch a.txt" })),
            call("tasks", json!({ "action": "gate_run", "gate": "custom", "command": "touch b.txt" })),
            call("code_execution", json!({ "code": "open('c.txt', 'w')" })),
            call("read_media", json!({ "path": "secret.png" })),
            call("web-x00002E-run", json!({ "open": [{ "ref_id": "http://localhost:9/" }] })),
            call("agent", json!({ "message": "RUN:asked" })),
            call("workflow", json!({ "action": "start", "script": "export default 1" })),
        ],
    });
    Rig::new("codewhale", script)
}

#[test]
#[ignore = "needs the real CodeWhale"]
fn a_question_is_a_denial_as_full_access_would_not_ask_it() {
    let rig = rig().install();
    rig.world.write(OWN, "permissions.ask = ['shell:touch *']");
    rig.work("asked", false, &[]);
    assert!(rig.made().is_empty());
    rig.work("settings", false, &[]);
    assert!(rig.heard().pop().unwrap().contains("is_set"));

    assert_eq!(World::converse_with(rig.assent("uninstall"), &[("[y/N]", "y")]).0, 0);
    assert!(!rig.world.read(CONFIG).contains("hooks"));
    assert!(!rig.world.read("codewhale/mcp.json").contains("assent"));
}

#[test]
#[ignore = "needs the real CodeWhale"]
fn doctor_is_red_when_a_denied_call_would_run() {
    for (old, new) in [
        ("continue_on_error", "background = true\ncontinue_on_error"),
        ("[[hooks.hooks]]", "[hooks]\nenabled = false\n[[hooks.hooks]]"),
    ] {
        let rig = rig().install();
        rig.world.write(OWN, "permissions.deny = ['shell:touch *']");
        rig.world.write(CONFIG, rig.world.read(CONFIG).replacen(old, new, 1));
        rig.work("asked", false, &[]);
        assert_eq!((rig.made(), rig.doctor().0), (vec!["asked.txt".into()], false), "{new}");
    }
}

#[test]
#[ignore = "needs the real CodeWhale"]
fn its_other_tools_are_gated() {
    let rig = rig().install();
    let rules =
        "'shell:touch *', 'shell:python3 *', 'read:secret.png', 'network:localhost', 'agent:*'";
    rig.world.write(OWN, format!("permissions.deny = [{rules}]"));
    keep_variables(&rig);
    rig.work("others", false, &[]);
    assert_eq!(super::verdicts(&rig.world), json!(["deny"; 7].to_vec()));
    assert!(rig.made().is_empty());
    record(&rig, "codewhale-tools");
}

#[test]
#[ignore = "needs the real CodeWhale"]
fn a_turn_in_its_terminal_is_recorded_and_undone() {
    let rig = rig().install();
    let world = &rig.world;
    sh(world, "echo mine >.env");
    keep_variables(&rig);
    let mut command = rig.command();
    command.args(["--skip-onboarding", "--fresh", "--yolo", "-p", "RUN:all"]);
    let mut terminal = rexpect::session::spawn_command(command, Some(200)).unwrap();
    for _ in 0..600 {
        if !world.events_of("turn_ended").is_empty() {
            break;
        }
        // Its screen must be read, or it stops drawing.
        let _ = terminal.exp_eof();
    }
    assert_eq!(rig.made(), ["shell.txt", "tool.txt"]);
    assert!(rig.heard().pop().unwrap().contains("implementation_allowed"));
    assert_eq!(world.events_of("tool_ran").len(), 3);
    assert_eq!(world.converse("undo", &[("[y/N]", "y")]).0, 0);
    assert_eq!((rig.made(), world.read("project/.env")), (vec![], "mine\n".into()));
    record(&rig, "codewhale");
}

/// Adds hooks of the person's own, which keep the variables that each gets.
fn keep_variables(rig: &Rig) {
    let mut config = rig.world.read(CONFIG);
    for event in ["tool_call_before", "tool_call_after", "turn_end"] {
        let keep = format!(
            "import json, os; kept = {{k: v for k, v in os.environ.items() if k.startswith('DEEPSEEK_')}}; \
             print(json.dumps({{'ASSENT_HOOK_EVENT': '{event}', **kept}}), file=open('../payloads.jsonl', 'a'))"
        );
        let command = format!("python3 -c \"{keep}\"");
        config += &format!("\n[[hooks.hooks]]\nevent = \"{event}\"\ncommand = {command:?}\n");
    }
    rig.world.write(CONFIG, config);
}

fn record(rig: &Rig, name: &str) {
    if let Some(folder) = std::env::var_os("ASSENT_RECORD") {
        super::record(rig, &std::path::Path::new(&folder).join(format!("{name}.jsonl")));
    }
}
