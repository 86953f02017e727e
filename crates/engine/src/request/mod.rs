//! One API request, from authorization to quota.

mod chain;
mod decode;
mod origin;
pub mod review;
mod server;
mod store;
mod trace;

use podfate_data::{Gvk, Value};

use chain::Chain;
pub use decode::recode;
pub(crate) use origin::{introduced_by, trace_back};
pub use server::{DryRun, Server};
pub use trace::{Author, Step, Trace};

use crate::stage::{Request, Stages};
use crate::{Cluster, User, rbac};

/// What a client sends.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    /// The object, as written.
    pub object: &'a Value,
    /// The stored object, which makes this an update.
    pub old: Option<&'a Value>,
    /// Who sends it.
    pub user: &'a User,
    /// Whether RBAC is asked.
    pub authorize: bool,
    /// Whether something that was not evaluated may have changed the object before it was sent.
    pub uncertain: bool,
    /// Whether it is about an object that no real server holds, so that none can be asked.
    pub is_rehearsal: bool,
}

impl<'a> Submission<'a> {
    /// `user` creates `object`.
    pub fn create(object: &'a Value, user: &'a User) -> Submission<'a> {
        Submission { object, old: None, user, authorize: true, uncertain: false, is_rehearsal: false }
    }
}

/// Follows one request through the API server. It goes on past a refusal, to find the blockers behind it.
pub fn submit(cluster: &Cluster, submission: Submission) -> Trace {
    let (settings, object) = (cluster.settings(), cluster.placed(submission.object.clone()));
    let Some(server) = settings.server.as_ref().filter(|_| !submission.is_rehearsal) else {
        return run_chain(cluster, object, submission);
    };
    // The server knows best who may ask.
    let trace = run_chain(cluster, object.clone(), Submission { authorize: false, ..submission });
    // A scan spares the server the many requests that the local chain is sure of.
    if settings.recreates
        && !trace.has_gap
        && trace.refusal.is_none()
        && settings.hidden.iter().all(|hidden| hidden.spares(object.namespace()))
    {
        return trace;
    }
    let answer = server.dry_run(&cluster.resource_of(&object), &object, &submission);
    server::reconcile(cluster, trace, &object, answer)
}

/// The trace of an object that is stored already, and passes nothing.
pub(crate) fn stored(cluster: &Cluster, object: &Value, user: &User) -> Trace {
    let resource = cluster.resource_of(object);
    let request = Request {
        cluster,
        resource: &resource,
        namespace: object.namespace().into(),
        name: object.name().into(),
        user,
        old: None,
        sent: object,
        review: None,
    };
    let mut chain = Chain::new(&request, object.clone(), false);
    chain.decoded(object.clone());
    Trace { answered: true, ..chain.finish() }
}

fn run_chain(cluster: &Cluster, object: Value, submission: Submission) -> Trace {
    let resource = cluster.resource_of(&object);
    let metadata = &object["metadata"];
    let mut request = Request {
        cluster,
        resource: &resource,
        namespace: metadata["namespace"].text(),
        name: metadata["name"].text(),
        user: submission.user,
        old: submission.old,
        sent: submission.object,
        review: None,
    };
    let mut chain = Chain::new(&request, object, submission.uncertain);
    if submission.authorize {
        chain.check("RBAC", &request, |_, notes| rbac::authorize(&request, notes));
    }
    if !decode::run(&mut chain, &request) {
        return chain.finish();
    }

    chain.check(chain::SERVER, &request, |object, _| store::keeps_identity(&request, object));

    let none = Stages::default();
    let external = |plugin: &str, stages| if cluster.plugins().has(plugin) { stages } else { &none };
    let (policies, webhooks) = (&cluster.policies().stages, &cluster.webhooks().stages);
    let (policies, webhooks) =
        if configures_admission(&resource.gvk) { (policies, &none) } else { (policies, webhooks) };
    let mutators = [&policies.mutators[..], &external("MutatingAdmissionWebhook", webhooks).mutators];
    chain.mutate(&request, &cluster.plugins().stages().mutators, mutators);

    store::run(&mut chain, &mut request);

    for plugin in cluster.plugins().stages().validators.chunks(1) {
        chain.validate(&request, plugin);
    }
    chain.validate(&request, &policies.validators);
    chain.validate(&request, &external("ValidatingAdmissionWebhook", webhooks).validators);
    for plugin in cluster.plugins().last().chunks(1) {
        chain.validate(&request, plugin);
    }
    chain.finish()
}

/// No webhook sees these, so that a broken one can always be removed.
fn configures_admission(gvk: &Gvk) -> bool {
    gvk.group == "admissionregistration.k8s.io"
}
