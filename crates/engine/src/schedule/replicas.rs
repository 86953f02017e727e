//! Whether the last replica fits too. Every figure is an upper bound, so a warning is never a false alarm.

use podfate_data::{Pointer, Text};

use super::attempt::Attempt;
use super::demand::{self, PODS};
use super::filter::{Spread, claim_name, is_exclusive};
use super::nodes::Domains;
use super::obstacle::Cause;
use super::set::NodeSet;
use super::term::Term;
use super::{Index, explain};
use crate::{Finding, Id};

/// The most replicas that one rule allows.
struct Bound {
    most: i64,
    why: String,
    path: Pointer,
}

pub(super) fn shortfall(attempt: &Attempt, index: &Index, wanted: i64) -> Option<Finding> {
    if wanted < 2 {
        return None;
    }
    // Earlier replicas even out a spread, and each replica of a StatefulSet has claims of its own.
    let has_own_claims = !attempt.claims.is_empty();
    let nodes =
        attempt.clear_of(|cause| !(matches!(cause, Cause::Skew(_)) || has_own_claims && cause.is_about_a_claim()));
    // Any node that fits holds one, which in a large cluster settles it without a look at each.
    let crowds_itself = attempt.spec()["affinity"].has("podAntiAffinity") || !attempt.spreads.is_empty();
    if !crowds_itself
        && i64::try_from(attempt.fitting().len()).is_ok_and(|count| count >= wanted)
        && by_claim(attempt).is_none()
    {
        return None;
    }
    let (room, by_room) = room(attempt, &nodes);
    let spreads = attempt.spreads.iter().filter(|spread| spread.counts_itself).map(|spread| by_spread(spread, &room));
    let bounds = [by_room].into_iter().chain(by_anti_affinity(attempt, &room)).chain(spreads).chain(by_claim(attempt));
    let Bound { most, why, path } = bounds.min_by_key(|bound| bound.most).filter(|bound| bound.most < wanted)?;
    let help = match explain::autoscaler(attempt, index) {
        Some(name) => format!("The others stay pending, unless {name} adds nodes."),
        None => "The others stay pending.".into(),
    };
    let message = format!("at most {most} of the {wanted} replicas fit: {why}");
    Some(Finding::warning(Id::ReplicasDoNotFit, message).at(path, "").help(help))
}

fn total(counts: impl IntoIterator<Item = i64>) -> i64 {
    counts.into_iter().fold(0, i64::saturating_add)
}

/// How many replicas each node holds, and what is scarcest.
fn room(attempt: &Attempt, nodes: &NodeSet) -> (Vec<i64>, Bound) {
    let mut room: Vec<i64> =
        (0..attempt.nodes.len()).map(|node| if nodes.contains(node) { i64::MAX } else { 0 }).collect();
    let mut scarcest = Bound { most: i64::MAX, why: String::new(), path: Pointer::default() };
    let mut limit = |each: &dyn Fn(usize) -> i64, why: String, path: Pointer| {
        nodes.iter().for_each(|node| room[node] = room[node].min(each(node)));
        let most = total(nodes.iter().map(each));
        if most < scarcest.most {
            scarcest = Bound { most, why, path };
        }
    };
    let requests = demand::requests(attempt.pod, attempt.release());
    let counts = requests.iter().map(|(resource, amount)| (resource.clone(), demand::count(resource, *amount)));
    for (resource, count) in counts.chain([(Text::from(PODS), 1)]) {
        let free = attempt.free(&resource);
        let each = |node| if attempt.nodes.sized.contains(node) { free[node] / count.max(1) } else { i64::MAX };
        let path = if resource == PODS { "/spec".into() } else { demand::largest_request(attempt.spec(), &resource) };
        limit(&each, format!("the nodes run out of {resource}"), path);
    }
    if let Some((port, path)) = demand::host_ports(attempt.spec(), attempt.release()).into_iter().next() {
        limit(&|_| 1, format!("only one on a node can have host port {port}"), path);
    }
    let most = total(room.iter().copied());
    (room, Bound { most, ..scarcest })
}

/// The room in each domain, and that on nodes in none.
fn by_domain(domains: &Domains, room: &[i64]) -> (Vec<i64>, i64) {
    let (mut within, mut outside) = (vec![0_i64; domains.len()], 0_i64);
    for (node, room) in room.iter().enumerate() {
        let sum = domains.of(node).map_or(&mut outside, |domain| &mut within[domain]);
        *sum = sum.saturating_add(*room);
    }
    (within, outside)
}

fn by_anti_affinity(attempt: &Attempt, room: &[i64]) -> Vec<Bound> {
    let terms = Term::required(attempt.pod, "podAntiAffinity", attempt.release()).into_iter().enumerate();
    let bound = |(index, term): (usize, Term)| {
        let (within, outside) = by_domain(attempt.nodes.domains(&term.topology_key), room);
        Bound {
            most: total(within.into_iter().map(|room| room.min(1)).chain([outside])),
            why: format!("the anti-affinity allows one per {}", term.topology_key),
            path: Term::path("podAntiAffinity").index(index),
        }
    };
    terms.filter(|(_, term)| term.picks(&attempt.namespace, attempt.pod.labels())).map(bound).collect()
}

/// No domain can get further than `maxSkew` ahead of the one that fills up first.
fn by_spread(spread: &Spread, room: &[i64]) -> Bound {
    let (within, _) = by_domain(spread.domains, room);
    let domains = || spread.counts.iter().zip(&within).filter_map(|(count, room)| Some(((*count)?, *room)));
    let floor = domains().map(|(count, room)| count.saturating_add(room)).min().filter(|_| !spread.lacks_domains);
    let ceiling = floor.unwrap_or(0).saturating_add(spread.max_skew);
    Bound {
        most: total(domains().map(|(count, room)| room.min(ceiling - count).max(0))),
        why: "more would break the topology spread".into(),
        path: "/spec/topologySpreadConstraints".into(),
    }
}

fn by_claim(attempt: &Attempt) -> Option<Bound> {
    let volumes = attempt.spec()["volumes"].items().iter().enumerate().filter(|(_, volume)| !volume.has("ephemeral"));
    volumes.into_iter().find_map(|(index, volume)| {
        let name =
            claim_name(attempt.pod, volume).filter(|name| attempt.claims.iter().all(|own| own.name() != name))?;
        let claim = attempt.cluster.get(&super::filter::CLAIM, attempt.pod.namespace(), &name).present()?;
        let why = format!("the claim {name} is ReadWriteOncePod");
        is_exclusive(&claim).then(|| Bound { most: 1, why, path: Pointer::new("/spec/volumes").index(index) })
    })
}
