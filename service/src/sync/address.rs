//! The connection string. No part of it is ever quoted, since a slip can put the password anywhere.

use std::time::Duration;

use assent_core::{Code, Error};
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::Host;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::trust;

const VARIABLE: &str = "ASSENT_SYNC_URL";

/// Where the server is, and how to sign in.
pub struct Address {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

fn bad(why: &str) -> Error {
    Error::new(Code::InvalidRequest, format!("{VARIABLE} {why}")).with_hint(
        "its form is postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full, with any @ in the password as %40 and any % as %25",
    )
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

impl Address {
    /// Reads `ASSENT_SYNC_URL`. `PGPASSWORD`, `PGSSLMODE` and `PGSSLROOTCERT` give what it leaves out.
    pub fn from_environment() -> Result<Self, Error> {
        let text = variable(VARIABLE).ok_or_else(|| bad("is not set"))?;
        let mut mode = variable("PGSSLMODE");
        let mut roots = variable("PGSSLROOTCERT");
        // The client library knows neither `sslrootcert` nor the modes that verify.
        let parts = Parts::of(text.trim())?;
        let mut options = Vec::new();
        for option in &parts.options {
            match option.split_once('=') {
                Some(("sslmode", value)) => mode = Some(parts.decode(value)),
                Some(("sslrootcert", value)) => roots = Some(parts.decode(value)),
                Some((key, _)) if !key.is_empty() => options.push(option.as_str()),
                _ => {
                    return Err(bad(
                        "is not a connection string: an option is `key=value`, with no space around the `=`",
                    ));
                }
            }
        }
        let (mode, verify) = tls_mode(mode.as_deref(), roots.is_some())?;
        options.push(mode);
        let mut config: Config = parts.join(&options).parse().map_err(|_| {
            bad("is not a connection string, or has an option that is not supported")
        })?;
        check_names(&config)?;
        add_defaults(&mut config);
        Ok(Self { config, tls: MakeRustlsConnect::new(trust::client(verify, roots)?) })
    }
}

/// The option for the client library, and whether the server's certificate is to be verified.
fn tls_mode(mode: Option<&str>, has_roots: bool) -> Result<(&'static str, bool), Error> {
    match mode.map(str::to_ascii_lowercase).as_deref() {
        Some("disable") => Ok(("sslmode=disable", false)),
        None | Some("allow" | "prefer") if !has_roots => Ok(("sslmode=prefer", false)),
        None | Some("allow" | "prefer" | "require") => Ok(("sslmode=require", has_roots)),
        Some("verify-ca" | "verify-full") => Ok(("sslmode=require", true)),
        Some(_) => Err(bad("needs an sslmode of disable, prefer, require or verify-full")),
    }
}

fn check_names(config: &Config) -> Result<(), Error> {
    let hosts = config.get_hosts().iter().filter_map(|host| match host {
        Host::Tcp(name) => Some(name.as_str()),
        _ => None,
    });
    // In `host=password=x`, the password would be looked up as a host.
    if hosts.chain(config.get_user()).chain(config.get_dbname()).any(|name| name.contains('=')) {
        return Err(bad("has an option with no value"));
    }
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        return Err(bad("names no host"));
    }
    Ok(())
}

fn add_defaults(config: &mut Config) {
    if let (None, Some(password)) = (config.get_password(), variable("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_application_name().is_none() {
        config.application_name("assent");
    }
    // A laptop's connections end without a word, and the defaults would notice after two hours.
    config.keepalives_idle(Duration::from_secs(30)).tcp_user_timeout(Duration::from_secs(60));
}

/// A URL up to its query and the query's options, or only options in the `key=value` form.
struct Parts<'a> {
    url: Option<&'a str>,
    options: Vec<String>,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Result<Self, Error> {
        if !text.starts_with("postgres://") && !text.starts_with("postgresql://") {
            let options =
                shlex::split(text).ok_or_else(|| bad("has a quote that is not closed"))?;
            return Ok(Self { url: None, options });
        }
        // The rest of such a password would be looked up as a host.
        if text.matches('@').count() > 1 {
            return Err(bad("has more than one @"));
        }
        let host = text.find('@').unwrap_or(0);
        let (url, query) = text.split_at(text[host..].find('?').map_or(text.len(), |at| host + at));
        let options = query.trim_start_matches('?').split('&').filter(|option| !option.is_empty());
        Ok(Self { url: Some(url), options: options.map(String::from).collect() })
    }

    fn decode(&self, value: &str) -> String {
        if self.url.is_some() {
            percent_decode_str(value).decode_utf8_lossy().into()
        } else {
            value.into()
        }
    }

    fn join(&self, options: &[&str]) -> String {
        let quoted = |option: &&str| {
            option.replace('\\', r"\\").replace('\'', r"\'").replacen('=', "='", 1) + "' "
        };
        match self.url {
            Some(url) => format!("{url}?{}", options.join("&")),
            None => options.iter().map(quoted).collect(),
        }
    }
}
