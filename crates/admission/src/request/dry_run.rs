//! A real server's dry run. It decides; the local chain supplies the blame.

use podfate_cluster::{CRD, Cluster, NAMESPACE, SERVICE_ACCOUNT, User};
use podfate_data::pod::controller_of;
use podfate_data::{GroupKind, Gvk, Map, ObjectKey, Pointer, Text, Value, diff};
use podfate_finding::{Finding, Id, Severity};

use super::chain::{SERVER, warning_finding};
use super::substitute::{ACCOUNT_FIELDS, MOUNTS_TOKEN, as_default_account, is_judged_otherwise};
use super::{Author, Step, Trace};
use crate::client::DryRun;
use crate::server::ApiServer;
use crate::stage::Refusal;
use crate::{order, webhook};

/// Kueue hashes a pod as Go serializes it, so its model has only a stand-in.
const KUEUE_ROLE_HASH: &str = "kueue.x-k8s.io/role-hash";

/// `trace`, corrected by what the server answers when `ask` sends it a dry run. `locally` runs the local chain on another
/// object, or for another user.
pub(super) fn reconcile(
    cluster: &ApiServer,
    mut trace: Trace,
    (sent, shared): (&Value, &[Value]),
    ask: impl Fn(&Value) -> Result<DryRun, String>,
    locally: impl Fn(&Value, Option<&User>) -> Trace,
    replaces_pods: bool,
) -> Trace {
    let ask = |object: &Value| match ask(object) {
        Ok(answer) if misses_owner(&answer, object) => without_owner(cluster, &trace, object, &ask),
        answer => answer,
    };
    let mut answer = ask(sent);
    let decider =
        |answer: &Result<DryRun, String>| input_that_decides(cluster, &trace, (sent, shared), answer.as_ref().ok()?);
    let account = decider(&answer).filter(|input| input.kind == SERVICE_ACCOUNT && trace.refusal.is_none());
    let account = account.filter(|account| is_among(cluster, shared, account));
    let with_default =
        account.as_ref().and_then(|account| with_default_account(cluster, &trace.object, sent, account, ask));
    let account = account.filter(|_| with_default.is_some());
    answer = with_default.unwrap_or(answer);
    let is_for_another = |answer: &DryRun| {
        let pod = account.as_ref().map(|account| as_default_account(cluster, sent, account));
        (pod.is_some() || answer.stand_in.is_some())
            && is_judged_otherwise(&trace, &locally(pod.as_ref().unwrap_or(sent), answer.stand_in.as_ref()), answer)
    };
    let is_over_quota = |refusal: &Refusal| refusal.findings.iter().any(|finding| finding.id == Id::QuotaExceeded);
    let local =
        |why: &str| Finding::note(Id::NotChecked, format!("judged by the local chain, not by the server, since {why}"));
    let answer = match (decider(&answer), answer) {
        (Some(input), _) => {
            let gap = cluster.settings().sources.gap_for(&input).filter(|_| !is_among(cluster, shared, &input));
            Err(gap.unwrap_or_else(|| local(&format!("{input} is as yet only among the inputs"))))
        }
        (None, Ok(answer)) if replaces_pods && answer.outcome.as_ref().is_err_and(is_over_quota) => {
            Err(local("it counts a workload's own pods against the quota"))
        }
        (None, Ok(answer)) if is_for_another(&answer) => {
            Err(local("it cannot be asked with the real account and sender, and a policy goes by those"))
        }
        (None, answer) => answer
            .and_then(|answer| super::stand_ins::unless_refused(answer, sent, &trace))
            .map_err(|why| unanswered(&trace, &why)),
    };
    let answer = match answer {
        Ok(answer) => answer,
        Err(finding) => {
            let finding = cluster.state.assume_pass.apply(finding.by(SERVER));
            trace.has_gap |= finding.is_gap;
            trace.findings.push(finding);
            return trace;
        }
    };
    let mutators = unevaluated_mutators(cluster, &trace);
    trace.settled = trace.findings.iter().filter(|finding| finding.is_gap).map(|gap| gap.actor.clone()).collect();
    trace.findings.retain(|finding| {
        !finding.is_gap && !finding.id.is_not_evaluated() && !matches!(finding.id, Id::Assumed | Id::NotChecked)
    });
    (trace.has_gap, trace.uncertain, trace.answered) = (false, false, true);
    for warning in answer.warnings.iter().filter(|warning| !trace.warnings.contains(warning)) {
        trace.findings.push(warning_finding(warning, sent).by(SERVER));
    }
    trace.warnings = answer.warnings;
    if let Some(account) = account {
        let message = format!("the server was asked with the default account in place of a new one: {account}");
        trace.findings.push(Finding::note(Id::NotChecked, message).by(SERVER));
    }
    if let Some(user) = answer.stand_in {
        let message = format!(
            "{} could not be impersonated, so {} asked instead; a webhook that goes by the user may answer the controller otherwise",
            trace.user, user.name
        );
        trace.findings.push(Finding::note(Id::NotChecked, message).by(SERVER));
        trace.user = user.name;
    }
    match answer.outcome {
        Ok(object) => admit(cluster, &mut trace, object, &mutators),
        Err(refusal) => refuse(cluster, &mut trace, refusal),
    }
    trace
}

/// The note for a request whose dry run may end otherwise than the request itself.
pub(super) fn proves_nothing(trace: &Trace) -> Option<Finding> {
    let by_luck = trace.findings.iter().any(order::is_gap).then_some("its answer would be that of one order");
    let why = trace.reads_dry_run.then_some("an expression reads request.dryRun").or(by_luck)?;
    Some(Finding::note(Id::NotChecked, format!("judged by the local chain, not by the server, since {why}")).by(SERVER))
}

/// Whether a webhook refuses `sent` since it cannot find its owner, which a dry run has not stored. Kueue's look it up.
fn misses_owner(answer: &DryRun, sent: &Value) -> bool {
    let Some((refusal, owner)) = answer.outcome.as_ref().err().zip(controller_of(sent)) else { return false };
    let message = &refusal.status.message;
    message.contains("admission webhook") && message.contains(&format!("\"{}\" not found", owner["name"].str()))
}

/// Asks again as if `sent` had no owner. A queue may then hold it in its own right, so the local chain's object counts
/// unless a mutating webhook was not evaluated.
fn without_owner(
    cluster: &Cluster,
    trace: &Trace,
    sent: &Value,
    ask: impl Fn(&Value) -> Result<DryRun, String>,
) -> Result<DryRun, String> {
    let mut orphan = sent.clone();
    let owners = orphan.entry("metadata").remove("ownerReferences").unwrap_or_default();
    let mut answer = ask(&orphan)?;
    if let Ok(object) = &mut answer.outcome {
        object.entry("metadata").set("ownerReferences", owners);
        if trace.refusal.is_none() && unevaluated_mutators(cluster, trace).is_empty() {
            *object = trace.object.clone();
        } else if let Some(suspend) = trace.object["spec"].get("suspend") {
            object.entry("spec").set("suspend", suspend);
        }
    }
    Ok(answer)
}

fn unanswered(trace: &Trace, why: &str) -> Finding {
    let gap =
        Finding::gap(Id::DryRunUnanswered, format!("the server did not judge the {}, since {why}", trace.gvk.kind));
    gap.help(format!("To go by podfate's own chain, pass --assume-pass {SERVER}."))
        .waived_by(SERVER, "the server answers as podfate's own chain does")
}

/// The server refuses a pod whose `account` does not exist yet, before any policy sees it. This asks again with the
/// default account, and gives the answer as if for `account`. `None` if that may depend on the account's name.
fn with_default_account(
    server: &ApiServer,
    local: &Value,
    sent: &Value,
    account: &ObjectKey,
    ask: impl Fn(&Value) -> Result<DryRun, String>,
) -> Option<Result<DryRun, String>> {
    let mut answer = match ask(&as_default_account(server, sent, account)) {
        // A pod that was given an SCC may have had it through its account.
        Ok(answer)
            if !server.state.plugins.contains(&"PodSecurityPolicy") && !local.annotations().has("openshift.io/scc") =>
        {
            answer
        }
        other => return other.err().map(Err),
    };
    match &mut answer.outcome {
        Ok(pod) => {
            ACCOUNT_FIELDS.into_iter().for_each(|field| pod.entry("spec").set(field, &account.name));
            pod.entry("spec").make_map().retain(|field, _| field != MOUNTS_TOKEN || local["spec"].has(field));
        }
        Err(refusal) if refusal.findings.iter().all(|finding| finding.id == Id::PodSecurity) => {}
        Err(_) => return None,
    }
    Some(Ok(answer))
}

fn unevaluated_mutators(cluster: &Cluster, trace: &Trace) -> Vec<Text> {
    let mut actors = trace.unevaluated_mutators.clone();
    if cluster.unread(&webhook::MUTATING).is_some() {
        actors.push("a webhook that could not be read".into());
    }
    actors
}

/// The input that the server would need in order to give the answer that counts.
fn input_that_decides(
    cluster: &Cluster,
    trace: &Trace,
    (sent, shared): (&Value, &[Value]),
    answer: &DryRun,
) -> Option<ObjectKey> {
    let is_input = |key: &ObjectKey| is_among(cluster, shared, key);
    let Err(refusal) = &answer.outcome else {
        let behind = |wanted: fn(&Finding) -> bool| {
            let findings = trace.findings.iter().filter(move |finding| wanted(finding));
            findings
                .flat_map(|finding| finding.related.iter().chain([&finding.place]))
                .filter_map(|place| place.object.as_ref())
        };
        let is_unseen = |key: &&ObjectKey| {
            behind(|finding| finding.id.is_not_evaluated()).any(|own| own == *key) || has_mutated(key, trace)
        };
        return behind(Finding::is_blocker)
            .find(|key| is_input(key))
            .or_else(|| cluster.changed_inputs().filter(is_unseen).min())
            .cloned();
    };
    let (spec, namespace) = (&trace.object["spec"], sent.namespace());
    let key = |kind, namespace: &str, name: &str| ObjectKey { kind, namespace: namespace.into(), name: name.into() };
    let kind = GroupKind::new;
    let assumes_a_grant = |own: &Finding| own.assumes.as_ref().is_some_and(|key| key.kind.group == crate::rbac::GROUP);
    let needed = refusal.findings.iter().flat_map(|finding| match finding.id {
        Id::NamespaceMissing => vec![key(NAMESPACE, "", namespace)],
        Id::ServiceAccountMissing => vec![key(SERVICE_ACCOUNT, namespace, spec["serviceAccountName"].str())],
        Id::PriorityClassMissing => {
            vec![key(kind("scheduling.k8s.io", "PriorityClass"), "", spec["priorityClassName"].str())]
        }
        Id::RuntimeClassMissing => vec![key(kind("node.k8s.io", "RuntimeClass"), "", spec["runtimeClassName"].str())],
        Id::CrdMissing | Id::ApiRemoved => vec![key(CRD, "", &cluster.resource_of(sent).to_string())],
        // An input may be the label, quota or grant that lifts the refusal.
        Id::AdmissionPolicy if trace.refusal.is_none() => {
            vec![key(kind("admissionregistration.k8s.io", "ValidatingAdmissionPolicy"), "", &finding.actor)]
        }
        Id::RbacForbidden if trace.findings.iter().any(assumes_a_grant) => Vec::new(),
        _ if trace.refusal.is_none() => rules_behind(cluster, finding.id, namespace),
        _ => Vec::new(),
    });
    let may_come = |key: &ObjectKey| {
        let is_given = || cluster.get(&key.kind, &key.namespace, &key.name).present().is_some();
        cluster.settings().sources.gap_for(key).is_some() && !is_given()
    };
    needed.into_iter().find(|key| is_input(key) || may_come(key))
}

fn is_among(cluster: &Cluster, shared: &[Value], key: &ObjectKey) -> bool {
    cluster.is_input(key) || shared.iter().any(|made| ObjectKey::of(made) == *key)
}

/// Whether the object with this key may be behind one of the trace's changes.
fn has_mutated(key: &ObjectKey, trace: &Trace) -> bool {
    let is_near = key.namespace.is_empty() || key.namespace == trace.object.namespace();
    let is_extension = key.kind.kind.starts_with("Mutating")
        || key.kind.kind == "PodDefault"
        || key.kind.group == "mutations.gatekeeper.sh";
    let is_its = |step: &Step| match step.author {
        Author::Extension => is_extension,
        _ => step.actor == "LimitRanger" && key.kind.kind == "LimitRange",
    };
    is_near && trace.steps.iter().any(is_its)
}

/// The objects that could lift a refusal of this kind.
fn rules_behind(cluster: &Cluster, id: Id, namespace: &str) -> Vec<ObjectKey> {
    let (kind, namespace) = match id {
        Id::PodSecurity => {
            let key = ObjectKey { kind: NAMESPACE, namespace: Text::default(), name: namespace.into() };
            return if cluster.loosened_by(&key).is_empty() { Vec::new() } else { vec![key] };
        }
        Id::QuotaExceeded => (GroupKind::new("", "ResourceQuota"), namespace),
        Id::QuotaMustSpecify | Id::LimitRange => (GroupKind::new("", "LimitRange"), namespace),
        Id::RbacForbidden | Id::Scc => {
            let groups = ["rbac.authorization.k8s.io", "security.openshift.io"];
            let grants = cluster.changed_inputs().filter(|key| groups.contains(&key.kind.group.as_str()));
            return grants.min().cloned().into_iter().collect();
        }
        Id::Psp => (GroupKind::new("policy", "PodSecurityPolicy"), ""),
        _ => return Vec::new(),
    };
    cluster.list(&kind, namespace).iter().map(ObjectKey::of).collect()
}

fn admit(cluster: &Cluster, trace: &mut Trace, mut object: Value, mutators: &[Text]) {
    if trace.surely_refused() {
        let message =
            format!("the server admits this {}, which podfate's own chain refuses; the server wins", trace.gvk.kind);
        trace.findings.push(Finding::warning(Id::ServerDisagrees, message).by(SERVER).help(DISAGREEMENT));
    }
    trace.findings.retain(|finding| !finding.likely);
    trace.findings.iter_mut().for_each(Finding::soften);
    (trace.refusal, trace.refused_by, trace.decoded) = (None, Text::default(), true);

    object.entry("metadata").remove("managedFields");
    let object = with_stand_ins(&object, &trace.object);
    let mut before = std::mem::replace(&mut trace.object, object.clone());
    for field in
        ["creationTimestamp", "generation", "resourceVersion"].into_iter().filter(|field| object["metadata"].has(field))
    {
        before.entry("metadata").set(field, &object["metadata"][field]);
    }
    if object.has("status") {
        before.set("status", &object["status"]);
    }
    let Some(first) = diff(&before, &object).into_iter().next() else { return };
    let is_pod = trace.gvk.is("", "Pod");
    let path = if is_pod { Some(first.path) } else { defaulted_otherwise(cluster, &before, &object) };
    if let Some(path) = path.filter(|_| mutators.is_empty()) {
        let message = format!(
            "the server stores the {} otherwise than podfate's own chain, first at {}; the server wins",
            if is_pod { "pod" } else { &trace.gvk.kind },
            path.to_field_path()
        );
        trace.findings.push(Finding::warning(Id::ServerDisagrees, message).by(SERVER).help(DISAGREEMENT));
    }
    let (actor, author) = if mutators.is_empty() {
        (SERVER.into(), Author::Server)
    } else {
        (mutators.join(Step::EITHER).into(), Author::Extension)
    };
    trace.steps.push(Step { actor, author, before, after: object });
}

/// Where a custom resource's spec differs from what the models of its webhooks made of it.
fn defaulted_otherwise(cluster: &Cluster, local: &Value, real: &Value) -> Option<Pointer> {
    let gvk = Gvk::of(local);
    let names_group = |rule: &Value| rule["apiGroups"].strs().any(|group| gvk.group == group);
    let is_defaulted = podfate_schema::built_in(&gvk.group_kind()).is_none()
        && webhook::endpoints(cluster)
            .any(|it| it.is_mutating() && it.fields()["rules"].items().iter().any(names_group));
    let [local, real] = [local, real].map(|object| {
        let mut spec = object["spec"].clone();
        // Kubeflow Trainer stamps each of these with its own clock.
        spec.items_of_mut("runtimePatches").iter_mut().for_each(|patch| _ = patch.remove("time"));
        spec
    });
    webhook::typed::first_difference(&local, &real)
        .filter(|_| is_defaulted)
        .map(|path| Pointer::new("/spec").join(&path))
}

const DISAGREEMENT: &str = "The server may have plugins, defaults or exemptions that no listing shows. \
                            --enable-admission-plugins and --feature-gates tell podfate of some.";

/// The server's `object` with the local stand-ins for what it picked at random, so that only real changes differ.
fn with_stand_ins(object: &Value, local: &Value) -> Value {
    fn token(pod: &Value) -> &Value {
        let mut names = pod["spec"]["volumes"].items().iter().map(|volume| &volume["name"]);
        names.rfind(|name| name.str().starts_with("kube-api-access-")).unwrap_or(Value::null())
    }
    fn replaced(value: &Value, pairs: &[(&Value, &Value)]) -> Value {
        match value {
            Value::List(items) => items.iter().map(|item| replaced(item, pairs)).collect(),
            Value::Map(_) => {
                value.entries().iter().map(|(key, inner)| (key.clone(), replaced(inner, pairs))).collect::<Map>().into()
            }
            _ => pairs.iter().find(|(real, _)| *real == value).map_or(value, |(_, own)| own).clone(),
        }
    }
    let (real, own) = (&object["metadata"], &local["metadata"]);
    let mut pairs = vec![(&real["uid"], &own["uid"]), (&real["name"], &own["name"]), (token(object), token(local))];
    pairs.push((&object.annotations()[KUEUE_ROLE_HASH], &local.annotations()[KUEUE_ROLE_HASH]));
    pairs.retain(|(real, own)| !real.is_empty() && !own.is_empty());
    replaced(object, &pairs)
}

fn refuse(cluster: &Cluster, trace: &mut Trace, refusal: Refusal) {
    let is_webhooks = |id| matches!(id, Id::WebhookDenied | Id::WebhookDeniedSilently);
    let confirms = |own: &Finding| {
        refusal.findings.iter().any(|real| real.id == own.id && (!is_webhooks(own.id) || real.actor == own.actor))
    };
    let is_foreseen = trace.findings.iter().any(|own| own.is_blocker() && confirms(own));
    // The local chain had an answer from each listed webhook that left no gap.
    let was_evaluated = |real: &Finding| {
        is_webhooks(real.id)
            && !trace.settled.contains(&real.actor)
            && webhook::endpoints(cluster).any(|hook| real.actor == hook.name())
    };
    let could_not_know = refusal.findings.iter().any(|real| {
        real.id == Id::RbacForbidden
            || refusal.status.message.contains("webhook \"")
                && !matches!(real.id, Id::Gatekeeper | Id::Kyverno)
                && !was_evaluated(real)
    });
    for own in trace.findings.iter_mut().filter(|own| own.is_blocker()) {
        own.behind_refusal = !confirms(own);
        if !own.behind_refusal {
            (own.likely, own.severity) = (false, Severity::Error);
            trace.refused_by = own.actor.clone();
        }
    }
    if !is_foreseen {
        trace.refused_by = refusal
            .findings
            .first()
            .map(|real| real.actor.clone())
            .filter(|actor| !actor.is_empty())
            .unwrap_or(SERVER.into());
        let position = trace.findings.iter().position(Finding::is_blocker).unwrap_or(trace.findings.len());
        trace.findings.splice(position..position, refusal.findings);
        if !could_not_know {
            let message =
                format!("podfate's own chain did not foresee this refusal of the {}; the server wins", trace.gvk.kind);
            trace.findings.push(Finding::warning(Id::ServerDisagrees, message).by(SERVER).help(DISAGREEMENT));
        }
    }
    trace.refusal = Some(refusal.status);
}
