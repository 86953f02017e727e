//! The entry of a subject that passes. It holds only what the end of the report says, and that is a set.

use podfate_data::{ObjectKey, Text};
use podfate_engine::fate::Fate;
use podfate_finding::Id;

use super::{Entry, Topic};
use crate::sensitive;

/// So many notes, and so many assumptions, are remembered.
const REMEMBERED: usize = 16;

/// What earlier entries hold already. Neighbours have nearly the same notes, so most entries stay empty.
#[derive(Default)]
pub(in crate::report) struct Noted {
    notes: Vec<(Id, Text, String)>,
    assumptions: Vec<ObjectKey>,
}

impl Noted {
    /// All findings of `fate` are notes.
    pub(in crate::report) fn entry(&mut self, fate: &Fate) -> Entry {
        let mut entry = Entry::default();
        for note in &fate.findings {
            let own = (&note.id, &note.message, &note.actor);
            if self.notes.iter().all(|(id, actor, message)| (id, message, actor) != own) {
                let topic = if note.id == Id::Assumed { Topic::Assumed } else { Topic::Note };
                entry.notes.push((topic, sensitive::text(&note.message).into_owned(), note.actor.to_string()));
                remember(&mut self.notes, (note.id, note.actor.clone(), note.message.clone()));
            }
        }
        for object in fate.assumptions() {
            if !self.assumptions.contains(object) {
                entry.assumptions.push(object.clone());
                remember(&mut self.assumptions, object.clone());
            }
        }
        entry
    }
}

fn remember<T>(known: &mut Vec<T>, new: T) {
    if known.len() < REMEMBERED {
        known.push(new);
    }
}
