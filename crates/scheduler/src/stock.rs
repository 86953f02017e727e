//! Each pool's GPUs: how many are used and free, and how many the waiting pods want.

use std::collections::BTreeMap;

use podfate_cluster::PodSet;
use podfate_data::{GroupKind, Quantity, Text, Value};

use crate::demand;
use crate::devices::{self, CLAIM, Count, Spec, TEMPLATE, is_gpu};
use crate::nodes::NodeId;
use crate::set::NodeSet;
use crate::snapshot::Snapshot;

const DOWN: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

/// One sort of GPU in one pool.
#[derive(Clone, Debug, Default)]
pub struct Stock {
    /// The pool; empty for what is wanted by pods that no pool with such GPUs allows.
    pub pool: Text,
    /// The extended resource, or the driver of the devices.
    pub resource: Text,
    /// The nodes that have it.
    pub nodes: NodeSet,
    /// Those of all its nodes.
    pub count: Count,
    /// How many nodes have each count.
    pub by_node: BTreeMap<Count, usize>,
    /// What is wanted by pods that may only use this pool.
    pub wanted: i64,
    /// What is wanted by pods that may use others too.
    pub wanted_anywhere: i64,
}

impl Snapshot<'_> {
    /// The GPUs by pool and sort, with what `waiting` want of them.
    pub fn gpus(&self, waiting: &[PodSet]) -> Vec<Stock> {
        let (nodes, mut counts) = (self.nodes(), self.devices().gpus());
        let mut free = BTreeMap::new();
        for (id, node) in nodes.objects.iter().enumerate() {
            let status = &node["status"];
            let amount = |list: &str, name: &str| Quantity::of(&status[list][name]).map_or(0, |it| it.units().max(0));
            let names = status["allocatable"].entries().iter().chain(status["capacity"].entries());
            for (name, _) in names.filter(|(name, _)| is_gpu(name)) {
                let (allocatable, left) =
                    (amount("allocatable", name), free.entry(name).or_insert_with(|| self.free(name))[id]);
                let (total, used) = (amount("capacity", name).max(allocatable), allocatable.saturating_sub(left));
                counts.insert((id, name.clone()), Count { total, used, free: left.max(0) });
            }
        }
        let pools: BTreeMap<NodeId, &Text> =
            nodes.pools.iter().flat_map(|(pool, members)| members.iter().map(move |node| (node, pool))).collect();
        let mut stocks = BTreeMap::new();
        for ((node, resource), count) in counts.into_iter().filter(|(_, count)| count.total > 0) {
            let stock = entry(&mut stocks, pools.get(&node).map_or("", |pool| pool.as_str()), &resource);
            let free = if is_closed(&nodes.objects[node]) { 0 } else { count.free };
            stock.nodes.insert(node);
            stock.count = Count {
                free: stock.count.free.saturating_add(free),
                used: stock.count.used.saturating_add(count.used),
                total: stock.count.total.saturating_add(count.total),
            };
            *stock.by_node.entry(Count { free, ..count }).or_default() += 1;
        }
        waiting.iter().filter(|set| set.count > 0).for_each(|set| self.add_wanted(&mut stocks, set));
        stocks.into_values().collect()
    }

    fn add_wanted(&self, stocks: &mut Stocks, set: &PodSet) {
        let wants = self.wants(set);
        if wants.is_empty() {
            return;
        }
        let allowed = match set.nodes.is_empty() {
            true => self.nodes().suitable(&set.pod["spec"]),
            false => self.nodes().named(set.nodes.iter().map(Text::as_str)),
        };
        for Want { name, count, sources } in wants {
            let serves = |stock: &&mut Stock| {
                sources.get(&stock.resource).is_some_and(|nodes| stock.nodes.and(nodes).intersects(&allowed))
            };
            let mut serving: Vec<_> = stocks.values_mut().filter(serves).collect();
            match serving.as_mut_slice() {
                [] => {
                    let nowhere = entry(stocks, "", &name);
                    nowhere.wanted = nowhere.wanted.saturating_add(count);
                }
                [only] => only.wanted = only.wanted.saturating_add(count),
                all => all.iter_mut().for_each(|it| it.wanted_anywhere = it.wanted_anywhere.saturating_add(count)),
            }
        }
    }

    fn wants(&self, set: &PodSet) -> Vec<Want> {
        let (cluster, nodes, mut wants) = (self.cluster, self.nodes(), Vec::new());
        for (name, each) in demand::requests(&set.pod, cluster.release()).into_iter().filter(|(name, _)| is_gpu(name)) {
            let class = devices::backing(cluster, nodes, &name).and_then(|backing| backing.class);
            let spec = class.map(|class| Spec::of_resource(&name, &class, 1));
            let of_class = spec.iter().flat_map(Spec::choices).flat_map(|choice| self.devices().sources(choice));
            let sources = of_class.chain([(name.clone(), nodes.all.clone())]).collect();
            wants.push(Want { name, count: each.units().saturating_mul(set.count), sources });
        }
        for entry in set.pod["spec"]["resourceClaims"].items() {
            let get =
                |kind: GroupKind, field: &str| cluster.get(&kind, set.pod.namespace(), entry[field].str()).present();
            let (spec, copies) = match (get(CLAIM, "resourceClaimName"), get(TEMPLATE, "resourceClaimTemplateName")) {
                (Some(claim), _) if !claim["status"].has("allocation") => {
                    (Spec::read(cluster, &claim, &claim["spec"]), 1)
                }
                (_, Some(template)) => (Spec::read(cluster, &template, &template["spec"]["spec"]), set.count),
                _ => continue,
            };
            for choice in spec.requests.iter().filter_map(|request| request.choices.first()) {
                let (sources, count) = (self.devices().sources(choice), choice.least().saturating_mul(copies));
                if is_gpu(&choice.class) || !sources.is_empty() {
                    wants.push(Want { name: choice.class.clone(), count, sources });
                }
            }
        }
        wants
    }
}

/// By pool and resource.
type Stocks = BTreeMap<(Text, Text), Stock>;

/// What some pods ask for by one resource or one request of a claim.
struct Want {
    name: Text,
    count: i64,
    /// The resources and drivers that can serve it, each with the nodes on which it can.
    sources: BTreeMap<Text, NodeSet>,
}

fn entry<'s>(stocks: &'s mut Stocks, pool: &str, resource: &Text) -> &'s mut Stock {
    let new = || Stock { pool: pool.into(), resource: resource.clone(), ..Stock::default() };
    stocks.entry((pool.into(), resource.clone())).or_insert_with(new)
}

fn is_closed(node: &Value) -> bool {
    let is_down = |taint: &Value| DOWN.contains(&taint["key"].str());
    node["spec"]["unschedulable"].is_true() || node["spec"]["taints"].items().iter().any(is_down)
}
