//! Tokens for the HTTP door. Each is a file in the home that holds its hash, so no process needs to
//! be told of a new or a revoked one. None is in the log.

use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use assent_core::{Code, Error, SessionId, decide};
use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Person;
use crate::platform::disk::entries_of;
use crate::platform::{fault, home};

const PREFIX: &str = "assent_";
const ID_BYTES: usize = 8;

/// A token, without its secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TokenInfo {
    /// Its name, by which it is revoked.
    pub id: String,
    /// For an agent's token, the session that it is good for, with that session's descendants.
    pub session: Option<SessionId>,
    /// When it was made.
    pub created: DateTime<Utc>,
    /// For the token that a server printed as it started, that server's process. No other takes it.
    pub server: Option<u32>,
}

/// A new token. Its secret cannot be had again.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Token {
    /// What goes after `Authorization: Bearer`.
    pub token: String,
    /// The rest.
    #[serde(flatten)]
    pub info: TokenInfo,
}

impl std::fmt::Debug for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info.fmt(f)
    }
}

#[derive(Serialize, Deserialize)]
struct TokenFile {
    #[serde(flatten)]
    info: TokenInfo,
    sha256: String,
}

/// The file of a token, or of its id.
fn path_of(home: &Path, named: &str) -> Option<PathBuf> {
    let id = named.strip_prefix(PREFIX).unwrap_or(named).split('_').next()?;
    let is_id = id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_id { Some(home.join("tokens").join(id)) } else { None }
}

fn read(path: &Path) -> Option<TokenFile> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

pub(crate) fn create(
    home: &Path,
    session: Option<SessionId>,
    server: Option<u32>,
) -> Result<Token, Error> {
    let make = || {
        let mut random = [0; ID_BYTES + 32];
        getrandom::fill(&mut random).map_err(io::Error::other)?;
        let id = hex::encode(&random[..ID_BYTES]);
        let token = format!("{PREFIX}{id}_{}", hex::encode(&random[ID_BYTES..]));
        let info = TokenInfo { id, session, created: Utc::now().trunc_subsecs(0), server };
        let stored = TokenFile { info, sha256: hex::encode(Sha256::digest(&token)) };
        home::create_folder(&home.join("tokens"))?;
        let path = home.join("tokens").join(&stored.info.id);
        let mut file =
            std::fs::File::options().write(true).create_new(true).mode(0o600).open(path)?;
        file.write_all(&serde_json::to_vec(&stored)?)?;
        file.sync_all().map(|()| Token { token, info: stored.info })
    };
    make().map_err(fault::io("keep a token in", home))
}

/// The token files that have been read. One never changes, so it is enough to see that it is still there.
#[cfg(feature = "http")]
#[derive(Default)]
pub(crate) struct TokenChecker(std::sync::Mutex<std::collections::HashMap<PathBuf, TokenFile>>);

#[cfg(feature = "http")]
impl TokenChecker {
    /// What a token stands for, if it is one that has not been revoked.
    pub(crate) fn check(&self, home: &Path, token: &str) -> Option<TokenInfo> {
        use std::collections::hash_map::Entry;
        use subtle::ConstantTimeEq;
        let path = path_of(home, token).filter(|path| path.exists())?;
        let mut known = self.0.lock().ok()?;
        let TokenFile { info, sha256 } = match known.entry(path) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let stored = read(entry.key())?;
                entry.insert(stored)
            }
        };
        let is_same = hex::encode(Sha256::digest(token)).as_bytes().ct_eq(sha256.as_bytes());
        if is_same.into() { Some(info.clone()) } else { None }
    }
}

impl Person {
    /// Makes an agent's token for a session, or with none a person's. It lasts until it is revoked.
    pub async fn create_token(&self, session: Option<SessionId>) -> Result<Token, Error> {
        match session {
            Some(session) => drop(self.agent(session).state().await?),
            None => decide::require_person(self.actor, "make a person's token")?,
        }
        create(self.home(), session, None)
    }

    /// The tokens that have not been revoked, oldest first.
    pub fn tokens(&self) -> Vec<TokenInfo> {
        let files = entries_of(&self.home().join("tokens"));
        let mut tokens: Vec<_> =
            files.filter_map(|entry| Some(read(&entry.path())?.info)).collect();
        tokens.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
        tokens
    }

    /// Revokes a token, named by its id or by itself. Every server refuses it from its next request on.
    pub fn revoke_token(&self, token: &str) -> Result<TokenInfo, Error> {
        let found =
            path_of(self.home(), token.trim()).and_then(|path| Some((read(&path)?.info, path)));
        let (info, path) = found.ok_or_else(|| {
            Error::new(Code::InvalidValue, "there is no such token")
                .with_hint("`assent token list` shows their ids")
        })?;
        let remove = || {
            std::fs::remove_file(&path)
                .and_then(|()| std::fs::File::open(path.with_file_name(""))?.sync_all())
        };
        remove().map(|()| info).map_err(fault::io("remove", &path))
    }
}
