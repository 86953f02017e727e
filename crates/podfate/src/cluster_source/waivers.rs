//! `--assume-pass` and `[[ignore]]`, and which of them match nothing.

use std::sync::atomic::{AtomicBool, Ordering};

use podfate_admission::webhook;
use podfate_data::{GroupKind, ObjectKey};
use podfate_engine::Engine;
use podfate_engine::fate::Fate;
use podfate_finding::{Finding, Id};

use crate::config::{Config, Ignore};
use crate::output::remark;

/// What the user has waived, each with whether it has matched. Subjects are judged in parallel.
pub struct Waivers {
    assumed: Vec<(String, AtomicBool)>,
    ignored: Vec<(String, Ignore, AtomicBool)>,
}

impl Waivers {
    pub(super) fn new(assumed: &[String], config: &Config) -> Waivers {
        Waivers {
            assumed: assumed.iter().map(|name| (name.clone(), false.into())).collect(),
            ignored: config.ignores().map(|(place, rule)| (place, rule.clone(), false.into())).collect(),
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
                || matches!(name, "Secret" | "ConfigMap" | "kube-apiserver" | "landing-order")
                || matches!(name, "Kueue" | "Karpenter" | "cluster-autoscaler")
        });
    }

    /// Marks the names that occur in `fate` as matched: actors, kinds that create pods, and scheduling gates.
    pub fn look_at(&self, fate: &Fate) {
        self.mark_assumed(|name| {
            fate.findings.iter().any(|finding| finding.id == Id::Assumed && finding.actor == name)
                || fate.requests.iter().any(|request| {
                    let gates = request.object["spec"]["schedulingGates"].items();
                    request.gvk.kind == name || gates.iter().any(|gate| gate["name"] == name)
                })
        });
    }

    /// Turns `finding` into a note if an `[[ignore]]` matches it.
    pub fn ignore(&self, subject: &ObjectKey, finding: &mut Finding) {
        let matching: Vec<_> = self.ignored.iter().filter(|(_, rule, _)| rule.matches(subject, finding)).collect();
        matching.iter().for_each(|(_, _, has_matched)| has_matched.store(true, Ordering::Relaxed));
        matching.iter().take(1).for_each(|(_, rule, _)| rule.apply(finding));
    }

    pub(super) fn warn_of_unmatched_names(&self) {
        for (name, _) in self.assumed.iter().filter(|(_, has_matched)| !has_matched.load(Ordering::Relaxed)) {
            let hint = if name.contains(['*', '?']) { "; it takes whole names, and no patterns" } else { "" };
            remark(&format!("warning: --assume-pass {name} matches nothing in this cluster or these inputs{hint}"));
        }
    }

    /// Call this only from a command that has evaluated every warning.
    pub fn warn_of_unmatched_ignores(&self) {
        for (place, rule, _) in self.ignored.iter().filter(|(.., has_matched)| !has_matched.load(Ordering::Relaxed)) {
            remark(&format!("warning: {place}: this [[ignore]] of {} matches no warning", rule.id().name()));
        }
    }
}
