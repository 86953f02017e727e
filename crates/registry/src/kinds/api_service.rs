//! APIServices.

use podfate_data::Value;
use podfate_data::go::Quoted;

use crate::field::Field;
use crate::names::Syntax;
use crate::strategy::{Metadata, Strategy};
use crate::validate::network::NO_PORT;
use crate::walk;

pub const STRATEGY: Strategy = Strategy {
    metadata: Metadata::Generic,
    defaults: |api, _| walk::change(api, "spec.service", &mut |service| service.set_default("port", 443)),
    validate: Some(validate),
    ..Strategy::cluster("apiregistration.k8s.io", "APIService").with_path_segment_names()
};

/// `ValidateAPIService`, k8s.io/kube-aggregator/pkg/apis/apiregistration/validation/validation.go.
fn validate(api: &Field, _: Option<&Value>) {
    let spec = api.at("spec");
    let (group, version) = (spec.at("group"), spec.at("version"));
    let expected = format!("{}.{}", version.str(), group.str());
    api.down("metadata.name").invalid_if(
        !api.name().is_empty() && Syntax::PathSegment.accepts(api.name()) && api.name() != expected,
        format_args!("must be `spec.version+\".\"+spec.group`: {}", Quoted(&expected)),
    );
    if version.str() != "v1" {
        group.needed_or("only v1 may have an empty group and it better be legacy kube");
    }
    group.may_be(Syntax::DnsSubdomain);
    version.is(Syntax::Dns1035Label);
    spec.at("groupPriorityMinimum").number_within(1..=20_000, "must be positive and less than 20000");
    spec.at("versionPriority").number_within(1..=1000, "must be positive and less than 1000");
    let (bundle, insecure) = (spec.at("caBundle"), spec.at("insecureSkipTLSVerify"));
    let Some(service) = spec.given("service") else {
        if !bundle.is_empty() {
            let size = bundle.str().trim_end_matches('=').len() * 3 / 4;
            bundle.invalid_as(format!("{size} bytes"), "local APIServices may not have a caBundle");
        }
        return insecure.invalid_if(insecure.is_true(), "local APIServices may not have insecureSkipTLSVerify");
    };
    service.needs(&["namespace", "name"]);
    service.at("port").number_within(1..=65535, format_args!("port is not valid: {NO_PORT}"));
    insecure.invalid_if(insecure.is_true() && !bundle.is_empty(), "may not be true if caBundle is present");
}
