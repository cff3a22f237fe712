//! Results as people read them.

mod card;
mod changes;
mod event;
mod file;
mod gate;
mod rules;
mod session;
mod setting;
mod snapshot;
mod undo;

pub(crate) use card::{card, held, outcomes, row};
pub(crate) use changes::{checked_out, file_changes, patch_line};
pub(crate) use event::{event, time};
pub(crate) use file::{changed_lines, file_change};
pub(crate) use gate::{ask, checked, plan, remembered, verdict};
pub(crate) use rules::{imported_rules, rules};
pub(crate) use session::{headline, label, session, status_line};
pub(crate) use setting::{setting, setting_hit};
pub(crate) use snapshot::{difference, snapshot};
pub(crate) use undo::{undo_end, undo_plan, undo_plan_in_brief, undo_title};
