//! `report`: a session as one file, to keep or to share.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use assent_service::{Code, page};

use crate::context::{Context, no_session};
use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::screen;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A session's id or a unique prefix [default: the latest for the current folder]
    id: Option<String>,
    /// What to write [default: markdown for a file named *.md, else html]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// A timeline to open in a browser
    Html,
    /// The summary, for a pull request: secrets are masked, and no text can become markup
    #[value(alias = "md")]
    Markdown,
}

impl Args {
    fn format(&self) -> Format {
        let extension = self.output.as_ref().and_then(|path| path.extension());
        let is_markdown = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
        self.format.unwrap_or(if is_markdown { Format::Markdown } else { Format::Html })
    }
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let context = &context.naming(args.id.as_ref());
    let (session, text, damage) = match args.format() {
        Format::Html => {
            let audit = context.audit()?;
            let session = context.session_in(&audit, None)?.ok_or_else(no_session)?;
            let (html, damage) = page::report(&audit, session)?;
            (session, html, damage)
        }
        Format::Markdown => {
            let person = context.person_looking_back()?;
            let session = context.session_of_files(&person).await?.session;
            (session, show::markdown(&person.summary(session).await?), None)
        }
    };
    match args.output {
        None => std::io::stdout().write_all(text.as_bytes())?,
        Some(path) => {
            let failed = |error| {
                Failure::refused(
                    Code::Io,
                    format!("cannot write {}: {error}", path.display()),
                    "check the file's folder",
                )
            };
            // It is as private as the log that it comes from.
            let file =
                File::options().write(true).create(true).truncate(true).mode(0o600).open(&path);
            file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(failed)?;
            screen::note(screen::plain(format_args!(
                "Session {} is in {}.",
                session.short(),
                path.display()
            )));
        }
    }
    // The report ends at any damage and says so, but a script must hear of it too.
    damage.map_or(Ok(()), |damage| Err(damage.into()))
}
