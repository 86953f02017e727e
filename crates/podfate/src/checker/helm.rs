//! What Helm itself refuses, before the API server sees any of the release.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use podfate_cluster::redaction;
use podfate_data::{ObjectKey, Value};
use podfate_finding::{Finding, Id, Place};

use super::Checker;
use super::install::{HELM_HOOK, Install};
use crate::input::Manifest;

const HELM: &str = "Helm";
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const INSTANCE: &str = "app.kubernetes.io/instance";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
/// What `helm template` calls a release that is given no name.
const UNNAMED: &str = "release-name";
/// A Secret's data (`MaxSecretSize`, k8s.io/api/core/v1/types.go).
const SECRET_BYTES: usize = 1 << 20;

/// Whether the cluster or `--old` shows that the release is installed.
pub(super) fn is_upgrade(checker: &Checker, install: &Install, inputs: &[Manifest]) -> bool {
    install.members.iter().map(|member| &inputs[member.input].object).any(|object| {
        let key = checker.key_of(object);
        let stored = checker.engine.before_inputs(&key);
        checker.stored.contains_key(&key) || stored.is_some_and(|stored| stored.annotations().has(RELEASE_NAME))
    })
}

/// Whether an upgrade deletes an object of the earlier release that it no longer has.
pub(super) fn is_deleted(earlier: &Value) -> bool {
    !earlier.annotations().has(HELM_HOOK) && earlier.annotations()["helm.sh/resource-policy"] != "keep"
}

/// Helm takes over a `stored` object only if its metadata names the release (`checkOwnership`, pkg/action/validate.go).
pub(super) fn ownership(install: &Install, object: &Value, stored: &Value, default_namespace: &str) -> Option<Finding> {
    let (labels, annotations) = (stored.labels(), stored.annotations());
    // A file that was rendered from the chart is no dump, and lacks what Helm adds.
    if !stored["metadata"].has("uid") && labels[MANAGED_BY] == HELM && !annotations.has(RELEASE_NAME) {
        return None;
    }
    // Piped output shows the release's name only in a label, which a chart may build from that name.
    let instance = &object.labels()[INSTANCE];
    let (name, namespace) = match &install.release {
        Some(release) if release.namespace.is_empty() => (Some(release.name.as_str()), Some(default_namespace)),
        Some(release) => (Some(release.name.as_str()), Some(release.namespace.as_str())),
        None => (
            instance.as_str().filter(|_| labels[INSTANCE] != *instance || !annotations.has(RELEASE_NAME)),
            Some(default_namespace).filter(|namespace| *namespace != "default"),
        ),
    };
    let name = name.filter(|name| *name != UNNAMED);
    let fault = |key: &str, value: &Value, wanted: Option<&str>| match (value.as_str(), wanted) {
        (None, _) => Some(format!("it has no {key}")),
        (Some(value_text), Some(wanted)) if value_text != wanted && !redaction::is_marker(value) => {
            Some(format!("its {key} is {value_text}, not {wanted}"))
        }
        _ => None,
    };
    let why = fault(RELEASE_NAME, &annotations[RELEASE_NAME], name)
        .or_else(|| fault(RELEASE_NAMESPACE, &annotations[RELEASE_NAMESPACE], namespace))
        .or_else(|| fault(MANAGED_BY, &labels[MANAGED_BY], Some(HELM)))?;
    let (name, namespace) = (name.unwrap_or("RELEASE"), namespace.unwrap_or("NAMESPACE"));
    let help = format!(
        "To adopt it, pass --take-ownership to Helm, or give it the label {MANAGED_BY}={HELM} and the annotations \
         {RELEASE_NAME}={name} and {RELEASE_NAMESPACE}={namespace}. If it is this release's, pass --release-name \
         and --namespace. If Helm only renders the chart, pass --installer."
    );
    let message = format!("Helm refuses the release, since {} exists and {why}", ObjectKey::of(stored));
    let mut finding = Finding::error(Id::HelmNotOwner, message).by(HELM).help(help);
    // The chart's own label on an object that Helm never installed shows that others apply what it renders.
    if !annotations.has(RELEASE_NAME)
        && (labels[MANAGED_BY] == HELM || annotations.has("argocd.argoproj.io/tracking-id"))
    {
        finding.soften();
    }
    Some(finding.related(Place::of(stored, "/metadata/name", "exists already")))
}

/// Helm keeps the manifests and the chart's files in one Secret, as JSON in gzip in base64 (`encodeRelease`,
/// pkg/storage/driver/util.go).
pub(super) fn size(install: &Install, inputs: &[Manifest]) -> Option<Finding> {
    let rendered = install.members.iter().filter(|member| !member.is_from_crds_folder);
    let mut documents: Vec<_> = rendered.map(|member| &inputs[member.input].origin.document).collect();
    documents.dedup_by(|a, b| std::sync::Arc::ptr_eq(a, b));
    let texts = documents.iter().filter_map(|document| document.source.text.get(document.range.clone()));
    let chart = install.release.as_ref().map_or(0, |release| release.chart_bytes);
    let in_base64 = |bytes: usize| bytes.div_ceil(3).saturating_mul(4);
    if in_base64(texts.clone().map(str::len).sum::<usize>() + chart) <= SECRET_BYTES {
        return None;
    }
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(Value::from(texts.collect::<String>()).to_string().as_bytes()).ok()?;
    let bytes = in_base64(packer.finish().ok()?.len() + chart);
    let message = format!("the release takes about {} KiB in Helm's Secret, which holds 1024", bytes >> 10);
    let help = "List large files in .helmignore, move definitions to a subchart or a release of their own, or use Helm's SQL driver.";
    // Go's gzip packs a little differently.
    let mut finding = Finding::error(Id::HelmReleaseTooLarge, message).by(HELM).help(help);
    if bytes < SECRET_BYTES + SECRET_BYTES / 32 {
        finding.doubt();
    }
    (bytes > SECRET_BYTES - SECRET_BYTES / 32).then_some(finding)
}
