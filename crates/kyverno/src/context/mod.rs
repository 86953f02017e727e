//! The variables of one rule (pkg/engine/context). A context entry is loaded when an expression first names it.

mod api;
mod entry;
mod images;

use podfate_cluster::redaction;
use podfate_data::{Pointer, Text, Value};

use crate::halt::{Budget, Evaluated, Halt};
use crate::query::Query;
use crate::request::Request;
use crate::template::Variables;
pub use api::ApiPath;
pub(crate) use entry::Entry;

/// A clone is the context of one element of a `foreach`.
#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub request: &'a Request<'a>,
    /// The names of the policy and the rule.
    owner: (&'a str, &'a str),
    variables: Value,
    /// The declared entries in order, each until it is loaded.
    pending: Vec<Option<&'a Entry>>,
    /// While an entry is loaded, only those before it count.
    visible: usize,
    has_images: bool,
    /// The names of the fields whose values a snapshot left out.
    hidden: Vec<Text>,
    /// Whether an entry holds objects whose `status` was left out.
    lacks_status: bool,
}

impl<'a> Context<'a> {
    pub fn new(request: &'a Request<'a>, policy: &'a str, rule: &'a str) -> Context<'a> {
        let mut context = Context {
            request,
            owner: (policy, rule),
            variables: request.variables.clone(),
            pending: Vec::new(),
            visible: usize::MAX,
            has_images: false,
            hidden: Vec::new(),
            lacks_status: false,
        };
        context.note_markers("", &request.variables);
        context
    }

    pub fn declare(&mut self, entries: &'a [Entry]) {
        self.request.surroundings.add_rule_values(self.owner.0, self.owner.1, &mut self.variables);
        self.pending.extend(entries.iter().map(Some));
    }

    /// Sets a field of the variable `request`.
    pub fn set_in_request(&mut self, field: &str, value: impl Into<Value>) {
        self.variables.entry("request").set(field, value);
    }

    /// The context for an element of a `foreach` that lies within `nesting` others.
    pub fn for_element(&self, element: &Value, index: usize, nesting: usize, entries: &'a [Entry]) -> Context<'a> {
        let (mut inner, index) = (self.clone(), i64::try_from(index).unwrap_or(i64::MAX));
        inner.variables.set("element", element);
        inner.variables.set(&format!("element{nesting}"), element);
        inner.variables.set("elementIndex", index);
        inner.variables.set(&format!("elementIndex{nesting}"), index);
        inner.declare(entries);
        inner
    }

    /// The context for an object that a rule changes after the request.
    pub fn for_target(&self, target: &Value, entries: &'a [Entry]) -> Context<'a> {
        let mut inner = self.clone();
        inner.note_markers("", target);
        inner.variables.set("target", target);
        inner.declare(entries);
        inner
    }

    /// The elements that a `foreach` walks. What is no list is the only one.
    pub fn elements(&mut self, list: &Query) -> Evaluated<Value> {
        let found = self.query(list)?;
        if self.request.is_redacted() && (is_hidden(&found) || found.items().iter().any(is_hidden)) {
            return Err(Halt::redacted());
        }
        self.request.budget.spend(10 * found.items().len())?;
        Ok(if found.as_list().is_some() { found } else { vec![found].into() })
    }

    /// The field of the object that `query` reads first, as far as its text shows.
    pub fn field_read_by(&self, query: &Query) -> Option<Pointer> {
        let of_element = || Some(self.element_field()?.join(&query.path_after("element")?));
        query.path_after("request.object").or_else(of_element)
    }

    /// The place in the object of the current element, if it is a map or list of the object's own.
    pub fn element_field(&self) -> Option<Pointer> {
        let steps = way_to(&self.variables["element"], &self.variables["request"]["object"])?;
        Some(steps.iter().rev().fold(Pointer::default(), |path, step| path.key(step)))
    }

    fn load_named_by(&mut self, query: &Query) -> Evaluated<()> {
        if !self.has_images && query.names_variable("images") {
            let found = images::of(self.request)?;
            self.has_images = true;
            // A test's values may have set some already.
            found.entries().iter().for_each(|(list, each)| self.variables.entry("images").set(list, each));
        }
        for index in 0..self.pending.len().min(self.visible) {
            let Some(entry) = self.pending[index].take_if(|entry| query.names_variable(&entry.name)) else { continue };
            let outer = std::mem::replace(&mut self.visible, index);
            let loaded = entry.load(self);
            self.visible = outer;
            if let Some(value) = loaded.inspect_err(|_| self.pending[index] = Some(entry))? {
                self.request.budget.weigh(&value)?;
                self.note_markers(&entry.name, &value);
                self.variables.set(&entry.name, value);
            }
        }
        Ok(())
    }

    fn note_markers(&mut self, name: &str, value: &Value) {
        if !self.request.is_redacted() {
            return;
        }
        if is_hidden(value) {
            if self.hidden.iter().all(|known| known != name) {
                self.hidden.push(name.into());
            }
            return;
        }
        value.items().iter().for_each(|item| self.note_markers(name, item));
        value.entries().iter().for_each(|(key, inner)| self.note_markers(key, inner));
    }

    /// A function or a filter would take a marker for the value, and its result would not show that.
    fn refuse_hidden(&self, query: &Query) -> Evaluated<()> {
        self.request.refuse_unseen(query.unseen)?;
        if self.lacks_status && query.text.contains("status") {
            return Err(Halt::Unknown("it reads the status of the cluster's objects, which only a dump has".into()));
        }
        // The words before a stand-in are only a guess.
        let picks = || {
            ["args[", "command["].iter().any(|list| query.text.contains(list))
                && self.request.object.mentions(redaction::STAND_IN)
        };
        let computes = || query.text.contains(['(', '?', '=', '<', '>']) || picks();
        // Stand-ins lie only in the object, and in the variables that are made of it.
        let may_reach = || {
            let holds = |(name, value): &(Text, Value)| {
                name != "request" && query.names_variable(name) && redaction::holds(value)
            };
            self.request.is_trimmed()
                || ["object", "oldObject"].iter().any(|name| query.text.contains(name))
                || self.variables.entries().iter().any(holds)
        };
        if self.hidden.iter().any(|name| query.may_read_field(name, may_reach)) && computes() {
            return Err(Halt::redacted());
        }
        Ok(())
    }
}

impl Variables for Context<'_> {
    fn query(&mut self, query: &Query) -> Evaluated<Value> {
        self.request.budget.spend(10)?;
        self.load_named_by(query)?;
        self.refuse_hidden(query)?;
        let lacks_roles = self.request.requester.as_ref().is_some_and(|requester| requester.may_have_more);
        if lacks_roles && ["request.roles", "request.clusterRoles"].iter().any(|name| query.text.contains(name)) {
            return Err(Halt::Unknown("it reads the user's roles, and the cluster's bindings were not given".into()));
        }
        query.search_variables(&self.variables, self.request.surroundings)
    }

    fn budget(&self) -> &Budget {
        &self.request.budget
    }

    fn is_deletion(&self) -> bool {
        self.request.is_deletion()
    }
}

/// A variable that stands for those that an operator adds is hidden as a whole, so that other names stay readable.
fn is_hidden(value: &Value) -> bool {
    redaction::is_marker(value) || value["name"] == redaction::STAND_IN
}

/// The steps from `holder` to `part`, the last one first.
fn way_to(part: &Value, holder: &Value) -> Option<Vec<String>> {
    if part.shares_storage(holder) {
        return Some(Vec::new());
    }
    let in_list = holder.items().iter().enumerate().find_map(|(at, item)| Some((way_to(part, item)?, at.to_string())));
    let in_map = || holder.entries().iter().find_map(|(key, inner)| Some((way_to(part, inner)?, key.to_string())));
    let (mut steps, step) = in_list.or_else(in_map)?;
    steps.push(step);
    Some(steps)
}
