//! CodeWhale's one hook, which gets variables and no payload.

use assent_core::permissions::Profile;
use assent_core::{Action, Error, Mode, Role, SessionKind};
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use super::launch::Sign;
use super::payload::{Input, patched, role, unreadable};
use super::visit::{Call, Deed, Moment, Stance, Visit};

pub(super) fn visit() -> Result<Visit, Error> {
    let given =
        |name: &str| std::env::var(format!("DEEPSEEK_{name}")).ok().filter(|text| !text.is_empty());
    let needed =
        |name| given(name).ok_or_else(|| unreadable(format_args!("DEEPSEEK_{name} is not set")));
    let (tool, arguments) = (needed("TOOL_NAME")?, given("TOOL_ARGS").unwrap_or_default());
    let mut input = Input::default();
    // The arguments are cut at 10,000 bytes, so the fields before the cut are all that there is.
    let mut reader = serde_json::Deserializer::from_str(&arguments);
    let whole = serde::Deserializer::deserialize_map(&mut reader, &mut input).is_ok();
    let deed = deed(&tool, &input, whole).map_err(|error| match whole {
        true => error,
        false => {
            unreadable("the tool's arguments were cut short; make the change in smaller steps")
        }
    })?;
    Ok(Visit {
        moment: Moment::Before(Call { tool, id: None, deed }),
        session: needed("SESSION_ID")?,
        child: None,
        workspace: needed("WORKSPACE")?.into(),
        kind: SessionKind::Interactive,
        stance: given("MODE").map(|word| stance(word.trim().to_lowercase())),
        notice: None,
    })
}

impl<'de> Visitor<'de> for &mut Input<'de> {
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

fn stance(said: String) -> Stance {
    let (mode, profile) = match &*said {
        "plan" => (Mode::Plan, None),
        "yolo" => (Mode::Build, Some(Profile::FULL_ACCESS)),
        _ => (Mode::Build, Some(Profile::WORKSPACE)),
    };
    Stance { said, mode, profile, mode_chosen: Sign::None, profile_chosen: Sign::None }
}

fn deed(tool: &str, input: &Input<'_>, whole: bool) -> Result<Deed, Error> {
    if let Some((server, name)) =
        tool.strip_prefix("mcp_").and_then(|rest| rest.trim_start_matches('_').split_once('_'))
    {
        let name = name.trim_start_matches('_');
        let ours = (server, name) == (super::SERVER, "settings");
        return Ok(if ours { Deed::Unjudged } else { Deed::Act(Action::mcp(server, name)) });
    }
    let mut paths: Vec<_> =
        ["path", "file_path", "filePath"].iter().filter_map(|name| input.optional(name)).collect();
    let tool = if tool == "File" { input.text("action")? } else { tool.to_lowercase() };
    let action = match &*tool {
        "bash" | "exec_shell" => Action::shell(input.text("command")?),
        "read" | "read_file" | "list" | "list_dir" | "file_search" | "grep_files"
        | "search_name" | "search_content" => {
            Action::read(paths.pop().unwrap_or_else(|| ".".into()))
        }
        "write" | "write_file" | "edit" | "edit_file" if paths.len() == 1 => {
            Action::write(paths.concat())
        }
        "write" | "write_file" | "edit" | "edit_file" | "patch" | "apply_patch" => {
            paths.extend(files_of_patch(input));
            if paths.is_empty() || !whole {
                return Err(unreadable("the tool names no file"));
            }
            Action::patch(paths)
        }
        "web" | "fetch_url" | "web_search" => {
            Action::network(input.optional("url").unwrap_or_else(|| "web-search".into()))
        }
        // Its sub-agents fire no hooks, so one of no particular role counts as one that writes.
        "agent" | "agent_spawn" if input.0.contains_key("prompt") || !whole => {
            return Ok(Deed::Spawn(
                input.optional("type").as_deref().and_then(role).or(Some(Role::Code)),
            ));
        }
        _ => return Ok(Deed::Unjudged),
    };
    Ok(Deed::Act(input.optional("cwd").into_iter().fold(action, Action::cwd)))
}

/// The files of a unified diff, or of a list of replacements.
fn files_of_patch(input: &Input<'_>) -> Vec<String> {
    let patch = input.optional("patch").unwrap_or_default();
    let headers =
        patch.lines().filter_map(|line| line.strip_prefix("--- ").or(line.strip_prefix("+++ ")));
    let named =
        headers.filter_map(|header| header.split('\t').next()).filter(|path| *path != "/dev/null");
    let named =
        named.map(|path| path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path));
    let lists = ["changes", "replace"].iter().filter_map(|name| input.0.get(*name));
    let items = lists.flat_map(|list| {
        serde_json::from_str::<Vec<serde_json::Value>>(list.get()).unwrap_or_default()
    });
    let listed = items.filter_map(|item| item["path"].as_str().map(str::to_owned));
    named.chain(patched(&patch)).map(str::to_owned).chain(listed).collect()
}
