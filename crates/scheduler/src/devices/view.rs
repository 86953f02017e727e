//! The devices of one snapshot, as the filter and the replica count query them.

use std::sync::{Arc, PoisonError};

use podfate_cel::CompileError;
use podfate_data::{ServerVersion, Text, Value, map};

use super::allocator::{Allocator, Budget, Pick, Stop};
use super::claim::Claim;
use super::inventory::Inventory;
use super::plan::{Domain, Part, Plan};
use super::topology::Topology;
use super::usage::{Allocation, Usage};
use crate::nodes::{NodeId, Nodes};

/// Bounds the memory of a scan over many distinct claims.
const MOST_PLANS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) inventory: &'a Inventory,
    pub(crate) topology: &'a Topology,
    pub(crate) usage: &'a Usage,
    pub(crate) nodes: &'a Nodes,
    pub(crate) release: &'a ServerVersion,
}

impl View<'_> {
    /// The allocation that a claim has already, and how many consumers that has.
    pub(crate) fn allocation_of(&self, claim: &Claim) -> Option<(Arc<Allocation>, i64)> {
        self.usage.allocation_of(self.inventory, claim.shared.as_ref()?)
    }

    pub(crate) fn compile_error(&self, selector: &Text) -> Option<CompileError> {
        self.inventory.selectors.answers(selector).err()
    }

    /// The claims that are not allocated yet, and the plan for those.
    pub(crate) fn plan(&self, claims: &[Claim]) -> (Arc<[Claim]>, Arc<Plan>) {
        let pending: Arc<[_]> = claims.iter().filter(|claim| self.allocation_of(claim).is_none()).cloned().collect();
        let specs = format!("{:?}", Vec::from_iter(pending.iter().map(|claim| &claim.spec)));
        let mut plans = self.topology.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if plans.len() > MOST_PLANS {
            plans.clear();
        }
        let new = || Arc::new(Plan::new(self.inventory, self.topology, self.nodes, self.release, &pending));
        let plan = plans.entry(specs).or_insert_with(new).clone();
        (pending, plan)
    }

    fn allocator<'p>(&'p self, claims: &'p [Claim], part: &'p Part) -> Allocator<'p> {
        Allocator { inventory: self.inventory, release: self.release, claims, part, order: &[] }
    }

    /// Whether a part finds its devices in a domain.
    pub(crate) fn serves(
        &self,
        pending: &[Claim],
        part: &Part,
        domain: &Domain,
        budget: &mut Budget,
    ) -> Result<bool, Stop> {
        self.allocator(pending, part).serves(domain, self.usage, budget)
    }

    /// What a pod with these claims holds on `node`, if it gets them all there.
    pub(crate) fn allocate(&self, claims: &[Claim], node: NodeId) -> Option<Vec<Arc<Allocation>>> {
        let (pending, plan) = self.plan(claims);
        let mut picks = Vec::new();
        for part in &plan.parts {
            let (allocator, domain) = (self.allocator(&pending, part), &part.domains[part.domain_of[node]]);
            picks.extend(allocator.allocate(domain, self.usage, |_| true, &mut Budget::default()).ok()??);
        }
        let new = pending.iter().enumerate().map(|(position, claim)| {
            let own = || picks.iter().filter(move |pick| pick.ask.claim == position);
            let selectors = own().filter(|_| claim.shared.is_some()).filter_map(|it| self.node_selector(it, node));
            let holds = own().filter(|pick| !pick.choice.is_admin).map(|pick| pick.hold.clone()).collect();
            Arc::new(Allocation { claim: claim.shared.clone(), holds, node_selectors: selectors.collect() })
        });
        let old = claims.iter().filter_map(|claim| self.allocation_of(claim)).map(|(allocation, _)| allocation);
        Some(old.chain(new).collect())
    }

    /// The nodes to which a device ties its claim, unless those are all.
    fn node_selector(&self, pick: &Pick, node: NodeId) -> Option<Value> {
        let device = &self.inventory.devices[pick.hold.device];
        let site = &self.inventory.sites[device.site];
        if site["nodeName"].is_empty() && !device.fields["bindsToNode"].is_true() {
            return site.get("nodeSelector").cloned();
        }
        let name = vec![Value::from(&self.nodes.names[node])];
        let field = map! { "key" => "metadata.name", "operator" => "In", "values" => name };
        Some(map! { "nodeSelectorTerms" => vec![map! { "matchFields" => vec![field] }] })
    }

    /// The fewest and the most pods in a row that get a regular part's devices in each domain: `i64::MAX` if `enough` do.
    pub(crate) fn repeats(
        &self,
        pending: &[Claim],
        part: &Part,
        enough: impl Fn(&Domain) -> i64,
    ) -> Result<Vec<(i64, i64)>, Stop> {
        let (allocator, mut usage, mut budget) = (self.allocator(pending, part), self.usage.clone(), Budget::default());
        let in_domain = |domain: &Domain| {
            let slices = part.shuffled(self.inventory, domain);
            if !slices.is_empty() {
                return allocator.repeats_by_chance((domain, &slices), self.usage, enough(domain), &mut budget);
            }
            for served in 0..enough(domain) {
                let is_wanted = |claim: &Claim| served == 0 || claim.shared.is_none();
                let Some(mut picks) = allocator.allocate(domain, &usage, is_wanted, &mut budget)? else {
                    return Ok((served, served));
                };
                picks.retain(|pick| !pick.choice.is_admin);
                if picks.is_empty() {
                    break;
                }
                picks.iter().for_each(|pick| usage.hold(self.inventory, &pick.hold));
            }
            Ok((i64::MAX, i64::MAX))
        };
        part.domains.iter().map(in_domain).collect()
    }
}
