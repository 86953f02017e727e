//! ExpansionTemplates: a workload is also judged as the objects that it generates (`Expand`, pkg/expansion/system.go).

use podfate_cluster::Defect;
use podfate_data::{Gvk, Value, map};

use super::mutation::Mutators;
use super::{Action, Review, Trouble, Violation, scope};

const MAX_GENERATED: usize = 1000;

pub(super) struct Expansion {
    object: Value,
    generates: Gvk,
    action: Option<Action>,
}

/// The objects that the one under review generates, recursively, each after mutation.
pub(super) fn expand<'a>(
    expansions: &'a [Expansion],
    mutators: &Mutators,
    review: &Review,
) -> Result<Vec<(&'a Expansion, Review)>, Trouble> {
    let mut generated = Vec::new();
    let mut parents = if expansions.is_empty() { Vec::new() } else { vec![review.request["object"].clone()] };
    while let Some(parent) = parents.pop() {
        let gvk = Gvk::of(&parent);
        for expansion in expansions.iter().filter(|expansion| expansion.applies_to(&gvk)) {
            if generated.len() == MAX_GENERATED {
                return Err(expansion.failure("maximum recursion depth reached"));
            }
            let child = mutators.apply(&expansion.child_of(&parent)?, &review.namespace, None, review.is_redacted)?;
            generated.push((expansion, Review::of_generated(&child, review)));
            parents.push(child);
        }
    }
    Ok(generated)
}

impl Expansion {
    pub fn new(object: &Value) -> Result<Expansion, Defect> {
        let spec = &object["spec"];
        scope::apply_to(object)?;
        let field = |name: &str| spec["generatedGVK"][name].text();
        let generates = Gvk { group: field("group"), version: field("version"), kind: field("kind") };
        let action =
            (!spec["enforcementAction"].is_empty()).then(|| Action::at(object, "/spec/enforcementAction".into()));
        let expansion = Expansion { object: object.clone(), generates, action: action.transpose()? };
        if spec["templateSource"].str().is_empty() {
            return Err(Defect::new(object, "/spec/templateSource", "templateSource is required"));
        }
        if expansion.generates.kind.is_empty() || expansion.applies_to(&expansion.generates) {
            return Err(Defect::new(
                object,
                "/spec/generatedGVK",
                "generatedGVK must name a kind that applyTo does not",
            ));
        }
        Ok(expansion)
    }

    fn applies_to(&self, gvk: &Gvk) -> bool {
        self.object["spec"]["applyTo"].items().iter().any(|entry| scope::names(entry, gvk))
    }

    fn child_of(&self, parent: &Value) -> Result<Value, Trouble> {
        let source = self.object["spec"]["templateSource"].str();
        let mut child = source.split('.').fold(parent, |node, field| &node[field]).clone();
        if child.as_map().is_none() {
            return Err(self.failure(&format!("could not find source field {source:?} in resource {}", parent.name())));
        }
        child.set("apiVersion", self.generates.api_version());
        child.set("kind", &self.generates.kind);
        let metadata = child.entry("metadata");
        metadata.set("name", format!("{}-{}", parent.name(), self.generates.kind).to_lowercase());
        if !parent.namespace().is_empty() {
            metadata.set("namespace", parent.namespace());
        }
        if !parent.name().is_empty() {
            let owner = map! { "apiVersion" => &parent["apiVersion"], "kind" => &parent["kind"], "name" => parent.name(), "uid" => "" };
            metadata.entry("ownerReferences").push(owner);
        }
        Ok(child)
    }

    fn failure(&self, why: &str) -> Trouble {
        Trouble::Failed(self.object.clone(), format!("unable to expand object: {why}"))
    }

    /// Restates a generated object's violation for its parent, with the ExpansionTemplate's action.
    pub fn claim(&self, violation: &mut Violation) {
        violation.message = format!("[Implied by {}] {}", self.object.name(), violation.message);
        violation.field = None;
        if let Some(action) = self.action {
            violation.actions = vec![action];
        }
    }

    pub fn claim_trouble(&self, trouble: &mut Trouble) {
        if let (Trouble::Unknown(gap), Some(action)) = (trouble, self.action) {
            gap.decides = action == Action::Deny;
        }
    }
}
