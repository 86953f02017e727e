//! `--assume-pass`: what the user vouches for, where podfate cannot evaluate it.

use podfate_data::ObjectKey;

use crate::finding::Finding;
use crate::id::Id;

/// The name that stands for every webhook, for the policies behind Kyverno's, and for what a hook may make.
const ALL_WEBHOOKS: &str = "all";

/// The names given to `--assume-pass`. Nothing else interprets them.
#[derive(Clone, Debug, Default)]
pub struct AssumePass {
    /// As they were given.
    pub names: Vec<String>,
    /// The objects of a planned change. `all` does not stand for their webhooks and policies.
    pub under_test: Vec<ObjectKey>,
}

impl AssumePass {
    /// Vouches for `names`.
    pub fn new(names: Vec<String>) -> AssumePass {
        AssumePass { names, under_test: Vec::new() }
    }

    /// Whether `finding` is about an object of the planned change, which may leave its namespace to the default.
    pub fn is_under_test(&self, finding: &Finding) -> bool {
        let places = finding.related.iter().chain([&finding.place]);
        places.filter_map(|place| place.object.as_ref()).any(|object| {
            let mut namesakes = self.under_test.iter().filter(|it| it.kind == object.kind && it.name == object.name);
            namesakes
                .any(|it| it.namespace.is_empty() || object.namespace.is_empty() || it.namespace == object.namespace)
        })
    }

    /// `finding`, or the note that takes its place if the user has vouched for its cause.
    pub fn apply(&self, finding: Finding) -> Finding {
        self.apply_within("", finding)
    }

    /// As [`AssumePass::apply`], for a finding from the webhook `stage`. Naming that webhook waives all its policies.
    pub fn apply_within(&self, stage: &str, finding: Finding) -> Finding {
        let is_named = |name: &str| !name.is_empty() && self.names.iter().any(|given| given == name);
        let is_webhook = finding.id == Id::WebhookNotEvaluated || stage.contains(".kyverno.svc");
        let is_among_all = || is_webhook && is_named(ALL_WEBHOOKS) && !self.is_under_test(&finding);
        let is_hooks = finding.id == Id::ConfigMissing;
        let statement = match &finding.waiver {
            Some(waiver) if is_named(&waiver.name) || is_hooks && is_named(ALL_WEBHOOKS) => waiver.statement.clone(),
            None if finding.is_gap && (is_named(&finding.actor) || is_named(stage) || is_among_all()) => {
                format!("{} lets every request through unchanged", finding.actor)
            }
            _ => return finding,
        };
        Finding::note(Id::Assumed, statement).by(finding.waiver.map_or(finding.actor, |waiver| waiver.name))
    }
}
