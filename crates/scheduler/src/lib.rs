//! Where kube-scheduler can put pods: its filters, against the cluster's nodes and the pods that are bound to them.
//!
//! Each filter rules out sets of nodes and says why. The scheduler's message, the findings for each pool and the room
//! for replicas are all read from those obstacles. A what-if runs the same filters on a fork of the [`Snapshot`].

mod attempt;
mod capacity;
mod daemons;
mod demand;
mod devices;
mod explain;
mod filter;
mod kinds;
mod line;
mod names;
mod neighbours;
mod nodes;
mod obstacle;
mod outcome;
mod pods;
mod relief;
mod replicas;
mod set;
mod snapshot;
mod stock;
mod storage;
mod term;
mod words;

pub use devices::{Count, is_gpu};
pub use kinds::KINDS;
pub use names::NodeNames;
pub use neighbours::{Footprint, Neighbours, Room};
pub use nodes::{NodeId, Nodes};
pub use outcome::{Answer, Outcome, SCHEDULER, place};
pub use pods::{PodId, PodInfo, owners};
pub use relief::{
    Autoscaler, Growth, NODE_COUNT, NewNode, NodeTemplate, Offer, Pending, Pool, Relief, Unplaced, Victim,
};
pub use replicas::{
    Budget, Fit, Limit, Packing, chooses_domain, fit, is_spread_with, pack, room_by_node, room_for, topology_keys,
};
pub use set::NodeSet;
pub use snapshot::{Changes, Index, Snapshot};
pub use stock::Stock;
pub use words::pair;
