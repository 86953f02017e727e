//! StatefulSets (`newStatefulSetPod` and `getPersistentVolumeClaims`,
//! k8s.io/kubernetes/pkg/controller/statefulset/stateful_set_utils.go).

use std::collections::BTreeSet;
use std::ops::Range;

use podfate_cluster::{Cluster, POD};
use podfate_data::{GroupKind, Text, Value, map};

use crate::child::{Child, Idle, pod_of, revision, set_label};

const CONTROLLER: &str = "statefulset-controller";
const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");

/// The claims that do not exist yet, and then the first pod, or the first that an update from `old` adds.
pub(crate) fn claims_and_pod(cluster: &Cluster, set: &Value, old: Option<&Value>) -> Vec<Child> {
    let kept = kept_pods(cluster, set).len() as i64;
    let (set, old) = (&without_first(set, kept), old.map(|old| without_first(old, kept)));
    let (spec, old) = (&set["spec"], old.as_ref());
    let added = old.and_then(|old| first_added(set, old));
    // A new template also replaces the existing pods, whose volumes may tie them to nodes, so start at the first.
    let only_grows = old.is_some_and(|old| old["spec"]["template"] == spec["template"]);
    let ordinal = added.filter(|_| only_grows).unwrap_or(ordinals(set).start);
    let name = pod_name(set, ordinal);
    let mut pod = pod_of(set, &spec["template"]);
    pod.entry("metadata").set("name", &name);
    set_label(&mut pod, "controller-revision-hash", format!("{}-{}", set.name(), revision(set)));
    set_label(&mut pod, "statefulset.kubernetes.io/pod-name", &name);
    if cluster.release().since(28) {
        set_label(&mut pod, "apps.kubernetes.io/pod-index", ordinal.to_string());
    }
    pod.entry("spec").set("hostname", &name);
    pod.entry("spec").set("subdomain", &spec["serviceName"]);

    let templates = spec["volumeClaimTemplates"].items();
    let claims: Vec<_> = templates.iter().map(|template| claim(set, template, &name)).collect();
    let claimed = templates.iter().zip(&claims).map(|(template, claim)| {
        map! { "name" => template.name(), "persistentVolumeClaim" => map! { "claimName" => claim.name() } }
    });
    let own = spec["template"]["spec"]["volumes"].items().iter();
    let own = own.filter(|volume| templates.iter().all(|template| volume["name"] != template.name()));
    pod.entry("spec").set("volumes", claimed.chain(own.cloned()).collect::<Value>());

    let count = spec["replicas"].int();
    let idle = Idle::when(count <= 0, "it has no replicas", "/spec/replicas");
    let child = |object, source: &str| Child { idle: idle.clone(), ..Child::new(object, CONTROLLER, source) };
    // If the cluster's claims were not given, assume that the existing pods have theirs.
    let running = old.filter(|_| !cluster.knows_all_in(&CLAIM, set.namespace())).map_or(0..0, ordinals);
    let (all, mut children, mut stand_ins, mut stored) = (ordinals(set), Vec::new(), Vec::new(), BTreeSet::new());
    for (index, template) in templates.iter().enumerate() {
        let existing = claimed_ordinals(cluster, set, template);
        let candidates = [ordinal]
            .into_iter()
            .chain(all.start..all.end.min(running.start))
            .chain(all.start.max(running.end)..all.end);
        let first_missing = candidates.into_iter().find(|ordinal| !existing.contains(ordinal));
        let made = claim(set, template, &pod_name(set, first_missing.unwrap_or(ordinal)));
        let presumed = (all.end.min(running.end) - all.start.max(running.start)).max(0);
        let missing = count - presumed - existing.iter().filter(|ordinal| !running.contains(ordinal)).count() as i64;
        if first_missing.is_some() && (missing > 0 || count == 0) {
            children
                .push(Child { count: missing, ..child(made.clone(), &format!("/spec/volumeClaimTemplates/{index}")) });
        }
        stand_ins.push(made);
        stored.extend(existing);
    }
    let claims_of = |ordinal: i64| {
        let stored =
            |template: &Value| cluster.get(&CLAIM, set.namespace(), &claim_name(template, &pod_name(set, ordinal)));
        templates
            .iter()
            .zip(&stand_ins)
            .map(|(template, made)| stored(template).present().unwrap_or(made.clone()))
            .collect()
    };
    // An existing claim can tie its pod to some nodes, so only pods whose claims are all new form one group.
    let mut claims: Vec<_> =
        stored.iter().filter(|other| **other != ordinal).map(|other| (1, claims_of(*other))).collect();
    let fresh = (count - stored.len() as i64, stand_ins.clone());
    if stored.contains(&ordinal) {
        claims.insert(0, (1, claims_of(ordinal)));
        claims.push(fresh);
    } else {
        claims.insert(0, fresh);
    }
    children.push(Child { count, claims, ..child(pod, "/spec/template") });
    children
}

/// The names of the cluster's pods that an update leaves as they are, since they lie below its `partition`.
pub fn kept_pods(cluster: &Cluster, set: &Value) -> Vec<Text> {
    let (all, partition) = (ordinals(set), set["spec"]["updateStrategy"]["rollingUpdate"]["partition"].int());
    if set["kind"] != "StatefulSet" || cluster.settings().recreates || partition >= set["spec"]["replicas"].int() {
        return Vec::new();
    }
    let runs =
        |name: &Text| cluster.get(&POD, set.namespace(), name).present().is_some_and(|pod| pod["spec"].has("nodeName"));
    (all.start..all.start.saturating_add(partition)).map(|ordinal| pod_name(set, ordinal)).take_while(runs).collect()
}

fn without_first(set: &Value, pods: i64) -> Value {
    let (mut rest, all) = (set.clone(), ordinals(set));
    if pods > 0 {
        rest.entry("spec").set("replicas", (set["spec"]["replicas"].int() - pods).max(0));
        rest.entry("spec").entry("ordinals").set("start", all.start + pods);
    }
    rest
}

/// The ordinal that ends the name of a StatefulSet's pod or claim.
pub fn ordinal(name: &str) -> Option<i64> {
    name.rsplit_once('-')?.1.parse().ok()
}

/// The ordinals of `set` that have their claim from `template` already.
fn claimed_ordinals(cluster: &Cluster, set: &Value, template: &Value) -> BTreeSet<i64> {
    let (prefix, claims) = (claim_name(template, &format!("{}-", set.name())), cluster.list(&CLAIM, set.namespace()));
    let from_prefix = claims.iter().skip(claims.partition_point(|claim| claim.name() < prefix.as_str()));
    let ends = from_prefix.map_while(|claim| claim.name().strip_prefix(&prefix));
    ends.filter_map(|end| end.parse().ok()).filter(|ordinal| ordinals(set).contains(ordinal)).collect()
}

fn claim_name(template: &Value, pod: &str) -> String {
    format!("{}-{pod}", template.name())
}

/// The lowest ordinal that `set` has and `old` has not.
pub(crate) fn first_added(set: &Value, old: &Value) -> Option<i64> {
    let (wanted, present) = (ordinals(set), ordinals(old));
    [wanted.start, present.end].into_iter().find(|ordinal| wanted.contains(ordinal) && !present.contains(ordinal))
}

fn ordinals(set: &Value) -> Range<i64> {
    let start = set["spec"]["ordinals"]["start"].int();
    start..start.saturating_add(set["spec"]["replicas"].int())
}

fn pod_name(set: &Value, ordinal: i64) -> Text {
    format!("{}-{ordinal}", set.name()).into()
}

fn claim(set: &Value, template: &Value, pod: &str) -> Value {
    let mut claim = map! {
        "apiVersion" => "v1",
        "kind" => "PersistentVolumeClaim",
        "metadata" => &template["metadata"],
        "spec" => &template["spec"],
    };
    claim.entry("metadata").set("name", claim_name(template, pod));
    claim.entry("metadata").set("namespace", set.namespace());
    for (key, value) in set["spec"]["selector"]["matchLabels"].entries() {
        set_label(&mut claim, key, value);
    }
    claim
}
