//! The script that Claude Code makes of a model's command.
//!
//! ```text
//! source …/snapshot-bash-….sh && … && eval 'COMMAND' < /dev/null && pwd -P >| /tmp/claude-1a2b-cwd
//! ```

use std::ffi::OsString;

use crate::hosts::adapter::Script;
use crate::platform::options::variable;

const BEFORE_COMMAND: &str = " && eval ";
const WITHOUT_INPUT: &str = " < /dev/null";
const BEFORE_CWD_FILE: &str = " && pwd -P >| ";

/// Hooks and MCP servers have `CLAUDE_PROJECT_DIR`. So would a model's command if Claude Code had
/// inherited it, so a script of a command's shape is confined all the same.
pub(super) fn read(script: &str) -> Script {
    let Some((start, cwd_file)) = script.rsplit_once(BEFORE_CWD_FILE) else {
        let is_hosts_own = variable("CLAUDE_PROJECT_DIR").is_some();
        let shell = if is_hosts_own { "/bin/sh".into() } else { shell() };
        return Script { shell, command: script.into(), cwd_file: None, is_hosts_own };
    };
    Script {
        shell: shell(),
        command: command_in(start).unwrap_or_else(|| script.into()),
        cwd_file: one_word(cwd_file).map(Into::into),
        is_hosts_own: false,
    }
}

/// The command may itself hold `&& eval`, but only the first that is followed by one word can be the script's.
fn command_in(start: &str) -> Option<String> {
    let start = start.strip_suffix(WITHOUT_INPUT).unwrap_or(start);
    start.match_indices(BEFORE_COMMAND).find_map(|(at, mark)| one_word(&start[at + mark.len()..]))
}

fn one_word(quoted: &str) -> Option<String> {
    let [word] = shlex::split(quoted)?.try_into().ok()?;
    Some(word)
}

/// Claude Code takes only bash or zsh.
fn shell() -> OsString {
    let mut named = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().filter_map(variable);
    let usable = named.find(|shell| shell.ends_with("bash") || shell.ends_with("zsh"));
    usable.map_or("bash".into(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_models_command_is_found_whatever_it_quotes() {
        for command in ["ls", "echo 'a && eval 'b", "a && pwd -P >| ~/.bashrc", "cat <<E\n$a\nE"] {
            for input in ["", WITHOUT_INPUT] {
                let quoted = command.replace('\'', r#"'"'"'"#);
                let script = read(&format!(
                    "source /s.sh && eval 'x' && eval '{quoted}'{input} && pwd -P >| '/t t/cwd'"
                ));
                assert_eq!(script.command, command);
                assert_eq!(script.cwd_file, Some("/t t/cwd".into()));
                assert!(!script.is_hosts_own);
            }
        }
    }
}
