//! Which file of a kustomization set a field, and which to edit.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use podfate_data::{Edit, EditOp, Gvk, Pointer, Selector, Value, diff, map};

use super::{Drafts, Layer, counterpart, is_same, is_scalar, pointer_of, reach, remove, tokens_of};
use crate::input::Excerpt;
use crate::input::repository::Tree;

/// A strategic merge patch or a JSON patch.
#[derive(Clone)]
pub(in crate::input) struct Patch {
    pub layer: Layer,
    /// What selects its objects; null if the patch names one itself.
    pub target: Value,
    /// The resource files that it can reach.
    pub scope: Range<usize>,
    /// Whether the rendered folder's own kustomization lists it.
    pub is_own: bool,
}

impl Patch {
    /// `written` is the object before any prefix or suffix.
    pub fn selects(&self, object: &Value, written: &Value) -> bool {
        let (target, own) = (&self.target, &self.layer.value);
        if target.is_null() {
            let name = own.name();
            return own["kind"] == object["kind"] && name.contains(written.name()) && object.name().contains(name);
        }
        let matches = |field: &str, texts: &[&str]| {
            let regex = || podfate_re2::compile(&format!("^(?:{})$", target[field].str()));
            target[field].is_empty() || regex().is_ok_and(|regex| texts.iter().any(|text| regex.is_match(text)))
        };
        let selects = |field: &str, map: &Value| {
            target[field].is_empty() || target[field].str().parse::<Selector>().is_ok_and(|own| own.matches(map))
        };
        matches("kind", &[object["kind"].str()])
            && matches("group", &[Gvk::of(object).group.as_str()])
            && matches("name", &[object.name(), written.name()])
            && matches("namespace", &[object.namespace(), written.namespace()])
            && selects("labelSelector", object.labels())
            && selects("annotationSelector", object.annotations())
    }

    /// Where it writes what `object` has at `path`.
    pub fn setting(&self, object: &Value, path: &Pointer) -> Option<Pointer> {
        let own = &self.layer.value;
        let Some(operations) = own.as_list() else {
            // These say which object is meant.
            return written_in(object, path, own).filter(|_| !matches!(path.as_str(), "/metadata/name" | "/kind"));
        };
        let tokens = tokens_of(path);
        operations.iter().enumerate().rev().find_map(|(index, operation)| {
            let steps = tokens_of(&operation["path"].str().into());
            let (start, rest) = tokens.split_at_checked(steps.len())?;
            let is_on_the_way = steps.iter().zip(start).all(|(step, token)| step == token || step == "-");
            let writes = operation["op"] == "add" || operation["op"] == "replace";
            let rendered = pointer_of(start).find(object).filter(|_| is_on_the_way && writes)?;
            let value = &operation["value"];
            let is_that_item = !value.has("name") || value["name"] == rendered["name"];
            let within = written_in(rendered, &pointer_of(rest), value).filter(|_| is_that_item)?;
            Some(Pointer::default().index(index).key("value").join(&within))
        })
    }
}

/// Where `written` has what `rendered` has at `path`.
fn written_in(rendered: &Value, path: &Pointer, written: &Value) -> Option<Pointer> {
    let (place, is_whole) = counterpart(rendered, path, written);
    let (own, theirs) = (place.find(written)?, path.find(rendered)?);
    (is_whole && (!is_scalar(theirs) || is_same(own, theirs))).then_some(place)
}

/// An object that kustomize built.
pub(in crate::input) struct Kustomized {
    pub tree: Arc<Tree>,
    /// The resource file, or the kustomization whose generator made it.
    pub file: PathBuf,
}

impl Kustomized {
    /// The object as its resource file has it.
    fn base(&self, object: &Value) -> Option<&Layer> {
        let is_it = |layer: &&Layer| {
            let name = layer.value.name();
            layer.value["kind"] == object["kind"] && (object.name().contains(name) || name.contains("${"))
        };
        let likeness = |layer: &&Layer| {
            let own = &layer.value;
            (own.name() == object.name(), own.name().len(), own.namespace() == object.namespace())
        };
        let objects = self.tree.objects_in(&self.file);
        let only = || objects.first().filter(|_| objects.len() == 1);
        objects.iter().filter(is_it).max_by_key(likeness).or_else(only)
    }

    /// The patches of `object`, from the last that is applied.
    fn patches<'a>(&'a self, object: &'a Value, base: &'a Layer) -> impl Iterator<Item = &'a Patch> {
        let patches = self.tree.patches.iter().rev();
        patches.filter(move |patch| self.tree.holds(&patch.scope, &self.file) && patch.selects(object, &base.value))
    }

    pub fn excerpt(&self, object: &Value, path: &Pointer, label: &str) -> Option<Excerpt> {
        let Some(base) = self.base(object) else { return self.in_generator(object, path, label) };
        // A missing field belongs with its nearest ancestor.
        let tokens = tokens_of(path);
        let mut ancestors = (0..=tokens.len()).rev().map(|length| pointer_of(&tokens[..length]));
        let present = ancestors.find(|ancestor| ancestor.find(object).is_some())?;
        let in_base = written_in(object, &present, &base.value);
        // A patch names a pod or container only to reach into it.
        let is_frame = present.tokens().next_back().is_none_or(|last| {
            matches!(&*last, "spec" | "template" | "metadata" | "containers" | "name") || last.parse::<usize>().is_ok()
        });
        if !is_frame || in_base.is_none() {
            let setting = |patch: &Patch| Some(patch.layer.excerpt(&patch.setting(object, &present)?, label));
            let setter = || self.in_setter(object, &present, base, label).filter(|_| in_base.is_none());
            if let Some(excerpt) = self.patches(object, base).find_map(setting).or_else(setter) {
                return Some(excerpt);
            }
        }
        // The whole rest of the path is kept for a base that is itself rendered, from a chart.
        let (place, _) = counterpart(object, path, &base.value);
        let rest = pointer_of(&tokens[place.tokens().count()..]);
        let is_list = place.find(&base.value).is_some_and(|value| value.as_list().is_some());
        Some(base.excerpt(&if is_list { place } else { place.join(&rest) }, label))
    }

    /// The field of a kustomization, such as `images`, that set what is at `path`.
    fn in_setter(&self, object: &Value, path: &Pointer, base: &Layer, label: &str) -> Option<Excerpt> {
        let written = counterpart(object, path, &base.value).0.find(&base.value)?;
        let setter = |layer: &Layer| {
            let entry = |list: &str, is_it: &dyn Fn(&str) -> bool| {
                layer.items(list).into_iter().find(|entry| is_it(entry.value["name"].str()))
            };
            let field = |names: &[&str]| names.iter().map(|name| layer.part(*name)).find(|part| !part.value.is_null());
            match path.as_str() {
                "/spec/replicas" => Some(entry("/replicas", &|name| name == base.value.name())?.part("/count")),
                "/metadata/namespace" => field(&["/namespace", "/targetNamespace"]),
                path if path.ends_with("/image") => {
                    entry("/images", &|name| !name.is_empty() && written.str().starts_with(name))
                }
                _ => None,
            }
        };
        let settings = self.tree.settings.iter().rev().filter(|(scope, _)| self.tree.holds(scope, &self.file));
        let found = settings.map(|(_, layer)| layer).find_map(setter)?;
        Some(found.excerpt(&Pointer::default(), label))
    }

    /// The generator's entry, or the file that it takes a key from.
    fn in_generator(&self, object: &Value, path: &Pointer, label: &str) -> Option<Excerpt> {
        let kustomization = self.tree.kustomization_at(&self.file)?;
        let list = if object["kind"] == "Secret" { "/secretGenerator" } else { "/configMapGenerator" };
        let entries = kustomization.items(list).into_iter();
        let entries = entries.filter(|entry| object.name().contains(entry.value["name"].str()));
        let entry = entries.max_by_key(|entry| entry.value["name"].str().len())?;
        let in_file = || {
            let key = path.as_str().strip_prefix("/data/")?;
            let file = entry.value["files"].strs().find_map(|file| match file.split_once('=') {
                Some((own, file)) => (own == key).then_some(file),
                None => (file.rsplit('/').next() == Some(key)).then_some(file),
            })?;
            let source = self.tree.files.read(&self.file.with_file_name(file)).ok()?;
            Some(Excerpt::new(&source, 0..source.text.len(), label))
        };
        Some(in_file().unwrap_or_else(|| entry.excerpt(&Pointer::default(), label)))
    }

    /// Edits only what is the rendered folder's own, since other overlays may use its bases.
    pub fn amend(&self, object: &Value, wanted: &Value, drafts: &mut Drafts) -> Option<()> {
        let base = self.base(object)?;
        let mut operations = Vec::new();
        let mut edits = diff(object, wanted);
        let moves_items = |edit: &Edit| edit.op != EditOp::Replace && is_item(&edit.path);
        // Once an item moves, the later paths hold only in a patch that makes all of the edits in turn.
        let moves = edits.iter().any(moves_items);
        let is_own = self.tree.is_own(&self.file);
        if moves && is_own {
            let lists = edits.iter().filter(|edit| moves_items(edit)).map(|edit| parent_of(&edit.path));
            let lists: Vec<_> = lists.collect();
            edits.retain(|edit| !lists.iter().any(|list| edit.path.is_within(list)));
            for path in lists {
                let new = path.find(wanted)?.clone();
                edits.push(Edit { op: EditOp::Replace, path, old: Value::Null, new });
            }
        }
        for edit in &edits {
            let in_patch = self.patches(object, base).find_map(|own| Some((own, own.setting(object, &edit.path)?)));
            let (in_base, is_in_base) = counterpart(object, &edit.path, &base.value);
            match in_patch {
                Some((patch, place))
                    if patch.is_own && patch.layer.is_editable() && !moves && patch.layer.value.as_map().is_some() =>
                {
                    patch.layer.change(drafts, |value| match edit.op {
                        // A null takes the base's field out too.
                        EditOp::Remove if !is_in_base => remove(value, &place),
                        _ => put(value, &place, &edit.new),
                    })?;
                }
                None if is_own => {
                    let rest = pointer_of(&tokens_of(&edit.path)[in_base.tokens().count()..]);
                    let place = in_base.join(&rest);
                    base.change(drafts, |value| match edit.op {
                        EditOp::Remove => remove(value, &place),
                        _ => put(value, &place, &edit.new),
                    })?;
                }
                _ => operations.push(operation(edit)),
            }
        }
        if operations.is_empty() {
            return Some(());
        }
        let patch = map! {
            "target" => map! { "kind" => &object["kind"], "name" => base.value.name() },
            "patch" => podfate_yaml::write(&operations.into_iter().collect()).as_str(),
        };
        self.tree.own_settings()?.change(drafts, |kustomization| {
            if !kustomization["patches"].items().contains(&patch) {
                kustomization.entry("patches").push(patch);
            }
            Some(())
        })
    }
}

fn is_item(path: &Pointer) -> bool {
    path.tokens().next_back().is_some_and(|last| last.parse::<usize>().is_ok())
}

fn parent_of(path: &Pointer) -> Pointer {
    path.as_str().rsplit_once('/').map(|(parent, _)| parent.into()).unwrap_or_default()
}

fn put(value: &mut Value, path: &Pointer, new: &Value) -> Option<()> {
    *reach(value, path)? = new.clone();
    Some(())
}

fn operation(edit: &Edit) -> Value {
    let mut operation = map! { "op" => edit.op.name(), "path" => edit.path.as_str() };
    if edit.op != EditOp::Remove {
        operation.set("value", &edit.new);
    }
    operation
}
