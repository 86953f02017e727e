//! What Kyverno reads beside its policies, so that it is fetched from a cluster and kept in a snapshot.

use podfate_data::{Gvk, Resource, Value};
use podfate_kyverno::{ApiPath, wildcard_matches};

use super::GROUP;
use super::cel_policies::CelPolicy;
use super::cel_policies::reads::reads;
use super::config::{FLAGS, STOCK_NAME, home_of, is_config};

/// Whether `object` is one of the policies that podfate evaluates.
pub fn is_policy(object: &Value) -> bool {
    matches!(object["kind"].str(), "ClusterPolicy" | "Policy") && Gvk::of(object).group == GROUP
        || CelPolicy::is_one(object)
}

/// Whether a container's `argument` is one of Kyverno's flags that verdicts rest on. None of them holds a secret.
pub fn is_flag(argument: &str) -> bool {
    let (name, value) = argument.split_once('=').unwrap_or((argument, ""));
    name.starts_with('-')
        && FLAGS.contains(&name.trim_start_matches('-'))
        && value.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '*'))
}

/// The namespace and the usual name of Kyverno's own ConfigMap, if `objects` show an installation.
pub fn own_config_map(objects: &[Value]) -> Option<(&str, &'static str)> {
    let configured = objects.iter().flat_map(|object| object["webhooks"].items()).find_map(home_of);
    configured.or_else(|| objects.iter().any(is_policy).then_some(STOCK_NAME)).map(|home| (home, STOCK_NAME))
}

/// The test of whether a verdict may rest on a ConfigMap's values, with the policies among `objects`.
pub fn config_maps(objects: &[Value]) -> impl Fn(&Value) -> bool + use<> {
    let home = own_config_map(objects).map(|(home, _)| home.to_owned());
    let mut named = Vec::new();
    for policy in objects.iter().filter(|object| is_policy(object)) {
        let maps = reads(policy).into_iter().filter(|read| read.plural == "configmaps");
        named.extend(maps.map(|read| [read.namespace, read.name].map(str::to_owned)));
        visit(&policy["spec"], &mut |part| {
            let url = any_for_variables(part["apiCall"]["urlPath"].str());
            let called =
                ApiPath::parse(&url).filter(|path| path.plural == "configmaps").map(|path| (path.namespace, path.name));
            let reference =
                if part["paramKind"]["kind"] == "ConfigMap" { &part["paramRef"] } else { &part["configMap"] };
            let referred = (!reference.is_null()).then(|| (reference["namespace"].str(), reference["name"].str()));
            named.extend(called.or(referred).map(|(namespace, name)| [namespace, name].map(any_for_variables)));
        });
    }
    move |map| {
        let fits = |pattern: &str, own: &str| pattern.is_empty() || wildcard_matches(pattern, own);
        home.as_deref() == Some(map.namespace()) && is_config(map)
            || named.iter().any(|[namespace, name]| fits(namespace, map.namespace()) && fits(name, map.name()))
    }
}

/// The kinds that `policy` looks up. Those of custom resources are found in `definitions`.
pub fn kinds(policy: &Value, definitions: &[&Value]) -> Vec<Gvk> {
    let called = reads(policy).into_iter().filter_map(|read| {
        let resource = resource_named(&Gvk::new(read.api_version, "").group, read.plural, definitions.iter().copied())?;
        Some(Gvk::new(read.api_version, &resource.gvk.kind))
    });
    let mut kinds: Vec<_> = called.collect();
    visit(&policy["spec"], &mut |part| {
        kinds.extend(part.get("paramKind").map(Gvk::of));
        for entry in part["context"].items() {
            kinds.extend(entry.has("configMap").then(|| Gvk::new("v1", "ConfigMap")));
            let url = any_for_variables(entry["apiCall"]["urlPath"].str());
            let called = ApiPath::parse(&url).filter(|_| entry["apiCall"]["method"] != "POST").and_then(|path| {
                Some(Gvk {
                    version: path.version.into(),
                    ..resource_named(path.group, path.plural, definitions.iter().copied())?.gvk
                })
            });
            kinds.extend(called);
        }
    });
    kinds
}

/// The built-in resource, or the one among `definitions`, that has this name in URLs.
pub(super) fn resource_named<'a>(
    group: &str,
    plural: &str,
    definitions: impl IntoIterator<Item = &'a Value>,
) -> Option<Resource> {
    let built_in = podfate_schema::served_resources().find(|own| own.gvk.group == group && own.plural == plural);
    built_in.or_else(|| {
        let mut specs = definitions.into_iter().map(|definition| &definition["spec"]);
        let spec = specs.find(|spec| spec["group"] == group && spec["names"]["plural"] == plural)?;
        let gvk = Gvk {
            group: group.into(),
            version: spec["versions"][0]["name"].text(),
            kind: spec["names"]["kind"].text(),
        };
        Some(Resource { gvk, plural: plural.into(), namespaced: spec["scope"] == "Namespaced" })
    })
}

/// Whether a policy or an exception may depend on the roles of the request's user.
pub fn names_roles(object: &Value) -> bool {
    ["roles", "clusterRoles"].iter().any(|word| object["spec"].mentions(word))
}

/// Visits the rules and their parts, but not their patterns and patches, which describe objects.
fn visit<'a>(part: &'a Value, visitor: &mut impl FnMut(&'a Value)) {
    visitor(part);
    let inner = ["validate", "mutate", "cel"].into_iter().filter_map(|field| part.get(field));
    let listed = ["rules", "context", "foreach"].into_iter().flat_map(|field| part[field].items());
    inner.chain(listed).for_each(|inner| visit(inner, visitor));
}

/// `text` with `*` for each variable.
fn any_for_variables(text: &str) -> String {
    let mut pieces = text.split("{{");
    let start = pieces.next().unwrap_or_default();
    [start]
        .into_iter()
        .chain(pieces.map(|piece| piece.rsplit_once("}}").map_or("", |(_, rest)| rest)))
        .collect::<Vec<_>>()
        .join("*")
}
