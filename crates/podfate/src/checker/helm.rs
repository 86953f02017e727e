//! What Helm itself refuses, before the API server sees any of the release.

use std::collections::HashSet;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use podfate_cluster::{NAMESPACE, key, redaction};
use podfate_data::{ObjectKey, Value};
use podfate_finding::{Finding, Id, Place};

use super::Checker;
use super::install::{HELM_HOOK, Install};
use crate::input::{Installer, Manifest, Release, is_helm_3};

const HELM: &str = "Helm";
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
const INSTANCE: &str = "app.kubernetes.io/instance";
const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
/// What `helm template` calls a release that is given no name.
const UNNAMED: &str = "release-name";
/// A Secret's data (`MaxSecretSize`, k8s.io/api/core/v1/types.go).
const SECRET_BYTES: usize = 1 << 20;
/// The name by which `--assume-pass` vouches that a piped release fits that.
const FITS: &str = "release-size";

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
    if install.release.as_ref().is_some_and(|release| release.takes_ownership) {
        return None;
    }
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
        "To adopt it, pass --take-ownership to Helm and podfate, or give it the label {MANAGED_BY}={HELM} and the annotations \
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

/// What Helm says of the release as a whole, each with the input that shows it.
pub(super) fn faults(checker: &Checker, install: &Install, inputs: &[Manifest]) -> Vec<(usize, Finding)> {
    let too_large = size(install, inputs).map(|finding| checker.engine.options().flags.assume_pass.apply(finding));
    let too_large = install.members.first().map(|first| first.input).zip(too_large);
    let mut faults = repeats(checker, install, inputs);
    faults.extend(own_namespace(checker, install, inputs).into_iter().chain(too_large));
    faults
}

/// Helm stores the release in its namespace before it sends any template (`Install.RunWithContext`, pkg/action/install.go).
fn own_namespace(checker: &Checker, install: &Install, inputs: &[Manifest]) -> Option<(usize, Finding)> {
    let release = install.release.as_ref().filter(|release| !release.creates_namespace)?;
    let name = if release.namespace.is_empty() { &*checker.engine.settings().namespace } else { &release.namespace };
    let is_it = |manifest: &Manifest| manifest.object["kind"] == "Namespace" && manifest.object.name() == name;
    let input = install.members.iter().find(|member| is_it(&inputs[member.input]))?.input;
    let is_of_another = |manifest: &Manifest| is_it(manifest) && manifest.release != install.release;
    if checker.engine.before_inputs(&key(&NAMESPACE, "", name)).is_some()
        || is_upgrade(checker, install, inputs)
        || inputs.iter().any(is_of_another)
    {
        return None;
    }
    let message = format!("a first install fails, since Helm stores the release in {name} before it creates this");
    let help = "Pass --create-namespace to Helm and podfate, and take the Namespace out of the chart.";
    let mut finding = Finding::error(Id::HelmFails, message).by(HELM).at("/metadata/name", "").help(help);
    if !checker.engine.knows_all_in(&NAMESPACE, name) {
        finding.soften();
    }
    Some((input, finding))
}

/// Helm 3 creates each new object, so the second of two alike exists already (`Install.performInstall`,
/// pkg/action/install.go, and `Client.Update`, pkg/kube/client.go). Helm 4 applies them, and the last one wins.
fn repeats(checker: &Checker, install: &Install, inputs: &[Manifest]) -> Vec<(usize, Finding)> {
    let mut seen = HashSet::new();
    let templates = install.members.iter().filter(|member| !member.is_from_crds_folder).map(|member| member.input);
    let is_repeat = |input: &usize| {
        let object = &inputs[*input].object;
        !object.annotations().has(HELM_HOOK) && !object.name().is_empty() && !seen.insert(checker.key_of(object))
    };
    let repeats: Vec<_> = templates.filter(is_repeat).collect();
    // Only a HelmRelease names where it is stored, and Flux has a Helm of its own.
    let is_by_hand = |release: &Release| release.installer == Installer::Helm && release.storage_namespace.is_empty();
    let refuses_new_ones = !repeats.is_empty()
        && install.release.as_deref().is_some_and(is_by_hand)
        && (!checker.stored.is_empty() || !is_upgrade(checker, install, inputs))
        && is_helm_3();
    let fault = |input: usize| {
        let message = "the chart renders this twice, which Helm 3 refuses as existing already";
        let help = "Remove one, or give it another name. Helm 4 keeps the last.";
        let mut finding = Finding::error(Id::HelmFails, message).by(HELM).at("/metadata/name", "").help(help);
        if !refuses_new_ones || checker.earlier(&checker.key_of(&inputs[input].object)).is_some() {
            finding.soften();
        }
        (input, finding)
    };
    repeats.into_iter().map(fault).collect()
}

/// Helm keeps the manifests and the chart's files in one Secret, as JSON in gzip in base64 (`encodeRelease`,
/// pkg/storage/driver/util.go).
fn size(install: &Install, inputs: &[Manifest]) -> Option<Finding> {
    let rendered = install.members.iter().filter(|member| !member.is_from_crds_folder);
    let texts = texts_of(rendered.map(|member| &inputs[member.input]));
    let chart = install.release.as_ref().map_or(0, |release| release.chart_bytes);
    let unseen = if install.release.is_none() { like_chart_files(install, inputs) } else { Vec::new() };
    let length = |texts: &[&str]| texts.iter().map(|text| text.len()).sum::<usize>();
    let in_base64 = |bytes: usize| bytes.div_ceil(3).saturating_mul(4);
    if in_base64(length(&texts) + chart + in_base64(length(&unseen))) <= SECRET_BYTES {
        return None;
    }
    let bytes = in_base64(packed(&Value::from(texts.concat()).to_string())? + chart);
    let message = format!("the release takes about {} KiB in Helm's Secret, which holds 1024", bytes >> 10);
    // Go's gzip packs a little differently.
    let margin = SECRET_BYTES / 32;
    if bytes <= SECRET_BYTES - margin {
        let files = in_base64(packed(&BASE64_STANDARD.encode(unseen.concat()))?);
        let gap = Finding::gap(Id::HelmReleaseTooLarge, format!("{message}, before the chart's own files are added"))
            .by(HELM)
            .help(format!("Give podfate the chart in place of its output, or pass --assume-pass {FITS}."))
            .waived_by(FITS, "the chart's files fit into Helm's Secret");
        return (bytes + files > SECRET_BYTES).then_some(gap);
    }
    let help = "List large files in .helmignore, move definitions to a subchart or a release of their own, or use Helm's SQL driver.";
    let mut finding = Finding::error(Id::HelmReleaseTooLarge, message).by(HELM).help(help);
    if bytes < SECRET_BYTES + margin {
        finding.doubt();
    }
    Some(finding)
}

/// What piped output shows of the files that Helm stores, in base64: the chart's own, and none of its subcharts'.
fn like_chart_files<'a>(install: &Install, inputs: &'a [Manifest]) -> Vec<&'a str> {
    // The later documents of a file in crds/ name no template.
    let mut is_own = false;
    texts_of(install.members.iter().map(|member| &inputs[member.input]).filter(|manifest| {
        is_own = manifest.origin.template().map_or(is_own, |path| path.split('/').nth(1) != Some("charts"));
        is_own
    }))
}

fn texts_of<'a>(manifests: impl Iterator<Item = &'a Manifest>) -> Vec<&'a str> {
    let mut documents: Vec<_> = manifests.map(|manifest| &manifest.origin.document).collect();
    documents.dedup_by(|a, b| std::sync::Arc::ptr_eq(a, b));
    documents.into_iter().filter_map(|document| document.source.text.get(document.range.clone())).collect()
}

/// The length of `text` in gzip.
fn packed(text: &str) -> Option<usize> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(text.as_bytes()).ok()?;
    Some(packer.finish().ok()?.len())
}
