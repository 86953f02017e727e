//! Fixes a refusal by a webhook or policy by trial, since it names no remedy: tries the usual demands, and then undoes
//! whatever was not needed.

use podfate_data::{Pointer, Value, map};
use podfate_finding::{Finding, Id};

use super::Search;
use super::draft::{Draft, split};
use crate::fate::Fate;

/// One small change.
#[derive(Clone)]
enum Step {
    State { container: Pointer, side: &'static str, resource: &'static str },
    Set(Pointer, Value),
    Remove(Pointer),
}

/// A usual demand: the condition that violates it, in words, and the steps that meet it.
struct Demand {
    whenever: &'static str,
    /// Whether it is tried only with `--unsafe`.
    is_risky: bool,
    steps: Vec<Step>,
}

impl Search<'_> {
    /// The smallest change that lifts the first refusal by a webhook or policy.
    pub(super) fn experiment(&mut self, draft: &Draft, fate: &Fate) -> Option<(Draft, Fate)> {
        let is_opaque = |id| {
            matches!(
                id,
                Id::WebhookDenied | Id::WebhookDeniedSilently | Id::Gatekeeper | Id::Kyverno | Id::AdmissionPolicy
            )
        };
        let refusal = fate.findings.iter().find(|finding| finding.is_blocker() && is_opaque(finding.id))?;
        let mut demands = demands(draft);
        demands.retain(|demand| !demand.steps.is_empty() && (!demand.is_risky || self.options.allow_unsafe));
        let steps_of = |demands: &[Demand]| -> Vec<(&'static str, Step)> {
            demands.iter().flat_map(|demand| demand.steps.iter().map(|step| (demand.whenever, step.clone()))).collect()
        };
        let each_then_all = demands.chunks(1).chain((demands.len() > 1).then_some(&demands[..]));
        let budget = self.options.budget;
        let Some((mut steps, mut found)) =
            each_then_all.map(steps_of).find_map(|steps| Some((steps.clone(), self.attempt(draft, refusal, &steps)?)))
        else {
            let tried = budget - self.options.budget;
            self.learned
                .extend((tried > 0).then(|| format!("{} accepted none of {tried} usual changes", refusal.actor)));
            return None;
        };
        let whole_demands = demands.iter().filter(|_| demands.len() > 1).map(|demand| demand.whenever);
        for whenever in whole_demands {
            let fewer: Vec<_> = steps.iter().filter(|(own, _)| *own != whenever).cloned().collect();
            if let Some(result) = (fewer.len() < steps.len()).then(|| self.attempt(draft, refusal, &fewer)).flatten() {
                (steps, found) = (fewer, result);
            }
        }
        for index in (0..steps.len()).rev() {
            let fewer = [&steps[..index], &steps[index + 1..]].concat();
            if let Some(result) = self.attempt(draft, refusal, &fewer) {
                (steps, found) = (fewer, result);
            }
        }
        let mut conditions: Vec<_> = steps.iter().map(|(whenever, _)| *whenever).collect();
        conditions.dedup();
        let runs = budget - self.options.budget;
        self.learned.push(format!(
            "{}: refused whenever {} ({runs} dry runs)",
            refusal.actor,
            conditions.join(", or ")
        ));
        Some(found)
    }

    /// The draft with `steps`, if the webhook or policy that refused now accepts it.
    fn attempt(&mut self, draft: &Draft, refusal: &Finding, steps: &[(&str, Step)]) -> Option<(Draft, Fate)> {
        let (mut draft, why) = (draft.clone(), format!("which {} then accepts", refusal.actor));
        for (_, step) in steps {
            match step {
                Step::State { container, side, resource } => draft.guess(container, side, resource, &why),
                Step::Set(path, value) => draft.set(path, value, &why),
                Step::Remove(path) => draft.remove(path, &why),
            }
        }
        let fate = Some(&draft).filter(|_| !steps.is_empty()).and_then(|draft| self.try_out(draft))?;
        let stands = |finding: &Finding| {
            let is_gap = matches!(finding.id, Id::WebhookNotEvaluated | Id::PolicyNotEvaluated);
            finding.actor == refusal.actor && (finding.is_blocker() || is_gap)
                || finding.is_blocker() && finding.id == Id::InvalidObject
        };
        (!fate.findings.iter().any(stands)).then_some((draft, fate))
    }
}

fn demands(draft: &Draft) -> Vec<Demand> {
    let specs = draft.specs();
    let containers: Vec<_> = specs.iter().flat_map(|spec| draft.containers(spec)).collect();
    let state = |side: &'static str| {
        let steps =
            containers.iter().flat_map(|container| ["cpu", "memory"].map(|resource| (container.clone(), resource)));
        let missing = steps.filter(|(container, resource)| !draft.get(container)["resources"][side].has(resource));
        missing.map(|(container, resource)| Step::State { container, side, resource }).collect()
    };
    let places = |holders: &[Pointer], field: &str| {
        holders.iter().map(|holder| holder.clone().join(&field.into())).collect::<Vec<_>>()
    };
    let set = |holders: &[Pointer], field: &str, value: Value| {
        let differing = places(holders, field).into_iter().filter(|path| *draft.get(path) != value);
        differing.map(|path| Step::Set(path, value.clone())).collect::<Vec<_>>()
    };
    let remove = |holders: &[Pointer], fields: &[&str]| {
        let present = fields
            .iter()
            .flat_map(|field| places(holders, field))
            .filter(|path| !draft.get(path).is_empty() && !draft.get(path).is_false());
        present.map(Step::Remove).collect::<Vec<_>>()
    };
    let templates: Vec<_> = specs.iter().filter_map(|spec| Some(split(spec)?.0)).collect();
    let name = draft.object.name();
    let labels = ["app", "app.kubernetes.io~1name"]
        .iter()
        .flat_map(|key| places(&templates, &format!("/metadata/labels/{key}")));
    let labels = labels.filter(|path| draft.get(path).is_null()).map(|path| Step::Set(path, name.into())).collect();
    let always = |whenever, steps| Demand { whenever, is_risky: false, steps };
    let risky = |whenever, steps| Demand { whenever, is_risky: true, steps };
    vec![
        always("a container has no resource request", state("requests")),
        // Without `--unsafe` this only finds out which limits to ask the author for.
        always("a container has no resource limit", state("limits")),
        risky("the pod has no app label", labels),
        risky("a container is privileged", remove(&containers, &["/securityContext/privileged"])),
        risky("the pod shares a namespace with its node", remove(&specs, &["/hostPID", "/hostIPC", "/hostNetwork"])),
        risky("a container adds capabilities", remove(&containers, &["/securityContext/capabilities/add"])),
        risky("the pod may run as root", set(&specs, "/securityContext/runAsNonRoot", true.into())),
        risky(
            "a container may gain privileges",
            set(&containers, "/securityContext/allowPrivilegeEscalation", false.into()),
        ),
        risky(
            "a container keeps its capabilities",
            set(&containers, "/securityContext/capabilities/drop", vec![Value::from("ALL")].into()),
        ),
        risky(
            "the pod has no seccomp profile",
            set(&specs, "/securityContext/seccompProfile", map! { "type" => "RuntimeDefault" }),
        ),
        risky(
            "a container's root file system is writable",
            set(&containers, "/securityContext/readOnlyRootFilesystem", true.into()),
        ),
        risky("the pod mounts its account's token", set(&specs, "/automountServiceAccountToken", false.into())),
    ]
}
