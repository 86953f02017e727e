//! Schedulers that have queues of their own, and place pods by kube-scheduler's filters.

mod kai;
mod limits;
pub(crate) mod volcano;
pub(crate) mod volcano_group;
pub(crate) mod volcano_job;
mod volcano_plugins;

pub(crate) use kai::Kai;
pub(crate) use volcano::Volcano;
