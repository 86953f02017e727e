//! ControllerRevisions (`ValidateControllerRevisionCreate`, pkg/apis/apps/validation/validation.go).

use podfate_data::Value;

use crate::field::Field;
use crate::strategy::Strategy;

pub const STRATEGY: Strategy = Strategy {
    validate: Some(validate),
    validate_update: |revision, old| revision.at("data").immutable(&old["data"]),
    ..Strategy::namespaced("apps", "ControllerRevision")
};

fn validate(revision: &Field, old: Option<&Value>) {
    revision.at("revision").not_negative();
    let data = revision.at("data");
    if data.is_null() {
        data.required("data is mandatory");
    } else if data.as_map().is_none() && old.is_none() && data.since(31) {
        data.required("data must be a valid JSON object");
    }
}
