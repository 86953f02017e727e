//! How an add-on joins the engine.

use std::collections::HashMap;

use podfate_admission::plugins::AddedPlugin;
use podfate_admission::request::Trace;
use podfate_admission::webhook::Provider;
use podfate_cluster::{Cluster, KindInfo};
use podfate_data::GroupKind;
use podfate_finding::Finding;
use podfate_scheduler::Autoscaler;
use podfate_workload::{Controller, Queue};

/// A product or operator that acts on workloads.
pub trait Addon: Send + Sync {
    /// The kinds that it reads from a cluster. Their rows decide what is fetched and kept in a snapshot.
    fn kinds(&self) -> &'static [KindInfo];

    /// Adds what it does in `cluster`. It may keep what it compiles: later calls bring the same policies.
    fn register(&self, cluster: &Cluster, into: &mut Extensions);
}

/// Adds to the help of a workload's findings, given its requests.
pub type Adviser = fn(&[Trace], &mut [Finding]);

/// What add-ons do in one cluster.
#[derive(Default)]
pub struct Extensions {
    /// The admission plugins that they compile into the API server.
    pub plugins: Vec<AddedPlugin>,
    /// The models of their webhooks.
    pub webhooks: Vec<Box<dyn Provider>>,
    /// Their controllers, by the kind that each reconciles.
    pub controllers: HashMap<GroupKind, Box<dyn Controller>>,
    /// Their queues.
    pub queues: Vec<Box<dyn Queue>>,
    /// What adds nodes for pods that fit none.
    pub autoscalers: Vec<Box<dyn Autoscaler>>,
    /// What adds their cures to the findings that they cause.
    pub advisers: Vec<Adviser>,
}
