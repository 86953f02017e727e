//! `kinds.txt`: which versions serve each kind, under which name, and with which deprecation.

use std::collections::{HashMap, HashSet};

use podfate_data::{GroupKind, Gvk, Value, Version};

use super::declarations::Declared;
use super::merged::Merged;
use super::source::{Source, short_name};

/// What the captured servers tell about all versions.
pub struct Catalog {
    /// The plural, and whether the kind is namespaced.
    names: HashMap<GroupKind, (String, bool)>,
    on_by_default: HashSet<(Gvk, Version)>,
}

impl Catalog {
    /// Gathers the captured sources' paths and resource lists.
    pub fn of(sources: &[Source]) -> Catalog {
        let mut catalog = Catalog { names: HashMap::new(), on_by_default: HashSet::new() };
        for source in sources {
            for (gvk, plural, namespaced) in collections(&source.openapi) {
                let entry = catalog.names.entry(gvk.group_kind()).or_insert((plural.into(), false));
                entry.1 |= namespaced;
            }
            for list in source.served.items() {
                let resources =
                    list["resources"].items().iter().filter(|resource| !resource["name"].str().contains('/'));
                let kinds = resources.map(|resource| Gvk::new(list["groupVersion"].str(), resource["kind"].str()));
                catalog.on_by_default.extend(kinds.map(|gvk| (gvk, source.version)));
            }
        }
        catalog
    }

    /// Adds the kinds that `source` can serve, and gives the long names of their structs.
    pub fn add(&self, table: &mut Merged, source: &Source) -> Vec<String> {
        let mut roots = Vec::new();
        let with_path: HashSet<Gvk> = collections(&source.openapi).map(|(gvk, ..)| gvk).collect();
        for (long, definition) in source.definitions().entries() {
            let [named] = definition["x-kubernetes-group-version-kind"].items() else { continue };
            let (gvk, name) = (gvk_of(named), short_name(long));
            let Some(declared) = source.declarations.structs.get(name) else {
                eprintln!("{}: {name} has no Go declaration and is left out", source.version);
                continue;
            };
            let expired = declared.removed.is_some_and(|removed| removed <= source.version.0);
            let served = if source.is_captured() { with_path.contains(&gvk) } else { !expired };
            if let Some(names) = self.names(&gvk, declared).filter(|_| served) {
                let state = if self.is_on(&gvk, source) { "on" } else { "off" };
                table.add(
                    &block(&gvk),
                    format!("{} {state} {names} type={name}{}", gvk.version, lifetime(declared)),
                    source.version,
                );
                roots.push(long.to_string());
            }
        }
        roots
    }

    /// Adds the kinds that went before the oldest version, whose declarations `oldest` still has.
    pub fn add_long_gone(&self, table: &mut Merged, oldest: &Source) {
        for (name, declared) in &oldest.declarations.structs {
            let Some((package, kind)) = name.rsplit_once('.') else { continue };
            let (Some(group), Some((_, version))) = (oldest.declarations.groups.get(package), package.split_once('.'))
            else {
                continue;
            };
            let gvk = Gvk { group: group.into(), version: version.into(), kind: kind.into() };
            let gone = declared.removed.is_some_and(|removed| removed <= oldest.version.0);
            if let Some(names) = self.names(&gvk, declared).filter(|_| gone) {
                table.add(&block(&gvk), format!("{version} gone {names}{}", lifetime(declared)), oldest.version);
            }
        }
    }

    /// `pods namespaced`. A kind that no captured server has is named by convention, if it has a client.
    fn names(&self, gvk: &Gvk, declared: &Declared) -> Option<String> {
        let marked = |marker: &str| declared.markers.iter().any(|present| present == marker);
        let conventional = || {
            (marked("genclient") && !marked("genclient:noVerbs"))
                .then(|| (plural(&gvk.kind), !marked("genclient:nonNamespaced")))
        };
        let (plural, namespaced) = self.names.get(&gvk.group_kind()).cloned().or_else(conventional)?;
        Some(format!("{plural} {}", if namespaced { "namespaced" } else { "cluster" }))
    }

    /// Whether an API is enabled by default in a version that was not captured: stable APIs are, and so are the beta
    /// APIs that a captured version enables.
    fn is_on(&self, gvk: &Gvk, source: &Source) -> bool {
        if source.is_captured() {
            return self.on_by_default.contains(&(gvk.clone(), source.version));
        }
        !gvk.version.contains('a') || self.on_by_default.iter().any(|(served, _)| served == gvk)
    }
}

/// The kind, plural and scope of each path at which objects are listed or created.
fn collections(openapi: &Value) -> impl Iterator<Item = (Gvk, &str, bool)> {
    openapi["paths"].entries().iter().filter(|(path, _)| !path.contains("{name}")).filter_map(|(path, item)| {
        let operation = item.get("post").or(item.get("get").filter(|get| get["x-kubernetes-action"] == "list"))?;
        let gvk = gvk_of(operation.get("x-kubernetes-group-version-kind")?);
        Some((gvk, path.rsplit('/').next()?, path.contains("{namespace}")))
    })
}

fn gvk_of(named: &Value) -> Gvk {
    Gvk { group: named["group"].text(), version: named["version"].text(), kind: named["kind"].text() }
}

fn block(gvk: &Gvk) -> String {
    gvk.group_kind().to_string()
}

fn plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if singular.ends_with('s') => singular + "es",
        None => singular + "s",
    }
}

fn lifetime(declared: &Declared) -> String {
    let words = [
        declared.deprecated.map(|minor| format!(" deprecated={minor}")),
        declared.removed.map(|minor| format!(" removed={minor}")),
        declared.replacement.as_ref().map(|successor| format!(" use={successor}")),
    ];
    words.into_iter().flatten().collect()
}
