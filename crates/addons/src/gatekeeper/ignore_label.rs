//! The webhook that keeps namespaces from exempting themselves (`Handle`, pkg/webhook/namespacelabel.go).

use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Failure, Reply, Webhook};
use podfate_cluster::redaction;
use podfate_data::{GroupKind, Pointer, Status, Value, pod};
use podfate_finding::{Finding, Id};

pub(super) const IGNORE_LABEL: &str = "admission.gatekeeper.sh/ignore";
const DEPLOYMENT: GroupKind = GroupKind::new("apps", "Deployment");

/// Reads the `--exempt-namespace` flags of Gatekeeper's Deployment in this namespace.
pub(super) struct IgnoreLabel(pub String);

impl Webhook for IgnoreLabel {
    fn review(&self, request: &Request, object: &Value, _: &mut Notes) -> Result<Reply, Failure> {
        if !request.is("", "Namespace") || !object.labels().has(IGNORE_LABEL) {
            return Ok(Reply::default());
        }
        let (name, label) = (object.name(), Pointer::new("/metadata/labels").key(IGNORE_LABEL));
        let help = format!("Start Gatekeeper with --exempt-namespace={name}, or exclude the namespace in its Config.");
        let deployment = request.cluster.get(&DEPLOYMENT, &self.0, "gatekeeper-controller-manager").present();
        // A snapshot leaves arguments out.
        let shows_flags = |deployment: &Value| {
            pod::containers(&deployment["spec"]["template"]["spec"]).all(|it| !redaction::holds(&it.fields["args"]))
        };
        let Some(deployment) = deployment.filter(shows_flags) else {
            let message = "only exempt namespaces may have this label, and the Deployment's arguments that name them were not given";
            return Err(Failure::unknown(Finding::warning(Id::WebhookNotEvaluated, message).at(label, "").help(help)));
        };
        let containers = pod::containers(&deployment["spec"]["template"]["spec"]);
        let words: Vec<&str> = containers
            .flat_map(|container| container.fields["args"].strs())
            .flat_map(|flag| flag.splitn(2, '='))
            .collect();
        let is_exempt = words.array_windows().any(|[flag, value]| match flag.trim_start_matches('-') {
            "exempt-namespace" => name == *value,
            "exempt-namespace-prefix" => name.starts_with(value),
            "exempt-namespace-suffix" => name.ends_with(value),
            _ => false,
        });
        if is_exempt {
            return Ok(Reply::default());
        }
        let status = Status::new(403, "Forbidden", format!("Only exempt namespace can have the {IGNORE_LABEL} label"));
        let finding = Finding::error(Id::Gatekeeper, format!("Gatekeeper does not let {name} exempt itself"));
        Ok(Reply { denial: Some(status), findings: vec![finding.at(label, "").help(help)], ..Reply::default() })
    }
}
