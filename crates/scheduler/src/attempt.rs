//! One pod against every node.

use std::collections::BTreeSet;
use std::sync::Arc;

use podfate_cluster::{Cluster, PodSet};
use podfate_data::{Pointer, ServerVersion, Text, Value};
use podfate_finding::Finding;

use crate::capacity::{Need, Rule};
use crate::demand;
use crate::devices::{Claim, Part, Plan};
use crate::nodes::Nodes;
use crate::obstacle::{Cause, Halt, Obstacle};
use crate::set::NodeSet;
use crate::snapshot::{Incoming, Snapshot};
use crate::storage::{Tie, claim_name};
use crate::term::{Namespace, Term};

/// The result of the filters for one pod. Unlike in kube-scheduler, every filter runs on every node.
pub(crate) struct Attempt<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) snapshot: &'a Snapshot<'a>,
    pub(crate) nodes: &'a Nodes,
    pub(crate) pod: &'a Value,
    pub(crate) namespace: Namespace,
    /// The claims that the pod's controller makes for it alone.
    pub(crate) claims: &'a [Value],
    /// As in [`PodSet::shared`].
    pub(crate) shared: &'a [Value],
    /// In the scheduler's order.
    pub(crate) obstacles: Vec<Obstacle>,
    /// In the scheduler's order; it reports the first.
    pub(crate) halts: Vec<Halt>,
    /// The only nodes that some of the scheduler's plugins let it look at.
    pub(crate) shortlists: Vec<Shortlist>,
    /// What had to be assumed.
    pub(crate) notes: Vec<Finding>,

    // The filters fill in the rest for `fit`, which counts the pod's replicas.
    /// What each replica needs of its node, besides resources and host ports.
    pub(crate) needs: Vec<Need>,
    /// Limits on the replicas in a topology domain.
    pub(crate) rules: Vec<Rule>,
    /// Whether `needs` and `rules` are only upper bounds, so that the replicas must be simulated one by one.
    pub(crate) is_irregular: bool,
    /// The ReadWriteOnce claims: each with its name, its volume's field, and whether each replica has its own.
    pub(crate) ties: Vec<(Tie, Text, Pointer, bool)>,
    /// For [`Incoming::takes`].
    pub(crate) takes: Vec<(Text, i64)>,
    /// For [`Incoming::volumes`].
    pub(crate) volumes: Vec<Vec<(Text, NodeSet)>>,
    pub(crate) devices: Option<DeviceClaims>,
}

/// The pod's ResourceClaims, without those that podfate could not evaluate.
pub(crate) struct DeviceClaims {
    pub(crate) all: Arc<[Claim]>,
    /// Those that are not allocated yet, which `plan` is for.
    pub(crate) pending: Arc<[Claim]>,
    pub(crate) plan: Arc<Plan>,
    /// What the filter cost, in devices examined.
    pub(crate) work: usize,
    /// Whether some node counts as fitting only because podfate cannot tell.
    pub(crate) is_undecided: bool,
}

impl DeviceClaims {
    /// Whether pods on different nodes have no claim and no device in common.
    pub(crate) fn are_local(&self) -> bool {
        self.all.iter().all(|claim| claim.shared.is_none()) && self.plan.parts.iter().all(Part::is_local)
    }
}

/// The nodes that a plugin names in advance (`PreFilterResult`). They need not exist.
pub(crate) struct Shortlist {
    pub(crate) plugin: &'static str,
    pub(crate) names: BTreeSet<Text>,
}

impl<'a> Attempt<'a> {
    /// Before any filter has run.
    pub(crate) fn new(snapshot: &'a Snapshot<'a>, set: &'a PodSet) -> Attempt<'a> {
        let (cluster, nodes, pod) = (snapshot.cluster, snapshot.nodes(), &set.pod);
        let (obstacles, halts, shortlists, notes, needs, rules, ties, takes, volumes) = Default::default();
        let namespace = Namespace::of(cluster, pod.namespace());
        Attempt {
            cluster,
            snapshot,
            nodes,
            pod,
            namespace,
            claims: &set.claims,
            shared: &set.shared,
            obstacles,
            halts,
            shortlists,
            notes,
            needs,
            rules,
            is_irregular: false,
            ties,
            takes,
            volumes,
            devices: None,
        }
    }

    /// The pod, ready to be assumed.
    pub(crate) fn incoming(&self) -> Arc<Incoming> {
        let (pod, release) = (self.pod, self.release());
        Arc::new(Incoming {
            pod: pod.clone(),
            namespace: self.namespace.clone(),
            takes: [demand::counts(pod, release), self.takes.clone()].concat().into(),
            ports: demand::host_ports(self.spec(), release).into_iter().map(|(port, _)| port).collect(),
            anti_affinity: Term::required(pod, "podAntiAffinity", release),
            claims: self.shared_claims(),
            volumes: self.volumes.clone(),
            devices: self.devices.as_ref().map(|devices| devices.all.clone()),
        })
    }

    /// The names of the claims that the pod shares with its replicas.
    pub(crate) fn shared_claims(&self) -> Vec<Text> {
        let volumes = self.spec()["volumes"].items().iter().filter(|volume| !volume.has("ephemeral"));
        let names = volumes.filter_map(|volume| claim_name(self.pod, volume));
        names.filter(|name| self.claims.iter().all(|private| private.name() != name)).collect()
    }

    /// Whether `term` picks the pod.
    pub(crate) fn is_picked_by(&self, term: &Term) -> bool {
        term.picks(&self.namespace, self.pod.labels())
    }

    pub(crate) fn spec(&self) -> &'a Value {
        &self.pod["spec"]
    }

    pub(crate) fn release(&self) -> &'a ServerVersion {
        self.cluster.release()
    }

    pub(crate) fn rule_out(&mut self, nodes: NodeSet, path: impl Into<Pointer>, cause: Cause) {
        if !nodes.is_empty() {
            self.obstacles.push(Obstacle { cause, nodes, path: path.into() });
        }
    }

    /// The nodes that no obstacle for which `matters` holds rules out.
    pub(crate) fn clear_of(&self, matters: impl Fn(&Cause) -> bool) -> NodeSet {
        let obstacles = self.obstacles.iter().filter(|obstacle| matters(&obstacle.cause));
        obstacles.fold(self.nodes.all.clone(), |nodes, obstacle| nodes.without(&obstacle.nodes))
    }

    /// The nodes that preemption could make fit.
    pub(crate) fn within_reach(&self) -> NodeSet {
        self.obstacles.iter().fold(self.nodes.all.clone(), |nodes, obstacle| match &obstacle.cause {
            Cause::Short { resource, wanted } => {
                nodes.without(&obstacle.nodes.filter(self.nodes.too_small_for(resource, *wanted)))
            }
            cause if cause.yields_to_eviction() => nodes,
            _ => nodes.without(&obstacle.nodes),
        })
    }

    /// The intersection of the shortlists, if there is any.
    pub(crate) fn shortlist(&self) -> Option<BTreeSet<Text>> {
        self.shortlists.iter().map(|list| list.names.clone()).reduce(|a, b| &a & &b)
    }

    /// The nodes that the scheduler looks at.
    pub(crate) fn considered(&self) -> NodeSet {
        self.shortlist()
            .map_or_else(|| self.nodes.all.clone(), |names| self.nodes.named(names.iter().map(Text::as_str)))
    }

    /// A shortlisted node that does not exist. Before 1.30 kube-scheduler then fails the pod.
    pub(crate) fn fatally_absent_node(&self) -> Option<Text> {
        let names = self.shortlist().filter(|_| self.release().before(30))?;
        names.into_iter().find(|name| self.nodes.position(name).is_none())
    }

    /// The nodes that fit.
    pub(crate) fn fitting(&self) -> NodeSet {
        if !self.halts.is_empty() || self.fatally_absent_node().is_some() {
            return self.nodes.none();
        }
        self.clear_of(|_| true).and(&self.considered())
    }

    /// The obstacles that rule out one of `nodes`.
    pub(crate) fn against(&self, nodes: &NodeSet) -> impl Iterator<Item = &Obstacle> {
        self.obstacles.iter().filter(|obstacle| obstacle.nodes.intersects(nodes))
    }
}
