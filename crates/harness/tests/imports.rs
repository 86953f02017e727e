//! The modules of the engine's crates import each other in no circle. A folder counts as one module.
#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use podfate_harness::suite::workspace;

const CRATES: [&str; 7] = ["addons", "admission", "cluster", "engine", "finding", "scheduler", "workload"];

type Imports = BTreeMap<String, BTreeSet<String>>;

/// The first names of the paths in `source` that start with `prefix`, such as `crate::`.
fn first_names(source: &str, prefix: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let name = |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let Some(group) = rest.strip_prefix('{') else {
            names.push(name(rest));
            continue;
        };
        names.push(name(group));
        let mut depth = 1;
        for (at, c) in group.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, ',') => names.push(name(&group[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name: &String| !name.is_empty());
    names
}

/// What the file or folder at `path` imports from its crate. It lies `depth` modules below the crate's root.
fn imported_by(path: &Path, depth: usize) -> Vec<String> {
    if path.is_dir() {
        let inner = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().path();
        let files = fs::read_dir(path).unwrap().map(inner).filter(|file| !file.to_string_lossy().ends_with("tests.rs"));
        return files.flat_map(|file| imported_by(&file, depth + usize::from(!file.ends_with("mod.rs")))).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    [first_names(product, "crate::"), first_names(product, &"super::".repeat(depth))].concat()
}

fn imports_in(source: &Path) -> Imports {
    let entries = fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path());
    let module = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
    let mut imports: Imports =
        entries.map(|path| (module(&path), imported_by(&path, 1).into_iter().collect())).collect();
    // The root passes on what its modules hold, so whatever is imported from it may be any module's.
    let modules: BTreeSet<_> = imports.keys().cloned().collect();
    for (module, names) in &mut imports {
        let resolved = names.iter().map(|name| if modules.contains(name) { name.clone() } else { "lib".into() });
        *names = if module == "lib" { modules.clone() } else { resolved.collect() };
        names.remove(module);
    }
    imports
}

/// The modules that lie on a circle or between two.
fn tangled(mut imports: Imports) -> Imports {
    loop {
        let left = imports.clone();
        imports.retain(|module, names| {
            names.retain(|name| left.contains_key(name));
            !names.is_empty() && left.values().any(|other| other.contains(module))
        });
        if imports == left {
            return imports;
        }
    }
}

#[test]
fn no_module_of_the_engine_lies_on_a_circle() {
    for name in CRATES {
        let imports = imports_in(&workspace().join("crates").join(name).join("src"));
        assert!(
            imports.iter().any(|(module, names)| module != "lib" && !names.is_empty()),
            "nothing was read in {name}"
        );
        assert_eq!(tangled(imports), Imports::new(), "in crates/{name}");
    }
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    for second in
        ["use crate::a::X;", "use crate::{c::{X, Y}, a};", "use super::a;", "fn f() { crate::a::g() }", "use crate::X;"]
    {
        let source = tempfile::tempdir().unwrap();
        fs::create_dir(source.path().join("a")).unwrap();
        for (file, text) in
            [("lib.rs", ""), ("a/inner.rs", "use crate::b::Y;"), ("b.rs", second), ("c.rs", "// crate::b")]
        {
            fs::write(source.path().join(file), text).unwrap();
        }
        let found = tangled(imports_in(source.path()));
        assert!(found.contains_key("b") && !found.contains_key("c"), "{second}: {found:?}");
    }
}

#[test]
fn only_the_command_line_imports_a_command() {
    let imports = imports_in(&workspace().join("crates/podfate/src"));
    let importers = imports.iter().filter(|(module, names)| *module != "lib" && names.contains("commands"));
    assert_eq!(importers.map(|(module, _)| module).collect::<Vec<_>>(), ["cli"]);
}
