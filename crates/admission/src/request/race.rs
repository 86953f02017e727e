//! Mutating policies whose order decides what becomes of an object. They are tried backwards, and those that get in
//! each other's way in every order. The webhooks are left out, since they must be called only once.

use podfate_data::{Value, diff};
use podfate_finding::Finding;

use super::chain::Chain;
use super::{Author, Trace};
use crate::order::{self, MOST_RIVALS, permuted, sorted};
use crate::server::ApiServer;
use crate::stage::{Mutator, Notes, Request};

/// A policy's binding, with one of its parameters.
type Invocation = Box<dyn Mutator>;

const CURE: &str = "Make them agree, or set reinvocationPolicy: IfNeeded where one reads what another writes.";

/// The gap, if two orders give different objects, or only one refuses.
pub(super) fn gap(server: &ApiServer, request: &Request, object: &Value) -> Option<Finding> {
    let policies = server.policies().stages.mutators.iter();
    let selected = policies.filter(|policy| policy.selected(request, object, &mut Notes::default()));
    let all: Vec<Invocation> = selected.flat_map(|policy| policy.invocations(request)).collect();
    if all.len() < 2 {
        return None;
    }
    let plugins = &server.plugins.stages().mutators;
    let start = || {
        let mut chain = Chain::new(request, object.clone(), false);
        chain.decoded(object.clone());
        plugins.iter().for_each(|plugin| chain.mutate_by_plugin(request, plugin.as_ref()));
        chain
    };
    let run = |in_order: Vec<&Invocation>| {
        let mut chain = start();
        chain.mutate::<&Invocation>(request, plugins, [in_order.as_slice(), &[]]);
        chain.finish()
    };
    let by_name = run(all.iter().collect());
    if let Some(gap) = difference(&by_name, &run(all.iter().rev().collect())) {
        return Some(gap);
    }
    // Two have no other order.
    let rivals = if all.len() > 2 { rivals(&all, request, start().object()) } else { Vec::new() };
    if rivals.len() > MOST_RIVALS {
        let names = listed(rivals.iter().map(|at| all[*at].actor()).collect());
        return Some(order::gap(&format!("what {names} write depends on their order"), CURE));
    }
    let orders: usize = (1..=rivals.len()).product();
    (1..orders).find_map(|number| difference(&by_name, &run(permuted(&all, &rivals, number))))
}

/// The positions of those whose order matters in one pass. If they are too many to try, those for which it still does
/// after reinvocation.
fn rivals(all: &[Invocation], request: &Request, object: &Value) -> Vec<usize> {
    let apply = |policy: &Invocation, object: &Value| -> Option<Value> {
        let mut changed = object.clone();
        policy.mutate(request, &mut changed, &mut Notes::default()).ok()?;
        if changed != *object {
            podfate_registry::set_defaults(&request.resource.gvk, &mut changed, request.cluster.release());
        }
        Some(changed)
    };
    let found = order::rivals(all, object, apply, |a, b| a == b || a.map(sorted) == b.map(sorted));
    if found.len() <= MOST_RIVALS {
        return found;
    }
    let again = Vec::from_iter(all.iter().filter(|policy| {
        policy.reinvoked() && matches!(policy.applies(request, object, &mut Notes::default()), Ok(true))
    }));
    let settled = |left: Option<Value>| -> Option<Value> {
        again.iter().copied().try_fold(left?, |current, policy| apply(policy, &current)).map(sorted)
    };
    order::rivals(all, object, apply, |a, b| a == b || settled(a) == settled(b))
}

fn difference(one: &Trace, other: &Trace) -> Option<Finding> {
    let matter = match (&one.refusal, &other.refusal) {
        (Some(_), Some(_)) => return None,
        (None, None) if one.object == other.object => return None,
        (None, None) => diff(&sorted(one.object.clone()), &sorted(other.object.clone())).first()?.path.to_field_path(),
        _ => "whether the request is refused".into(),
    };
    let names = listed(actors(one).chain(actors(other)).collect());
    Some(order::gap(&format!("{matter} depends on the order of the mutations of {names}"), CURE))
}

fn listed(mut names: Vec<&str>) -> String {
    names.sort_unstable();
    names.dedup();
    names.join(", ")
}

fn actors(trace: &Trace) -> impl Iterator<Item = &str> {
    let changers = trace.steps.iter().filter(|step| step.author == Author::Extension).map(|step| step.actor.as_str());
    changers.chain(trace.refusal.as_ref().map(|_| trace.refused_by.as_str()))
}
