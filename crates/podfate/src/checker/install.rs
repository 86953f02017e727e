//! Which inputs are installed together, and by whom.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::BATCH;
use crate::input::{Installer, Manifest, Release};

pub(super) const HELM_HOOK: &str = "helm.sh/hook";
pub(super) const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
pub(super) const ARGO_WAVE: &str = "argocd.argoproj.io/sync-wave";

/// The inputs of one run of an installer.
pub(super) struct Install {
    pub(super) installer: Installer,
    /// Whether only an annotation suggests the installer, so that its order is followed and its refusals are not.
    pub(super) is_guessed: bool,
    /// What podfate knows of it, if it rendered the inputs itself.
    pub(super) release: Option<Arc<Release>>,
    pub(super) members: Vec<Member>,
}

/// One input.
#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Its position among all inputs.
    pub(super) input: usize,
    pub(super) is_from_crds_folder: bool,
}

#[derive(PartialEq, Eq, Hash, Clone, Copy)]
enum Group<'a> {
    Rendered(*const Release),
    /// The output of `helm template` for the chart of this name.
    Chart(&'a str),
    Plain,
}

/// The chart that a `# Source:` comment names.
pub(super) fn chart_of(manifest: &Manifest) -> Option<&str> {
    let (chart, rest) = manifest.origin.template()?.split_once('/')?;
    ["templates/", "crds/", "charts/"].iter().any(|folder| rest.starts_with(folder)).then_some(chart)
}

impl Install {
    /// `chosen` is the installer that the user has named.
    pub(super) fn all(inputs: &[Manifest], chosen: Option<Installer>) -> Vec<Install> {
        let (mut installs, mut positions) = (Vec::<Install>::new(), HashMap::new());
        let mut last: Option<(&Manifest, Group, bool, usize)> = None;
        for (input, manifest) in inputs.iter().enumerate() {
            // Helm prints a file of crds/ as it is, with one comment for all its documents.
            let continued = last.filter(|(before, _, is_definition, _)| {
                *is_definition
                    && manifest.origin.template().is_none()
                    && Arc::ptr_eq(&before.origin.document.source, &manifest.origin.document.source)
            });
            let group = match (&manifest.release, continued) {
                (Some(release), _) => Group::Rendered(Arc::as_ptr(release)),
                (None, Some((_, group, ..))) => group,
                (None, None) => chart_of(manifest).map_or(Group::Plain, Group::Chart),
            };
            let known = last.filter(|(_, before, ..)| *before == group).map(|(.., position)| position);
            let position = known.unwrap_or_else(|| *positions.entry(group).or_insert(installs.len()));
            if position == installs.len() {
                let by_output = if group == Group::Plain { Installer::Kubectl } else { Installer::Helm };
                let installer = chosen.or(manifest.release.as_ref().map(|it| it.installer)).unwrap_or(by_output);
                installs.push(Install {
                    installer,
                    is_guessed: false,
                    release: manifest.release.clone(),
                    members: Vec::new(),
                });
            }
            let is_from_crds_folder = group != Group::Plain && (continued.is_some() || manifest.is_from_crds_folder());
            installs[position].members.push(Member { input, is_from_crds_folder });
            last = Some((manifest, group, is_from_crds_folder, position));
        }
        let by_default = installs.iter_mut().filter(|it| chosen.is_none() && it.installer == Installer::Kubectl);
        by_default.for_each(|install| install.guess(inputs));
        installs
    }

    /// kubectl ignores the annotations that order a release, so they show that something else installs it.
    fn guess(&mut self, inputs: &[Manifest]) {
        let annotations =
            || self.members.par_iter().with_min_len(BATCH).map(|member| inputs[member.input].object.annotations());
        let guess = if annotations().any(|it| it.has(ARGO_HOOK) || it.has(ARGO_WAVE)) {
            Installer::ArgoCd
        } else if annotations().any(|it| it.has(HELM_HOOK)) {
            Installer::Helm
        } else {
            return;
        };
        (self.installer, self.is_guessed) = (guess, true);
    }

    /// Whether Helm is known to install it.
    pub(super) fn is_helms(&self) -> bool {
        self.installer == Installer::Helm && !self.is_guessed
    }
}

/// The installer's name in reports.
pub(super) fn name_of(installer: Installer) -> &'static str {
    match installer {
        Installer::Kubectl => "kubectl",
        Installer::Helm => "Helm",
        Installer::ArgoCd => "Argo CD",
        Installer::Flux => "Flux",
    }
}
