//! MutatingWebhookConfigurations and ValidatingWebhookConfigurations.

use std::collections::HashSet;

use podfate_data::{ServerVersion, Value};

use super::ADMISSION;
use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::{Metadata, Strategy};
use crate::validate::webhook::{self, FAILURE_POLICIES, REINVOCATION_POLICIES};
use crate::{gates, walk};

pub const VALIDATING: Strategy = Strategy {
    metadata: Metadata::Generic,
    defaults,
    prepare,
    generation: &["webhooks"],
    validate: Some(validate),
    ..Strategy::cluster(ADMISSION, "ValidatingWebhookConfiguration")
};
pub const MUTATING: Strategy = Strategy {
    kind: "MutatingWebhookConfiguration",
    defaults: |configuration, release| {
        defaults(configuration, release);
        walk::change(configuration, "webhooks.*", &mut |hook| hook.set_default("reinvocationPolicy", "Never"));
    },
    ..VALIDATING
};

/// `SetDefaults_ValidatingWebhook`, pkg/apis/admissionregistration/v1/defaults.go.
fn defaults(configuration: &mut Value, _: &ServerVersion) {
    for hook in configuration.items_of_mut("webhooks") {
        hook.set_default("failurePolicy", "Fail");
        hook.set_default("timeoutSeconds", 10);
        webhook::match_defaults(hook, &["rules.*"]);
        walk::change(hook, "clientConfig.service", &mut |service| service.set_default("port", 443));
    }
}

fn prepare(configuration: &mut Value, old: Option<&Value>, release: &ServerVersion) -> Vec<String> {
    const CONDITIONS: &str = "webhooks.*.matchConditions";
    if !release.enabled(gates::ADMISSION_WEBHOOK_MATCH_CONDITIONS)
        && !old.is_some_and(|old| walk::exists(old, CONDITIONS))
    {
        walk::remove(configuration, CONDITIONS);
    }
    Vec::new()
}

/// `ValidateValidatingWebhookConfiguration`, pkg/apis/admissionregistration/validation/validation.go.
fn validate(configuration: &Field, _: Option<&Value>) {
    let mut names = HashSet::new();
    configuration.for_each("webhooks", |hook| {
        let name = hook.at("name");
        if name.needed() {
            let is_short = name.is_in_one(Syntax::DnsSubdomain) && name.str().split('.').count() < 3;
            name.invalid_if(is_short, "should be a domain with at least three segments separated by dots");
            name.tightened(Tightening::WebhookNames, || name.unique(&mut names));
        }
        hook.for_each("rules", webhook::rule);
        hook.at("failurePolicy").one_of(FAILURE_POLICIES);
        let effects = hook.at("sideEffects");
        if effects.is_null() {
            effects.required("must specify one of None, NoneOnDryRun");
        }
        effects.tightened(Tightening::SideEffects, || effects.one_of(&["None", "NoneOnDryRun"]));
        hook.at("timeoutSeconds").within_or(1..=30, "the timeout value must be between 1 and 30 seconds");
        webhook::selectors(hook);
        hook.at("reinvocationPolicy").one_of(REINVOCATION_POLICIES);
        webhook::client_config(&hook.at("clientConfig"));
        webhook::match_conditions(&hook.at("matchConditions"));
        let versions = hook.at("admissionReviewVersions");
        versions.needed_or("must specify one of v1, v1beta1");
        webhook::review_versions(&versions);
    });
}
