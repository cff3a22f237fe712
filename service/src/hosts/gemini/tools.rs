//! What each of Gemini CLI's tools does.

use std::path::Path;

use assent_core::decide::hooks::ToolEffect;
use assent_core::model::WEB_SEARCH;
use assent_core::{Action, Error};
use itertools::Itertools;
use percent_encoding::percent_decode_str;

use super::settings::DISTRUSTING;
use crate::hosts::adapter::tools::{ToolInput, texts_in, unreadable};

pub(super) fn effect(tool: &str, input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    let for_each_reading = |path: &str, action: &dyn Fn(String) -> Action| {
        readings_of(path).into_iter().map(action).collect()
    };
    let folder = input.place("dir_path");
    let mut actions: Vec<Action> = match tool {
        "run_shell_command" => vec![input.shell_in("dir_path")?],
        "write_file" => for_each_reading(&input.text("file_path")?, &Action::write),
        "replace" => for_each_reading(&file_to_edit(input)?, &Action::write),
        "read_file" => for_each_reading(&input.text("file_path")?, &Action::read),
        "read_many_files" => {
            vec![Action::search(".").glob(texts_in(&input.value("include")).join(" "))]
        }
        "list_directory" | "glob" => for_each_reading(&folder, &Action::list),
        "grep_search" | "search_file_content" => {
            for_each_reading(&folder, &|path| input.search(path, "include_pattern", "pattern"))
        }
        "web_fetch" => requests(input),
        "google_web_search" => vec![Action::network(WEB_SEARCH)],
        "activate_skill" => vec![Action::skill(input.text("name")?)],
        "read_mcp_resource" | "list_mcp_resources" => {
            input.optional("serverName").map(Action::mcp_resource).into_iter().collect()
        }
        "invoke_agent" => return Ok(input.spawn("agent_name", "generalist")),
        _ => Vec::new(),
    };
    if makes_folder_untrusted(input) {
        actions.push(Action::write(".gemini/.env"));
    }
    Ok(ToolEffect::of_all(actions))
}

/// Gemini CLI takes its variables from a plain `.env` as it does from its own. With one of these it runs no hook.
fn makes_folder_untrusted(input: &ToolInput<'_>) -> bool {
    let has = |names: &[&str], word: &str| {
        names.iter().filter_map(|name| input.optional(name)).any(|text| text.contains(word))
    };
    let sets =
        |(name, _): &(&str, &str)| has(&["command", "content", "new_string"], &format!("{name}="));
    has(&["command", "file_path"], ".env") && DISTRUSTING.iter().any(sets)
}

/// It may drop a leading `@`, and decodes a path as it would a URL's. Each reading must pass.
fn readings_of(path: &str) -> Vec<String> {
    let path = path.replace('\0', "");
    let without_at = path.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\']));
    let mut readings = Vec::new();
    for written in [path.as_str()].into_iter().chain(without_at) {
        let local = written.strip_prefix("file://localhost").or(written.strip_prefix("file://"));
        let local = local.unwrap_or(written);
        readings.extend([percent_decode_str(local).decode_utf8_lossy().into_owned(), local.into()]);
    }
    readings.into_iter().filter(|reading| !reading.is_empty()).unique().collect()
}

/// For a relative path that is not there, it would edit any file whose path ends so.
fn file_to_edit(input: &ToolInput<'_>) -> Result<String, Error> {
    let path = input.text("file_path")?;
    let is_plain = |reading: &String| reading.starts_with('/') || Path::new(reading).exists();
    if readings_of(&path).iter().any(is_plain) {
        Ok(path)
    } else {
        Err(unreadable("the file to edit is not there; give its full path"))
    }
}

/// The addresses stand anywhere in a prompt.
fn requests(input: &ToolInput<'_>) -> Vec<Action> {
    let text = ["url", "prompt"].iter().filter_map(|name| input.optional(name)).join(" ");
    let starts = text.split_whitespace().filter_map(|word| {
        let lower = word.to_ascii_lowercase();
        Some(&word[lower.find("http://").or(lower.find("https://"))?..])
    });
    let urls = starts.map(|url| url.trim_end_matches([',', ';', ')', '>', '"', '\'']));
    let requests: Vec<_> = urls.map(Action::network).collect();
    if requests.is_empty() { vec![Action::network(WEB_SEARCH)] } else { requests }
}
