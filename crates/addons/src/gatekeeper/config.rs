//! Config and SyncSets: the excluded namespaces (`IsNamespaceExcluded`, pkg/controller/config/process/excluder.go), and
//! the kinds that Gatekeeper replicates.

use podfate_admission::matching::lists;
use podfate_admission::webhook::VALIDATING;
use podfate_cluster::{Cluster, NAMESPACE};
use podfate_data::{GroupKind, Gvk, Value};
use podfate_finding::{Finding, Id, Place};

use super::scope::is_like;

const CONFIG: GroupKind = GroupKind::new("config.gatekeeper.sh", "Config");
const SYNC_SET: GroupKind = GroupKind::new("syncset.gatekeeper.sh", "SyncSet");
const BUILT_IN_NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

pub(super) struct Config {
    exemptions: Vec<Value>,
    /// `None` when nothing says which kinds are replicated, and all are taken to be.
    replicated: Option<Vec<Gvk>>,
}

impl Config {
    /// Gatekeeper reads only the Config named `config` in `home`, its own namespace (pkg/keys/config.go).
    pub fn new(cluster: &Cluster, home: &str) -> Config {
        let specs =
            cluster.list(&CONFIG, home).iter().filter(|config| config.name() == "config").map(|config| &config["spec"]);
        let sets = cluster.all(&SYNC_SET).iter().flat_map(|set| set["spec"]["gvks"].items());
        let entries = specs.clone().flat_map(|spec| spec["sync"]["syncOnly"].items()).chain(sets);
        let gvk = |entry: &Value| Gvk {
            group: entry["group"].text(),
            version: entry["version"].text(),
            kind: entry["kind"].text(),
        };
        let replicated: Vec<Gvk> = entries.map(gvk).collect();
        let is_whole =
            cluster.knows_all(&CONFIG) && cluster.knows_all(&SYNC_SET) && !cluster.all(&VALIDATING).is_empty();
        Config {
            exemptions: specs.flat_map(|spec| spec["match"].items()).cloned().collect(),
            replicated: (is_whole || !replicated.is_empty()).then_some(replicated),
        }
    }

    /// Whether `process`, such as `webhook` or `sync`, leaves the namespace alone.
    pub fn exempts(&self, process: &str, namespace: &str) -> bool {
        self.exemptions.iter().any(|entry| {
            lists(&entry["processes"], process)
                && entry["excludedNamespaces"].strs().any(|pattern| is_like(namespace, pattern))
        })
    }

    /// The replicated objects of the kinds that `is_read` asks for.
    pub fn inventory(&self, cluster: &Cluster, is_read: impl Fn(&str) -> bool) -> Vec<Value> {
        let mut kinds = cluster.kinds();
        let namespace = NAMESPACE;
        if !kinds.contains(&&namespace) {
            kinds.push(&namespace);
        }
        let mut inventory = Vec::new();
        for kind in kinds.into_iter().filter(|kind| is_read(&kind.kind)) {
            let built_in = BUILT_IN_NAMESPACES.iter().filter(|_| *kind == NAMESPACE);
            let objects = built_in
                .filter_map(|name| cluster.get(kind, "", name).present())
                .chain(cluster.all(kind).iter().cloned());
            for object in objects {
                let home = if *kind == NAMESPACE { object.name() } else { object.namespace() };
                if !self.exempts("sync", home) {
                    inventory.extend(self.replicas(kind, &object));
                }
            }
        }
        inventory
    }

    /// An object is replicated in the versions that are asked for, whichever it was written in.
    fn replicas(&self, kind: &GroupKind, object: &Value) -> Vec<Value> {
        let Some(replicated) = &self.replicated else { return vec![object.clone()] };
        let in_version = |gvk: &Gvk| {
            let mut replica = object.clone();
            replica.set("apiVersion", gvk.api_version());
            replica
        };
        replicated.iter().filter(|gvk| gvk.is(&kind.group, &kind.kind)).map(in_version).collect()
    }

    /// Whether the inventory holds every object of `kind` that Gatekeeper's does. `None` is any kind.
    pub fn knows_all(&self, kind: Option<&str>, cluster: &Cluster) -> bool {
        match (&self.replicated, kind) {
            (Some(replicated), _) => replicated
                .iter()
                .all(|gvk| kind.is_some_and(|kind| kind != gvk.kind) || cluster.knows_all(&gvk.group_kind())),
            (None, Some(kind))
                if cluster.kinds().iter().any(|given| given.kind == kind && cluster.knows_all(given)) =>
            {
                true
            }
            (None, _) => cluster.settings().complete,
        }
    }

    /// The warning for a constraint that reads `kind` from the inventory, if Gatekeeper does not replicate it.
    pub fn not_replicated(&self, constraint: &Value, kind: Option<&str>) -> Option<Finding> {
        if self.replicated.as_ref()?.iter().any(|gvk| kind.is_none_or(|kind| kind == gvk.kind)) {
            return None;
        }
        let (name, noun) = (constraint.name(), kind.unwrap_or("object"));
        let finding =
            Finding::warning(Id::PolicyBroken, format!("{name} sees no {noun}, because Gatekeeper replicates none"));
        let help = "List the kind in a SyncSet, or in spec.sync.syncOnly of Gatekeeper's Config.";
        Some(finding.by(name).placed(Place::of(constraint, "/kind", "reads data.inventory")).help(help))
    }
}
