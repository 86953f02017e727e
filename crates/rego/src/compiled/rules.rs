//! Compiles the rules that the one asked for reaches, each when it is first named.

use std::collections::{BTreeMap, BTreeSet};

use regorus::unstable::{self as ast, Expr, Module, Query, Ref, RuleHead};

use super::Program;
use super::code::{Body, Form, Rule};
use super::variables::Builder;
use crate::names::{Scope, path_of};

/// The rules of all modules.
pub(super) struct Rules<'a> {
    /// By full name, such as `data.lib.f`.
    written: BTreeMap<String, Vec<(&'a Scope<'a>, &'a ast::Rule)>>,
    /// In the order of the program.
    named: Vec<String>,
    positions: BTreeMap<String, usize>,
    pub package_roots: BTreeSet<String>,
}

/// What a body gives.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub form: Form,
    pub key: Option<&'a Expr>,
    /// `None` stands for `true`.
    pub value: Option<&'a Expr>,
}

impl Program {
    /// `entry` is a rule of the first module. The modules have passed the checks.
    pub fn compile(modules: &[Module], scopes: &[Scope], entry: &str) -> Option<Program> {
        let roots = scopes.iter().filter_map(|scope| scope.package.split('.').next()).map(str::to_owned);
        let (written, named, positions) = Default::default();
        let mut all = Rules { written, named, positions, package_roots: roots.collect() };
        for (module, scope) in modules.iter().zip(scopes) {
            for rule in &module.policy {
                let name = path_of(name_of(rule)).into_iter().next()??;
                all.written.entry(format!("data.{}.{name}", scope.package)).or_default().push((scope, rule));
            }
        }
        all.position(&format!("data.{}.{entry}", scopes.first()?.package), 0)?;
        let mut rules = Vec::new();
        while let Some(name) = all.named.get(rules.len()).cloned() {
            rules.push(all.compile(&name)?);
        }
        Some(Program { rules, package_roots: all.package_roots })
    }
}

impl<'a> Rules<'a> {
    pub fn has(&self, name: &str) -> bool {
        self.written.contains_key(name)
    }

    /// Where the program has the rule, if that takes so many arguments.
    pub fn position(&mut self, name: &str, arguments: usize) -> Option<usize> {
        self.written.get(name).filter(|all| all.iter().all(|(_, rule)| parameters_of(rule).len() == arguments))?;
        Some(*self.positions.entry(name.into()).or_insert_with(|| {
            self.named.push(name.into());
            self.named.len() - 1
        }))
    }

    fn compile(&mut self, name: &str) -> Option<Rule> {
        let written = self.written.get(name)?.clone();
        let form = head_of(written.first()?.1)?.form;
        let mut compiled = Rule { form, definitions: Vec::new(), default: None, slots: 0 };
        for (scope, rule) in written {
            let head = head_of(rule).filter(|head| head.form == form)?;
            let mut body = |query: Option<&'a Query>, head: Head<'a>| -> Option<Body> {
                let mut builder = Builder::new(self, scope);
                let body = builder.body(parameters_of(rule), query, head)?;
                compiled.slots = compiled.slots.max(builder.slots);
                Some(body)
            };
            let ast::Rule::Spec { bodies, .. } = rule else {
                compiled.default = Some(body(None, head)?);
                continue;
            };
            let mut branches = vec![body(bodies.first().map(|first| first.query.as_ref()), head)?];
            for branch in bodies.iter().skip(1) {
                (branch.is_else && form == Form::Single).then_some(())?;
                let value = branch.assign.as_ref().map(|assign| assign.value.as_ref());
                branches.push(body(Some(&branch.query), Head { value, ..head })?);
            }
            compiled.definitions.push(branches);
        }
        Some(compiled)
    }
}

fn name_of(rule: &ast::Rule) -> &Expr {
    match rule {
        ast::Rule::Default { refr, .. } => refr,
        ast::Rule::Spec { head, .. } => {
            let (RuleHead::Set { refr, .. } | RuleHead::Compr { refr, .. } | RuleHead::Func { refr, .. }) = head;
            refr
        }
    }
}

fn parameters_of(rule: &ast::Rule) -> &[Ref<Expr>] {
    match rule {
        ast::Rule::Default { args, .. } | ast::Rule::Spec { head: RuleHead::Func { args, .. }, .. } => args,
        ast::Rule::Spec { .. } => &[],
    }
}

fn head_of(rule: &ast::Rule) -> Option<Head<'_>> {
    let (form, value) = match rule {
        ast::Rule::Default { value, .. } => (Form::Single, Some(value)),
        ast::Rule::Spec { head: RuleHead::Set { key, .. }, .. } => (Form::Set, Some(key.as_ref()?)),
        ast::Rule::Spec { head: RuleHead::Compr { assign, .. } | RuleHead::Func { assign, .. }, .. } => {
            (Form::Single, assign.as_ref().map(|assign| &assign.value))
        }
    };
    let value = value.map(AsRef::as_ref);
    match (name_of(rule), rule) {
        (Expr::Var { .. }, _) => Some(Head { form, key: None, value }),
        // With a constant key it would be a rule of its own, under a dotted name.
        (Expr::RefBrack { refr, index, .. }, ast::Rule::Spec { head: RuleHead::Compr { .. }, .. })
            if matches!(**refr, Expr::Var { .. })
                && (!path_of(index).is_empty() || matches!(**index, Expr::Call { .. })) =>
        {
            Some(Head { form: Form::Object, key: Some(index), value })
        }
        _ => None,
    }
}
