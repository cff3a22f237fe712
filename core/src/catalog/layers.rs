//! The catalogs of the company's and a project's file: the part of Assent's own that each may set.

use std::sync::{Arc, OnceLock};

use super::Catalog;
use crate::base::{Error, Layer};

pub const COMPANY_FOLDER: &str = "/etc/assent";
pub const COMPANY_FILE: &str = "policy.toml";
/// At the root of a repository.
pub const PROJECT_FOLDER: &str = ".assent";
pub const PROJECT_FILE: &str = "config.toml";

impl Catalog {
    pub fn of_layer(layer: Layer) -> Result<Arc<Self>, Error> {
        static COMPANY: OnceLock<Result<Arc<Catalog>, Error>> = OnceLock::new();
        static PROJECT: OnceLock<Result<Arc<Catalog>, Error>> = OnceLock::new();
        match layer {
            Layer::Company => {
                COMPANY.get_or_init(|| Self::part_of_own(layer, COMPANY_FILE)).clone()
            }
            Layer::Person => Self::own(),
            Layer::Project => {
                PROJECT.get_or_init(|| Self::part_of_own(layer, PROJECT_FILE)).clone()
            }
        }
    }

    fn part_of_own(layer: Layer, file: &str) -> Result<Arc<Self>, Error> {
        let mut catalog = Self::own_as_written()?;
        catalog.files = vec![file.to_owned()];
        catalog.keys.retain(|_, entry| entry.also_in.contains(&layer));
        // A project's list adds to the person's, so it starts empty.
        for entry in catalog.keys.values_mut().filter(|entry| entry.is_list()) {
            entry.default = Some(serde_json::json!([]));
        }
        let keys: Vec<_> = catalog.keys.keys().map(ToString::to_string).collect();
        catalog.presets.retain(|_, preset| preset.changes.iter().all(|it| keys.contains(&it.key)));
        Self::completed(layer.as_str(), catalog).map(Arc::new)
    }
}
