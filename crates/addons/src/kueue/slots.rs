//! Numbers for the resources of flavors, so that quota arithmetic compares no names.

use std::ops::Index;

use podfate_data::Text;

/// One resource of one flavor, by its position in [`Slots`].
pub(super) type Slot = usize;

/// Each slot's flavor and resource.
#[derive(Default)]
pub(super) struct Slots {
    names: Vec<(Text, Text)>,
    /// The slots in the order of their names. There are few, so a search is faster than hashing.
    sorted: Vec<Slot>,
}

impl Slots {
    pub(super) fn find(&self, flavor: &str, resource: &str) -> Option<Slot> {
        self.search(flavor, resource).ok().map(|position| self.sorted[position])
    }

    pub(super) fn intern(&mut self, flavor: &str, resource: &str) -> Slot {
        let position = self.search(flavor, resource).unwrap_or_else(|position| {
            self.sorted.insert(position, self.names.len());
            self.names.push((flavor.into(), resource.into()));
            position
        });
        self.sorted[position]
    }

    /// Adds the slots of `other`, and returns the number that each has here.
    pub(super) fn adopt(&mut self, other: &Slots) -> Vec<Slot> {
        other.names.iter().map(|(flavor, resource)| self.intern(flavor, resource)).collect()
    }

    fn search(&self, flavor: &str, resource: &str) -> Result<usize, usize> {
        self.sorted.binary_search_by(|slot| {
            let own = &self.names[*slot];
            (own.1.len(), own.0.as_str(), own.1.as_str()).cmp(&(resource.len(), flavor, resource))
        })
    }
}

impl Index<Slot> for Slots {
    type Output = (Text, Text);

    fn index(&self, slot: Slot) -> &(Text, Text) {
        &self.names[slot]
    }
}
