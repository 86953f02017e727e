//! A manifest under repair.

use podfate_data::pod::{CONTAINER_LISTS, containers};
use podfate_data::{Pointer, Value};

use super::resources::Sizing;

/// A manifest, with the changes made to it so far.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) object: Value,
    pub(super) changes: Vec<String>,
    pub(super) additions: Vec<Value>,
    pub(super) sizing: Sizing,
}

impl Draft {
    pub(super) fn new(object: Value) -> Draft {
        Draft { object, changes: Vec::new(), additions: Vec::new(), sizing: Sizing::default() }
    }

    pub(super) fn get(&self, path: &Pointer) -> &Value {
        path.find(&self.object).unwrap_or(Value::null())
    }

    /// Sets a field, creating the maps above it. A list item on the path must exist.
    pub(super) fn set(&mut self, path: &Pointer, value: impl Into<Value>, why: &str) {
        let (value, mut object) = (value.into(), self.object.clone());
        let mut place = &mut object;
        for token in path.tokens() {
            place = match (place.as_list().is_some(), token.parse::<usize>()) {
                (true, Ok(index)) => match place.items_mut().get_mut(index) {
                    Some(item) => item,
                    None => return,
                },
                (false, _) if place.is_null() || place.as_map().is_some() => place.entry(&token),
                _ => return,
            };
        }
        if *place != value {
            self.changes.push(format!("set {} to {value}, {why}", path.to_field_path()));
            *place = value;
            self.object = object;
        }
    }

    pub(super) fn append(&mut self, path: &Pointer, item: Value, why: &str) {
        let mut list = self.get(path).clone();
        if !list.items().contains(&item) {
            list.push(item);
            self.set(path, list, why);
        }
    }

    pub(super) fn rename(&mut self, path: &Pointer, name: &str, why: &str) {
        let Some((holder, old)) = split(path) else { return };
        let Some(holder) = holder.find_mut(&mut self.object) else { return };
        if let Some(value) = holder.remove(&old) {
            holder.set(name, value);
            self.changes.push(format!("rename {} to {name}, {why}", path.to_field_path()));
        }
    }

    /// Removes a field or item, and the maps and lists that this empties. An empty item or `emptyDir` still has a meaning, and stays.
    pub(super) fn remove(&mut self, path: &Pointer, why: &str) {
        if path.find(&self.object).is_none() {
            return;
        }
        self.changes.push(format!("remove {}, {why}", path.to_field_path()));
        let mut path = path.clone();
        while let Some((holder, last)) = split(&path) {
            let Some(value) = holder.find_mut(&mut self.object) else { return };
            match last.parse::<usize>().ok().filter(|index| *index < value.items().len()) {
                Some(index) => _ = value.make_list().remove(index),
                None => _ = value.remove(&last),
            }
            let means_something =
                split(&holder).is_none_or(|(_, key)| key.parse::<usize>().is_ok() || key == "emptyDir");
            if !value.is_empty() || means_something {
                return;
            }
            path = holder;
        }
    }

    /// The paths of the pod specs.
    pub(super) fn specs(&self) -> Vec<Pointer> {
        fn search(value: &Value, path: Pointer, found: &mut Vec<Pointer>) {
            if value["containers"].as_list().is_some() {
                return found.push(path);
            }
            value.items().iter().enumerate().for_each(|(index, item)| search(item, path.clone().index(index), found));
            value.entries().iter().for_each(|(key, inner)| search(inner, path.clone().key(key), found));
        }
        let mut found = Vec::new();
        search(&self.object["spec"], "/spec".into(), &mut found);
        found
    }

    /// The path of the pod spec that holds `path`.
    pub(super) fn spec_of(&self, path: &Pointer) -> Option<Pointer> {
        self.specs().into_iter().find(|spec| path.is_within(spec))
    }

    /// The paths of the containers in the pod spec at `spec`, except ephemeral ones, which have no resources.
    pub(super) fn containers(&self, spec: &Pointer) -> Vec<Pointer> {
        let own = containers(self.get(spec)).filter(|container| container.list != CONTAINER_LISTS[2]);
        own.map(|container| spec.clone().key(container.list).index(container.index)).collect()
    }
}

/// The parent of `path`, and its last key.
pub(super) fn split(path: &Pointer) -> Option<(Pointer, String)> {
    let (holder, _) = path.as_str().rsplit_once('/')?;
    Some((Pointer::new(holder), path.tokens().next_back()?.into_owned()))
}
