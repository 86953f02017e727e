//! `--assume-pass` and `[[ignore]]`, and which of them match nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use podfate_admission::webhook;
use podfate_data::{GroupKind, ObjectKey};
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Id, Severity};

use crate::config::{Config, Ignore};
use crate::output::remark;

/// What the user has waived, each with whether it has matched. Subjects are judged in parallel.
pub struct Waivers {
    assumed: Vec<(String, AtomicBool)>,
    ignored: Ignores,
}

/// Each `[[ignore]]` with its place, and whether it has matched here or in a clone.
#[derive(Clone, Default)]
pub struct Ignores(Arc<Vec<(String, Ignore, AtomicBool)>>);

impl Ignores {
    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The reason of the first that matches such a finding of `subject`.
    pub fn reason(&self, subject: &ObjectKey, id: Id, actor: &str, severity: Severity) -> Option<&str> {
        let matching: Vec<_> =
            self.0.iter().filter(|(_, rule, _)| rule.matches(subject, id, actor, severity)).collect();
        matching.iter().for_each(|(_, _, has_matched)| has_matched.store(true, Ordering::Relaxed));
        matching.into_iter().next().map(|(_, rule, _)| rule.reason())
    }
}

impl Waivers {
    pub(super) fn new(assumed: &[String], config: &Config) -> Waivers {
        Waivers {
            assumed: assumed.iter().map(|name| (name.clone(), false.into())).collect(),
            ignored: Ignores(Arc::new(
                config.ignores().map(|(place, rule)| (place, rule.clone(), false.into())).collect(),
            )),
        }
    }

    fn mark_assumed(&self, matches: impl Fn(&str) -> bool) {
        let open = self.assumed.iter().filter(|(_, has_matched)| !has_matched.load(Ordering::Relaxed));
        open.filter(|(name, _)| matches(name)).for_each(|(_, has_matched)| has_matched.store(true, Ordering::Relaxed));
    }

    /// Marks the names of the cluster's webhooks, policies and plugins as matched, even if no input reaches them.
    pub(super) fn look_in(&self, engine: &Engine) {
        let settings = engine.settings();
        let is_policy = |kind: &&GroupKind| {
            ["gatekeeper.sh", "kyverno.io", "admissionregistration.k8s.io"].iter().any(|end| kind.group.ends_with(end))
                && !kind.kind.ends_with("WebhookConfiguration")
        };
        self.mark_assumed(|name| {
            let mut policies = engine.kinds().into_iter().filter(is_policy).flat_map(|kind| engine.all(kind));
            webhook::endpoints(engine).any(|endpoint| endpoint.name() == name || name == "all")
                || policies.any(|policy| {
                    policy.name() == name || name == "all" && policy["apiVersion"].str().contains("kyverno.io/")
                })
                || settings.unread.iter().any(|unread| unread.kind.kind == name)
                || engine.options().flags.enable_plugins.iter().any(|plugin| plugin == name)
                || matches!(name, "Secret" | "ConfigMap" | "kube-apiserver" | "landing-order" | "rules-loaded")
                || matches!(name, "prune" | "release-size")
                || matches!(name, podfate_admission::ORDER | "cloud-iam" | "enablePolicyException")
                || matches!(name, "Kueue" | "Karpenter" | "cluster-autoscaler")
                || matches!(name, "service-cluster-ip-range" | "service-node-port-range")
        });
    }

    /// Marks the names that occur in `fate` as matched: actors, kinds that create pods, and scheduling gates.
    pub fn look_at(&self, fate: &Fate) {
        self.mark_assumed(|name| {
            let stands_for = |actor: &str| actor == name || name == "all" && matches!(actor, "Secret" | "ConfigMap");
            fate.findings.iter().any(|finding| finding.id == Id::Assumed && stands_for(&finding.actor))
                || fate.requests.iter().any(|request| {
                    let gates = request.object["spec"]["schedulingGates"].items();
                    request.gvk.kind == name || gates.iter().any(|gate| gate["name"] == name)
                })
        });
    }

    /// Whether `--assume-pass` has `name`, which has then matched.
    pub fn assumes(&self, name: &str) -> bool {
        self.mark_assumed(|given| given == name);
        self.assumed.iter().any(|(given, _)| given == name)
    }

    /// The rules by which a report's gate waives errors.
    pub fn ignores(&self) -> Ignores {
        self.ignored.clone()
    }

    /// Turns a warning into a note that gives the reason, if an `[[ignore]]` matches it.
    pub fn ignore(&self, subject: &ObjectKey, finding: &mut Finding) {
        if finding.severity == Severity::Warning
            && let Some(reason) = self.ignored.reason(subject, finding.id, &finding.actor, finding.severity)
        {
            finding.severity = Severity::Note;
            finding.message = format!("ignored ({reason}): {}", finding.message);
        }
    }

    pub(super) fn warn_of_unmatched_names(&self) {
        for (name, _) in self.assumed.iter().filter(|(_, has_matched)| !has_matched.load(Ordering::Relaxed)) {
            let hint = if name.contains(['*', '?']) { "; it takes whole names, and no patterns" } else { "" };
            remark(&format!("warning: --assume-pass {name} matches nothing in this cluster or these inputs{hint}"));
        }
    }

    /// Call this only from a command that has evaluated every finding.
    pub fn warn_of_unmatched_ignores(&self) {
        for (place, rule, _) in self.ignored.0.iter().filter(|(.., has_matched)| !has_matched.load(Ordering::Relaxed)) {
            remark(&format!("warning: {place}: this [[ignore]] of {} matches no warning or error", rule.id().name()));
        }
    }
}
