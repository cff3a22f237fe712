//! The settings and variables with which each host talks to the scripted model, and to nothing else.

use serde_json::json;

use crate::world::World;

pub(super) fn write_settings(world: &World, host: &str, url: &str) {
    let project = world.path("project");
    let (file, text) = match host {
        "codex" | "claude" => (
            ".codex/config.toml",
            format!(
                r#"model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false, in_app_updates = false }}
model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }}
projects.{project:?}.trust_level = "trusted"
"#
            ),
        ),
        "codewhale" => (
            "codewhale/config.toml",
            format!(
                r#"provider = "openai"
telemetry = false
allow_shell = true
providers.openai = {{ base_url = "{url}/v1", api_key = "made-up", model = "scripted" }}
projects.{project:?}.trust_level = "trusted"
"#
            ),
        ),
        "opencode" => {
            let options = json!({ "baseURL": format!("{url}/v1"), "apiKey": "made-up" });
            let provider = json!({ "npm": "@ai-sdk/openai-compatible", "options": options, "models": { "m": {} } });
            let settings = json!({ "model": "scripted/m", "provider": { "scripted": provider } });
            (".config/opencode/opencode.json", settings.to_string())
        }
        "gemini" => {
            let settings = json!({
                "security": { "auth": { "selectedType": "gemini-api-key" } },
                "model": { "name": "gemini-2.5-pro" },
                "privacy": { "usageStatisticsEnabled": false },
                "general": { "enableAutoUpdate": false },
            });
            world.write(
                ".gemini/trustedFolders.json",
                json!({ project.to_str().unwrap(): "TRUST_FOLDER" }).to_string(),
            );
            (".gemini/settings.json", format!("// Mine.\n{settings:#}\n"))
        }
        "copilot" => (".copilot/config.json", json!({ "trustedFolders": [project] }).to_string()),
        _ => {
            let provider = json!({ "baseUrl": format!("{url}/v1"), "api": "openai-completions", "apiKey": "made-up", "models": [{ "id": "m" }] });
            (".pi/agent/models.json", json!({ "providers": { "scripted": provider } }).to_string())
        }
    };
    world.write(file, text);
}

pub(super) fn variables(host: &str, url: &str) -> Vec<(&'static str, String)> {
    let versioned = format!("{url}/v1");
    let (values, switched_on): (&[(&str, &str)], &[&str]) = match host {
        "codex" | "claude" => (
            &[
                ("ANTHROPIC_BASE_URL", url),
                ("ANTHROPIC_API_KEY", "made-up"),
                ("SCRIPTED_KEY", "made-up"),
            ],
            &[
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
                "DISABLE_TELEMETRY",
                "DISABLE_ERROR_REPORTING",
                "DISABLE_AUTOUPDATER",
            ],
        ),
        "codewhale" => (
            &[("CODEWHALE_TELEMETRY", "0"), ("TERM", "xterm-256color")],
            &[
                "CODEWHALE_NO_UPDATE_CHECK",
                "CODEWHALE_DISABLE_MODELS_DEV_FETCH",
                "CODEWHALE_DISABLE_CLOUD_FACTS",
                "CODEWHALE_DISABLE_LOCAL_OLLAMA_PROBE",
            ],
        ),
        "opencode" => (
            &[("npm_config_offline", "true")],
            &[
                "OPENCODE_DISABLE_AUTOUPDATE",
                "OPENCODE_DISABLE_MODELS_FETCH",
                "OPENCODE_DISABLE_LSP_DOWNLOAD",
                "OPENCODE_DISABLE_DEFAULT_PLUGINS",
            ],
        ),
        "gemini" => (
            &[
                ("GOOGLE_GEMINI_BASE_URL", url),
                ("GEMINI_API_KEY", "made-up"),
                ("GEMINI_CLI_NO_RELAUNCH", "true"),
            ],
            &[],
        ),
        "copilot" => (
            &[
                ("COPILOT_OFFLINE", "true"),
                ("COPILOT_PROVIDER_BASE_URL", &versioned),
                ("COPILOT_PROVIDER_API_KEY", "made-up"),
                ("COPILOT_MODEL", "m"),
            ],
            &[],
        ),
        _ => (&[], &["PI_OFFLINE"]),
    };
    let on = switched_on.iter().map(|&name| (name, "1"));
    values.iter().copied().chain(on).map(|(name, value)| (name, value.to_owned())).collect()
}

/// The arguments of a headless run in which the host itself allows ordinary work.
pub(super) fn headless<'a>(host: &str, prompt: &'a str, resume: bool) -> Vec<&'a str> {
    let (words, resuming): (&[&str], &[&str]) = match host {
        "codex" if resume => (&["exec", "resume", "--last", prompt], &[]),
        "codex" => (&["exec", prompt], &[]),
        "claude" if resume => (&["-p", "-c", prompt, "--allowedTools", CLAUDES_TOOLS], &[]),
        "claude" => (&["-p", prompt, "--allowedTools", CLAUDES_TOOLS], &[]),
        "codewhale" => (&["exec", "--auto", "--hooks", prompt], &[]),
        "opencode" => (&["run", prompt], &["--continue"]),
        "gemini" => (&["-p", prompt, "--yolo"], &["--resume", "latest"]),
        "copilot" => (&["-p", prompt, "--allow-all-tools"], &["--continue"]),
        _ => (&["--model", "scripted/m", "-p", prompt], &["--continue"]),
    };
    [words, if resume { resuming } else { &[] }].concat()
}

const CLAUDES_TOOLS: &str = "Bash,Write,Agent,Skill,mcp__assent";
