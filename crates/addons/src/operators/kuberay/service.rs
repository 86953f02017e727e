//! What a RayService has: its Services, and a RayCluster that an update replaces (rayservice_controller.go).

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::redaction;
use podfate_data::{Value, map};
use podfate_workload::{Child, Reconciled, Surge};

use super::cluster::{head_service, ports};
use super::{CLUSTER, CREATOR, PRODUCT, SERVE, cluster_of, new_name, owner_rules, running};
use crate::operators::{Review, children};

const FIELD: &str = "rayClusterConfig";
const HEAD: &str = "/spec/rayClusterConfig/headGroupSpec";

pub(super) fn reconcile(review: &mut Review, service: &Value) -> Reconciled {
    owner_rules::service(review, service);
    let (spec, (name, pod_labels)) = (&service["spec"], running(review.cluster, service));
    let name = name.unwrap_or_else(|| new_name(service));
    let mut children = vec![cluster_of(service, FIELD, &name)];
    let serve = serve_service(review, service, &name);
    if review.old.is_none() {
        children.extend(head_service(
            review,
            service,
            (&format!("{}-head-svc", service.name()), &name),
            &spec[FIELD],
            HEAD,
        ));
        children.extend(serve);
    }
    let strategy = spec["upgradeStrategy"]["type"].str();
    if strategy == "NewClusterWithIncrementalUpgrade" {
        review.depends_on("spec.upgradeStrategy.type", PRODUCT, "a Gateway and on Ray's autoscaler");
    }
    let is_replaced = review.old.is_none_or(|old| needs_new_cluster(&spec[FIELD], &old["spec"][FIELD]));
    let surge = (strategy != "None" && is_replaced).then(|| {
        let second = vec![cluster_of(service, FIELD, &format!("{}-next", service.name()))];
        let help = "An update starts a second RayCluster beside the first. Make room for it, or delete the RayService and \
                    create it again.";
        Surge { needed: second.clone(), created: second, path: "/spec/rayClusterConfig", help }
    });
    Reconciled { pod_labels, surge, ..children.into() }
}

/// The running cluster takes new sizes, tolerations and gates, and more groups at the end (`shouldPrepareNewCluster`).
fn needs_new_cluster(spec: &Value, former: &Value) -> bool {
    let kept = former["workerGroupSpecs"].items().len();
    let [spec, former] = [spec.clone(), redaction::filled(former, spec)].map(|mut spec| {
        let settle = |group: &mut Value| {
            let is_free = |field: &str| matches!(field, "maxReplicas" | "minReplicas" | "replicas" | "scaleStrategy");
            group.make_map().retain(|field, _| !is_free(field));
            group.set_default("numOfHosts", 1);
            group.set_default("priority", 0);
            let pod = group.entry("template").entry("spec").make_map();
            pod.retain(|field, _| !matches!(field.as_str(), "schedulingGates" | "tolerations"));
        };
        spec.remove("upgradeStrategy");
        settle(spec.entry("headGroupSpec"));
        spec.entry("workerGroupSpecs").make_list().truncate(kept);
        spec.items_of_mut("workerGroupSpecs").iter_mut().for_each(settle);
        spec
    });
    first_difference(&spec, &former).is_some()
}

/// `BuildServeService`, common/service.go.
fn serve_service(review: &mut Review, service: &Value, cluster: &str) -> Option<Child> {
    let (spec, given) = (&service["spec"][FIELD], &service["spec"]["serveService"]);
    let port = |(name, number): (String, i64)| {
        let own = given["spec"]["ports"].items().iter().find(|port| port["name"] == name.as_str());
        own.cloned().unwrap_or_else(|| map! { "name" => name, "port" => number })
    };
    let ports: Vec<_> =
        ports(spec).into_iter().filter(|(name, _)| name == "serve" || name.starts_with("serve-")).map(port).collect();
    if ports.is_empty() && given.is_null() {
        let message = "Please specify a port named 'serve' (or with the prefix 'serve-', e.g. 'serve-grpc') in the Ray head \
                       container; otherwise, the Kubernetes service for Ray Serve will not be created.";
        review.refuse("spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].ports", message);
        return None;
    }
    let name = if given.name().is_empty() { format!("{}-serve-svc", service.name()) } else { given.name().to_owned() };
    let mut made = children::named("Service", &name, service, given);
    let own = made.entry("spec");
    own.set("selector", map! { CLUSTER => cluster, SERVE => "true" });
    own.set_default("type", spec["headGroupSpec"]["serviceType"].as_str().unwrap_or("ClusterIP"));
    if !ports.is_empty() {
        own.set("ports", ports);
    }
    children::unless_present(review.cluster, made, CREATOR, "/spec/serveService")
}
