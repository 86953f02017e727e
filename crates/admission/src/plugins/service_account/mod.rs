//! ServiceAccount: a pod's account must exist, and gives it a token and pull secrets (`Admit`,
//! plugin/pkg/admission/serviceaccount/admission.go).

mod secrets;

use podfate_cluster::{Lookup, SERVICE_ACCOUNT, generated};
use podfate_data::go::Quoted;
use podfate_data::{Text, Value, map};
use podfate_finding::{Finding, Id};

use super::plugin::{Plugin, forbid, new_pods};
use crate::stage::{Notes, Outcome, Request};

pub(super) const PLUGIN: Plugin = Plugin::on("ServiceAccount").mutating(new_pods, attach).validating(new_pods, check);

const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";
const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";

/// Whether the pod is the mirror pod of a static pod.
fn is_mirror(pod: &Value) -> bool {
    pod.annotations().has("kubernetes.io/config.mirror")
}

fn attach(request: &Request, pod: &mut Value, notes: &mut Notes) -> Outcome {
    if is_mirror(pod) {
        return secrets::check_mirror(request, pod);
    }
    if pod["spec"]["serviceAccountName"].is_empty() {
        let spec = pod.entry("spec");
        spec.set("serviceAccountName", "default");
        spec.set("serviceAccount", "default");
    }
    let account = look_up(request, pod, notes)?;
    let wish = |holder: &Value| holder["automountServiceAccountToken"].as_bool();
    if wish(&pod["spec"]).or(wish(&account)).unwrap_or(true) {
        mount_token(request, pod);
    }
    if pod["spec"]["imagePullSecrets"].is_empty() && !account["imagePullSecrets"].is_empty() {
        pod.entry("spec").set("imagePullSecrets", &account["imagePullSecrets"]);
    }
    secrets::check_mountable(request, pod, &account)
}

fn check(request: &Request, pod: &Value, notes: &mut Notes) -> Outcome {
    if is_mirror(pod) {
        return secrets::check_mirror(request, pod);
    }
    secrets::check_mountable(request, pod, &look_up(request, pod, notes)?)
}

/// The pod's account; null if it is assumed.
fn look_up(request: &Request, pod: &Value, notes: &mut Notes) -> Outcome<Value> {
    let namespace = &request.namespace;
    let name = pod["spec"]["serviceAccountName"].as_str().unwrap_or("default");
    let made = request.shared.iter().find(|it| it["kind"] == "ServiceAccount" && it.name() == name).cloned();
    match made.map_or_else(|| request.cluster.get(&SERVICE_ACCOUNT, namespace, name), Lookup::Present) {
        Lookup::Present(account) => Ok(account),
        Lookup::Unknown => {
            notes.assume(
                podfate_cluster::key(&SERVICE_ACCOUNT, namespace, name),
                format!("ServiceAccount {namespace}/{name} exists"),
            );
            Ok(Value::Null)
        }
        Lookup::Absent => {
            // The plugin looks the account up with client-go, which rejects names that are no valid path segment.
            let unsafe_parts = ["/", "%"].into_iter().filter(|part| name.contains(part));
            let faults: Vec<_> = match name {
                "." | ".." => vec![format!("may not be '{name}'")],
                _ => unsafe_parts.map(|part| format!("may not contain '{part}'")).collect(),
            };
            let error = match faults.is_empty() {
                true => format!("serviceaccount {} not found", Quoted(name)),
                false => format!("invalid resource name {}: [{}]", Quoted(name), faults.join(" ")),
            };
            let why = format!("error looking up service account {namespace}/{name}: {error}");
            let finding =
                Finding::error(Id::ServiceAccountMissing, format!("ServiceAccount {namespace}/{name} does not exist"))
                    .at("/spec/serviceAccountName", "")
                    .help(format!("Create it in namespace {namespace}, or name an account that exists there."));
            Err(forbid(request, pod, why, finding))
        }
    }
}

fn mount_token(request: &Request, pod: &mut Value) {
    let mut names = pod["spec"]["volumes"].items().iter().map(|volume| volume["name"].text());
    let existing = names.find(|name| name.starts_with(TOKEN_VOLUME_PREFIX));
    let name = existing.clone().unwrap_or_else(|| {
        let seed = [&request.namespace, pod.name(), pod["metadata"]["generateName"].str()];
        [TOKEN_VOLUME_PREFIX, &generated::suffix(&seed, 5)].concat().into()
    });
    let mount = map! { "mountPath" => Text::new_static(TOKEN_PATH), "name" => &name, "readOnly" => true };
    let (spec, mut mounted) = (pod.entry("spec"), false);
    for list in ["initContainers", "containers"] {
        for container in spec.items_of_mut(list) {
            if !container["volumeMounts"].items().iter().any(|mount| mount["mountPath"] == TOKEN_PATH) {
                container.entry("volumeMounts").push(&mount);
                mounted = true;
            }
        }
    }
    if mounted && existing.is_none() {
        spec.entry("volumes").push(map! { "name" => name, "projected" => podfate_data::pod::token_source() });
    }
}
