//! A policy folder holds policies and their objects, and nothing else.

use podfate_harness::served::{Site, review};

use super::{Served, assert_says, pod, refused_start, requiring, template};

const RELOADED: &str = r#"last_reload_successful{what="policies"}"#;

/// A folder whose `a.yaml` holds `text`, beside a policy that allows everything.
fn site_with(text: &str) -> Site {
    let site = Site::new().unwrap();
    site.write("policies/a.yaml", text).unwrap();
    site.write("policies/b.yaml", &requiring("true").replace("house", "other")).unwrap();
    site.write("policies/README.md", "Our policies.").unwrap();
    site
}

/// What may become of a file that held a policy.
fn spoilt_files() -> Vec<String> {
    let (policy, gatekeeper) = (requiring("false"), template("true"));
    let others = [
        "404: Not Found\n",
        "<html><body>502 Bad Gateway</body></html>\n",
        "Error: template: chart/templates/policy.yaml:3: nil pointer evaluating interface {}.name\n",
        "\0\0\0\0\0\0\0\0",
        "# rendered by the pipeline\n",
        "apiVersion: admissionreg",
        r#"{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 403}"#,
        "{apiVersion: v1, kind: List, items: []}",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: policies}}",
    ];
    let changed = [
        policy.replace("admissionregistration", "admissionregistation"),
        policy.replace("k8s.io/v1", "k8s.io/v2"),
        policy.replace("Validating", "Validation"),
        policy.replace("---\n", ""),
        format!("{policy}---\n404: Not Found\n"),
        format!("{policy}\0\0\0\0"),
        gatekeeper.replace("constraints.gatekeeper", "constraint.gatekeeper"),
        gatekeeper.replace("kind: House,", "kind: House, sepc: {},"),
        gatekeeper.split_once("---").unwrap().0.to_owned(),
    ];
    others.map(String::from).into_iter().chain(changed).collect()
}

#[test]
fn a_file_that_is_not_wholly_policies_stops_the_start() {
    for text in spoilt_files() {
        println!("{text}");
        assert_says(Some(refused_start(&site_with(&text))), "a.yaml:");
    }
    let site = site_with(&requiring("true"));
    site.write("policies/c.yaml.txt", &template("true")).unwrap();
    assert_says(Some(refused_start(&site)), "c.yaml.txt:1: this would not be read");
}

#[test]
fn a_file_that_is_not_wholly_policies_fails_the_reload_and_the_last_good_set_stays() {
    let (good, review) = (requiring("false"), review(&pod(""), None));
    let served = Served::at(site_with(&good), &[]);
    for text in spoilt_files() {
        println!("{text}");
        served.site.write("policies/a.yaml", &text).unwrap();
        served.caller.await_metric(RELOADED, 0).unwrap();
        assert_says(served.refusal(&review), "not so");
        served.site.write("policies/a.yaml", &good).unwrap();
        served.caller.await_metric(RELOADED, 1).unwrap();
    }
}

#[test]
fn a_file_that_is_cut_off_in_a_line_and_still_parses_fails_the_reload() {
    let constraint = "apiVersion: constraints.gatekeeper.sh/v1beta1\nkind: House\nmetadata: {name: house}\n\
                      spec:\n  match:\n    namespaces:\n    - dev\n";
    let good = format!("{}---\n{constraint}", template("true").split_once("---").unwrap().0);
    let served = Served::at(site_with(&good), &[]);
    served.site.write("policies/a.yaml", good.strip_suffix("v\n").unwrap()).unwrap();
    served.caller.await_metric(RELOADED, 0).unwrap();
    assert_says(served.refusal(&review(&pod(""), None)), "not so");
    served.site.write("policies/a.yaml", good.trim_end()).unwrap();
    served.caller.await_metric(RELOADED, 1).unwrap();
}
