//! Places in an object, as JSON Pointers (RFC 6901).

use std::borrow::Cow;
use std::fmt::{self, Write};

use crate::Value;

/// A place in an object. The default is the object itself.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Pointer(String);

impl Pointer {
    /// A pointer from its escaped text, such as `/spec/containers/0`.
    pub fn new(escaped: impl Into<String>) -> Pointer {
        Pointer(escaped.into())
    }

    /// The place that an API server's field path, such as `spec.containers[0].resources.limits[cpu]`, means in
    /// `object`.
    ///
    /// API servers write dots inside keys unescaped, so the object decides where a key ends.
    pub fn from_field_path(path: &str, object: &Value) -> Pointer {
        let (mut pointer, mut node, mut rest) = (Pointer::default(), object, path);
        while !rest.is_empty() {
            let (token, after) = next_field(rest, node);
            pointer = pointer.key(token);
            node = child(node, token).unwrap_or(Value::null());
            rest = after.strip_prefix('.').unwrap_or(after);
        }
        pointer
    }

    /// This place's field `key`.
    #[must_use]
    pub fn key(mut self, key: &str) -> Pointer {
        self.start_token(key.len());
        let mut rest = key;
        while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'~' | b'/')) {
            self.0.extend([&rest[..at], if rest[at..].starts_with('~') { "~0" } else { "~1" }]);
            rest = &rest[at + 1..];
        }
        self.0.push_str(rest);
        self
    }

    /// This place's item `index`.
    #[must_use]
    pub fn index(mut self, index: usize) -> Pointer {
        self.start_token(2);
        // Writing to a string cannot fail.
        let _ = write!(self.0, "{index}");
        self
    }

    /// Pointers grow token by token, so this leaves room for the next ones too.
    fn start_token(&mut self, length: usize) {
        if self.0.capacity() <= self.0.len() + length {
            self.0.reserve(length + 48);
        }
        self.0.push('/');
    }

    /// The place `rest` below this one.
    #[must_use]
    pub fn join(mut self, rest: &Pointer) -> Pointer {
        self.0.push_str(&rest.0);
        self
    }

    /// The escaped text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The keys and indices on the way, unescaped.
    pub fn tokens(&self) -> impl DoubleEndedIterator<Item = Cow<'_, str>> {
        self.0.strip_prefix('/').into_iter().flat_map(|text| text.split('/')).map(|token| {
            if token.contains('~') { token.replace("~1", "/").replace("~0", "~").into() } else { token.into() }
        })
    }

    /// Whether this is `ancestor` or lies below it.
    pub fn is_within(&self, ancestor: &Pointer) -> bool {
        self.0.strip_prefix(&ancestor.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The value at this place in `object`.
    pub fn find<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        self.tokens().try_fold(object, |node, token| child(node, &token))
    }

    /// The value at this place in `object`, for writing.
    pub fn find_mut<'a>(&self, object: &'a mut Value) -> Option<&'a mut Value> {
        self.tokens().try_fold(object, |node, token| match node {
            Value::List(_) => node.items_mut().get_mut(token.parse::<usize>().ok()?),
            _ => node.get_mut(&token),
        })
    }

    /// The place as people write it: `spec.containers[0].resources.limits[nvidia.com/gpu]`.
    pub fn to_field_path(&self) -> String {
        let mut path = String::new();
        for token in self.tokens() {
            let plain = token.starts_with(|c: char| c.is_ascii_alphabetic()) && !token.contains(['.', '/']);
            if !plain {
                path.extend(["[", &token, "]"]);
            } else {
                path.extend([if path.is_empty() { "" } else { "." }, &token]);
            }
        }
        path
    }
}

fn child<'a>(node: &'a Value, token: &str) -> Option<&'a Value> {
    match node {
        Value::List(items) => items.get(token.parse::<usize>().ok()?),
        _ => node.get(token),
    }
}

fn next_field<'a>(path: &'a str, node: &Value) -> (&'a str, &'a str) {
    if let Some(inside) = path.strip_prefix('[') {
        return inside.split_once(']').unwrap_or((inside, ""));
    }
    let mut ends = path.match_indices(['.', '[']).map(|(end, _)| end).chain([path.len()]);
    let shortest = ends.clone().next().unwrap_or(path.len());
    path.split_at(ends.find(|end| node.get(&path[..*end]).is_some()).unwrap_or(shortest))
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl From<&str> for Pointer {
    fn from(escaped: &str) -> Pointer {
        Pointer::new(escaped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn field_paths_resolve_against_the_object() {
        let object = Value::from_json(r#"{"spec":{"c":[{"limits":{"nvidia.com/gpu":1}}]}}"#).unwrap();
        for path in ["spec.c[0].limits[nvidia.com/gpu]", "spec.c[0].limits.nvidia.com/gpu"] {
            let pointer = Pointer::from_field_path(path, &object);
            assert_eq!(pointer.as_str(), "/spec/c/0/limits/nvidia.com~1gpu");
            assert_eq!(pointer.find(&object), Some(&Value::Int(1)));
            assert_eq!(pointer.to_field_path(), "spec.c[0].limits[nvidia.com/gpu]");
        }
        assert_eq!(Pointer::from_field_path("spec.x.y", &object).as_str(), "/spec/x/y");
    }

    #[test]
    fn within_respects_token_boundaries() {
        assert!(Pointer::new("/a/b").is_within(&"/a".into()));
        assert!(!Pointer::new("/ab").is_within(&"/a".into()));
    }
}
