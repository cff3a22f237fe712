//! Turns the built-in TOML data into JSON, which a short-lived hook process reads several times faster.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for folder in ["catalogs", "data"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if let (Some(name), true) =
                (path.file_stem(), path.extension().is_some_and(|end| end == "toml"))
            {
                let data: serde_json::Value = toml_edit::de::from_str(&fs::read_to_string(&path)?)
                    .map_err(|error| format!("{}: {error}", path.display()))?;
                fs::write(out.join(name).with_extension("json"), data.to_string())?;
            }
        }
    }
    Ok(())
}
