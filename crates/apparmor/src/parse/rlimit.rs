//! `set rlimit NAME <= VALUE,`.

use super::{Parse, Parser, Word};
use crate::Span;

const TIMES: &[&str] = &["cpu", "rttime"];
const SIZES: &[&str] = &["fsize", "data", "stack", "core", "rss", "as", "memlock", "msgqueue"];
const COUNTS: &[&str] = &["nofile", "ofile", "nproc", "locks", "sigpending", "rtprio", "nice"];

const SECOND: i64 = 1_000_000;

fn microseconds(unit: &str) -> Option<i64> {
    Some(match unit {
        "us" | "microsecond" | "microseconds" => 1,
        "ms" | "millisecond" | "milliseconds" => 1000,
        "s" | "sec" | "second" | "seconds" => SECOND,
        "min" | "minute" | "minutes" => 60 * SECOND,
        "h" | "hour" | "hours" => 3600 * SECOND,
        "d" | "day" | "days" => 86_400 * SECOND,
        "week" | "weeks" => 604_800 * SECOND,
        _ => return None,
    })
}

fn letters(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphabetic() || *byte == b'_').count()
}

fn value_length(text: &str) -> usize {
    let sign = usize::from(text.starts_with('-'));
    match text.bytes().skip(sign).take_while(u8::is_ascii_digit).count() {
        0 if &text[..letters(text)] == "infinity" => letters(text),
        0 => 0,
        digits => sign + digits,
    }
}

impl Parser<'_> {
    pub(super) fn rlimit(&mut self) -> Parse {
        if !(self.cursor.eat_keyword("set") && self.cursor.eat_keyword("rlimit")) {
            return Err(self.unexpected("`rlimit`"));
        }
        self.cursor.skip_space();
        let name = self.require(letters, "the name of a limit")?;
        self.require_known(&name, "resource limit", &[TIMES, SIZES, COUNTS].concat());
        self.cursor.skip_space();
        self.require_symbol("<=")?;
        self.cursor.skip_space();
        let value = self.require(value_length, "a number or `infinity`")?;
        self.cursor.skip_space();
        let line_end = self.cursor.is_on_new_line().then(|| self.cursor.last_character());
        let unit = self.cursor.take_with(letters);
        self.end_rule().map_err(|problem| line_end.map_or(problem, super::missing_comma))?;
        if let Some(fault) = fault(&name.text, &value, unit.as_ref().map(|unit| unit.text.as_str())) {
            self.refuse(Span { end: unit.map_or(value.span, |unit| unit.span).end, ..value.span }, fault);
        }
        Ok(())
    }
}

fn fault(name: &str, value: &Word, unit: Option<&str>) -> Option<&'static str> {
    let overflow = if value.text.starts_with('-') { i64::MIN } else { i64::MAX };
    let number = (value.text != "infinity").then(|| value.text.parse().unwrap_or(overflow))?;
    match unit {
        _ if name == "nice" && !(-20..=19).contains(&number) => Some("`nice` goes from -20 to 19"),
        _ if name != "nice" && number < 0 => Some("this limit cannot be negative"),
        None | Some("K" | "KB" | "M" | "MB" | "G" | "GB") if SIZES.contains(&name) => None,
        Some(_) if SIZES.contains(&name) => Some("a size is in bytes, K, M or G"),
        Some(unit) if TIMES.contains(&name) => match microseconds(unit).map(|unit| unit.saturating_mul(number)) {
            None => Some("a time is in us, ms, seconds, minutes, hours, days or weeks"),
            Some(time) if time < if name == "cpu" { SECOND } else { 1 } => Some("this time is below the limit's unit"),
            Some(_) => None,
        },
        Some(_) if COUNTS.contains(&name) => Some("this limit takes no unit"),
        _ => None,
    }
}
