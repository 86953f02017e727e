//! The way of a request through kube-apiserver, in legs that several requests can take side by side.

use podfate_data::{Gvk, Resource, Value};

use super::chain::{Chain, SERVER};
use super::trace::Trace;
use super::{decode, race, store};
use crate::authorization;
use crate::client::Submission;
use crate::server::ApiServer;
use crate::stage::{Mutator, Request, Validator};

/// What follows decoding, in order.
const LEGS: [fn(&mut Passage); 5] = [mutate, store, validate_by_plugins, validate_by_extensions, persist];

struct Passage<'a> {
    server: &'a ApiServer,
    request: Request<'a>,
    chain: Chain,
    is_decoded: bool,
}

/// `object` is the submission's, in its namespace.
pub(super) fn run(server: &ApiServer, object: Value, submission: Submission) -> Trace {
    let resource = server.resource_of(&object);
    let mut passages = [decode(server, &resource, object, submission)];
    advance(&mut passages);
    let [passage] = passages;
    passage.chain.finish()
}

/// As [`run`] for each.
pub(super) fn run_all(submissions: &[(&ApiServer, Submission)]) -> Vec<Trace> {
    let objects = Vec::from_iter(submissions.iter().map(|(server, sent)| server.placed(sent.object.clone())));
    let resources = Vec::from_iter(submissions.iter().zip(&objects).map(|((server, _), it)| server.resource_of(it)));
    let mut passages = Vec::with_capacity(submissions.len());
    for (((server, submission), resource), object) in submissions.iter().zip(&resources).zip(objects) {
        passages.push(decode(server, resource, object, *submission));
    }
    advance(&mut passages);
    passages.into_iter().map(|passage| passage.chain.finish()).collect()
}

/// The code of the whole way is larger than a processor's cache, and that of one leg is not.
fn advance(passages: &mut [Passage]) {
    for leg in LEGS {
        passages.iter_mut().filter(|passage| passage.is_decoded).for_each(leg);
    }
}

fn decode<'a>(server: &'a ApiServer, resource: &'a Resource, object: Value, submission: Submission<'a>) -> Passage<'a> {
    let request = request_of(server, submission, resource, &object);
    let mut chain = Chain::new(&request, object, submission.uncertain).after(submission.passed);
    if submission.authorize {
        chain.check("RBAC", &request, |_, notes| authorization::authorize(&request, notes));
    }
    let is_decoded = decode::run(&mut chain, &request);
    Passage { server, request, chain, is_decoded }
}

fn mutate(Passage { server, request, chain, .. }: &mut Passage) {
    chain.check(SERVER, request, |object, _| store::keeps_identity(request, object));
    chain.check(SERVER, request, |object, notes| crate::plugins::unlisted::check(request, object, notes));
    if let Some(gap) = race::gap(server, request, chain.object()) {
        chain.doubt(request, gap);
    }
    chain.mutate(request, &server.plugins.stages().mutators, extensions(server, &request.resource.gvk).0);
}

fn store(Passage { request, chain, .. }: &mut Passage) {
    store::run(chain, request);
}

fn validate_by_plugins(Passage { server, request, chain, .. }: &mut Passage) {
    server.plugins.stages().validators.chunks(1).for_each(|plugin| chain.validate(request, plugin));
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
