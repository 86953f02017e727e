//! PodSecurityPolicy, removed in 1.25: a pod needs one policy that allows all of it, and that its sender or service
//! account may `use` (`computeSecurityContext`, plugin/pkg/admission/security/podsecuritypolicy/admission.go).
//!
//! [`faults`] runs one policy alone.

mod defaults;
mod host;
mod identity;
mod profiles;
mod volumes;

use podfate_cluster::User;
use podfate_data::{GroupKind, ServerVersion, Value};
use podfate_finding::{Finding, Id, Place};

use super::plugin::{Plugin, new_pods, pods};
use super::security_context::{Fault, Review, checks, without_collector_fields};
use crate::rbac::{self, Access, Decision};
use crate::stage::{Notes, Outcome, Request, Stop};

pub(super) const PLUGIN: Plugin =
    Plugin::off("PodSecurityPolicy").through(24).mutating(new_pods, choose).validating(pods, confirm);

/// The PodSecurityPolicy kind.
pub const POLICY: GroupKind = GroupKind::new("policy", "PodSecurityPolicy");

/// The fields of `pod` that `policy` forbids, after the policy's defaults are applied.
pub fn faults(policy: &Value, pod: &Value, release: &ServerVersion) -> Vec<Fault> {
    review(policy, &defaults::applied(policy, pod), release)
}

/// Validates a defaulted pod in the server's order (`simpleProvider`, pkg/security/podsecuritypolicy/provider.go).
fn review(policy: &Value, pod: &Value, release: &ServerVersion) -> Vec<Fault> {
    let of_pod = [
        identity::pod_groups,
        profiles::seccomp,
        identity::se_linux,
        host::namespaces,
        host::sysctls,
        volumes::check,
        host::runtime_class,
    ];
    let of_container = [
        identity::user,
        identity::se_linux,
        profiles::app_armor,
        profiles::seccomp,
        host::privileges,
        host::ports,
        checks::hardening,
    ];
    let naming = |review: &Review| review.here().key("securityContext").to_field_path();
    Review::new(policy, "/spec", naming, pod, release).run(&of_pod, &of_container)
}

/// The result of trying one policy on a pod.
struct Attempt<'a> {
    policy: &'a Value,
    /// The pod with the policy's defaults.
    result: Value,
    faults: Vec<Fault>,
}

impl<'a> Attempt<'a> {
    fn new(request: &Request, policy: &'a Value, pod: &Value) -> Attempt<'a> {
        let mut result = defaults::applied(policy, pod);
        // A list that is sent empty gets no default.
        let is_emptied = |pod: &Value| pod["spec"]["securityContext"]["supplementalGroups"].is_empty();
        let sent = &request.sent["spec"]["securityContext"];
        if sent.has("supplementalGroups") && is_emptied(request.sent) && is_emptied(pod) && !is_emptied(&result) {
            result.entry("spec").entry("securityContext").remove("supplementalGroups");
        }
        Attempt { policy, faults: review(policy, &result, request.cluster.release()), result }
    }
}

/// A policy that admits the pod as it is wins; else the first by name that admits it with changes.
fn choose(request: &Request, pod: &mut Value, notes: &mut Notes) -> Outcome {
    let Some(attempts) = attempts(request, pod, notes)? else { return Ok(()) };
    let admitting = attempts.iter().filter(|attempt| attempt.faults.is_empty());
    let Some(chosen) = admitting.min_by_key(|attempt| attempt.result != *pod) else {
        return Err(refusal(request, pod, "admit", &attempts));
    };
    *pod = chosen.result.clone();
    pod.entry("metadata").entry("annotations").set("kubernetes.io/psp", chosen.policy.name());
    Ok(())
}

/// After the other mutators, and on an update, a policy must admit the pod as it is.
fn confirm(request: &Request, pod: &Value, notes: &mut Notes) -> Outcome {
    if request.old.is_some_and(|old| without_collector_fields(old) == without_collector_fields(pod)) {
        return Ok(());
    }
    match attempts(request, pod, notes)? {
        Some(attempts) if !attempts.iter().any(|attempt| attempt.faults.is_empty() && attempt.result == *pod) => {
            Err(refusal(request, pod, "validate", &attempts))
        }
        _ => Ok(()),
    }
}

/// The server skips a policy that demands an SELinux label and names none.
fn working_policies<'a>(request: &Request<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    let is_broken = |se_linux: &Value| se_linux["rule"] == "MustRunAs" && !se_linux.has("seLinuxOptions");
    request.cluster.all(&POLICY).iter().filter(move |policy| !is_broken(&policy["spec"]["seLinux"]))
}

/// An attempt for each policy that the pod may use; `None` if the cluster's policies are not known.
fn attempts<'a>(request: &Request<'a>, pod: &Value, notes: &mut Notes) -> Outcome<Option<Vec<Attempt<'a>>>> {
    let rights: Vec<_> = working_policies(request).map(|policy| (policy, may_use(request, pod, policy))).collect();
    if rights.is_empty() && !request.cluster.knows_all(&POLICY) {
        let gap = Finding::gap(Id::PolicyNotEvaluated, "the PodSecurityPolicy plugin is on, and no policy was given");
        notes.add(gap.help("Put the cluster's policies in --cluster, or pass --assume-pass PodSecurityPolicy."));
        return Ok(None);
    }
    if rights.is_empty() {
        let finding = Finding::error(Id::Psp, "the cluster has no PodSecurityPolicy, so it admits no pod")
            .help("Create a policy and grant its use, or turn the plugin off.");
        let why = "PodSecurityPolicy: no providers available to validate pod request";
        return Err(Stop::refused(request.forbidden(pod, why), [finding]));
    }
    let granted = rights.iter().any(|(_, right)| *right == Some(true));
    let usable = rights.into_iter().filter(|(_, right)| right.unwrap_or(!granted));
    let attempts: Vec<_> = usable.map(|(policy, _)| Attempt::new(request, policy, pod)).collect();
    if !granted && !attempts.is_empty() {
        notes.assume(rbac::some_binding(&request.namespace), "the pod may use the PodSecurityPolicies given");
    }
    Ok(Some(attempts))
}

/// Whether the sender or the pod's service account may use `policy`; `None` if that is not known.
fn may_use(request: &Request, pod: &Value, policy: &Value) -> Option<bool> {
    let account =
        pod["spec"]["serviceAccountName"].as_str().map(|name| User::service_account(&request.namespace, name));
    let mut answer = Some(false);
    for user in [request.user].into_iter().chain(&account) {
        for group in ["policy", "extensions"] {
            let (namespace, name) = (&request.namespace, policy.name());
            let access =
                Access { verb: "use", group, resource: "podsecuritypolicies", namespace, name, ..Access::default() };
            match request.server.rbac.decide(request.cluster, user, &access) {
                Decision::Allowed(_) => return Some(true),
                Decision::Unknown => answer = None,
                Decision::Denied(_) => {}
            }
        }
    }
    answer
}

fn refusal(request: &Request, pod: &Value, verb: &str, attempts: &[Attempt]) -> Stop {
    let words: Vec<_> = attempts.iter().flat_map(|attempt| &attempt.faults).map(|fault| fault.words.as_str()).collect();
    let status = request.forbidden(pod, format_args!("PodSecurityPolicy: unable to {verb} pod: [{}]", words.join(" ")));
    let grant = grant_advice(request, pod);
    let Some(closest) = attempts.iter().min_by_key(|attempt| attempt.faults.len()) else {
        let message =
            format!("neither {} nor the pod's service account may use any PodSecurityPolicy", request.user.name);
        return Stop::refused(
            status,
            [Finding::error(Id::Psp, message)
                .at("/spec/serviceAccountName", "")
                .help(format!("To admit it, {grant}."))],
        );
    };
    let name = closest.policy.name();
    let mut findings: Vec<_> = closest
        .faults
        .iter()
        .map(|fault| {
            Finding::error(Id::Psp, format!("{}, which PodSecurityPolicy {name} does not allow", fault.fact))
                .at(fault.path.clone(), "")
                .related(Place::of(closest.policy, fault.rule.clone(), "the closest policy that the pod may use"))
                .help(format!("Change the field to fit that policy, or {grant}."))
        })
        .collect();
    if findings.is_empty() {
        findings.extend(podfate_data::diff(pod, &closest.result).into_iter().map(|edit| {
            let message = format!(
                "PodSecurityPolicy {name} would fill in {}, but may no longer change the pod",
                edit.path.to_field_path()
            );
            Finding::error(Id::Psp, message)
                .at(edit.path, "")
                .related(Place::of(closest.policy, "/spec", ""))
                .help(format!("Set it to {} wherever the pod is changed.", edit.new))
        }));
    }
    Stop::refused(status, findings)
}

/// How to get the pod a policy that admits it, as the end of a sentence.
fn grant_advice(request: &Request, pod: &Value) -> String {
    let account = pod["spec"]["serviceAccountName"].as_str().unwrap_or("default");
    let admitting = working_policies(request).find(|policy| faults(policy, pod, request.cluster.release()).is_empty());
    let policy = admitting.map_or("a policy that allows it".into(), |policy| format!("the policy {}", policy.name()));
    format!(
        "give ServiceAccount {}/{account} the verb use on {policy}, with a Role and a RoleBinding",
        request.namespace
    )
}
