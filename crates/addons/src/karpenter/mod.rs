//! Karpenter (sigs.k8s.io/karpenter, pkg/controllers/provisioning): which of its NodePools would add what node.

mod catalog;
mod class;
mod fitted;
mod instance;
mod names;
mod requirements;
mod reserve;
mod room;

use std::cmp::Reverse;
use std::sync::OnceLock;

use podfate_cluster::{CRD, Cluster, KindInfo, NODE, Role};
use podfate_data::pod::tolerates;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{GroupKind, Quantity, QuantityFormat, Text, Value, map};
use podfate_scheduler::{Autoscaler, NODE_COUNT, NodeTemplate, Offer, Pending, Pool};

use self::class::Class;
use self::instance::{Lack, Sizes};
use self::requirements::{POOL_LABEL, Requirements};
use crate::addon::{Addon, Extensions};

const NODE_POOL: GroupKind = GroupKind::new("karpenter.sh", "NodePool");
/// The label of the Provisioners that NodePools replaced.
const PROVISIONER_LABEL: &str = "karpenter.sh/provisioner-name";

// Pools that cannot be listed matter only to a pod that fits no node, which then says so.
static KINDS: [KindInfo; 5] = [
    KindInfo::cluster("karpenter.sh", "NodePool", Role::Capacity, &[]).with_status(&["conditions", "resources"]),
    KindInfo::cluster("karpenter.k8s.aws", "EC2NodeClass", Role::Capacity, &[]),
    KindInfo::cluster("eks.amazonaws.com", "NodeClass", Role::Capacity, &[]),
    KindInfo::cluster("karpenter.azure.com", "AKSNodeClass", Role::Capacity, &[]),
    KindInfo::cluster("karpenter.k8s.gcp", "GCENodeClass", Role::Capacity, &[]),
];

#[derive(Default)]
pub(crate) struct Karpenter {
    has_unseen_pools: OnceLock<bool>,
}

impl Addon for Karpenter {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, _: &Cluster, into: &mut Extensions) {
        into.autoscalers.push(Box::new(Karpenter::default()));
    }
}

impl Autoscaler for Karpenter {
    fn name(&self) -> &'static str {
        "Karpenter"
    }

    fn shows_pools(&self, cluster: &Cluster) -> bool {
        !cluster.all(&NODE_POOL).is_empty() && (cluster.knows_all(&NODE_POOL) || cluster.knows_all(&NODE))
    }

    fn pools(&self, pending: &Pending) -> Vec<Pool> {
        let mut given: Vec<_> = pending.cluster.all(&NODE_POOL).iter().collect();
        given.sort_by_key(|pool| Reverse((pool["spec"]["weight"].int(), pool.name())));
        let mut pools = Vec::new();
        for pool in given {
            pools.extend(offers(pending, pool).map(|offer| Pool { name: pool.name().into(), offer }));
        }
        if *self.has_unseen_pools.get_or_init(|| has_unseen_pools(pending.cluster)) {
            let offer = Offer::Unknown("it runs in the cluster, and not all of its NodePools were given".into());
            pools.push(Pool { name: Text::default(), offer });
        }
        pools
    }
}

fn has_unseen_pools(cluster: &Cluster) -> bool {
    let is_unseen = |node: &Value| match node.labels()[POOL_LABEL].as_str() {
        Some(pool) => !cluster.settings().complete && cluster.get(&NODE_POOL, "", pool).present().is_none(),
        None => node.labels().has(PROVISIONER_LABEL),
    };
    let is_defined = cluster.get(&CRD, "", "nodepools.karpenter.sh").present().is_some();
    cluster.unread(&NODE_POOL).is_some()
        || is_defined && !cluster.knows_all(&NODE_POOL) && cluster.all(&NODE_POOL).is_empty()
        || cluster.all(&NODE).iter().any(is_unseen)
}

/// What the pool offers, and then why it may have more.
fn offers(pending: &Pending, pool: &Value) -> impl Iterator<Item = Offer> {
    let mut doubt = None;
    let offer = offer(pending, pool, &mut doubt);
    let more = doubt.filter(|_| matches!(offer, Offer::Nodes { .. })).map(Offer::Unknown);
    [offer].into_iter().chain(more)
}

fn offer(pending: &Pending, pool: &Value, doubt: &mut Option<String>) -> Offer {
    if let Some(why) = idle(pool) {
        return Offer::Nothing(why);
    }
    let nodes = pending.cluster.all(&NODE);
    let own: Vec<_> = nodes.iter().filter(|node| node.labels()[POOL_LABEL] == pool.name()).collect();
    // `startupTaints` are gone before the pod is scheduled.
    let taints = &pool["spec"]["template"]["spec"]["taints"];
    let class = Class::of(pending.cluster, pool);
    let (mut templates, mut lack) = (Vec::new(), None);
    for requirements in Requirements::alternatives(pool, pending.pod) {
        let of_term = requirements.variants(pending, &own).map_err(Lack::Sure).and_then(|variants| {
            let bare =
                |labels: Value| map! { "metadata" => map! { "labels" => labels }, "spec" => map! { "taints" => taints } };
            let variants: Vec<_> = variants.into_iter().map(|it| NodeTemplate { node: bare(it), like: None }).collect();
            let sizes = Sizes { pending, pool, class, requirements: &requirements, own: &own };
            *doubt = doubt.take().or_else(|| sizes.doubt());
            sizes.templates(&variants)
        });
        match of_term {
            Ok(more) => templates.extend(more),
            Err(why) => lack = lack.max(Some(why)),
        }
    }
    let tolerations = pending.pod["spec"]["tolerations"].items();
    let repels =
        |taint: &&Value| taint["effect"] != "PreferNoSchedule" && !tolerations.iter().any(|it| tolerates(it, taint));
    doubt.take_if(|_| taints.items().iter().any(|taint| repels(&taint)));
    match (lack.filter(|_| templates.is_empty()), taints.items().iter().find(repels)) {
        (None, _) => Offer::Nodes { templates, headroom: headroom(pool, &own) },
        (Some(Lack::Sure(why)), _) => Offer::Nothing(why),
        (Some(Lack::Possible(why)), None) => Offer::Unknown(why),
        (Some(Lack::Possible(_)), Some(taint)) => {
            Offer::Nothing(format!("taint {} is not tolerated", podfate_scheduler::pair(taint)))
        }
    }
}

/// Why a pool adds no node for any pod. One with no status is a manifest, and is taken to become ready.
fn idle(pool: &Value) -> Option<String> {
    let conditions = pool["status"]["conditions"].items();
    if let Some(ready) = conditions.iter().find(|it| it["type"] == "Ready" && it["status"] != "True") {
        let reason = ready["reason"].as_str().map(|reason| format!(" ({reason})")).unwrap_or_default();
        Some(format!("it is not ready{reason}"))
    } else if pool["metadata"].has("deletionTimestamp") {
        Some("it is being deleted".into())
    } else {
        pool["spec"].has("replicas").then(|| "it keeps a fixed number of nodes".into())
    }
}

/// What `limits` leave. Where the pool has no status, its nodes show what it uses.
fn headroom(pool: &Value, own: &[&Value]) -> ResourceList {
    let mut used = resources::list(&pool["status"]["resources"]);
    if used.is_empty() {
        own.iter().for_each(|node| resources::add(&mut used, &resources::list(instance::capacity(node))));
    }
    used.entry(NODE_COUNT.into()).or_insert(Quantity::whole(own.len() as i64, QuantityFormat::Decimal));
    let mut left = resources::list(&pool["spec"]["limits"]);
    for (resource, limit) in &mut left {
        *limit = *limit - used.get(resource).copied().unwrap_or(Quantity::ZERO);
    }
    left
}
