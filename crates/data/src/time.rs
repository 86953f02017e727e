//! Times and durations as Go reads them (`Parse` and `ParseDuration`, Go's time/format.go).
//!
//! `jiff::Timestamp` ends just before 9999-12-31, a date that manifests use for "never", so an instant is kept here as
//! seconds since the epoch.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use crate::go::Quoted;

/// A second, in nanoseconds.
pub const SECOND: i128 = 1_000_000_000;
/// The years 1 to 9999, in seconds since the epoch.
const SECONDS: std::ops::RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;
const CIVIL_EPOCH: DateTime = civil::date(1970, 1, 1).at(0, 0, 0, 0);

/// An instant, with the offset from UTC that it was written in. It displays as RFC 3339.
#[derive(Clone, Copy, Debug)]
pub struct Timestamp {
    seconds: i64,
    nanos: i32,
    offset_minutes: i16,
}

impl Timestamp {
    /// 1970-01-01T00:00:00Z.
    pub const EPOCH: Timestamp = Timestamp { seconds: 0, nanos: 0, offset_minutes: 0 };

    /// Reads RFC 3339 as Go does: a capital `T` and `Z`, no leap second, and perhaps a one-digit hour.
    pub fn parse(text: &str) -> Option<Timestamp> {
        let (date, rest) = text.split_once('T')?;
        let (clock, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
        let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
        let [hour, minute, second] = fields(clock, ':', [2, 2, 2]).or_else(|| fields(clock, ':', [1, 2, 2]))?;
        let offset_minutes = match zone.split_at_checked(1)? {
            ("Z", "") => 0,
            (sign @ ("+" | "-"), offset) => {
                let [hours, minutes] = fields(offset, ':', [2, 2]).filter(|[h, m]| *h <= 24 && *m <= 60)?;
                (hours * 60 + minutes) * if sign == "-" { -1 } else { 1 }
            }
            _ => return None,
        };
        let time = civil::Time::new(hour as i8, minute as i8, second as i8, 0).ok()?;
        let local = parse_date(date)?.to_datetime(time).duration_since(CIVIL_EPOCH).as_secs();
        let (digits, "") = split_digits(fraction) else { return None };
        let nanos = (!digits.is_empty()).then(|| fraction_of(digits, SECOND) as i32)?;
        Some(Timestamp { seconds: local - i64::from(offset_minutes) * 60, nanos, offset_minutes })
    }

    /// Whole seconds since the epoch.
    pub fn seconds(self) -> i64 {
        self.seconds
    }

    /// Nanoseconds since the epoch.
    pub fn nanos(self) -> i128 {
        i128::from(self.seconds) * SECOND + i128::from(self.nanos)
    }

    /// The instant `nanos` later, if that is within the years 1 to 9999.
    pub fn checked_add(self, nanos: i128) -> Option<Timestamp> {
        let total = self.nanos().checked_add(nanos)?;
        let (seconds, nanos) = (total.div_euclid(SECOND), total.rem_euclid(SECOND) as i32);
        SECONDS.contains(&seconds).then_some(Timestamp { seconds: seconds as i64, nanos, ..self })
    }

    /// The date and time on a clock that is `offset_seconds` ahead of UTC.
    pub fn civil(self, offset_seconds: i64) -> DateTime {
        CIVIL_EPOCH.saturating_add(SignedDuration::new(self.seconds.saturating_add(offset_seconds), self.nanos))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (sign, minutes) = (if self.offset_minutes < 0 { '-' } else { '+' }, self.offset_minutes.abs());
        write!(formatter, "{}", self.civil(i64::from(self.offset_minutes) * 60))?;
        match minutes {
            0 => formatter.write_str("Z"),
            _ => write!(formatter, "{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}

/// The day that text such as `2024-01-31` names.
pub fn parse_date(text: &str) -> Option<civil::Date> {
    let [year, month, day] = fields(text, '-', [4, 2, 2])?;
    civil::Date::new(year, month as i8, day as i8).ok()
}

/// Why Go refuses a duration. Go's message is `time: `, this, and the quoted text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DurationError {
    /// A number is missing, or the total is over 292 years.
    #[error("invalid duration")]
    Invalid,
    /// A number has no unit after it.
    #[error("missing unit in duration")]
    MissingUnit,
    /// The unit is none of ns, us, ms, s, m and h.
    #[error("unknown unit {} in duration", Quoted(.0))]
    UnknownUnit(String),
}

/// The nanoseconds of text such as `-1h30m` or `1.5s`.
pub fn parse_duration(text: &str) -> Result<i64, DurationError> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Ok(0);
    }
    let (sign, mut total) = (if text.starts_with('-') { -1 } else { 1 }, 0);
    loop {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), split_digits);
        let whole = match whole {
            "" if !fraction.is_empty() => 0,
            _ => whole.parse::<u64>().map_err(|_| DurationError::Invalid)?,
        };
        let unit;
        (unit, rest) = after.split_at(after.find(|c: char| c == '.' || c.is_ascii_digit()).unwrap_or(after.len()));
        let unit = match unit {
            "" => return Err(DurationError::MissingUnit),
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return Err(DurationError::UnknownUnit(unit.into())),
        };
        let sum = i128::from(total) + sign * (i128::from(whole) * unit + fraction_of(fraction, unit));
        total = i64::try_from(sum).map_err(|_| DurationError::Invalid)?;
        if rest.is_empty() {
            return Ok(total);
        }
    }
}

/// The numbers of text such as `2024-01-31`, each of exactly its width.
fn fields<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[i16; N]> {
    let mut parts = text.split(separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        let digits = parts.next().filter(|part| part.len() == width && part.bytes().all(|b| b.is_ascii_digit()))?;
        *number = digits.parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The digits after a decimal point, as a share of `unit`.
fn fraction_of(digits: &str, unit: i128) -> i128 {
    let digits = digits.get(..18).unwrap_or(digits);
    digits.parse::<i128>().unwrap_or(0) * unit / 10i128.pow(digits.len() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timestamp_is_read_as_it_is_written() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let nanos = random.i128(SECONDS) * SECOND + random.i128(0..SECOND);
            let written = Timestamp::EPOCH.checked_add(nanos).unwrap().to_string();
            assert_eq!(Timestamp::parse(&written).map(Timestamp::nanos), Some(nanos), "{written}");
        }
        for text in ["9999-12-31T23:59:59Z", "2024-02-29T01:02:03.5-08:30"] {
            assert_eq!(Timestamp::parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn times_that_go_refuses_are_refused() {
        for text in ["2023-02-29T00:00:00Z", "2024-01-01t00:00:00z", "2024-01-01T00:00:60Z", "2024-01-01T00:00:00"] {
            assert!(Timestamp::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn durations_add_up_or_fail_in_the_words_of_go() {
        let cases = [
            ("-1h30m", Ok(-5_400_000_000_000)),
            (".5us1.ns", Ok(501)),
            ("+0", Ok(0)),
            ("-9223372036854775808ns", Ok(i64::MIN)),
            ("9223372036854775808ns", Err("invalid duration")),
            ("", Err("invalid duration")),
            (".s", Err("invalid duration")),
            ("1h5", Err("missing unit in duration")),
            ("1.2.3s", Err("missing unit in duration")),
            ("1d", Err(r#"unknown unit "d" in duration"#)),
        ];
        for (text, expected) in cases {
            let found = parse_duration(text).map_err(|error| error.to_string());
            assert_eq!(found, expected.map_err(String::from), "{text}");
        }
    }

    #[test]
    fn noise_with_a_stray_letter_is_refused() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = ["2024-01-31", "T", "12:00:00", "Z", "+", "-", ":", ".", "99999999999999999999", "1", "h", "é"];
        for _ in 0..20_000 {
            let noise: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let text = format!("{noise}x");
            assert!(Timestamp::parse(&text).is_none() && parse_duration(&text).is_err(), "{text}");
        }
    }
}
