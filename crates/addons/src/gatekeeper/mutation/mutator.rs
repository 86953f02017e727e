//! Parses and validates one mutator (`MutatorForAssign` and its siblings, pkg/mutation/mutators).

use podfate_admission::matching::lists;
use podfate_admission::stage::Operation;
use podfate_cluster::Defect;
use podfate_data::{Gvk, Pointer, Value};

use super::edit::{Edit, Guarded, Obstacle, Walk};
use super::image;
use super::location::{self, Step};
use crate::gatekeeper::scope::{self, Scope};

const OPERATIONS: [Operation; 2] = [Operation::Create, Operation::Update];

pub(super) struct Mutator {
    pub object: Value,
    pub scope: Scope,
    /// `None` for AssignMetadata, which is for every kind.
    apply_to: Option<Vec<Value>>,
    path: Vec<Guarded>,
    edit: Edit,
}

impl Mutator {
    pub fn new(object: &Value) -> Result<Mutator, Defect> {
        let at_location = |why: String| Defect::new(object, "/spec/location", why);
        let steps = location::parse(object["spec"]["location"].str()).map_err(at_location)?;
        let edit = read_edit(object)?;
        let is_for_metadata = object["kind"] == "AssignMetadata";
        let fault = if is_for_metadata { metadata_fault(&steps, &edit) } else { location_fault(&steps, &edit) };
        if let Some(why) = fault {
            return Err(at_location(why.into()));
        }
        let mut path = guarded(object, steps)?;
        if let Some((_, must_exist)) = path.last_mut().filter(|_| is_for_metadata) {
            *must_exist = Some(false);
        }
        let apply_to = if is_for_metadata { None } else { Some(scope::apply_to(object)?.to_vec()) };
        Ok(Mutator { object: object.clone(), scope: Scope::new(object)?, apply_to, path, edit })
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.object["kind"].str(), self.object.name())
    }

    /// Whether `applyTo` matches. An object from an expansion has no operation, and needs an entry for all of them.
    pub fn is_for(&self, gvk: &Gvk, operation: Option<Operation>) -> bool {
        let covers = |entry: &Value| match operation {
            Some(operation) => has_operation(entry, operation),
            None => OPERATIONS.into_iter().all(|operation| has_operation(entry, operation)),
        };
        self.apply_to
            .as_ref()
            .is_none_or(|entries| entries.iter().any(|entry| scope::names(entry, gvk) && covers(entry)))
    }

    pub fn apply(&self, object: &Value, is_redacted: bool) -> Result<Value, Obstacle> {
        let walk = Walk { edit: &self.edit, metadata: &object["metadata"], is_redacted };
        Ok(walk.along(&self.path, Some(object))?.unwrap_or_else(|| object.clone()))
    }

    /// Whether the two apply to one kind, and imply different types for a field that both locations pass through.
    pub fn conflicts_with(&self, other: &Mutator) -> bool {
        let names = |mutator| -> Vec<&str> { Mutator::steps(mutator).map(name).collect() };
        let common = names(self).into_iter().zip(names(other)).take_while(|(ours, theirs)| ours == theirs).count();
        let differ = |depth| self.shape(depth).zip(other.shape(depth)).is_some_and(|(ours, theirs)| ours != theirs);
        let mut pairs =
            self.apply_to.iter().flatten().flat_map(|a| other.apply_to.iter().flatten().map(move |b| (a, b)));
        (1..=common).any(differ) && pairs.any(|(ours, theirs)| overlap(ours, theirs))
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.path.iter().map(|(step, _)| step)
    }

    /// The type that its location implies for the value after `depth` steps, with the key if that is a list.
    fn shape(&self, depth: usize) -> Option<(&'static str, &str)> {
        match (self.steps().nth(depth), &self.edit) {
            (Some(Step::Field(_)), _) => Some(("object", "")),
            (Some(Step::Item { key, .. }), _) => Some(("list", key)),
            (None, Edit::Image(_)) => Some(("string", "")),
            (None, Edit::Merge(_) | Edit::Prune(_)) => Some(("set", "")),
            (None, _) => None,
        }
    }
}

fn name(step: &Step) -> &str {
    let (Step::Field(name) | Step::Item { key: name, .. }) = step;
    name
}

fn has_operation(entry: &Value, operation: Operation) -> bool {
    entry["operations"].is_empty() || lists(&entry["operations"], operation.name())
}

fn overlap(ours: &Value, theirs: &Value) -> bool {
    let share = |field: &str| ours[field].items().iter().any(|name| theirs[field].items().contains(name));
    ["groups", "versions", "kinds"].into_iter().all(share)
        && OPERATIONS.into_iter().any(|operation| has_operation(ours, operation) && has_operation(theirs, operation))
}

fn read_edit(object: &Value) -> Result<Edit, Defect> {
    let parameters = &object["spec"]["parameters"];
    let fault = |field: &str, why: &str| Err(Defect::new(object, Pointer::new("/spec/parameters").key(field), why));
    let values = || parameters["values"]["fromList"].items().to_vec();
    match object["kind"].str() {
        "AssignImage" => {
            image::fault(parameters).map_or(Ok(Edit::Image(parameters.clone())), |(field, why)| fault(field, why))
        }
        "ModifySet" => match parameters["operation"].str() {
            "" | "merge" => Ok(Edit::Merge(values())),
            "prune" => Ok(Edit::Prune(values())),
            _ => fault("operation", "the operation must be merge or prune"),
        },
        "Assign" | "AssignMetadata" => match parameters["assign"].entries() {
            [(source, value)] if source == "value" => Ok(Edit::Set(value.clone())),
            [(source, _)] if source == "externalData" => Ok(Edit::SetFromProvider),
            [(source, from)] if source == "fromMetadata" => match from["field"].str() {
                field @ ("name" | "namespace") => Ok(Edit::SetFromMetadata(field.into())),
                _ => fault("assign", "fromMetadata.field must be name or namespace"),
            },
            _ => fault("assign", "assign must have one of value, fromMetadata and externalData"),
        },
        _ => Err(Defect::new(object, "/kind", "a mutator is an Assign, AssignMetadata, AssignImage or ModifySet")),
    }
}

fn metadata_fault(steps: &[Step], edit: &Edit) -> Option<&'static str> {
    let is_entry = matches!(steps, [Step::Field(root), Step::Field(map), Step::Field(_)]
        if root == "metadata" && (map == "labels" || map == "annotations"));
    match edit {
        _ if !is_entry => Some("AssignMetadata sets only metadata.labels.KEY and metadata.annotations.KEY"),
        Edit::Set(value) if value.as_str().is_none() => Some("the value of a label or annotation must be a string"),
        _ => None,
    }
}

fn location_fault(steps: &[Step], edit: &Edit) -> Option<&'static str> {
    match (steps, edit) {
        ([Step::Field(root), ..], _) if root == "metadata" => Some("only AssignMetadata may change metadata"),
        ([.., Step::Item { key, .. }, Step::Field(field)], _) if key == field => {
            Some("an item's key may not be changed")
        }
        ([.., Step::Item { key, value: Some(wanted) }], Edit::Set(item)) => (item[key.as_str()] != *wanted)
            .then_some("the value must be an object with the key that the location names"),
        ([.., Step::Item { .. }], _) => Some("only an Assign of a value may end at an item, and not at `*`"),
        _ => None,
    }
}

fn guarded(object: &Value, steps: Vec<Step>) -> Result<Vec<Guarded>, Defect> {
    let mut guards = vec![None; steps.len()];
    for (index, test) in object["spec"]["parameters"]["pathTests"].items().iter().enumerate() {
        let fault = |why: &str| Defect::new(object, Pointer::new("/spec/parameters/pathTests").index(index), why);
        let prefix = location::parse(test["subPath"].str()).map_err(|why| fault(&why))?;
        let must_exist = match test["condition"].str() {
            "MustExist" => true,
            "MustNotExist" => false,
            _ => return Err(fault("the condition must be MustExist or MustNotExist")),
        };
        let guard = guards.iter_mut().take(prefix.len()).last().filter(|_| steps.starts_with(&prefix));
        let guard = guard.ok_or_else(|| fault("subPath must be a prefix of the location"))?;
        if guard.replace(must_exist) == Some(!must_exist) {
            return Err(fault("the path is marked both MustExist and MustNotExist"));
        }
    }
    Ok(steps.into_iter().zip(guards).collect())
}
