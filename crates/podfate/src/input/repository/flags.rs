//! The flags that say how charts, overlays and GitOps objects are rendered.

use std::path::PathBuf;
use std::sync::Arc;

use super::helm;
use super::values::Assignment;
use crate::input::trace::Layer;
use crate::input::{Excerpt, Source};

/// Flags follow helm's and kustomize's.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Charts, overlays and GitOps")]
#[group(id = "rendering")]
pub struct Flags {
    /// A chart's values (repeatable)
    #[arg(long, value_delimiter = ',', value_name = "FILE")]
    pub values: Vec<PathBuf>,
    /// One of a chart's values (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// The same, always as a string
    #[arg(long, value_name = "KEY=VALUE")]
    pub set_string: Vec<String>,
    /// The same, as JSON
    #[arg(long, value_name = "KEY=JSON")]
    pub set_json: Vec<String>,
    /// The name of a chart's release [default: the chart's name]
    #[arg(long, value_name = "NAME")]
    pub release_name: Option<String>,
    /// Create a chart's namespace first, as helm install does with this flag
    #[arg(long)]
    pub create_namespace: bool,
    /// Let a chart adopt objects that exist outside its release, as helm install does with this flag
    #[arg(long)]
    pub take_ownership: bool,
    /// APIs for a chart's .Capabilities, beyond those that the cluster shows
    #[arg(long, value_delimiter = ',', value_name = "GROUP/VERSION[/KIND],...")]
    pub api_versions: Vec<String>,
    /// Copies of the remote charts that the repository names, as the findings tell you to pull them
    #[arg(long, value_name = "DIR")]
    pub charts: Option<PathBuf>,
    /// Whether a kustomization may read files outside its folder [default: LoadRestrictionsRootOnly]
    #[arg(long, value_name = "RULE")]
    pub load_restrictor: Option<LoadRestrictor>,
    /// A URL by which Flux or Argo CD knows this repository, beside its git remotes (repeatable)
    #[arg(long, value_name = "URL")]
    pub repo_url: Vec<String>,
    /// A variable of Flux's postBuild whose value the repository does not show (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    pub substitute: Vec<(String, String)>,
    /// Judge what goes to this cluster: a name or server of Argo CD's, the Secret of Flux's kubeConfig, or in-cluster (repeatable)
    #[arg(long, value_name = "CLUSTER")]
    pub destination: Vec<String>,
    /// Whether another installer applies what Helm renders of a chart.
    #[arg(skip)]
    pub only_renders: bool,
}

/// kustomize's flag of that name.
#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum LoadRestrictor {
    #[value(name = "LoadRestrictionsRootOnly")]
    RootOnly,
    #[value(name = "LoadRestrictionsNone")]
    None,
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write NAME=VALUE")
}

/// What the inputs turn out to hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub charts: usize,
    pub overlays: usize,
    pub has_owners: bool,
}

impl Flags {
    /// Refuses a flag that nothing among the inputs would use.
    pub(super) fn verify(&self, found: Found) -> anyhow::Result<()> {
        let Found { charts, overlays, has_owners } = found;
        let chart = (charts > 0, "a chart that no Flux or Argo CD object installs");
        let anything = (charts + overlays > 0 || has_owners, "a chart, a kustomization, or a Flux or Argo CD object");
        let owner = (has_owners, "a Flux or Argo CD object");
        let flags = [
            ("values", !self.values.is_empty(), chart),
            ("set", !self.set.is_empty(), chart),
            ("set-string", !self.set_string.is_empty(), chart),
            ("set-json", !self.set_json.is_empty(), chart),
            ("create-namespace", self.create_namespace, chart),
            ("take-ownership", self.take_ownership, chart),
            ("release-name", self.release_name.is_some(), (charts == 1, "exactly one chart")),
            ("api-versions", !self.api_versions.is_empty(), anything),
            ("charts", self.charts.is_some(), (overlays > 0 || has_owners, "an object that names a remote chart")),
            ("load-restrictor", self.load_restrictor.is_some(), (overlays > 0, "a kustomization")),
            ("repo-url", !self.repo_url.is_empty(), owner),
            ("substitute", !self.substitute.is_empty(), owner),
            ("destination", !self.destination.is_empty(), owner),
        ];
        match flags.into_iter().find(|(_, is_given, (is_used, _))| *is_given && !is_used) {
            Some((flag, _, (_, what))) => anyhow::bail!("--{flag} has no effect unless the inputs hold {what}"),
            None => Ok(()),
        }
    }

    /// The job of a chart that is installed by hand.
    pub(super) fn helm_job(&self, chart: PathBuf, namespace: &str, values: Vec<Layer>) -> helm::Job {
        let given = [("--set-json", &self.set_json), ("--set", &self.set), ("--set-string", &self.set_string)];
        let mut assignments = Vec::new();
        for (flag, texts) in given {
            // Only the key is shown, since the value may be secret.
            let place = |key: &str| Excerpt::new(&Arc::new(Source::new(format!("<{flag}>"), key)), 0..key.len(), "");
            assignments.extend(texts.iter().map(|text| Assignment::new(flag, text, place)));
        }
        let (name, namespace) = (self.release_name.clone().unwrap_or_default(), namespace.into());
        let role = if self.only_renders { helm::Role::Renders } else { helm::Role::Installs };
        helm::Job { chart, name, namespace, values, assignments, role, ..helm::Job::default() }
    }
}
