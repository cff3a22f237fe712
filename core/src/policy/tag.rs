//! The capability tag: the facts that the model is told of its permissions.

use itertools::Itertools;

use super::Permissions;
use crate::base::is_unprintable;
use crate::model::Capabilities;

impl Permissions {
    pub fn tag(&self) -> String {
        let Capabilities { writes, shell, network, approvals, execution, planning } =
            self.capabilities;
        let lists = self.write_paths();
        let mut paths = String::new();
        if !lists.is_empty() {
            let spell = |globs: &Vec<&str>| globs.iter().map(|glob| escape(glob)).join(",");
            paths = format!(r#" write_paths="{}""#, lists.iter().map(spell).join("|"));
        }
        format!(
            r#"<runtime_capabilities writes="{writes}"{paths} shell="{shell}" network="{network}" approvals="{approvals}" execution="{execution}" planning="{planning}"/>"#
        )
    }
}

/// Escapes what XML needs, and the two separators of `write_paths`.
fn escape(text: &str) -> String {
    let one = |c: char| match c {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        c if matches!(c, '\'' | ',' | '|') || is_unprintable(c) => format!("&#{};", c as u32),
        c => String::from(c),
    };
    text.chars().map(one).collect()
}
