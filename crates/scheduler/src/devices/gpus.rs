//! The devices that are GPUs, counted by node.

use std::collections::BTreeMap;

use podfate_data::Text;

use super::claim::Choice;
use super::inventory::{Device, DeviceId};
use super::selector::Answer;
use super::view::View;
use crate::nodes::NodeId;
use crate::set::NodeSet;

/// Kubernetes has no notion of a GPU, so these parts of a resource's or a driver's name tell one, or its like.
const GPU_WORDS: [&str; 6] = ["gpu", "/mig-", "/tpu", "neuron", "gaudi", "/Ascend"];

/// Some GPUs of one sort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count {
    /// Those that a pod could get now.
    pub free: i64,
    /// Those that bound pods hold.
    pub used: i64,
    /// All of them, the unhealthy ones and those on a cordoned node too.
    pub total: i64,
}

/// Whether an extended resource or a device driver provides GPUs.
pub fn is_gpu(name: &str) -> bool {
    GPU_WORDS.iter().any(|word| name.contains(word))
}

impl Choice {
    /// The fewest devices that it takes from others.
    pub(crate) fn least(&self) -> i64 {
        if self.is_admin { 0 } else { i64::try_from(self.count.unwrap_or(1)).unwrap_or(i64::MAX) }
    }
}

impl View<'_> {
    /// By node and driver.
    pub(crate) fn gpus(&self) -> BTreeMap<(NodeId, Text), Count> {
        let mut counts = BTreeMap::<_, Count>::new();
        for (id, device, node, driver) in self.each_gpu() {
            let (count, is_used) = (counts.entry((node, driver.clone())).or_default(), self.usage.is_in_use(id));
            // The partitions of one GPU draw on the same counters.
            let has_room = device.counters.iter().all(|(counter, amount)| self.usage.counters[*counter] >= *amount);
            count.total += 1;
            count.used += i64::from(is_used);
            count.free += i64::from(!is_used && has_room && device.taints.is_empty());
        }
        counts
    }

    /// The drivers of the GPUs that `choice` selects, each with the nodes that have one.
    pub(crate) fn sources(&self, choice: &Choice) -> BTreeMap<Text, NodeSet> {
        let selectors = choice.class_selectors.iter().chain(&choice.selectors);
        let answers: Result<Vec<_>, _> = selectors.map(|source| self.inventory.selectors.answers(source)).collect();
        let (Ok(answers), mut sources) = (answers, BTreeMap::<_, NodeSet>::new()) else { return BTreeMap::new() };
        for (_, device, node, driver) in self.each_gpu() {
            if answers.iter().all(|by_model| matches!(by_model.get(device.model), Some(Answer::Yes))) {
                sources.entry(driver.clone()).or_default().insert(node);
            }
        }
        sources
    }

    /// A device that several nodes reach counts for the first.
    fn each_gpu(&self) -> impl Iterator<Item = (DeviceId, &Device, NodeId, &Text)> {
        self.inventory.devices.iter().enumerate().filter_map(|(id, device)| {
            let driver = Some(&self.inventory.pools[device.pool].driver).filter(|driver| is_gpu(driver))?;
            Some((id, device, *self.topology.nodes_of.get(device.site)?.first()?, driver))
        })
    }
}
