//! A server whose optional plugins or configuration are not known: where they could act, the outcome is unknown.

use podfate_cluster::{ADMISSION_CONFIGURATION, ADMISSION_PLUGINS};
use podfate_data::{GroupKind, Value};

use super::namespace;
use crate::stage::{Notes, Outcome, Request};

/// Adds the gap for webhooks and policies that no API lists, or if an object shows that a plugin which is off by default
/// may be in use.
pub(crate) fn check(request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
    if let Some(unread) = request.cluster.unread(&ADMISSION_CONFIGURATION) {
        notes.add(unread.gap("admission"));
    }
    let Some(unread) = request.cluster.unread(&ADMISSION_PLUGINS) else { return Ok(()) };
    let (namespace, spec, is_pod) = (namespace::of(request), &object["spec"], request.creates_pod());
    let is_annotated =
        |name: &str| is_pod && namespace.annotations().has(&format!("scheduler.alpha.kubernetes.io/{name}"));
    let has_policies = !request.cluster.all(&GroupKind::new("policy", "PodSecurityPolicy")).is_empty();
    let suspects = [
        ("PodNodeSelector", is_annotated("node-selector")),
        ("PodTolerationRestriction", is_annotated("defaultTolerations") || is_annotated("tolerationsWhitelist")),
        ("PodSecurityPolicy", is_pod && has_policies),
        ("DenyServiceExternalIPs", request.is("", "Service") && !spec["externalIPs"].is_empty()),
    ];
    let mut open = suspects.into_iter().filter(|(name, has_work)| *has_work && !request.server.plugins.contains(name));
    open.next().into_iter().for_each(|(name, _)| notes.add(unread.gap(&format!("whether {name} acts"))));
    Ok(())
}
