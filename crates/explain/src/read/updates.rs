//! Updates of a pod's spec.

use podfate_finding::Id;

use super::diff::{self, Change};
use super::{Message, Reader, SERVER, reader};
use crate::pattern::Pattern;
use crate::reading::Reading;

pub const READERS: &[Reader] = &[reader(&["pod updates may not"], "pod updates may not change fields", update)];

/// The wording up to 1.21, when a diff's `-` side was the incoming spec.
static OLDEST_WORDING: Pattern = Pattern::new(r"^[^{]{0,250}activeDeadlineSeconds`? or ");
/// The wording from 1.22 to 1.26. The sides were swapped in 1.24.
static MIDDLE_WORDING: Pattern = Pattern::new(r"^[^{]{0,250}tolerations\) or ");
/// An audit record names the webhooks that changed the request.
static MUTATOR: Pattern = Pattern::new(r#""webhook":\s*{name},\s*"mutated":\s*true"#);

/// Pod fields that are recent enough for webhooks and clients in use to be built without them.
const LATE_FIELDS: &str = "appArmorProfile claims clusterTrustBundle enableServiceLinks ephemeral ephemeralContainers \
    fsGroupChangePolicy grpc hostUsers hostnameOverride matchLabelKeys minDomains mismatchLabelKeys namespaceSelector \
    nodeAffinityPolicy nodeTaintsPolicy os overhead preemptionPolicy procMount recursiveReadOnly resizePolicy \
    resourceClaims restartPolicy restartPolicyRules runAsGroup runtimeClassName schedulingGates seLinuxChangePolicy \
    seccompProfile setHostnameAsFQDN sleep startupProbe stopSignal supplementalGroupsPolicy topologySpreadConstraints \
    windowsOptions csi dnsConfig mountPropagation readinessGates serviceAccountToken shareProcessNamespace subPathExpr";

pub fn forbidden() -> Reading {
    Reading::new(Id::PodUpdateForbidden, SERVER, "an update changes the spec of a stored pod, which is fixed")
}

fn update(message: &Message) -> Vec<Reading> {
    let text = message.lines();
    let mut changes = diff::changes(text);
    let gains_late_fields = |changes: &[Change]| changes.iter().all(|change| change.old.is_none() && is_late(change));
    let is_doubtful = MIDDLE_WORDING.is_in(text) && gains_late_fields(&changes);
    if OLDEST_WORDING.is_in(text) || is_doubtful {
        changes.iter_mut().for_each(|change| std::mem::swap(&mut change.old, &mut change.new));
    }

    let mut refusal = forbidden().details(changes.iter().map(Change::described));
    if let Some(first) = changes.first() {
        refusal = refusal.at(first.pointer.clone());
    }
    if is_doubtful && !changes.is_empty() {
        refusal = refusal.detail("or the reverse, if the server is 1.24 or newer");
    }
    let record = message.stripped.text.get(message.hit.span().end..message.limit).unwrap_or_default();
    let mutator = MUTATOR.first(record).map(|named| named.get("name"));
    if let Some(name) = mutator {
        refusal = refusal.likely(format!("The webhook {name} changed this request. Restrict it to CREATE."));
    }

    let Some(first) = changes.iter().find(|change| !lost(change).is_empty()) else { return vec![refusal] };
    let headline = "a webhook or client that was built on older API types has likely lost a field";
    let dropped = Reading::new(Id::FieldDropped, mutator.unwrap_or_default(), headline);
    let dropped = dropped.details(changes.iter().flat_map(lost)).at(first.pointer.clone());
    let is_all_lost = changes.iter().all(|change| !lost(change).is_empty());
    vec![
        dropped,
        if is_all_lost { refusal.likely("Nobody meant this change: see the field that was lost.") } else { refusal },
    ]
}

/// The `LATE_FIELDS` that the change removes: its own, or those inside it.
fn lost(change: &Change) -> Vec<String> {
    let Some(old) = &change.old else { return Vec::new() };
    if change.new.is_none() && is_late(change) {
        return vec![change.place.clone()];
    }
    let kept = change.new.as_ref().map(|new| &new.fields[..]).unwrap_or_default();
    let gone: Vec<_> = old.fields.iter().filter(|field| !kept.contains(field)).collect();
    let are_late = gone.iter().all(|field| is_late_field(field));
    gone.iter().filter(|_| are_late).map(|field| format!("{}.{field}", change.place)).collect()
}

fn is_late(change: &Change) -> bool {
    change.place == "spec.resources" || is_late_field(&change.field)
}

fn is_late_field(name: &str) -> bool {
    LATE_FIELDS.split_ascii_whitespace().any(|field| field == name)
}
