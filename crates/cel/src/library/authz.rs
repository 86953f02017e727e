//! `authorizer`: calls build up an access check, and `check` makes it (`Authz`,
//! k8s.io/apiserver/pkg/cel/library/authz.go).

use podfate_data::Text;
use podfate_registry::names::Syntax;

use super::{Body, Cost, Function, function, given, pure};
use crate::Val;
use crate::error::{Fail, Outcome, fail};
use crate::value::Opaque;

const NARROW: &str = "ResourceCheck.(string) ResourceCheck";

pub const FUNCTIONS: &[Function] = &[
    pure("serviceAccount", "Authorizer.(string, string) Authorizer", service_account).since(27),
    pure("path", "Authorizer.(string) PathCheck", path).since(27),
    pure("group", "Authorizer.(string) GroupCheck", group).since(27),
    pure("resource", "GroupCheck.(string) ResourceCheck", resource).since(27),
    pure("subresource", NARROW, |args| narrow(args, |check, text| check.subresource = text)).since(27),
    pure("namespace", NARROW, |args| narrow(args, |check, text| check.namespace = text)).since(27),
    pure("name", NARROW, |args| narrow(args, |check, text| check.name = text)).since(27),
    // RBAC does not look at selectors.
    pure("fieldSelector", NARROW, |args| narrow(args, |_, _| ())).costing(Cost::AtMost(26)).since(31),
    pure("labelSelector", NARROW, |args| narrow(args, |_, _| ())).costing(Cost::AtMost(26)).since(31),
    function("check", "PathCheck.(string) Decision; ResourceCheck.(string) Decision", Body::Authorize)
        .costing(Cost::Flat(350_000))
        .since(27),
    pure("allowed", "Decision.() bool", given!([value] => decision(value)?.allowed.into())).since(27),
    pure("reason", "Decision.() string", given!([value] => Val::Str(decision(value)?.reason.clone()))).since(27),
    pure("errored", "Decision.() bool", given!([value] => decision(value).map(|_| false)?.into())).since(27),
    pure("error", "Decision.() string", given!([value] => decision(value).map(|_| "")?.into())).since(27),
];

/// Answers the checks of `authorizer`.
pub trait Authorizer {
    /// The decision, or why podfate cannot know it.
    fn decide(&self, check: &AccessCheck) -> Result<Decision, String>;
}

/// The attributes of an authorization request, as in a SubjectAccessReview.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct AccessCheck {
    /// The namespace and name of the account in question, if it is not the request's user.
    pub service_account: Option<(Text, Text)>,
    pub verb: Text,
    /// A non-resource path. If there is one, the fields below are empty.
    pub path: Option<Text>,
    pub group: Text,
    pub resource: Text,
    pub subresource: Text,
    pub namespace: Text,
    pub name: Text,
}

/// An authorizer's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// Whether it may be done.
    pub allowed: bool,
    /// The API server's explanation.
    pub reason: Text,
}

/// How far a check has been built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Authorizer,
    Path,
    Group,
    Resource,
}

impl Stage {
    pub const fn type_name(self) -> &'static str {
        match self {
            Stage::Authorizer => "kubernetes.authorization.Authorizer",
            Stage::Path => "kubernetes.authorization.PathCheck",
            Stage::Group => "kubernetes.authorization.GroupCheck",
            Stage::Resource => "kubernetes.authorization.ResourceCheck",
        }
    }
}

/// The check that a call is made on, if it is at one of `stages`, and the call's first argument.
fn open(args: &[Val], stages: &[Stage]) -> Outcome<(Box<AccessCheck>, Text)> {
    let [receiver, Val::Str(text), ..] = args else { return Err(Fail::NoOverload) };
    match receiver.as_opaque() {
        Some(Opaque::Check(stage, check)) if stages.contains(stage) => Ok((check.clone(), text.clone())),
        _ => Err(Fail::NoOverload),
    }
}

fn step(args: &[Val], [from, to]: [Stage; 2], set: impl FnOnce(&mut AccessCheck, Text)) -> Outcome {
    let (mut check, text) = open(args, &[from])?;
    set(&mut check, text);
    Ok(Opaque::Check(to, check).into())
}

fn require(args: &[Val], what: &str) -> Outcome<()> {
    match args {
        [_, Val::Str(text)] if text.trim().is_empty() => fail(format_args!("{what} must not be empty")),
        _ => Ok(()),
    }
}

fn service_account(args: &[Val]) -> Outcome {
    let [_, Val::Str(namespace), Val::Str(name)] = args else { return Err(Fail::NoOverload) };
    if !Syntax::DnsSubdomain.accepts(name) {
        return fail("Invalid service account name");
    }
    if !Syntax::DnsLabel.accepts(namespace) {
        return fail("Invalid service account namespace");
    }
    step(args, [Stage::Authorizer; 2], |check, namespace| check.service_account = Some((namespace, name.clone())))
}

fn path(args: &[Val]) -> Outcome {
    require(args, "path")?;
    step(args, [Stage::Authorizer, Stage::Path], |check, path| check.path = Some(path))
}

fn group(args: &[Val]) -> Outcome {
    step(args, [Stage::Authorizer, Stage::Group], |check, group| check.group = group)
}

fn resource(args: &[Val]) -> Outcome {
    require(args, "resource")?;
    step(args, [Stage::Group, Stage::Resource], |check, resource| check.resource = resource)
}

fn narrow(args: &[Val], set: fn(&mut AccessCheck, Text)) -> Outcome {
    step(args, [Stage::Resource; 2], set)
}

pub fn check(authorizer: Option<&dyn Authorizer>, args: &[Val]) -> Outcome {
    let (check, verb) = open(args, &[Stage::Path, Stage::Resource])?;
    let authorizer = authorizer.ok_or_else(|| Fail::unknown("podfate cannot tell what the authorizer would say"))?;
    Ok(Opaque::Decision(authorizer.decide(&AccessCheck { verb, ..*check }).map_err(Fail::unknown)?).into())
}

fn decision(value: &Val) -> Outcome<&Decision> {
    if let Some(Opaque::Decision(decision)) = value.as_opaque() { Ok(decision) } else { Err(Fail::NoOverload) }
}
