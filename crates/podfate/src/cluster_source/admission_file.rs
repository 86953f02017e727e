//! `--admission-control-config-file`: kube-apiserver's `AdmissionConfiguration` (`ReadAdmissionConfiguration`,
//! k8s.io/apiserver/pkg/admission/config.go).

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use podfate_admission::plugins::is_built_in;
use podfate_admission::plugins::pod_security::Configuration;
use podfate_admission::{Flags, PluginSettings};
use podfate_cluster::{ADMISSION_CONFIGURATION, UnreadKind};
use podfate_data::{Pointer, ServerVersion, Value, map};

use crate::input::{Manifest, Source, manifests_in};

const POD_SECURITY: &str = "PodSecurityConfiguration";
/// Those that are off by default, and that nobody configures in vain.
const IMPLIED: [&str; 4] = ["EventRateLimit", "ImagePolicyWebhook", "PodNodeSelector", "PodTolerationRestriction"];

/// What of the file podfate cannot follow.
#[derive(Default)]
pub(super) struct Unfollowed(Vec<Doubt>);

struct Doubt {
    /// The first minor version on which it matters.
    since: u8,
    why: String,
}

impl Unfollowed {
    pub(super) fn on(&self, release: &ServerVersion) -> Option<UnreadKind> {
        let reasons: Vec<_> = self.0.iter().filter(|it| release.since(it.since)).map(|it| it.why.as_str()).collect();
        let unread = UnreadKind { kind: ADMISSION_CONFIGURATION, why: reasons.join(" "), except: Vec::new() };
        (!reasons.is_empty()).then_some(unread)
    }
}

/// Puts an `AdmissionConfiguration`, or Pod Security's configuration by itself, into `flags`.
pub(super) fn read(path: &Path, flags: &mut Flags) -> anyhow::Result<Unfollowed> {
    let file = only_object(path)?;
    if file.object["kind"] == POD_SECURITY {
        flags.pod_security = Some(pod_security(&file, Pointer::default())?);
        return Ok(Unfollowed::default());
    }
    let at = |path: &Pointer| file.origin.excerpt(path, "");
    let is_list = file.object["plugins"].is_null() || file.object["plugins"].as_list().is_some();
    if file.object["kind"] != "AdmissionConfiguration" || !is_list {
        return Err(at(&"/kind".into()).error("this is no AdmissionConfiguration with a list of plugins").into());
    }
    let (mut seen, mut doubts) = (HashSet::new(), Vec::new());
    for (index, plugin) in file.object["plugins"].items().iter().enumerate() {
        let (name, place) = (plugin["name"].str(), Pointer::new("/plugins").index(index));
        let is_unknown = |key: &&str| !["name", "path", "configuration"].contains(key);
        if let Some(key) = plugin.entries().iter().map(|(key, _)| key.as_str()).find(is_unknown) {
            return Err(at(&place.key(key)).error(format!("a plugin has no field {key}")).into());
        }
        let is_inline = plugin.has("configuration");
        if !seen.insert(name) || !is_inline && plugin["path"].is_empty() {
            continue;
        }
        let named = path.parent().unwrap_or(Path::new("")).join(plugin["path"].str());
        let context = || format!("{} names it", at(&place.clone().key("path")));
        let part = || if is_inline { Ok(plugin["configuration"].clone()) } else { first_document(&named) };
        match name {
            "PodSecurity" if is_inline => flags.pod_security = Some(pod_security(&file, place.key("configuration"))?),
            "PodSecurity" => {
                flags.pod_security =
                    Some(pod_security(&only_object(&named).with_context(context)?, Pointer::default())?)
            }
            "ResourceQuota" | "PodNodeSelector" | "PodTolerationRestriction" => {
                settle(name, &part().with_context(context)?, &mut flags.plugin_settings)
                    .map_err(|why| at(&place).error(format!("in the configuration of {name}, {why}")))?
            }
            _ if !is_built_in(name) => {
                doubts.push(Doubt { since: 0, why: format!("It configures {name}, which podfate does not know.") })
            }
            _ if name.contains("ingAdmission") => doubts.extend(on_disk(name, part().ok(), named)),
            _ => {}
        }
        if IMPLIED.contains(&name) && !flags.disable_plugins.iter().any(|off| off == name) {
            flags.enable_plugins.push(name.into());
        }
    }
    if flags.pod_security.is_none() {
        let stock = map! { "apiVersion" => "pod-security.admission.config.k8s.io/v1", "kind" => POD_SECURITY };
        flags.pod_security = Configuration::new(&stock).ok();
    }
    Ok(Unfollowed(doubts))
}

/// Takes a plugin's fields. The error is one with which kube-apiserver would not start.
fn settle(plugin: &str, part: &Value, settings: &mut PluginSettings) -> Result<(), String> {
    let is_map = |value: &Value| value.as_map().is_some();
    let maps = |field: &str| {
        let is_sound = part[field].is_null() || part[field].as_list().is_some_and(|items| items.iter().all(is_map));
        is_sound.then(|| part[field].clone()).ok_or_else(|| format!("{field} must be a list of maps"))
    };
    match plugin {
        "ResourceQuota" => settings.limited_resources = maps("limitedResources")?,
        "PodNodeSelector" => {
            let selectors = &part["podNodeSelectorPluginConfig"];
            let are_texts = selectors.entries().iter().all(|(_, text)| text.is_null() || text.as_str().is_some());
            if !are_texts || !selectors.is_null() && !is_map(selectors) {
                return Err("podNodeSelectorPluginConfig must be a map of strings".into());
            }
            settings.node_selectors = selectors.clone();
        }
        _ => (settings.default_tolerations, settings.allowed_tolerations) = (maps("default")?, maps("whitelist")?),
    }
    Ok(())
}

/// From 1.36, the plugins that run webhooks and policies may load some from the control plane's disk
/// (k8s.io/apiserver/pkg/admission/plugin/manifest). The rest of their configuration decides no answer.
fn on_disk(plugin: &str, part: Option<Value>, path: PathBuf) -> Option<Doubt> {
    let Some(part) = part else {
        return Some(Doubt { since: 36, why: format!("{} may give {plugin} manifests of its own.", path.display()) });
    };
    let folder = part["staticManifestsDir"].as_str().filter(|folder| !folder.is_empty())?;
    Some(Doubt { since: 0, why: format!("{plugin} loads the manifests in {folder}: put a copy in --cluster.") })
}

fn first_document(path: &Path) -> anyhow::Result<Value> {
    let documents = Arc::new(Source::read(path)?).documents()?;
    Ok(documents.into_iter().map(|document| document.value).find(|value| !value.is_null()).unwrap_or_default())
}

fn only_object(path: &Path) -> anyhow::Result<Manifest> {
    let mut manifests = manifests_in(&Arc::new(Source::read(path)?))?;
    let only = manifests.pop().filter(|_| manifests.is_empty());
    only.with_context(|| format!("{} must hold one object, with an apiVersion and a kind", path.display()))
}

fn pod_security(file: &Manifest, place: Pointer) -> anyhow::Result<Configuration> {
    Configuration::new(place.find(&file.object).unwrap_or(Value::null()))
        .map_err(|(path, why)| file.origin.excerpt(&place.clone().join(&path), "").error(why).into())
}
