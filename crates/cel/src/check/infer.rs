//! Type inference: whether one type is assignable to another, and what that binds their type parameters to
//! (`isAssignable`, cel-go/checker/types.go).

use std::cell::Cell;

use crate::Type;

/// Types are walked to this depth, and for this many steps an expression; past either they count as `dyn`.
/// A short expression can double a type's size at each step.
const MOST_DEPTH: usize = 64;
const MOST_STEPS: usize = 2_000_000;

#[derive(Default)]
pub struct Inference {
    bound: Vec<Option<Type>>,
    /// The earlier bindings of parameters, to undo an attempt that fails halfway.
    undo: Vec<(usize, Option<Type>)>,
    steps: Cell<usize>,
}

/// Whether `a` is no more specific than `b`.
fn is_as_vague(a: &Type, b: &Type) -> bool {
    matches!(a, Type::Dyn | Type::Param(_))
        || a.same_shape(b) && a.parts().zip(b.parts()).all(|(a, b)| is_as_vague(a, b))
}

/// The less specific of two compatible types.
pub fn vaguer<'t>(a: &'t Type, b: &'t Type) -> &'t Type {
    if is_as_vague(a, b) { a } else { b }
}

fn may_be_null(candidate: &Type) -> bool {
    use Type::{Duration, Null, Object, Opaque, Optional, Timestamp};
    matches!(candidate, Null | Object(_) | Opaque(_) | Optional(_) | Duration | Timestamp)
}

impl Inference {
    pub fn fresh(&mut self) -> Type {
        self.bound.push(None);
        Type::Param(self.bound.len() - 1)
    }

    /// Copies of a signature's types, with new parameters in place of its own.
    pub fn instantiate(&mut self, types: &[Type]) -> Vec<Type> {
        fn shifted(generic: &Type, by: usize) -> Type {
            if let Type::Param(n) = generic {
                Type::Param(n + by)
            } else {
                generic.with_parts(|part| shifted(part, by))
            }
        }
        let first = self.bound.len();
        self.bound.extend([None, None]);
        types.iter().map(|generic| shifted(generic, first)).collect()
    }

    /// Whether every pair is assignable. Only then are the new bindings kept.
    pub fn all_fit<'t>(&mut self, pairs: impl IntoIterator<Item = (&'t Type, &'t Type)>) -> bool {
        self.undo.clear();
        let fit = pairs.into_iter().all(|(a, b)| self.unify(a, b, 0));
        while !fit && let Some((param, earlier)) = self.undo.pop() {
            if let Some(slot) = self.bound.get_mut(param) {
                *slot = earlier;
            }
        }
        fit
    }

    pub fn fits(&mut self, a: &Type, b: &Type) -> bool {
        self.all_fit([(a, b)])
    }

    /// The type `open`, with its bound parameters substituted.
    pub fn current(&self, open: &Type) -> Type {
        self.fill(open, false, 0)
    }

    /// The same, with `dyn` for each parameter that is still unbound.
    pub fn settled(&self, open: &Type) -> Type {
        self.fill(open, true, 0)
    }

    fn exhausted(&self, depth: usize) -> bool {
        self.steps.set(self.steps.get() + 1);
        depth > MOST_DEPTH || self.steps.get() > MOST_STEPS
    }

    fn binding(&self, param: usize) -> Option<&Type> {
        self.bound.get(param)?.as_ref()
    }

    fn fill(&self, open: &Type, settle: bool, depth: usize) -> Type {
        match open {
            _ if self.exhausted(depth) => Type::Dyn,
            Type::Param(param) => match self.binding(*param) {
                Some(known) => self.fill(known, settle, depth + 1),
                None if settle => Type::Dyn,
                None => open.clone(),
            },
            _ => open.with_parts(|part| self.fill(part, settle, depth + 1)),
        }
    }

    fn unify(&mut self, a: &Type, b: &Type, depth: usize) -> bool {
        if self.exhausted(depth) {
            return true;
        }
        match (a, b) {
            (Type::Param(a), Type::Param(b)) if a == b => true,
            (_, Type::Param(param)) if self.bind(*param, a, depth) => true,
            (_, Type::Param(param)) if self.binding(*param).is_some() => false,
            (Type::Param(param), _) => self.bind(*param, b, depth),
            (Type::Dyn, _) | (_, Type::Dyn) => true,
            (Type::Null, other) | (other, Type::Null) => may_be_null(other),
            _ => a.same_shape(b) && a.parts().zip(b.parts()).all(|(a, b)| self.unify(a, b, depth + 1)),
        }
    }

    /// Binds `param` to `with`, or widens its binding to cover `with`, if it can.
    fn bind(&mut self, param: usize, with: &Type, depth: usize) -> bool {
        let earlier = self.binding(param).cloned();
        if earlier.as_ref().is_some_and(|earlier| !self.unify(with, earlier, depth + 1)) {
            return false;
        }
        let widened = earlier.as_ref().map_or(with, |earlier| vaguer(with, earlier));
        if self.mentions(widened, param, depth) {
            return earlier.is_some();
        }
        if let Some(slot) = self.bound.get_mut(param) {
            self.undo.push((param, slot.replace(widened.clone())));
        }
        true
    }

    fn mentions(&self, within: &Type, param: usize, depth: usize) -> bool {
        match within {
            _ if self.exhausted(depth) => false,
            Type::Param(other) => {
                *other == param || self.binding(*other).is_some_and(|known| self.mentions(known, param, depth + 1))
            }
            _ => within.parts().any(|part| self.mentions(part, param, depth + 1)),
        }
    }
}
