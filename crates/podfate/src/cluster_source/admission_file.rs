//! `--admission-control-config-file`: kube-apiserver's `AdmissionConfiguration` (`ReadAdmissionConfiguration`,
//! k8s.io/apiserver/pkg/admission/config.go).

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use podfate_admission::plugins::pod_security::Configuration;
use podfate_data::{Pointer, Value, map};

use crate::input::{Manifest, Source, manifests_in};
use crate::output::remark;

const POD_SECURITY: &str = "PodSecurityConfiguration";
/// Their configuration holds credentials, and decides no answer.
const INERT_PLUGINS: [&str; 2] = ["MutatingAdmissionWebhook", "ValidatingAdmissionWebhook"];

/// Pod Security's configuration, from an `AdmissionConfiguration` or by itself.
pub(super) fn pod_security(path: &Path) -> anyhow::Result<Configuration> {
    let file = only_object(path)?;
    if file.object["kind"] == POD_SECURITY {
        return configuration(&file, Pointer::default());
    }
    let at = |path: &Pointer| file.origin.excerpt(path, "");
    let is_list = file.object["plugins"].is_null() || file.object["plugins"].as_list().is_some();
    if file.object["kind"] != "AdmissionConfiguration" || !is_list {
        return Err(at(&"/kind".into()).error("this is no AdmissionConfiguration with a list of plugins").into());
    }
    let mut found = None;
    for (index, plugin) in file.object["plugins"].items().iter().enumerate() {
        let (name, place) = (plugin["name"].str(), Pointer::new("/plugins").index(index));
        let is_unknown = |key: &&str| !["name", "path", "configuration"].contains(key);
        if let Some(key) = plugin.entries().iter().map(|(key, _)| key.as_str()).find(is_unknown) {
            return Err(at(&place.key(key)).error(format!("a plugin has no field {key}")).into());
        }
        match name {
            "PodSecurity" if found.is_some() => {}
            "PodSecurity" if plugin.has("configuration") => {
                found = Some(configuration(&file, place.key("configuration"))?)
            }
            "PodSecurity" if !plugin["path"].is_empty() => {
                let named = path.parent().unwrap_or(Path::new("")).join(plugin["path"].str());
                let inner = only_object(&named).with_context(|| format!("{} names it", at(&place.key("path"))))?;
                found = Some(configuration(&inner, Pointer::default())?);
            }
            _ if name == "PodSecurity" || INERT_PLUGINS.contains(&name) => {}
            _ => remark(&format!("warning: {}: podfate does not read the configuration of {name}", at(&place))),
        }
    }
    let stock = map! { "apiVersion" => "pod-security.admission.config.k8s.io/v1", "kind" => POD_SECURITY };
    found.map_or_else(|| Configuration::new(&stock).map_err(|(_, why)| anyhow::anyhow!(why)), Ok)
}

fn only_object(path: &Path) -> anyhow::Result<Manifest> {
    let mut manifests = manifests_in(&Arc::new(Source::read(path)?))?;
    let only = manifests.pop().filter(|_| manifests.is_empty());
    only.with_context(|| format!("{} must hold one object, with an apiVersion and a kind", path.display()))
}

fn configuration(file: &Manifest, place: Pointer) -> anyhow::Result<Configuration> {
    Configuration::new(place.find(&file.object).unwrap_or(Value::null()))
        .map_err(|(path, why)| file.origin.excerpt(&place.clone().join(&path), "").error(why).into())
}
