//! `podfate apparmor attach`.

use std::path::PathBuf;

use anyhow::bail;
use podfate_data::pod::{self, APPARMOR_PREFIX, Container};
use podfate_data::{Gvk, Pointer, Value, Version, map};
use podfate_engine::apparmor::loophole;

use super::Naming;
use crate::config::Config;
use crate::exit::Exit;
use crate::input::{Edited, Inputs, Manifest, Source, edit_files};
use crate::output::remark;
use crate::save::save_all;

/// The first version with `securityContext.appArmorProfile`.
const FIELD_SINCE: Version = Version(30);

#[derive(clap::Args)]
pub struct Args {
    /// Manifests: files, folders, or - for standard input
    #[arg(value_name = "FILE|DIR|-", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    naming: Naming,
    /// Only in the workloads of this name (repeatable) [default: in all]
    #[arg(long = "workload", value_name = "NAME")]
    workloads: Vec<String>,
    /// Only on the containers of this name (repeatable) [default: on all, init containers too]
    #[arg(short, long = "container", value_name = "NAME")]
    containers: Vec<String>,
    /// Leave a container that names a profile of its own as it is
    #[arg(long)]
    keep_own: bool,
    /// The cluster's version; before 1.30 the profile is set by annotation [default: podfate.toml's, else 1.34]
    #[arg(long, visible_alias = "kubernetes-version", value_name = "VERSION")]
    kube_version: Option<Version>,
    /// Print the objects in this file first, which deliver the profile, if any one container ends up with it
    #[arg(long, value_name = "FILE", conflicts_with = "write")]
    deliver: Option<PathBuf>,
    /// Change the files, instead of printing them
    #[arg(short, long)]
    write: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    let (name, inputs) = (args.naming.required()?, Inputs::read_some(&args.paths)?);
    let version = match args.kube_version {
        Some(version) => version,
        None => Config::find(&args.paths)?.kube_version.map_or(Version::DEFAULT, |version| version.0),
    };
    check_choices(args, &inputs.manifests)?;
    let attacher = Attacher { args, name: &name, as_field: version >= FIELD_SINCE };
    let changed: Vec<Value> = inputs.manifests.iter().map(|manifest| attacher.attach(&manifest.object)).collect();
    let files = edit_files(&inputs.manifests.iter().zip(&changed).collect::<Vec<_>>())?;
    if args.write {
        return save_all(&files).map(|()| Exit::Fine);
    }
    let is_wanted = changed.iter().any(|object| names_profile(object, &name));
    let delivery = args.deliver.as_deref().map(Source::read).transpose()?.filter(|_| is_wanted);
    if let (None, [only]) = (&delivery, &files[..]) {
        return super::print(&only.text).map(|()| Exit::Fine);
    }
    let texts = delivery.map(|source| source.text).into_iter().chain(files.iter().map(Edited::to_yaml));
    let join = |stream: String, text| format!("{stream}{}---\n{text}", if stream.ends_with('\n') { "" } else { "\n" });
    super::print(&texts.reduce(join).unwrap_or_default()).map(|()| Exit::Fine)
}

fn template_path(object: &Value) -> Option<Pointer> {
    pod::template_path(&Gvk::of(object)).map(Pointer::new)
}

fn template(object: &Value) -> &Value {
    template_path(object).and_then(|path| path.find(object)).unwrap_or(Value::null())
}

impl Args {
    /// The containers of `object` that are to get the profile. Windows has no AppArmor.
    fn chosen<'a>(&'a self, object: &'a Value) -> impl Iterator<Item = Container<'a>> {
        let among = |names: &[String], name: &str| names.is_empty() || names.iter().any(|other| other == name);
        let spec = &template(object)["spec"];
        let is_chosen = among(&self.workloads, object.name()) && spec["os"]["name"] != "windows";
        pod::containers(spec).filter(move |container| is_chosen && among(&self.containers, container.name()))
    }
}

/// A misspelt name must not leave a container unprotected in silence.
fn check_choices(args: &Args, manifests: &[Manifest]) -> anyhow::Result<()> {
    let objects = manifests.iter().map(|manifest| &manifest.object);
    let chosen: Vec<_> =
        objects.flat_map(|object| args.chosen(object).map(|one| (object.name(), one.name()))).collect();
    if let Some(name) = args.containers.iter().find(|name| !chosen.iter().any(|(_, container)| container == name)) {
        bail!("no chosen workload has a container {name}");
    }
    if let Some(name) = args.workloads.iter().find(|name| !chosen.iter().any(|(workload, _)| workload == name)) {
        bail!("there is no workload {name} with a chosen container");
    }
    if chosen.is_empty() {
        bail!("there is no pod or built-in workload among the inputs");
    }
    Ok(())
}

struct Attacher<'a> {
    args: &'a Args,
    name: &'a str,
    as_field: bool,
}

impl Attacher<'_> {
    fn attach(&self, object: &Value) -> Value {
        let mut changed = object.clone();
        let Some(pod) = template_path(object).and_then(|path| path.find_mut(&mut changed)) else {
            if let Some(path) = podfate_addons::unfollowed(object).map(|gap| gap.place.path) {
                let (kind, name, path) = (object["kind"].str(), object.name(), path.to_field_path());
                remark(&format!("warning: {kind} {name} is no built-in workload, so its {path} stay as they are"));
            }
            return changed;
        };
        for container in self.args.chosen(object) {
            let own =
                own_profile(template(object), &container).filter(|own| *own != format!("localhost/{}", self.name));
            let loophole = loophole(&container, self.name).filter(|_| own.is_none() || !self.args.keep_own);
            let outcome = match own {
                Some(own) if self.args.keep_own => format!("keeps its own {own}"),
                _ => {
                    self.set(pod, &container);
                    format!(
                        "localhost/{}{}",
                        self.name,
                        own.map(|own| format!(", instead of {own}")).unwrap_or_default()
                    )
                }
            };
            remark(&format!("{} {}, container {}: {outcome}", object["kind"].str(), object.name(), container.name()));
            if let Some(warning) = loophole {
                remark(&format!("warning[{}]: {}", warning.id.name(), warning.message));
            }
        }
        changed
    }

    /// Sets the field or the annotation, and removes the other, since the server refuses a pod in which they differ.
    fn set(&self, pod: &mut Value, container: &Container) {
        let key = format!("{APPARMOR_PREFIX}{}", container.name());
        let Some(fields) = container.pointer().find_mut(pod) else { return };
        if self.as_field {
            let profile = map! { "type" => "Localhost", "localhostProfile" => self.name };
            fields.entry("securityContext").set("appArmorProfile", profile);
            if let Some(metadata) = pod.get_mut("metadata") {
                remove_nested(metadata, "annotations", &key);
            }
        } else {
            remove_nested(fields, "securityContext", "appArmorProfile");
            pod.entry("metadata").entry("annotations").set(&key, format!("localhost/{}", self.name));
        }
    }
}

/// Removes `key` from the map at `field`, and the map too if that empties it.
fn remove_nested(holder: &mut Value, field: &str, key: &str) {
    if holder.get_mut(field).and_then(|map| map.remove(key)).is_some() && holder[field].is_empty() {
        holder.remove(field);
    }
}

/// A profile as an annotation spells it.
fn spelled(field: &Value) -> Option<String> {
    match field["type"].as_str()? {
        "Localhost" => Some(format!("localhost/{}", field["localhostProfile"].str())),
        "RuntimeDefault" => Some("runtime/default".into()),
        other => Some(other.to_lowercase()),
    }
}

fn own_profile(pod: &Value, container: &Container) -> Option<String> {
    let annotation = pod.annotations()[&*format!("{APPARMOR_PREFIX}{}", container.name())].as_str();
    spelled(&container.fields["securityContext"]["appArmorProfile"]).or(annotation.map(str::to_owned))
}

/// Whether any container of `object` runs under the profile `name`.
pub(super) fn names_profile(object: &Value, name: &str) -> bool {
    let (pod, wanted) = (template(object), Some(format!("localhost/{name}")));
    let of_pod = spelled(&pod["spec"]["securityContext"]["appArmorProfile"]);
    pod::containers(&pod["spec"]).any(|container| own_profile(pod, &container).or(of_pod.clone()) == wanted)
}
