//! Where in an input a value comes from, which is how an API server finds its greatest size.

use std::cell::RefCell;
use std::rc::Rc;

/// A name and the steps from it: fields as they are written, `@items`, `@keys` and `@indices`.
///
/// API servers keep these in Go slices whose capacity doubles. So two steps from one place overwrite each other,
/// unless its length is a power of two, and a size that is looked up afterwards is that of the later one.
#[derive(Clone, Default)]
pub struct Place<'a> {
    shared: Rc<RefCell<Vec<&'a str>>>,
    length: usize,
}

impl<'a> Place<'a> {
    pub fn named(name: &'a str) -> Place<'a> {
        Place::default().then(name)
    }

    pub fn then(&self, step: &'a str) -> Place<'a> {
        let is_full = self.length == 0 || self.length.is_power_of_two();
        let shared = if is_full { Rc::new(RefCell::new(self.steps())) } else { Rc::clone(&self.shared) };
        {
            let mut steps = shared.borrow_mut();
            match steps.get_mut(self.length) {
                Some(taken) => *taken = step,
                None => steps.push(step),
            }
        }
        Place { shared, length: self.length + 1 }
    }

    pub fn steps(&self) -> Vec<&'a str> {
        self.shared.borrow().iter().take(self.length).copied().collect()
    }
}
