//! A request as templates see it.

use std::cell::OnceCell;

use podfate_admission::stage::Request;
use podfate_data::{Gvk, Value, map};
use podfate_rego::{Document, Footprint};

use super::inventory::Inventory;

/// An `AdmissionRequest` and its namespace.
pub struct Review {
    pub(super) request: Value,
    /// The Namespace by which `match` goes, or null.
    pub(super) namespace: Value,
    /// Whether the object came from an expansion.
    pub(super) is_generated: bool,
    /// Whether no server sent it.
    pub(super) is_forecast: bool,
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
            request.entry(field);
        }
        if request["operation"] == "DELETE" {
            request.set("object", request["oldObject"].clone());
        }
        Review { request, namespace: Value::Null, is_generated: false, is_forecast: false }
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
        Review { is_forecast: request.review.is_none(), ..Review::of_request(fields).matched_in(namespace) }
    }

    pub(super) fn of_generated(object: &Value, parent: &Review) -> Review {
        let mut review = Review::of_object(object).matched_in(parent.namespace.clone());
        for field in ["operation", "namespaceObject"] {
            review.request.set(field, &parent.request[field]);
        }
        Review { is_generated: true, is_forecast: parent.is_forecast, ..review }
    }

    pub(super) fn operation(&self) -> &str {
        self.request["operation"].str()
    }
}

/// What all templates are given for one review.
pub(super) struct Evidence<'a> {
    pub review: &'a Review,
    pub inventory: &'a Inventory,
    reads: &'a Footprint,
    document: OnceCell<Document>,
}

impl<'a> Evidence<'a> {
    pub fn new(review: &'a Review, inventory: &'a Inventory, reads: &'a Footprint) -> Evidence<'a> {
        Evidence { review, inventory, reads, document: OnceCell::new() }
    }

    /// `input.review`, converted once and only as far as it is read.
    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| self.reads.convert(&self.review.request))
    }
}
