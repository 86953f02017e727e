//! Selecting a field or an item.

use podfate_data::{Map, Text};

use super::{Run, known};
use crate::Val;
use crate::error::{Fail, Outcome, fail};
use crate::library::convert::text_of;
use crate::program::{Access, Mode, Node};

/// A path that is not all JSON maps is tried again from each of its steps, which this keeps from being quadratic.
const LONGEST_BORROWED: usize = 6;

fn list_index(key: &Val) -> Outcome<i128> {
    match key {
        Val::Int(index) => Ok((*index).into()),
        Val::Uint(index) => Ok((*index).into()),
        Val::Double(index) if index.fract() == 0.0 => Ok(*index as i128),
        Val::Double(_) => fail(format_args!("unsupported index value {} in list", text_of(key)?)),
        _ => fail(format_args!("unsupported index type '{}' in list", key.type_name())),
    }
}

fn absent(container: &Val, key: &Val) -> Fail {
    match (container, text_of(key)) {
        (Val::List(_), Ok(index)) => Fail::runtime(format_args!("index out of bounds: {index}")),
        (_, key) => Fail::NoSuchKey(key.unwrap_or_default()),
    }
}

impl Run<'_> {
    pub(super) fn access(&mut self, access: &Access) -> Outcome {
        let Some((map, key, cost)) = self.in_json(access, LONGEST_BORROWED).filter(|_| self.blame.is_none()) else {
            return self.access_by_value(access);
        };
        let outcome = match (access.mode, map.get(key)) {
            (Mode::Presence, found) => Ok(Val::Bool(found.is_some())),
            (Mode::Optional, found) => Ok(Val::optional(found.map(Val::from))),
            (Mode::Required, found) => found.map(Val::from).ok_or_else(|| Fail::NoSuchKey(key.clone())),
        };
        if access.mode != Mode::Required {
            self.doubt_selection(access.mode);
        }
        self.charge(cost + u64::from(access.mode != Mode::Presence))?;
        outcome
    }

    /// A server does not charge for the optional steps that find nothing, and before 1.28 it does for `has`.
    fn doubt_selection(&mut self, mode: Mode) {
        self.doubt(u64::from(mode == Mode::Optional || mode == Mode::Presence && self.env.server < 28));
    }

    /// Most selections are a few constant fields of an input, which are followed without a value for each step. Returns
    /// the last map, the key to look up there, and the cost so far.
    fn in_json<'r>(&'r self, access: &'r Access, steps: usize) -> Option<(&'r Map, &'r Text, u64)> {
        let Node::Const(Val::Str(key)) = &access.key else { return None };
        let start = match &access.target {
            Node::Input(slot) => self.inputs.get(*slot)?,
            Node::Local(slot) => self.locals.get(self.frame + slot)?,
            Node::Access(outer) if outer.mode == Mode::Required => {
                let (map, field, cost) = self.in_json(outer, steps.checked_sub(1)?)?;
                return Some((map.get(field)?.as_map()?, key, cost + 1));
            }
            _ => return None,
        };
        let Val::Map(start) = start else { return None };
        Some((start.as_json()?, key, 1))
    }

    fn access_by_value(&mut self, access: &Access) -> Outcome {
        let target = self.node(&access.target)?;
        let computed;
        let key = match access.key.constant() {
            Some(key) => key,
            None => {
                computed = self.continued_path(&access.key)?;
                &computed
            }
        };
        self.charge(u64::from(access.mode != Mode::Presence) + u64::from(!access.target.is_path()))?;
        // Whatever is selected from an optional is optional too.
        let (found, optional) = match &target {
            Val::Optional(None) => (None, true),
            Val::Optional(Some(container)) => (self.look_up(container, key)?, true),
            container => (self.look_up(container, key)?, access.mode == Mode::Optional),
        };
        self.doubt_selection(if optional { Mode::Optional } else { access.mode });
        match found {
            Some(Val::Unknown(_)) => known(found),
            _ if access.mode == Mode::Presence => Ok(Val::Bool(found.is_some())),
            _ if optional => Ok(Val::optional(found)),
            Some(value) => Ok(value),
            None => Err(absent(&target, key)),
        }
    }

    fn look_up(&mut self, container: &Val, key: &Val) -> Outcome<Option<Val>> {
        if !matches!(key, Val::Str(_) | Val::Int(_) | Val::Uint(_) | Val::Double(_) | Val::Bool(_)) {
            return fail(format_args!("invalid qualifier type: {}", key.go_type()));
        }
        match container {
            Val::Map(map) => {
                self.note_read(map, key);
                Ok(map.get(key).or_else(|| map.fallback()))
            }
            Val::List(list) => Ok(usize::try_from(list_index(key)?).ok().and_then(|index| list.get(index))),
            Val::Struct(object) => Ok(object.fields.get(key)),
            _ => Ok(None),
        }
    }
}
