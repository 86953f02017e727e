//! Operators: the controllers of custom resources. Each has a file here, and a line in [`ALL`].

mod argo_rollouts;
mod children;
mod copies;
mod gitops;
mod jobset;
mod kuberay;
mod leader_worker_set;
mod notebook;
mod operator;
mod review;
mod trainer;
mod training;
mod unfollowed;
mod volcano;
mod webhook;

use podfate_data::{Selector, Value, map};
use podfate_workload::Child;
use podfate_workload::child::set_label;

pub use unfollowed::unfollowed;

use operator::Operator;
use review::Review;
use webhook::{Hook, Wording};

pub(crate) static ALL: &[Operator] = &[
    argo_rollouts::OPERATOR,
    gitops::OPERATOR,
    jobset::OPERATOR,
    kuberay::OPERATOR,
    leader_worker_set::OPERATOR,
    notebook::OPERATOR,
    trainer::OPERATOR,
    training::OPERATOR,
    volcano::OPERATOR,
];

/// `replicas` of a part of a custom resource, which is one unless it is given.
fn replicas(holder: &Value) -> i64 {
    holder["replicas"].as_int().unwrap_or(1)
}

/// The key or index of the part of a custom resource that holds the child's template.
fn part(child: &Child) -> String {
    child.source.tokens().nth_back(1).unwrap_or_default().into_owned()
}

/// Sets labels whose keys share a `prefix`.
fn set_labels(object: &mut Value, prefix: &str, labels: &[(&str, &str)]) {
    labels.iter().for_each(|(name, value)| set_label(object, &format!("{prefix}/{name}"), *value));
}

/// The pods whose label `key` names `owner`.
fn labelled(key: &str, owner: &Value) -> Option<Selector> {
    Some(Selector::from_labels(&map! { key => owner.name() }))
}
