//! Knative's Service (knative.dev/serving v1.23: pkg/reconciler). It has a Route and a Configuration, which has a
//! Revision, which has the Deployment. Those between only pass the template on, so all are the Service's children here.

mod features;
mod webhooks;

use podfate_cluster::{Cluster, generated, redaction};
use podfate_data::{Quantity, QuantityFormat, Value, map, pod};
use podfate_workload::child::{owned, set_label};
use podfate_workload::{Child, Reconciled, Surge};

use self::features::{Features, Flag};
use super::children::{named, unless_present};
use super::outcome::{depends_on, followed, if_defined};
use super::overlay::{only, without};
use super::{Operator, kserve, labelled, stand_ins};
use crate::config_maps::{self, Configuration, Followed};

pub(super) const OPERATOR: Operator = Operator {
    kinds: KINDS,
    reconcile: |context, service, old| followed(service, |into| reconcile(context.cluster, service, old, into)),
    judges: &[(GROUP, "Route")],
    webhooks: webhooks::ALL,
    marks: &[GROUP],
    ..Operator::BARE
};

const GROUP: &str = "serving.knative.dev";
const KINDS: &[(&str, &str)] = &[(GROUP, "Service"), (GROUP, "Configuration")];
const SERVICE_LABEL: &str = "serving.knative.dev/service";
const CREATOR: &str = "system:serviceaccount:knative-serving:controller";
/// The fields of a revision that are not those of a pod.
const OWN_FIELDS: [&str; 4] =
    ["containerConcurrency", "idleTimeoutSeconds", "responseStartTimeoutSeconds", "timeoutSeconds"];
const LONGEST_NAME: usize = 63;

fn reconcile(cluster: &Cluster, service: &Value, old: Option<&Value>, into: &mut Reconciled) -> Followed<()> {
    let given = &service["spec"]["template"];
    let settings = config_maps::KNATIVE_DEPLOYMENT.read(cluster)?;
    into.findings.extend(settings.assumption());
    into.pod_labels = labelled("serving.knative.dev/configuration", service);
    let revision = if given.name().is_empty() { child_name(service.name(), "-00001") } else { given.name().to_owned() };
    let uid = generated::uid(&[service.namespace(), &revision]);
    let mut own = between(service, &revision);
    if let Some(old) = old {
        own = as_updates(own, &defaulted(cluster, &redaction::filled(old, service))?, &defaulted(cluster, service)?);
    } else {
        let is_absent = |object: &Value| unless_present(cluster, object.clone(), CREATOR, "").is_some();
        own.retain(|it| it.object["kind"] == "Revision" || is_absent(&it.object));
    }
    for child in own {
        // Where files lack the definition, it is assumed.
        let child = if cluster.settings().observed { if_defined(cluster, child) } else { Ok(child) };
        child.map_or_else(|gap| into.findings.push(*gap), |child| into.children.push(child));
    }
    let names = [("container-name-template", "user-container"), ("init-container-name-template", "init-container")];
    if pod::containers(&given["spec"]).any(|it| names.iter().any(|(_, usual)| it.name().starts_with(usual))) {
        into.findings.extend(config_maps::KNATIVE_DEFAULTS.read(cluster)?.departure(&names)?);
    }

    let mut spec = without(&given["spec"], &OWN_FIELDS);
    let is_alone = spec["containers"].items().len() == 1;
    let mut serving = Value::Null;
    for container in spec.items_of_mut("containers").iter_mut().filter(|it| is_alone || !it["ports"].is_empty()) {
        let port = container["ports"][0]["containerPort"].as_int().filter(|port| *port != 0).unwrap_or(8080);
        container.set("ports", vec![map! { "containerPort" => port, "name" => "user-port" }]);
        container.entry("env").push(map! { "name" => "PORT", "value" => port.to_string() });
        // queue-proxy makes this probe.
        if !container["readinessProbe"].has("exec") {
            container.remove("readinessProbe");
        }
        for probe in ["livenessProbe", "startupProbe"] {
            for handler in ["grpc", "httpGet", "tcpSocket"] {
                let handler = container.get_mut(probe).and_then(|probe| probe.get_mut(handler));
                handler
                    .filter(|it| it["port"].is_null() || it["port"].as_int() == Some(0))
                    .into_iter()
                    .for_each(|it| it.set("port", port));
            }
        }
        serving = container.clone();
    }
    for container in spec.items_of_mut("containers") {
        for (name, value) in
            [("K_REVISION", &*revision), ("K_CONFIGURATION", service.name()), ("K_SERVICE", service.name())]
        {
            container.entry("env").push(map! { "name" => name, "value" => value });
        }
    }
    spec.entry("containers").push(queue_proxy(cluster, &settings, given.annotations(), &serving)?);
    spec.set("terminationGracePeriodSeconds", given["spec"]["timeoutSeconds"].as_int().unwrap_or(300));

    let mut template = map! { "metadata" => only(&given["metadata"], &["annotations", "labels"]), "spec" => spec };
    template.entry("metadata").entry("labels").set_default("app", revision.as_str());
    let labels = [
        ("configuration", service.name()),
        ("revision", &revision),
        ("revisionUID", &uid),
        ("service", service.name()),
    ];
    labels.iter().for_each(|(key, value)| set_label(&mut template, &format!("serving.knative.dev/{key}"), *value));
    if let Some(class) = runtime_class(&settings, template.labels())? {
        template.entry("spec").set_default("runtimeClassName", class);
    }
    let metadata = template["metadata"].clone();
    into.findings.extend(kserve::pod::inject_unless_shown(cluster, &mut template));

    let selector = map! { "serving.knative.dev/revisionUID" => uid };
    let spec = map! {
        "replicas" => replicas(cluster, given.annotations())?,
        "selector" => map! { "matchLabels" => &selector },
        "template" => template,
    };
    let mut deployment = owned("apps/v1", "Deployment", service, &map! { "metadata" => metadata, "spec" => spec });
    deployment.entry("metadata").set("name", child_name(&revision, "-deployment"));
    let child = Child::of_operator(deployment, CREATOR, "/spec/template").taking("/spec/template", "/spec/template");
    let help = "Knative starts the new revision beside the old. Make room for both.";
    into.surge =
        Some(Surge { created: vec![child.clone()], needed: vec![child.clone()], path: "/spec/template", help });

    let spec =
        map! { "ports" => vec![map! { "name" => "http", "port" => 80, "targetPort" => 8012 }], "selector" => selector };
    for name in [revision.clone(), child_name(&revision, "-private")] {
        let object = named("Service", &name, service, &map! { "spec" => &spec });
        into.children.extend(unless_present(cluster, object, CREATOR, "/spec/template"));
    }
    into.children.push(child);
    Ok(())
}

/// Knative's own objects that lie between `owner` and its Deployment.
fn between(owner: &Value, revision: &str) -> Vec<Child> {
    let (given, is_service) = (&owner["spec"]["template"], owner["kind"] == "Service");
    let make = |kind: &str, name: &str, parent: &Value, (metadata, spec): (&Value, Value)| {
        let metadata = only(metadata, &["annotations", "labels"]);
        let mut object =
            owned("serving.knative.dev/v1", kind, parent, &map! { "metadata" => metadata, "spec" => spec });
        object.entry("metadata").set("name", name);
        let annotations = object.entry("metadata").get_mut("annotations");
        annotations.map(|it| it.remove("kubectl.kubernetes.io/last-applied-configuration"));
        if is_service {
            set_label(&mut object, SERVICE_LABEL, owner.name());
        }
        object
    };
    let leaf = |object: Value, source: &str| Child { is_leaf: true, ..Child::of_operator(object, CREATOR, source) };
    let (mut children, mut parent) = (Vec::new(), owner.clone());
    if is_service {
        parent = make("Configuration", owner.name(), owner, (&owner["metadata"], map! { "template" => given }));
        let mut traffic = owner["spec"]["traffic"].clone();
        if traffic.is_empty() {
            traffic.push(map! { "latestRevision" => true, "percent" => 100 });
        }
        let latest = traffic.items_mut().iter_mut().filter(|target| target["revisionName"].is_empty());
        latest.for_each(|target| target.set("configurationName", owner.name()));
        let route = make("Route", owner.name(), owner, (&owner["metadata"], map! { "traffic" => traffic }));
        children.extend([parent.clone(), route].map(|object| leaf(object, "")));
        parent.entry("metadata").set("uid", generated::uid(&["configurations", owner.namespace(), owner.name()]));
    }
    let mut object = make("Revision", revision, &parent, (&given["metadata"], given["spec"].clone()));
    set_label(&mut object, "serving.knative.dev/configuration", owner.name());
    children.push(leaf(object, "/spec/template"));
    children
}

fn defaulted(cluster: &Cluster, service: &Value) -> Followed<Value> {
    let mut service = service.clone();
    webhooks::set_defaults(cluster, &mut service)?;
    Ok(service)
}

/// What is sent of `children` when a Service goes from `old` to `new`: the Revision, and an update of each other object
/// that differs (`reconcileConfiguration` and `reconcileRoute`, pkg/reconciler/service/service.go).
fn as_updates(children: Vec<Child>, old: &Value, new: &Value) -> Vec<Child> {
    // Knative's webhook writes these, so a manifest that lacks them does not change them.
    const SENDERS: [&str; 2] = ["serving.knative.dev/creator", "serving.knative.dev/lastModifier"];
    let compared = |object: &Value| {
        let annotations = object.annotations().entries().iter().filter(|(key, _)| !SENDERS.contains(&key.as_str()));
        (Vec::from_iter(annotations.cloned()), object.labels().clone(), object["spec"].clone())
    };
    let versions = between(old, "").into_iter().zip(between(new, ""));
    let update = |(child, (before, after)): (Child, (Child, Child))| {
        if child.object["kind"] == "Revision" {
            return Some(child);
        }
        let (is_changed, mut stored) = (compared(&before.object) != compared(&after.object), before.object);
        for field in ["namespace", "ownerReferences"] {
            stored.entry("metadata").set(field, &child.object["metadata"][field]);
        }
        is_changed.then_some(Child { old: Some(stored), ..child })
    };
    children.into_iter().zip(versions).filter_map(update).collect()
}

/// `parent` and `suffix`, cut to a label's length with a hash (`ChildName`, knative.dev/pkg/kmeta).
fn child_name(parent: &str, suffix: &str) -> String {
    if parent.len() + suffix.len() <= LONGEST_NAME {
        return format!("{parent}{suffix}");
    }
    let head = &parent[..parent.floor_char_boundary(LONGEST_NAME - suffix.len() - 32)];
    format!("{head}{}{suffix}", generated::suffix(&[parent], 8).repeat(4))
}

/// How many pods a new revision starts with. One that scales from zero needs a pod for its first request.
fn replicas(cluster: &Cluster, annotations: &Value) -> Followed<i64> {
    let settings = config_maps::KNATIVE_AUTOSCALER.read(cluster)?;
    let mut most = 1;
    for (key, older) in [("initial-scale", "initialScale"), ("min-scale", "minScale")] {
        let own = [key, older]
            .into_iter()
            .find_map(|key| annotations[format!("autoscaling.knative.dev/{key}").as_str()].as_str());
        most = own.map_or_else(|| settings.text(key), Ok)?.parse::<i32>().map_or(most, |count| most.max(count.into()));
    }
    Ok(most)
}

/// The class whose selector matches `labels` best (`PodRuntimeClassName`, pkg/deployment/config.go).
fn runtime_class(settings: &Configuration, labels: &Value) -> Followed<Option<Value>> {
    let classes = settings.document("runtime-class-name")?;
    let matches = |(_, class): &&(_, Value)| {
        class["selector"].entries().iter().all(|(key, value)| labels[key.as_str()] == *value)
    };
    let best = classes
        .entries()
        .iter()
        .filter(matches)
        .min_by_key(|(_, class)| std::cmp::Reverse(class["selector"].entries().len()));
    Ok(best.map(|(name, _)| Value::from(name)).filter(|name| !name.is_empty()))
}

/// Each amount of queue-proxy: its default where those are on, and its bounds as a percentage of the server's.
const AMOUNTS: [(&str, &str, &str, [&str; 2]); 6] = [
    ("cpu", "request", "25m", ["25m", "100m"]),
    ("cpu", "limit", "1", ["40m", "500m"]),
    ("memory", "request", "400Mi", ["50Mi", "200Mi"]),
    ("memory", "limit", "800Mi", ["200Mi", "500Mi"]),
    ("ephemeral-storage", "request", "", ["", ""]),
    ("ephemeral-storage", "limit", "", ["", ""]),
];

fn queue_proxy(cluster: &Cluster, settings: &Configuration, annotations: &Value, serving: &Value) -> Followed<Value> {
    let has_defaults = Features::of(cluster)?.flag("queueproxy.resource-defaults")? == Flag::Enabled;
    let annotation = |name: &str| annotations[format!("queue.sidecar.serving.knative.dev/{name}").as_str()].as_str();
    let percent =
        annotation("resource-percentage").or(annotation("resourcePercentage")).and_then(|it| it.parse::<f64>().ok());
    let mut resources = map! {};
    for (resource, side, usual, bounds) in AMOUNTS {
        let (key, sides) = (format!("queue-sidecar-{resource}-{side}"), format!("{side}s"));
        let configured = match settings.text(&key)? {
            "" => usual.parse().ok().filter(|_| has_defaults || (resource, side) == ("cpu", "request")),
            text => Some(text.parse::<Quantity>().map_err(|error| settings.malformed(&key, &error.to_string()))?),
        };
        let share = || {
            let whole = Quantity::of(&serving["resources"][sides.as_str()][resource]).filter(|it| !it.is_zero())?;
            let millis = (whole.millis() as f64 * percent? / 100.0) as i128;
            let share = Quantity::from_nanos(millis.saturating_mul(1_000_000), QuantityFormat::Binary);
            Some(share.clamp(bounds[0].parse().ok()?, bounds[1].parse().ok()?))
        };
        let own = annotation(&format!("{resource}-resource-{side}")).and_then(|text| text.parse().ok());
        own.or_else(share)
            .or(configured)
            .into_iter()
            .for_each(|amount: Quantity| resources.entry(&sides).set(resource, amount));
    }
    let image = match settings.text("queue-sidecar-image")? {
        "" => stand_ins::image("gcr.io/knative-releases/knative.dev/serving/cmd/queue"),
        image if image.starts_with("ko://") => {
            return Err(depends_on(settings.place("queue-sidecar-image"), "an image that ko has yet to build"));
        }
        image => image.to_owned(),
    };
    let ports = [("http-queueadm", 8022), ("http-autometric", 9090), ("http-usermetric", 9091), ("queue-port", 8012)];
    let mut container = map! {
        "image" => image,
        "name" => "queue-proxy",
        "ports" => ports.iter().map(|(name, port)| map! { "containerPort" => *port, "name" => *name }).collect::<Value>(),
        "readinessProbe" => map! { "httpGet" => map! { "port" => 8012 } },
        "resources" => resources,
        "securityContext" => map! {
            "allowPrivilegeEscalation" => false,
            "capabilities" => map! { "drop" => Value::from_iter(["ALL"]) },
            "readOnlyRootFilesystem" => true,
            "runAsNonRoot" => true,
            "seccompProfile" => map! { "type" => "RuntimeDefault" },
        },
    };
    stand_ins::variables(&mut container);
    Ok(container)
}
