//! Calling library functions.

use super::Run;
use crate::Val;
use crate::error::{Fail, Outcome};
use crate::library::{Body, Function, authz};
use crate::program::{Call, Node};
use crate::value::check_sets;

/// A bound on the bytes and items that calls handle. The cost limit alone is not enough, since some calls are charged
/// too little.
pub(super) const MOST_WORK: usize = 1 << 28;

impl Run<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Outcome {
        match call.args.as_slice() {
            [only] => self.node(only).and_then(|only| self.dispatch(call, &[only])),
            [first, second] => match self.node(first) {
                Ok(first) => match self.node(second) {
                    Ok(second) => self.dispatch(call, &[first, second]),
                    Err(failure) => self.abandon(call, &[first, Val::Null], failure),
                },
                Err(failure) if self.counts_past(&failure) => {
                    let second = self.node(second).unwrap_or(Val::Null);
                    self.abandon(call, &[Val::Null, second], failure)
                }
                Err(failure) if self.seeks_marker(call, first, &failure) => match self.node(second) {
                    Ok(Val::List(list)) if list.is_empty() => Ok(Val::Bool(false)),
                    _ => Err(failure),
                },
                Err(failure) => Err(failure),
            },
            nodes => {
                let args = nodes.iter().map(|node| self.node(node)).collect::<Outcome<Vec<_>>>()?;
                self.dispatch(call, &args)
            }
        }
    }

    /// Whether `call` is `in`, and the field that it seeks is marked. An empty list lacks that whatever it is.
    fn seeks_marker(&self, call: &Call, sought: &Node, failure: &Fail) -> bool {
        self.redaction.is_some_and(|redaction| redaction.explains(failure))
            && matches!(sought, Node::Access(_))
            && call.functions.first().is_some_and(|function| function.name == "@in")
    }

    /// A server charges for a call whose argument has failed too.
    fn abandon(&mut self, call: &Call, args: &[Val], failure: Fail) -> Outcome {
        if let Some(function) = call.functions.first().filter(|_| self.counts_past(&failure)) {
            self.charge(function.cost.charge(args, call.pricing, self.env.strict_cost))?;
        }
        Err(failure)
    }

    fn dispatch(&mut self, call: &Call, args: &[Val]) -> Outcome {
        if let [key, Val::Map(map)] = args {
            self.note_read(map, key);
        }
        if let (Some(redaction), Some(function)) = (self.redaction, call.functions.first()) {
            redaction.check_call(function.name, args)?;
        }
        if let Some(function) = call.functions.first().filter(|_| self.env.escaped_fields) {
            check_sets(function.name, args)?;
        }
        for function in &call.functions {
            // Charging first keeps a call that is over the limit from running at all.
            let (before, price) = (self.own, function.cost.charge(args, call.pricing, self.env.strict_cost));
            self.doubt(function.cost.slack(args, price, call.pricing, self.env));
            self.charge(price)?;
            self.add_work(function.cost.work(args))?;
            match self.apply(function, call, args) {
                Err(Fail::NoOverload) => self.own = before,
                outcome => return outcome?.bounded(),
            }
        }
        self.charge(1)?;
        Err(call.functions.first().map_or(Fail::NoOverload, |function| function.misapplied(args)))
    }

    fn apply(&self, function: &Function, call: &Call, args: &[Val]) -> Outcome {
        match function.body {
            Body::Pure(body) => body(args),
            Body::Versioned(body) => body(args, self.env.server),
            Body::Pattern(body) => call.patterns.apply(body, args),
            Body::Authorize => authz::check(self.authorizer, args),
            Body::Hosted => {
                let host = self.host.filter(|host| !(self.order.is_retry() && host.has_effects(function.name)));
                let host = host.ok_or_else(|| Fail::unknown(format_args!("nothing answers {}()", function.name)))?;
                Ok(host.call(function.name, args).ok_or(Fail::NoOverload)??)
            }
            Body::Special => Err(Fail::NoOverload),
        }
    }

    pub(super) fn add_work(&mut self, work: usize) -> Outcome<()> {
        self.work = self.work.saturating_add(work);
        if self.work > MOST_WORK {
            Err(Fail::unknown("the expression takes more work than podfate allows"))
        } else {
            Ok(())
        }
    }
}
