//! `settings`: finding, reading, changing and undoing.

use assent_service::{
    ApplyPreset, Change, Code, Error, Person, Preset, Reverse, RuleList, Seq, SessionId,
    SessionState, SetSettings, Setting, Target, WriteResult,
};
use itertools::Itertools;
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{self, BOLD, DIM, paint, wrap};
use crate::{prompt, show};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Mean this repository's .assent/config.toml, which binds everyone who works in it
    #[arg(long, global = true)]
    pub(crate) project: bool,
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Say what you want, and approve a model's proposal by row
    Ask {
        #[arg(required = true)]
        wish: Vec<String>,
    },
    /// Find settings by words; with none, list them all
    Search { words: Vec<String> },
    /// Show one setting, or all that are set
    Get {
        key: Option<String>,
        /// As the log had it at this position
        #[arg(long, value_name = "SEQ", requires = "key")]
        at: Option<Seq>,
    },
    /// Change one setting
    Set {
        /// The key, or KEY=VALUE
        key: String,
        /// The value. A list or a table is written in TOML or JSON
        #[arg(allow_negative_numbers = true, conflicts_with_all = ["add", "remove"])]
        value: Option<String>,
        /// Add this item to a list; may be repeated
        #[arg(long, value_name = "ITEM")]
        add: Vec<String>,
        /// Take this item out of a list; may be repeated
        #[arg(long, value_name = "ITEM")]
        remove: Vec<String>,
    },
    /// Take settings out of their files
    Unset {
        #[arg(required = true)]
        keys: Vec<String>,
    },
    /// Apply a named list of changes; with no name, list them
    Preset { name: Option<String> },
    /// Reverse the last apply that stands, or one event
    Undo {
        /// An apply, an outside edit or a mode change from `assent log`
        event: Option<Seq>,
        /// Show what it would change, and write no file
        #[arg(long)]
        dry_run: bool,
    },
    /// Reverse the last undo
    Redo {
        /// An undo from `assent log`
        event: Option<Seq>,
    },
}

/// Whose settings a command means. Only a session that is named counts.
struct Settings<'a> {
    context: &'a Context,
    person: Person,
    session: Option<SessionState>,
    target: Option<Target>,
}

pub(crate) async fn run(context: &Context, Args { command, project }: Args) -> CliResult {
    if project && (context.target.is_some() || matches!(command, Command::Ask { .. })) {
        return Err(Failure::usage(
            "--project goes with neither --target nor a wish",
            "use it as in `assent settings set --project permissions.deny --add RULE`",
        ));
    }
    let target = if project {
        Some(Target::project(std::env::current_dir()?))
    } else {
        context.target.clone()
    };
    let person = context.person()?;
    let session = context.named_session(&person).await?;
    let settings = Settings { context, person, session, target };
    match command {
        Command::Ask { wish } => {
            super::ask::run(context, &wish.join(" "), &mut Default::default()).await
        }
        Command::Search { words } => settings.search(&words.join(" ")).await,
        Command::Get { key: None, .. } => settings.list_set().await,
        Command::Get { key: Some(key), at } => settings.get(key, at).await,
        Command::Preset { name: None } => settings.list_presets().await,
        Command::Preset { name: Some(name) } => settings.apply_preset(name).await,
        Command::Set { key, value, add, remove } => {
            settings.set(vec![change(key, value, add, remove)?]).await
        }
        Command::Unset { keys } => {
            settings.set(keys.into_iter().map(Change::unset).collect()).await
        }
        Command::Undo { event, dry_run: true } => settings.preview_undo(event).await,
        Command::Undo { event, dry_run: false } => settings.reverse(event, Person::undo).await,
        Command::Redo { event } => settings.reverse(event, Person::redo).await,
    }
}

fn change(
    key: String,
    value: Option<String>,
    add: Vec<String>,
    remove: Vec<String>,
) -> CliResult<Change> {
    match (value, key.split_once('=')) {
        (Some(value), _) => Ok(Change::set(key, value)),
        (None, _) if !add.is_empty() || !remove.is_empty() => {
            Ok(Change::add(key, add).and_remove(remove))
        }
        (None, Some((key, value))) => Ok(Change::set(key.trim(), value.trim())),
        (None, None) => Err(Failure::usage(
            "a value is missing",
            "give KEY VALUE, or --add or --remove for a list",
        )),
    }
}

fn has_rules(written: &WriteResult) -> bool {
    written.rows.iter().any(|row| RuleList::ALL.iter().any(|list| list.key() == row.key))
}

/// The service's hint is worded for any caller; here it can name the command.
fn with_search_hint(error: Error) -> Error {
    let hint = "`assent settings search WORDS` finds keys, and --target names the program, as \
        in `--target codewhale`";
    match error.code() {
        Code::UnknownKey => error.with_hint(hint),
        _ => error,
    }
}

impl Settings<'_> {
    fn session_id(&self) -> Option<SessionId> {
        self.session.as_ref().map(|state| state.session)
    }

    /// A read names no session, so it is given the session's target.
    fn target_to_read(&self) -> Option<Target> {
        let of_session = self.session.as_ref().map(|state| &state.target);
        self.target.as_ref().or(of_session).cloned()
    }

    async fn search(&self, query: &str) -> CliResult {
        let settings = self.person.search_settings(query, self.target_to_read()).await?;
        let none =
            "No setting fits. With no words, all are listed; --target names another program.";
        self.print_list(&settings, none)
    }

    async fn list_set(&self) -> CliResult {
        let mut settings = self.person.search_settings("", self.target_to_read()).await?;
        settings.retain(|setting| setting.is_set);
        self.print_list(&settings, "Every setting has its default.")
    }

    fn print_list(&self, settings: &[Setting], when_empty: &str) -> CliResult {
        self.context.print(&json!({ "settings": settings }), |_| match settings {
            [] => when_empty.into(),
            _ => settings.iter().map(show::setting_hit).join("\n"),
        })
    }

    async fn get(&self, key: String, at: Option<Seq>) -> CliResult {
        let read = self.person.read_setting(key, self.target_to_read(), at).await;
        let setting = read.map_err(with_search_hint)?;
        self.person.status(None).await?.warnings.iter().for_each(screen::warn);
        self.context.print(&setting, show::setting)
    }

    async fn list_presets(&self) -> CliResult {
        let presets = self.person.presets(self.target_to_read()).await?;
        let describe = |preset: &Preset| {
            format!("{}\n{}", paint(BOLD, &preset.name), wrap("    ", DIM, &preset.description))
        };
        self.context.print(&json!({ "presets": presets }), |_| match &presets[..] {
            [] => "This target has no presets.".into(),
            _ => presets.iter().map(describe).join("\n"),
        })
    }

    async fn set(&self, changes: Vec<Change>) -> CliResult {
        let call = async |confirm, shown| {
            let mut command = SetSettings::new(changes.clone()).confirm(confirm);
            command.shown = shown;
            command.session = self.session_id();
            command.target = self.target.clone();
            self.person.set(command).await.map_err(with_search_hint)
        };
        let written = prompt::confirmed(call).await?;
        self.report(&written)?;
        self.warn_of_idle_rules(&written).await
    }

    /// An exemption can be right by itself, and still have nothing to lift.
    async fn warn_of_idle_rules(&self, written: &WriteResult) -> CliResult {
        if has_rules(written) {
            self.person
                .rules(std::env::current_dir()?)
                .await?
                .warnings
                .iter()
                .for_each(screen::warn);
        }
        Ok(())
    }

    async fn apply_preset(&self, name: String) -> CliResult {
        let call = async |confirm, shown| {
            let mut command = ApplyPreset::new(&name).confirm(confirm);
            command.shown = shown;
            command.session = self.session_id();
            command.target = self.target.clone();
            self.person.apply_preset(command).await
        };
        let written = prompt::confirmed(call).await?;
        self.report(&written)?;
        if has_rules(&written) && !self.context.json {
            screen::note(
                "`assent rules` lists its rules, and `assent settings undo` takes them out.",
            );
        }
        Ok(())
    }

    fn reversal_of(&self, event: Option<Seq>) -> Reverse {
        let mut command = Reverse::new();
        command.event = event;
        command.session = self.session_id();
        command.target = self.target.clone();
        command
    }

    async fn preview_undo(&self, event: Option<Seq>) -> CliResult {
        let rows = self.person.preview_undo(self.reversal_of(event)).await?;
        self.context.print(&json!({ "rows": rows }), |_| {
            let rows = rows.iter().map(|row| show::row(None, row)).join("\n\n");
            format!("Undo would make these changes. No file was written.\n\n{rows}")
        })
    }

    async fn reverse(
        &self,
        event: Option<Seq>,
        undo_or_redo: impl AsyncFn(&Person, Reverse) -> Result<WriteResult, Error>,
    ) -> CliResult {
        let call = async |confirm, shown| {
            let mut command = self.reversal_of(event).confirm(confirm);
            command.shown = shown;
            undo_or_redo(&self.person, command).await
        };
        self.report(&prompt::confirmed(call).await?)
    }

    fn report(&self, written: &WriteResult) -> CliResult {
        self.context.print(written, |written| show::outcomes(&written.rows))?;
        if !self.context.json && written.rows.iter().any(|row| row.current != row.new) {
            screen::note(paint(DIM, format_args!("Recorded as event {}.", written.seq)));
        }
        if written.rows.iter().any(|row| row.outcome == Some(assent_service::Outcome::Stale)) {
            return Err(Failure::refused(
                Code::Conflict,
                "another program changed the file first",
                "run the command again",
            ));
        }
        Ok(())
    }
}
