//! The door for the hooks of Codex, Claude Code and CodeWhale, and putting those hooks in place.
//!
//! The command line is its interface: `hook`, `install`, `uninstall` and `doctor`.

mod claude;
mod codewhale;
mod codex;
mod doctor;
mod drive;
mod hook;
mod install;
mod launch;
mod payload;
mod visit;

use std::fmt;
use std::str::FromStr;

use assent_core::{Code, Error, SessionId, Target};
use sha2::{Digest, Sha256};

pub use doctor::{Finding, Health, doctor};
pub use hook::{Reply, hook};
pub use install::{FileChange, Setup, Uninstall};

/// The name under which a host knows Assent's MCP server.
const SERVER: &str = "assent";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Codex,
    Claude,
    CodeWhale,
}

impl Host {
    pub const ALL: [Self; 3] = [Self::Codex, Self::Claude, Self::CodeWhale];

    pub fn word(self) -> &'static str {
        match self {
            Self::Codex => "codex",
            Self::Claude => "claude",
            Self::CodeWhale => "codewhale",
        }
    }

    pub fn target(self) -> Target {
        self.word().parse().unwrap_or_default()
    }

    /// Assent's id for one of the host's sessions or sub-agents. Deriving it saves a look-up in each hook.
    fn session(self, session: &str, agent: Option<&str>) -> SessionId {
        let digest = Sha256::digest(serde_json::json!([self.word(), session, agent]).to_string());
        let bytes = std::array::from_fn(|at| digest[at]);
        uuid::Builder::from_custom_bytes(bytes).into_uuid().into()
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Codex => "Codex",
            Self::Claude => "Claude Code",
            Self::CodeWhale => "CodeWhale",
        })
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let typed = text.trim().replace(['-', '_'], " ");
        let is = |name: &str| name.eq_ignore_ascii_case(&typed);
        Self::ALL.into_iter().find(|host| is(host.word()) || is(&host.to_string())).ok_or_else(
            || Error::new(Code::UnknownTarget, "the hosts are codex, claude and codewhale"),
        )
    }
}
