//! What stops an object only with some ways of installing it, and what is not followed of a custom resource.

use podfate_data::{ObjectKey, Pointer, Value, pod};

use super::Fate;
use crate::cluster::{CRD, SERVICE_ACCOUNT};
use crate::request::json_size;
use crate::{Cluster, Finding, Id};

pub(super) const HOOK: &str = "helm.sh/hook";
/// What all of an object's annotations may hold, among them kubectl's copy of the object.
const ANNOTATION_BYTES: usize = 256 << 10;

pub(super) fn add_findings(cluster: &Cluster, subject: &Value, fate: &mut Fate) {
    if let Some(template) = pod::template_path(&fate.gvk) {
        fate.findings.extend(hook_before_its_account(cluster, subject, &fate.subject, template));
        return;
    }
    let kind = fate.gvk.group_kind();
    if (kind == CRD || kind.kind == "ConfigMap") && json_size(subject) > ANNOTATION_BYTES {
        let message = format!("too large for kubectl apply without --server-side: {}", fate.subject);
        fate.findings.push(Finding::note(Id::NotChecked, message).by("kubectl"));
    }
    let settles_pods = ["hostNetwork", "image", "nodeSelector", "replicas", "securityContext", "tolerations"];
    let has_such = |holder: &Value| settles_pods.iter().any(|field| holder.has(field));
    let seems_to_run =
        || has_such(&subject["spec"]) || subject["spec"].entries().iter().any(|(_, part)| has_such(part));
    let is_policy = kind.kind == "PodDefault" || kind.group.ends_with("gatekeeper.sh");
    if fate.requests.len() == 1 && !is_policy && podfate_schema::built_in(&kind).is_none() && seems_to_run() {
        let message = format!("not followed to the pods that an operator may make: {}", kind.kind);
        fate.findings.push(Finding::note(Id::NotChecked, message).by("podfate"));
    }
}

/// Helm runs a pre-install hook before it creates anything that is no such hook itself.
fn hook_before_its_account(cluster: &Cluster, subject: &Value, key: &ObjectKey, template: &str) -> Option<Finding> {
    let is_early = |object: &Value| object.annotations()[HOOK].str().contains("pre-install");
    let path = is_early(subject).then(|| Pointer::new(template).key("spec").key("serviceAccountName"))?;
    let account = cluster.get(&SERVICE_ACCOUNT, &key.namespace, path.find(subject)?.str()).present()?;
    let account =
        Some(ObjectKey::of(&account)).filter(|key| !is_early(&account) && cluster.news().any(|new| new == key))?;
    let message = format!("helm install runs this hook before it creates {account}, so the hook gets no pod");
    let help = "Make the account a pre-install hook too, with a lower helm.sh/hook-weight.";
    Some(Finding::warning(Id::ServiceAccountMissing, message).by("Helm").at(path, "").help(help))
}
