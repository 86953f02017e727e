//! Finds the field that decided a result, for findings to point at. Evaluation short-circuits, so it is the last field
//! read.

use std::sync::Arc;

use podfate_data::{Map, Pointer, Text, Value};

use super::Run;
use crate::{Dict, Val};

/// A key in one of the object's maps, which is known by its address in memory.
pub type Read = (*const Map, Text);

pub struct Blame {
    /// The object's maps.
    maps: Vec<*const Map>,
    last: Option<Read>,
}

impl Blame {
    pub fn new(object: &Value) -> Blame {
        let mut maps = Vec::new();
        add_maps(object, &mut maps);
        maps.sort_unstable();
        Blame { maps, last: None }
    }

    /// Whether the object has the map that was read last in several places. YAML's aliases share a map, and so do the
    /// equal blocks of a snapshot.
    pub fn is_ambiguous(&self) -> bool {
        self.last.as_ref().is_some_and(|(read, _)| self.maps.iter().filter(|map| **map == *read).count() > 1)
    }

    pub fn pointer(self, object: &Value) -> Option<Pointer> {
        let (map, key) = self.last?;
        Some(place_of(map, object)?.key(&key))
    }
}

/// A copy of `value` in which each map has an address of its own.
pub fn unshared(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(unshared).collect(),
        Value::Map(map) => {
            let fields = map.entries().iter().map(|(key, field)| (key.clone(), unshared(field)));
            fields.collect::<Map>().into()
        }
        _ => value.clone(),
    }
}

fn add_maps(value: &Value, maps: &mut Vec<*const Map>) {
    match value {
        Value::List(items) => items.iter().for_each(|item| add_maps(item, maps)),
        Value::Map(map) => {
            maps.push(Arc::as_ptr(map));
            map.entries().iter().for_each(|(_, field)| add_maps(field, maps));
        }
        _ => {}
    }
}

/// The first place of a map that the object has several times.
fn place_of(wanted: *const Map, value: &Value) -> Option<Pointer> {
    match value {
        Value::Map(map) if Arc::as_ptr(map) == wanted => Some(Pointer::default()),
        Value::Map(map) => map
            .entries()
            .iter()
            .find_map(|(key, field)| place_of(wanted, field).map(|rest| Pointer::default().key(key).join(&rest))),
        _ => {
            value.items().iter().enumerate().find_map(|(index, item)| {
                place_of(wanted, item).map(|rest| Pointer::default().index(index).join(&rest))
            })
        }
    }
}

impl Run<'_> {
    pub(super) fn note_read(&mut self, map: &Dict, key: &Val) {
        if let Some(blame) = &mut self.blame
            && let Some(map) = map.as_json().map(Arc::as_ptr).filter(|map| blame.maps.binary_search(map).is_ok())
            && let Val::Str(key) = key
        {
            blame.last = Some((map, key.clone()));
        }
    }

    /// The field read last, for [`Run::blame_again`].
    pub(super) fn blamed(&self) -> Option<Read> {
        self.blame.as_ref()?.last.clone()
    }

    /// Restores an earlier read as the deciding one, when the reads after it decided nothing.
    pub(super) fn blame_again(&mut self, earlier: Option<Read>) {
        if let Some(blame) = &mut self.blame {
            blame.last = earlier;
        }
    }
}
