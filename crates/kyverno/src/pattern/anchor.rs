//! The anchors around a pattern's keys (`Parse`, pkg/engine/anchor/anchor.go).

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Anchor {
    /// `key`.
    None,
    /// `(key)`: the rest of the map applies only if this matches.
    Condition,
    /// `<(key)`: the whole pattern applies only if this matches.
    Global,
    /// `=(key)`: this must match if the key is there.
    Equality,
    /// `^(key)`: some item of the list must match.
    Existence,
    /// `X(key)`: the key must be absent.
    Negation,
    /// `+(key)`: a patch adds this unless the key is there.
    AddIfAbsent,
}

impl Anchor {
    /// The anchor of a key as written, and the field that it names.
    pub fn split(written: &str) -> (Anchor, &str) {
        let parts = written.trim().strip_suffix(')').and_then(|start| start.split_once('('));
        match parts.filter(|(_, key)| !key.is_empty()) {
            Some(("", key)) => (Anchor::Condition, key),
            Some(("<", key)) => (Anchor::Global, key),
            Some(("=", key)) => (Anchor::Equality, key),
            Some(("^", key)) => (Anchor::Existence, key),
            Some(("X", key)) => (Anchor::Negation, key),
            Some(("+", key)) => (Anchor::AddIfAbsent, key),
            _ => (Anchor::None, written),
        }
    }

    pub fn of(written: &str) -> Anchor {
        Anchor::split(written).0
    }

    pub fn is_conditional(self) -> bool {
        matches!(self, Anchor::Condition | Anchor::Global)
    }
}
