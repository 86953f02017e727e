//! Identifiers and field selection (`checker.checkIdent` and `checker.checkSelect`, cel-go/checker/checker.go).

use podfate_data::Text;

use super::{Checked, Checker};
use crate::program::{Access, Mode, Node};
use crate::syntax::{Expr, Kind, RESERVED};
use crate::{Type, Val};

const TYPE_NAMES: [&str; 12] = [
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "string",
    "type",
    "uint",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
];

/// The property that an escaped field name stands for.
fn unescaped(field: &str) -> Text {
    let marks = [("dash", "-"), ("dot", "."), ("slash", "/"), ("underscores", "__")];
    let (mut plain, mut rest) = (String::new(), field);
    while let Some((before, (word, after))) =
        rest.split_once("__").and_then(|(before, marked)| Some((before, marked.split_once("__")?)))
    {
        plain.extend([before, marks.iter().find(|(name, _)| *name == word).map_or(word, |(_, mark)| mark)]);
        rest = after;
    }
    (plain + rest).into()
}

/// The type of `variables.NAME`, in which optional, object and library types become `dyn` (`convertCelTypeToDeclType`,
/// k8s.io/apiserver/pkg/admission/plugin/cel/composition.go).
fn as_variable(result: &Type) -> Type {
    match result {
        Type::Optional(_) | Type::Object(_) | Type::Opaque(_) | Type::Type => Type::Dyn,
        _ => result.with_parts(as_variable),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn name(&mut self, name: &str, at: usize) -> Checked {
        if let Some((slot, (_, declared))) = self.locals.iter().enumerate().rfind(|(_, (local, _))| *local == name) {
            return Ok((Node::Local(slot), declared.clone()));
        }
        self.global(name).map_or_else(|| self.undeclared(at, name), Ok)
    }

    fn is_local(&self, name: &str) -> bool {
        self.locals.iter().any(|(local, _)| *local == name)
    }

    fn global(&self, name: &str) -> Option<(Node, Type)> {
        if let Some((slot, (_, declared))) = self.env.inputs.iter().enumerate().find(|(_, (input, _))| input == name) {
            self.inputs_read.update(|read| read | 1u64.unbounded_shl(slot as u32));
            return Some((Node::Input(slot), declared.clone()));
        }
        if name == "variables" && self.env.variables.is_some() {
            let fields = self.env.defined().iter().map(|(name, program)| (name.clone(), as_variable(&program.result)));
            return Some((Node::Gap("`variables` as a whole"), Type::object("kubernetes.variables", fields)));
        }
        let is_type = TYPE_NAMES.contains(&name)
            || name == "optional_type" && self.env.server >= 31
            || matches!(name, "net.IP" | "net.CIDR") && self.env.libraries >= 30
            || self.struct_type(name).is_some();
        is_type.then(|| (Node::Const(Val::Type(name.into())), Type::Type))
    }

    /// `a.b`, which may be one dotted name.
    pub(super) fn path(&mut self, whole: &Expr<'a>, target: &Expr<'a>, field: &str, optional: bool) -> Checked {
        if optional {
            self.require_optional_syntax(whole.at, ".?")?;
        }
        if whole.root_name().is_some_and(|root| !self.is_local(root))
            && let Some(global) = whole.dotted_name().and_then(|name| self.global(&name))
        {
            return Ok(global);
        }
        self.select(target, field, if optional { Mode::Optional } else { Mode::Required }, whole.at)
    }

    pub(super) fn select(&mut self, target: &Expr<'a>, field: &str, mode: Mode, at: usize) -> Checked {
        if matches!(target.kind, Kind::Name("variables")) && self.env.variables.is_some() && !self.is_local("variables")
        {
            return self.variable(field, mode, at);
        }
        let continues = matches!(target.kind, Kind::Select { .. });
        let (target, container) = self.check(target)?;
        if continues && matches!(target, Node::Access(_)) {
            self.ends.pop();
        }
        self.ends.push((field.into(), mode != Mode::Presence));
        let (container, wrapped) = match self.types.current(&container) {
            Type::Optional(inner) => ((*inner).clone(), true),
            plain => (plain, false),
        };
        let escaped = self.env.escaped_fields && !matches!(container, Type::Map(..));
        let key = if escaped { unescaped(field) } else { field.into() };
        let found = self.field_type(&container, field, &key, at)?;
        let result = match mode {
            Mode::Presence => Type::Bool,
            Mode::Required if !wrapped => found,
            _ => Type::optional(found),
        };
        Ok((Node::Access(Box::new(Access { target, key: Node::Const(Val::Str(key)), mode })), result))
    }

    fn field_type(&mut self, container: &Type, written: &str, key: &str, at: usize) -> Checked<Type> {
        let found = match container {
            Type::Map(_, value) => Some((**value).clone()),
            // A definition's rule had to write `self.__namespace__`.
            Type::Object(_) if self.env.escaped_fields && self.env.libraries < 31 && RESERVED.contains(&written) => {
                None
            }
            Type::Object(object) => object.field(key),
            Type::Opaque(_) => None,
            Type::Dyn | Type::Param(_) => self.types.fits(&Type::Dyn, container).then_some(Type::Dyn),
            _ => return self.refuse(at, format_args!("type '{container}' does not support field selection")),
        };
        found.map_or_else(|| self.refuse(at, format_args!("undefined field '{written}'")), Ok)
    }

    fn variable(&mut self, name: &str, mode: Mode, at: usize) -> Checked {
        let Some((slot, (_, program))) = self.env.defined().iter().enumerate().rfind(|(_, (known, _))| known == name)
        else {
            return self.refuse(at, format_args!("undefined field '{name}'"));
        };
        self.inputs_read.update(|read| read | program.inputs_read);
        self.ends.extend_from_slice(&program.ends);
        let (node, declared) = (Node::Variable(slot), as_variable(&program.result));
        if mode == Mode::Required {
            return Ok((node, declared));
        }
        // A variable is always present, but testing for it evaluates it.
        let wrapped = self.plain_call("optional.of", node);
        Ok(match mode {
            Mode::Presence => (self.plain_call("hasValue", wrapped), Type::Bool),
            _ => (wrapped, Type::optional(declared)),
        })
    }
}
