//! The ConfigMap `inferenceservice-config` (pkg/apis/serving/v1beta1/configmap.go).

use podfate_cluster::Cluster;
use podfate_data::{Quantity, Value, map};

use crate::config_maps::{self, Configuration, Followed};

pub(super) const MODE: &str = "serving.kserve.io/deploymentMode";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Knative,
    ModelMesh,
    Standard,
}

impl Mode {
    pub(super) fn named(name: &str) -> Option<Mode> {
        match name {
            "Knative" | "Serverless" => Some(Mode::Knative),
            "ModelMesh" => Some(Mode::ModelMesh),
            "Standard" | "RawDeployment" => Some(Mode::Standard),
            _ => None,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Mode::Knative => "Knative",
            Mode::ModelMesh => "ModelMesh",
            Mode::Standard => "Standard",
        }
    }
}

pub(super) struct Settings {
    pub(super) configuration: Configuration,
}

impl Settings {
    pub(super) fn of(cluster: &Cluster) -> Followed<Settings> {
        Ok(Settings { configuration: config_maps::KSERVE.read(cluster)? })
    }

    /// The settings under `key`; the release's if the cluster shows none.
    pub(super) fn document(&self, key: &str) -> Followed<Value> {
        let helper = |repository: &str| {
            map! {
                "cpuLimit" => "1", "cpuRequest" => "100m", "memoryLimit" => "1Gi", "memoryRequest" => "100Mi",
                "image" => crate::operators::stand_ins::image(repository),
            }
        };
        let given = self.configuration.document(key)?;
        Ok(match key {
            _ if !given.is_null() => given,
            // KServe does not start without these, so a file that lacks them is an excerpt.
            "agent" => helper("kserve/agent"),
            "storageInitializer" => {
                let mut settings = helper("kserve/storage-initializer");
                settings.set("enableModelcar", true);
                settings.set("uidModelcar", 1010);
                settings
            }
            "explainers" => {
                map! { "art" => map! { "defaultImageVersion" => "latest", "image" => "kserve/art-explainer" } }
            }
            "inferenceService" if !self.configuration.is_given() => {
                let amounts =
                    map! { "cpuLimit" => "1", "cpuRequest" => "1", "memoryLimit" => "2Gi", "memoryRequest" => "2Gi" };
                map! { "resource" => amounts }
            }
            _ => Value::Null,
        })
    }

    /// The `resources` of a container, from `amounts` under `key`.
    pub(super) fn resources(&self, key: &str, amounts: &Value) -> Followed<Value> {
        let mut resources = map! {};
        for (side, suffix) in [("limits", "Limit"), ("requests", "Request")] {
            for resource in ["cpu", "memory"] {
                let name = format!("{resource}{suffix}");
                match &amounts[name.as_str()] {
                    amount if amount.is_empty() => {}
                    amount if Quantity::of(amount).is_some() => resources.entry(side).set(resource, amount),
                    _ => return Err(self.configuration.malformed(key, &format!("{name} is not an amount")).into()),
                }
            }
        }
        Ok(resources)
    }

    /// The mode that the configuration gives a service which names none.
    pub(super) fn default_mode(&self) -> Followed<Option<Mode>> {
        let deploy = self.document("deploy")?;
        match Mode::named(deploy["defaultDeploymentMode"].str()) {
            None if deploy.is_null() => Ok(None),
            None => Err(self.configuration.malformed("deploy", "defaultDeploymentMode names no mode").into()),
            mode => Ok(mode),
        }
    }

    pub(super) fn mode(&self, service: &Value) -> Followed<Option<Mode>> {
        let names = [&service["status"]["deploymentMode"], &service.annotations()[MODE]];
        names
            .into_iter()
            .find_map(|name| Mode::named(name.str()))
            .map_or_else(|| self.default_mode(), |it| Ok(Some(it)))
    }
}
