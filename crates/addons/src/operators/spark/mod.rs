//! SparkApplication (github.com/kubeflow/spark-operator v2.5: internal/controller/sparkapplication and
//! internal/webhook). `spark-submit` creates the driver, and the driver creates the executors.

mod pod;

use podfate_cluster::{Cluster, User};
use podfate_data::go::Quoted;
use podfate_data::{Value, map};
use podfate_registry::names::Syntax;
use podfate_workload::child::owned;
use podfate_workload::{Child, Idle, Reconciled, template};

use self::pod::Role;
use super::children::{headless_service, named, unless_present};
use super::flags::Flags;
use super::outcome::{depends_on, field, followed, if_defined};
use super::overlay::{only, respell_amounts};
use super::{Hook, Operator, Review, Wording, labelled};
use crate::config_maps::Followed;

pub(super) const OPERATOR: Operator = Operator {
    kinds: KINDS,
    reconcile: |context, object, _| match object["kind"].str() {
        "SparkApplication" => followed(object, |into| reconcile(context.cluster, object, into)),
        _ => followed(object, |into| schedule(context.cluster, object, into)),
    },
    webhooks: WEBHOOKS,
    marks: &["spark"],
    flags: &[Flags {
        operator: "spark-operator-controller",
        takes: |_| true,
        namespaces: "namespaces",
        unfollowed: &["default-batch-scheduler"],
        switches: &[("LoadSparkDefaults", "false", |_| true), ("RestSubmitter", "false", |_| true)],
    }],
    ..Operator::BARE
};

const KINDS: &[(&str, &str)] =
    &[("sparkoperator.k8s.io", "SparkApplication"), ("sparkoperator.k8s.io", "ScheduledSparkApplication")];
const CREATOR: &str = "system:serviceaccount:spark-operator:spark-operator-controller";
const LABEL: &str = "sparkoperator.k8s.io/app-name";
/// The names of the pod webhook in the Helm chart, and in the kustomization.
const POD_WEBHOOKS: [&str; 2] = ["mutate--v1-pod.sparkoperator.k8s.io", "mutate-pod.sparkoperator.k8s.io"];

const fn defaulting(name: &'static str) -> Hook {
    Hook::defaulting(name, "", KINDS, default).optional()
}

const fn validating(name: &'static str) -> Hook {
    Hook::validating(name, "", KINDS, Wording::Aggregate, validate).optional()
}

/// The pod webhook copies fields from the application, so the pods that are built here have them already.
const WEBHOOKS: &[Hook] = &[
    Hook::defaulting(POD_WEBHOOKS[0], "", &[("", "Pod")], |_, _| {}),
    Hook::defaulting(POD_WEBHOOKS[1], "", &[("", "Pod")], |_, _| {}),
    defaulting("mutate-sparkoperator-k8s-io-v1beta2-sparkapplication.sparkoperator.k8s.io"),
    defaulting("mutate-sparkoperator-k8s-io-v1beta2-scheduledsparkapplication.sparkoperator.k8s.io"),
    defaulting("mutate-sparkapplication.sparkoperator.k8s.io"),
    defaulting("mutate-scheduledsparkapplication.sparkoperator.k8s.io"),
    validating("validate-sparkoperator-k8s-io-v1beta2-sparkapplication.sparkoperator.k8s.io"),
    validating("validate-sparkoperator-k8s-io-v1beta2-scheduledsparkapplication.sparkoperator.k8s.io"),
    validating("validate-sparkapplication.sparkoperator.k8s.io"),
    validating("validate-scheduledsparkapplication.sparkoperator.k8s.io"),
];

fn default(_: &mut Review, application: &mut Value) {
    respell_amounts(application);
    if application["kind"] != "SparkApplication" {
        return;
    }
    let given = application["spec"].clone();
    let spec = application.entry("spec");
    spec.set_default("type", "Scala");
    spec.set_default("mode", "cluster");
    spec.entry("restartPolicy").set_default("type", "Never");
    for role in ["driver", "executor"] {
        for (field, usual) in [("cores", Value::from(1)), ("memory", "1g".into())] {
            if !given["sparkConf"].has(&format!("spark.{role}.{field}")) {
                spec.entry(role).set_default(field, usual);
            }
        }
    }
    if !given["sparkConf"].has("spark.executor.instances") && !is_dynamic(&given) {
        spec.entry("executor").set_default("instances", 1);
    }
}

fn validate(review: &mut Review, application: &Value) {
    let (spec, name) = (&application["spec"], application.name());
    let faults = Syntax::Dns1035Label.faults(name, review.cluster.release()).join(", ");
    let denied = |(key, value): &(podfate_data::Text, Value)| {
        let why = match key.strip_prefix("spark.kubernetes.").unwrap_or(key) {
            "authenticate.driver.serviceAccountName" | "authenticate.executor.serviceAccountName" => {
                "configure the service account via the CRD spec instead".into()
            }
            key if key.starts_with("authenticate.") && key.contains("oauthToken") && !key.contains("submission") => {
                "authentication credentials are managed by the operator".into()
            }
            "driver.master" | "spark.master" => "this value is managed by the operator".into(),
            "container.image" | "driver.container.image" | "executor.container.image" => {
                "use the image field on the CRD instead".into()
            }
            "namespace" if *value != application.namespace() => {
                format!(
                    "must equal the application namespace {}, got {}",
                    Quoted(application.namespace()),
                    Quoted(value.str())
                )
            }
            _ => return None,
        };
        Some(format!("sparkConf key {} is not allowed: {why}", Quoted(key)))
    };
    if !faults.is_empty() {
        review
            .refuse("metadata.name", format!("invalid {} name {}: {faults}", application["kind"].str(), Quoted(name)));
    } else if spec.has("nodeSelector") && (spec["driver"].has("nodeSelector") || spec["executor"].has("nodeSelector")) {
        review.refuse(
            "spec.nodeSelector",
            "node selector cannot be defined at both SparkApplication and Driver/Executor",
        );
    } else if let Some(message) = spec["sparkConf"].entries().iter().find_map(denied) {
        review.refuse("spec.sparkConf", message);
    }
}

fn is_dynamic(spec: &Value) -> bool {
    spec["dynamicAllocation"]["enabled"].is_true() || spec["sparkConf"]["spark.dynamicAllocation.enabled"] == "true"
}

fn schedule(cluster: &Cluster, scheduled: &Value, into: &mut Reconciled) -> Followed<()> {
    let template =
        map! { "metadata" => only(&scheduled["metadata"], &["labels"]), "spec" => &scheduled["spec"]["template"] };
    let mut application = owned(scheduled["apiVersion"].str(), "SparkApplication", scheduled, &template);
    // The controller appends the time in nanoseconds since 1970.
    application.entry("metadata").set("name", format!("{}-1800000000000000000", scheduled.name()));
    let child = Child::of_operator(application, CREATOR, "/spec/template").taking("/spec", "/spec/template");
    into.children.push(if_defined(cluster, Child { idle: template::suspension(scheduled), ..child })?);
    Ok(())
}

fn reconcile(cluster: &Cluster, application: &Value, into: &mut Reconciled) -> Followed<()> {
    let spec = &application["spec"];
    into.pod_labels = labelled(LABEL, application);
    if !matches!(spec["mode"].str(), "" | "cluster") {
        return Err(depends_on(field("/spec/mode"), "a driver that runs outside a pod of its own"));
    }
    let (driver, executor) = (Role { application, name: "driver" }, Role { application, name: "executor" });
    let number = |own: &Value, key: &str| own.as_int().or_else(|| spec["sparkConf"][key].str().parse().ok());
    let dynamic = |field: &str| number(&spec["dynamicAllocation"][field], &format!("spark.dynamicAllocation.{field}"));
    let instances = number(&spec["executor"]["instances"], "spark.executor.instances");
    let (count, least) = match is_dynamic(spec) {
        // One that starts with no executor asks for one with its first task.
        true => {
            let least = dynamic("minExecutors").unwrap_or(0).max(1);
            (instances.max(dynamic("initialExecutors")).unwrap_or(0).max(least), Some(least.saturating_add(1)))
        }
        false => (instances.unwrap_or(1), None),
    };
    let mut first = Child { min_available: least, ..driver.child(cluster)? };
    let name =
        spec["driver"]["podName"].as_str().map_or_else(|| format!("{}-driver", application.name()), String::from);
    first.object.entry("metadata").remove("generateName");
    first.object.entry("metadata").set("name", name);
    let account = first.object["spec"]["serviceAccountName"].as_str().unwrap_or("default");
    let mut others = Child {
        count,
        idle: Idle::when(count <= 0, "it has no executors", "/spec/executor/instances"),
        min_available: least,
        needs_permission: true,
        user: User::service_account(application.namespace(), account),
        ..executor.child(cluster)?
    };
    others.object.entry("spec").set_default("serviceAccountName", account);

    let selector = only(first.object.labels(), &[LABEL, "spark-role"]);
    let stem = application.name()[..application.name().floor_char_boundary(46)].trim_end_matches('-');
    let ui = map! { "spec" => map! { "ports" => vec![map! { "port" => 4040 }], "selector" => &selector } };
    let companions = [
        named("Service", &format!("{stem}-ui-svc"), application, &ui),
        headless_service(&format!("{stem}-driver-svc"), application, selector),
    ];
    into.children
        .extend(companions.into_iter().filter_map(|object| unless_present(cluster, object, CREATOR, "/spec/driver")));
    into.children.extend([first, others]);
    if let Some(idle) = template::suspension(application) {
        into.children.iter_mut().for_each(|child| child.idle = Some(idle.clone()));
    }
    Ok(())
}
