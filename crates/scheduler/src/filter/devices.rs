//! The DynamicResources filter (k8s.io/kubernetes/pkg/scheduler/framework/plugins/dynamicresources).

use podfate_data::Text;
use podfate_finding::{Finding, Id};

use super::resource_claims::{self, gap};
use crate::attempt::{Attempt, DeviceClaims};
use crate::devices::{Budget, Claim, MOST_CONSUMERS, Shortage, Stop, View};
use crate::obstacle::{Cause, Halt, Stage};
use crate::set::NodeSet;

/// `daemon_nodes` are a DaemonSet's nodes, which get one pod each; empty for other pods.
pub(super) fn run(attempt: &mut Attempt, daemon_nodes: &[Text]) {
    let claims = resource_claims::resolve(attempt);
    if claims.is_empty() || !attempt.halts.is_empty() {
        return;
    }
    let view = attempt.snapshot.devices();
    // kube-scheduler runs this filter only on the nodes that passed the others.
    let mut reached = attempt.fitting();
    if !daemon_nodes.is_empty() {
        reached = reached.and(&attempt.nodes.named(daemon_nodes.iter().map(Text::as_str)));
    }
    let (pending, plan) = view.plan(&claims);
    let mut devices = DeviceClaims { all: claims.into(), pending, plan, work: 0, is_undecided: false };
    allocate(attempt, &view, &mut devices, &reached, !daemon_nodes.is_empty());
    for claim in devices.all.iter() {
        follow_allocation(attempt, &view, claim, &reached);
    }
    if !daemon_nodes.is_empty() && !devices.is_undecided && !devices.are_local() {
        share_out(attempt, &view, &devices.all, &reached.and(&attempt.fitting()));
    }
    attempt.devices = Some(devices);
}

/// Rules out the nodes on which the claims that are not allocated yet get no devices.
fn allocate(attempt: &mut Attempt, view: &View, devices: &mut DeviceClaims, reached: &NodeSet, is_daemon: bool) {
    let (pending, mut budget) = (&devices.pending, Budget::default());
    // Preemption or an earlier replica may yet bring the scheduler to these nodes.
    let open = attempt.within_reach().and(&attempt.considered());
    for (position, part) in devices.plan.parts.iter().enumerate() {
        let (mut short, mut broken, mut has_stopped) = (attempt.nodes.none(), None, false);
        for domain in &part.domains {
            let is_reached = domain.nodes.iter().any(|node| reached.contains(*node));
            let is_open = domain.nodes.iter().any(|node| open.contains(*node));
            match view.serves(pending, part, domain, &mut budget) {
                Ok(true) => {}
                Ok(false) => domain.nodes.iter().for_each(|node| short.insert(*node)),
                Err(Stop::Error { claim, words, why }) if is_reached && !is_daemon => {
                    let is_first = !std::mem::replace(&mut has_stopped, true);
                    attempt.halts.extend(is_first.then(|| abort(&pending[claim], words, &why)));
                }
                Err(Stop::Error { claim, why, .. }) => {
                    let (.., nodes) = broken.get_or_insert_with(|| (&pending[claim], why, attempt.nodes.none()));
                    domain.nodes.iter().for_each(|node| nodes.insert(*node));
                }
                Err(Stop::Undecided { claim, why }) if is_open && !devices.is_undecided => {
                    devices.is_undecided = true;
                    attempt.notes.push(gap(&pending[claim].name, &pending[claim].path, &why, ""));
                }
                Err(_) => {}
            }
        }
        if let Some((claim, why, nodes)) = broken {
            let why = format!("{} cannot be allocated, since {why}", claim.title());
            attempt.rule_out(nodes, claim.path.clone(), Cause::Unallocatable(why));
        }
        for ask in &part.asks {
            let cause = Cause::NoDeviceOfClass(pending[ask.claim].title(), ask.classes());
            attempt.rule_out(short.and(&ask.bare), pending[ask.claim].path.clone(), cause);
            short = short.without(&ask.bare);
        }
        let path = part.asks.first().map(|ask| pending[ask.claim].path.clone()).unwrap_or_default();
        let shortage = Shortage { pending: pending.clone(), plan: devices.plan.clone(), part: position };
        attempt.rule_out(short, path, Cause::TooFewDevices(shortage));
        devices.work += 20 * part.domains.len();
    }
    devices.work += budget.spent;
}

fn abort(claim: &Claim, words: String, why: &str) -> Halt {
    let help = "The scheduler then places the pod on no node, even if others have devices for it. \
        A selector must hold up on every device of its class: guard an attribute that some lack with has().";
    let finding = Finding::error(Id::Unschedulable, format!("{} cannot be allocated, since {why}", claim.title()));
    Halt { stage: Stage::Filter("DynamicResources"), words, finding: finding.at(claim.path.clone(), "").help(help) }
}

/// A claim that is allocated already ties the pod to the nodes that reach its devices.
fn follow_allocation(attempt: &mut Attempt, view: &View, claim: &Claim, reached: &NodeSet) {
    let Some((allocation, consumers)) = view.allocation_of(claim) else { return };
    if consumers >= MOST_CONSUMERS {
        let message = format!("{} has {consumers} consumers, which is all that a claim can have", claim.title());
        let finding = Finding::error(Id::Unschedulable, message).at(claim.path.clone(), "");
        let finding = finding.help("Give the pod a claim of its own, with a ResourceClaimTemplate.");
        return attempt.halts.push(Halt::new("resourceclaim in use", finding));
    }
    let nodes = allocation.nodes(attempt.nodes);
    if consumers == 0 && !reached.is_empty() && !reached.intersects(&nodes) {
        let why = "it is allocated on other nodes and has no consumer, so the scheduler would allocate it anew";
        return attempt.notes.push(gap(&claim.name, &claim.path, why, ""));
    }
    attempt.rule_out(attempt.nodes.all.without(&nodes), claim.path.clone(), Cause::AllocatedElsewhere(claim.title()));
}

/// A DaemonSet's pods compete for devices that several nodes reach. Which go without depends on their order.
fn share_out(attempt: &mut Attempt, view: &View, claims: &[Claim], nodes: &NodeSet) {
    let (inventory, mut usage) = (view.inventory, view.usage.clone());
    let without = nodes.filter(|node| {
        let view = View { usage: &usage, ..*view };
        let is_open = claims
            .iter()
            .filter_map(|claim| view.allocation_of(claim))
            .all(|(allocation, consumers)| consumers < MOST_CONSUMERS && allocation.nodes(view.nodes).contains(node));
        let allocations = view.allocate(claims, node).filter(|_| is_open);
        allocations.iter().flatten().for_each(|allocation| usage.assume(inventory, allocation));
        allocations.is_none()
    });
    let why = "the pods on other nodes take the devices that it would share with them".into();
    attempt.rule_out(without, "/spec/resourceClaims", Cause::Unallocatable(why));
}
