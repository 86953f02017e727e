//! Schedulers that have queues of their own, and place pods by kube-scheduler's filters.

mod kai;
mod limits;
pub(crate) mod volcano;
mod volcano_plugins;

pub(crate) use kai::Kai;
pub(crate) use volcano::Volcano;
