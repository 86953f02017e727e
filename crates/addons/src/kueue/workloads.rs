//! Reads the cluster's Workloads. They are most of the tree's cost, so the threads that wait for it share the work.

use std::sync::Mutex;

use podfate_cluster::Cluster;
use podfate_data::{Quantity, Text, Value};

use super::demand::amount;
use super::names::{LOCAL_QUEUE, WORKLOAD, has_condition, is_stopped};
use super::slots::{Slot, Slots};

const BATCHES: usize = 32;

/// The namespace, kind and name of a Workload's owner.
pub(super) type Owner = (Text, Text, Text);

/// A Workload that holds quota.
pub(super) struct Holder {
    pub(super) workload: Value,
    /// Its ClusterQueue's position in the tree, once it is there.
    pub(super) queue: usize,
    pub(super) usage: Vec<(Slot, i128)>,
    pub(super) priority: i64,
    pub(super) is_evicted: bool,
}

/// A [`Holder`], with what the tree files it under.
pub(super) struct Admitted {
    pub(super) holder: Holder,
    pub(super) cluster_queue: Text,
    pub(super) owners: Vec<Owner>,
    pub(super) is_ready: bool,
}

/// Some consecutive Workloads, without those that have finished.
#[derive(Default)]
pub(super) struct Batch {
    /// The slots that the usage in this batch refers to.
    pub(super) slots: Slots,
    pub(super) admitted: Vec<Admitted>,
    /// Those that wait, each with the name of its ClusterQueue.
    pub(super) waiting: Vec<(Text, Value)>,
}

#[derive(Default)]
enum State {
    #[default]
    Unread,
    Read(Batch),
    Taken,
}

/// The batches, while they are being read.
#[derive(Default)]
pub(super) struct Reader([Mutex<State>; BATCHES]);

impl Reader {
    /// The batches in order. Each is read now, unless another thread has done that.
    pub(super) fn batches(&self, cluster: &Cluster) -> impl Iterator<Item = Batch> {
        self.0.iter().zip(split(cluster)).map(|(state, workloads)| {
            match state.lock().map(|mut state| std::mem::replace(&mut *state, State::Taken)) {
                Ok(State::Read(batch)) => batch,
                _ => Batch::of(cluster, workloads),
            }
        })
    }

    /// Reads batches from the last backwards, until it meets the caller of [`Reader::batches`]. It never waits.
    pub(super) fn read_ahead(&self, cluster: &Cluster) {
        for (state, workloads) in self.0.iter().zip(split(cluster)).rev() {
            let Ok(mut state) = state.try_lock() else { continue };
            match *state {
                State::Unread => *state = State::Read(Batch::of(cluster, workloads)),
                State::Read(_) => {}
                State::Taken => return,
            }
        }
    }
}

fn split(cluster: &Cluster) -> std::slice::Chunks<'_, Value> {
    let all = cluster.all(&WORKLOAD);
    all.chunks(all.len().div_ceil(BATCHES).max(1))
}

impl Batch {
    fn of(cluster: &Cluster, workloads: &[Value]) -> Batch {
        let mut batch = Batch { admitted: Vec::with_capacity(workloads.len()), ..Batch::default() };
        for workload in workloads.iter().filter(|workload| !has_condition(workload, "Finished")) {
            let (spec, admission) = (&workload["spec"], &workload["status"]["admission"]);
            if admission.is_empty() {
                let local = cluster.get(&LOCAL_QUEUE, workload.namespace(), spec["queueName"].str()).present();
                let local = local.filter(|local| !is_stopped(local) && !spec["active"].is_false());
                batch.waiting.extend(local.map(|local| (local["spec"]["clusterQueue"].text(), workload.clone())));
                continue;
            }
            let holder = Holder {
                workload: workload.clone(),
                queue: 0,
                usage: usage(workload, admission, &mut batch.slots),
                priority: spec["priority"].int(),
                is_evicted: has_condition(workload, "Evicted"),
            };
            batch.admitted.push(Admitted {
                holder,
                cluster_queue: admission["clusterQueue"].text(),
                owners: owners(workload).collect(),
                is_ready: has_condition(workload, "PodsReady"),
            });
        }
        batch
    }
}

fn usage(workload: &Value, admission: &Value, slots: &mut Slots) -> Vec<(Slot, i128)> {
    let mut usage = Vec::new();
    for set in admission["podSetAssignments"].items() {
        let count_in = |list: &Value| list.items().iter().find(|it| it["name"] == set["name"])?["count"].as_int();
        // Pods that have succeeded, and that no others follow, give their quota back.
        let share = count_in(&workload["status"]["reclaimablePods"]).and_then(|done| {
            let wanted = count_in(&workload["spec"]["podSets"])?;
            let (left, admitted) = (wanted.saturating_sub(done).max(0), set["count"].as_int().unwrap_or(wanted).max(1));
            (left < admitted).then_some((i128::from(left), i128::from(admitted)))
        });
        let (flavors, quantities) = (&set["flavors"], set["resourceUsage"].entries());
        usage.reserve_exact(quantities.len());
        for (resource, quantity) in quantities {
            let Some(quantity) = Quantity::of(quantity) else { continue };
            let all = amount(resource, quantity).max(0);
            let held = share.map_or(all, |(left, admitted)| all / admitted * left);
            usage.push((slots.intern(flavors[resource.as_str()].str(), resource), held));
        }
    }
    usage
}

pub(super) fn owners(workload: &Value) -> impl Iterator<Item = Owner> {
    let references = workload["metadata"]["ownerReferences"].items().iter();
    references.map(|owner| (workload.namespace().into(), owner["kind"].text(), owner["name"].text()))
}

impl Holder {
    pub(super) fn name(&self) -> String {
        [self.workload.namespace(), "/", self.workload.name()].concat()
    }

    /// When it got its quota, in RFC 3339.
    pub(super) fn since(&self) -> &str {
        let mut conditions = self.workload["status"]["conditions"].items().iter();
        conditions.find(|it| it["type"] == "QuotaReserved").map_or("", |it| it["lastTransitionTime"].str())
    }
}

#[cfg(test)]
mod tests {
    use podfate_cluster::{Builder, Settings};
    use podfate_data::map;

    use super::*;
    use crate::kueue::KINDS;
    use crate::kueue::tree::Tree;

    fn object(kind: &str, namespace: &str, name: &str) -> Value {
        let metadata = map! { "name" => name, "namespace" => namespace };
        map! { "apiVersion" => "kueue.x-k8s.io/v1beta2", "kind" => kind, "metadata" => metadata }
    }

    #[test]
    fn every_workload_counts_once_whoever_reads_it() {
        let mut builder = Builder::new(Settings::default(), &KINDS);
        builder.add(object("ClusterQueue", "", "research"));
        // The batches differ in which flavor they meet first, and the last is short.
        for number in 0..101 {
            let flavors = map! { "cpu" => ["a", "b", "c"][number as usize % 3] };
            let set = map! { "flavors" => flavors, "resourceUsage" => map! { "cpu" => number } };
            let admission = map! { "clusterQueue" => "research", "podSetAssignments" => vec![set] };
            let mut workload = object("Workload", "ml", &format!("w{number:03}"));
            workload.entry("status").set("admission", admission);
            builder.add(workload);
        }
        let cluster = builder.build();
        for read_alone in [0, 5, BATCHES] {
            let reader = Reader::default();
            let mut batches = reader.batches(&cluster);
            let first = Vec::from_iter(batches.by_ref().take(read_alone));
            reader.read_ahead(&cluster);
            let tree = Tree::of(&cluster, first.into_iter().chain(batches));
            let used = |flavor| tree.nodes[0].accounts[&tree.slots.find(flavor, "cpu").unwrap()].used / 1000;
            assert_eq!(["a", "b", "c"].map(used), [1683, 1717, 1650]);
            assert!(tree.holders.len() == 101 && tree.holders.is_sorted_by_key(Holder::name));
        }
    }
}
