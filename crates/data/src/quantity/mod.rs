//! Resource quantities, such as `500m` and `1.5Gi` (`ParseQuantity`, k8s.io/apimachinery/pkg/api/resource/quantity.go).

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use crate::{Text, Value};

/// The family of suffixes that a quantity prints with.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum QuantityFormat {
    /// `12M`.
    #[default]
    Decimal,
    /// `12Mi`.
    Binary,
    /// `12e6`.
    Exponent,
}

/// An exact amount in billionths. Amounts beyond 10^29 saturate. Equality and order ignore the format.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    nanos: i128,
    format: QuantityFormat,
}

/// Why text is no quantity, in the API server's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantityError {
    /// It has characters that no quantity has, or has them out of order.
    #[error("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")]
    Format,
    /// The suffix is none of the known ones.
    #[error("unable to parse quantity's suffix")]
    Suffix,
}

const NANO: i128 = 1_000_000_000;
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A quantity's text, taken apart.
struct Parts<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    format: QuantityFormat,
    /// The suffix's exponent: of 2 for the binary format, and otherwise of 10.
    power: i32,
}

impl<'a> Parts<'a> {
    fn of(text: &'a str) -> Result<Parts<'a>, QuantityError> {
        let digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let after_letters = suffix.trim_start_matches(|c| "eEinumkKMGTP".contains(c));
        if text.is_empty() || !digits(after_letters.strip_prefix(['+', '-']).unwrap_or(after_letters)).1.is_empty() {
            return Err(QuantityError::Format);
        }
        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).map(|at| at as i32);
        let (format, power) = if let Some(at) = position(&DECIMAL_SUFFIXES) {
            (QuantityFormat::Decimal, at * 3 - 9)
        } else if let Some(at) = position(&BINARY_SUFFIXES) {
            (QuantityFormat::Binary, at * 10)
        } else {
            let exponent = suffix.strip_prefix(['e', 'E']).and_then(|exponent| exponent.parse::<i64>().ok());
            (QuantityFormat::Exponent, exponent.ok_or(QuantityError::Suffix)?.clamp(-9999, 9999) as i32)
        };
        Ok(Parts { negative: text.starts_with('-'), whole: whole.trim_start_matches('0'), fraction, format, power })
    }

    fn quantity(&self) -> Quantity {
        let binary = self.format == QuantityFormat::Binary;
        // Leaves room for the binary factor; the digits past it only decide the rounding.
        let room = if binary { i128::MAX >> self.power } else { i128::MAX } / 10 - 1;
        let (mut mantissa, mut inexact) = (0i128, false);
        let mut shift = 9 + if binary { 0 } else { i64::from(self.power) } - self.fraction.len() as i64;
        for digit in self.whole.bytes().chain(self.fraction.bytes()) {
            if mantissa < room {
                mantissa = mantissa * 10 + i128::from(digit - b'0');
            } else {
                shift += 1;
                inexact |= digit != b'0';
            }
        }
        mantissa = (mantissa + i128::from(inexact)) << if binary { self.power } else { 0 };
        let factor = 10i128.saturating_pow(shift.unsigned_abs().min(40) as u32);
        let mut nanos = if shift >= 0 { mantissa.saturating_mul(factor) } else { divide_up(mantissa, factor) };
        if binary {
            nanos = nanos.min(i128::from(i64::MAX) * NANO);
        }
        let format = if binary && 0 < nanos && nanos < NANO { QuantityFormat::Decimal } else { self.format };
        Quantity { nanos: if self.negative { -nanos } else { nanos }, format }
    }

    /// Whether the API server stores this spelling unchanged. `ParseQuantity` caches text that looks canonical, such as
    /// `+1` and `1.500`.
    fn kept_verbatim(&self) -> bool {
        if self.format == QuantityFormat::Binary {
            let short = self.whole.len().max(1) as i32 + self.power * 3 / 10 < 15;
            return self.fraction.is_empty() && short && self.whole.parse::<u64>().is_ok_and(|whole| whole % 8 != 0);
        }
        let scale = i64::from(self.power) - self.fraction.len() as i64;
        let trailing_zeros = self.whole.bytes().chain(self.fraction.bytes()).rev().take_while(|digit| *digit == b'0');
        !self.whole.is_empty()
            && self.whole.len() + self.fraction.len() <= 18
            && scale >= -9
            && scale % 3 == 0
            && trailing_zeros.count() < 3
    }
}

/// Rounds away from zero.
fn divide_up(amount: i128, divisor: i128) -> i128 {
    amount / divisor + (amount % divisor).signum()
}

impl Quantity {
    /// Zero.
    pub const ZERO: Quantity = Quantity { nanos: 0, format: QuantityFormat::Decimal };

    /// A whole amount.
    pub fn whole(amount: i64, format: QuantityFormat) -> Quantity {
        Quantity { nanos: i128::from(amount) * NANO, format }
    }

    /// An amount in billionths.
    pub fn from_nanos(nanos: i128, format: QuantityFormat) -> Quantity {
        Quantity { nanos, format }
    }

    /// The quantity in a field, which may be a string or a number.
    #[inline]
    pub fn of(value: &Value) -> Option<Quantity> {
        if value.is_null() { None } else { Quantity::of_present(value) }
    }

    fn of_present(value: &Value) -> Option<Quantity> {
        match value {
            Value::Str(text) => usual(text).or_else(|| text.trim().parse().ok()),
            Value::Int(amount) => Some(Quantity::whole(*amount, QuantityFormat::Decimal)),
            Value::Float(amount) => amount.to_string().parse().ok(),
            _ => None,
        }
    }

    /// A quick test that holds for most texts that [`Quantity::stored_text`] leaves as they are, and for no other.
    pub fn is_plainly_canonical(text: &str) -> bool {
        let is_reduced = |(amount, _, format): (u32, i128, QuantityFormat)| {
            amount % if format == QuantityFormat::Binary { 1024 } else { 1000 } != 0
        };
        !text.starts_with('0') && usual_parts(text).is_some_and(is_reduced)
    }

    /// The text that an API server stores for `text`.
    pub fn stored_text(text: &str) -> Result<Text, QuantityError> {
        let parts = Parts::of(text)?;
        Ok(if parts.kept_verbatim() { text.into() } else { smol_str::format_smolstr!("{}", parts.quantity()) })
    }

    /// The amount in billionths.
    pub fn nanos(self) -> i128 {
        self.nanos
    }

    /// The family of suffixes that it prints with.
    pub fn format(self) -> QuantityFormat {
        self.format
    }

    /// The amount, rounded away from zero.
    pub fn units(self) -> i64 {
        saturate(divide_up(self.nanos, NANO))
    }

    /// The amount in thousandths, rounded away from zero.
    pub fn millis(self) -> i64 {
        saturate(divide_up(self.nanos, 1_000_000))
    }

    /// Rounded away from zero to a thousandth, as API servers store resource amounts.
    #[must_use]
    pub fn rounded_to_millis(self) -> Quantity {
        Quantity { nanos: divide_up(self.nanos, 1_000_000).saturating_mul(1_000_000), ..self }
    }

    /// `count` times the amount.
    #[must_use]
    pub fn times(self, count: i64) -> Quantity {
        Quantity { nanos: self.nanos.saturating_mul(count.into()), ..self }
    }

    /// Whether the amount is zero.
    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    /// Whether the amount is below zero.
    pub fn is_negative(self) -> bool {
        self.nanos < 0
    }
}

fn saturate(amount: i128) -> i64 {
    amount.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Quantity, QuantityError> {
        usual(text).map_or_else(|| Ok(Parts::of(text)?.quantity()), Ok)
    }
}

/// A fast path for a few digits with a common suffix, which nearly every quantity is.
fn usual(text: &str) -> Option<Quantity> {
    usual_parts(text).map(|(amount, each, format)| Quantity { nanos: i128::from(amount) * each, format })
}

/// The number, and the billionths that its suffix stands for.
fn usual_parts(text: &str) -> Option<(u32, i128, QuantityFormat)> {
    let (digits, each, format) = match text.as_bytes() {
        [digits @ .., b'm'] => (digits, NANO / 1000, QuantityFormat::Decimal),
        [digits @ .., b'M', b'i'] => (digits, NANO << 20, QuantityFormat::Binary),
        [digits @ .., b'G', b'i'] => (digits, NANO << 30, QuantityFormat::Binary),
        digits => (digits, NANO, QuantityFormat::Decimal),
    };
    let is_short_number = (1..=9).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    let amount = || digits.iter().fold(0, |amount, digit| amount * 10 + u32::from(digit - b'0'));
    is_short_number.then(|| (amount(), each, format))
}

/// The canonical form: the largest suffix that loses nothing.
impl fmt::Display for Quantity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.nanos == 0 {
            return formatter.write_str("0");
        }
        let reduce = |mut amount: i128, base: i128, steps: usize| {
            let mut step = 0;
            while step < steps && amount % base == 0 {
                (amount, step) = (amount / base, step + 1);
            }
            (amount, step)
        };
        let whole = self.nanos / NANO;
        match self.format {
            QuantityFormat::Binary if self.nanos % NANO == 0 && whole.abs() >= 1024 => {
                let (amount, step) = reduce(whole, 1024, BINARY_SUFFIXES.len() - 1);
                write!(formatter, "{amount}{}", BINARY_SUFFIXES[step])
            }
            QuantityFormat::Exponent => match reduce(self.nanos, 1000, usize::MAX) {
                (amount, 3) => write!(formatter, "{amount}"),
                (amount, step) => write!(formatter, "{amount}e{}", step as i32 * 3 - 9),
            },
            _ => {
                let (amount, step) = reduce(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
                write!(formatter, "{amount}{}", DECIMAL_SUFFIXES[step])
            }
        }
    }
}

impl From<Quantity> for Value {
    fn from(quantity: Quantity) -> Value {
        smol_str::format_smolstr!("{quantity}").into()
    }
}

/// The sum takes the format of its first term that is not zero.
impl Add for Quantity {
    type Output = Quantity;

    fn add(self, other: Quantity) -> Quantity {
        let format = if self.is_zero() { other.format } else { self.format };
        Quantity { nanos: self.nanos.saturating_add(other.nanos), format }
    }
}

impl AddAssign for Quantity {
    fn add_assign(&mut self, other: Quantity) {
        *self = *self + other;
    }
}

impl Sub for Quantity {
    type Output = Quantity;

    fn sub(self, other: Quantity) -> Quantity {
        self.add(other.times(-1))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Quantity) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Quantity) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Quantity) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

#[cfg(test)]
mod tests;
