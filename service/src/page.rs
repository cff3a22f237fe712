//! The page and the report: one HTML document each, which fetches no script, style or font.

use assent_core::{Error, Seq, SessionId};

use crate::Audit;
use crate::engine::encode;

const HTML: &str = include_str!("../page/index.html");
const STYLE: &str = include_str!("../page/style.css");

/// The modules, each after those that it imports.
const SHARED: [&str; 7] = [
    include_str!("../page/dom.js"),
    include_str!("../page/frame.js"),
    include_str!("../page/story.js"),
    include_str!("../page/lanes.js"),
    include_str!("../page/moment.js"),
    include_str!("../page/timeline.js"),
    include_str!("../page/history.js"),
];
const LIVE: [&str; 4] = [
    include_str!("../page/api.js"),
    include_str!("../page/consent.js"),
    include_str!("../page/review.js"),
    include_str!("../page/live.js"),
];
const REPORT: [&str; 1] = [include_str!("../page/report.js")];

/// The modules become one script, with their one-line imports left out, so that no bundler is needed.
fn document(own: &[&str], connect: &str, data: &str) -> String {
    let lines = SHARED.iter().chain(own).flat_map(|module| module.lines());
    let script: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    let nonce = uuid::Uuid::new_v4().simple().to_string();
    // The data goes in last, and as JSON in which no tag can end.
    HTML.replace("{{nonce}}", &nonce)
        .replace("{{connect}}", connect)
        .replace("{{style}}", STYLE)
        .replace("{{script}}", &script.join("\n"))
        .replace("{{data}}", &data.replace('<', "\\u003c"))
}

pub(crate) fn live() -> String {
    document(&LIVE, "'self'", "null")
}

pub(crate) fn timeline(audit: &Audit, session: SessionId, after: Seq) -> Result<String, Error> {
    encode(&audit.timeline(session, after)?)
}

/// A session's timeline as one read-only HTML file.
pub fn report(audit: &Audit, session: SessionId) -> Result<String, Error> {
    Ok(document(&REPORT, "'none'", &timeline(audit, session, Seq(0))?))
}
