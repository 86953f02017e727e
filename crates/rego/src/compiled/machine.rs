//! Runs a program once.

use std::time::Instant;

use regorus::unstable::BoolOp;

use super::code::{Body, Call, Form, Key, Loop, Pattern, Rule, Search, Step, Term};
use super::heap::{Heap, MOST_VALUES};
use super::value::{Kind, Val};
use super::{Given, Program, Stop, Unknowns, bridge};

const STEPS_PER_CLOCK_READING: u32 = 1024;
/// Of terms, calls and loops within each other, which bounds the stack.
const MOST_DEPTH: u32 = 128;

type Outcome<T> = Result<T, Stop>;

pub(super) struct Machine<'a> {
    program: &'a Program,
    given: Given<'a>,
    heap: &'a Heap,
    /// The rules that were evaluated, by position.
    known: Vec<Option<Outcome<Val<'a>>>>,
    /// The variables of the rules under way. Those of the innermost start at `frame`.
    slots: Vec<Val<'a>>,
    frame: usize,
    /// Arguments, and what steps have yielded.
    stack: Vec<Val<'a>>,
    depth: u32,
    steps: u32,
    /// Whether a solution of the first rule was passed over, since it depends on an unknown value.
    pub is_partial: bool,
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, given: Given<'a>, heap: &'a Heap) -> Machine<'a> {
        let (known, slots, stack) = (vec![None; program.rules.len()], Vec::with_capacity(32), Vec::with_capacity(32));
        Machine { program, given, heap, known, slots, frame: 0, stack, depth: 0, steps: 0, is_partial: false }
    }

    #[inline]
    pub fn rule(&mut self, index: usize) -> Outcome<Val<'a>> {
        if let Some(known) = self.known[index] {
            return known;
        }
        let value = self.apply(&self.program.rules[index], self.stack.len());
        *self.known[index].insert(value)
    }

    /// The value of a rule whose arguments lie on the stack from `arguments` on.
    fn apply(&mut self, rule: &'a Rule, arguments: usize) -> Outcome<Val<'a>> {
        let (outer, results) = (std::mem::replace(&mut self.frame, self.slots.len()), self.stack.len());
        self.slots.resize(self.frame + rule.slots, Val::Null);
        for bodies in &rule.definitions {
            let before = self.stack.len();
            for body in bodies {
                self.body(body, arguments)?;
                if self.stack.len() > before {
                    break;
                }
            }
        }
        if let Some(default) = rule.default.as_ref().filter(|_| self.stack.len() == results) {
            self.body(default, arguments)?;
        }
        self.slots.truncate(self.frame);
        self.frame = outer;
        self.collect(rule.form, results)
    }

    fn body(&mut self, body: &'a Body, arguments: usize) -> Outcome<()> {
        for (at, parameter) in (arguments..).zip(&body.parameters) {
            if !self.fits(parameter, self.stack[at])? {
                return Ok(());
            }
        }
        self.solve(&body.steps).map(drop)
    }

    /// Takes what lies on the stack from `start` on.
    fn collect(&mut self, form: Form, start: usize) -> Outcome<Val<'a>> {
        if form == Form::Set {
            self.guard(|unknowns| self.stack[start..].iter().try_for_each(|member| unknowns.open(*member)))?;
        }
        let value = match (form, &self.stack[start..]) {
            (Form::Single, []) => Err(Stop::Undefined),
            (Form::Single, [value]) => Ok(*value),
            (_, parts) => self.heap.make(form, parts).ok_or(Stop::Declined),
        };
        self.stack.truncate(start);
        value
    }

    /// Holds a step to the input's unknown values, if it has any.
    #[inline]
    fn guard(&self, check: impl FnOnce(Unknowns) -> Outcome<()>) -> Outcome<()> {
        self.given.unknowns.map_or(Ok(()), check)
    }

    #[inline]
    fn tick(&mut self) -> Outcome<()> {
        self.steps = self.steps.wrapping_add(1);
        let is_late = || self.given.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if self.steps.is_multiple_of(STEPS_PER_CLOCK_READING) && is_late() { Err(Stop::Timeout) } else { Ok(()) }
    }

    #[inline]
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == MOST_DEPTH {
            return Err(Stop::Declined);
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    /// Goes through the solutions of `steps`, and returns whether one reached a `Done`.
    fn solve(&mut self, steps: &'a [Step]) -> Outcome<bool> {
        if self.given.unknowns.is_none() || !self.is_outermost(steps) {
            return or_false(self.deeper(|machine| machine.run(steps)));
        }
        let is_done = self.attempt(|machine| machine.deeper(|machine| machine.run(steps)))?;
        self.is_partial |= is_done.is_none();
        Ok(is_done == Some(true))
    }

    /// Whether `steps` end a body of the first rule, and each of their solutions only adds to its value.
    fn is_outermost(&self, steps: &[Step]) -> bool {
        let rule = &self.program.rules[0];
        let ends = |body: &Body| body.steps.last().zip(steps.last()).is_some_and(|(own, last)| std::ptr::eq(own, last));
        rule.form != Form::Single && rule.definitions.iter().flatten().any(ends)
    }

    /// Whether `work` holds. `None` if that depends on an unknown value, and then it leaves nothing behind.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Outcome<bool>) -> Outcome<Option<bool>> {
        let (frame, slots, stack) = (self.frame, self.slots.len(), self.stack.len());
        let outcome = or_false(work(self));
        if outcome != Err(Stop::Unknown) {
            return outcome.map(Some);
        }
        self.frame = frame;
        self.slots.truncate(slots);
        self.stack.truncate(stack);
        Ok(None)
    }

    /// A test that is not known makes no difference if the `rest` of its body has no solution.
    fn after_unknown_test(&mut self, rest: &'a [Step]) -> Outcome<bool> {
        let before = self.stack.len();
        if self.solve(rest)? || self.stack.len() > before { Err(Stop::Unknown) } else { Ok(false) }
    }

    #[inline]
    fn run(&mut self, mut steps: &'a [Step]) -> Outcome<bool> {
        while let [step, rest @ ..] = steps {
            self.tick()?;
            let holds = match step {
                Step::Test(term) | Step::Not(term) if self.given.unknowns.is_some() => {
                    match self.attempt(|machine| machine.value(term).map(is_true))? {
                        Some(is_so) => is_so == matches!(step, Step::Test(_)),
                        None => return self.after_unknown_test(rest),
                    }
                }
                Step::Test(term) => is_true(self.value(term)?),
                Step::Not(term) => !or_false(self.value(term).map(is_true))?,
                Step::Match(pattern, term) => self.value(term).and_then(|value| self.fits(pattern, value))?,
                Step::Each(each) => return self.each(each, rest),
                Step::Every(each, steps) => self.every(each, steps)?,
                Step::Yield(_) | Step::YieldField(..) if self.stack.len() > MOST_VALUES => return Err(Stop::Declined),
                Step::Yield(term) => {
                    let value = self.value(term)?;
                    self.stack.push(value);
                    true
                }
                Step::YieldField(key, value) => {
                    let field = [self.value(key)?, self.value(value)?];
                    self.stack.extend(field);
                    true
                }
                Step::Done => return Ok(true),
            };
            steps = if holds { rest } else { &[] };
        }
        Ok(false)
    }

    fn each(&mut self, each: &'a Loop, steps: &'a [Step]) -> Outcome<bool> {
        let collection = self.value(&each.collection)?;
        self.guard(|unknowns| unknowns.open(collection))?;
        for (key, value) in collection.entries() {
            self.tick()?;
            if self.fits(&each.key, key)? && self.fits(&each.value, value)? && self.solve(steps)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn every(&mut self, each: &'a Loop, steps: &'a [Step]) -> Outcome<bool> {
        let collection = self.value(&each.collection)?;
        self.guard(|unknowns| unknowns.open(collection))?;
        for (key, value) in collection.entries() {
            if !(self.fits(&each.key, key)? && self.fits(&each.value, value)? && self.solve(steps)?) {
                return Ok(false);
            }
        }
        Ok(collection.size().is_some())
    }

    #[inline]
    fn fits(&mut self, pattern: &'a Pattern, value: Val<'a>) -> Outcome<bool> {
        match pattern {
            Pattern::Any => {}
            Pattern::Bind(slot) => self.slots[self.frame + slot] = value,
            _ => return or_false(self.deeper(|machine| machine.fits_shape(pattern, value))),
        }
        Ok(true)
    }

    fn fits_shape(&mut self, pattern: &'a Pattern, value: Val<'a>) -> Outcome<bool> {
        self.guard(|unknowns| unknowns.open(value))?;
        match (pattern, value.kind()) {
            (Pattern::Equal(term), _) => {
                let wanted = self.value(term)?;
                self.guard(|unknowns| unknowns.equate(wanted, value)).map(|()| wanted == value)
            }
            (Pattern::Array(items), Kind::Array) if value.size() == Some(items.len()) => {
                items.iter().zip(value.values()).try_fold(true, |all, (item, value)| Ok(all && self.fits(item, value)?))
            }
            (Pattern::Object(fields), Kind::Object) if value.size() == Some(fields.len()) => fields
                .iter()
                .try_fold(true, |all, (key, field)| Ok(all && self.fits(field, value.get(Val::Str(key))?)?)),
            _ => Ok(false),
        }
    }

    #[inline]
    fn value(&mut self, term: &'a Term) -> Outcome<Val<'a>> {
        match term {
            Term::Slot(slot) => Ok(self.slots[self.frame + slot]),
            Term::Json(value) => Ok(value.into()),
            _ => self.deeper(|machine| machine.computed(term)),
        }
    }

    fn computed(&mut self, term: &'a Term) -> Outcome<Val<'a>> {
        match term {
            Term::Slot(_) | Term::Json(_) => self.value(term),
            Term::Members(members) => Ok(Val::Members(members)),
            Term::Big(number) => Ok(Val::Big(number)),
            Term::Input => Ok(self.given.input.into()),
            Term::Data => Ok(self.given.data.into()),
            Term::Rule(index) => self.rule(*index),
            Term::Path(root, keys) => self.follow(root, keys),
            Term::Collection(form, parts) => self.push(parts).and_then(|start| self.collect(*form, start)),
            Term::Comprehension(form, steps) => {
                let start = self.stack.len();
                self.solve(steps)?;
                self.collect(*form, start)
            }
            Term::Compare(operator, sides) => self.compare(operator, sides).map(Val::Bool),
            Term::Function(index, arguments) => {
                let start = self.push(arguments)?;
                let value = self.apply(&self.program.rules[*index], start);
                self.stack.truncate(start);
                value
            }
            Term::Builtin(call) => self.call(call),
            Term::Matches(search) => self.search(search).map(Val::Bool),
        }
    }

    /// Puts all values on the stack, or none. Returns where they start.
    fn push(&mut self, terms: &'a [Term]) -> Outcome<usize> {
        let start = self.stack.len();
        for term in terms {
            let value = self.value(term).inspect_err(|_| self.stack.truncate(start))?;
            self.stack.push(value);
        }
        Ok(start)
    }

    fn follow(&mut self, root: &'a Term, keys: &'a [Key]) -> Outcome<Val<'a>> {
        keys.iter().try_fold(self.value(root)?, |value, key| match key {
            Key::Field(name) => match value.field(name) {
                Some(inner) => Ok(inner),
                None => self.guard(|unknowns| unknowns.open(value)).and(Err(Stop::Undefined)),
            },
            Key::Computed(key) => {
                let key = self.value(key)?;
                self.guard(|unknowns| unknowns.open(value).and(unknowns.read(key)))?;
                value.get(key)
            }
        })
    }

    fn compare(&mut self, operator: &BoolOp, [left, right]: &'a [Term; 2]) -> Outcome<bool> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        self.guard(|unknowns| match operator {
            BoolOp::Eq | BoolOp::Ne => unknowns.equate(left, right),
            _ => unknowns.read(left).and(unknowns.read(right)),
        })?;
        Ok(match operator {
            BoolOp::Eq => left == right,
            BoolOp::Ne => left != right,
            BoolOp::Lt => left < right,
            BoolOp::Le => left <= right,
            BoolOp::Gt => left > right,
            BoolOp::Ge => left >= right,
        })
    }

    fn call(&mut self, call: &'a Call) -> Outcome<Val<'a>> {
        let start = self.push(&call.arguments)?;
        let arguments = &self.stack[start..];
        self.guard(|unknowns| unknowns.call(call.builtin.name, arguments))?;
        let quick = call.shortcut.and_then(|shortcut| shortcut(arguments, self.heap));
        let value = quick.map_or_else(|| bridge::call(&call.builtin, arguments, self.heap), Ok);
        self.stack.truncate(start);
        value
    }

    fn search(&mut self, search: &'a Search) -> Outcome<bool> {
        let subject = self.value(&search.subject)?;
        self.guard(|unknowns| unknowns.open(subject))?;
        let regex = search.regex.get_or_init(|| podfate_re2::compile(&search.pattern).ok());
        Ok(regex.as_ref().ok_or(Stop::Declined)?.is_match(subject.as_str().ok_or(Stop::Undefined)?))
    }
}

fn is_true(value: Val) -> bool {
    !matches!(value, Val::Bool(false))
}

fn or_false(outcome: Outcome<bool>) -> Outcome<bool> {
    if outcome == Err(Stop::Undefined) { Ok(false) } else { outcome }
}
