//! Kyverno's policies in CEL (policies.kyverno.io): ValidatingPolicy, MutatingPolicy, their namespaced kinds and their
//! PolicyExceptions, as Kyverno 1.17 evaluates them (pkg/cel/policies in kyverno/kyverno).

mod autogen;
pub(super) mod background;
pub(super) mod installation;
mod library;
mod math;
mod program;
pub(super) mod reads;
mod resources;
mod review;

use std::sync::OnceLock;

use podfate_admission::matching::Match;
use podfate_admission::policy::{Fault, MatchResources};
use podfate_admission::stage::{Notes, Reading, Request};
use podfate_cluster::Defect;
use podfate_data::{GroupKind, Gvk, Pointer, Value};
use podfate_finding::Place;

use autogen::Template;
pub use library::Context;
use program::Program;

/// The API group of these kinds.
pub const GROUP: &str = "policies.kyverno.io";
const EXCEPTION: GroupKind = GroupKind::new(GROUP, "PolicyException");

/// A compiled ValidatingPolicy or MutatingPolicy, or a namespaced one.
pub struct CelPolicy {
    object: Value,
    exceptions: Vec<Value>,
    /// The same without them, compiled when it is first needed.
    bare: OnceLock<Option<Box<CelPolicy>>>,
    constraints: MatchResources,
    own: Program,
    /// Whether it may read the `data` of an object that it looks up.
    reads_data: bool,
    /// What autogen makes of it, compiled when a controller first needs it.
    generated: [OnceLock<Result<Program, Defect>>; Template::ALL.len()],
}

/// What a policy says of a request.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Its `matchConstraints` do not match.
    NotMatched,
    /// A match condition or an exception sets it aside.
    Skipped,
    /// It lets the request through, with this object. A GeneratingPolicy gives the list of those that it makes.
    Passed(Value),
    /// A validation is false.
    Failed {
        /// Kyverno's message.
        message: String,
        /// The field of the object that decided it, if one did.
        field: Option<Pointer>,
        /// The validation's expression.
        place: Place,
    },
    /// An expression or a patch fails, as it does in Kyverno. The field is the one that was read last.
    Broken(Fault, Option<Pointer>),
    /// podfate cannot tell: why, and the part of the policy.
    Unknown(String, Place),
}

impl From<Fault> for Verdict {
    fn from(fault: Fault) -> Verdict {
        match fault.is_unknown() {
            true => Verdict::Unknown(fault.message, Place { label: String::new(), ..*fault.place }),
            false => Verdict::Broken(fault, None),
        }
    }
}

impl CelPolicy {
    /// Whether `object` is of a kind that [`CelPolicy::compile`] takes.
    pub fn is_one(object: &Value) -> bool {
        let kind = object["kind"].str().trim_start_matches("Namespaced");
        matches!(kind, "ValidatingPolicy" | "MutatingPolicy") && Gvk::of(object).group == GROUP
    }

    /// The resource rules of a policy, with those that autogen adds.
    pub fn resource_rules(object: &Value) -> Vec<Value> {
        [object["spec"]["matchConstraints"]["resourceRules"].items(), &autogen::rules(&object["spec"])].concat()
    }

    /// Compiles a policy with those of `exceptions` that name it, or names the field that Kyverno would refuse.
    pub fn compile<'e>(object: &Value, exceptions: impl IntoIterator<Item = &'e Value>) -> Result<CelPolicy, Defect> {
        let is_named = |reference: &Value| reference["name"] == object.name() && reference["kind"] == object["kind"];
        let names_it = |exception: &&Value| exception["spec"]["policyRefs"].items().iter().any(is_named);
        let exceptions: Vec<_> = exceptions.into_iter().filter(names_it).cloned().collect();
        let rules = object["spec"].to_string();
        let policy = CelPolicy {
            reads_data: rules.contains("resource.") && rules.replace("metadata", "").contains("data"),
            constraints: MatchResources::new(object, "matchConstraints")?,
            own: Program::new(object, &exceptions)?,
            generated: Default::default(),
            bare: OnceLock::new(),
            object: object.clone(),
            exceptions,
        };
        let spec = &object["spec"];
        if spec["matchConstraints"]["resourceRules"].items().is_empty() && !policy.is_for_payloads() {
            let message = "a matchConstraints with at least one resource rule is required";
            return Err(Defect::new(object, "/spec/matchConstraints", message));
        }
        match spec["validationActions"].strs().position(|action| !matches!(action, "Deny" | "Warn" | "Audit")) {
            Some(index) => {
                let path = Pointer::new("/spec/validationActions").index(index);
                Err(Defect::new(object, path, "the action must be Deny, Warn or Audit"))
            }
            None => Ok(policy),
        }
    }

    fn without_exceptions(&self) -> &CelPolicy {
        let compile = || CelPolicy::compile(&self.object, std::iter::empty()).ok().map(Box::new);
        if self.exceptions.is_empty() { self } else { self.bare.get_or_init(compile).as_deref().unwrap_or(self) }
    }

    /// The policy as written.
    pub fn object(&self) -> &Value {
        &self.object
    }

    /// Whether it changes objects rather than judges them.
    pub fn is_mutating(&self) -> bool {
        program::is_mutating(&self.object)
    }

    /// Whether it judges any JSON document, and no request (`evaluation.mode: JSON`).
    pub fn is_for_payloads(&self) -> bool {
        self.object["spec"]["evaluation"]["mode"] == "JSON"
    }

    /// Its verdict on a request, through autogen if that is about a controller of pods.
    pub fn evaluate(&self, request: &Request, object: &Value, context: &Context, notes: &mut Notes) -> Verdict {
        let spec = &self.object["spec"];
        let is_elsewhere = self.object["kind"].str().starts_with("Namespaced")
            && (self.object.namespace() != request.namespace || !request.resource.namespaced);
        if is_elsewhere || self.is_for_payloads() {
            return Verdict::NotMatched;
        }
        let place = |path: &str| Place::of(&self.object, path, "");
        let program = if self.constraints.select(request, object, notes) {
            if let Match::Converted(version) = self.constraints.rules(request) {
                let why = format!("it takes the object as {version}, to which podfate cannot convert it");
                return Verdict::Unknown(why, place("/spec/matchConstraints/resourceRules"));
            }
            &self.own
        } else if let Some(template) = Template::of(spec, request) {
            let compile = || Program::new(&template.rewrite(&self.object), &self.exceptions);
            match self.generated[template as usize].get_or_init(compile) {
                Ok(program) => program,
                Err(defect) => {
                    let why = format!("what autogen makes of it does not compile: {}", defect.message);
                    return Verdict::Unknown(why, place(defect.path.as_str()));
                }
            }
        } else {
            return Verdict::NotMatched;
        };
        let verdict = program.run(request, object, context, notes);
        let result: Value = match &verdict {
            Verdict::Passed(changed) => changed.clone(),
            Verdict::Failed { message, .. } => message.as_str().into(),
            Verdict::Broken(fault, _) => fault.error.to_string().into(),
            Verdict::NotMatched | Verdict::Skipped | Verdict::Unknown(..) => return verdict,
        };
        if result != *object {
            let made = if let Verdict::Broken(fault, _) = &verdict { fault.quotation() } else { result.clone() };
            context.surroundings.read(Reading::made(&[&self.object], request, object, made));
        }
        if self.reads_data {
            let given = vec![self.object.clone(), object.clone()].into();
            context.surroundings.read(Reading::Computed { given, result });
        }
        verdict
    }

    /// Its verdict on a JSON document, whatever its `matchConstraints` are.
    pub fn evaluate_payload(&self, request: &Request, payload: &Value, context: &Context) -> Verdict {
        self.own.run(request, payload, context, &mut Notes::default())
    }
}
