//! `sprintf` as Go's, which never fails: a mistake in the format shows in the text, and the violation still counts.

use podfate_data::go::Quoted;
use regorus::Value;

use super::{Arguments, Failure, MAX_BYTES, Outcome, Own, within};
use crate::document::check_size;
use crate::order::Ordered;

pub(super) const BUILTINS: &[Own] = &[("sprintf", 2, sprintf)];

const EXOTIC: &str = "this sprintf format is not evaluated";

/// An operand as OPA passes it to Go's `fmt.Sprintf`: a number, or else text.
enum Operand {
    Int(i128),
    Float(f64),
    Text(String),
}

/// What stands between a `%` and its verb.
#[derive(Default)]
struct Directive<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
}

fn sprintf(arguments: &Arguments) -> Outcome {
    let mut rest = arguments.str(0)?;
    check_size(arguments.get(1))?;
    let operands = arguments.get(1).as_array()?.iter().map(Operand::of).collect::<Result<Vec<_>, _>>()?;
    let mut text = String::new();
    let (mut next, mut is_reordered) = (0, false);
    while let Some((literal, after)) = rest.split_once('%') {
        text += literal;
        rest = after;
        let directive = Directive::take(&mut rest)?;
        if let Some((position, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            next = position.parse().ok().filter(|at| (1..=operands.len()).contains(at)).ok_or(EXOTIC)? - 1;
            (rest, is_reordered) = (after, true);
        }
        let mut chars = rest.chars();
        match (chars.next(), operands.get(next)) {
            (None, _) => text += "%!(NOVERB)",
            (Some('%'), _) => text.push('%'),
            (Some('*' | '['), _) => return Err(EXOTIC.into()),
            (Some(verb), None) => text += &format!("%!{verb}(MISSING)"),
            (Some(verb), Some(operand)) => {
                text += &directive.write(verb, operand)?;
                next += 1;
            }
        }
        rest = chars.as_str();
        within(MAX_BYTES, text.len(), 1)?;
    }
    text += rest;
    if let Some(extra @ [_, ..]) = operands.get(next..).filter(|_| !is_reordered) {
        let extra = extra.iter().map(|operand| Directive::default().typed(operand)).collect::<Result<Vec<_>, _>>()?;
        text += &format!("%!(EXTRA {})", extra.join(", "));
    }
    Ok(text.into())
}

impl Operand {
    fn of(value: &Value) -> Result<Operand, Failure> {
        Ok(match value {
            Value::String(text) => Operand::Text(text.to_string()),
            Value::Number(number) => match number.as_i128() {
                Some(integer) => Operand::Int(integer),
                None => Operand::Float(number.as_f64().ok_or(EXOTIC)?),
            },
            _ => Operand::Text(source_text(&Ordered::new(value)?)),
        })
    }

    fn go_type(&self) -> &'static str {
        match self {
            Operand::Int(_) => "int",
            Operand::Float(_) => "float64",
            Operand::Text(_) => "string",
        }
    }
}

/// A value as it would be written in Rego.
fn source_text(value: &Ordered) -> String {
    let listed = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
    match value {
        Ordered::Scalar(Value::String(text)) => Quoted(text).to_string(),
        Ordered::Scalar(Value::Number(number)) => number.format_decimal(),
        Ordered::Scalar(Value::Bool(flag)) => flag.to_string(),
        Ordered::Scalar(_) => "null".into(),
        Ordered::Array(items) => format!("[{}]", listed(&mut items.iter().map(source_text))),
        Ordered::Set(items) if items.is_empty() => "set()".into(),
        Ordered::Set(items) => format!("{{{}}}", listed(&mut items.iter().map(source_text))),
        Ordered::Object(fields) => {
            let mut fields = fields.iter().map(|(key, value)| format!("{}: {}", source_text(key), source_text(value)));
            format!("{{{}}}", listed(&mut fields))
        }
    }
}

impl<'a> Directive<'a> {
    fn take(rest: &mut &'a str) -> Result<Directive<'a>, Failure> {
        let flags = take_while(rest, |c| "+-# 0".contains(c));
        let width = take_number(rest)?;
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(take_number(rest)?);
        }
        Ok(Directive { flags, width, precision })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn typed(&self, operand: &Operand) -> Result<String, Failure> {
        Ok(format!("{}={}", operand.go_type(), self.write('v', operand)?))
    }

    fn write(&self, verb: char, operand: &Operand) -> Result<String, Failure> {
        Ok(match (verb, operand) {
            ('T', _) => self.pad("", operand.go_type()),
            ('v', Operand::Text(text)) if self.has('#') => self.pad("", &Quoted(&self.cut(text)).to_string()),
            ('v' | 's', Operand::Text(text)) => self.pad("", &self.cut(text)),
            _ if self.has('#') => return Err(EXOTIC.into()),
            ('q', Operand::Text(text)) if !self.has('+') => self.pad("", &Quoted(&self.cut(text)).to_string()),
            ('x' | 'X', Operand::Text(text)) if self.flags.is_empty() && self.precision.is_none() => {
                self.pad("", &cased(verb, text.bytes().map(|byte| format!("{byte:02x}")).collect()))
            }
            ('v' | 'd' | 'b' | 'o' | 'x' | 'X', Operand::Int(number)) => self.integer(verb, *number),
            ('c', Operand::Int(number)) => {
                self.pad("", &u32::try_from(*number).ok().and_then(char::from_u32).unwrap_or('\u{fffd}').to_string())
            }
            ('v' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G', Operand::Float(number)) => {
                self.pad(self.sign(verb, *number < 0.0), &cased(verb, self.float(verb, number.abs())))
            }
            ('q' | 'x' | 'X', _) | ('O' | 'U', Operand::Int(_)) | ('b', Operand::Float(_)) => return Err(EXOTIC.into()),
            _ => format!("%!{verb}({})", self.typed(operand)?),
        })
    }

    fn cut(&self, text: &str) -> String {
        text.chars().take(self.precision.unwrap_or(usize::MAX)).collect()
    }

    fn integer(&self, verb: char, number: i128) -> String {
        let size = number.unsigned_abs();
        let digits = match verb {
            _ if size == 0 && self.precision == Some(0) => String::new(),
            'b' => format!("{size:b}"),
            'o' => format!("{size:o}"),
            'x' | 'X' => cased(verb, format!("{size:x}")),
            _ => size.to_string(),
        };
        let Some(precision) = self.precision else { return self.pad(self.sign(verb, number < 0), &digits) };
        let spaced = Directive { flags: if self.has('-') { "-" } else { "" }, ..*self };
        spaced.pad(self.sign(verb, number < 0), &format!("{digits:0>precision$}"))
    }

    fn float(&self, verb: char, size: f64) -> String {
        let decimals = self.precision.unwrap_or(6);
        match verb {
            'f' | 'F' => format!("{size:.decimals$}"),
            'e' | 'E' => scientific(&format!("{size:.decimals$e}")).0,
            _ => {
                let digits = self.precision.map(|digits| digits.max(1));
                let rounded = digits.and_then(|digits| format!("{size:.*e}", digits - 1).parse().ok()).unwrap_or(size);
                let (text, exponent) = scientific(&format!("{rounded:e}"));
                let limit = i32::try_from(digits.unwrap_or(6)).unwrap_or(i32::MAX);
                if (-4..limit).contains(&exponent) { rounded.to_string() } else { text }
            }
        }
    }

    fn sign(&self, verb: char, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has('+') && verb != 'v' => "+",
            false if self.has(' ') => " ",
            false => "",
        }
    }

    fn pad(&self, sign: &str, text: &str) -> String {
        let missing = self.width.saturating_sub(sign.len() + text.chars().count());
        match (self.has('-'), self.has('0')) {
            (true, _) => [sign, text, &" ".repeat(missing)].concat(),
            (false, true) => [sign, &"0".repeat(missing), text].concat(),
            (false, false) => [&" ".repeat(missing), sign, text].concat(),
        }
    }
}

/// Rust's `1.5e3` as Go's `1.5e+03`, and the exponent.
fn scientific(rust: &str) -> (String, i32) {
    let (mantissa, exponent) = rust.split_once('e').unwrap_or((rust, "0"));
    let exponent: i32 = exponent.parse().unwrap_or_default();
    (format!("{mantissa}e{exponent:+03}"), exponent)
}

fn cased(verb: char, text: String) -> String {
    if verb.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
}

fn take_while<'a>(rest: &mut &'a str, belongs: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
    taken
}

fn take_number(rest: &mut &str) -> Result<usize, Failure> {
    match take_while(rest, |c| c.is_ascii_digit()) {
        "" => Ok(0),
        digits => digits.parse::<u16>().ok().filter(|size| *size < 10_000).map(usize::from).ok_or(EXOTIC.into()),
    }
}
