//! JSON Patch as API servers apply it, which is a little looser than RFC 6902.

use std::borrow::Cow;

use podfate_data::{Pointer, Value};

/// Servers refuse a patch whose copies add more bytes than this.
const MOST_COPIED: usize = 3 << 20;
/// A patch may nest values this deep, which keeps every later walk shallow.
const DEEPEST: usize = 256;

/// Why a patch does not apply, in the server's words.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum PatchError {
    /// A `test` operation found another value.
    #[error("testing value {0} failed: test failed")]
    TestFailed(String),
    /// An operation cannot be carried out.
    #[error("{0}")]
    Inapplicable(String),
}

/// `object` after `operations`.
pub fn apply(object: &Value, operations: &[Value]) -> Result<Value, PatchError> {
    let mut patching = Patching { object: object.clone(), copied: 0 };
    for operation in operations {
        patching.apply(operation)?;
    }
    Ok(patching.object)
}

struct Patching {
    object: Value,
    copied: usize,
}

/// A map or list, and a key or index that it need not have.
struct Slot<'a> {
    holder: &'a mut Value,
    key: String,
}

impl Patching {
    fn apply(&mut self, operation: &Value) -> Result<(), PatchError> {
        let op = operation["op"].as_str().unwrap_or("unknown");
        let field = |name: &str| {
            let missing =
                || format!("{op} operation failed to decode {name}: operation missing {name} field: missing value");
            operation[name].as_str().ok_or_else(missing)
        };
        let value = &operation["value"];
        let result = match op {
            "test" => return self.test(field("path").map_err(PatchError::Inapplicable)?, value),
            "add" => field("path").and_then(|path| self.add(path, value)),
            "remove" => field("path").and_then(|path| self.remove(path)),
            "replace" => field("path").and_then(|path| self.replace(path, value)),
            "move" | "copy" => field("from").and_then(|from| self.transfer(op, from, field("path")?)),
            _ => Err(format!("Unexpected kind: {op}")),
        };
        result.map_err(PatchError::Inapplicable)
    }

    fn slot(&mut self, path: &str) -> Option<Slot<'_>> {
        // Servers ignore whatever stands before the first slash.
        let pointer = Pointer::new(&path[path.find('/')?..]);
        let mut tokens: Vec<_> = pointer.tokens().map(Cow::into_owned).collect();
        let key = tokens.pop()?;
        let mut holder = &mut self.object;
        for token in tokens {
            holder = match holder.as_list().map(<[Value]>::len) {
                Some(length) => holder.items_mut().get_mut(position(&token, length).ok()?)?,
                None => holder.get_mut(&token)?,
            };
        }
        matches!(holder, Value::Map(_) | Value::List(_)).then_some(Slot { holder, key })
    }

    fn add(&mut self, path: &str, value: &Value) -> Result<(), String> {
        limit_depth(path, value)?;
        let slot = self.slot(path).ok_or_else(|| missing("add", &format!("path: \"{path}\"")))?;
        slot.insert(value.clone()).map_err(|why| failed("add", path, &why))
    }

    fn remove(&mut self, path: &str) -> Result<(), String> {
        let slot = self.slot(path).ok_or_else(|| missing("remove", &format!("path: \"{path}\"")))?;
        slot.take().map(drop).map_err(|why| failed("remove", path, &why))
    }

    fn replace(&mut self, path: &str, value: &Value) -> Result<(), String> {
        limit_depth(path, value)?;
        if path.is_empty() {
            self.object = value.clone();
            return Ok(());
        }
        let Slot { holder, key } = self.slot(path).ok_or_else(|| missing("replace", &format!("path: {path}")))?;
        let place = match holder.as_list().map(<[Value]>::len) {
            Some(length) => position(&key, length).ok().and_then(|index| holder.items_mut().get_mut(index)),
            None => Some(holder.entry(&key)),
        };
        *place.ok_or_else(|| missing("replace", &format!("key: {path}")))? = value.clone();
        Ok(())
    }

    fn transfer(&mut self, op: &str, from: &str, path: &str) -> Result<(), String> {
        let source = self.slot(from).ok_or_else(|| missing(op, &format!("from path: {from}")))?;
        let value = if op == "move" { source.take() } else { source.read() };
        let value = value.map_err(|why| failed(op, from, &why))?;
        limit_depth(path, &value)?;
        if op == "copy" {
            self.copied += value.to_string().len();
            if self.copied > MOST_COPIED {
                let size = self.copied;
                return Err(format!(
                    "Unable to complete the copy, the accumulated size increase of copy is {size}, exceeding the limit {MOST_COPIED}"
                ));
            }
        }
        let target = self.slot(path).ok_or_else(|| missing(op, &format!("destination path: {path}")))?;
        target.insert(value).map_err(|why| failed(op, path, &why))
    }

    fn test(&mut self, path: &str, expected: &Value) -> Result<(), PatchError> {
        let found = match self.slot(path) {
            Some(slot) => slot.read().map_err(|why| failed("test", path, &why)),
            None if path.is_empty() => Ok(self.object.clone()),
            None => Err(format!("test operation does not apply: is missing path: {path}: missing value")),
        };
        let equal = found.map_err(PatchError::Inapplicable)? == *expected;
        if equal { Ok(()) } else { Err(PatchError::TestFailed(path.to_owned())) }
    }
}

impl Slot<'_> {
    /// A key that a map lacks reads as null.
    fn read(self) -> Result<Value, String> {
        match self.holder.as_list() {
            Some(items) => Ok(self.holder[position(&self.key, items.len())?].clone()),
            None => Ok(self.holder[self.key.as_str()].clone()),
        }
    }

    fn take(self) -> Result<Value, String> {
        let Slot { holder, key } = self;
        match holder.as_list().map(<[Value]>::len) {
            Some(length) => Ok(holder.make_list().remove(position(&key, length)?)),
            None => {
                holder.remove(&key).ok_or_else(|| format!("Unable to remove nonexistent key: {key}: missing value"))
            }
        }
    }

    fn insert(self, value: Value) -> Result<(), String> {
        let Slot { holder, key } = self;
        match holder.as_list().map(<[Value]>::len) {
            Some(_) if key == "-" => holder.push(value),
            Some(length) => holder.make_list().insert(position(&key, length + 1)?, value),
            None => holder.set(&key, value),
        }
        Ok(())
    }
}

/// An index below `length`. A negative one counts from the end.
fn position(token: &str, length: usize) -> Result<usize, String> {
    let number: isize = token.parse().map_err(|_| {
        format!("value was not a proper array index: '{token}': strconv.Atoi: parsing \"{token}\": invalid syntax")
    })?;
    let index = usize::try_from(number).ok().or_else(|| length.checked_add_signed(number));
    index
        .filter(|index| *index < length)
        .ok_or_else(|| format!("Unable to access invalid index: {number}: invalid index referenced"))
}

fn limit_depth(path: &str, value: &Value) -> Result<(), String> {
    fn depth(value: &Value) -> usize {
        let inner = value.items().iter().chain(value.entries().iter().map(|(_, inner)| inner));
        1 + inner.map(depth).max().unwrap_or(0)
    }
    let within = path.matches('/').count() + depth(value) <= DEEPEST;
    if within { Ok(()) } else { Err(format!("the patched object is nested more than {DEEPEST} levels deep")) }
}

fn missing(op: &str, what: &str) -> String {
    format!("{op} operation does not apply: doc is missing {what}: missing value")
}

fn failed(op: &str, path: &str, why: &str) -> String {
    format!("error in {op} for path: '{path}': {why}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::object;

    fn patched(operations: &str) -> Result<String, String> {
        let operations = object(&format!("all: {operations}"));
        let result = apply(&object("{a: {b: 1}, l: [1, 2]}"), operations["all"].items());
        result.map(|value| value.to_string()).map_err(|error| error.to_string())
    }

    #[test]
    fn operations_apply_in_turn() {
        let operations = "[{op: add, path: /l/-1, value: 3}, {op: move, from: /a/b, path: /l/0}, \
                          {op: replace, path: /a/c~1d, value: x}, {op: test, path: /a/b, value: null}, \
                          {op: copy, from: /l/-1, path: /z}, {op: remove, path: /l/1}]";
        assert_eq!(patched(operations).unwrap(), r#"{"a":{"c/d":"x"},"l":[1,2,3],"z":3}"#);
    }

    #[test]
    fn failures_read_as_the_servers() {
        let message = |operation: &str| patched(&format!("[{operation}]")).unwrap_err();
        assert_eq!(
            message("{op: add, path: /x/y, value: 1}"),
            "add operation does not apply: doc is missing path: \"/x/y\": missing value"
        );
        assert_eq!(
            message("{op: remove, path: /a/c}"),
            "error in remove for path: '/a/c': Unable to remove nonexistent key: c: missing value"
        );
        assert!(message("{op: add, path: /l/3, value: 1}").contains("invalid index: 3"));
        assert_eq!(message("{op: test, path: /a/b, value: 2}"), "testing value /a/b failed: test failed");
    }

    #[test]
    fn a_patch_that_doubles_the_object_is_cut_off() {
        let doubling = (0..40).map(|round| format!("{{op: copy, from: /a, path: /a/{round}}}")).collect::<Vec<_>>();
        assert!(patched(&format!("[{}]", doubling.join(","))).unwrap_err().contains("exceeding the limit"));
    }
}
