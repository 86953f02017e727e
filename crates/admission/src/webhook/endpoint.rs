//! One webhook of a configuration.

use podfate_cluster::Cluster;
use podfate_data::{ObjectKey, Pointer, Value};
use podfate_finding::Place;

/// One entry of a configuration's `webhooks`.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// The whole configuration.
    pub configuration: Value,
    /// Its position there.
    pub index: usize,
    /// Whether the configuration came with the inputs, so that nothing may serve it yet.
    pub is_input: bool,
}

impl Endpoint {
    pub(super) fn all_in(configuration: &Value, cluster: &Cluster) -> impl Iterator<Item = Endpoint> {
        let is_input = cluster.is_input(&ObjectKey::of(configuration));
        let count = configuration["webhooks"].items().len();
        (0..count).map(move |index| Endpoint { configuration: configuration.clone(), index, is_input })
    }

    /// Its fields.
    pub fn fields(&self) -> &Value {
        &self.configuration["webhooks"][self.index]
    }

    /// Its own name.
    pub fn name(&self) -> &str {
        self.fields()["name"].str()
    }

    /// Whether it may change objects.
    pub fn is_mutating(&self) -> bool {
        self.configuration["kind"] == "MutatingWebhookConfiguration"
    }

    /// Its `clientConfig`.
    pub fn client(&self) -> &Value {
        &self.fields()["clientConfig"]
    }

    /// Whether the server skips it when it fails.
    pub fn fails_open(&self) -> bool {
        self.fields()["failurePolicy"] == "Ignore"
    }

    /// How long the server waits for it.
    pub fn timeout_seconds(&self) -> u64 {
        self.fields()["timeoutSeconds"].as_int().map_or(10, |seconds| seconds.clamp(1, 30).unsigned_abs())
    }

    /// Whether it declares that a dry run changes nothing.
    pub fn allows_dry_run(&self) -> bool {
        matches!(self.fields()["sideEffects"].str(), "None" | "NoneOnDryRun")
    }

    /// The place of one of its fields, such as `/clientConfig/caBundle`, in the configuration.
    pub fn pointer(&self, field: &str) -> Pointer {
        Pointer::new("/webhooks").index(self.index).join(&field.into())
    }

    /// One of its fields, for a finding.
    pub fn place(&self, field: &str, label: &str) -> Place {
        Place::of(&self.configuration, self.pointer(field), label)
    }
}
