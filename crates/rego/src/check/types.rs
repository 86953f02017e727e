//! The static types of Rego (OPA's v1/types/types.go).

use std::collections::BTreeMap;
use std::fmt;

use regorus::Value;

/// A type with more parts than this is widened, so that nested values cannot make it grow without bound.
const MOST_PARTS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Compatible with every type. It is also the type of whatever podfate cannot infer.
    Any,
    Null,
    Boolean,
    Number,
    String,
    /// An array whose length is known.
    Tuple(Vec<Type>),
    Array(Box<Type>),
    Set(Box<Type>),
    /// The values under constant keys, and the key and value types of all other entries.
    Object(BTreeMap<Value, Type>, Option<Box<(Type, Type)>>),
    Union(Vec<Type>),
    /// The name of a builtin where a value should be. It is compatible with no type.
    Function,
}

impl Type {
    pub fn array(item: Type) -> Type {
        Type::Array(item.into())
    }

    pub fn set(member: Type) -> Type {
        Type::Set(member.into())
    }

    pub fn object(key: Type, value: Type) -> Type {
        Type::Object(BTreeMap::new(), Some((key, value).into()))
    }

    pub fn of_scalar(scalar: &Value) -> Type {
        match scalar {
            Value::Null => Type::Null,
            Value::Bool(_) => Type::Boolean,
            Value::Number(_) => Type::Number,
            Value::String(_) => Type::String,
            _ => Type::Any,
        }
    }

    /// The type that holds all of `types`, if there are any.
    pub fn union(types: impl IntoIterator<Item = Type>) -> Option<Type> {
        let mut all: Vec<Type> = Vec::new();
        for next in types {
            for alternative in next.alternatives() {
                if *alternative == Type::Any || all.len() > MOST_PARTS {
                    return Some(Type::Any);
                } else if !all.contains(alternative) {
                    all.push(alternative.clone());
                }
            }
        }
        if all.len() > 1 { Some(Type::Union(all)) } else { all.pop() }
    }

    pub fn or(self, other: Type) -> Type {
        Type::union([self, other]).unwrap_or(Type::Any)
    }

    pub fn alternatives(&self) -> &[Type] {
        if let Type::Union(alternatives) = self { alternatives } else { std::slice::from_ref(self) }
    }

    /// The type itself, or a wider one if it is too large to keep.
    pub fn bounded(self) -> Type {
        match self {
            _ if self.parts() <= MOST_PARTS => self,
            Type::Tuple(_) | Type::Array(_) => Type::array(Type::Any),
            Type::Set(_) => Type::set(Type::Any),
            Type::Object(..) => Type::object(Type::Any, Type::Any),
            _ => Type::Any,
        }
    }

    fn parts(&self) -> usize {
        1 + match self {
            Type::Tuple(inner) | Type::Union(inner) => inner.iter().map(Type::parts).sum(),
            Type::Array(inner) | Type::Set(inner) => inner.parts(),
            Type::Object(fields, others) => {
                let others = others.iter().flat_map(|entry| [&entry.0, &entry.1]);
                fields.values().chain(others).map(Type::parts).sum()
            }
            _ => 0,
        }
    }

    /// The types of a collection's keys and of its values. A scalar has none.
    pub fn entries(&self) -> Option<(Type, Type)> {
        let entries: Vec<(Type, Type)> = match self {
            Type::Any => vec![(Type::Any, Type::Any)],
            Type::Tuple(items) => items.iter().map(|item| (Type::Number, item.clone())).collect(),
            Type::Array(item) => vec![(Type::Number, (**item).clone())],
            Type::Set(member) => vec![((**member).clone(), (**member).clone())],
            Type::Object(fields, others) => {
                let fields = fields.iter().map(|(key, value)| (Type::of_scalar(key), value.clone()));
                fields.chain(others.as_deref().cloned()).collect()
            }
            Type::Union(alternatives) => alternatives.iter().filter_map(Type::entries).collect(),
            Type::Null | Type::Boolean | Type::Number | Type::String | Type::Function => Vec::new(),
        };
        let (keys, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        Type::union(keys).zip(Type::union(values))
    }

    /// The type of the value under a constant key, unless there can be none.
    pub fn at(&self, key: &Value) -> Option<Type> {
        match (self, key) {
            (Type::Union(alternatives), _) => Type::union(alternatives.iter().filter_map(|one| one.at(key))),
            (Type::Tuple(items), Value::Number(index)) => items.get(usize::try_from(index.as_u64()?).ok()?).cloned(),
            (Type::Object(fields, _), _) if fields.contains_key(key) => fields.get(key).cloned(),
            (Type::Object(_, others), _) => {
                others.as_deref().filter(|(keys, _)| keys.overlaps(&Type::of_scalar(key))).map(|entry| entry.1.clone())
            }
            _ => self.entries().filter(|(keys, _)| keys.overlaps(&Type::of_scalar(key))).map(|(_, values)| values),
        }
    }

    /// Whether one value can have both types. OPA refuses only what can never match.
    pub fn overlaps(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Function, _) | (_, Type::Function) => false,
            (Type::Any, _) | (_, Type::Any) => true,
            (Type::Union(alternatives), other) | (other, Type::Union(alternatives)) => {
                alternatives.iter().any(|one| one.overlaps(other))
            }
            (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.overlaps(b)),
            (Type::Tuple(items), Type::Array(each)) | (Type::Array(each), Type::Tuple(items)) => {
                items.iter().all(|item| item.overlaps(each))
            }
            (Type::Array(a), Type::Array(b)) | (Type::Set(a), Type::Set(b)) => a.overlaps(b),
            (Type::Object(a, more_a), Type::Object(b, more_b)) => {
                let agree = |key| self.at(key).zip(other.at(key)).is_some_and(|(a, b)| a.overlaps(&b));
                a.keys().chain(b.keys()).all(agree)
                    && more_a.as_ref().zip(more_b.as_ref()).is_none_or(|(a, b)| a.1.overlaps(&b.1))
            }
            _ => self == other,
        }
    }
}

/// Types, with `separator` between them.
pub fn listed(types: &[Type], separator: &str) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Any => formatter.write_str("any"),
            Type::Function => formatter.write_str("function"),
            Type::Null => formatter.write_str("null"),
            Type::Boolean => formatter.write_str("boolean"),
            Type::Number => formatter.write_str("number"),
            Type::String => formatter.write_str("string"),
            Type::Tuple(items) => write!(formatter, "array<{}>", listed(items, ", ")),
            Type::Array(item) => write!(formatter, "array[{item}]"),
            Type::Set(member) => write!(formatter, "set[{member}]"),
            Type::Object(fields, others) => {
                let named: Vec<_> = fields.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                formatter.write_str("object")?;
                if !named.is_empty() {
                    write!(formatter, "<{}>", named.join(", "))?;
                }
                others.iter().try_for_each(|entry| write!(formatter, "[{}: {}]", entry.0, entry.1))
            }
            Type::Union(alternatives) => formatter.write_str(&listed(alternatives, " or ")),
        }
    }
}
