//! Requests, limits and resource claims, of containers and of the whole pod (`validateResourceRequirements` and
//! `validatePodResourceClaims`, pkg/apis/core/validation/validation.go).

use std::collections::{BTreeSet, HashMap, HashSet};

use podfate_data::go::Quoted;
use podfate_data::resources::{is_pod_level, of_containers};
use podfate_data::{Quantity, Text, Value};

use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::resource::{HUGE_PAGES, is_native};
use crate::{ErrorKind, is_extended_resource};

/// Standard resource names that only a ResourceQuota may use.
pub const OBJECT_COUNTS: [&str; 9] = [
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
];

/// A check of a resource's name. Its error is reported at the quantity's path.
type NameRule = fn(&Field, &str);

pub fn container(resources: &Field, spec: &Value) {
    amounts(resources, container_name);
    resources.with("claims", |claims| used_claims(claims, spec));
}

pub fn overhead(overhead: &Field) {
    let as_limits = podfate_data::map! { "limits" => overhead.value };
    amounts(&overhead.holding(&as_limits), container_name);
}

fn amounts(resources: &Field, name_rule: NameRule) {
    let (limits, requests) = (resources.at("limits"), resources.at("requests"));
    for (name, limit) in limits.each_entry() {
        name_rule(&limit, name);
        amount(&limit, name);
        whole_pages(&limit, name);
    }
    for (name, request) in requests.each_entry() {
        name_rule(&request, name);
        amount(&request, name);
        within_limit(&request, &limits.key(name), name);
        whole_pages(&request, name);
    }
    let names = || limits.entries().iter().chain(requests.entries()).map(|(name, _)| name);
    let alone =
        names().any(|name| name.starts_with(HUGE_PAGES)) && !names().any(|name| name == "cpu" || name == "memory");
    resources.forbidden_if(alone, "HugePages require cpu or memory");
}

fn is_compute(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage")
}

/// A resource's name as this version prints it.
pub fn printed_name(field: &Field, name: &str) -> String {
    if field.since(29) && field.before(34) { name.to_owned() } else { Quoted(name).to_string() }
}

pub fn bad_name(amount: &Field, name: &str, detail: &str) {
    amount.fail(ErrorKind::Invalid, Some(printed_name(amount, name)), &detail);
}

/// A name without a domain must be a standard resource (`validateResourceName`).
pub fn any_name(amount: &Field, name: &str) -> bool {
    let faults = Syntax::QualifiedName.faults(name, amount.release());
    faults.iter().for_each(|fault| bad_name(amount, name, fault));
    let requested = name.strip_prefix("requests.").unwrap_or(name);
    let known = name.contains('/')
        || is_compute(name.strip_prefix("limits.").unwrap_or(requested))
        || requested == "storage"
        || requested.starts_with(HUGE_PAGES)
        || OBJECT_COUNTS.contains(&name);
    if faults.is_empty() && !known {
        bad_name(amount, name, "must be a standard resource type or fully qualified");
    }
    faults.is_empty() && known
}

pub fn container_name(amount: &Field, name: &str) {
    if is_compute(name) {
        return;
    }
    any_name(amount, name);
    if !name.contains('/') && !name.starts_with(HUGE_PAGES) {
        bad_name(amount, name, "must be a standard resource for containers");
    } else if !is_native(name) && !is_extended_resource(name) {
        bad_name(amount, name, "doesn't follow extended resource name standard");
    }
}

fn pod_name(amount: &Field, name: &str) {
    let supported: &[&str] = amount.reworded(33, &["cpu", "memory"], &["cpu", HUGE_PAGES, "memory"]);
    if any_name(amount, name) && !(is_pod_level(name) && (amount.since(33) || is_compute(name))) {
        amount.unsupported_as(Some(printed_name(amount, name)), supported);
    }
}

pub fn amount(amount: &Field, name: &str) {
    amount.invalid_if(amount.amount().is_negative(), "must be greater than or equal to 0");
    if !is_compute(name) && amount.is_fractional() && (is_extended_resource(name) || OBJECT_COUNTS.contains(&name)) {
        amount.invalid_amount(amount, "must be an integer");
    }
}

fn whole_pages(amount: &Field, name: &str) {
    let Some(size) = name.strip_prefix(HUGE_PAGES) else { return };
    let size = size.parse::<Quantity>().ok().filter(|size| size.millis() > 0 && size.millis() % 1000 == 0);
    let whole = size.is_some_and(|size| amount.amount().units().checked_rem(size.units()) == Some(0));
    amount.tightened(Tightening::HugePageMultiples, || {
        amount.invalid_if(!whole, format_args!("{} is not positive integer multiple of {name}", amount.str()));
    });
}

fn within_limit(request: &Field, limit: &Field, name: &str) {
    let exclusive = !is_native(name) || name.starts_with(HUGE_PAGES);
    let relation = match request.amount().cmp(&limit.amount()) {
        _ if limit.is_null() && exclusive => {
            return limit.unshown().required("Limit must be set for non overcommitable resources");
        }
        order if exclusive && order.is_ne() => "equal to",
        order if !limit.is_null() && order.is_gt() => "less than or equal to",
        _ => return,
    };
    let of = request.reworded(27, String::new(), format!(" of {}", limit.str()));
    request.unshown().invalid(format_args!("must be {relation} {name} limit{of}"));
}

/// A container names each of the pod's claims at most once, either whole or by its requests
/// (`validateResourceClaimNames`).
fn used_claims(claims: &Field, spec: &Value) {
    let defined: BTreeSet<&str> = spec["resourceClaims"]
        .items()
        .iter()
        .map(|claim| claim["name"].str())
        .filter(|name| !name.is_empty())
        .collect();
    let mut used: HashMap<Text, HashSet<Text>> = HashMap::new();
    for claim in claims.each() {
        let (name, request) = (claim.at("name").unshown(), claim.at("request"));
        if !name.needed() {
            continue;
        }
        let requests = used.entry(name.text()).or_default();
        if requests.contains("") {
            name.duplicate();
        } else {
            request.may_be(Syntax::DnsLabel);
            if !requests.insert(request.text()) {
                name.duplicate_as(format!("{}/{}", name.str(), request.str()));
            } else if request.is_null() && requests.len() > 1 {
                name.duplicate();
            }
        }
        if !defined.contains(name.str()) {
            let list = defined.iter().copied().collect::<Vec<_>>().join(", ");
            let ending = if list.is_empty() { " which is empty" } else { ": " };
            let detail = format_args!("must be one of the names in pod.spec.resourceClaims{ending}{list}");
            name.fail(ErrorKind::NotFound, Some(Quoted(name.str()).to_string()), &detail);
        }
    }
}

pub fn pod_claims(claims: &Field) {
    let mut names = HashSet::new();
    for claim in claims.each() {
        let name = claim.at("name");
        if name.needed() && name.unique(&mut names) {
            name.is(Syntax::DnsLabel);
        }
        let source = if claim.before(31) { claim.at("source") } else { claim };
        let references = ["resourceClaimName", "resourceClaimTemplateName"].map(|name| source.at(name));
        match references.iter().filter(|reference| !reference.is_null()).count() {
            0 => source.invalid_structure("must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"),
            1 => {}
            _ => source.invalid("at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified"),
        }
        for reference in references {
            reference.may_be(Syntax::DnsSubdomain);
        }
    }
}

/// Pod-level resources must cover those of the containers (`validatePodResourceConsistency`).
pub fn pod_level(spec: &Field) {
    let Some(resources) = spec.given("resources") else { return };
    if spec["os"]["name"] == "windows" && spec.since(34) {
        return resources.forbidden("may not be set for a windows pod");
    }
    resources.at("claims").unwanted("claims may not be set for Resources at pod-level");
    amounts(&resources, pod_name);
    resources.with("claims", |claims| used_claims(claims, spec));
    for side in ["requests", "limits"] {
        let (totals, own) = (of_containers(spec, side), resources.at(side));
        for (name, amount) in own.each_entry() {
            let bounded = side == "requests" || name.starts_with(HUGE_PAGES) && spec.since(34);
            if let Some(total) = totals.get(name).filter(|total| bounded && **total > amount.amount()) {
                amount.invalid(format_args!("must be greater than or equal to aggregate container {side} of {total}"));
            }
        }
    }
    for (index, container) in spec.at("containers").each().enumerate() {
        for (name, limit) in container.down("resources.limits").each_entry() {
            let ceiling = &resources["limits"][name];
            if Quantity::of(ceiling).is_some_and(|ceiling| limit.amount() > ceiling) {
                let shown = format!("{resources}.containers[{index}][{name}].limits");
                limit
                    .shown_alone(&shown)
                    .invalid(format_args!("must be less than or equal to pod limits of {}", ceiling.str()));
            }
        }
    }
}
