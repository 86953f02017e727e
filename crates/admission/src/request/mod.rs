//! One API request, from authorization to quota.

mod apply;
mod chain;
mod decode;
mod dry_run;
mod gated;
mod origin;
mod passage;
mod race;
pub mod review;
mod service;
mod setup;
mod stand_ins;
mod store;
mod substitute;
mod trace;

use podfate_cluster::User;
use podfate_data::{Text, Value};

pub use apply::{as_created, as_scaled, as_stored, merged};
use chain::Chain;
pub use decode::json_size;
pub use origin::introduced_by;
use passage::{extensions, request_of};
pub use trace::{Author, Step, Trace};

use crate::client::Submission;
use crate::server::ApiServer;
use crate::stage::{Mutator, Notes};

/// Follows one request through the API server. It goes on past a refusal, to find the blockers behind it.
pub fn submit(server: &ApiServer, submission: Submission) -> Trace {
    allocated(server, submission, answer(server, submission))
}

/// As [`submit`] for each, and faster for a handful.
pub fn submit_all(submissions: &[(&ApiServer, Submission)]) -> Vec<Trace> {
    if submissions.iter().any(|(server, _)| server.live.is_some()) {
        return submissions.iter().map(|(server, submission)| submit(server, *submission)).collect();
    }
    let traces = passage::run_all(submissions).into_iter().zip(submissions);
    traces.map(|(trace, (server, submission))| allocated(server, *submission, trace)).collect()
}

/// With what the allocators of Services' addresses and ports make of it.
fn allocated(server: &ApiServer, submission: Submission, mut trace: Trace) -> Trace {
    service::drop_made_up(submission.object, submission.old, &mut trace);
    service::check_node_ports(server, submission.object, submission.old, &mut trace);
    trace
}

/// What the local chain says, or the server's dry run.
fn answer(server: &ApiServer, submission: Submission) -> Trace {
    let (settings, object) = (server.settings(), server.placed(submission.object.clone()));
    let Some(live) = server.live.as_ref().filter(|_| !submission.is_rehearsal && server.overlay().policy_order == 0)
    else {
        let mut trace = passage::run(server, object, submission);
        stand_ins::explain(submission.owners, settings.redacted, &mut trace);
        return trace;
    };
    // The dry run decides authorization.
    let mut trace = passage::run(server, object.clone(), Submission { authorize: false, ..submission });
    if stand_ins::explain(submission.owners, settings.redacted, &mut trace) {
        return trace;
    }
    if let Some(note) = dry_run::proves_nothing(&trace) {
        let mut trace = if submission.authorize { passage::run(server, object, submission) } else { trace };
        trace.findings.push(note);
        return trace;
    }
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
    let locally = |object: &Value, user: Option<&User>| {
        let user = user.unwrap_or(submission.user);
        passage::run(server, object.clone(), Submission { object, user, authorize: false, ..submission })
    };
    dry_run::reconcile(
        server,
        trace,
        (&object, submission.shared),
        ask,
        locally,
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
    let mut trace = chain.finish();
    stand_ins::explain(submission.owners, server.settings().redacted, &mut trace);
    trace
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
