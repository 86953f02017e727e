//! Containers (`validateContainers`, `validateInitContainers` and `validateEphemeralContainers`,
//! pkg/apis/core/validation/validation.go).

use foldhash::{HashSet, HashSetExt};
use podfate_data::{Text, Value};

use super::{env, mounts, network, probe, resources, security};
use crate::error::Tightening;
use crate::field::Field;
use crate::names::Syntax;
use crate::validate::volume::Volumes;
use crate::{ErrorKind, gates};

pub const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];
const RESIZABLE: &[&str] = &["cpu", "memory"];
const HANDLERS: [&str; 4] = ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"];
const NOT_FOR_EPHEMERAL: [&str; 9] = [
    "ports",
    "resources",
    "resizePolicy",
    "restartPolicy",
    "restartPolicyRules",
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
    "lifecycle",
];

pub fn containers(spec: &Field, volumes: &Volumes) {
    let (mut names, mut host_ports) = (HashSet::new(), HashSet::new());
    spec.at("containers").needed();
    spec.for_each("containers", |container| {
        common(container, spec, volumes);
        container.at("name").unique(&mut names);
        probe::handlers(container, spec);
        if container.enabled(gates::CONTAINER_RESTART_RULES) {
            restart_rules(container);
        } else {
            let refuse = || container.at("restartPolicy").unwanted("may not be set for non-init containers");
            container.tightened(Tightening::GatedValue, refuse);
        }
    });
    spec.for_each("containers", |container| network::host_ports(container, &mut host_ports));
    let list = spec.at("initContainers");
    for container in list.each() {
        common(&container, spec, volumes);
        init_restart_policy(&container);
        if !container["name"].is_empty() || names.contains("") || container.before(25) {
            container.at("name").unique(&mut names);
        }
        // Upstream checks each init container's host ports as a list of one, so its path always has index 0.
        network::host_ports(&container.shown_at(&list.item(0)), &mut HashSet::new());
        init_handlers(&container, spec);
        init_resize_policy(&container);
    }
    if spec.has("ephemeralContainers") {
        let lasting = ["containers", "initContainers"].iter().flat_map(|list| spec[*list].items());
        let targets: HashSet<Text> = lasting.map(|container| container["name"].text()).collect();
        names.clone_from(&targets);
        spec.for_each("ephemeralContainers", |container| ephemeral(container, spec, volumes, &targets, &mut names));
    }
}

fn common(container: &Field, spec: &Value, volumes: &Volumes) {
    container.at("name").needs_to_be(Syntax::DnsLabel);
    container.at("image").needed();
    let policy = container.at("terminationMessagePolicy");
    if policy.since(25) {
        policy.needs_one_of(&["File", "FallbackToLogsOnError"]);
    } else {
        let known = matches!(policy.str(), "File" | "FallbackToLogsOnError");
        policy.invalid_if(!known, "must be 'File' or 'FallbackToLogsOnError'");
    }
    network::ports(&container.at("ports"));
    env::env(container);
    mounts::mounts(container, volumes);
    mounts::devices(container, volumes);
    container.at("imagePullPolicy").needs_one_of(PULL_POLICIES);
    resources::container(&container.at("resources"), spec);
    resize_policy(&container.at("resizePolicy"), spec);
    container.with("securityContext", |context| security::container(context, spec));
}

/// A template's image may have white space around it, which some tools use as a placeholder. A pod's may not
/// (`validateContainerOnlyForPod`).
pub fn trimmed_image(container: &Field) {
    let image = container.at("image");
    image.invalid_if(image.str().trim() != image.str(), "must not have leading or trailing whitespace");
}

fn resize_policy(policies: &Field, spec: &Value) {
    let mut seen = HashSet::new();
    for policy in policies.each() {
        let (resource, restart) = (policy.at("resourceName"), policy.at("restartPolicy").shown_at(policies));
        let printed = || Some(resources::printed_name(policies, resource.str()));
        if !seen.insert(resource.text()) {
            resource.unshown().fail(ErrorKind::Duplicate, printed(), &"");
        }
        let resource = resource.shown_at(policies);
        if resource.needed() && !RESIZABLE.contains(&resource.str()) {
            resource.unsupported_as(printed(), RESIZABLE);
        }
        restart.needs_one_of(&["NotRequired", "RestartContainer"]);
        let owner = policies.reworded(35, "", "pod ");
        restart.invalid_if(
            spec["restartPolicy"] == "Never" && restart.str() != "NotRequired" && policies.since(28),
            format_args!("must be 'NotRequired' when {owner}`restartPolicy` is 'Never'"),
        );
    }
}

fn init_resize_policy(container: &Field) {
    let policies = container.at("resizePolicy");
    container.tightened(Tightening::InitContainerResize, || {
        if container.before(33) || !container.enabled(gates::IN_PLACE_POD_VERTICAL_SCALING) {
            policies.invalid_if(!policies.is_empty(), "must not be set for init containers");
        } else if container.since(36) && container["restartPolicy"] != "Always" {
            for policy in policies.each().filter(|policy| policy["restartPolicy"] == "RestartContainer") {
                policy
                    .at("restartPolicy")
                    .invalid("must not be set to 'RestartContainer' for non-sidecar initContainers");
            }
        }
    });
}

fn init_restart_policy(container: &Field) {
    if !container.has("restartPolicy") && container.before(35) {
        return;
    }
    if !container.enabled(gates::CONTAINER_RESTART_RULES) {
        container.tightened(Tightening::GatedValue, || container.at("restartPolicy").one_of(&["Always"]));
    } else if container["restartPolicy"] != "Always"
        || container.enabled(gates::RESTART_ALL_CONTAINERS_ON_CONTAINER_EXITS)
    {
        restart_rules(container);
    } else {
        let detail = "restartPolicyRules are not allowed for init containers with restart policy Always";
        container.at("restartPolicyRules").unwanted(detail);
    }
}

fn restart_rules(container: &Field) {
    let (policy, rules) = (container.at("restartPolicy"), container.at("restartPolicyRules"));
    if policy.is_null() && !rules.is_empty() {
        policy.required("must specify restartPolicy when restart rules are used");
    }
    policy.one_of(&["Always", "Never", "OnFailure"]);
    bounded(&rules, 20);
    let whole_pod = container.enabled(gates::RESTART_ALL_CONTAINERS_ON_CONTAINER_EXITS);
    for rule in rules.each() {
        rule.at("action").among(if whole_pod { &["Restart", "RestartAllContainers"] } else { &["Restart"] });
        let codes = rule.at("exitCodes");
        if codes.needed_or("must be specified") {
            codes.at("operator").among(&["In", "NotIn"]);
            bounded(&codes.at("values"), 255);
        }
    }
}

/// A limit on a list's length, which 1.34 reports as `Too long` in bytes, as if the list were a string.
fn bounded(list: &Field, most: usize) {
    if list.since(35) {
        list.at_most_items(most);
    } else if list.items().len() > most {
        list.too_long(most);
    }
}

fn init_handlers(container: &Field, spec: &Value) {
    if container["restartPolicy"] == "Always" {
        return probe::handlers(container, spec);
    }
    if container.before(25) {
        probe::handlers(container, spec);
    }
    for handler in HANDLERS.iter().filter_map(|name| container.given(name)) {
        if container.before(25) {
            handler.invalid("must not be set for init containers");
        } else {
            let unless = container.reworded(28, "", " without restartPolicy=Always");
            handler.forbidden(format_args!("may not be set for init containers{unless}"));
        }
    }
}

fn ephemeral(container: &Field, spec: &Value, volumes: &Volumes, targets: &HashSet<Text>, names: &mut HashSet<Text>) {
    let target = container.at("targetContainerName");
    if !target.is_null() && !targets.contains(target.str()) {
        target.not_found();
    }
    if container.since(25) {
        common(container, spec, volumes);
        trimmed_image(container);
    } else if container.at("name").unshown().needed_or("ephemeralContainer requires a name") {
        let alone = container.shown_with_index(0);
        common(&alone, spec, volumes);
        probe::handlers(&alone, spec);
        trimmed_image(&alone);
        network::host_ports(&alone, &mut HashSet::new());
    } else {
        return;
    }
    container.at("name").unique(names);
    let detail = "cannot be set for an Ephemeral Container";
    for name in NOT_FOR_EPHEMERAL.into_iter().filter(|name| *name != "resources" || !container["resources"].is_empty())
    {
        container.at(name).unwanted(detail);
    }
    container.for_each("volumeMounts", |mount| {
        ["subPath", "subPathExpr"].iter().for_each(|name| mount.at(name).unwanted(detail))
    });
}
