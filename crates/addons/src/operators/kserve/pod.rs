//! What KServe's pod webhook adds: the storage initializer, a modelcar and the agent (pkg/webhook/admission/pod).

use podfate_admission::webhook::{self, MUTATING};
use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Value, map};
use podfate_finding::{Finding, Id, Place};

use super::settings::Settings;
use super::{GROUP, LABEL, MAIN, TRANSFORMER, WORKER};
use crate::config_maps::Followed;
use crate::operators::outcome::{depends_on, field, refusal};
use crate::operators::overlay::{item, merged};
use crate::operators::{Review, stand_ins};

pub(super) const WEBHOOK: &str = "inferenceservice.kserve-webhook-server.pod-mutator";
pub(super) const SOURCE: &str = "internal.serving.kserve.io/storage-initializer-sourceuri";
pub(super) const STORAGE_KEY: &str = "internal.serving.kserve.io/storage-spec-key";
pub(super) const CONTAINER: &str = "internal.serving.kserve.io/storage-container-name";
pub(super) const LOGGER: &str = "internal.serving.kserve.io/logger";
pub(super) const BATCHER: &str = "internal.serving.kserve.io/batcher";
pub(super) const PULLS_MODELS: &str = "internal.serving.kserve.io/agent";
pub(super) const MODELS: &str = "/mnt/models";
const INITIALIZER: &str = "storage-initializer";
const STORAGE_CONTAINER: GroupKind = GroupKind::new(GROUP, "ClusterStorageContainer");
const SCHEMES: &str =
    "gs://, s3://, pvc://, file://, https://, http://, hdfs://, webhdfs://, oci://, oci+native://, hf://";

/// The ConfigMap that lists the models which the agent pulls.
pub(super) fn model_config(service: &str) -> String {
    format!("modelconfig-{service}-0")
}

pub(super) fn default(review: &mut Review, pod: &mut Value) {
    if review.old.is_none()
        && let Err(finding) = inject(review.cluster, pod)
    {
        review.add(*finding);
    }
}

/// Does the webhook's work on a pod `template`, where the cluster's files leave out its configuration.
pub(in crate::operators) fn inject_unless_shown(cluster: &Cluster, template: &mut Value) -> Option<Finding> {
    let is_known = || {
        cluster.settings().observed && cluster.knows_all(&MUTATING)
            || webhook::endpoints(cluster).any(|endpoint| endpoint.name() == WEBHOOK)
    };
    if !template.labels().has(LABEL) || is_known() {
        return None;
    }
    inject(cluster, template).err().map(|finding| *finding)
}

fn inject(cluster: &Cluster, pod: &mut Value) -> Followed<()> {
    let Some(service) = pod.labels().get(LABEL).map(Value::text) else { return Ok(()) };
    let (settings, annotations) = (Settings::of(cluster)?, pod.annotations().clone());
    let spec = pod.entry("spec");
    let has_gpu = spec["containers"].items().iter().any(|it| it["resources"]["limits"].has("nvidia.com/gpu"));
    if let Some(model) = annotations.get("serving.kserve.io/gke-accelerator").filter(|_| has_gpu) {
        spec.entry("nodeSelector").set("cloud.google.com/gke-accelerator", model);
    }
    let is_done = [INITIALIZER, "modelcar-init"].iter().any(|name| item(&spec["initContainers"], name).is_some());
    if let Some(uri) = annotations[SOURCE].as_str().filter(|_| !annotations.has(PULLS_MODELS) && !is_done) {
        mount_one(cluster, &settings, &annotations, spec, uri)?;
    }
    if [LOGGER, BATCHER, PULLS_MODELS].iter().any(|key| annotations.has(key))
        && item(&spec["containers"], "agent").is_none()
    {
        let given = settings.document("agent")?;
        let mut agent = map! {
            "image" => &given["image"],
            "name" => "agent",
            "ports" => vec![map! { "containerPort" => 9081, "name" => "agent-port", "protocol" => "TCP" }],
            "resources" => settings.resources("agent", &given)?,
        };
        spec["containers"][0].get("securityContext").into_iter().for_each(|it| agent.set("securityContext", it));
        stand_ins::variables(&mut agent);
        stand_ins::words(&mut agent, &["args"]);
        spec.entry("containers").push(agent);
        if annotations.has(PULLS_MODELS) {
            mount(
                spec,
                &["agent", MAIN],
                map! { "emptyDir" => map! {}, "name" => "model-dir" },
                map! { "mountPath" => MODELS },
            );
            let volume = map! { "configMap" => map! { "name" => model_config(&service) }, "name" => "model-config" };
            mount(spec, &["agent"], volume, map! { "mountPath" => "/mnt/configs" });
        }
    }
    Ok(())
}

/// Mounts `volume` in the containers with these `names`, unless they mount it already.
fn mount(spec: &mut Value, names: &[&str], volume: Value, mut at: Value) {
    at.set("name", &volume["name"]);
    let mut is_mounted = false;
    podfate_data::pod::each_container_mut(spec, |container| {
        let is_taken = container["volumeMounts"].items().iter().any(|other| other["name"] == at["name"]);
        if names.contains(&container["name"].str()) && !is_taken {
            container.entry("volumeMounts").push(&at);
            is_mounted = true;
        }
    });
    if is_mounted && item(&spec["volumes"], volume["name"].str()).is_none() {
        spec.entry("volumes").push(volume);
    }
}

const SERVERS: [&str; 3] = [MAIN, TRANSFORMER, WORKER];

fn mount_claim(annotations: &Value, spec: &mut Value, name: &str, (claim, mut at): (&str, Value)) {
    at.set("readOnly", annotations["storage.kserve.io/readonly"] != "false");
    mount(spec, &SERVERS, map! { "name" => name, "persistentVolumeClaim" => map! { "claimName" => claim } }, at);
}

fn mount_one(cluster: &Cluster, settings: &Settings, annotations: &Value, spec: &mut Value, uri: &str) -> Followed<()> {
    let given = settings.document("storageInitializer")?;
    if let Some(rest) = uri.strip_prefix("pvc://") {
        let (claim, path) = rest.split_once('/').unwrap_or((rest, ""));
        mount_claim(annotations, spec, "kserve-pvc-source", (claim, map! { "mountPath" => MODELS, "subPath" => path }));
        return Ok(());
    }
    let is_on = given["enableModelcar"].is_true()
        || given["enableOciModelSupport"].is_true()
        || !given["ociModelMode"].is_empty();
    let usual = given["ociModelMode"].as_str().filter(|mode| !mode.is_empty()).unwrap_or("modelcar");
    match uri.split_once("://").filter(|_| is_on) {
        Some(("oci", image)) if usual == "modelcar" => add_modelcar(&given, spec, image),
        Some((scheme, image)) if scheme == "oci+native" || scheme == "oci" && usual == "native" => {
            let volume = map! { "image" => map! { "reference" => image }, "name" => "mnt-models" };
            mount(spec, &SERVERS, volume, map! { "mountPath" => MODELS, "readOnly" => true });
        }
        _ => add_initializer(cluster, settings, annotations, spec, ("kserve-provision-location", &[(uri, MODELS)]))?,
    }
    Ok(())
}

/// Brings each of `sources` to its path. The controller does this itself, for `storageUris`.
pub(super) fn mount_several(
    cluster: &Cluster,
    settings: &Settings,
    annotations: &Value,
    spec: &mut Value,
    sources: &[(&str, &str)],
) -> Followed<()> {
    let (claims, downloads): (Vec<_>, Vec<_>) = sources.iter().copied().partition(|(uri, _)| uri.starts_with("pvc://"));
    for (uri, path) in claims {
        let claim = uri.trim_start_matches("pvc://").split('/').next().unwrap_or_default();
        mount_claim(
            annotations,
            spec,
            &path.trim_matches('/').replace('/', "-"),
            (claim, map! { "mountPath" => path }),
        );
    }
    let name = common_parent(downloads.iter().map(|(_, path)| *path)).trim_matches('/').replace('/', "-");
    if downloads.is_empty() {
        Ok(())
    } else {
        add_initializer(cluster, settings, annotations, spec, (&name, &downloads))
    }
}

pub(super) fn common_parent<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    let steps = paths.map(|path| Vec::from_iter(path.split('/').filter(|step| !step.is_empty())));
    let common =
        steps.reduce(|all, one| all.into_iter().zip(one).take_while(|(a, b)| a == b).map(|(a, _)| a).collect());
    format!("/{}", common.unwrap_or_default().join("/"))
}

fn add_initializer(
    cluster: &Cluster,
    settings: &Settings,
    annotations: &Value,
    spec: &mut Value,
    (volume, sources): (&str, &[(&str, &str)]),
) -> Followed<()> {
    let given = settings.document("storageInitializer")?;
    let mut container = map! {
        "args" => sources.iter().flat_map(|(uri, path)| [*uri, *path]).collect::<Value>(),
        "image" => given["image"].as_str().map_or_else(|| stand_ins::image("kserve/storage-initializer"), String::from),
        "name" => INITIALIZER,
        "resources" => settings.resources("storageInitializer", &given)?,
        "terminationMessagePolicy" => "FallbackToLogsOnError",
    };
    if let Some(key) = annotations[STORAGE_KEY].as_str().filter(|key| !key.is_empty()) {
        // The settings hold only names, and a snapshot leaves them out for the look of their key.
        let credentials = settings.document("credentials").unwrap_or_default();
        let named =
            credentials["storageSecretNameAnnotation"].as_str().unwrap_or("serving.kserve.io/storageSecretName");
        let secret = annotations[named].as_str().or(credentials["storageSpecSecretName"].as_str());
        let source = map! { "secretKeyRef" => map! { "key" => key, "name" => secret.unwrap_or("storage-config") } };
        container.entry("env").push(map! { "name" => "STORAGE_CONFIG", "valueFrom" => source });
    }
    let uri = sources.first().map_or("", |(uri, _)| *uri);
    if let Some(custom) = storage_container(cluster, uri, annotations[CONTAINER].as_str())? {
        container = merged(&container, &custom["spec"]["container"]);
    }
    if let Ok(user) = annotations["serving.kserve.io/storage-initializer-uid"].str().parse::<i64>() {
        container.entry("securityContext").set("runAsUser", user);
    }
    // It gets the credentials that its service account lists.
    stand_ins::variables(&mut container);
    let name = container["name"].text();
    spec.entry("initContainers").push(container);
    let at = map! { "mountPath" => common_parent(sources.iter().map(|(_, path)| *path)) };
    mount(spec, &[MAIN, TRANSFORMER, WORKER, &name], map! { "emptyDir" => map! {}, "name" => volume }, at);
    Ok(())
}

fn add_modelcar(given: &Value, spec: &mut Value, image: &str) {
    let amount = |field: &str, usual: &'static str| {
        Value::from(given[field].as_str().filter(|it| !it.is_empty()).unwrap_or(usual))
    };
    let amounts = map! { "cpu" => amount("cpuModelcar", "10m"), "memory" => amount("memoryModelcar", "15Mi") };
    let resources = map! { "limits" => &amounts, "requests" => &amounts };
    let container = |name: &str| map! { "image" => image, "name" => name, "resources" => &resources };
    spec.entry("initContainers").push(container("modelcar-init"));
    spec.entry("containers").push(container("modelcar"));
    spec.set("shareProcessNamespace", true);
    let names = [MAIN, TRANSFORMER, WORKER, "modelcar"];
    mount(
        spec,
        &names,
        map! { "emptyDir" => map! {}, "name" => "kserve-provision-location" },
        map! { "mountPath" => "/mnt" },
    );
    for container in spec.items_of_mut("containers").iter_mut().filter(|it| names.contains(&it["name"].str())) {
        given.get("uidModelcar").into_iter().for_each(|user| container.entry("securityContext").set("runAsUser", user));
    }
}

/// The ClusterStorageContainer that is called `name`, or else the first that takes `uri`.
fn storage_container<'a>(cluster: &'a Cluster, uri: &str, name: Option<&str>) -> Followed<Option<&'a Value>> {
    if let Some(unread) = cluster.unread(&STORAGE_CONTAINER) {
        return Err(unread.gap("its pods").into());
    }
    for custom in cluster.all(&STORAGE_CONTAINER).iter().filter(|it| name.is_none_or(|name| it.name() == name)) {
        if custom["disabled"].is_true() || custom["spec"]["workloadType"] == "localModelDownloadJob" {
            continue;
        }
        for (index, format) in custom["spec"]["supportedUriFormats"].items().iter().enumerate() {
            let matches = |pattern: &str| {
                podfate_re2::compile(pattern).map(|regex| regex.is_match(uri)).map_err(|error| {
                    let place = Place::of(custom, format!("/spec/supportedUriFormats/{index}/regex").as_str(), "");
                    Box::new(
                        Finding::gap(
                            Id::PodTemplateUnknown,
                            format!("a storage container's regex is malformed: {error}"),
                        )
                        .placed(place),
                    )
                })
            };
            let is_taken = match (format["prefix"].str(), format["regex"].str()) {
                ("", "") => false,
                ("", pattern) => matches(pattern)?,
                (prefix, _) => uri.starts_with(prefix),
            };
            if is_taken {
                return Ok(Some(custom));
            }
        }
    }
    match name {
        Some(name) => {
            Err(depends_on(field(""), format!("the ClusterStorageContainer {name}, which is not there for {uri}")))
        }
        None => Ok(None),
    }
}

/// Whether the controller takes `uri` (`ValidateStorageURI`).
pub(super) fn check_uri(cluster: &Cluster, uri: &str, place: Place) -> Followed<()> {
    let is_usual = !uri.contains("://") || SCHEMES.split(", ").any(|scheme| uri.starts_with(scheme));
    if is_usual || storage_container(cluster, uri, None)?.is_some() {
        return Ok(());
    }
    if !cluster.knows_all(&STORAGE_CONTAINER) {
        return Err(depends_on(place, "a ClusterStorageContainer for this scheme, which was not given"));
    }
    let why = format!(
        "StorageURI not supported: storageUri, must be one of: [{SCHEMES}] or match \
         https://{{}}.blob.core.windows.net/{{}}/{{}} or be an absolute or relative local path"
    );
    Err(refusal(place, why))
}
