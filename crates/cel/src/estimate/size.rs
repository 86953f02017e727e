//! The bounds on a value's length, and the arithmetic of costs, which never overflows.

/// The least and the most characters, bytes, items or entries.
#[derive(Clone, Copy)]
pub struct Size {
    pub least: u64,
    pub most: u64,
}

impl Size {
    pub const ANY: Size = Size::up_to(u64::MAX);

    pub const fn up_to(most: u64) -> Size {
        Size { least: 0, most }
    }

    pub const fn exactly(length: u64) -> Size {
        Size { least: length, most: length }
    }

    pub fn either(self, other: Size) -> Size {
        Size { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    pub fn plus(self, other: Size) -> Size {
        Size { least: self.least.saturating_add(other.least), most: self.most.saturating_add(other.most) }
    }
}

/// The sizes of the keys and values of a list or map that the expression itself builds.
#[derive(Clone, Copy)]
pub struct Contents {
    pub is_list: bool,
    pub key: Size,
    pub value: Size,
}

impl Contents {
    pub fn of_list(value: Size) -> Contents {
        Contents { is_list: true, key: Size::exactly(1), value }
    }

    /// Known only if both are.
    pub fn either(first: Option<Contents>, second: Option<Contents>) -> Option<Contents> {
        let (first, second) = first.zip(second)?;
        Some(Contents { key: first.key.either(second.key), value: first.value.either(second.value), ..first })
    }
}

/// Rounded up, and in floating point as on a server.
pub fn scaled(amount: u64, factor: f64) -> u64 {
    (amount as f64 * factor).ceil() as u64
}

/// The cost of one pass over a text.
pub fn pass(length: u64) -> u64 {
    scaled(length, 0.1)
}

pub fn sum(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}
