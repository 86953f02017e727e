//! Warnings about addresses that programs may read in different ways (`GetWarningsForIP` and `GetWarningsForCIDR`,
//! k8s.io/apimachinery/pkg/util/validation/ip.go).

use podfate_data::go::Quoted;

use crate::address::{self, Cidr};
use crate::field::Field;

const FUTURE: &str = "will be considered invalid in a future Kubernetes release";
const ACCEPTED: &str = "was accepted, but will be invalid in a future Kubernetes release";
const LOOPS: &str = "which may cause controller apply-loops";

pub fn ip(field: &Field) {
    let written = Quoted(field.str());
    if let Some(error) = strict_error(field.str()).filter(|_| field.before(33)) {
        return field.warn(format_args!("IP address {ACCEPTED}: {error}"));
    }
    let Some(meant) = address::parse(field.str()).map(|address| address.to_string()) else { return };
    match (field.since(33), address::ambiguity(field.str()).is_some()) {
        _ if meant == field.str() => {}
        (true, true) => field.warn(format_args!("non-standard IP address {written} {FUTURE}: use \"{meant}\"")),
        (true, false) => {
            field.warn(format_args!("IPv6 address {written} should be in RFC 5952 canonical format (\"{meant}\")"));
        }
        (false, true) => {}
        (false, false) => {
            field.warn(format_args!(
                "IPv6 address {written} is not in RFC 5952 canonical format (\"{meant}\"), {LOOPS}"
            ));
        }
    }
}

/// The usual errors of Go's `netip.ParseAddr`, for a text that is no IPv6 address.
fn strict_error(text: &str) -> Option<String> {
    let fault = match text.find(|character: char| character != '.' && !character.is_ascii_digit()) {
        _ if text.contains(':') => return None,
        _ if !text.contains('.') => "unable to parse IP".into(),
        Some(index) => format!("unexpected character (at {})", Quoted(&text[index..])),
        None => address::parse(text)
            .and(address::ambiguity(text))
            .map(|_| "IPv4 field has octet with leading zero".to_owned())?,
    };
    Some(format!("ParseAddr({}): {fault}", Quoted(text)))
}

pub fn cidr(field: &Field) {
    let (written, address) = (Quoted(field.str()), field.str().split('/').next().unwrap_or_default());
    if let Some(error) = strict_error(address).filter(|_| field.before(33)) {
        return field.warn(format_args!("IP prefix {ACCEPTED}: netip.ParsePrefix({written}): {error}"));
    }
    let Some(range) = Cidr::parse(field.str()) else { return };
    let [meant, canonical] = [range.network(), range.address].map(|address| format!("{address}/{}", range.prefix));
    let is_ambiguous = address::cidr_ambiguity(field.str()).is_some();
    if field.before(33) {
        if !is_ambiguous && canonical != field.str() {
            field.warn(format_args!(
                "IPv6 prefix {written} is not in RFC 5952 canonical format (\"{canonical}\"), {LOOPS}"
            ));
        }
        return;
    }
    if meant != canonical {
        let single = format!("{}/{}", range.address, range.width());
        field.warn(format_args!(
            "CIDR value {written} is ambiguous in this context (should be \"{meant}\" or \"{single}\"?)"
        ));
    }
    if is_ambiguous {
        field.warn(format_args!("non-standard CIDR value {written} {FUTURE}: use \"{meant}\""));
    } else if meant == canonical && meant != field.str() {
        field.warn(format_args!("IPv6 CIDR value {written} should be in RFC 5952 canonical format (\"{meant}\")"));
    }
}
