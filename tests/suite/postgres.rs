//! A real PostgreSQL in a scratch folder, from the programs that `tests/real/install` links.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) struct Postgres {
    pub(crate) folder: tempfile::TempDir,
    port: u16,
}

pub(crate) fn programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/real/postgres")
}

pub(crate) fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap().trim_end().to_owned();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

impl Postgres {
    /// Its superuser is `admin`. Every role's password is `choose one`.
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let postgres = Self { folder, port };
        std::fs::write(postgres.folder.path().join("password"), "choose one").unwrap();
        let arguments = "-U admin --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync";
        output(postgres.program("initdb").args(arguments.split(' '))).unwrap();
        postgres.start("");
        postgres
    }

    /// The server refuses to run as root.
    fn program(&self, name: &str) -> Command {
        let mut command = Command::new("unshare");
        command.arg("--map-user=65534").arg(programs().join(name)).args(["-D", "data"]);
        command.current_dir(&self.folder);
        command
    }

    pub(crate) fn start(&self, options: &str) {
        let options = format!("-p {} -h 127.0.0.1 -k '' {options}", self.port);
        output(self.program("pg_ctl").args(["start", "-l", "server.log", "-o", &options])).unwrap();
    }

    /// As in a crash.
    pub(crate) fn stop(&self) {
        let _ = output(self.program("pg_ctl").args(["stop", "-m", "immediate"]));
    }

    pub(crate) fn url(&self, role: &str) -> String {
        format!("postgres://{role}:choose%20one@127.0.0.1:{}/postgres", self.port)
    }

    pub(crate) fn psql(&self, role: &str) -> Command {
        let mut command = Command::new(programs().join("psql"));
        command.env_clear().current_dir(&self.folder);
        command.args(["-XqAt", "-v", "ON_ERROR_STOP=1", &self.url(role)]);
        command
    }

    #[track_caller]
    pub(crate) fn sql(&self, sql: &str) -> String {
        output(self.psql("admin").args(["-c", sql])).unwrap()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}
