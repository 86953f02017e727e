//! Kyverno's webhooks, which run its policies. The language of ClusterPolicy and Policy is `podfate_kyverno`. Upstream
//! files are named by their path in kyverno/kyverno.

pub mod background;
pub mod cel_policies;
mod config;
mod exceptions;
mod installation;
mod lookups;
mod order;
pub mod reads;
mod refusal;
mod review;
mod unevaluated;

use std::sync::{Arc, OnceLock};

use podfate_cluster::{Cluster, KindInfo, Role};
use podfate_data::GroupKind;
use podfate_finding::Phase;

use crate::addon::{Addon, Extensions};
use cel_policies::installation as in_cel;
use installation::{Compiled, Installation};
pub use order::MOST_ORDERS;

/// The API group of ClusterPolicy, Policy and their exceptions.
pub const GROUP: &str = "kyverno.io";
const CLUSTER_POLICY: GroupKind = GroupKind::new(GROUP, "ClusterPolicy");
const POLICY: GroupKind = GroupKind::new(GROUP, "Policy");
const EXCEPTION: GroupKind = GroupKind::new(GROUP, "PolicyException");

const POLICIES: &str = cel_policies::GROUP;
const ANY: &[Phase] = KindInfo::REQUESTS;

static KINDS: [KindInfo; 12] = [
    KindInfo::cluster(GROUP, "ClusterPolicy", Role::Policy, ANY),
    KindInfo::namespaced(GROUP, "Policy", Role::Policy, ANY),
    // An exception only lifts a rule, so one that was not read leaves just a refusal in doubt.
    KindInfo::namespaced(GROUP, "PolicyException", Role::Policy, &[]),
    KindInfo::cluster(POLICIES, "ImageValidatingPolicy", Role::Policy, ANY),
    KindInfo::cluster(POLICIES, "MutatingPolicy", Role::Policy, ANY),
    KindInfo::cluster(POLICIES, "ValidatingPolicy", Role::Policy, ANY),
    KindInfo::namespaced(POLICIES, "NamespacedImageValidatingPolicy", Role::Policy, ANY),
    KindInfo::namespaced(POLICIES, "NamespacedMutatingPolicy", Role::Policy, ANY),
    KindInfo::namespaced(POLICIES, "NamespacedValidatingPolicy", Role::Policy, ANY),
    // The webhook of one that was not read is a gap itself.
    KindInfo::cluster(POLICIES, "GeneratingPolicy", Role::Policy, &[]),
    KindInfo::namespaced(POLICIES, "NamespacedGeneratingPolicy", Role::Policy, &[]),
    KindInfo::namespaced(POLICIES, "PolicyException", Role::Policy, &[]),
];

/// The add-on, with its policies once they are compiled.
#[derive(Default)]
pub(crate) struct Kyverno {
    compiled: OnceLock<Arc<Compiled>>,
    in_cel: OnceLock<Arc<in_cel::Compiled>>,
}

impl Addon for Kyverno {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        let compiled = self.compiled.get_or_init(|| Compiled::new(cluster).into());
        let knows_policies = cluster.knows_all(&CLUSTER_POLICY)
            || KINDS.iter().filter(|info| !info.affects.is_empty()).any(|info| has_stored(cluster, &info.kind));
        into.webhooks.push(Box::new(Installation::new(cluster, compiled.clone(), knows_policies)));
        let in_cel = self.in_cel.get_or_init(|| in_cel::Compiled::new(cluster).into());
        into.webhooks.push(Box::new(in_cel::Installation::new(cluster, in_cel.clone(), knows_policies)));
        into.webhooks.push(Box::new(unevaluated::Installation::new(cluster, knows_policies)));
    }
}

fn has_stored(cluster: &Cluster, kind: &GroupKind) -> bool {
    cluster.all(kind).iter().any(|object| !cluster.is_input(&podfate_data::ObjectKey::of(object)))
}
