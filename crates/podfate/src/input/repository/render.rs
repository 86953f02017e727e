//! From what is to be installed to its manifests.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use podfate_data::{Gvk, Value};
use podfate_finding::{Finding, Id};

use super::files::Files;
use super::holdings::Query;
use super::project::Claim;
use super::{Flags, Target, helm, kustomize};
use crate::input::trace::Layer;
use crate::input::{InputError, Installer, Manifest, Origin, Release, Source, is_encrypted, manifests_in};

/// Something that is installed, and could not be rendered from the repository.
#[derive(Clone)]
pub(super) struct Gap {
    pub message: String,
    /// How to settle it, without a full stop.
    pub help: String,
    /// What is missing, and where it is asked for.
    pub about: Option<(String, Layer)>,
    /// Whether objects are missing for it.
    pub leaves_out: bool,
    /// It counts only if another input holds what this finds.
    pub only_beside: Option<Box<Query>>,
}

impl Gap {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Gap {
        Gap { message: message.into(), help: help.into(), about: None, leaves_out: true, only_beside: None }
    }

    pub fn remote_values(url: &str) -> Gap {
        Gap::new(format!("the values {url} are not in this repository"), "Keep a copy of them in the repository")
    }

    #[must_use]
    pub fn about(self, name: &str, place: &Layer) -> Gap {
        Gap { about: Some((name.into(), place.clone())), ..self }
    }

    /// `kind` is that of the subject, by which it is waived.
    pub fn to_finding(&self, kind: &str) -> Finding {
        Finding::gap(Id::PodTemplateUnknown, &self.message)
            .help(format!("{}. Or pass --assume-pass {kind}.", self.help))
            .waived_by(kind, format!("what a {kind} installs runs"))
    }
}

/// One source of a release.
#[derive(Clone, Debug)]
pub(super) enum Part {
    Chart(Box<helm::Job>),
    Overlay(Box<kustomize::Job>),
    Files(Vec<PathBuf>),
}

/// A release before it is rendered.
#[derive(Clone, Debug)]
pub(super) struct Install {
    /// With no name, it has that of its chart.
    pub release: Release,
    pub parts: Vec<Part>,
    /// The metadata with which the installer creates the release's namespace, if it does.
    pub new_namespace: Option<Value>,
    /// Labels and annotations for every object.
    pub common_metadata: Value,
    /// Where it goes, as [`super::destination`] names clusters.
    pub cluster: String,
    pub claim: Option<Claim>,
}

impl Install {
    pub fn new(installer: Installer, name: &str, namespace: &str, parts: Vec<Part>) -> Install {
        let release = Release::new(installer, name, namespace);
        Install {
            release,
            parts,
            new_namespace: None,
            common_metadata: Value::Null,
            cluster: String::new(),
            claim: None,
        }
    }
}

/// What came of a release.
#[derive(Default)]
pub(super) struct Rendered {
    pub manifests: Vec<Manifest>,
    /// The manifests that SOPS has encrypted, as they are written.
    pub encrypted: Vec<Manifest>,
    pub gaps: Vec<Gap>,
    /// The files and charts that it is made from, which are not judged on their own.
    pub used: Vec<PathBuf>,
    pub chart_bytes: usize,
    pub chart_name: String,
    pub looked_up: Vec<Value>,
    /// It counts only if the release turns out to be installed as it was rendered.
    pub failure: Option<anyhow::Error>,
}

/// Renders each distinct release once.
pub(super) struct Renderer<'a> {
    pub flags: &'a Flags,
    pub target: &'a Target,
    pub files: Files,
    done: Mutex<HashMap<String, Arc<Rendered>>>,
}

impl<'a> Renderer<'a> {
    pub fn new(flags: &'a Flags, target: &'a Target, files: Files) -> Renderer<'a> {
        Renderer { flags, target, files, done: Mutex::default() }
    }

    /// Equal installs give the same `Arc`.
    pub fn render(&self, install: &Install) -> Arc<Rendered> {
        let (key, done) = (format!("{install:?}"), || self.done.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(rendered) = done().get(&key) {
            return Arc::clone(rendered);
        }
        let mut rendered = Rendered::default();
        for part in &install.parts {
            let result = match part {
                Part::Chart(job) => self.helm(job, &mut rendered),
                Part::Overlay(job) => self.kustomize(job, &mut rendered),
                Part::Files(paths) => self.read(paths, &mut rendered),
            };
            rendered.failure = rendered.failure.or(result.err());
        }
        finish(install, &self.target.namespace, &mut rendered);
        Arc::clone(done().entry(key).or_insert(Arc::new(rendered)))
    }

    /// Argo CD passes over a file that does not look like manifests.
    fn read(&self, paths: &[PathBuf], into: &mut Rendered) -> anyhow::Result<()> {
        into.used.extend(paths.iter().cloned());
        for path in paths {
            let source = self.files.read(path)?;
            if !source.text.contains("+argocd:skip-file-rendering") {
                match manifests_in(&source) {
                    Ok(manifests) => into.manifests.extend(manifests),
                    Err(error) if crate::input::recognise::is_meant_as_manifests(&source.text) => Err(error)?,
                    Err(_) => {}
                }
            }
        }
        Ok(())
    }
}

/// Does to each object what its installer does before it sends it.
fn finish(install: &Install, default_namespace: &str, rendered: &mut Rendered) {
    let mut release = Release {
        chart_bytes: rendered.chart_bytes,
        looked_up: rendered.looked_up.clone(),
        creates_namespace: install.new_namespace.is_some(),
        ..install.release.clone()
    };
    if release.name.is_empty() {
        release.name.clone_from(&rendered.chart_name);
    }
    let release = Arc::new(release);
    for manifest in &mut rendered.manifests {
        manifest.release = Some(Arc::clone(&release));
        if release.installer == Installer::Flux && is_encrypted(&manifest.object) {
            rendered.encrypted.push(manifest.clone());
            stand_in_for_decrypted(&mut manifest.object);
        }
        let object = &mut manifest.object;
        let is_namespaced = podfate_schema::built_in(&Gvk::of(object).group_kind()).is_none_or(|own| own.namespaced);
        let is_elsewhere = !release.namespace.is_empty() && release.namespace != default_namespace;
        if is_elsewhere && is_namespaced && object.namespace().is_empty() {
            object.entry("metadata").set("namespace", release.namespace.as_str());
        }
        for field in ["labels", "annotations"] {
            for (key, value) in install.common_metadata[field].entries() {
                object.entry("metadata").entry(field).set(key, value);
            }
        }
    }
}

/// Flux decrypts a Secret, whose keys are all that matters here. `{}` is valid whatever its type.
fn stand_in_for_decrypted(object: &mut Value) {
    object.remove("sops");
    for (field, stand_in) in [("data", "e30="), ("stringData", "{}")] {
        let values = object.get_mut(field).into_iter().flat_map(|data| data.make_map().iter_mut());
        values.filter(|(_, value)| value.str().starts_with("ENC[")).for_each(|(_, value)| *value = stand_in.into());
    }
}

/// A manifest for an object that no file holds, in a release of its own.
pub(super) fn made_up(name: &str, object: &Value) -> Result<Option<Manifest>, InputError> {
    let release = Release::new(Installer::Kubectl, name, "");
    let documents = Origin::documents_in(&Arc::new(Source::new(name, podfate_yaml::write(object))))?;
    let release = Some(Arc::new(release));
    Ok(documents.into_iter().next().map(|(object, origin)| Manifest { object, origin, release }))
}
