//! ResourceQuotas cap what the objects of a namespace use together.

mod charge;
mod holders;
mod limited;
mod scope;
mod usage;

use podfate_cluster::{Cluster, PodSet};
use podfate_data::pod::containers_in;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{GroupKind, ObjectKey, Pointer, Quantity, Text, Value};
use podfate_finding::{Finding, Id, Place, Severity};

use super::plugin::{Plugin, forbid_first};
use crate::stage::{Notes, Outcome, Request, Stop};
pub use charge::{Budget, Charge, charges};
pub use holders::{holder_of, largest_holders, limits_to_raise};
use usage::Meter;

pub(super) const PLUGIN: Plugin = Plugin::on("ResourceQuota").validating(has_quotas, check);

const RESOURCE_QUOTA: GroupKind = GroupKind::new("", "ResourceQuota");

/// One quota's limits and use, as far as they concern one kind of object.
struct Ledger<'a> {
    quota: &'a Value,
    hard: ResourceList,
    used: ResourceList,
    state: State,
}

/// The server reads only a quota's status, which its controller writes.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The status is as given.
    Synced,
    /// The quota is as authored, and gets the status that its controller would write.
    Presumed,
    /// The cluster is known whole, and the quota has no status: it stops nothing yet.
    Dormant,
}

/// The quotas that count `object`.
fn ledgers<'a>(cluster: &'a Cluster, meter: &Meter, object: &Value) -> Vec<Ledger<'a>> {
    let quotas = cluster.list(&RESOURCE_QUOTA, object.namespace()).iter();
    let covering = quotas.filter(|quota| scope::covers(quota, object, meter));
    let mut ledgers: Vec<_> =
        covering.map(|quota| Ledger::new(cluster, quota, meter)).filter(|ledger| !ledger.hard.is_empty()).collect();
    if cluster.settings().recreates && !ledgers.is_empty() {
        let owner = |object: &Value| {
            podfate_data::pod::controller_of(object).map(|owner| (owner["kind"].text(), owner["name"].text()))
        };
        let workload = holders::stands_for_workload(cluster, object).then(|| holder_of(object));
        let is_replaced = |running: &&Value| {
            running.name() == object.name()
                || owner(object).is_some() && owner(running) == owner(object)
                || workload.as_ref().is_some_and(|own| *own == holder_of(running))
        };
        for running in cluster.list(&meter.kind(), object.namespace()).iter().filter(is_replaced) {
            let usage = meter.usage(running);
            for ledger in ledgers.iter_mut().filter(|ledger| scope::covers(ledger.quota, running, meter)) {
                ledger.release(&usage);
            }
        }
    }
    ledgers
}

fn has_quotas(request: &Request) -> bool {
    are_in(request.cluster, &request.namespace)
        || !request.server.plugin_settings.limited_resources.is_empty() && !request.namespace.is_empty()
}

/// Whether a namespace has any quota.
pub fn are_in(cluster: &Cluster, namespace: &str) -> bool {
    !namespace.is_empty() && !cluster.list(&RESOURCE_QUOTA, namespace).is_empty()
}

/// Whether earlier inputs have changed the use of a namespace's quotas.
pub(crate) fn is_charged(cluster: &Cluster, namespace: &str) -> bool {
    let mut quotas = cluster.list(&RESOURCE_QUOTA, namespace).iter();
    quotas.any(|quota| cluster.overlay().quota_use.contains_key(&ObjectKey::of(quota)))
}

fn check(request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
    let meter = Meter::new(request.resource, request.cluster.release());
    if !meter.charges(object, request.old) {
        return Ok(());
    }
    let (mut ledgers, usage) = (ledgers(request.cluster, &meter, object), meter.usage(object));
    for ended in request.after {
        ledgers.iter_mut().for_each(|ledger| ledger.release_pods(&meter, ended));
    }
    // An input that the cluster holds is counted already, even where it is judged as a create.
    let is_applied = request.old.is_none() && !ledgers.is_empty() && !request.cluster.settings().recreates;
    let key = is_applied.then(|| ObjectKey::of(object)).filter(|key| request.cluster.is_input(key));
    let held = key.and_then(|key| request.cluster.before_inputs(&key));
    // The server checks what every quota needs to know before it checks any quota's room.
    let (mut unanswerable, mut over) = (Vec::new(), Vec::new());
    for ledger in &ledgers {
        let mut growth = usage.clone();
        let paid = request.old.or(held.as_ref()).filter(|old| scope::covers(ledger.quota, old, &meter));
        for (resource, amount) in paid.map(|old| meter.usage(old)).unwrap_or_default() {
            growth.entry(resource).and_modify(|own| *own = *own - amount);
        }
        let (unstated, exceeded) =
            (ledger.unstated(&meter, object), ledger.exceeded(request.cluster, &meter, object, &growth));
        if ledger.state == State::Dormant {
            unstated.into_iter().chain(exceeded).for_each(|(_, finding)| notes.add(not_yet(finding)));
            continue;
        }
        if ledger.state == State::Presumed {
            let quota = ObjectKey::of(ledger.quota);
            notes.add(Finding::note(Id::Assumed, format!("nothing that was not given counts against {quota}")));
        }
        unanswerable.extend(unstated.into_iter().chain(ledger.uncounted()));
        over.extend(exceeded);
    }
    if unanswerable.is_empty() {
        match limited::check(request, object, &meter, (&usage, &ledgers)) {
            Err(Stop::Unknown(gap)) => notes.add(*gap),
            outcome => outcome?,
        }
    }
    forbid_first(request, object, unanswerable.into_iter().chain(over))
}

fn not_yet(finding: Finding) -> Finding {
    let message = format!("{}; this passes only until the quota has a status", finding.message);
    Finding { severity: Severity::Warning, message, ..finding }
}

/// What the cluster's own objects of the meter's kind use of `quota`.
fn count_use(cluster: &Cluster, quota: &Value, meter: &Meter) -> ResourceList {
    let mut total = ResourceList::new();
    for object in cluster.list(&meter.kind(), quota.namespace()) {
        let key = ObjectKey::of(object);
        let held = if cluster.is_input(&key) { cluster.before_inputs(&key) } else { Some(object.clone()) };
        if let Some(held) = held.filter(|held| scope::covers(quota, held, meter)) {
            resources::add(&mut total, &meter.usage(&held));
        }
    }
    total
}

impl<'a> Ledger<'a> {
    fn new(cluster: &Cluster, quota: &'a Value, meter: &Meter) -> Ledger<'a> {
        let synced = quota["status"].has("hard");
        let mut hard = resources::list(&quota[if synced { "status" } else { "spec" }]["hard"]);
        hard.retain(|resource, _| meter.measures(resource));
        let mut used = resources::list(&quota["status"]["used"]);
        let state = if hard.keys().all(|resource| used.contains_key(resource)) {
            State::Synced
        } else if cluster.is_input(&ObjectKey::of(quota))
            || !synced && !cluster.settings().complete && !cluster.settings().observed
        {
            State::Presumed
        } else if synced {
            State::Synced
        } else {
            State::Dormant
        };
        if state != State::Synced {
            let counted = count_use(cluster, quota, meter);
            for resource in hard.keys() {
                used.entry(resource.clone()).or_insert(counted.get(resource).copied().unwrap_or_default());
            }
        }
        let charged = &cluster.overlay().quota_use;
        for (resource, more) in
            (!charged.is_empty()).then(|| charged.get(&ObjectKey::of(quota))).flatten().into_iter().flatten()
        {
            used.entry(resource.clone()).and_modify(|used| *used = (*used + *more).max(Quantity::ZERO));
        }
        Ledger { quota, hard, used, state }
    }

    /// Gives back what an object that is replaced uses.
    fn release(&mut self, usage: &ResourceList) {
        for (resource, used) in &mut self.used {
            *used = (*used - usage.get(resource).copied().unwrap_or_default()).max(Quantity::ZERO);
        }
    }

    fn release_pods(&mut self, meter: &Meter, pods: &PodSet) {
        if scope::covers(self.quota, &pods.pod, meter) {
            self.release(
                &meter.usage(&pods.pod).into_iter().map(|(name, each)| (name, each.times(pods.count))).collect(),
            );
        }
    }

    fn used(&self, resource: &str) -> Quantity {
        self.used.get(resource).copied().unwrap_or_default()
    }

    fn limit(&self, resource: &str) -> Quantity {
        self.hard.get(resource).copied().unwrap_or_default()
    }

    fn free(&self, resource: &str) -> Quantity {
        (self.limit(resource) - self.used(resource)).max(Quantity::ZERO)
    }

    fn place(&self, resource: &str) -> Place {
        Place::of(self.quota, Pointer::new("/spec/hard").key(resource), format!("{} in use", self.used(resource)))
    }

    /// Where a quota counts CPU or memory, every container must state it.
    fn unstated(&self, meter: &Meter, pod: &Value) -> Vec<(String, Finding)> {
        let (name, spec) = (self.quota.name(), &pod["spec"]);
        let (mut clauses, mut findings) = (Vec::new(), Vec::new());
        for resource in self.hard.keys().filter(|resource| meter.must_be_stated(resource, pod)) {
            let (side, plain) = usage::side_and_name(resource);
            let containers = containers_in(spec, "initContainers").chain(containers_in(spec, "containers"));
            let silent: Vec<_> =
                containers.filter(|container| !container.fields["resources"][side].has(plain)).collect();
            findings.extend(silent.iter().map(|container| {
                let message = format!(
                    "container {} does not state {side}.{plain}, which ResourceQuota {name} counts",
                    container.name()
                );
                Finding::error(Id::QuotaMustSpecify, message)
                    .at(container.pointer().key("resources").key(side).key(plain), "")
                    .related(self.place(resource))
                    .help("State it, or give the namespace a LimitRange with a default.")
            }));
            let mut names: Vec<_> = silent.iter().map(|container| container.name()).collect();
            names.sort_unstable();
            clauses.extend((!names.is_empty()).then(|| format!("{resource} for: {}", names.join(","))));
        }
        worded(format!("failed quota: {name}: must specify {}", clauses.join("; ")), findings)
    }

    fn uncounted(&self) -> Option<(String, Finding)> {
        let (name, resource) =
            (self.quota.name(), self.hard.keys().find(|resource| !self.used.contains_key(*resource))?);
        let finding = Finding::error(Id::QuotaExceeded, format!("ResourceQuota {name} has not counted {resource} yet"))
            .placed(Place::of(self.quota, "/status/used", ""))
            .help("Try again in a moment. If it lasts, look at the quota controller in kube-controller-manager.");
        let resources: Vec<_> = self.hard.keys().map(Text::as_str).collect();
        Some((format!("status unknown for quota: {name}, resources: {}", resources.join(",")), finding))
    }

    fn exceeded(
        &self,
        cluster: &Cluster,
        meter: &Meter,
        object: &Value,
        growth: &ResourceList,
    ) -> Vec<(String, Finding)> {
        let name = self.quota.name();
        let is_over = |(resource, amount): &(&Text, &Quantity)| {
            self.hard.contains_key(*resource) && **amount > self.free(resource)
        };
        let over: Vec<_> = growth.iter().filter(is_over).collect();
        let findings = over.iter().map(|(resource, amount)| {
            let (free, limit) = (self.free(resource), self.limit(resource));
            let message =
                format!("this needs {amount} of {resource}, but ResourceQuota {name} has {free} of {limit} left");
            let remedy =
                if free.is_zero() { "Free some in the namespace".into() } else { format!("Ask for at most {free}") };
            let holders = self.holders(cluster, meter, resource, object);
            Finding::error(Id::QuotaExceeded, message)
                .at(meter.source(resource, object), "")
                .related(self.place(resource))
                .help(format!("{remedy}, or have the quota raised to {}.{holders}", self.used(resource) + **amount))
        });
        let column = |amount: &dyn Fn(&str) -> Quantity| {
            over.iter().map(|(resource, _)| format!("{resource}={}", amount(resource))).collect::<Vec<_>>().join(",")
        };
        let words = format!(
            "exceeded quota: {name}, requested: {}, used: {}, limited: {}",
            column(&|resource| growth.get(resource).copied().unwrap_or_default()),
            column(&|resource| self.used(resource)),
            column(&|resource| self.limit(resource)),
        );
        worded(words, findings.collect())
    }
}

/// Findings for which the server has one message.
fn worded(words: String, findings: Vec<Finding>) -> Vec<(String, Finding)> {
    let mut words = Some(words);
    findings.into_iter().map(|finding| (words.take().unwrap_or_default(), finding)).collect()
}
