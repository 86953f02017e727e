//! Webhook configurations that work today but risk an outage.

use podfate_admission::matching::{Match, Rules, Selectors};
use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{self, Endpoint};
use podfate_cluster::User;
use podfate_data::{Value, map};
use podfate_engine::Engine;
use podfate_finding::{Finding, Id};

use super::backend::SERVICE;

pub(super) fn examine(engine: &Engine, endpoint: &Endpoint) -> impl Iterator<Item = Finding> {
    [guards_itself(engine, endpoint), mutates_updates(engine, endpoint), fails_open_for_others(engine, endpoint)]
        .into_iter()
        .flatten()
}

/// Asks `question` about a request for a pod with these labels.
fn about_pod(
    engine: &Engine,
    namespace: &str,
    labels: &Value,
    is_update: bool,
    question: impl FnOnce(&Request, &Value) -> bool,
) -> bool {
    let pod = map! { "apiVersion" => "v1", "kind" => "Pod", "metadata" => map! { "labels" => labels, "namespace" => namespace } };
    let (resource, user) = (engine.resource_of(&pod), User::admin());
    let old = is_update.then_some(&pod);
    question(
        &Request {
            cluster: engine,
            server: engine.state(),
            resource: &resource,
            namespace: namespace.into(),
            name: "".into(),
            user: &user,
            old,
            sent: &pod,
            after: &[],
            owners: &[],
            shared: &[],
            review: None,
        },
        &pod,
    )
}

fn is_for_pods(engine: &Engine, rules: &Value, is_update: bool) -> bool {
    about_pod(engine, "default", Value::null(), is_update, |request, _| {
        Rules::new(rules, true).matches(request) != Match::No
    })
}

fn guards_itself(engine: &Engine, endpoint: &Endpoint) -> Option<Finding> {
    let (fields, reference) = (endpoint.fields(), &endpoint.client()["service"]);
    let namespace = reference["namespace"].as_str()?;
    let service = engine.get(&SERVICE, namespace, reference["name"].str()).present().unwrap_or_default();
    let selectors = Selectors::new(fields).ok()?;
    let selects = |request: &Request, pod: &Value| selectors.select(request, pod, &mut Notes::default());
    let guards = !endpoint.fails_open()
        && fields["matchConditions"].is_empty()
        && is_for_pods(engine, &fields["rules"], false)
        && about_pod(engine, namespace, &service["spec"]["selector"], false, selects);
    guards.then(|| {
        Finding::warning(Id::WebhookGuardsItself, format!("{} must admit its own pods, in {namespace}", endpoint.name()))
            .placed(endpoint.place("/namespaceSelector", ""))
            .help(format!(
                "Once its last pod is gone, no pod that it matches can start, its own included, until somebody deletes its configuration. \
                 Leave {namespace} out with a namespaceSelector."
            ))
    })
}

fn mutates_updates(engine: &Engine, endpoint: &Endpoint) -> Option<Finding> {
    (endpoint.is_mutating() && is_for_pods(engine, &endpoint.fields()["rules"], true)).then(|| {
        Finding::warning(Id::WebhookMutatesUpdates, format!("{} may change pods on UPDATE", endpoint.name()))
            .placed(endpoint.place("/rules", ""))
            .help(format!(
                "If it ever changes or drops a field of the spec, users see \"pod updates may not change fields\", even for a label or finalizer. \
                 Keep it to CREATE; `podfate probe {}` shows whether it does so now.",
                endpoint.name()
            ))
    })
}

/// A mutating webhook with `failurePolicy: Ignore`, on whose changes later webhooks and policies may rely.
fn fails_open_for_others(engine: &Engine, endpoint: &Endpoint) -> Option<Finding> {
    if !(endpoint.is_mutating() && endpoint.fails_open() && is_for_pods(engine, &endpoint.fields()["rules"], false)) {
        return None;
    }
    let is_own = |other: &Endpoint| other.configuration == endpoint.configuration;
    let later = webhook::endpoints(engine).skip_while(|other| !is_own(other)).filter(|other| !is_own(other));
    let hooks =
        later.filter(|other| is_for_pods(engine, &other.fields()["rules"], false)).map(|other| other.name().to_owned());
    let policies =
        engine.all(&podfate_data::GroupKind::new("admissionregistration.k8s.io", "ValidatingAdmissionPolicy")).iter();
    let policies =
        policies.filter(|policy| is_for_pods(engine, &policy["spec"]["matchConstraints"]["resourceRules"], false));
    let dependents: Vec<_> = hooks.chain(policies.map(|policy| policy.name().to_owned())).take(4).collect();
    (!dependents.is_empty()).then(|| {
        let message = format!("{} is skipped when it fails, and {} may rely on its changes", endpoint.name(), dependents.join(", "));
        Finding::warning(Id::WebhookFailsOpen, message).placed(endpoint.place("/failurePolicy", "")).help(
            "Users would see refusals that point the wrong way, or pods on the wrong nodes and no error. If they rely on it, set failurePolicy: Fail.",
        )
    })
}
