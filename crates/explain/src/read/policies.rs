//! Pod Security, PodSecurityPolicy, OpenShift's SCCs, admission policies, Gatekeeper and Kyverno.

use podfate_data::Pointer;
use podfate_finding::Id;

use super::message::tidy;
use super::{Message, Reader, fallback, fields, reader};
use crate::pattern::{Hit, Pattern};
use crate::reading::Reading;

static CHECK: Pattern = Pattern::new(r"^(?P<check>[^(),]+ \([^()]*(\)|$))(?P<more>, )?");
static BARRED: Pattern = Pattern::new("provider {name}: Forbidden: not usable");
static CONSTRAINT: Pattern = Pattern::new(r"(^|\s)\[(denied by )?(?P<name>[a-z0-9][\w.-]*)\] ");
static KYVERNO_LEAD: Pattern = Pattern::new(r"(following policies|for resource (violation|error)s?):?");
static KYVERNO_POLICY: Pattern =
    Pattern::new(r"(^|\s)(?P<name>[a-z0-9][a-z0-9./-]*): (?P<rule>[\w.-]+): |Policy (?P<whole>\S+) (failed|error): ");
static KYVERNO_NOISE: Pattern = Pattern::new(r"(?i)'?validation (error|failure): |rule \S+ failed |'$");
static KYVERNO_PATH: Pattern = Pattern::new(r"at path (?P<path>/[\w./-]*\w)");

pub const READERS: &[Reader] = &[
    reader(
        &["violates PodSecurity", "violate PodSecurity"],
        "(?P<mood>would violate|violates) PodSecurity {level}:?",
        pod_security,
    ),
    reader(
        &["violate the new PodSecurity"],
        "namespace {namespace} violate the new PodSecurity enforce level {level}",
        |message| {
            let headline =
                format!("pods in namespace {} break its new level {}", message.get("namespace"), message.get("level"));
            vec![Reading::new(Id::PodSecurity, "PodSecurity", headline).warning()]
        },
    ),
    reader(
        &["pod security policy", "PodSecurityPolicy: unable", "no providers available"],
        concat!(
            "unable to validate against any pod security policy:?|no providers available to validate pod request",
            "|PodSecurityPolicy: unable to (admit|validate) pod:?",
        ),
        |message| {
            let headline = "no PodSecurityPolicy that the pod's service account may use admits it";
            vec![with_fields(Reading::new(Id::Psp, "PodSecurityPolicy", headline), message)]
        },
    ),
    reader(
        &["security context constraint"],
        "unable to validate against any security context constraint:?",
        |message| {
            let headline = "no SecurityContextConstraint (SCC) that the pod's service account may use admits it";
            vec![with_fields(Reading::new(Id::Scc, "SecurityContextConstraint", headline), message)]
        },
    ),
    reader(
        &["denied request"],
        "(ValidatingAdmissionPolicy|policy) {policy}( with binding {binding})? denied request:?",
        |message| vec![admission_policy(message, "refuses the request")],
    ),
    reader(
        &["failed for ValidatingAdmissionPolicy"],
        "Validation failed for ValidatingAdmissionPolicy {policy} with binding {binding}:?",
        |message| vec![admission_policy(message, "warns").warning()],
    ),
    reader(&["is forbidden: expression"], "is forbidden: expression", |message| {
        let reading =
            Reading::new(Id::AdmissionPolicy, "", "a webhook's match condition fails, and the webhook fails closed");
        vec![reading.detail(message.rest())]
    }),
    // kube-apiserver does not say whose patch it was, but decodes only a MutatingAdmissionPolicy's strictly.
    reader(
        &["Internal error occurred"],
        "Internal error occurred: (?P<decoder>strict decoding error|json):",
        |message| {
            let is_strict = message.get("decoder") != "json";
            let whose = if is_strict {
                "a mutating policy's patch"
            } else {
                "if no webhook made it, a mutating policy's patch"
            };
            let reading = Reading::new(Id::AdmissionPolicy, "", format!("{whose} does not fit the schema"));
            let cause = "The policy's expression writes a wrong field or type. Correct it.";
            let reading = reading.detail(message.rest()).likely(cause).next("kubectl get mutatingadmissionpolicies");
            vec![reading.warning_if(!is_strict)]
        },
    ),
    reader(&["Warning: ["], r"Warning: \[(?P<name>[a-z0-9][\w.-]*-[\w.-]*)\] ", |message| {
        let reading = Reading::new(Id::Gatekeeper, message.get("name"), "a Gatekeeper constraint warns");
        vec![reading.detail(message.rest()).warning()]
    }),
    reader(
        &["fail: validation", "fail (blocked)"],
        r"policy (?P<name>[\w.-]+)/(?P<rule>[\w.-]+) fail(?P<blocked> \(blocked\))?:",
        |message| {
            let reading = Reading::new(Id::Kyverno, message.get("name"), "a Kyverno policy is violated");
            let detail = format!("rule {}: {}", message.get("rule"), KYVERNO_NOISE.replace(&message.rest(), ""));
            vec![reading.detail(detail).warning_if(message.get("blocked").is_empty())]
        },
    ),
    fallback(&["blocked due to the following"], "was blocked due to the following policies", |message| {
        vec![kyverno("kyverno", &message.block()).vague()]
    }),
];

fn pod_security(message: &Message) -> Vec<Reading> {
    let is_warning = message.get("mood") != "violates";
    let outcome = if is_warning { ", and is refused if its namespace enforces that" } else { "" };
    let headline = format!("the pod breaks Pod Security level {}{outcome}", message.get("level"));
    let mut reading = Reading::new(Id::PodSecurity, "PodSecurity", headline).warning_if(is_warning);
    let list = message.block();
    let mut rest = list.as_str();
    while let Some(found) = CHECK.first(rest) {
        reading = reading.varying(found.get("check").replace(' ', ""), found.get("check"));
        rest = rest.get(found.span().end..).filter(|_| !found.get("more").is_empty()).unwrap_or_default();
    }
    if reading.details.is_empty() {
        reading = reading.detail(message.rest());
    }
    let agent = "The pod needs the node, as an agent or a driver does. Give it a namespace of its own, labelled \
                 pod-security.kubernetes.io/enforce=privileged.";
    let context = "A container, perhaps an injected one, lacks the securityContext that the level demands. Set it.";
    let signs = ["host namespaces", "hostPath", "hostPort", "hostProcess", "privileged (", "non-default capabilities"];
    // A mesh's init container has a cure of its own.
    let is_own = |check: &&String| !["istio-init", "linkerd-init"].iter().any(|name| check.contains(name));
    let own: Vec<_> = reading.details.iter().map(|(_, check)| check).filter(is_own).collect();
    if own.is_empty() && !reading.details.is_empty() {
        return vec![reading];
    }
    let is_agent = own.iter().any(|check| signs.iter().any(|sign| check.contains(sign)));
    vec![reading.caused_by(if is_agent { agent } else { context })]
}

/// Adds the field errors, each once however many volumes or providers repeat it.
fn with_fields(reading: Reading, message: &Message) -> Reading {
    let list = message.block();
    let errors = fields::parse(&list);
    let about_the_pod = errors.iter().filter(|error| !error.reason.starts_with("not usable by"));
    let reading = about_the_pod.fold(reading, |reading, error| {
        let key = error.field.replace(|c: char| c.is_ascii_digit(), "");
        let reason = error.reason.get(..20).unwrap_or(&error.reason);
        reading.varying(key + reason, error.described())
    });
    let barred: Vec<_> = BARRED.all(&list).map(|provider| provider.get("name")).collect();
    reading.details((!barred.is_empty()).then(|| format!("the account may not use {}", barred.join(", "))))
}

fn admission_policy(message: &Message, outcome: &str) -> Reading {
    let (policy, reason) = (message.get("policy"), message.rest());
    let bound = Some(message.get("binding")).filter(|name| !name.is_empty()).map(|name| format!(", bound by {name},"));
    let headline = format!("the admission policy {policy}{} {outcome}", bound.unwrap_or_default());
    let broken = "The policy's own expression fails on this object. Its owner has to guard the field with has().";
    let causes =
        [("resulted in error", broken), ("no params found", "The binding's parameter object is missing. Create it.")];
    let is_validating = message.hit.whole().contains("Validating");
    let command = format!(
        "kubectl get {}admissionpolicy {policy} -o yaml",
        if is_validating { "validating" } else { "mutating" }
    );
    Reading::new(Id::AdmissionPolicy, policy, headline).likely_by(&reason, &causes).detail(reason).next(command)
}

/// The reason that Gatekeeper's webhook gives, if this is one: a line for each constraint.
pub fn gatekeeper(reason: &str) -> Option<Reading> {
    let violations = CONSTRAINT.sections(reason);
    let first = violations.first().filter(|(first, _)| first.span().start == 0)?.0.get("name");
    let details = violations.iter().map(|(constraint, text)| format!("[{}] {}", constraint.get("name"), tidy(text)));
    let reading = Reading::new(Id::Gatekeeper, first, "Gatekeeper refuses the request").details(details);
    Some(reading.next(format!("kubectl get constraints --field-selector metadata.name={first} -o yaml")))
}

/// The reason that Kyverno's webhook gives: YAML with the failed rules of each policy.
pub fn kyverno(webhook: &str, reason: &str) -> Reading {
    let list = KYVERNO_LEAD.find(reason).and_then(|lead| reason.get(lead.end..)).unwrap_or(reason);
    let list = KYVERNO_NOISE.replace(list, "");
    let policies = KYVERNO_POLICY.sections(&list);
    let name = |policy: &Hit| [policy.get("name"), policy.get("whole")].concat();
    // A rule's name may have spaces, which the pattern misses; the policy's name then is the first key.
    let leading = list.trim_start().split_once(": ").map(|(name, _)| name).filter(|name| !name.contains(' '));
    let first = leading.map(String::from).or_else(|| policies.first().map(|(policy, _)| name(policy)));
    let first = first.unwrap_or_else(|| webhook.into());
    let details = policies.iter().map(|(policy, text)| {
        let rule = [&name(policy), policy.get("rule")].join("/");
        format!("{}: {}", rule.trim_end_matches('/'), tidy(text))
    });
    let path = KYVERNO_PATH.first(&list).map(|found| Pointer::new(found.get("path"))).unwrap_or_default();
    let unlisted = tidy(KYVERNO_POLICY.before(&list));
    Reading::new(Id::Kyverno, &first, "Kyverno refuses the request").detail(unlisted).details(details).at(path)
}
