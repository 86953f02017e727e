//! The earlier pods that bear on a workload by their labels or claims, indexed so that none has to visit them all.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::Text;

use super::footprint::PodShape;
use crate::snapshot::Incoming;
use crate::term::Term;

/// A label's key and value. `None` stands for every pod.
type Label = Option<(Text, Text)>;

/// Each pod set is known by its position.
#[derive(Default)]
pub(super) struct Terms {
    pods: Vec<Arc<Incoming>>,
    by_label: HashMap<Label, Vec<usize>>,
    /// Those with an anti-affinity, by a label that it requires.
    repelling: HashMap<Label, Vec<usize>>,
    /// The users of each claim, by namespace and name.
    claims: HashMap<(Text, Text), Vec<usize>>,
}

fn labels_of(pod: &Incoming) -> impl Iterator<Item = Label> {
    pod.pod.labels().entries().iter().map(|(key, value)| Some((key.clone(), value.text()))).chain([None])
}

/// Of the labels that `term` requires, the one with the fewest entries in `index`.
fn rarest(term: &Term, index: &HashMap<Label, Vec<usize>>) -> Label {
    let single = term.anchors().filter(|anchor| anchor.values.len() == 1);
    let labels = single.filter_map(|anchor| Some((anchor.key.clone(), anchor.values.first()?.clone())));
    labels.min_by_key(|label| index.get(&Some(label.clone())).map_or(0, Vec::len))
}

impl Terms {
    pub(super) fn add(&mut self, pod: &Arc<Incoming>) {
        let position = self.pods.len();
        labels_of(pod).for_each(|label| self.by_label.entry(label).or_default().push(position));
        for term in &pod.anti_affinity {
            self.repelling.entry(rarest(term, &self.by_label)).or_default().push(position);
        }
        for claim in &pod.claims {
            self.claims.entry((pod.namespace.name.clone(), claim.clone())).or_default().push(position);
        }
        self.pods.push(pod.clone());
    }

    pub(super) fn picked_by<'t>(&'t self, term: &'t Term) -> impl Iterator<Item = usize> {
        let candidates = self.by_label.get(&rarest(term, &self.by_label)).into_iter().flatten().copied();
        candidates.filter(|other| term.picks(&self.pods[*other].namespace, self.pods[*other].pod.labels()))
    }

    /// Those that `shape` selects, that repel it, or that mount one of its claims.
    pub(super) fn related<'t>(&'t self, shape: &'t PodShape) -> impl Iterator<Item = usize> {
        let own = &*shape.incoming;
        let picked = own.anti_affinity.iter().chain(&shape.spreads).flat_map(|term| self.picked_by(term));
        let repels = move |other: &usize| {
            self.pods[*other].anti_affinity.iter().any(|term| term.picks(&own.namespace, own.pod.labels()))
        };
        let repelling = labels_of(own).filter_map(|label| self.repelling.get(&label)).flatten().copied().filter(repels);
        // A claim that ties no pod to a node leaves the filters without a rule.
        let claims = own.claims.iter().filter(|_| shape.has_volume_rule);
        let sharing = claims.filter_map(move |claim| self.claims.get(&(own.namespace.name.clone(), claim.clone())));
        picked.chain(repelling).chain(sharing.flatten().copied())
    }
}
