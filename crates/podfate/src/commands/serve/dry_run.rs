//! `serve --dry-run`: whether a server would start and become ready, and would be sent what its policies are for.

use std::path::PathBuf;

use anyhow::Context;
use podfate_data::{Value, map};

use super::answer::Phase;
use super::policies::{Outline, Source, Target};
use super::{log, watch};
use crate::input::Inputs;
use crate::live::Discovery;

pub(super) fn run(source: &Source, webhooks: &[PathBuf]) -> anyhow::Result<()> {
    let policies = source.load(&source.files()?)?;
    if let Some(client) = &source.client {
        for resource in policies.watched.values() {
            watch::try_once(client, resource).with_context(|| format!("cannot list and watch {resource}"))?;
        }
        let discovery = Discovery::new(client)?;
        policies.outlines.iter().try_for_each(|policy| ensure_served(policy, &discovery))?;
    }
    if !webhooks.is_empty() {
        let manifests = Inputs::read_some(webhooks)?.manifests;
        let configurations: Vec<_> = manifests.into_iter().map(|manifest| manifest.object).collect();
        policies.outlines.iter().try_for_each(|policy| ensure_sent(policy, &configurations))?;
    }
    log::info("policies can be served", map! {});
    Ok(())
}

/// Refuses a policy that matches no served resource. A group with a dot is exempt, since its CRDs may come later.
fn ensure_served(policy: &Outline, discovery: &Discovery) -> anyhow::Result<()> {
    for Target { group, resource, .. } in &policy.targets {
        // Discovery keeps only resources that can be listed, which the core `bindings` resource cannot.
        if group.contains(['.', '*']) || matches!(resource.as_str(), "*" | "bindings") {
            return Ok(());
        }
        if discovery.group(group)?.map_or(true, |served| served.iter().any(|served| served.plural == *resource)) {
            return Ok(());
        }
    }
    Err(policy.error(match policy.targets.first() {
        Some(target) => format!("it is for no resource that the cluster serves, but for {target}"),
        None => "its rules leave no request that it is for".into(),
    }))
}

fn ensure_sent(policy: &Outline, configurations: &[Value]) -> anyhow::Result<()> {
    let family = if policy.phase == Phase::Mutate { "Mutating" } else { "Validating" };
    let kind = format!("{family}WebhookConfiguration");
    let webhooks = configurations.iter().filter(|it| it["kind"] == kind.as_str()).flat_map(|it| it["webhooks"].items());
    let sent = Target::listed_in(webhooks.flat_map(|webhook| webhook["rules"].items()));
    match policy.targets.iter().find(|target| !sent.iter().any(|rule| rule.covers(target))) {
        Some(target) => {
            Err(policy.error(format!("no {kind} sends what it is for: narrow it, or add the rule {target}")))
        }
        None => Ok(()),
    }
}
