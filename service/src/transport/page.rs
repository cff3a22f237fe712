//! The page and the report. Both run the files of `page/` as they are, as real modules.
//!
//! A module imports another as `assent/NAME.js`, and the document's import map says where that is:
//! on the server for the page, and in a `data:` URL for the report, which must be one file.

use assent_core::{Class, Error, Seq, SessionId};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use crate::log::{Audit, encode};

const HTML: &str = include_str!("../../page/index.html");
const STYLE: &str = include_str!("../../page/style.css");

/// Each module's file name and source.
macro_rules! modules {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../page/", $name)))),+]
    };
}

const SHARED: &[(&str, &str)] = modules![
    "dom.js",
    "frame.js",
    "history.js",
    "lanes.js",
    "moment.js",
    "story.js",
    "timeline.js"
];
const ONLY_LIVE: &[(&str, &str)] = modules!["api.js", "consent.js", "live.js", "review.js"];
const ONLY_REPORT: &[(&str, &str)] = modules!["report.js"];

struct Document<'a> {
    /// The module that starts it.
    entry: &'a str,
    imports: Value,
    /// Where its scripts may connect.
    connect: &'a str,
    /// JSON for its scripts.
    data: &'a str,
}

impl Document<'_> {
    fn html(&self) -> String {
        let nonce = uuid::Uuid::new_v4().simple().to_string();
        // The data goes in last, and as JSON in which no tag can end.
        HTML.replace("{{nonce}}", &nonce)
            .replace("{{connect}}", self.connect)
            .replace("{{style}}", STYLE)
            .replace("{{entry}}", self.entry)
            .replace("{{imports}}", &self.imports.to_string())
            .replace("{{data}}", &self.data.replace('<', "\\u003c"))
    }
}

/// The page is told which classes of row are confirmed by themselves, so that it holds no such rule.
pub(crate) fn live() -> String {
    let classes = |rule: fn(Class) -> bool| -> Vec<Class> {
        Class::ALL.iter().copied().filter(|&class| rule(class)).collect()
    };
    let data = json!({
        "aloneOnCard": classes(Class::is_confirmed_alone_on_card),
        "beforeWrite": classes(Class::is_confirmed_before_write),
    });
    let imports = json!({ "assent/": "./page/" });
    Document { entry: "live.js", imports, connect: "'self'", data: &data.to_string() }.html()
}

/// The source of one of the page's modules.
pub(crate) fn module(file: &str) -> Option<&'static str> {
    let (_, source) = SHARED.iter().chain(ONLY_LIVE).find(|(name, _)| *name == file)?;
    Some(source)
}

pub(crate) fn timeline(audit: &Audit, session: SessionId, after: Seq) -> Result<String, Error> {
    encode(&audit.timeline(session, after)?)
}

/// A session's timeline as one read-only HTML file, which fetches nothing.
/// If it ends at damage to the log, that comes with it.
pub fn report(audit: &Audit, session: SessionId) -> Result<(String, Option<Error>), Error> {
    let embedded = |(name, source): &(&str, &str)| {
        let url = format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source));
        (format!("assent/{name}"), url)
    };
    let imports = SHARED.iter().chain(ONLY_REPORT).map(embedded).collect();
    let timeline = audit.timeline(session, Seq(0))?;
    let data = &encode(&timeline)?;
    Ok((Document { entry: "report.js", imports, connect: "'none'", data }.html(), timeline.damage))
}
