//! A volume that attaches to one node at a time. The scheduler does not know, and binds its pods anywhere; on a second
//! node they wait with a Multi-Attach error (k8s.io/kubernetes/pkg/controller/volume/attachdetach/reconciler).

use podfate_finding::Id;

use super::group::Group;
use super::{Fit, Limit};
use crate::capacity::{Shape, total};
use crate::storage::Tie;

/// Lowers `fit` to the pods that get their volumes.
pub(super) fn confine(groups: &[Group], fit: &mut Fit) {
    let wanted = total(groups.iter().map(|group| group.count));
    for group in groups {
        let attempt = &group.attempt;
        for (_, claim, path, is_private) in attempt.ties.iter().filter(|(tie, ..)| *tie == Tie::Attachment) {
            let holder = attempt.snapshot.claim_users(&attempt.namespace.name, claim).next();
            let sharers = groups.iter().filter(|other| other.attempt.shared_claims().contains(claim));
            let (sharing, spots) = sharers.fold((0, group.usable.clone()), |(count, nodes), other| {
                (other.count.saturating_add(count), nodes.or(&other.usable))
            });
            if *is_private || holder.is_none() && sharing < 2 {
                continue;
            }
            let (most, least, why) = match holder {
                Some(holder) => {
                    let (most, node) = (group.room[holder.node], &attempt.nodes.names[holder.node]);
                    let may_stray = group.usable.iter().any(|other| other != holder.node);
                    let why = format!("{} holds the ReadWriteOnce claim {claim} on {node}", holder.name());
                    (most, if may_stray { 0 } else { most }, why)
                }
                None => {
                    let most = group.room.iter().copied().max().unwrap_or(0);
                    let follows =
                        |rule: &crate::capacity::Rule| matches!(rule.shape, Shape::Together) && rule.is_per_node();
                    let may_stray = spots.len() > 1 && !attempt.rules.iter().any(follows);
                    let least = if may_stray { most.min(i64::from(sharing == group.count)) } else { most };
                    (most, least, format!("the ReadWriteOnce claim {claim} attaches to one node at a time"))
                }
            };
            let [most, least] = [most, least].map(|count| wanted - (group.count - count));
            if most < fit.most || least < fit.least && fit.most >= wanted {
                let limit = Limit { id: Id::MultiAttach, ..group.limit(&why, path) };
                (fit.limit, fit.packing) = (Some(limit), None);
            }
            (fit.most, fit.least) = (fit.most.min(most), fit.least.min(least));
        }
    }
}
