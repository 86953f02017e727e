//! The policies in `policies/`. Each case in `tests/policies` gets the same answer from `serve` and from `check`.

use std::fs;
use std::process::Command;

use podfate_data::{Pointer, Value, map};
use podfate_harness::served::{Site, review};
use podfate_harness::suite::{read_documents, workspace};

use super::{PODFATE, Served, assert_says, pod, run, shipped_policy, yaml};

const PROTECTED: &str = "labels: {notebook.example.org/protected-b: 'true'}";

/// Serves a shipped policy among the claims that it looks up, with texts in its files replaced.
fn serving(name: &str, replacements: &Value) -> Served {
    let site = Site::new().unwrap();
    let files = fs::read_dir(shipped_policy(name)).unwrap().map(|entry| entry.unwrap().path());
    let claims = (name == "data-classification").then(|| workspace().join("tests/policies/claims.yaml"));
    for path in files.chain(claims) {
        let replace = |text: String, (old, new): &(podfate_data::Text, Value)| text.replace(old.as_str(), new.str());
        let text = replacements.entries().iter().fold(fs::read_to_string(&path).unwrap(), replace);
        site.write(&format!("policies/{}", path.file_name().unwrap().display()), &text).unwrap();
    }
    Served::at(site, &[])
}

/// The refusal, and the pod.
fn checked(served: &Served, pod: &Value, version: &str) -> (Option<String>, Value) {
    served.site.write("pod.json", &pod.to_string()).unwrap();
    let mut check = Command::new(PODFATE);
    check
        .args(["check", "pod.json", "--cluster=policies", "--no-config", "-o=json", "--kube-version", version])
        .arg("--disable-admission-plugins=DefaultTolerationSeconds")
        .current_dir(served.site.path(""));
    let (code, printed) = run(&mut check);
    let result = Value::from_json(&printed).unwrap_or_else(|_| panic!("{printed}"))["results"][0].clone();
    assert!(matches!((code, result["verdict"].str()), (0, "passes") | (1, "denied")), "{printed}");
    ((code == 1).then(|| result["findings"].to_string()), result["requests"][0]["object"].clone())
}

/// `oldest` is the first version that has the policy's kinds.
fn cases_hold(name: &str, oldest: &str) {
    let usual = serving(name, Value::null());
    for case in read_documents(&workspace().join(format!("tests/policies/{name}.yaml"))).unwrap() {
        println!("{}", case["name"]);
        let own = case.get("settings").map(|replacements| serving(name, replacements));
        let (served, mut pod) = (own.as_ref().unwrap_or(&usual), pod(""));
        pod.set("spec", &case["spec"]);
        for field in ["labels", "annotations"].into_iter().filter(|field| case.has(field)) {
            pod.entry("metadata").set(field, &case[field]);
        }
        let patched = served.patched(&review(&pod, None));
        assert_eq!(served.patch(&review(&patched, None)).to_string(), "[]", "it changes its own result");
        let answers = [(served.refusal(&review(&patched, None)), patched), checked(served, &pod, "1.34")];
        let answers = answers.map(|answer| (answer, true)).into_iter().chain([(checked(served, &pod, oldest), false)]);
        for ((refusal, stored), is_recent) in answers {
            match case["refused"].as_str() {
                Some(why) => assert_says(refusal, why),
                None => assert_eq!(refusal, None),
            }
            // An older API server copies an AppArmor profile from the field to an annotation.
            let is_compared = |path: &str, value: &Value| is_recent || !value.is_null() || !path.contains("apparmor.");
            for (path, value) in case["holds"].entries().iter().filter(|(path, value)| is_compared(path, value)) {
                assert_eq!(Pointer::new(path.as_str()).find(&stored).unwrap_or(Value::null()), value, "{path}");
            }
        }
    }
}

#[test]
fn sgx() {
    cases_hold("sgx", "1.30");
}

#[test]
fn data_classification() {
    cases_hold("data-classification", "1.32");
}

#[test]
fn apparmor_default() {
    cases_hold("apparmor-default", "1.32");
}

#[test]
fn a_skipped_mutation_is_refused_for_its_true_cause() {
    let mut notebook = pod(PROTECTED);
    notebook.entry("spec").entry("volumes").push(yaml("{name: v, persistentVolumeClaim: {claimName: protected}}"));
    let refusal = serving("data-classification", Value::null()).refusal(&review(&notebook, None)).unwrap();
    assert!(refusal.contains("data-classification-assign did not run") && !refusal.contains("claim"), "{refusal}");
}

#[test]
fn nothing_changes_class_later_and_no_pod_is_frozen() {
    let served = serving("data-classification", Value::null());
    let update = |old: &Value, change: &str| {
        served.refusal(&review(&podfate_admission::patch::apply(old, &[yaml(change)]).unwrap(), Some(old)))
    };
    let notebook = served.patched(&review(&pod(PROTECTED), None));
    assert_says(update(&notebook, "{op: remove, path: /metadata/labels/classification}"), "cannot change");
    assert_says(
        update(&notebook, "{op: remove, path: /metadata/labels/notebook.example.org~1protected-b}"),
        "cannot change",
    );
    assert_says(
        update(&notebook, "{op: add, path: /spec/tolerations/-, value: {operator: Exists}}"),
        "may tolerate no other",
    );

    let mut older = pod(PROTECTED);
    older.entry("spec").set("nodeName", "useruc-1");
    older.entry("spec").entry("tolerations").push(map! { "operator" => "Exists" });
    assert_eq!(update(&older, "{op: add, path: /metadata/labels/a, value: b}"), None);

    let claims = read_documents(&workspace().join("tests/policies/claims.yaml")).unwrap();
    assert_says(update(&claims[0], "{op: remove, path: /metadata/labels}"), "holds protected-b data");
    let labelled =
        |class| update(&claims[1], &format!("{{op: add, path: /metadata/labels, value: {{classification: {class}}}}}"));
    assert_says(labelled("protected-b"), "holds unclassified data");
    assert_eq!(labelled("unclassified"), None);
}

#[test]
fn the_misplaced_notebook_stays_in_its_pool() {
    let example = workspace().join("examples/misplaced-notebook");
    let mut check = Command::new(PODFATE);
    check.args(["check", "notebook.yaml", "notebook-with-volume.yaml", "-o=json"]).current_dir(example);
    check.args(["--cluster=cluster/nodes.yaml", "--cluster=cluster/volumes.yaml", "--cluster"]);
    let (code, printed) = run(check.arg(shipped_policy("data-classification")));
    assert_eq!(code, 0, "{printed}");
    let report = Value::from_json(printed).unwrap();
    let nodes: Vec<_> =
        report["results"].items().iter().flat_map(|result| result["placement"]["nodes"].strs()).collect();
    assert_eq!(nodes, ["userpb-1", "userpb-1"]);
}
