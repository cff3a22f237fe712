//! Asking Codex itself which hooks it will run.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::platform::options::find_on_path;

const PATIENCE: Duration = Duration::from_secs(10);
const LIST_ID: u64 = 2;

/// The ids of the hooks that Codex would run in `here`. `None` if it is not on the `PATH`, or does not answer.
pub(super) fn hooks_that_run(folder: &Path, here: &Path) -> Option<Vec<String>> {
    let listed = list_hooks(folder, here)?;
    let runs = |hook: &&Value| hook["enabled"] == true && hook["trustStatus"] == "trusted";
    let hooks = listed["result"]["data"][0]["hooks"].as_array()?.iter().filter(runs);
    Some(hooks.filter_map(|hook| hook["key"].as_str().map(String::from)).collect())
}

fn list_hooks(folder: &Path, here: &Path) -> Option<Value> {
    let client =
        json!({ "clientInfo": { "name": "assent", "version": env!("CARGO_PKG_VERSION") } });
    let requests = [
        json!({ "id": 1, "method": "initialize", "params": client }),
        json!({ "method": "initialized" }),
        json!({ "id": LIST_ID, "method": "hooks/list", "params": { "cwds": [here] } }),
    ];
    let mut command = Command::new(find_on_path("codex")?);
    command.arg("app-server").env("CODEX_HOME", folder);
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take())?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = BufReader::new(output).lines().map_while(Result::ok);
        let mut replies = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        sender.send(replies.find(|reply| reply["id"] == LIST_ID))
    });
    // If it has stopped already, its output ends too.
    let _ = requests.iter().try_for_each(|request| writeln!(input, "{request}"));
    let reply = receiver.recv_timeout(PATIENCE).ok().flatten();
    // The program on the `PATH` may be a launcher. Its child stops when its input ends.
    drop(input);
    let _ = server.kill().and_then(|()| server.wait());
    reply
}
