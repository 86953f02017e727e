//! Follows a mutator's location and edits the value there (`Mutate`, pkg/mutation/mutators/core/mutation_function.go).

use podfate_cluster::REDACTED;
use podfate_cluster::redaction::{hides_equality, is_marker};
use podfate_data::{Text, Value, map};

use super::image;
use super::location::Step;

/// What becomes of the value at the location.
#[derive(Clone)]
pub(super) enum Edit {
    Set(Value),
    /// Sets it to this field of the object's metadata.
    SetFromMetadata(Text),
    SetFromProvider,
    /// AssignImage, with its parameters.
    Image(Value),
    Merge(Vec<Value>),
    Prune(Vec<Value>),
}

pub(super) enum Obstacle {
    /// A field on the path has another type than the location implies.
    Mismatch(String),
    ExternalData,
    /// What the mutator does depends on a value that a snapshot left out.
    Redacted,
}

/// A step of the location, and whether a path test wants it to exist.
pub(super) type Guarded = (Step, Option<bool>);

/// One mutator, applied to one object.
pub(super) struct Walk<'a> {
    pub edit: &'a Edit,
    pub metadata: &'a Value,
    /// Whether the object and the mutator may hold a snapshot's markers.
    pub is_redacted: bool,
}

impl Walk<'_> {
    /// What `node` becomes; `None` if the end of the path is not reached.
    pub fn along(&self, path: &[Guarded], node: Option<&Value>) -> Result<Option<Value>, Obstacle> {
        let Some(((step, must_exist), rest)) = path.split_first() else { return self.at_end(node).map(Some) };
        let onward = |child: Option<&Value>, fresh: Option<&Value>| match must_exist {
            Some(wanted) if *wanted != child.is_some() => Ok(None),
            _ => self.along(rest, child.or(fresh)),
        };
        match step {
            Step::Field(name) => {
                let mut fields = node.cloned().unwrap_or(map! {});
                expect(&fields, "object")?;
                let Some(child) = onward(fields.get(name), None)? else { return Ok(None) };
                if !child.is_null() || matches!(self.edit, Edit::Set(_)) {
                    fields.set(name, child);
                }
                Ok(Some(fields))
            }
            Step::Item { key, value } => {
                let mut list = node.cloned().unwrap_or(Vec::new().into());
                expect(&list, "array")?;
                if self.is_redacted
                    && value.is_some()
                    && list.items().iter().any(|item| item[key.as_str()].mentions(REDACTED))
                {
                    return Err(Obstacle::Redacted);
                }
                let is_meant = |item: &Value| value.as_ref().is_none_or(|value| item[key.as_str()] == *value);
                let mut reached = false;
                if let Some(value) = value.as_ref().filter(|_| !list.items().iter().any(is_meant)) {
                    let Some(item) = onward(None, Some(&map! { key.clone() => value }))? else { return Ok(None) };
                    list.push(item);
                    return Ok(Some(list));
                }
                for item in list.items_mut().iter_mut().filter(|item| is_meant(item)) {
                    if let Some(edited) = onward(Some(item), None)? {
                        (*item, reached) = (edited, true);
                    }
                }
                Ok(reached.then_some(list))
            }
        }
    }

    /// A merge meets the marker that it added itself in the next round, so an identical item counts as equal.
    fn reads_marker(&self, present: &Value) -> bool {
        let is_undecided = |value: &Value| present.items().iter().any(|item| hides_equality(item, value));
        match self.edit {
            Edit::Image(_) => is_marker(present),
            Edit::Merge(values) => values.iter().any(|value| !present.items().contains(value) && is_undecided(value)),
            Edit::Prune(values) => values.iter().any(is_undecided),
            Edit::Set(_) | Edit::SetFromMetadata(_) | Edit::SetFromProvider => false,
        }
    }

    /// Pruning a list that is absent gives null, and leaves it absent.
    fn at_end(&self, present: Option<&Value>) -> Result<Value, Obstacle> {
        let checked = |wanted| present.map_or(Ok(Value::null()), |present| expect(present, wanted).map(|()| present));
        if self.is_redacted && present.is_some_and(|present| self.reads_marker(present)) {
            return Err(Obstacle::Redacted);
        }
        Ok(match self.edit {
            Edit::Set(value) => value.clone(),
            Edit::SetFromMetadata(field) => self.metadata[field.as_str()].text().into(),
            Edit::SetFromProvider => return Err(Obstacle::ExternalData),
            Edit::Image(parameters) => image::assign(checked("string")?.str(), parameters).into(),
            Edit::Prune(_) if present.is_none() => Value::Null,
            Edit::Prune(values) => checked("array")?.items().iter().filter(|item| !values.contains(item)).collect(),
            Edit::Merge(values) => {
                let mut items = checked("array")?.items().to_vec();
                for value in values {
                    if !items.contains(value) {
                        items.push(value.clone());
                    }
                }
                items.into()
            }
        })
    }
}

fn expect(value: &Value, wanted: &str) -> Result<(), Obstacle> {
    let found = value.type_name();
    if found == wanted {
        return Ok(());
    }
    Err(Obstacle::Mismatch(format!("mismatch between path entry (type: {wanted}) and received object (type: {found})")))
}
