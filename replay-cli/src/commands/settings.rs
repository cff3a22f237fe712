use assent_service::{
    ApplyPreset, Change, Code, Error, Person, Reverse, Seq, SessionId, SetSettings, Target, Written,
};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::screen::{self, BOLD, DIM, paint, wrap};
use crate::{prompt, show};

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
struct Whose {
    person: Person,
    session: Option<SessionId>,
    target: Option<Target>,
}

pub(crate) async fn run(context: &Context, command: Command) -> Outcome {
    let person = context.person()?;
    let named = context.named_session(&person).await?;
    let target = context.target.clone().or(named.as_ref().map(|state| state.target.clone()));
    let whose =
        Whose { person, session: named.map(|state| state.session), target: context.target.clone() };
    let person = &whose.person;
    let written = match command {
        Command::Search { words } => {
            let settings = person.search_settings(words.join(" "), target).await?;
            let hits: Vec<_> = settings.iter().map(show::setting_hit).collect();
            let none =
                "No setting fits. With no words, all are listed; --target names another program.";
            return context.print(&json!({ "settings": settings }), |_| {
                if hits.is_empty() { none.into() } else { hits.join("\n") }
            });
        }
        Command::Ask { wish } => {
            return super::ask::run(context, &wish.join(" "), &mut Default::default()).await;
        }
        Command::Get { key: None, .. } => {
            let mut settings = person.search_settings("", target).await?;
            settings.retain(|setting| setting.is_set);
            let all: Vec<_> = settings.iter().map(show::setting_hit).collect();
            return context.print(&json!({ "settings": settings }), |_| {
                if all.is_empty() {
                    "Every setting has its default.".into()
                } else {
                    all.join("\n")
                }
            });
        }
        Command::Get { key: Some(key), at } => {
            let setting = person.read_setting(key, target, at).await.map_err(with_search_hint)?;
            person.status(None).await?.warnings.iter().for_each(screen::warn);
            return context.print(&setting, show::setting);
        }
        Command::Preset { name: None } => {
            let presets = person.presets(target).await?;
            let list: Vec<_> = presets
                .iter()
                .map(|p| format!("{}\n{}", paint(BOLD, &p.name), wrap("    ", DIM, &p.description)))
                .collect();
            return context.print(&json!({ "presets": presets }), |_| {
                if list.is_empty() { "This target has no presets.".into() } else { list.join("\n") }
            });
        }
        Command::Preset { name: Some(name) } => whose.preset(name).await?,
        Command::Set { key, value, add, remove } => {
            whose.set(vec![change(key, value, add, remove)?]).await?
        }
        Command::Unset { keys } => whose.set(keys.into_iter().map(Change::unset).collect()).await?,
        Command::Undo { event, dry_run: true } => {
            let mut command = Reverse::new();
            (command.event, command.session, command.target) = (event, whose.session, whose.target);
            let rows = person.preview_undo(command).await?;
            let shown: Vec<_> = rows.iter().map(|row| show::row(None, row)).collect();
            return context.print(&json!({ "rows": rows }), |_| {
                format!(
                    "Undo would make these changes. No file was written.\n\n{}",
                    shown.join("\n\n")
                )
            });
        }
        Command::Undo { event, .. } => whose.reverse(event, Person::undo).await?,
        Command::Redo { event } => whose.reverse(event, Person::redo).await?,
    };
    context.print(&written, |written| show::outcomes(&written.rows))?;
    if !context.json && written.rows.iter().any(|row| row.current != row.new) {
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

fn change(
    key: String,
    value: Option<String>,
    add: Vec<String>,
    remove: Vec<String>,
) -> Outcome<Change> {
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

/// The service's hint is worded for any caller; here it can name the command.
fn with_search_hint(error: Error) -> Error {
    match error.code() {
        Code::UnknownKey => error.with_hint("`assent settings search WORDS` finds keys, and --target names the program, as in `--target codewhale`"),
        _ => error,
    }
}

impl Whose {
    async fn set(&self, changes: Vec<Change>) -> Outcome<Written> {
        prompt::confirmed(async |confirm, shown| {
            let mut command = SetSettings::new(changes.clone()).confirm(confirm);
            (command.shown, command.session, command.target) =
                (shown, self.session, self.target.clone());
            self.person.set(command).await.map_err(with_search_hint)
        })
        .await
    }

    async fn preset(&self, name: String) -> Outcome<Written> {
        prompt::confirmed(async |confirm, shown| {
            let mut command = ApplyPreset::new(&name).confirm(confirm);
            (command.shown, command.session, command.target) =
                (shown, self.session, self.target.clone());
            self.person.apply_preset(command).await
        })
        .await
    }

    async fn reverse(
        &self,
        event: Option<Seq>,
        call: impl AsyncFn(&Person, Reverse) -> Result<Written, Error>,
    ) -> Outcome<Written> {
        prompt::confirmed(async |confirm, shown| {
            let mut command = Reverse::new().confirm(confirm);
            (command.event, command.shown, command.session, command.target) =
                (event, shown, self.session, self.target.clone());
            call(&self.person, command).await
        })
        .await
    }
}
