//! Builders of the objects that operators create beside their pods.

use std::collections::BTreeSet;

use podfate_cluster::Cluster;
use podfate_data::{Gvk, Value, map};
use podfate_finding::{Finding, Id};
use podfate_workload::Child;
use podfate_workload::child::owned;

/// An object of the core group that `owner` controls. `template` gives its labels, annotations and spec, if any.
pub(super) fn named(kind: &str, name: &str, owner: &Value, template: &Value) -> Value {
    let mut object = owned("v1", kind, owner, template);
    object.entry("metadata").set("name", name);
    object.make_map().retain(|_, value| !value.is_null());
    object
}

/// A Service that gives each pod with the labels `selector` a DNS name.
pub(super) fn headless_service(name: &str, owner: &Value, selector: Value) -> Value {
    named("Service", name, owner, &map! { "spec" => map! { "clusterIP" => "None", "selector" => selector } })
}

/// The create of `object` by the user `creator`, unless it exists. The workload's field `source` answers for it.
pub(super) fn unless_present(cluster: &Cluster, object: Value, creator: &str, source: &str) -> Option<Child> {
    let stored = cluster.get(&Gvk::of(&object).group_kind(), object.namespace(), object.name()).present();
    stored.is_none().then(|| Child::of_operator(object, creator, source))
}

/// A ConfigMap or Secret with these keys. Only the keys decide whether a pod starts, so the values are stand-ins.
pub(super) fn with_keys(kind: &str, name: &str, owner: &Value, keys: &[&str]) -> Value {
    let mut object = named(kind, name, owner, Value::null());
    keys.iter().for_each(|key| object.entry("data").set(key, "AAAA"));
    object
}

/// The Secret with which MPI's launcher logs in to its workers.
pub(super) fn ssh_secret(name: &str, owner: &Value) -> Value {
    let mut secret = with_keys("Secret", name, owner, &["ssh-privatekey", "ssh-publickey"]);
    secret.set("type", "kubernetes.io/ssh-auth");
    secret
}

/// The source of a volume that holds an [`ssh_secret`].
pub(super) fn ssh_volume(secret: &str) -> Value {
    let files = [("ssh-privatekey", "id_rsa"), ("ssh-publickey", "id_rsa.pub"), ("ssh-publickey", "authorized_keys")];
    let items = Value::from_iter(files.map(|(key, path)| map! { "key" => key, "path" => path }));
    map! { "secret" => map! { "secretName" => secret, "items" => items } }
}

/// Adds the volume `name` with this `source` to a pod's spec, unless it has one of that name.
pub(super) fn add_volume(spec: &mut Value, name: &str, mut source: Value) {
    if spec["volumes"].items().iter().all(|volume| volume["name"] != name) {
        source.set("name", name);
        spec.entry("volumes").push(source);
    }
}

pub(super) fn mount(container: &mut Value, volume: &str, path: &str) {
    container.entry("volumeMounts").push(map! { "name" => volume, "mountPath" => path });
}

/// Gives a container a variable, unless it has one of that name.
pub(super) fn default_variable(container: &mut Value, name: &str, value: &str) {
    if container["env"].items().iter().all(|variable| variable["name"] != name) {
        container.entry("env").push(map! { "name" => name, "value" => value });
    }
}

/// A container's `resources`, each side as CPU and memory.
pub(super) fn resources(requests: (&str, &str), limits: (&str, &str)) -> Value {
    let side = |(cpu, memory): (&str, &str)| map! { "cpu" => cpu, "memory" => memory };
    map! { "requests" => side(requests), "limits" => side(limits) }
}

/// A Job that `owner` controls, with this pod `template`.
pub(super) fn job(name: &str, owner: &Value, template: Value) -> Value {
    let mut job = owned("batch/v1", "Job", owner, &map! { "spec" => map! { "template" => template } });
    job.entry("metadata").set("name", name);
    job
}

/// The error for a Service among the children of `owner` whose ports kube-apiserver refuses (`ValidateService`,
/// pkg/apis/core/validation). Operators make these from a container's ports, for which the rules are looser.
pub(super) fn port_fault(child: &Child, owner: &Value) -> Option<Finding> {
    let service = Some(&child.object).filter(|object| Gvk::of(object).is("", "Service") && child.idle.is_none())?;
    let (ports, mut names, mut numbers) = (service["spec"]["ports"].items(), BTreeSet::new(), BTreeSet::new());
    let why = ports.iter().find_map(|port| {
        let (name, number) = (port["name"].str(), port["port"].int());
        if name.is_empty() && ports.len() > 1 {
            Some(format!("its port {number} has no name, and is not its only one"))
        } else if !names.insert(name) {
            Some(format!("two of its ports are named {name}"))
        } else {
            let is_new = numbers.insert((number, port["protocol"].as_str().unwrap_or("TCP")));
            (!is_new).then(|| format!("it has the port {number} twice, once as {name}"))
        }
    })?;
    let message = format!("the Service {} is refused, since {why}", service.name());
    let mut finding = Finding::error(Id::InvalidObject, message).at("/spec/ports", "");
    child.trace(owner, &mut finding.place);
    Some(finding.help("Give each port a name and a number of its own, apart from those that the operator adds."))
}
