//! The shape of the source: each file says what it is for, and each crate is in layers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const CRATE_ROOTS: [&str; 5] = [
    "core/src/lib.rs",
    "store/src/lib.rs",
    "projections/src/lib.rs",
    "service/src/lib.rs",
    "replay-cli/src/main.rs",
];

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let pattern = format!("{}/**/*.rs", glob::Pattern::escape(folder.to_str().unwrap()));
    glob::glob(&pattern).unwrap().map(Result::unwrap).collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn each_file_starts_with_what_it_is_for() {
    let folders = [
        "core",
        "store",
        "projections",
        "service",
        "replay-cli",
        "tests/decisions",
        "tests/suite",
        "tests/benches/speed",
    ];
    let mut files: Vec<_> =
        folders.iter().flat_map(|folder| rust_files(&repository().join(folder))).collect();
    files.retain(|file| !read(file).starts_with("//! "));
    assert!(files.is_empty(), "these do not start with a `//!` line: {files:#?}");
}

/// This also rules out a cycle.
#[test]
fn a_top_level_module_uses_only_those_declared_before_it() {
    let mut faults = Vec::new();
    for root in CRATE_ROOTS.map(|root| repository().join(root)) {
        let source = root.parent().unwrap();
        let layers = declared_modules(&read(&root));
        for file in rust_files(source).into_iter().filter(|file| *file != root) {
            let module = module_path(file.strip_prefix(source).unwrap());
            // The aliases are for the crate's own exports, so they come after everything.
            if module[0] == "renamed" {
                continue;
            }
            let own = layers.iter().position(|layer| *layer == module[0]).unwrap();
            for name in names_from_root(&read(&file), module.len()) {
                if !layers[..=own].contains(&name) {
                    faults.push(format!("{} uses crate::{name}", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "name the module of a layer that comes earlier: {faults:#?}");
}

#[test]
fn the_layer_check_sees_each_way_to_reach_the_root() {
    let source = "use crate::{a::X, b}; use super::super::c; use super::d;
        /// crate::e
        fn f() { m!(crate::g::h(), \"crate::i\"); }
        pub(crate) mod tests { use super::super::j; use super::super::super::k; }";
    assert_eq!(Vec::from_iter(names_from_root(source, 2)), ["a", "b", "c", "g", "k"]);
}

fn declared_modules(root: &str) -> Vec<String> {
    let names = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    names.map(String::from).collect()
}

fn module_path(file: &Path) -> Vec<String> {
    let file = file.with_extension("");
    let names = file.iter().map(|name| name.to_str().unwrap().to_owned());
    names.filter(|name| name != "mod").collect()
}

/// What a file that is `depth` modules deep names at its crate's root, by `crate` or by `super`.
fn names_from_root(source: &str, depth: usize) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    collect_names(source.parse().unwrap(), depth, &mut names);
    names
}

fn collect_names(stream: TokenStream, depth: usize, names: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let before = &tokens[..index];
        if ends_at_root(before, depth) {
            names.extend(first_segments(token));
        }
        if let TokenTree::Group(group) = token {
            let is_module = matches!(before, [.., keyword, _] if is(keyword, "mod"));
            collect_names(group.stream(), depth + usize::from(is_module), names);
        }
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// Whether the tokens end in `crate::`, or in one `super::` for each level of depth.
fn ends_at_root(tokens: &[TokenTree], depth: usize) -> bool {
    match tokens {
        [earlier @ .., segment, a, b] if is(a, ":") && is(b, ":") => {
            is(segment, "crate")
                || is(segment, "super") && (depth == 1 || ends_at_root(earlier, depth - 1))
        }
        _ => false,
    }
}

/// A name, or the first name of each path in braces.
fn first_segments(token: &TokenTree) -> Vec<String> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let tokens: Vec<_> = group.stream().into_iter().collect();
            tokens
                .split(|token| is(token, ","))
                .filter_map(|path| Some(path.first()?.to_string()))
                .collect()
        }
        other => vec![other.to_string()],
    }
}
