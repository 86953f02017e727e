//! The equality and `+` of a custom resource's lists (`unstructuredSetList` and `unstructuredMapList`,
//! k8s.io/apiserver/pkg/cel/common/valuesunstructured.go). The list on the left decides.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use podfate_data::{Text, Version};

use super::{List, Val};
use crate::error::{Fail, Outcome};

/// What a schema's `x-kubernetes-list-type` makes of a list.
#[derive(Clone, Debug)]
pub enum ListType {
    /// An ordinary list.
    Atomic,
    /// A set of plain scalars.
    Set {
        /// Whether it is the whole of an input, of which a server makes one value for all rules.
        is_input: bool,
    },
    /// A set of anything else, whose items servers fail to hash or to find.
    OtherSet,
    /// Objects that some of their fields identify.
    Keyed {
        /// The fields by which `==` pairs items.
        compared: Vec<Text>,
        /// Those by which `+` does.
        merged: Vec<Text>,
    },
}

#[derive(Debug)]
pub(super) struct Typing {
    list_type: ListType,
    server: Version,
    /// Before 1.37, a set that is added to takes the new items for its own from then on, though it does not list them.
    absorbed: Mutex<HashSet<String>>,
}

impl Val {
    /// A list of a custom resource, on a server of this version.
    pub fn typed_list(items: Vec<Val>, list_type: ListType, server: Version) -> Val {
        Val::List(List::typed(items, Typing { list_type, server, absorbed: Mutex::default() }))
    }
}

/// What tells `item` from the others in a set, or with `keys` in a keyed list. Values of two types always differ.
fn identity(item: &Val, keys: &[Text]) -> String {
    match item {
        Val::Map(fields) => format!("{:?}", Vec::from_iter(keys.iter().map(|key| fields.get(&Val::Str(key.clone()))))),
        scalar => format!("{scalar:?}"),
    }
}

/// Of several items with one identity, the last counts.
fn positions(list: &List, keys: &[Text]) -> HashMap<String, usize> {
    list.iter().map(|item| identity(&item, keys)).zip(0..).collect()
}

impl Typing {
    fn members(&self, set: &List) -> HashSet<String> {
        let absorbed = self.absorbed.lock().map(|absorbed| absorbed.clone()).unwrap_or_default();
        set.iter().map(|item| identity(&item, &[])).chain(absorbed).collect()
    }

    /// Whether `own` equals `other`, which is as long.
    pub(super) fn equates(&self, own: &List, other: &List) -> bool {
        // From 1.37 the other list must have each item, and so cannot repeat one.
        let covers = |keys, count| self.server < Version(37) || positions(other, keys).len() == count;
        match &self.list_type {
            ListType::Atomic | ListType::OtherSet => own.iter().eq(other.iter()),
            ListType::Set { .. } => {
                let members = self.members(own);
                other.iter().all(|item| members.contains(&identity(&item, &[]))) && covers(&[], members.len())
            }
            ListType::Keyed { compared, .. } => {
                let known = positions(own, compared);
                let twin = |item: &Val| own.get(*known.get(&identity(item, compared))?);
                other.iter().all(|item| twin(&item).is_some_and(|twin| twin == item)) && covers(compared, known.len())
            }
        }
    }

    /// A set gains what it lacks. In a keyed list, an item of `other` takes the place of its twin.
    pub(super) fn join(&self, own: &List, other: &List) -> Outcome {
        let mut items: Vec<_> = own.iter().collect();
        let list_type = match &self.list_type {
            ListType::Atomic | ListType::OtherSet => return List::build(own.iter().chain(other.iter()).collect()),
            ListType::Set { is_input } => {
                let mut members = self.members(own);
                items.extend(other.iter().filter(|item| members.insert(identity(item, &[]))));
                if let Some(mut absorbed) = self.absorbed.lock().ok().filter(|_| *is_input && self.server < Version(37))
                {
                    *absorbed = members;
                }
                ListType::Set { is_input: false }
            }
            ListType::Keyed { merged, .. } => {
                let known = positions(own, merged);
                for item in other.iter() {
                    match known.get(&identity(&item, merged)).and_then(|position| items.get_mut(*position)) {
                        Some(twin) => *twin = item,
                        None => items.push(item),
                    }
                }
                ListType::Keyed { compared: merged.clone(), merged: merged.clone() }
            }
        };
        Val::typed_list(items, list_type, self.server).bounded()
    }
}

fn is_other_set(value: &Val) -> bool {
    matches!(value, Val::List(list) if list.typing().is_some_and(|it| matches!(it.list_type, ListType::OtherSet)))
}

fn holds_other_set(value: &Val) -> bool {
    match value {
        Val::List(list) if value.is_built() => list.iter().any(|item| is_or_holds_other_set(&item)),
        Val::Map(map) if value.is_built() => map.iter().any(|(_, item)| is_or_holds_other_set(&item)),
        Val::Optional(Some(inner)) => is_or_holds_other_set(inner),
        _ => false,
    }
}

fn is_or_holds_other_set(value: &Val) -> bool {
    is_other_set(value) || holds_other_set(value)
}

/// Fails if `function` may compare or add to a [`ListType::OtherSet`] among `args`.
pub fn check_sets(function: &str, args: &[Val]) -> Outcome<()> {
    let is_touched = match (function, args) {
        ("_+_", [left, _]) => is_other_set(left),
        ("_==_" | "_!=_", [left, _]) => is_or_holds_other_set(left),
        ("@in" | "distinct" | "includes" | "indexOf" | "lastIndexOf", _) => args.iter().any(holds_other_set),
        _ => function.starts_with("sets.") && args.iter().any(holds_other_set),
    };
    let why = "a rule compares or adds to a set whose items are not plain strings, numbers or booleans";
    if is_touched { Err(Fail::unknown(why)) } else { Ok(()) }
}
