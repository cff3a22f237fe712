//! What each of CodeWhale's tools does.

use assent_core::decide::hooks::ToolEffect;
use assent_core::model::WEB_SEARCH;
use assent_core::shell::patched_files;
use assent_core::{Action, Error, Role};
use serde::Deserializer as _;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::hosts::adapter::tools::{ToolInput, mcp_call, texts_in, unreadable};

const PATH: &[&str] = &["path", "file_path", "filePath"];
const FOLDER: &[&str] = &["cwd", "working_dir"];
const ROLE: &[&str] = &["type", "agent_type", "agent_name", "role", "agent_role"];
const PROFILE: &[&str] = &["profile", "fleet_profile", "roster_profile"];
const MCP_READS: [&str; 4] =
    ["read_mcp_resource", "mcp_read_resource", "list_mcp_resources", "mcp_get_prompt"];

/// The name to record for a call, and what it does. A tool that Assent knows only by name goes by `tool.action`.
///
/// The arguments are cut at 10,000 bytes, so the fields before the cut are all that there is.
pub(super) fn read_call(tool: &str, arguments: &str) -> Result<(String, ToolEffect), Error> {
    let mut input = ToolInput::default();
    let is_cut = serde_json::Deserializer::from_str(arguments).deserialize_map(&mut input).is_err();
    let action = input.any_of(&["action", "op"]).unwrap_or_default().trim().to_lowercase();
    let call = Call { tool: &tool.to_lowercase(), action: &action, input: &input, is_cut };
    if is_cut && call.needs_every_argument() {
        return Err(cut_short());
    }
    let effect = match mcp_call(tool, false) {
        Some(effect) if !MCP_READS.contains(&tool) => Ok(effect),
        _ => call.effect(),
    };
    match effect {
        Ok(ToolEffect::Other) if !action.is_empty() && call.has_actions() => {
            Ok((format!("{tool}.{action}"), ToolEffect::Other))
        }
        Err(_) if is_cut => Err(cut_short()),
        effect => Ok((tool.to_owned(), effect?)),
    }
}

fn cut_short() -> Error {
    unreadable("the tool's arguments were cut short; make the change in smaller steps")
}

/// This keeps the fields that came before an error.
impl<'de> Visitor<'de> for &mut ToolInput<'de> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a tool's arguments")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some((name, value)) = fields.next_entry::<String, &RawValue>()? {
            self.0.insert(name, value);
        }
        Ok(())
    }
}

struct Call<'a> {
    /// In lower case, as is its action.
    tool: &'a str,
    action: &'a str,
    input: &'a ToolInput<'a>,
    is_cut: bool,
}

impl Call<'_> {
    fn has_actions(&self) -> bool {
        ["agent", "automation", "bash", "tasks", "workflow"].contains(&self.tool)
    }

    fn effect(&self) -> Result<ToolEffect, Error> {
        if let Some(spawn) = self.spawn() {
            return Ok(spawn);
        }
        let mut actions = self.commands()?;
        actions.extend(self.reads()?);
        actions.extend(self.writes()?);
        actions.extend(self.requests());
        let effect = ToolEffect::of_all(actions);
        Ok(match self.input.any_of(FOLDER) {
            Some(folder) => effect.in_folder(&folder),
            None => effect,
        })
    }

    /// Whether another path, folder or address could lie past a cut.
    fn needs_every_argument(&self) -> bool {
        match self.tool {
            "file" => matches!(self.action, "patch" | ""),
            "apply_patch" | "bash" | "pandoc_convert" | "run" | "speech" | "tasks" | "tts" => true,
            "web" | "web.run" => true,
            _ => false,
        }
    }

    fn path(&self) -> String {
        self.input.any_of(PATH).unwrap_or_else(|| ".".into())
    }

    fn commands(&self) -> Result<Vec<Action>, Error> {
        let input = self.input;
        let typed = input.any_of(&["stdin", "input", "data", "text"]);
        Ok(match (self.tool, self.action) {
            ("bash", "wait" | "cancel") => Vec::new(),
            // What is typed may be a command, or an answer to any program.
            ("bash", "interact") | ("terminal/send", _) => {
                let command = typed.map(in_lasting_shell).transpose()?;
                command.into_iter().chain([Action::tool(self.tool)]).collect()
            }
            ("terminal/run", _) => vec![in_lasting_shell(input.text("command")?)?],
            ("bash" | "exec_shell" | "task_shell_start" | "gate_run", _)
            | ("tasks", "gate_run") => {
                let command = input.text("command")?;
                vec![Action::shell(match typed {
                    Some(fed) => format!("{} <<< {}", command.trim_end(), command_line([&*fed])),
                    None => command,
                })]
            }
            ("code_execution", _) | ("rlm", "eval") => vec![script("python3", input)],
            ("js_execution", _) => vec![script("node", input)],
            ("run", "tests") => {
                let more = input.optional("args").unwrap_or_default();
                vec![Action::shell(format!("cargo test {more}").trim_end())]
            }
            ("run", _) => verifiers(input),
            ("start_mcp_server", _) => match input.text("server")? {
                url if url.starts_with("http") => vec![Action::network(url)],
                line => vec![Action::shell(line), Action::tool(self.tool)],
            },
            ("git", "fetch") => vec![Action::shell("git fetch")],
            ("github", "issue_context" | "pr_context") => vec![Action::shell("gh pr view")],
            ("github", "comment" | "close_issue" | "close_pr") => {
                vec![Action::network("api.github.com"), Action::tool(self.tool)]
            }
            _ => Vec::new(),
        })
    }

    fn reads(&self) -> Result<Option<Action>, Error> {
        let input = self.input;
        Ok(Some(match (self.tool, self.action) {
            ("read" | "read_file" | "read_media" | "image_ocr" | "lsp", _) | ("file", "read") => {
                Action::read(self.path())
            }
            ("validate_data", _) | ("rlm", "open") if input.any_of(PATH).is_some() => {
                Action::read(self.path())
            }
            ("image_analyze", _) => Action::read(input.text("image_path")?),
            ("pandoc_convert", _) => Action::read(input.text("source_path")?),
            ("review", _) => Action::read(input.place("target")),
            ("git", action) if action != "fetch" => Action::read(self.path()),
            ("list_dir" | "file_search", _) | ("file", "list" | "search_name") => {
                Action::list(self.path())
            }
            ("grep_files", _) | ("file", "search_content") => self.search(),
            ("load_skill", _) if input.optional("name").is_some() => {
                Action::skill(input.text("name")?)
            }
            (tool, _) if MCP_READS.contains(&tool) && input.optional("server").is_some() => {
                Action::mcp_resource(input.text("server")?)
            }
            _ => return Ok(None),
        }))
    }

    fn search(&self) -> Action {
        let mut search = Action::search(self.path());
        let globs = texts_in(&self.input.value("include"));
        if !globs.is_empty() {
            search = search.glob(globs.join(" "));
        }
        match self.input.any_of(&["pattern", "query"]) {
            Some(pattern) => search.pattern(pattern),
            None => search,
        }
    }

    fn writes(&self) -> Result<Option<Action>, Error> {
        let input = self.input;
        let mut paths: Vec<_> = PATH.iter().filter_map(|name| input.optional(name)).collect();
        match (self.tool, self.action) {
            ("write" | "write_file" | "edit" | "edit_file" | "fim_edit", _)
            | ("file", "write" | "edit") => {}
            ("apply_patch", _) | ("file", "patch") => paths.extend(files_of_patch(input)),
            ("pandoc_convert", _) => return Ok(input.optional("output_path").map(Action::write)),
            ("speech" | "tts", _) => {
                paths = vec![input.any_of(&["output", "output_dir"]).unwrap_or_else(|| ".".into())];
            }
            ("revert_turn", _) => paths = vec![".".into()],
            _ => return Ok(None),
        }
        match &paths[..] {
            [] => Err(unreadable("the tool names no file")),
            [path] => Ok(Some(Action::write(path))),
            _ => Ok(Some(Action::patch(paths))),
        }
    }

    fn requests(&self) -> Vec<Action> {
        let address = self.input.any_of(&["url", "host"]);
        let addresses = match (self.tool, self.action) {
            ("web", "search") | ("web_search" | "finance" | "registry_sync", _) => {
                vec![WEB_SEARCH.into()]
            }
            ("web" | "fetch_url", _) => {
                let both = ["url", "host"].map(|name| self.input.optional(name));
                match address {
                    Some(_) => both.into_iter().flatten().collect(),
                    None => vec!["localhost".into()],
                }
            }
            ("rlm", "open") => address.into_iter().collect(),
            ("web.run", _) => addresses_of_web_run(self.input),
            _ => Vec::new(),
        };
        addresses.into_iter().map(Action::network).collect()
    }

    /// No hook sees what these agents do, so one counts as writing unless its role cannot.
    fn spawn(&self) -> Option<ToolEffect> {
        let (name, role) = match (self.tool, self.action) {
            ("agent" | "agent_spawn", "" | "start" | "spawn" | "run") => {
                let name = self.input.any_of(ROLE).unwrap_or_else(|| "general".into());
                let authority = self.input.optional("write_authority");
                let may_write = self.is_cut
                    || self.input.any_of(PROFILE).is_some()
                    || authority.is_some_and(|authority| authority != "read_only");
                let role = if may_write { None } else { role_of(&name) };
                (name, role)
            }
            ("workflow", "" | "start" | "run")
            | ("tasks", "create")
            | ("automation", "create" | "update" | "resume" | "run") => {
                (self.tool.to_owned(), None)
            }
            _ => return None,
        };
        Some(ToolEffect::Spawn { name, role, with: Vec::new() })
    }
}

fn role_of(name: &str) -> Option<Role> {
    match name.trim().to_lowercase().as_str() {
        "explore" | "explorer" | "exploration" | "scout" | "planner" | "plan" | "planning" => {
            Some(Role::Explore)
        }
        "reviewer" | "review" | "code-review" | "code_review" => Some(Role::Review),
        "advisor" | "consultant" | "oracle" => Some(Role::Research),
        "worker" => Some(Role::Worker),
        _ => None,
    }
}

/// Such a shell keeps its folder from call to call, and no later call says which that is.
fn in_lasting_shell(command: String) -> Result<Action, Error> {
    let mut words = command.split(|c: char| c.is_whitespace() || ";&|(){}\"'\\".contains(c));
    if words.any(|word| matches!(word, "cd" | "pushd" | "popd")) {
        return Err(unreadable("it hides the folder of later calls; to use cd, run it with bash"));
    }
    Ok(Action::shell(command))
}

/// The command that would do the same as running `code`.
fn script(interpreter: &str, input: &ToolInput<'_>) -> Action {
    let flag = if interpreter == "node" { "-e" } else { "-c" };
    Action::shell(command_line([interpreter, flag, &input.optional("code").unwrap_or_default()]))
}

/// The programs that a call names. It runs the project's usual checks too.
fn verifiers(input: &ToolInput<'_>) -> Vec<Action> {
    let as_action = |listed: &Value| {
        let words = [texts_in(&listed["program"]), texts_in(&listed["args"])].concat();
        Action::shell(command_line(words.iter().map(String::as_str)))
    };
    let listed = input.value("commands");
    let named = listed.as_array().into_iter().flatten().map(as_action);
    named.chain([Action::tool("Run")]).collect()
}

fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words).unwrap_or_default()
}

/// A reference to an earlier result does not show its address, so it counts as part of the search.
fn addresses_of_web_run(input: &ToolInput<'_>) -> Vec<String> {
    let mut addresses = Vec::new();
    for step in ["search_query", "image_query", "open", "click", "find", "screenshot"] {
        for item in input.value(step).as_array().into_iter().flatten() {
            let url = item["ref_id"].as_str().filter(|named| named.contains("://"));
            addresses.push(url.unwrap_or(WEB_SEARCH).to_owned());
        }
    }
    addresses
}

/// The files of a unified diff, or of a list of replacements.
fn files_of_patch(input: &ToolInput<'_>) -> Vec<String> {
    let patch = input.optional("patch").unwrap_or_default();
    let mut files: Vec<_> = patched_files(&patch).into_iter().map(str::to_owned).collect();
    for list in ["changes", "replace"].map(|name| input.value(name)) {
        files
            .extend(list.as_array().into_iter().flatten().flat_map(|item| texts_in(&item["path"])));
    }
    files
}
