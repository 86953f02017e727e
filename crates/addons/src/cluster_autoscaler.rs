//! cluster-autoscaler (k8s.io/autoscaler/cluster-autoscaler). Its node groups are the cloud's. The cluster shows their
//! sizes in a status ConfigMap, and their shapes only by the nodes that they have.

use std::sync::OnceLock;

use podfate_cluster::{Cluster, KindInfo, NODE, POD};
use podfate_data::{GroupKind, Quantity, QuantityFormat, Text, Value, map};
use podfate_scheduler::{Autoscaler, NODE_COUNT, NodeTemplate, Offer, Pending, Pool};

use crate::addon::{Addon, Extensions};

const NAME: &str = "cluster-autoscaler";
const CONFIG_MAP: GroupKind = GroupKind::new("", "ConfigMap");
/// The ConfigMap in which cluster-autoscaler reports its groups, usually in `kube-system`.
pub const STATUS: &str = "cluster-autoscaler-status";
const ZONE: &str = "topology.kubernetes.io/zone";
/// It adds no node for a pod of lower priority (`--expendable-pods-priority-cutoff`).
const EXPENDABLE: i64 = -10;
/// How the keys of the taints start that a new node does not inherit (`SanitizeTaints`, utils/taints).
const TRANSIENT: [&str; 7] = [
    "DeletionCandidateOfClusterAutoscaler",
    "ToBeDeletedByClusterAutoscaler",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "node.kubernetes.io/",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
];

#[derive(Default)]
pub(crate) struct ClusterAutoscaler {
    pools: OnceLock<Vec<Pool>>,
}

impl Addon for ClusterAutoscaler {
    fn kinds(&self) -> &'static [KindInfo] {
        &[]
    }

    fn register(&self, _: &Cluster, into: &mut Extensions) {
        into.autoscalers.push(Box::new(ClusterAutoscaler::default()));
    }
}

impl Autoscaler for ClusterAutoscaler {
    fn name(&self) -> &'static str {
        NAME
    }

    fn pools(&self, pending: &Pending) -> Vec<Pool> {
        let pools = self.pools.get_or_init(|| pools(pending));
        if !pools.is_empty() && pending.pod["spec"]["priority"].int() < EXPENDABLE {
            return unnamed(Offer::Nothing(format!("a pod of a priority below {EXPENDABLE} is expendable")));
        }
        pools.clone()
    }
}

fn unnamed(offer: Offer) -> Vec<Pool> {
    vec![Pool { name: Text::default(), offer }]
}

fn pools(pending: &Pending) -> Vec<Pool> {
    let cluster = pending.cluster;
    let report = cluster.all(&CONFIG_MAP).iter().find(|map| map.name() == STATUS);
    let status = report.map(|map| status(map["data"]["status"].str())).unwrap_or_default();
    let groups = status["nodeGroups"].items();
    if groups.is_empty() {
        let why = format!("it runs in the cluster, and no ConfigMap {STATUS} that lists its groups was given");
        return if report.is_some() || runs(cluster) { unnamed(Offer::Unknown(why)) } else { Vec::new() };
    }
    if status["clusterWide"]["health"]["status"] == "Unhealthy" {
        return unnamed(Offer::Nothing("it has stopped, since too many nodes are not ready".into()));
    }
    let labelled = pending.nodes_by_pool();
    let of_group = |group: &Value| Pool {
        name: short_name(group).into(),
        offer: offer(group, &members(group, groups, cluster, &labelled)),
    };
    let mut pools: Vec<_> = groups.iter().map(of_group).collect();
    // The default expander takes the group that wastes least.
    pools.sort_by_cached_key(|pool| match &pool.offer {
        Offer::Nodes { templates, .. } => {
            templates.first().map(|it| Quantity::of(&it.node["status"]["allocatable"]["cpu"]))
        }
        _ => None,
    });
    // GKE's node auto-provisioning and Autopilot make groups as pods need them.
    if pools.iter().any(|pool| pool.name.starts_with("gk3-") || pool.name.contains("-nap-")) {
        pools.extend(unnamed(Offer::Unknown("it may make a new group".into())));
    }
    pools
}

fn runs(cluster: &Cluster) -> bool {
    let is_marked = |node: &Value| {
        let mut keys = [node.labels(), node.annotations()].into_iter().flat_map(Value::entries);
        keys.any(|(key, _)| key.starts_with("cluster-autoscaler.kubernetes.io/"))
    };
    cluster.all(&NODE).iter().any(is_marked) || cluster.all(&POD).iter().any(|pod| pod.name().contains(NAME))
}

/// The status as it is written from 1.30, in YAML (clusterstate/api/types.go). Before, it was a text for people.
fn status(text: &str) -> Value {
    if !text.lines().any(|line| line.trim() == "NodeGroups:") {
        return podfate_yaml::read(text).ok().and_then(|mut all| all.pop()).map(|it| it.value).unwrap_or_default();
    }
    let mut parts = vec![map! {}];
    for (field, rest) in text.lines().filter_map(|line| line.trim().split_once(':')) {
        let mut words = rest.split([' ', '\t', '(', ')', ',']).filter(|word| !word.is_empty());
        let first = words.next().unwrap_or_default();
        match (field, parts.last_mut()) {
            ("Name", _) => parts.push(map! { "name" => first }),
            ("ScaleUp", Some(part)) => part.entry("scaleUp").set("status", first),
            ("Health", Some(part)) => {
                let health = part.entry("health");
                health.set("status", first);
                for (key, number) in words.filter_map(|word| word.split_once('=')) {
                    health.set(key, number.parse::<i64>().map_or(Value::Null, Value::from));
                }
            }
            _ => {}
        }
    }
    let groups = parts.split_off(1);
    map! { "clusterWide" => parts.pop().unwrap_or_default(), "nodeGroups" => groups }
}

/// GCE names a group by its URL, and Cluster API by its kind and namespace too.
fn short_name(group: &Value) -> &str {
    group["name"].str().rsplit('/').next().unwrap_or_default()
}

fn is_empty(group: &Value) -> bool {
    group["health"]["cloudProviderTarget"].as_int() == Some(0)
}

/// No field ties a node to its group. GCE and Azure name nodes after it, and elsewhere its name holds a pool's label.
fn members<'a>(group: &Value, all: &[Value], cluster: &'a Cluster, pools: &'a [(Text, Vec<Value>)]) -> Vec<&'a Value> {
    let name = short_name(group);
    let start = name.strip_suffix("grp").or(name.ends_with("-vmss").then_some(name));
    if let Some(start) = start.filter(|start| !start.is_empty()) {
        return cluster.all(&NODE).iter().filter(|node| node.name().starts_with(start)).collect();
    }
    let pool_of = |group: &Value| {
        let words = format!("-{}-", short_name(group).replace('.', "-"));
        let named = pools.iter().filter(|(pool, _)| words.contains(&format!("-{}-", pool.replace('.', "-"))));
        named.max_by_key(|(pool, _)| pool.len()).filter(|_| !is_empty(group))
    };
    let Some((pool, nodes)) = pool_of(group) else { return Vec::new() };
    let claimants = all.iter().filter(|other| pool_of(other).is_some_and(|(theirs, _)| theirs == pool));
    if pool == name || claimants.count() == 1 { nodes.iter().collect() } else { Vec::new() }
}

fn offer(group: &Value, members: &[&Value]) -> Offer {
    let health = &group["health"];
    let (Some(most), size) = (health["maxSize"].as_int(), health["cloudProviderTarget"].int()) else {
        return Offer::Unknown("its status does not give its size".into());
    };
    if size >= most {
        return Offer::Nothing(format!("it is at its maximum size of {most}"));
    }
    if group["scaleUp"]["status"] == "Backoff" {
        let code = group["scaleUp"]["backoffInfo"]["errorCode"].as_str().map(|code| format!(" ({code})"));
        return Offer::Nothing(format!("it is in backoff after a failed scale-up{}", code.unwrap_or_default()));
    }
    if health["status"] == "Unhealthy" {
        return Offer::Nothing("too many of its nodes are not ready".into());
    }
    // One node for each zone. A node whose device plugin has not started shows too little of its group.
    let mut models: Vec<_> = members.iter().filter(|node| !node["status"]["allocatable"].is_empty()).collect();
    models.sort_by_key(|node| {
        (node.labels()[ZONE].str(), std::cmp::Reverse(node["status"]["allocatable"].entries().len()))
    });
    models.dedup_by_key(|node| node.labels()[ZONE].text());
    if models.is_empty() {
        return Offer::Unknown("no node shows what its nodes are like".into());
    }
    let headroom = [(NODE_COUNT.into(), Quantity::whole(most.saturating_sub(size), QuantityFormat::Decimal))].into();
    Offer::Nodes { templates: models.into_iter().map(|node| template(node)).collect(), headroom }
}

fn template(model: &Value) -> NodeTemplate {
    let lasts = |taint: &&Value| !TRANSIENT.iter().any(|start| taint["key"].str().starts_with(start));
    let taints: Value = model["spec"]["taints"].items().iter().filter(lasts).collect();
    let mut status = model["status"].clone();
    status.set_default("capacity", &model["status"]["allocatable"]);
    let metadata = map! { "labels" => model.labels() };
    let node = map! { "metadata" => metadata, "spec" => map! { "taints" => taints }, "status" => status };
    NodeTemplate { node, like: Some(model.name().into()) }
}
