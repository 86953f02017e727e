//! The workloads of a cluster: each object that pods are made from, with its owner and its pods.

use std::collections::{BTreeMap, HashSet};

use podfate_cluster::{Cluster, POD, key};
use podfate_data::pod::{controller_of, each_container_mut, is_finished, template_path};
use podfate_data::{GroupKind, Gvk, ObjectKey, Pointer, Text, Value};

pub(super) const DEPLOYMENT: GroupKind = GroupKind::new("apps", "Deployment");
pub(super) const CRON_JOB: GroupKind = GroupKind::new("batch", "CronJob");
/// The built-in kinds whose controllers create pods.
pub(super) static MAKERS: [GroupKind; 5] = [
    GroupKind::new("apps", "DaemonSet"),
    GroupKind::new("apps", "ReplicaSet"),
    GroupKind::new("apps", "StatefulSet"),
    GroupKind::new("batch", "Job"),
    GroupKind::new("", "ReplicationController"),
];

/// How many controllers may stand above a maker. It bounds a circle of references.
const DEEPEST: usize = 6;

/// One template, and the pods that it has now.
pub(super) struct Workload<'a> {
    /// The top-level owner: a Deployment rather than its ReplicaSet.
    pub(super) owner: (Gvk, ObjectKey),
    /// The stored object that holds the template, or else one of the pods as it would be sent again.
    pub(super) maker: Value,
    /// The stored objects that the maker comes from, from its controller upwards.
    pub(super) above: Vec<Value>,
    pub(super) pods: Vec<&'a Value>,
}

pub(super) fn controller(object: &Value) -> Option<(Gvk, ObjectKey)> {
    let reference = controller_of(object)?;
    let gvk = Gvk::of(reference);
    let key = key(&gvk.group_kind(), object.namespace(), reference["name"].str());
    Some((gvk, key))
}

/// Whether `object` is in one of `namespaces`. None stands for all.
pub(super) fn is_in(namespaces: &[Text], object: &Value) -> bool {
    namespaces.is_empty() || namespaces.iter().any(|name| name == object.namespace())
}

/// The kinds whose controllers create other workloads, or whose operators podfate knows.
pub(super) fn top_kinds() -> Vec<GroupKind> {
    [DEPLOYMENT, CRON_JOB].into_iter().chain(podfate_addons::workload_kinds()).collect()
}

/// Whether this is a snapshot that never listed `kind`.
pub(super) fn predates(cluster: &Cluster, kind: &GroupKind) -> bool {
    let settings = cluster.settings();
    settings.is_snapshot && settings.observed && !cluster.knows_all(kind) && cluster.unread(kind).is_none()
}

/// The workloads in `namespaces`, by namespace and owner. Static pods are left out, since they bypass admission.
pub(super) fn all<'a>(cluster: &'a Cluster, namespaces: &[Text]) -> Vec<Workload<'a>> {
    let counts = |pod: &&Value| {
        is_in(namespaces, pod) && !is_finished(pod) && !pod.annotations().has("kubernetes.io/config.mirror")
    };
    let mut groups = BTreeMap::<(ObjectKey, String), (Gvk, Vec<&Value>)>::new();
    for pod in cluster.all(&POD).iter().filter(counts) {
        let (gvk, key) = controller(pod).unwrap_or_else(|| (Gvk::of(pod), ObjectKey::of(pod)));
        // An operator may make several sorts of pod for one resource.
        let sort = if template_path(&gvk).is_some() { String::new() } else { shape(pod) };
        groups.entry((key, sort)).or_insert_with(|| (gvk, Vec::new())).1.push(pod);
    }
    let is_current = |object: &&Value| is_in(namespaces, object) && !object["metadata"].has("deletionTimestamp");
    let makers = MAKERS.iter().flat_map(|kind| cluster.all(kind)).filter(is_current);
    for maker in makers.filter(|maker| may_get_pods(cluster, maker)) {
        groups.entry((ObjectKey::of(maker), String::new())).or_insert_with(|| (Gvk::of(maker), Vec::new()));
    }
    let mut workloads: Vec<_> =
        groups.into_iter().filter_map(|((key, _), (gvk, pods))| workload(cluster, (gvk, key), pods)).collect();

    add_tops(cluster, top_kinds().iter().flat_map(|kind| cluster.all(kind)).filter(is_current), &mut workloads);
    workloads.sort_by(|a, b| (&a.owner.1.namespace, &a.owner.1).cmp(&(&b.owner.1.namespace, &b.owner.1)));
    workloads
}

/// Adds those of `tops` whose template no workload has now, which are then followed from the top.
fn add_tops<'v>(cluster: &Cluster, tops: impl Iterator<Item = &'v Value>, workloads: &mut Vec<Workload>) {
    let mut followed = HashSet::new();
    for Workload { maker, above, .. } in workloads.iter() {
        let is_outdated =
            |top: &Value| maker["kind"] != "Pod" && pod_spec(top).is_some_and(|spec| Some(spec) != pod_spec(maker));
        followed.extend(above.iter().filter(|top| !is_outdated(top)).map(ObjectKey::of));
    }
    for top in tops.filter(|top| !followed.contains(&ObjectKey::of(top)) && !has_ended(top)) {
        let (owner, above) = owners_from(cluster, (Gvk::of(top), ObjectKey::of(top)));
        let is_custom = pod_spec(top).is_none();
        // The chain of references may lead through a kind that is not read, as a Knative Revision is. Labels bridge that.
        let group = Gvk::of(top).group;
        let names_it =
            |(key, value): &(Text, Value)| key.split('/').next() == Some(group.as_str()) && *value == top.name();
        let is_its = |it: &&mut Workload| {
            it.maker.namespace() == top.namespace() && it.maker.labels().entries().iter().any(names_it)
        };
        if let Some(workload) = is_custom.then(|| workloads.iter_mut().find(is_its)).flatten() {
            workload.above.push(top.clone());
        } else if !is_custom || above.len() == 1 {
            let above = above.into_iter().skip(1).collect();
            workloads.push(Workload { owner, maker: top.clone(), above, pods: Vec::new() });
        }
    }
}

/// The topmost stored object that `first` comes from, or else `first`; and the stored objects from `first` up to there.
fn owners_from(cluster: &Cluster, first: (Gvk, ObjectKey)) -> ((Gvk, ObjectKey), Vec<Value>) {
    let find =
        |key: &ObjectKey| cluster.get(&key.kind, &key.namespace, &key.name).present().filter(|_| key.kind != POD);
    let chain = std::iter::successors(find(&first.1), |below| find(&controller(below)?.1));
    let chain: Vec<_> = chain.take(DEEPEST).collect();
    (chain.last().map_or(first, |top| (Gvk::of(top), ObjectKey::of(top))), chain)
}

/// A Job that has ended gets none, nor does a ReplicaSet that its owner keeps as history.
fn may_get_pods(cluster: &Cluster, maker: &Value) -> bool {
    match maker["kind"].str() {
        // Older snapshots have no Job's conditions.
        "Job" => !predates(cluster, &CRON_JOB) && !has_ended(maker),
        "ReplicaSet" | "ReplicationController" => controller_of(maker).is_none() || maker["spec"]["replicas"].int() > 0,
        _ => true,
    }
}

/// Each operator has its own way to say so.
fn has_ended(object: &Value) -> bool {
    let status = &object["status"];
    let is_end =
        |word: &Value| matches!(word.str().to_lowercase().as_str(), "complete" | "completed" | "succeeded" | "failed");
    let is_job = object["kind"].str().ends_with("Job") || object["kind"] == "JobSet";
    let states = [&status["state"]["phase"], &status["jobDeploymentStatus"], &status["applicationState"]["state"]];
    ["completionTime", "finishedAt"].into_iter().any(|time| status.has(time))
        || states.into_iter().any(is_end)
        || is_job && status["conditions"].items().iter().any(|it| it["status"] == "True" && is_end(&it["type"]))
}

fn workload<'a>(cluster: &Cluster, (gvk, own): (Gvk, ObjectKey), pods: Vec<&'a Value>) -> Option<Workload<'a>> {
    let find = |key: &ObjectKey| cluster.get(&key.kind, &key.namespace, &key.name).present();
    let is_maker = template_path(&gvk).is_some() && own.kind != POD;
    let (maker, owner) = match find(&own).filter(|_| is_maker) {
        Some(maker) => {
            let owner = controller(&maker).unwrap_or((gvk, own));
            (maker, owner)
        }
        None => {
            let pod = pods.first()?;
            // A dump may hold Deployments and pods, and no ReplicaSets.
            let hash = pod.labels()["pod-template-hash"].as_str();
            let name = hash.and_then(|hash| own.name.strip_suffix(hash)?.strip_suffix('-'));
            let deployment = name.and_then(|name| find(&key(&DEPLOYMENT, &own.namespace, name)));
            (sent_again(pod), deployment.map_or((gvk, own), |it| (Gvk::of(&it), ObjectKey::of(&it))))
        }
    };
    let (owner, above) =
        if owner.1 == ObjectKey::of(&maker) { (owner, Vec::new()) } else { owners_from(cluster, owner) };
    Some(Workload { owner, maker, above, pods })
}

fn pod_spec(object: &Value) -> Option<&Value> {
    Pointer::new(template_path(&Gvk::of(object))?).find(object)?.get("spec")
}

fn shape(pod: &Value) -> String {
    let containers = pod["spec"]["containers"].items().iter();
    containers
        .map(|container| format!("{}{}{}", container["name"], container["image"], container["resources"]))
        .collect()
}

/// `pod` as admission left it, before it had a node.
pub(super) fn unbound(pod: &Value) -> Value {
    let mut pod = pod.clone();
    pod.remove("status");
    let spec = pod.entry("spec");
    for field in ["nodeName", "ephemeralContainers"] {
        spec.remove(field);
    }
    let drop_token = |holder: &mut Value, list: &str| {
        if let Some(items) = holder.get_mut(list) {
            items.make_list().retain(|item| !item["name"].str().starts_with("kube-api-access-"));
        }
    };
    drop_token(spec, "volumes");
    each_container_mut(spec, |container| drop_token(container, "volumeMounts"));
    pod
}

/// `pod` without what the cluster has added to it.
fn sent_again(pod: &Value) -> Value {
    let mut pod = unbound(pod);
    for field in ["priority", "preemptionPolicy", "overhead"] {
        pod.entry("spec").remove(field);
    }
    pod
}
