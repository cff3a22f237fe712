//! A setting, in a list or by itself.

use anstyle::Style;
use assent_core::formats::toml::show;
use assent_service::Setting;

use super::card::{class, effect};
use crate::terminal::screen::{BOLD, DIM, WARN, paint, plain, wrap};

/// The key, its value and what it does.
pub(crate) fn setting_hit(setting: &Setting) -> String {
    let value = match &setting.value {
        None => (if setting.is_set { "(set)" } else { "(unset)" }).into(),
        Some(value) if value.is_null() && !setting.default.is_null() => {
            format!("(unset; {} by default)", show(&setting.default))
        }
        Some(value) => show(value),
    };
    format!(
        "{} = {}  {}\n{}",
        paint(BOLD, &setting.key),
        plain(value),
        class(setting.class),
        wrap("    ", Style::new(), &setting.description)
    )
}

pub(crate) fn setting(setting: &Setting) -> String {
    let facts = format!("Takes {}.\n{} · {}", setting.takes, setting.file, effect(setting.effect));
    let held = setting.in_force.as_ref().map(|value| {
        wrap(
            "    ",
            WARN,
            format_args!("This edit is held: sessions keep {}. See `assent review`.", show(value)),
        )
    });
    [setting_hit(setting), wrap("    ", DIM, facts)]
        .into_iter()
        .chain(held)
        .collect::<Vec<_>>()
        .join("\n")
}
