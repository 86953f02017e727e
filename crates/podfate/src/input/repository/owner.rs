//! An object of Flux or Argo CD, and the plan of what it installs.

use std::path::{Path, PathBuf};

use podfate_data::{Gvk, Value};

use super::checkout::{Checkout, Top};
use super::known::Known;
use super::render::{Gap, Install, Renderer};
use crate::input::trace::Layer;
use crate::output::shell_quoted;

/// The kinds that are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Kustomization,
    HelmRelease,
    Application,
    ApplicationSet,
}

impl Kind {
    pub fn of(object: &Value) -> Option<Kind> {
        let (kind, group) = match object["kind"].str() {
            "Kustomization" => (Kind::Kustomization, "kustomize.toolkit.fluxcd.io"),
            "HelmRelease" => (Kind::HelmRelease, "helm.toolkit.fluxcd.io"),
            "Application" => (Kind::Application, "argoproj.io"),
            "ApplicationSet" => (Kind::ApplicationSet, "argoproj.io"),
            _ => return None,
        };
        (Gvk::of(object).group == group).then_some(kind)
    }
}

/// Why a source is not rendered.
pub(super) enum Stop {
    Gap(Box<Gap>),
    /// Its controller would fail too.
    Failure(anyhow::Error),
}

impl From<Gap> for Stop {
    fn from(gap: Gap) -> Stop {
        Stop::Gap(Box::new(gap))
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Stop {
        Stop::Failure(error)
    }
}

impl From<crate::input::InputError> for Stop {
    fn from(error: crate::input::InputError) -> Stop {
        Stop::Failure(error.into())
    }
}

/// What one object installs.
#[derive(Default)]
pub(super) struct Plan {
    pub installs: Vec<Install>,
    pub stops: Vec<Stop>,
    /// What the result rests on.
    pub notes: Vec<String>,
    /// The variables that it takes from `--substitute`.
    pub substituted: Vec<String>,
    /// Whether it refers to an object that a later release may yet bring.
    pub lacks_object: bool,
    /// The clusters that it installs into.
    pub destinations: Vec<String>,
}

/// Makes the plan of one object.
pub(super) struct Planner<'a> {
    pub renderer: &'a Renderer<'a>,
    pub known: &'a Known,
    pub checkout: &'a Checkout,
    /// The input that leads to the object.
    pub root: &'a Path,
    /// The object's own namespace.
    pub namespace: &'a str,
    /// Real paths that are left out.
    pub excluded: &'a [PathBuf],
    /// The cluster that the object itself is in.
    pub cluster: &'a str,
    /// Whether what is being planned goes to a cluster that is not judged.
    pub is_aside: bool,
    pub plan: Plan,
}

impl Planner<'_> {
    pub fn run(mut self, kind: Kind, owner: &Layer) -> Plan {
        let result = match kind {
            Kind::Kustomization => self.kustomization(owner),
            Kind::HelmRelease => self.helm_release(owner),
            Kind::Application => self.application(owner),
            Kind::ApplicationSet => self.application_set(owner),
        };
        self.stop(result);
        self.plan
    }

    pub fn find(&mut self, kind: &str, namespace: &str, name: &str) -> Option<Layer> {
        let found = self.known.find(kind, namespace, name, self.root);
        self.plan.lacks_object |= found.is_none();
        found
    }

    pub fn note(&mut self, note: String) {
        if !self.plan.notes.contains(&note) {
            self.plan.notes.push(note);
        }
    }

    /// The top of `source`, which is at `url`, if that is this repository.
    pub fn top(&mut self, source: &str, url: &str, path: &str, is_bootstrap: bool) -> Result<Top, Gap> {
        let top = self.checkout.top(url, path, is_bootstrap).ok_or_else(|| {
            let help = match url {
                "" => format!("Add {source} to the inputs"),
                _ if url.starts_with("oci://") => format!(
                    "Run `flux pull artifact {0} --output DIR` and check that, or pass --repo-url {0} if it is built \
                     from this repository",
                    shell_quoted(url)
                ),
                _ => format!(
                    "Run `git clone {0}` and check {1} there, or pass --repo-url {0} if it is this repository",
                    shell_quoted(url),
                    if path.is_empty() { "." } else { path }
                ),
            };
            Gap::new(format!("its source, {source}, is not known to be this repository"), help)
        })?;
        if top.is_presumed {
            self.note(format!("{source} is this repository"));
        }
        Ok(top)
    }

    /// What is at `path`, which is written at `place`; none if that is excluded.
    pub fn existing(&mut self, top: &Top, path: &str, place: &Layer) -> Result<Option<PathBuf>, Stop> {
        let found = top.join(path).filter(|found| found.exists());
        let found = found.ok_or_else(|| place.place().error(format!("the repository has no {path}")))?;
        let is_excluded = self.excluded.iter().any(|other| found.starts_with(other));
        if is_excluded {
            self.note(format!("{path} needs no check, since podfate.toml excludes it"));
        }
        Ok(Some(found).filter(|_| !is_excluded))
    }
}
