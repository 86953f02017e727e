//! Which ServingRuntime serves a model (`GetSupportingRuntimes`, pkg/apis/serving/v1beta1/predictor_model.go, and
//! `reconcileModel` in the predictor's controller).

use std::cmp::Reverse;

use podfate_cluster::{Cluster, Serving};
use podfate_data::{GroupKind, Gvk, Value, map};
use podfate_finding::{Finding, GIVE_CLUSTER, Place};

use super::GROUP;
use crate::config_maps::Followed;
use crate::operators::outcome::{depends_on, field, refusal};
use crate::operators::overlay::item;

pub(super) const LOCAL: GroupKind = GroupKind::new(GROUP, "ServingRuntime");
pub(super) const SHARED: GroupKind = GroupKind::new(GROUP, "ClusterServingRuntime");
const PROTOCOLS: [&str; 4] = ["v1", "v2", "grpc-v1", "grpc-v2"];

pub(super) fn of(cluster: &Cluster, service: &Value) -> Followed<Value> {
    let (predictor, namespace) = (&service["spec"]["predictor"], service.namespace());
    let model = &predictor["model"];
    let at = |name: &str| field(format!("/spec/predictor/model/{name}").as_str());
    let hidden = |kind: &GroupKind| match cluster.unread(kind).filter(|unread| !unread.spares(namespace)) {
        Some(unread) => Err(Box::new(unread.gap("its pods"))),
        None => Ok(()),
    };
    hidden(&LOCAL)?;
    let Some(name) = model["runtime"].as_str() else {
        let local = best(cluster.list(&LOCAL, namespace), predictor);
        if let Some(runtime) = local {
            return Ok(runtime.clone());
        }
        hidden(&SHARED)?;
        let format = model["modelFormat"]["name"].str();
        let why = format!("no runtime found to support predictor with model type: {format}");
        return best(cluster.all(&SHARED), predictor).cloned().ok_or_else(|| none(cluster, at("modelFormat"), &why));
    };
    let runtime = match cluster.get(&LOCAL, namespace, name).present() {
        Some(runtime) => runtime,
        None => {
            hidden(&SHARED)?;
            let why = format!("No ServingRuntimes or ClusterServingRuntimes with the name: {name}");
            cluster.get(&SHARED, "", name).present().ok_or_else(|| none(cluster, at("runtime"), &why))?
        }
    };
    let spec = &runtime["spec"];
    let (why, path) = if spec["disabled"].is_true() {
        ("is disabled", "/spec/disabled")
    } else if model["protocolVersion"].as_str().is_some_and(|protocol| !speaks(spec, protocol)) {
        ("does not support specified protocol version", "/spec/protocolVersions")
    } else if !supports(spec, model) {
        ("does not support specified framework/version", "/spec/supportedModelFormats")
    } else {
        return Ok(runtime);
    };
    let finding = refusal(at("runtime"), format!("specified runtime {name} {why}"));
    Err(finding.related(Place::of(&runtime, path, "the runtime")).into())
}

/// An error if all runtimes are known, and else a gap.
fn none(cluster: &Cluster, place: Place, why: &str) -> Box<Finding> {
    let shared = Gvk::of(&map! { "apiVersion" => "serving.kserve.io/v1alpha1", "kind" => &SHARED.kind });
    let has_no_shared = matches!(cluster.serving(&shared), Serving::Missing);
    if cluster.knows_all(&SHARED) || has_no_shared && cluster.knows_all(&LOCAL) {
        return refusal(place, why).help("Name a runtime or a format that the cluster has, or add a runtime.").into();
    }
    let gap = depends_on(place, "a ServingRuntime or ClusterServingRuntime, which was not given");
    gap.help(format!("{GIVE_CLUSTER}If it is new, give it among the inputs.")).into()
}

fn best<'a>(runtimes: &'a [Value], predictor: &Value) -> Option<&'a Value> {
    let model = &predictor["model"];
    let suits = |runtime: &&Value| {
        let spec = &runtime["spec"];
        !spec["disabled"].is_true()
            && !spec["multiModel"].is_true()
            && spec.has("workerSpec") == predictor.has("workerSpec")
            && speaks(spec, model["protocolVersion"].as_str().unwrap_or("v1"))
            && supports(spec, model)
    };
    runtimes.iter().filter(suits).min_by_key(|runtime| {
        let (spec, created) = (&runtime["spec"], &runtime["metadata"]["creationTimestamp"]);
        let format = item(&spec["supportedModelFormats"], model["modelFormat"]["name"].str());
        let protocol = PROTOCOLS.iter().position(|known| spec["protocolVersions"].strs().any(|it| it == *known));
        // One that is not stored yet will be the newest.
        let age = Reverse((created.is_empty(), created.text()));
        (Reverse(format.and_then(|(_, it)| it["priority"].as_int())), protocol.unwrap_or(PROTOCOLS.len()), age)
    })
}

fn speaks(spec: &Value, protocol: &str) -> bool {
    spec["protocolVersions"].is_empty() || spec["protocolVersions"].strs().any(|given| given == protocol)
}

fn supports(spec: &Value, model: &Value) -> bool {
    let wanted = &model["modelFormat"];
    spec["supportedModelFormats"].items().iter().any(|format| {
        (model.has("runtime") || format["autoSelect"].is_true())
            && format["name"] == wanted["name"]
            && wanted.get("version").is_none_or(|version| format["version"] == *version)
    })
}
