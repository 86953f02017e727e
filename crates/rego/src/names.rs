//! What the names in a module stand for.

use std::collections::{BTreeMap, BTreeSet};

use regorus::Value;
use regorus::unstable::{Expr, Module, Rule, RuleHead};

use crate::Footprint;

/// A reference's keys from its root variable on; `None` for one that is no constant string.
pub(crate) type Path = Vec<Option<String>>;

/// The rules of all modules, by full name: `data.lib.f`.
#[derive(Default)]
pub(crate) struct Names {
    /// The number of parameters of each function.
    arities: BTreeMap<String, Option<usize>>,
    /// The keys below `input` of each rule that only gives a part of it another name: `pod := input.review.object`.
    aliases: BTreeMap<String, Vec<String>>,
}

/// The names as one module sees them.
pub(crate) struct Scope<'a> {
    names: &'a Names,
    pub module: usize,
    pub package: String,
    pub is_v1: bool,
    imports: BTreeMap<String, Path>,
}

impl Names {
    pub fn of(modules: &[Module]) -> Names {
        let mut names = Names::default();
        for module in modules {
            let package = dotted(&path_of(&module.package.refr));
            for rule in &module.policy {
                let (name, arity) = match rule.as_ref() {
                    Rule::Spec { head: RuleHead::Func { refr, args, .. }, .. } => (refr, Some(args.len())),
                    Rule::Spec { head: RuleHead::Compr { refr, .. } | RuleHead::Set { refr, .. }, .. } => (refr, None),
                    Rule::Default { refr, args, .. } => (refr, Some(args.len()).filter(|count| *count > 0)),
                };
                let path = path_of(name);
                let name = dotted(if arity.is_some() { &path } else { path.get(..1).unwrap_or_default() });
                let name = format!("data.{package}.{name}");
                match (names.arities.insert(name.clone(), arity), alias_target(rule)) {
                    (None, Some(target)) => names.aliases.insert(name, target),
                    _ => names.aliases.remove(&name),
                };
            }
        }
        names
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
        self.names.arities.keys().filter_map(|name| name.strip_prefix(&prefix)).map(str::to_owned).collect()
    }

    /// Whether a bare name stands for a document, and so may be undefined, unlike a local variable.
    pub fn is_document(&self, name: &str) -> bool {
        matches!(name, "input" | "data")
            || self.imports.contains_key(name)
            || self.names.arities.contains_key(&format!("data.{}.{name}", self.package))
    }

    /// The path with an imported root spelt out.
    pub fn resolve(&self, path: Path) -> Path {
        match path.first().and_then(|root| self.imports.get(root.as_ref()?)) {
            Some(import) => import.iter().cloned().chain(path.into_iter().skip(1)).collect(),
            None => path,
        }
    }

    /// Whether `rule` is an alias, which reads nothing until it is used.
    pub fn is_alias(&self, rule: &Rule) -> bool {
        let Rule::Spec { head: RuleHead::Compr { refr, .. }, .. } = rule else { return false };
        self.names.aliases.contains_key(&format!("data.{}.{}", self.package, dotted(&path_of(refr))))
    }

    /// Adds what a reference with this resolved path reads of `input`: all that lies there, or else its existence.
    pub fn note_input_read(&self, path: &[Option<String>], is_whole: bool, reads: &mut Footprint) {
        let Some((Some(root), rest)) = path.split_first() else { return };
        let keys = rest.iter().map(Option::as_deref);
        if root == "input" {
            reads.add(keys, is_whole);
        } else if root == "data" {
            let prefix = dotted(&path[..=keys.map_while(|key| key).count()]);
            let may_reach = |name: &str| name.starts_with(&prefix) || prefix.starts_with(name);
            let reached = self.names.aliases.iter().filter(|(name, _)| may_reach(name));
            reached.for_each(|(_, target)| reads.add(target.iter().map(|key| Some(key.as_str())), true));
        } else if let Some(target) = self.names.aliases.get(&format!("data.{}.{root}", self.package)) {
            reads.add(target.iter().map(|key| Some(key.as_str())).chain(keys), is_whole);
        }
    }

    /// The path from `data` or `input` on, of a reference that starts at a document.
    pub fn absolute(&self, path: Path) -> Path {
        let path = self.resolve(path);
        match path.first().and_then(Option::as_deref) {
            Some("data" | "input") => path,
            _ => ["data"].into_iter().chain(self.package.split('.')).map(|key| Some(key.into())).chain(path).collect(),
        }
    }

    /// The full name of a function that a module defines.
    pub fn function(&self, function: &Expr) -> Option<String> {
        let name = dotted(&self.absolute(path_of(function)));
        self.names.arities.get(&name)?.map(|_| name)
    }

    /// The number of parameters, if a module defines the function.
    pub fn arity(&self, function: &Expr) -> Option<usize> {
        *self.names.arities.get(&self.function(function)?)?
    }
}

fn alias_target(rule: &Rule) -> Option<Vec<String>> {
    let Rule::Spec { head: RuleHead::Compr { refr, assign: Some(assign), .. }, bodies, .. } = rule else { return None };
    let mut keys = path_of(&assign.value).into_iter();
    let is_plain = bodies.is_empty() && matches!(refr.as_ref(), Expr::Var { .. }) && keys.next()?? == "input";
    is_plain.then(|| keys.collect())?
}

/// Empty when the reference does not start at a variable.
pub(crate) fn path_of(mut reference: &Expr) -> Path {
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

pub(crate) fn dotted(path: &[Option<String>]) -> String {
    path.iter().map(|key| key.as_deref().unwrap_or("_")).collect::<Vec<_>>().join(".")
}
