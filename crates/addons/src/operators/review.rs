//! What an operator's webhook or controller finds wrong with an object, in the words of
//! k8s.io/apimachinery/pkg/util/validation/field. A `field` is a path as they write it, such as `spec.jobs[0].name`.

use std::fmt::Display;

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::{Cluster, redaction};
use podfate_data::go::Quoted;
use podfate_data::{Cause, Pointer, Value};
use podfate_finding::{Finding, Id, Place};
use podfate_registry::names::Syntax;

/// One look at one object.
pub(super) struct Review<'a> {
    pub(super) cluster: &'a Cluster,
    /// The stored object, for an update.
    pub(super) old: Option<&'a Value>,
    /// Whether the webhook is only taken to be there, so that the operator may be older than its model.
    pub(super) is_presumed: bool,
    /// The `Warning` headers for the client.
    pub(super) warnings: Vec<String>,
    faults: Vec<Fault>,
    notes: Vec<Finding>,
}

/// One reason to refuse the object.
pub(super) struct Fault {
    field: String,
    /// The type of a field error; `None` for an error whose message names no field.
    reason: Option<&'static str>,
    message: String,
    /// The message without a dump of a structure.
    brief: String,
    place: Option<Place>,
}

impl Fault {
    /// Reports it at `place`, where the field that the message names is not the one to look at.
    pub(super) fn placed(&mut self, place: Place) {
        self.place = Some(place);
    }

    /// As [`Fault::placed`], for a field of the object itself.
    pub(super) fn at(&mut self, path: impl Into<Pointer>) {
        self.placed(Place::field(path, ""));
    }

    fn worded(&self, message: &str) -> String {
        if self.reason.is_some() { format!("{}: {message}", self.field) } else { message.into() }
    }
}

impl<'a> Review<'a> {
    pub(super) fn new(cluster: &'a Cluster, old: Option<&'a Value>) -> Review<'a> {
        Review { cluster, old, is_presumed: false, warnings: Vec::new(), faults: Vec::new(), notes: Vec::new() }
    }

    /// An error that is only a `message`. The report points at `field`.
    pub(super) fn refuse(&mut self, field: &str, message: impl Display) -> &mut Fault {
        let (message, last) = (message.to_string(), self.faults.len());
        self.faults.push(Fault { field: field.into(), reason: None, brief: message.clone(), message, place: None });
        &mut self.faults[last]
    }

    /// An error as knative.dev/pkg words it, which ends with its `field`.
    pub(super) fn reject(&mut self, field: &str, message: impl Display) -> &mut Fault {
        self.refuse(field, format!("{message}: {field}"))
    }

    /// A field error of the type `reason`, such as `FieldValueRequired`, with its whole message.
    pub(super) fn field_error(&mut self, field: &str, reason: &'static str, message: impl Display) -> &mut Fault {
        let fault = self.refuse(field, message);
        fault.reason = Some(reason);
        fault
    }

    /// `field.Invalid`.
    pub(super) fn invalid(&mut self, field: &str, value: impl Into<Value>, detail: impl Display) -> &mut Fault {
        let value = value.into();
        let shown = value.as_str().map_or_else(|| value.to_string(), |text| Quoted(text).to_string());
        let fault = self.field_error(field, "FieldValueInvalid", format!("Invalid value: {shown}: {detail}"));
        if value.as_map().is_some() || value.as_list().is_some() {
            fault.brief = detail.to_string();
        }
        fault
    }

    /// `field.Invalid` for each way in which `text` breaks `syntax`.
    pub(super) fn syntax(&mut self, field: &str, text: &str, syntax: Syntax) {
        for fault in syntax.faults(text, self.cluster.release()) {
            self.invalid(field, text, fault);
        }
    }

    /// `field.Required`.
    pub(super) fn required(&mut self, field: &str, detail: impl Display) -> &mut Fault {
        self.field_error(field, "FieldValueRequired", format!("Required value: {detail}"))
    }

    /// `field.Forbidden`.
    pub(super) fn forbidden(&mut self, field: &str, detail: impl Display) -> &mut Fault {
        self.field_error(field, "FieldValueForbidden", format!("Forbidden: {detail}"))
    }

    /// `field.NotSupported`, unless `value` is among the `supported` ones.
    pub(super) fn one_of(&mut self, field: &str, value: &str, supported: &[&str]) {
        if !supported.contains(&value) {
            let all = Vec::from_iter(supported.iter().map(|it| Quoted(it).to_string())).join(", ");
            let message = format!("Unsupported value: {}: supported values: {all}", Quoted(value));
            self.field_error(field, "FieldValueNotSupported", message);
        }
    }

    /// `IsDomainPrefixedPath`, for the name of a controller.
    pub(super) fn manager(&mut self, field: &str, name: &str) {
        match name.split_once('/').filter(|(domain, path)| !domain.is_empty() && !path.is_empty()) {
            Some((domain, _)) => self.syntax(field, domain, Syntax::DnsSubdomain),
            None => _ = self.invalid(field, name, r#"must be a domain-prefixed path (such as "acme.io/foo")"#),
        }
    }

    /// `ValidateImmutableField`. A value that a snapshot left out counts as unchanged.
    pub(super) fn immutable(&mut self, field: &str, new: &Value, old: &Value) {
        if let Some(inside) = first_difference(new, &redaction::filled(old, new)) {
            let path = Pointer::from_field_path(field, Value::null()).join(&inside);
            self.invalid(field, new, "field is immutable").at(path);
        }
    }

    /// Says that the answer depends on something that the model does not know: `what` ends "it depends on".
    pub(super) fn depends_on(&mut self, field: &str, product: &str, what: impl Display) {
        let gap = Finding::gap(Id::PodTemplateUnknown, format!("what {product} does with this depends on {what}"))
            .at(Pointer::from_field_path(field, Value::null()), "")
            .help(format!("If you know that {product} accepts it, pass --assume-pass {product}."));
        self.add(gap.waived_by(product, format!("{product} accepts what podfate does not model of it")));
    }

    /// A gap, assumption, warning or note.
    pub(super) fn add(&mut self, finding: Finding) {
        self.notes.push(finding);
    }

    pub(super) fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Each fault as Go prints it.
    pub(super) fn messages(&self) -> impl Iterator<Item = String> {
        self.faults.iter().map(|fault| fault.worded(&fault.message))
    }

    /// Each fault as a field error. One that names no field becomes `field.InternalError(nil, err)`.
    pub(super) fn causes(&self) -> Vec<Cause> {
        let cause = |fault: &Fault| match fault.reason {
            Some(reason) => Cause { reason: reason.into(), message: fault.message.clone(), field: fault.field.clone() },
            None => {
                let message = format!("Internal error: {}", fault.message);
                Cause { reason: "InternalError".into(), message, field: "<nil>".into() }
            }
        };
        self.faults.iter().map(cause).collect()
    }

    /// The faults as errors with this `id`, in which `who` refuses `object`, and then the other findings. A controller
    /// gives [`Id::OperatorRefuses`].
    pub(super) fn findings(self, id: Id, who: &str, object: &Value) -> Vec<Finding> {
        let error = |fault: Fault| {
            let words = fault.worded(&fault.brief);
            let words = words.split(" (e.g. '").next().unwrap_or_default();
            let place = fault.place.unwrap_or_else(|| Place::field(Pointer::from_field_path(&fault.field, object), ""));
            Finding::error(id, format!("{who} refuses: {words}")).placed(place)
        };
        self.faults.into_iter().map(error).chain(self.notes).collect()
    }
}
