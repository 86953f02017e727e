//! The accessors of timestamps and durations (`timestampGetFullYear` and its like,
//! cel-go/common/stdlib/standard.go).

use jiff::civil::DateTime;
use podfate_data::time::Timestamp;

use super::{Function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};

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

/// The timestamp `nanos` later.
pub fn shifted(time: Timestamp, nanos: i128) -> Outcome {
    time.checked_add(nanos).map_or_else(|| fail("timestamp overflow"), |time| Ok(Val::Timestamp(time)))
}

/// The offset in seconds that a zone, given by name or as `-08:00`, has at `time`.
fn offset_in(time: Timestamp, zone: &str) -> Outcome<i64> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        let (Ok(hours), Ok(minutes)) = (hours.parse::<i16>(), minutes.parse::<i16>()) else {
            return fail(format_args!("invalid time zone offset {zone}"));
        };
        return Ok(i64::from(hours) * 3600 + i64::from(minutes) * if zone.starts_with('-') { -60 } else { 60 });
    }
    let found = jiff::tz::TimeZone::get(zone).ok().filter(|found| found.iana_name() == Some(zone));
    match (zone, found, jiff::Timestamp::from_second(time.seconds())) {
        ("" | "UTC", ..) => Ok(0),
        (_, Some(zone), Ok(instant)) => Ok(zone.to_offset(instant).seconds().into()),
        ("Local", ..) | (_, Some(_), _) => Err(Fail::unknown(format_args!("podfate cannot tell the time in {zone}"))),
        _ => fail(format_args!("unknown time zone {zone}")),
    }
}

fn part(args: &[Val], pick: fn(DateTime) -> i16) -> Outcome {
    let local = match args {
        [Val::Timestamp(time)] => time.civil(0),
        [Val::Timestamp(time), Val::Str(zone)] => time.civil(offset_in(*time, zone)?),
        _ => return Err(Fail::NoOverload),
    };
    Ok(Val::Int(pick(local).into()))
}

/// A duration in seconds.
pub fn seconds(nanos: i64) -> f64 {
    (nanos / 1_000_000_000) as f64 + (nanos % 1_000_000_000) as f64 / 1e9
}
