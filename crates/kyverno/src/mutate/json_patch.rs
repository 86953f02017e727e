//! `patchesJson6902`, which is more lenient than the API server's JSON Patch (pkg/engine/mutate/patch/patchJSON6902.go).

use podfate_admission::patch;
use podfate_data::{Pointer, Value, map};

use crate::halt::{Evaluated, Halt};

/// How many nulls may pad a list up to the index that a path names.
const MOST_PADDING: usize = 1000;
/// How many steps a path may have.
const LONGEST_PATH: usize = 200;

/// The list of operations in a patch's YAML or JSON.
pub(crate) fn parse(text: &str) -> Result<Value, String> {
    let documents = podfate_yaml::read(text);
    let documents =
        documents.map_err(|error| format!("failed to convert patchesJSON6902 to JSON: {}", error.message))?;
    let operations = documents.into_iter().next().map(|document| document.value).unwrap_or_default();
    let is_operation = |operation: &Value| operation["op"].as_str().is_some() && operation["path"].as_str().is_some();
    if operations.is_null() || operations.as_list().is_some_and(|all| all.iter().all(is_operation)) {
        return Ok(operations);
    }
    Err("failed to decode patches: the patch is no list of operations, each with an op and a path".into())
}

/// `add` makes the maps and lists on its way, and `remove` passes over what is missing.
pub(super) fn apply(operations: &Value, object: &Value) -> Evaluated<Value> {
    let mut object = object.clone();
    for operation in operations.items() {
        let path = operation["path"].str();
        let pointer = Pointer::new(path.find('/').map_or("", |start| &path[start..]));
        let (holder, last) = pointer.as_str().rsplit_once('/').unwrap_or_default();
        let is_from_end =
            |list: &[Value]| last.parse::<isize>().is_ok_and(|at| at < 0 && at.unsigned_abs() <= list.len());
        let holder = Pointer::new(holder).find(&object);
        let is_missing = pointer.find(&object).is_none() && !holder.and_then(Value::as_list).is_some_and(is_from_end);
        match operation["op"].str() {
            "add" => make_way(&pointer, &mut object)?,
            "remove" if is_missing && !path.contains("/-") => continue,
            "remove" if is_missing && holder.is_some() => continue,
            "replace" if is_missing && holder.is_some() => {
                return Err(Halt::Error(format!(
                    "replace operation does not apply: doc is missing key: {path}: missing value"
                )));
            }
            _ => {}
        }
        object =
            patch::apply(&object, std::slice::from_ref(operation)).map_err(|error| Halt::Error(error.to_string()))?;
    }
    Ok(object)
}

fn make_way(pointer: &Pointer, object: &mut Value) -> Evaluated<()> {
    let steps: Vec<_> = pointer.tokens().collect();
    let too_far = || Halt::Unknown(format!("its patch adds {pointer}, which lies far outside the object"));
    let pad = |list: &mut Value, length: usize| {
        if length > list.items().len() + MOST_PADDING {
            return Err(too_far());
        }
        let list = list.make_list();
        list.resize(length.max(list.len()), Value::Null);
        Ok(())
    };
    if steps.len() > LONGEST_PATH {
        return Err(too_far());
    }
    let mut holder = object;
    for pair in steps.windows(2) {
        let (step, next) = (&pair[0], &pair[1]);
        holder = match (holder.as_list().is_some(), step.parse::<usize>()) {
            (true, Ok(index)) => {
                pad(holder, index.saturating_add(1))?;
                &mut holder.items_mut()[index]
            }
            (true, _) if step == "-1" => {
                pad(holder, 1)?;
                let last = holder.items().len() - 1;
                &mut holder.items_mut()[last]
            }
            (false, _) if holder.as_map().is_some() => holder.entry(step),
            _ => return Ok(()),
        };
        if holder.is_null() {
            match next.parse::<usize>() {
                Ok(index) => pad(holder, index)?,
                Err(_) if matches!(&**next, "-" | "-1") => pad(holder, 0)?,
                Err(_) => *holder = map! {},
            }
        }
    }
    Ok(())
}
