//! Builds in each file of `catalogs` and the tables of commands, as JSON, which a short-lived hook
//! process reads several times faster than TOML.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalogs");
    println!("cargo::rerun-if-changed=data");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for name in ["commands", "services", "spellings"] {
        let table = read_toml(Path::new(&format!("data/{name}.toml")))?;
        fs::write(out.join(format!("{name}.json")), serde_json::to_string(&table)?)?;
    }

    let mut catalogs = Vec::new();
    let mut lists = ["project_settings", "hook_switches", "switch_commands"]
        .map(|name| (name, Vec::<String>::new()));
    for path in catalog_files()? {
        let mut catalog = read_toml(&path)?;
        // The gate wants these of every target, and should not have to parse every catalog for them.
        for (name, all) in &mut lists {
            if let Some(files) = catalog.shift_remove(*name) {
                all.extend(serde_json::from_value::<Vec<String>>(files)?);
            }
        }
        let target = path.file_stem().unwrap_or_default().display().to_string();
        catalogs.push((target, serde_json::to_string(&catalog)?));
    }
    fs::write(out.join("catalogs.rs"), format!("&{catalogs:?}"))?;
    for (name, all) in lists {
        fs::write(out.join(format!("{name}.rs")), format!("&{all:?}"))?;
    }
    Ok(())
}

fn catalog_files() -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("catalogs")? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    Ok(paths)
}

fn read_toml(path: &Path) -> Result<Map<String, Value>, Box<dyn Error>> {
    let text = fs::read_to_string(path)?;
    Ok(toml_edit::de::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?)
}
