//! `limitedResources`: what the server lets an object use only under a quota (`CheckRequest`,
//! apiserver/admission/plugin/resourcequota/controller.go).

use podfate_data::resources::ResourceList;
use podfate_data::{Quantity, Value};
use podfate_finding::{Finding, Id};

use super::usage::Meter;
use super::{Ledger, RESOURCE_QUOTA, State, scope};
use crate::plugins::plugin::{bare_error, objection};
use crate::stage::{Outcome, Request, Stop};

/// Refuses what the `ledgers` that count `object`, and the scopes of the namespace's quotas, do not cover.
pub(super) fn check(
    request: &Request,
    object: &Value,
    meter: &Meter,
    (usage, ledgers): (&ResourceList, &[Ledger]),
) -> Outcome {
    let limited = request.server.plugin_settings.limited_resources.items();
    if limited.is_empty() || request.old.is_some_and(|old| !grows(&meter.usage(old), usage)) {
        return Ok(());
    }
    let is_for_kind = |rule: &&Value| {
        request.resource.gvk.group == rule["apiGroup"].str() && request.resource.plural == rule["resource"].str()
    };
    let parts = || limited.iter().filter(is_for_kind).flat_map(|rule| rule["matchContains"].strs());
    let is_counted = |name: &str| ledgers.iter().any(|it| it.state != State::Dormant && it.hard.contains_key(name));
    let used = usage.iter().filter(|(_, amount)| **amount > Quantity::ZERO).map(|(name, _)| name.as_str());
    let names: Vec<_> = used.filter(|name| parts().any(|part| name.contains(part)) && !is_counted(name)).collect();

    let quotas = request.cluster.list(&RESOURCE_QUOTA, &request.namespace);
    let holds = |scope: &Value| scope::holds(scope, object, meter);
    let is_covered = |wanted: &Value| {
        quotas.iter().flat_map(scope::all).any(|own| own["scopeName"] == wanted["scopeName"] && holds(&own))
    };
    let mut scopes = limited.iter().flat_map(|rule| rule["matchScopes"].items()).collect::<Vec<_>>();
    scopes.retain(|scope| holds(scope) && !is_covered(scope));

    let (lack, path, status) = match (names.first(), scopes.first()) {
        (Some(first), _) => {
            let why = format!("insufficient quota to consume: {}", names.join(","));
            (
                format!("that counts {}", names.join(" and ")),
                meter.source(first, object),
                request.forbidden(object, why),
            )
        }
        (_, Some(first)) => {
            let words: Vec<_> = scopes.iter().map(|scope| in_go(scope)).collect();
            let status = bare_error(format!("insufficient quota to match these scopes: [{}]", words.join(" ")));
            let path = if first["scopeName"] == "PriorityClass" { "/spec/priorityClassName" } else { "/spec" };
            (format!("of the scope {}", first["scopeName"].str()), path.into(), status)
        }
        _ => return Ok(()),
    };
    let need = format!("the server admits this only under a ResourceQuota {lack}");
    if !request.cluster.knows_all_in(&RESOURCE_QUOTA, &request.namespace) {
        let gap = Finding::gap(Id::NotChecked, format!("{need}, and none was given")).at(path, "");
        return Err(Stop::unknown(gap.help("Put the quota in --cluster, or pass --assume-pass ResourceQuota.")));
    }
    let finding = objection(format!("{need}, and Namespace {} has none", request.namespace)).at(path, "");
    Err(Stop::refused(status, [finding.help("Have such a quota created, or use a namespace that has one.")]))
}

fn grows(before: &ResourceList, after: &ResourceList) -> bool {
    after.iter().any(|(name, amount)| *amount > before.get(name).copied().unwrap_or_default())
}

fn in_go(scope: &Value) -> String {
    let values: Vec<_> = scope["values"].strs().collect();
    format!("{{{} {} [{}]}}", scope["scopeName"].str(), scope["operator"].str(), values.join(" "))
}
