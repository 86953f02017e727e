//! `podfate serve`, its shipped policies and its chart.
#![cfg(test)]

mod answers;
mod chart;
mod clients;
mod cluster;
mod folder;
mod helm;
mod offline;
mod running;
mod shipped;
mod warn;
mod watched;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_data::Value;
use podfate_harness::served::{Caller, Running, Site};
use podfate_harness::suite::{documents, workspace};

const PODFATE: &str = env!("CARGO_BIN_EXE_podfate");

fn yaml(text: &str) -> Value {
    documents(text).unwrap().remove(0)
}

/// A pod in `dev` with these further fields of its metadata.
fn pod(metadata: &str) -> Value {
    let spec = "{containers: [{name: main, image: i}]}";
    yaml(&format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p, namespace: dev, {metadata}}}, spec: {spec}}}"))
}

fn shipped_policy(name: &str) -> PathBuf {
    workspace().join("policies").join(name)
}

/// The exit code and all that was printed.
fn run(command: &mut Command) -> (i32, String) {
    let output = command.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// A server whose policies are in `policies/` of its site.
struct Served {
    server: Running,
    caller: Caller,
    site: Site,
}

impl Served {
    fn start(policies: &str, flags: &[&str]) -> Served {
        let site = Site::new().unwrap();
        site.write("policies/rules.yaml", policies).unwrap();
        Served::at(site, flags)
    }

    fn at(site: Site, flags: &[&str]) -> Served {
        let server = site.start(site.serve(Path::new(PODFATE)).arg("--policies=policies").args(flags)).unwrap();
        Served { server, caller: site.caller(None).unwrap(), site }
    }

    /// The AdmissionResponse.
    fn ask(&self, route: &str, review: &Value) -> Value {
        let answer = self.caller.ask(route, &review.to_string()).unwrap();
        assert_eq!((&answer["apiVersion"], answer["kind"].str()), (&review["apiVersion"], "AdmissionReview"));
        assert_eq!(answer["response"]["uid"], review["request"]["uid"]);
        answer["response"].clone()
    }

    /// Why the validators refuse, if they do.
    fn refusal(&self, review: &Value) -> Option<String> {
        let response = self.ask("/validate", review);
        response["allowed"].is_false().then(|| response["status"]["message"].str().to_owned())
    }

    /// The operations of the mutators' patch.
    fn patch(&self, review: &Value) -> Value {
        let response = self.ask("/mutate", review);
        assert!(response["allowed"].is_true(), "{response}");
        let decoded = |patch| Value::from_json(BASE64_STANDARD.decode(patch).unwrap()).unwrap();
        response["patch"].as_str().map_or(Vec::new().into(), decoded)
    }

    fn patched(&self, review: &Value) -> Value {
        podfate_admission::patch::apply(&review["request"]["object"], self.patch(review).items()).unwrap()
    }
}

/// A policy of this family for every request, with these fields in its spec, and its binding.
fn policy(family: &str, fields: &str, binding: &str) -> String {
    let head =
        |kind| format!("apiVersion: admissionregistration.k8s.io/v1beta1\nkind: {kind}\nmetadata: {{name: house}}");
    let operations = if family == "Mutating" { "[CREATE, UPDATE]" } else { "['*']" };
    let rule = format!("{{apiGroups: [''], apiVersions: [v1], operations: {operations}, resources: ['*/*']}}");
    let text = format!(
        "{}\nspec:\n  matchConstraints: {{resourceRules: [{rule}]}}\n  {fields}\n---\n{}\nspec: {{policyName: house, {binding}}}\n",
        head(format!("{family}AdmissionPolicy")),
        head(format!("{family}AdmissionPolicyBinding")),
    );
    if family == "Mutating" { text } else { text.replace("v1beta1", "v1") }
}

/// A policy that refuses with `not so` unless `expression` holds.
fn requiring(expression: &str) -> String {
    policy(
        "Validating",
        &format!("validations: [{{expression: {expression:?}, message: not so}}]"),
        "validationActions: [Deny]",
    )
}

fn mutating(operations: &str) -> String {
    let mutation = format!("{{patchType: JSONPatch, jsonPatch: {{expression: {:?}}}}}", format!("[{operations}]"));
    policy("Mutating", &format!("reinvocationPolicy: Never\n  mutations: [{mutation}]"), "")
}

/// What a server prints that does not start with the files in `policies/` of its site.
#[track_caller]
fn refused_start(site: &Site) -> String {
    let started = site.start(site.serve(Path::new(PODFATE)).arg("--policies=policies"));
    let printed = started.err().expect("the server starts").to_string();
    assert!(printed.contains("exit status: 2"), "{printed}");
    printed
}

fn head(length: usize) -> String {
    format!("POST /validate HTTP/1.1\r\nHost: here\r\nContent-Length: {length}\r\n")
}

/// What comes before the server closes the connection.
fn rest(mut connection: impl Read) -> String {
    let mut bytes = Vec::new();
    if let Err(error) = connection.read_to_end(&mut bytes) {
        assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock, "the connection stays open");
    }
    String::from_utf8(bytes).unwrap()
}

fn template(rego: &str) -> String {
    format!(
        "{{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {{name: house}}, spec: {{
          crd: {{spec: {{names: {{kind: House}}}}}}, targets: [{{target: admission.k8s.gatekeeper.sh, rego: {:?}}}]}}}}\n---\n\
         {{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: House, metadata: {{name: house}}}}\n",
        format!("package house\nviolation[{{\"msg\": \"not so\"}}] {{ {rego} }}")
    )
}

#[track_caller]
fn assert_says(text: Option<String>, part: &str) {
    assert!(text.as_ref().is_some_and(|text| text.contains(part)), "{text:?} lacks {part:?}");
}
