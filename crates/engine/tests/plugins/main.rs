//! What recordings cannot show of the plugins and RBAC: findings, assumptions, and the queries that others use.
#![cfg(test)]

mod enabling;
mod findings;
mod pod_security;
mod quota;
mod rbac;

use podfate_data::{Release, Value, Version};
use podfate_engine::cluster::{Builder, Settings};
use podfate_engine::request::{Submission, Trace, submit};
use podfate_engine::{Cluster, Id, Severity, User};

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

fn settings(minor: u8, plugins: &[&str]) -> Settings {
    let enable_plugins = plugins.iter().map(|name| name.to_string()).collect();
    Settings { release: Release::stock(Version(minor)), enable_plugins, ..Settings::default() }
}

fn build(settings: Settings, own: &[&str], inputs: &[&str]) -> Cluster {
    let mut builder = Builder::new(settings);
    own.iter().for_each(|yaml| builder.add(builder.stored_form(object(yaml)).unwrap()));
    inputs.iter().for_each(|yaml| builder.join(builder.stored_form(object(yaml)).unwrap()));
    builder.build().unwrap()
}

fn cluster(own: &[&str]) -> Cluster {
    build(Settings::default(), own, &[])
}

fn create(cluster: &Cluster, object: &Value) -> Trace {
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
