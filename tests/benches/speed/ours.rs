//! Assent through its Rust handles, with a governed CodeWhale config and a mix of everyday actions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assent_service::{
    Action, Agent, Audit, Options, Person, RestoreSession, SessionId, SessionKind, StartSession,
    Target,
};
use tokio::task::JoinSet;

pub(crate) struct Ours {
    pub(crate) root: PathBuf,
}

/// Of each ten: four reads, two writes, three read-only commands and one command that asks.
pub(crate) fn action(number: u64) -> Action {
    match number % 10 {
        0..4 => Action::read(format!("src/module_{}.rs", number % 40)),
        4 | 5 => Action::write(format!("src/module_{}.rs", number % 40)),
        6 => Action::shell("git status --short"),
        7 => Action::shell(format!("rg -n 'fn handler_{number}' src | head -20")),
        8 => Action::shell(format!("sed -n '1,{number}p' src/module_8.rs")),
        _ => Action::shell(format!("cargo test case_{number}")),
    }
}

impl Ours {
    pub(crate) fn create(root: PathBuf) -> Self {
        for folder in ["home/catalogs", "codewhale", "project/src", "project/.git"] {
            fs::create_dir_all(root.join(folder)).unwrap();
        }
        let modules = (0..40).map(|number| (format!("project/src/module_{number}.rs"), ""));
        let configs = [
            // Or else its covered root would be this repository, which holds the scratch folder.
            ("project/.git/HEAD", "ref: refs/heads/main\n"),
            ("home/catalogs/codewhale.toml", "folders = ['../codewhale']\n"),
            (
                "home/config.toml",
                "[permissions]\nallow = ['shell:cargo build *']\ndeny = ['shell:git push *', 'read:**/.env']\n",
            ),
            (
                "codewhale/config.toml",
                "api_key = 'made-up-0123456789'\nallow_shell = true\ndefault_text_model = 'auto'\n",
            ),
            ("codewhale/settings.toml", "theme = 'dark'\nshow_thinking = true\n"),
        ];
        modules
            .chain(configs.map(|(file, text)| (file.into(), text)))
            .for_each(|(file, text)| fs::write(root.join(file), text).unwrap());
        Self { root }
    }

    fn options(&self) -> Options {
        Options::new().home(self.root.join("home"))
    }

    /// The binary, with nothing of this machine's environment.
    pub(crate) fn command(&self, assent: &Path) -> Command {
        let mut command = Command::new(assent);
        command.env_clear().env("HOME", &self.root).env("ASSENT_HOME", self.root.join("home"));
        command
    }

    pub(crate) fn open(&self) -> Person {
        Person::open(self.options()).unwrap()
    }

    pub(crate) fn audit(&self) -> Audit {
        Audit::open(&self.options()).unwrap()
    }

    pub(crate) async fn start(&self, person: &Person) -> Agent {
        let target: Target = "codewhale".parse().unwrap();
        let start = StartSession::new(self.root.join("project"))
            .kind(SessionKind::Interactive)
            .target(target);
        person.agent(person.start_session(start).await.unwrap().session)
    }

    /// Fills the log: `own` events in one session, which is returned, and the rest in sessions of 100.
    pub(crate) async fn fill(&self, total: u64, own: u64) -> SessionId {
        let person = self.open();
        let agent = self.start(&person).await;
        for _ in 0..own / 100 {
            verdicts(&agent, 99, 99).await;
            agent.begin_turn().await.unwrap();
            for _ in 0..(total - own) / own {
                let other = self.start(&person).await;
                verdicts(&other, 98, 98).await;
                other.begin_turn().await.unwrap();
            }
        }
        agent.session()
    }

    pub(crate) async fn open_restore_and_check(&self, session: SessionId) {
        let person = self.open();
        person
            .restore_session(RestoreSession::new(session, SessionKind::Interactive))
            .await
            .unwrap();
        person.agent(session).check(action(6)).await.unwrap();
    }
}

/// Each caller waits for its durable verdict before it asks for the next.
pub(crate) async fn verdicts(agent: &Agent, total: u64, callers: u64) {
    let caller = |first: u64| {
        let agent = agent.clone();
        async move {
            for number in (first..total).step_by(callers as usize) {
                agent.check(action(number)).await.unwrap();
            }
        }
    };
    (0..callers).map(caller).collect::<JoinSet<_>>().join_all().await;
}
