//! The way of a request through kube-apiserver, in legs that several requests can take side by side.

use podfate_data::{Gvk, Resource, Value};

use super::chain::{Chain, SERVER};
use super::store::Validation;
use super::trace::Trace;
use super::{decode, race, store};
use crate::authorization;
use crate::client::Submission;
use crate::server::ApiServer;
use crate::stage::{Mutator, Request, Validator};

/// The way, in order. The code of each leg fits a processor's first cache, and that of the whole way not even its second.
const LEGS: [Leg; 11] = [
    Leg::Once(route),
    Leg::Once(decode),
    Leg::Once(apply_defaults),
    Leg::Turns(mutate_by_plugin),
    Leg::Once(mutate_by_extensions),
    Leg::Once(prepare),
    Leg::Once(find_errors),
    Leg::Once(find_warnings),
    Leg::Once(validate),
    Leg::Turns(validate_by_plugin),
    Leg::Once(validate_by_extensions),
];

enum Leg {
    Once(fn(&mut Passage)),
    /// Taken with 0, 1, 2 and so on, until it has nothing to do.
    Turns(fn(&mut Passage, usize) -> Option<()>),
}

struct Passage<'a> {
    server: &'a ApiServer,
    request: Request<'a>,
    chain: Chain,
    needs_permission: bool,
    /// Whether there is an object to go on with.
    is_readable: bool,
    validation: Validation,
}

/// `object` is the submission's, in its namespace.
pub(super) fn run(server: &ApiServer, object: Value, submission: Submission) -> Trace {
    let resource = server.resource_of(&object);
    let mut passages = [Passage::new(server, &resource, object, submission)];
    advance(&mut passages);
    let [passage] = passages;
    passage.finish()
}

/// As [`run`] for each.
pub(super) fn run_all(submissions: &[(&ApiServer, Submission)]) -> Vec<Trace> {
    let resources = Vec::from_iter(submissions.iter().map(|(server, sent)| server.resource_of(sent.object)));
    let mut passages = Vec::from_iter(submissions.iter().zip(&resources).map(|((server, sent), resource)| {
        Passage::new(server, resource, server.placed_as(resource, sent.object.clone()), *sent)
    }));
    advance(&mut passages);
    passages.into_iter().map(Passage::finish).collect()
}

fn advance(passages: &mut [Passage]) {
    for leg in &LEGS {
        for turn in 0.. {
            let mut has_more = false;
            for passage in passages.iter_mut().filter(|passage| passage.is_readable) {
                match leg {
                    Leg::Once(take) => take(passage),
                    Leg::Turns(take) => has_more |= take(passage, turn).is_some(),
                }
            }
            if !has_more {
                break;
            }
        }
    }
}

impl<'a> Passage<'a> {
    fn new(server: &'a ApiServer, resource: &'a Resource, object: Value, submission: Submission<'a>) -> Passage<'a> {
        let request = request_of(server, submission, resource, &object);
        let chain = Chain::new(&request, object, submission.uncertain).after(submission.passed);
        let (needs_permission, validation) = (submission.authorize, Validation::default());
        Passage { server, request, chain, needs_permission, is_readable: true, validation }
    }

    fn finish(mut self) -> Trace {
        if self.is_readable {
            persist(&mut self);
        }
        self.chain.finish()
    }
}

fn route(Passage { request, chain, needs_permission, is_readable, .. }: &mut Passage) {
    if *needs_permission {
        chain.check("RBAC", request, |_, notes| authorization::authorize(request, notes));
    }
    *is_readable = decode::receive(chain, request);
}

fn decode(Passage { request, chain, is_readable, .. }: &mut Passage) {
    *is_readable = decode::run(chain, request);
}

fn apply_defaults(Passage { server, request, chain, .. }: &mut Passage) {
    chain.apply_defaults(request);
    chain.check(SERVER, request, |object, _| store::keeps_identity(request, object));
    chain.check(SERVER, request, |object, notes| crate::plugins::unlisted::check(request, object, notes));
    if let Some(gap) = race::gap(server, request, chain.object()) {
        chain.doubt(request, gap);
    }
}

fn mutate_by_plugin(Passage { server, request, chain, .. }: &mut Passage, position: usize) -> Option<()> {
    chain.mutate_by_plugin(request, server.plugins.stages().mutators.get(position)?.as_ref());
    Some(())
}

fn mutate_by_extensions(Passage { server, request, chain, .. }: &mut Passage) {
    chain.mutate(request, &server.plugins.stages().mutators, extensions(server, &request.resource.gvk).0);
}

fn prepare(Passage { request, chain, validation, .. }: &mut Passage) {
    *validation = store::prepare(chain, request);
}

fn find_errors(Passage { request, validation, .. }: &mut Passage) {
    validation.find_errors(request);
}

fn find_warnings(Passage { request, validation, .. }: &mut Passage) {
    validation.find_warnings(request);
}

fn validate(Passage { request, chain, validation, .. }: &mut Passage) {
    std::mem::take(validation).conclude(chain, request);
}

fn validate_by_plugin(Passage { server, request, chain, .. }: &mut Passage, position: usize) -> Option<()> {
    chain.validate(request, server.plugins.stages().validators.get(position..=position)?);
    Some(())
}

fn validate_by_extensions(Passage { server, request, chain, .. }: &mut Passage) {
    extensions(server, &request.resource.gvk).1.into_iter().for_each(|family| chain.validate(request, family));
}

/// Quota is charged last.
fn persist(Passage { server, request, chain, .. }: &mut Passage) {
    server.plugins.last().chunks(1).for_each(|plugin| chain.validate(request, plugin));
    let gvk = &request.resource.gvk;
    let stored = match server.custom(gvk) {
        Some(custom) => custom.through_storage(chain.object()),
        None => podfate_registry::through_storage(gvk, chain.object()),
    };
    if let Some(stored) = stored {
        chain.change(|object| *object = stored);
    }
}

/// `placed` is the object in its namespace.
pub(super) fn request_of<'a>(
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

/// The policies, and then the webhooks.
type Families<'a, S> = [&'a [Box<S>]; 2];

pub(super) fn extensions<'a>(
    server: &'a ApiServer,
    gvk: &Gvk,
) -> (Families<'a, dyn Mutator>, Families<'a, dyn Validator>) {
    // Admission's own configuration is exempt from webhooks, so that a broken one can always be removed.
    let calls = |plugin| server.state.plugins.contains(&plugin) && gvk.group != "admissionregistration.k8s.io";
    let (policies, webhooks) = (&server.policies().stages, &server.webhooks().stages);
    (
        [&policies.mutators, if calls("MutatingAdmissionWebhook") { &webhooks.mutators } else { &[] }],
        [&policies.validators, if calls("ValidatingAdmissionWebhook") { &webhooks.validators } else { &[] }],
    )
}
