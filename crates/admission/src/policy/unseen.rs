//! What a server shows to expressions and a manifest lacks. Only an expression that may read it pays for it.

use podfate_cel::{Program, Redaction, Val};
use podfate_cluster::REDACTED;
use podfate_data::pod::template_path;
use podfate_data::{Gvk, Value, Version};

use crate::stage::Request;

/// A request that podfate makes up, where no server has sent one.
#[derive(Clone, Copy)]
pub struct Forecast {
    server: Version,
    /// Whether a controller sends it, whose credentials add to `userInfo.extra`.
    pub is_controllers: bool,
}

impl Forecast {
    /// None for a real server's request, which lacks nothing.
    pub fn of(request: &Request) -> Option<Forecast> {
        let (server, is_controllers) = (request.cluster.release().version, !request.owners.is_empty());
        request.review.is_none().then_some(Forecast { server, is_controllers })
    }
}

/// The parts that expressions may read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Unseen {
    managed_fields: bool,
    null_times: bool,
    user_uid: bool,
    user_extra: bool,
    /// `request.dryRun`, for which a dry run gets another answer than the real request.
    pub(super) dry_run: bool,
}

impl Unseen {
    pub(super) fn read_by(program: &Program) -> Unseen {
        let names = |name: &str| program.path_ends().any(|(field, _)| field == name);
        let takes_metadata = program.path_ends().any(|end| end == ("metadata", true));
        Unseen {
            managed_fields: takes_metadata || names("managedFields"),
            null_times: takes_metadata || names("creationTimestamp"),
            user_uid: names("uid"),
            user_extra: names("extra"),
            dry_run: names("dryRun"),
        }
    }

    pub(super) fn or(self, other: Unseen) -> Unseen {
        Unseen {
            managed_fields: self.managed_fields | other.managed_fields,
            null_times: self.null_times | other.null_times,
            user_uid: self.user_uid | other.user_uid,
            user_extra: self.user_extra | other.user_extra,
            dry_run: self.dry_run | other.dry_run,
        }
    }

    /// Those that the request would have. From 1.34 an unset time is left out (`omitzero`, in `ObjectMeta`).
    pub(super) fn within(self, forecast: Forecast) -> Unseen {
        let null_times = self.null_times && forecast.server < Version(34);
        Unseen { null_times, user_extra: self.user_extra && forecast.is_controllers, ..self }
    }

    /// How the objects mark their `managedFields`, beside a snapshot's markers if they have `others`.
    pub(super) fn redaction(self, others: Option<Redaction>) -> Option<Redaction> {
        let why = match others {
            None => "it reads managedFields, which only a server writes",
            Some(_) => "it reads managedFields, which only a server writes, or a value that was left out",
        };
        self.managed_fields
            .then_some(Redaction { marker: REDACTED, stand_in: podfate_cluster::redaction::STAND_IN, why })
            .or(others)
    }

    pub(super) fn object(self, object: &Value) -> Val {
        if !(self.managed_fields || self.null_times) || !object.has("metadata") {
            return object.into();
        }
        let (mut shown, gvk) = (object.clone(), Gvk::of(object));
        if self.null_times && podfate_schema::built_in(&gvk.group_kind()).is_some() {
            shown.entry("metadata").set_default("creationTimestamp", Value::Null);
            if template_path(&gvk).is_some() {
                add_null_times(&mut shown);
            }
        }
        if self.managed_fields {
            shown.entry("metadata").set("managedFields", Value::from_iter([REDACTED]));
        }
        (&shown).into()
    }

    /// The uid, and a controller's `extra`, come with the sender's credentials.
    pub(super) fn request(self, request: &Value) -> Val {
        if !(self.user_uid || self.user_extra) || request.is_null() {
            return request.into();
        }
        let fields = |map: &Value| Vec::from_iter(map.entries().iter().map(|(key, it)| (key.clone(), Val::from(it))));
        let hidden = [("uid", self.user_uid), ("extra", self.user_extra)].into_iter().filter(|(_, is_read)| *is_read);
        let hidden = hidden.map(|(field, _)| {
            (field.into(), Val::Unknown(format!("request.userInfo.{field} depends on the credentials").into()))
        });
        let user = Val::object(fields(&request["userInfo"]).into_iter().chain(hidden));
        Val::object(fields(request).into_iter().chain([("userInfo".into(), user)]))
    }
}

/// To the templates of pods, jobs and claims.
fn add_null_times(value: &mut Value) {
    if value.as_map().is_none() {
        return value.items_mut().iter_mut().for_each(add_null_times);
    }
    for (key, inner) in value.make_map().iter_mut() {
        if key == "metadata" && inner.as_map().is_some() {
            inner.set_default("creationTimestamp", Value::Null);
        } else {
            add_null_times(inner);
        }
    }
}
