//! Gatekeeper: templates, constraints, mutators and expansion.
//!
//! [`Policies`] judges a [`Review`] and needs no cluster, so test suites use it as the webhooks do. Upstream files are
//! named by their path in open-policy-agent/gatekeeper.

mod cel;
mod config;
mod constraint;
mod expansion;
mod generated;
mod ignore_label;
mod inventory;
mod mutation;
mod rego;
mod review;
mod schema;
mod scope;
mod template;
mod webhooks;

use std::collections::BTreeMap;
use std::sync::Arc;

use podfate_admission::stage::Passed;
use podfate_cluster::Defect;
use podfate_data::{GroupKind, Gvk, Pointer, Value};
use podfate_finding::Place;

use constraint::Constraint;
pub use constraint::{Action, Point};
use expansion::Expansion;
use inventory::Inventory;
use mutation::Mutators;
pub use review::Review;
use review::TemplateInput;
use template::Template;
pub(crate) use webhooks::Gatekeeper;

/// The ConstraintTemplate kind.
pub const TEMPLATE: GroupKind = GroupKind::new("templates.gatekeeper.sh", "ConstraintTemplate");
/// The ExpansionTemplate kind.
pub const EXPANSION: GroupKind = GroupKind::new("expansion.gatekeeper.sh", "ExpansionTemplate");
/// The API group of all constraints.
pub const CONSTRAINTS: &str = "constraints.gatekeeper.sh";
/// The API group of all mutators.
pub const MUTATIONS: &str = "mutations.gatekeeper.sh";

/// Gatekeeper's objects, compiled once.
#[derive(Clone)]
pub struct Policies {
    constraints: Arc<[Constraint]>,
    expansions: Arc<[Expansion]>,
    mutators: Arc<Mutators>,
    inventory: Arc<Inventory>,
}

/// One message of one constraint.
#[derive(Clone, Debug)]
pub struct Violation {
    /// The constraint.
    pub constraint: Value,
    /// What is done about it.
    pub actions: Vec<Action>,
    /// Without the constraint's name.
    pub message: String,
    /// The field of the object that decided it, if that is known.
    pub field: Option<Pointer>,
}

/// A constraint or mutator that applies, and that podfate cannot evaluate.
#[derive(Clone, Debug)]
pub struct Unevaluated {
    /// The constraint or mutator.
    pub policy: Value,
    /// Whether it could refuse or change the request.
    pub decides: bool,
    /// Why it cannot be evaluated.
    pub why: String,
    /// The part of the policy that cannot be.
    pub place: Place,
}

/// Why there is no answer.
#[derive(Clone, Debug)]
pub enum Trouble {
    /// This constraint, mutator or expansion makes Gatekeeper fail, with this message.
    Failed(Value, String),
    /// podfate cannot tell.
    Unknown(Box<Unevaluated>),
}

/// The result of all constraints for one review.
#[derive(Debug, Default)]
pub struct Judgement {
    /// In the order of Gatekeeper's messages.
    pub violations: Vec<Violation>,
    /// The constraints and mutators that failed, or were not evaluated.
    pub troubles: Vec<Trouble>,
    /// The constraints that matched, by position.
    matched: Vec<usize>,
    /// The constraints that the object under review satisfied.
    passed: Passed,
}

impl Policies {
    /// Compiles those of `objects` that are Gatekeeper's, and adds what cannot work to `defects`.
    pub fn new(objects: &[&Value], defects: &mut Vec<Defect>) -> Policies {
        let of = |wanted: fn(GroupKind) -> bool| {
            objects.iter().copied().filter(move |object| wanted(Gvk::of(object).group_kind()))
        };
        let mut templates = BTreeMap::new();
        for object in of(|kind| kind == TEMPLATE) {
            let template = Template::new(object, defects);
            templates.insert(template.kind().to_owned(), Arc::new(template));
        }
        let constraints = of(|kind| kind.group == CONSTRAINTS)
            .map(|object| Constraint::new(object, templates.get(object["kind"].str()).cloned()));
        let constraints = sound(constraints, defects);
        Policies {
            constraints: constraints.into(),
            expansions: sound(of(|kind| kind == EXPANSION).map(Expansion::new), defects).into(),
            mutators: Mutators::new(of(|kind| kind.group == MUTATIONS), defects).into(),
            inventory: Arc::default(),
        }
    }

    /// The same policies, with these objects as `data.inventory`.
    #[must_use]
    pub fn with_inventory(&self, objects: Vec<Value>) -> Policies {
        Policies { inventory: Inventory::new(objects).into(), ..self.clone() }
    }

    /// Evaluates the constraints that match the object under review, or one that it expands to.
    pub fn judge(&self, review: &Review, point: Point) -> Judgement {
        self.judge_after(&Passed::default(), review, point)
    }

    /// As [`Policies::judge`]. Most templates read nothing in which an update differs from the `earlier` create.
    fn judge_after(&self, earlier: &Passed, review: &Review, point: Point) -> Judgement {
        let mut judgement = Judgement::default();
        judgement.passed = self.evaluate(earlier, review, point, &mut judgement);
        let generated = expansion::expand(&self.expansions, &self.mutators, review).unwrap_or_else(|trouble| {
            judgement.troubles.push(trouble);
            Vec::new()
        });
        for (expansion, review) in generated {
            let start = judgement.violations.len();
            let earlier = judgement.troubles.len();
            self.evaluate(&Passed::default(), &review, point, &mut judgement);
            judgement.violations.iter_mut().skip(start).for_each(|violation| expansion.claim(violation));
            judgement.troubles.iter_mut().skip(earlier).for_each(|trouble| expansion.claim_trouble(trouble));
        }
        let order = |violation: &Violation| {
            (violation.constraint["spec"]["enforcementAction"].text(), violation.message.clone())
        };
        judgement.violations.sort_by_cached_key(order);
        judgement
    }

    fn evaluate(&self, earlier: &Passed, review: &Review, point: Point, judgement: &mut Judgement) -> Passed {
        let input = TemplateInput::new(review, &self.inventory);
        let mut satisfied = Vec::new();
        for (index, constraint) in self.constraints.iter().enumerate() {
            let satisfied_by = earlier.rules.binary_search(&index).ok().map(|_| &earlier.request);
            let Some(answer) = constraint.evaluate(&input, point, satisfied_by) else { continue };
            judgement.matched.push(index);
            match answer {
                Ok(violations) if violations.is_empty() => satisfied.push(index),
                Ok(violations) => judgement.violations.extend(violations),
                Err(trouble) => judgement.troubles.push(trouble),
            }
        }
        Passed { request: review.request.clone(), rules: satisfied }
    }
}

fn sound<T>(results: impl Iterator<Item = Result<T, Defect>>, defects: &mut Vec<Defect>) -> Vec<T> {
    results.filter_map(|result| result.map_err(|defect| defects.push(defect)).ok()).collect()
}
