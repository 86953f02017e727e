//! What the API server has rules for and podfate has none, so that an object which holds it cannot be said to pass.

use podfate_data::pod::CONTAINER_LISTS;
use podfate_data::{Gvk, Pointer, ServerVersion, Value};

use super::{resource_slice, strategy};
use crate::signing_request::{SigningRequest, read_signing_request};
use crate::{change, walk};

/// The routes in a pod's spec, from 1.35. One that starts with `@` is relative to each container.
const POD: &[&str] = &[
    "evictionResponders",
    "volumes.*.emptyDir.mode",
    "volumes.*.projected.sources.*.podCertificate.userAnnotations",
    "@volumeMounts.*.bindMountOptions",
];
const CLAIM: &[&str] =
    &["devices.requests.*.exactly.derivedAttributes", "devices.requests.*.firstAvailable.*.derivedAttributes"];
const SLICE: &[&str] = &[
    "partitionTypeAttribute",
    "perDeviceNodeSelection",
    "sharedCounters",
    "skipNodeOperations",
    "devices.*.allNodes",
    "devices.*.attributes.*.bools",
    "devices.*.attributes.*.ints",
    "devices.*.attributes.*.strings",
    "devices.*.attributes.*.versions",
    "devices.*.bindingConditions",
    "devices.*.bindingFailureConditions",
    "devices.*.capacity.*.requestPolicy",
    "devices.*.consumesCounters",
    "devices.*.nodeAllocatableResourceMappings",
    "devices.*.nodeAllocatableResources",
    "devices.*.nodeName",
    "devices.*.nodeSelector",
];
/// `autoscaling/v1` carries the fields of later versions in these.
const AUTOSCALER: [&str; 2] = ["autoscaling.alpha.kubernetes.io/metrics", "autoscaling.alpha.kubernetes.io/behavior"];

/// The place of something in a prepared object of a built-in kind that podfate cannot validate; the empty path for all
/// of it. What an update leaves as it is stored does not count.
pub fn unvalidated(gvk: &Gvk, object: &Value, old: Option<&Value>, release: &ServerVersion) -> Option<Pointer> {
    let strategy = strategy(gvk);
    let old = old.unwrap_or(Value::null());
    let first = |holder: &str, routes: &[&str]| {
        let mut places = routes.iter().flat_map(|route| walk::places(object, &format!("{holder}.{route}")));
        places.find(|place| place.find(object) != place.find(old))
    };
    if strategy.validate.is_none() || strategy.kind == "ResourceSlice" && !resource_slice::is_current(object) {
        let mut fields = object.entries().iter().filter(|(name, _)| name != "metadata");
        return (old.is_null() || fields.any(|(name, own)| !change::is_same(&old[name.as_str()], own)))
            .then(Pointer::default);
    }
    let own = match strategy.kind {
        "Job" => first("spec", &["scheduling"]),
        "CronJob" => first("spec.jobTemplate.spec", &["scheduling"]),
        "Node" => first("spec", &["podPreemptionPolicy"]),
        "ResourceClaim" => first("spec", CLAIM),
        "ResourceClaimTemplate" => first("spec.spec", CLAIM),
        "ResourceSlice" => first("spec", SLICE),
        "HorizontalPodAutoscaler" if matches!(gvk.version.as_str(), "v1" | "v2beta1") => {
            let is_new = |key: &&str| object.annotations()[*key] != old.annotations()[*key];
            let key = AUTOSCALER.into_iter().filter(is_new).find(|key| object.annotations().has(key));
            key.map(|key| Pointer::new("/metadata/annotations").key(key))
        }
        "CertificateSigningRequest" if old.is_null() => {
            let is_open = read_signing_request(&object["spec"]["request"]) == SigningRequest::Unverified;
            is_open.then(|| Pointer::new("/spec/request"))
        }
        _ => None,
    };
    own.or_else(|| {
        let template = strategy.template.or((strategy.kind == "Pod").then_some("")).filter(|_| release.since(35))?;
        let spec = if template.is_empty() { "spec".into() } else { format!("{template}.spec") };
        POD.iter().find_map(|&route| match route.strip_prefix('@') {
            Some(inside) => CONTAINER_LISTS.iter().find_map(|list| first(&format!("{spec}.{list}.*"), &[inside])),
            None => first(&spec, &[route]),
        })
    })
}
