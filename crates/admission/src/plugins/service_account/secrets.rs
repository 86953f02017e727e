//! A mirror pod may use no Secret; other pods only those that their account lists, if it says so
//! (`limitSecretReferences`).

use podfate_data::go::Quoted;
use podfate_data::pod::{Container, containers};
use podfate_data::{Pointer, Value};
use podfate_finding::Place;

use crate::plugins::plugin::{forbid_first, objection};
use crate::stage::{Outcome, Request};

const ENFORCE: &str = "kubernetes.io/enforce-mountable-secrets";

/// One mention of a secret in a pod.
struct Reference<'a> {
    secret: &'a str,
    path: Pointer,
    through: Through<'a>,
}

enum Through<'a> {
    SecretVolume,
    /// A projection, or a storage driver's credentials.
    OtherVolume,
    Variable(Container<'a>, &'a str),
    Environment(Container<'a>),
    PullSecret(usize),
}

fn references(spec: &Value) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    let mut add = |path: Pointer, through| {
        let in_spec = Pointer::new(path.as_str().trim_start_matches("/spec"));
        found.extend(in_spec.find(spec).and_then(Value::as_str).map(|secret| Reference { secret, path, through }));
    };
    for (index, volume) in spec["volumes"].items().iter().enumerate() {
        for (kind, source) in volume.entries() {
            let at = |rest: &str| Pointer::new("/spec/volumes").index(index).key(kind).join(&rest.into());
            add(at("/secretName"), if kind == "secret" { Through::SecretVolume } else { Through::OtherVolume });
            add(at("/secretRef/name"), Through::OtherVolume);
            add(at("/nodePublishSecretRef/name"), Through::OtherVolume);
            for index in 0..source["sources"].items().len() {
                add(at(&format!("/sources/{index}/secret/name")), Through::OtherVolume);
            }
        }
    }
    for container in containers(spec) {
        let at = |list, index, rest: &str| container.pointer().key(list).index(index).join(&rest.into());
        for (index, variable) in container.fields["env"].items().iter().enumerate() {
            add(at("env", index, "/valueFrom/secretKeyRef/name"), Through::Variable(container, variable["name"].str()));
        }
        for index in 0..container.fields["envFrom"].items().len() {
            add(at("envFrom", index, "/secretRef/name"), Through::Environment(container));
        }
    }
    for index in 0..spec["imagePullSecrets"].items().len() {
        add(Pointer::new("/spec/imagePullSecrets").index(index).key("name"), Through::PullSecret(index));
    }
    found
}

pub(super) fn check_mirror(request: &Request, pod: &Value) -> Outcome {
    let spec = &pod["spec"];
    let account =
        spec.has("serviceAccountName").then(|| ("reference service accounts", "/spec/serviceAccountName".into()));
    let secrets = references(spec).into_iter().map(|reference| ("reference secrets", reference.path));
    let tokens = spec["volumes"].items().iter().enumerate().filter_map(|(index, volume)| {
        let has_token = volume["projected"]["sources"].items().iter().any(|source| source.has("serviceAccountToken"));
        has_token.then(|| ("use ServiceAccountToken volume projections", Pointer::new("/spec/volumes").index(index)))
    });
    let faults = account.into_iter().chain(secrets).chain(tokens).map(|(deed, path)| {
        let finding = objection("a mirror pod has no identity, so it can use no account, token or secret")
            .at(path, "")
            .help("Remove this, or the annotation kubernetes.io/config.mirror, which only kubelets should set.");
        (format!("a mirror pod may not {deed}"), finding)
    });
    forbid_first(request, pod, faults)
}

pub(super) fn check_mountable(request: &Request, pod: &Value, account: &Value) -> Outcome {
    if !["1", "t", "T", "true", "True", "TRUE"].contains(&account.annotations()[ENFORCE].str()) {
        return Ok(());
    }
    let faults = references(&pod["spec"]).into_iter().filter_map(|reference| {
        let (list, noun) = match reference.through {
            Through::PullSecret(_) => ("imagePullSecrets", "imagePullSecret"),
            _ => ("secrets", "secret"),
        };
        let (name, secret) = (account.name(), reference.secret);
        let listed = account[list].items().iter().any(|listed| listed["name"] == secret);
        let usage = usage(request, &reference).filter(|_| !listed)?;
        let finding = objection(format!("ServiceAccount {name} does not list the secret {secret}"))
            .at(reference.path, "")
            .related(Place::of(
                account,
                Pointer::new("/metadata/annotations").key(ENFORCE),
                "allows only listed secrets",
            ))
            .help(format!("Add it to the account's {list}, or use an account that lists it."));
        Some((format!("{usage} is not allowed because service account {name} does not reference that {noun}"), finding))
    });
    forbid_first(request, pod, faults)
}

/// The server's words for a use of a secret, if it is one that the server looks at.
fn usage(request: &Request, reference: &Reference) -> Option<String> {
    let secret = Quoted(reference.secret);
    let in_container = |container: Container, what: &str| {
        let noun = if container.list == "initContainers" { "init container" } else { "container" };
        format!("{noun} {} with {what} referencing secret.secretName={secret}", container.name())
    };
    match reference.through {
        Through::SecretVolume => Some(format!("volume with secret.secretName={secret}")),
        Through::OtherVolume => None,
        Through::Variable(container, variable) => Some(in_container(container, &format!("envVar {variable}"))),
        Through::Environment(container) => {
            request.cluster.release().since(27).then(|| in_container(container, "envFrom"))
        }
        Through::PullSecret(index) => Some(format!("imagePullSecrets[{index}].name={secret}")),
    }
}
