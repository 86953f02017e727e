//! Which devices are in use.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use podfate_data::{Text, Value};

use super::inventory::{DeviceId, Inventory};
use crate::nodes::Nodes;
use crate::pods::PodId;
use crate::set::NodeSet;

/// A ResourceClaim's namespace and name.
pub(crate) type ClaimKey = (Text, Text);

/// A claim's hold on a device.
#[derive(Clone, Hash)]
pub(super) struct Hold {
    pub(super) device: DeviceId,
    /// What it consumes of each of the device's capacities, unless it has the device for itself.
    pub(super) share: Option<Vec<i128>>,
}

/// What one claim was given.
pub(crate) struct Allocation {
    /// The claim, if further pods can name it.
    pub(super) claim: Option<ClaimKey>,
    /// Admin access holds nothing.
    pub(super) holds: Vec<Hold>,
    /// Its pods can run on the nodes that meet all of these.
    pub(super) node_selectors: Vec<Value>,
}

#[derive(Clone)]
pub(crate) struct Usage {
    /// For each device, whether it is exclusively allocated.
    pub(super) taken: Vec<bool>,
    /// What is consumed of the devices that claims share.
    pub(super) shares: HashMap<DeviceId, Vec<i128>>,
    /// What is left of each shared counter.
    pub(super) counters: Vec<i128>,
    /// The consumers of each of [`Inventory::allocated`]; `None` once the last has left.
    consumers: Arc<[Option<i64>]>,
    /// The shared claims of assumed pods, with the number of those.
    assumed: HashMap<ClaimKey, (Arc<Allocation>, i64)>,
    /// A hash of what assumed pods hold, independent of their order.
    pub(crate) fingerprint: u64,
}

impl Hold {
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }
}

impl Allocation {
    pub(crate) fn nodes(&self, nodes: &Nodes) -> NodeSet {
        self.node_selectors.iter().fold(nodes.all.clone(), |all, selector| all.and(&nodes.meeting_affinity(selector)))
    }
}

impl Usage {
    /// From the cluster's claims, counting only the pods for which `stays` holds. A claim is deallocated when its last
    /// pod ends (k8s.io/kubernetes/pkg/controller/resourceclaim).
    pub(crate) fn new(inventory: &Inventory, stays: impl Fn(PodId) -> bool) -> Usage {
        let consumers = inventory.allocated.iter().map(|claim| {
            let left = claim.others + claim.pods.iter().filter(|pod| stays(**pod)).count();
            (left > 0 || claim.pods.is_empty()).then_some(left as i64)
        });
        let consumers: Arc<[_]> = consumers.collect();
        let mut usage = Usage {
            taken: vec![false; inventory.devices.len()],
            shares: HashMap::new(),
            counters: inventory.counters.clone(),
            consumers: consumers.clone(),
            assumed: HashMap::new(),
            fingerprint: 0,
        };
        let kept = inventory.allocated.iter().zip(&*consumers).filter(|(_, consumers)| consumers.is_some());
        kept.flat_map(|(claim, _)| &claim.allocation.holds).for_each(|hold| usage.hold(inventory, hold));
        usage
    }

    /// The allocation of a shared claim, and how many consumers it has.
    pub(crate) fn allocation_of(&self, inventory: &Inventory, claim: &ClaimKey) -> Option<(Arc<Allocation>, i64)> {
        let given = inventory
            .claims
            .get(claim)
            .and_then(|position| Some((inventory.allocated[*position].allocation.clone(), self.consumers[*position]?)));
        given
            .into_iter()
            .chain(self.assumed.get(claim).cloned())
            .reduce(|(first, some), (_, more)| (first, some + more))
    }

    /// Adds a claim of an assumed pod.
    pub(crate) fn assume(&mut self, inventory: &Inventory, allocation: &Arc<Allocation>) {
        if allocation.claim.as_ref().is_none_or(|claim| self.allocation_of(inventory, claim).is_none()) {
            for hold in &allocation.holds {
                self.hold(inventory, hold);
                let mut hasher = DefaultHasher::new();
                (&allocation.claim, hold, allocation.node_selectors.first().map(Value::to_string)).hash(&mut hasher);
                self.fingerprint = self.fingerprint.wrapping_add(hasher.finish());
            }
        }
        if let Some(claim) = &allocation.claim {
            self.assumed.entry(claim.clone()).or_insert_with(|| (allocation.clone(), 0)).1 += 1;
        }
    }

    pub(super) fn is_in_use(&self, device: DeviceId) -> bool {
        self.taken[device] || self.shares.contains_key(&device)
    }

    pub(super) fn hold(&mut self, inventory: &Inventory, Hold { device, share }: &Hold) {
        if !self.is_in_use(*device) {
            for (counter, amount) in &inventory.devices[*device].counters {
                self.counters[*counter] = self.counters[*counter].saturating_sub(*amount);
            }
        }
        match share {
            None => self.taken[*device] = true,
            Some(share) => {
                let consumed = self.shares.entry(*device).or_insert_with(|| vec![0; share.len()]);
                consumed.iter_mut().zip(share).for_each(|(sum, more)| *sum = sum.saturating_add(*more));
            }
        }
    }
}
