//! Calling library functions.

use super::Run;
use crate::Val;
use crate::error::{Fail, Outcome};
use crate::library::{Body, Function, authz};
use crate::program::Call;

/// A bound on the bytes and items that calls handle. The cost limit alone is not enough, since some calls are charged
/// too little.
const MOST_WORK: usize = 1 << 28;

impl Run<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Outcome {
        match call.args.as_slice() {
            [only] => self.node(only).and_then(|only| self.dispatch(call, &[only])),
            [first, second] => {
                let args = [self.node(first)?, self.node(second)?];
                self.dispatch(call, &args)
            }
            nodes => {
                let args = nodes.iter().map(|node| self.node(node)).collect::<Outcome<Vec<_>>>()?;
                self.dispatch(call, &args)
            }
        }
    }

    fn dispatch(&mut self, call: &Call, args: &[Val]) -> Outcome {
        if let [key, Val::Map(map)] = args {
            self.note_read(map, key);
        }
        if let (Some(redaction), Some(function)) = (self.redaction, call.functions.first()) {
            redaction.check_call(function.name, args)?;
        }
        for function in &call.functions {
            // Charging first keeps a call that is over the limit from running at all.
            let before = self.cost;
            self.charge(function.cost.charge(args, call.pricing, self.env.strict_cost))?;
            self.add_work(function.cost.work(args))?;
            match self.apply(function, call, args) {
                Err(Fail::NoOverload) => self.cost = before,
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
                let host =
                    self.host.ok_or_else(|| Fail::unknown(format_args!("nothing answers {}()", function.name)))?;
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
