//! What several inputs take of a queue together. The queue is asked about each of them alone.

use std::collections::{HashMap, HashSet};

use podfate_data::{ObjectKey, Quantity, Text};
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Id};

/// The running sum of the quota that the inputs take.
#[derive(Default)]
pub struct QueueTally {
    /// By queue, flavor and resource.
    taken: HashMap<[Text; 3], Quantity>,
    counted: HashSet<ObjectKey>,
}

impl QueueTally {
    /// Whether the input takes quota.
    pub fn counts(fate: &Fate) -> bool {
        fate.queue.as_ref().is_some_and(|queue| !queue.free.is_empty())
    }

    /// Counts the next input, and warns if a quota runs out there. An object that is given twice counts once.
    pub fn add(&mut self, fate: &Fate) -> Option<Finding> {
        let queue = fate.queue.as_ref().filter(|_| self.counted.insert(fate.subject.clone()))?;
        let (name, mut warning) = (&queue.cluster_queue, None);
        for ((flavor, resource), [free, left]) in &queue.free {
            let total = self.taken.entry([name.clone(), flavor.clone(), resource.clone()]).or_default();
            let had_room = *total <= *free;
            *total += *free - *left;
            if had_room && *total > *free && warning.is_none() {
                let message = format!(
                    "the inputs up to this one need {total} of {resource} together, but ClusterQueue {name} has {free} \
                     free in the flavor {flavor}"
                );
                let help = "Whatever comes last waits, unless another flavor or preemption makes room for it.";
                warning = Some(Finding::warning(Id::QueueFull, message).by(queue.by.clone()).help(help));
            }
        }
        warning
    }
}
