//! The memory for what one evaluation makes. Nothing is freed before the end, so it is small: each method returns
//! `None` when it is full.

use bumpalo::Bump;

use super::code::Form;
use super::value::Val;

const MOST_BYTES: usize = 12 << 20;
/// The most values that are gathered before they come here.
pub(super) const MOST_VALUES: usize = 1 << 17;
/// A collection weighs twice as much as its parts. So this bounds both the depth and the size of a value that shares
/// parts, and with them the stack and the time that a comparison takes.
const MOST_WEIGHT: u32 = 1 << 22;

#[derive(Default)]
pub(super) struct Heap(Bump);

impl Heap {
    pub fn room_for(&self, bytes: usize) -> Option<&Heap> {
        (self.0.allocated_bytes().saturating_add(bytes) <= MOST_BYTES).then_some(self)
    }

    pub fn text(&self, text: &str) -> Option<Val<'_>> {
        Some(Val::Str(self.room_for(text.len())?.0.alloc_str(text)))
    }

    pub fn big(&self, number: i128) -> Option<Val<'_>> {
        Some(Val::Big(self.room_for(size_of::<i128>())?.0.alloc(number)))
    }

    pub fn collect<'a>(&'a self, form: Form, parts: impl Iterator<Item = Val<'a>>) -> Option<Val<'a>> {
        let parts: Vec<Val> = parts.take(MOST_VALUES).collect();
        self.make(form, Some(&parts).filter(|parts| parts.len() < MOST_VALUES)?)
    }

    /// Also `None` if the parts conflict.
    pub fn make<'a>(&'a self, form: Form, parts: &[Val<'a>]) -> Option<Val<'a>> {
        match form {
            Form::Single => parts.split_first().filter(|(a, rest)| rest.iter().all(|b| *a == b)).map(|(a, _)| *a),
            Form::Array => self.copy(parts).map(|(items, weight)| Val::Array(items, weight)),
            Form::Set => {
                let (members, weight) = self.copy(parts)?;
                members.sort();
                Some(Val::Set(distinct(members), weight))
            }
            Form::Object => {
                let (parts, weight) = self.copy(parts)?;
                let (fields, _) = parts.as_chunks_mut::<2>();
                fields.sort_by_key(|[key, _]| *key);
                let fields = distinct(fields);
                fields.array_windows().all(|[[a, _], [b, _]]| a != b).then_some(Val::Object(fields, weight))
            }
        }
    }

    fn copy<'a>(&'a self, parts: &[Val<'a>]) -> Option<(&'a mut [Val<'a>], u32)> {
        let weight = |part: &Val| match part {
            Val::Array(_, weight) | Val::Set(_, weight) | Val::Object(_, weight) => *weight,
            _ => 1,
        };
        let weight = parts.iter().map(weight).fold(1, u32::saturating_add).saturating_mul(2);
        let heap = self.room_for(size_of_val(parts)).filter(|_| weight <= MOST_WEIGHT)?;
        Some((heap.0.alloc_slice_copy(parts), weight))
    }
}

/// Sorted items, without repeats.
fn distinct<T: Copy + PartialEq>(items: &mut [T]) -> &[T] {
    let mut kept = 0;
    for at in 0..items.len() {
        if kept == 0 || items[kept - 1] != items[at] {
            items[kept] = items[at];
            kept += 1;
        }
    }
    &items[..kept]
}
