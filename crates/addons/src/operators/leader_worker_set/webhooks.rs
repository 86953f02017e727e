//! LeaderWorkerSet's webhooks (pkg/webhooks/leaderworkerset_webhook.go and pod_webhook.go).

use podfate_data::{Pointer, Value, map, pod};
use podfate_registry::names::Syntax;
use podfate_workload::child::set_label;

use super::{EXCLUSIVE, GROUP_INDEX, GROUP_KEY, KINDS, LEADER_NAME, NAME, SIZE, SUBDOMAIN_POLICY, WORKER_INDEX};
use super::{SUBGROUP_EXCLUSIVE, SUBGROUP_INDEX, SUBGROUP_KEY, SUBGROUP_POLICY, SUBGROUP_SIZE};
use super::{allowances, group, key, size};
use crate::operators::{Hook, Review, Wording, copies, replicas};

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("mleaderworkerset.kb.io", "/mutate-leaderworkerset-x-k8s-io-v1-leaderworkerset", KINDS, default),
    Hook::defaulting("mpod.kb.io", "/mutate--v1-pod", PODS, default_pod).optional(),
    Hook::validating(
        "vleaderworkerset.kb.io",
        "/validate-leaderworkerset-x-k8s-io-v1-leaderworkerset",
        KINDS,
        Wording::Aggregate,
        validate,
    ),
    // It has no rules.
    Hook::validating("vpod.kb.io", "/validate--v1-pod", PODS, Wording::Aggregate, |_, _| ()).optional(),
];

const PODS: &[(&str, &str)] = &[("", "Pod")];
const ROLLING: &str = "spec.rolloutStrategy.rollingUpdateConfiguration";
/// As the messages spell it.
const SUBGROUP_FIELD: &str = "spec.leaderWorkerTemplate.SubGroupPolicy.subGroupSize";
const SUBGROUP_PATH: &str = "/spec/leaderWorkerTemplate/subGroupPolicy";

fn default(_: &mut Review, set: &mut Value) {
    let spec = set.entry("spec");
    let group = spec.entry("leaderWorkerTemplate");
    match group["restartPolicy"].str() {
        "" => group.set("restartPolicy", "RecreateGroupOnPodRestart"),
        "Default" => group.set("restartPolicy", "None"),
        _ => {}
    }
    let strategy = spec.entry("rolloutStrategy");
    strategy.set_default("type", "RollingUpdate");
    strategy
        .set_default("rollingUpdateConfiguration", map! { "maxSurge" => 0, "maxUnavailable" => 1, "partition" => 0 });
    spec.entry("networkConfig").set_default("subdomainPolicy", "Shared");
}

fn validate(review: &mut Review, set: &Value) {
    review.syntax("metadata.name", set.name(), Syntax::Dns1035Label);
    let (count, size) = (replicas(&set["spec"]), size(set));
    let mut check = |is_broken: bool, field: &str, value: i64, detail: &str| {
        if is_broken {
            review.invalid(field, value, detail);
        }
    };
    check(count < 0, "spec.replicas", count, "replicas must be equal or greater than 0");
    check(count > 1_000_000, "spec.replicas", count, "replicas must be equal or less than 1000000");
    check(size < 1, "spec.leaderWorkerTemplate.size", size, "size must be equal or greater than 1");
    let product = "the product of replicas and worker replicas must not exceed 2147483647";
    check(count.saturating_mul(size) > i32::MAX.into(), "spec.replicas", count, product);
    validate_strategy(review, set);
    validate_subgroups(review, set);
}

fn validate_strategy(review: &mut Review, set: &Value) {
    let strategy = &set["spec"]["rolloutStrategy"]["rollingUpdateConfiguration"];
    for name in ["maxUnavailable", "maxSurge", "partition"] {
        let amount = &strategy[name];
        let digits =
            amount.str().strip_suffix('%').filter(|it| !it.is_empty() && it.bytes().all(|c| c.is_ascii_digit()));
        let detail = match (amount.as_str(), digits) {
            (None, _) if amount.int() < 0 => "must be greater than or equal to 0",
            (Some(_), None) => {
                "a valid percent string must be a numeric string followed by an ending '%' (e.g. '1%',  or '93%', regex \
                 used for validation is '[0-9]+%')"
            }
            (_, Some(digits)) if !digits.parse::<u64>().is_ok_and(|percent| percent <= 100) => {
                "must not be greater than 100%"
            }
            _ => continue,
        };
        review.invalid(&format!("{ROLLING}.{name}"), amount, detail);
    }
    if allowances(set) == (0, 0) && replicas(&set["spec"]) != 0 {
        let detail = "must not be 0 when `maxSurge` is 0";
        review.invalid(&format!("{ROLLING}.maxUnavailable"), &strategy["maxUnavailable"], detail);
    }
}

fn validate_subgroups(review: &mut Review, set: &Value) {
    let size_of = |set: &Value| group(set).get("subGroupPolicy").map(|policy| policy["subGroupSize"].int());
    let (size, former) = (size(set), review.old.map(size_of));
    let mut details = Vec::new();
    if let Some(part) = size_of(set) {
        let divides = |whole: i64| whole.checked_rem(part) == Some(0);
        let is_leader_apart = group(set)["subGroupPolicy"]["subGroupPolicyType"] == "LeaderExcluded";
        let workers = size.saturating_sub(1);
        let rules = [
            (part < 1, "subGroupSize must be equal or greater than 1"),
            (!divides(size) && !divides(workers), "size or size - 1 must be divisible by subGroupSize"),
            (size < part, "subGroupSize cannot be larger than size"),
            (
                is_leader_apart && !divides(workers),
                "size-1 must be divisible by subGroupSize when using LeaderExcluded",
            ),
        ];
        details.extend(rules.into_iter().filter(|(is_broken, _)| *is_broken).map(|(_, detail)| (part, detail)));
    } else if let Some(topology) = set.annotations().get(SUBGROUP_EXCLUSIVE) {
        let detail = "cannot have subgroup-exclusive-topology without subGroupSize set";
        let path = Pointer::new("/metadata/annotations").key(SUBGROUP_EXCLUSIVE);
        review.invalid(&format!("metadata.annotations.{SUBGROUP_EXCLUSIVE}"), topology, detail).at(path);
    }
    details.extend(match (size_of(set), former) {
        (Some(new), Some(Some(old))) if new != old => Some((new, "field is immutable")),
        (Some(new), Some(None)) => Some((new, "cannot enable subGroupSize after the lws is already created")),
        (None, Some(Some(old))) => Some((old, "cannot remove subGroupSize after enabled")),
        _ => None,
    });
    for (value, detail) in details {
        review.invalid(SUBGROUP_FIELD, value, detail).at(SUBGROUP_PATH);
    }
}

fn default_pod(review: &mut Review, pod: &mut Value) {
    if review.old.is_some() || !pod.labels().has(NAME) {
        return;
    }
    let needs_ordinal = !is_leader(pod) || !pod.labels().has(GROUP_INDEX);
    if !pod.annotations().has(SIZE) {
        review.refuse("metadata.labels", format!("size annotation is unexpectedly missing for pod {}", pod.name()));
    } else if needs_ordinal && ordinal(pod).is_none() {
        review.refuse("metadata.name", format!("parsing pod ordinal for pod {}", pod.name()));
    } else {
        complete(pod);
    }
}

fn is_leader(pod: &Value) -> bool {
    pod.labels()[WORKER_INDEX] == "0"
}

fn ordinal(pod: &Value) -> Option<i64> {
    pod.name().rsplit_once('-')?.1.parse().ok()
}

/// Gives a pod its place in its group. A second call changes nothing, so the controller's model makes the first, for
/// clusters that do not show the webhook.
pub(super) fn complete(pod: &mut Value) {
    let given = pod.clone();
    let (annotations, ordinal) = (given.annotations(), ordinal(&given).unwrap_or(0));
    let number = |key: &str| annotations[key].str().parse::<i64>().ok();
    let (leader, index) = if is_leader(&given) { (given.name(), 0) } else { (annotations[LEADER_NAME].str(), ordinal) };
    set_label(pod, WORKER_INDEX, index.to_string());
    if is_leader(&given) {
        let labels = pod.entry("metadata").entry("labels");
        labels.set_default(GROUP_INDEX, ordinal.to_string());
        labels.set_default(GROUP_KEY, key(given.namespace(), leader));
        let group_key = labels[GROUP_KEY].text();
        if annotations[SUBDOMAIN_POLICY] == "UniquePerReplica" {
            pod.entry("spec").set("subdomain", leader);
        }
        let has_term = |kind: &str, topology: &str| {
            given["spec"]["affinity"][kind][copies::REQUIRED].items().iter().any(|term| term["topologyKey"] == topology)
        };
        let topology = annotations[EXCLUSIVE].as_str();
        if let Some(topology) = topology.filter(|it| !(has_term("podAffinity", it) && has_term("podAntiAffinity", it)))
        {
            copies::make_exclusive(pod.entry("spec"), (GROUP_KEY, &group_key), topology, false);
        }
    }
    let is_apart = index == 0 && annotations[SUBGROUP_POLICY] == "LeaderExcluded";
    if let Some(part) =
        number(SUBGROUP_SIZE).filter(|part| *part > 0 && !is_apart && !given.labels().has(SUBGROUP_INDEX))
    {
        // Where only the workers divide evenly, the leader joins the first subgroup as an extra.
        let extra = i64::from(number(SIZE).unwrap_or(0) % part != 0);
        let subgroup = ((index - extra).max(0) / part).to_string();
        set_label(pod, SUBGROUP_KEY, key(leader, &subgroup));
        set_label(pod, SUBGROUP_INDEX, subgroup);
    }
    let (labels, subdomain) = (pod.labels(), pod["spec"]["subdomain"].str());
    let address = format!("{}-{}.{subdomain}.{}", labels[NAME].str(), labels[GROUP_INDEX].str(), given.namespace());
    let own = [
        ("LWS_LEADER_ADDRESS", address),
        ("LWS_GROUP_SIZE", annotations[SIZE].str().to_owned()),
        ("LWS_WORKER_INDEX", index.to_string()),
    ];
    pod::each_container_mut(pod.entry("spec"), |container| {
        let mut all = Vec::from(own.clone().map(|(name, value)| map! { "name" => name, "value" => value }));
        for variable in container["env"].items() {
            if all.iter().all(|other| other["name"] != variable["name"]) {
                all.push(variable.clone());
            }
        }
        container.set("env", all);
    });
}
