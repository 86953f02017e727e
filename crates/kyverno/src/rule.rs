//! One rule: its context, its preconditions, the exceptions to it, and then what it does (`invokeRuleHandler`,
//! pkg/engine/engine.go).

use podfate_cluster::Defect;
use podfate_data::{Pointer, Text, Value, pod};
use podfate_finding::Place;
use podfate_jmespath::Image;

use crate::background::{Effect, Work};
use crate::conditions::Conditions;
use crate::context::{Context, Entry};
use crate::exception::{self, Exception};
use crate::halt::{Evaluated, Halt};
use crate::matching::{Scope, any_fits};
use crate::mutate::Mutation;
use crate::pattern::Anchor;
use crate::request::{Request, Requester};
use crate::response::{Outcome, RuleKind, Status};
use crate::validate::{Action, Validation};

pub(crate) struct Rule {
    pub name: Text,
    /// The position of the written rule.
    pub index: usize,
    pub kind: RuleKind,
    pub scope: Scope,
    pub action: Action,
    entries: Vec<Entry>,
    preconditions: Conditions,
    body: Body,
    /// The field that a pattern names, of those that only a server fills in.
    unseen: Option<&'static str>,
}

enum Body {
    Validation(Validation),
    Mutation(Mutation),
    /// The rule as written.
    VerifyImages(Value),
    /// The rule as written.
    Background(Value),
}

impl Rule {
    pub fn new(policy: &Value, index: usize, written: &Value) -> Result<Rule, Defect> {
        let (kind, body) = if !written["validate"].is_empty() {
            let path = Pointer::new("/spec/rules").index(index);
            (RuleKind::Validate, Body::Validation(Validation::new(policy, &path, written)?))
        } else if !written["mutate"].is_empty() && written["mutate"]["targets"].is_empty() {
            (RuleKind::Mutate, Body::Mutation(Mutation::new(policy, written)))
        } else if !written["verifyImages"].is_empty() {
            (RuleKind::VerifyImages, Body::VerifyImages(written.clone()))
        } else {
            (RuleKind::Background, Body::Background(written.clone()))
        };
        let has_patterns = matches!(body, Body::Validation(_) | Body::Mutation(_));
        let unseen = (has_patterns && has_key(written, "managedFields")).then_some("managedFields");
        Ok(Rule {
            name: written["name"].text(),
            index,
            kind,
            scope: Scope::new(policy, written),
            action: Action::new(&policy["spec"], written),
            entries: Entry::all(&written["context"], policy),
            preconditions: Conditions::new(&written["preconditions"]),
            body,
            unseen,
        })
    }

    /// Its result for a request that it matches. A mutation that passes changes `patched`.
    pub fn apply(
        &self,
        policy: &Value,
        request: &Request,
        all: &[Exception],
        patched: &mut Value,
    ) -> Evaluated<Outcome> {
        let mut context = Context::new(request, policy.name(), &self.name);
        context.declare(&self.entries);
        if let Some(skip) = self.preconditions.unmet(&mut context)? {
            return Ok(skip);
        }
        let exceptions = exception::covering(all, policy, &self.name, &mut context)?;
        let takes_controls = matches!(&self.body, Body::Validation(validation) if validation.is_pod_security());
        if exceptions.iter().any(|exception| !takes_controls || exception.controls().is_empty()) {
            let keys: Vec<_> = exceptions.iter().map(|exception| exception.key()).collect();
            return Ok(Outcome::new(
                Status::Skip,
                format!("rule is skipped due to policy exceptions {}", keys.join(", ")),
            ));
        }
        request.refuse_unseen(self.unseen)?;
        match &self.body {
            Body::Validation(validation) => {
                let outcome = validation.judge(&request.object, &exceptions, &mut context)?;
                if outcome.status == Status::Fail && self.failed_before(validation, &exceptions, &mut context)? {
                    let message = "skipping the rule evaluation as pre-existing violations are allowed";
                    return Ok(Outcome::new(Status::Skip, message));
                }
                Ok(outcome)
            }
            Body::Mutation(mutation) => mutation.apply(patched, &mut context),
            Body::VerifyImages(written) => verify_images(written, request),
            Body::Background(_) => Ok(Outcome::NONE),
        }
    }

    /// Whether it also runs for the objects that are there when its policy is applied.
    pub fn acts_on_stored(&self, spec: &Value) -> bool {
        let Body::Background(written) = &self.body else { return false };
        let flags = [("generate", "generateExisting"), ("mutate", "mutateExistingOnPolicyUpdate")];
        let is_on = |(part, flag): (&str, &str)| {
            written.get(part).is_some_and(|own| own.get(flag).unwrap_or(&spec[flag]).is_true())
        };
        flags.into_iter().any(is_on)
    }

    /// What it does to other objects after `request`.
    pub fn effects(&self, policy: &Value, request: &Request, all: &[Exception], workloads: &[Value]) -> Vec<Effect> {
        let (Body::Background(written), Some(admission)) = (&self.body, request.surroundings.admission()) else {
            return Vec::new();
        };
        request.budget.reset();
        let mut context = Context::new(request, policy.name(), &self.name);
        context.declare(&self.entries);
        let mut is_triggered = || -> Evaluated<bool> {
            Ok(self.scope.selects(request)?
                && self.preconditions.unmet(&mut context)?.is_none()
                && exception::covering(all, policy, &self.name, &mut context)?.is_empty())
        };
        let is_sure = match is_triggered() {
            Ok(false) | Err(Halt::Error(_)) => return Vec::new(),
            other => other.is_ok(),
        };
        let mut work = Work { policy, cluster: admission.cluster, workloads, done: Vec::new() };
        work.run(written, &context);
        let rule = Place::of(policy, Pointer::new("/spec/rules").index(self.index).key("name"), "the rule");
        work.done.into_iter().map(|(object, deed)| Effect { rule: rule.clone(), object, deed, is_sure }).collect()
    }

    /// Whether an update may keep a violation, since its old object would fail as a new one (`validateOldObject`,
    /// pkg/engine/handlers/validation). Kyverno never finds that for a rule with preconditions.
    fn failed_before<'a>(
        &self,
        validation: &'a Validation,
        exceptions: &[&Exception],
        context: &mut Context<'a>,
    ) -> Evaluated<bool> {
        let request = context.request;
        let may_keep = validation.allows_existing_violations && self.action.is_enforced_by_default;
        if request.operation != "UPDATE" || !may_keep || !self.preconditions.is_empty() {
            return Ok(false);
        }
        let by_nobody = Some(Requester::default());
        let creation = Request {
            object: request.old.clone(),
            operation: "CREATE".into(),
            requester: by_nobody,
            ..request.clone()
        };
        context.set_in_request("object", &request.old);
        context.set_in_request("oldObject", Value::Null);
        context.set_in_request("operation", "CREATE");
        if !self.scope.selects(&creation)? {
            return Ok(false);
        }
        let before = validation.judge(&request.old, exceptions, context).unwrap_or_else(Outcome::from);
        if before.status == Status::Unknown {
            Err(Halt::Unknown(before.message))
        } else {
            Ok(before.status == Status::Fail)
        }
    }
}

/// Whether a map at any depth has the key `name`, bare or in an anchor.
fn has_key(value: &Value, name: &str) -> bool {
    value.items().iter().any(|item| has_key(item, name))
        || value.entries().iter().any(|(key, inner)| Anchor::split(key).1 == name || has_key(inner, name))
}

/// Only a registry can tell, so the result is unknown if the rule selects any of the object's images.
fn verify_images(rule: &Value, request: &Request) -> Evaluated<Outcome> {
    if !rule["imageExtractors"][request.gvk.kind.as_str()].is_empty() {
        return Err(Halt::Unknown("it verifies images, which takes their registry".into()));
    }
    let template = pod::template_path(&request.gvk).and_then(|path| Pointer::new(path).find(&request.object));
    for container in template.into_iter().flat_map(|template| pod::containers(&template["spec"])) {
        let written = container.fields["image"].str();
        let full = Image::parse(written).map_or_else(|| written.to_owned(), |image| image.to_string());
        let selects = |check: &Value| {
            let is_named = check["image"].as_str().is_some_and(|one| podfate_jmespath::wildcard_matches(one, &full))
                || [written, &full].into_iter().any(|name| any_fits(&check["imageReferences"], name));
            is_named && !any_fits(&check["skipImageReferences"], &full)
        };
        if rule["verifyImages"].items().iter().any(selects) {
            return Err(Halt::Unknown(format!("it verifies the image {written}, which takes its registry")));
        }
    }
    Ok(Outcome::NONE)
}
