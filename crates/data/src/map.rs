//! The fields of a JSON object.

use std::cmp::Ordering;

use crate::{Text, Value};

/// Fields in key order. Kubernetes objects have few, so a sorted vector beats hashing.
#[derive(Default, Debug)]
pub struct Map {
    fields: Vec<(Text, Value)>,
    /// A one-word Bloom filter: the [`mark`] of every key. Most look-ups are for absent fields, and end here.
    marks: u64,
    /// The [`tag`] of each of the first keys, so that a look-up reads only the key that it is after.
    tags: [u8; TAGGED],
}

const TAGGED: usize = 16;

/// A hash that the compiler works out for a literal key.
#[inline]
fn tag(key: &str) -> u8 {
    let bytes = key.as_bytes();
    let (Some(first), Some(last)) = (bytes.first(), bytes.last()) else { return 0 };
    let word = u32::from_le_bytes([bytes.len() as u8, *first, bytes[bytes.len() / 2], *last]);
    (word.wrapping_mul(0x9e37_79b1) >> 24) as u8
}

#[inline]
fn mark(tag: u8) -> u64 {
    1 << (tag % 64)
}

/// A bit in each byte of `tags` that equals `tag`. Only the lowest bit is sure to be right.
#[inline]
fn matches(tags: [u8; 8], tag: u8) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let differing = u64::from_le_bytes(tags) ^ (u64::from(tag) * ONES);
    differing.wrapping_sub(ONES) & !differing & (ONES << 7)
}

/// A map is cloned only to be changed, so the clone has room for a few more fields.
impl Clone for Map {
    fn clone(&self) -> Map {
        let mut fields = Vec::with_capacity(self.fields.len() + 3);
        fields.extend_from_slice(&self.fields);
        Map { fields, ..*self }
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

impl Map {
    /// An empty map.
    pub const fn new() -> Map {
        Map { fields: Vec::new(), marks: 0, tags: [0; TAGGED] }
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
        self.find(key).map(|(_, value)| value)
    }

    /// The value of a field for writing, added as null if absent.
    pub fn entry(&mut self, key: &str) -> &mut Value {
        let position = self.position(key).unwrap_or_else(|| self.add(key.into()));
        &mut self.fields[position].1
    }

    /// Sets a field. Unlike [`Map::entry`], this does not copy the key.
    pub fn insert(&mut self, key: Text, value: Value) {
        let position = self.position(&key).unwrap_or_else(|| self.add(key));
        self.fields[position].1 = value;
    }

    /// Adds an absent key, and returns its position.
    fn add(&mut self, key: Text) -> usize {
        let (name, tag) = (key.as_str(), tag(&key));
        let position = self.fields.partition_point(|(other, _)| order(other, name).is_lt());
        self.fields.insert(position, (key, Value::Null));
        self.marks |= mark(tag);
        if position < TAGGED {
            let (tags, shift) = (u128::from_le_bytes(self.tags), position * 8);
            let later = tags >> shift << shift;
            self.tags = ((tags ^ later) | (u128::from(tag) << shift) | (later << 8)).to_le_bytes();
        }
        position
    }

    /// Takes a field out.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let position = self.position(key)?;
        let (_, value) = self.fields.remove(position);
        self.retag(position);
        Some(value)
    }

    /// Keeps the fields for which `keep` holds; it may also change them.
    pub fn retain(&mut self, mut keep: impl FnMut(&Text, &mut Value) -> bool) {
        self.fields.retain_mut(|(key, value)| keep(key, value));
        self.retag(0);
    }

    /// The mark of a key that is gone may stay: it only costs time.
    fn retag(&mut self, from: usize) {
        self.tags.iter_mut().zip(&self.fields).skip(from).for_each(|(slot, (key, _))| *slot = tag(key));
    }

    #[inline]
    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        self.find(key).map(|(position, _)| position)
    }

    /// For a literal key, all that is left of this is a test of one bit and a call.
    #[inline]
    fn find(&self, key: &str) -> Option<(usize, &Value)> {
        let tag = tag(key);
        match key.len() {
            _ if self.marks & mark(tag) == 0 => None,
            2..4 => self.find_by_tag::<2>(key, tag),
            4..8 => self.find_by_tag::<4>(key, tag),
            8..16 => self.find_by_tag::<8>(key, tag),
            16..32 => self.find_by_tag::<16>(key, tag),
            _ => self.search(key),
        }
    }

    /// Two words of `N` bytes, which may overlap, cover `key`. Comparing those saves a call to `memcmp`.
    #[inline(never)]
    fn find_by_tag<const N: usize>(&self, key: &str, tag: u8) -> Option<(usize, &Value)> {
        let &[low, high] = self.tags.as_chunks().0 else { return None };
        let position = match matches(low, tag) {
            0 => 8 + matches(high, tag).trailing_zeros() / 8,
            found => found.trailing_zeros() / 8,
        } as usize;
        let (name, value) = self.fields.get(position)?;
        let (name, wanted) = (name.as_bytes(), key.as_bytes());
        let length = wanted.len();
        if name.len() == length && length >= N && name[..N] == wanted[..N] && name[length - N..] == wanted[length - N..]
        {
            return Some((position, value));
        }
        self.search(key)
    }

    #[inline(never)]
    fn search(&self, key: &str) -> Option<(usize, &Value)> {
        let position = self.fields.binary_search_by(|(name, _)| order(name, key)).ok()?;
        Some((position, &self.fields[position].1))
    }

    pub(crate) fn value_at_mut(&mut self, position: usize) -> Option<&mut Value> {
        self.fields.get_mut(position).map(|(_, value)| value)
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
        let (mut marks, mut tags) = (0, [0; TAGGED]);
        for (position, (key, _)) in fields.iter().enumerate() {
            let tag = tag(key);
            marks |= mark(tag);
            if let Some(slot) = tags.get_mut(position) {
                *slot = tag;
            }
        }
        Map { fields, marks, tags }
    }
}

impl<K: Into<Text>, V: Into<Value>> FromIterator<(K, V)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(fields: I) -> Map {
        fields.into_iter().map(|(key, value)| (key.into(), value.into())).collect::<Vec<_>>().into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn random_edits_agree_with_a_sorted_map() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            // Keys that differ in one byte often share a tag.
            let lengths = [0, 1, 3, 4, 7, 8, 15, 16, 31, 32, 40];
            let key = |rng: &mut fastrand::Rng| {
                let length = lengths[rng.usize(..lengths.len())];
                let odd = rng.usize(..=length);
                String::from_iter((0..length).map(|at| if at == odd { 'b' } else { 'a' }))
            };
            let keys = Vec::from_iter((0..rng.usize(1..60)).map(|_| key(&mut rng)));
            let mut expected = BTreeMap::from_iter(keys.iter().step_by(2).map(|key| (key.as_str(), Value::Null)));
            let mut map = Map::from_iter(expected.clone());
            for step in 0..60 {
                let key = keys[rng.usize(..keys.len())].as_str();
                match rng.u8(..10) {
                    0 => {
                        map.retain(|name, _| name.len() != key.len());
                        expected.retain(|name, _| name.len() != key.len());
                    }
                    1 | 2 => assert_eq!(map.remove(key), expected.remove(key)),
                    3..6 => {
                        *map.entry(key) = step.into();
                        expected.insert(key, step.into());
                    }
                    _ => {
                        map.insert(key.into(), step.into());
                        expected.insert(key, step.into());
                    }
                }
                assert!(keys.iter().all(|key| map.get(key) == expected.get(key.as_str())));
                assert!(map.entries().iter().map(|(key, _)| key.as_str()).eq(expected.keys().copied()));
            }
        }
    }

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
