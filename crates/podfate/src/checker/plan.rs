//! The steps of a run: for each input, what exists when it is sent, and when it takes its share of the cluster.

use std::collections::HashMap;

use podfate_cluster::{Arrival, Moment, NAMESPACE, Timeline};
use podfate_data::{Gvk, ObjectKey, Value};
use rayon::prelude::*;

use super::install::Install;
use super::order::{self, Stage, Turn};
use super::{BATCH, Checker, helm};
use crate::input::{Installer, Manifest};

/// One input's place in the run.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) input: usize,
    /// The position of its [`Install`].
    pub(super) install: usize,
    pub(super) turn: Turn,
    /// `None` where everything that it could need is there before it.
    pub(super) moment: Option<Moment>,
}

/// All steps, in the order in which they take quota and nodes.
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    pub(super) arrivals: HashMap<ObjectKey, Arrival>,
    /// Whether the cluster may have any of those already.
    pub(super) has_doubts: bool,
}

impl Step {
    /// Whether its pods hold room against the inputs after it. A hook's have ended by then, and a CronJob's come later.
    pub(super) fn pods_stay(&self, object: &Value) -> bool {
        let has_ended = self.turn.is_hook && order::is_task(object);
        !has_ended && self.turn.stage != Stage::Apart && object["kind"] != "CronJob"
    }
}

impl Plan {
    /// Unless `is_ordered`, every input finds all others in the cluster.
    pub(super) fn new(checker: &Checker, installs: &[Install], inputs: &[Manifest], is_ordered: bool) -> Plan {
        let mut plan = Plan { steps: Vec::with_capacity(inputs.len()), arrivals: HashMap::new(), has_doubts: false };
        for (position, install) in installs.iter().enumerate() {
            let is_upgrade = install.installer == Installer::Helm && helm::is_upgrade(checker, install, inputs);
            let turns = order::of(install, inputs, is_upgrade);
            let (mut last_arrival, mut has_hooks_own) = (0, false);
            let ordered = turns.par_iter().with_min_len(BATCH).filter(|_| is_ordered);
            let new: Vec<_> =
                ordered.filter_map(|turn| Some((turn, new_key(checker, &inputs[turn.input].object)?))).collect();
            for (turn, key) in new {
                // Loose files are applied again and again, so their webhooks come to see all of them.
                if install.installer == Installer::Kubectl && key.kind.group == "admissionregistration.k8s.io" {
                    continue;
                }
                let scope = if key.kind == NAMESPACE { &key.name } else { &key.namespace };
                // Helm would refuse to take over an object that exists outside its release.
                let is_helms_to_make = install.is_helms()
                    && checker.engine.unread(&key.kind).is_none()
                    && (!is_upgrade || !checker.stored.is_empty() && !turn.is_hook);
                let is_sure = is_helms_to_make || checker.engine.knows_all_in(&key.kind, scope);
                let Turn { number, is_only_for_hooks, .. } = *turn;
                plan.add(key, Arrival { release: position, turn: number, is_only_for_hooks, is_sure });
                (last_arrival, has_hooks_own) = (last_arrival.max(number), has_hooks_own || is_only_for_hooks);
            }
            plan.steps.extend(turns.into_iter().map(|turn| {
                let Turn { input, number: sent, is_hook, .. } = turn;
                let awaited = if turn.is_awaited { sent } else { usize::MAX };
                let moment = Moment { release: position, sent, awaited, is_hook, is_lenient: false };
                let may_lack = last_arrival > sent || has_hooks_own && !is_hook;
                Step { input, install: position, turn, moment: may_lack.then_some(moment) }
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

/// The key of an object that others may need, unless it exists already.
fn new_key(checker: &Checker, object: &Value) -> Option<ObjectKey> {
    let key = Timeline::follows(&Gvk::of(object).group_kind()).then(|| checker.key_of(object))?;
    (!checker.stored.contains_key(&key) && checker.engine.before_inputs(&key).is_none()).then_some(key)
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
