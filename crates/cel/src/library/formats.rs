//! Named formats, such as `format.dns1123Label()` (`Format`, k8s.io/apiserver/pkg/cel/library/format.go).

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use podfate_data::time::{Timestamp, parse_date};
use podfate_data::{ServerVersion, Version};
use podfate_registry::names::Syntax;

use super::url::Url;
use super::{Body, Cost, Function, function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome};
use crate::value::Opaque;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Name(Syntax),
    /// The start of a generated name, which may end in a dash.
    Prefix(Syntax),
    Uri,
    Uuid,
    Base64,
    Date,
    DateTime,
}

macro_rules! formats {
    ($($name:literal => $format:expr,)+) => {
        pub const FUNCTIONS: &[Function] = &[
            $(pure(concat!("format.", $name), "() Format", given!([] => Opaque::Format($format).into())).since(31),)+
            pure("format.named", "(string) optional(Format)", given!([Val::Str(name)] => named(name))).since(31),
            function("validate", "Format.(string) optional(list(string))", Body::Versioned(validate))
                .costing(Cost::AtMost(28))
                .since(31),
        ];

        fn named(name: &str) -> Val {
            Val::optional(match name {
                $($name => Some(Opaque::Format($format).into()),)+
                _ => None,
            })
        }
    };
}

formats! {
    "dns1123Label" => Format::Name(Syntax::DnsLabel),
    "dns1123Subdomain" => Format::Name(Syntax::DnsSubdomain),
    "dns1035Label" => Format::Name(Syntax::Dns1035Label),
    "qualifiedName" => Format::Name(Syntax::QualifiedName),
    "labelValue" => Format::Name(Syntax::LabelValue),
    "dns1123LabelPrefix" => Format::Prefix(Syntax::DnsLabel),
    "dns1123SubdomainPrefix" => Format::Prefix(Syntax::DnsSubdomain),
    "dns1035LabelPrefix" => Format::Prefix(Syntax::Dns1035Label),
    "uri" => Format::Uri,
    "uuid" => Format::Uuid,
    "byte" => Format::Base64,
    "date" => Format::Date,
    "datetime" => Format::DateTime,
}

/// Each dash may be left out.
fn is_uuid(text: &str) -> bool {
    let rest = [8, 4, 4, 4, 12].into_iter().try_fold(text, |rest, length| {
        let rest = if length == 8 { rest } else { rest.strip_prefix('-').unwrap_or(rest) };
        let (digits, rest) = rest.split_at_checked(length)?;
        digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(rest)
    });
    rest == Some("")
}

fn is_base64(text: &str) -> bool {
    let lenient = GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
    !text.is_empty() && lenient.decode(text).is_ok()
}

impl Format {
    fn faults(self, text: &str, release: &ServerVersion) -> Vec<String> {
        let unless = |fine: bool, fault: &str| if fine { Vec::new() } else { vec![fault.to_owned()] };
        match self {
            Format::Name(syntax) => syntax.faults(text, release),
            // Upstream replaces a trailing dash, and the character before it, with one letter (`maskTrailingDash`,
            // k8s.io/apimachinery/pkg/api/validation/generic.go).
            Format::Prefix(syntax) => {
                match text.strip_suffix('-').and_then(|rest| rest.get(..rest.len().checked_sub(1)?)) {
                    Some(stem) => syntax.faults(&format!("{stem}a"), release),
                    None => syntax.faults(text, release),
                }
            }
            Format::Uri => Url::of_request(text).err().into_iter().collect(),
            Format::Uuid => unless(is_uuid(text), "does not match the UUID format"),
            Format::Base64 => unless(is_base64(text), "invalid base64"),
            Format::Date => unless(parse_date(text).is_some(), "invalid date"),
            Format::DateTime => unless(Timestamp::parse(&text.to_ascii_uppercase()).is_some(), "invalid datetime"),
        }
    }
}

fn validate(args: &[Val], server: u8) -> Outcome {
    let [format, Val::Str(text)] = args else { return Err(Fail::NoOverload) };
    let Some(Opaque::Format(format)) = format.as_opaque() else { return Err(Fail::NoOverload) };
    let faults = format.faults(text, &ServerVersion::stock(Version(server)));
    Ok(Val::optional((!faults.is_empty()).then(|| Val::list(faults.into_iter().map(Val::from)))))
}
