//! The steps that may lift a blocker, the least harmful first.

use podfate_admission::plugins::quota::limits_to_raise;
use podfate_cluster::{NODE, SERVICE_ACCOUNT};
use podfate_data::{Edit, EditOp, GroupKind, Pointer, Value, diff, map};
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_engine::fix::{self, Fixed};
use podfate_engine::observed::suitable_nodes;
use podfate_finding::{Finding, Id};

use super::super::kinds::CLAIM;
use super::{Change, Draft, Search};
use crate::output::shell_quoted;

const CORDON: &str = "node.kubernetes.io/unschedulable";
const MOST_UNCORDONED: usize = 3;
/// How many dry runs `fix` may make for its experiments.
const EXPERIMENTS: usize = 24;

pub(super) fn after(search: &Search, engine: &Engine, draft: &Draft, fate: &Fate) -> Vec<Draft> {
    let blockers = || fate.findings.iter().filter(|finding| finding.is_blocker());
    let own = || blockers().filter(|finding| finding.place.object.is_none());
    let fixed = |allow_unsafe| {
        let options = fix::Options { allow_unsafe, budget: EXPERIMENTS };
        by_fix(draft, fix::fix(engine, search.clinic.question(&draft.object), fate, options), allow_unsafe)
    };
    let mut steps: Vec<_> = own().filter_map(|finding| respelled(engine, draft, finding)).collect();
    steps.extend(fixed(false));
    if blockers().any(|finding| finding.id == Id::QuotaExceeded) {
        steps.extend(with_more_quota(engine, draft, fate));
    }
    if blockers().any(|finding| matches!(finding.id, Id::Unschedulable | Id::ReplicasDoNotFit)) {
        steps.extend(uncordoned(engine, draft, fate));
    }
    steps.extend(fixed(true));
    steps.extend(own().filter_map(|finding| relaxed(draft, fate, finding)));
    steps
}

impl Draft {
    fn and(&self, words: String) -> Draft {
        let mut next = self.clone();
        next.words.push(words);
        next
    }

    fn with(&self, path: &Pointer, value: Value, words: String) -> Option<Draft> {
        let mut next = self.and(words);
        *path.find_mut(&mut next.object)? = value;
        Some(next)
    }
}

fn pods(fate: &Fate) -> impl Iterator<Item = &Value> {
    fate.requests.iter().map(|trace| &trace.object).filter(|object| object["kind"] == "Pod")
}

/// A name that is a slip of one that exists.
fn respelled(engine: &Engine, draft: &Draft, finding: &Finding) -> Option<Draft> {
    let (path, namespace) = (&finding.place.path, draft.object.namespace());
    let written = path.find(&draft.object)?.as_str()?;
    let tokens: Vec<_> = path.tokens().collect();
    let names =
        |kind: &GroupKind, namespace: &str| Vec::from_iter(engine.list(kind, namespace).iter().map(Value::name));
    let candidates = match (tokens.iter().nth_back(1)?.as_ref(), tokens.last()?.as_ref()) {
        ("nodeSelector", label) => engine.all(&NODE).iter().filter_map(|node| node.labels()[label].as_str()).collect(),
        (_, "serviceAccountName") => names(&SERVICE_ACCOUNT, namespace),
        (_, "claimName") => names(&CLAIM, namespace),
        (_, "priorityClassName") => names(&GroupKind::new("scheduling.k8s.io", "PriorityClass"), ""),
        (_, "runtimeClassName") => names(&GroupKind::new("node.k8s.io", "RuntimeClass"), ""),
        _ => return None,
    };
    let meant = podfate_schema::nearest(written, candidates.into_iter()).filter(|meant| *meant != written)?;
    let mut next = draft.with(path, meant.into(), format!("write {meant} for {written}"))?;
    // `data-1` is no slip of `data-0`, nor `a100` of `h100`: each names something else.
    let digits = |text: &str| text.replace(|c: char| !c.is_numeric(), "");
    next.is_unsafe |= digits(meant) != digits(written) || meant.chars().next() != written.chars().next();
    Some(next)
}

fn by_fix(draft: &Draft, fixed: Fixed, is_unsafe: bool) -> Option<Draft> {
    let mut next = Draft { object: fixed.object, ..draft.clone() };
    // `fix` asks for consent to these too, since they choose nodes. They stop no container.
    let is_harmless = |edit: &Edit| edit.op == EditOp::Add && edit.path.tokens().any(|token| token == "tolerations");
    next.is_unsafe |= is_unsafe && !diff(&draft.object, &next.object).iter().all(is_harmless);
    next.words.extend(fixed.changes);
    for manifest in fixed.additions.into_iter().filter(|it| it["kind"] == "ServiceAccount") {
        next.words.push(format!("create the ServiceAccount {}", manifest.name()));
        let arguments = format!(
            "create serviceaccount {} -n {}",
            shell_quoted(manifest.name()),
            shell_quoted(manifest.namespace())
        );
        next.changes.push(Change { manifest, arguments });
    }
    (next.object != draft.object || next.changes.len() > draft.changes.len()).then_some(next)
}

fn with_more_quota(engine: &Engine, draft: &Draft, fate: &Fate) -> Option<Draft> {
    // The pods that it has already are not counted as used.
    let wanted = fate.replicas.map_or(1, |replicas| replicas.wanted);
    let mut limits: Vec<_> = pods(fate).flat_map(|pod| limits_to_raise(engine, pod, wanted)).collect();
    limits.sort_by(|a, b| (a.0.name(), &a.1, b.2).cmp(&(b.0.name(), &b.1, a.2)));
    limits.dedup_by(|a, b| (a.0.name(), &a.1) == (b.0.name(), &b.1));
    let mut next = draft.clone();
    for of_quota in limits.chunk_by(|a, b| a.0.name() == b.0.name()) {
        let (mut manifest, mut hard) = (of_quota.first()?.0.clone(), map! {});
        for (quota, resource, amount) in of_quota {
            next.words.push(format!("raise {resource} in ResourceQuota {} to {amount}", quota.name()));
            manifest.entry("spec").entry("hard").set(resource, amount.to_string());
            hard.set(resource, amount.to_string());
        }
        let patch = map! { "spec" => map! { "hard" => hard } }.to_string();
        let [name, namespace, patch] = [manifest.name(), manifest.namespace(), &patch].map(shell_quoted);
        let arguments = format!("patch resourcequota {name} -n {namespace} --type merge -p {patch}");
        next.changes.push(Change { manifest, arguments });
    }
    (!limits.is_empty()).then_some(next)
}

fn uncordoned(engine: &Engine, draft: &Draft, fate: &Fate) -> Vec<Draft> {
    let Some(mut spec) = pods(fate).next().map(|pod| pod["spec"].clone()) else { return Vec::new() };
    spec.entry("tolerations").push(map! { "key" => CORDON, "operator" => "Exists" });
    let nodes = suitable_nodes(engine, &spec).into_iter().filter_map(|name| engine.get(&NODE, "", &name).present());
    let step = |mut manifest: Value| {
        let mut next = draft.and(format!("uncordon {}", manifest.name()));
        manifest.entry("spec").set("unschedulable", false);
        manifest.entry("spec").entry("taints").make_list().retain(|taint| taint["key"] != CORDON);
        next.changes.push(Change { arguments: format!("uncordon {}", shell_quoted(manifest.name())), manifest });
        next
    };
    nodes.filter(|node| node["spec"]["unschedulable"].is_true()).take(MOST_UNCORDONED).map(step).collect()
}

/// The workload without the demand that no node meets. Its author had a reason for that, so this is unsafe.
fn relaxed(draft: &Draft, fate: &Fate, finding: &Finding) -> Option<Draft> {
    let unsafely = |next: Draft| Draft { is_unsafe: true, ..next };
    if finding.id == Id::ReplicasDoNotFit && draft.object["spec"].has("replicas") {
        let placed = fate.replicas?.placed.filter(|placed| *placed > 0)?;
        return draft
            .with(&"/spec/replicas".into(), placed.into(), format!("scale it to the {placed} that fit"))
            .map(unsafely);
    }
    let tokens: Vec<_> = finding.place.path.tokens().collect();
    let end = tokens.iter().enumerate().find_map(|(at, token)| match token.as_ref() {
        "nodeSelector" => Some((at + 1).min(tokens.len() - 1)),
        "hostPort" | "schedulingGates" | "topologySpreadConstraints" => Some(at),
        "requiredDuringSchedulingIgnoredDuringExecution" => Some(at),
        _ => None,
    });
    let (field, above) = tokens.get(..=end.filter(|_| finding.id == Id::Unschedulable)?)?.split_last()?;
    let holder = above.iter().fold(Pointer::default(), |path, token| path.key(token));
    let mut next = draft.and(format!("remove {}", holder.clone().key(field).to_field_path()));
    holder.find_mut(&mut next.object)?.remove(field)?;
    Some(unsafely(next))
}
