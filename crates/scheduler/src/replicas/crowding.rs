//! The room that some groups are sure of, wherever the pods of the others land.

use super::group::{Group, Reach};
use super::spread::Spread;
use crate::capacity::{Need, Rule, total};
use crate::nodes::NodeId;
use crate::set::NodeSet;

pub(super) struct Crowding<'g> {
    rivals: Vec<Rival<'g>>,
    stocks: Vec<Stock>,
    /// How many of the pods each node holds without rivals.
    alone: Vec<i64>,
    /// And if every rival pod that could land there did.
    crowded: Vec<i64>,
}

struct Rival<'g> {
    group: &'g Group<'g>,
    /// Whether one of its pods keeps all of ours off its node.
    closes: bool,
}

/// A need, and what the rivals take of it.
struct Stock {
    need: Need,
    /// By one pod of each rival.
    takes: Vec<i64>,
    /// On each node, at most.
    taken: Vec<i64>,
}

impl<'g> Crowding<'g> {
    /// The room on `nodes` for any mix of the pods of `members`, which keep to `spreads`, each over single nodes.
    pub(super) fn of(
        members: &[&Group],
        groups: impl IntoIterator<Item = &'g Group<'g>>,
        nodes: &NodeSet,
        spreads: &[&Spread],
    ) -> Self {
        let size = members.first().map_or(0, |member| member.room.len());
        let is_rival = |other: &&Group| other.usable.intersects(nodes) && !other.is_among(members);
        let closes = |other: &Group| members.iter().any(|member| member.is_repelled_by(other) == Reach::Node);
        let rivals: Vec<_> =
            groups.into_iter().filter(is_rival).map(|group| Rival { group, closes: closes(group) }).collect();
        let stock = |need: Need, takes: Vec<i64>| {
            let mut taken = vec![0_i64; size];
            for (Rival { group, .. }, each) in rivals.iter().zip(&takes).filter(|(_, each)| **each > 0) {
                for node in group.usable.iter() {
                    taken[node] = taken[node].saturating_add(each.saturating_mul(group.most_on[node]));
                }
            }
            Stock { need, takes, taken }
        };
        let needs = largest_needs(members).into_iter().map(|need| {
            let takes = rivals.iter().map(|rival| rival.group.takes_of(&need)).collect();
            stock(need, takes)
        });
        let spreads = spreads.iter().map(|spread| {
            let takes = rivals.iter().map(|rival| rival.group.attempt.is_picked_by(&spread.term).into()).collect();
            stock(spread.as_need(), takes)
        });
        let stocks: Vec<_> = needs.chain(spreads).collect();
        let keep_apart = members.len() > 1 && members.iter().any(|member| closes(member));
        let count = if keep_apart { 1 } else { total(members.iter().map(|member| member.count)) };
        let (mut alone, mut crowded) = (vec![0; size], vec![0; size]);
        for node in nodes.iter() {
            alone[node] = stocks.iter().map(|it| it.need.room(node, 0)).fold(count, i64::min);
            crowded[node] = stocks.iter().map(|it| it.need.room(node, it.taken[node])).fold(count, i64::min);
        }
        let closed = rivals.iter().filter(|rival| rival.closes).flat_map(|rival| rival.group.usable.iter());
        closed.for_each(|node| crowded[node] = 0);
        Crowding { rivals, stocks, alone, crowded }
    }

    /// The sure room on all nodes together.
    pub(super) fn in_all(&self) -> i64 {
        self.within(&Vec::from_iter(0..self.alone.len()))
    }

    /// The sure room in each entry of [`Rule::by_domain`].
    pub(super) fn by_domain(&self, rule: &Rule) -> Vec<i64> {
        let mut members = vec![Vec::new(); rule.domains + 1];
        rule.domain_of.iter().zip(0..).for_each(|(domain, node)| members[domain.unwrap_or(rule.domains)].push(node));
        members.iter().map(|nodes| self.within(nodes)).collect()
    }

    /// The sure room on `nodes` together.
    pub(super) fn within(&self, nodes: &[NodeId]) -> i64 {
        let room = total(nodes.iter().map(|node| self.alone[*node]));
        let crowded = total(nodes.iter().map(|node| self.crowded[*node]));
        if room == crowded {
            return room;
        }
        let coming =
            |Rival { group, .. }: &Rival| total(nodes.iter().map(|node| group.most_on[*node])).min(group.count);
        let pods = |closes| self.rivals.iter().map(move |rival| if rival.closes == closes { coming(rival) } else { 0 });
        let (closing, sharing) = (total(pods(true)), Vec::from_iter(pods(false)));
        // Each rival pod reduces the room on one node only.
        let mut harm: Vec<_> = nodes.iter().map(|node| self.alone[*node] - self.crowded[*node]).collect();
        harm.sort_unstable_by(|a, b| b.cmp(a));
        let on_nodes = |pods: i64| total(harm.iter().copied().take(usize::try_from(pods).unwrap_or(usize::MAX)));
        let by_size = total(sharing.iter().enumerate().map(|(rival, pods)| {
            let displaced = |it: &Stock| it.takes[rival].saturating_add(it.need.each - 1) / it.need.each.max(1);
            self.stocks.iter().map(displaced).max().unwrap_or(0).saturating_mul(*pods)
        }));
        let by_demand = total(self.stocks.iter().map(|stock| {
            let demand = total(stock.takes.iter().zip(&sharing).map(|(each, pods)| each.saturating_mul(*pods)));
            self.displaced(stock, demand, nodes)
        }));
        let lost = on_nodes(closing).saturating_add(by_size.min(by_demand));
        (room - lost.min(on_nodes(closing.saturating_add(total(sharing))))).max(crowded)
    }

    /// The most places on `nodes` that rivals can take with `demand` of a stock. On each node they must first use up
    /// what our pods would leave over; they go where a place costs least.
    fn displaced(&self, Stock { need, taken, .. }: &Stock, demand: i64, nodes: &[NodeId]) -> i64 {
        let (each, mut offers) = (i128::from(need.each.max(1)), Vec::<(i128, i128)>::new());
        for &node in nodes {
            let places = i128::from(self.alone[node] - need.room(node, taken[node]).min(self.alone[node]));
            let first = i128::from(need.free[node]) - i128::from(self.alone[node]) * each + 1;
            match places {
                0 => {}
                _ if first <= each => offers.extend([(1, first), (places - 1, (places - 1) * each)]),
                _ => offers.push((places, first + (places - 1) * each)),
            }
        }
        offers.retain(|(places, _)| *places > 0);
        offers.sort_unstable_by(|(places, cost), (others, theirs)| (cost * others).cmp(&(theirs * places)));
        let (mut left, mut lost) = (if demand == i64::MAX { i128::MAX } else { demand.into() }, 0);
        for (places, cost) in offers {
            lost += places * cost.min(left) / cost.max(1);
            left -= cost.min(left);
        }
        i64::try_from(lost).unwrap_or(i64::MAX)
    }

    /// The need of which the rivals can leave least, if that is what takes the room.
    pub(super) fn scarcest(&self) -> Option<&Need> {
        let nodes = || (0..self.alone.len()).filter(|node| self.alone[*node] > 0);
        let left = |it: &Stock| total(nodes().map(|node| it.need.room(node, it.taken[node]).min(self.alone[node])));
        let scarcest = self.stocks.iter().min_by_key(|stock| left(stock))?;
        (left(scarcest) < total(self.alone.iter().copied())).then_some(&scarcest.need)
    }
}

/// The needs of a pod that is as large as each of `members`.
fn largest_needs(members: &[&Group]) -> Vec<Need> {
    let mut needs: Vec<Need> = Vec::new();
    for Need { name, free, each, why, path } in members.iter().flat_map(|member| &member.needs) {
        match needs.iter_mut().find(|known| known.name == *name) {
            Some(known) => {
                known.each = known.each.max(*each);
                known.free.iter_mut().zip(free).for_each(|(known, free)| *known = *free.min(known));
            }
            None => needs.push(Need {
                name: name.clone(),
                free: free.clone(),
                each: *each,
                why: why.clone(),
                path: path.clone(),
            }),
        }
    }
    // One member's claims may take the devices that another's need counts.
    for member in members.iter().filter(|member| members.len() > 1 && !member.devices.spoils.is_empty()) {
        needs.iter_mut().for_each(|need| need.each = need.each.max(member.takes_of(need)));
    }
    needs
}
