//! Well-known webhooks, evaluated in process.

use crate::Cluster;
use crate::cluster::Defect;
use crate::webhook::{Endpoint, Webhook};

/// The models that a cluster's objects call for.
pub(crate) struct Models;

/// A model that runs although no configuration was given, with a configuration like the one that it installs.
pub(crate) type Unconfigured = (Endpoint, Box<dyn Webhook>);

impl Models {
    pub(crate) fn new(_cluster: &Cluster) -> Models {
        Models
    }

    /// The model of a configured webhook. It is asked once for each, even for one that is called instead.
    pub(crate) fn model_for(&mut self, _endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        None
    }

    /// The models that no configuration placed, and the objects that cannot work.
    pub(crate) fn finish(self) -> (Vec<Unconfigured>, Vec<Defect>) {
        (Vec::new(), Vec::new())
    }
}
