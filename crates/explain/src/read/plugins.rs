//! The built-in admission plugins, but for those that judge a pod's privileges.

use podfate_data::Quantity;
use podfate_finding::Id;

use super::{Message, NOT_FOUND, Reader, fallback, reader};
use crate::pattern::Pattern;
use crate::reading::{Milestone, Reading};

static AMOUNTS: Pattern =
    Pattern::new(r"requested: (?P<asked>\S+), used: (?P<used>\S+), limited: (?P<most>[\w./=,-]*\w)");
static CREATING: Pattern = Pattern::new(r#"[Ee]rror (when )?creating( "[^"]*")?:\s*$"#);
static UNSTATED: Pattern = Pattern::new(r"^([\w./,-]+( for: [\w.,-]*\w)?(; )?)+");

pub const READERS: &[Reader] = &[
    reader(&[NOT_FOUND], r#"\b[Nn]amespaces? "+\s*{namespace} not found"#, |message| {
        let name = message.get("namespace");
        let reading = Reading::new(Id::NamespaceMissing, "NamespaceLifecycle", "the namespace does not exist");
        let reading = reading.detail(name).next(format!("kubectl create namespace {name}"));
        // A script often looks a namespace up in order to create it.
        let is_look_up = message.lead().trim_end().ends_with("(NotFound):");
        vec![reading.warning_if(is_look_up && message.lines().contains(&format!("namespace/{name} created")))]
    }),
    reader(&["being terminated"], "in namespace {namespace} because it is being terminated", |message| {
        let name = message.get("namespace");
        let headline = format!("namespace {name} is being deleted, and takes nothing new");
        let reading = Reading::new(Id::NamespaceTerminating, "NamespaceLifecycle", headline);
        vec![reading.next(format!("kubectl describe namespace {name}"))]
    }),
    reader(
        &["looking up service account", "was not found, retry", "token found for", NOT_FOUND],
        concat!(
            r"looking up service account (?P<namespace>[\w-]+)/{name}(: serviceaccounts? \S+ not found)?",
            r#"|service account [\w-]+/{old} was not found|(?i:serviceaccounts?) "+{bare} not found"#,
            "|No API token found for service account {tokenless}",
        ),
        |message| {
            let name = message.or("name", message.or("old", message.or("bare", message.get("tokenless"))));
            let namespace = message.or("namespace", "NAMESPACE");
            let detail = [message.get("namespace"), name].join("/");
            let fault = if message.get("tokenless").is_empty() { "does not exist" } else { "has no token yet" };
            let reading =
                Reading::new(Id::ServiceAccountMissing, "ServiceAccount", format!("the service account {fault}"));
            let reading = reading.varying(name, detail.trim_start_matches('/')).until(Milestone::Created);
            vec![reading.next(format!("kubectl get serviceaccounts -n {namespace}"))]
        },
    ),
    reader(
        &["no PriorityClass", NOT_FOUND],
        r"no PriorityClass with name {name}|(?i:priorityclass)\S* {bare} not found",
        |message| {
            let reading = Reading::new(Id::PriorityClassMissing, "Priority", "the PriorityClass does not exist");
            vec![reading.detail(message.or("name", message.get("bare"))).until(Milestone::Created)]
        },
    ),
    reader(&[NOT_FOUND], r"(?i:RuntimeClass)(es)?(\.node\.k8s\.io)? {name} not found", |message| {
        let reading = Reading::new(Id::RuntimeClassMissing, "RuntimeClass", "the RuntimeClass does not exist");
        vec![reading.detail(message.get("name"))]
    }),
    reader(
        &["usage per", "limit to request ratio"],
        concat!(
            r"(?i)((minimum|maximum) \S+ usage|\S*?[\w./-]+ max limit to request ratio) per \w+ is [\d.]*\d\w*",
            r"(, but (\w+ )+?is ([\d.]*\d\w*|specified( or \w+ is 0)?)|\. No \w+ is specified)?",
        ),
        |message| {
            let broken = super::message::tidy(message.hit.whole().trim_start_matches('['));
            let causes = [
                ("ratio", "The limit is too many times the request; a default may have set either. State both."),
                ("is specified", "A container, perhaps an injected one, states no value. Give every container one."),
                ("maximum", "It asks for more than the namespace allows. Ask for less."),
                ("minimum", "It asks for less than the namespace demands. Raise the request."),
            ];
            let reading = Reading::new(Id::LimitRange, "LimitRanger", "a LimitRange of the namespace is broken");
            vec![reading.likely_by(&broken, &causes).detail(broken)]
        },
    ),
    reader(&["exceeded quota:"], "[Ee]xceeded quota: {quota}", exceeded),
    reader(&["status unknown for quota"], "[Ss]tatus unknown for quota: {quota}", |message| {
        let headline = format!("ResourceQuota {} has not counted its usage yet", message.get("quota"));
        let cause = "The quota is new or was just changed. Try again; if it lasts, check the controller manager.";
        vec![Reading::new(Id::QuotaExceeded, "ResourceQuota", headline).likely(cause)]
    }),
    reader(&["failed quota:"], "[Ff]ailed quota: {quota}: must specify", |message| {
        let (quota, list) = (message.get("quota"), message.block());
        let unstated = UNSTATED.find(&list).and_then(|found| list.get(found)).unwrap_or_default();
        let headline = format!("ResourceQuota {quota} needs every container to state what it counts");
        let each = unstated
            .split("; ")
            .map(|one| one.replace(" for: ", " is missing for ").trim_end_matches(['.', ',']).to_owned());
        vec![Reading::new(Id::QuotaMustSpecify, "ResourceQuota", headline).details(each)]
    }),
    reader(
        &["insufficient quota to", "priorityClass is not permitted"],
        r"insufficient quota to (match these scopes|consume):|pods with \S+ priorityClass is not permitted",
        |message| {
            let headline = "the namespace needs a ResourceQuota that covers the pod's scope, and has none";
            let scopes = if message.hit.whole().ends_with(':') { message.rest() } else { message.sentence() };
            vec![Reading::new(Id::QuotaScopeMissing, "ResourceQuota", headline).detail(scopes)]
        },
    ),
    reader(
        &["namespace whitelist", "invalid selector: ["],
        r"pod tolerations \(possibly merged[^)]*\) conflict with its namespace whitelist|invalid selector: \[[^\]]*\]",
        |message| vec![other_plugin(super::message::tidy(message.hit.whole()))],
    ),
    fallback(&[NOT_FOUND], r#"(cluster)?role(binding)?s\.rbac\.authorization\.k8s\.io "[^"]*" not found"#, |message| {
        let cause = "The binding names a role that does not exist. Create the role first, or get the verb bind on it.";
        of_a_create(message, Reading::new(Id::RbacForbidden, "RBAC", "a binding is refused").likely(cause))
    }),
    reader(&["blockOwnerDeletion in this case"], "cannot set blockOwnerDeletion in this case", |message| {
        vec![other_plugin(message.sentence())]
    }),
    reader(
        &["to use the aggregationRule"],
        "must have cluster-admin privileges to use the aggregationRule",
        |message| {
            vec![
                Reading::new(Id::RbacForbidden, "RBAC", "only a cluster admin may aggregate roles")
                    .detail(message.sentence()),
            ]
        },
    ),
    fallback(&["resource name may not be empty"], "resource name may not be empty", |message| {
        let reading = Reading::new(Id::RuntimeClassMissing, "RuntimeClass", "a name that must be looked up is empty");
        of_a_create(message, reading.likely("The pod sets runtimeClassName to an empty string. Leave the field out."))
    }),
    fallback(&["Invalid value"], r"(<nil>|\[[^\]\s]*\]): Invalid value: ", |message| {
        let cause = "The namespace's annotation scheduler.alpha.kubernetes.io/node-selector is no selector.";
        of_a_create(message, other_plugin(message.rest()).likely(cause))
    }),
    fallback(
        &["end of JSON input", "v1.Toleration", "invalid character"],
        r"unexpected end of JSON input|json: cannot unmarshal \w+ into Go [^\n]*v1\.Toleration\w*|invalid character '.+?' [^\n]*",
        |message| {
            let cause = "An annotation of the namespace should hold tolerations in JSON, and does not.";
            of_a_create(message, other_plugin(message.hit.whole().to_owned()).likely(cause))
        },
    ),
    fallback(
        &["is forbidden:"],
        r#"\b([a-z][\w.]* "[\w.:-]*"|[a-z][\w.]*s(\.[a-z][\w.]*)?) is forbidden:"#,
        |message| vec![other_plugin(message.rest())],
    ),
];

/// A few plugins return a bare error that any program might print. It counts only alone, or as the answer to a create.
fn of_a_create(message: &Message, reading: Reading) -> Vec<Reading> {
    let is_answer = message.hit.span().start == 0 || CREATING.is_in(message.lead());
    if is_answer { vec![reading] } else { Vec::new() }
}

fn exceeded(message: &Message) -> Vec<Reading> {
    let quota = message.get("quota");
    let mut reading = Reading::new(Id::QuotaExceeded, "ResourceQuota", format!("ResourceQuota {quota} has no room"));
    let rest = message.block();
    let Some(amounts) = AMOUNTS.first(&rest) else { return vec![reading.detail(message.rest())] };
    let each = |list| amounts.get(list).split(',').filter_map(|pair| pair.split_once('='));
    let amount = |text: &str| text.parse::<Quantity>().ok();
    for (((resource, asked), (_, used)), (_, most)) in each("asked").zip(each("used")).zip(each("most")) {
        if reading.likely.is_empty() && amount(asked).zip(amount(most)).is_some_and(|(asked, most)| asked > most) {
            let cause = "This asks for more than the whole quota allows. Request less, or have the quota raised.";
            reading = reading.caused_by(cause);
        }
        reading = reading.varying(resource, format!("{resource}={asked} is requested, with {used} of {most} in use"));
    }
    vec![reading.next(format!("kubectl describe resourcequota {quota} -n NAMESPACE"))]
}

fn other_plugin(reason: String) -> Reading {
    const PLUGINS: [(&str, &str); 8] = [
        ("service account", "ServiceAccount"),
        ("priority admission", "Priority"),
        ("runtimeClass", "RuntimeClass"),
        ("RuntimeClass", "RuntimeClass"),
        ("label selector", "PodNodeSelector"),
        ("invalid selector", "PodNodeSelector"),
        ("tolerations", "PodTolerationRestriction"),
        ("TopologyKey", "LimitPodHardAntiAffinityTopology"),
    ];
    let actor = PLUGINS.iter().find(|(phrase, _)| reason.contains(phrase)).map_or(super::SERVER, |(_, name)| name);
    Reading::new(Id::AdmissionPlugin, actor, "admission refuses the request").detail(reason)
}
