//! The functions, one file a library, each with its signatures, its cost and the version that brought it.

pub mod authz;
pub mod convert;
mod cost;
pub mod formats;
pub mod hosted;
pub mod lists;
pub mod net;
mod operators;
mod optionals;
pub mod patterns;
pub mod printf;
pub mod quantity;
pub mod semver;
mod signature;
mod strings;
pub mod time;
pub mod url;

use std::sync::{LazyLock, OnceLock};

use podfate_re2::Regex;

use crate::error::{Fail, Outcome};
use crate::{Env, Val};
pub use cost::Cost;
use signature::Signature;

const LIBRARIES: [&[Function]; 14] = [
    operators::FUNCTIONS,
    convert::FUNCTIONS,
    time::FUNCTIONS,
    strings::FUNCTIONS,
    printf::FUNCTIONS,
    patterns::FUNCTIONS,
    lists::FUNCTIONS,
    optionals::FUNCTIONS,
    url::FUNCTIONS,
    quantity::FUNCTIONS,
    net::FUNCTIONS,
    formats::FUNCTIONS,
    semver::FUNCTIONS,
    authz::FUNCTIONS,
];

/// One library's overloads of a function. Several libraries may define the same name.
#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// In the notation of [`signature`].
    signatures: &'static str,
    pub body: Body,
    pub cost: Cost,
    offered: Offered,
}

#[derive(Clone, Copy, Debug)]
pub enum Body {
    Pure(fn(&[Val]) -> Outcome),
    /// Also takes the API server's minor version.
    Versioned(fn(&[Val], u8) -> Outcome),
    /// Takes the second argument compiled, the first as text, and any others.
    Pattern(fn(&Regex, &str, &[Val]) -> Outcome),
    Authorize,
    /// The run's host answers.
    Hosted,
    /// The checker compiles it to a node of its own, not to a call.
    Special,
}

#[derive(Clone, Copy, Debug)]
enum Offered {
    /// From this version of the libraries, which new expressions get one release late.
    Since(u8),
    /// From this version of the API server, without delay, since it is built into cel-go.
    ByServer(u8),
    InPatches,
}

const fn function(name: &'static str, signatures: &'static str, body: Body) -> Function {
    Function { name, signatures, body, cost: Cost::Unit, offered: Offered::Since(0) }
}

const fn pure(name: &'static str, signatures: &'static str, body: fn(&[Val]) -> Outcome) -> Function {
    function(name, signatures, Body::Pure(body))
}

/// A body for arguments of one shape: `given!([Val::Str(text)] => text.trim().into())`.
macro_rules! given {
    ($($arguments:pat => $value:expr),+ $(,)?) => {
        |args| Ok(match args {
            $($arguments => $value,)+
            _ => return Err($crate::error::Fail::NoOverload),
        })
    };
}
use given;

impl Function {
    const fn costing(self, cost: Cost) -> Function {
        Function { cost, ..self }
    }

    const fn since(self, minor: u8) -> Function {
        Function { offered: Offered::Since(minor), ..self }
    }

    const fn offered(self, offered: Offered) -> Function {
        Function { offered, ..self }
    }

    /// The API server's error for arguments that no function of this name takes.
    pub fn misapplied(&self, args: &[Val]) -> Fail {
        let named = || Fail::no_such_overload(Some(self.name.into()));
        match (self.name, args) {
            ("size", _) => named(),
            ("contains" | "startsWith" | "endsWith" | "matches" | "@in" | "!_" | "-_" | "_==_", _) => Fail::NoOverload,
            ("_+_", [Val::List(_), ..]) => Fail::NoOverload,
            (operator, [first, ..]) if operator.starts_with('_') => {
                if first.is_ordered() {
                    Fail::NoOverload
                } else {
                    named()
                }
            }
            (name, _) => {
                let types: Vec<_> = args.iter().map(Val::type_name).collect();
                Fail::no_such_overload(Some(format!("{name}({})", types.join(", "))))
            }
        }
    }

    fn is_in(&self, env: &Env) -> bool {
        match self.offered {
            Offered::Since(minor) => env.libraries >= minor,
            Offered::ByServer(minor) => env.server >= minor,
            Offered::InPatches => env.patch_types,
        }
    }
}

/// A function with its signatures, which are read on first use.
pub struct Entry {
    pub function: &'static Function,
    signatures: OnceLock<Vec<Signature>>,
}

impl Entry {
    pub fn signatures(&self) -> &[Signature] {
        self.signatures.get_or_init(|| signature::read(self.function.signatures).unwrap_or_default())
    }
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    LIBRARIES.into_iter().flatten().map(|function| Entry { function, signatures: OnceLock::new() }).collect()
});

/// What `env` offers under `name`.
pub fn named(env: &Env, name: &str) -> impl Iterator<Item = &'static Entry> {
    let hosted = env.library.into_iter().flat_map(|library| library.0.iter());
    ENTRIES.iter().chain(hosted).filter(move |entry| entry.function.name == name && entry.function.is_in(env))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_signature_reads() {
        for entry in super::ENTRIES.iter() {
            assert!(!entry.signatures().is_empty(), "{}", entry.function.name);
        }
    }
}
