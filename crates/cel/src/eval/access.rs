//! Selecting a field or an item.

use super::{Run, known};
use crate::Val;
use crate::error::{Fail, Outcome, fail};
use crate::library::convert::text_of;
use crate::program::{Access, Mode};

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
        match found {
            _ if access.mode == Mode::Presence => Ok(Val::Bool(found.is_some())),
            Some(Val::Unknown(_)) => known(found),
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
