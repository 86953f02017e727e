//! Timestamps and durations.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};

use super::{Function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};

/// In nanoseconds.
pub const SECOND: i128 = 1_000_000_000;
/// The years 1 to 9999.
const SECONDS: std::ops::RangeInclusive<i128> = -62_135_596_800..=253_402_300_799;
const CIVIL_EPOCH: DateTime = civil::date(1970, 1, 1).at(0, 0, 0, 0);
const PART: &str = "timestamp.() int; timestamp.(string) int";
const SPAN: &str = "duration.() int";

pub const FUNCTIONS: &[Function] = &[
    pure("getFullYear", PART, |args| part(args, |time| time.year())),
    pure("getMonth", PART, |args| part(args, |time| (time.month() - 1).into())),
    pure("getDayOfYear", PART, |args| part(args, |time| time.day_of_year() - 1)),
    pure("getDayOfMonth", PART, |args| part(args, |time| (time.day() - 1).into())),
    pure("getDate", PART, |args| part(args, |time| time.day().into())),
    pure("getDayOfWeek", PART, |args| part(args, |time| time.weekday().to_sunday_zero_offset().into())),
    pure("getHours", PART, |args| part(args, |time| time.hour().into())),
    pure("getMinutes", PART, |args| part(args, |time| time.minute().into())),
    pure("getSeconds", PART, |args| part(args, |time| time.second().into())),
    pure("getMilliseconds", PART, |args| part(args, |time| time.millisecond())),
    pure("getHours", SPAN, given!([Val::Duration(nanos)] => Val::Int(nanos / 3_600_000_000_000))),
    pure("getMinutes", SPAN, given!([Val::Duration(nanos)] => Val::Int(nanos / 60_000_000_000))),
    pure("getSeconds", SPAN, given!([Val::Duration(nanos)] => Val::Int(nanos / 1_000_000_000))),
    pure("getMilliseconds", SPAN, given!([Val::Duration(nanos)] => Val::Int(nanos / 1_000_000))),
];

/// An instant, with the offset from UTC that it was written in.
#[derive(Clone, Copy, Debug)]
pub struct Timestamp {
    seconds: i64,
    nanos: i32,
    offset_minutes: i16,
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

/// The day that text such as `2024-01-31` names.
pub fn parse_date(text: &str) -> Option<civil::Date> {
    let [year, month, day] = fields(text, '-', [4, 2, 2])?;
    civil::Date::new(year, month as i8, day as i8).ok()
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The digits after a decimal point, as a share of `unit`.
fn fraction_of(digits: &str, unit: i128) -> i128 {
    let digits = digits.get(..18).unwrap_or(digits);
    digits.parse::<i128>().unwrap_or(0) * unit / 10i128.pow(digits.len() as u32)
}

impl Timestamp {
    pub(crate) const EPOCH: Timestamp = Timestamp { seconds: 0, nanos: 0, offset_minutes: 0 };

    /// Reads RFC 3339.
    pub(crate) fn parse(text: &str) -> Option<Timestamp> {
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

    pub(crate) fn seconds(self) -> i64 {
        self.seconds
    }

    pub(crate) fn nanos(self) -> i128 {
        i128::from(self.seconds) * SECOND + i128::from(self.nanos)
    }

    pub(crate) fn shifted(self, nanos: i128) -> Outcome {
        let total = self.nanos() + nanos;
        let (seconds, nanos) = (total.div_euclid(SECOND), total.rem_euclid(SECOND) as i32);
        if !SECONDS.contains(&seconds) {
            return fail("timestamp overflow");
        }
        Ok(Val::Timestamp(Timestamp { seconds: seconds as i64, nanos, ..self }))
    }

    fn civil(self, offset_seconds: i64) -> DateTime {
        CIVIL_EPOCH.saturating_add(SignedDuration::new(self.seconds + offset_seconds, self.nanos))
    }

    /// The offset in seconds of a zone, given by name or as `-08:00`.
    fn offset_in(self, zone: &str) -> Outcome<i64> {
        if let Some((hours, minutes)) = zone.split_once(':') {
            let (Ok(hours), Ok(minutes)) = (hours.parse::<i16>(), minutes.parse::<i16>()) else {
                return fail(format_args!("invalid time zone offset {zone}"));
            };
            return Ok(i64::from(hours) * 3600 + i64::from(minutes) * if zone.starts_with('-') { -60 } else { 60 });
        }
        let found = jiff::tz::TimeZone::get(zone).ok().filter(|found| found.iana_name() == Some(zone));
        match (zone, found, jiff::Timestamp::from_second(self.seconds)) {
            ("" | "UTC", ..) => Ok(0),
            (_, Some(zone), Ok(instant)) => Ok(zone.to_offset(instant).seconds().into()),
            ("Local", ..) | (_, Some(_), _) => {
                Err(Fail::unknown(format_args!("podfate cannot tell the time in {zone}")))
            }
            _ => fail(format_args!("unknown time zone {zone}")),
        }
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let offset = self.offset_minutes;
        write!(formatter, "{}", self.civil(i64::from(offset) * 60))?;
        match offset {
            0 => formatter.write_str("Z"),
            _ => write!(
                formatter,
                "{}{:02}:{:02}",
                if offset < 0 { '-' } else { '+' },
                offset.abs() / 60,
                offset.abs() % 60
            ),
        }
    }
}

fn part(args: &[Val], pick: fn(DateTime) -> i16) -> Outcome {
    let local = match args {
        [Val::Timestamp(time)] => time.civil(0),
        [Val::Timestamp(time), Val::Str(zone)] => time.civil(time.offset_in(zone)?),
        _ => return Err(Fail::NoOverload),
    };
    Ok(Val::Int(pick(local).into()))
}

/// The nanoseconds of text such as `-1h30m` or `1.5s`.
pub fn parse_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" || rest.is_empty() {
        return (rest == "0").then_some(0);
    }
    let mut total = 0;
    while !rest.is_empty() {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), split_digits);
        let unit;
        (unit, rest) = after.split_at(after.find(|c: char| c == '.' || c.is_ascii_digit()).unwrap_or(after.len()));
        let unit = match unit {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3600 * SECOND,
            _ => return None,
        };
        let whole = if whole.is_empty() { 0 } else { whole.parse::<u64>().ok()? };
        total = (i128::from(whole) * unit + fraction_of(fraction, unit)).checked_add(total)?;
    }
    (if text.starts_with('-') { -total } else { total }).try_into().ok()
}

/// A duration in seconds.
pub fn seconds(nanos: i64) -> f64 {
    (nanos / 1_000_000_000) as f64 + (nanos % 1_000_000_000) as f64 / 1e9
}
