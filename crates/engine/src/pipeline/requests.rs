//! The API requests that a manifest leads to: the user's own, and those of the controllers below it.

use podfate_admission::Submission;
use podfate_admission::request::{Author, Trace, introduced_by, stored, submit};
use podfate_cluster::{PodSet, User, trace_back};
use podfate_data::{Gvk, ObjectKey, Selector, Value};
use podfate_finding::{Finding, Id, Phase, Severity};
use podfate_workload::{Child, Reconciled};

use super::queue::Queued;
use super::update;
use crate::engine::Engine;
use crate::fate::{Fate, Question};

/// How many controllers may stand between a manifest and its pods.
const DEEPEST: usize = 6;

/// Whether a request would really be made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Real,
    /// An earlier refusal stops it.
    Blocked,
    /// No controller would ask for it now.
    Idle,
}

/// One request. It stands for all the copies that its controller asks for.
pub(super) struct Level {
    pub(super) trace: Trace,
    pub(super) standing: Standing,
    /// The index of its owner's request, and what the owner's controller creates.
    pub(super) owner: Option<(usize, Child)>,
    /// Findings of the object's own controller. Their paths refer to the stored object.
    remarks: Vec<Finding>,
}

/// Every request, each before those that it leads to.
pub(super) struct Requests<'a> {
    pub(super) engine: &'a Engine,
    pub(super) question: Question<'a>,
    pub(super) subject: ObjectKey,
    pub(super) levels: Vec<Level>,
    /// A selector for the subject's pods, if their `ownerReferences` name another object.
    pub(super) pod_labels: Option<Selector>,
    /// The stage whose pods are being counted, as in [`Child::stages`].
    pub(super) stage: Option<usize>,
    pub(super) queued: Queued,
}

impl Level {
    pub(super) fn is_pod(&self) -> bool {
        self.trace.gvk.is("", "Pod")
    }

    pub(super) fn child(&self) -> Option<&Child> {
        self.owner.as_ref().map(|(_, child)| child)
    }

    /// Whether the request is made, and nothing refuses it.
    pub(super) fn is_admitted(&self) -> bool {
        self.standing == Standing::Real && self.trace.refusal.is_none()
    }

    pub(super) fn phase(&self) -> Phase {
        match self.owner {
            None => Phase::Request,
            Some(_) if self.is_pod() => Phase::PodRequests,
            Some(_) => Phase::Controller,
        }
    }
}

impl<'a> Requests<'a> {
    /// Starts from the user's own request, which was not `sent` if the object is taken as it is stored.
    pub(super) fn start(engine: &'a Engine, question: Question<'a>, sent: Option<Trace>) -> Requests<'a> {
        let Question { object, old, user } = question;
        let mut trace = sent.unwrap_or_else(|| stored(engine, object, user));
        if let Some(old) = old {
            update::blame(engine, &mut trace, old);
        }
        let mut names = ["name", "generateName"].into_iter().map(|field| object["metadata"][field].text());
        let subject =
            ObjectKey { name: names.find(|name| !name.is_empty()).unwrap_or_default(), ..ObjectKey::of(&trace.object) };
        let levels = vec![Level { trace, standing: Standing::Real, owner: None, remarks: Vec::new() }];
        Requests { engine, question, subject, levels, pod_labels: None, stage: None, queued: Queued::default() }
    }

    /// The user's own request.
    pub(super) fn own(&self) -> &Level {
        &self.levels[0]
    }

    /// Makes the controllers' requests. Pods are admitted as if those in `ended_first` were gone.
    pub(super) fn follow_controllers(&mut self, ended_first: &[PodSet]) {
        self.descend(0, 0, ended_first);
        self.admit_pods();
    }

    fn descend(&mut self, owner: usize, depth: usize, ended_first: &[PodSet]) {
        self.resume(owner);
        let (engine, level) = (self.engine, &mut self.levels[owner]);
        if !level.trace.decoded || level.is_pod() || level.child().is_some_and(|child| child.is_leaf) {
            return;
        }
        let old = self.question.old.filter(|_| owner == 0);
        let Reconciled { mut children, findings, pod_labels, .. } = engine.reconcile(&level.trace.object, old);
        // An operator's complaint about a field adds nothing to its webhook's refusal of that field.
        let is_refused = |own: &Finding| level.trace.findings.iter().any(|it| it.is_blocker() && it.place == own.place);
        level.remarks = findings.into_iter().filter(|it| it.id != Id::OperatorRefuses || !is_refused(it)).collect();
        if depth == DEEPEST && !std::mem::take(&mut children).is_empty() {
            level
                .remarks
                .push(Finding::gap(Id::PodTemplateUnknown, format!("more than {DEEPEST} controllers lie on the way")));
        }
        self.pod_labels = self.pod_labels.take().or(pod_labels);
        let (mut standing, uncertain, object) = (level.standing, level.trace.uncertain, level.trace.object.clone());
        let mut is_blocked =
            level.trace.refusal.is_some() || level.remarks.iter().any(|it| it.severity == Severity::Error);
        // An operator's Job with a single pod, such as a launcher, cannot wait for the workload's other pods to end.
        let sole = level
            .child()
            .filter(|job| job.is_of_operator && job.count == 1 && object["spec"]["completions"].int() <= 1);
        let sole = sole.filter(|_| level.trace.gvk.is("batch", "Job")).map(|job| job.min_available);
        let owners = &self.objects_from(owner);
        for mut child in children {
            standing = standing.max(if is_blocked { Standing::Blocked } else { Standing::Real });
            self.levels[owner].remarks.extend(introduce(engine, &object, &mut child));
            let after = if child.object["kind"] == "Pod" { ended_first } else { &[] };
            child.min_available = sole.filter(|_| child.count == 1).unwrap_or(child.min_available);
            let shared = &self.shared();
            let submission = Submission {
                after,
                shared,
                owners,
                old: child.old.as_ref(),
                // A real server is only asked about a controller's creates.
                is_rehearsal: child.old.is_some(),
                authorize: child.needs_permission,
                uncertain,
                ..Submission::create(&child.object, &child.user)
            };
            let trace = submit(engine, submission);
            // The StatefulSet controller creates no pod whose claim was refused.
            is_blocked |= (child.is_leaf || trace.gvk.is("", "PersistentVolumeClaim")) && trace.refusal.is_some();
            self.levels[owner].remarks.extend(changed_template(&child, &trace));
            let standing = if child.idle.is_some() { Standing::Idle } else { standing };
            self.levels.push(Level { trace, standing, owner: Some((owner, child)), remarks: Vec::new() });
            self.descend(self.levels.len() - 1, depth + 1, ended_first);
        }
    }

    /// Reports as much of the fate as the requests decide.
    pub(super) fn report(&self, fate: &mut Fate) {
        for level in &self.levels {
            // An invalid template yields an invalid pod; report those errors once.
            let echoes = level.standing != Standing::Real && fate.findings.iter().any(|it| it.id == Id::InvalidObject);
            for finding in level.trace.findings.iter().filter(|it| !(echoes && it.id == Id::InvalidObject)) {
                fate.report(level.phase(), self.lift_sent(level, finding.clone()));
            }
            let by_kind = |finding: &Finding| match finding.actor.is_empty() {
                true => finding.clone().by(level.trace.gvk.kind.clone()),
                false => finding.clone(),
            };
            self.report_all(fate, Phase::Controller, level, level.remarks.iter().map(by_kind));
        }
        for phase in [Phase::Request, Phase::Controller, Phase::PodRequests] {
            let mut made =
                self.levels.iter().filter(|level| level.phase() == phase && level.standing != Standing::Idle);
            if made.all(Level::is_admitted) {
                fate.prove(phase);
            }
        }
    }

    /// Reports findings whose paths refer to the stored object of `level`, after applying `--assume-pass`.
    pub(super) fn report_all(
        &self,
        fate: &mut Fate,
        phase: Phase,
        level: &Level,
        findings: impl IntoIterator<Item = Finding>,
    ) {
        for finding in findings {
            fate.report(phase, self.lift_stored(level, self.engine.assume_pass().apply(finding)));
        }
    }

    /// The object of `level` as it was sent, and who sent it.
    pub(super) fn sent<'s>(&'s self, level: &'s Level) -> (&'s Value, &'s User) {
        level.child().map_or((self.question.object, self.question.user), |child| (&child.object, &child.user))
    }

    /// The requests that create a pod, or leave one waiting for a node, each with its position.
    pub(super) fn pods(&self) -> impl Iterator<Item = (usize, &Level)> {
        let waits = |old: &Value| old["status"]["phase"] == "Pending" && old["spec"]["nodeName"].is_empty();
        let is_unplaced = self.question.old.is_none_or(|old| waits(old) && self.own().trace.answered);
        let pods =
            self.levels.iter().enumerate().filter(|(_, level)| level.is_pod() && level.standing != Standing::Idle);
        pods.filter(move |(position, level)| {
            (level.owner.is_some() || is_unplaced) && self.is_in_stage(level) && !self.is_held(*position)
        })
    }

    /// The owners of the object of `level`, if an operator is on the way. They show that it may hold stand-ins.
    pub(super) fn operated_by(&self, level: &Level) -> Vec<Value> {
        let is_operated = self.levels.get(1).and_then(Level::child).is_some_and(|child| child.is_of_operator);
        let owner = level.owner.as_ref().filter(|_| is_operated);
        owner.map(|(owner, _)| self.objects_from(*owner)).unwrap_or_default()
    }

    /// The objects that operators create for the workload's pods to share.
    pub(super) fn shared(&self) -> Vec<Value> {
        let is_shared = |level: &&Level| {
            let kinds = ["ConfigMap", "PersistentVolumeClaim", "Secret", "ServiceAccount"];
            level.child().is_some_and(|child| child.is_of_operator) && kinds.iter().any(|it| level.trace.gvk.is("", it))
        };
        self.levels.iter().filter(is_shared).map(|level| level.trace.object.clone()).collect()
    }

    /// Whether the object of `level` runs in the current stage.
    pub(super) fn is_in_stage(&self, level: &Level) -> bool {
        let Some((stage, (owner, child))) = self.stage.zip(level.owner.as_ref()) else { return true };
        (child.stages.is_empty() || child.stages.contains(&stage)) && self.is_in_stage(&self.levels[*owner])
    }

    /// The requests that would really be made.
    pub(super) fn into_traces(mut self) -> impl Iterator<Item = Trace> {
        self.restore_stored();
        self.levels.into_iter().filter(|level| level.standing == Standing::Real).map(|level| level.trace)
    }

    /// Maps a finding's paths from the stored object of `level` to the manifest.
    fn lift_stored(&self, level: &Level, mut finding: Finding) -> Finding {
        if finding.introduced_by.is_none() && finding.place.object.is_none() && finding.severity != Severity::Note {
            finding.introduced_by = introduced_by(&finding.place.path, &level.trace.steps);
        }
        for path in finding.own_paths() {
            *path = trace_back(path, &level.trace.object, self.sent(level).0);
        }
        self.lift_sent(level, finding)
    }

    /// Maps a finding's paths from the object that `level` sent to the manifest.
    fn lift_sent(&self, level: &Level, mut finding: Finding) -> Finding {
        finding.behind_refusal |= level.standing == Standing::Blocked && finding.severity == Severity::Error;
        if level.standing == Standing::Idle {
            finding.disarm();
        }
        let Some((owner, child)) = &level.owner else { return finding };
        if child.is_conditional {
            finding.doubt();
        }
        let owner = &self.levels[*owner];
        let places = std::iter::once(&mut finding.place).chain(&mut finding.related);
        places.filter(|place| place.object.is_none()).for_each(|place| child.trace(&owner.trace.object, place));
        self.lift_stored(owner, finding)
    }
}

/// The user's own request; `None` for an object that is taken as it is stored.
pub(super) fn own_submission<'a>(
    engine: &Engine,
    Question { object, old, user }: Question<'a>,
) -> Option<Submission<'a>> {
    let recreates = engine.settings().recreates;
    (!recreates || object["kind"] == "Pod").then(|| Submission {
        old,
        authorize: !recreates,
        ..Submission::create(object, user)
    })
}

/// Notes that a child of `owner` is idle, and drops the unknown fields of an operator's.
fn introduce(engine: &Engine, owner: &Value, child: &mut Child) -> Vec<Finding> {
    let (kind, mut findings) = (owner["kind"].str(), Vec::new());
    if let Some(idle) = &child.idle {
        let message = format!("the {kind} asks for no pod now, since {}; what would stop one is a warning", idle.why);
        findings.push(Finding::note(Id::NoPod, message).at(idle.path.clone(), ""));
    }
    if !child.is_of_operator {
        return findings;
    }
    // An operator reads the template into Go types, so the server never sees a field that they lack.
    let gvk = Gvk::of(&child.object);
    let decoded = match engine.custom(&gvk) {
        // The definition prunes the fields that it lacks, and only kubectl asks to be refused for them.
        Some(custom) => custom.decode(child.object.clone()),
        None => podfate_schema::decode(child.object.clone(), &gvk, engine.release()),
    };
    let Ok(decoded) = decoded else { return findings };
    findings.extend(decoded.unknown_fields.into_iter().map(|field| {
        let message = format!("a {} has no field {}, so it is lost", gvk.kind.to_lowercase(), field.path);
        let finding = Finding { help: field.suggestion, ..Finding::warning(Id::UnknownField, message) };
        let mut finding = finding.at(field.pointer, "unknown field");
        child.trace(owner, &mut finding.place);
        finding
    }));
    child.object = decoded.object;
    findings
}

/// The gap for a child whose pods were made from its template as it was sent, if a policy or webhook changes the spec
/// there.
fn changed_template(child: &Child, trace: &Trace) -> Option<Finding> {
    let spec = |object: &Value| {
        (if object["kind"] == "Revision" { object } else { &object["spec"]["template"] })["spec"].clone()
    };
    let mut steps = trace.steps.iter().filter(|step| child.is_leaf && matches!(step.author, Author::Extension));
    let step = steps.find(|step| spec(&step.before) != spec(&step.after))?;
    let (actor, kind) = (&step.actor, &trace.gvk.kind);
    let message = format!(
        "{actor} changes the template of the {kind} {}, and podfate judged the pods without that",
        trace.object.name()
    );
    let help = format!("If the change cannot stop them, pass --assume-pass {actor}.");
    Some(Finding::gap(Id::PodTemplateUnknown, message).by(actor.clone()).at(child.source.clone(), "").help(help))
}
