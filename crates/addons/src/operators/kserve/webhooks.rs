//! The webhooks on InferenceServices (pkg/apis/serving/v1beta1) and on runtimes (pkg/webhook/admission/servingruntime).
//! Each stops at the first fault.

use podfate_data::go::Quoted;
use podfate_data::{Value, map, pod};
use podfate_workload::child::set_annotation;

use super::component::storage_uri;
use super::multi_node::gpu_names;
use super::settings::{MODE, Mode, Settings};
use super::{AUTOSCALER, GROUP, MAIN, ROLES, SERVICES, TRANSFORMER, runtime};
use crate::config_maps::Followed;
use crate::operators::overlay::{item, merged, respell_amounts};
use crate::operators::{Hook, Review, Wording};

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("inferenceservice.kserve-webhook-server.defaulter", "", SERVICES, default),
    Hook::defaulting(super::pod::WEBHOOK, "/mutate-pods", &[("", "Pod")], super::pod::default),
    Hook::validating("inferenceservice.kserve-webhook-server.validator", "", SERVICES, Wording::Aggregate, validate),
    of_runtime("servingruntime.kserve-webhook-server.validator", &[(GROUP, "ServingRuntime")]),
    of_runtime("clusterservingruntime.kserve-webhook-server.validator", &[(GROUP, "ClusterServingRuntime")]),
];

const fn of_runtime(name: &'static str, kinds: &'static [(&'static str, &'static str)]) -> Hook {
    Hook::validating(name, "", kinds, Wording::Aggregate, |review, runtime| {
        let outcome = check_runtime(review, runtime);
        report(review, outcome);
    })
}

/// The older fields for a model, each named after its format.
const FORMATS: [&str; 10] =
    ["sklearn", "tensorflow", "xgboost", "pytorch", "triton", "onnx", "huggingface", "pmml", "lightgbm", "paddle"];
const SIZES: [(&str, &str, &str); 2] = [
    ("pipelineParallelSize", "PipelineParallelSize", "PIPELINE_PARALLEL_SIZE"),
    ("tensorParallelSize", "TensorParallelSize", "TENSOR_PARALLEL_SIZE"),
];

/// The field at fault, and the message.
type Checked = Result<(), (String, String)>;

fn refuse_if(is_wrong: bool, field: &str, message: impl Into<String>) -> Checked {
    if is_wrong { Err((field.into(), message.into())) } else { Ok(()) }
}

fn report(review: &mut Review, outcome: Checked) {
    if let Err((field, message)) = outcome {
        review.refuse(&field, message);
    }
}

fn default(review: &mut Review, service: &mut Value) {
    respell_amounts(service);
    if let Err(finding) = Settings::of(review.cluster).and_then(|settings| set_defaults(&settings, service)) {
        review.add(*finding);
    }
}

fn set_defaults(settings: &Settings, service: &mut Value) -> Followed<()> {
    let mode = match service.annotations().get(MODE) {
        Some(name) => Mode::named(name.str()),
        None => settings.default_mode()?.filter(|mode| *mode != Mode::Knative),
    };
    mode.into_iter().for_each(|mode| set_annotation(service, MODE, mode.name()));
    if mode != Some(Mode::ModelMesh) && service["spec"].has("predictor") {
        let predictor = service.entry("spec").entry("predictor");
        if let Some((format, given)) = FORMATS.iter().find_map(|format| Some((*format, predictor.remove(format)?))) {
            predictor.set("model", merged(&map! { "modelFormat" => map! { "name" => format } }, &given));
            if matches!(format, "huggingface" | "onnx") {
                predictor.entry("model").set_default("protocolVersion", "v2");
            }
        }
        let format = predictor["model"]["modelFormat"]["name"].text();
        if matches!(format.as_str(), "triton" | "vLLM") {
            predictor.entry("model").set_default("protocolVersion", "v2");
        }
        if !format.is_empty() {
            service.entry("metadata").entry("annotations").set_default("modelFormat", format);
        }
    }
    let resources = settings.resources("inferenceService", &settings.document("inferenceService")?["resource"])?;
    let security = settings.document("security")?;
    for role in ROLES {
        let Some(component) = service.entry("spec").get_mut(role) else { continue };
        // A missing setting is false too, but then the cluster's file is likely an excerpt.
        if !security.is_null() && !security["autoMountServiceAccountToken"].is_true() {
            component.set_default("automountServiceAccountToken", false);
        }
        if component.has("model") || implementations(component) != 1 {
            continue;
        }
        let keeps_name = role == "predictor" && component["containers"].items().len() > 1;
        let holder = if component.has("art") {
            component.get_mut("art")
        } else {
            component.items_of_mut("containers").first_mut()
        };
        if let Some(container) = holder {
            if !keeps_name || container["name"].is_empty() {
                container.set("name", MAIN);
            }
            container.set("resources", merged(&resources, &container["resources"]));
        }
    }
    Ok(())
}

fn implementations(component: &Value) -> usize {
    let named = FORMATS.iter().chain(&["model", "art"]).filter(|field| component.has(field)).count();
    let has_own = item(&component["containers"], MAIN).is_some() || named == 0 && !component["containers"].is_empty();
    named + usize::from(has_own)
}

fn validate(review: &mut Review, service: &Value) {
    let outcome = review.old.map_or(Ok(()), |old| check_update(service, old)).and_then(|()| check(service));
    report(review, outcome);
    for role in ROLES {
        let component = &service["spec"][role];
        if component.has("autoScaling") || component["model"]["confidential"]["enabled"].is_true() {
            review.depends_on(&format!("spec.{role}"), "KServe", "its checks of autoScaling and confidential");
        }
    }
}

fn check_update(service: &Value, old: &Value) -> Checked {
    let (new, former) = (service.annotations()[MODE].str(), Mode::named(old["status"]["deploymentMode"].str()));
    let former = former.map_or(new, |mode| mode.name());
    let message = format!("update rejected: deploymentMode cannot be changed from '{former}' to '{new}'");
    refuse_if(!new.is_empty() && new != former, "metadata.annotations", message)?;
    let (new, former) = (&service["spec"]["predictor"], &old["spec"]["predictor"]);
    let is_only_renamed = new["name"] != former["name"] && storage_uri(new) == storage_uri(former);
    refuse_if(is_only_renamed, "spec.predictor.name", "predictor.name change requires a model change (e.g. storageUri)")
}

fn check(service: &Value) -> Checked {
    let (name, annotations, predictor) = (service.name(), service.annotations(), &service["spec"]["predictor"]);
    let invalid = |why: &str| format!("the InferenceService {} is invalid: {why}", Quoted(name));
    let why = "a InferenceService name must consist of lower case alphanumeric characters or '-', and must start with \
               alphabetical character. (e.g. \"my-name\" or \"abc-123\", regex used for validation is \
               '[a-z]([-a-z0-9]*[a-z0-9])?')";
    refuse_if(
        name.contains('.') || !name.starts_with(|c: char| c.is_ascii_lowercase()),
        "metadata.name",
        invalid(why),
    )?;
    if let Some(class) = annotations[AUTOSCALER].as_str() {
        let message = format!("[{class}] is not a supported autoscaler class type");
        refuse_if(!matches!(class, "external" | "hpa" | "keda" | "none"), "metadata.annotations", message)?;
    }
    for role in ROLES {
        blocked_variable(&service["spec"][role]).map_err(|why| (format!("spec.{role}"), invalid(&why)))?;
    }
    if predictor.has("workerSpec") {
        check_workers(service).map_err(|(field, why)| (field, invalid(&why)))?;
    }
    let transformer = item(&predictor["containers"], TRANSFORMER);
    let has_uri = transformer.is_some_and(|(_, container)| item(&container["env"], "STORAGE_URI").is_some());
    refuse_if(has_uri, "spec.predictor.containers", "storage uri should not be specified in transformer container")?;
    let message = "the 'name' field is not allowed in standard predictor";
    refuse_if(!predictor["model"]["name"].is_empty(), "spec.predictor.model.name", message)?;
    let roles = ROLES.into_iter().filter(|role| *role == "predictor" || service["spec"].has(role));
    roles.clone().try_for_each(|role| check_sources(&service["spec"][role], &format!("spec.{role}.storageUris")))?;
    roles.into_iter().try_for_each(|role| check_component(&service["spec"][role], role, annotations))
}

/// `holder` has a pod's containers, and may have those of a model and of workers.
fn blocked_variable(holder: &Value) -> Result<(), String> {
    let listed =
        pod::containers(holder).chain(pod::containers(&holder["workerSpec"])).map(|container| container.fields);
    match listed.chain([&holder["model"], &holder["art"]]).find(|it| item(&it["env"], "PYTHONPATH").is_some()) {
        Some(it) => Err(format!(
            "setting PYTHONPATH in container {} is not allowed for security reasons",
            Quoted(it["name"].str())
        )),
        None => Ok(()),
    }
}

fn has_unknown_gpu(container: &Value, annotations: &Value) -> bool {
    let mut names = ["limits", "requests"].into_iter().flat_map(|side| container["resources"][side].entries());
    let is_usual = |name: &str| matches!(name, "cpu" | "ephemeral-storage" | "memory" | "storage");
    names.any(|(name, _)| !is_usual(name) && !gpu_names(annotations).iter().any(|known| known == name.as_str()))
}

fn check_workers(service: &Value) -> Checked {
    let (annotations, predictor, field) =
        (service.annotations(), &service["spec"]["predictor"], "spec.predictor.workerSpec");
    let (model, workers) = (&predictor["model"], &predictor["workerSpec"]);
    let unknown_gpu = "Unknown GPU resource type. Set 'serving.kserve.io/gpu-resource-types' annotation to use custom \
                       gpu resource type";
    let message = "setting multiple containers in workerSpec is not allowed";
    refuse_if(workers["containers"].items().len() > 1, field, message)?;
    if !model.is_null() {
        for (_, _, variable) in SIZES {
            let message = format!("setting {variable} in environment variables is not allowed");
            refuse_if(item(&model["env"], variable).is_some(), "spec.predictor.model.env", message)?;
        }
        refuse_if(has_unknown_gpu(model, annotations), "spec.predictor.model.resources", unknown_gpu)?;
        let (uri, scheme) =
            ("spec.predictor.model.storageUri", model["storageUri"].str().split("://").next().unwrap_or_default());
        refuse_if(!model.has("storageUri"), uri, "StorageURI must be set for multinode enabled")?;
        let message = format!("Multinode only supports 'pvc' and 'oci' Storage Protocol({scheme})");
        refuse_if(!matches!(scheme, "oci" | "pvc"), uri, message)?;
        let class = annotations[AUTOSCALER].str();
        refuse_if(
            class != "none",
            "metadata.annotations",
            format!("Multinode only supports 'none' autoscaler({class})"),
        )?;
    }
    for (key, name, _) in SIZES {
        let size = workers[key].as_int().unwrap_or(1);
        refuse_if(size < 1, &format!("{field}.{key}"), format!("WorkerSpec.{name} cannot be less than 1({size})"))?;
    }
    refuse_if(has_unknown_gpu(&workers["containers"][0], annotations), field, unknown_gpu)
}

fn check_sources(component: &Value, field: &str) -> Checked {
    let message = "Setting both StorageURI and StorageURIs is not supported.";
    refuse_if(component.has("storageUris") && storage_uri(component).is_some(), field, message)?;
    let mut downloads = Vec::new();
    for source in component["storageUris"].items() {
        let path = source["mountPath"].as_str().unwrap_or(super::pod::MODELS);
        refuse_if(source["uri"].is_empty(), field, "storage URI cannot be empty")?;
        refuse_if(path == "/", field, "storage path cannot be empty")?;
        refuse_if(!path.starts_with('/'), field, format!("storage path must be absolute: {path}"))?;
        refuse_if(
            path.contains(".."),
            field,
            format!("storage path cannot contain '..' for security reasons: {path}"),
        )?;
        downloads.extend((!source["uri"].str().starts_with("pvc://")).then_some(path));
    }
    let message = format!(
        "storage paths must have a common parent directory. Current paths: [{}] have no common parent beyond root",
        downloads.join(" ")
    );
    refuse_if(downloads.len() > 1 && super::pod::common_parent(downloads.iter().copied()) == "/", field, message)
}

fn check_component(component: &Value, role: &str, annotations: &Value) -> Checked {
    let field = |name: &str| format!("spec.{role}.{name}");
    let (fields, name) = match role {
        "predictor" => (
            "Name, SKLearn, XGBoost, Tensorflow, PyTorch, Triton, ONNX, HuggingFace, PMML, LightGBM, Paddle, Model, \
             StorageUris, StorageContainerName, WorkerSpec, PodSpec",
            "PredictorSpec",
        ),
        "explainer" => ("ART, PodSpec, ComponentExtensionSpec", "ExplainerSpec"),
        _ => ("PodSpec, ComponentExtensionSpec", "TransformerSpec"),
    };
    let message = format!("exactly one of [{fields}] must be specified in {name}");
    refuse_if(implementations(component) != 1, &format!("spec.{role}"), message)?;
    let protocol = item(&component["containers"][0]["env"], "PROTOCOL").map_or("v1", |(_, it)| it["value"].str());
    let is_custom = role == "predictor" && !component.has("model");
    let message = format!("invalid protocol v1, v2. Must be one of [{protocol}]");
    refuse_if(is_custom && !matches!(protocol, "v1" | "v2"), &field("containers"), message)?;
    let (least, most) = (component["minReplicas"].as_int().unwrap_or(1), component["maxReplicas"].int());
    let concurrency = "containerConcurrency";
    refuse_if(component[concurrency].int() < 0, &field(concurrency), "parallelism cannot be less than 0")?;
    refuse_if(least < 0, &field("minReplicas"), "'MinReplicas' cannot be less than 0")?;
    refuse_if(most < 0, &field("maxReplicas"), "'MaxReplicas' cannot be less than 0")?;
    refuse_if(least > most && most != 0, &field("minReplicas"), "'MinReplicas' cannot be greater than MaxReplicas")?;
    if let Some(logger) = component.get("logger") {
        refuse_if(
            !matches!(logger["mode"].str(), "all" | "request" | "response"),
            &field("logger"),
            "invalid logger type",
        )?;
        let is_partial =
            logger.get("storage").is_some_and(|it| !["key", "parameters", "path"].iter().all(|key| it.has(key)));
        refuse_if(is_partial, &field("logger.storage"), "invalid logger storage configuration")?;
    }
    let is_standard = annotations[MODE] == "Standard";
    let metrics = match is_standard {
        true if annotations[AUTOSCALER] != "hpa" => return Ok(()),
        false if annotations["autoscaling.knative.dev/class"] != "hpa.autoscaling.knative.dev" => {
            ["concurrency", "rps"]
        }
        _ => ["cpu", "memory"],
    };
    let (metric, target) = (component["scaleMetric"].as_str().unwrap_or(metrics[0]), component["scaleTarget"].as_int());
    let message = "customizing deploymentStrategy is only supported for raw deployment mode";
    refuse_if(metrics[1] == "rps" && component.has("deploymentStrategy"), &field("deploymentStrategy"), message)?;
    refuse_if(!metrics.contains(&metric), &field("scaleMetric"), format!("[{metric}] is not a supported metric"))?;
    let message = match (metric, target) {
        ("cpu", Some(..1)) | ("cpu" | "memory", Some(101..)) => {
            "the target utilization percentage should be a [1-100] integer"
        }
        ("memory", Some(..1)) => "the target memory should be greater than 1 MiB",
        ("rps", Some(..1)) => "the target for rps should be greater than 1",
        _ => return Ok(()),
    };
    refuse_if(true, &field("scaleTarget"), message)
}

fn check_runtime(review: &Review, runtime: &Value) -> Checked {
    let (spec, name, kind) = (&runtime["spec"], runtime.name(), runtime["kind"].str());
    if spec["disabled"].is_true() {
        return Ok(());
    }
    fn ranked(spec: &Value) -> impl Iterator<Item = &Value> {
        spec["supportedModelFormats"].items().iter().filter(|it| it["autoSelect"].is_true() && it.has("priority"))
    }
    let (others, place) = match runtime.namespace() {
        "" => (review.cluster.all(&runtime::SHARED), String::new()),
        namespace => (review.cluster.list(&runtime::LOCAL, namespace), format!(" in namespace {namespace}")),
    };
    let (field, noun) = ("spec.supportedModelFormats", kind.to_lowercase());
    for other in others.iter().filter(|other| other.name() != name) {
        let theirs = &other["spec"];
        let competes = !theirs["disabled"].is_true()
            && theirs["multiModel"].is_true() == spec["multiModel"].is_true()
            && theirs["protocolVersions"].items().iter().any(|it| spec["protocolVersions"].items().contains(it));
        for format in ranked(spec) {
            let (model, priority) = (format["name"].str(), &format["priority"]);
            let message = format!("different priorities assigned for the model format {model} under the {noun} {name}");
            refuse_if(ranked(spec).any(|it| it["name"] == model && it["priority"] != *priority), field, message)?;
            let is_same = |it: &Value| {
                it["name"].str().eq_ignore_ascii_case(model)
                    && it["version"] == format["version"]
                    && it["priority"] == *priority
            };
            let message = format!(
                "same priority assigned for the model format {model} in the {noun}s {} and {name}{place}",
                other.name()
            );
            refuse_if(competes && ranked(theirs).any(is_same), field, message)?;
        }
    }
    let (workers, field) = (&spec["workerSpec"], "spec.workerSpec");
    let invalid = |why: &str| format!("the {kind} {name} is invalid: {why}");
    let had_workers = review.old.is_some_and(|old| old["spec"].has("workerSpec"));
    refuse_if(
        had_workers && workers.is_null(),
        field,
        invalid("removing workerSpec where it already exists is not allowed"),
    )?;
    if !workers.is_null() {
        let several = workers["containers"].items().len() > 1;
        refuse_if(several, field, invalid("setting multiple containers in workerSpec is not allowed"))?;
        let main = item(&spec["containers"], MAIN).map_or(Value::null(), |(_, container)| container);
        for (key, size, variable) in SIZES {
            let message = invalid(&format!("setting {variable} in environment variables is not allowed"));
            refuse_if(item(&main["env"], variable).is_some(), "spec.containers", message)?;
            let given = workers[key].as_int().unwrap_or(1);
            refuse_if(given < 1, field, invalid(&format!("the WorkerSpec.{size} cannot be less than 1({given})")))?;
        }
        for container in [main, &workers["containers"][0]] {
            let message = invalid(&format!("unknown GPU resource type in a container({})", container["name"].str()));
            refuse_if(has_unknown_gpu(container, &spec["annotations"]), field, message)?;
        }
    }
    blocked_variable(spec)
        .map_err(|why| ("spec.containers".into(), format!("the {kind} {} is invalid: {why}", Quoted(name))))
}
