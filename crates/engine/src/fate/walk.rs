//! From a manifest down through its controllers to its pods.

use podfate_data::{ObjectKey, Pointer, Value};

use super::landing::{self, Admitted};
use super::{Fate, Question, Verdict, frozen, install};
use crate::controller::{self, Child, Pods};
use crate::plugins::quota;
use crate::request::{Submission, Trace, introduced_by, submit, trace_back};
use crate::schedule::{Request, Wanted};
use crate::{Cluster, Finding, Id, Severity, User};

/// Custom rules could make a workload its own child.
const DEEPEST: usize = 4;

/// Whether a request would really be made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Real,
    /// An earlier refusal stops it.
    Blocked,
    /// No controller would ask for it now.
    Idle,
}

/// One request on the way, with those that led to it.
struct Level<'a> {
    sent: &'a Value,
    user: &'a User,
    trace: &'a Trace,
    standing: Standing,
    /// The request before it, and what its controller made of that.
    owner: Option<(&'a Level<'a>, &'a Child)>,
}

impl Level<'_> {
    fn depth(&self) -> usize {
        self.owner.map_or(0, |(owner, _)| owner.depth() + 1)
    }

    /// Restates a finding whose paths hold in the stored object for the manifest.
    fn lift_stored(&self, mut finding: Finding) -> Finding {
        if finding.introduced_by.is_none() && finding.place.object.is_none() && finding.severity != Severity::Note {
            finding.introduced_by = introduced_by(&finding.place.path, &self.trace.steps);
        }
        for path in finding.own_paths() {
            *path = trace_back(path, &self.trace.object, self.sent);
        }
        self.lift_sent(finding)
    }

    /// Restates a finding whose paths hold in the object as it was sent for the manifest.
    fn lift_sent(&self, mut finding: Finding) -> Finding {
        finding.behind_refusal |= self.standing == Standing::Blocked && finding.severity == Severity::Error;
        if self.standing == Standing::Idle {
            finding.soften();
        }
        let Some((owner, child)) = self.owner else { return finding };
        for path in finding.own_paths() {
            *path = child.place_in(&owner.trace.object, path);
        }
        owner.lift_stored(finding)
    }
}

struct Walk<'a> {
    cluster: &'a Cluster,
    fate: Fate,
    /// The replicas that the stored object has already.
    running: i64,
    /// Its pods, where a quota counts them.
    replaced: Option<Pods>,
    /// Those of them that end before the first new one is made.
    ended_first: Option<Pods>,
}

pub(super) fn follow(cluster: &Cluster, question: Question) -> Fate {
    let Question { object, old, user } = question;
    let recreates = cluster.settings().recreates;
    let mut trace = match recreates && object["kind"] != "Pod" {
        true => crate::request::stored(cluster, object, user),
        false => submit(cluster, Submission { old, authorize: !recreates, ..Submission::create(object, user) }),
    };
    if let Some(old) = old {
        frozen::blame_update(cluster, &mut trace, old);
    }
    let mut subject = ObjectKey::of(&trace.object);
    subject.name = [&object["metadata"]["name"], &object["metadata"]["generateName"]]
        .into_iter()
        .find(|name| !name.is_empty())
        .map(Value::text)
        .unwrap_or_default();
    let gvk = trace.gvk.clone();
    let (requests, findings, charges) = Default::default();
    let fate = Fate { gvk, subject, verdict: Verdict::Passes, requests, placement: None, findings, charges };
    let replaced =
        old.filter(|old| quota::are_in(cluster, old.namespace())).and_then(|old| controller::running(cluster, old));
    let ended_first =
        old.zip(replaced.as_ref()).and_then(|(old, pods)| controller::ended_first(&trace.object, old, pods));
    let mut walk =
        Walk { cluster, fate, running: old.map_or(0, |old| old["spec"]["replicas"].int()), replaced, ended_first };
    walk.visit(&Level { sent: object, user, trace: &trace, standing: Standing::Real, owner: None }, old, &[]);
    // What exists is counted in the quota's status, and a Helm hook ends before the next one starts.
    let exists = || old.map_or_else(|| cluster.has_already(&walk.fate.subject), |_| walk.replaced.is_none());
    if !walk.fate.charges.is_empty() && (exists() || object.annotations().has(install::HOOK)) {
        walk.fate.charges.clear();
    }
    walk.fate
}

impl Walk<'_> {
    /// `claims` are those that the same controller has just made.
    fn visit(&mut self, level: &Level, old: Option<&Value>, claims: &[Value]) {
        let trace = level.trace;
        self.book(level);
        if !trace.decoded {
            return;
        }
        let is_made = level.standing == Standing::Real && trace.refusal.is_none() && old.is_none();
        if is_made {
            self.charge(level);
        }
        if !trace.gvk.is("", "Pod") {
            self.descend(level, old);
        } else if is_made {
            self.follow_pod(level, claims);
        }
    }

    fn book(&mut self, level: &Level) {
        let trace = level.trace;
        // A template that is not valid makes a pod that is not valid, in the same ways.
        let echoes = level.standing != Standing::Real
            && self.fate.findings.iter().any(|finding| finding.id == Id::InvalidObject);
        let findings = trace.findings.iter().filter(|finding| !(echoes && finding.id == Id::InvalidObject));
        self.fate.findings.extend(findings.map(|finding| level.lift_sent(finding.clone())));
        if level.standing != Standing::Real {
            return;
        }
        if trace.surely_refused() {
            self.fate.conclude(Verdict::Denied);
        } else if trace.has_gap || trace.refusal.is_some() {
            self.fate.conclude(Verdict::Unknown);
        }
        self.fate.requests.push(trace.clone());
    }

    fn descend(&mut self, level: &Level, old: Option<&Value>) {
        let workload = &level.trace.object;
        if let Some(path) = controller::stray_template(self.cluster, workload) {
            self.report_stray_template(level, path);
        }
        if level.depth() >= DEEPEST {
            return;
        }
        let mut standing = level.standing;
        if level.trace.refusal.is_some() {
            standing = standing.max(Standing::Blocked);
        }
        let mut claims = Vec::new();
        for mut child in controller::children(self.cluster, workload, old) {
            self.introduce(level, &mut child);
            let after = self.ended_first.as_ref().filter(|_| child.object["kind"] == "Pod");
            let submission = Submission { after, ..Submission::create(&child.object, &child.user) };
            let trace =
                submit(self.cluster, Submission { authorize: false, uncertain: level.trace.uncertain, ..submission });
            let own = if child.idle.is_some() { Standing::Idle } else { standing };
            let next = Level {
                sent: &child.object,
                user: &child.user,
                trace: &trace,
                standing: own,
                owner: Some((level, &child)),
            };
            self.visit(&next, None, &claims);
            if trace.gvk.is("", "PersistentVolumeClaim") {
                standing = if trace.refusal.is_some() { standing.max(Standing::Blocked) } else { standing };
                claims.push(trace.object);
            }
        }
    }

    /// Says what is special about a child, before its request.
    fn introduce(&mut self, level: &Level, child: &mut Child) {
        let kind = &level.trace.gvk.kind;
        let mut findings = Vec::new();
        if let Some(idle) = &child.idle {
            let message =
                format!("the {kind} asks for no pod now, since {}; what would stop one is a warning", idle.why);
            findings.push(Finding::note(Id::NoPod, message).at(idle.path.clone(), ""));
        }
        if child.approximate {
            let message = format!("the pod is approximate: it is the {kind}'s template, to which its operator adds");
            findings.push(Finding::note(Id::PodApproximate, message));
            findings.extend(self.drop_unknown_fields(child));
        }
        self.fate.findings.extend(findings.into_iter().map(|finding| level.lift_stored(finding.by(kind.clone()))));
    }

    /// An operator reads the template into Go types, so the server never sees a field that they lack.
    fn drop_unknown_fields(&self, child: &mut Child) -> Vec<Finding> {
        let gvk = podfate_data::Gvk::of(&child.object);
        let Ok(decoded) = podfate_schema::decode(child.object.clone(), &gvk, self.cluster.release()) else {
            return Vec::new();
        };
        child.object = decoded.object;
        let warn = |field: podfate_schema::UnknownField| {
            let finding =
                Finding::warning(Id::UnknownField, format!("a pod has no field {}, so it is lost", field.path));
            Finding { help: field.suggestion, ..finding }.at(child.source.clone().join(&field.pointer), "unknown field")
        };
        decoded.unknown_fields.into_iter().map(warn).collect()
    }

    fn report_stray_template(&mut self, level: &Level, path: Pointer) {
        let kind = &level.trace.gvk.kind;
        let finding = if self.cluster.settings().assume_pass.iter().any(|name| name == kind) {
            Finding::note(Id::Assumed, format!("the pods of a {kind} run"))
        } else {
            self.fate.conclude(Verdict::Unknown);
            Finding::warning(
                Id::PodTemplateUnknown,
                format!("this {kind} seems to make pods, which podfate does not follow"),
            )
            .at(path, "")
            .help(format!(
                "Name its pod template under [[pod-templates]] in podfate.toml, or pass --assume-pass {kind}."
            ))
        };
        self.fate.findings.push(level.lift_stored(finding.by(kind.clone())));
    }

    /// The subject's running pods are left out, since the new ones replace them.
    fn land(&mut self, level: &Level, claims: &[Value]) -> Vec<Finding> {
        let child = level.owner.map(|(_, child)| child);
        let wanted = match child {
            Some(child) if !child.nodes.is_empty() => Wanted::OnEach(&child.nodes),
            _ => Wanted::Replicas(child.map_or(1, |child| child.count)),
        };
        let leave_out = [self.fate.subject.clone(), ObjectKey::of(&level.trace.object)];
        let pod = Admitted {
            submission: Submission { authorize: false, ..Submission::create(level.sent, level.user) },
            trace: level.trace,
            request: Request { pod: &level.trace.object, claims, wanted, leave_out: &leave_out },
        };
        let landing = landing::follow(self.cluster, pod);
        // Of several pods, the one that fares worst speaks for the subject.
        if self.fate.placement.is_none() || landing.verdict < self.fate.verdict {
            self.fate.placement = landing.placement;
        }
        self.fate.conclude(landing.verdict);
        landing.findings
    }

    /// What the admitted object and its copies take of quotas, less the replicas that are running.
    fn charge(&mut self, level: &Level) {
        let is_pod = level.trace.gvk.is("", "Pod");
        let replaced = self.replaced.as_ref().filter(|_| is_pod);
        let kept = if replaced.is_some() { 0 } else { self.running };
        let copies = level.owner.map_or(1, |(_, child)| child.count.saturating_sub(kept)).max(0);
        let charges = quota::charges(self.cluster, &level.trace.object, copies, replaced);
        if is_pod {
            self.fate.findings.extend(quota::shortfall(&charges).map(|finding| level.lift_stored(finding)));
        }
        self.fate.charges.extend(charges);
    }

    /// The rest of the way of a pod that is admitted.
    fn follow_pod(&mut self, level: &Level, claims: &[Value]) {
        let mut findings = frozen::fields_lost_on_create(level.trace);
        findings.extend(self.land(level, claims));
        if let Some(update) = frozen::rehearse(self.cluster, level.trace, level.user) {
            findings.extend(update.findings.iter().cloned());
            if update.surely_refused() {
                self.fate.conclude(Verdict::Frozen);
                self.fate.requests.push(update);
            }
        }
        self.fate.findings.extend(findings.into_iter().map(|finding| level.lift_stored(finding)));
    }
}
