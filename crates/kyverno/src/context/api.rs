//! Answers an `apiCall` that reads the cluster's objects.

use podfate_data::{Selector, Value, map};

use crate::halt::{Evaluated, Halt};
use crate::request::Surroundings;

/// The parts of a `urlPath` that names objects. Those that it lacks are empty.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ApiPath<'a> {
    /// The API group.
    pub group: &'a str,
    /// The API version.
    pub version: &'a str,
    /// The namespace.
    pub namespace: &'a str,
    /// The resource, such as `deployments`.
    pub plural: &'a str,
    /// The object's name.
    pub name: &'a str,
    /// What follows the `?`.
    pub parameters: &'a str,
}

impl<'a> ApiPath<'a> {
    /// Splits `url`, unless it names something else, such as a subresource.
    pub fn parse(url: &'a str) -> Option<ApiPath<'a>> {
        let (path, parameters) = url.split_once('?').unwrap_or((url, ""));
        let steps: Vec<_> = path.split('/').filter(|step| !step.is_empty()).collect();
        let (group, version, rest) = match steps.as_slice() {
            ["api", version, rest @ ..] => ("", *version, rest),
            ["apis", group, version, rest @ ..] => (*group, *version, rest),
            _ => return None,
        };
        let (namespace, plural, name) = match *rest {
            [plural] => ("", plural, ""),
            [plural, name] => ("", plural, name),
            ["namespaces", namespace, plural] => (namespace, plural, ""),
            ["namespaces", namespace, plural, name] => (namespace, plural, name),
            _ => return None,
        };
        Some(ApiPath { group, version, namespace, plural, name, parameters })
    }
}

/// What the API server answers to a GET of `url`.
pub(super) fn get(url: &str, surroundings: &dyn Surroundings) -> Evaluated<Value> {
    let unknown = |what: &str| Halt::Unknown(format!("it calls {url}, {what}"));
    let path = ApiPath::parse(url).ok_or_else(|| unknown("which names no objects"))?;
    let resource = surroundings.resource(path.group, path.plural).ok_or_else(|| unknown("whose kind is not known"))?;
    let mut objects =
        surroundings.objects(&resource.gvk.group_kind(), path.namespace, path.name).map_err(Halt::Unknown)?;
    let version = if path.group.is_empty() { path.version.into() } else { format!("{}/{}", path.group, path.version) };
    if objects.iter().any(|object| object["apiVersion"] != version.as_str()) {
        return Err(unknown("to whose version podfate cannot convert the objects"));
    }
    if !path.name.is_empty() {
        let missing = || {
            let why = "the server could not find the requested resource";
            Halt::Error(format!("failed to GET resource with raw url: {url}: {why}"))
        };
        return objects.pop().ok_or_else(missing);
    }
    for parameter in path.parameters.split('&').filter(|parameter| !parameter.is_empty()) {
        let unsupported = || unknown("whose parameters podfate does not follow");
        let (name, value) = parameter.split_once('=').ok_or_else(unsupported)?;
        let selector: Selector = value.parse().map_err(|_| unsupported())?;
        match name {
            "labelSelector" => objects.retain(|object| selector.matches(object.labels())),
            "fieldSelector" => objects.retain(|object| selects_fields(&selector, object)),
            _ => return Err(unsupported()),
        }
    }
    let kind = format!("{}List", resource.gvk.kind);
    Ok(map! { "apiVersion" => version, "items" => objects, "kind" => kind, "metadata" => map! {} })
}

fn selects_fields(selector: &Selector, object: &Value) -> bool {
    selector.0.iter().all(|requirement| {
        let field = requirement.key.split('.').fold(object, |holder, step| &holder[step]);
        let printed = if field.is_null() || field.as_str().is_some() { field.str().into() } else { field.to_string() };
        requirement.accepts(Some(&printed))
    })
}
