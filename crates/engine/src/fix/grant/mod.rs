//! For a workload that really needs privilege: the narrowest change to the cluster that admits it as it is.

mod hold;
mod psp;
mod scc;

use std::collections::{BTreeMap, BTreeSet};

use podfate_admission::plugins::pod_security::{Level, Mode, Standard, violations};
use podfate_cluster::{Cluster, NAMESPACE};
use podfate_data::{ObjectKey, Text, Value, map};
use podfate_finding::Id;

use crate::fate::Fate;

/// The first version that serves ValidatingAdmissionPolicy by default.
const POLICIES_SINCE: u8 = 30;

/// Objects for the cluster, and the privileges that they grant.
#[derive(Default)]
pub struct Grant {
    /// In the order in which they are safe to apply.
    pub objects: Vec<Value>,
    /// Who may then do what, a sentence each.
    pub opens: Vec<String>,
    /// Why something was not granted.
    pub withheld: Vec<String>,
}

/// The grant for those of `fates` whose pods PodSecurityPolicy, OpenShift's SCCs or Pod Security refuse.
pub fn for_refused(cluster: &Cluster, fates: &[&Fate]) -> Grant {
    let mut grant = Grant::default();
    let mut by_namespace = BTreeMap::<Text, Vec<&Value>>::new();
    for fate in fates {
        let is_refused_by = |id| fate.findings.iter().any(|finding| finding.id == id && finding.is_blocker());
        let holds = |actor: &Text| Level::ALL.iter().any(|level| *actor == hold::name(&fate.subject.namespace, *level));
        let is_held = fate.findings.iter().any(|finding| finding.is_blocker() && holds(&finding.actor));
        let pods = fate.requests.iter().filter(|trace| trace.gvk.is("", "Pod") && trace.refusal.is_some());
        for (index, pod) in pods.map(|trace| &trace.object).enumerate() {
            if is_refused_by(Id::Psp) {
                psp::add(&mut grant, &policy_name(&fate.subject, index), pod);
            }
            if is_refused_by(Id::Scc) {
                scc::add(cluster, &mut grant, &policy_name(&fate.subject, index), pod);
            }
            if is_refused_by(Id::PodSecurity) || is_held {
                by_namespace.entry(fate.subject.namespace.clone()).or_default().push(pod);
            }
        }
    }
    by_namespace.iter().for_each(|(namespace, pods)| lower_level(cluster, &mut grant, namespace, pods));
    grant
}

/// `index` tells apart the pods of one workload.
fn policy_name(workload: &ObjectKey, index: usize) -> String {
    let suffix = if index == 0 { String::new() } else { format!("-{}", index + 1) };
    let ObjectKey { kind, namespace, name } = workload;
    format!("{namespace}.{}.{}{suffix}", kind.kind.to_lowercase(), name.trim_end_matches('-'))
}

/// The Role and RoleBinding, both called `name`, that let `account` use `policy`.
fn role_to_use(group: &str, resource: &str, policy: &str, name: &str, namespace: &str, account: &str) -> [Value; 2] {
    const RBAC: &str = "rbac.authorization.k8s.io";
    let list = |item: &str| vec![Value::from(item)];
    let rule = map! { "apiGroups" => list(group), "resourceNames" => list(policy), "resources" => list(resource), "verbs" => list("use") };
    let metadata = map! { "name" => name, "namespace" => namespace };
    [
        map! { "apiVersion" => format!("{RBAC}/v1"), "kind" => "Role", "metadata" => &metadata, "rules" => vec![rule] },
        map! {
            "apiVersion" => format!("{RBAC}/v1"),
            "kind" => "RoleBinding",
            "metadata" => &metadata,
            "roleRef" => map! { "apiGroup" => RBAC, "kind" => "Role", "name" => name },
            "subjects" => vec![map! { "kind" => "ServiceAccount", "name" => account, "namespace" => namespace }],
        },
    ]
}

fn account(pod: &Value) -> &str {
    pod["spec"]["serviceAccountName"].as_str().unwrap_or("default")
}

fn who_gains(namespace: &str, account: &str) -> String {
    let shared =
        if account == "default" { " That is every pod that names no account: give the workload its own." } else { "" };
    format!("Whoever may create pods in {namespace} can run them as {account}.{shared}")
}

fn lower_level(cluster: &Cluster, grant: &mut Grant, name: &str, pods: &[&Value]) {
    let release = cluster.release();
    let Some(namespace) = cluster.get(&NAMESPACE, "", name).present() else { return };
    let enforced = Mode::Enforce.standard(&namespace, release);
    let (former, mut exempt) = hold::earlier(cluster, name).unwrap_or((enforced, hold::Exemptions::new()));
    if release.before(POLICIES_SINCE) {
        return grant.withheld.push(format!(
            "before Kubernetes 1.{POLICIES_SINCE} no policy can hold the rest of {name} to {}, so a grant would open the whole namespace; \
             give the workload a namespace of its own",
            former.level.name()
        ));
    }
    let baseline = Standard { level: Level::Baseline, ..former };
    let level = if pods.iter().all(|pod| violations(baseline, pod, release).is_empty()) {
        enforced.level.min(Level::Baseline)
    } else {
        Level::Privileged
    };
    let mut reasons = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (pod, violation) in
        pods.iter().flat_map(|pod| violations(former, pod, release).into_iter().map(move |found| (*pod, found)))
    {
        exempt.entry(violation.check.into()).or_default().insert(account(pod).into());
        reasons.entry(account(pod)).or_default().insert(violation.reason);
    }
    grant.objects.extend(hold::policy(name, former, release, &exempt));

    let mut metadata = map! { "labels" => namespace.labels(), "name" => name };
    metadata.entry("labels").remove("kubernetes.io/metadata.name");
    metadata.entry("labels").set(Mode::Enforce.label(), level.name());
    // `kubectl apply` would remove the annotations that the manifest omits.
    let annotations = namespace.annotations().entries().iter().filter(|(key, _)| !key.contains("last-applied"));
    annotations.for_each(|(key, value)| metadata.entry("annotations").set(key, value));
    grant.objects.push(map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => metadata });

    for (account, reasons) in reasons {
        let reasons = Vec::from_iter(reasons).join(", ");
        grant.opens.push(format!(
            "ServiceAccount {name}/{account} may run pods with: {reasons}. {}",
            who_gains(name, account)
        ));
    }
    if level < enforced.level {
        grant.opens.push(format!(
            "Namespace {name} goes from {} to {}. Only the new policy holds its other pods to {}: apply it first, and never delete it alone.",
            enforced.level.name(),
            level.name(),
            former.level.name()
        ));
    }
}
