//! What webhooks and admission policies share (pkg/apis/admissionregistration/validation/validation.go, and
//! k8s.io/apiserver/pkg/util/webhook/validation.go). Their CEL is compiled in `podfate-admission`.

use std::collections::HashSet;

use podfate_data::go::Quoted;
use podfate_data::{Value, map};

use super::network::NO_PORT;
use super::selector;
use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::walk;

pub const FAILURE_POLICIES: &[&str] = &["Fail", "Ignore"];
pub const REINVOCATION_POLICIES: &[&str] = &["IfNeeded", "Never"];
pub const OPERATIONS: &[&str] = &["*", "CONNECT", "CREATE", "DELETE", "UPDATE"];
const URL_FORM: &str = "; desired format: https://host[/path]";

/// The defaults of a webhook, or of a policy's `matchConstraints`. `lists` are the routes to its rules.
pub fn match_defaults(holder: &mut Value, lists: &[&str]) {
    holder.set_default("matchPolicy", "Equivalent");
    holder.set_default("namespaceSelector", map! {});
    holder.set_default("objectSelector", map! {});
    for route in lists {
        walk::change(holder, route, &mut |rule| rule.set_default("scope", "*"));
    }
}

pub fn selectors(holder: &Field) {
    holder.at("matchPolicy").one_of(&["Equivalent", "Exact"]);
    holder.with("namespaceSelector", selector::selector);
    holder.with("objectSelector", selector::selector);
}

pub fn rule(rule: &Field) {
    for (name, plural) in [("operations", "operations"), ("apiGroups", "API groups"), ("apiVersions", "API versions")] {
        let list = rule.at(name);
        if list.needed() && list.items().len() > 1 && list.strs().any(|item| item == "*") {
            list.invalid_structure(format_args!("if '*' is present, must not specify other {plural}"));
        }
    }
    rule.for_each("operations", |operation| operation.among(OPERATIONS));
    rule.for_each("apiVersions", |version| _ = version.needed());
    resources(&rule.at("resources"));
    rule.at("scope").one_of(&["*", "Cluster", "Namespaced"]);
}

/// A wildcard may not overlap an entry that follows it.
fn resources(list: &Field) {
    list.needed();
    let mut earlier = HashSet::new();
    for entry in list.each().filter(|entry| entry.needed()) {
        let Some((resource, subresource)) = entry.str().split_once('/') else { continue };
        for wider in [format!("{resource}/*"), format!("*/{subresource}")] {
            let detail = format_args!("if '{wider}' is present, must not specify {}", entry.str());
            entry.invalid_if(earlier.contains(&wider), detail);
        }
        earlier.insert(entry.str().to_owned());
    }
    let has = |wanted: &str| list.strs().any(|entry| entry == wanted);
    if has("*/*") && list.items().len() > 1 {
        list.invalid_structure("if '*/*' is present, must not specify other resources");
    }
    // The API server looks only at the last entry without a subresource.
    if has("*") && list.strs().filter(|entry| !entry.is_empty() && !entry.contains('/')).last() != Some("*") {
        list.invalid_structure("if '*' is present, must not specify other resources without subresources");
    }
}

pub fn match_conditions(conditions: &Field) {
    conditions.at_most_items(64);
    let mut names = HashSet::new();
    for condition in conditions.each() {
        if condition["expression"].str().trim().is_empty() {
            condition.at("expression").required("");
        }
        let name = condition.at("name");
        if name.needed() {
            name.is(Syntax::QualifiedName);
            name.unique(&mut names);
        }
    }
}

/// The versions of AdmissionReview or ConversionReview that a webhook reads.
pub fn review_versions(versions: &Field) {
    let mut seen = HashSet::new();
    for version in versions.each() {
        if seen.insert(version.text()) {
            version.is(Syntax::Dns1035Label);
        } else {
            version.invalid("duplicate version");
        }
    }
    if !seen.is_empty() && !seen.contains("v1") && !seen.contains("v1beta1") {
        let detail = "must include at least one of v1, v1beta1";
        versions.tightened(Tightening::ReviewVersions, || versions.invalid_structure(detail));
    }
}

pub fn client_config(config: &Field) {
    match (config.given("url"), config.given("service")) {
        (Some(address), None) => url(&address),
        (None, Some(reference)) => service(&reference),
        _ => config.required("exactly one of url or service is required"),
    }
}

fn service(service: &Field) {
    // The API server names each of these two for the other.
    for (name, shown) in [("name", "namespace"), ("namespace", "name")] {
        service.at(name).shown_as(shown).needed_once_with(&format!("service {shown} is required"));
    }
    service.at("port").number_within(1..=65535, format_args!("port is not valid: {NO_PORT}"));
    let path = service.at("path");
    if matches!(path.str(), "" | "/") {
        return;
    }
    path.invalid_if(!path.str().starts_with('/'), "must start with a '/'");
    let steps = path.str().get(1..).unwrap_or_default();
    for (index, step) in steps.strip_suffix('/').unwrap_or(steps).split('/').enumerate() {
        if step.is_empty() {
            path.invalid(format_args!("segment[{index}] may not be empty"));
            continue;
        }
        for fault in Syntax::DnsSubdomain.faults(step, path.release()) {
            path.invalid(format_args!("segment[{index}]: {fault}"));
        }
    }
}

fn url(field: &Field) {
    let (rest, fragment) = field.str().split_once('#').unwrap_or((field.str(), ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let is_scheme = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    let (scheme, rest) = rest.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", rest));
    let authority = rest.strip_prefix("//").and_then(|rest| rest.split('/').next()).unwrap_or_default();
    let (user, host) = authority.rsplit_once('@').map_or((None, authority), |(user, host)| (Some(user), host));
    if let Some(fault) = unparsable(field.str(), scheme, host, rest) {
        let shown = Quoted(if user.is_some() { host } else { field.str() });
        return field.required(format_args!("url must be a valid URL: parse {shown}: {fault}{URL_FORM}"));
    }
    if !scheme.eq_ignore_ascii_case("https") {
        field.invalid_as(scheme.to_lowercase(), format_args!("'https' is the only allowed URL scheme{URL_FORM}"));
    }
    if host.is_empty() {
        field.invalid_as("", format_args!("host must be {}{URL_FORM}", field.reworded(27, "provided", "specified")));
    }
    // Unlike the API server, podfate does not repeat a password.
    if let Some(name) = user.and_then(|user| user.split(':').next()) {
        field.invalid_as(name, "user information is not permitted in the URL");
    }
    for (part, what) in [(fragment, "fragments"), (query, "query parameters")] {
        if !part.is_empty() {
            field.invalid_as(part, format_args!("{what} are not permitted in the URL"));
        }
    }
}

/// The error of Go's `url.Parse`. `rest` is what lies between the scheme and the query.
fn unparsable(whole: &str, scheme: &str, host: &str, rest: &str) -> Option<String> {
    if whole.bytes().any(|byte| byte.is_ascii_control()) {
        return Some("net/url: invalid control character in URL".into());
    }
    if whole.starts_with(':') {
        return Some("missing protocol scheme".into());
    }
    if scheme.is_empty() && rest.split('/').next().is_some_and(|first| first.contains(':')) {
        return Some("first path segment in URL cannot contain colon".into());
    }
    let after_brackets = host.rsplit(']').next().unwrap_or_default();
    if let Some((_, port)) = after_brackets.rsplit_once(':').filter(|(_, port)| !port.chars().all(char::is_numeric)) {
        return Some(format!("invalid port {} after host", Quoted(&format!(":{port}"))));
    }
    if let Some(character) = host.matches([' ', '\\', '^', '`', '{', '|', '}']).next() {
        return Some(format!("invalid character {} in host name", Quoted(character)));
    }
    let mut escapes = rest.match_indices('%').map(|(start, _)| rest[start..].chars().take(3).collect::<String>());
    let broken = escapes.find(|escape| escape.chars().filter(char::is_ascii_hexdigit).count() != 2)?;
    Some(format!("invalid URL escape {}", Quoted(&broken)))
}
