//! What the names in a module stand for.

use std::collections::{BTreeMap, BTreeSet};

use regorus::Value;
use regorus::unstable::{Expr, Module, Rule, RuleHead};

/// A reference's keys from its root variable on; `None` for one that is no constant string.
pub(super) type Path = Vec<Option<String>>;

/// The rules of all modules by full name (`data.lib.f`), with the number of parameters of each function.
pub(super) struct Names(BTreeMap<String, Option<usize>>);

/// The names as one module sees them.
pub(super) struct Scope<'a> {
    names: &'a Names,
    pub module: usize,
    pub package: String,
    pub is_v1: bool,
    imports: BTreeMap<String, Path>,
}

impl Names {
    pub fn of(modules: &[Module]) -> Names {
        let rules = modules.iter().flat_map(|module| {
            let package = dotted(&path_of(&module.package.refr));
            module.policy.iter().map(move |rule| {
                let (name, arity) = match rule.as_ref() {
                    Rule::Spec { head: RuleHead::Func { refr, args, .. }, .. } => (refr, Some(args.len())),
                    Rule::Spec { head: RuleHead::Compr { refr, .. } | RuleHead::Set { refr, .. }, .. } => (refr, None),
                    Rule::Default { refr, args, .. } => (refr, Some(args.len()).filter(|count| *count > 0)),
                };
                let path = path_of(name);
                let name = dotted(if arity.is_some() { &path } else { path.get(..1).unwrap_or_default() });
                (format!("data.{package}.{name}"), arity)
            })
        });
        Names(rules.collect())
    }

    pub fn scope(&self, index: usize, module: &Module) -> Scope<'_> {
        let imports = module.imports.iter().filter_map(|import| {
            let path = path_of(&import.refr);
            let alias = import.r#as.as_ref().map(|alias| alias.text().to_owned()).or(path.last()?.clone())?;
            matches!(path.first()?.as_deref(), Some("data" | "input")).then_some((alias, path))
        });
        let package = dotted(&path_of(&module.package.refr));
        Scope { names: self, module: index, package, is_v1: module.rego_v1, imports: imports.collect() }
    }
}

impl Scope<'_> {
    /// The names of this package's rules.
    pub fn rule_names(&self) -> BTreeSet<String> {
        let prefix = format!("data.{}.", self.package);
        self.names.0.keys().filter_map(|name| name.strip_prefix(&prefix)).map(str::to_owned).collect()
    }

    /// Whether a bare name stands for a document, and so may be undefined, unlike a local variable.
    pub fn is_document(&self, name: &str) -> bool {
        matches!(name, "input" | "data")
            || self.imports.contains_key(name)
            || self.names.0.contains_key(&format!("data.{}.{name}", self.package))
    }

    /// The path with an imported root spelt out.
    pub fn resolve(&self, path: Path) -> Path {
        match path.first().and_then(|root| self.imports.get(root.as_ref()?)) {
            Some(import) => import.iter().cloned().chain(path.into_iter().skip(1)).collect(),
            None => path,
        }
    }

    /// The number of parameters, if a module defines the function.
    pub fn arity(&self, function: &Expr) -> Option<usize> {
        let name = dotted(&self.resolve(path_of(function)));
        let functions = &self.names.0;
        *functions.get(&name).or_else(|| functions.get(&format!("data.{}.{name}", self.package)))?
    }
}

/// Empty when the reference does not start at a variable.
pub(super) fn path_of(mut reference: &Expr) -> Path {
    let mut path = Vec::new();
    loop {
        match reference {
            Expr::Var { span, .. } => path.push(Some(span.text().to_owned())),
            Expr::RefDot { refr, field, .. } => {
                path.push(Some(field.0.text().to_owned()));
                reference = refr;
                continue;
            }
            Expr::RefBrack { refr, index, .. } => {
                path.push(match index.as_ref() {
                    Expr::String { value: Value::String(key), .. } => Some(key.to_string()),
                    _ => None,
                });
                reference = refr;
                continue;
            }
            _ => path.clear(),
        }
        path.reverse();
        return path;
    }
}

pub(super) fn dotted(path: &[Option<String>]) -> String {
    path.iter().map(|key| key.as_deref().unwrap_or("_")).collect::<Vec<_>>().join(".")
}
