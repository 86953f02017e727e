//! Events whose message no other reader knows. Their reason still tells the kind of failure.

use podfate_finding::Id;

use super::form::Form;
use super::node::KUBELET;
use super::{Message, Reader, fallback, network, runtime, scheduler, volumes};
use crate::pattern::Pattern;
use crate::reading::Reading;

/// What stands between the reason and the message: the object, or the age and the source.
static COLUMNS: Pattern = Pattern::new(r"^([a-z]+/\S+|(\d\w*|<\w+>) (\(x\d+ over \S+\) )?[\w./-]+(, \S+)?) ");

pub const READERS: &[Reader] = &[
    fallback(
        &[
            "FailedScheduling",
            "Warning Unschedulable",
            "FilteringFailed",
            "BindingFailed",
            "FailedScaleUp",
            "FailedMount",
            "FailedMapVolume",
            "FailedAttachVolume",
            "ProvisioningFailed",
            "FailedBinding",
            "FailedCreatePod",
            "NetworkNotReady",
            "Warning Evicted",
        ],
        concat!(
            r"Warning\]? (?P<reason>FailedScheduling|Unschedulable|FilteringFailed|BindingFailed|FailedScaleUp|FailedMount",
            r"|FailedMapVolume|FailedAttachVolume|ProvisioningFailed|FailedBinding|FailedCreatePod\w+|NetworkNotReady|Evicted)\b",
        ),
        by_reason,
    ),
    fallback(&["kubelet Error:"], r"Warning Failed \S+ (\(x\d+ over \S+\) )?kubelet Error:", |message| {
        // One word is a status, which has its own reader.
        let said = message.rest();
        Vec::from_iter(said.contains(' ').then(|| runtime::FAILS.vague().read_as(message, &said)))
    }),
];

fn by_reason(message: &Message) -> Vec<Reading> {
    let said = COLUMNS.replace(&message.rest(), "");
    let form = match message.get("reason") {
        _ if said.contains("deleting pod") || said.contains("unmounted volumes") => return Vec::new(),
        "FailedMount" | "FailedMapVolume" => volumes::MOUNT,
        "FailedAttachVolume" => volumes::ATTACH,
        "ProvisioningFailed" | "FailedBinding" => volumes::PROVISION,
        "NetworkNotReady" => network::NETWORK,
        "Evicted" => Form::new(Id::Evicted, KUBELET, "the pod was evicted"),
        reason if reason.starts_with("FailedCreatePod") => runtime::FAILS,
        _ => return vec![scheduler::unschedulable(scheduler::SCHEDULER, &said)],
    };
    vec![form.vague().read_as(message, &said)]
}
