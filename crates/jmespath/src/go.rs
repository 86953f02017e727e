//! Values as Go prints them, once they have been through JSON.

use podfate_data::Value;

/// A float, as an integer if it is one, so that it prints without a fraction.
pub(crate) fn number(float: f64) -> Value {
    if float.fract() == 0.0 && float.abs() < i64::MAX as f64 { Value::Int(float as i64) } else { Value::Float(float) }
}

pub(crate) fn float(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        _ => None,
    }
}

/// What `json.Marshal` writes: whole floats have no fraction, and the characters of HTML are escaped.
pub fn go_json(value: &Value) -> String {
    match value {
        Value::Float(number) if *number == 0.0 || (1e-6..1e21).contains(&number.abs()) => number.to_string(),
        Value::Float(number) => scientific(*number, 1),
        Value::Str(_) => ['<', '>', '&', '\u{2028}', '\u{2029}']
            .iter()
            .fold(value.to_string(), |text, c| text.replace(*c, &format!("\\u{:04x}", *c as u32))),
        Value::List(items) => format!("[{}]", items.iter().map(go_json).collect::<Vec<_>>().join(",")),
        Value::Map(map) => {
            let fields =
                map.entries().iter().map(|(key, field)| format!("{}:{}", go_json(&key.into()), go_json(field)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        _ => value.to_string(),
    }
}

/// What `%v` writes, with every number a float.
pub fn go_display(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(_) | Value::Float(_) => match float(value).unwrap_or_default() {
            number if number == 0.0 || (1e-4..1e6).contains(&number.abs()) => number.to_string(),
            number => scientific(number, 2),
        },
        Value::Str(text) => text.to_string(),
        Value::List(items) => format!("[{}]", items.iter().map(go_display).collect::<Vec<_>>().join(" ")),
        Value::Map(map) => {
            let fields = map.entries().iter().map(|(key, field)| format!("{key}:{}", go_display(field)));
            format!("map[{}]", fields.collect::<Vec<_>>().join(" "))
        }
    }
}

fn scientific(number: f64, exponent_digits: usize) -> String {
    let text = format!("{number:e}");
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    let (sign, exponent) = exponent.strip_prefix('-').map_or(('+', exponent), |rest| ('-', rest));
    format!("{digits}e{sign}{exponent:0>exponent_digits$}")
}

/// The shortest path that names the same file, as Go's `filepath.Join` gives it.
pub fn clean_path(path: &str) -> String {
    let (is_absolute, mut parts) = (path.starts_with('/'), Vec::new());
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match (part, parts.last()) {
            ("..", None) if is_absolute => {}
            ("..", Some(&last)) if last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    match is_absolute {
        true => format!("/{}", parts.join("/")),
        false if parts.is_empty() && !path.is_empty() => ".".into(),
        false => parts.join("/"),
    }
}

/// What `time.Duration` prints, such as `1h0m30s`.
pub fn duration(nanos: i64) -> String {
    let (sign, nanos) = (if nanos < 0 { "-" } else { "" }, nanos.unsigned_abs());
    let decimal = |amount: u64, places: u32| {
        let unit = 10_u64.pow(places);
        let text = format!("{}.{:0width$}", amount / unit, amount % unit, width = places as usize);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    const MINUTE: u64 = 60_000_000_000;
    let (minutes, seconds) = (nanos / MINUTE, decimal(nanos % MINUTE, 9));
    match nanos {
        1..1_000 => format!("{sign}{nanos}ns"),
        1_000..1_000_000 => format!("{sign}{}µs", decimal(nanos, 3)),
        1_000_000..1_000_000_000 => format!("{sign}{}ms", decimal(nanos, 6)),
        _ if minutes == 0 => format!("{sign}{seconds}s"),
        _ if minutes < 60 => format!("{sign}{minutes}m{seconds}s"),
        _ => format!("{sign}{}h{}m{seconds}s", minutes / 60, minutes % 60),
    }
}
