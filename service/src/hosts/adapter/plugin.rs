//! For a host that takes a JavaScript plugin in place of hooks. The plugin sends the shared payload, and has no rule in it.

use assent_core::SessionKind;
use assent_core::base::Key;
use assent_core::decide::hooks::{ContextDelivery, HookEvent, HookRequest, HookResponse};
use assent_core::formats::WHOLE_FILE;
use assent_core::settings::{HostEntries, PLUGIN_MARK};
use serde::Deserialize;
use serde_json::{Value, json};

use super::AssentCommands;
use super::payload::{Payload, response_fields, unless_empty};

/// How every plugin calls Assent.
const CALL: &str = include_str!("call.js");
/// It marks the lines that link the two sources for the type checker. The installed file is one module.
const ONLY_IN_SOURCE: &str = "// only in the source";

/// The first words of a file that an install writes whole.
pub(crate) fn heading(assent: &AssentCommands) -> String {
    format!("{PLUGIN_MARK}. `assent uninstall {}` removes it.", assent.host)
}

pub(crate) fn whole_file(file: &str, text: String) -> HostEntries {
    HostEntries { file: file.into(), table: Key::new([WHOLE_FILE]), own: text.into() }
}

/// The plugin to install, given the host's own part of it.
pub(crate) fn entries(file: &str, source: &str, assent: &AssentCommands) -> HostEntries {
    let hook = json!({ "command": assent.binary, "args": assent.hook_arguments() });
    let server = json!({ "command": assent.binary, "args": assent.server_arguments() });
    let mut text =
        format!("// {}\nconst HOOK = {hook};\nconst SERVER = {server};\n", heading(assent));
    for line in CALL.lines().chain(source.lines()).filter(|line| !line.ends_with(ONLY_IN_SOURCE)) {
        text += line;
        text.push('\n');
    }
    whole_file(file, text)
}

#[derive(Default, Deserialize)]
struct PluginFields {
    #[serde(default)]
    attended: bool,
    /// The plugin will pass on the context that it is answered with.
    #[serde(default)]
    takes_context: bool,
}

pub(crate) fn complete_request(payload: &Payload<'_>, request: &mut HookRequest) {
    let PluginFields { attended, takes_context } = payload.own_fields();
    if attended {
        request.kind = SessionKind::Interactive;
    }
    if !takes_context && !matches!(request.event, HookEvent::Prompt) {
        request.context = ContextDelivery::Never;
    }
}

pub(crate) fn write(response: HookResponse) -> Option<Value> {
    let mut fields = response_fields(&response, "decision", "reason");
    if let Some(notice) = response.notice {
        fields.insert("notice".into(), notice.into());
    }
    unless_empty(fields)
}
