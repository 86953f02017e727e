//! Tekton's webhooks (pkg/apis/pipeline/v1).

mod fields;
mod params;
mod pipeline;
mod run;
mod task;

use std::collections::BTreeSet;
use std::fmt::Display;

use podfate_data::Value;
use podfate_data::go::Quoted;
use podfate_data::time::parse_duration;
use podfate_registry::names::Syntax;

use self::params::Declared;
pub(super) use self::params::{declared_type, type_of};
use super::GROUP;
use crate::config_maps::{ProductConfigMap, TEKTON_DEFAULTS, TEKTON_FEATURES};
use crate::operators::lists::each;
use crate::operators::overlay::respell_amounts;
use crate::operators::{Hook, Review, Wording};

const KINDS: &[(&str, &str)] = &[(GROUP, "Pipeline"), (GROUP, "PipelineRun"), (GROUP, "Task"), (GROUP, "TaskRun")];

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("webhook.pipeline.tekton.dev", "", KINDS, default),
    Hook::validating("validation.webhook.pipeline.tekton.dev", "", KINDS, Wording::Knative, validate),
];

const MISSING: &str = "missing field(s)";
const BOTH: &str = "expected exactly one, got both";

fn default(review: &mut Review, object: &mut Value) {
    respell_amounts(object);
    if object["kind"] != "TaskRun" {
        return;
    }
    let read = || {
        let defaults = TEKTON_DEFAULTS.read(review.cluster)?;
        Ok::<_, Box<_>>([
            defaults.text("default-service-account")?.to_owned(),
            defaults.text("default-managed-by-label-value")?.to_owned(),
        ])
    };
    match read() {
        Ok([account, manager]) => {
            let or = |given: String, usual: &str| if given.is_empty() { usual.to_owned() } else { given };
            object.entry("spec").set_default("serviceAccountName", or(account, "default"));
            object
                .entry("metadata")
                .entry("labels")
                .set_default("app.kubernetes.io/managed-by", or(manager, "tekton-pipelines"));
        }
        Err(finding) => review.add(*finding),
    }
}

fn validate(review: &mut Review, object: &Value) {
    let (spec, kind) = (&object["spec"], object["kind"].str());
    fields::CHECKED.confine(review, object, kind);
    let check = &mut Check { review, said: BTreeSet::new() };
    check.refuse_if(
        object.name().len() > 63,
        "metadata.name",
        "Invalid resource name: length must be no more than 63 characters",
    );
    match kind {
        "Task" => {
            check.task("spec", spec);
            check.task_uses("spec", spec, &Declared::of(spec));
        }
        "Pipeline" => {
            check.pipeline("spec", spec);
            check.whole_pipeline(spec);
        }
        "TaskRun" => check.task_run(object),
        _ => check.pipeline_run(object),
    }
}

/// One look at one object.
struct Check<'a, 'b> {
    review: &'a mut Review<'b>,
    /// An embedded task is held to some rules twice, and each fault is given once.
    said: BTreeSet<String>,
}

impl Check<'_, '_> {
    fn refuse(&mut self, field: &str, message: impl Display) {
        if self.said.insert(format!("{message}: {field}")) {
            self.review.reject(field, message);
        }
    }

    fn refuse_if(&mut self, is_broken: bool, field: &str, message: impl Display) {
        if is_broken {
            self.refuse(field, message);
        }
    }

    /// The setting `key`; empty if it is not set. `None`, with a gap, if it cannot be read.
    fn setting(&mut self, source: &'static ProductConfigMap, key: &str) -> Option<String> {
        let text = source.read(self.review.cluster).and_then(|settings| Ok(settings.text(key)?.to_lowercase()));
        text.map_err(|gap| {
            if self.said.insert(gap.message.to_string()) {
                self.review.add(*gap);
            }
        })
        .ok()
    }

    /// Refuses for the sake of a setting. Without its ConfigMap that is a gap, since an installation may change it.
    fn refuse_by(&mut self, (source, key): (&'static ProductConfigMap, &str), field: &str, message: impl Display) {
        if source.read(self.review.cluster).is_ok_and(|settings| settings.is_given()) {
            return self.refuse(field, message);
        }
        self.review.depends_on(field, "Tekton", format!("{key} in its ConfigMap {}, which was not given", source.name));
    }

    /// Refuses `field` unless the feature `flag` is on.
    fn needs_flag(&mut self, flag: &str, field: &str, feature: &str) {
        if self.setting(&TEKTON_FEATURES, flag).is_some_and(|value| !matches!(&*value, "1" | "t" | "true")) {
            let message = format!("feature flag {flag} should be set to true to use {feature}");
            self.refuse_by((&TEKTON_FEATURES, flag), field, message);
        }
    }

    /// Refuses `field` unless the API is at the `level` alpha or beta (`ValidateEnabledAPIFields`).
    fn needs_level(&mut self, level: &str, field: &str, feature: &str) {
        const KEY: &str = "enable-api-fields";
        let Some(given) = self.setting(&TEKTON_FEATURES, KEY) else { return };
        let given = if given.is_empty() { "beta" } else { given.as_str() };
        if given != level && given != "alpha" {
            let wanted = if level == "beta" { "\"alpha\" or \"beta\"" } else { "\"alpha\"" };
            let message = format!("{feature} requires \"{KEY}\" feature gate to be {wanted} but it is \"{given}\"");
            self.refuse_by((&TEKTON_FEATURES, KEY), field, message);
        }
    }

    /// The nanoseconds of a duration that is given and can be decoded.
    fn duration(&mut self, field: &str, value: &Value) -> Option<i64> {
        let nanos = parse_duration(value.str());
        if let Some(why) = nanos.as_ref().err().filter(|_| !value.is_null()) {
            self.refuse(field, format!("cannot decode incoming new object: time: {why} {value}"));
        }
        nanos.ok()
    }

    /// The embedded task or pipeline of `holder`, which must have that or a reference. `within` is its word in the
    /// setting that forbids embedding.
    fn embedded<'v>(&mut self, at: &str, holder: &'v Value, noun: &str, within: &str) -> Option<&'v Value> {
        let (embedded, reference) = (holder.get(&format!("{noun}Spec")), holder.get(&format!("{noun}Ref")));
        if embedded.is_some() == reference.is_some() {
            let got = if embedded.is_some() { "both" } else { "neither" };
            self.review.refuse(at, format!("expected exactly one, got {got}: {at}.{noun}Ref, {at}.{noun}Spec"));
        }
        if let Some(reference) = reference.filter(|it| within != "pipeline" || !pipeline::is_custom(it)) {
            self.reference(&format!("{at}.{noun}Ref"), reference);
        }
        let banned = embedded.and_then(|_| self.setting(&TEKTON_FEATURES, "disable-inline-spec")).unwrap_or_default();
        let is_banned = banned.split(',').any(|word| word.trim() == within);
        self.refuse_if(is_banned, &format!("{at}.{noun}Spec"), "must not set the field(s)");
        embedded
    }

    /// `validateRef`.
    fn reference(&mut self, at: &str, reference: &Value) {
        let (name, field, resolver) = (reference["name"].str(), format!("{at}.name"), format!("{at}.resolver"));
        let has_resolver = !reference["resolver"].is_empty()
            || name.is_empty()
                && self.setting(&TEKTON_DEFAULTS, "default-resolver-type").is_none_or(|it| !it.is_empty());
        let (has_params, is_url) = (!reference["params"].is_empty(), name.contains(":/"));
        if has_resolver {
            self.needs_level("beta", &resolver, "resolver");
        }
        if is_url {
            self.needs_flag("enable-concise-resolver-syntax", &field, "concise resolver syntax");
        }
        self.refuse_if(!has_resolver && (has_params || is_url), &resolver, MISSING);
        self.refuse_if(has_params && !name.is_empty(), &field, BOTH);
        self.unique(at, reference, "params");
        match name {
            "" => self.refuse_if(!has_resolver && !has_params, &field, MISSING),
            _ if is_url => {}
            _ if has_resolver => self.refuse(&field, "invalid value: invalid URI for request"),
            _ => {
                let faults = Syntax::QualifiedName.faults(name, self.review.cluster.release()).join(",");
                self.refuse_if(!faults.is_empty(), &field, format!("invalid value: {faults}"));
            }
        }
    }

    /// No two items of `list` may have names that differ only in case.
    fn unique(&mut self, at: &str, holder: &Value, list: &str) {
        let mut seen = BTreeSet::new();
        for (at, item) in each(at, holder, list) {
            self.refuse_if(!seen.insert(item["name"].str().to_lowercase()), &format!("{at}.name"), BOTH);
        }
    }

    /// The `when` of a step or of a pipeline's task.
    fn conditions(&mut self, at: &str, holder: &Value) {
        for (at, test) in each(at, holder, "when").into_iter().filter(|(_, test)| test["cel"].is_empty()) {
            let operator = test["operator"].str();
            if matches!(operator, "in" | "notin") {
                self.refuse_if(test["values"].is_empty(), &at, "invalid value: expecting non-empty values field");
            } else {
                let operator = Quoted(operator);
                self.refuse(
                    &at,
                    format!("invalid value: operator {operator} is not recognized. valid operators: in,notin"),
                );
            }
        }
    }

    /// The `onError` of a step or of a pipeline's task.
    fn on_error(&mut self, at: &str, holder: &Value) {
        let given = holder["onError"].str();
        let is_known = matches!(given, "" | "continue" | "stopAndFail") || given.starts_with("$(params");
        self.refuse_if(!is_known, &format!("{at}.onError"), format!("invalid value: {}", Quoted(given)));
    }
}
