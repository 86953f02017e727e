//! GKE, EKS and AKS ask the cloud's own authorizer about what RBAC does not allow.

use podfate_cluster::{Cluster, NODE, User};
use podfate_data::Value;
use podfate_finding::{ASK_LIVE, Finding, Id};

use crate::stage::{Notes, Outcome, Request, Stop};

/// The name for `--assume-pass`.
const WAIVER: &str = "cloud-iam";

/// The product whose authorizer may allow `user` more than RBAC does. It grants nothing to Kubernetes' own identities.
pub(crate) fn other_authorizer(cluster: &Cluster, user: &User) -> Option<&'static str> {
    let settings = cluster.settings();
    if !settings.observed || user.name.starts_with("system:") {
        return None;
    }
    // AKS does not mark its version.
    let is_of_aks = |node: &Value| node.labels().has("kubernetes.azure.com/cluster");
    let marked =
        [("-gke.", "GKE"), ("-eks-", "EKS")].into_iter().find(|(mark, _)| settings.server_version.contains(*mark));
    marked.map(|(_, name)| name).or_else(|| cluster.all(&NODE).iter().any(is_of_aks).then_some("AKS"))
}

/// `outcome`, in which a refusal by RBAC is only likely if another authorizer may allow the request.
pub(super) fn doubted(request: &Request, mut outcome: Outcome, notes: &mut Notes) -> Outcome {
    let Err(Stop::Refused(refusal)) = &mut outcome else { return outcome };
    // A binding to a role that does not exist is no 403.
    let cloud = other_authorizer(request.cluster, request.user).filter(|_| refusal.status.code == 403);
    let Some(cloud) = cloud else { return outcome };
    let statement = format!("the authorizer of {cloud} allows {} what RBAC does not", request.user.name);
    let waived = request.server.assume_pass.apply(Finding::gap(Id::NotChecked, "").waived_by(WAIVER, statement));
    if !waived.is_gap {
        notes.add(waived);
        return Ok(());
    }
    for finding in &mut refusal.findings {
        finding.doubt();
        finding.message.push_str(&format!(", unless the authorizer of {cloud} allows it"));
        let cure = finding.help.take().unwrap_or_default();
        let help = format!("{cure} {ASK_LIVE}If {cloud} allows it, pass --assume-pass {WAIVER}.");
        finding.help = Some(help.trim_start().to_owned());
    }
    outcome
}
