//! Kyverno's functions of times, which are RFC 3339 text.

use jiff::civil::DateTime;
use podfate_data::Value;
use podfate_data::go::Quoted;
use podfate_data::time::{SECOND, Timestamp, parse_duration};

use super::{Call, Found, Function, STRING, failed};
use crate::Error;
use crate::go::duration;

const CLOCK: &str = "reads the clock";
/// From the start of the year 1, from which Go rounds, to the epoch.
const TO_EPOCH: i128 = 62_135_596_800 * SECOND;

/// The parts of Go's reference time, the longer first, as `strptime` writes them.
const LAYOUT: [(&str, &str); 21] = [
    ("January", "%B"),
    ("Monday", "%A"),
    ("Z07:00", "%:z"),
    ("-07:00", "%:z"),
    ("-0700", "%z"),
    ("2006", "%Y"),
    ("Jan", "%b"),
    ("Mon", "%a"),
    ("MST", "UTC"),
    ("01", "%m"),
    ("02", "%d"),
    ("_2", "%e"),
    ("03", "%I"),
    ("04", "%M"),
    ("05", "%S%.f"),
    ("06", "%y"),
    ("15", "%H"),
    ("PM", "%p"),
    ("1", "%m"),
    ("2", "%d"),
    ("%", "%%"),
];

pub(super) const FUNCTIONS: &[Function] = &[
    ("time_add", &[STRING, STRING], |call| shifted(call, time(call, 0)?, span(call, 1)?)),
    ("time_after", &[STRING, STRING], |call| Ok((time(call, 0)?.nanos() > time(call, 1)?.nanos()).into())),
    ("time_before", &[STRING, STRING], |call| Ok((time(call, 0)?.nanos() < time(call, 1)?.nanos()).into())),
    ("time_between", &[STRING, STRING, STRING], |call| {
        let (instant, start, end) = (time(call, 0)?.nanos(), time(call, 1)?.nanos(), time(call, 2)?.nanos());
        Ok((start < instant && instant < end).into())
    }),
    ("time_diff", &[STRING, STRING], |call| Ok(between(time(call, 0)?, time(call, 1)?))),
    ("time_now", &[], |call| Err(call.unknown(CLOCK))),
    ("time_now_utc", &[], |call| Err(call.unknown(CLOCK))),
    ("time_parse", &[STRING, STRING], |call| match call.str(0).parse::<i64>() {
        Ok(_) => shifted(call, Timestamp::EPOCH, i128::from(call.str(1).parse::<i64>().map_err(failed)?) * SECOND),
        Err(_) => shifted(call, laid_out(call, 1)?, 0),
    }),
    ("time_since", &[STRING, STRING, STRING], |call| match (laid_out(call, 1)?, call.str(2)) {
        (_, "") => Err(call.unknown(CLOCK)),
        (start, _) => Ok(between(start, laid_out(call, 2)?)),
    }),
    ("time_to_cron", &[STRING], |call| {
        let written = time(call, 0)?.to_string();
        let local: DateTime = written.get(..19).unwrap_or_default().parse().map_err(failed)?;
        let weekday = local.weekday().to_sunday_zero_offset();
        Ok(format!("{} {} {} {} {weekday}", local.minute(), local.hour(), local.day(), local.month()).into())
    }),
    ("time_truncate", &[STRING, STRING], |call| {
        let (instant, unit) = (time(call, 0)?, span(call, 1)?);
        shifted(call, instant, if unit > 0 { -(instant.nanos() + TO_EPOCH).rem_euclid(unit) } else { 0 })
    }),
    ("time_utc", &[STRING], |call| shifted(call, Timestamp::EPOCH, time(call, 0)?.nanos())),
];

fn time(call: &Call, index: usize) -> Result<Timestamp, Error> {
    let text = call.str(index);
    Timestamp::parse(text).ok_or_else(|| failed(format!("parsing time {} as RFC 3339", Quoted(text))))
}

fn span(call: &Call, index: usize) -> Result<i128, Error> {
    let text = call.str(index);
    parse_duration(text).map(i128::from).map_err(|error| failed(format!("time: {error} {}", Quoted(text))))
}

/// A later time, printed in whole seconds.
fn shifted(call: &Call, time: Timestamp, nanos: i128) -> Found {
    let later = time.checked_add(nanos - (time.nanos() + nanos).rem_euclid(SECOND));
    later.map(|time| time.to_string().into()).ok_or_else(|| call.unknown("gives a year outside 1 to 9999"))
}

fn between(start: Timestamp, end: Timestamp) -> Value {
    duration((end.nanos() - start.nanos()).clamp(i64::MIN.into(), i64::MAX.into()) as i64).into()
}

/// A time in the layout of the first argument. Not all of Go's layouts are read, so a mismatch proves no error.
fn laid_out(call: &Call, index: usize) -> Result<Timestamp, Error> {
    let (mut layout, mut format) = (call.str(0), String::new());
    if matches!(layout, "" | "2006-01-02T15:04:05Z07:00") {
        return time(call, index);
    }
    while let Some(first) = layout.chars().next() {
        let literal = &layout[..first.len_utf8()];
        let (part, directive) =
            LAYOUT.into_iter().find(|(part, _)| layout.starts_with(part)).unwrap_or((literal, literal));
        format.push_str(directive);
        layout = &layout[part.len()..];
    }
    // Go reads the name of any zone but its own as UTC.
    let is_zone = |word: &str| format.contains("UTC") && word.len() > 2 && word.chars().all(|c| c.is_ascii_uppercase());
    let words: Vec<_> = call.str(index).split(' ').map(|word| if is_zone(word) { "UTC" } else { word }).collect();
    let read = || {
        let mut parts = jiff::fmt::strtime::parse(&format, words.join(" ")).ok()?;
        parts.set_weekday(None);
        let minutes = parts.offset().map_or(0, |offset| offset.seconds() / 60);
        let (sign, minutes) = (if minutes < 0 { '-' } else { '+' }, minutes.abs());
        Timestamp::parse(&format!("{}{sign}{:02}:{:02}", parts.to_datetime().ok()?, minutes / 60, minutes % 60))
    };
    read().ok_or_else(|| call.unknown("is given a time that podfate cannot read in that layout"))
}
