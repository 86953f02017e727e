//! The limits on how many identical pods a cluster holds.

use podfate_data::{Pointer, Text};

use crate::nodes::{Domains, NodeId, Nodes};
use crate::set::NodeSet;

/// Something that each replica consumes on its node, such as CPU, a host port or an attachment slot.
pub(crate) struct Need {
    /// Pods of several sets compete for the needs that share a name.
    pub(crate) name: Text,
    /// What each node has left. `i64::MAX` is no limit.
    pub(crate) free: Vec<i64>,
    pub(crate) each: i64,
    /// What stops a further replica, as a clause.
    pub(crate) why: String,
    /// The pod's field that asks for it.
    pub(crate) path: Pointer,
}

impl Need {
    pub(crate) fn one_a_node(name: impl Into<Text>, nodes: &Nodes, why: String, path: Pointer) -> Need {
        Need { name: name.into(), free: vec![1; nodes.len()], each: 1, why, path }
    }

    /// How many replicas `node` holds once others have taken `taken`.
    pub(crate) fn room(&self, node: NodeId, taken: i64) -> i64 {
        match self.free[node] {
            i64::MAX => i64::MAX,
            free => (free.saturating_sub(taken) / self.each.max(1)).max(0),
        }
    }
}

/// A limit on the replicas in each topology domain.
#[derive(Clone)]
pub(crate) struct Rule {
    /// Each node's domain, if it has one.
    pub(crate) domain_of: Vec<Option<usize>>,
    pub(crate) domains: usize,
    pub(crate) shape: Shape,
    pub(crate) why: String,
    pub(crate) path: Pointer,
}

#[derive(Clone)]
pub(crate) enum Shape {
    /// Each domain holds at most so many.
    Caps(Vec<i64>),
    /// A topology spread constraint that counts the replicas.
    Spread {
        /// The pods in each domain; `None` for one that does not take part.
        counts: Vec<Option<i64>>,
        max_skew: i64,
        /// Whether fewer domains take part than `minDomains`, so that the global minimum counts as zero.
        lacks_domains: bool,
    },
    /// All replicas must be in the first one's domain.
    Together,
}

impl Rule {
    pub(crate) fn over(domains: &Domains, total: usize, shape: Shape, why: String, path: Pointer) -> Rule {
        Rule { domain_of: (0..total).map(|node| domains.of(node)).collect(), domains: domains.len(), shape, why, path }
    }

    /// From groups of nodes that do not overlap, each with the most that it holds.
    pub(crate) fn caps(
        total: usize,
        groups: impl IntoIterator<Item = (NodeSet, i64)>,
        why: String,
        path: Pointer,
    ) -> Rule {
        let (mut domain_of, mut caps) = (vec![None; total], Vec::new());
        for (nodes, cap) in groups {
            nodes.iter().for_each(|node| domain_of[node] = Some(caps.len()));
            caps.push(cap);
        }
        Rule { domain_of, domains: caps.len(), shape: Shape::Caps(caps), why, path }
    }

    pub(crate) fn is_spread(&self) -> bool {
        matches!(self.shape, Shape::Spread { .. })
    }

    /// Whether no two nodes share a domain.
    pub(crate) fn is_per_node(&self) -> bool {
        self.domain_of.iter().flatten().count() == self.domains
    }

    /// The sum of `room` in each domain, and as a last entry that of the nodes in none.
    pub(crate) fn by_domain(&self, room: &[i64]) -> Vec<i64> {
        let mut within = vec![0_i64; self.domains + 1];
        for (domain, room) in self.domain_of.iter().zip(room) {
            let sum = &mut within[domain.unwrap_or(self.domains)];
            *sum = sum.saturating_add(*room);
        }
        within
    }

    /// How many replicas each entry of [`Rule::by_domain`] holds once no more fit. Only `Together` depends on their
    /// order: `is_lucky` chooses the domain with the most room, and otherwise that with the least.
    pub(crate) fn shares(&self, mut within: Vec<i64>, is_lucky: bool) -> Vec<i64> {
        match &self.shape {
            Shape::Caps(caps) => within.iter_mut().zip(caps).for_each(|(room, cap)| *room = *cap.min(room)),
            // No domain gets further than `maxSkew` ahead of the one that fills up first.
            Shape::Spread { counts, max_skew, lacks_domains } => {
                let fullest =
                    counts.iter().zip(&within).filter_map(|(count, room)| Some((*count)?.saturating_add(*room)));
                let ceiling = fullest.min().filter(|_| !lacks_domains).unwrap_or(0).saturating_add(*max_skew);
                for (room, count) in within.iter_mut().zip(counts) {
                    *room = (*room).min(ceiling - count.unwrap_or(0)).max(0);
                }
            }
            Shape::Together => {
                let open = (0..self.domains).filter(|domain| within[*domain] > 0);
                let chosen = open.max_by_key(|domain| if is_lucky { within[*domain] } else { -within[*domain] });
                within
                    .iter_mut()
                    .enumerate()
                    .filter(|(domain, _)| Some(*domain) != chosen)
                    .for_each(|(_, room)| *room = 0);
            }
        }
        within
    }
}

pub(crate) fn total(counts: impl IntoIterator<Item = i64>) -> i64 {
    counts.into_iter().fold(0, i64::saturating_add)
}
