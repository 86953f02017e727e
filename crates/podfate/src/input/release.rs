//! Who installs an object, and together with which others.

use podfate_cluster::User;
use podfate_data::Value;

use super::Manifest;

/// The program that sends objects to the API server, which decides their order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Installer {
    /// `kubectl apply -k`.
    Kubectl,
    /// `helm install`, and Flux's helm-controller, which uses Helm as a library.
    Helm,
    /// An Argo CD Application, whatever renders its source.
    ArgoCd,
    /// A Flux Kustomization.
    Flux,
}

/// Objects that are rendered and installed together. They share one `Arc`, and follow each other in the inputs.
#[derive(Clone, PartialEq, Debug)]
pub struct Release {
    /// Who installs them.
    pub installer: Installer,
    /// The name of the Helm release, Application or Kustomization; for kubectl, the folder.
    pub name: String,
    /// Where the objects go that name no namespace; empty for the run's default namespace.
    pub namespace: String,
    /// Where Helm keeps the release; empty for `namespace`.
    pub storage_namespace: String,
    /// The packed size of the chart's files that Helm stores with the release; 0 without a chart.
    pub chart_bytes: usize,
    /// Whether the installer creates the namespace before all else.
    pub creates_namespace: bool,
    /// Whether Helm adopts objects that exist outside the release.
    pub takes_ownership: bool,
    /// The ServiceAccount that the installer impersonates.
    pub account: Option<User>,
    /// The cluster's objects that its chart has looked up, as far as they hold sensitive values.
    pub looked_up: Vec<Value>,
}

impl Release {
    /// With no chart, and none of the installer's options.
    pub(super) fn new(installer: Installer, name: &str, namespace: &str) -> Release {
        let (name, namespace) = (name.into(), namespace.into());
        Release {
            installer,
            name,
            namespace,
            storage_namespace: String::new(),
            chart_bytes: 0,
            creates_namespace: false,
            takes_ownership: false,
            account: None,
            looked_up: Vec::new(),
        }
    }
}

impl Manifest {
    /// The cluster's objects whose sensitive values it may hold.
    pub fn looked_up(&self) -> &[Value] {
        self.release.as_ref().map(|release| release.looked_up.as_slice()).unwrap_or_default()
    }

    /// Whether Helm took it from the `crds/` folder of a chart or subchart, and not from a template.
    pub fn is_from_crds_folder(&self) -> bool {
        self.origin.template().is_some_and(is_in_crds_folder)
    }
}

/// `template` is as Helm names it: `app/crds/a.yaml`, or `app/charts/db/crds/a.yaml`.
fn is_in_crds_folder(template: &str) -> bool {
    template.split('/').skip(1).step_by(2).find(|folder| *folder != "charts") == Some("crds")
}
