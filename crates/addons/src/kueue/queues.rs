//! Whether a ClusterQueue, Cohort or ResourceFlavor is well formed (pkg/webhooks, and the definitions' schemas), and
//! whether a ClusterQueue is active (`updateQueueStatus`, pkg/cache/scheduler).

use std::collections::HashSet;

use podfate_cluster::{Cluster, Lookup};
use podfate_data::go::Quoted;
use podfate_data::{GroupKind, Pointer, Quantity, Selector, ServerVersion, Text, Value};
use podfate_finding::{Finding, Id, Place};
use podfate_registry::names::Syntax;
use podfate_workload::{Context, Controller, Reconciled};

use super::field::Fault;
use super::names::{ADMISSION_CHECK, FLAVOR, KUEUE, MULTI_KUEUE, TOPOLOGY, has_condition, is_stopped};

/// The fields of a ClusterQueue's spec that take one of a few words, in either API version.
const CHOICES: [(&[&str], &[&str]); 8] = [
    (&["queueingStrategy"], &["StrictFIFO", "BestEffortFIFO"]),
    (&["stopPolicy"], &["None", "Hold", "HoldAndDrain"]),
    (&["flavorFungibility", "whenCanBorrow"], &["MayStopSearch", "TryNextFlavor", "Borrow"]),
    (&["flavorFungibility", "whenCanPreempt"], &["MayStopSearch", "TryNextFlavor", "Preempt"]),
    (&["flavorFungibility", "preference"], &["BorrowingOverPreemption", "PreemptionOverBorrowing"]),
    (&["preemption", "reclaimWithinCohort"], &["Never", "LowerPriority", "Any"]),
    (&["preemption", "withinClusterQueue"], &["Never", "LowerPriority", "LowerOrNewerEqualPriority"]),
    (&["preemption", "borrowWithinCohort", "policy"], &["Never", "LowerPriority"]),
];

/// The cohort that a ClusterQueue or Cohort is in, and the field that names it in the object's API version.
pub(super) fn parent(object: &Value) -> Option<(Text, &'static str)> {
    ["/spec/cohortName", "/spec/cohort", "/spec/parentName", "/spec/parent"].into_iter().find_map(|path| {
        let name = &object["spec"][path.strip_prefix("/spec/")?];
        (!name.is_empty()).then(|| (name.text(), path))
    })
}

/// One of a ClusterQueue's admission checks.
pub(super) struct Check<'a> {
    pub(super) name: &'a str,
    /// The flavors that it is for; all if there is none.
    pub(super) flavors: &'a Value,
    pub(super) path: Pointer,
}

impl Check<'_> {
    pub(super) fn is_for(&self, flavor: &str) -> bool {
        self.flavors.is_empty() || self.flavors.strs().any(|name| name == flavor)
    }
}

pub(super) fn checks(queue: &Value) -> Vec<Check<'_>> {
    let (spec, mut checks) = (&queue["spec"], Vec::new());
    for (path, holder) in [("/spec", spec), ("/spec/admissionChecksStrategy", &spec["admissionChecksStrategy"])] {
        for (index, check) in holder["admissionChecks"].items().iter().enumerate() {
            let name = check.as_str().unwrap_or(check["name"].str());
            checks.push(Check {
                name,
                flavors: &check["onFlavors"],
                path: Pointer::new(path).key("admissionChecks").index(index),
            });
        }
    }
    checks
}

/// The controller that an admission check names.
pub(super) fn controller(cluster: &Cluster, check: &Check) -> Text {
    cluster.get(&ADMISSION_CHECK, "", check.name).present().unwrap_or_default()["spec"]["controllerName"].text()
}

/// The gap for an object that the queue's answer depends on, and that was not given.
pub(super) fn not_given(cluster: &Cluster, kind: &GroupKind, name: &str) -> Finding {
    let advice =
        cluster.unread(kind).map_or("Give it with --cluster, or take a new snapshot.", |unread| unread.why.as_str());
    Finding::gap(
        Id::QueueNotEvaluated,
        format!("Kueue's {} {name} decides when this runs, and was not given", kind.kind),
    )
    .by(KUEUE)
    .help(format!("{advice} If you know that the queue admits it, pass --assume-pass Kueue."))
    .waived_by(KUEUE, format!("the {} {name} admits its workloads", kind.kind))
}

/// Why a ClusterQueue admits nothing, as errors at its fields; and gaps where that cannot be told.
pub(super) fn inactivity(cluster: &Cluster, queue: &Value) -> Vec<Finding> {
    let inactive = |id: Id, path: Pointer, why: String| {
        Finding::error(id, format!("ClusterQueue {} admits nothing, since {why}", queue.name()))
            .by(KUEUE)
            .placed(Place::of(queue, path, ""))
    };
    let existing = |kind: &GroupKind, name: &str, path: &dyn Fn() -> Pointer, findings: &mut Vec<Finding>| {
        let lookup = cluster.get(kind, "", name);
        findings.extend(match lookup {
            Lookup::Present(_) => None,
            Lookup::Absent => {
                Some(inactive(Id::QueueBroken, path(), format!("its {} {name} does not exist", kind.kind)))
            }
            Lookup::Unknown => Some(not_given(cluster, kind, name)),
        });
        lookup.present()
    };
    let mut findings = Vec::new();
    if is_stopped(queue) {
        findings.push(inactive(Id::QueueNeverAdmits, "/spec/stopPolicy".into(), "it is stopped".into()));
    }
    if queue["metadata"].has("deletionTimestamp") {
        findings.push(inactive(
            Id::QueueNeverAdmits,
            "/metadata/deletionTimestamp".into(),
            "it is being deleted".into(),
        ));
    }
    let checks = checks(queue);
    let of_controller = |name: &str| Vec::from_iter(checks.iter().filter(|check| controller(cluster, check) == name));
    let (multi_kueue, provisioning) =
        (of_controller(MULTI_KUEUE), of_controller("kueue.x-k8s.io/provisioning-request"));
    for (group, index, offer) in offers(queue) {
        let path = || offer_path(group, index).key("name");
        let flavor = existing(&FLAVOR, offer["name"].str(), &path, &mut findings).unwrap_or_default();
        if let Some(topology) = flavor["spec"]["topologyName"].as_str().filter(|_| multi_kueue.is_empty()) {
            existing(&TOPOLOGY, topology, &path, &mut findings);
        }
    }
    for Check { name, path, .. } in &checks {
        let Some(check) = existing(&ADMISSION_CHECK, name, &|| path.clone(), &mut findings) else { continue };
        // A manifest has no status, whereas a stored check without one has no controller.
        let is_stored = check.has("status") || check["metadata"].has("generation") || cluster.settings().observed;
        if is_stored && !cluster.is_input(&podfate_data::ObjectKey::of(&check)) && !has_condition(&check, "Active") {
            findings.push(inactive(Id::QueueBroken, path.clone(), format!("its AdmissionCheck {name} is not active")));
        }
    }
    if let Some(first) = multi_kueue.first().filter(|_| multi_kueue.len() + provisioning.len() > 1) {
        let why = "a MultiKueue check cannot be combined with another, or with a provisioning request";
        findings.push(inactive(Id::QueueBroken, first.path.clone(), why.into()));
    }
    findings
}

/// Each flavor of each resource group, with the position of the group and its own.
fn offers(queue: &Value) -> impl Iterator<Item = (usize, usize, &Value)> {
    queue["spec"]["resourceGroups"].items().iter().enumerate().flat_map(|(group, fields)| {
        fields["flavors"].items().iter().enumerate().map(move |(index, offer)| (group, index, offer))
    })
}

fn group_path(group: usize) -> Pointer {
    Pointer::new("/spec/resourceGroups").index(group)
}

fn offer_path(group: usize, index: usize) -> Pointer {
    group_path(group).key("flavors").index(index)
}

/// The items of the list `field` in `holder`, which is at `path`.
fn items<'a>(holder: &'a Value, path: &Pointer, field: &str) -> impl Iterator<Item = (Pointer, &'a Value)> + use<'a> {
    let path = path.clone().key(field);
    holder[field].items().iter().enumerate().map(move |(index, item)| (path.clone().index(index), item))
}

/// Warns of a ClusterQueue among the inputs that would be stored, and stay inactive.
pub(super) struct Activation;

impl Controller for Activation {
    fn reconcile(&self, context: &Context, queue: &Value, _: Option<&Value>) -> Reconciled {
        let broken = inactivity(context.cluster, queue).into_iter().filter(|finding| finding.id == Id::QueueBroken);
        let warning = |found: Finding| Finding::warning(found.id, found.message).by(KUEUE).at(found.place.path, "");
        Reconciled { findings: broken.map(warning).collect(), ..Reconciled::default() }
    }
}

/// What Kueue refuses in a ClusterQueue or Cohort.
pub(super) fn faults(queue: &Value, release: &ServerVersion) -> Vec<Fault> {
    let (spec, mut faults) = (&queue["spec"], Vec::new());
    let (mut resources, mut flavors) = (HashSet::new(), HashSet::new());
    if !spec["resourceGroups"].is_null() && spec["resourceGroups"].as_list().is_none() {
        faults.push(Fault::new("/spec/resourceGroups", "Invalid value: must be a list"));
    }
    for (at, group) in spec["resourceGroups"].items().iter().enumerate() {
        for field in ["coveredResources", "flavors"].into_iter().filter(|field| group[*field].items().is_empty()) {
            faults.push(Fault::required(group_path(at).key(field), "must be a list with at least one item"));
        }
        let covered = group["coveredResources"].items();
        for (index, name) in covered.iter().enumerate() {
            let path = || group_path(at).key("coveredResources").index(index);
            faults.extend(Fault::syntax("", name, Syntax::QualifiedName, release).map(|fault| fault.at(path())));
            faults.extend((!resources.insert(name.str())).then(|| Fault::duplicate(path(), name)));
        }
        for (index, offer) in group["flavors"].items().iter().enumerate() {
            let (path, name) = (|| offer_path(at, index), &offer["name"]);
            quota_faults(queue, (&path, offer), covered, &mut faults);
            faults.extend((!flavors.insert(name.str())).then(|| Fault::duplicate(path().key("name"), name)));
        }
    }
    if let Some(Err(error)) = spec.get("namespaceSelector").filter(|it| !it.is_null()).map(Selector::from_value) {
        faults.push(Fault::new("/spec/namespaceSelector", format!("Invalid value: {error}")));
    }
    for (keys, words) in CHOICES {
        let word = keys.iter().fold(spec, |holder, key| &holder[*key]);
        if !word.is_empty() && !words.contains(&word.str()) {
            let path = keys.iter().fold(Pointer::new("/spec"), |path, key| path.key(key));
            faults.push(unsupported(path, word, words.iter().copied()));
        }
    }
    let (preemption, fungibility) = (&spec["preemption"], &spec["flavorFungibility"]);
    if super::preemption::preempts_to_borrow(queue) && !super::preemption::has_policy(queue, "reclaimWithinCohort") {
        faults.push(Fault::invalid(
            "/spec/preemption",
            preemption,
            "reclaimWithinCohort=Never and borrowWithinCohort.Policy!=Never",
        ));
    }
    if let Some(preference) = fungibility["preference"].as_str()
        && (fungibility["whenCanBorrow"] != "TryNextFlavor"
            || !matches!(fungibility["whenCanPreempt"].str(), "" | "TryNextFlavor"))
    {
        let why = format!(
            "preference {} requires both whenCanBorrow and whenCanPreempt to be TryNextFlavor",
            Quoted(preference)
        );
        faults.push(Fault::invalid("/spec/flavorFungibility/preference", preference, why));
    }
    if let Some(weight) = Quantity::of(&spec["fairSharing"]["weight"]).filter(|weight| weight.is_negative()) {
        faults.push(Fault::invalid("/spec/fairSharing", weight, "must be greater than or equal to 0"));
    }
    for check in checks(queue) {
        for (index, name) in check.flavors.items().iter().enumerate().filter(|(_, name)| !flavors.contains(name.str()))
        {
            let own = offers(queue).map(|(.., offer)| offer["name"].str());
            faults.push(unsupported(check.path.clone().key("onFlavors").index(index), name, own));
        }
    }
    faults
}

fn unsupported<'a>(path: Pointer, word: &Value, supported: impl Iterator<Item = &'a str>) -> Fault {
    let supported = Vec::from_iter(supported.map(|word| Quoted(word).to_string())).join(", ");
    Fault::new(path, format!("Unsupported value: {word}: supported values: {supported}"))
}

fn quota_faults(
    queue: &Value,
    (path, offer): (&dyn Fn() -> Pointer, &Value),
    covered: &[Value],
    faults: &mut Vec<Fault>,
) {
    let is_cohort = queue["kind"] == "Cohort";
    let without_parent =
        if is_cohort { "must be nil when parent is empty" } else { "must be nil when cohort is empty" };
    if offer["resources"].items().len() != covered.len() {
        let why = "Invalid value: flavors must have the same number of resources as the coveredResources";
        faults.push(Fault::new(path().key("resources"), why));
    }
    for (index, (quota, name)) in offer["resources"].items().iter().zip(covered).enumerate() {
        let at = |field: &str| path().key("resources").index(index).key(field);
        if quota["name"] != *name {
            faults.push(Fault::invalid(at("name"), &quota["name"], "must match the name in coveredResources"));
        }
        for field in ["nominalQuota", "borrowingLimit", "lendingLimit"] {
            let is_limit = field != "nominalQuota";
            let Some(amount) = Quantity::of(&quota[field]) else {
                if !is_limit || quota.has(field) {
                    faults.push(Fault::invalid(at(field), &quota[field], "must be a quantity, such as 8 or 64Gi"));
                }
                continue;
            };
            let rules = [
                (amount.is_negative(), "must be greater than or equal to 0"),
                (is_limit && parent(queue).is_none(), without_parent),
                (
                    field == "lendingLimit" && !is_cohort && Some(amount) > Quantity::of(&quota["nominalQuota"]),
                    "must be less than or equal to the nominalQuota",
                ),
            ];
            faults
                .extend(rules.into_iter().filter(|rule| rule.0).map(|(_, why)| Fault::invalid(at(field), amount, why)));
        }
    }
}

/// What Kueue refuses in a ResourceFlavor.
pub(super) fn flavor_faults(flavor: &Value, release: &ServerVersion) -> Vec<Fault> {
    let (spec, mut faults, mut seen) = (&flavor["spec"], Vec::new(), HashSet::new());
    for (key, value) in spec["nodeLabels"].entries() {
        faults.extend(Fault::syntax("/spec/nodeLabels", &key.into(), Syntax::QualifiedName, release));
        faults.extend(Fault::syntax("/spec/nodeLabels", value, Syntax::LabelValue, release));
        faults.extend(value.as_str().is_none().then(|| Fault::invalid("/spec/nodeLabels", value, "must be a string")));
    }
    for (path, taint) in items(spec, &"/spec".into(), "nodeTaints") {
        faults.extend(Fault::syntax(path.clone().key("key"), &taint["key"], Syntax::QualifiedName, release));
        faults.extend(Fault::syntax(path.clone().key("value"), &taint["value"], Syntax::LabelValue, release));
        let effects = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
        if !effects.contains(&taint["effect"].str()) {
            faults.push(unsupported(path.clone().key("effect"), &taint["effect"], effects.into_iter()));
        }
        if !seen.insert((taint["key"].str(), taint["effect"].str())) {
            faults.push(Fault::new(
                path,
                format!("Duplicate value: {taint}: taints must be unique by key and effect pair"),
            ));
        }
    }
    for (path, toleration) in items(spec, &"/spec".into(), "tolerations") {
        let key = Some(&toleration["key"]).filter(|key| !key.is_empty());
        faults.extend(key.and_then(|key| Fault::syntax(path.clone().key("key"), key, Syntax::QualifiedName, release)));
        faults.extend(Fault::syntax(path.clone().key("operator"), &toleration["value"], Syntax::LabelValue, release));
        let why = match toleration["operator"] == "Exists" {
            true => (!toleration["value"].is_empty()).then_some("a value must be empty when 'operator' is 'Exists'"),
            false => key.is_none().then_some("operator must be Exists when 'key' is empty"),
        };
        faults.extend(why.map(|why| Fault::new(path, format!("Invalid value: {why}"))));
    }
    faults
}
