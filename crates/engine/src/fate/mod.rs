//! The whole way of one manifest: its request, its controllers' requests, and what becomes of the pods.

mod frozen;
mod install;
mod landing;
mod summary;
mod unseen;
mod walk;

use podfate_data::{Gvk, ObjectKey, Selector, Value};

pub use crate::plugins::quota::{Charge, Tally};
use crate::request::Trace;
use crate::schedule::NodeNames;
use crate::{Cluster, Finding, User};

/// What is asked of a cluster.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The manifest, as written.
    pub object: &'a Value,
    /// The stored object that it updates.
    pub old: Option<&'a Value>,
    /// Who applies it.
    pub user: &'a User,
}

/// The answer in a word. Of several that hold, the first counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Verdict {
    /// The API server refuses the object or its pod.
    Denied,
    /// The pod fits no node.
    Unschedulable,
    /// The pod can land outside the nodes that it is meant for.
    Misplaced,
    /// The kubelet cannot start the pod.
    FailsOnNode,
    /// The pod runs, but can never be updated.
    Frozen,
    /// Something on the way could not be evaluated.
    Unknown,
    /// Nothing stops it.
    Passes,
}

impl Verdict {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Denied => "denied",
            Verdict::Unschedulable => "unschedulable",
            Verdict::Misplaced => "misplaced",
            Verdict::FailsOnNode => "fails-on-node",
            Verdict::Frozen => "frozen",
            Verdict::Unknown => "unknown",
            Verdict::Passes => "passes",
        }
    }

    /// Whether it comes with an error finding.
    pub fn is_failure(self) -> bool {
        self < Verdict::Unknown
    }
}

/// Where a pod can land.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// Every node that fits, by name.
    pub nodes: NodeNames,
    /// The scheduler's line, when none does.
    pub message: Option<String>,
    /// The selectors of the placement rules that it breaks.
    pub expected: Vec<Selector>,
    /// Whether nothing that podfate could not evaluate has a say.
    pub is_certain: bool,
}

/// What becomes of one manifest.
#[derive(Clone, Debug)]
pub struct Fate {
    /// Its kind and version.
    pub gvk: Gvk,
    /// Its kind, namespace and name.
    pub subject: ObjectKey,
    /// The answer in a word.
    pub verdict: Verdict,
    /// The requests that would really be made, the user's own first. A rehearsed update is among them if it is refused.
    pub requests: Vec<Trace>,
    /// Where its pod can land, if any node is known.
    pub placement: Option<Placement>,
    /// The findings in the order of the way. Their paths hold in the manifest.
    pub findings: Vec<Finding>,
    /// What it adds to the use of quotas, for a [`Tally`] of several manifests.
    pub charges: Vec<Charge>,
}

impl Fate {
    /// Lowers the verdict to `verdict`, unless it is worse already.
    pub fn conclude(&mut self, verdict: Verdict) {
        self.verdict = self.verdict.min(verdict);
    }
}

/// Follows a manifest as far as it gets, and on past a refusal for the blockers behind it.
pub fn judge(cluster: &Cluster, question: Question) -> Fate {
    let mut fate = walk::follow(cluster, question);
    crate::apparmor::add_findings(question.object, &mut fate);
    install::add_findings(cluster, question.object, &mut fate);
    summary::add_cluster_findings(cluster, &mut fate);
    unseen::add_findings(cluster, question.user, &mut fate);
    summary::tidy(&mut fate.findings);
    fate
}
