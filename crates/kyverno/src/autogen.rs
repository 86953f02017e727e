//! The rules that Kyverno derives from a rule for pods, for their controllers (pkg/autogen/v1).

use podfate_data::{Map, Value, map};

use crate::matching::KindSelector;

const ANNOTATION: &str = "pod-policies.kyverno.io/autogen-controllers";
/// The controllers whose pod template is `spec.template`.
const CONTROLLERS: [&str; 6] = ["DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"];
const LONGEST_NAME: usize = 63;

/// The policy's rules and then the generated ones, each with the position of the rule that the author wrote.
pub(crate) fn rules(policy: &Value) -> Vec<(usize, Value)> {
    let written = policy["spec"]["rules"].items();
    let is_own = |(_, rule): &(usize, &Value)| !rule["name"].str().starts_with("autogen-");
    let mut generated = Vec::new();
    if written.iter().all(allows_autogen) {
        for (index, rule) in written.iter().enumerate().filter(is_own).filter(|(_, rule)| is_for_pods(rule)) {
            let (cron_job, others): (Vec<_>, _) =
                controllers(policy, rule).into_iter().partition(|kind| *kind == "CronJob");
            let targets = [("autogen", others, "template"), ("autogen-cronjob", cron_job, "jobTemplate.spec.template")];
            let wanted = targets.iter().filter(|(_, kinds, _)| !kinds.is_empty());
            generated.extend(wanted.map(|(prefix, kinds, template)| (index, derive(rule, prefix, kinds, template))));
        }
    }
    let kept = written.iter().enumerate().filter(|rule| generated.is_empty() || is_own(rule));
    kept.map(|(index, rule)| (index, rule.clone())).collect::<Vec<_>>().into_iter().chain(generated).collect()
}

fn controllers<'a>(policy: &'a Value, rule: &Value) -> Vec<&'a str> {
    let all = || CONTROLLERS.into_iter().chain(["CronJob"]).collect();
    match policy.annotations()[ANNOTATION].as_str() {
        None => all(),
        // Validation looks for the request's kind in the list, and so never finds it in `all`.
        Some("all") if !rule.has("validate") => all(),
        Some(listed) => listed.split(',').filter(|kind| !matches!(*kind, "" | "all" | "none" | "Pod")).collect(),
    }
}

fn filters(block: &Value) -> impl Iterator<Item = &Value> {
    [block].into_iter().chain(block["any"].items()).chain(block["all"].items()).map(|filter| &filter["resources"])
}

fn names_pods(resources: &Value) -> bool {
    resources["kinds"].strs().any(|kind| KindSelector::new(kind).kind == "Pod")
}

/// One rule that a template could not stand for turns autogen off for the whole policy.
fn allows_autogen(rule: &Value) -> bool {
    let is_plain = |resources: &Value| {
        resources["name"].is_empty()
            && resources["names"].is_empty()
            && !resources.has("selector")
            && !resources.has("annotations")
            && (resources["kinds"].items().len() < 2 || !names_pods(resources))
    };
    let mut patches = [&rule["mutate"]].into_iter().chain(rule["mutate"]["foreach"].items());
    rule["generate"].is_empty()
        && patches.all(|patch| patch["patchesJson6902"].is_empty())
        && filters(&rule["match"]).chain(filters(&rule["exclude"])).all(is_plain)
}

fn is_for_pods(rule: &Value) -> bool {
    let excluded = || filters(&rule["exclude"]);
    filters(&rule["match"]).any(names_pods)
        && (excluded().all(|resources| resources["kinds"].is_empty()) || excluded().any(names_pods))
        && rule["mutate"]["targets"].is_empty()
}

/// `rule` for `kinds`, whose pod template lies at the dotted path `template` below their `spec`.
fn derive(rule: &Value, prefix: &str, kinds: &[&str], template: &str) -> Value {
    let mut derived = rule.clone();
    let name: String = format!("{prefix}-{}", rule["name"].str()).chars().take(LONGEST_NAME).collect();
    for block in ["match", "exclude"] {
        derived.get_mut(block).into_iter().for_each(|filters| retarget(filters, kinds));
    }
    let nest = |holder: &mut Value, field: &str| {
        let wrap = |inner: &mut Value| {
            *inner = template.rsplit('.').chain(["spec"]).fold(inner.clone(), |inner, key| map! { key => inner });
        };
        match holder.get_mut(field) {
            Some(patterns) if field == "anyPattern" => patterns.items_mut().iter_mut().for_each(wrap),
            found => found.into_iter().for_each(wrap),
        }
    };
    if let Some(validate) = derived.get_mut("validate") {
        nest(validate, "pattern");
        nest(validate, "anyPattern");
    }
    if let Some(mutate) = derived.get_mut("mutate") {
        nest(mutate, "patchStrategicMerge");
        for each in mutate.items_of_mut("foreach") {
            // Kyverno leaves these two out of the copy.
            each.remove("order");
            each.remove("foreach");
            nest(each, "patchStrategicMerge");
        }
    }
    let roots =
        if rule["validate"].has("cel") { ["object", "oldObject"] } else { ["request.object", "request.oldObject"] };
    let moves = roots.map(|root| {
        ["spec", "metadata"].map(|part| (format!("{root}.{part}"), format!("{root}.spec.{template}.{part}")))
    });
    let mut derived = rewritten(&derived, moves.as_flattened());
    derived.set("name", name);
    derived
}

/// In a CronJob's rule every filter gets that kind, even one that named none.
fn retarget(block: &mut Value, kinds: &[&str]) {
    let set = |filter: &mut Value| filter.entry("resources").set("kinds", kinds.iter().copied().collect::<Value>());
    match ["any", "all"].into_iter().find(|list| !block[*list].is_empty()) {
        Some(list) => {
            let filters = block.items_of_mut(list).iter_mut();
            filters.filter(|filter| kinds == ["CronJob"] || names_pods(&filter["resources"])).for_each(set);
        }
        None if block["resources"]["kinds"].is_empty() => {}
        None => set(block),
    }
}

/// Kyverno replaces text, in keys and messages too.
fn rewritten(value: &Value, moves: &[(String, String)]) -> Value {
    let moved = |text: &str| moves.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    match value {
        Value::Str(text) if text.contains("bject.") => moved(text).into(),
        Value::List(items) => items.iter().map(|item| rewritten(item, moves)).collect(),
        Value::Map(fields) => {
            let key = |key: &podfate_data::Text| if key.contains("bject.") { moved(key).into() } else { key.clone() };
            fields.entries().iter().map(|(name, inner)| (key(name), rewritten(inner, moves))).collect::<Map>().into()
        }
        _ => value.clone(),
    }
}
