//! `--assume-pass`: what the user vouches for, where podfate cannot evaluate it.

use crate::finding::Finding;
use crate::id::Id;

/// The name that stands for every webhook, and for the policies behind Kyverno's.
const ALL_WEBHOOKS: &str = "all";

/// The names given to `--assume-pass`. Nothing else interprets them.
#[derive(Clone, Debug, Default)]
pub struct AssumePass(pub Vec<String>);

impl AssumePass {
    /// `finding`, or the note that takes its place if the user has vouched for its cause.
    pub fn apply(&self, finding: Finding) -> Finding {
        self.apply_within("", finding)
    }

    /// As [`AssumePass::apply`], for a finding from the webhook `stage`. Naming that webhook waives all its policies.
    pub fn apply_within(&self, stage: &str, finding: Finding) -> Finding {
        let is_named = |name: &str| !name.is_empty() && self.0.iter().any(|given| given == name);
        let is_webhook = finding.id == Id::WebhookNotEvaluated || stage.contains(".kyverno.svc");
        let statement = match &finding.waiver {
            Some(waiver) if is_named(&waiver.name) => waiver.statement.clone(),
            None if finding.is_gap
                && (is_named(&finding.actor) || is_named(stage) || is_webhook && is_named(ALL_WEBHOOKS)) =>
            {
                format!("{} lets every request through unchanged", finding.actor)
            }
            _ => return finding,
        };
        Finding::note(Id::Assumed, statement).by(finding.waiver.map_or(finding.actor, |waiver| waiver.name))
    }
}
