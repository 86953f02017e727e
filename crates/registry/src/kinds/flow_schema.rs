//! FlowSchemas.

use podfate_data::Value;
use podfate_data::go::Quoted;

use super::FLOW_CONTROL;
use crate::defaults::fill;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy {
    defaults: |schema, _| fill(schema.entry("spec"), "matchingPrecedence", 1000),
    generation: &["spec"],
    validate: Some(validate),
    ..Strategy::cluster(FLOW_CONTROL, "FlowSchema")
};

const VERBS: &[&str] = &["create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch"];

/// `ValidateFlowSchemaSpec`, pkg/apis/flowcontrol/validation/validation.go.
fn validate(schema: &Field, _: Option<&Value>) {
    let spec = schema.at("spec");
    let precedence = spec.at("matchingPrecedence");
    precedence.within_or(1..=i64::MAX, "must be a positive value");
    precedence.within_or(i64::MIN..=10_000, "must not be greater than 10000");
    let is_usurper = precedence.int() == 1 && schema.name() != "exempt";
    precedence.invalid_if(is_usurper, "only the schema named 'exempt' may have matchingPrecedence 1");
    spec.with("distinguisherMethod", distinguisher);
    let level = spec.down("priorityLevelConfiguration.name");
    if level.needed_or("must reference a priority level") {
        level.is(Syntax::DnsSubdomain);
    }
    spec.for_each("rules", |rule| {
        rule.at("subjects").needed_or("subjects must contain at least one value");
        rule.for_each("subjects", subject);
        if !rule.has("resourceRules") && !rule.has("nonResourceRules") {
            rule.required("at least one of resourceRules and nonResourceRules has to be non-empty");
        }
        rule.for_each("resourceRules", resource_rule);
        rule.for_each("nonResourceRules", url_rule);
    });
}

fn distinguisher(method: &Field) {
    const METHODS: &[&str] = &["ByNamespace", "ByUser"];
    let kind = method.at("type");
    if !METHODS.contains(&kind.str()) {
        let name = Quoted(kind.str());
        let dump = format!("flowcontrol.FlowDistinguisherMethod{{Type:{name}}}");
        kind.unsupported_as(Some(kind.reworded(34, dump, format!(r#"{{"Type":{name}}}"#))), METHODS);
    }
}

fn subject(subject: &Field) {
    const KINDS: [(&str, &str); 3] = [("ServiceAccount", "serviceAccount"), ("User", "user"), ("Group", "group")];
    if !KINDS.iter().any(|(kind, _)| subject["kind"] == *kind) {
        return subject.at("kind").unsupported(&["Group", "ServiceAccount", "User"]);
    }
    for (kind, name) in KINDS {
        let field = subject.at(name);
        if subject["kind"] != kind {
            field.unwanted(format_args!("{name} is forbidden when subject kind is not '{kind}'"));
        } else if field.needed_or(format_args!("{name} is required when subject kind is '{kind}'")) {
            let (own, namespace) = (field.at("name"), field.at("namespace"));
            if own.needed() && kind == "ServiceAccount" && own.str() != "*" {
                own.is(Syntax::DnsSubdomain);
            }
            if kind == "ServiceAccount" && namespace.needed_or("must specify namespace for service account") {
                namespace.is(Syntax::DnsLabel);
            }
        }
    }
}

/// Returns whether the list has no wildcard, beside which nothing may stand.
fn is_explicit(list: &Field, plural: &str) -> bool {
    let has_wildcard = list.strs().any(|item| item == "*");
    if has_wildcard && list.items().len() > 1 {
        list.invalid_structure(format_args!("if '*' is present, must not specify other {plural}"));
    }
    !has_wildcard
}

fn verbs(verbs: &Field) {
    verbs.needed_or("verbs must contain at least one value");
    if is_explicit(verbs, "verbs") && !verbs.strs().all(|verb| VERBS.contains(&verb)) {
        let quoted: Vec<_> = verbs.items().iter().map(Value::to_string).collect();
        let printed = verbs.reworded(34, format!("[]string{{{}}}", quoted.join(", ")), verbs.value.to_string());
        verbs.unsupported_as(Some(printed), VERBS);
    }
}

fn resource_rule(rule: &Field) {
    verbs(&rule.at("verbs"));
    for (name, one, plural) in [("apiGroups", "api group", "api groups"), ("resources", "resource", "resources")] {
        rule.at(name).needed_or(format_args!("resource rules must supply at least one {one}"));
        is_explicit(&rule.at(name), plural);
    }
    let namespaces = rule.at("namespaces");
    if !rule["clusterScope"].is_true() {
        namespaces.needed_or("resource rules that are not cluster scoped must supply at least one namespace");
    }
    if !is_explicit(&namespaces, "namespaces") {
        return;
    }
    for namespace in namespaces.each() {
        for fault in Syntax::DnsLabel.faults(namespace.str(), namespace.release()) {
            namespace.invalid(format_args!("each member of this list must be '*' or a DNS-1123 label; {fault}"));
        }
    }
}

fn url_rule(rule: &Field) {
    verbs(&rule.at("verbs"));
    let urls = rule.at("nonResourceURLs");
    urls.needed_or("nonResourceURLs must contain at least one value");
    if !is_explicit(&urls, "non-resource URLs") {
        return;
    }
    for url in urls.each() {
        let path = url.str();
        let faults = [
            (path.is_empty(), "must not be empty"),
            (!path.starts_with('/'), "must start with slash"),
            (path.contains(' '), "must not contain white-space"),
            (path.contains("//"), "must not contain double slash"),
            (path.strip_suffix("/*").unwrap_or(path).contains('*'), "wildcard can only do suffix matching"),
        ];
        faults.iter().find(|(applies, _)| *applies).inspect(|(_, fault)| url.invalid(fault));
    }
}
