//! What the API server does for one kind. Upstream calls this the kind's strategy (`RESTCreateStrategy` and
//! `RESTUpdateStrategy`, k8s.io/apiserver/pkg/registry/rest/create.go and update.go), and keeps defaults apart from it.

use podfate_data::{Pointer, ServerVersion, Value};

use crate::field::Field;
use crate::names::Syntax;

/// Which rules a kind has for its metadata.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metadata {
    /// Those of the core API, by which a finalizer needs a domain.
    Core,
    /// Those of every object.
    Generic,
    /// Those of every object, once the rest is valid.
    Last,
}

/// The steps for one kind, in the order in which they run. An `Option<&Value>` is the stored object of an update.
///
/// A kind's file overrides the steps that it has, and takes the rest from [`Strategy::namespaced`] or
/// [`Strategy::cluster`].
pub struct Strategy {
    pub group: &'static str,
    pub kind: &'static str,
    pub namespaced: bool,
    /// The route to the pod template. It is defaulted, and its disabled fields are dropped, for every kind alike.
    pub template: Option<&'static str>,
    /// The syntax of `metadata.name`. The flag is true for an update.
    pub name_syntax: fn(&ServerVersion, bool) -> Syntax,
    pub metadata: Metadata,
    /// The routes to the lists and maps whose rules tell an empty one from an absent one.
    pub kept_if_empty: &'static [&'static str],
    /// The routes to the lists that are written even if empty, and then come back from storage as null.
    pub lost_if_empty: &'static [&'static str],
    /// A field that cannot be converted to the API server's internal type, and the error.
    pub conversion_error: fn(&Value) -> Option<(Pointer, String)>,
    /// Runs after decoding and after each mutation, so a second call must change nothing.
    pub defaults: fn(&mut Value, &ServerVersion),
    /// Runs between mutating admission and validation, and returns warnings.
    pub prepare: fn(&mut Value, Option<&Value>, &ServerVersion) -> Vec<String>,
    /// The routes to the fields whose changes `metadata.generation` counts, from 1. With none, it is left to `prepare`.
    pub generation: &'static [&'static str],
    /// All the rules for the object itself, on create and on update. `None` if podfate does not know them.
    pub validate: Option<fn(&Field, Option<&Value>)>,
    /// The rules for what an update may change.
    pub validate_update: fn(&Field, &Value),
    /// The warnings for a valid object.
    pub warn: fn(&Field, Option<&Value>),
}

impl Strategy {
    /// A namespaced kind that gets only the checks of metadata, and is named by a DNS subdomain.
    pub const fn namespaced(group: &'static str, kind: &'static str) -> Strategy {
        Strategy {
            group,
            kind,
            namespaced: true,
            template: None,
            name_syntax: |_, _| Syntax::DnsSubdomain,
            metadata: Metadata::Core,
            kept_if_empty: &[],
            lost_if_empty: &[],
            conversion_error: |_| None,
            defaults: |_, _| {},
            prepare: |_, _, _| Vec::new(),
            generation: &[],
            validate: None,
            validate_update: |_, _| {},
            warn: |_, _| {},
        }
    }

    /// The same for a cluster-scoped kind.
    pub const fn cluster(group: &'static str, kind: &'static str) -> Strategy {
        Strategy { namespaced: false, ..Strategy::namespaced(group, kind) }
    }

    /// Allows any name that can be a segment of a URL's path, such as `system:controller`.
    pub const fn with_path_segment_names(self) -> Strategy {
        Strategy { name_syntax: |_, _| Syntax::PathSegment, ..self }
    }
}
