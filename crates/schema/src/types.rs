//! The structs of built-in kinds, each parsed on first use, and a read-only view of them.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use podfate_data::{Gvk, ServerVersion, Value, Version};

use crate::kinds;
use crate::table::{Table, Versions, option};

const TABLE: Table = Table(include_str!("../data/types.txt"));

/// What sort of value a type holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum Shape {
    Bool,
    Int32,
    Int64,
    Float,
    String,
    /// Base64 text.
    Bytes,
    Quantity,
    IntOrString,
    /// RFC 3339, to the second.
    Time,
    /// RFC 3339, to the microsecond.
    MicroTime,
    /// Any JSON, kept as it is.
    Any,
    List,
    /// Free keys, with values of one type.
    Map,
    /// Named fields.
    Struct,
}

/// How server-side apply combines two values of a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Merging {
    /// One replaces the other.
    Atomic,
    /// A map or struct merges key by key.
    Granular,
    /// A list of scalars merges as a set.
    Set,
    /// A list merges the items that agree in these fields.
    Keyed(&'static [&'static str]),
}

/// A type as the table writes it.
pub(crate) enum Node {
    Scalar(Shape),
    List(Box<Node>),
    Map(Box<Node>),
    Struct(StructRef),
}

impl Node {
    fn parse(text: &'static str) -> Node {
        if let Some(item) = text.strip_prefix("[]") {
            return Node::List(Box::new(Node::parse(item)));
        }
        if let Some(item) = text.strip_prefix("{}") {
            return Node::Map(Box::new(Node::parse(item)));
        }
        Node::Scalar(match text {
            "bool" => Shape::Bool,
            "int32" => Shape::Int32,
            "int64" => Shape::Int64,
            "float64" => Shape::Float,
            "string" => Shape::String,
            "bytes" => Shape::Bytes,
            "quantity" => Shape::Quantity,
            "int-or-string" => Shape::IntOrString,
            "time" => Shape::Time,
            "microtime" => Shape::MicroTime,
            "any" => Shape::Any,
            _ => return Node::Struct(StructRef::new(text)),
        })
    }

    pub fn shape(&self) -> Shape {
        match self {
            Node::Scalar(shape) => *shape,
            Node::List(_) => Shape::List,
            Node::Map(_) => Shape::Map,
            Node::Struct(_) => Shape::Struct,
        }
    }
}

/// A struct's name, such as `core.v1.Pod`, and the struct once someone has asked for it.
pub(crate) struct StructRef {
    pub name: &'static str,
    parsed: OnceLock<&'static Struct>,
}

impl StructRef {
    pub const fn new(name: &'static str) -> StructRef {
        StructRef { name, parsed: OnceLock::new() }
    }

    /// Each struct is parsed once and kept for good, so memory is bounded by the table.
    pub fn get(&self) -> &'static Struct {
        static PARSED: Mutex<BTreeMap<&str, &Struct>> = Mutex::new(BTreeMap::new());
        self.parsed.get_or_init(|| {
            let mut parsed = PARSED.lock().unwrap_or_else(PoisonError::into_inner);
            *parsed.entry(self.name).or_insert_with(|| Box::leak(Box::new(Struct::parse(self.name))))
        })
    }
}

/// A struct in all versions.
pub(crate) struct Struct {
    /// Sorted by name. A field that changed between versions is here once for each form.
    pub members: Vec<Member>,
    /// For each ASCII character, the position of the first member that starts with it or a later one.
    starts: [u8; 128],
    /// The positions of the members that are [implied](Member::implied).
    implied: Vec<usize>,
    atomic: Versions,
}

impl Struct {
    fn parse(name: &str) -> Struct {
        let mut parsed =
            Struct { members: Vec::new(), starts: [0; 128], implied: Vec::new(), atomic: Versions::default() };
        for (versions, line) in TABLE.find(name).into_iter().flat_map(|block| block.lines()) {
            match Member::parse(versions, line) {
                Some(member) => parsed.members.push(member),
                None => parsed.atomic = versions,
            }
        }
        let mut next = 0;
        for (position, member) in parsed.members.iter().enumerate() {
            let end = member.name.bytes().next().map_or(0, |first| usize::from(first) + 1).clamp(next, 128);
            parsed.starts[next..end].fill(position.try_into().unwrap_or(u8::MAX));
            next = end;
            parsed.implied.extend(member.implied.then_some(position));
        }
        parsed
    }

    pub fn member(&self, name: &str, version: Version) -> Option<&Member> {
        let start = name.bytes().next().and_then(|first| self.starts.get(usize::from(first)))?;
        let mut members = self.members.get(usize::from(*start)..)?.iter();
        members.find(|member| member.name == name && member.versions.contains(version))
    }

    pub fn implied_in(&self, version: Version) -> impl Iterator<Item = &Member> {
        let implied = self.implied.iter().map(|position| &self.members[*position]);
        implied.filter(move |member| member.versions.contains(version))
    }

    pub fn members_in(&self, version: Version) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(move |member| member.versions.contains(version))
    }
}

/// A field as the table writes it.
pub(crate) struct Member {
    pub name: &'static str,
    pub versions: Versions,
    pub node: Node,
    /// The Go field is a pointer, so its zero value differs from its absence.
    pub pointer: bool,
    /// The JSON tag has no `omitempty`.
    pub always: bool,
    /// The JSON tag has `omitzero`, which omits an empty struct too.
    pub omit_zero: bool,
    /// Encoding writes its zero value even if the input lacked the field.
    pub implied: bool,
    merging: Option<Merging>,
    /// The rest of its line in the table.
    pub words: &'static str,
}

impl Member {
    fn parse(versions: Versions, line: &'static str) -> Option<Member> {
        let (name, words) = line.split_once(' ')?;
        let mut rest = words.split(' ');
        let node = Node::parse(rest.next()?);
        let (mut pointer, mut always, mut omit_zero, mut merging) = (false, false, false, None);
        for word in rest {
            match word.split_once('=').unwrap_or((word, "")) {
                ("pointer", _) => pointer = true,
                ("always", _) => always = true,
                ("omitzero", _) => omit_zero = true,
                ("atomic", _) => merging = Some(Merging::Atomic),
                ("set", _) => merging = Some(Merging::Set),
                ("keys", keys) => merging = Some(Merging::Keyed(keys.split(',').collect::<Vec<_>>().leak())),
                _ => {}
            }
        }
        let written_when_zero = match node.shape() {
            Shape::Struct | Shape::Quantity | Shape::IntOrString => !omit_zero,
            Shape::Bool | Shape::Int32 | Shape::Int64 | Shape::Float | Shape::String => always,
            _ => false,
        };
        let implied = written_when_zero && !pointer;
        Some(Member { name, versions, node, pointer, always, omit_zero, implied, merging, words })
    }
}

#[derive(Clone, Copy)]
enum Target {
    Kind(&'static StructRef),
    Inner(&'static Node),
}

/// The type of a built-in kind, or of a value inside one, in one version.
#[derive(Clone, Copy)]
pub struct Type {
    target: Target,
    /// The list or map type that the enclosing field declares.
    merging: Option<Merging>,
    version: Version,
}

impl Type {
    /// The type of a built-in kind, if `release` can serve it.
    pub fn of(gvk: &Gvk, release: &ServerVersion) -> Option<Type> {
        kinds::root(gvk, release.version).map(|root| Type::of_root(root, release.version))
    }

    pub(crate) fn of_root(root: &'static StructRef, version: Version) -> Type {
        Type { target: Target::Kind(root), merging: None, version }
    }

    /// What sort of value it holds.
    pub fn shape(self) -> Shape {
        match self.target {
            Target::Kind(_) => Shape::Struct,
            Target::Inner(node) => node.shape(),
        }
    }

    /// A struct's name, such as `core.v1.Container`.
    pub fn name(self) -> Option<&'static str> {
        self.as_struct().map(|named| named.name)
    }

    /// A struct's fields in the order of their names, or none.
    pub fn fields(self) -> impl Iterator<Item = Field> {
        let members = self.as_struct().into_iter().flat_map(move |named| named.get().members_in(self.version));
        members.map(move |member| Field { member, version: self.version })
    }

    /// A struct's field.
    pub fn field(self, name: &str) -> Option<Field> {
        Some(Field { member: self.as_struct()?.get().member(name, self.version)?, version: self.version })
    }

    /// The type of a list's items or a map's values.
    pub fn item(self) -> Option<Type> {
        let Target::Inner(Node::List(item) | Node::Map(item)) = self.target else { return None };
        Some(Type { target: Target::Inner(item), merging: None, version: self.version })
    }

    /// How server-side apply combines two values of this type.
    pub fn merging(self) -> Merging {
        self.merging.unwrap_or_else(|| match self.as_struct() {
            Some(named) if !named.get().atomic.contains(self.version) => Merging::Granular,
            None if self.shape() == Shape::Map => Merging::Granular,
            _ => Merging::Atomic,
        })
    }

    fn as_struct(self) -> Option<&'static StructRef> {
        match self.target {
            Target::Kind(named) | Target::Inner(Node::Struct(named)) => Some(named),
            Target::Inner(_) => None,
        }
    }
}

/// A field of a struct, in one version.
#[derive(Clone, Copy)]
pub struct Field {
    member: &'static Member,
    version: Version,
}

impl Field {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.member.name
    }

    /// The type of its value.
    pub fn value_type(self) -> Type {
        Type { target: Target::Inner(&self.member.node), merging: self.member.merging, version: self.version }
    }

    /// Whether OpenAPI calls it required.
    pub fn is_required(self) -> bool {
        self.member.words.split(' ').any(|word| word == "required")
    }

    /// Whether its zero value differs from its absence.
    pub fn is_pointer(self) -> bool {
        self.member.pointer
    }

    /// The literal default that its declaration states, which stands in for a list key that an item leaves out.
    pub fn default(self) -> Option<Value> {
        Value::from_json(option(self.member.words, "default")?).ok()
    }
}
