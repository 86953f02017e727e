//! A checked expression, with every name and function resolved.

use podfate_data::Text;

use crate::library::Function;
use crate::library::patterns::Patterns;
use crate::{Type, Val};

/// A compiled expression. It may be shared between threads.
#[derive(Debug)]
pub struct Program {
    pub(crate) source: Box<str>,
    pub(crate) root: Node,
    pub(crate) result: Type,
    pub(crate) height: usize,
    /// A bit for each of the first inputs.
    pub(crate) inputs_read: u64,
    /// The last field of each path, and whether its value is taken rather than its presence.
    pub(crate) ends: Vec<(Text, bool)>,
}

impl Program {
    /// The expression as it was written.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The inputs that it may read, directly or through a variable, as a bit for each of the first 64. An input that it
    /// never reads may be passed as null.
    pub fn inputs_read(&self) -> u64 {
        self.inputs_read
    }

    /// The fields at which its paths end, also in variables: `b` for `a.b` and `a.b[0]`. Each comes with whether the
    /// value is taken, as it is not by `has`.
    pub fn path_ends(&self) -> impl Iterator<Item = (&str, bool)> {
        self.ends.iter().map(|(field, is_taken)| (field.as_str(), *is_taken))
    }

    /// The type that the checker gave it.
    pub fn result_type(&self) -> &Type {
        &self.result
    }
}

#[derive(Debug)]
pub enum Node {
    Const(Val),
    Input(usize),
    /// A macro's variable, counted from the outermost.
    Local(usize),
    Variable(usize),
    Access(Box<Access>),
    List(Vec<Item>),
    Map(Vec<(Node, Item)>),
    Struct(Text, Vec<(Text, Item)>),
    /// `||` if `decisive`, else `&&`.
    Logic {
        decisive: bool,
        terms: Vec<Node>,
    },
    Choice(Box<[Node; 3]>),
    /// `orValue` if `unwrap`, else `or`.
    Fallback {
        unwrap: bool,
        sides: Box<[Node; 2]>,
    },
    Call(Box<Call>),
    Loop(Box<Loop>),
    /// Valid CEL that podfate cannot evaluate.
    Gap(&'static str),
}

impl Node {
    pub fn constant(&self) -> Option<&Val> {
        if let Node::Const(value) = self { Some(value) } else { None }
    }

    /// Whether this is a name or a path from one. API servers charge for a whole path's start once.
    pub fn is_path(&self) -> bool {
        matches!(self, Node::Input(_) | Node::Local(_) | Node::Variable(_) | Node::Access(_) | Node::Choice(_))
    }
}

/// A member of a literal; an optional one is left out when it has no value.
#[derive(Debug)]
pub struct Item {
    pub value: Node,
    pub optional: bool,
}

/// A field selection or an index.
#[derive(Debug)]
pub struct Access {
    pub target: Node,
    pub key: Node,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Required,
    Optional,
    Presence,
}

#[derive(Debug)]
pub struct Call {
    /// The functions of this name that the argument types allow, to be tried in order.
    pub functions: Vec<&'static Function>,
    pub args: Vec<Node>,
    pub pricing: Pricing,
    pub patterns: Patterns,
}

/// How much the checker knew of a call, which decides what API servers charge for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pricing {
    /// One overload fits.
    Resolved,
    /// The overload is chosen at run time.
    Dynamic,
    /// A look-up in a constant set.
    Free,
}

/// A macro that binds variables.
#[derive(Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub range: Node,
    /// Whether it binds an index or key and a value, rather than one item or key.
    pub pairs: bool,
    pub filter: Option<Node>,
    pub body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    List,
    Map,
    MapEntries,
    SortBy,
    OptMap,
    OptFlatMap,
    /// `cel.bind`, whose variable is the range itself.
    Bind,
}
