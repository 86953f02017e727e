//! List, map and struct literals, whose members must have one type (`homogeneousAggregateLiteralValidator.Validate`,
//! cel-go/cel/validator.go).

use super::infer::vaguer;
use super::{Checked, Checker};
use crate::program::{Item, Node};
use crate::syntax::{Expr, Member};
use crate::{Dict, List, Type, Val};

/// The common type of the members of one literal.
#[derive(Default)]
struct Common {
    first: Option<Type>,
    joined: Option<Type>,
}

fn constant(item: &Item) -> Option<Val> {
    item.value.constant().filter(|_| !item.optional).cloned()
}

impl<'a> Checker<'a> {
    fn member<K>(&mut self, member: &Member<'a, K>, at: usize) -> Checked<(Item, Type)> {
        let (value, found) = self.check(&member.value)?;
        let item = Item { value, optional: member.optional };
        if !member.optional {
            return Ok((item, found));
        }
        self.require_optional_syntax(at, "?")?;
        match self.types.current(&found) {
            Type::Optional(inner) => Ok((item, (*inner).clone())),
            Type::Dyn => Ok((item, Type::Dyn)),
            other => self.mismatch(member.value.at, &Type::optional(other.clone()), &other),
        }
    }

    fn join(&mut self, common: &mut Common, next: &Type, at: usize) {
        let first = common.first.get_or_insert_with(|| next.clone());
        if first != next && !self.in_format {
            self.alike.push((first.clone(), next.clone(), at));
        }
        common.joined = Some(match &common.joined {
            None => next.clone(),
            Some(joined) if self.types.fits(joined, next) => vaguer(joined, next).clone(),
            Some(_) => Type::Dyn,
        });
    }

    fn finish(&mut self, common: Common) -> Type {
        common.joined.unwrap_or_else(|| self.types.fresh())
    }

    /// Even `dyn` does not mix with another type, though before 1.29 it did.
    pub(super) fn refuse_mixed_literals(&mut self) -> Checked<()> {
        for (first, other, at) in std::mem::take(&mut self.alike) {
            let lenient = self.env.server < 29 && self.types.fits(&first, &other);
            if !lenient && self.types.settled(&first) != self.types.settled(&other) {
                return self.mismatch(at, &first, &other);
            }
        }
        Ok(())
    }

    /// The names of two types, as in `[string, int]`, are themselves of different types.
    fn refuse_mixed_type_names(&self, first: Option<&Item>, next: &Item, named: &Type, at: usize) -> Checked<()> {
        match (first.and_then(constant), constant(next)) {
            (Some(Val::Type(first)), Some(Val::Type(next))) if first != next && !matches!(named, Type::Dyn) => {
                self.refuse(at, format_args!("expected type 'type({first})' but found 'type({next})'"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn list(&mut self, members: &[Member<'a, ()>], at: usize) -> Checked {
        let (mut items, mut types, mut common) = (Vec::new(), Vec::new(), Common::default());
        for member in members {
            let (item, found) = self.member(member, at)?;
            self.join(&mut common, &found, member.value.at);
            self.refuse_mixed_type_names(items.first(), &item, &found, member.value.at)?;
            items.push(item);
            types.push(found);
        }
        self.last_items = types;
        let folded = items.iter().map(constant).collect::<Option<_>>().and_then(|items| List::build(items).ok());
        Ok((folded.map_or(Node::List(items), Node::Const), Type::list(self.finish(common))))
    }

    pub(super) fn map(&mut self, members: &[Member<'a, Expr<'a>>], at: usize) -> Checked {
        let (mut entries, mut keys, mut values) = (Vec::new(), Common::default(), Common::default());
        for member in members {
            let (key, found) = self.check(&member.key)?;
            self.join(&mut keys, &found, member.key.at);
            let (item, found) = self.member(member, at)?;
            self.join(&mut values, &found, member.value.at);
            entries.push((key, item));
        }
        let constants = entries.iter().map(|(key, item)| key.constant().cloned().zip(constant(item)));
        let folded = constants.collect::<Option<_>>().and_then(|entries| Dict::build(entries).ok());
        Ok((folded.map_or(Node::Map(entries), Node::Const), Type::map(self.finish(keys), self.finish(values))))
    }

    /// The type that `name{}` builds.
    pub(super) fn struct_type(&self, name: &str) -> Option<Type> {
        match name.split('.').next() {
            Some("Object") if self.env.patch_types => Some(Type::open_object(name)),
            _ => (name == "JSONPatch" && self.env.patch_types).then(Type::json_patch),
        }
    }

    pub(super) fn structure(&mut self, name: &str, members: &[Member<'a, &'a str>], at: usize) -> Checked {
        let Some(Type::Object(object)) = self.struct_type(name) else {
            let built_in = name.starts_with("google.protobuf.") || name.starts_with("kubernetes.");
            return if built_in { Ok((Node::Gap("a protobuf literal"), Type::Dyn)) } else { self.undeclared(at, name) };
        };
        let mut fields = Vec::new();
        for member in members {
            let (field, (item, found)) = (member.key, self.member(member, at)?);
            let Some(declared) = object.field(field) else {
                return self.refuse(member.value.at, format_args!("undefined field '{field}'"));
            };
            if !self.types.fits(&declared, &found) {
                let message =
                    format_args!("expected type of field '{field}' is '{declared}' but provided type is '{found}'");
                return self.refuse(member.value.at, message);
            }
            fields.push((field.into(), item));
        }
        Ok((Node::Struct(name.into(), fields), Type::Object(object)))
    }
}
