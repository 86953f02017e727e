//! Random policies, judged by podfate and by OPA: `OPA=path/to/opa cargo test -p podfate-rego -- --ignored`.

#![cfg(test)]

mod compiling;
mod evaluating;
mod writer;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use podfate_data::Value;

fn opa(folder: &Path) -> Command {
    let mut opa = Command::new(std::env::var("OPA").unwrap_or("opa".into()));
    opa.current_dir(folder);
    opa
}

/// OPA's error for each file that it refuses. It stops after the first stage that fails, so those files are removed
/// and it is asked again.
fn refused_by_opa(folder: &Path) -> BTreeMap<String, Value> {
    let mut refused = BTreeMap::new();
    loop {
        let arguments = ["check", "--v0-compatible", "--max-errors=-1", "--format=json", "."];
        let output = opa(folder).args(arguments).output().unwrap();
        if output.status.success() {
            return refused;
        }
        let (errors, before) = (Value::from_json(output.stderr).unwrap(), refused.len());
        for error in errors["errors"].items() {
            let file = error["location"]["file"].str();
            if refused.insert(file.to_owned(), error.clone()).is_none() {
                std::fs::remove_file(folder.join(file)).unwrap();
            }
        }
        assert!(refused.len() > before, "{errors}");
    }
}
