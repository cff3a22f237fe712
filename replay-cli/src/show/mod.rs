//! Results as people read them.

mod card;
mod changes;
mod event;
mod file;
mod gate;
mod markdown;
mod overview;
mod rules;
mod session;
mod setting;
mod snapshot;
mod stats;
mod status;
mod summary;
mod time;
mod undo;

pub(crate) use card::{card, held, outcomes, row};
pub(crate) use changes::{checked_out, file_changes, patch_line};
pub(crate) use event::{event, event_in_full, who};
pub(crate) use file::{changed_lines, command_to_run, file_change};
pub(crate) use gate::{ask, checked, plan, remembered, rule, verdict};
pub(crate) use markdown::markdown;
pub(crate) use overview::overviews;
pub(crate) use rules::{imported_rules, listed_rule, rules, suggestions};
pub(crate) use session::{headline, label};
pub(crate) use setting::{setting, setting_hit};
pub(crate) use snapshot::{difference, setting_value, snapshot};
pub(crate) use stats::stats;
pub(crate) use status::{Hooks, status, status_line};
pub(crate) use summary::summary;
pub(crate) use time::{time, when};
pub(crate) use undo::{undo_end, undo_plan, undo_plan_in_brief, undo_title};
