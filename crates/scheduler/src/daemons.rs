//! The DaemonSet and static pods that a new node gets before any other.

use std::collections::BTreeMap;

use podfate_cluster::{Cluster, POD};
use podfate_data::pod::controller_of;
use podfate_data::{GroupKind, Gvk, Text, Value, map};

use crate::nodes::Nodes;

const DAEMON_SET: GroupKind = GroupKind::new("apps", "DaemonSet");
const MIRROR: &str = "kubernetes.io/config.mirror";

/// A pod of each DaemonSet, by the set's namespace and name.
pub(crate) struct Daemons(BTreeMap<(Text, Text), Daemon>);

struct Daemon {
    pod: Value,
    /// Whether the DaemonSet was given. Its pods alone do not show its node affinity, which their controller replaces.
    is_given: bool,
}

impl Daemons {
    pub(crate) fn of(cluster: &Cluster) -> Daemons {
        let mut daemons = BTreeMap::new();
        for set in cluster.all(&DAEMON_SET) {
            let mut pod = map! { "apiVersion" => "v1", "kind" => "Pod", "spec" => &set["spec"]["template"]["spec"] };
            podfate_registry::set_defaults(&Gvk::of(&pod), &mut pod, cluster.release());
            daemons.insert((set.namespace().into(), set.name().into()), Daemon { pod, is_given: true });
        }
        for (key, pod) in cluster.all(&POD).iter().filter_map(|pod| Some((daemon_set_of(pod)?, pod))) {
            daemons.entry(key).or_insert_with(|| {
                let mut pod = pod.clone();
                pod.entry("spec").make_map().retain(|field, _| field != "nodeName" && field != "affinity");
                Daemon { pod, is_given: false }
            });
        }
        Daemons(daemons)
    }

    /// The pods for a new `node`. If it copies an existing node, `neighbours` are that node's pods, static ones
    /// included.
    pub(crate) fn on(&self, node: &Value, neighbours: Option<Vec<&Value>>) -> Vec<Value> {
        let is_daemon = |pod: &&Value| daemon_set_of(pod).is_some() || pod.annotations().has(MIRROR);
        let mut pods: Vec<_> = neighbours.iter().flatten().copied().filter(is_daemon).cloned().collect();
        let present: Vec<_> = pods.iter().filter_map(daemon_set_of).collect();
        let alone = Nodes::new(std::slice::from_ref(node));
        let others = self.0.iter().filter(|(key, daemon)| {
            (daemon.is_given || neighbours.is_none())
                && !present.contains(key)
                && !alone.suitable(&daemon.pod["spec"]).is_empty()
        });
        pods.extend(others.map(|(_, daemon)| daemon.pod.clone()));
        pods
    }
}

fn daemon_set_of(pod: &Value) -> Option<(Text, Text)> {
    let owner = controller_of(pod).filter(|owner| owner["kind"] == "DaemonSet")?;
    Some((pod.namespace().into(), owner["name"].text()))
}
