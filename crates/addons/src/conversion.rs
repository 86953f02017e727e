//! The conversion webhooks of products that have no model. A server converts a custom resource to its storage version
//! as it writes it, in a dry run too (`crdConversionRESTOptionsGetter`,
//! k8s.io/apiextensions-apiserver/pkg/apiserver/customresource_handler.go).

use podfate_admission::plugins::AddedPlugin;
use podfate_admission::stage::{Notes, Outcome, Request, Stage, Stop, Validator};
use podfate_cluster::{CRD, Cluster, KindInfo, Serving};
use podfate_data::{GroupKind, Gvk, Value};
use podfate_finding::{ASK_LIVE, Finding, Id, Place};

use crate::addon::{Addon, Extensions};

#[derive(Clone)]
pub(crate) struct Conversion {
    /// The kinds for which a model answers, in each of their versions.
    pub(crate) modelled: Vec<GroupKind>,
}

fn has_webhook(definition: &Value) -> bool {
    definition["spec"]["conversion"]["strategy"] == "Webhook"
}

impl Addon for Conversion {
    fn kinds(&self) -> &'static [KindInfo] {
        &[]
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        // What a scan judges is stored, and so has been converted.
        if !cluster.settings().recreates && cluster.all(&CRD).iter().any(has_webhook) {
            let validator = Some(Box::new(self.clone()) as _);
            into.plugins.push(AddedPlugin { before: "ResourceQuota", validator, ..AddedPlugin::default() });
        }
    }
}

impl Stage for Conversion {
    fn actor(&self) -> &str {
        "conversion"
    }

    fn applies(&self, request: &Request, _: &Value, _: &mut Notes) -> Outcome<bool> {
        let gvk = &request.resource.gvk;
        let is_modelled = |kind: &GroupKind| kind.group == gvk.group && (kind.kind == gvk.kind || kind.kind == "*");
        Ok(!gvk.group.is_empty() && !self.modelled.iter().any(is_modelled))
    }
}

impl Validator for Conversion {
    fn validate(&self, request: &Request, _: &Value, _: &mut Notes) -> Outcome {
        let Serving::Custom(definition) = request.cluster.serving(&request.resource.gvk) else { return Ok(()) };
        let (own, name) = (&request.resource.gvk.version, definition.name());
        let stored = definition["spec"]["versions"].items().iter().find(|version| version["storage"].is_true());
        let versions =
            stored.map(|it| it["name"].text()).into_iter().chain(request.old.map(|old| Gvk::of(old).version));
        let Some(other) = versions.filter(|_| has_webhook(definition)).find(|version| version != own) else {
            return Ok(());
        };
        let message = format!("the conversion webhook of {name} converts between {own} and {other}, and may refuse");
        let help = format!("{ASK_LIVE}If you know that it converts this, pass --assume-pass {name}.");
        let finding = Finding::warning(Id::WebhookNotEvaluated, message).by(name).help(help);
        Err(Stop::unknown(finding.placed(Place::of(definition, "/spec/conversion/strategy", ""))))
    }
}
