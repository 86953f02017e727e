//! The steps of a run: for each input, what exists when it is sent, and when it takes its share of the cluster.

use std::collections::HashMap;

use podfate_cluster::{Arrival, CRD, Moment, NAMESPACE, Timeline};
use podfate_data::{GroupKind, Gvk, ObjectKey, Value};
use podfate_engine::Engine;
use rayon::prelude::*;

use super::install::Install;
use super::order::{self, Stage, Turn};
use super::{BATCH, Checker, helm};
use crate::input::{Installer, Manifest};

/// The kind from which Gatekeeper makes the definition of a constraint.
pub(super) const TEMPLATE: GroupKind = GroupKind::new("templates.gatekeeper.sh", "ConstraintTemplate");

/// One input's place in the run.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) input: usize,
    /// The position of its [`Install`].
    pub(super) install: usize,
    pub(super) turn: Turn,
    /// `None` where everything that it could need is there before it.
    pub(super) moment: Option<Moment>,
    /// Whether Helm would refuse to take the object over, if it existed.
    is_helms_to_make: bool,
}

/// All steps, in the order in which they take quota and nodes.
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) arrivals: HashMap<ObjectKey, Arrival>,
    /// Whether the cluster may have any of those already.
    pub(super) has_doubts: bool,
    /// The other inputs that add to the kinds, after their installer has looked those up.
    pub(super) revisions: HashMap<ObjectKey, Revision>,
}

/// An update of a definition, or a new ConstraintTemplate.
pub(super) struct Revision {
    pub(super) install: usize,
    pub(super) earlier: Option<Value>,
    /// Whether the cluster is known to lack it before.
    pub(super) is_sure: bool,
}

impl Step {
    /// Whether its object, which was not given with the cluster, is known not to be there.
    pub(super) fn is_surely_new(&self, engine: &Engine, key: &ObjectKey) -> bool {
        let scope = if key.kind == NAMESPACE { &key.name } else { &key.namespace };
        self.is_helms_to_make && engine.unread(&key.kind).is_none() || engine.knows_all_in(&key.kind, scope)
    }

    /// Whether its pods hold room against the inputs after it. A hook's have ended by then, and a CronJob's come later.
    pub(super) fn pods_stay(&self, object: &Value) -> bool {
        let has_ended = self.turn.is_hook && order::is_task(object);
        !has_ended && self.turn.stage != Stage::Apart && object["kind"] != "CronJob"
    }
}

impl Plan {
    /// Unless `is_ordered`, every input finds all others in the cluster.
    pub(super) fn new(checker: &Checker, installs: &[Install], inputs: &[Manifest], is_ordered: bool) -> Plan {
        let (arrivals, revisions) = Default::default();
        let mut plan = Plan { steps: Vec::with_capacity(inputs.len()), arrivals, has_doubts: false, revisions };
        for (position, install) in installs.iter().enumerate() {
            let is_upgrade = install.installer == Installer::Helm && helm::is_upgrade(checker, install, inputs);
            let turns = order::of(install, inputs, is_upgrade);
            let step = |turn: Turn| {
                let is_helms_to_make =
                    install.is_helms() && (!is_upgrade || !checker.stored.is_empty() && !turn.is_hook);
                Step { input: turn.input, install: position, turn, moment: None, is_helms_to_make }
            };
            let (mut last_arrival, mut has_hooks_own) = (0, false);
            let is_kubectl = install.installer == Installer::Kubectl;
            let ordered = turns.par_iter().with_min_len(BATCH).filter(|_| is_ordered);
            let needed: Vec<_> =
                ordered.filter_map(|turn| Some((turn, needed_key(checker, &inputs[turn.input].object)?))).collect();
            for (turn, key) in needed {
                let is_sure = step(*turn).is_surely_new(&checker.engine, &key);
                let earlier = checker.earlier(&key);
                if earlier.is_some() || key.kind == TEMPLATE {
                    let adds_kinds = if key.kind == TEMPLATE { earlier.is_none() } else { key.kind == CRD };
                    if adds_kinds && (is_kubectl || install.is_helms()) && turn.stage == Stage::Main {
                        let is_sure = is_sure || earlier.is_some();
                        plan.revisions.insert(key, Revision { install: position, earlier, is_sure });
                    }
                    continue;
                }
                // With nothing to wait for, kubectl's webhooks are rules like any other.
                if is_kubectl && key.kind.group == "admissionregistration.k8s.io" {
                    continue;
                }
                // kubectl apply looks up the kinds of all objects before it sends the first (`GetObjects`,
                // k8s.io/kubectl/pkg/cmd/apply).
                let number = if is_kubectl && key.kind == CRD { usize::MAX } else { turn.number };
                let is_only_for_hooks = turn.is_only_for_hooks;
                plan.add(key, Arrival { release: position, turn: number, is_only_for_hooks, is_sure });
                (last_arrival, has_hooks_own) = (last_arrival.max(number), has_hooks_own || is_only_for_hooks);
            }
            plan.steps.extend(turns.into_iter().map(|turn| {
                let Turn { number: sent, is_hook, .. } = turn;
                let awaited = if turn.is_awaited { sent } else { usize::MAX };
                let moment = Moment { release: position, sent, awaited, is_hook, is_lenient: false };
                let may_lack = last_arrival > sent || has_hooks_own && !is_hook;
                Step { moment: may_lack.then_some(moment), ..step(turn) }
            }));
        }
        plan.steps.par_sort_by_cached_key(|step| (step.turn.stage, precedence(&inputs[step.input].object)));
        plan
    }

    /// An object that is given twice is there whenever either is.
    fn add(&mut self, key: ObjectKey, arrival: Arrival) {
        self.has_doubts |= !arrival.is_sure;
        let known = self.arrivals.entry(key).or_insert(arrival);
        let is_shared = known.release != arrival.release;
        known.turn = if is_shared { 0 } else { known.turn.min(arrival.turn) };
        known.is_only_for_hooks &= arrival.is_only_for_hooks && !is_shared;
    }
}

/// The key of an object that others may need.
fn needed_key(checker: &Checker, object: &Value) -> Option<ObjectKey> {
    let kind = Gvk::of(object).group_kind();
    (Timeline::follows(&kind) || kind == TEMPLATE).then(|| checker.key_of(object))
}

/// Pods that have no choice of node go first, and those that wait for other pods go last.
fn precedence(object: &Value) -> u8 {
    let spec = &object["spec"];
    let pod = if spec.has("template") { &spec["template"]["spec"] } else { spec };
    match object["kind"].str() {
        "DaemonSet" => 0,
        _ if pod["affinity"]["podAffinity"].has("requiredDuringSchedulingIgnoredDuringExecution") => 2,
        _ => 1,
    }
}
