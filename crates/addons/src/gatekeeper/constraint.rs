//! A constraint: its parameters, its match and its actions (`ScopedActionForEP`, pkg/util/enforcement_action.go).

use std::sync::Arc;

use podfate_cluster::Defect;
use podfate_data::{Pointer, Value, map};
use podfate_finding::Place;

use super::review::TemplateInput;
use super::scope::{Candidate, NamespaceMissing, Scope};
use super::template::{Silence, Template};
use super::{Review, Trouble, Unevaluated, Violation, schema};

/// An enforcement action.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action {
    /// The request is refused.
    Deny,
    /// The client gets a warning.
    Warn,
    /// It is only recorded.
    DryRun,
}

/// An enforcement point. A `scoped` constraint has its own actions for each.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Point {
    /// The validating webhook.
    Webhook,
    /// A test suite.
    Suite,
}

pub(super) struct Constraint {
    /// With its defaults.
    pub object: Value,
    pub parameters: Value,
    pub template: Option<Arc<Template>>,
    pub scope: Scope,
    pub in_webhook: Vec<Action>,
    /// At `vap.k8s.io`, the enforcement point of the generated ValidatingAdmissionPolicy.
    pub in_policy: Vec<Action>,
    pub in_suite: Vec<Action>,
}

impl Action {
    pub(super) fn at(owner: &Value, path: Pointer) -> Result<Action, Defect> {
        match path.find(owner).map_or("", Value::str) {
            "deny" => Ok(Action::Deny),
            "warn" => Ok(Action::Warn),
            "dryrun" => Ok(Action::DryRun),
            other => Err(Defect::new(owner, path, format!("the action {other:?} is none of deny, warn and dryrun"))),
        }
    }
}

impl Constraint {
    pub fn new(given: &Value, template: Option<Arc<Template>>) -> Result<Constraint, Defect> {
        let fields = map! {
            "enforcementAction" => schema::anything(),
            "match" => schema::anything(),
            "parameters" => template.as_ref().map_or_else(schema::anything, |template| template.parameter_schema()),
            "scopedEnforcementActions" => schema::anything(),
        };
        let mut object = given.clone();
        let spec = object.entry("spec");
        *spec = schema::conform(given, spec.clone(), schema::object_of(fields))?;
        if spec["enforcementAction"].is_empty() {
            spec.set("enforcementAction", "deny");
        }
        Ok(Constraint {
            parameters: spec.get("parameters").filter(|given| !given.is_null()).cloned().unwrap_or_else(|| map! {}),
            scope: Scope::new(&object)?,
            in_webhook: actions(&object, "validation.gatekeeper.sh")?,
            in_policy: actions(&object, "vap.k8s.io")?,
            in_suite: actions(&object, "gator.gatekeeper.sh")?,
            template,
            object,
        })
    }

    /// `None` when the constraint does not apply. `satisfied_by` is a request that is known not to violate it.
    pub fn evaluate(
        &self,
        input: &TemplateInput,
        point: Point,
        satisfied_by: Option<&Value>,
    ) -> Option<Result<Vec<Violation>, Trouble>> {
        let review = input.review;
        let actions = if point == Point::Webhook { &self.in_webhook } else { &self.in_suite };
        let is_skipped = |template: &Arc<Template>| point == Point::Webhook && !template.is_for(review.operation());
        if actions.is_empty() || self.template.as_ref().is_some_and(is_skipped) {
            return None;
        }
        let messages = match (self.matches(review), &self.template) {
            (Ok(false), _) => return None,
            (Ok(true), Some(template)) => match template.review_reads().zip(satisfied_by) {
                Some((reads, earlier)) if reads.confuses(earlier, &review.request) => Ok(Vec::new()),
                _ => template.evaluate(self, input),
            },
            (Ok(true), None) => Err(Silence::Unknown(
                "its ConstraintTemplate was not given".into(),
                Place::of(&self.object, "/kind", ""),
            )),
            (Err(NamespaceMissing), _) => Ok(vec![(unmatchable(review.request["object"].name()), None)]),
        };
        let violation =
            |(message, field)| Violation { constraint: self.object.clone(), actions: actions.clone(), message, field };
        Some(match messages {
            Ok(messages) => Ok(messages.into_iter().map(violation).collect()),
            Err(Silence::Failed(message)) => Err(Trouble::Failed(self.object.clone(), message)),
            Err(Silence::Unknown(why, place)) => {
                let decides = actions.contains(&Action::Deny);
                Err(Trouble::Unknown(Box::new(Unevaluated { policy: self.object.clone(), decides, why, place })))
            }
        })
    }

    fn matches(&self, review: &Review) -> Result<bool, NamespaceMissing> {
        let holds = |field| {
            let object = &review.request[field];
            let candidate = Candidate { object, namespace: &review.namespace, is_generated: review.is_generated };
            Ok(!object.is_null() && self.scope.holds(candidate)?)
        };
        Ok(holds("object")? || holds("oldObject")?)
    }
}

fn unmatchable(name: &str) -> String {
    let why = NamespaceMissing::MESSAGE;
    format!(
        "unable to match constraints: error matching the requested object: {name} :failed to run Match criteria: {why}"
    )
}

fn actions(constraint: &Value, point: &str) -> Result<Vec<Action>, Defect> {
    if constraint["spec"]["enforcementAction"] != "scoped" {
        return Ok(vec![Action::at(constraint, "/spec/enforcementAction".into())?]);
    }
    let at = Pointer::new("/spec/scopedEnforcementActions");
    let entries = constraint["spec"]["scopedEnforcementActions"].as_list();
    let entries = entries.ok_or_else(|| Defect::new(constraint, at.clone(), "scopedEnforcementActions is required"))?;
    let mut actions = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let action = Action::at(constraint, at.clone().index(index).key("action"))?;
        let is_here =
            entry["enforcementPoints"].items().iter().any(|named| named["name"] == point || named["name"] == "*");
        if is_here && !actions.contains(&action) {
            actions.push(action);
        }
    }
    Ok(actions)
}
