//! RuntimeClasses.

use std::collections::HashSet;

use podfate_data::Value;
use podfate_data::go::Quoted;

use crate::defaults::round_amounts;
use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::{Metadata, Strategy};
use crate::validate::metadata;
use crate::validate::pod::{resources, scheduling};
use crate::warnings::placement;
use crate::{ErrorKind, walk};

pub const STRATEGY: Strategy = Strategy {
    metadata: Metadata::Generic,
    defaults: |class, _| walk::change(class, "overhead", &mut |overhead| round_amounts(overhead, "podFixed")),
    validate: Some(validate),
    validate_update,
    warn,
    ..Strategy::cluster("node.k8s.io", "RuntimeClass")
};

/// `ValidateRuntimeClass`, pkg/apis/node/validation/validation.go.
fn validate(class: &Field, _: Option<&Value>) {
    class.at("handler").is(Syntax::DnsLabel);
    resources::overhead(&class.at("overhead").at("podFixed").unshown());
    metadata::labels(&class.down("scheduling.nodeSelector"));
    let mut seen = HashSet::new();
    let tolerations = class.down("scheduling.tolerations");
    tolerations.shown_as("scheduling.tolerations.tolerations").each().for_each(|one| scheduling::toleration(&one));
    for toleration in tolerations.each() {
        if !seen.insert(["key", "operator", "value", "effect"].map(|name| toleration[name].text())) {
            toleration.fail(ErrorKind::Duplicate, Some(printed(&toleration)), &"");
        }
    }
}

/// A toleration as the API server prints its Go type.
fn printed(toleration: &Field) -> String {
    let [key, operator, value, effect] =
        ["key", "operator", "value", "effect"].map(|name| Quoted(toleration[name].str()));
    let seconds = &toleration["tolerationSeconds"];
    if toleration.since(34) {
        return format!(
            r#"{{"Key":{key},"Operator":{operator},"Value":{value},"Effect":{effect},"TolerationSeconds":{seconds}}}"#
        );
    }
    let address = if seconds.is_null() { "nil" } else { "0xc000000000" };
    format!(
        "core.Toleration{{Key:{key}, Operator:{operator}, Value:{value}, Effect:{effect}, TolerationSeconds:(*int64)({address})}}"
    )
}

/// `GetWarningsForRuntimeClass`, pkg/api/node/util.go.
fn warn(class: &Field, _: Option<&Value>) {
    let selector = class.down("scheduling.nodeSelector");
    for (label, entry) in selector.each_entry().filter(|_| class.since(25)) {
        placement::deprecation(class, label).inspect(|advice| entry.unshown().warn(advice));
    }
}

/// `ValidateRuntimeClassUpdate`, pkg/apis/node/validation/validation.go.
fn validate_update(class: &Field, old: &Value) {
    class.at("handler").immutable(&old["handler"]);
}
