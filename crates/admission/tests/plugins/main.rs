//! What recordings cannot show of the plugins and RBAC: findings, assumptions, and the queries that others use.
#![cfg(test)]

mod enabling;
mod findings;
mod pod_security;
mod quota;
mod rbac;

use podfate_admission::request::{Trace, submit};
use podfate_admission::{ApiServer, Flags, KINDS, Submission};
use podfate_cluster::{Builder, Settings, User};
use podfate_data::{ServerVersion, Value, Version};
use podfate_finding::{Id, Severity};

fn object(yaml: &str) -> Value {
    podfate_yaml::read(yaml).unwrap().remove(0).value
}

/// A pod in the default namespace. `spec` is the inside of a flow map.
fn pod(spec: &str) -> Value {
    let mut pod =
        object(&format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p, namespace: default}}, spec: {{{spec}}}}}"));
    pod.entry("spec").set_default("containers", vec![object("{name: app, image: 'app:1'}")]);
    pod
}

/// A cluster and the flags of its API server.
#[derive(Default)]
struct Setup {
    settings: Settings,
    flags: Flags,
}

fn settings(minor: u8, plugins: &[&str]) -> Setup {
    let enable_plugins = plugins.iter().map(|name| name.to_string()).collect();
    let settings = Settings { release: ServerVersion::stock(Version(minor)), ..Settings::default() };
    Setup { settings, flags: Flags { enable_plugins, ..Flags::default() } }
}

fn complete() -> Setup {
    Setup { settings: Settings { complete: true, ..Settings::default() }, ..Setup::default() }
}

fn build(setup: Setup, own: &[&str], inputs: &[&str]) -> ApiServer {
    let mut builder = Builder::new(setup.settings, KINDS);
    own.iter().for_each(|yaml| builder.add(builder.stored_form(object(yaml)).unwrap()));
    inputs.iter().for_each(|yaml| builder.join(builder.stored_form(object(yaml)).unwrap()));
    ApiServer::new(builder.build(), &setup.flags, Vec::new(), None).unwrap()
}

fn cluster(own: &[&str]) -> ApiServer {
    build(Setup::default(), own, &[])
}

fn create(cluster: &ApiServer, object: &Value) -> Trace {
    submit(cluster, Submission::create(object, &User::admin()))
}

/// Each error as `id path`, followed by `<- path` for each related place. All must have help.
fn errors(trace: &Trace) -> Vec<String> {
    let errors = trace.findings.iter().filter(|finding| finding.severity == Severity::Error);
    let described = errors.map(|finding| {
        assert!(finding.help.is_some(), "{finding:?}");
        let related: String = finding.related.iter().map(|place| format!(" <- {}", place.path)).collect();
        format!("{} {}{related}", finding.id, finding.place.path)
    });
    described.collect()
}

fn assumptions(trace: &Trace) -> Vec<&str> {
    trace.findings.iter().filter(|finding| finding.id == Id::Assumed).map(|finding| finding.message.as_str()).collect()
}
