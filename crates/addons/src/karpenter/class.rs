//! What a pool's node class changes of its nodes' sizes (`NewInstanceType`, karpenter-provider-aws,
//! pkg/providers/instancetype/types.go).

use podfate_cluster::Cluster;
use podfate_data::{GroupKind, Quantity, QuantityFormat, Value};

static CLASSES: [GroupKind; 4] = [
    GroupKind::new("karpenter.k8s.aws", "EC2NodeClass"),
    GroupKind::new("eks.amazonaws.com", "NodeClass"),
    GroupKind::new("karpenter.azure.com", "AKSNodeClass"),
    GroupKind::new("karpenter.k8s.gcp", "GCENodeClass"),
];
const CLASS_LABEL: &str = "karpenter.k8s.aws/ec2nodeclass";
const GIB: i128 = 1 << 30;
/// The nanos of a byte.
const BYTE: i128 = 1_000_000_000;

/// One that was not given changes nothing.
#[derive(Clone, Copy)]
pub(super) struct Class<'a>(&'a Value);

/// In units of so many nanos, rounded up. Karpenter passes over an expression, unless a feature gate is on.
fn amount(written: &Value, unit: i128) -> Option<i128> {
    Some(Quantity::of(written)?.nanos().max(0).saturating_add(unit - 1) / unit)
}

impl<'a> Class<'a> {
    pub(super) fn of(cluster: &'a Cluster, pool: &Value) -> Class<'a> {
        let reference = &pool["spec"]["template"]["spec"]["nodeClassRef"];
        let is_named = |class: &&Value| reference["name"] == class.name() && reference["kind"] == class["kind"];
        Class(CLASSES.iter().flat_map(|kind| cluster.all(kind)).find(is_named).unwrap_or(Value::null()))
    }

    pub(super) fn is_of_ec2(self) -> bool {
        self.0["kind"] == "EC2NodeClass"
    }

    /// The setting by which another provider's class changes what is reserved.
    pub(super) fn unfollowed(self) -> Option<&'static str> {
        let is_set = |field: &&str| !self.is_of_ec2() && !self.kubelet()[*field].is_empty();
        ["evictionHard", "kubeReserved", "systemReserved"].into_iter().find(is_set)
    }

    /// Whether another provider's class may make a smaller disk than the usual one. Azure's have 30 GB or more.
    pub(super) fn sets_disk(self) -> bool {
        self.0["spec"].has("disks") || self.0["spec"].has("ephemeralStorage")
    }

    /// Whether a node of another pool shows what this class leaves of its instance type.
    pub(super) fn is_shown_by(self, node: &Value, needs_disk: bool) -> bool {
        let is_stock = self.kubelet().is_empty() && !self.0["spec"].has("maxPods") && (!needs_disk || self.0.is_null());
        is_stock || node.labels()[CLASS_LABEL] == self.0.name()
    }

    fn kubelet(self) -> &'a Value {
        self.0["spec"].get("kubeletConfiguration").unwrap_or(&self.0["spec"]["kubelet"])
    }

    /// Whether the name of its AMI family starts with `name`, in any case.
    fn is_family(self, name: &str) -> bool {
        let spec = &self.0["spec"];
        let alias = || spec["amiSelectorTerms"].items().iter().find_map(|term| term["alias"].as_str());
        spec["amiFamily"].as_str().or_else(alias).is_some_and(|family| family.to_lowercase().starts_with(name))
    }

    fn max_pods(self) -> Option<i64> {
        let most = self.kubelet()["maxPods"].as_int().or(self.0["spec"]["maxPods"].as_int()).map(|most| most.max(0));
        most.or(self.is_family("windows").then_some(110))
    }

    /// The pods of a node with so many `cpus`, which would have `stock`.
    pub(super) fn pods(self, stock: i64, cpus: impl FnOnce() -> i64) -> i64 {
        let most = self.max_pods().unwrap_or(stock);
        match self.kubelet()["podsPerCore"].as_int().filter(|each| *each > 0 && !self.is_family("bottlerocket")) {
            Some(each) => most.min(each.saturating_mul(cpus())),
            None => most,
        }
    }

    /// The pods for which memory is reserved, in the families that do not go by the instance's addresses.
    pub(super) fn pods_reserved_for(self) -> Option<i64> {
        self.max_pods().filter(|_| self.is_family("bottlerocket") || self.is_family("windows"))
    }

    /// `systemReserved` and `kubeReserved`, which is `stock` unless it is set, in units of so many nanos.
    pub(super) fn reserved(self, resource: &str, stock: i128, unit: i128) -> i128 {
        let of = |list: &str| amount(&self.kubelet()[list][resource], unit);
        of("kubeReserved").unwrap_or(stock) + of("systemReserved").unwrap_or(0)
    }

    /// What `evictionHard` keeps free of `capacity`, in its units. `100%` turns a signal off.
    pub(super) fn threshold(self, signal: &str, capacity: i128, unit: i128) -> Option<i128> {
        let written = &self.kubelet()["evictionHard"][signal];
        let Some(percent) = written.str().strip_suffix('%') else { return amount(written, unit) };
        let percent = percent.parse::<f64>().ok()?.abs() % 100.0;
        Some((capacity as f64 * percent / 100.0).ceil() as i128)
    }

    /// The `ephemeral-storage` that pods get. `None` without an EC2NodeClass, or if it uses the instance's own disks.
    pub(super) fn storage(self) -> Option<Quantity> {
        let spec = &self.0["spec"];
        if !self.is_of_ec2() || spec["instanceStorePolicy"] == "RAID0" {
            return None;
        }
        let (device, stock) = match (self.is_family("bottlerocket"), self.is_family("windows")) {
            (true, _) => ("/dev/xvdb", 20),
            (_, true) => ("/dev/sda1", 50),
            _ => ("/dev/xvda", 20),
        };
        let disks = spec["blockDeviceMappings"].items();
        let root = disks.iter().find(|disk| disk["rootVolume"].is_true());
        let usual = match self.is_family("custom") {
            true => disks.last(),
            false => disks.iter().find(|disk| disk["deviceName"] == device),
        };
        let size = root.into_iter().chain(usual).find_map(|disk| amount(&disk["ebs"]["volumeSize"], BYTE));
        let size = size.unwrap_or(stock * GIB);
        let free = self.threshold("nodefs.available", size, BYTE).unwrap_or((size + 9) / 10);
        let left = size - self.reserved("ephemeral-storage", GIB, BYTE) - free;
        Some(Quantity::from_nanos(left.max(0) * BYTE, QuantityFormat::Binary))
    }
}
