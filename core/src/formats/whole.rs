//! A file that is all Assent's, such as a plugin. Its text is one leaf, so it is written as any setting is.

use serde_json::Value;

use super::{Editor, Leaf, Leaves, Splice};
use crate::base::Key;

/// The key of that leaf.
pub const WHOLE_FILE: &str = "assent_plugin";

pub(super) fn read(text: &str) -> Leaves {
    Leaves::from([(Key::new([WHOLE_FILE]), Leaf { value: text.into(), raw: None })])
}

pub(super) struct Draft {
    old: String,
    new: String,
}

impl Draft {
    pub(super) fn new(text: &str) -> Self {
        Self { old: text.to_owned(), new: text.to_owned() }
    }
}

impl Editor for Draft {
    fn put(&mut self, _: &Key, value: Option<&Value>, _: Option<&str>) -> Result<(), String> {
        self.new = value.and_then(Value::as_str).unwrap_or_default().to_owned();
        Ok(())
    }

    fn tables_to_add(&self, _: &Key) -> Vec<Key> {
        Vec::new()
    }

    fn drop_empty(&mut self, _: &Key) -> Result<(), String> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> (String, Vec<Splice>) {
        let Self { old, new } = *self;
        if old == new {
            return (new, Vec::new());
        }
        (new.clone(), vec![Splice { at: 0, old, new }])
    }
}
