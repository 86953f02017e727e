//! What Volcano and KAI share: a workload's demand, who holds a queue's resources, and the answer that follows.

use std::collections::BTreeSet;

use podfate_cluster::{CRD, Cluster, PodSet};
use podfate_data::resources::{self, ResourceList};
use podfate_data::{GroupKind, Pointer, Quantity, QuantityFormat, Text, Value};
use podfate_finding::{Finding, Id, Place, Severity, counted, some_of};
use podfate_scheduler::owners;
use podfate_workload::{Admission, Candidate, Child, Decision, Effect, Quota, Rollout};

/// How many controllers below a workload are asked for its minimum.
const DEEPEST: usize = 3;

/// Whether the cluster has objects of `kind`, defines it as `definition`, or does not let it be listed.
pub(super) fn is_installed(cluster: &Cluster, kind: &GroupKind, definition: &str) -> bool {
    !cluster.all(kind).is_empty()
        || cluster.unread(kind).is_some()
        || cluster.get(&CRD, "", definition).present().is_some()
}

/// What one pod takes.
pub(super) fn requests(pod: &Value) -> ResourceList {
    let mut amounts = resources::of_pod(&pod["spec"], "requests");
    amounts.insert("pods".into(), Quantity::whole(1, QuantityFormat::Decimal));
    amounts
}

pub(super) fn amount(amounts: &ResourceList, resource: &str) -> Quantity {
    amounts.get(resource).copied().unwrap_or_default()
}

pub(super) fn has_ended(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].str(), "Succeeded" | "Failed")
}

/// What the first `count` of `pods` take.
pub(super) fn of_first(pods: &[PodSet], mut count: i64) -> ResourceList {
    let mut total = ResourceList::new();
    for set in pods {
        let here = set.count.clamp(0, count.max(0));
        count -= here;
        let times = |(resource, each): (Text, Quantity)| (resource, each.times(here));
        resources::add(&mut total, &requests(&set.pod).into_iter().map(times).collect());
    }
    total
}

pub(super) fn count(pods: &[PodSet]) -> i64 {
    pods.iter().map(|set| set.count).fold(0, i64::saturating_add)
}

/// What a workload asks of its queue.
pub(super) struct Demand {
    /// What it cannot run without.
    pub(super) least: ResourceList,
    /// What all its pods take.
    pub(super) all: ResourceList,
    pub(super) pods: i64,
    /// Whether its pods run in stages, so that it needs something between `least` and `all` at once.
    pub(super) is_staged: bool,
}

impl Demand {
    /// The demand of `pods`, of which the scheduler starts no fewer than `gang`.
    pub(super) fn of(candidate: &Candidate, pods: &[PodSet], gang: i64) -> Demand {
        let children = descendants(candidate, candidate.object, DEEPEST);
        let minimum = children.iter().filter_map(|child| child.min_available).max();
        let is_staged = children.iter().any(|child| !child.stages.is_empty());
        let wanted = count(pods);
        let mut least = of_first(pods, minimum.unwrap_or(if is_staged { 1 } else { wanted }).max(gang));
        pods.iter().for_each(|set| resources::raise(&mut least, &requests(&set.pod)));
        if keeps_old_pods(candidate, wanted) {
            resources::add(&mut least, &of_first(pods, 1));
        }
        Demand { least, all: of_first(pods, wanted), pods: wanted, is_staged: is_staged && minimum.is_none() }
    }
}

fn descendants(candidate: &Candidate, object: &Value, depth: usize) -> Vec<Child> {
    let mut children = (candidate.children)(object);
    let owners = children.iter().filter(|child| depth > 1 && child.object["kind"] != "Pod");
    let below: Vec<_> = owners.flat_map(|child| descendants(candidate, &child.object, depth - 1)).collect();
    children.extend(below);
    children
}

/// Whether it is an update that ends no old pod until a new one runs.
fn keeps_old_pods(Candidate { object, old, .. }: &Candidate, replicas: i64) -> bool {
    old.is_some_and(|old| old["spec"]["template"] != object["spec"]["template"] && old["kind"] == object["kind"])
        && Rollout::of(object, replicas).is_some_and(|rollout| rollout.unavailable == 0)
}

/// A pod, or a group's reservation, that counts against a queue.
pub(super) struct Holder {
    pub(super) queue: Text,
    pub(super) namespace: Text,
    /// Its name in a finding.
    pub(super) name: Text,
    /// The kinds and names of itself, its group and their owners.
    pub(super) lineage: Vec<(Text, Text)>,
    pub(super) amounts: ResourceList,
    pub(super) priority: i64,
    /// Whether it only asks, and holds nothing yet.
    pub(super) is_waiting: bool,
}

impl Holder {
    pub(super) fn of_pod(pod: &Value, group: Option<&Value>, queue: &str) -> Holder {
        let owners: Vec<_> = owners(pod).into_iter().chain(group.into_iter().flat_map(owners)).collect();
        Holder {
            queue: queue.into(),
            namespace: pod.namespace().into(),
            name: owners.last().map_or(pod.name().into(), |(_, name)| name.clone()),
            lineage: owners.into_iter().chain([("Pod".into(), pod.name().into())]).collect(),
            amounts: requests(pod),
            priority: pod["spec"]["priority"].int(),
            is_waiting: pod["spec"]["nodeName"].is_empty(),
        }
    }

    /// Whether it belongs to a workload that the release deletes.
    pub(super) fn ends_with_release(&self, candidate: &Candidate) -> bool {
        candidate.ended.iter().any(|object| self.is_of(object, &[]))
    }

    /// Whether it belongs to the workload, whose new `pods` replace it.
    pub(super) fn is_of(&self, object: &Value, pods: &[PodSet]) -> bool {
        let is = |other: &Value, kind: &str, name: &str| other["kind"] == kind && other["name"] == name;
        let mut direct = pods.iter().flat_map(|set| set.pod["metadata"]["ownerReferences"].items());
        self.namespace == object.namespace()
            && (self.lineage.iter().any(|(kind, name)| object["kind"] == kind.as_str() && name == object.name())
                || direct.any(|owner| self.lineage.iter().any(|(kind, name)| is(owner, kind, name))))
    }
}

/// A bound on one resource of a queue.
pub(super) struct Limit {
    /// The bound in words: `the capability of the queue research`.
    pub(super) what: String,
    pub(super) place: Option<Place>,
    pub(super) resource: Text,
    /// The most that the queue can ever have.
    pub(super) most: Quantity,
    /// The most that it gets now.
    pub(super) now: Quantity,
    pub(super) used: Quantity,
    pub(super) holders: Vec<String>,
}

impl Limit {
    /// `most` of `resource`, of which `holders` have some.
    pub(super) fn new<'a>(
        what: String,
        (resource, most): (&Text, Quantity),
        holders: impl IntoIterator<Item = &'a Holder>,
    ) -> Limit {
        let (mut used, mut names) = (Quantity::default(), BTreeSet::new());
        for holder in holders.into_iter().filter(|it| !it.is_waiting && !amount(&it.amounts, resource).is_zero()) {
            used += amount(&holder.amounts, resource);
            names.insert(format!("{}/{}", holder.namespace, holder.name));
        }
        let (resource, holders) = (resource.clone(), names.into_iter().collect());
        Limit { what, place: None, resource, most, now: most, used, holders }
    }

    /// The same with the `taken` quota of earlier inputs in use too.
    pub(super) fn after<'a>(mut self, taken: impl IntoIterator<Item = &'a Admission>) -> Limit {
        let (slot, before) = ((Text::default(), self.resource.clone()), self.used);
        taken.into_iter().filter_map(|admission| admission.usage.get(&slot)).for_each(|amount| self.used += *amount);
        self.holders.extend((self.used > before).then(|| "the inputs before it".to_owned()));
        self
    }
}

/// The `bounds` of `queue`, and what `holders` have of them. They are those in it and below it.
pub(super) fn quotas(by: &str, queue: &Value, bounds: ResourceList, holders: &[&Holder]) -> Vec<Quota> {
    let quota = |(resource, total): (Text, Quantity)| {
        let used = match holders {
            // A cluster's files may hold the queue without its pods.
            [] => Quantity::of(&queue["status"]["allocated"][resource.as_str()]).unwrap_or_default(),
            _ => Limit::new(String::new(), (&resource, total), holders.iter().copied()).used,
        };
        let free = (total - used).max(Quantity::ZERO);
        Quota { by: by.into(), queue: queue.name().into(), flavor: Text::default(), resource, total, used, free }
    };
    bounds.into_iter().map(quota).collect()
}

/// A scheduler's queue, as one workload names it.
pub(super) struct Asked {
    pub(super) scheduler: &'static str,
    pub(super) queue: Text,
    /// The workload's field that names the queue.
    pub(super) path: Pointer,
    /// Whether its controller creates no pod until the queue lets it in.
    pub(super) waits_for_queue: bool,
}

impl Asked {
    /// What its scheduler has given to earlier inputs in one of `queues`.
    pub(super) fn taken_in<'a>(&self, candidate: &Candidate<'a>, queues: &BTreeSet<&str>) -> Vec<&'a Admission> {
        let is_theirs = |it: &&Admission| it.by == self.scheduler && queues.contains(it.cluster_queue.as_str());
        candidate.taken.iter().filter(is_theirs).collect()
    }

    pub(super) fn never(&self, why: &str, help: &str) -> Finding {
        let message = format!("{} never starts it, since {why}", self.scheduler);
        Finding::error(Id::QueueNeverAdmits, message).by(self.scheduler).at(self.path.clone(), "").help(help)
    }

    /// The gap for something, stated by `what`, that the scheduler decides by.
    pub(super) fn gap(&self, what: &str) -> Finding {
        self.waivable(Finding::gap(Id::QueueNotEvaluated, what).at(self.path.clone(), ""))
    }

    pub(super) fn waivable(&self, gap: Finding) -> Finding {
        let name = self.scheduler;
        let help =
            gap.help.clone().unwrap_or_else(|| format!("If you know that it starts, pass --assume-pass {name}."));
        let gap = Finding { id: Id::QueueNotEvaluated, ..gap };
        gap.by(name).help(help).waived_by(name, format!("{name} starts the pods that the default filters allow"))
    }

    /// What `limits` say to `demand`, once for each resource. `may_evict` is whether the scheduler may free some.
    pub(super) fn check(&self, demand: &Demand, limits: &[Limit], may_evict: bool) -> Vec<Finding> {
        let (least, all) =
            (|it: &Limit| amount(&demand.least, &it.resource), |it: &Limit| amount(&demand.all, &it.resource));
        let broken = |is_broken: &dyn Fn(&Limit) -> bool, finding: &dyn Fn(&Limit) -> Finding| {
            let mut seen = BTreeSet::new();
            let limits = limits.iter().filter(|it| !all(it).is_zero() && is_broken(it) && seen.insert(&it.resource));
            Vec::from_iter(limits.map(|it| Finding { related: Vec::from_iter(it.place.clone()), ..finding(it) }))
        };
        let left = |it @ Limit { what, resource, now, used, holders, .. }: &Limit| {
            let who = if holders.is_empty() { "its pods".into() } else { some_of(holders) };
            let share = if *now < it.most { format!("its share is {now} while other queues ask, ") } else { "".into() };
            format!("{what} is {} {resource}, {share}and {used} is held by {who}", it.most)
        };
        let never = broken(&|it| least(it) > it.most, &|it| {
            let why = format!("it needs {} {} at once, and {} is {}", least(it), it.resource, it.what, it.most);
            self.never(&why, "Ask for less, name another queue, or have the bound raised.")
        });
        if !never.is_empty() {
            return never;
        }
        let full = broken(&|it| !least(it).is_zero() && least(it) + it.used > it.now, &|it| {
            let message = format!("it waits for {} {}: {}", least(it), it.resource, left(it));
            if may_evict {
                return self.gap(&format!("unless {} evicts other pods, {message}", self.scheduler));
            }
            let finding = Finding::error(Id::QueueFull, message).by(self.scheduler).at(self.path.clone(), "");
            finding.help("Wait for those to end, ask for less, or name another queue.")
        });
        if !full.is_empty() {
            return full;
        }
        broken(&|it| all(it) + it.used > it.now, &|it| {
            let message =
                format!("its {} ask for {} {}: {}", counted(demand.pods, "pod"), all(it), it.resource, left(it));
            match demand.is_staged {
                true => self.gap(&format!("some of its pods end before others start, and {message}")),
                false => {
                    Finding::warning(Id::QueueAdmitsPart, format!("some pods wait for their turn, since {message}"))
                        .by(self.scheduler)
                        .at(self.path.clone(), "")
                }
            }
        })
    }

    pub(super) fn decision(&self, demand: Option<&Demand>, findings: Vec<Finding>) -> Decision {
        let refusal = findings.iter().find(|finding| finding.severity == Severity::Error);
        let admitted = refusal.is_none() && !findings.iter().any(|finding| finding.is_gap);
        let is_whole = admitted && findings.iter().all(|finding| finding.id != Id::QueueAdmitsPart);
        let taken = demand.filter(|_| admitted).map(|demand| if is_whole { &demand.all } else { &demand.least });
        let admission = Admission {
            by: self.scheduler.into(),
            cluster_queue: self.queue.clone(),
            admitted,
            count: demand.filter(|_| is_whole).map(|demand| demand.pods),
            usage: taken.into_iter().flatten().map(|(name, it)| ((Text::default(), name.clone()), *it)).collect(),
            message: refusal.map(|finding| finding.message.clone()),
            ..Admission::default()
        };
        let effect = match (refusal, self.waits_for_queue) {
            (None, _) => Effect::None,
            (Some(_), true) => Effect::NotCreated,
            (Some(_), false) => Effect::Pending,
        };
        Decision { admission: Some(admission), effect, findings, ..Decision::default() }
    }
}

/// `queue` and the queues above it, by the `field` that names a parent. `Err` has the queue whose parent is missing or
/// closes a circle.
pub(super) fn ancestry<'a>(queues: &'a [Value], queue: &'a Value, field: &str) -> Result<Vec<&'a Value>, &'a Value> {
    let (mut line, mut last) = (vec![queue], queue);
    while let Some(name) = last["spec"][field].as_str().filter(|name| !name.is_empty()) {
        let parent = queues.binary_search_by(|other| other.name().cmp(name)).ok().and_then(|index| queues.get(index));
        last = match parent {
            Some(parent) if line.len() <= queues.len() => parent,
            // Volcano's scheduler creates this one.
            None if name == "root" && field == "parent" => break,
            _ => return Err(last),
        };
        line.push(last);
    }
    Ok(line)
}

/// The names of `queue` and of all queues below it.
pub(super) fn subtree<'a>(queues: &'a [Value], queue: &'a Value, field: &str) -> BTreeSet<&'a str> {
    let (mut names, mut open) = (BTreeSet::from([queue.name()]), vec![queue.name()]);
    while let Some(parent) = open.pop() {
        let children = queues.iter().filter(|other| other["spec"][field] == parent).map(Value::name);
        open.extend(children.filter(|name| names.insert(name)));
    }
    names
}

/// The gap for a field of a queue that should hold an amount.
pub(super) fn malformed(asked: &Asked, queue: &Value, path: Pointer) -> Finding {
    let gap = asked.gap(&format!("the queue {} has no valid amount at {}", queue.name(), path.to_field_path()));
    Finding { id: Id::QueueBroken, ..gap }.placed(Place::of(queue, path, "not an amount"))
}
