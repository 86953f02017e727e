//! The position in the object being decoded. It is a linked list on the stack, so a path is built only for an error.

use podfate_data::Pointer;

use crate::types::{Member, StructRef};

/// A step from a value to one inside it.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Field(&'static StructRef, &'static Member),
    Key(&'a str),
    Index(usize),
}

/// The steps from the object to a value; none for the object itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'a>(Option<(&'a Place<'a>, Step<'a>)>);

impl<'a> Place<'a> {
    pub fn then(&'a self, step: Step<'a>) -> Place<'a> {
        Place(Some((self, step)))
    }

    /// Outermost first.
    pub fn steps(&self) -> Vec<Step<'a>> {
        let mut steps: Vec<_> = std::iter::successors(self.0, |(parent, _)| parent.0).map(|(_, step)| step).collect();
        steps.reverse();
        steps
    }

    pub fn pointer(&self) -> Pointer {
        self.steps().into_iter().fold(Pointer::default(), |pointer, step| match step {
            Step::Field(_, member) => pointer.key(member.name),
            Step::Key(key) => pointer.key(key),
            Step::Index(index) => pointer.index(index),
        })
    }

    /// The path as a strict decoding error writes it.
    pub fn path(&self) -> String {
        let steps = self.steps().into_iter().map(|step| match step {
            Step::Field(_, member) => format!(".{}", member.name),
            Step::Key(key) => format!(".{key}"),
            Step::Index(index) => format!("[{index}]"),
        });
        steps.collect::<String>().chars().skip(1).collect()
    }

    /// The struct fields on the way.
    pub fn members(&self) -> impl Iterator<Item = &'static Member> + use<'a> {
        self.steps().into_iter().filter_map(|step| if let Step::Field(_, member) = step { Some(member) } else { None })
    }
}
