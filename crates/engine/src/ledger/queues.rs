//! The quota and the domains that queues have given to the inputs so far.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::{Quantity, Text};
use podfate_workload::Admission;

#[derive(Default)]
pub(super) struct Queues {
    /// One sum for each queue, and for whether its pods can be preempted. The domains have a sum of their own, of no
    /// queue.
    sums: Arc<Vec<Admission>>,
    position: HashMap<(Text, Text, bool), usize>,
    /// The use of each flavor and resource over all queues, any of which may lend to another.
    total: HashMap<(Text, Text), Quantity>,
}

impl Queues {
    pub(super) fn admitted(&self) -> Arc<Vec<Admission>> {
        self.sums.clone()
    }

    /// Whether a workload's `admissions` stand, since what was free for them covers the earlier inputs too.
    pub(super) fn leave_room_for(&self, admissions: &[Admission]) -> bool {
        admissions.iter().all(|admission| {
            // Which domain a queue chooses depends on what each has left.
            let booked = self.position.get(&(admission.by.clone(), Text::default(), false)).map(|at| &self.sums[*at]);
            let shares_domains =
                booked.is_some_and(|sum| admission.domains.keys().any(|it| sum.domains.contains_key(it)));
            !shares_domains
                && admission.usage.keys().all(|slot| {
                    let left =
                        admission.free.get(slot).map(|[_, left]| *left).filter(|_| admission.preempts.is_empty());
                    self.total.get(slot).is_none_or(|taken| left.is_some_and(|left| *taken <= left))
                })
        })
    }

    pub(super) fn add(&mut self, admissions: &[Admission]) {
        for Admission { by, cluster_queue, is_preemptible, usage, domains, .. } in admissions {
            usage.iter().for_each(|(slot, amount)| *self.total.entry(slot.clone()).or_default() += *amount);
            let sum = &mut self.sum(by, cluster_queue, *is_preemptible).usage;
            for (slot, amount) in usage {
                sum.entry(slot.clone()).and_modify(|sum| *sum += *amount).or_insert(*amount);
            }
            for (flavor, leaves) in domains {
                let sums = self.sum(by, &Text::default(), false).domains.entry(flavor.clone()).or_default();
                for (leaf, amounts) in leaves {
                    let sum = sums.entry(*leaf).or_default();
                    amounts.iter().for_each(|(resource, amount)| *sum.entry(resource.clone()).or_default() += amount);
                }
            }
        }
    }

    fn sum(&mut self, by: &Text, cluster_queue: &Text, is_preemptible: bool) -> &mut Admission {
        let sums = Arc::make_mut(&mut self.sums);
        let position = *self.position.entry((by.clone(), cluster_queue.clone(), is_preemptible)).or_insert_with(|| {
            let (by, cluster_queue) = (by.clone(), cluster_queue.clone());
            sums.push(Admission { by, cluster_queue, is_preemptible, ..Admission::default() });
            sums.len() - 1
        });
        &mut sums[position]
    }
}
