//! Knative's webhooks (pkg/apis/serving/v1). The rules that they share with kube-apiserver, such as those of a volume's
//! items, are left to the Deployment's request.

mod annotations;
mod defaults;
mod pod;

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::redaction;
use podfate_data::go::Quoted;
use podfate_data::{Pointer, Value};
use podfate_registry::names::Syntax;

use self::annotations::Annotations;
pub(super) use self::defaults::set_defaults;
use super::features::Features;
use super::{GROUP, SERVICE_LABEL};
use crate::config_maps::{self, Followed};
use crate::operators::checked::Checked;
use crate::operators::lists::{each, repeats};
use crate::operators::overlay::only;
use crate::operators::{Hook, Review, Wording};

const KINDS: &[(&str, &str)] = &[(GROUP, "Configuration"), (GROUP, "Revision"), (GROUP, "Route"), (GROUP, "Service")];

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("webhook.serving.knative.dev", "", KINDS, |review, service| {
        set_defaults(review.cluster, service).unwrap_or_else(|finding| review.add(*finding));
    }),
    Hook::validating("validation.webhook.serving.knative.dev", "", KINDS, Wording::Knative, |review, service| {
        validate(review, service).unwrap_or_else(|finding| review.add(*finding));
    }),
];

const MISSING: &str = "missing field(s)";
const HANDLERS: [&str; 4] = ["exec", "grpc", "httpGet", "tcpSocket"];
/// The volumes that need not be mounted read-only.
const WRITABLE: [&str; 3] = ["emptyDir", "ephemeral", "persistentVolumeClaim"];

/// A revision's spec needs no row, since each field that Knative does not let in is refused.
const CHECKED: Checked = Checked {
    product: "Knative",
    structures: &[
        ("Service", "template:Template traffic:Target"),
        ("Configuration", "template:Template"),
        ("Route", "traffic:Target"),
        ("Template", "metadata spec"),
        ("Target", "configurationName latestRevision percent revisionName tag url"),
    ],
    older: &[],
};

fn validate(review: &mut Review, given: &Value) -> Followed<()> {
    let (kind, mut object) = (given["kind"].str(), given.clone());
    set_defaults(review.cluster, &mut object)?;
    label(review, "metadata.name", object.name());
    let annotations = &mut Annotations { review, at: "metadata", given: object.annotations() };
    if kind == "Revision" {
        annotations.of_autoscaler()?;
        owned_by(review, &object, ("serving.knative.dev/configuration", "Configuration"));
        return revision(review, "spec", &object["spec"]).and_then(|()| unchanged(review, &object));
    }
    annotations.of_owner(kind != "Configuration");
    same_creator(review, &object);
    CHECKED.confine(review, &object, kind);
    if kind != "Service" {
        owned_by(review, &object, (SERVICE_LABEL, "Service"));
    }
    if kind != "Configuration" {
        traffic(review, &object["spec"], kind == "Route");
    }
    if kind == "Route" {
        return Ok(());
    }
    let template = &object["spec"]["template"];
    let (name, field, prefix) = (template.name(), "spec.template.metadata.name", format!("{}-", object.name()));
    label(review, field, name);
    if !name.is_empty() && !name.starts_with(&prefix) {
        review.reject(field, format!("invalid value: {} must have prefix {}", Quoted(name), Quoted(&prefix)));
    }
    let annotations = &mut Annotations { review, at: "spec.template.metadata", given: template.annotations() };
    annotations.of_template();
    annotations.of_autoscaler()?;
    revision(review, "spec.template.spec", &template["spec"])?;
    unchanged(review, &object)
}

fn label(review: &mut Review, field: &str, name: &str) {
    let faults = Syntax::Dns1035Label.faults(name, review.cluster.release()).join(" ");
    if !name.is_empty() && !faults.is_empty() {
        review.reject(field, format!("not a DNS 1035 label: [{faults}]"));
    }
}

/// An object with the label `key` must belong to the one that it names.
fn owned_by(review: &mut Review, object: &Value, (key, kind): (&str, &str)) {
    let Some(name) = object.labels().get(key) else { return };
    if !object["metadata"]["ownerReferences"]
        .items()
        .iter()
        .any(|owner| owner["kind"] == kind && owner["name"] == *name)
    {
        review.refuse("metadata.labels", format!("{MISSING}: metadata.labels.{key}"));
    }
}

/// `ValidateCreatorAndModifier`, knative.dev/pkg/apis. An apply that states no creator keeps the stored one.
fn same_creator(review: &mut Review, object: &Value) {
    const KEY: &str = "serving.knative.dev/creator";
    let is_checked = object["kind"] == "Service" || object["metadata"]["ownerReferences"].is_empty();
    let former = review.old.and_then(|old| old.annotations().get(KEY)).filter(|it| !redaction::is_marker(it));
    if is_checked && former.zip(object.annotations().get(KEY)).is_some_and(|(former, new)| former != new) {
        let path = Pointer::new("/metadata/annotations").key(KEY);
        review.reject(&format!("metadata.annotations.{KEY}"), "annotation value is immutable").at(path);
    }
}

/// A Revision never changes, so neither may a template that keeps its name (`VerifyNameChange`).
fn unchanged(review: &mut Review, object: &Value) -> Followed<()> {
    let Some(mut old) = review.old.map(|old| redaction::filled(old, object)) else { return Ok(()) };
    set_defaults(review.cluster, &mut old)?;
    let (new, former) = (&object["spec"]["template"], &old["spec"]["template"]);
    if object["kind"] == "Revision" && differs(&object["spec"], &old["spec"]) {
        review.reject("spec", "Immutable fields changed (-old +new)");
    }
    let tags = |template: &Value| only(&template["metadata"], &["annotations", "labels"]);
    if !new.name().is_empty()
        && new.name() == former.name()
        && (differs(&new["spec"], &former["spec"]) || differs(&tags(new), &tags(former)))
    {
        review.reject("spec.template.metadata.name", "Saw the following changes without a name change (-old +new)");
    }
    Ok(())
}

/// Whether two parts differ by more than the zeros that Go writes, such as a probe's `port: 0`.
fn differs(one: &Value, other: &Value) -> bool {
    fn without_zeros(value: &Value) -> Value {
        match value {
            Value::List(items) => items.iter().map(without_zeros).collect(),
            Value::Map(_) => {
                let kept = value.entries().iter().filter(|(key, inner)| key != "port" || inner.as_int() != Some(0));
                kept.map(|(key, inner)| (key.clone(), without_zeros(inner))).collect::<podfate_data::Map>().into()
            }
            _ => value.clone(),
        }
    }
    first_difference(&without_zeros(one), &without_zeros(other)).is_some()
}

fn traffic(review: &mut Review, spec: &Value, is_route: bool) {
    let targets = each("spec", spec, "traffic");
    let sum = targets.iter().map(|(_, target)| target["percent"].int()).fold(0, i64::saturating_add);
    if sum != 100 && (is_route || !targets.is_empty()) {
        review.reject("spec.traffic", format!("Traffic targets sum to {sum}, want 100"));
    }
    for (at, target) in repeats(targets.clone(), "tag") {
        review.reject(&format!("{at}.tag"), format!("Multiple definitions for {}", target["tag"]));
    }
    for (at, target) in targets {
        let [revision, configuration] = ["revisionName", "configurationName"].map(|field| target[field].str());
        let percent = target["percent"].int();
        label(review, &format!("{at}.tag"), target["tag"].str());
        if !(0..=100).contains(&percent) {
            review.reject(&format!("{at}.percent"), format!("expected 0 <= {percent} <= 100"));
        }
        if let Some(is_latest) =
            target["latestRevision"].as_bool().filter(|is_latest| *is_latest != revision.is_empty())
        {
            let message = format!("may not set revisionName {} when latestRevision is {is_latest}", Quoted(revision));
            review.reject(&format!("{at}.latestRevision"), message);
        }
        if is_route && revision.is_empty() == configuration.is_empty() {
            review.reject(
                &at,
                format!("expected exactly one, got {}", if revision.is_empty() { "neither" } else { "both" }),
            );
        }
        for (field, name) in
            [("configurationName", configuration), ("revisionName", revision), ("url", target["url"].str())]
        {
            if name.is_empty() {
                continue;
            } else if field == "url" || field == "configurationName" && !is_route {
                review.reject(&format!("{at}.{field}"), "must not set the field(s)");
            } else if !Syntax::QualifiedName.accepts(name) {
                review.reject(&format!("{at}.{field}"), format!("invalid key name {}", Quoted(name)));
            }
        }
    }
}

fn revision(review: &mut Review, at: &str, spec: &Value) -> Followed<()> {
    let settings = config_maps::KNATIVE_DEFAULTS.read(review.cluster)?;
    let needs_limit = settings.text("allow-container-concurrency-zero")?.eq_ignore_ascii_case("false");
    let bounds = [
        ("timeoutSeconds", 0, "max-revision-timeout-seconds", 600),
        ("containerConcurrency", i64::from(needs_limit), "container-concurrency-max-limit", 1000),
    ];
    for (name, least, key, usual) in bounds {
        let (given, most, field) =
            (spec[name].int(), settings.text(key)?.parse().unwrap_or(usual), format!("{at}.{name}"));
        if given > most && !settings.is_given() {
            review.depends_on(&field, "Knative", format!("{key} in its ConfigMap config-defaults"));
        } else if !(least..=most).contains(&given) {
            review.reject(&field, format!("expected {least} <= {given} <= {most}"));
        }
    }
    pod::Check { features: Features::of(review.cluster)?, review, at, spec }.pod()
}
