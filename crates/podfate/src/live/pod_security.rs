//! The Pod Security level that a server enforces by default. It is set in the admission configuration file, which no
//! API shows; the refusal of a dry run names it.

use std::collections::BTreeSet;

use http::Method;
use podfate_cluster::{POD_SECURITY_DEFAULT, PodSecurityDefault, UnreadKind};
use podfate_data::{Text, Value, map};

use super::discovery::is_path_step;
use super::{Call, Client};
use crate::snapshot::State;

/// If this many namespaces admit the probe, the server is taken to have no default, rather than to exempt them all.
const WITNESSES: usize = 3;
/// Exemptions are looked for in at most so many namespaces.
const MOST_PROBES: usize = 200;

/// What Pod Security did with the probe.
enum Ruling {
    Refused {
        level: Text,
        version: Text,
    },
    Passed,
    /// The request did not get that far.
    NotReached,
}

/// Fills in the default, or that it is unknown. Exemptions matter only in `wanted`, unless that is empty.
pub(super) fn probe(client: &Client, wanted: &BTreeSet<Text>, state: &mut State) -> anyhow::Result<()> {
    let is_unlabelled =
        |object: &&Value| object["kind"] == "Namespace" && !object.labels().has("pod-security.kubernetes.io/enforce");
    let mut names: Vec<_> =
        state.objects.iter().filter(is_unlabelled).map(Value::name).filter(|name| is_path_step(name)).collect();
    // System namespaces go last, since they are the likeliest to be exempt.
    names.sort_by_key(|name| {
        (!wanted.contains(*name), *name != "default", name.starts_with("kube-") || name.ends_with("-system"))
    });
    let (mut default, mut passed) = (None, Vec::new());
    for (tried, name) in names.into_iter().enumerate().take(MOST_PROBES) {
        let is_settled = match default {
            Some(_) => !wanted.is_empty() && !wanted.contains(name),
            None => tried >= WITNESSES.max(wanted.len()),
        };
        if is_settled {
            break;
        }
        match ruling(client, name, &state.objects)? {
            Ruling::Refused { level, version } => default = Some((level, version)),
            Ruling::Passed => passed.push(Text::from(name)),
            Ruling::NotReached => {}
        }
    }
    if default.is_none() && passed.is_empty() {
        let why =
            "Only a dry run of a pod shows it, in a namespace with no Pod Security label; that needs create on pods.";
        state.header.unread.push(UnreadKind { kind: POD_SECURITY_DEFAULT, why: why.into(), except: Vec::new() });
    }
    state.header.pod_security = default.map(|(level, version)| PodSecurityDefault { level, version, exempt: passed });
    Ok(())
}

/// Sends a dry run of a pod that every level but `privileged` refuses.
fn ruling(client: &Client, namespace: &str, objects: &[Value]) -> anyhow::Result<Ruling> {
    let container = map! { "name" => "probe", "image" => "registry.k8s.io/pause" };
    let pod = map! {
        "apiVersion" => "v1",
        "kind" => "Pod",
        "metadata" => map! { "generateName" => "podfate-probe-" },
        "spec" => map! { "hostPID" => true, "containers" => vec![container] },
    };
    let path = format!("/api/v1/namespaces/{namespace}/pods?dryRun=All");
    let answer = client.send(&Call { method: Method::POST, path: &path, body: Some(&pod), ..Call::default() })?;
    let message = answer.message();
    let standard =
        message.split_once("violates PodSecurity \"").and_then(|(_, rest)| rest.split_once('"')?.0.split_once(':'));
    // These run after PodSecurity, so a refusal by one of them means that PodSecurity passed the pod.
    let validating = objects.iter().filter(|object| object["kind"] == "ValidatingWebhookConfiguration");
    let webhooks =
        validating.flat_map(|configuration| configuration["webhooks"].items()).map(|hook| hook["name"].str());
    let mut later = webhooks.chain(["PodSecurityPolicy:", "ValidatingAdmissionPolicy '", " quota: "]);
    Ok(match standard {
        Some((level, version)) => Ruling::Refused { level: level.into(), version: version.into() },
        None if answer.is_success() || later.any(|actor| message.contains(actor)) => Ruling::Passed,
        None => Ruling::NotReached,
    })
}
