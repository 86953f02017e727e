//! The labels of a node that meets both a NodePool's requirements and a pod's (`Requirements.Compatible`,
//! sigs.k8s.io/karpenter/pkg/scheduling).

use std::collections::{BTreeMap, BTreeSet};

use podfate_cluster::NODE;
use podfate_data::{GroupKind, Operator, Requirement, Selector, Text, Value, map};
use podfate_scheduler::Pending;

pub(super) const POOL_LABEL: &str = "karpenter.sh/nodepool";
pub(super) const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
const ZONE: &str = "topology.kubernetes.io/zone";
const REGION: &str = "topology.kubernetes.io/region";
const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
pub(super) const ARCH: &str = "kubernetes.io/arch";
const OS: &str = "kubernetes.io/os";
/// The labels that every node has, each with its value if nothing suggests another.
const ALWAYS: [(&str, &str); 5] =
    [(ARCH, "amd64"), (OS, "linux"), (CAPACITY_TYPE, "on-demand"), (REGION, "any"), (ZONE, "any")];
/// The labels that Karpenter reads as others (`NormalizedLabels`), and Azure's own for the instance type.
const ALIASES: [(&str, &str); 9] = [
    ("beta.kubernetes.io/arch", ARCH),
    ("beta.kubernetes.io/instance-type", INSTANCE_TYPE),
    ("beta.kubernetes.io/os", OS),
    ("failure-domain.beta.kubernetes.io/region", REGION),
    ("failure-domain.beta.kubernetes.io/zone", ZONE),
    ("karpenter.azure.com/sku-name", INSTANCE_TYPE),
    ("topology.disk.csi.azure.com/zone", ZONE),
    ("topology.ebs.csi.aws.com/zone", ZONE),
    ("topology.gke.io/zone", ZONE),
];
/// How the labels start that describe an instance type.
const OF_INSTANCES: [&str; 4] = [
    "eks.amazonaws.com/instance-",
    "karpenter.azure.com/sku-",
    "karpenter.k8s.aws/instance-",
    "karpenter.k8s.gcp/instance-",
];
/// How the other labels start that cloud providers add to the well-known ones.
const OF_CLOUDS: [&str; 6] = [
    "eks.amazonaws.com/compute-type",
    "karpenter.azure.com/",
    "karpenter.k8s.",
    "kubernetes.azure.com/",
    "node.kubernetes.io/windows-build",
    "topology.k8s.aws/zone-id",
];
/// Bounds the combinations of zones and other domains that are tried for one pool.
const MOST_VARIANTS: usize = 32;

/// Each test of a label, by the label's key.
#[derive(Clone, Default)]
pub(super) struct Requirements {
    tests: BTreeMap<Text, Vec<Requirement>>,
    /// The keys that the pool names.
    defined: BTreeSet<Text>,
}

pub(super) fn describes_instance(key: &str) -> bool {
    key == INSTANCE_TYPE || key == ARCH || OF_INSTANCES.iter().any(|start| key.starts_with(start))
}

/// Whether the cloud gives a node this label, so that a pool need not name it.
fn is_well_known(key: &str) -> bool {
    describes_instance(key)
        || ALWAYS.iter().any(|(known, _)| key == *known)
        || OF_CLOUDS.iter().any(|start| key.starts_with(start))
}

fn normalized(key: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, key)| key)
}

/// Karpenter also knows `Gte` and `Lte`.
fn expressions(list: &Value) -> impl Iterator<Item = Requirement> {
    list.items().iter().filter_map(|expression| {
        let bound = expression["values"][0].str().parse::<i64>().unwrap_or(0);
        let (operator, bound) = match expression["operator"].str() {
            "Gte" => (Operator::Gt, bound.saturating_sub(1)),
            "Lte" => (Operator::Lt, bound.saturating_add(1)),
            _ => return Requirement::from_expression(expression).ok(),
        };
        Some(Requirement { key: expression["key"].text(), operator, values: vec![bound.to_string().into()] })
    })
}

impl Requirements {
    /// Those of the pool and the pod together, for each term of the pod's node affinity.
    pub(super) fn alternatives(pool: &Value, pod: &Value) -> Vec<Requirements> {
        let (template, spec) = (&pool["spec"]["template"], &pod["spec"]);
        let mut shared = Requirements::default();
        shared.add(expressions(&template["spec"]["requirements"]));
        shared.add(Selector::from_labels(&template["metadata"]["labels"]).0);
        shared.add(Selector::from_labels(&map! { POOL_LABEL => pool.name() }).0);
        shared.defined = shared.tests.keys().cloned().collect();
        shared.add(Selector::from_labels(&spec["nodeSelector"]).0);
        let required = &spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
        let with_term = |term: &Value| {
            let mut all = shared.clone();
            all.add(expressions(&term["matchExpressions"]));
            all
        };
        match required["nodeSelectorTerms"].items() {
            [] => vec![shared],
            terms => terms.iter().map(with_term).collect(),
        }
    }

    fn add(&mut self, tests: impl IntoIterator<Item = Requirement>) {
        tests.into_iter().for_each(|test| self.tests.entry(normalized(&test.key).into()).or_default().push(test));
    }

    /// These, for one instance type.
    pub(super) fn narrowed(&self, instance_type: &str) -> Requirements {
        let mut narrowed = self.clone();
        narrowed.add(Selector::from_labels(&map! { INSTANCE_TYPE => instance_type }).0);
        narrowed
    }

    /// Sets a label under each of its names.
    pub(super) fn label(labels: &mut Value, key: &str, value: &str) {
        let aliases = ALIASES.iter().filter(|(_, of)| *of == key).map(|(alias, _)| *alias);
        aliases.chain([key]).for_each(|name| labels.set(name, value));
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.tests.keys().map(Text::as_str)
    }

    fn of(&self, key: &str) -> &[Requirement] {
        self.tests.get(key).map_or(&[], Vec::as_slice)
    }

    /// Whether a node may have this value of the label, or lack the label.
    pub(super) fn accepts(&self, key: &str, value: Option<&str>) -> bool {
        self.of(key).iter().all(|test| test.accepts(value))
    }

    /// The values that the label can have, if they are listed.
    pub(super) fn listed(&self, key: &str) -> Option<Vec<&str>> {
        let list = self.of(key).iter().find(|test| test.operator == Operator::In)?;
        Some(list.values.iter().map(Text::as_str).filter(|value| self.accepts(key, Some(value))).collect())
    }

    /// The least and the most that a numeric label can be, as far as anything says.
    pub(super) fn range(&self, key: &str) -> (Option<i64>, Option<i64>) {
        if self.of(key).iter().any(|test| test.operator == Operator::DoesNotExist) {
            return (None, Some(0));
        }
        if let Some(listed) = self.listed(key) {
            let numbers = listed.iter().filter_map(|value| value.parse::<i64>().ok());
            return (numbers.clone().min(), numbers.max());
        }
        let bounds = |operator| {
            let tests = self.of(key).iter().filter(move |test| test.operator == operator);
            tests.filter_map(|test| test.values.first()?.parse::<i64>().ok())
        };
        let (above, below) = (bounds(Operator::Gt).max(), bounds(Operator::Lt).min());
        (above.map(|bound| bound.saturating_add(1)), below.map(|bound| bound.saturating_sub(1)))
    }

    /// The labels of a new node, once for each zone or other domain that could matter to the pod; or why there is none.
    pub(super) fn variants(&self, pending: &Pending, own: &[&Value]) -> Result<Vec<Value>, String> {
        let volume_zones = volume_zones(pending);
        let mut varied: Vec<Text> = pending.topology_keys().iter().map(|key| normalized(key).into()).collect();
        varied.extend(podfate_cluster::has_claims(pending.pod).then(|| ZONE.into()));
        let mut keys: BTreeSet<&str> = self.keys().chain(ALWAYS.map(|(key, _)| key)).collect();
        keys.extend(varied.iter().map(Text::as_str).filter(|key| is_well_known(key)));

        let mut variants = vec![map! {}];
        for key in keys {
            let is_varied = varied.iter().any(|other| other == key);
            let nodes = own.iter().copied().chain(pending.cluster.all(&NODE));
            let seen = nodes.filter_map(|node| node.labels()[key].as_str());
            let mut values =
                self.values(key, seen.chain(volume_zones.iter().map(Text::as_str).filter(|_| key == ZONE)))?;
            values.truncate(if is_varied { (MOST_VARIANTS / variants.len()).max(1) } else { 1 });
            if values.is_empty() || !is_varied && self.may_lack(key) {
                continue;
            }
            let with = |labels: &Value, value: &Text| {
                let mut labels = labels.clone();
                Requirements::label(&mut labels, key, value);
                labels
            };
            variants = variants.iter().flat_map(|labels| values.iter().map(|value| with(labels, value))).collect();
        }
        Ok(variants)
    }

    fn may_lack(&self, key: &str) -> bool {
        self.accepts(key, None) && ALWAYS.iter().all(|(always, _)| *always != key)
    }

    /// The values that a new node's label can have, the likeliest first. None, if it must lack the label.
    fn values<'a>(&'a self, key: &str, seen: impl Iterator<Item = &'a str>) -> Result<Vec<Text>, String> {
        let wanted = || Vec::from_iter(self.of(key).iter().map(Requirement::to_string)).join(" and ");
        if !self.defined.contains(key) && !is_well_known(key) {
            let undefined = || format!("it does not define the label {key}, and the pod requires {}", wanted());
            return self.may_lack(key).then(Vec::new).ok_or_else(undefined);
        }
        let usual = ALWAYS.iter().find(|(always, _)| *always == key).map(|(_, value)| *value);
        let (preferred, listed) = (usual.filter(|value| *value != "any"), self.listed(key).unwrap_or_default());
        let mut values: Vec<Text> = Vec::new();
        for value in preferred.into_iter().chain(seen).chain(listed).filter(|value| self.accepts(key, Some(value))) {
            if values.len() < MOST_VARIANTS && values.iter().all(|known| known != value) {
                values.push(value.into());
            }
        }
        let (least, most) = self.range(key);
        let made_up = least.or(most).map_or("any".into(), |number| number.to_string());
        values.extend((values.is_empty() && self.accepts(key, Some(&made_up))).then(|| made_up.into()));
        match values.is_empty() && !self.may_lack(key) {
            true => Err(format!("no node can meet both its requirements and the pod's: {}", wanted())),
            false => Ok(values),
        }
    }
}

/// The zones of the volumes that the pod's claims are bound to. The cluster may have no node there yet.
fn volume_zones(pending: &Pending) -> Vec<Text> {
    let get = |kind, namespace, name: &Value| {
        pending.cluster.get(&GroupKind::new("", kind), namespace, name.as_str()?).present()
    };
    let volumes = pending.pod["spec"]["volumes"].items().iter().filter_map(|volume| {
        let claim =
            get("PersistentVolumeClaim", pending.pod.namespace(), &volume["persistentVolumeClaim"]["claimName"])?;
        get("PersistentVolume", "", &claim["spec"]["volumeName"])
    });
    let mut zones = Vec::new();
    for volume in volumes {
        let terms = volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"].items();
        let tests = terms.iter().flat_map(|term| expressions(&term["matchExpressions"]));
        zones.extend(tests.filter(|test| normalized(&test.key) == ZONE).flat_map(|test| test.values));
    }
    zones
}
