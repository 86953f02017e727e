//! The trait that controllers and operators implement.

use podfate_cluster::Cluster;
use podfate_data::{Selector, Text, Value};
use podfate_finding::Finding;

use crate::child::Child;

/// What a controller sees.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The cluster.
    pub cluster: &'a Cluster,
    /// The nodes that a pod spec's selector, affinity and tolerations allow, full or not.
    pub suitable_nodes: &'a dyn Fn(&Value) -> Vec<Text>,
    /// Whether stored objects come straight from the server, so that an empty status means that nothing runs.
    pub is_live: bool,
}

/// What a controller does about one object.
#[derive(Default)]
pub struct Reconciled {
    /// The objects that it creates, in order.
    pub children: Vec<Child>,
    /// The controller's complaints, and what podfate cannot follow. Their paths refer to the reconciled object.
    pub findings: Vec<Finding>,
    /// A selector for the object's pods, if their `ownerReferences` name another object.
    pub pod_labels: Option<Selector>,
    /// How an operator goes over to a new template, unless it ends all old pods first.
    pub surge: Option<Surge>,
}

/// The new pods that an operator creates while all the old ones still run.
pub struct Surge {
    /// Those that must be ready before it ends an old pod; none if it ends some first.
    pub needed: Vec<Child>,
    /// All that it creates until then. They compete for room.
    pub created: Vec<Child>,
    /// The strategy's path.
    pub path: &'static str,
    /// What would end the update with less room.
    pub help: &'static str,
}

impl From<Vec<Child>> for Reconciled {
    fn from(children: Vec<Child>) -> Reconciled {
        Reconciled { children, ..Reconciled::default() }
    }
}

/// A controller or operator of one or more kinds.
pub trait Controller: Send + Sync {
    /// What it does about the stored `object`, which was `old` before an update.
    fn reconcile(&self, context: &Context, object: &Value, old: Option<&Value>) -> Reconciled;
}
