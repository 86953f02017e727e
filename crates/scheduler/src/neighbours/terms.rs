//! The earlier pods that bear on a workload by their labels or claims, indexed so that none has to visit them all.

use std::collections::HashMap;
use std::sync::Arc;

use podfate_data::Text;

use super::footprint::PodShape;
use crate::snapshot::Incoming;
use crate::term::Term;

/// A namespace, and a label's key and value. `None` stands for any.
type Key = (Option<Text>, Option<(Text, Text)>);

/// Each pod set is known by its position.
#[derive(Default)]
pub(super) struct Terms {
    pods: Vec<Arc<Incoming>>,
    by_label: HashMap<Key, Vec<usize>>,
    /// Those with an anti-affinity, by a label that it requires.
    repelling: HashMap<Key, Vec<usize>>,
    /// The users of each claim, by namespace and name.
    claims: HashMap<(Text, Text), Vec<usize>>,
}

fn keys_of(pod: &Incoming) -> impl Iterator<Item = Key> {
    let labels = pod.pod.labels().entries().iter().map(|(key, value)| Some((key.clone(), value.text())));
    labels.chain([None]).flat_map(|label| [(Some(pod.namespace.name.clone()), label.clone()), (None, label)])
}

impl Terms {
    /// For each namespace of `term`, the label that it requires which fewest pods have there.
    fn rarest(&self, term: &Term) -> Vec<Key> {
        let in_namespace = |namespace: Option<Text>| {
            let single = term.anchors().filter(|anchor| anchor.values.len() == 1);
            let labels = single.filter_map(|anchor| Some((anchor.key.clone(), anchor.values.first()?.clone())));
            let keys = labels.map(|label| (namespace.clone(), Some(label)));
            let rarest = keys.min_by_key(|key| self.by_label.get(key).map_or(0, Vec::len));
            rarest.unwrap_or((namespace, None))
        };
        match term.namespace_selector {
            Some(_) => vec![in_namespace(None)],
            None => term.namespaces.iter().cloned().map(Some).map(in_namespace).collect(),
        }
    }

    pub(super) fn add(&mut self, pod: &Arc<Incoming>) {
        let position = self.pods.len();
        keys_of(pod).for_each(|key| self.by_label.entry(key).or_default().push(position));
        for term in &pod.anti_affinity {
            for key in self.rarest(term) {
                self.repelling.entry(key).or_default().push(position);
            }
        }
        for claim in &pod.claims {
            self.claims.entry((pod.namespace.name.clone(), claim.clone())).or_default().push(position);
        }
        self.pods.push(pod.clone());
    }

    pub(super) fn picked_by<'t>(&'t self, term: &'t Term) -> impl Iterator<Item = usize> {
        let candidates = self.rarest(term).into_iter().filter_map(|key| self.by_label.get(&key)).flatten().copied();
        candidates.filter(|other| term.picks(&self.pods[*other].namespace, self.pods[*other].pod.labels()))
    }

    /// Those that `shape` selects, that repel it, or that mount one of its claims.
    pub(super) fn related<'t>(&'t self, shape: &'t PodShape) -> impl Iterator<Item = usize> {
        let own = &*shape.incoming;
        let picked = own.anti_affinity.iter().chain(&shape.spreads).flat_map(|term| self.picked_by(term));
        let repels = move |other: &usize| {
            self.pods[*other].anti_affinity.iter().any(|term| term.picks(&own.namespace, own.pod.labels()))
        };
        let repelling = keys_of(own).filter_map(|key| self.repelling.get(&key)).flatten().copied().filter(repels);
        // A claim that ties no pod to a node leaves the filters without a rule.
        let claims = own.claims.iter().filter(|_| shape.has_volume_rule);
        let sharing = claims.filter_map(move |claim| self.claims.get(&(own.namespace.name.clone(), claim.clone())));
        picked.chain(repelling).chain(sharing.flatten().copied())
    }
}
