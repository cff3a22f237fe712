//! Who caused an event, and by which way.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Code, Error, text_schema, words};

words! {
    /// Who caused an event.
    #[non_exhaustive]
    ActorKind, "actor" {
        Person = "person",
        Model = "model",
        Host = "host",
        /// The command line with no terminal.
        Script = "script",
        /// Whoever edited a settings file without Assent.
        Outside = "outside",
    }
}

words! {
    /// The way by which a command reached the service.
    #[non_exhaustive]
    Door, "door" {
        Rust = "rust",
        Stdio = "stdio",
        Cli = "cli",
        Hook = "hook",
        Mcp = "mcp",
        Http = "http",
    }
}

/// Who caused an event and through which door, stored as `person:cli`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub struct Actor {
    /// Who acted.
    pub who: ActorKind,
    /// Through which door.
    pub door: Door,
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.who, self.door)
    }
}

impl FromStr for Actor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some((who, door)) = text.split_once(':')
            && let (Some(who), Some(door)) = (ActorKind::exact(who), Door::exact(door))
        {
            return Ok(Self { who, door });
        }
        Err(Error::new(Code::InvalidValue, format!("unknown actor {text:?}")))
    }
}

text_schema!(Actor);
