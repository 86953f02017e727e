//! One API request, from authorization to quota.

mod apply;
mod chain;
mod decode;
mod origin;
pub mod review;
mod server;
mod store;
mod trace;

use podfate_data::{Gvk, Resource, Value};

pub use apply::{as_created, as_stored, merged};
use chain::Chain;
pub(crate) use decode::json_size;
pub use decode::recode;
pub(crate) use origin::{introduced_by, trace_back};
pub use server::{DryRun, Server};
pub use trace::{Author, Step, Trace};

use crate::controller::Pods;
use crate::stage::{Mutator, Notes, Request, Validator};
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
    /// The pods that its controller ends before it sends this one.
    pub after: Option<&'a Pods>,
}

impl<'a> Submission<'a> {
    /// `user` creates `object`.
    pub fn create(object: &'a Value, user: &'a User) -> Submission<'a> {
        Submission { object, old: None, user, authorize: true, uncertain: false, is_rehearsal: false, after: None }
    }

    /// `placed` is the object in its namespace.
    fn request(self, cluster: &'a Cluster, resource: &'a Resource, placed: &Value) -> Request<'a> {
        let [namespace, name] = ["namespace", "name"].map(|field| placed["metadata"][field].text());
        let Submission { user, old, object: sent, after, .. } = self;
        Request { cluster, resource, namespace, name, user, old, sent, after, review: None }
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
    server::reconcile(cluster, trace, &object, answer, settings.recreates || submission.after.is_some())
}

/// An update by which a stored object changes in nothing that the server itself minds. Unless a policy or webhook may
/// change the object, only those that validate have anything to say.
pub(crate) fn submit_harmless(cluster: &Cluster, submission: Submission) -> Trace {
    let (object, resource) = (submission.object, cluster.resource_of(submission.object));
    let request = submission.request(cluster, &resource, object);
    let (mutators, validators) = extensions(cluster, &resource.gvk);
    let is_idle = |mutator: &dyn Mutator| {
        let notes = &mut Notes::default();
        !mutator.selected(&request, object, notes) || matches!(mutator.applies(&request, object, notes), Ok(false))
    };
    if !mutators.into_iter().flatten().map(Box::as_ref).all(is_idle) {
        return submit(cluster, submission);
    }
    let mut chain = Chain::new(&request, object.clone(), false);
    chain.decoded(object.clone());
    validators.into_iter().for_each(|family| chain.validate(&request, family));
    chain.finish()
}

/// The trace of an object that is stored already, and passes nothing.
pub(crate) fn stored(cluster: &Cluster, object: &Value, user: &User) -> Trace {
    let resource = cluster.resource_of(object);
    let request = Submission::create(object, user).request(cluster, &resource, object);
    let mut chain = Chain::new(&request, object.clone(), false);
    chain.decoded(object.clone());
    Trace { answered: true, ..chain.finish() }
}

fn run_chain(cluster: &Cluster, object: Value, submission: Submission) -> Trace {
    let resource = cluster.resource_of(&object);
    let mut request = submission.request(cluster, &resource, &object);
    let mut chain = Chain::new(&request, object, submission.uncertain);
    if submission.authorize {
        chain.check("RBAC", &request, |_, notes| rbac::authorize(&request, notes));
    }
    if !decode::run(&mut chain, &request) {
        return chain.finish();
    }

    chain.check(chain::SERVER, &request, |object, _| store::keeps_identity(&request, object));

    let (mutators, validators) = extensions(cluster, &resource.gvk);
    chain.mutate(&request, &cluster.plugins().stages().mutators, mutators);

    store::run(&mut chain, &mut request);

    let plugins = cluster.plugins();
    for family in plugins.stages().validators.chunks(1).chain(validators).chain(plugins.last().chunks(1)) {
        chain.validate(&request, family);
    }
    chain.finish()
}

/// The policies, and then the webhooks.
type Families<'a, S> = [&'a [Box<S>]; 2];

fn extensions<'a>(cluster: &'a Cluster, gvk: &Gvk) -> (Families<'a, dyn Mutator>, Families<'a, dyn Validator>) {
    // No webhook sees what configures admission, so that a broken one can always be removed.
    let calls = |plugin| cluster.plugins().has(plugin) && gvk.group != "admissionregistration.k8s.io";
    let (policies, webhooks) = (&cluster.policies().stages, &cluster.webhooks().stages);
    (
        [&policies.mutators, if calls("MutatingAdmissionWebhook") { &webhooks.mutators } else { &[] }],
        [&policies.validators, if calls("ValidatingAdmissionWebhook") { &webhooks.validators } else { &[] }],
    )
}
