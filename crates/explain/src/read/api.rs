//! Kinds that the cluster does not serve.

use podfate_data::{GroupKind, Gvk, ServerVersion, Version};
use podfate_finding::Id;
use podfate_schema::Availability;

use super::{Message, NOT_FOUND, Reader, SERVER, fallback, reader};
use crate::reading::Reading;

const NO_RESOURCE: &[&str] = &["could not find the requested resource"];

pub const READERS: &[Reader] = &[
    reader(&["no matches for"], r"no matches for kind {kind} in (versions? \[?{version}|group {group})", unserved),
    reader(&["no matches for"], r"no matches for ({version}|(?P<group>[\w.-]+)/), (Kind|Resource)={kind}", unserved),
    reader(
        &["Kubernetes API could not find"],
        r"Kubernetes API could not find (version {minor} of )?(?P<group>[\w.-]*)/{kind}",
        unserved,
    ),
    reader(&["find exact match for"], r"find exact match for (?P<version>[\w.-]+/\w+)\.{kind}", unserved),
    reader(&["yaml is not available"], r"apiVersion {version} in \S+ is not available", unserved),
    reader(
        NO_RESOURCE,
        concat!(
            r"(list|watch) \*(?P<minor>v\w+)\.{kind}: ",
            r"the server could not find the requested resource( \(\w+ {resource}\))?",
        ),
        unlisted,
    ),
    reader(NO_RESOURCE, r"(?P<version>[\w.-]+/v\d\w*): the server could not find the requested resource", unserved),
    fallback(NO_RESOURCE, r"the server could not find the requested resource( \(\w+ {resource})?", |message| {
        if message.get("resource").is_empty() {
            return vec![missing("likely, since the server does not know a resource".into()).warning().vague()];
        }
        let Some((plural, group)) = message.get("resource").split_once('.') else { return Vec::new() };
        vec![absent(group, "", plural)]
    }),
    reader(&["have a resource type"], "the server doesn't have a resource type {resource}", |message| {
        let resource = message.get("resource");
        let is_gone = ["psp", "podsecuritypolicy", "podsecuritypolicies"].contains(&resource);
        vec![if is_gone { absent("policy", "v1beta1", "PodSecurityPolicy") } else { missing(resource.into()) }]
    }),
    reader(
        &[NOT_FOUND],
        r"(?i)customresourcedefinitions?(\.apiextensions\.k8s\.io)? {resource} not found",
        |message| vec![missing(message.get("resource").into())],
    ),
    fallback(
        &["CRD may not be installed", "if kind is a CRD", "ensure CRDs are installed"],
        "CRD may not be installed|if kind is a CRD, it should be installed|ensure CRDs are installed first",
        |_| vec![missing(String::new()).vague()],
    ),
    reader(&["is deprecated in v1"], r"{version} {kind} is deprecated in v1\.\d+\+", |message| {
        let reading = Reading::new(Id::ServerWarning, SERVER, "an API in use is deprecated").detail(message.sentence());
        vec![reading.warning().likely("The chart or client is old. Move it on before the cluster's next upgrade.")]
    }),
];

fn unserved(message: &Message) -> Vec<Reading> {
    let (group, version) = match message.get("version") {
        "" => (message.get("group"), message.get("minor")),
        whole => whole.rsplit_once('/').unwrap_or(("", whole)),
    };
    vec![absent(group, version, message.get("kind"))]
}

/// A client-go reflector's error names the Go type, which has a version but no group.
fn unlisted(message: &Message) -> Vec<Reading> {
    const GROUPS: [&str; 12] = [
        "networking.k8s.io",
        "policy",
        "batch",
        "apps",
        "autoscaling",
        "extensions",
        "discovery.k8s.io",
        "storage.k8s.io",
        "apiextensions.k8s.io",
        "admissionregistration.k8s.io",
        "certificates.k8s.io",
        "flowcontrol.apiserver.k8s.io",
    ];
    let (version, kind) = (message.get("minor"), message.get("kind"));
    let is_built_in =
        |group: &&str| podfate_schema::built_in(&GroupKind { group: (*group).into(), kind: kind.into() }).is_some();
    let named = message.get("resource").split_once('.').map(|(_, group)| group);
    vec![match named.or_else(|| GROUPS.into_iter().find(is_built_in)) {
        Some(group) => absent(group, version, kind),
        None => missing(format!("{version} {kind}")),
    }]
}

/// Tells a built-in API from a custom resource. The version or the kind may be empty.
fn absent(group: &str, version: &str, kind: &str) -> Reading {
    let gvk = Gvk { group: group.into(), version: version.into(), kind: kind.into() };
    let name = format!("{} {kind}", gvk.api_version().trim_end_matches('/')).trim().to_owned();
    let removed = |detail: String| {
        Reading::new(Id::ApiRemoved, SERVER, "the cluster does not serve a built-in API").varying(&name, detail)
    };
    let is_built_in = podfate_schema::built_in(&gvk.group_kind()).is_some();
    match podfate_schema::availability(&gvk, &ServerVersion::stock(Version::NEWEST)) {
        Availability::Removed { since, replacement } => removed(match replacement {
            Some(new) => format!("{name} was removed in Kubernetes {since}, so use {}", new.api_version()),
            None => format!("{name} was removed in Kubernetes {since}, and nothing replaces it"),
        }),
        Availability::NotBuiltIn => missing(name),
        Availability::NoSuchKind { .. } if is_built_in || version != "v1" => removed(name.clone()),
        Availability::NoSuchKind { suggestion: Some(meant) } => {
            missing(name).likely(format!("It is a slip for {} {}.", meant.api_version(), meant.kind))
        }
        Availability::NoSuchKind { suggestion: None } => missing(name),
        _ => removed(name.clone()).likely("The cluster is older than this API, or has it switched off."),
    }
}

fn missing(name: String) -> Reading {
    Reading::new(Id::CrdMissing, SERVER, "no CustomResourceDefinition (CRD) in the cluster serves the kind")
        .detail(name)
}
