//! An OpenAI-compatible chat-completions endpoint, as Assent's own settings describe it.

use std::time::{Duration, SystemTime};

use assent_core::key::Key;
use assent_core::{Code, Error, Target, limits};
use serde_json::Value;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Person;
use crate::engine::Engine;

/// It has no `Debug`, which would print the key.
#[derive(Clone)]
pub struct Endpoint {
    pub name: String,
    url: Uri,
    key: Option<String>,
    timeout: Duration,
}

pub(super) enum Fault {
    /// It may go well a little later, perhaps at a time that the endpoint named.
    Busy(Error, Option<Duration>),
    Final(Error),
}

fn unusable(message: String, hint: &str) -> Error {
    Error::new(Code::InvalidValue, message).with_hint(hint)
}

impl Endpoint {
    /// `None` unless both the address and the model's name are set.
    pub async fn configured(person: &Person) -> Result<Option<Self>, Error> {
        person.link.read(Self::read).await
    }

    fn read(engine: &mut Engine) -> Result<Option<Self>, Error> {
        engine.observe(&Target::default())?;
        let facts = engine.facts();
        let governed = facts.planner(&engine.state, &Target::default())?.governed;
        // The log withholds some of these, so they come from the file.
        let setting = |name: &str| {
            let key = Key::new(["model", name]);
            let Some((leaf, found)) =
                governed.text("config.toml")?.leaves.get(&key).zip(governed.catalog.find(&key))
            else {
                return Ok(None);
            };
            let value = found.entry.accept(&leaf.value, None);
            value.map(Some).map_err(|why| {
                unusable(format!("the value of `{key}` {why}"), "mend it in Assent's config.toml")
            })
        };
        let text = |name| {
            Ok::<_, Error>(setting(name)?.and_then(|value| Some(value.as_str()?.trim().to_owned())))
        };
        let Some((base, name)) = text("base_url")?.zip(text("name")?) else { return Ok(None) };
        let variable = text("api_key_env")?;
        let given = variable
            .as_ref()
            .and_then(|name| std::env::var(name).ok())
            .map(|key| key.trim().to_owned());
        let key = given.filter(|key| !key.is_empty()).or(text("api_key")?);
        if let (Some(variable), None) = (variable, &key) {
            return Err(unusable(
                format!("the variable {variable} is not set"),
                "put the endpoint's key in it, or unset `model.api_key_env`",
            ));
        }
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(unusable(
                "the model's key holds a space or a character that is not ASCII".into(),
                "copy it again",
            ));
        }
        let timeout = Duration::from_secs(
            setting("timeout_secs")?.and_then(|secs| secs.as_u64()).unwrap_or(120),
        );

        let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let path = path.trim_end_matches('/').trim_end_matches("/chat/completions");
        let url = format!("{path}/chat/completions{query}").parse();
        let url = url.map_err(|_| {
            unusable(
                "`model.base_url` is not a usable URL".into(),
                "it looks like http://localhost:11434/v1",
            )
        })?;
        Ok(Some(Self { name, url, key, timeout }))
    }

    /// Sends one request, and blocks until the reply's message is there.
    pub(super) fn complete(&self, body: &str) -> Result<Value, Fault> {
        let host = self.url.host().unwrap_or_default();
        let failed = |what: String, hint: &str| {
            Error::new(Code::Io, format!("the model at {host} {what}")).with_hint(hint)
        };
        let broken = |error| {
            Fault::Final(match error {
                ureq::Error::Timeout(_) => failed(
                    "did not answer in time".into(),
                    "try again, or raise `model.timeout_secs`",
                ),
                ureq::Error::BodyExceedsLimit(_) => {
                    failed("sent a reply past the limit of 1 MiB".into(), "try another model")
                }
                error => failed(
                    format!("cannot be reached: {error}"),
                    "check `model.base_url`, and that the server runs",
                ),
            })
        };
        let request = self.client().post(&self.url).content_type("application/json");
        let request = self
            .key
            .iter()
            .fold(request, |request, key| request.header("authorization", format!("Bearer {key}")));
        let mut response = request.send(body).map_err(broken)?;
        let bytes = response
            .body_mut()
            .with_config()
            .limit(limits::REQUEST_BYTES as u64)
            .read_to_vec()
            .map_err(broken)?;
        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        // Some put an error in a list, and some send one with the status 200.
        let reply = reply.get(0).unwrap_or(&reply);
        let (status, message) = (response.status(), &reply["choices"][0]["message"]);
        if status.is_success() && message.is_object() {
            return Ok(message.clone());
        }

        let said = reply["error"]["message"]
            .as_str()
            .or(reply["error"].as_str())
            .or(reply["message"].as_str());
        let said = said.map(|text| format!(": {}", self.excerpt(text))).unwrap_or_default();
        let refusal = |hint| failed(format!("answered {status}{said}"), hint);
        let inner =
            reply["error"]["code"].as_u64().filter(|code| status.is_success() && *code >= 400);
        Err(match inner.unwrap_or(status.as_u16().into()) {
            429 | 500.. => {
                let asked = response
                    .headers()
                    .get("retry-after")
                    .and_then(|value| retry_after(value.to_str().ok()?));
                Fault::Busy(refusal("try again later"), asked)
            }
            200..=299 => Fault::Final(failed(
                format!("sent no chat completion{said}"),
                "check `model.base_url`, which usually ends in /v1",
            )),
            300..=399 => Fault::Final(refusal(
                "the key goes only to `model.base_url`, so set that to the final address",
            )),
            401 | 403 => Fault::Final(refusal("check `model.api_key_env` or `model.api_key`")),
            _ => Fault::Final(refusal(
                "check `model.base_url` and `model.name`, and that the model can call tools",
            )),
        })
    }

    /// The start of an endpoint's own words. Some quote a key with its middle starred out.
    fn excerpt(&self, text: &str) -> String {
        let masker = assent_core::secrets::Masker::new(self.key.clone());
        let words = text
            .split_whitespace()
            .map(|word| if word.contains("***") { "[masked]" } else { word });
        masker.excerpt(&words.collect::<Vec<_>>().join(" "), 300).to_string()
    }

    fn client(&self) -> ureq::Agent {
        let provider = crate::tls::provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        // A proxy would read the key in a plain request.
        let proxy = ureq::Proxy::try_from_env().filter(|_| self.url.scheme_str() == Some("https"));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("assent/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_global(Some(self.timeout));
        config.build().into()
    }
}

/// Seconds, or a date.
fn retry_after(value: &str) -> Option<Duration> {
    let until = || {
        Some(
            httpdate::parse_http_date(value)
                .ok()?
                .duration_since(SystemTime::now())
                .unwrap_or_default(),
        )
    };
    value.trim().parse().ok().and_then(|secs| Duration::try_from_secs_f64(secs).ok()).or_else(until)
}
