//! security-profiles-operator's `AppArmorProfile`, in each generation of its API.

use anyhow::{Context, bail};
use podfate_apparmor::generate::{Blueprint, RENAMING_CAPABILITIES, kernel};
use podfate_data::{Value, map};
use podfate_engine::apparmor::{PROFILE, refused_path};

use crate::output::remark;

/// One shape of the resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Generation {
    /// Up to 0.8: in a namespace, with the profile's text.
    Policy,
    /// 0.9 and 0.10: in the cluster, with lists of paths.
    Lists,
    /// From 1.0: the same, and a path has no brackets or commas.
    PlainLists,
}

impl Generation {
    pub fn api_version(self) -> String {
        format!("{}/{}", PROFILE.group, if self == Generation::PlainLists { "v1" } else { "v1alpha1" })
    }
}

/// A profile in the forms that are to be had of it.
pub(super) struct Delivery {
    pub name: String,
    /// The metadata of the manifest that it came in.
    metadata: Value,
    text: Option<String>,
    lists: Value,
    complains: bool,
}

const INSTEAD: &str = "deliver it with a loader instead, which `podfate apparmor generate -o loader` prints";

impl Delivery {
    pub fn of_blueprint(blueprint: &Blueprint) -> Delivery {
        let everything = || vec![Value::from("/**")];
        // A path that is both read-only and write-only is neither read nor written.
        let hidden = || kernel::HIDDEN.iter().map(|path| path.to_string());
        let protected = hidden().chain(kernel::read_only_folders()).chain(blueprint.protected_paths());
        // The operator lets whoever has sys_rawio mount.
        let is_allowed =
            |name: &&&str| blueprint.allows_mount || **name != "sys_rawio" && !RENAMING_CAPABILITIES.contains(name);
        let lists = map! {
            "capability" => map! {
                "allowedCapabilities" => podfate_apparmor::CAPABILITIES.iter().filter(is_allowed).copied().collect::<Value>(),
            },
            "executable" => map! { "allowedExecutables" => everything(), "allowedLibraries" => everything() },
            "filesystem" => map! {
                "readOnlyPaths" => protected.collect::<Value>(),
                "readWritePaths" => ["/", "/**"].into_iter().collect::<Value>(),
                "writeOnlyPaths" => hidden().collect::<Value>(),
            },
            "network" => map! { "allowRaw" => true, "allowedProtocols" => map! { "allowTcp" => true, "allowUdp" => true } },
        };
        Delivery { lists, ..Delivery::of_text(&blueprint.name, &blueprint.text()) }
    }

    pub fn of_text(name: &str, text: &str) -> Delivery {
        Delivery {
            name: name.into(),
            metadata: Value::Null,
            text: Some(text.into()),
            lists: Value::Null,
            complains: false,
        }
    }

    pub fn of_resource(object: &Value) -> Delivery {
        let spec = &object["spec"];
        Delivery {
            name: object.name().into(),
            metadata: object["metadata"].clone(),
            text: spec["policy"].as_str().filter(|text| !text.is_empty()).map(str::to_owned),
            lists: spec["abstract"].clone(),
            complains: spec["complainMode"].is_true() || spec["mode"] == "Complain",
        }
    }

    /// The namespace of the manifest that it came in.
    pub fn namespace(&self) -> Option<&str> {
        self.metadata["namespace"].as_str()
    }

    /// The resource, unless that generation cannot express the profile.
    pub fn resource(&self, generation: Generation, namespace: Option<&str>) -> anyhow::Result<Value> {
        super::check_object_name(&self.name)?;
        let mut metadata = map! { "name" => self.name.as_str() };
        for field in ["labels", "annotations"].into_iter().filter(|field| self.metadata.has(field)) {
            metadata.set(field, &self.metadata[field]);
        }
        if let Some(namespace) = namespace.filter(|_| generation == Generation::Policy) {
            super::check_object_name(namespace)?;
            metadata.set("namespace", namespace);
        }
        let (api_version, spec) = (generation.api_version(), self.spec(generation)?);
        Ok(map! { "apiVersion" => api_version, "kind" => PROFILE.kind, "metadata" => metadata, "spec" => spec })
    }

    fn spec(&self, generation: Generation) -> anyhow::Result<Value> {
        if generation == Generation::Policy {
            let text = self.text.as_deref().context("up to 0.8, the operator needs a profile's text in spec.policy")?;
            return Ok(map! { "policy" => text });
        }
        if self.lists.is_empty() {
            bail!("from 0.9 the operator takes lists of paths, which cannot express a profile's text; {INSTEAD}");
        }
        let mut spec = map! { "abstract" => &self.lists };
        if generation == Generation::PlainLists {
            if let Some((_, path)) = refused_path(&self.lists) {
                bail!(
                    "from 1.0 the operator takes no brackets or commas in a path, and this needs {path:.80}; {INSTEAD}"
                );
            }
            spec.set("mode", if self.complains { "Complain" } else { "Enforce" });
        } else if self.complains {
            spec.set("complainMode", true);
        }
        if self.text.is_some() {
            remark(
                "note: lists of paths cannot grant all that the text does, such as tracing or signalling other profiles, \
                and log no refusal",
            );
        }
        Ok(spec)
    }
}
