//! Type-checks operators and function calls (`checker.resolveOverload`, cel-go/checker/checker.go).

use super::{Checked, Checker, macros};
use crate::library::patterns::Patterns;
use crate::library::{self, Body, Function, printf};
use crate::program::{Access, Call, Mode, Node, Pricing};
use crate::syntax::{Expr, Kind};
use crate::{CompileError, Error, Type, Val};

/// Conversions of a constant are folded when the program is built, so one that fails is a compile error
/// (`maybeOptimizeConstUnary`, cel-go/interpreter/decorators.go).
const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

/// The overloads that a call's argument types allow.
struct Resolution {
    functions: Vec<&'static Function>,
    overloads: usize,
    result: Type,
}

fn is_constant_set(node: &Node) -> bool {
    let primitive =
        |item: Val| matches!(item, Val::Bool(_) | Val::Int(_) | Val::Uint(_) | Val::Double(_) | Val::Str(_));
    matches!(node, Node::Const(Val::List(list)) if list.iter().all(primitive))
}

/// The node of an operator that does not simply evaluate all its arguments.
fn special_form(name: &str, args: Vec<Node>) -> Option<Node> {
    Some(match name {
        "_?_:_" => Node::Choice(args.try_into().ok()?),
        "or" | "orValue" => Node::Fallback { unwrap: name == "orValue", sides: args.try_into().ok()? },
        _ => {
            let [target, key] = args.try_into().ok()?;
            let mode = if name == "_[?_]" { Mode::Optional } else { Mode::Required };
            Node::Access(Box::new(Access { target, key, mode }))
        }
    })
}

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, name: &str, member: bool, args: &[Expr<'a>], at: usize) -> Checked {
        match (name, member, args) {
            ("has", false, [argument]) => self.has(argument),
            ("_&&_" | "_||_", ..) => self.logic(name == "_||_", args),
            ("bind", true, [receiver, variable, value, body])
                if self.env.bindings && matches!(receiver.kind, Kind::Name("cel")) =>
            {
                self.local_binding(variable, value, body)
            }
            (_, true, [receiver, rest @ ..]) => {
                if let Some((kind, variables)) = macros::recognize(name, rest.len(), self.env.libraries) {
                    return self.comprehension(kind, variables, args, at);
                }
                match receiver.dotted_name().map(|namespace| namespace + "." + name) {
                    Some(dotted) if library::named(self.env, &dotted).next().is_some() => {
                        self.function(&dotted, false, rest, at)
                    }
                    _ => self.function(name, true, args, at),
                }
            }
            _ => self.function(name, false, args, at),
        }
    }

    fn logic(&mut self, decisive: bool, args: &[Expr<'a>]) -> Checked {
        let mut terms = Vec::with_capacity(args.len());
        for arg in args {
            terms.push(self.check_as(arg, &Type::Bool)?);
        }
        Ok((Node::Logic { decisive, terms }, Type::Bool))
    }

    fn function(&mut self, name: &str, member: bool, args: &[Expr<'a>], at: usize) -> Checked {
        if library::named(self.env, name).next().is_none() {
            return self.undeclared(at, name);
        }
        let outside = self.in_format;
        self.in_format |= name == "format";
        let (mut nodes, mut types) = (Vec::with_capacity(args.len()), Vec::with_capacity(args.len()));
        for arg in args {
            let (node, found) = self.check(arg)?;
            nodes.push(node);
            types.push(found);
        }
        self.in_format = outside;
        let resolution = self.resolve(name, member, &types, at)?;
        self.check_literal_arguments(name, args)?;
        lower(name, resolution, nodes)
    }

    fn resolve(&mut self, name: &str, member: bool, args: &[Type], at: usize) -> Checked<Resolution> {
        let mut found = Resolution { functions: Vec::new(), overloads: 0, result: Type::Dyn };
        for entry in library::named(self.env, name) {
            let earlier = found.overloads;
            for signature in entry.signatures().iter().filter(|signature| signature.takes(member, args.len())) {
                let types = self.types.instantiate(&signature.types);
                if let Some(result) = types.last().filter(|_| self.types.all_fit(args.iter().zip(&types))) {
                    let result = self.types.current(result);
                    found.result = if found.overloads == 0 || found.result == result { result } else { Type::Dyn };
                    found.overloads += 1;
                }
            }
            found.functions.extend((found.overloads > earlier).then_some(entry.function));
        }
        if found.overloads == 0 { self.no_overload(name, member, args, at) } else { Ok(found) }
    }

    fn no_overload<T>(&self, name: &str, member: bool, args: &[Type], at: usize) -> Checked<T> {
        let mut types = args.iter().map(|arg| self.types.settled(arg).to_string());
        let receiver = if member { types.next().unwrap_or_default() + "." } else { String::new() };
        let list = types.collect::<Vec<_>>().join(", ");
        self.refuse(at, format_args!("found no matching overload for '{name}' applied to '{receiver}({list})'"))
    }

    fn check_literal_arguments(&self, name: &str, args: &[Expr<'a>]) -> Checked<()> {
        let [Expr { kind: Kind::Literal(Val::Str(template)), .. }, Expr { kind: Kind::List(_), at, .. }] = args else {
            return Ok(());
        };
        if name != "format" || self.env.server < 31 {
            return Ok(());
        }
        let types: Vec<_> = self.last_items.iter().map(|item| self.types.settled(item)).collect();
        printf::check(template, &types).or_else(|message| self.refuse(*at, message))
    }

    /// A call that needs no checking.
    pub(super) fn plain_call(&self, name: &str, argument: Node) -> Node {
        let functions = library::named(self.env, name).map(|entry| entry.function).collect();
        let call = Call { functions, args: vec![argument], pricing: Pricing::Free, patterns: Patterns::default() };
        Node::Call(Box::new(call))
    }
}

fn lower(name: &str, Resolution { functions, overloads, result }: Resolution, args: Vec<Node>) -> Checked {
    let unprepared = |error: &dyn std::fmt::Display| Err(Box::new(CompileError::Constant(error.to_string())));
    let mut pricing = if overloads == 1 { Pricing::Resolved } else { Pricing::Dynamic };
    match (functions.first().map(|function| function.body), args.as_slice()) {
        (Some(Body::Special), _) => return Ok((special_form(name, args).unwrap_or(Node::Gap("an operator")), result)),
        (Some(Body::Pure(convert)), [Node::Const(value)]) if CONVERSIONS.contains(&name) => {
            match convert(std::slice::from_ref(value)).map_err(Error::from) {
                Ok(converted) => return Ok((Node::Const(converted), result)),
                Err(error @ Error::Runtime(_)) => return unprepared(&error),
                Err(_) => {}
            }
        }
        (Some(Body::Pattern(_)), [_, Node::Const(Val::Str(pattern)), ..]) => {
            if let Err(error) = podfate_re2::translate(pattern) {
                return unprepared(&error);
            }
        }
        (_, [_, Node::Const(Val::List(list))]) if name == "@in" && list.is_empty() => {
            return Ok((Node::Const(Val::Bool(false)), result));
        }
        (_, [_, set]) if name == "@in" && is_constant_set(set) => pricing = Pricing::Free,
        _ => {}
    }
    Ok((Node::Call(Box::new(Call { functions, args, pricing, patterns: Patterns::default() })), result))
}
