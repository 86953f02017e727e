//! The pods that a stored workload has, and those of them that an update ends before it makes any.

use podfate_data::{Gvk, Value};

use super::{children, lacks_pods, stateful_set};
use crate::Cluster;
use crate::request::as_created;

/// Pods that are all like one.
#[derive(Clone, Debug)]
pub struct Pods {
    /// As the server stores it.
    pub like: Value,
    /// How many there are.
    pub count: i64,
}

/// The pods of a stored workload that keeps some running, unless it is known to lack them.
pub(crate) fn running(cluster: &Cluster, stored: &Value) -> Option<Pods> {
    let gvk = Gvk::of(stored);
    if gvk.group != "apps" && !gvk.is("", "ReplicationController") || lacks_pods(cluster, stored) {
        return None;
    }
    let last_child = |owner: &Value| {
        let child = children(cluster, owner, None).pop()?;
        Some(Pods { like: as_created(cluster, &child.object, &child.user), count: child.count })
    };
    last_child(stored).and_then(|child| if gvk.kind == "Deployment" { last_child(&child.like) } else { Some(child) })
}

/// Those of the `running` pods that the update from `old` ends without waiting for a new one.
pub(crate) fn ended_first(workload: &Value, old: &Value, running: &Pods) -> Option<Pods> {
    let spec = &workload["spec"];
    let (strategy, own) = (&spec["strategy"], &spec["updateStrategy"]);
    let count = match workload["kind"].str() {
        _ if spec["template"] == old["spec"]["template"] || own["type"] == "OnDelete" => 0,
        "Deployment" if strategy["type"] == "Recreate" => running.count,
        "Deployment" => {
            let unavailable = share(&strategy["rollingUpdate"]["maxUnavailable"], spec["replicas"].int());
            unavailable.max(is_zero(&strategy["rollingUpdate"]["maxSurge"]).into())
        }
        "DaemonSet" => is_zero(&own["rollingUpdate"]["maxSurge"]).into(),
        "StatefulSet" => stateful_set::first_added(workload, old).is_none().into(),
        _ => 0,
    };
    Some(Pods { count: count.min(running.count), ..running.clone() }).filter(|pods| pods.count > 0)
}

/// A number, or a percentage of `whole` rounded down.
fn share(amount: &Value, whole: i64) -> i64 {
    let percent = amount.str().strip_suffix('%').and_then(|digits| digits.parse::<i64>().ok());
    percent.map_or(amount.int(), |percent| percent.saturating_mul(whole) / 100)
}

fn is_zero(amount: &Value) -> bool {
    share(amount, 100) == 0
}
