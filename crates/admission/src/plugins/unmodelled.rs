//! Plugins that depend on what podfate cannot see. A request that one of them could act on has an unknown outcome.

use podfate_data::Value;
use podfate_finding::{Finding, Id};

use super::plugin::{Plugin, creates, pods};
use crate::stage::{Notes, Outcome, Request, Stop};

pub(super) const NODE_RESTRICTION: Plugin = Plugin::off("NodeRestriction").mutating(
    |request| request.user.is_in("system:nodes") && request.user.name.starts_with("system:node:"),
    |_, _, _| gap("limits what a kubelet may write"),
);

pub(super) const IMAGE_POLICY_WEBHOOK: Plugin = Plugin::off("ImagePolicyWebhook")
    .validating(pods, |_, _, _| gap("asks a backend, named in the server's configuration, about each image"));

pub(super) const EVENT_RATE_LIMIT: Plugin = Plugin::off("EventRateLimit").validating(
    |request| request.is("", "Event") || request.is("events.k8s.io", "Event"),
    |_, _, _| gap("refuses events that come too fast"),
);

pub(super) const PERSISTENT_VOLUME_LABEL: Plugin = Plugin::off("PersistentVolumeLabel")
    .through(30)
    .mutating(|request| creates(request, "", "PersistentVolume"), label_cloud_disk);

pub(super) const POD_GROUP_PROTECTION: Plugin = Plugin::on("PodGroupProtection")
    .since(36)
    .mutating(|request| creates(request, "scheduling.k8s.io", "PodGroup"), |_, _, _| gap("adds a finalizer"));

pub(super) const POD_GROUP_WORKLOAD_EXISTS: Plugin = Plugin::on("PodGroupWorkloadExists").since(36).validating(
    |request| creates(request, "scheduling.k8s.io", "PodGroup"),
    |_, _, _| gap("looks for the group's Workload"),
);

pub(super) const TRUST_BUNDLE_ATTEST: Plugin = Plugin::on("ClusterTrustBundleAttest")
    .since(27)
    .validating(|request| request.is("certificates.k8s.io", "ClusterTrustBundle"), attest_for_signer);

fn label_cloud_disk(_: &Request, volume: &mut Value, _: &mut Notes) -> Outcome {
    let disks = ["awsElasticBlockStore", "azureDisk", "cinder", "gcePersistentDisk", "vsphereVolume"];
    if disks.iter().any(|disk| volume["spec"].has(disk)) { gap("asks the cloud where the disk is") } else { Ok(()) }
}

fn attest_for_signer(_: &Request, bundle: &Value, _: &mut Notes) -> Outcome {
    if bundle["spec"]["signerName"].is_empty() { Ok(()) } else { gap("checks who may attest for the signer") }
}

fn gap(what_it_does: &str) -> Outcome {
    let finding =
        Finding::warning(Id::PolicyNotEvaluated, format!("this plugin {what_it_does}, which is not modelled"));
    Err(Stop::unknown(finding.help("If it lets the request through, name it with --assume-pass.")))
}
