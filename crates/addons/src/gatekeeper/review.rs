//! A request as templates see it in `input.review` (`HandleReview`, pkg/target/target.go).

use std::cell::OnceCell;

use podfate_admission::policy::Forecast;
use podfate_admission::stage::Request;
use podfate_cluster::redaction;
use podfate_data::{Gvk, Value, map};
use podfate_rego::Footprint;

use super::inventory::Inventory;

/// An `AdmissionRequest` and its namespace.
pub struct Review {
    pub(super) request: Value,
    /// The Namespace that `namespaceSelector` is matched against, or null.
    pub(super) namespace: Value,
    /// Whether the object came from an expansion.
    pub(super) is_generated: bool,
    /// Set if podfate made up the request, as in `check`. In `serve` a real API server sends it.
    pub(super) forecast: Option<Forecast>,
    /// Whether it may hold a snapshot's markers.
    pub(super) is_redacted: bool,
}

impl Review {
    /// The review of an `AdmissionRequest`.
    pub fn of_request(mut request: Value) -> Review {
        type Zero = fn() -> Value;
        let unset: [(&str, Zero); 5] = [
            ("uid", || "".into()),
            ("kind", || map! { "group" => "", "version" => "", "kind" => "" }),
            ("resource", || map! { "group" => "", "version" => "", "resource" => "" }),
            ("operation", || "".into()),
            ("userInfo", || map! {}),
        ];
        for (field, zero) in unset {
            if !request.has(field) {
                request.set(field, zero());
            }
        }
        for field in ["object", "oldObject", "options", "namespaceObject"] {
            if request.get(field).is_none() {
                request.entry(field);
            }
        }
        if request["operation"] == "DELETE" {
            request.set("object", request["oldObject"].clone());
        }
        Review { request, namespace: Value::Null, is_generated: false, forecast: None, is_redacted: false }
    }

    /// The review of a bare object, with no operation and no user.
    pub fn of_object(object: &Value) -> Review {
        let Gvk { group, version, kind } = Gvk::of(object);
        let mut request =
            map! { "kind" => map! { "group" => group, "version" => version, "kind" => kind }, "object" => object };
        for field in ["name", "namespace"].into_iter().filter(|field| !object["metadata"][*field].is_empty()) {
            request.set(field, &object["metadata"][field]);
        }
        Review::of_request(request)
    }

    /// The same review, matched by the labels of `namespace`, which templates do not get to see.
    #[must_use]
    pub fn matched_in(self, namespace: Value) -> Review {
        Review { namespace, ..self }
    }

    /// The name of the request's namespace; empty for a cluster-scoped object.
    pub fn namespace_name(&self) -> &str {
        self.request["namespace"].str()
    }

    pub(super) fn of_admission(request: &Request, object: &Value, namespace: Value) -> Review {
        let mut fields = request.to_value();
        if request.namespace.is_empty() {
            fields.remove("namespace");
        }
        fields.set("object", object);
        fields.set("oldObject", request.old.cloned().unwrap_or_default());
        fields.set("namespaceObject", &namespace);
        let (forecast, is_redacted) = (Forecast::of(request), request.may_hold_markers());
        Review { forecast, is_redacted, ..Review::of_request(fields).matched_in(namespace) }
    }

    pub(super) fn of_generated(object: &Value, parent: &Review) -> Review {
        let mut review = Review::of_object(object).matched_in(parent.namespace.clone());
        for field in ["operation", "namespaceObject"] {
            review.request.set(field, &parent.request[field]);
        }
        Review { is_generated: true, forecast: parent.forecast, is_redacted: parent.is_redacted, ..review }
    }

    pub(super) fn operation(&self) -> &str {
        self.request["operation"].str()
    }
}

/// What all templates are given for one review.
pub(super) struct TemplateInput<'a> {
    pub review: &'a Review,
    pub inventory: &'a Inventory,
    without_markers: OnceCell<Value>,
}

impl<'a> TemplateInput<'a> {
    pub fn new(review: &'a Review, inventory: &'a Inventory) -> TemplateInput<'a> {
        TemplateInput { review, inventory, without_markers: OnceCell::new() }
    }

    /// Whether Rego that `reads` this much of the review may read a snapshot's marker.
    pub fn shows_marker_to(&self, reads: &Footprint) -> bool {
        let request = &self.review.request;
        let without_markers = || self.without_markers.get_or_init(|| redaction::filled(request, Value::null()));
        self.review.is_redacted && !reads.confuses(request, without_markers())
    }
}
