//! Saves memory on objects that are much alike, as the pods of one workload are.

use std::sync::Arc;

use crate::Value;

impl Value {
    /// Replaces each part that equals its counterpart in `other` by a reference to that. Returns whether the whole is
    /// equal.
    pub fn share_with(&mut self, other: &Value) -> bool {
        let is_same = match (&mut *self, other) {
            (Value::List(own), Value::List(theirs)) if Arc::strong_count(own) == 1 => {
                let pairs = Arc::make_mut(own).iter_mut().zip(theirs.iter());
                let shared = pairs.map(|(own, theirs)| usize::from(own.share_with(theirs))).sum::<usize>();
                shared == own.len() && shared == theirs.len()
            }
            (Value::Map(own), Value::Map(theirs)) if Arc::strong_count(own) == 1 => {
                let pairs = Arc::make_mut(own).iter_mut().filter_map(|(key, own)| Some((own, theirs.get(key)?)));
                let shared = pairs.map(|(own, theirs)| usize::from(own.share_with(theirs))).sum::<usize>();
                shared == own.len() && shared == theirs.len()
            }
            // A part that is shared already stays allocated, so replacing it would free nothing.
            (Value::List(_) | Value::Map(_), _) => self.shares_storage(other),
            // 1 and 1.0 are equal, but are not written alike.
            (Value::Float(_), _) | (_, Value::Float(_)) => false,
            _ => self == other,
        };
        if is_same {
            *self = other.clone();
        }
        is_same
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_parts_are_shared_and_nothing_changes() {
        let other = Value::from_json(r#"{"a":{"b":[1]},"c":[{"d":1},{}],"e":[1],"f":{"g":1,"h":2}}"#).unwrap();
        let text = r#"{"a":{"b":[1]},"c":[{"d":1}],"e":[1.0],"f":{"g":1}}"#;
        let mut own = Value::from_json(text).unwrap();
        assert!(!own.share_with(&other));
        assert_eq!(own.to_string(), text);
        assert!(own["a"].shares_storage(&other["a"]) && own["c"][0].shares_storage(&other["c"][0]));
    }
}
