//! Finds the field that decided a result, for findings to point at. Evaluation short-circuits, so it is the last field
//! read.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::{Map, Pointer, Value};

use super::Run;
use crate::{Dict, Val};

pub struct Blame {
    /// The location of each map in the object, by its address in memory.
    places: HashMap<*const Map, Pointer>,
    last: Option<Pointer>,
}

impl Blame {
    pub fn new(object: &Value) -> Blame {
        let mut places = HashMap::new();
        let mut pending = vec![(object, Pointer::default())];
        while let Some((value, place)) = pending.pop() {
            let nested = |value: &Value| matches!(value, Value::Map(_) | Value::List(_));
            let items = value.items().iter().enumerate().filter(|(_, item)| nested(item));
            pending.extend(items.map(|(index, item)| (item, place.clone().index(index))));
            let fields = value.entries().iter().filter(|(_, field)| nested(field));
            pending.extend(fields.map(|(key, field)| (field, place.clone().key(key))));
            if let Value::Map(map) = value {
                places.insert(Arc::as_ptr(map), place);
            }
        }
        Blame { places, last: None }
    }

    pub fn pointer(self) -> Option<Pointer> {
        self.last
    }
}

impl Run<'_> {
    pub(super) fn note_read(&mut self, map: &Dict, key: &Val) {
        if let Some(blame) = &mut self.blame
            && let Some(place) = map.as_json().and_then(|json| blame.places.get(&Arc::as_ptr(json)))
            && let Some(key) = key.as_str()
        {
            blame.last = Some(place.clone().key(key));
        }
    }

    /// The field read last, for [`Run::blame_again`].
    pub(super) fn blamed(&self) -> Option<Pointer> {
        self.blame.as_ref()?.last.clone()
    }

    /// Restores an earlier read as the deciding one, when the reads after it decided nothing.
    pub(super) fn blame_again(&mut self, earlier: Option<Pointer>) {
        if let Some(blame) = &mut self.blame {
            blame.last = earlier;
        }
    }
}
