//! What a pod set asks of a queue (`AdjustResources` and `totalRequestsFromPodSets`, pkg/workload).

use std::collections::BTreeMap;

use podfate_cluster::Cluster;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{GroupKind, Pointer, Quantity, QuantityFormat, Text, Value, pod};
use podfate_finding::{Finding, Id, Place, Remedy};

use super::config::Config;
use super::pod_sets::PodSet;

const LIMIT_RANGE: GroupKind = GroupKind::new("", "LimitRange");
const RUNTIME_CLASS: GroupKind = GroupKind::new("node.k8s.io", "RuntimeClass");
const NANOS: i128 = 1_000_000_000;

/// Amounts as Kueue counts them: CPU in thousandths, and all else in whole units. Each fits 64 bits, so sums cannot
/// overflow.
pub(super) type Amounts = BTreeMap<Text, i128>;

pub(super) fn amount(resource: &str, quantity: Quantity) -> i128 {
    i128::from(if resource == "cpu" { quantity.millis() } else { quantity.units() })
}

pub(super) fn amounts(list: &ResourceList) -> Amounts {
    // Unlike `collect`, this sorts no copy first.
    let mut amounts = Amounts::new();
    amounts.extend(list.iter().map(|(resource, quantity)| (resource.clone(), amount(resource, *quantity).max(0))));
    amounts
}

pub(super) fn times(amount: i128, count: i64) -> i128 {
    amount.saturating_mul(count.into()).min(i64::MAX.into())
}

/// An amount as Kueue prints it.
pub(super) fn quantity(resource: &str, amount: i128) -> Quantity {
    let is_bytes = matches!(resource, "memory" | "ephemeral-storage") || resource.starts_with("hugepages-");
    let format = if is_bytes && amount % 1024 == 0 { QuantityFormat::Binary } else { QuantityFormat::Decimal };
    Quantity::from_nanos(amount.saturating_mul(if resource == "cpu" { NANOS / 1000 } else { NANOS }), format)
}

/// The items of the namespace's LimitRanges that are of one type, each with its LimitRange and its index there.
fn limit_items<'a>(ranges: &'a [Value], kind: &'a str) -> impl Iterator<Item = (&'a Value, usize, &'a Value)> {
    let items = |range: &'a Value| {
        range["spec"]["limits"].items().iter().enumerate().map(move |(index, item)| (range, index, item))
    };
    ranges.iter().flat_map(items).filter(move |(.., item)| item["type"] == kind)
}

/// `set` with overhead and defaults. Unlike kube-apiserver, Kueue takes a LimitRange's default request before it copies
/// a limit to a missing request.
pub(super) fn adjusted(cluster: &Cluster, namespace: &str, set: &PodSet) -> PodSet {
    let (mut set, ranges) = (set.clone(), cluster.list(&LIMIT_RANGE, namespace));
    let spec = set.template.entry("spec");
    if let Some(name) = spec["runtimeClassName"].as_str().filter(|_| spec["overhead"].is_empty())
        && let Some(class) = cluster.get(&RUNTIME_CLASS, "", name).present()
    {
        spec.set("overhead", &class["overhead"]["podFixed"]);
    }
    let fill = |resources: &mut Value, side: &str, defaults: &Value| {
        defaults.entries().iter().for_each(|(resource, amount)| resources.entry(side).set_default(resource, amount));
    };
    let complete = |resources: &mut Value, kind: &str| {
        for (.., item) in limit_items(ranges, kind) {
            fill(resources, "limits", &item["default"]);
            fill(resources, "requests", &item["defaultRequest"]);
        }
        let limits = resources["limits"].clone();
        fill(resources, "requests", &limits);
    };
    pod::each_container_mut(spec, |container| complete(container.entry("resources"), "Container"));
    spec.get_mut("resources").into_iter().for_each(|resources| complete(resources, "Pod"));
    set
}

/// What one pod of an adjusted set takes of a node.
pub(super) fn on_node(spec: &Value) -> Amounts {
    let mut amounts = amounts(&resources::of_pod(spec, "requests"));
    amounts.insert("pods".into(), 1);
    amounts
}

/// What one pod of an adjusted set takes of a queue.
pub(super) fn of_pod(config: &Config, spec: &Value) -> Amounts {
    let (mut requests, settings) = (resources::of_pod(spec, "requests"), config.resources());
    requests.retain(|resource, _| !settings["excludeResourcePrefixes"].strs().any(|it| resource.starts_with(it)));
    if settings["transformations"].is_empty() {
        return amounts(&requests);
    }
    let (inputs, mut outputs) = (requests.clone(), ResourceList::new());
    for rule in settings["transformations"].items() {
        let Some(input) = inputs.get(rule["input"].str()) else { continue };
        let input = inputs.get(rule["multiplyBy"].str()).map_or(*input, |factor| product(*input, *factor));
        let made = resources::list(&rule["outputs"]).into_iter().map(|(name, factor)| (name, product(input, factor)));
        resources::add(&mut outputs, &made.collect());
        if rule["strategy"] == "Replace" {
            requests.remove(rule["input"].str());
        }
    }
    outputs.values_mut().for_each(|output| *output = (*output).max(Quantity::ZERO));
    resources::add(&mut requests, &outputs);
    amounts(&requests)
}

fn product(a: Quantity, b: Quantity) -> Quantity {
    let (whole, fraction) = (b.nanos() / NANOS, b.nanos() % NANOS);
    let nanos = a.nanos().saturating_mul(whole).saturating_add(a.nanos().saturating_mul(fraction) / NANOS);
    Quantity::from_nanos(nanos, QuantityFormat::Decimal)
}

fn exceeds_a_limit(resources: &Value) -> bool {
    resources["limits"].entries().iter().any(|(resource, limit)| {
        let request = &resources["requests"][resource.as_str()];
        request != limit && Quantity::of(request) > Quantity::of(limit)
    })
}

/// Why Kueue finds a pod set inadmissible whatever the quota (`ValidateResources` and `ValidateLimitRange`), each with
/// the start of Kueue's message. `written` is the set before it was adjusted.
pub(super) fn faults(
    cluster: &Cluster,
    namespace: &str,
    written: &PodSet,
    set: &PodSet,
) -> Vec<(Finding, &'static str)> {
    let (ranges, mut faults) = (cluster.list(&LIMIT_RANGE, namespace), Vec::new());
    if ranges.is_empty() && !pod::containers(set.spec()).any(|it| exceeds_a_limit(&it.fields["resources"])) {
        return faults;
    }
    let never = |message: String| Finding::error(Id::QueueNeverAdmits, format!("Kueue never admits it: {message}"));
    let containers = pod::containers(set.spec()).map(|container| {
        let [requests, limits] =
            ["requests", "limits"].map(|side| resources::list(&container.fields["resources"][side]));
        let path = container.pointer();
        (format!("container {}", container.name()), "Container", path, requests, limits)
    });
    let whole =
        ("the pod".to_owned(), "Pod", "/spec".into(), resources::of_pod(set.spec(), "requests"), ResourceList::new());
    for (who, kind, path, requests, limits) in containers.chain([whole]) {
        let own = &path.find(&written.template).unwrap_or(Value::null())["resources"];
        let at = |side: &str, resource: &str| set.path.clone().join(&path).key("resources").key(side).key(resource);
        for (resource, request) in &requests {
            let Some(limit) = limits.get(resource).filter(|limit| *limit < request) else { continue };
            let mut finding = never(format!("it counts {request} of {resource} for {who}, above the limit of {limit}"));
            if !own["requests"].has(resource) {
                let help = "Kueue gives a container without a request the LimitRange's default, even if it has a limit. \
                            State the request.";
                finding = finding.help(help).cured_by(Remedy::Set((*limit).into()));
            }
            faults.push((finding.at(at("requests", resource), ""), "resources validation failed"));
        }
        for (range, index, item) in limit_items(ranges, kind) {
            for (bound, beyond) in [("max", std::cmp::Ordering::Greater), ("min", std::cmp::Ordering::Less)] {
                for (resource, allowed) in resources::list(&item[bound]) {
                    let mut sides = [("requests", &requests), ("limits", &limits)].into_iter();
                    let breach = sides.find_map(|(side, amounts)| {
                        Some((side, *amounts.get(&resource)?)).filter(|(_, amount)| amount.cmp(&allowed) == beyond)
                    });
                    let Some((side, amount)) = breach else { continue };
                    let name = range.name();
                    let message =
                        format!("{who} has {amount} of {resource}, and the {bound} of LimitRange {name} is {allowed}");
                    let rule = Pointer::new("/spec/limits").index(index).key(bound).key(&resource);
                    let finding = never(message).at(at(side, &resource), "").related(Place::of(range, rule, ""));
                    faults.push((finding, "resources didn't satisfy LimitRange constraints"));
                }
            }
        }
    }
    faults
}
