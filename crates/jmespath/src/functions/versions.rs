//! Ranges of versions, such as `>=1.2.0 <2.0.0 || 3.x`, as github.com/blang/semver reads them.

use semver::Version;

/// Whether `version` is in `range`, if that is one. Text that is no version counts as 0.0.0.
pub(super) fn is_in_range(version: &str, range: &str) -> Option<bool> {
    let version = Version::parse(version).unwrap_or(Version::new(0, 0, 0));
    range.split("||").try_fold(false, |any, alternative| {
        let (mut rest, mut all) = (alternative.trim(), true);
        loop {
            let (operator, tail) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
            let (bound, tail) = tail.split_once(' ').unwrap_or((tail, ""));
            all &= holds(&version, operator.trim(), bound)?;
            rest = tail;
            if rest.is_empty() {
                return Some(any || all);
            }
        }
    })
}

fn holds(version: &Version, operator: &str, bound: &str) -> Option<bool> {
    let number = |text: &str| text.parse::<u64>().ok();
    let span =
        |low: Version, past: Version| (version.cmp_precedence(&low).is_lt(), version.cmp_precedence(&past).is_ge());
    let (below, above) = match bound.split('.').collect::<Vec<_>>()[..] {
        [major, "x"] | [major, "x", "x"] => {
            span(Version::new(number(major)?, 0, 0), Version::new(number(major)?.checked_add(1)?, 0, 0))
        }
        [major, minor, "x"] => {
            let (major, minor) = (number(major)?, number(minor)?);
            span(Version::new(major, minor, 0), Version::new(major, minor.checked_add(1)?, 0))
        }
        _ => {
            let order = version.cmp_precedence(&Version::parse(bound).ok()?);
            (order.is_lt(), order.is_gt())
        }
    };
    match operator {
        "" | "=" | "==" => Some(!below && !above),
        "!" | "!=" => Some(below || above),
        "<" => Some(below),
        "<=" => Some(!above),
        ">" => Some(above),
        ">=" => Some(!below),
        _ => None,
    }
}
