//! Compiles the expressions of one policy or webhook (`CompileCELExpression`,
//! apiserver/admission/plugin/cel/compile.go).

use podfate_cel::{CompileError, Env, Error, Program, Run, Type, Usage, Val};
use podfate_cluster::{Cluster, Defect};
use podfate_data::{Gate, ObjectKey, Pointer, Value, Version};
use podfate_finding::{Finding, Id, Place};
use podfate_registry::gates;

use super::inputs;
use super::unseen::Unseen;
use crate::stage::Stop;

/// What the expressions in one of the cluster's objects may refer to.
#[derive(Clone)]
pub struct Scope {
    pub(super) env: Env,
    pub(super) owner: Value,
    /// The version of Kubernetes' libraries in the product that evaluates them, unless kube-apiserver does.
    pub(super) product: Option<Version>,
}

/// A compiled expression, and where it is written.
pub struct Expression {
    /// The compiled form.
    pub program: Program,
    /// The field that holds it.
    pub place: Place,
    pub(super) unseen: Unseen,
}

/// Why expressions have no result.
#[derive(Clone, Debug)]
pub struct Fault {
    /// What went wrong first.
    pub error: Error,
    /// The message that kube-apiserver gives.
    pub message: String,
    /// The expression at fault.
    pub place: Box<Place>,
}

impl Fault {
    /// The part of its message that may quote a value, as in `no such key: x`.
    pub fn quotation(&self) -> Value {
        self.error.to_string().split_once(": ").map_or(Value::Null, |(_, rest)| rest.into())
    }
}

impl Scope {
    /// The scope of a policy in `owner`, which has `params` if it says so.
    pub fn of_policy(cluster: &Cluster, owner: &Value, has_params: bool) -> Scope {
        let scope = Scope::new(cluster, owner, gates::STRICT_COST_ENFORCEMENT_FOR_VAP);
        if has_params { scope } else { scope.changed(|env| env.hiding("params")) }
    }

    pub(crate) fn of_webhook(cluster: &Cluster, owner: &Value) -> Scope {
        Scope::new(cluster, owner, gates::STRICT_COST_ENFORCEMENT_FOR_WEBHOOKS).changed(|env| env.hiding("params"))
    }

    fn new(cluster: &Cluster, owner: &Value, strict_cost: Gate) -> Scope {
        let usage = if cluster.is_input(&ObjectKey::of(owner)) { Usage::New } else { Usage::Stored };
        let env = Env::new(cluster.release().version, usage).with_strict_cost(cluster.release().enabled(strict_cost));
        Scope { env: inputs::declare(env, &("params", Type::Dyn)), owner: owner.clone(), product: None }
    }

    /// The scope of a product's policy. It has no `authorizer`, and `params` is the name and type of that input.
    pub fn of_product(owner: &Value, libraries: Version, params: &(&str, Type)) -> Scope {
        let env = inputs::declare(Env::new(libraries, Usage::Stored), params);
        let env = env.hiding("authorizer").hiding("authorizer.requestResource");
        Scope { env, owner: owner.clone(), product: Some(libraries) }
    }

    /// The same scope, for the expressions in another object.
    #[must_use]
    pub fn for_owner(&self, owner: &Value) -> Scope {
        Scope { owner: owner.clone(), ..self.clone() }
    }

    /// With a changed environment.
    #[must_use]
    pub fn changed(&self, change: impl FnOnce(Env) -> Env) -> Scope {
        Scope { env: change(self.env.clone()), owner: self.owner.clone(), product: self.product }
    }

    /// Defines a variable that the owner does not write itself.
    pub fn predefine(&mut self, name: &str, source: &str) -> Result<(), CompileError> {
        self.env.define(name, source)
    }

    /// With the variables that the list at `path` defines.
    pub fn with_variables(self, path: &Pointer) -> Result<Scope, Defect> {
        let mut scope = Scope { env: self.env.clone().with_variables(), ..self.clone() };
        for (path, variable) in self.items(path) {
            let defined = scope.env.define(variable["name"].str(), variable["expression"].str());
            defined.map_err(|error| self.defect(path.key("expression"), &error))?;
        }
        Ok(scope)
    }

    /// The items of the owner's list at `path`, each with its place.
    pub fn items(&self, path: &Pointer) -> impl Iterator<Item = (Pointer, &Value)> {
        let items = path.find(&self.owner).map(Value::items).unwrap_or_default();
        items.iter().enumerate().map(|(index, item)| (path.clone().index(index), item))
    }

    /// Compiles the expression at `path`, which must have one of the types `results`.
    pub fn compile(&self, path: Pointer, results: &[Type]) -> Result<Expression, Defect> {
        let source = path.find(&self.owner).map(Value::str).unwrap_or_default();
        if source.trim().is_empty() {
            return Err(Defect::new(&self.owner, path.clone(), format!("{} is required", path.to_field_path())));
        }
        match self.env.compile(source, results) {
            Ok(program) => {
                Ok(Expression { unseen: Unseen::read_by(&program), program, place: Place::of(&self.owner, path, "") })
            }
            Err(error) => Err(self.defect(path, &error)),
        }
    }

    fn defect(&self, path: Pointer, error: &CompileError) -> Defect {
        let line = if let CompileError::Source { line, .. } = error { Some(*line) } else { None };
        let judge = if self.product.is_some() { "the policy engine" } else { "the server" };
        let message = format!("{judge} would refuse this expression: {}", error.summary());
        Defect { line, ..Defect::new(&self.owner, path, message) }
    }
}

impl Expression {
    /// Its value in a run of its scope.
    pub fn eval(&self, run: &mut Run) -> Result<Val, Fault> {
        run.eval(&self.program).map_err(|error| {
            let message = match error {
                Error::Budget | Error::Unknown(_) => error.to_string(),
                _ => format!("expression '{}' resulted in error: {error}", self.program.source()),
            };
            Fault { error, message, place: Box::new(self.labelled("fails here")) }
        })
    }

    /// Its place, with a label.
    pub fn labelled(&self, label: &str) -> Place {
        Place { label: label.into(), ..self.place.clone() }
    }

    /// An error in using the expression's value, such as a patch that does not apply.
    pub(super) fn fault(&self, message: String) -> Fault {
        Fault { error: Error::Runtime(message.clone().into()), message, place: Box::new(self.labelled("fails here")) }
    }

    /// Something about the expression's value that podfate cannot follow.
    pub(super) fn gap(&self, why: String) -> Fault {
        Fault { error: Error::Unknown(why.clone()), ..self.fault(why) }
    }
}

impl Fault {
    /// Whether this is a gap in podfate rather than an error that the server gets too.
    pub fn is_unknown(&self) -> bool {
        matches!(self.error, Error::Unknown(_))
    }

    /// The warning that `actor` was not evaluated.
    pub fn not_evaluated(&self, actor: &str) -> Finding {
        let message = format!("{actor} was not evaluated: {}", self.error);
        Finding::warning(Id::PolicyNotEvaluated, message).placed(Place { label: String::new(), ..*self.place.clone() })
    }

    /// The outcome of a stage with this gap.
    pub fn into_unknown(self, actor: &str) -> Stop {
        Stop::unknown(self.not_evaluated(actor))
    }
}
