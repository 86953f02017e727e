//! How an update replaces a workload's pods (`rolloutRolling`, k8s.io/kubernetes/pkg/controller/deployment/rolling.go,
//! and the StatefulSet and DaemonSet controllers).

use podfate_data::Value;

/// After this many steps, only the rollout's final state is checked.
const MOST_STEPS: usize = 4096;

/// An update strategy, with its percentages resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rollout {
    /// The desired number of pods.
    pub replicas: i64,
    /// `maxSurge`.
    pub surge: i64,
    /// `maxUnavailable`: this many old pods are deleted before any new one has to be ready.
    pub unavailable: i64,
}

impl Rollout {
    /// The strategy of a stored workload that wants `replicas` pods; `None` if a new template replaces no pod.
    pub fn of(workload: &Value, replicas: i64) -> Option<Rollout> {
        let spec = &workload["spec"];
        let strategy = spec.get("strategy").unwrap_or(&spec["updateStrategy"]);
        if workload["apiVersion"] == "argoproj.io/v1alpha1" && workload["kind"] == "Rollout" {
            let canary = strategy.get("canary").filter(|canary| !canary.has("trafficRouting"));
            return canary.map(|canary| Rollout::of_canary(canary, replicas));
        }
        let surge = share(&strategy["rollingUpdate"]["maxSurge"], replicas, true);
        let partition = strategy["rollingUpdate"]["partition"].int();
        let unavailable = match (workload["apiVersion"].str(), workload["kind"].str(), strategy["type"].str()) {
            ("apps/v1", "Deployment", "Recreate") => i64::MAX,
            ("apps/v1", "Deployment", _) => share(&strategy["rollingUpdate"]["maxUnavailable"], replicas, false),
            (_, "StatefulSet", _) if partition >= spec["replicas"].int().max(1) => return None,
            ("apps/v1", "StatefulSet" | "DaemonSet", "RollingUpdate") => 0,
            _ => return None,
        };
        Some(Rollout { replicas, surge, unavailable: unavailable.max((surge == 0).into()) })
    }

    /// Argo's canary without traffic routing. It reads any string as a percentage, as its own defaults of `25` are.
    fn of_canary(canary: &Value, replicas: i64) -> Rollout {
        let amount = |field: &str, rounds_up| match &canary[field] {
            Value::Int(number) => *number,
            given => {
                share(&format!("{}%", given.as_str().unwrap_or("25").trim_end_matches('%')).into(), replicas, rounds_up)
            }
        };
        let surge = amount("maxSurge", true);
        Rollout { replicas, surge, unavailable: amount("maxUnavailable", false).max((surge == 0).into()) }
    }

    /// How many of `old` pods the controller keeps while `ready` new ones are ready.
    pub fn old_pods_left(&self, old: i64, ready: i64) -> i64 {
        self.replicas.saturating_sub(self.unavailable).saturating_sub(ready).clamp(0, old.max(0))
    }

    /// How many new pods run when the rollout ends or stalls. `capacity(n)` is how many fit beside `n` old ones.
    pub fn progress(&self, old: i64, mut capacity: impl FnMut(i64) -> i64) -> i64 {
        let mut ready = 0;
        for _ in 0..MOST_STEPS {
            match capacity(self.old_pods_left(old, ready)).min(self.replicas) {
                next if next <= ready => return ready,
                next if next == self.replicas => return next,
                next => ready = next,
            }
        }
        capacity(0).min(self.replicas)
    }
}

/// A number, or a percentage of `whole`.
pub fn share(amount: &Value, whole: i64, rounds_up: bool) -> i64 {
    let percent = amount.str().strip_suffix('%').and_then(|digits| digits.parse::<i64>().ok());
    percent
        .map_or(amount.int(), |percent| percent.saturating_mul(whole).saturating_add(99 * i64::from(rounds_up)) / 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four pods become four others on a cluster with `slots` places, of which a new pod takes `size`.
    fn progress(surge: i64, unavailable: i64, slots: i64, size: i64) -> i64 {
        Rollout { replicas: 4, surge, unavailable }.progress(4, |old| (slots - old) / size)
    }

    #[test]
    fn a_rollout_advances_while_ending_old_pods_makes_room() {
        assert_eq!([progress(1, 0, 4, 1), progress(1, 0, 5, 1), progress(0, 1, 4, 1)], [0, 4, 4]);
        assert_eq!([progress(0, 1, 8, 2), progress(0, 1, 7, 2), progress(0, 1, 4, 2)], [4, 3, 0]);
    }
}
