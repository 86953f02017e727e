//! The plugin: a pod needs one SCC that allows all of it, and that its sender or its service account may use
//! (`computeSecurityContext`, sccadmission/admission.go).

use std::sync::Arc;

use podfate_admission::plugins::security_context::without_collector_fields;
use podfate_admission::stage::{Mutator, Notes, Outcome, Request, Stage, Stop, Validator};
use podfate_cluster::{NAMESPACE, User, key};
use podfate_data::go::Quoted;
use podfate_data::{Pointer, Value};
use podfate_finding::{Finding, Id};

use super::constraint::{Constraints, RESTRICTED};
use super::project::Project;
use super::provider::Attempt;
use super::refusal::Refusal;
use super::rights::{account, may_use};
use super::{REQUIRED_SCC, SCC};

pub(super) const ACTOR: &str = "SecurityContextConstraint";
/// The annotation that names the SCC under which a pod was admitted.
pub(super) const CHOSEN_SCC: &str = "openshift.io/scc";
/// The plugin is off in these, and wherever the label `openshift.io/run-level` is 0 or 1
/// (openshift-kube-apiserver/admission/namespaceconditions in openshift/kubernetes).
const EXEMPT: [&str; 6] = ["default", "kube-public", "kube-system", "openshift", "openshift-infra", "openshift-node"];

#[derive(Clone)]
pub(super) struct Plugin(pub(super) Arc<Constraints>);

/// When the plugin runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// Among the mutators of a new pod. Only then may an SCC fill in defaults.
    Create,
    /// Among the mutators of an update.
    Update,
    /// Among the validators.
    Validate,
}

/// A search for the SCC that admits a pod.
pub(super) struct Search<'a> {
    pub(super) constraints: &'a Constraints,
    pub(super) request: &'a Request<'a>,
    pub(super) sender: &'a User,
    pub(super) pod: &'a Value,
    pub(super) pass: Pass,
}

/// An SCC that does not admit the pod.
pub(super) enum Miss<'a> {
    /// The pod may not use it, or is not known to.
    Unusable { scc: &'a Value, is_sure: bool },
    /// It forbids something, or would change the pod when it may not.
    Failed(Attempt),
}

impl<'a> Search<'a> {
    pub(super) fn required(&self) -> Option<&'a str> {
        let name = self.pod.annotations()[REQUIRED_SCC].str();
        Some(name).filter(|name| !name.is_empty() && self.request.cluster.release().since(27))
    }

    pub(super) fn attempt(&self, scc: &Value, project: &Project) -> Attempt {
        Attempt::new(scc, project, self.pod, self.request.cluster.release())
    }

    pub(super) fn is_success(&self, attempt: &Attempt) -> bool {
        attempt.faults.is_empty() && (self.pass == Pass::Create || attempt.result == *self.pod)
    }

    /// The first SCC that admits the pod, with whether its account may use that; or else what each one lacks.
    pub(super) fn run(&self, project: &Project) -> Result<(Attempt, bool), Vec<Miss<'a>>> {
        let is_candidate = |scc: &&Value| self.required().is_none_or(|name| scc.name() == name);
        let mut candidates = Vec::from_iter(self.constraints.all.iter().filter(is_candidate));
        if self.pass == Pass::Validate {
            candidates.sort_by_key(|scc| self.pod.annotations()[CHOSEN_SCC] != scc.name());
        }
        let (account, mut misses) = (account(self.request, self.pod), Vec::new());
        for scc in candidates {
            let own = may_use(self.request, &account, scc);
            let senders = if own == Some(true) { own } else { may_use(self.request, self.sender, scc) };
            if senders != Some(true) {
                misses.push(Miss::Unusable { scc, is_sure: own.and(senders).is_some() });
                continue;
            }
            match self.attempt(scc, project) {
                attempt if self.is_success(&attempt) => return Ok((attempt, own == Some(true))),
                attempt => misses.push(Miss::Failed(attempt)),
            }
        }
        Err(misses)
    }

    /// As [`Search::run`], in the request's project. `None` if the user has vouched for what is not known.
    fn decide(&self, notes: &mut Notes) -> Outcome<Option<(Attempt, bool)>> {
        let Search { request, pod, .. } = *self;
        if self.constraints.assumes_stock {
            notes.assume(key(&SCC, "", RESTRICTED), format!("the SCC {RESTRICTED} exists, as OpenShift installs it"));
        }
        if let Some(name) = self.required().filter(|name| !self.constraints.all.iter().any(|scc| scc.name() == *name)) {
            return missing(self, name, notes).map(|()| None);
        }
        let project = Project::of(request.cluster, &request.namespace).map_err(|unusable| {
            let finding = Finding::error(Id::Scc, format!("{}, so the namespace takes no pod", unusable.fact))
                .placed(*unusable.place)
                .help("Remove the namespace's openshift.io/sa.scc annotations, and OpenShift allocates them all.");
            Stop::refused(request.forbidden(pod, unusable.words), [finding])
        })?;
        if !project.is_allocated {
            let message =
                format!("Namespace {} shows no ranges, so the ids that it gives are stand-ins", request.namespace);
            notes.add(Finding::note(Id::NotChecked, message));
        }
        let misses = match self.run(&project) {
            Ok(found) => return Ok(Some(found)),
            Err(misses) => misses,
        };
        if project.is_allocated {
            return Refusal { search: self, project: &project, misses }.stop(notes).map(|()| None);
        }
        let project = Project::kindest_to(pod);
        match self.run(&project) {
            Err(misses) => Refusal { search: self, project: &project, misses }.stop(notes).map(|()| None),
            Ok((attempt, _)) => {
                let (namespace, name) = (&request.namespace, attempt.scc.name());
                let message = format!(
                    "SCC {name} admits the pod only if its fixed ids are those that Namespace {namespace} gets"
                );
                let help = "Give the namespace with its openshift.io/sa.scc annotations, or leave the ids unset.";
                Err(Stop::unknown(
                    Finding::gap(Id::PolicyNotEvaluated, message).at("/spec/securityContext", "").help(help),
                ))
            }
        }
    }
}

/// The pod requires an SCC that is not there.
fn missing(search: &Search, name: &str, notes: &mut Notes) -> Outcome {
    let path = Pointer::new("/metadata/annotations").key(REQUIRED_SCC);
    if !search.constraints.is_complete {
        let gap = Finding::gap(Id::PolicyNotEvaluated, format!("the pod requires the SCC {name}, which was not given"));
        notes.add(gap.at(path, "").help("Put the cluster's SCCs in --cluster."));
        return Ok(());
    }
    let quoted = Quoted(name);
    let why = format!(
        "failed to retrieve the required SCC {quoted}: securitycontextconstraints.security.openshift.io {quoted} not found"
    );
    let finding = Finding::error(Id::Scc, format!("the pod requires the SCC {name}, which does not exist"))
        .at(path, "")
        .help("Create it, name another, or remove the annotation.");
    Err(Stop::refused(search.request.forbidden(search.pod, why), [finding]))
}

pub(super) fn is_exempt(request: &Request) -> bool {
    let namespace = request.cluster.get(&NAMESPACE, "", &request.namespace).present().unwrap_or_default();
    EXEMPT.contains(&request.namespace.as_str())
        || ["0", "1"].contains(&namespace.labels()["openshift.io/run-level"].str())
}

pub(super) fn is_for_windows(pod: &Value) -> bool {
    pod["spec"]["os"]["name"] == "windows"
}

/// What the garbage collector and the network's controller change needs no SCC.
fn without_bookkeeping(pod: &Value) -> Value {
    let mut pod = without_collector_fields(pod);
    pod.entry("metadata").entry("annotations").make_map().remove("k8s.ovn.org/pod-networks");
    pod
}

impl Plugin {
    fn search<'a>(&'a self, request: &'a Request, pod: &'a Value, pass: Pass) -> Search<'a> {
        Search { constraints: &self.0, request, sender: request.user, pod, pass }
    }
}

impl Stage for Plugin {
    fn actor(&self) -> &str {
        ACTOR
    }

    fn applies(&self, request: &Request, pod: &Value, notes: &mut Notes) -> Outcome<bool> {
        if !request.is("", "Pod") || is_for_windows(pod) {
            return Ok(false);
        }
        if is_exempt(request) {
            let message = format!("OpenShift applies no SCC in the namespace {}", request.namespace);
            notes.add(Finding::note(Id::Scc, message));
            return Ok(false);
        }
        Ok(request.old.is_none_or(|old| without_bookkeeping(old) != without_bookkeeping(pod)))
    }
}

impl Mutator for Plugin {
    fn mutate(&self, request: &Request, pod: &mut Value, notes: &mut Notes) -> Outcome {
        let release = request.cluster.release();
        let is_changed = |old: &Value| old.annotations()[REQUIRED_SCC].str() != pod.annotations()[REQUIRED_SCC].str();
        if release.since(27) && request.old.is_some_and(is_changed) {
            let why = format!("invalid change of required security context constraint annotation: {REQUIRED_SCC}");
            let finding = Finding::error(Id::Scc, "a stored pod cannot change the SCC that it requires")
                .at(Pointer::new("/metadata/annotations").key(REQUIRED_SCC), "")
                .help("Delete the pod and create it again.");
            return Err(Stop::refused(request.forbidden(pod, why), [finding]));
        }
        let pass = if request.old.is_some() { Pass::Update } else { Pass::Create };
        let Some((attempt, is_accounts)) = self.search(request, pod, pass).decide(notes)? else { return Ok(()) };
        *pod = attempt.result;
        let annotations = pod.entry("metadata").entry("annotations");
        annotations.set(CHOSEN_SCC, attempt.scc.name());
        if release.since(33) {
            let subject = if is_accounts { "serviceaccount" } else { "user" };
            annotations.set("security.openshift.io/validated-scc-subject-type", subject);
        }
        Ok(())
    }
}

impl Validator for Plugin {
    /// After the other mutators, an SCC must admit the pod as it is.
    fn validate(&self, request: &Request, pod: &Value, notes: &mut Notes) -> Outcome {
        // A pod without the annotation was refused, or not judged, among the mutators.
        let (search, chosen) = (self.search(request, pod, Pass::Validate), pod.annotations()[CHOSEN_SCC].str());
        if chosen.is_empty() {
            return Search { pass: Pass::Create, ..search }.decide(notes).map(drop);
        }
        if let Some(required) = search.required().filter(|required| *required != chosen) {
            let why = format!("required scc/{required} does not match the suggested scc/{chosen}");
            let finding = Finding::error(Id::Scc, format!("the pod requires the SCC {required}, but has {chosen}"))
                .at(Pointer::new("/metadata/annotations").key(CHOSEN_SCC), "")
                .help("Leave this annotation to OpenShift.");
            return Err(Stop::refused(request.forbidden(pod, why), [finding]));
        }
        if let Some((attempt, is_accounts)) = search.decide(notes)? {
            let (name, sender) = (attempt.scc.name(), &request.user.name);
            notes.add(Finding::note(
                Id::Scc,
                match is_accounts {
                    true => format!("the pod runs under the SCC {name}"),
                    false => {
                        format!("the pod runs under the SCC {name} only because its sender, {sender}, may use that")
                    }
                },
            ));
        }
        Ok(())
    }
}
