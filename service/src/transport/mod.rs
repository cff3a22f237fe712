//! The doors for other programs. Each turns its protocol into calls on the handles, and adds no rule.

#[cfg(feature = "http")]
#[doc(hidden)]
pub mod http;
#[cfg(feature = "mcp")]
#[doc(hidden)]
pub mod mcp;
#[cfg(feature = "http")]
#[doc(hidden)]
pub mod page;
#[cfg(feature = "rpc")]
pub mod rpc;
