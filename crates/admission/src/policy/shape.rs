//! Validates the fields of a policy or binding, but for its expressions (pkg/apis/admissionregistration/validation).

use podfate_cluster::Defect;
use podfate_data::{Pointer, Value};

const REASONS: [&str; 3] = ["Forbidden", "Invalid", "RequestEntityTooLarge"];

/// A place in the object under check.
#[derive(Clone)]
struct At<'a> {
    owner: &'a Value,
    path: Pointer,
    value: &'a Value,
}

type Checked = Result<(), Defect>;

impl<'a> At<'a> {
    fn spec(owner: &'a Value) -> At<'a> {
        At { owner, path: Pointer::default(), value: owner }.field("spec")
    }

    fn field(&self, name: &str) -> At<'a> {
        At { owner: self.owner, path: self.path.clone().key(name), value: &self.value[name] }
    }

    fn each(&self, check: impl Fn(At<'a>) -> Checked) -> Checked {
        let mut items = self.value.items().iter().enumerate();
        items
            .try_for_each(|(index, value)| check(At { owner: self.owner, path: self.path.clone().index(index), value }))
    }

    fn must(&self, holds: bool, rule: &str) -> Checked {
        let message = || format!("{} {rule}", self.path.to_field_path());
        if holds { Ok(()) } else { Err(Defect::new(self.owner, self.path.clone(), message())) }
    }

    fn required(&self) -> Checked {
        self.must(!self.value.is_empty(), "is required")
    }

    fn needs(&self, fields: &[&str]) -> Checked {
        fields.iter().try_for_each(|field| self.field(field).required())
    }

    fn one_of(&self, choices: &[&str]) -> Checked {
        let known = self.value.is_null() || choices.contains(&self.value.str());
        self.must(known, &format!("must be one of {}", choices.join(", ")))
    }
}

pub(super) fn check_policy(policy: &Value) -> Checked {
    let spec = At::spec(policy);
    spec.field("failurePolicy").one_of(&["Fail", "Ignore"])?;
    let constraints = spec.field("matchConstraints");
    constraints.needs(&["resourceRules"])?;
    check_match(&constraints)?;
    if spec.value.has("paramKind") {
        spec.field("paramKind").needs(&["apiVersion", "kind"])?;
    }
    spec.field("variables").each(|variable| {
        variable
            .field("name")
            .must(podfate_cel::is_identifier(variable.value["name"].str()), "must be a CEL identifier")
    })?;
    spec.field("matchConditions").each(|condition| {
        let namesakes =
            spec.value["matchConditions"].items().iter().filter(|other| other["name"] == condition.value["name"]);
        condition.needs(&["name"]).and_then(|()| condition.field("name").must(namesakes.count() == 1, "must be unique"))
    })?;
    if policy["kind"] == "MutatingAdmissionPolicy" { check_mutations(&spec) } else { check_validations(&spec) }
}

fn check_validations(spec: &At) -> Checked {
    if spec.value["auditAnnotations"].is_empty() {
        spec.needs(&["validations"])?;
    }
    spec.field("validations").each(|validation| {
        let message = validation.field("message");
        message.must(!message.value.str().trim().contains('\n'), "must be one line")?;
        validation.field("reason").one_of(&REASONS)
    })?;
    spec.field("auditAnnotations").each(|annotation| annotation.needs(&["key"]))
}

fn check_mutations(spec: &At) -> Checked {
    spec.needs(&["mutations", "reinvocationPolicy"])?;
    spec.field("reinvocationPolicy").one_of(&["Never", "IfNeeded"])?;
    spec.field("mutations").each(|mutation| {
        mutation.needs(&["patchType"])?;
        mutation.field("patchType").one_of(&["ApplyConfiguration", "JSONPatch"])?;
        let other =
            mutation.field(if mutation.value["patchType"] == "JSONPatch" { "applyConfiguration" } else { "jsonPatch" });
        other.must(other.value.is_null(), "does not go with this patchType")
    })?;
    spec.field("matchConstraints")
        .field("resourceRules")
        .each(|rule| rule.field("operations").each(|operation| operation.one_of(&["*", "CREATE", "UPDATE", "CONNECT"])))
}

pub(super) fn check_binding(binding: &Value) -> Checked {
    let spec = At::spec(binding);
    spec.needs(&["policyName"])?;
    check_match(&spec.field("matchResources"))?;
    let (reference, alpha) = (spec.field("paramRef"), binding["apiVersion"].str().contains("alpha"));
    if !reference.value.is_null() {
        let (named, selected) = (!reference.value["name"].is_empty(), reference.value.has("selector"));
        reference.must(named != selected, "needs either a name or a selector")?;
        let action = reference.field("parameterNotFoundAction");
        action.must(alpha || !action.value.is_null(), "is required")?;
        action.one_of(&["Allow", "Deny"])?;
    }
    if binding["kind"] == "MutatingAdmissionPolicyBinding" {
        return Ok(());
    }
    let actions = spec.field("validationActions");
    actions.required()?;
    actions.each(|action| action.one_of(&["Deny", "Warn", "Audit"]))?;
    let both = ["Deny", "Warn"].iter().all(|wanted| actions.value.strs().any(|action| action == *wanted));
    actions.must(!both, "must not have both Deny and Warn")
}

fn check_match(resources: &At) -> Checked {
    resources.field("matchPolicy").one_of(&["Exact", "Equivalent"])?;
    ["resourceRules", "excludeResourceRules"].iter().try_for_each(|list| {
        resources.field(list).each(|rule| {
            rule.needs(&["apiGroups", "apiVersions", "operations", "resources"])?;
            rule.field("scope").one_of(&["*", "Cluster", "Namespaced"])?;
            rule.field("operations").each(|operation| operation.one_of(&["*", "CREATE", "UPDATE", "DELETE", "CONNECT"]))
        })
    })
}
