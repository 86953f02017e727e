//! Sets what has happened to a workload beside what the engine predicts, and makes one fate of both.

use podfate_cluster::POD;
use podfate_data::{ObjectKey, Value};
use podfate_engine::fate::{Fate, Replicas};
use podfate_engine::{Engine, observed};
use podfate_finding::{Finding, Id, Phase, Severity, Verdict, counted, some_of};

use super::cure::{self, Clinic};
use super::deletion::{DELETION, is_deleted};
use super::objects::{Objects, Provenance};
use super::sign::Sign;
use super::story::Story;
use super::{holders, queue};
use crate::output::shell_quoted;
use crate::report::hide_read_values;
use crate::sensitive::Values;

/// More distinct causes than this among a workload's pods are only counted.
const MOST_SIGNS: usize = 6;

/// The findings of one workload, before they make its verdict.
struct Answer<'a> {
    story: &'a Story<'a>,
    objects: &'a Objects,
    /// The signs that no prediction accounts for, and the notes for those that one does.
    seen: Vec<Sign>,
    predicted: Vec<(Phase, Finding)>,
}

/// The fate of the story's subject. `clinic` is there unless every workload is healthy.
pub(super) fn fate(objects: &Objects, story: &Story, clinic: Option<Clinic>) -> Fate {
    let mut fate = observed::running(story.subject);
    let mut answer = Answer { story, objects, seen: story.signs.clone(), predicted: Vec::new() };
    if let Some(clinic) = clinic {
        answer.ask_kubelet(clinic.engine);
        if story.needs_prediction() {
            answer.predict(clinic, &mut fate);
        }
    }
    let mut secrets = Values::default();
    let is_quiet = answer.seen.is_empty() && answer.predicted.is_empty();
    for object in story.members.iter().chain(&story.pods).chain([&objects.top(story.subject)]).filter(|_| !is_quiet) {
        secrets.add_object(object, |_| true);
    }
    for (phase, mut finding) in answer.findings() {
        let missing = queue::missing_kinds(objects, &finding);
        add_help(&mut finding, missing);
        finding.help = finding
            .help
            .map(|help| help.replace("-n NAMESPACE", &format!("-n {}", shell_quoted(story.subject.namespace()))));
        [&mut finding.message].into_iter().chain(&mut finding.help).for_each(|text| secrets.scrub(text));
        fate.report(phase, finding);
    }
    fate
}

fn phase_of(verdict: Verdict) -> Phase {
    match verdict {
        Verdict::Denied => Phase::PodRequests,
        Verdict::Queued => Phase::Queue,
        Verdict::FailsOnNode => Phase::Node,
        Verdict::Frozen => Phase::Update,
        Verdict::Unschedulable | Verdict::Misplaced | Verdict::Unknown | Verdict::Passes => Phase::Scheduler,
    }
}

fn is_about_room(id: Id) -> bool {
    matches!(id, Id::Unschedulable | Id::ReplicasDoNotFit | Id::RolloutStuck)
}

/// Whether `predicted` is the engine's account of `sign`.
fn accounts_for((phase, predicted): &(Phase, Finding), sign: &Sign) -> bool {
    // A scheduler's refusal does not explain why there is no pod.
    let is_in_time = sign.finding.is_gap && *phase <= sign.phase.max(Phase::PodRequests);
    let is_same_decision = sign.decision.is_some()
        && match sign.phase {
            Phase::Scheduler => is_about_room(predicted.id),
            Phase::Queue => matches!(predicted.id, Id::QueueFull | Id::QueueNeverAdmits | Id::QueueBroken),
            _ => predicted.id == sign.finding.id,
        };
    predicted.severity == Severity::Error
        && (is_same_decision || is_in_time || sign.phase == Phase::Node && predicted.id == sign.finding.id)
}

fn add_help(finding: &mut Finding, lines: impl IntoIterator<Item = String>) {
    let all: Vec<_> = finding.help.take().into_iter().chain(lines).collect();
    finding.help = (!all.is_empty()).then(|| all.join("\n"));
}

impl Answer<'_> {
    fn pod_of(&self, sign: &Sign) -> Option<&Value> {
        self.story.pods.iter().copied().find(|pod| sign.pods.first().is_some_and(|name| name == pod.name()))
    }

    /// Runs the kubelet's checks on a pod that has a node and has not started.
    fn ask_kubelet(&mut self, engine: &Engine) {
        let waiting = |sign: &Sign| {
            self.pod_of(sign).filter(|pod| pod["status"]["phase"] == "Pending" && !is_deleted(pod)).cloned()
        };
        let on_node = self.seen.iter().enumerate().filter(|(_, sign)| sign.phase == Phase::Node && sign.is_trouble());
        let Some((position, pod)) = on_node.filter_map(|(position, sign)| Some((position, waiting(sign)?))).next()
        else {
            return;
        };
        if let Some(sign) = self.seen.get_mut(position) {
            add_help(&mut sign.finding, holders::of_volumes(engine, &pod));
        }
        for mut finding in observed::on_its_node(engine, &pod).into_iter().filter(|it| it.severity == Severity::Error) {
            for place in std::iter::once(&mut finding.place).chain(&mut finding.related) {
                place.object.get_or_insert_with(|| ObjectKey::of(&pod));
            }
            self.predicted.push((Phase::Node, finding));
        }
    }

    fn predict(&mut self, clinic: Clinic, fate: &mut Fate) {
        let (story, top) = (self.story, self.objects.top(self.story.subject));
        let resumed = cure::resumed(top, story.switch);
        let mut prediction = clinic.judge(clinic.engine, &resumed);
        clinic.source.waivers.look_at(&prediction);
        hide_read_values(&mut prediction);
        let (verdict, live) = (prediction.verdict(), story.live_pods().count() as i64);
        let wanted = prediction.replicas.map_or(live, |replicas| replicas.wanted);
        let is_whole = std::ptr::eq(top, story.subject);
        let is_short = story.is_uncounted && is_whole && (story.pods.len() as i64) < wanted;
        if story.is_healthy() && !(is_short && verdict.is_failure()) {
            return;
        }
        // Pods that exist have passed admission and their queue, whatever a new one would meet.
        let is_held = story.signs.iter().any(|sign| sign.is_trouble() && sign.phase < Phase::Scheduler);
        let is_past = verdict <= Verdict::Queued && !is_held && !is_short;
        let is_news = |finding: &&Finding| finding.id != Id::NoPod || prediction.queue.is_none();
        for mut finding in prediction.findings.iter().filter(is_news).cloned() {
            if is_past && finding.is_blocker() {
                finding.disarm();
                finding.message = format!("a new pod would not get this far: {}", finding.message);
            } else if story.may_have_ended {
                finding.doubt();
            }
            if !self.predicted.iter().any(|(_, known)| (known.id, &known.message) == (finding.id, &finding.message)) {
                self.predicted.push((phase_of(verdict), finding));
            }
        }
        let refused =
            prediction.requests.iter().find(|it| it.gvk.is("", "Pod") && it.refusal.is_some() && !it.uncertain);
        if let Some(trace) = refused.filter(|_| !is_past && prediction.placement.is_none() && !story.may_have_ended) {
            let behind = observed::behind_refusal(clinic.engine, &trace.object);
            self.predicted.extend(behind.into_iter().map(|finding| (Phase::Scheduler, finding)));
        }
        if story.switch.is_some() {
            let note = Finding::note(Id::Observed, "the way shown is the one that it takes once it is resumed");
            self.predicted.push((Phase::Controller, note.by("podfate")));
        }
        let is_open = !prediction.findings.iter().any(Finding::is_blocker);
        let stuck_rollout = is_open.then(|| cure::rollout::stuck(self.objects, story)).flatten();
        if let Some((finding, _)) = &stuck_rollout {
            let phase = story.signs.first().map_or(Phase::Scheduler, |sign| sign.phase);
            self.predicted.push((phase, finding.clone()));
        } else if verdict == Verdict::Passes && story.signs.iter().any(|it| it.is_error() && it.decision.is_some()) {
            let message = "podfate finds nothing in its way now: the cause may have passed, and it is tried again";
            self.predicted.push((Phase::Scheduler, Finding::note(Id::Observed, message).by("podfate")));
        }
        // The timeline has the scheduler's line already, where podfate arrives at the same.
        let line = prediction.placement.as_ref().and_then(|placement| placement.message.as_deref());
        for words in self.seen.iter_mut().filter_map(|sign| sign.decision.as_mut()) {
            if line.is_some_and(|line| words.starts_with(line)) {
                words.clear();
            }
        }
        self.name_holders(clinic.engine, &prediction, wanted);
        let start = stuck_rollout.map_or(resumed, |(_, object)| object);
        let cure = cure::find(clinic, self.objects, story, start, &prediction);
        let seen = self.seen.iter_mut().map(|sign| &mut sign.finding);
        let mut all = seen.chain(self.predicted.iter_mut().map(|(_, finding)| finding));
        if let Some((last, cure)) = all.rfind(|it| it.is_blocker()).zip(cure) {
            add_help(last, [cure]);
        }
        let placed = story.live_pods().filter(|pod| !pod["spec"]["nodeName"].is_empty()).count() as i64;
        fate.wish = prediction.wish;
        fate.replicas = is_whole.then_some(Replicas { wanted, admitted: live, placed: Some(placed) });
        (fate.requests, fate.queue, fate.placement) = (prediction.requests, prediction.queue, prediction.placement);
    }

    fn name_holders(&mut self, engine: &Engine, prediction: &Fate, wanted: i64) {
        let (bound, unbound): (Vec<_>, Vec<_>) =
            self.story.live_pods().partition(|pod| !pod["spec"]["nodeName"].is_empty());
        let made = prediction.requests.iter().map(|trace| &trace.object).find(|object| object["kind"] == "Pod");
        let Some(pod) = unbound.first().copied().or(made) else { return };
        let copies = (wanted - bound.len() as i64).max(unbound.len() as i64).max(1);
        let predicted = self.predicted.iter_mut().map(|(_, finding)| finding);
        let mut all = predicted.chain(self.seen.iter_mut().map(|sign| &mut sign.finding));
        if let Some(finding) = all.find(|it| it.is_blocker() && is_about_room(it.id)) {
            add_help(finding, holders::of_room(engine, pod, copies));
        }
    }

    /// Where it stopped, who stopped it, and since when.
    fn stop(&self) -> Option<Finding> {
        let sign = self.story.signs.iter().find(|sign| sign.is_trouble())?;
        let predicted = self.predicted.iter().find(|it| !sign.is_error() && accounts_for(it, sign));
        let (phase, actor) = predicted.map_or((sign.phase, &sign.finding.actor), |(phase, it)| (*phase, &it.actor));
        let stage = match phase {
            _ if sign.finding.place.path.as_str() == DELETION => "in its deletion",
            Phase::Request | Phase::Controller => "at its controller",
            Phase::Queue => "in its queue",
            Phase::PodRequests => "at the admission of its pods",
            Phase::Scheduler => "at the scheduler",
            Phase::Node | Phase::Update => "on the node",
        };
        let since = sign.since.and_then(|seconds| {
            let is_live = self.objects.provenance == Provenance::Live;
            let ago = if is_live { format!(" ({} ago)", age(self.objects.now - seconds)) } else { String::new() };
            Some(format!(", since {}{ago}", jiff::Timestamp::from_second(seconds).ok()?))
        });
        let message = match sign.is_error() || predicted.is_some() {
            true => format!("stopped {stage} by {actor}{}", since.unwrap_or_default()),
            false => format!("waits {stage}{}", since.unwrap_or_default()),
        };
        Some(Finding::note(Id::Observed, message).by(actor.clone()))
    }

    fn findings(self) -> Vec<(Phase, Finding)> {
        let note = |message: String| (Phase::Node, Finding::note(Id::Observed, message).by("podfate"));
        let mut findings = Vec::from_iter(self.stop().map(|stop| (Phase::Node, stop)));
        let top = self.objects.top(self.story.subject);
        if !self.story.is_healthy() && !std::ptr::eq(top, self.story.subject) {
            findings.push(note(format!("it belongs to {}", ObjectKey::of(top))));
        }
        for sign in self.seen.iter().take(MOST_SIGNS) {
            let Sign { phase, finding, pods, decision, .. } = sign;
            if !self.predicted.iter().any(|predicted| sign.is_trouble() && accounts_for(predicted, sign)) {
                let is_own = self.story.subject["kind"] == "Pod" || pods.is_empty();
                let noun = if pods.len() == 1 { "pod" } else { "pods" };
                let which = if is_own { String::new() } else { format!(" ({noun} {})", some_of(pods)) };
                findings.push((*phase, Finding { message: finding.message.clone() + &which, ..finding.clone() }));
            } else if let Some(words) = decision.as_ref().filter(|words| !words.is_empty()) {
                findings.push(note(format!("the cluster said: {words}")));
            }
        }
        if let Some(more) = self.seen.len().checked_sub(MOST_SIGNS).filter(|more| *more > 0) {
            findings.push(note(format!("its pods show {} more", counted(more, "cause"))));
        }
        let is_named = |kind: &str| self.predicted.iter().any(|(_, it)| it.id == Id::KindHidden && it.actor == kind);
        let matters = |kind: &podfate_data::GroupKind| {
            !self.story.is_healthy()
                || *kind == POD && self.story.subject["kind"] != "Pod" && self.story.pods.is_empty()
        };
        for hidden in self.objects.hidden.iter().filter(|it| matters(&it.kind) && !is_named(&it.kind.kind)) {
            let message = format!("{} could not be read, and may show more", hidden.kind);
            findings.push((
                Phase::Node,
                Finding::gap(Id::KindHidden, message).by(hidden.kind.kind.clone()).help(&hidden.why),
            ));
        }
        findings.extend(self.predicted);
        findings
    }
}

/// A duration in kubectl's manner.
fn age(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ 0..120 => format!("{seconds}s"),
        seconds @ 120..7200 => format!("{}m", seconds / 60),
        seconds @ 7200..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
