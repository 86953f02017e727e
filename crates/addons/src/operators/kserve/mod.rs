//! KServe's InferenceService (github.com/kserve/kserve v0.20: pkg/controller/v1beta1/inferenceservice).

mod component;
mod multi_node;
pub(super) mod pod;
mod runtime;
mod settings;
mod webhooks;

use podfate_cluster::{Cluster, KindInfo, Role, Serving};
use podfate_data::{Gvk, Value, map};
use podfate_workload::child::{owned, set_label};
use podfate_workload::{Child, Idle, Origin, Reconciled, Rollout, Surge};

use self::component::Component;
use self::settings::{Mode, Settings};
use super::children::{headless_service, named, unless_present};
use super::outcome::{depends_on, field, followed, refusal};
use super::overlay::{item, merged, only};
use super::{Operator, labelled};
use crate::config_maps::Followed;

pub(super) const OPERATOR: Operator = Operator {
    kinds: SERVICES,
    reconcile: |context, service, old| follow(context.cluster, service, old),
    reads: &READS,
    webhooks: webhooks::ALL,
    marks: &["kserve"],
    ..Operator::BARE
};

static READS: [KindInfo; 3] = [
    KindInfo::cluster(GROUP, "ClusterServingRuntime", Role::Setting, &[]),
    KindInfo::cluster(GROUP, "ClusterStorageContainer", Role::Setting, &[]),
    KindInfo::namespaced(GROUP, "ServingRuntime", Role::Setting, &[]),
];

const GROUP: &str = "serving.kserve.io";
const SERVICES: &[(&str, &str)] = &[(GROUP, "InferenceService")];
const CREATOR: &str = "system:serviceaccount:kserve:kserve-controller-manager";
const LABEL: &str = "serving.kserve.io/inferenceservice";
const AUTOSCALER: &str = "serving.kserve.io/autoscalerClass";
const MAIN: &str = "kserve-container";
const TRANSFORMER: &str = "transformer-container";
const WORKER: &str = "worker-container";
const ROLES: [&str; 3] = ["predictor", "transformer", "explainer"];

fn follow(cluster: &Cluster, service: &Value, old: Option<&Value>) -> Reconciled {
    let mut reconciled = followed(service, |into| reconcile(cluster, service, into));
    // An update replaces only the pods whose template it changes.
    if let Some((surge, old)) = reconciled.surge.as_mut().zip(old) {
        let before = followed(old, |into| reconcile(cluster, old, into)).children;
        let template = |child: &Child| child.object["spec"]["template"].clone();
        surge.needed.retain(|child| before.iter().all(|former| template(former) != template(child)));
        surge.created.clone_from(&surge.needed);
    }
    reconciled.surge.take_if(|surge| surge.needed.is_empty());
    reconciled
}

fn reconcile(cluster: &Cluster, service: &Value, into: &mut Reconciled) -> Followed<()> {
    let settings = Settings::of(cluster)?;
    into.pod_labels = labelled(LABEL, service);
    into.findings.extend(settings.configuration.assumption());
    let knative = Gvk::of(&map! { "apiVersion" => "serving.knative.dev/v1", "kind" => "Service" });
    let lacks_knative = matches!(cluster.serving(&knative), Serving::Missing);
    let mode = match settings.mode(service)? {
        // Without Knative, a configuration that was not given can only be one that works.
        None if lacks_knative => Mode::Standard,
        mode => mode.unwrap_or(Mode::Knative),
    };
    let at_mode = || field("/metadata/annotations/serving.kserve.io~1deploymentMode");
    match mode {
        Mode::ModelMesh => return Err(depends_on(at_mode(), "ModelMesh, which podfate does not follow")),
        Mode::Knative if lacks_knative => {
            let name = service.name();
            let why = format!(
                "the resolved deployment mode of InferenceService '{name}' is Knative, but Knative Serving is not \
                 available"
            );
            return Err(refusal(at_mode(), why).help("Set the deployment mode Standard, or install Knative.").into());
        }
        _ => {}
    }
    if !service["spec"]["canary"].is_empty() {
        into.findings.push(*depends_on(field("/spec/canary"), "its canaries, which podfate does not follow"));
    }
    let mut beside_old = Vec::new();
    for role in ROLES.into_iter().filter(|role| service["spec"].has(role)) {
        let mut component = Component::of(cluster, &settings, service, role)?;
        if component.metadata["annotations"].has(pod::PULLS_MODELS) {
            let mut models = named("ConfigMap", &pod::model_config(service.name()), service, Value::null());
            models.set("data", map! { "models.json" => "[]" });
            into.children.extend(unless_present(cluster, models, CREATOR, &component.path));
        }
        let workers = match service["spec"][role].has("workerSpec") {
            true => Some(multi_node::workers(service, &mut component)?).filter(|_| mode == Mode::Standard),
            false => None,
        };
        if mode == Mode::Knative {
            let child = knative_service(service, &component);
            beside_old.push(child.clone());
            into.children.push(child);
            continue;
        }
        into.children.extend(companions(cluster, service, &component));
        for component in [component].into_iter().chain(workers) {
            let child = deployment(cluster, &settings, service, &component, &mut into.findings)?;
            // An update that may take no pod away needs room for one more.
            if Rollout::of(&child.object, component.replicas).is_some_and(|rollout| rollout.unavailable == 0) {
                let mut first = child.clone();
                first.object.entry("spec").set("replicas", component.replicas.min(1));
                beside_old.push(first);
            }
            into.children.push(child);
        }
    }
    if service.annotations()["serving.kserve.io/stop"].str().eq_ignore_ascii_case("true") {
        let idle = Idle::when(true, "it is stopped", "/metadata/annotations/serving.kserve.io~1stop");
        into.children.iter_mut().for_each(|child| child.idle.clone_from(&idle));
    } else if !beside_old.is_empty() {
        let help = match mode {
            Mode::Knative => "Knative starts the new revision beside the old. Make room for both.",
            _ => "Make room for one more pod, or set the deploymentStrategy Recreate.",
        };
        into.surge = Some(Surge { created: beside_old.clone(), needed: beside_old, path: "/spec/predictor", help });
    }
    Ok(())
}

/// `object`, which has the component's pod template at `/spec/template`.
fn child_of(component: &Component, object: Value) -> Child {
    let within =
        |origin: &Origin| Origin { part: format!("/spec/template{}", origin.part).as_str().into(), ..origin.clone() };
    let origins = component.origins.iter().map(within).collect();
    Child { origins, ..Child::of_operator(object, CREATOR, &component.path) }
}

fn knative_service(service: &Value, component: &Component) -> Child {
    let (mut metadata, mut spec) = (component.metadata.clone(), component.spec.clone());
    let given = &component.given;
    metadata
        .entry("annotations")
        .set("autoscaling.knative.dev/min-scale", given["minReplicas"].as_int().unwrap_or(1).to_string());
    if given["maxReplicas"].int() != 0 {
        metadata.entry("annotations").set("autoscaling.knative.dev/max-scale", given["maxReplicas"].to_string());
    }
    metadata.entry("labels").remove("networking.knative.dev/visibility");
    for (from, to) in [("timeout", "timeoutSeconds"), ("containerConcurrency", "containerConcurrency")] {
        given.get(from).into_iter().for_each(|value| spec.set(to, value));
    }
    let template = map! {
        "metadata" => only(&component.metadata, &["labels"]),
        "spec" => map! { "template" => map! { "metadata" => metadata, "spec" => spec } },
    };
    let mut object = owned("serving.knative.dev/v1", "Service", service, &template);
    object.entry("metadata").set("name", component.name.as_str());
    child_of(component, object)
}

fn selector(component: &Component) -> Value {
    map! { "app" => format!("isvc.{}", component.name) }
}

fn deployment(
    cluster: &Cluster,
    settings: &Settings,
    service: &Value,
    component: &Component,
    findings: &mut Vec<podfate_finding::Finding>,
) -> Followed<Child> {
    let mut template = map! { "metadata" => &component.metadata, "spec" => &component.spec };
    set_label(&mut template, "app", &selector(component)["app"]);
    for container in template.entry("spec").items_of_mut("containers") {
        container.set_default("imagePullPolicy", "IfNotPresent");
        if container["name"] == MAIN || container["name"] == TRANSFORMER {
            let port = container["ports"][0]["containerPort"].as_int().unwrap_or(8080);
            container.set_default("readinessProbe", map! { "tcpSocket" => map! { "port" => port } });
        }
    }
    let metadata = template["metadata"].clone();
    findings.extend(pod::inject_unless_shown(cluster, &mut template));
    let rolling = |surge: &str, unavailable: &str| {
        let amounts = map! { "maxSurge" => surge, "maxUnavailable" => unavailable };
        map! { "type" => "RollingUpdate", "rollingUpdate" => amounts }
    };
    let configured = only(
        &settings.document("deploy")?["deploymentRolloutStrategy"]["defaultRollout"],
        &["maxSurge", "maxUnavailable"],
    );
    // The configuration has whole numbers as strings too.
    let as_number = |(key, amount): &(podfate_data::Text, Value)| {
        (key.clone(), amount.str().parse::<i64>().map_or_else(|_| amount.clone(), Value::from))
    };
    let configured =
        map! { "rollingUpdate" => configured.entries().iter().map(as_number).collect::<podfate_data::Map>() };
    let strategy = match &component.given["deploymentStrategy"] {
        given if given["type"] == "Recreate" => given.clone(),
        _ if item(&component.spec["containers"], WORKER).is_some() => rolling("100%", "0%"),
        Value::Null => merged(&rolling("25%", "25%"), &configured),
        given => merged(&rolling("25%", "25%"), given),
    };
    let spec = map! {
        "replicas" => component.replicas,
        "selector" => map! { "matchLabels" => selector(component) },
        "strategy" => strategy,
        "template" => template,
    };
    let mut object = owned("apps/v1", "Deployment", service, &map! { "metadata" => metadata, "spec" => spec });
    object.entry("metadata").set("name", component.name.as_str());
    let strategy = format!("{}/deploymentStrategy", component.path);
    Ok(child_of(component, object).taking("/spec/strategy", &strategy))
}

/// The Services and the HorizontalPodAutoscaler of a component in the mode Standard.
fn companions(cluster: &Cluster, service: &Value, component: &Component) -> Vec<Child> {
    let (name, given) = (component.name.as_str(), &component.given);
    let target = component.spec["containers"][0]["ports"][0]["containerPort"].as_int().unwrap_or(8080);
    let spec =
        map! { "ports" => vec![map! { "port" => 80, "targetPort" => target }], "selector" => selector(component) };
    let mut objects =
        vec![named("Service", name, service, &map! { "metadata" => &component.metadata, "spec" => spec })];
    if given.has("workerSpec") {
        let generation = service["metadata"]["generation"].as_int().unwrap_or(1);
        let headless = |role: &str| format!("{}-{role}-{generation}", service.name());
        objects.extend(["head", "worker"].map(|role| headless_service(&headless(role), service, selector(component))));
    }
    if matches!(component.metadata["annotations"][AUTOSCALER].str(), "" | "hpa") {
        let spec = map! {
            "maxReplicas" => given["maxReplicas"].int().max(component.replicas),
            "minReplicas" => component.replicas,
            "scaleTargetRef" => map! { "apiVersion" => "apps/v1", "kind" => "Deployment", "name" => name },
        };
        let template = map! { "metadata" => &component.metadata, "spec" => spec };
        let mut autoscaler = owned("autoscaling/v2", "HorizontalPodAutoscaler", service, &template);
        autoscaler.entry("metadata").set("name", name);
        objects.push(autoscaler);
    }
    objects.into_iter().filter_map(|object| unless_present(cluster, object, CREATOR, &component.path)).collect()
}
