//! The string builtins that regorus leaves unbounded, or that take other arguments than OPA's (v1/topdown/strings.go).

use super::{Arguments, Failure, MAX_BYTES, Outcome, Own, text, within};

pub(super) const BUILTINS: &[Own] = &[
    ("concat", 2, concat),
    // regorus counts UTF-16 units.
    ("count", 1, |a| a.str(0).map(|text| text.chars().count().into()).or_else(|_| a.lent_to("count"))),
    ("lower", 1, |a| Ok(lower(a.str(0)?).into())),
    ("upper", 1, |a| Ok(a.str(0)?.chars().map(upper).collect::<String>().into())),
    ("replace", 3, replace),
    ("strings.replace_n", 2, replace_n),
    ("indexof", 2, |a| search(a, "indexof")),
    ("indexof_n", 2, |a| search(a, "indexof_n")),
    ("substring", 3, |a| a.int(1).and(a.int(2)).and_then(|_| a.lent_to("substring"))),
    ("base64.is_valid", 1, |a| a.lent_to("base64.is_valid").or(Ok(false.into()))),
    ("semver.compare", 2, |a| without_v(a).lent_to("semver.compare")),
    ("semver.is_valid", 1, |a| without_v(a).lent_to("semver.is_valid").or(Ok(false.into()))),
];

/// Go maps each code point to one, whatever its neighbours. Rust has a final sigma, and two code points for `İ`.
pub(crate) fn lower(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().filter_map(|c| c.to_lowercase().next()).collect()
    }
}

/// Unicode's simple mapping, which Go uses: `ß` stays, and a Greek letter keeps its iota subscript.
fn upper(letter: char) -> char {
    let (code, mut full) = (u32::from(letter), letter.to_uppercase());
    let simple = match code {
        0x1f80..=0x1faf => char::from_u32(code | 8),
        0x1fb3 | 0x1fc3 | 0x1ff3 => char::from_u32(code + 9),
        _ if full.len() == 1 => full.next(),
        _ => None,
    };
    simple.unwrap_or(letter)
}

fn search(arguments: &Arguments, builtin: &str) -> Outcome {
    if arguments.str(1)?.is_empty() { Err(Failure::Undefined) } else { arguments.lent_to(builtin) }
}

fn without_v(arguments: &Arguments) -> Arguments {
    let bare = |version| Some(text(version).ok()?.strip_prefix('v')?.into());
    Arguments(arguments.0.iter().map(|version| bare(version).unwrap_or_else(|| version.clone())).collect())
}

fn concat(arguments: &Arguments) -> Outcome {
    let separator = arguments.str(0)?;
    let parts = arguments.members(1)?.into_iter().map(text).collect::<Result<Vec<_>, _>>()?;
    within(MAX_BYTES, parts.iter().fold(0, |size, part| size.saturating_add(part.len() + separator.len())), 1)?;
    Ok(parts.join(separator).into())
}

fn replace(arguments: &Arguments) -> Outcome {
    let (subject, old, new) = (arguments.str(0)?, arguments.str(1)?, arguments.str(2)?);
    // OPA finds the empty pattern between bytes, so it breaks up the longer characters.
    if old.is_empty() && !new.is_empty() && !subject.is_ascii() {
        return Err("replace with an empty pattern makes invalid UTF-8 of this text, which is not evaluated".into());
    }
    within(MAX_BYTES, subject.matches(old).count(), new.len())?;
    Ok(subject.replace(old, new).into())
}

/// One pass, in which the first pattern in key order wins and no replacement is looked at again.
fn replace_n(arguments: &Arguments) -> Outcome {
    let pairs = arguments.get(0).as_object()?.iter_sorted().map(|(old, new)| Ok((text(old)?, text(new)?)));
    let pairs = pairs.collect::<Result<Vec<_>, Failure>>()?;
    if pairs.iter().any(|(old, _)| old.is_empty()) {
        return Err("strings.replace_n is not evaluated with an empty pattern".into());
    }
    let (mut rest, mut result) = (arguments.str(1)?, String::new());
    within(MAX_BYTES * 16, rest.len(), pairs.len())?;
    while let Some(first) = rest.chars().next() {
        let (kept, after) = rest.split_at(first.len_utf8());
        let replaced = pairs.iter().find_map(|(old, new)| Some((*new, rest.strip_prefix(old)?)));
        let (written, after) = replaced.unwrap_or((kept, after));
        result += written;
        rest = after;
        within(MAX_BYTES, result.len(), 1)?;
    }
    Ok(result.into())
}
