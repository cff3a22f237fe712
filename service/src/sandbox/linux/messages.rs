//! What the supervisor and the process inside tell each other, each as a line of JSON on a pipe.
//!
//! After the orders, each byte on their pipe is a signal to pass on. Its end means that the supervisor is gone.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::sandbox::Exit;

#[derive(Serialize, Deserialize)]
pub(super) struct Orders {
    pub(super) variables: Vec<(String, OsString)>,
    pub(super) sockets: Sockets,
    /// Set where no mounts enforce the layout.
    pub(super) landlock: Option<LandlockPaths>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Sockets {
    Any,
    /// The command has a network of its own, with nothing but loopback.
    OwnNetwork,
    None,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct LandlockPaths {
    pub(super) writable: Vec<OsString>,
    pub(super) hidden: Vec<OsString>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum RunResult {
    Ended {
        exit: Exit,
        /// It tried to reach something that its own network does not have.
        missed_network: bool,
    },
    /// The program could not be started. The status is the one that a shell would give.
    NotStarted {
        status: u8,
        why: String,
    },
    NotConfined(String),
}
