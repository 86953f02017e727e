//! The rules that change the request's object (pkg/engine/handlers/mutation).

mod anchors;
mod json_patch;
mod merge;

use podfate_cluster::redaction;
use podfate_data::{Value, map};

use crate::conditions::Conditions;
use crate::context::{Context, Entry};
use crate::halt::{Evaluated, Halt};
use crate::query::Query;
use crate::response::{Outcome, Status};
use crate::template::Template;
pub(crate) use json_patch::parse as parse_json_patch;

const PATCHES: [&str; 2] = ["patchStrategicMerge", "patchesJson6902"];

pub(crate) enum Mutation {
    Patch {
        /// The whole rule, or an entry of `foreach`. Kyverno replaces the variables in all of it, and fails for any.
        holder: Template,
        /// The operations of a JSON patch that has no variable.
        operations: Option<Value>,
    },
    ForEach(Vec<Loop>),
}

pub(crate) struct Loop {
    list: Query,
    entries: Vec<Entry>,
    preconditions: Conditions,
    is_descending: bool,
    mutation: Mutation,
}

impl Mutation {
    pub fn new(policy: &Value, rule: &Value) -> Mutation {
        Mutation::within(policy, &rule["mutate"], rule)
    }

    fn within(policy: &Value, written: &Value, holder: &Value) -> Mutation {
        if written["foreach"].is_empty() {
            let text = Template::new(&written["patchesJson6902"]);
            let operations = text.as_fixed().and_then(|text| json_patch::parse(text.as_str()?).ok());
            return Mutation::Patch { holder: Template::new(holder), operations };
        }
        let each = |each: &Value| {
            let [merge, json] = PATCHES;
            Loop {
                list: Query::new(each["list"].str()),
                entries: Entry::all(&each["context"], policy),
                preconditions: Conditions::new(&each["preconditions"]),
                // A merge puts its item first, so walking backwards keeps the order.
                is_descending: each["order"].as_str().map_or(each.has(merge), |order| order == "Descending"),
                mutation: Mutation::within(policy, each, &map! { merge => &each[merge], json => &each[json] }),
            }
        };
        Mutation::ForEach(written["foreach"].items().iter().map(each).collect())
    }

    /// Changes `object`, unless it fails.
    pub fn apply<'a>(&'a self, object: &mut Value, context: &mut Context<'a>) -> Evaluated<Outcome> {
        if object.is_null() {
            return Ok(Outcome::NONE);
        }
        let patched = self.patched(object, 0, context)?;
        if patched == *object {
            return Ok(Outcome::new(Status::Skip, "no patches applied"));
        }
        *object = patched;
        let place = if object.namespace().is_empty() { "" } else { " in namespace " };
        let message = format!("mutated {}/{}{place}{}", object["kind"].str(), object.name(), object.namespace());
        Ok(Outcome::new(Status::Pass, message))
    }

    fn patched<'a>(&'a self, object: &Value, nesting: usize, context: &mut Context<'a>) -> Evaluated<Value> {
        let loops = match self {
            Mutation::Patch { holder, operations } => return patch(holder, operations.as_ref(), object, context),
            Mutation::ForEach(loops) => loops,
        };
        let mut object = object.clone();
        for each in loops {
            let elements = context.elements(&each.list);
            let elements =
                elements.map_err(|halt| halt.within(format_args!("failed to evaluate list {}", each.list.text)))?;
            object = each
                .patched(object, &elements, nesting, context)
                .map_err(|halt| halt.within("failed to mutate elements"))?;
            context.set_in_request("object", &object);
        }
        Ok(object)
    }
}

impl Loop {
    fn patched<'a>(
        &'a self,
        mut object: Value,
        elements: &Value,
        nesting: usize,
        outer: &Context<'a>,
    ) -> Evaluated<Value> {
        let mut elements: Vec<_> =
            elements.items().iter().enumerate().filter(|(_, element)| !element.is_null()).collect();
        if self.is_descending {
            elements.reverse();
        }
        for (index, element) in elements {
            let context = &mut outer.for_element(element, index, nesting, &self.entries);
            let failed =
                |halt: Halt| halt.within(format_args!("failed to evaluate mutate.foreach[{index}].preconditions"));
            if self.preconditions.evaluate(context).map_err(failed)?.holds {
                object = self.mutation.patched(&object, nesting + 1, context)?;
            }
        }
        Ok(object)
    }
}

fn patch(holder: &Template, operations: Option<&Value>, object: &Value, context: &mut Context) -> Evaluated<Value> {
    let holder = holder.render(context).map_err(|halt| halt.within("variable substitution failed"))?;
    let written = holder.get("mutate").unwrap_or(&holder);
    let (request, [overlay, text]) = (context.request, PATCHES.map(|field| &written[field]));
    if request.is_redacted() && redaction::holds(written) {
        return Err(Halt::redacted());
    }
    let patched = match operations {
        _ if !overlay.is_null() => {
            anchors::resolve(overlay, object, request).and_then(|overlay| merge::apply(&overlay, object))
        }
        _ if text.is_empty() => return Err(Halt::Error("empty mutate rule".into())),
        Some(operations) => json_patch::apply(operations, object),
        None => json_patch::parse(text.str())
            .map_err(Halt::Error)
            .and_then(|operations| json_patch::apply(&operations, object)),
    };
    let patched = patched.map_err(|halt| halt.within("failed to patch resource"))?;
    request.budget.weigh(&patched)?;
    Ok(patched)
}
