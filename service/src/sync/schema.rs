//! The SQL that makes the server's tables and views. What counts as looser comes from the rules in `core`.

use assent_core::Class;
use assent_core::model::{SCALES, Scale, WITHHELD};
use itertools::Itertools;

/// A server runs [`sql`] once, so a change to it needs a new version and a migration.
pub(super) const VERSION: i32 = 1;

pub(super) fn sql() -> String {
    let mut sql = concat!(include_str!("schema.sql"), include_str!("views.sql")).to_owned();
    for (name, text) in rules() {
        sql = sql.replace(name, &text);
    }
    sql
}

fn rules() -> [(&'static str, String); 4] {
    let classes = Class::ALL.iter().filter(|class| class.is_loosening());
    let full_access = SCALES.iter().filter(|scale| scale.top_is_full_access);
    [
        ("{{levels_of_posture}}", SCALES.iter().map(level_of_posture).join(",\n    ")),
        ("{{loosening_classes}}", classes.map(|class| format!("'{class}'")).join(", ")),
        ("{{data_has_full_access}}", full_access.map(data_is_at_top).join(" OR ")),
        ("{{withheld}}", WITHHELD.to_owned()),
    ]
}

fn level_of_posture(scale: &Scale) -> String {
    let words = (scale.words)().join(",");
    let level = |path: &&str| format!("array_position('{{{words}}}', {})", field("posture", path));
    format!("least({})", scale.stored_at.iter().map(level).join(", "))
}

fn data_is_at_top(scale: &Scale) -> String {
    let top = (scale.words)().pop().unwrap_or_default();
    scale.stored_at.iter().map(|path| format!("{} = '{top}'", field("data", path))).join(" AND ")
}

fn field(column: &str, path: &str) -> String {
    format!("{column} #>> '{{{}}}'", path.replace('.', ","))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Servers that exist keep the views that they were made with. If this fails, raise [`VERSION`] and migrate them.
    #[test]
    fn the_views_of_this_version_hold_these_rules() {
        let rules = rules().map(|(name, text)| format!("{name}\n    {text}")).join("\n");
        insta::assert_snapshot!(format!("version_{VERSION}"), rules);
        assert!(!sql().contains("{{"));
    }
}
