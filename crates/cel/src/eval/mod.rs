//! Evaluation, with the API server's cost accounting (`CostObserver`, cel-go/interpreter/runtimecost.go).

mod access;
mod blame;
mod budget;
mod calls;
mod loops;
mod order;
mod redaction;

use std::sync::Arc;

use podfate_data::go::Quoted;
use podfate_data::{Pointer, Text, Value};

use crate::error::{Fail, Outcome, fail};
use crate::program::{Item, Node};
use crate::{Authorizer, Dict, Env, Error, Host, List, Program, RuntimeError, Struct, Val};
use blame::Blame;
pub use budget::{CONDITIONS_BUDGET, EXPRESSION_LIMIT, POLICY_BUDGET, Spent};
use order::Order;
pub use redaction::Redaction;

/// The total depth of the expressions being evaluated, which add up when variables use variables.
const MOST_HEIGHT: usize = 400;
const LIST_COST: u64 = 10;
const MAP_COST: u64 = 30;
const STRUCT_COST: u64 = 40;

/// Evaluations that share inputs, memoised variables and a budget.
pub struct Run<'a> {
    env: &'a Env,
    inputs: &'a [Val],
    authorizer: Option<&'a dyn Authorizer>,
    host: Option<&'a dyn Host>,
    redaction: Option<Redaction>,
    budget: u64,
    variables: Vec<Option<Outcome>>,
    locals: Vec<Val>,
    /// Where the locals of the expression under way start.
    frame: usize,
    height: usize,
    /// The cost of the current expression so far.
    own: Spent,
    /// The cost of all finished expressions and variables.
    spent: Spent,
    /// Bytes and items handled. API servers charge too little for some calls to bound them.
    work: usize,
    blame: Option<Blame>,
    order: Order,
}

impl<'a> Run<'a> {
    pub(crate) fn new(env: &'a Env, inputs: &'a [Val]) -> Run<'a> {
        Run {
            env,
            inputs,
            authorizer: None,
            host: None,
            redaction: None,
            budget: POLICY_BUDGET,
            variables: Vec::new(),
            locals: Vec::new(),
            frame: 0,
            height: 0,
            own: Spent::default(),
            spent: Spent::default(),
            work: 0,
            blame: None,
            order: Order::default(),
        }
    }

    /// Sets who answers `check()`. Without one, its result is unknown.
    #[must_use]
    pub fn with_authorizer(self, authorizer: &'a dyn Authorizer) -> Run<'a> {
        Run { authorizer: Some(authorizer), ..self }
    }

    /// Sets who answers the functions of the environment's library. Without one, their results are unknown.
    #[must_use]
    pub fn with_host(self, host: Option<&'a dyn Host>) -> Run<'a> {
        Run { host, ..self }
    }

    /// Sets how the inputs mark the values that were left out of them, if any were.
    #[must_use]
    pub fn with_redaction(self, redaction: Option<Redaction>) -> Run<'a> {
        Run { redaction, ..self }
    }

    /// Evaluates a program of this run's environment.
    pub fn eval(&mut self, program: &Program) -> Result<Val, Error> {
        let outcome = self.program(program);
        self.spent.check(self.budget, Error::Budget)?;
        if self.order.may_matter() { Ok(self.in_any_order(program, outcome)?) } else { Ok(outcome?) }
    }

    /// The field of `object`, which is one of the inputs, that decided the program's result. It may be an absent one.
    /// This evaluates the program again, outside the budget.
    pub fn deciding_field(&self, program: &Program, object: &Value) -> Option<Pointer> {
        let blame = self.watched(program, self.inputs, object)?;
        let in_copy = || {
            let (given, copy) = (Val::from(object), blame::unshared(object));
            let replaced = |input: &Val| if input.shares_storage(&given) { Val::from(&copy) } else { input.clone() };
            let inputs: Vec<Val> = self.inputs.iter().map(replaced).collect();
            self.watched(program, &inputs, &copy)?.pointer(&copy)
        };
        let exact = if blame.is_ambiguous() { in_copy() } else { None };
        exact.or_else(|| blame.pointer(object))
    }

    /// Evaluates the program on `inputs`, and notes what it reads of `object`.
    fn watched(&self, program: &Program, inputs: &[Val], object: &Value) -> Option<Blame> {
        let mut again = Run { authorizer: self.authorizer, blame: Some(Blame::new(object)), ..self.env.run(inputs) };
        (again.redaction, again.host) = (self.redaction, self.host);
        let _result = again.program(program);
        again.blame
    }

    fn program(&mut self, program: &Program) -> Outcome {
        if self.height + program.height > MOST_HEIGHT {
            return Err(Fail::unknown("the variables are nested too deeply for podfate"));
        }
        let outer = (self.frame, self.own, self.height);
        (self.frame, self.own, self.height) = (self.locals.len(), Spent::default(), self.height + program.height + 2);
        let outcome = self.node(&program.root).and_then(|value| self.check_limit().map(|()| value));
        self.spent = self.spent.and(self.own);
        self.locals.truncate(self.frame);
        (self.frame, self.own, self.height) = outer;
        outcome
    }

    /// Whether to go on past `failure` for the cost alone. A server evaluates the other operand, or the rest of a loop.
    fn counts_past(&self, failure: &Fail) -> bool {
        self.blame.is_none() && !failure.is_unknown()
    }

    fn node(&mut self, node: &Node) -> Outcome {
        let outcome = match node {
            Node::Const(value) => Ok(value.clone()),
            Node::Input(slot) => self.charge(1).and_then(|()| known(self.inputs.get(*slot).cloned())),
            Node::Local(slot) => self.charge(1).and_then(|()| known(self.locals.get(self.frame + slot).cloned())),
            Node::Variable(slot) => self.variable(*slot),
            Node::Access(access) => self.access(access),
            Node::List(items) => self.list(items),
            Node::Map(entries) => self.map(entries),
            Node::Struct(name, fields) => self.structure(name, fields),
            Node::Logic { decisive, terms } => self.logic(*decisive, terms),
            Node::Choice(parts) => self.choice(parts),
            Node::Fallback { unwrap, sides } => self.fallback(*unwrap, sides),
            Node::Call(call) => self.call(call),
            Node::Loop(each) => self.comprehension(each),
            Node::Gap(what) => Err(Fail::unknown(format_args!("podfate cannot evaluate {what}"))),
        };
        match self.redaction {
            Some(redaction) => redaction.check_value(outcome?),
            None => outcome,
        }
    }

    fn variable(&mut self, slot: usize) -> Outcome {
        self.charge(2)?;
        if let Some(Some(memoised)) = self.variables.get(slot) {
            return memoised.clone();
        }
        let Some((name, program)) = self.env.defined().get(slot) else { return known(None) };
        self.spent.check(self.budget, Error::Budget)?;
        let message = |error: Error| format!("composited variable {} fails to evaluate: {error}", Quoted(name));
        let outcome = self.program(program).map_err(|failure| match Error::from(failure) {
            unknown @ Error::Unknown(_) => unknown.into(),
            // Only kube-apiserver names the variable.
            error @ Error::Runtime(_) if self.env.library.is_some() => error.into(),
            error @ Error::Runtime(RuntimeError::NoSuchKey(_)) => {
                Error::Runtime(RuntimeError::NoSuchKey(message(error))).into()
            }
            error => Fail::runtime(message(error)),
        });
        self.variables.resize(self.env.defined().len(), None);
        if let Some(memo) = self.variables.get_mut(slot) {
            *memo = Some(outcome.clone());
        }
        outcome
    }

    fn condition(&mut self, node: &Node) -> Outcome<bool> {
        if let Val::Bool(flag) = self.node(node)? { Ok(flag) } else { Err(Fail::NoOverload) }
    }

    fn logic(&mut self, decisive: bool, terms: &[Node]) -> Outcome {
        let mut pending = None;
        for term in terms {
            match self.condition(term) {
                Ok(flag) if flag == decisive => return Ok(Val::Bool(decisive)),
                Ok(_) => {}
                Err(failure) => self.postpone(&mut pending, failure)?,
            }
        }
        pending.map_or(Ok(Val::Bool(!decisive)), Err)
    }

    /// Keeps an operand's error, which a later operand of `&&` or `||` may still override. An unknown operand wins over
    /// an error, since it might have overridden it.
    fn postpone(&mut self, pending: &mut Option<Fail>, failure: Fail) -> Outcome<()> {
        if pending.as_ref().is_none_or(|first| failure.is_unknown() && !first.is_unknown()) {
            *pending = Some(failure);
        }
        // A server also charges for the steps around the one that failed.
        self.doubt(STRUCT_COST + LIST_COST);
        self.charge(0)
    }

    fn choice(&mut self, [condition, then, otherwise]: &[Node; 3]) -> Outcome {
        let branch = if self.condition(condition)? { then } else { otherwise };
        self.continued_path(branch)
    }

    /// Evaluates the operand of a selection. cel-go charges once for a whole path such as `a.b.c`, so its start is free
    /// here.
    fn continued_path(&mut self, node: &Node) -> Outcome {
        let value = self.node(node)?;
        self.own.cost = self.own.cost.saturating_sub(u64::from(node.is_path() && !matches!(node, Node::Choice(_))));
        Ok(value)
    }

    fn fallback(&mut self, unwrap: bool, [first, second]: &[Node; 2]) -> Outcome {
        match self.node(first)? {
            Val::Optional(None) => self.node(second),
            Val::Optional(Some(value)) if unwrap => Ok(Arc::unwrap_or_clone(value)),
            // cel-go returns a receiver that is not an optional unchanged.
            other => Ok(other),
        }
    }

    fn item(&mut self, item: &Item) -> Outcome<Option<Val>> {
        match self.node(&item.value)? {
            value if !item.optional => Ok(Some(value)),
            Val::Optional(value) => Ok(value.map(Arc::unwrap_or_clone)),
            other => fail(format_args!("cannot initialize optional entry from non-optional {}", other.type_name())),
        }
    }

    fn list(&mut self, items: &[Item]) -> Outcome {
        self.charge(LIST_COST)?;
        self.add_work(items.len())?;
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.extend(self.item(item)?);
        }
        List::build(values)
    }

    fn map(&mut self, entries: &[(Node, Item)]) -> Outcome {
        self.charge(MAP_COST)?;
        self.add_work(entries.len())?;
        let mut values = Vec::with_capacity(entries.len());
        for (key, item) in entries {
            let key = self.node(key)?;
            values.extend(self.item(item)?.map(|value| (key, value)));
        }
        Dict::build(values)
    }

    fn structure(&mut self, name: &Text, fields: &[(Text, Item)]) -> Outcome {
        self.charge(STRUCT_COST)?;
        let mut values = Vec::with_capacity(fields.len());
        for (field, item) in fields {
            let Some(value) = self.item(item)? else { continue };
            if name == "JSONPatch" && field != "value" && value.as_str().is_none() {
                return fail(format_args!("unexpected type {} for JSONPatchType '{field}' field", value.type_name()));
            }
            values.push((Val::Str(field.clone()), value));
        }
        Val::Struct(Arc::new(Struct { name: name.clone(), fields: Dict::new(values) })).bounded()
    }
}

/// A value that was read from outside the expression, where it may be missing or marked unknown.
fn known(value: Option<Val>) -> Outcome {
    match value {
        Some(Val::Unknown(why)) => Err(Fail::unknown(why)),
        Some(value) => Ok(value),
        None => Err(Fail::unknown("an input of the expression has no value")),
    }
}
