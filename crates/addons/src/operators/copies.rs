//! Labels that differ among the copies of one template, such as an index. One child stands for all copies, unless a
//! pod's placement depends on such a label.

use podfate_data::{Pointer, Value, map};
use podfate_finding::{Finding, Id};
use podfate_workload::{Child, Reconciled};

/// Each child goes through admission, so a workload is split into no more than this.
const MOST_CHILDREN: i64 = 64;
pub(super) const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
/// The name by which `--assume-pass` vouches for the rules that were set aside.
const WAIVER: &str = "group-placement";

/// Each child stands for `copies` of something, to which `label` gives the labels `keys` by their index. Splits the
/// children if any selects by those.
pub(super) fn number(
    reconciled: &mut Reconciled,
    keys: &[&str],
    copies: impl Fn(&Child) -> i64,
    label: impl Fn(&mut Child, i64),
) {
    let originals = std::mem::take(&mut reconciled.children);
    let copies = |child: &Child| if child.idle.is_some() { 1 } else { copies(child).max(1) };
    let copy = |child: &Child, index: i64, of: i64| {
        let mut copy = Child { count: child.count / of, ..child.clone() };
        label(&mut copy, index);
        copy
    };
    reconciled.children = originals.iter().map(|child| copy(child, 0, 1)).collect();
    let split = originals.iter().map(copies).fold(0, i64::saturating_add);
    if split == originals.len() as i64 || !reconciled.children.iter().any(|child| loosen(&mut child.clone(), keys)) {
        return;
    }
    if split > MOST_CHILDREN {
        return set_aside(reconciled, keys);
    }
    let indexes = originals.iter().flat_map(|child| (0..copies(child)).map(move |index| (child, index)));
    reconciled.children = indexes.map(|(child, index)| copy(child, index, copies(child))).collect();
}

/// Drops the rules that select by the labels `keys`, which podfate cannot give each pod, and leaves a gap for them.
pub(super) fn set_aside(reconciled: &mut Reconciled, keys: &[&str]) {
    for child in &mut reconciled.children {
        if loosen(child, keys) && child.idle.is_none() {
            let what = "its pods are placed by a label that differs among them";
            reconciled.findings.push(gap(what, child.source.clone()));
        }
    }
}

/// The gap for a rule of placement, stated by `what`, that podfate does not follow.
pub(super) fn gap(what: &str, path: Pointer) -> Finding {
    Finding::gap(Id::PlacementUnknown, format!("{what}, which podfate does not follow here"))
        .at(path, "")
        .help(format!("Pass --assume-pass {WAIVER} to go by the other rules alone."))
        .waived_by(WAIVER, "the nodes allow the groups that the pods must form")
}

/// Keeps the pods whose label `key` is `value` in one domain of `topology`, and those with another value out of it.
/// JobSet and LeaderWorkerSet give these terms to a group's first pod and pin the others to its domain, to the same
/// effect (`setExclusiveAffinities` in their pod webhooks).
pub(super) fn make_exclusive(spec: &mut Value, (key, value): (&str, &str), topology: &str, is_cluster_wide: bool) {
    let test = |operator: &str| map! { "key" => key, "operator" => operator, "values" => vec![Value::from(value)] };
    let others = vec![map! { "key" => key, "operator" => "Exists" }, test("NotIn")];
    for (kind, tests) in [("podAffinity", vec![test("In")]), ("podAntiAffinity", others)] {
        let mut term = map! { "labelSelector" => map! { "matchExpressions" => tests }, "topologyKey" => topology };
        if is_cluster_wide {
            term.set("namespaceSelector", map! {});
        }
        spec.entry("affinity").entry(kind).entry(REQUIRED).push(term);
    }
}

/// Removes the binding rules that select by one of `keys` from a pod or a Job, and returns whether there were any.
fn loosen(child: &mut Child, keys: &[&str]) -> bool {
    let path = if child.object["kind"] == "Job" { "/spec/template/spec" } else { "/spec" };
    let Some(spec) = Pointer::new(path).find_mut(&mut child.object) else { return false };
    let selects = |term: &Value| {
        let selector = &term["labelSelector"];
        let tests = selector["matchExpressions"].items().iter().filter(|test| !test["values"].is_empty());
        let named = selector["matchLabels"].entries().iter().map(|(key, _)| key.as_str());
        let own = term["matchLabelKeys"].strs().chain(term["mismatchLabelKeys"].strs());
        term["whenUnsatisfiable"] != "ScheduleAnyway"
            && tests.map(|test| test["key"].str()).chain(named).chain(own).any(|key| keys.contains(&key))
    };
    let mut found = false;
    let affinities = ["podAffinity", "podAntiAffinity"].map(|kind| format!("/affinity/{kind}/{REQUIRED}"));
    for path in affinities.into_iter().chain(["/topologySpreadConstraints".to_owned()]) {
        if let Some(terms) = Pointer::new(path).find_mut(spec).filter(|terms| terms.items().iter().any(selects)) {
            terms.make_list().retain(|term| !selects(term));
            found = true;
        }
    }
    if let Some(selector) = spec.get_mut("nodeSelector") {
        keys.iter().for_each(|key| found |= selector.remove(key).is_some());
    }
    found
}
