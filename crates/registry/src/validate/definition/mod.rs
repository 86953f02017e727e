//! CustomResourceDefinitions (`ValidateCustomResourceDefinition`,
//! k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go).
//!
//! A schema's defaults and CEL rules are checked in `podfate-crd`.

mod keywords;
mod structural;

use std::collections::HashSet;

use podfate_data::{Pointer, ServerVersion, Value, go};

use super::webhook;
use crate::error::Tightening;
use crate::field::{Field, Report};
use crate::names::Syntax;
use crate::walk;

const APPROVAL: &str = "api-approved.kubernetes.io";
const COLUMN_TYPES: [&str; 5] = ["boolean", "date", "integer", "number", "string"];
const COLUMN_FORMATS: [&str; 8] = ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];

/// The schema of one or of all versions.
pub struct SchemaAt {
    /// Its `openAPIV3Schema`.
    pub schema: Value,
    /// Its path in the API server's messages.
    pub shown: String,
    /// Its place in the definition.
    pub place: Pointer,
}

/// The schemas of a definition that are structural. The API server checks the defaults and rules of no other.
pub fn structural_schemas(definition: &Value, release: &ServerVersion) -> Vec<SchemaAt> {
    let (report, mut found) = (Report::new(release), Vec::new());
    each_distinct(&report.root(definition).at("spec"), "schema", "validation", |holder, _| {
        let (schema, errors) = (holder.at("openAPIV3Schema"), holder.error_count());
        if keywords::are_all_supported(&schema) {
            structural::root(&schema);
            let at = SchemaAt { schema: schema.value.clone(), shown: schema.to_string(), place: schema.pointer() };
            found.extend((holder.error_count() == errors).then_some(at));
        }
    });
    found
}

/// Applies a rule to the field `name` of each version, which it gets too. What all versions have alike is moved to
/// the field `shared` of the spec, and is validated once (`Convert_v1_CustomResourceDefinitionSpec_To_apiextensions`).
fn each_distinct(spec: &Field, name: &str, shared: &str, mut rule: impl FnMut(&Field, &[Value])) {
    let (versions, moved) = (spec.at("versions"), spec.at(shared));
    let all = versions.items();
    let are_alike = all.iter().all(|version| version[name] == versions[0][name]);
    for version in versions.each().take(if are_alike { 1 } else { all.len() }) {
        match version.given(name) {
            Some(field) if are_alike => rule(&field.shown_at(&moved), all),
            Some(field) => rule(&field, std::slice::from_ref(version.value)),
            None => {}
        }
    }
}

pub fn definition(definition: &Field, old: Option<&Value>) {
    let spec = definition.at("spec");
    let expected = format!("{}.{}", spec["names"]["plural"].str(), spec["group"].str());
    let is_misnamed = old.is_none() && !definition.name().is_empty() && definition.name() != expected;
    definition.down("metadata.name").invalid_if(is_misnamed, r#"must be spec.names.plural+"."+spec.group"#);
    let group = spec.at("group");
    if group.needed() && group.is_in_one(Syntax::DnsSubdomain) {
        group.invalid_if(!group.str().contains('.'), "should be a domain with at least one dot");
    }
    spec.at("scope").needs_one_of(&["Cluster", "Namespaced"]);
    names(&spec.at("names"));
    versions(&spec);
    each_distinct(&spec, "schema", "validation", |holder, versions| {
        let has_status = versions.iter().any(|version| version["subresources"].has("status"));
        holder.with("openAPIV3Schema", |schema| keywords::root(schema, has_status));
    });
    each_distinct(&spec, "subresources", "subresources", |subresources, _| subresources.with("scale", scale));
    each_distinct(&spec, "additionalPrinterColumns", "additionalPrinterColumns", |columns, _| {
        columns.each().for_each(|one| column(&one));
    });
    each_distinct(&spec, "selectableFields", "selectableFields", |fields, versions| {
        versions.first().inspect(|version| selectable(fields, &version["schema"]["openAPIV3Schema"]));
    });
    conversion(&spec.at("conversion"));
    unknown_fields(&spec, old);
    stored_versions(&definition.down("status.storedVersions"), &spec["versions"]);
    approval(definition, old);
}

fn names(names: &Field) {
    names.needs(&["plural", "singular", "kind", "listKind"]);
    for name in ["plural", "singular"].map(|name| names.at(name)).iter().filter(|name| !name.is_empty()) {
        name.is_in_one(Syntax::Dns1035Label);
    }
    for kind in ["kind", "listKind"].map(|name| names.at(name)).iter().filter(|kind| !kind.is_empty()) {
        let faults = Syntax::Dns1035Label.faults(&kind.str().to_lowercase(), kind.release()).join(",");
        kind.invalid_if(!faults.is_empty(), format_args!("may have mixed case, but should otherwise match: {faults}"));
    }
    for list in ["shortNames", "categories"] {
        names.for_each(list, |name| _ = name.is_in_one(Syntax::Dns1035Label));
    }
    let is_same = !names["kind"].is_empty() && names["kind"] == names["listKind"];
    names.at("listKind").invalid_if(is_same, "kind and listKind may not be the same");
}

fn versions(spec: &Field) {
    let (versions, mut names) = (spec.at("versions"), HashSet::new());
    for version in versions.each() {
        let name = version.at("name");
        name.is_in_one(Syntax::Dns1035Label);
        if names.is_empty() && !name.is_empty() {
            name.shown_alone("spec.version").is_in_one(Syntax::Dns1035Label);
        }
        names.insert(name.text());
        let schema = version.down("schema.openAPIV3Schema");
        schema.tightened(Tightening::DefinitionSchema, || schema.needed_once_with("schemas are required"));
        version.with("deprecationWarning", |text| deprecation_warning(text, version["deprecated"].is_true()));
    }
    let listed: Value = versions.items().iter().map(|version| version["name"].clone()).collect();
    if names.len() < versions.items().len() {
        versions.invalid_as(&listed, "must contain unique version names");
    }
    if versions.items().iter().filter(|version| version["storage"].is_true()).count() != 1 {
        versions.invalid_as(&listed, "must have exactly one version marked as storage version");
    }
}

fn deprecation_warning(text: &Field, is_deprecated: bool) {
    if !is_deprecated {
        return text.invalid("can only be set for deprecated versions");
    }
    text.invalid_if(text.str().len() > 256, "must be <= 256 characters long");
    text.invalid_if(text.is_empty(), "must not be an empty string");
    if let Some(index) = text.str().find(|character| !go::is_printable(character)) {
        text.invalid(format_args!(
            "must only contain printable UTF-8 characters; non-printable character found at index {index}"
        ));
    }
}

fn json_path(path: &Field) -> bool {
    let is_simple = path.str().starts_with('.');
    path.invalid_if(!is_simple, "must be a simple json path starting with .");
    is_simple
}

fn scale(scale: &Field) {
    for (name, top) in [("specReplicasPath", ".spec"), ("statusReplicasPath", ".status")] {
        let path = scale.at(name);
        if path.needed() && json_path(&path) && !path.str().starts_with(&format!("{top}.")) {
            path.invalid(format_args!("should be a json path under {top}"));
        }
    }
    let path = scale.at("labelSelectorPath");
    if !path.is_empty() && json_path(&path) && ![".spec.", ".status."].iter().any(|top| path.str().starts_with(top)) {
        path.invalid("should be a json path under either .spec or .status");
    }
}

fn column(column: &Field) {
    column.needs(&["name"]);
    let (kind, format) = (column.at("type"), column.at("format"));
    let detail = format!("must be one of {}", COLUMN_TYPES.join(","));
    kind.invalid_if(kind.needed_or(&detail) && !COLUMN_TYPES.contains(&kind.str()), &detail);
    let detail = format!("must be one of {}", COLUMN_FORMATS.join(","));
    format.invalid_if(!format.is_empty() && !COLUMN_FORMATS.contains(&format.str()), detail);
    let path = column.at("jsonPath").shown_as("JSONPath");
    if path.needed() {
        json_path(&path);
    }
}

fn selectable(fields: &Field, schema: &Value) {
    let mut seen = HashSet::new();
    for field in fields.each().filter(|field| field.at("jsonPath").needed()) {
        let path = field.at("jsonPath");
        match keywords::schema_at(schema, path.str(), false) {
            Err(fault) => path.invalid(format_args!("is an invalid path: {fault}")),
            Ok(found) => {
                let is_metadata = path.str().split('.').nth(1) == Some("metadata");
                path.invalid_if(is_metadata, "must not point to fields in metadata");
                path.invalid_if(
                    !matches!(found["type"].str(), "string" | "boolean" | "integer"),
                    "must point to a field of type string, boolean or integer. Enum string fields and strings with formats are allowed.",
                );
                path.unique(&mut seen);
            }
        }
    }
    if seen.len() > 8 {
        fields.at_most_items(8);
    }
}

fn conversion(conversion: &Field) {
    conversion.at("strategy").needs_one_of(&["None", "Webhook"]);
    let config = conversion.down("webhook.clientConfig").shown_as("webhookClientConfig");
    let versions = conversion.down("webhook.conversionReviewVersions").shown_as("conversionReviewVersions");
    if conversion["strategy"] != "Webhook" {
        let detail = "should not be set when strategy is not set to Webhook";
        config.unwanted(detail);
        return versions.forbidden_if(!versions.is_empty(), detail);
    }
    if config.needed_or("required when strategy is set to Webhook") {
        webhook::client_config(&config);
    }
    versions.needed();
    webhook::review_versions(&versions);
}

fn unknown_fields(spec: &Field, old: Option<&Value>) {
    let preserves = spec.at("preserveUnknownFields");
    if !preserves.is_true() {
        return;
    }
    preserves.invalid_if(
        !old.is_some_and(|old| old["spec"]["preserveUnknownFields"].is_true()),
        format_args!(
            "cannot set to true, set {} to true in spec.versions[*].schema instead",
            spec.reworded(25, "x-preserve-unknown-fields", keywords::PRESERVES)
        ),
    );
    let has_default = |schema: &Value| keywords::any(schema, &|inner| inner.has("default"));
    let has_defaults = walk::any(spec, "versions.*.schema.openAPIV3Schema", &has_default);
    preserves.invalid_if(has_defaults, "must be false in order to use defaults in the schema");
    let strategy = spec.down("conversion.strategy");
    strategy.invalid_if(strategy.str() != "None", "must be None if spec.preserveUnknownFields is true");
}

fn stored_versions(stored: &Field, versions: &Value) {
    if stored.is_empty() {
        return stored.invalid_structure("must have at least one stored version");
    }
    let mut left: Vec<_> = stored.each().collect();
    for version in versions.items() {
        let (name, count) = (version["name"].str(), left.len());
        left.retain(|one| one.str() != name);
        if version["storage"].is_true() && left.len() == count {
            stored.invalid_structure(format_args!("must have the storage version {name}"));
        }
    }
    for version in left {
        let name = version.str();
        let why = format!(
            "missing from spec.versions; {name} was previously a storage version, and must remain in spec.versions \
             until a storage migration ensures no data remains persisted in {name} and removes {name} from \
             status.storedVersions"
        );
        version.invalid(version.reworded(33, "must appear in spec.versions", &why));
    }
}

/// Kubernetes' own API groups need the address of a review (`validateAPIApproval`).
fn approval(definition: &Field, old: Option<&Value>) {
    const SEE: &str = "see https://github.com/kubernetes/enhancements/pull/1111";
    let group = format!(".{}", definition["spec"]["group"].str());
    let annotations = definition.down("metadata.annotations");
    let note = annotations.key(APPROVAL);
    let is_url = note.str().split_once("://").is_some_and(|(scheme, rest)| !scheme.is_empty() && !rest.is_empty());
    let is_as_before = old.is_some_and(|old| old.annotations()[APPROVAL].str() == note.str());
    let is_protected = group.ends_with(".k8s.io") || group.ends_with(".kubernetes.io");
    if !is_protected || is_as_before || is_url || note.str().starts_with("unapproved") {
        return;
    }
    let opening = format!("protected groups must have approval annotation \"{APPROVAL}\"");
    if note.needed_or(format_args!("{opening}, {SEE}")) {
        note.invalid(format_args!("{opening} with either a URL or a reason starting with \"unapproved\", {SEE}"));
    }
}
