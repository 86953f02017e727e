//! The fields of a JSON object.

use std::cmp::Ordering;

use crate::{Text, Value};

/// Fields in key order. Kubernetes objects have few, so a sorted vector beats hashing.
#[derive(Default, Debug)]
pub struct Map {
    fields: Vec<(Text, Value)>,
    /// A one-word Bloom filter: the [`mark`] of every key that was ever added. Most look-ups are for absent fields, and
    /// end here.
    marks: u64,
}

#[inline]
fn mark(key: &str) -> u64 {
    1 << ((key.len() * 7 + usize::from(key.bytes().next().unwrap_or(0))) % 64)
}

/// A map is cloned only to be changed, so the clone has room for a few more fields.
impl Clone for Map {
    fn clone(&self) -> Map {
        let mut fields = Vec::with_capacity(self.fields.len() + 3);
        fields.extend_from_slice(&self.fields);
        Map { fields, marks: self.marks }
    }
}

/// Compares the first bytes inline: most keys differ there, which saves a call to `memcmp`.
#[inline]
fn order(a: &str, b: &str) -> Ordering {
    a.as_bytes().first().cmp(&b.as_bytes().first()).then_with(|| a.cmp(b))
}

impl PartialEq for Map {
    fn eq(&self, other: &Map) -> bool {
        self.fields == other.fields
    }
}

/// Up to this size, comparing lengths first makes a scan faster than a binary search.
const SCAN_LIMIT: usize = 24;

impl Map {
    /// An empty map.
    pub const fn new() -> Map {
        Map { fields: Vec::new(), marks: 0 }
    }

    /// How many fields there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Whether there is no field.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// The fields in key order.
    #[inline]
    pub fn entries(&self) -> &[(Text, Value)] {
        &self.fields
    }

    /// The fields in key order, for writing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Text, &mut Value)> {
        self.fields.iter_mut().map(|(key, value)| (&*key, value))
    }

    /// The value of a field.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|position| &self.fields[position].1)
    }

    /// The value of a field for writing, added as null if absent.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        self.marks |= mark(key);
        let position = self.search(key).unwrap_or_else(|position| {
            self.fields.insert(position, (key.into(), Value::Null));
            position
        });
        &mut self.fields[position].1
    }

    /// Takes a field out.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.position(key).map(|position| self.fields.remove(position).1)
    }

    /// Keeps the fields for which `keep` holds; it may also change them.
    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.fields.retain_mut(|(key, value)| keep(key, value));
    }

    #[inline]
    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        if self.marks & mark(key) == 0 {
            None
        } else if self.fields.len() <= SCAN_LIMIT {
            self.fields.iter().position(|(name, _)| name.as_str() == key)
        } else {
            self.search(key).ok()
        }
    }

    pub(crate) fn value_at_mut(&mut self, position: usize) -> Option<&mut Value> {
        self.fields.get_mut(position).map(|(_, value)| value)
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.fields.binary_search_by(|(name, _)| order(name, key))
    }
}

/// Of several fields with one key, the last wins.
impl From<Vec<(Text, Value)>> for Map {
    fn from(mut fields: Vec<(Text, Value)>) -> Map {
        if !fields.is_sorted_by(|a, b| order(&a.0, &b.0).is_lt()) {
            fields.sort_by(|a, b| order(&a.0, &b.0));
            fields.dedup_by(|later, kept| {
                let same = later.0 == kept.0;
                if same {
                    std::mem::swap(later, kept);
                }
                same
            });
        }
        Map { marks: fields.iter().fold(0, |marks, (key, _)| marks | mark(key)), fields }
    }
}

impl<K: Into<Text>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(fields: I) -> Map {
        fields.into_iter().map(|(key, value)| (key.into(), value.into())).collect::<Vec<_>>().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_duplicate_wins_in_small_and_large_maps() {
        for size in [3, 100] {
            let map: Map = (0..size * 2).map(|n| (format!("k{}", n % size), n)).collect();
            assert_eq!(map.len(), size as usize);
            assert!((0..size).all(|n| map.get(&format!("k{n}")) == Some(&Value::from(n + size))));
            assert_eq!(map.get("k"), None);
        }
    }
}
