//! Kubeflow's PodDefault webhook, which merges presets into the pods that they select (`safeToApplyPodDefaultsOnPod`,
//! components/admission-webhook/main.go in kubeflow/kubeflow).

use std::collections::HashMap;
use std::sync::Arc;

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Endpoint, Failure, MUTATING, Provider, Reply, Webhook};
use podfate_cluster::{Cluster, Defect, KindInfo, Role, redaction};
use podfate_data::go::{Quoted, aggregate};
use podfate_data::{GroupKind, Gvk, Pointer, Selector, Status, Text, Value, map};
use podfate_finding::{Finding, Id, Phase, Place};

use crate::addon::{Addon, Extensions};
use crate::installation::{endpoint_for_all, is_served_at, shows_installation};

const POD_DEFAULT: GroupKind = GroupKind::new("kubeflow.org", "PodDefault");
const WEBHOOKS: [&str; 2] =
    ["poddefaults-webhook-deployment.kubeflow.org", "admission-webhook-deployment.kubeflow.org"];
const ANNOTATIONS: &str = "poddefault.admission.kubeflow.org";

/// A list that is merged by key.
struct Keyed {
    /// Its name in a PodDefault.
    from: &'static str,
    /// Its name in a pod or container.
    to: &'static str,
    key: &'static str,
    /// Its name in the webhook's error messages.
    noun: &'static str,
}

const VOLUMES: Keyed = Keyed { from: "volumes", to: "volumes", key: "name", noun: "volumes" };
const TOLERATIONS: Keyed = Keyed { from: "tolerations", to: "tolerations", key: "key", noun: "tolerations" };
const SECRETS: Keyed = Keyed { from: "imagePullSecrets", to: "imagePullSecrets", key: "name", noun: "imagePullSecret" };
const INIT: Keyed = Keyed { from: "initContainers", to: "initContainers", key: "name", noun: "containers" };
const SIDECARS: Keyed = Keyed { from: "sidecars", to: "containers", key: "name", noun: "containers" };
const ENV: Keyed = Keyed { from: "env", to: "env", key: "name", noun: "env" };
const MOUNTS: Keyed = Keyed { from: "volumeMounts", to: "volumeMounts", key: "name", noun: "volume mounts" };

static KINDS: [KindInfo; 1] =
    [KindInfo::namespaced("kubeflow.org", "PodDefault", Role::Setting, &[Phase::PodRequests])];

pub(crate) struct PodDefaults;

impl Addon for PodDefaults {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        into.webhooks.push(Box::new(Kubeflow::new(cluster)));
    }
}

struct Kubeflow {
    defects: Vec<Defect>,
    presets: Presets,
    is_known: bool,
    runs_unconfigured: bool,
}

/// The PodDefaults of each namespace, by name.
#[derive(Clone)]
struct Presets(Arc<HashMap<Text, Vec<Preset>>>);

struct Preset {
    object: Value,
    selector: Selector,
    /// Decoded as the webhook's Go types decode it.
    spec: Value,
}

impl Kubeflow {
    fn new(cluster: &Cluster) -> Kubeflow {
        let (objects, mut defects) = (cluster.all(&POD_DEFAULT), Vec::new());
        let mut presets: HashMap<Text, Vec<Preset>> = HashMap::new();
        for object in objects {
            match Preset::new(object, cluster) {
                Ok(preset) => presets.entry(object.namespace().into()).or_default().push(preset),
                Err(defect) => defects.push(defect),
            }
        }
        Kubeflow {
            defects,
            presets: Presets(Arc::new(presets)),
            is_known: !objects.is_empty() || cluster.knows_all(&POD_DEFAULT),
            runs_unconfigured: !objects.is_empty()
                && !shows_installation(cluster, "poddefaults.kubeflow.org", &MUTATING),
        }
    }
}

impl Provider for Kubeflow {
    fn defects(&self) -> &[Defect] {
        &self.defects
    }

    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let is_ours = WEBHOOKS.contains(&endpoint.name()) || is_served_at(endpoint, "/apply-poddefault");
        // A webhook with a similar name may be a fork. It is not modelled, and the stock one is not assumed beside it.
        self.runs_unconfigured &= !is_ours && !endpoint.name().replace('-', "").contains("poddefault");
        (is_ours && self.is_known && endpoint.is_mutating()).then(|| Box::new(self.presets.clone()) as _)
    }

    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        let model = || (endpoint_for_all(WEBHOOKS[0], true, Value::Null), Box::new(self.presets.clone()) as _);
        self.runs_unconfigured.then(model).into_iter().collect()
    }
}

impl Preset {
    fn new(object: &Value, cluster: &Cluster) -> Result<Preset, Defect> {
        let given = &object["spec"];
        if given["selector"].as_map().is_none() {
            return Err(Defect::new(object, "/spec/selector", "a PodDefault needs a selector"));
        }
        let selector = Selector::from_value(&given["selector"])
            .map_err(|error| Defect::new(object, "/spec/selector", error.to_string()))?;
        let mut spec = given.clone();
        for (field, _) in given.entries() {
            let Some(holder) = place_in_pod(field) else { continue };
            let decoded = decode_at(&holder, given[field.as_str()].clone(), cluster);
            let at = |inside| Pointer::new("/spec").key(field).join(&inside);
            spec.set(field, decoded.map_err(|(inside, why)| Defect::new(object, at(inside), why))?);
        }
        Ok(Preset { object: object.clone(), selector, spec })
    }

    /// The annotation by which the webhook records that it merged this version of the PodDefault.
    fn annotation(&self) -> (String, Text) {
        (format!("{ANNOTATIONS}/poddefault-{}", self.object.name()), self.object["metadata"]["resourceVersion"].text())
    }

    fn is_merged_into(&self, pod: &Value) -> bool {
        let (key, version) = self.annotation();
        pod.annotations()[&*key].as_str() == Some(&version)
    }
}

/// Where a pod has a field of the same type as this one of a PodDefault.
fn place_in_pod(field: &str) -> Option<Pointer> {
    let holder = match field {
        "sidecars" => return Some("/spec/containers".into()),
        "labels" | "annotations" => "/metadata",
        "env" | "envFrom" | "volumeMounts" | "command" | "args" => "/spec/containers/0",
        "volumes" | "tolerations" | "imagePullSecrets" | "initContainers" => "/spec",
        "serviceAccountName" | "automountServiceAccountToken" => "/spec",
        _ => return None,
    };
    Some(Pointer::new(holder).key(field))
}

/// `value` decoded as the field at `place` in a pod; or the path inside it that cannot be decoded, and why.
fn decode_at(place: &Pointer, value: Value, cluster: &Cluster) -> Result<Value, (Pointer, String)> {
    let wrap = |inner: Value, key: std::borrow::Cow<str>| {
        if key == "0" {
            vec![inner].into()
        } else {
            map! { &*key => inner }
        }
    };
    match podfate_schema::decode(place.tokens().rev().fold(value, wrap), &Gvk::new("v1", "Pod"), cluster.release()) {
        Ok(decoded) => Ok(place.find(&decoded.object).cloned().unwrap_or_default()),
        Err(error) => {
            Err((error.pointer.as_str().strip_prefix(place.as_str()).unwrap_or("").into(), error.explanation))
        }
    }
}

impl Webhook for Presets {
    fn review(&self, request: &Request, pod: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let annotations = pod.annotations();
        let is_exempt =
            annotations[&*format!("{ANNOTATIONS}/exclude")] == "true" || annotations.has("kubernetes.io/config.mirror");
        let candidates = self.0.get(&request.namespace).filter(|_| request.creates_pod() && !is_exempt);
        let presets: Vec<_> =
            candidates.into_iter().flatten().filter(|preset| preset.selector.matches(pod.labels())).collect();
        if presets.is_empty() {
            return Ok(Reply::default());
        }
        // A manifest that was copied from a running pod has the annotations too, and the webhook merges it anew.
        let settings = request.cluster.settings();
        let is_copy =
            |preset: &Preset| request.review.is_none() && !settings.recreates && preset.is_merged_into(request.sent);
        let merged = presets.iter().copied().filter(|preset| preset.is_merged_into(pod) && !is_copy(preset)).collect();
        let mut merge =
            Merge { presets: &presets, merged, is_redacted: settings.redacted, conflicts: Vec::new(), gap: None };
        let change = Change::Object(merge.pod(pod.clone()));
        if merge.conflicts.is_empty() {
            merge.gap.into_iter().for_each(|gap| notes.add(gap));
            return Ok(Reply { change, ..Reply::default() });
        }
        let (errors, findings): (Vec<_>, _) = merge.conflicts.into_iter().unzip();
        let names = presets.iter().map(|preset| preset.object.name()).collect::<Vec<_>>().join(",");
        let (name, errors) = (pod.name(), aggregate(errors));
        let message = format!("conflict occurred while applying poddefaults: {names} on pod: {name} err: {errors}");
        Ok(Reply { denial: Some(Status::new(400, "", message)), findings, ..Reply::default() })
    }
}

/// The merging of the presets that select one pod.
struct Merge<'a> {
    presets: &'a [&'a Preset],
    /// Those that the pod has from an earlier call, as on reinvocation.
    merged: Vec<&'a Preset>,
    /// Whether the pod and the presets may hold a snapshot's markers.
    is_redacted: bool,
    /// Each as the webhook's error message and as a finding.
    conflicts: Vec<(String, Finding)>,
    /// The first comparison that a marker leaves undecided.
    gap: Option<Finding>,
}

impl Merge<'_> {
    fn pod(&mut self, mut pod: Value) -> Value {
        let at = Pointer::new("/spec");
        for list in [VOLUMES, TOLERATIONS, SECRETS] {
            self.list(&list, pod.entry("spec"), &at);
        }
        for (index, container) in pod.entry("spec").items_of_mut("containers").iter_mut().enumerate() {
            let mut sidecars = self.merged.iter().flat_map(|preset| preset.spec[SIDECARS.from].items());
            if !sidecars.any(|sidecar| sidecar["name"] == container["name"]) {
                self.container(container, &at.clone().key("containers").index(index));
            }
        }
        for field in ["annotations", "labels"] {
            self.map(field, pod.entry("metadata"));
        }
        for list in [INIT, SIDECARS] {
            self.list(&list, pod.entry("spec"), &at);
        }
        for preset @ Preset { spec, .. } in self.presets {
            for field in ["automountServiceAccountToken", "serviceAccountName"] {
                if !spec[field].is_empty() {
                    pod.entry("spec").set(field, &spec[field]);
                }
            }
            let (key, version) = preset.annotation();
            pod.entry("metadata").entry("annotations").set(&key, version);
        }
        pod
    }

    fn has_merged(&self, preset: &Preset) -> bool {
        self.merged.iter().any(|merged| std::ptr::eq(*merged, preset))
    }

    /// Whether an entry of the preset's `field` and the pod's entry with its key are known to differ.
    fn differ(&mut self, preset: &Preset, field: &str, ours: &Value, theirs: &Value) -> bool {
        if !self.is_redacted || !redaction::hides_equality(ours, theirs) {
            return ours != theirs;
        }
        if self.gap.is_none() && !self.has_merged(preset) {
            let name = preset.object.name();
            let message = format!("PodDefault {name} may conflict with the pod's {field}: {}", redaction::WHY);
            let place = Place::of(&preset.object, Pointer::new("/spec").key(field), "");
            let help = format!("If you know that the two are equal, pass --assume-pass {name}.");
            self.gap = Some(Finding::gap(Id::PolicyNotEvaluated, message).by(name).placed(place).help(help));
        }
        false
    }

    fn container(&mut self, container: &mut Value, at: &Pointer) {
        self.list(&ENV, container, at);
        self.list(&MOUNTS, container, at);
        for preset @ Preset { spec, .. } in self.presets {
            for source in spec["envFrom"].items() {
                if !self.has_merged(preset) || !container["envFrom"].items().contains(source) {
                    container.entry("envFrom").push(source);
                }
            }
            for field in ["command", "args"] {
                if spec.has(field) && container["name"] != "istio-proxy" {
                    container.set_default(field, &spec[field]);
                }
            }
        }
    }

    fn list(&mut self, list: &Keyed, holder: &mut Value, at: &Pointer) {
        for preset in self.presets {
            for (index, item) in preset.spec[list.from].items().iter().enumerate() {
                // Mounts must agree by path as well as by name.
                let keys = [Some((list.key, "")), (list.to == MOUNTS.to).then_some(("mountPath", "mount path "))];
                let mut is_new = true;
                for (key, prefix) in keys.into_iter().flatten() {
                    let present = holder[list.to].items();
                    let Some(found) = present.iter().rposition(|other| other[key].str() == item[key].str()) else {
                        continue;
                    };
                    is_new &= key != list.key;
                    let (theirs, subject) = (&holder[list.to][found], format!("{prefix}{}", item[key].str()));
                    // The API server and other webhooks have since filled in a container that the preset added.
                    let is_own = list.noun == SIDECARS.noun && self.has_merged(preset);
                    if !is_own && self.differ(preset, list.from, item, theirs) {
                        let (noun, name) = (list.noun, preset.object.name());
                        let error = format!(
                            "merging {noun} for {name} has a conflict on {subject}: \n{item}\ndoes not match\n{theirs}\n in container"
                        );
                        let places =
                            (at.clone().key(list.to).index(found), Pointer::new("/spec").key(list.from).index(index));
                        self.conflicts.push((error, conflict(preset, &format!("{subject} in {}", list.to), places)));
                    }
                }
                if is_new {
                    holder.entry(list.to).push(item);
                }
            }
        }
    }

    fn map(&mut self, field: &str, metadata: &mut Value) {
        for preset in self.presets {
            for (key, value) in preset.spec[field].entries() {
                match metadata[field].get(key) {
                    None => metadata.entry(field).set(key, value),
                    Some(theirs) if !self.differ(preset, field, value, theirs) => {}
                    Some(theirs) => {
                        let (ours, theirs) = (Quoted(value.str()), Quoted(theirs.str()));
                        let error =
                            format!("merging has conflict on {key}: \n{ours}\ndoes not match\n{theirs}\n in pod");
                        let places = ["/metadata", "/spec"].map(|root| Pointer::new(root).key(field).key(key));
                        self.conflicts.push((error, conflict(preset, &format!("{key} in {field}"), places.into())));
                    }
                }
            }
        }
    }
}

fn conflict(preset: &Preset, subject: &str, (in_pod, in_preset): (Pointer, Pointer)) -> Finding {
    let name = preset.object.name();
    Finding::error(
        Id::WebhookDenied,
        format!("PodDefault {name} sets {subject}, which the pod or an earlier PodDefault sets otherwise"),
    )
    .at(in_pod, "")
    .related(Place::of(&preset.object, in_preset, "conflicts"))
    .help(format!("Make the two equal, remove one, or take off the label by which {name} selects the pod."))
}
