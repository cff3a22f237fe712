//! An OpenAI-compatible chat-completions endpoint, as Assent's own settings describe it.

use std::time::{Duration, SystemTime};

use assent_core::base::{Key, MASK, Masker, limits};
use assent_core::settings::TargetFiles;
use assent_core::{Code, Error, Target};
use itertools::Itertools;
use serde_json::Value;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use crate::api::Person;
use crate::engine::Engine;
use crate::platform::tls;

const DEFAULT_TIMEOUT_SECS: u64 = 120;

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
        person.worker.read(Self::read).await
    }

    fn read(engine: &mut Engine) -> Result<Option<Self>, Error> {
        engine.observe(&Target::own())?;
        let settings = ModelSettings(engine.facts().files(&Target::own())?);
        let (Some(base), Some(name)) = (settings.text("base_url")?, settings.text("name")?) else {
            return Ok(None);
        };
        let key = settings.api_key()?;
        let secs = settings.value("timeout_secs")?.and_then(|secs| secs.as_u64());
        let timeout = Duration::from_secs(secs.unwrap_or(DEFAULT_TIMEOUT_SECS));
        Ok(Some(Self { name, url: completions_url(&base)?, key, timeout }))
    }

    /// Sends one request, and blocks until the reply's message is there.
    pub(super) fn complete(&self, body: &str) -> Result<Value, Fault> {
        let response =
            self.post(body).map_err(|error| Fault::Final(self.transport_error(error)))?;
        // Some put an error in a list, and some send one with the status 200.
        let reply = response.body().get(0).unwrap_or(response.body());
        let message = &reply["choices"][0]["message"];
        if response.status().is_success() && message.is_object() {
            return Ok(message.clone());
        }
        Err(self.refusal(&response, reply))
    }

    /// A body that is not JSON is null.
    fn post(&self, body: &str) -> Result<Response<Value>, ureq::Error> {
        let mut request = self.client().post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(body)?;
        let bytes =
            response.body_mut().with_config().limit(limits::REQUEST_BYTES as u64).read_to_vec()?;
        Ok(response.map(|_| serde_json::from_slice(&bytes).unwrap_or_default()))
    }

    fn failed(&self, what: &str, hint: &str) -> Error {
        let host = self.url.host().unwrap_or_default();
        Error::new(Code::Io, format!("the model at {host} {what}")).with_hint(hint)
    }

    fn transport_error(&self, error: ureq::Error) -> Error {
        match error {
            ureq::Error::Timeout(_) => {
                self.failed("did not answer in time", "try again, or raise `model.timeout_secs`")
            }
            ureq::Error::BodyExceedsLimit(_) => {
                self.failed("sent a reply past the limit of 1 MiB", "try another model")
            }
            error => self.failed(
                &format!("cannot be reached: {error}"),
                "check `model.base_url`, and that the server runs",
            ),
        }
    }

    fn refusal(&self, response: &Response<Value>, reply: &Value) -> Fault {
        let status = response.status();
        let said = reply["error"]["message"]
            .as_str()
            .or(reply["error"].as_str())
            .or(reply["message"].as_str());
        let said = said.map(|text| format!(": {}", self.excerpt(text))).unwrap_or_default();
        let answered = |hint| self.failed(&format!("answered {status}{said}"), hint);
        let code = match reply["error"]["code"].as_u64() {
            Some(code @ 400..) if status.is_success() => code,
            _ => status.as_u16().into(),
        };
        Fault::Final(match code {
            429 | 500.. => return Fault::Busy(answered("try again later"), retry_after(response)),
            200..=299 => self.failed(
                &format!("sent no chat completion{said}"),
                "check `model.base_url`, which usually ends in /v1",
            ),
            300..=399 => {
                answered("the key goes only to `model.base_url`, so set that to the final address")
            }
            401 | 403 => answered("check `model.api_key_env` or `model.api_key`"),
            _ => answered(
                "check `model.base_url` and `model.name`, and that the model can call tools",
            ),
        })
    }

    /// The start of an endpoint's own words. Some quote a key with its middle starred out.
    fn excerpt(&self, text: &str) -> String {
        let mut words =
            text.split_whitespace().map(|word| if word.contains("***") { MASK } else { word });
        Masker::new(self.key.clone()).excerpt(&words.join(" "), 300).to_string()
    }

    fn client(&self) -> ureq::Agent {
        let provider = tls::provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        // A proxy would read the key in a plain request.
        let proxy =
            if self.url.scheme_str() == Some("https") { ureq::Proxy::try_from_env() } else { None };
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

/// The header has seconds, or a date.
fn retry_after(response: &Response<Value>) -> Option<Duration> {
    let value = response.headers().get("retry-after")?.to_str().ok()?;
    if let Ok(secs) = value.trim().parse() {
        return Duration::try_from_secs_f64(secs).ok();
    }
    let until = httpdate::parse_http_date(value).ok()?;
    Some(until.duration_since(SystemTime::now()).unwrap_or_default())
}

fn completions_url(base: &str) -> Result<Uri, Error> {
    let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let path = path.trim_end_matches('/').trim_end_matches("/chat/completions");
    format!("{path}/chat/completions{query}").parse().map_err(|_| {
        unusable(
            "`model.base_url` is not a usable URL".into(),
            "it looks like http://localhost:11434/v1",
        )
    })
}

/// The keys beneath `model`. The log withholds some of them, so they come from the file.
struct ModelSettings<'a>(&'a TargetFiles);

impl ModelSettings<'_> {
    fn value(&self, name: &str) -> Result<Option<Value>, Error> {
        let key = Key::new(["model", name]);
        let leaf = self.0.parsed("config.toml")?.leaves.get(&key);
        let (Some(leaf), Some(found)) = (leaf, self.0.catalog.find(&key)) else { return Ok(None) };
        match found.entry.accept(&leaf.value, None) {
            Ok(value) => Ok(Some(value)),
            Err(why) => Err(unusable(
                format!("the value of `{key}` {why}"),
                "mend it in Assent's config.toml",
            )),
        }
    }

    fn text(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(self.value(name)?.and_then(|value| Some(value.as_str()?.trim().to_owned())))
    }

    fn api_key(&self) -> Result<Option<String>, Error> {
        let variable = self.text("api_key_env")?;
        let from_variable =
            variable.as_ref().and_then(|name| Some(std::env::var(name).ok()?.trim().to_owned()));
        let key = from_variable.filter(|key| !key.is_empty()).or(self.text("api_key")?);
        match (key, variable) {
            (None, Some(variable)) => Err(unusable(
                format!("the variable {variable} is not set"),
                "put the endpoint's key in it, or unset `model.api_key_env`",
            )),
            (Some(key), _) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => Err(unusable(
                "the model's key holds a space or a character that is not ASCII".into(),
                "copy it again",
            )),
            (key, _) => Ok(key),
        }
    }
}
