//! The notation of signatures: `(int, int) int` is global, `string.(int) string` has a receiver, and `;` parts them.
//! `A` and `B` are any types, and `ORDERED` repeats a signature for each type that has an order.

use super::authz::Stage;
use crate::Type;

const ORDERED: [&str; 8] = ["int", "uint", "double", "bool", "duration", "timestamp", "string", "bytes"];

pub struct Signature {
    member: bool,
    /// The arguments, then the result.
    pub types: Vec<Type>,
}

impl Signature {
    pub fn takes(&self, member: bool, arguments: usize) -> bool {
        self.member == member && self.types.len() == arguments + 1
    }
}

pub fn read(signatures: &str) -> Option<Vec<Signature>> {
    let repeated = signatures.split(';').flat_map(|text| {
        let copies = if text.contains("ORDERED") { ORDERED.len() } else { 1 };
        ORDERED.into_iter().take(copies).map(|name| text.replace("ORDERED", name))
    });
    repeated.map(|text| read_one(&text)).collect()
}

fn read_one(text: &str) -> Option<Signature> {
    let mut words = text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).peekable();
    let mut types = Vec::new();
    while words.peek().is_some() {
        types.push(read_type(&mut words)?);
    }
    Some(Signature { member: text.contains('.'), types })
}

fn read_type<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Type> {
    Some(match words.next()? {
        "A" => Type::Param(0),
        "B" => Type::Param(1),
        "dyn" => Type::Dyn,
        "bool" => Type::Bool,
        "int" => Type::Int,
        "uint" => Type::Uint,
        "double" => Type::Double,
        "string" => Type::String,
        "bytes" => Type::Bytes,
        "duration" => Type::Duration,
        "timestamp" => Type::Timestamp,
        "type" => Type::Type,
        "list" => Type::list(read_type(words)?),
        "map" => Type::map(read_type(words)?, read_type(words)?),
        "optional" => Type::optional(read_type(words)?),
        "Quantity" => Type::Opaque("kubernetes.Quantity"),
        "URL" => Type::Opaque("kubernetes.URL"),
        "IP" => Type::Opaque("net.IP"),
        "CIDR" => Type::Opaque("net.CIDR"),
        "Semver" => Type::Opaque("kubernetes.Semver"),
        "Format" => Type::Opaque("kubernetes.NamedFormat"),
        "Authorizer" => Type::AUTHORIZER,
        "PathCheck" => Type::Opaque(Stage::Path.type_name()),
        "GroupCheck" => Type::Opaque(Stage::Group.type_name()),
        "ResourceCheck" => Type::RESOURCE_CHECK,
        "Decision" => Type::Opaque("kubernetes.authorization.Decision"),
        _ => return None,
    })
}
