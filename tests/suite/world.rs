//! A scratch home with a folder for each host, a fixed clock and counted ids.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use assent_service::{Audit, Options, Person, rpc};
use chrono::DateTime;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use uuid::Uuid;

pub(crate) const CONFIG: &str = "codewhale/config.toml";
pub(crate) const SETTINGS: &str = "codewhale/settings.toml";
pub(crate) const OWN: &str = "home/config.toml";

pub(crate) struct World {
    pub(crate) person: Person,
    pub(crate) options: Options,
    pub(crate) root: PathBuf,
    seconds: Arc<AtomicU64>,
    _scratch: tempfile::TempDir,
}

pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(future)
}

/// The same cases on every run. `PROPTEST_RNG_SEED` and `PROPTEST_CASES` choose others.
pub(crate) fn seeded(cases: u32) -> Config {
    let asked = Config::default();
    let rng_seed =
        if asked.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { asked.rng_seed };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { asked.cases } else { cases };
    Config { cases, rng_seed, failure_persistence: None, ..asked }
}

/// A number that a variable may raise, for a soak.
pub(crate) fn count_from(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |text| text.parse().unwrap())
}

pub(crate) fn set(key: &str, value: impl Into<Value>) -> Value {
    json!({ "key": key, "value": value.into() })
}

pub(crate) fn unset(key: &str) -> Value {
    json!({ "key": key, "unset": true })
}

pub(crate) fn shell(command: &str) -> Value {
    json!({ "kind": "shell", "command": command })
}

pub(crate) fn write(path: &str) -> Value {
    json!({ "kind": "write", "path": path })
}

/// One field of each item of a list.
pub(crate) fn each(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

impl World {
    pub(crate) fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        let (seconds, ids) = (Arc::new(AtomicU64::new(1_790_000_000)), AtomicU64::new(1));
        let clock = seconds.clone();
        let options = Options::new()
            .home(root.join("home"))
            .cache_every(4)
            .clock(move || DateTime::from_timestamp(clock.load(SeqCst) as i64, 0).unwrap())
            .ids(move || Uuid::from_u128(u128::from(ids.fetch_add(1, SeqCst)) << 96));
        let world = Self {
            person: Person::open(options.clone()).unwrap(),
            options,
            root,
            seconds,
            _scratch: scratch,
        };
        for (target, folder) in
            [("codewhale", "codewhale"), ("codex", ".codex"), ("claude", ".claude")]
        {
            world.write(
                &format!("home/catalogs/{target}.toml"),
                format!("folders = [{:?}]", world.path(folder)),
            );
        }
        for folder in ["project", "codewhale"] {
            fs::create_dir(world.path(folder)).unwrap();
        }
        world
    }

    pub(crate) fn with(file: &str, text: impl AsRef<[u8]>) -> Self {
        let world = Self::new();
        world.write(file, text);
        world
    }

    pub(crate) fn restart(&mut self) {
        self.person = Person::open(self.options.clone()).unwrap();
    }

    pub(crate) fn pass_seconds(&self, seconds: u64) {
        self.seconds.fetch_add(seconds, SeqCst);
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    pub(crate) fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Every file beneath a folder, with its bytes.
    pub(crate) fn files(&self, folder: impl AsRef<Path>) -> Vec<(PathBuf, Vec<u8>)> {
        let mut paths: Vec<_> = fs::read_dir(self.root.join(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        paths.sort();
        let one = |path: PathBuf| {
            if path.is_dir() {
                self.files(&path)
            } else {
                vec![(path.clone(), fs::read(&path).unwrap_or_default())]
            }
        };
        paths.into_iter().flat_map(one).collect()
    }

    pub(crate) fn audit(&self) -> Audit {
        Audit::open(&self.options).unwrap()
    }

    /// The log's file, with the triggers that guard it removed.
    pub(crate) fn tamper(&self, sql: &str) {
        let db = rusqlite::Connection::open(self.path("home/log.db")).unwrap();
        db.execute_batch(&format!("DROP TRIGGER IF EXISTS events_no_update; DROP TRIGGER IF EXISTS events_no_delete; {sql}")).unwrap();
    }

    /// Feeds the JSON-RPC door, and returns its replies.
    pub(crate) fn serve(&self, input: &[u8]) -> Vec<Value> {
        let mut output = Vec::new();
        block_on(rpc::serve(self.person.clone(), input, &mut output)).unwrap();
        String::from_utf8(output)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub(crate) fn try_call(&self, method: &str, params: Value) -> Result<Value, Value> {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let reply = self.serve(request.to_string().as_bytes()).remove(0);
        reply.get("result").cloned().ok_or_else(|| reply["error"].clone())
    }

    #[track_caller]
    pub(crate) fn call(&self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap()
    }

    /// Expects a refusal with this code and a hint, and returns its message.
    #[track_caller]
    pub(crate) fn refused(&self, code: &str, method: &str, params: Value) -> String {
        let error = self.try_call(method, params).unwrap_err();
        assert_eq!(error["data"]["code"], code, "{error}");
        assert!(error["data"]["hint"].is_string(), "no hint in {error}");
        error["message"].as_str().unwrap().to_owned()
    }

    /// Starts an interactive session for CodeWhale, unless `params` say otherwise, and returns its id.
    pub(crate) fn start(&self, params: Value) -> Value {
        let mut all = json!({ "workspace": self.path("project"), "kind": "interactive", "target": "codewhale" });
        all.as_object_mut().unwrap().extend(params.as_object().unwrap().clone());
        self.call("session.start", all)["session"].clone()
    }

    pub(crate) fn state(&self, session: &Value) -> Value {
        self.call("session.get", json!({ "session": session }))
    }

    pub(crate) fn turn(&self, session: &Value) -> Value {
        self.call("turn.begin", json!({ "session": session }))
    }

    #[track_caller]
    pub(crate) fn check(&self, session: &Value, action: Value) -> Value {
        self.call("action.check", json!({ "session": session, "action": action }))
    }

    #[track_caller]
    pub(crate) fn verdict(&self, session: &Value, action: Value) -> String {
        self.check(session, action)["verdict"].as_str().unwrap().into()
    }

    pub(crate) fn mode(&self, session: &Value, mode: &str) -> Value {
        self.call("mode.set", json!({ "session": session, "mode": mode }))
    }

    #[track_caller]
    pub(crate) fn propose(&self, session: &Value, changes: Value) -> Value {
        self.call(
            "settings.propose",
            json!({ "session": session, "changes": changes, "reason": "Because." }),
        )
    }

    /// Makes one change as a person who confirms it.
    #[track_caller]
    pub(crate) fn apply(&self, target: &str, change: Value) -> Value {
        self.call(
            "settings.set",
            json!({ "target": target, "confirm": [change["key"]], "changes": [change] }),
        )
    }

    /// Undoes or redoes as a person who confirms whatever is asked.
    pub(crate) fn reverse(&self, method: &str, mut params: Value) -> Result<Value, Value> {
        self.try_call(method, params.clone()).or_else(|error| {
            params["confirm"] = each(error["data"].get("rows").ok_or(error.clone())?, "key");
            self.try_call(method, params)
        })
    }

    #[track_caller]
    pub(crate) fn undo(&self, target: &str) -> Value {
        self.reverse("settings.undo", json!({ "target": target })).unwrap()
    }

    pub(crate) fn events(&self) -> Value {
        self.call("log.read", json!({ "limit": 1_000_000 }))["events"].clone()
    }

    pub(crate) fn events_of(&self, kind: &str) -> Vec<Value> {
        self.call("log.read", json!({ "kind": kind }))["events"].as_array().unwrap().clone()
    }

    /// The `assent` binary in the project's folder, with nothing of this machine's environment.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(shlex::split(line).unwrap()).current_dir(self.path("project")).env_clear();
        command
            .env("HOME", &self.root)
            .env("ASSENT_HOME", self.path("home"))
            .env("TMPDIR", &self.root)
            .env("TZ", "UTC");
        command
    }

    /// Runs the binary with no terminal: its exit status, standard output and standard error.
    pub(crate) fn run(&self, line: &str) -> (i32, String, String) {
        let output = self.command(line).output().unwrap();
        let text =
            |bytes| String::from_utf8(bytes).unwrap().replace(self.root.to_str().unwrap(), "~");
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    /// Runs the binary at a terminal, answering each question in turn: its exit status and what it showed.
    pub(crate) fn converse(&self, line: &str, answers: &[(&str, &str)]) -> (i32, String) {
        Self::converse_with(self.command(line), answers)
    }

    /// An answer that ends in Ctrl-C, Ctrl-D or a tab is typed with no line end.
    pub(crate) fn converse_with(mut command: Command, answers: &[(&str, &str)]) -> (i32, String) {
        command.env("NO_COLOR", "1");
        let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
        let mut shown = String::new();
        for (question, answer) in answers {
            shown += &(terminal.exp_string(question).unwrap() + question + "\n");
            let end = if answer.ends_with(['\u{3}', '\u{4}', '\t']) { "" } else { "\n" };
            terminal.send(&format!("{answer}{end}")).and_then(|_| terminal.flush()).unwrap();
        }
        shown += &terminal.exp_eof().unwrap();
        let rexpect::process::WaitStatus::Exited(_, status) = terminal.process().wait().unwrap()
        else {
            panic!("killed")
        };
        // The terminal library reads each byte as one character.
        (
            status,
            String::from_utf8(shown.chars().map(|c| c as u8).collect()).unwrap().replace('\r', ""),
        )
    }
}

pub(crate) fn binary() -> PathBuf {
    let path = std::env::current_exe().unwrap().parent().unwrap().with_file_name("assent");
    assert!(path.exists(), "`cargo test --workspace` builds the binary that these tests run");
    path
}
