//! A kustomization with all that it refers to, read before kustomize is run so that nothing remote reaches it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, ensure};
use podfate_data::{Gvk, Pointer, Value, map};
use walkdir::WalkDir;

use super::files::{Files, between, real, shown, tidy};
use super::render::Gap;
use crate::input::manifests_in;
use crate::input::trace::{Layer, Patch};
use crate::output::shell_quoted;

/// `RecognizedKustomizationFileNames`, kustomize's api/konfig.
const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The fields below which a kustomization, or a built-in plugin's configuration, names files.
const FILE_FIELDS: [&str; 9] =
    ["configurations", "crds", "env", "envs", "files", "patchesstrategicmerge", "path", "paths", "targetfilepath"];
/// Bases that are used many times over could make a small repository take for ever.
const MOST_VISITS: usize = 20_000;

/// The kustomization file of `folder`.
pub(super) fn file_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// Whether a file of that name configures kustomize. Flux's object of the same kind is often so named too.
pub(super) fn is_for_kustomize(document: &Value) -> bool {
    matches!(Gvk::of(document).group.as_str(), "" | "kustomize.config.k8s.io")
}

/// One kustomization.
pub(super) struct Node {
    /// What kustomize is given in its place.
    pub content: Value,
    pub layer: Option<Layer>,
    /// Its `helmCharts`, each with the resource file that is to hold what it renders.
    pub charts: Vec<(Layer, PathBuf)>,
}

/// All that building one folder reads.
#[derive(Default)]
pub(in crate::input) struct Tree {
    pub files: Files,
    /// In the order in which they are applied.
    pub patches: Vec<Patch>,
    /// Each kustomization, and what Flux or Argo CD adds to the last, with the resource files that it reaches.
    pub settings: Vec<(Range<usize>, Layer)>,
    pub(super) folder: PathBuf,
    /// By the path of the file.
    pub(super) nodes: BTreeMap<PathBuf, Node>,
    /// The other files, by the paths under which they are named.
    pub(super) named: BTreeSet<PathBuf>,
    /// The files that Flux would list, if its source did not ignore them.
    ignored: Vec<PathBuf>,
    /// What was left out.
    pub(super) gaps: Vec<Gap>,
    /// Whether something that was left out could change the rest.
    pub(super) is_blocked: bool,
    /// The objects of each resource file, which are read only for a finding.
    pub(super) objects: HashMap<PathBuf, OnceLock<Vec<Layer>>>,
    /// The resource files, in order.
    resources: Vec<PathBuf>,
    own: BTreeSet<PathBuf>,
    open: Vec<PathBuf>,
    visits: usize,
}

impl Tree {
    /// `additions` are fields for the folder's kustomization, which `owner` asks for. A folder that has none gets one.
    pub(super) fn read(folder: &Path, additions: &Value, owner: Option<&Layer>, files: &Files) -> anyhow::Result<Tree> {
        let mut tree = Tree { files: files.clone(), folder: folder.to_owned(), ..Tree::default() };
        tree.visit(folder, 0, additions)?;
        let scope = 0..tree.resources.len();
        if let Some(owner) = owner {
            let patches = patches_of(owner, None, files).into_iter();
            tree.patches.extend(patches.map(|patch| Patch { scope: scope.clone(), ..patch }));
            tree.settings.push((scope, owner.clone()));
        }
        Ok(tree)
    }

    /// `start` is the first resource file that its patches reach: a component's reach those of its user.
    fn visit(&mut self, folder: &Path, start: usize, additions: &Value) -> anyhow::Result<()> {
        let name = shown(folder);
        ensure!(!self.open.iter().any(|open| open == folder), "{} is a base of itself", name.display());
        self.visits += 1;
        ensure!(self.visits <= MOST_VISITS, "{} has more than {MOST_VISITS} bases", shown(&self.folder).display());
        self.open.push(folder.to_owned());
        let file = file_in(folder);
        let is_base = self.open.len() > 1;
        file.iter().filter(|_| is_base).try_for_each(|file| self.files.require(file))?;
        self.ignored.extend(file.clone().filter(|file| self.files.is_ignored(file)));
        let file = file.filter(|file| !self.files.is_ignored(file));
        let layer =
            file.as_ref().map(|file| self.files.layers(file)).transpose()?.and_then(|all| all.into_iter().next());
        let mut content = match (&layer, &file) {
            (Some(layer), _) => layer.value.clone(),
            (None, Some(_)) => map! {},
            (None, None) => map! { "resources" => generated_resources(folder, &self.files, &mut self.ignored)? },
        };
        ensure!(content.as_map().is_some(), "the kustomization of {} is no map", name.display());
        add(&mut content, additions);
        let file = file.unwrap_or_else(|| folder.join(FILE_NAMES[0]));
        // A generator's objects come from this file.
        self.resources.push(file.clone());

        let (written, mut charts) = (content.clone(), Vec::new());
        let mut fields: Vec<_> = written.entries().iter().collect();
        fields.sort_by_key(|(key, _)| key.eq_ignore_ascii_case("components"));
        for (key, value) in fields {
            let place = |index| layer.as_ref().map(|layer| layer.part(Pointer::default().key(key).index(index)));
            // Go reads field names in any case.
            match key.to_lowercase().as_str() {
                field @ ("resources" | "bases" | "components" | "generators" | "transformers" | "validators") => {
                    let mut kept = Vec::new();
                    for (index, entry) in value.items().iter().enumerate() {
                        kept.extend(self.entry(folder, field, entry, place(index), start)?);
                    }
                    if value.as_list().is_some() {
                        content.set(key, kept);
                    }
                }
                "helmcharts" => {
                    content.remove(key);
                    let entries = (0..value.items().len()).filter_map(place).enumerate();
                    charts.extend(entries.map(|(index, own)| (own, folder.join(format!(".helm-chart-{index}.yaml")))));
                }
                "helmglobals" => _ = content.remove(key),
                field => self.name_files(folder, field, value, layer.as_ref()),
            }
        }
        for (_, path) in &charts {
            content.entry("resources").push(between(folder, path).as_str());
            self.resources.push(path.clone());
        }
        // kustomize refuses a kustomization that has nothing left.
        content.set_default("resources", Vec::<Value>::new());
        if let Some(layer) = &layer {
            let (scope, is_own) = (start..self.resources.len(), self.open.len() == 1);
            let patches = patches_of(layer, Some(folder), &self.files).into_iter();
            self.patches.extend(patches.map(|patch| Patch { scope: scope.clone(), is_own, ..patch }));
            self.settings.push((scope, layer.clone()));
        }
        self.nodes.insert(file, Node { content, layer, charts });
        self.open.pop();
        Ok(())
    }

    /// What kustomize is given for an item of the list `field`; nothing if it is left out.
    fn entry(
        &mut self,
        folder: &Path,
        field: &str,
        entry: &Value,
        place: Option<Layer>,
        start: usize,
    ) -> anyhow::Result<Option<Value>> {
        let (text, is_resource) = (entry.str(), matches!(field, "resources" | "bases"));
        let path = tidy(&folder.join(text));
        if is_remote(text) {
            self.is_blocked |= !is_resource && field != "generators";
            self.leave_out(format!("{text} is not in this repository"), text, place.as_ref());
            return Ok(None);
        }
        if path.is_dir() && !Path::new(text).is_absolute() {
            let base = real(&path);
            file_in(&base).with_context(|| {
                let place = place.map_or_else(|| shown(folder).display().to_string(), |own| own.place().to_string());
                format!("{place}: the folder {text} has no kustomization.yaml")
            })?;
            self.visit(&base, if field == "components" { start } else { self.resources.len() }, &Value::Null)?;
            return Ok(Some(between(folder, &base).as_str().into()));
        }
        if path.is_file() {
            self.named.insert(path.clone());
        }
        if is_resource {
            self.own.extend((self.open.len() == 1 && path.starts_with(folder)).then(|| path.clone()));
            self.objects.entry(path.clone()).or_default();
            self.resources.push(path);
            return Ok(Some(entry.clone()));
        }
        let inline = || place.as_ref().and_then(|place| place.embedded(text).ok());
        let plugins = if path.is_file() { self.files.layers(&path).ok() } else { inline() }.unwrap_or_default();
        for plugin in plugins.iter().filter(|plugin| plugin.value.has("kind")) {
            let kind = plugin.value["kind"].str();
            if plugin.value["apiVersion"] != "builtin" || kind == "HelmChartInflationGenerator" {
                self.is_blocked |= field == "transformers";
                self.leave_out(format!("podfate runs no plugin of kustomize, such as {kind}"), kind, place.as_ref());
                return Ok(None);
            }
            self.name_files(folder, "", &plugin.value, Some(plugin));
        }
        Ok(Some(entry.clone()))
    }

    /// Notes the files that `value`, the field `field`, names.
    fn name_files(&mut self, folder: &Path, field: &str, value: &Value, place: Option<&Layer>) {
        value.items().iter().for_each(|item| self.name_files(folder, field, item, place));
        for (key, inner) in value.entries() {
            self.name_files(folder, &key.to_lowercase(), inner, place);
        }
        let Some(text) = value.as_str().filter(|text| FILE_FIELDS.contains(&field) && !text.contains('\n')) else {
            return;
        };
        let is_keyed = field == "files" && !is_remote(text.split('=').next().unwrap_or_default());
        let text = text.split_once('=').filter(|_| is_keyed).map_or(text, |(_, path)| path);
        let path = tidy(&folder.join(text));
        if path.is_file() {
            self.named.insert(path);
        } else if is_remote(text) {
            self.is_blocked = true;
            self.leave_out(format!("{text} is not in this repository"), text, place);
        }
    }

    fn leave_out(&mut self, message: String, name: &str, place: Option<&Layer>) {
        let folder = shown(&self.folder).display().to_string();
        let gap = Gap::new(message, format!("Run `kustomize build {} | podfate check -`", shell_quoted(&folder)));
        self.gaps.push(match place {
            Some(place) => gap.about(name, place),
            None => gap,
        });
    }

    /// The folders and files that it reads.
    pub(super) fn used(&self) -> impl Iterator<Item = PathBuf> {
        self.nodes.keys().cloned().chain(self.named.iter().chain(&self.ignored).map(|path| real(path)))
    }

    pub fn holds(&self, scope: &Range<usize>, file: &Path) -> bool {
        self.resources.get(scope.clone()).is_some_and(|files| files.iter().any(|own| own == file))
    }

    /// Whether the folder's own kustomization lists `file`, or renders it from a chart.
    pub fn is_own(&self, file: &Path) -> bool {
        self.own.contains(file) || !self.named.contains(file) && file.parent() == Some(&self.folder)
    }

    /// The kustomization of the folder itself, or else what stands for it in Flux's object.
    pub fn own_settings(&self) -> Option<&Layer> {
        match file_in(&self.folder) {
            Some(file) => self.kustomization_at(&file),
            None => self.settings.last().map(|(_, layer)| layer),
        }
    }

    pub fn kustomization_at(&self, file: &Path) -> Option<&Layer> {
        self.nodes.get(file)?.layer.as_ref()
    }

    pub fn objects_in(&self, file: &Path) -> &[Layer] {
        let read = || {
            let manifests = self.files.read(file).ok().and_then(|source| manifests_in(&source).ok());
            manifests.iter().flatten().map(Layer::of).collect()
        };
        self.objects.get(file).map(|objects| objects.get_or_init(read).as_slice()).unwrap_or_default()
    }
}

/// Whether kustomize would download `entry` (`NewRepoSpecFromURL`, api/internal/git; `IsRemoteFile`, api/internal/loader).
fn is_remote(entry: &str) -> bool {
    let first = entry.split('/').next().unwrap_or_default().to_lowercase();
    let is_host = first.starts_with("github.com") || first.contains('@') && !first.ends_with(".yaml");
    // A patch or plugin that is written inline may mention any URL.
    !first.contains(['\n', ' ', '{']) && (first.ends_with(':') || first.starts_with("git::") || is_host)
}

/// As `kustomize edit` does: lists grow, an image replaces that of its name, and other fields are set.
fn add(kustomization: &mut Value, additions: &Value) {
    for (key, value) in additions.entries().iter().filter(|(_, value)| !value.is_empty()) {
        let own = kustomization.entry(key);
        if value.as_list().is_none() {
            super::values::merge(own, value);
            continue;
        }
        for item in value.items() {
            let is_replaced = |other: &Value| other == item || item.has("name") && other["name"] == item["name"];
            own.make_list().retain(|other| !is_replaced(other));
            own.push(item);
        }
    }
}

/// What Flux lists for a folder with no kustomization: its YAML files, and the folders below that have one. Hidden ones
/// count too, unless the source leaves them out (`generateKustomization`, kustomize/ of fluxcd/pkg).
fn generated_resources(folder: &Path, files: &Files, ignored: &mut Vec<PathBuf>) -> anyhow::Result<Vec<Value>> {
    let (mut resources, mut entries) = (Vec::new(), WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter());
    while let Some(entry) = entries.next() {
        let Ok(entry) = entry else { continue };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let is_yaml = path.extension().is_some_and(|end| end == "yaml" || end == "yml");
        let file = if is_folder { file_in(path) } else { is_yaml.then(|| path.to_owned()) };
        let is_listed = file.as_ref().is_some_and(|file| !files.is_ignored(file));
        ignored.extend(file.filter(|_| !is_listed));
        if is_listed {
            resources.push(format!("./{}", between(folder, path)).as_str().into());
        }
        if is_folder && (is_listed || entry.file_name() == ".git") {
            entries.skip_current_dir();
        }
    }
    // An artifact holds only files, so a folder with none is not there.
    let mut present = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let is_there = !resources.is_empty() || ignored.is_empty() || present.any(|entry| !files.is_ignored(entry.path()));
    ensure!(is_there, "Flux lacks {}, since its source ignores all of it", shown(folder).display());
    Ok(resources)
}

/// The patches that `holder` lists. Those in files count only with the `folder` that their paths start from.
pub(super) fn patches_of(holder: &Layer, folder: Option<&Path>, files: &Files) -> Vec<Patch> {
    let mut patches = Vec::new();
    for entry in
        ["/patchesStrategicMerge", "/patches", "/patchesJson6902"].into_iter().flat_map(|list| holder.items(list))
    {
        let path = entry.value.as_str().unwrap_or(entry.value["path"].str());
        let file = folder.map(|folder| folder.join(path)).filter(|file| file.is_file());
        let text = if entry.value.has("patch") { entry.part("/patch") } else { entry.clone() };
        let layers = file.map_or_else(|| text.embedded(text.value.str()).ok(), |file| files.layers(&file).ok());
        let target = &entry.value["target"];
        let patch = |layer| Patch { layer, target: target.clone(), scope: 0..0, is_own: false };
        patches.extend(layers.into_iter().flatten().map(patch));
    }
    patches
}
