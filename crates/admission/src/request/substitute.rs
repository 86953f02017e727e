//! A dry run with another account or sender than the real one, and whether its answer holds for that.

use podfate_cluster::Cluster;
use podfate_data::{Edit, ObjectKey, Value};

use super::{Author, Step, Trace};
use crate::client::DryRun;

pub(super) const ACCOUNT_FIELDS: [&str; 2] = ["serviceAccount", "serviceAccountName"];
pub(super) const MOUNTS_TOKEN: &str = "automountServiceAccountToken";

/// The pod `sent` with the default account, and with what its own `account` would give it.
pub(super) fn as_default_account(cluster: &Cluster, sent: &Value, account: &ObjectKey) -> Value {
    let stored = cluster.get(&account.kind, &account.namespace, &account.name).present().unwrap_or_default();
    let mut pod = sent.clone();
    let spec = pod.entry("spec");
    ACCOUNT_FIELDS.into_iter().for_each(|field| spec.set(field, "default"));
    for field in [MOUNTS_TOKEN, "imagePullSecrets"].into_iter().filter(|field| stored.has(field)) {
        spec.set_default(field, &stored[field]);
    }
    pod
}

/// Whether the local chain judges the `real` request otherwise than the `substitute` that got the server's `answer`.
pub(super) fn is_judged_otherwise(real: &Trace, substitute: &Trace, answer: &DryRun) -> bool {
    // A refusal that the local chain foresees for neither comes from something that it cannot read.
    real.refused_by != substitute.refused_by || answer.outcome.is_ok() && edits(real) != edits(substitute)
}

/// What policies and plugins change. The ServiceAccount plugin differs by the account alone.
fn edits(trace: &Trace) -> Vec<Edit> {
    let steps = trace.steps.iter().filter(|step| step.author != Author::Server && step.actor != "ServiceAccount");
    steps.flat_map(Step::edits).collect()
}
