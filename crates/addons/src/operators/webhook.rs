//! The models of operators' webhooks, and how each is recognised in a cluster.

use std::collections::{BTreeMap, BTreeSet};

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Endpoint, Failure, Provider, Reply, Webhook};
use podfate_cluster::Cluster;
use podfate_data::go::aggregate;
use podfate_data::{Gvk, Status, Value};
use podfate_finding::{Finding, Id};

use super::review::Review;
use crate::installation::{bears_mark, is_served_at};

/// One webhook of an operator.
#[derive(Clone, Copy)]
pub(super) struct Hook {
    name: &'static str,
    /// The path that it is served at; empty for any.
    path: &'static str,
    /// The groups and kinds that the model covers. A request for another kind is a gap.
    pub(super) kinds: Kinds,
    work: Work,
    wording: Wording,
    /// Whether every installation has it.
    pub(super) is_standard: bool,
}

type Kinds = &'static [(&'static str, &'static str)];

#[derive(Clone, Copy)]
enum Work {
    Default(fn(&mut Review, &mut Value)),
    Validate(fn(&mut Review, &Value)),
}

/// How a webhook makes its answer of the faults that it finds.
#[derive(Clone, Copy)]
pub(super) enum Wording {
    /// 422, as from the API server's own validation (`apierrors.NewInvalid`).
    Invalid,
    /// 403, with the faults as a list (`ErrorList.ToAggregate`). A single fault stands as it is.
    Aggregate,
    /// 400, with the faults one after another.
    Joined,
    /// 400, with a line for each message and all its fields (`FieldError`, knative.dev/pkg/apis). A fault's message
    /// ends with `: ` and its field.
    Knative,
}

impl Hook {
    /// A mutating webhook, whose faults are worded as [`Wording::Aggregate`].
    pub(super) const fn defaulting(
        name: &'static str,
        path: &'static str,
        kinds: Kinds,
        default: fn(&mut Review, &mut Value),
    ) -> Hook {
        Hook { name, path, kinds, work: Work::Default(default), wording: Wording::Aggregate, is_standard: true }
    }

    /// A validating webhook.
    pub(super) const fn validating(
        name: &'static str,
        path: &'static str,
        kinds: Kinds,
        wording: Wording,
        validate: fn(&mut Review, &Value),
    ) -> Hook {
        Hook { name, path, kinds, work: Work::Validate(validate), wording, is_standard: true }
    }

    /// Makes it act only where the cluster shows its configuration. A webhook on a kind that the operator does not
    /// reconcile, such as Pod, never acts elsewhere.
    pub(super) const fn optional(self) -> Hook {
        Hook { is_standard: false, ..self }
    }

    pub(super) fn is_mutating(&self) -> bool {
        matches!(self.work, Work::Default(_))
    }

    /// Whether `endpoint` is this webhook of the product with these `marks`.
    pub(super) fn is_at(&self, endpoint: &Endpoint, marks: &[&str]) -> bool {
        endpoint.name() == self.name
            && endpoint.is_mutating() == self.is_mutating()
            && (self.path.is_empty() || is_served_at(endpoint, self.path))
            && bears_mark(endpoint, marks)
    }

    /// Acts on `object` outside a request, and returns what it finds.
    pub(super) fn run(&self, cluster: &Cluster, object: &mut Value, old: Option<&Value>) -> Vec<Finding> {
        let mut review = Review::new(cluster, old);
        review.is_presumed = true;
        let review = self.work_on(review, object);
        let findings = review.findings(Id::WebhookDenied, self.name, object).into_iter();
        findings.map(|finding| finding.by(self.name)).collect()
    }

    fn work_on<'a>(&self, mut review: Review<'a>, object: &mut Value) -> Review<'a> {
        match self.work {
            Work::Default(default) => default(&mut review, object),
            Work::Validate(validate) => validate(&mut review, object),
        }
        review
    }

    fn denial(&self, review: &Review, object: &Value) -> Status {
        match self.wording {
            Wording::Invalid => Status::invalid(&Gvk::of(object).group_kind(), object.name(), review.causes()),
            Wording::Aggregate => Status::new(403, "Forbidden", aggregate(review.messages())),
            Wording::Joined => Status::new(400, "", Vec::from_iter(review.messages()).join(" ")),
            Wording::Knative => {
                let mut fields = BTreeMap::<String, BTreeSet<String>>::new();
                for message in review.messages() {
                    let (words, field) = message.rsplit_once(": ").unwrap_or((&message, ""));
                    fields.entry(words.into()).or_default().insert(field.into());
                }
                let lines = fields.into_iter().map(|(words, at)| format!("{words}: {}", Vec::from_iter(at).join(", ")));
                Status::bad_request(format!("validation failed: {}", Vec::from_iter(lines).join("\n")))
            }
        }
    }
}

impl Webhook for Hook {
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        if !self.kinds.iter().any(|(group, kind)| request.is(group, kind)) {
            let message =
                format!("{} gets this {}, which its model does not cover", self.name, request.resource.gvk.kind);
            notes.add(Finding::gap(Id::WebhookNotEvaluated, message));
            return Ok(Reply::default());
        }
        let mut changed = object.clone();
        let review = self.work_on(Review::new(request.cluster, request.old), &mut changed);
        let denial = review.has_faults().then(|| self.denial(&review, object));
        let (warnings, found) = (review.warnings.clone(), review.findings(Id::WebhookDenied, self.name, object));
        let (findings, others): (_, Vec<_>) = found.into_iter().partition(Finding::is_blocker);
        others.into_iter().for_each(|finding| notes.add(finding));
        let change = if changed == *object { Change::None } else { Change::Object(changed) };
        Ok(Reply { denial, warnings, change, findings, ..Reply::default() })
    }
}

/// The webhooks of one operator.
pub(super) struct Models {
    pub(super) hooks: &'static [Hook],
    pub(super) marks: &'static [&'static str],
}

impl Provider for Models {
    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        self.hooks.iter().find(|hook| hook.is_at(endpoint, self.marks)).map(|hook| Box::new(*hook) as _)
    }

    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        Vec::new()
    }
}
