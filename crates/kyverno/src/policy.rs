//! A compiled ClusterPolicy or Policy (`validate` and `mutate`, pkg/engine).

use podfate_cluster::Defect;
use podfate_data::{Pointer, Value};

use crate::background::Effect;
use crate::exception::Exception;
use crate::matching::KindSelector;
use crate::request::Request;
use crate::response::{Outcome, Response, RuleKind, RuleResult, Status};
use crate::rule::Rule;
use crate::validate::CelConditions;
use crate::{autogen, lint};

/// A policy with its autogen rules, ready for any number of requests.
pub struct Policy {
    object: Value,
    rules: Vec<Rule>,
    /// `webhookConfiguration.matchConditions`.
    conditions: Option<CelConditions>,
    /// `applyRules: One`.
    stops_at_first: bool,
}

impl Policy {
    /// Compiles a ClusterPolicy or Policy, or names the field for which Kyverno would refuse it.
    pub fn compile(object: &Value) -> Result<Policy, Defect> {
        lint::policy(object)?;
        let rules = autogen::rules(object).into_iter().map(|(index, rule)| Rule::new(object, index, &rule));
        let path = Pointer::new("/spec/webhookConfiguration/matchConditions");
        let conditions = path.find(object).filter(|conditions| !conditions.is_empty());
        Ok(Policy {
            rules: rules.collect::<Result<_, _>>()?,
            conditions: conditions.map(|conditions| CelConditions::new(object, &path, conditions)).transpose()?,
            stops_at_first: object["spec"]["applyRules"] == "One",
            object: object.clone(),
        })
    }

    /// The policy as written.
    pub fn object(&self) -> &Value {
        &self.object
    }

    /// The name and kind of each rule, autogen rules included.
    pub fn rules(&self) -> impl Iterator<Item = (&str, RuleKind)> {
        self.rules.iter().map(|rule| (rule.name.as_str(), rule.kind))
    }

    /// Each kind that a rule may match, with what the rule does and the position of the written rule.
    pub fn kinds(&self) -> impl Iterator<Item = (&KindSelector, RuleKind, usize)> {
        self.rules.iter().flat_map(|rule| rule.scope.kinds().map(|kind| (kind, rule.kind, rule.index)))
    }

    /// Whether an error in a rule lets the request through (`failurePolicy: Ignore`).
    pub fn ignores_errors(&self) -> bool {
        let spec = &self.object["spec"];
        spec["webhookConfiguration"]["failurePolicy"].as_str().or(spec["failurePolicy"].as_str()) == Some("Ignore")
    }

    /// Runs the rules that mutate, each on the result of the one before, and those that verify images.
    pub fn mutate(&self, request: &Request, exceptions: &[Exception]) -> Response {
        let mut response = Response { rules: Vec::new(), patched: request.object.clone() };
        let mut changed = None;
        for rule in self.rules.iter().filter(|rule| matches!(rule.kind, RuleKind::Mutate | RuleKind::VerifyImages)) {
            let current = changed.as_ref().unwrap_or(request);
            let outcome = self.run(rule, current, exceptions, &mut response.patched);
            let status = outcome.status;
            if status == Status::NotMatched {
                continue;
            }
            response.rules.push(result(rule, outcome, true));
            if status == Status::Error || status == Status::Pass && self.stops_at_first {
                break;
            }
            if status == Status::Pass {
                changed = Some(request.clone().with_object(&response.patched));
            }
        }
        response
    }

    /// Runs the rules that validate.
    pub fn validate(&self, request: &Request, exceptions: &[Exception]) -> Response {
        let mut response = Response { rules: Vec::new(), patched: request.object.clone() };
        // A cluster runs the enforced and the audited rules as two policies (pkg/policycache/cache.go).
        let mut has_applied = [false; 2];
        for rule in self.rules.iter().filter(|rule| rule.kind == RuleKind::Validate) {
            let outcome = self.run(rule, request, exceptions, &mut response.patched);
            if outcome.status == Status::NotMatched {
                continue;
            }
            let is_enforced = rule.action.is_enforced(request);
            let has_applied = &mut has_applied[usize::from(is_enforced && !request.is_test())];
            if !(self.stops_at_first && *has_applied) {
                *has_applied |= matches!(outcome.status, Status::Pass | Status::Fail);
                response.rules.push(result(rule, outcome, is_enforced));
            }
        }
        response
    }

    /// Whether a rule acts on the objects that are there when the policy is applied.
    pub fn acts_on_stored(&self) -> bool {
        self.rules.iter().any(|rule| rule.acts_on_stored(&self.object["spec"]))
    }

    /// What its rules do to other objects after `request`, to the cluster's and to `workloads`. If the request's object
    /// `is_stored`, only those run that act on such objects.
    pub fn effects(
        &self,
        request: &Request,
        exceptions: &[Exception],
        workloads: &[Value],
        is_stored: bool,
    ) -> Vec<Effect> {
        let is_wanted = match &self.conditions {
            Some(conditions) if !is_stored => conditions.admit(request).ok(),
            _ => Some(true),
        };
        let rules = self.rules.iter().filter(|_| is_wanted != Some(false));
        let rules = rules.filter(|rule| !is_stored || rule.acts_on_stored(&self.object["spec"]));
        let effects = rules.flat_map(|rule| rule.effects(&self.object, request, exceptions, workloads));
        effects.map(|effect| Effect { is_sure: effect.is_sure && is_wanted.is_some(), ..effect }).collect()
    }

    fn run(&self, rule: &Rule, request: &Request, exceptions: &[Exception], patched: &mut Value) -> Outcome {
        request.budget.reset();
        let mut run = || {
            let is_wanted = rule.scope.selects(request)?
                && self.conditions.as_ref().map_or(Ok(true), |conditions| conditions.admit(request))?;
            if is_wanted { rule.apply(&self.object, request, exceptions, patched) } else { Ok(Outcome::NONE) }
        };
        run().unwrap_or_else(Outcome::from)
    }
}

fn result(rule: &Rule, Outcome { status, message, causes }: Outcome, is_enforced: bool) -> RuleResult {
    RuleResult { rule: rule.name.clone(), index: rule.index, status, message, is_enforced, causes }
}
