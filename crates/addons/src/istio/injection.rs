//! The injector's answer for one pod (`injectPod`, pkg/kube/inject/webhook.go).

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Reply};
use podfate_cluster::{REDACTED, key, redaction};
use podfate_data::go::Quoted;
use podfate_data::pod::containers;
use podfate_data::{Pointer, Status, Value, map};
use podfate_finding::{Finding, Id};

use super::injector::{CONFIG_MAP, Injector, TEMPLATES};
use super::merge::merged;
use super::overlay::Inputs;
use super::proxy::CORE_DUMPER;
use super::{INIT, PROXY, STATUS, VALIDATION, annotations, gap, proxy_config, rewrite, variables};

const LISTS: [&str; 2] = ["initContainers", "containers"];

/// The reply, or the gap that keeps it from being known.
pub(super) fn review(
    injector: &Injector,
    path: &str,
    request: &Request,
    pod: &Value,
    notes: &mut Notes,
) -> Result<Reply, Box<Finding>> {
    if !injector.wants(&request.namespace, pod) {
        return Ok(Reply::default());
    }
    let settings = request.cluster.settings();
    let mut own = pod.annotations().entries().iter().filter(|(key, _)| key.contains("istio.io/") && key != STATUS);
    if let Some((key, _)) =
        own.find(|(key, text)| settings.redacted && key != "istio.io/rev" && redaction::is_marker(text))
    {
        return Err(Box::new(gap(format_args!("the snapshot left out the annotation {key}"))));
    }
    if let Some(refusal) = bad_annotations(injector, pod) {
        return Ok(refusal);
    }
    if let Some(field) = proxy_config::annotated(pod).unchecked {
        let key = proxy_config::ANNOTATION;
        return Err(Box::new(gap(format_args!("podfate does not check {field} in the annotation {key}"))));
    }
    let mut templates = Vec::new();
    for name in injector.template_names(pod) {
        match injector.templates.iter().find(|(known, _)| known == name) {
            Some((_, Some(template))) => templates.push(*template),
            None if !injector.is_abridged => return Ok(missing_template(injector, name)),
            _ => {
                let why = format!("its template {name} is not the sidecar or gateway template of Istio 1.19 to 1.30");
                return Err(Box::new(gap(why).placed(injector.place("config", "holds the template"))));
            }
        }
    }
    let inputs = Inputs::new(injector, request, pod);
    let overlay = templates.iter().fold(map! {}, |all, template| merged(&all, &inputs.overlay(*template)));
    let injected = inject(&inputs, &overlay, &variables::of_site(&inputs, path));

    if injector.mesh.is_none() {
        let (namespace, [_, name]) = (&injector.plane.namespace, injector.plane.config_maps());
        notes.assume(
            key(&CONFIG_MAP, namespace, &name),
            format!("ConfigMap {namespace}/{name} exists, with Istio's defaults"),
        );
    }
    // Under this id, a dry run puts whatever else the server adds down to this webhook.
    let id = if settings.observed && !settings.is_snapshot { Id::WebhookNotEvaluated } else { Id::NotChecked };
    let basis = if injector.is_abridged { ", since its ConfigMap holds none" } else { "" };
    let minor = injector.release.0;
    notes.add(Finding::note(id, format!("the injection follows the template of Istio 1.{minor}{basis}")));
    Ok(Reply { change: Change::Object(injected), ..Reply::default() })
}

fn refusal(why: &str, findings: Vec<Finding>) -> Reply {
    let status = Status::new(400, "", format!("failed to run injection template: {why}"));
    Reply { denial: Some(status), findings, ..Reply::default() }
}

fn annotation(key: &str) -> Pointer {
    Pointer::new("/metadata/annotations").key(key)
}

fn bad_annotations(injector: &Injector, pod: &Value) -> Option<Reply> {
    let (mut words, mut findings) = (String::new(), Vec::new());
    for (key, text) in pod.annotations().entries() {
        let Err(why) = annotations::check(key, text.str(), injector.release) else { continue };
        // The proxy's settings may hold variables, and so secrets.
        let shown = if key == proxy_config::ANNOTATION { REDACTED } else { text.str() };
        words += &format!("\n\t* invalid value '{shown}' for annotation '{key}': {why}");
        let finding = Finding::error(Id::WebhookDenied, format!("Istio cannot read the annotation {key}: {why}"));
        findings.push(finding.at(annotation(key), "").help("Correct it, or remove it."));
    }
    let count = podfate_finding::counted(findings.len(), "error");
    (!findings.is_empty()).then(|| refusal(&format!("{count} occurred:{words}\n\n"), findings))
}

fn missing_template(injector: &Injector, name: &str) -> Reply {
    let known = Vec::from_iter(injector.templates.iter().map(|(name, _)| name.as_str())).join(", ");
    let finding = Finding::error(Id::WebhookDenied, format!("Istio has no injection template {name}"))
        .at(annotation(TEMPLATES), "")
        .related(injector.place("config", "holds the templates"))
        .help(format!("Name one of these: {known}."));
    refusal(&format!("requested template {} not found; have {known}", Quoted(name)), vec![finding])
}

fn find<'a>(pod: &'a Value, name: &str) -> Option<&'a Value> {
    containers(&pod["spec"]).find(|container| container.name() == name).map(|container| container.fields)
}

fn find_mut<'a>(pod: &'a mut Value, name: &str) -> Option<&'a mut Value> {
    let path = containers(&pod["spec"]).find(|container| container.name() == name)?.pointer();
    path.find_mut(pod)
}

/// Takes a container out of one of the pod's lists.
fn take(pod: &mut Value, list: &str, name: &str) -> Option<Value> {
    let index = pod["spec"][list].items().iter().position(|container| container["name"] == name)?;
    Some(pod.entry("spec").entry(list).make_list().remove(index))
}

fn inject(inputs: &Inputs, overlay: &Value, site: &Value) -> Value {
    let mut own = inputs.pod.clone();
    if inputs.is_openshift && inputs.injector.release.0 >= 22 {
        forget_assigned_user(&mut own);
    }
    let is_native = overlay["spec"]["initContainers"].items().iter().any(|container| container["name"] == PROXY);
    if let Some(proxy) = is_native.then(|| take(&mut own, "containers", PROXY)).flatten() {
        own.entry("spec").entry("initContainers").push(proxy);
    }
    let mut pod = merged(&own, overlay);
    apply_overrides(&own, overlay, &mut pod);
    follow_proxys_user(inputs, &own, &mut pod);
    let added = [rewrite::scrapes(inputs, &mut pod), rewrite::probes(inputs, &mut pod)];
    if let Some(proxy) = find_mut(&mut pod, PROXY) {
        let all = proxy.entry("env").make_list();
        all.retain(|variable| !site.has(variable["name"].str()));
        all.extend(site.entries().iter().map(|(name, value)| variables::plain(name, value)));
        all.extend(added.into_iter().flatten());
    }
    if let Some(network) = site.get(variables::NETWORK) {
        pod.entry("metadata").entry("labels").set("topology.istio.io/network", network);
    }
    describe(inputs, overlay, &mut pod);

    let others = if is_native {
        [(CORE_DUMPER, true), (PROXY, true), (INIT, true)]
    } else {
        [(INIT, false), (CORE_DUMPER, false), (PROXY, false)]
    };
    let moves =
        others.into_iter().chain([(VALIDATION, true)]).map(|(name, is_first)| ("initContainers", name, is_first));
    for (list, name, is_first) in moves.chain([("containers", PROXY, inputs.holds_application())]) {
        if let Some(container) = take(&mut pod, list, name) {
            let items = pod.entry("spec").entry(list).make_list();
            items.insert(if is_first { 0 } else { items.len() }, container);
        }
    }
    pod
}

/// An SCC gives the pod's own `istio-proxy` the application's user, whose traffic would then go round the proxy.
fn forget_assigned_user(pod: &mut Value) {
    let user = |container: &Value| container["securityContext"]["runAsUser"].as_int();
    let applications = LISTS.into_iter().rev().flat_map(|list| pod["spec"][list].items());
    let applications = applications.filter(|container| ![PROXY, INIT, VALIDATION].contains(&container["name"].str()));
    let shared = applications.filter_map(user).next_back().unwrap_or(0);
    let proxy = find_mut(pod, PROXY).filter(|proxy| user(proxy).unwrap_or(0) == shared);
    if let Some(context) = proxy.and_then(|proxy| proxy.get_mut("securityContext")) {
        context.remove("runAsUser");
        context.remove("runAsGroup");
    }
}

/// A container that the pod has under an injected one's name wins over the template, unless it was injected before.
fn apply_overrides(own: &Value, overlay: &Value, pod: &mut Value) {
    let earlier = Value::from_json(own.annotations()[STATUS].str()).unwrap_or_default();
    let mut overrides = map! {};
    for injected in containers(&overlay["spec"]).filter(|it| !earlier[it.list].strs().any(|name| name == it.name())) {
        let given = own["spec"][injected.list].items().iter().find(|container| container["name"] == injected.name());
        if let Some((given, container)) = given.zip(find_mut(pod, injected.name())) {
            let mut given = given.clone();
            given.make_map().retain(|field, value| field != "image" || *value != "auto");
            *container = merged(container, &given);
            overrides.entry(injected.list).push(given);
        }
    }
    if !overrides.is_empty() && !own.annotations().has(STATUS) {
        pod.entry("metadata").entry("annotations").set("proxy.istio.io/overrides", overrides.to_string());
    }
}

/// The init container must know the user that the pod chose for its proxy (`adjustInitContainerUser`).
fn follow_proxys_user(inputs: &Inputs, own: &Value, pod: &mut Value) {
    let Some(chosen) =
        find(own, PROXY).map(|proxy| &proxy["securityContext"]).filter(|_| inputs.injector.release.0 >= 23)
    else {
        return;
    };
    if inputs.interception() == "TPROXY" {
        let proxy = find_mut(pod, PROXY).filter(|_| chosen.has("runAsUser"));
        proxy.into_iter().for_each(|proxy| proxy.entry("securityContext").set("runAsUser", 0));
    } else if let Some(validation) = find_mut(pod, VALIDATION) {
        let fields = ["runAsGroup", "runAsUser"].into_iter().filter(|field| chosen.has(field));
        fields.for_each(|field| validation.entry("securityContext").set(field, &chosen[field]));
    }
}

fn describe(inputs: &Inputs, overlay: &Value, pod: &mut Value) {
    let names = |list: &str| {
        let names = Value::from_iter(overlay["spec"][list].items().iter().map(|item| &item["name"]));
        format!("\"{list}\":{}", if names.is_empty() { Value::Null } else { names })
    };
    let lists = ["initContainers", "containers", "volumes", "imagePullSecrets"].map(names).join(",");
    let (metadata, revision) = (pod.entry("metadata"), Value::from(inputs.injector.plane.revision()));
    metadata.entry("annotations").set(STATUS, format!("{{{lists},\"revision\":{revision}}}"));
    for (key, text) in inputs.injector.config["injectedAnnotations"].entries() {
        metadata.entry("annotations").set(key, text);
    }
}
