//! Builds a glob that matches one set of names except another.
//!
//! Deny beats allow, so an exception has to be cut out of the deny rule, and globs have no "not". But where every
//! exception has at most one star, it is enough to go through the bytes before the star from the left, and through those
//! after it from the right, and to write down each way of leaving the exceptions behind.

use crate::limits::{Budget, Exhausted};
use crate::pattern::{ByteSet, Piece, escape};

type Names = Vec<Vec<Piece>>;

/// The glob for the names in `kept` that are not in `spared`; none if there are none.
pub(super) fn difference(kept: Names, spared: Names, steps: &mut Budget) -> Result<Option<String>, Exhausted> {
    walk(kept, spared, false, steps)
}

/// With `backwards`, the patterns are reversed, and the glob grows to the left.
fn walk(mut kept: Names, mut spared: Names, backwards: bool, steps: &mut Budget) -> Result<Option<String>, Exhausted> {
    steps.spend(kept.iter().chain(&spared).map(|name| 20 + name.len()).sum())?;
    let is_star = |name: &Vec<Piece>| matches!(name.as_slice(), [Piece::Many(_)]);
    if kept.is_empty() || spared.iter().any(is_star) {
        return Ok(None);
    }
    if spared.is_empty() {
        return Ok(Some(alternation(kept.iter().map(|name| spell(name, backwards)).collect())));
    }
    let has_inner_star = |name: &Vec<Piece>| name.iter().skip(1).any(|piece| matches!(piece, Piece::Many(_)));
    let has_leading_star = |name: &Vec<Piece>| matches!(name.as_slice(), [Piece::Many(_), _, ..]);
    if !backwards && !spared.iter().any(has_inner_star) && spared.iter().any(has_leading_star) {
        kept.iter_mut().chain(&mut spared).for_each(|name| name.reverse());
        return walk(kept, spared, true, steps);
    }
    let can_end = |names: &Names| names.iter().any(|name| name.is_empty() || is_star(name));
    let mut ways = Vec::from_iter((can_end(&kept) && !can_end(&spared)).then(String::new));
    let firsts = kept
        .iter()
        .chain(&spared)
        .flat_map(|name| name.iter().take(2))
        .map(|(Piece::One(set) | Piece::Many(set))| *set);
    let mut rests: Vec<(ByteSet, (Names, Names))> = Vec::new();
    for part in ByteSet::NAME.split_by(firsts) {
        let rest = (after(&kept, part), after(&spared, part));
        match rests.iter_mut().find(|(_, known)| *known == rest) {
            Some((bytes, _)) => *bytes = bytes.or(part),
            None => rests.push((part, rest)),
        }
    }
    for (bytes, (kept, spared)) in rests.into_iter().rev() {
        let joined = |rest: String| if backwards { rest + &class(bytes) } else { class(bytes) + &rest };
        ways.extend(walk(kept, spared, backwards, steps)?.map(joined));
    }
    Ok((!ways.is_empty()).then(|| alternation(ways)))
}

/// What remains of `names` to match after one of `bytes`.
fn after(names: &Names, bytes: ByteSet) -> Names {
    let mut rests = Vec::new();
    for name in names {
        let starred = matches!(name.first(), Some(Piece::Many(_)));
        rests.extend(starred.then(|| name.clone()));
        if let Some([Piece::One(set), rest @ ..]) = name.get(usize::from(starred)..)
            && set.and(bytes) == bytes
        {
            rests.push(rest.to_vec());
        }
    }
    rests.sort();
    rests.dedup();
    rests
}

pub(super) fn alternation(choices: Vec<String>) -> String {
    if choices.len() == 1 { choices.concat() } else { format!("{{{}}}", choices.join(",")) }
}

fn spell(name: &[Piece], backwards: bool) -> String {
    let pieces = name.iter().map(|piece| match piece {
        Piece::One(bytes) => class(bytes.and(ByteSet::NAME)),
        Piece::Many(_) => "*".to_owned(),
    });
    if backwards { pieces.rev().collect() } else { pieces.collect() }
}

/// The glob for one of `bytes`, which hold no slash.
fn class(bytes: ByteSet) -> String {
    // A dash is a member only at the start.
    let members = |set: ByteSet| {
        let others = set.iter().filter(|byte| ![0, b'-'].contains(byte));
        escape(Vec::from_iter(set.has(b'-').then_some(b'-').into_iter().chain(others)))
    };
    match bytes.len() {
        1 => members(bytes),
        _ if bytes == ByteSet::NAME => "?".to_owned(),
        ..128 => format!("[{}]", members(bytes)),
        _ => format!("[^{}]", members(bytes.inverse())),
    }
}
