//! The pods and claims that a LeaderWorkerSet's StatefulSets create.

use std::collections::BTreeSet;
use std::ops::Range;

use podfate_data::{GroupKind, Value, map};
use podfate_workload::{BuiltIn, Child, Context, Controller, Idle, Reconciled};

use super::{EXCLUSIVE, GROUP, GROUP_INDEX, GROUP_KEY, Role, SUBGROUP_INDEX, SUBGROUP_KEY, WORKER_INDEX};
use super::{group, size, stateful_set, webhooks};
use crate::operators::copies;

const CLAIM: GroupKind = GroupKind::new("", "PersistentVolumeClaim");
/// The labels that differ among its pods, beside those of their group and their index.
const NOT_FOLLOWED: [&str; 4] =
    ["apps.kubernetes.io/pod-index", SUBGROUP_INDEX, SUBGROUP_KEY, "statefulset.kubernetes.io/pod-name"];

/// A pod, as the index of its group and its index there. The leader's is 0.
type Member = (i64, i64);

/// The claims and pods of these groups.
pub(super) fn of_groups(context: &Context, set: &Value, groups: Range<i64>) -> Reconciled {
    let members = Members { context, set };
    let (count, workers) = (groups.end.saturating_sub(groups.start), size(set).saturating_sub(1));
    // The last of its kind stands for all, since it has the longest name.
    let last = groups.end.saturating_sub(1).max(0);
    let role = |index: i64, each: i64| {
        let idle = Idle::when(count <= 0, "it has no replicas", "/spec/replicas");
        Child { count: count.saturating_mul(each), idle, ..members.pod((last, index)) }
    };
    let roles = [role(0, 1)].into_iter().chain((workers > 0).then(|| role(workers, workers)));
    let mut reconciled = Reconciled::from(Vec::from_iter(roles));

    let become_member = |child: &mut Child, member: Member| child.object = members.pod(member).object;
    let before = reconciled.children.len();
    copies::number(
        &mut reconciled,
        &[GROUP_INDEX, GROUP_KEY],
        |_| count,
        |child, index| {
            become_member(child, (last - index, member_of(child).1));
        },
    );
    let (by_group, before) = (reconciled.children.len() > before, reconciled.children.len());
    let peers = |child: &Child| if member_of(child).1 == 0 { 1 } else { workers };
    copies::number(&mut reconciled, &[WORKER_INDEX], peers, |child, index| {
        let (group, own) = member_of(child);
        become_member(child, (group, own - index));
    });
    let by_worker = reconciled.children.len() > before;
    copies::set_aside(&mut reconciled, &NOT_FOLLOWED);

    let claimed = members.with_claims(&groups);
    for pod in std::mem::take(&mut reconciled.children) {
        let (group, index) = member_of(&pod);
        let is_alike = |other: &&Member| {
            (!by_group || other.0 == group) && if by_worker || index == 0 { other.1 == index } else { other.1 > 0 }
        };
        let claimed: Vec<_> = claimed.iter().filter(is_alike).copied().collect();
        reconciled.children.extend(members.claims_and_pod(pod, &claimed));
    }
    reconciled
}

fn member_of(child: &Child) -> Member {
    let index = |key: &str| child.object.labels()[key].str().parse().unwrap_or(0);
    (index(GROUP_INDEX), index(WORKER_INDEX))
}

struct Members<'a> {
    context: &'a Context<'a>,
    set: &'a Value,
}

impl Members<'_> {
    /// One pod as its StatefulSet's controller sends it and the pod webhook completes it, with its claims.
    fn pod(&self, (group, index): Member) -> Child {
        let (role, ordinal) = if index == 0 { (Role::Leaders, group) } else { (Role::WorkersOf(group), index) };
        let mut owner = stateful_set(self.set, role);
        owner.entry("metadata").set("uid", &self.set["metadata"]["uid"]);
        owner.entry("spec").set("replicas", 1);
        owner.entry("spec").set("ordinals", map! { "start" => ordinal });
        let made = BuiltIn.reconcile(self.context, &owner, None).children.pop();
        let mut child = made.unwrap_or_else(|| Child::new(Value::Null, "", ""));
        webhooks::complete(&mut child.object);
        let pod = child.object.clone();
        // Workers get their leader's domain as a node selector, which these terms stand for.
        if let Some(topology) = pod.annotations()[EXCLUSIVE].as_str().filter(|_| index > 0) {
            let key = (GROUP_KEY, pod.labels()[GROUP_KEY].str());
            copies::make_exclusive(child.object.entry("spec"), key, topology, false);
        }
        Child { source: role.source(self.set).as_str().into(), is_of_operator: true, ..child }
    }

    /// The members of these groups that have a claim already.
    fn with_claims(&self, groups: &Range<i64>) -> BTreeSet<Member> {
        let stored = self.context.cluster.list(&CLAIM, self.set.namespace());
        let member = |end: &str| {
            let (group, index) = end.split_once('-').unwrap_or((end, "0"));
            Some((group.parse().ok()?, index.parse().ok()?))
        };
        let of_template = |template: &Value| {
            let prefix = format!("{}-{}-", template.name(), self.set.name());
            Vec::from_iter(stored.iter().filter_map(|claim| member(claim.name().strip_prefix(&prefix)?)))
        };
        let all = group(self.set)["volumeClaimTemplates"].items().iter().flat_map(of_template);
        all.filter(|(group, index)| groups.contains(group) && (0..size(self.set)).contains(index)).collect()
    }

    /// The claims that the pods of `pod` lack, and then `pod`. Those that are `claimed` keep theirs, which can tie
    /// them to nodes.
    fn claims_and_pod(&self, mut pod: Child, claimed: &[Member]) -> Vec<Child> {
        let claims_of = |member: Member| self.pod(member).claims.into_iter().next().unwrap_or_default().1;
        let (own, missing) = (member_of(&pod), pod.count.saturating_sub(claimed.len() as i64));
        if group(self.set)["volumeClaimTemplates"].is_empty() {
            return vec![Child { claims: Vec::new(), ..pod }];
        }
        // The group beyond the last has no claims yet.
        let unclaimed = if claimed.contains(&own) { (super::replicas(&self.set["spec"]), own.1) } else { own };
        let fresh = claims_of(unclaimed);
        let create = |(index, claim): (usize, &Value)| {
            let source = format!("{GROUP}/volumeClaimTemplates/{index}");
            Child {
                count: missing,
                idle: pod.idle.clone(),
                ..Child::new(claim.clone(), "statefulset-controller", &source)
            }
        };
        let mut children: Vec<_> = fresh.iter().enumerate().map(create).filter(|_| missing > 0).collect();
        let others = claimed.iter().filter(|other| **other != own).map(|other| (1, claims_of(*other)));
        let first = claimed.contains(&own).then(|| (1, claims_of(own)));
        pod.claims = first.into_iter().chain([(missing, fresh)]).chain(others).collect();
        children.push(pod);
        children
    }
}
