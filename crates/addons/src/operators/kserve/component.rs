//! The pod of a predictor, transformer or explainer (pkg/controller/v1beta1/inferenceservice/components).

use podfate_cluster::Cluster;
use podfate_data::{Pointer, Value, map, pod};
use podfate_finding::Place;
use podfate_workload::Origin;

use super::settings::Settings;
use super::{AUTOSCALER, LABEL, MAIN, TRANSFORMER, pod as injected, runtime};
use crate::config_maps::Followed;
use crate::operators::outcome::{depends_on, field, refusal};
use crate::operators::overlay::{Brackets, item, merged, only, without};

/// The fields of a component that are not those of a pod.
pub(super) const OWN_FIELDS: [&str; 22] = [
    "annotations",
    "art",
    "autoScaling",
    "batcher",
    "canaryTrafficPercent",
    "containerConcurrency",
    "deploymentStrategy",
    "labels",
    "logger",
    "maxReplicas",
    "minReplicas",
    "model",
    "name",
    "pipelineParallelSize",
    "scaleMetric",
    "scaleMetricType",
    "scaleTarget",
    "storageContainerName",
    "storageUris",
    "tensorParallelSize",
    "timeout",
    "workerSpec",
];
/// The fields of a model or an explainer that are not those of a container.
const MODEL_FIELDS: [&str; 9] = [
    "confidential",
    "config",
    "modelFormat",
    "protocolVersion",
    "runtime",
    "runtimeVersion",
    "storage",
    "storageUri",
    "type",
];
/// What a runtime gives a pod, beside containers.
pub(super) const RUNTIME_FIELDS: [&str; 6] =
    ["affinity", "imagePullSecrets", "nodeSelector", "schedulerName", "tolerations", "volumes"];
const NOT_PASSED_ON: [&str; 5] = [
    "autoscaling.knative.dev/max-scale",
    "autoscaling.knative.dev/min-scale",
    injected::SOURCE,
    "kubectl.kubernetes.io/last-applied-configuration",
    "modelFormat",
];

#[derive(Clone)]
pub(super) struct Component {
    /// The name of its Deployment or Knative Service.
    pub(super) name: String,
    /// Its place in the InferenceService, and what stands there.
    pub(super) path: String,
    pub(super) given: Value,
    /// Null for a component that brings its own containers.
    pub(super) runtime: Value,
    pub(super) metadata: Value,
    pub(super) spec: Value,
    pub(super) replicas: i64,
    /// Their parts are those of a pod template.
    pub(super) origins: Vec<Origin>,
}

pub(super) fn origin(part: &str, holder: Option<&Value>, path: &str) -> Origin {
    Origin { part: part.into(), holder: holder.cloned(), path: path.into() }
}

/// A runtime's container under the InferenceService's. Their arguments add up.
pub(super) fn merged_container(of_runtime: &Value, given: &Value) -> Value {
    let mut container = merged(of_runtime, given);
    container.set("name", &of_runtime["name"]);
    container.set("args", [of_runtime["args"].items(), given["args"].items()].concat());
    container
}

/// The `storageUri` of a component, which one with its own container gives in a variable.
pub(super) fn storage_uri(given: &Value) -> Option<&str> {
    let container = item(&given["containers"], MAIN).map_or(Value::null(), |(_, container)| container);
    let variable = item(&container["env"], "STORAGE_URI").map(|(_, variable)| variable["value"].str());
    given["model"]["storageUri"].as_str().or(given["art"]["storageUri"].as_str()).or(variable)
}

impl Component {
    pub(super) fn of(cluster: &Cluster, settings: &Settings, service: &Value, role: &str) -> Followed<Component> {
        let (given, path) = (&service["spec"][role], format!("/spec/{role}"));
        let infix = given["name"].as_str().filter(|_| role == "predictor").map(|name| format!("-{name}"));
        let mut component = Component {
            name: format!("{}{}-{role}", service.name(), infix.unwrap_or_default()),
            given: given.clone(),
            runtime: Value::Null,
            metadata: map! {},
            spec: without(given, &OWN_FIELDS),
            replicas: given["minReplicas"].as_int().unwrap_or(1),
            origins: Vec::new(),
            path,
        };
        if given.has("model") {
            component.runtime = runtime::of(cluster, service)?;
            component.take_runtime(service)?;
        } else if given.has("art") {
            let (art, mut container) =
                (&settings.document("explainers")?["art"], without(&given["art"], &MODEL_FIELDS));
            let version = given["art"]["runtimeVersion"].as_str().unwrap_or(art["defaultImageVersion"].str());
            container.set_default("image", format!("{}:{version}", art["image"].str()));
            container.set("name", MAIN);
            component.spec.set("containers", vec![container]);
            component.origins.push(origin("/spec/containers/0", None, "/spec/explainer/art"));
        } else if given["containers"].is_empty() {
            return Err(depends_on(
                field(component.path.as_str()),
                format!("a {role} of a sort that podfate does not know"),
            ));
        }
        for container in component.spec.items_of_mut("containers") {
            container.entry("env").push(map! { "name" => "INFERENCE_SERVICE_NAME", "value" => service.name() });
        }
        component.origins.extend([origin("/spec", None, &component.path), origin("/metadata", None, "/metadata")]);
        component.describe(settings, service, role)?;
        component.ask_for_model(cluster, settings, service)?;
        // Only a Deployment that nothing scales can have no pod.
        if component.metadata["annotations"][AUTOSCALER] != "none" {
            component.replicas = component.replicas.max(1);
        }
        Ok(component)
    }

    /// Lays the predictor over its runtime (`buildPodSpec`).
    fn take_runtime(&mut self, service: &Value) -> Followed<()> {
        let (runtime, given) = (self.runtime.clone(), self.given.clone());
        let (spec, model) = (&runtime["spec"], without(&given["model"], &MODEL_FIELDS));
        let Some((index, of_runtime)) = item(&spec["containers"], MAIN) else {
            let why = format!("failed to find {MAIN} in ServingRuntime containers");
            return Err(refusal(Place::of(&runtime, "/spec/containers", ""), why));
        };
        let mut main = merged_container(of_runtime, &model);
        main.set("image", image(&runtime, &main, given["model"]["runtimeVersion"].as_str()));
        let inherited = |of_runtime: &Value, given: &Value| {
            let fields = of_runtime.entries().iter().map(|(key, _)| key.clone());
            Vec::from_iter(fields.filter(|key| !given.has(key)))
        };
        for key in inherited(of_runtime, &model) {
            let path = format!("/spec/containers/{index}/{key}");
            self.origins.push(origin(&format!("/spec/containers/0/{key}"), Some(&runtime), &path));
        }
        self.origins.push(origin("/spec/containers/0", None, "/spec/predictor/model"));
        let mut containers = vec![with_placeholders(service, &main, &runtime)?];

        let transformers = [spec, &given].map(|holder| item(&holder["containers"], TRANSFORMER).map(|(_, it)| it));
        let transformer = match transformers {
            [Some(of_runtime), Some(given)] => Some(merged_container(of_runtime, given)),
            [of_runtime, given] => of_runtime.or(given).cloned(),
        };
        containers.extend(transformer.map(|it| with_placeholders(service, &it, &runtime)).transpose()?);
        let others =
            spec["containers"].items().iter().filter(|it| it["name"] != MAIN).chain(given["containers"].items());
        containers.extend(others.filter(|container| container["name"] != TRANSFORMER).cloned());
        for (position, container) in containers.iter().enumerate().skip(1) {
            let (part, name) = (format!("/spec/containers/{position}"), container["name"].str());
            self.origins.extend(match (item(&given["containers"], name), item(&spec["containers"], name)) {
                (Some((index, _)), _) => Some(origin(&part, None, &format!("/spec/predictor/containers/{index}"))),
                (None, found) => {
                    found.map(|(index, _)| origin(&part, Some(&runtime), &format!("/spec/containers/{index}")))
                }
            });
        }
        let base = only(spec, &RUNTIME_FIELDS);
        for path in inherited(&base, &given).iter().map(|key| format!("/spec/{key}")) {
            self.origins.push(origin(&path, Some(&runtime), &path));
        }
        self.spec = merged(&base, &self.spec);
        self.spec.set("containers", containers);
        Ok(())
    }

    /// Gives it the labels and annotations of its runtime, its service and itself.
    fn describe(&mut self, settings: &Settings, service: &Value, role: &str) -> Followed<()> {
        let layers = [&self.runtime["spec"], &service["metadata"], &self.given];
        let layers = layers.map(|layer| only(layer, &["annotations", "labels"]));
        let mut metadata = layers.iter().fold(map! { "annotations" => map! {} }, |base, layer| merged(&base, layer));
        let configured = settings.document("inferenceService")?["serviceAnnotationDisallowedList"].clone();
        let dropped = if configured.is_null() { NOT_PASSED_ON.to_vec() } else { configured.strs().collect() };
        metadata.set("annotations", without(&metadata["annotations"], &dropped));
        metadata.entry("labels").set(LABEL, service.name());
        metadata.entry("labels").set("component", role);
        for (key, annotation) in [("logger", injected::LOGGER), ("batcher", injected::BATCHER)] {
            if self.given.has(key) {
                metadata.entry("annotations").set(annotation, "true");
            }
        }
        self.metadata = metadata;
        Ok(())
    }

    /// Leaves the annotations by which the pod webhook brings the model. Several models are mounted here.
    fn ask_for_model(&mut self, cluster: &Cluster, settings: &Settings, service: &Value) -> Followed<()> {
        let (given, at) = (self.given.clone(), field(self.path.as_str()));
        let (storage, several) = (&given["model"]["storage"], given["storageUris"].items());
        let annotations = self.metadata.entry("annotations");
        if let Some(uri) = storage_uri(&given) {
            let at = if given.has("model") { field("/spec/predictor/model/storageUri") } else { at.clone() };
            if storage.has("path") {
                return Err(refusal(at, "must provide only one of storageUri and storage.path"));
            }
            injected::check_uri(cluster, uri, at.clone())?;
            let is_cached = settings.document("localModel")?["enabled"].is_true();
            if is_cached && !service.annotations().has("serving.kserve.io/disable-localmodel") {
                return Err(depends_on(at, "whether a LocalModelCache holds the model, which podfate does not follow"));
            }
            annotations.set(injected::SOURCE, uri);
        } else if let Some(path) = storage["path"].as_str() {
            annotations.set(injected::SOURCE, format!("<scheme-placeholder>://{}", path.trim_start_matches('/')));
        }
        for (value, key) in
            [(&storage["key"], injected::STORAGE_KEY), (&given["storageContainerName"], injected::CONTAINER)]
        {
            value.as_str().into_iter().for_each(|value| annotations.set(key, value));
        }
        let pulls_models = match given["containers"].items().first() {
            Some(first) => item(&first["env"], "MULTI_MODEL_SERVER").is_some_and(|(_, it)| it["value"] == "true"),
            None => {
                let has_model = annotations.has(injected::SOURCE) || !storage.is_null() || !several.is_empty();
                !has_model && given["model"]["modelFormat"]["name"] != "huggingface"
            }
        };
        if pulls_models && self.path == "/spec/predictor" {
            annotations.set(injected::PULLS_MODELS, "true");
        }
        if several.is_empty() {
            return Ok(());
        }
        if several.iter().any(|source| source["uri"].str().starts_with("oci")) {
            return Err(depends_on(at, "OCI images among its storageUris, which podfate does not follow"));
        }
        let sources = several.iter().map(|it| (it["uri"].str(), it["mountPath"].as_str().unwrap_or(injected::MODELS)));
        injected::mount_several(
            cluster,
            settings,
            &self.metadata["annotations"],
            &mut self.spec,
            &Vec::from_iter(sources),
        )
    }
}

/// Fills in Go's template actions, which read the InferenceService's metadata.
fn with_placeholders(service: &Value, container: &Value, runtime: &Value) -> Followed<Value> {
    let lookup = |action: &str| {
        let value = match action.strip_prefix('.')?.split_once('.') {
            Some(("Labels", key)) => &service.labels()[key],
            Some(("Annotations", key)) => &service.annotations()[key],
            None if action == ".Name" => &service["metadata"]["name"],
            None if action == ".Namespace" => &service["metadata"]["namespace"],
            _ => return None,
        };
        Some(value.as_str().unwrap_or("<no value>").to_owned())
    };
    let filled = Brackets("{{", "}}").fill(container, &lookup);
    fn has_action(value: &Value) -> bool {
        value.str().contains("{{")
            || value.items().iter().any(has_action)
            || value.entries().iter().any(|it| has_action(&it.1))
    }
    if !has_action(&filled) {
        return Ok(filled);
    }
    let is_own = pod::containers(&runtime["spec"]).any(|it| has_action(&Brackets("{{", "}}").fill(it.fields, &lookup)));
    let place =
        if is_own { Place::of(runtime, Pointer::new("/spec/containers"), "") } else { field("/spec/predictor") };
    Err(depends_on(place, "a Go template in a container, which podfate does not evaluate"))
}

/// The image with the tag that the model asks for, or that of the server's build for GPUs (`UpdateImageTag`).
fn image(runtime: &Value, container: &Value, version: Option<&str>) -> String {
    let image = container["image"].str();
    let (name, tag) = image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((image, ""));
    let server = runtime.annotations()["serving.kserve.io/server-type"].as_str();
    let server = server.or(runtime.name().strip_prefix("kserve-")).unwrap_or_default();
    let is_gpu = |name: &str| name == "nvidia.com/gpu" || name.starts_with("nvidia.com/mig");
    let has_gpu = container["resources"]["limits"].entries().iter().any(|(name, _)| is_gpu(name));
    match (version, server) {
        _ if image.is_empty() || image.contains("@sha256:") => image.into(),
        (Some(version), _) => format!("{name}:{version}"),
        _ if tag.is_empty() => image.into(),
        (_, "huggingfaceserver" | "tensorflow-serving" | "torchserve") if has_gpu && !tag.ends_with("-gpu") => {
            format!("{image}-gpu")
        }
        (_, "vllmserver") if !has_gpu && !name.ends_with("-cpu") => format!("{name}-cpu:{tag}"),
        _ => image.into(),
    }
}
