//! Which kinds each version serves, and since when they are deprecated (`WarningMessage`,
//! k8s.io/apiserver/pkg/endpoints/deprecation/deprecation.go).

use std::cmp::Reverse;
use std::sync::LazyLock;

use podfate_data::{GroupKind, Gvk, Resource, ServerVersion, Text, Version};

use crate::spelling;
use crate::table::{Table, Versions, option, sorts_before};
use crate::types::StructRef;

/// Whether a release serves a kind.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Availability {
    /// An API server with default flags serves it.
    Served(Resource),
    /// It is served only if `--runtime-config` switches it on.
    OffByDefault(Resource),
    /// Older versions served it.
    Removed {
        /// The first version without it.
        since: Version,
        /// What this release serves in its place.
        replacement: Option<Gvk>,
    },
    /// Newer versions serve it.
    NotYet {
        /// The first version with it.
        since: Version,
    },
    /// Only Kubernetes itself serves the group, and no version has this kind in it.
    NoSuchKind {
        /// What was probably meant.
        suggestion: Option<Gvk>,
    },
    /// The group belongs to a custom resource or an aggregated server.
    NotBuiltIn,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    On,
    Off,
    /// Removed before the oldest version modelled.
    Gone,
}

/// One line of the table: a kind in one API version, over the releases that treat it alike.
struct Entry {
    kind: &'static str,
    group: &'static str,
    version: &'static str,
    releases: Versions,
    state: State,
    plural: &'static str,
    namespaced: bool,
    root: Option<StructRef>,
    /// The words of its line that say when it is deprecated and removed, and what replaces it.
    retirement: &'static str,
}

/// Sorted by kind.
static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let blocks = Table(include_str!("../data/kinds.txt")).starting_at("");
    blocks
        .flat_map(|block| block.lines().filter_map(move |(releases, line)| Entry::parse(block.name, releases, line)))
        .collect()
});

impl Entry {
    fn parse(name: &'static str, releases: Versions, line: &'static str) -> Option<Entry> {
        let (kind, group) = name.split_once('.').unwrap_or((name, ""));
        let mut words = line.splitn(5, ' ');
        let version = words.next()?;
        let state = match words.next()? {
            "on" => State::On,
            "off" => State::Off,
            _ => State::Gone,
        };
        let (plural, namespaced) = (words.next()?, words.next()? == "namespaced");
        let rest = words.next().unwrap_or_default();
        let typed = rest.strip_prefix("type=").map(|rest| rest.split_once(' ').unwrap_or((rest, "")));
        let (root, retirement) = typed.map_or((None, rest), |(root, rest)| (Some(StructRef::new(root)), rest));
        Some(Entry { kind, group, version, releases, state, plural, namespaced, root, retirement })
    }

    fn is_in(&self, version: Version) -> bool {
        self.state != State::Gone && self.releases.contains(version)
    }

    fn gvk(&self) -> Gvk {
        let [group, version, kind] = [self.group, self.version, self.kind].map(Text::new_static);
        Gvk { group, version, kind }
    }

    fn resource(&self) -> Resource {
        Resource { gvk: self.gvk(), plural: Text::new_static(self.plural), namespaced: self.namespaced }
    }

    fn minor(&self, name: &str) -> Option<Version> {
        option(self.retirement, name)?.parse().ok().map(Version)
    }

    fn successor(&self) -> Option<(&'static str, &'static str)> {
        option(self.retirement, "use")?.rsplit_once('/')
    }

    /// Orders what is on before what is off, then stable before beta before alpha, then newest first.
    fn preference(&self) -> impl Ord + use<> {
        (self.state, self.version.contains("alpha"), self.version.contains("beta"), Reverse(self.version))
    }
}

fn of_kind(kind: &str) -> impl Iterator<Item = &'static Entry> + Clone {
    let first = ENTRIES.partition_point(|entry| sorts_before(entry.kind, kind));
    ENTRIES[first..].iter().take_while(move |entry| entry.kind == kind)
}

fn of_gvk(gvk: &Gvk) -> impl Iterator<Item = &'static Entry> + Clone {
    of_kind(&gvk.kind).filter(|entry| entry.group == gvk.group && entry.version == gvk.version)
}

fn served(gvk: &Gvk, version: Version) -> Option<&'static Entry> {
    of_gvk(gvk).find(|entry| entry.is_in(version))
}

/// The struct that `version` decodes `gvk` into.
pub(crate) fn root(gvk: &Gvk, version: Version) -> Option<&'static StructRef> {
    served(gvk, version)?.root.as_ref()
}

/// Whether `release` serves `gvk`, and if not, what to write instead.
pub fn availability(gvk: &Gvk, release: &ServerVersion) -> Availability {
    if let Some(entry) = served(gvk, release.version) {
        let state = if entry.state == State::On { Availability::Served } else { Availability::OffByDefault };
        return state(entry.resource());
    }
    let releases = of_gvk(gvk).filter(|entry| entry.state != State::Gone).flat_map(|entry| entry.releases.iter());
    let last = releases.clone().filter(|version| *version < release.version).max();
    let long_gone = || of_gvk(gvk).find(|entry| entry.state == State::Gone)?.minor("removed");
    if let Some(since) = last.map(|last| Version(last.0 + 1)).or_else(long_gone) {
        return Availability::Removed { since, replacement: replacement(gvk, release) };
    }
    if let Some(since) = releases.min() {
        return Availability::NotYet { since };
    }
    if is_reserved(&gvk.group) {
        Availability::NoSuchKind { suggestion: suggestion(gvk, release) }
    } else {
        Availability::NotBuiltIn
    }
}

/// A custom resource's group must hold a dot, and cannot add to a built-in group.
fn is_reserved(group: &str) -> bool {
    !group.contains('.') || ENTRIES.iter().any(|entry| entry.group == group)
}

/// The best version of a kind that `release` serves, in `group` if there is one.
fn preferred(group: &str, kind: &str, release: &ServerVersion) -> Option<Gvk> {
    let candidates = of_kind(kind).filter(|entry| entry.is_in(release.version));
    candidates.min_by_key(|entry| (entry.group != group, entry.preference())).map(Entry::gvk)
}

/// The successor that upstream names may be gone too, so only its group and kind count.
fn replacement(gvk: &Gvk, release: &ServerVersion) -> Option<Gvk> {
    let named = of_gvk(gvk).find_map(Entry::successor).map(|(api_version, kind)| Gvk::new(api_version, kind));
    named.iter().chain([gvk]).find_map(|wanted| preferred(&wanted.group, &wanted.kind, release))
}

fn suggestion(gvk: &Gvk, release: &ServerVersion) -> Option<Gvk> {
    let kinds = ENTRIES.iter().filter(|entry| entry.is_in(release.version)).map(|entry| entry.kind);
    preferred(&gvk.group, spelling::nearest(&gvk.kind, kinds)?, release)
}

/// A built-in kind's plural and scope, with its best API version in any release.
pub fn built_in(kind: &GroupKind) -> Option<Resource> {
    of_kind(&kind.kind)
        .filter(|entry| entry.group == kind.group)
        .min_by_key(|entry| entry.preference())
        .map(Entry::resource)
}

/// Every kind that some modelled version can serve. A kind may come more than once.
pub fn served_resources() -> impl Iterator<Item = Resource> {
    ENTRIES.iter().filter(|entry| entry.state != State::Gone).map(Entry::resource)
}

/// The API versions in which `release` serves a kind by default, the preferred one first.
pub fn served_versions(kind: &GroupKind, release: &ServerVersion) -> Vec<Gvk> {
    let mut entries: Vec<_> = of_kind(&kind.kind)
        .filter(|entry| entry.group == kind.group && entry.state == State::On && entry.is_in(release.version))
        .collect();
    entries.sort_by_key(|entry| entry.preference());
    entries.into_iter().map(Entry::gvk).collect()
}

/// The warning that `release` sends with every answer about a deprecated kind.
pub fn deprecation_warning(gvk: &Gvk, release: &ServerVersion) -> Option<String> {
    let entry = served(gvk, release.version).filter(|entry| !entry.retirement.is_empty())?;
    let since = entry.minor("deprecated").filter(|since| *since <= release.version)?;
    let removal = entry.minor("removed").map(|removed| format!(", unavailable in v{removed}+")).unwrap_or_default();
    let advice = entry.successor().map(|(api_version, kind)| format!("; use {api_version} {kind}")).unwrap_or_default();
    Some(format!("{} {} is deprecated in v{since}+{removal}{advice}", gvk.api_version(), gvk.kind))
}
