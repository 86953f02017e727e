//! KubeRay v1.7.0 (github.com/ray-project/kuberay, ray-operator/controllers/ray). A RayJob and a RayService each
//! create a RayCluster.

mod cluster;
mod job;
mod owner_rules;
mod pod;
mod rules;
mod service;

pub use job::implied_template;

use podfate_cluster::{Cluster, POD, generated};
use podfate_data::{Selector, Value, map};
use podfate_finding::Id;
use podfate_workload::child::{owned, set_label};
use podfate_workload::{Child, Context, Idle, Reconciled, template};

use super::flags::Flags;
use super::{Hook, Operator, Review, Wording};

pub(super) const OPERATOR: Operator = Operator {
    kinds: KINDS,
    reconcile,
    webhooks: WEBHOOKS,
    marks: &["ray"],
    adds_variables: pod::has_more_variables,
    flags: &[Flags {
        operator: "kuberay-operator",
        takes: |_| true,
        namespaces: "watch-namespace",
        unfollowed: &["batch-scheduler", "config"],
        switches: &[
            ("ENABLE_DETERMINISTIC_HEAD_POD_NAME", "false", |_| true),
            ("ENABLE_INIT_CONTAINER_INJECTION", "true", |_| true),
            ("ENABLE_LOGIN_SHELL", "false", |_| true),
            ("ENABLE_PROBES_INJECTION", "true", |_| true),
            ("ENABLE_RAY_HEAD_CLUSTER_IP_SERVICE", "false", |_| true),
            ("ENABLE_ZERO_DOWNTIME", "true", |object| object["kind"] == "RayService"),
            ("RayMultiHostIndexing", "true", has_several_hosts),
            ("SidecarSubmitterRestart", "false", |object| object["spec"]["submissionMode"] == "SidecarMode"),
        ],
    }],
    ..Operator::BARE
};

const KINDS: &[(&str, &str)] = &[("ray.io", "RayCluster"), ("ray.io", "RayJob"), ("ray.io", "RayService")];
/// A stock installation has none of them.
const WEBHOOKS: &[Hook] = &[
    webhook("vraycluster.kb.io", "/validate-ray-io-v1-raycluster"),
    webhook("vrayjob.kb.io", "/validate-ray-io-v1-rayjob"),
    webhook("vrayservice.kb.io", "/validate-ray-io-v1-rayservice"),
];
const PRODUCT: &str = "KubeRay";
const CREATOR: &str = "system:serviceaccount:default:kuberay-operator";
const CLUSTER: &str = "ray.io/cluster";
const ORIGIN_KIND: &str = "ray.io/originated-from-crd";
const ORIGIN_NAME: &str = "ray.io/originated-from-cr-name";
/// The label of a RayService's pods.
const SERVE: &str = "ray.io/serve";

const fn webhook(name: &'static str, path: &'static str) -> Hook {
    Hook::validating(name, path, KINDS, Wording::Invalid, rules::admit).optional()
}

fn reconcile(context: &Context, object: &Value, old: Option<&Value>) -> Reconciled {
    let mut review = Review::new(context.cluster, old);
    let mut reconciled = match object["kind"].str() {
        "RayJob" => job::reconcile(&mut review, object),
        "RayService" => service::reconcile(&mut review, object),
        _ => cluster::reconcile(&mut review, object),
    };
    // MultiKueue runs it in another cluster.
    let is_foreign = object["spec"]["managedBy"].as_str().is_some_and(|manager| manager != "ray.io/kuberay-operator");
    let foreign = Idle::when(is_foreign, "another controller manages it", "/spec/managedBy");
    if let Some(idle) = foreign.or_else(|| template::suspension(object)) {
        reconciled.children.iter_mut().for_each(|child| child.idle = Some(idle.clone()));
    }
    if !is_foreign {
        rules::name(&mut review, object);
        reconciled.findings.splice(..0, review.findings(Id::OperatorRefuses, PRODUCT, object));
    }
    reconciled
}

/// The RayCluster `name` of a RayJob or RayService, from the `field` of its spec.
fn cluster_of(owner: &Value, field: &str, name: &str) -> Child {
    let mut cluster = owned(
        "ray.io/v1",
        "RayCluster",
        owner,
        &map! { "metadata" => &owner["metadata"], "spec" => &owner["spec"][field] },
    );
    cluster.entry("metadata").remove("finalizers");
    cluster.entry("metadata").set("name", name);
    set_label(&mut cluster, ORIGIN_KIND, &owner["kind"]);
    set_label(&mut cluster, ORIGIN_NAME, owner.name());
    let source = format!("/spec/{field}");
    Child::of_operator(cluster, CREATOR, &source).taking("/spec", &source).taking("/metadata", "/metadata")
}

/// The name of a RayCluster that `owner` has yet to create.
fn new_name(owner: &Value) -> String {
    format!("{}-{}", owner.name(), generated::suffix(&[owner.name()], 5))
}

/// The RayClusters of `owner` that have pods, and a selector for those. A pod does not name the RayJob or RayService,
/// but its cluster's name is theirs with five random characters, among which is no vowel.
fn running(cluster: &Cluster, owner: &Value) -> (Option<String>, Option<Selector>) {
    let is_own = |name: &&str| {
        let end =
            name.strip_prefix(owner.name()).and_then(|end| end.strip_prefix("-raycluster-").or(end.strip_prefix('-')));
        end.is_some_and(|end| end.len() == 5 && end.chars().all(|c| "bcdfghjklmnpqrstvwxz2456789".contains(c)))
    };
    let pods = cluster.list(&POD, owner.namespace()).iter();
    let pods = pods.filter(|pod| owner["kind"] == "RayService" || !pod.labels().has(SERVE));
    let mut names: Vec<_> = pods.map(|pod| pod.labels()[CLUSTER].str()).filter(is_own).collect();
    let status = &owner["status"];
    names.extend([status, &status["activeServiceStatus"]].into_iter().filter_map(|it| it["rayClusterName"].as_str()));
    names.dedup();
    let Some(first) = names.first() else { return (None, None) };
    let test = map! { "key" => CLUSTER, "operator" => "In", "values" => Value::from_iter(names.iter().copied()) };
    (Some((*first).to_owned()), Selector::from_value(&map! { "matchExpressions" => vec![test] }).ok())
}

fn is_autoscaled(spec: &Value) -> bool {
    spec["enableInTreeAutoscaling"].is_true()
}

/// The container that runs Ray is a template's first.
fn ray_container(group: &Value) -> &Value {
    &group["template"]["spec"]["containers"][0]
}

/// Whether a replica of one of its groups is several pods.
fn has_several_hosts(object: &Value) -> bool {
    let spec = &object["spec"];
    let clusters = [spec, &spec["rayClusterSpec"], &spec["rayClusterConfig"]];
    clusters.into_iter().flat_map(|it| it["workerGroupSpecs"].items()).any(|group| group["numOfHosts"].int() > 1)
}
