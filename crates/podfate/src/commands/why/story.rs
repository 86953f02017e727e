//! What has happened to a workload: the walk from it through its queue and its children to its pods.

use podfate_cluster::POD;
use podfate_data::pod::{controller_of, is_finished};
use podfate_data::{ObjectKey, Value};
use podfate_finding::{Finding, Id, Phase, counted};

use super::deletion::{self, is_deleted};
use super::kinds::{self, QUEUED, is_schedule, kind_of, workloads};
use super::objects::{DEEPEST, Objects, Provenance, condition, created, time};
use super::sign::{self, Sign, with_page};
use super::status::{Ending, counts, ending, is_ready, is_rolling_out};
use super::{pods, queue};

/// Only so many troubled pods of a workload are looked into. The others are its replicas.
const MOST_EXAMINED: usize = 50;

pub(super) struct Story<'a> {
    objects: &'a Objects,
    pub(super) subject: &'a Value,
    /// The subject and the workloads below it, but for pods.
    pub(super) members: Vec<&'a Value>,
    pub(super) pods: Vec<&'a Value>,
    /// The most severe first, and then in the order of the phases.
    pub(super) signs: Vec<Sign>,
    /// How many pods its controllers want and do not have.
    pub(super) lacking: i64,
    /// Whether an operator makes its pods, so that only its model knows how many there should be.
    pub(super) is_uncounted: bool,
    /// Whether it may have finished, for all that a snapshot shows.
    pub(super) may_have_ended: bool,
    /// The field by which somebody has suspended or paused it.
    pub(super) switch: Option<&'static str>,
    /// How many new pods are starting while old ones do their work.
    starting: usize,
    examined: usize,
}

fn controller_name(object: &Value) -> String {
    let kind = kind_of(object);
    format!("{}-{}", kind.kind.to_lowercase(), if kinds::is_built_in(&kind) { "controller" } else { "operator" })
}

fn title(object: &Value) -> String {
    format!("{} {}", object["kind"].str(), object.name())
}

impl<'a> Story<'a> {
    pub(super) fn of(objects: &'a Objects, subject: &'a Value) -> Story<'a> {
        let (members, pods, signs) = Default::default();
        let mut story = Story {
            objects,
            subject,
            members,
            pods,
            signs,
            lacking: 0,
            is_uncounted: false,
            may_have_ended: false,
            switch: None,
            starting: 0,
            examined: 0,
        };
        story.walk(subject, 0);
        story.excuse_surge();
        if story.signs.iter().any(Sign::is_error) {
            story.signs.retain(|sign| !sign.finding.is_gap);
        }
        story.signs = sign::folded(std::mem::take(&mut story.signs));
        story
    }

    /// A Deployment that has all the ready pods it wants runs, though its rollout's new pods have yet to start.
    fn excuse_surge(&mut self) {
        let ready = self.live_pods().filter(|pod| is_ready(pod)).count();
        if self.subject["kind"] != "Deployment" || (ready as i64) < counts(self.subject).0 {
            return;
        }
        let is_starting = |pod: &&Value| !is_ready(pod) && !is_deleted(pod) && pods::is_new(self.objects, pod);
        let new: Vec<_> = self.live_pods().filter(is_starting).map(Value::name).collect();
        let is_early = |sign: &Sign| sign.pods.first().is_some_and(|name| new.contains(&name.as_str()));
        self.signs.retain(|sign| !(sign.finding.is_gap && sign.phase == Phase::Node && is_early(sign)));
        self.starting = new.len();
    }

    pub(super) fn is_healthy(&self) -> bool {
        !self.signs.iter().any(Sign::is_trouble)
    }

    /// Whether the engine can say more: some pod has no node, or may not exist.
    pub(super) fn needs_prediction(&self) -> bool {
        self.is_uncounted || self.signs.iter().any(|sign| sign.is_trouble() && sign.phase < Phase::Node)
    }

    /// The pods that have not ended.
    pub(super) fn live_pods(&self) -> impl Iterator<Item = &'a Value> + Clone {
        self.pods.iter().copied().filter(|pod| !is_finished(pod))
    }

    /// A few words on a healthy workload.
    pub(super) fn state(&self) -> String {
        let running = self.live_pods().filter(|pod| !is_deleted(pod)).count().saturating_sub(self.starting);
        match ending(self.subject) {
            Some(Ending::Completed) => "has completed".into(),
            _ if is_deleted(self.subject) => "is being deleted".into(),
            _ if running > 0 && self.objects.provenance == Provenance::Snapshot => {
                format!("has {} on nodes; a snapshot does not show whether they are ready", counted(running, "pod"))
            }
            _ if self.starting > 0 => {
                format!("runs, with {} ready and {} starting", counted(running, "pod"), self.starting)
            }
            _ if running > 0 => format!("runs, with {} ready", counted(running, "pod")),
            _ if is_schedule(self.subject) && self.subject["spec"]["suspend"].is_true() => "is suspended".into(),
            _ if is_schedule(self.subject) => "waits for its schedule".into(),
            _ if counts(self.subject).2 > 0 => format!("runs, with {} ready", counted(counts(self.subject).2, "pod")),
            _ if self.subject["kind"] == "DaemonSet" => {
                "wants no pod, since no node suits its selector and tolerations".into()
            }
            _ => "wants no pod now".into(),
        }
    }

    fn walk(&mut self, object: &'a Value, depth: usize) {
        if depth > DEEPEST || self.members.iter().any(|known| std::ptr::eq(*known, object)) {
            return;
        }
        let (kind, children) = (kind_of(object), self.objects.children(object));
        let (queued, mut below): (Vec<_>, Vec<_>) = children.into_iter().partition(|it| QUEUED.contains(&kind_of(it)));
        below.retain(|child| workloads().contains(&kind_of(child)));
        if kind == POD {
            self.pods.push(object);
            // A StatefulSet's next pod needs the name of the one that has ended.
            let is_in_the_way =
                is_deleted(object) && controller_of(object).is_some_and(|it| it["kind"] == "StatefulSet");
            if !is_finished(object) || depth == 0 || is_in_the_way {
                self.examine(object);
            }
        } else {
            self.members.push(object);
            if is_deleted(object) {
                return self.follow_deletion(object, &below, depth);
            }
            match ending(object) {
                Some(Ending::Completed) => return,
                Some(Ending::Failed { words, since }) => return self.has_failed(object, &words, since),
                None => {}
            }
        }
        // Volcano leaves a PodGroup behind when its ReplicaSet is scaled to zero.
        let is_scaled_down = kinds::is_built_in(&kind) && object["spec"]["replicas"].as_int() == Some(0);
        let held: Vec<_> =
            queued.iter().filter(|_| !is_scaled_down).flat_map(|queued| queue::signs(self.objects, queued)).collect();
        let is_held = held.iter().any(Sign::is_error);
        self.signs.extend(held);
        if is_schedule(object) {
            self.keep_current_runs(object, &mut below);
        } else if kind != POD && (self.is_suspended(object, is_held) || is_held && below.is_empty()) {
            return;
        }
        let before = self.pods.len();
        below.iter().for_each(|child| self.walk(child, depth + 1));
        match kind.kind.as_str() {
            _ if kind == POD || is_schedule(object) => {}
            _ if !kinds::is_built_in(&kind) => self.follow_operator(object, &below),
            _ => self.count_pods(object, before),
        }
    }

    fn follow_deletion(&mut self, object: &'a Value, below: &[&'a Value], depth: usize) {
        self.signs.extend(deletion::sign(self.objects, object));
        for child in below.iter().copied().filter(|child| is_deleted(child)) {
            if child["kind"] != "Pod" {
                self.walk(child, depth + 1);
            } else if deletion::sign(self.objects, child).is_some() {
                self.pods.push(child);
                self.examine(child);
            }
        }
    }

    fn examine(&mut self, pod: &Value) {
        if self.examined < MOST_EXAMINED {
            let signs = pods::signs(self.objects, pod);
            self.examined += usize::from(signs.iter().any(Sign::is_error));
            self.signs.extend(signs);
        }
    }

    /// Looks into the latest pod at or below `object` that has failed, and returns whether there is one.
    fn examine_last_failure(&mut self, object: &'a Value) -> bool {
        let children = self.objects.children(object);
        let all = children.iter().flat_map(|child| self.objects.children(child)).chain(children.iter().copied());
        let failed =
            all.filter(|it| it["kind"] == "Pod" && it["status"]["phase"] == "Failed").max_by_key(|it| created(it));
        if let Some(pod) = failed {
            self.pods.push(pod);
            self.examine(pod);
        }
        failed.is_some()
    }

    /// As [`Story::examine_last_failure`], for a workload that has not given up.
    fn examine_last_attempt(&mut self, object: &'a Value) -> bool {
        let known = self.signs.len();
        let has_one = self.examine_last_failure(object);
        for sign in self.signs.iter_mut().skip(known).filter(|sign| sign.finding.id == Id::JobFailed) {
            sign.finding.id = Id::CrashLoop;
            sign.finding.message += "; its controller will try again";
        }
        has_one
    }

    fn has_failed(&mut self, job: &'a Value, words: &str, since: Option<i64>) {
        let message = format!("{} has failed{}{words}", title(job), if words.is_empty() { "" } else { ": " });
        let finding = Finding::error(Id::JobFailed, message).by(controller_name(job));
        let finding = match self.examine_last_failure(job) {
            true => finding.help("It makes no more pods. Mend the cause, and create it again."),
            false => with_page(finding),
        };
        self.signs.push(Sign::new(Phase::Node, finding, since));
    }

    /// Of a schedule's jobs, those count that still run, or else the last.
    fn keep_current_runs(&mut self, schedule: &Value, runs: &mut Vec<&'a Value>) {
        let last = runs.last().copied();
        runs.retain(|run| ending(run).is_none());
        if runs.is_empty() {
            runs.extend(last);
        }
        let is_current = |at: Option<i64>| at > last.and_then(created) && !schedule["spec"]["suspend"].is_true();
        let warnings = self.objects.warnings(schedule);
        if let Some(event) = warnings.iter().find(|event| event.reason.starts_with("Failed") && is_current(event.last))
        {
            let sign = Sign::of_event(Phase::Controller, Id::Stalled, &controller_name(schedule), event);
            self.signs.push(sign.deciding(&event.message));
        }
    }

    fn is_suspended(&mut self, object: &Value, is_held: bool) -> bool {
        let switches = ["/spec/suspend", "/spec/runPolicy/suspend"].into_iter();
        let mut set =
            switches.filter(|path| podfate_data::Pointer::new(*path).find(object).is_some_and(Value::is_true));
        let Some(switch) = set.next() else { return false };
        let since = time(&condition(object, "Suspended")["lastTransitionTime"]).or(created(object));
        if object.labels().has("kueue.x-k8s.io/queue-name") && !is_held {
            let message = format!("{} waits for Kueue, and no Workload says why", title(object));
            self.signs.push(Sign::unexplained(Phase::Queue, "Kueue", message, since));
        } else if !is_held {
            self.switched_off(object, switch, "is suspended, and no queue is to resume it", since);
        }
        true
    }

    fn switched_off(&mut self, object: &Value, switch: &'static str, words: &str, since: Option<i64>) {
        let mut finding = Finding::error(Id::Stalled, format!("{} {words}", title(object))).at(switch, "");
        if std::ptr::eq(object, self.objects.top(object)) {
            self.switch = Some(switch);
        } else {
            finding.place.object = Some(ObjectKey::of(object));
        }
        self.signs.push(Sign::new(Phase::Controller, finding.by(controller_name(object)), since));
    }

    /// The warning or condition by which the controller of `object` says that it cannot create something.
    fn refusal(&self, object: &Value, phase: Phase) -> Option<Sign> {
        let actor = controller_name(object);
        let newest = self.objects.children(object).into_iter().filter(|it| !QUEUED.contains(&kind_of(it)));
        let newest = newest.filter_map(created).max();
        let conditions = [condition(object, "ReplicaFailure"), condition(object, "Progressing")];
        let failure =
            conditions.into_iter().find(|it| matches!(it["reason"].str(), "FailedCreate" | "ReplicaSetCreateError"));
        let is_refusal = |reason: &str| {
            !kinds::is_built_in(&kind_of(object)) || matches!(reason, "FailedCreate" | "ReplicaSetCreateError")
        };
        // A condition keeps its first message, so a later event knows better.
        let mut warnings = self.objects.warnings(object).into_iter();
        let sign = match warnings.find(|event| event.last >= newest && is_refusal(&event.reason)) {
            Some(event) => {
                let alike =
                    self.objects.events(object).into_iter().filter(|it| it.reason == event.reason && it.last >= newest);
                let sign = Sign::of_event(phase, Id::Stalled, &actor, event).deciding(&event.message);
                sign.since(alike.filter_map(|it| it.first).min())
            }
            None => {
                let message = failure?["message"].str();
                Sign::reported(phase, Id::Stalled, &actor, ("FailedCreate", message)).deciding(message)
            }
        };
        Some(sign.since(failure.and_then(|it| time(&it["lastTransitionTime"]))))
    }

    /// Compares what a built-in controller wants with the pods from position `first` on.
    fn count_pods(&mut self, object: &'a Value, first: usize) {
        let (wanted, listed, ready) = counts(object);
        let own = self.pods.get(first..).unwrap_or_default();
        let present = own.iter().filter(|pod| !is_finished(pod) && !is_deleted(pod)).count() as i64;
        let leaving = own.iter().filter(|pod| !is_finished(pod) && is_deleted(pod)).count();
        let (actor, since) = (controller_name(object), created(object));
        let is_deployment = object["kind"] == "Deployment";
        if own.is_empty() && listed > 0 && ready < wanted {
            let message =
                format!("{ready} of the {wanted} pods of {} are ready, and its pods were not read", title(object));
            self.signs.push(Sign::unexplained(Phase::Scheduler, &actor, message, since));
        }
        let present = if own.is_empty() { listed } else { present };
        let is_blank = self.objects.provenance == Provenance::Snapshot && !object.has("status");
        if present >= wanted && !(is_blank && own.is_empty() && object["kind"] == "DaemonSet") {
            // While a Job's next attempt starts, only the last one shows what is wrong.
            if object["kind"] == "Job" && !self.is_healthy() && !self.signs.iter().any(Sign::is_error) {
                let known = self.signs.len();
                self.examine_last_attempt(object);
                self.signs.iter_mut().skip(known).for_each(|sign| sign.finding.soften());
            }
            return self.follow_rollout(object, wanted);
        }
        if is_deployment && self.lacking > 0 {
            return;
        }
        self.lacking += wanted - present;
        self.may_have_ended |= is_blank && object["kind"] == "Job" && own.is_empty();
        if is_deployment && object["spec"]["paused"].is_true() {
            return self.switched_off(object, "/spec/paused", "is paused", since);
        }
        let phase = if is_deployment { Phase::Controller } else { Phase::PodRequests };
        if let Some(sign) = self.refusal(object, phase) {
            self.signs.push(sign);
        } else if leaving > 0 {
            let (title, wanted) = (title(object), counted(wanted, "pod"));
            let message =
                format!("{title} has {present} of {wanted}, and waits for {} to end", counted(leaving, "pod"));
            self.signs.extend(self.is_healthy().then(|| Sign::unexplained(Phase::Node, &actor, message, None)));
        } else if !self.examine_last_attempt(object) && (present == 0 || self.is_healthy()) {
            let message = match self.may_have_ended {
                true => format!("{} has no pod, and a snapshot does not show whether it has finished", title(object)),
                false => format!(
                    "{} has {present} of {}, and no event says why",
                    title(object),
                    counted(wanted.max(1), "pod")
                ),
            };
            self.signs.push(Sign::unexplained(phase, &actor, message, since));
        }
    }

    /// Old pods may all run while no new one can be made.
    fn follow_rollout(&mut self, object: &'a Value, wanted: i64) {
        if !is_rolling_out(object, wanted) || self.signs.iter().any(Sign::is_error) {
            return;
        }
        let (actor, progress) = (controller_name(object), condition(object, "Progressing"));
        let since = time(&progress["lastTransitionTime"]);
        let phase = if object["kind"] == "Deployment" { Phase::Controller } else { Phase::PodRequests };
        if object["spec"]["paused"].is_true() {
            self.switched_off(object, "/spec/paused", "is paused, and some of its pods have an old template", since);
            self.signs.last_mut().into_iter().for_each(|sign| sign.finding.id = Id::RolloutStuck);
        } else if let Some(sign) = self.refusal(object, phase) {
            self.signs.push(sign);
        } else if progress["reason"] == "ProgressDeadlineExceeded" {
            let message = format!("the rollout of {} is past its deadline, and no event says why", title(object));
            self.signs.push(Sign::unexplained(phase, &actor, message, since));
        }
    }

    fn follow_operator(&mut self, object: &'a Value, below: &[&'a Value]) {
        let makes_pods = below.iter().any(|child| child["kind"] == "Pod");
        self.is_uncounted |= makes_pods;
        let is_idle = below.iter().all(|child| child["kind"] == "Pod" && is_finished(child));
        let unready = Some(condition(object, "Ready")).filter(|it| it["status"] == "False");
        if !is_idle && unready.is_none() || !self.is_healthy() {
            return;
        }
        let (actor, since) = (controller_name(object), created(object));
        if let Some(sign) = self.refusal(object, Phase::Controller) {
            self.signs.push(sign);
        } else if let Some(ready) = unready {
            let sign =
                Sign::reported(Phase::Controller, Id::Stalled, &actor, (ready["reason"].str(), ready["message"].str()));
            self.signs.push(sign.since(time(&ready["lastTransitionTime"])));
        } else if !self.examine_last_failure(object) {
            self.may_have_ended |= self.objects.provenance == Provenance::Snapshot && !object.has("status");
            let message = format!("{} has no pod, and no event says why", title(object));
            self.signs.push(Sign::unexplained(Phase::Controller, &actor, message, since));
        }
        self.lacking += i64::from(is_idle);
    }
}
