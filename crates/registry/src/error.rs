//! A validation error (`Error`, k8s.io/apimachinery/pkg/util/validation/field/errors.go).

use podfate_data::{Cause, Pointer, Value};

/// The types of field errors, which upstream calls `ErrorType`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum ErrorKind {
    Required,
    Invalid,
    NotSupported,
    Forbidden,
    Duplicate,
    NotFound,
    TooLong,
    TooMany,
    Internal,
}

impl ErrorKind {
    /// The `reason` of the status cause, and the start of its message.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            ErrorKind::Required => ("FieldValueRequired", "Required value"),
            ErrorKind::Invalid => ("FieldValueInvalid", "Invalid value"),
            ErrorKind::NotSupported => ("FieldValueNotSupported", "Unsupported value"),
            ErrorKind::Forbidden => ("FieldValueForbidden", "Forbidden"),
            ErrorKind::Duplicate => ("FieldValueDuplicate", "Duplicate value"),
            ErrorKind::NotFound => ("FieldValueNotFound", "Not found"),
            ErrorKind::TooLong => ("FieldValueTooLong", "Too long"),
            ErrorKind::TooMany => ("FieldValueTooMany", "Too many"),
            ErrorKind::Internal => ("InternalError", "Internal error"),
        }
    }
}

/// What a person has to do about an error.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Problem {
    /// The value is wrong in itself.
    Invalid,
    /// The value may be fine, but an update may not change it.
    Immutable,
    /// The update changes a part of a pod's spec that is fixed.
    PodUpdateForbidden,
}

/// Rules that are newer than some stored objects. An update is exempt from one if the stored object already breaks it
/// (`GetValidationOptionsFromPodSpecAndMeta`, pkg/api/pod/util.go).
#[derive(Clone, Copy)]
pub enum Tightening {
    AffinitySelectorValues,
    AmbiguousAddresses,
    ClaimSourceGroup,
    DefinitionSchema,
    DeletionCost,
    EnvNames,
    HostSysctls,
    HugePageMultiples,
    ImageReference,
    InitContainerResize,
    NodeAffinityValues,
    ReviewVersions,
    ScaleTarget,
    SearchDomains,
    ServiceNames,
    SetTemplate,
    SideEffects,
    SpreadLabelKeys,
    SpreadSelector,
    TlsSecretName,
    TokenPath,
    UserNamespaceDevices,
    WebhookNames,
    /// A value that needs a feature gate which is off.
    GatedValue,
}

/// One thing that validation finds wrong.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct FieldError {
    /// The field's path as the API server writes it, which is not always a real place: see [`FieldError::pointer`].
    pub field: String,
    /// The class of error.
    pub kind: ErrorKind,
    /// The offending value as the API server prints it, except that a Go structure is printed as JSON.
    pub value: Option<String>,
    /// The API server's explanation; may be empty.
    pub detail: String,
    pub(crate) place: Pointer,
    pub(crate) problem: Problem,
    /// A bit for each [`Tightening`] that the broken rule belongs to.
    pub(crate) tightenings: u32,
}

impl FieldError {
    /// The entry of `details.causes` that the API server sends.
    pub fn cause(&self) -> Cause {
        let (reason, opening) = self.kind.words();
        let parts = [Some(opening), self.value.as_deref(), Some(&*self.detail).filter(|detail| !detail.is_empty())];
        let message = parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
        Cause { reason: reason.into(), message, field: self.field.clone() }
    }

    /// What a person has to do about it.
    pub fn problem(&self) -> Problem {
        self.problem
    }

    /// The field's location in `object`. If it is absent, this ends at the first missing key.
    pub fn pointer(&self, object: &Value) -> Pointer {
        let mut pointer = Pointer::default();
        for token in self.place.tokens() {
            pointer = pointer.key(&token);
            if pointer.find(object).is_none() {
                break;
            }
        }
        pointer
    }

    /// The message for people: it names the real place, and has no dump of a structure and no regular expression.
    pub fn plain(&self) -> String {
        let place = self.place.to_field_path();
        let scalar = self.value.as_deref().filter(|value| value.starts_with('"') || !value.contains(['{', '[', '(']));
        let is = scalar.filter(|value| !value.contains("null")).map(|value| format!(" is {value}")).unwrap_or_default();
        let opening = match self.kind {
            _ if self.problem == Problem::PodUpdateForbidden => format!("{place} may not change in this way"),
            ErrorKind::Invalid | ErrorKind::Forbidden if self.problem == Problem::Immutable => {
                format!("{place} may not change in this way")
            }
            ErrorKind::Required => format!("{place} is required"),
            ErrorKind::Forbidden => format!("{place} is not allowed"),
            ErrorKind::Duplicate if is.is_empty() => format!("{place} appears twice"),
            ErrorKind::Duplicate => format!("{place}{is}, which is already used"),
            ErrorKind::NotFound => format!("{place}{is}, which the pod does not define"),
            ErrorKind::TooLong => format!("{place} is too long"),
            ErrorKind::TooMany => format!("{place} has too many items"),
            _ if is.is_empty() => format!("{place} is invalid"),
            _ => format!("{place}{is}"),
        };
        let detail = self.detail.lines().next().unwrap_or_default();
        let ends = [" (e.g. '", " (regex used"].into_iter().filter_map(|boilerplate| detail.find(boilerplate));
        match &detail[..ends.min().unwrap_or(detail.len())] {
            "" => opening,
            detail => format!("{opening}: {detail}"),
        }
    }
}
