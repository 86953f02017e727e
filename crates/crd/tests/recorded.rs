//! The stored objects of the recordings, against decoding and preparation alone.

#![allow(clippy::unwrap_used)]

use std::io::Read;
use std::path::Path;

use podfate_crd::Definition;
use podfate_data::{Gvk, ServerVersion, Value};

fn documents(path: &Path) -> Vec<Value> {
    podfate_yaml::read(&std::fs::read_to_string(path).unwrap()).unwrap().into_iter().map(|read| read.value).collect()
}

fn answers(path: &Path) -> Vec<Value> {
    let mut text = String::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_string(&mut text).unwrap();
    text.lines().map(|line| Value::from_json(line).unwrap()).collect()
}

fn content(mut object: Value) -> Value {
    let generation = object["metadata"]["generation"].clone();
    object.set("metadata", generation);
    object
}

#[test]
fn admitted_objects_are_stored_as_real_servers_store_them() {
    let mut compared = 0;
    for suite in ["custom-resources", "custom-resource-rules"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/suites").join(suite);
        let definition = Definition::new(documents(&folder.join("cluster.yaml")).remove(0));
        let cases = documents(&folder.join("cases.yaml"));
        for recording in std::fs::read_dir(folder.join("recorded")).unwrap().map(Result::unwrap) {
            let release = ServerVersion::stock(recording.file_name().to_str().unwrap().parse().unwrap());
            // An object in any other version has also been pruned and defaulted by the storage version's schema.
            let is_stored_as_sent = |answer: &&Value| answer["object"]["apiVersion"] == "example.org/v1";
            for answer in answers(&recording.path()).iter().filter(is_stored_as_sent) {
                let case = cases.iter().find(|case| case["name"] == answer["name"]).unwrap();
                let sent = answer.get("new").unwrap_or(&case["object"]);
                let served = definition.served(&Gvk::of(sent).version, &release).unwrap();
                let mut ours = served.decode(sent.clone()).unwrap().object;
                served.prepare(&mut ours, answer.get("old"));
                assert_eq!(content(ours), content(answer["object"].clone()), "{} on {}", case["name"], release.version);
                compared += 1;
            }
        }
    }
    assert!(compared > 100);
}
