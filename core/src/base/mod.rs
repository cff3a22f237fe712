//! What every other layer uses: ids, keys, errors, limits and masked text. It knows no rule and no event.

mod actor;
mod address;
mod error;
mod file_path;
mod ids;
mod key;
pub mod limits;
mod paths;
mod row;
mod secrets;
mod target;
mod text;
mod wildcard;
pub(crate) mod words;

pub use actor::{Actor, ActorKind, Door};
pub(crate) use address::host_of;
pub(crate) use error::all_or_problems;
pub use error::{Code, Error, Problem};
pub use file_path::FilePath;
pub use ids::{PlanId, ProposalId, Seq, SessionId, unknown_proposal, unknown_session};
pub use key::Key;
pub(crate) use key::is_bare;
pub use paths::normalized;
pub(crate) use paths::{is_beneath, is_beneath_in_any_case};
pub use row::{Class, Effect, Outcome, Row};
pub use secrets::{
    Digest, Digester, MASK, Masked, Masker, collect_secrets, is_abridged, is_cut, is_secret_key,
};
pub use target::{Layer, Target};
pub use text::{bom_length, bytes_without_bom, harmless, is_unprintable, quoted, without_bom};
pub(crate) use wildcard::fits_wildcard;
pub(crate) use words::{comparable, text_schema, words};
