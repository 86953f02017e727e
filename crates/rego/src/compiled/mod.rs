//! Compiles modules to steps that run on the input where it lies, with no conversion.
//!
//! `rules`, `statements`, `terms` and `variables` turn the parsed modules into `code`, which the `machine` runs. They
//! return `None` for what is outside the subset: `with`, `walk`, rules with dotted heads, a read of a whole package, a
//! unification with free variables on both sides, and all but simple statements that need what a later one binds.
//!
//! The machine only gives answers. At a conflict, a gap or a very large value it declines, and the interpreter starts
//! over, so those errors and their limits have one source.

mod bridge;
mod code;
mod heap;
mod machine;
mod rules;
mod shortcuts;
mod statements;
mod terms;
mod unknowns;
mod value;
mod variables;

use std::collections::BTreeSet;
use std::time::Instant;

use podfate_data::Value;

use self::heap::Heap;
use self::machine::Machine;
pub(crate) use self::unknowns::Unknowns;
use self::value::Kind;

/// A rule, and those that it needs.
pub(crate) struct Program {
    /// The first is the one that is asked for.
    rules: Vec<code::Rule>,
    /// The keys of `data` under which there are packages.
    package_roots: BTreeSet<String>,
}

/// Why a term has no value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stop {
    Undefined,
    /// The interpreter has to say.
    Declined,
    Timeout,
    /// It depends on one of the [`Unknowns`].
    Unknown,
}

/// What one evaluation is given.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    pub input: &'a Value,
    pub data: &'a Value,
    /// `None` is never.
    pub deadline: Option<Instant>,
    pub unknowns: Option<Unknowns>,
}

impl Program {
    /// Whether `data` has something where the modules have packages, which only the interpreter merges.
    pub fn overlaps(&self, data: &Value) -> bool {
        self.package_roots.iter().any(|root| data.get(root).is_some())
    }

    pub fn value(&self, given: Given) -> Result<Value, Stop> {
        let heap = Heap::default();
        bridge::exported(Machine::new(self, given, &heap).rule(0)?).ok_or(Stop::Declined)
    }

    /// The members of a set, or the keys of an object.
    pub fn keys(&self, given: Given) -> Result<Vec<Value>, Stop> {
        self.sure_keys(given).map(|(keys, _)| keys)
    }

    /// Those that it has whatever the unknown values are, and whether it can have no others.
    pub fn sure_keys(&self, given: Given) -> Result<(Vec<Value>, bool), Stop> {
        let heap = Heap::default();
        let mut machine = Machine::new(self, given, &heap);
        let value = machine.rule(0)?;
        let keys = value.entries().filter(|_| value.kind() != Kind::Array).map(|(key, _)| bridge::exported(key));
        Ok((keys.collect::<Option<Vec<Value>>>().ok_or(Stop::Declined)?, !machine.is_partial))
    }
}
