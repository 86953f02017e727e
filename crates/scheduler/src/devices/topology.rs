//! Which nodes reach which devices.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::inventory::{DeviceId, Inventory};
use super::plan::Plan;
use crate::nodes::{NodeId, Nodes};

pub(crate) struct Topology {
    /// The nodes of each of [`Inventory::sites`].
    pub(super) nodes_of: Vec<Vec<NodeId>>,
    /// The devices of each site.
    pub(super) devices_of: Vec<Vec<DeviceId>>,
    /// The sites of each node, in order.
    pub(super) sites_of: Vec<Vec<usize>>,
    /// Recent plans, by the specs of their claims.
    pub(super) plans: Mutex<HashMap<String, Arc<Plan>>>,
}

impl Topology {
    pub(crate) fn new(inventory: &Inventory, nodes: &Nodes) -> Topology {
        let (mut nodes_of, mut sites_of) = (Vec::new(), vec![Vec::new(); nodes.len()]);
        for (position, site) in inventory.sites.iter().enumerate() {
            let reached: Vec<NodeId> = match site["nodeName"].str() {
                "" if site["allNodes"].is_true() => nodes.all.iter().collect(),
                "" => nodes.meeting_affinity(&site["nodeSelector"]).iter().collect(),
                name => nodes.position(name).into_iter().collect(),
            };
            reached.iter().for_each(|node| sites_of[*node].push(position));
            nodes_of.push(reached);
        }
        let mut devices_of = vec![Vec::new(); inventory.sites.len()];
        inventory.devices.iter().enumerate().for_each(|(id, device)| devices_of[device.site].push(id));
        Topology { nodes_of, devices_of, sites_of, plans: Mutex::default() }
    }
}
