//! The devices of a cluster's ResourceSlices, and the claims that hold them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use podfate_cluster::{Cluster, POD, key};
use podfate_data::{Text, Value};
use podfate_registry::gates;

use super::capacity::nanos;
use super::selector::Selectors;
use super::usage::{Allocation, ClaimKey, Hold};
use super::{CLAIM, SLICE, TAINT_RULE, honours};
use crate::nodes::repels;
use crate::pods::{BoundPods, PodId};

/// A device's position, in the order in which the allocator tries them.
pub(crate) type DeviceId = usize;

pub(crate) struct Device {
    pub(super) pool: usize,
    /// Equal for the devices of one slice. `None` where the scheduler keeps the order of the inventory.
    pub(super) slice: Option<usize>,
    pub(super) name: Text,
    /// As in `resource.k8s.io/v1`.
    pub(super) fields: Value,
    /// Its entry in [`Inventory::sites`].
    pub(super) site: usize,
    /// Equal for devices that no selector can tell apart.
    pub(super) model: usize,
    /// The taints that repel claims, those from DeviceTaintRules included.
    pub(super) taints: Vec<Value>,
    /// `allowMultipleAllocations`.
    pub(super) is_shareable: bool,
    /// What it takes of its pool's shared counters while it is allocated.
    pub(super) counters: Vec<(usize, i128)>,
    /// A field that bears on its allocation in a way that podfate does not model.
    pub(super) unmodelled: Option<&'static str>,
}

/// The newest generation of a driver's pool.
pub(super) struct Pool {
    pub(super) driver: Text,
    pub(super) name: Text,
    pub(super) flaw: Option<Flaw>,
    pub(super) sites: Vec<usize>,
    devices: HashMap<Text, DeviceId>,
}

pub(super) enum Flaw {
    /// Its number of slices differs from `resourceSliceCount`.
    Incomplete,
    /// With the scheduler's reason.
    Invalid(String),
}

/// A claim that is allocated in the cluster.
pub(super) struct Allocated {
    pub(super) allocation: Arc<Allocation>,
    /// The bound pods in its `reservedFor`.
    pub(super) pods: Vec<PodId>,
    /// How many other entries that has.
    pub(super) others: usize,
}

#[derive(Default)]
pub(crate) struct Inventory {
    pub(super) devices: Vec<Device>,
    pub(super) pools: Vec<Pool>,
    /// A site is one distinct `nodeName`, `nodeSelector` or `allNodes` by which devices name their nodes.
    pub(super) sites: Vec<Value>,
    /// What each shared counter starts from.
    pub(super) counters: Vec<i128>,
    pub(super) allocated: Vec<Allocated>,
    /// Positions in `allocated`.
    pub(super) claims: HashMap<ClaimKey, usize>,
    pub(super) selectors: Selectors,
    /// The bound pods that have claims, where the cluster's ResourceClaims were not given.
    pub(crate) unread_holders: Vec<PodId>,
    site_ids: HashMap<String, usize>,
}

impl Inventory {
    pub(crate) fn new(cluster: &Cluster, pods: &BoundPods) -> Inventory {
        let mut inventory = Inventory { selectors: Selectors::new(cluster.release()), ..Inventory::default() };
        let mut pools: BTreeMap<(&str, &str), Vec<&Value>> = BTreeMap::new();
        for slice in cluster.all(&SLICE) {
            pools.entry((slice["spec"]["driver"].str(), slice["spec"]["pool"]["name"].str())).or_default().push(slice);
        }
        let mut pools: Vec<_> = pools.into_values().map(newest).collect();
        // The allocator tries last the pools whose devices would make the pod wait.
        pools.sort_by_cached_key(|slices| makes_wait(slices));
        pools.iter().for_each(|slices| inventory.add_pool(cluster, slices));
        inventory.add_claims(cluster, pods);
        inventory
    }

    /// `driver/pool/device`.
    pub(super) fn name_of(&self, device: DeviceId) -> String {
        let Device { pool, name, .. } = &self.devices[device];
        format!("{}/{}/{name}", self.pools[*pool].driver, self.pools[*pool].name)
    }

    /// The attribute with this fully qualified name. A device may leave out its own driver's domain.
    pub(super) fn attribute(&self, device: DeviceId, name: &str) -> Option<&Value> {
        let Device { pool, fields, .. } = &self.devices[device];
        let short = || name.strip_prefix(self.pools[*pool].driver.as_str())?.strip_prefix('/');
        fields["attributes"].get(name).or_else(|| fields["attributes"].get(short()?))
    }

    fn site(&mut self, holder: &Value) -> usize {
        let id = format!("{} {} {}", holder["nodeName"].str(), holder["allNodes"].is_true(), holder["nodeSelector"]);
        *self.site_ids.entry(id).or_insert_with(|| {
            self.sites.push(holder.clone());
            self.sites.len() - 1
        })
    }

    fn add_pool(&mut self, cluster: &Cluster, slices: &[&Value]) {
        let Some(first) = slices.first().map(|slice| &slice["spec"]) else { return };
        let (driver, name) = (first["driver"].text(), first["pool"]["name"].text());
        let mut pool = Pool { driver, name, flaw: None, sites: Vec::new(), devices: HashMap::new() };
        let counters = self.add_counters(slices);
        let is_shuffled = cluster.release().before(36) && !makes_wait(slices);
        for slice in slices {
            let first_device = is_shuffled.then_some(self.devices.len());
            let (spec, has) = (&slice["spec"], |gate| honours(cluster, gate, slice));
            let site = (!spec["perDeviceNodeSelection"].is_true()).then(|| self.site(spec));
            pool.sites.extend(site);
            for (name, fields) in devices_of(slice) {
                if pool.devices.insert(name.clone(), self.devices.len()).is_some() {
                    pool.flaw = Some(Flaw::Invalid(format!("duplicate device name {name}")));
                }
                let consumed = match has(gates::DRA_PARTITIONABLE_DEVICES) {
                    true => consumed_counters(fields, &counters),
                    false => Ok(Vec::new()),
                };
                let counters = consumed.map_err(|why| pool.flaw = Some(Flaw::Invalid(why))).unwrap_or_default();
                let is_shareable = fields["allowMultipleAllocations"].is_true() && has(gates::DRA_CONSUMABLE_CAPACITY);
                let own = fields["taints"].items().iter().filter(|_| has(gates::DRA_DEVICE_TAINTS));
                let (narrow, ruled): (Vec<_>, Vec<_>) =
                    taint_rules(cluster, &pool, &name).partition(|it| is_narrow(it));
                let ruled = ruled.into_iter().map(|rule| &rule["spec"]["taint"]);
                let narrow = narrow.first().map(|_| "a DeviceTaintRule that selects by class or by CEL");
                let device = Device {
                    pool: self.pools.len(),
                    slice: first_device,
                    site: site.unwrap_or_else(|| self.site(fields)),
                    model: self.selectors.model_of(&pool.driver, fields, is_shareable),
                    taints: own.chain(ruled).filter(|it| repels(it)).cloned().collect(),
                    unmodelled: unmodelled(spec, fields, has(gates::DRA_DEVICE_BINDING_CONDITIONS)).or(narrow),
                    fields: fields.clone(),
                    name,
                    is_shareable,
                    counters,
                };
                pool.sites.extend(site.is_none().then_some(device.site));
                self.devices.push(device);
            }
        }
        pool.sites.dedup();
        // Before 1.35 the scheduler counts only the slices that reach the node at hand.
        let is_split = cluster.release().before(35) && slices.len() > 1 && pool.sites.len() > 1;
        if pool.flaw.is_none() && (is_split || slices.len() as i64 != first["pool"]["resourceSliceCount"].int()) {
            pool.flaw = Some(Flaw::Incomplete);
        }
        self.pools.push(pool);
    }

    /// Returns the position of each counter, by the name of its set and its own.
    fn add_counters<'s>(&mut self, slices: &[&'s Value]) -> HashMap<(&'s str, &'s str), usize> {
        let mut positions = HashMap::new();
        for set in slices.iter().flat_map(|slice| slice["spec"]["sharedCounters"].items()) {
            for (name, counter) in set["counters"].entries() {
                positions.insert((set["name"].str(), name.as_str()), self.counters.len());
                self.counters.push(nanos(&counter["value"]).unwrap_or(0));
            }
        }
        positions
    }

    fn add_claims(&mut self, cluster: &Cluster, pods: &BoundPods) {
        let pools: HashMap<_, _> = self.pools.iter().map(|pool| ((&*pool.driver, &*pool.name), pool)).collect();
        for claim in cluster.all(&CLAIM).iter().filter(|claim| claim["status"].has("allocation")) {
            let allocation = &claim["status"]["allocation"];
            let results = allocation["devices"]["results"].items().iter().filter(|it| !it["adminAccess"].is_true());
            let holds = results.filter_map(|result| {
                let pool = pools.get(&(result["driver"].str(), result["pool"].str()))?;
                let device = *pool.devices.get(result["device"].str())?;
                let consumed = |(name, _): &(Text, Value)| nanos(&result["consumedCapacity"][&**name]).unwrap_or(0);
                let Device { fields, is_shareable, .. } = &self.devices[device];
                let share = || fields["capacity"].entries().iter().map(consumed).collect();
                Some(Hold { device, share: (*is_shareable && result.has("shareID")).then(share) })
            });
            let id = (claim.namespace().into(), claim.name().into());
            let node_selectors = Vec::from_iter(allocation.get("nodeSelector").cloned());
            let allocation =
                Arc::new(Allocation { claim: Some(ClaimKey::clone(&id)), holds: holds.collect(), node_selectors });
            let consumers = claim["status"]["reservedFor"].items();
            let names = consumers.iter().filter(|it| it["resource"] == "pods").map(|it| it["name"].str());
            let pods: Vec<_> = names.flat_map(|name| pods.of(&key(&POD, claim.namespace(), name))).collect();
            self.claims.insert(id, self.allocated.len());
            self.allocated.push(Allocated { allocation, others: consumers.len() - pods.len(), pods });
        }
        if !cluster.knows_all(&CLAIM) {
            let has_claims = |id: &PodId| !pods.all[*id].pod["spec"]["resourceClaims"].is_empty();
            self.unread_holders = (0..pods.all.len()).filter(has_claims).collect();
        }
    }
}

fn makes_wait(slices: &[&Value]) -> bool {
    slices.iter().flat_map(|slice| devices_of(slice)).any(|(_, fields)| fields.has("bindingConditions"))
}

fn newest(mut slices: Vec<&Value>) -> Vec<&Value> {
    let generation = |slice: &Value| slice["spec"]["pool"]["generation"].int();
    let newest = slices.iter().map(|slice| generation(slice)).max();
    slices.retain(|slice| Some(generation(slice)) == newest);
    slices
}

/// Each device's name and fields. `v1beta1` keeps those under `basic`.
fn devices_of(slice: &Value) -> impl Iterator<Item = (Text, &Value)> {
    slice["spec"]["devices"].items().iter().map(|it| (it["name"].text(), it.get("basic").unwrap_or(it)))
}

fn consumed_counters(device: &Value, known: &HashMap<(&str, &str), usize>) -> Result<Vec<(usize, i128)>, String> {
    let mut consumed = Vec::new();
    for consumption in device["consumesCounters"].items() {
        let set = consumption["counterSet"].str();
        for (name, counter) in consumption["counters"].entries() {
            let missing = || format!("counter {name} not found in counter set {set}");
            let position = known.get(&(set, name.as_str())).ok_or_else(missing)?;
            consumed.push((*position, nanos(&counter["value"]).unwrap_or(0)));
        }
    }
    Ok(consumed)
}

/// The DeviceTaintRules that name a device (k8s.io/dynamic-resource-allocation/resourceslice/tracker).
fn taint_rules<'c>(cluster: &'c Cluster, pool: &Pool, device: &str) -> impl Iterator<Item = &'c Value> {
    let applies = move |rule: &&Value| {
        let names = [("driver", &*pool.driver), ("pool", &*pool.name), ("device", device)];
        let selector = &rule["spec"]["deviceSelector"];
        honours(cluster, gates::DRA_DEVICE_TAINTS, rule)
            && names.iter().all(|(field, name)| selector.get(field).is_none_or(|wanted| wanted == name))
    };
    cluster.all(&TAINT_RULE).iter().filter(applies)
}

/// Whether a rule selects by class or by CEL, as it could before 1.35.
fn is_narrow(rule: &Value) -> bool {
    ["deviceClassName", "selectors"].iter().any(|field| !rule["spec"]["deviceSelector"][*field].is_empty())
}

fn unmodelled(slice: &Value, device: &Value, has_binding_conditions: bool) -> Option<&'static str> {
    let is_list = |(_, value): &(Text, Value)| value.entries().iter().any(|(_, value)| value.as_list().is_some());
    let has_groups = |consumption: &Value| !consumption["compatibilityGroups"].is_empty();
    let found = [
        ("bindingConditions", has_binding_conditions && !device["bindingConditions"].is_empty()),
        ("nodeAllocatableResourceMappings", device.has("nodeAllocatableResourceMappings")),
        ("nodeAllocatableResources", device.has("nodeAllocatableResources")),
        ("skipNodeOperations", !slice["skipNodeOperations"].is_empty()),
        ("compatibilityGroups", device["consumesCounters"].items().iter().any(has_groups)),
        ("a list as an attribute", device["attributes"].entries().iter().any(is_list)),
    ];
    found.into_iter().find(|(_, is_there)| *is_there).map(|(name, _)| name)
}
