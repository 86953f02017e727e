//! One API request, from authorization to quota.

mod apply;
mod chain;
mod decode;
mod dry_run;
mod origin;
pub mod review;
mod service;
mod setup;
mod store;
mod trace;

use podfate_cluster::User;
use podfate_data::{Gvk, Resource, Text, Value};

pub use apply::{as_created, as_scaled, as_stored, merged};
use chain::Chain;
pub use decode::json_size;
pub use origin::introduced_by;
pub use trace::{Author, Step, Trace};

use crate::authorization;
use crate::client::Submission;
use crate::server::ApiServer;
use crate::stage::{Mutator, Notes, Request, Validator};

/// `placed` is the object in its namespace.
fn request_of<'a>(
    server: &'a ApiServer,
    submission: Submission<'a>,
    resource: &'a Resource,
    placed: &Value,
) -> Request<'a> {
    let [namespace, name] = ["namespace", "name"].map(|field| placed["metadata"][field].text());
    let Submission { user, old, object: sent, after, owners, shared, .. } = submission;
    Request {
        cluster: server,
        server: &server.state,
        resource,
        namespace,
        name,
        user,
        old,
        sent,
        after,
        owners,
        shared,
        review: None,
    }
}

/// Follows one request through the API server. It goes on past a refusal, to find the blockers behind it.
pub fn submit(server: &ApiServer, submission: Submission) -> Trace {
    let mut trace = answer(server, submission);
    service::drop_made_up(submission.object, submission.old, &mut trace);
    service::check_node_ports(server, submission.object, submission.old, &mut trace);
    trace
}

/// What the local chain says, or the server's dry run.
fn answer(server: &ApiServer, submission: Submission) -> Trace {
    let (settings, object) = (server.settings(), server.placed(submission.object.clone()));
    let Some(live) = server.live.as_ref().filter(|_| !submission.is_rehearsal) else {
        return run_chain(server, object, submission);
    };
    // The dry run decides authorization.
    let trace = run_chain(server, object.clone(), Submission { authorize: false, ..submission });
    // A scan makes no dry run where the local chain has evaluated everything and admits the object.
    if settings.recreates
        && !trace.has_gap
        && trace.refusal.is_none()
        && settings.unread.iter().all(|unread| unread.spares(object.namespace()))
    {
        return trace;
    }
    // The real server knows nothing of what the earlier inputs take or free.
    let is_charged = crate::plugins::quota::is_charged(server, object.namespace());
    if is_charged && trace.findings.iter().any(|it| it.id == podfate_finding::Id::QuotaExceeded && it.is_blocker()) {
        return trace;
    }
    let ask = |object: &Value| live.dry_run(&server.resource_of(object), object, &submission);
    dry_run::reconcile(
        server,
        trace,
        (&object, submission.shared),
        ask,
        settings.recreates || !submission.after.is_empty() || is_charged,
    )
}

/// Submits an update that passes the built-in plugins and validation, such as a new annotation. Unless a mutating
/// policy or webhook matches, only the validating ones are run.
pub fn submit_harmless(server: &ApiServer, submission: Submission) -> Trace {
    let (object, resource) = (submission.object, server.resource_of(submission.object));
    let request = request_of(server, submission, &resource, object);
    let (mutators, validators) = extensions(server, &resource.gvk);
    let is_idle = |mutator: &dyn Mutator| {
        let notes = &mut Notes::default();
        !mutator.selected(&request, object, notes) || matches!(mutator.applies(&request, object, notes), Ok(false))
    };
    if !mutators.into_iter().flatten().map(Box::as_ref).all(is_idle) {
        return submit(server, submission);
    }
    let mut chain = Chain::new(&request, object.clone(), false).after(submission.passed);
    chain.decoded(object.clone());
    validators.into_iter().for_each(|family| chain.validate(&request, family));
    chain.finish()
}

/// Submits a controller's write that is valid as it is sent, so that only policies and webhooks can stop it. The
/// `trusted` webhooks are the controller's own. No dry run is made, and no quota is counted.
pub fn submit_valid(server: &ApiServer, submission: Submission, trusted: &[Text]) -> Trace {
    let (object, resource) = (submission.object, server.resource_of(submission.object));
    let mut request = request_of(server, submission, &resource, object);
    let (mutators, validators) = extensions(server, &resource.gvk);
    let mut chain = Chain::new(&request, object.clone(), submission.uncertain).trusting(trusted);
    chain.decoded(object.clone());
    chain.mutate(&request, &[], mutators);
    if chain.was_patched() {
        store::run(&mut chain, &mut request);
    }
    validators.into_iter().for_each(|family| chain.validate(&request, family));
    chain.finish()
}

/// The trace of an object that is stored already, and so goes through no stage.
pub fn stored(server: &ApiServer, object: &Value, user: &User) -> Trace {
    let resource = server.resource_of(object);
    let request = request_of(server, Submission::create(object, user), &resource, object);
    let mut chain = Chain::new(&request, object.clone(), false);
    chain.decoded(object.clone());
    Trace { answered: true, ..chain.finish() }
}

fn run_chain(server: &ApiServer, object: Value, submission: Submission) -> Trace {
    let resource = server.resource_of(&object);
    let mut request = request_of(server, submission, &resource, &object);
    let mut chain = Chain::new(&request, object, submission.uncertain).after(submission.passed);
    if submission.authorize {
        chain.check("RBAC", &request, |_, notes| authorization::authorize(&request, notes));
    }
    if !decode::run(&mut chain, &request) {
        return chain.finish();
    }

    chain.check(chain::SERVER, &request, |object, _| store::keeps_identity(&request, object));
    chain.check(chain::SERVER, &request, |object, notes| crate::plugins::unlisted::check(&request, object, notes));

    let (mutators, validators) = extensions(server, &resource.gvk);
    chain.mutate(&request, &server.plugins.stages().mutators, mutators);

    store::run(&mut chain, &mut request);

    let plugins = &server.plugins;
    for family in plugins.stages().validators.chunks(1).chain(validators).chain(plugins.last().chunks(1)) {
        chain.validate(&request, family);
    }
    let stored = match server.custom(&resource.gvk) {
        Some(custom) => custom.through_storage(chain.object()),
        None => podfate_registry::through_storage(&resource.gvk, chain.object()),
    };
    if let Some(stored) = stored {
        chain.change(|object| *object = stored);
    }
    chain.finish()
}

/// The policies, and then the webhooks.
type Families<'a, S> = [&'a [Box<S>]; 2];

fn extensions<'a>(server: &'a ApiServer, gvk: &Gvk) -> (Families<'a, dyn Mutator>, Families<'a, dyn Validator>) {
    // Admission's own configuration is exempt from webhooks, so that a broken one can always be removed.
    let calls = |plugin| server.state.plugins.contains(&plugin) && gvk.group != "admissionregistration.k8s.io";
    let (policies, webhooks) = (&server.policies().stages, &server.webhooks().stages);
    (
        [&policies.mutators, if calls("MutatingAdmissionWebhook") { &webhooks.mutators } else { &[] }],
        [&policies.validators, if calls("ValidatingAdmissionWebhook") { &webhooks.validators } else { &[] }],
    )
}
