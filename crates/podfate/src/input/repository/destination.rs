//! Which cluster a release goes to, and whether that is the run's.
//!
//! A cluster is known by the name that the repository gives it. The one that the inputs are applied to has none.

use super::owner::{Planner, Stop};
use super::render::Gap;
use super::{Flags, Target};
use crate::output::shell_quoted;

/// Argo CD's name and address for the cluster that it runs in.
pub(super) const IN_CLUSTER: [&str; 2] = ["in-cluster", "https://kubernetes.default.svc"];

pub(super) fn cluster_named(name: &str) -> &str {
    Some(name.trim_end_matches('/')).filter(|name| !IN_CLUSTER.contains(name)).unwrap_or_default()
}

/// Whether what goes to `cluster` is judged. A run that has no cluster can stand for any.
pub(super) fn is_judged(cluster: &str, flags: &Flags, target: &Target) -> bool {
    match flags.destination.as_slice() {
        [] => cluster.is_empty() || !target.holdings.is_given,
        names => names.iter().any(|name| cluster_named(name) == cluster),
    }
}

impl Planner<'_> {
    /// Says that what is planned next goes to the cluster `name`, or else to the object's own. Returns that cluster.
    pub(super) fn aim_at(&mut self, name: &str) -> String {
        let (name, shown) = (cluster_named(name), crate::sensitive::url(name));
        if !name.is_empty() && self.renderer.flags.destination.is_empty() {
            if self.renderer.target.holdings.is_given {
                let gap = Gap::new(
                    format!("it installs into the cluster {shown}, which is not known to be the one that was given"),
                    format!("Give that cluster, and pass --destination {}", shell_quoted(&shown)),
                );
                self.plan.stops.extend(self.cluster.is_empty().then(|| gap.into()));
            } else {
                self.note(format!("the cluster {shown} is this one"));
            }
        }
        let cluster = if name.is_empty() { self.cluster } else { name };
        self.plan.destinations.push(cluster.into());
        self.is_aside = !is_judged(cluster, self.renderer.flags, self.renderer.target);
        cluster.into()
    }

    /// What is missing of a release matters only in a cluster that is judged.
    pub(super) fn stop(&mut self, result: Result<(), Stop>) {
        let matters = |stop: &Stop| !self.is_aside || matches!(stop, Stop::Failure(_));
        let stop = result.err().filter(matters);
        self.plan.stops.extend(stop);
    }
}
