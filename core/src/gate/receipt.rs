use serde::{Deserialize, Serialize};

use super::{Action, Asked, Band, Need, Ruling};
use crate::Seq;
use crate::secrets::{Masked, Masker};
use crate::shell::{Conduct, runs_scripts};
use crate::words::words;

const LONGEST_ACTION: usize = 2_000;
const LONGEST_NEED: usize = 400;
const LONGEST_SUBJECT: usize = 80;
const MOST_NEEDS: usize = 24;

words! {
    /// The gate's answer.
    Verdict, "verdict" { Allow = "allow", Ask = "ask", Deny = "deny", }
}

/// A verdict as the log keeps it, with what is needed to judge it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub action: Asked<Masked>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<Masked>,
    pub needs: Vec<Need<Masked>>,
    /// Masking or truncation changed the needs, so another rule cannot be tried on them for certain.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lossy: bool,
    /// There were more needs than it keeps.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
    pub verdict: Verdict,
    pub rule: Masked,
    pub reason: Masked,
    /// For an action that a person could answer for: its band, and a keyed digest of the whole of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<(Band, String)>,
    /// The new tag, if the model had an older one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// The question went to the host's own prompts, so it does not wait for an answer here.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_decides: bool,
    /// The host's id for the tool call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Masked>,
    #[serde(default)]
    pub rules_version: crate::RulesVersion,
}

impl Receipt {
    /// The answer that decided it, if one did.
    pub fn remembered(&self) -> Option<Seq> {
        self.rule.as_str().strip_prefix("remembered: ")?.parse().ok()
    }

    pub(crate) fn new(
        masker: &Masker,
        action: &Action,
        needs: &[Need<String>],
        ruling: &Ruling,
        id: String,
        tag: Option<String>,
    ) -> Self {
        // A person must be able to read a script that they are asked to approve.
        let conducts = || {
            needs.iter().filter_map(|need| {
                if let Need::Run { text, is, .. } = need { Some((text, *is)) } else { None }
            })
        };
        let script = conducts().any(|(text, _)| runs_scripts(text))
            && conducts().all(|(_, is)| is <= Conduct::Unknown);
        let bounded = |text: &str| if script { text.to_owned() } else { without_documents(text) };
        let subject = needs
            .get(ruling.decisive)
            .and_then(Need::subject)
            .filter(|_| ruling.band > Band::Within);
        let subject = subject
            .map(|text| format!("`{}`: ", masker.excerpt(&bounded(text), LONGEST_SUBJECT)))
            .unwrap_or_default();
        // The lines of a here-document that could not be parsed have each become a need.
        let unparsed = matches!(&action.asked, Asked::Shell { command } if command.contains("<<"))
            && conducts().any(|(_, is)| is == Conduct::Opaque);
        let most = if unparsed { 1 } else { MOST_NEEDS };
        let mut lossy = needs.len() > most;
        let dropped = lossy;
        let mut keep = |text: &String| {
            let kept = masker.excerpt(&bounded(text), LONGEST_NEED);
            lossy |= kept.as_str() != text;
            kept
        };
        let kept = needs
            .iter()
            .enumerate()
            .filter(|(index, _)| *index < most || *index == ruling.decisive);
        let needs = kept.map(|(_, need)| need.map(&mut keep)).collect();
        let asked = match &action.asked {
            Asked::Shell { command } => &Asked::Shell { command: bounded(command) },
            // A URL's path and query are no part of the question, and may hold anything.
            Asked::Network { host } => {
                &Asked::Network { host: super::host_of(host).unwrap_or_default() }
            }
            Asked::Patch { paths } if paths.len() > MOST_NEEDS => {
                let more = format!("and {} more…", paths.len() - MOST_NEEDS);
                &Asked::Patch { paths: [&paths[..MOST_NEEDS], &[more]].concat() }
            }
            other => other,
        };
        Self {
            action: asked.map(|text| masker.excerpt(text, LONGEST_ACTION)),
            cwd: action.cwd.as_ref().map(|cwd| masker.excerpt(cwd, LONGEST_NEED)),
            needs,
            lossy,
            dropped,
            verdict: ruling.verdict,
            rule: masker.mask(&ruling.rule),
            reason: masker.mask(&(subject + &ruling.reason)),
            question: (Band::Consent..=Band::Unproven)
                .contains(&ruling.band)
                .then_some((ruling.band, id)),
            tag,
            host_decides: ruling.host_decides,
            call: None,
            rules_version: crate::RulesVersion::CURRENT,
        }
    }
}

/// A here-document is a file's contents, so a command is kept only through the line that starts one.
fn without_documents(command: &str) -> String {
    let end = command.find("<<").and_then(|start| Some(start + command[start..].find('\n')?));
    end.map_or_else(|| command.to_owned(), |end| format!("{} …", &command[..end]))
}

/// The gate's answer to one action.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Checked {
    /// Whether the action may go ahead.
    pub verdict: Verdict,
    /// What decided: a row of the table, a listed rule, or a remembered answer.
    pub rule: String,
    /// Why, in words for the model.
    pub reason: String,
    /// The receipt's position, which names the question if the verdict is to ask.
    pub seq: Seq,
    /// The new tag, to show the model, if its capabilities have changed since it last got one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
}

impl Checked {
    #[doc(hidden)]
    pub fn of(seq: Seq, receipt: &Receipt) -> Self {
        let Receipt { verdict, rule, reason, tag, .. } = receipt;
        Self {
            verdict: *verdict,
            rule: rule.to_string(),
            reason: reason.to_string(),
            seq,
            tag: tag.clone(),
        }
    }
}
