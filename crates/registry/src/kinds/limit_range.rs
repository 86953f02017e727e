//! LimitRanges.

use std::collections::{BTreeSet, HashSet};

use podfate_data::{Quantity, Value};

use crate::defaults::{inherit, round_amounts};
use crate::field::Field;
use crate::names::Syntax;
use crate::resource::{HUGE_PAGES, is_native};
use crate::strategy::Strategy;
use crate::validate::pod::resources;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    lost_if_empty: &["spec.limits"],
    defaults: |range, _| walk::change(range, "spec.limits.*", &mut item_defaults),
    validate: Some(validate),
    ..Strategy::namespaced("", "LimitRange")
};

const LISTS: [&str; 5] = ["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"];

/// `SetDefaults_LimitRangeItem`, pkg/apis/core/v1/defaults.go.
fn item_defaults(item: &mut Value) {
    if item["type"] == "Container" {
        for (heir, source) in [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")] {
            let amounts = item[source].clone();
            inherit(item, heir, &amounts);
        }
    }
    for key in LISTS {
        round_amounts(item, key);
    }
}

/// `ValidateLimitRange`, pkg/apis/core/validation/validation.go.
fn validate(range: &Field, _: Option<&Value>) {
    let mut kinds = HashSet::new();
    range.at("spec").for_each("limits", |limit| {
        let kind = limit.at("type");
        let is_known = kind.str().contains('/') || matches!(kind.str(), "Pod" | "Container" | "PersistentVolumeClaim");
        kind.invalid_if(
            kind.is(Syntax::QualifiedName) && !is_known,
            "must be a standard limit type or fully qualified",
        );
        kind.unique(&mut kinds);
        let mut heeded = limit.value.clone();
        for list in ["default", "defaultRequest"].into_iter().filter(|_| kind.str() == "Pod") {
            limit.at(list).unwanted("may not be specified when `type` is 'Pod'");
            heeded.remove(list);
        }
        item(&limit.holding(&heeded));
    });
}

fn item(item: &Field) {
    let mut names = BTreeSet::new();
    for list in LISTS {
        for (name, amount) in item.at(list).each_entry() {
            match item["type"].str() {
                "Pod" | "Container" => resources::container_name(&amount, name),
                _ => _ = resources::any_name(&amount, name),
            }
            names.insert(name.to_owned());
        }
    }
    if item["type"] == "PersistentVolumeClaim" && !item["min"].has("storage") && !item["max"].has("storage") {
        let detail = "either minimum or maximum storage value is required, but neither was provided";
        item.at("max").shown_as("limits").required(detail);
    }
    names.iter().for_each(|name| bounds(item, name));
}

fn bounds(item: &Field, name: &str) {
    let amount = |list: &str| Quantity::of(&item[list][name]);
    // The lesser and the greater list, their words, and the lists at which the error lies and from which it quotes.
    for (lesser, greater, words, blamed, quoted) in [
        ("min", "max", ["min", "max"], "min", "min"),
        ("min", "defaultRequest", ["min", "default request"], "defaultRequest", "defaultRequest"),
        ("defaultRequest", "max", ["default request", "max"], "defaultRequest", "defaultRequest"),
        ("defaultRequest", "default", ["default request", "default limit"], "defaultRequest", "defaultRequest"),
        ("min", "default", ["min", "default"], "default", "min"),
        ("default", "max", ["default", "max"], "default", "max"),
    ] {
        if let Some((low, high)) = amount(lesser).zip(amount(greater)).filter(|(low, high)| low > high) {
            let detail = format_args!("{} value {low} is greater than {} value {high}", words[0], words[1]);
            item.at(blamed).key(name).invalid_amount(&item[quoted][name], detail);
        }
    }
    let report = |list: &str, detail: String| item.at(list).key(name).invalid_amount(&item[list][name], detail);
    if let Some(ratio) = amount("maxLimitRequestRatio") {
        if ratio.millis() < 1000 {
            report("maxLimitRequestRatio", format!("ratio {ratio} is less than 1"));
        }
        let widest = amount("max").zip(amount("min")).map(|(max, min)| max.nanos() as f64 / min.nanos() as f64);
        if let Some(widest) = widest.filter(|widest| ratio.millis() as f64 / 1000.0 > *widest) {
            report("maxLimitRequestRatio", format!("ratio {ratio} is greater than max/min = {widest:.6}"));
        }
    }
    let is_exclusive = !is_native(name) || name.starts_with(HUGE_PAGES);
    let defaults = amount("default").zip(amount("defaultRequest"));
    if let Some((limit, request)) = defaults.filter(|(limit, request)| is_exclusive && limit != request) {
        report(
            "defaultRequest",
            format!("default value {limit} must equal to defaultRequest value {request} in {name}"),
        );
    }
}
