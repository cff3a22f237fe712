//! Listed rules as people write them: their mistakes, their order, and Claude Code's spelling of them.
//! Whether one fits an action is for the gate to say.

mod claude;
mod leading_slash;
mod mistakes;
mod order;

pub use claude::{ClaudeSettings, from_claude, to_claude};
pub(crate) use leading_slash::starts_at_project;
pub use mistakes::{Mistake, find_mistake, mistakes_in};
pub(crate) use order::{lifts_a_rule, stricter_list};
