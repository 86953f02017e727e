//! Warnings about containers (`warningsForPodSpecAndMeta`, pkg/api/pod/warnings.go).

use std::collections::{BTreeSet, HashMap};

use podfate_data::go::Quoted;
use podfate_data::pod::containers;
use podfate_data::{Text, Value};

use super::{MOST_COMPARED, pod, whole_bytes};
use crate::field::Field;

pub fn container(container: &Field) {
    let resources = container.at("resources");
    let sides = [resources.at("limits"), resources.at("requests")];
    for name in ["memory", "ephemeral-storage"] {
        sides.iter().for_each(|side| whole_bytes(&side.key(name)));
    }
    let (env, mut seen) = (container.at("env"), BTreeSet::new());
    if env.before(28) {
        return pod::repeats(&env, "name");
    }
    for variable in env.each().filter(|variable| !seen.insert(variable["name"].text())) {
        let (name, value) = (variable["name"].str(), variable["value"].str());
        let reference = format!("$({name})");
        if value == reference || !value.contains(&reference) {
            let risk = env.reworded(30, "", ", which may be dropped when using apply");
            variable.warn(format_args!("hides previous definition of {}{risk}", Quoted(name)));
        }
    }
}

/// Warns of duplicate and overlapping ports, across all containers of the pod.
pub fn ports(spec: &Field) {
    if spec.before(28) || !may_be_warned_of(spec) {
        return;
    }
    let mut by_number: HashMap<(i64, Text), Vec<(String, Value)>> = HashMap::new();
    each_port(spec, |port| {
        if port.has("hostIP") && !port.has("hostPort") {
            let [name, protocol, address] = ["name", "protocol", "hostIP"].map(|name| port[name].str());
            port.warn(format_args!(
                "hostIP set without hostPort: {{Name:{name} HostPort:0 ContainerPort:{} Protocol:{protocol} HostIP:{address}}}",
                port["containerPort"].int()
            ));
        }
        let earlier = by_number.entry((port["containerPort"].int(), port["protocol"].text())).or_default();
        for (place, other) in earlier.iter().take(MOST_COMPARED) {
            clash(port, other).inspect(|clash| port.warn(format_args!("{clash} port definition with {place}")));
        }
        earlier.push((port.to_string(), port.value.clone()));
    });
    if spec.since(33) {
        port_names(spec);
    }
}

/// A quick test that lets most pods skip formatting the path of every port.
fn may_be_warned_of(spec: &Value) -> bool {
    let ports = containers(spec).flat_map(|container| container.fields["ports"].items());
    let ports: Vec<_> = ports.take(MOST_COMPARED).collect();
    let alike =
        |a: &Value, b: &Value| a["containerPort"] == b["containerPort"] || a.has("name") && a["name"] == b["name"];
    let is_suspect =
        |(index, port): (usize, &&Value)| port.has("hostIP") || ports[..index].iter().any(|other| alike(port, other));
    ports.len() == MOST_COMPARED || ports.iter().enumerate().any(is_suspect)
}

fn each_port(spec: &Field, mut visit: impl FnMut(&Field)) {
    spec.for_each_container(|container| container.for_each("ports", &mut visit));
}

fn clash(port: &Value, other: &Value) -> Option<&'static str> {
    let same_port = port["hostPort"] == other["hostPort"];
    if same_port && port["hostIP"] == other["hostIP"] {
        Some("duplicate")
    } else if !port.has("hostPort") || !other.has("hostPort") {
        Some("overlapping")
    } else {
        (same_port && port.has("hostIP") != other.has("hostIP")).then_some("dangerously ambiguous")
    }
}

fn port_names(spec: &Field) {
    let mut places: HashMap<Text, String> = HashMap::new();
    each_port(spec, |port| {
        let Some(name) = port["name"].as_str() else { return };
        match places.get(name) {
            Some(first) => port.warn(format_args!(
                "duplicate port name {} with {first}, services and probes that select ports by name will use {first}",
                Quoted(name)
            )),
            None => drop(places.insert(name.into(), port.to_string())),
        }
    });
}
