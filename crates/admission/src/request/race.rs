//! Mutating policies whose order decides what becomes of an object. They are tried forwards and backwards, without the
//! webhooks, which must be called only once.

use podfate_data::{Map, Value, diff};
use podfate_finding::Finding;

use super::chain::Chain;
use super::{Author, Trace};
use crate::order;
use crate::server::ApiServer;
use crate::stage::{Mutator, Notes, Request};

/// The gap, if the two orders give different objects, or only one refuses.
pub(super) fn gap(server: &ApiServer, request: &Request, object: &Value) -> Option<Finding> {
    let policies = server.policies();
    let reversed = policies.reversed.as_ref()?;
    let selected = reversed.mutators.iter().filter(|policy| policy.selected(request, object, &mut Notes::default()));
    if selected.count() < reversed.fewest {
        return None;
    }
    let run = |policies: &[Box<dyn Mutator>]| {
        let mut chain = Chain::new(request, object.clone(), false);
        chain.decoded(object.clone());
        let plugins = &server.plugins.stages().mutators;
        plugins.iter().for_each(|plugin| chain.mutate_by_plugin(request, plugin.as_ref()));
        chain.mutate(request, plugins, [policies, &[]]);
        chain.finish()
    };
    let (forwards, backwards) = (run(&policies.stages.mutators), run(&reversed.mutators));
    let matter = match (&forwards.refusal, &backwards.refusal) {
        (Some(_), Some(_)) => return None,
        (None, None) if forwards.object == backwards.object => return None,
        (None, None) => diff(&sorted(&forwards.object), &sorted(&backwards.object)).first()?.path.to_field_path(),
        _ => "whether the request is refused".into(),
    };
    let mut names: Vec<_> = actors(&forwards).chain(actors(&backwards)).collect();
    names.sort_unstable();
    names.dedup();
    let fact = format!("{matter} depends on the order of the mutations of {}", names.join(", "));
    Some(order::gap(&fact, "Make them agree, or set reinvocationPolicy: IfNeeded where one reads what another writes."))
}

fn actors(trace: &Trace) -> impl Iterator<Item = &str> {
    let changers = trace.steps.iter().filter(|step| step.author == Author::Extension).map(|step| step.actor.as_str());
    changers.chain(trace.refusal.as_ref().map(|_| trace.refused_by.as_str()))
}

/// Policies that each add an item to a list do not conflict.
fn sorted(value: &Value) -> Value {
    match value {
        Value::List(items) => {
            let mut items: Vec<_> = items.iter().map(sorted).collect();
            items.sort_by_cached_key(Value::to_string);
            items.into()
        }
        Value::Map(_) => {
            value.entries().iter().map(|(key, inner)| (key.clone(), sorted(inner))).collect::<Map>().into()
        }
        _ => value.clone(),
    }
}
