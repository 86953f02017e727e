//! A HelmRelease that may be installed before its target namespace exists. Flux tries again by itself only where Helm has
//! stored nothing (`Install.Reconcile`, helm-controller's internal/reconcile), and Helm stores before it sends any object.

use std::collections::HashMap;

use super::Target;
use super::follow::Followed;
use super::holdings::Query;
use super::render::{Gap, Install, Rendered};
use super::roots::Root;
use crate::input::Manifest;

/// Adds a gap to each. `rounds` has a number for each of `followed`, which waits for none with the same or a higher one.
pub(super) fn mark(
    followed: &mut [Followed],
    rounds: &[usize],
    roots: &[&Root],
    target: &Target,
) -> anyhow::Result<()> {
    let mut first = HashMap::<String, usize>::new();
    first.extend(roots.iter().flat_map(|root| namespaces_in(root.manifests())).map(|name| (name.to_owned(), 0)));
    for (own, round) in followed.iter().zip(rounds) {
        for name in own.releases.iter().flat_map(|(install, rendered)| made_by(install, rendered)) {
            first.entry(name.to_owned()).or_insert(round + 1);
        }
    }
    for (own, round) in followed.iter_mut().zip(rounds).filter(|(own, _)| is_tried_once(own)) {
        for (install, rendered) in &own.releases {
            let name = install.release.namespace.as_str();
            let is_early = install.cluster.is_empty()
                && install.release.storage_namespace != name
                && first.get(name).is_some_and(|made| made > round)
                && made_by(install, rendered).all(|made| made != name);
            if !is_early {
                continue;
            }
            let answer = target.find(&Query::new("v1", "Namespace", "", name))?;
            if answer.objects.is_empty() && answer.doubt.is_none() {
                let gap = Gap::new(
                    format!(
                        "it does not wait for the release that creates the namespace {name}, and is tried only once"
                    ),
                    "Give it dependsOn, install.createNamespace or install.remediation.retries",
                );
                own.plan.stops.push(Gap { leaves_out: false, ..gap }.into());
            }
        }
    }
    Ok(())
}

fn is_tried_once(own: &Followed) -> bool {
    let install = &own.owner.value["spec"]["install"];
    own.key.kind.kind == "HelmRelease"
        && install["remediation"]["retries"].as_int().unwrap_or(0) == 0
        && install["strategy"]["name"] != "RetryOnFailure"
}

fn namespaces_in(manifests: &[Manifest]) -> impl Iterator<Item = &str> {
    manifests.iter().filter(|manifest| manifest.object["kind"] == "Namespace").map(|manifest| manifest.object.name())
}

/// The namespaces that a release creates.
fn made_by<'a>(install: &'a Install, rendered: &'a Rendered) -> impl Iterator<Item = &'a str> {
    let own = install.new_namespace.is_some().then_some(install.release.namespace.as_str());
    namespaces_in(&rendered.manifests).chain(own)
}
