//! A predictor that spans nodes: how many workers it gets, and how many GPUs each pod (`multiNodeProcess`).

use podfate_data::{Quantity, Value, map};
use podfate_finding::Place;

use super::WORKER;
use super::component::{Component, OWN_FIELDS, RUNTIME_FIELDS, merged_container, origin};
use crate::config_maps::Followed;
use crate::operators::outcome::{field, refusal};
use crate::operators::overlay::{item, merged, only, without};

const PATH: &str = "/spec/predictor/workerSpec";
const GPUS: [&str; 4] = ["nvidia.com/gpu", "amd.com/gpu", "intel.com/gpu", "habana.ai/gaudi"];

/// The names of the resources that count as GPUs under these `annotations`.
pub(super) fn gpu_names(annotations: &Value) -> Vec<String> {
    let more = Value::from_json(annotations["serving.kserve.io/gpu-resource-types"].str()).unwrap_or_default();
    GPUS.into_iter().chain(more.strs()).map(String::from).collect()
}

/// The workers of `head`, which gets its share of the GPUs.
pub(super) fn workers(service: &Value, head: &mut Component) -> Followed<Component> {
    let (runtime, given) = (head.runtime.clone(), &service["spec"]["predictor"]["workerSpec"]);
    let of_runtime = &runtime["spec"]["workerSpec"];
    if of_runtime.is_null() {
        let why = "you cannot set WorkerSpec in the InferenceService if the ServingRuntime does not have a WorkerSpec";
        return Err(refusal(field(PATH), why));
    }
    let Some((index, container)) = item(&of_runtime["containers"], WORKER) else {
        let why = format!("failed to find {WORKER} in ServingRuntime containers");
        return Err(refusal(Place::of(&runtime, "/spec/workerSpec/containers", ""), why));
    };
    let mut container = merged_container(container, &given["containers"][0]);
    let size = |name: &str| given[name].as_int().or(of_runtime[name].as_int()).unwrap_or(1).clamp(1, i32::MAX.into());
    let (stages, shards) = (size("pipelineParallelSize"), size("tensorParallelSize"));
    let (count, of_head, of_worker) = match runtime["spec"]["annotations"]["multinode/executor-backend"] == "mp" {
        true => (stages - 1, shards, shards),
        false => divide(stages * shards, asked(&head.spec["containers"][0]), asked(&container)),
    };
    let of_workers = of_worker.saturating_mul(count);
    if of_head.saturating_add(of_workers) < stages * shards {
        let why = format!(
            "the total required number of GPUs({}) is less than the number of GPUs assigned to the head \
             node({of_head}) + worker node({of_workers})",
            stages * shards
        );
        return Err(refusal(field(PATH), why));
    }
    let names = gpu_names(&head.metadata["annotations"]);
    head.spec.items_of_mut("containers").iter_mut().take(1).for_each(|main| give(main, &names, of_head));
    give(&mut container, &names, of_worker);

    let mut spec = merged(&only(of_runtime, &RUNTIME_FIELDS), &without(given, &OWN_FIELDS));
    spec.set("containers", vec![container]);
    let own = merged(&only(of_runtime, &["annotations", "labels"]), &only(&service["metadata"], &["labels"]));
    let labels = only(&head.metadata["labels"], &["component", super::LABEL]);
    let layers =
        [only(&head.given, &["labels"]), map! { "annotations" => &head.metadata["annotations"], "labels" => labels }];
    let inherited = (!given.has("containers"))
        .then(|| origin("/spec/containers/0", Some(&runtime), &format!("/spec/workerSpec/containers/{index}")));
    Ok(Component {
        name: format!("{}-predictor-worker", service.name()),
        metadata: layers.iter().fold(own, |base, layer| merged(&base, layer)),
        spec,
        replicas: count,
        origins: inherited
            .into_iter()
            .chain([origin("/spec", None, PATH), origin("/metadata", None, "/metadata")])
            .collect(),
        ..head.clone()
    })
}

fn asked(container: &Value) -> i64 {
    GPUS.iter().find_map(|name| Quantity::of(&container["resources"]["requests"][*name])).map_or(0, Quantity::units)
}

/// For `total` GPUs under Ray: how many workers there are, and the GPUs of the head and of each worker.
fn divide(total: i64, head: i64, worker: i64) -> (i64, i64, i64) {
    if worker <= 0 {
        let head = head.max(1);
        return ((total - head).max(0), head, 1);
    }
    match (total - 1) / worker {
        count if count == 0 || head >= total => (0, total, 0),
        count => (count, if head > 0 { head } else { total - worker * count }, worker),
    }
}

fn give(container: &mut Value, names: &[String], count: i64) {
    let resources = container.entry("resources");
    let is_asked = |name: &&String| {
        ["limits", "requests"]
            .iter()
            .any(|side| Quantity::of(&resources[*side][name.as_str()]).is_some_and(|it| !it.is_zero()))
    };
    let name = names.iter().find(is_asked).map_or(GPUS[0], String::as_str);
    ["limits", "requests"].iter().for_each(|side| resources.entry(side).set(name, count.to_string()));
}
