//! Optional values (`OptionalTypes`, cel-go/cel/library.go).

use super::{Body, Function, Offered, function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};

const INTO_OPTIONAL: &str = "(optional(list(A)), int) optional(A); (optional(map(A, B)), A) optional(B)";
const NEWER_CEL: Offered = Offered::ByServer(33);

pub const FUNCTIONS: &[Function] = &[
    function("_[_]", INTO_OPTIONAL, Body::Special).since(28),
    function("_[?_]", "(list(A), int) optional(A); (map(A, B), A) optional(B)", Body::Special).since(28),
    function("_[?_]", INTO_OPTIONAL, Body::Special).since(28),
    function("or", "optional(A).(optional(A)) optional(A)", Body::Special).since(28),
    function("orValue", "optional(A).(A) A", Body::Special).since(28),
    pure("optional.none", "() optional(A)", given!([] => Val::Optional(None))).since(28),
    pure("optional.of", "(A) optional(A)", given!([value] => Val::optional(Some(value.clone())))).since(28),
    pure("optional.ofNonZeroValue", "(A) optional(A)", given!([value] => unless_zero(value))).since(28),
    pure("hasValue", "optional(A).() bool", given!([Val::Optional(value)] => value.is_some().into())).since(28),
    pure("value", "optional(A).() A", value).since(28),
    pure("first", "list(A).() optional(A)", given!([Val::List(list)] => Val::optional(list.get(0)))).offered(NEWER_CEL),
    pure("last", "list(A).() optional(A)", given!([Val::List(list)] => Val::optional(list.iter().next_back())))
        .offered(NEWER_CEL),
    pure("optional.unwrap", "(list(optional(A))) list(A)", present).offered(NEWER_CEL),
    pure("unwrapOpt", "list(optional(A)).() list(A)", present).offered(NEWER_CEL),
];

fn unless_zero(value: &Val) -> Val {
    let zero = match value {
        Val::Null | Val::Bool(false) | Val::Duration(0) => true,
        other => other.size() == Some(0) || other.as_double() == Some(0.0),
    };
    Val::optional((!zero).then(|| value.clone()))
}

fn value(args: &[Val]) -> Outcome {
    match args {
        [Val::Optional(Some(value))] => Ok((**value).clone()),
        [Val::Optional(None)] => fail("optional.none() dereference"),
        _ => Err(Fail::NoOverload),
    }
}

fn present(args: &[Val]) -> Outcome {
    let [Val::List(list)] = args else { return Err(Fail::NoOverload) };
    let values = list.iter().filter(|item| *item != Val::Optional(None)).map(|item| value(&[item]));
    Ok(Val::list(values.collect::<Outcome<Vec<_>>>()?))
}
