//! The namespace labels that choose a level and a version for each mode.

use std::fmt;

use podfate_data::{Pointer, ServerVersion, Value};

/// What every label starts with.
pub(super) const PREFIX: &str = "pod-security.kubernetes.io/";

/// How much a pod may do, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Level {
    /// Anything.
    Privileged,
    /// Nothing that is known to reach the host.
    Baseline,
    /// Only what a hardened pod needs.
    Restricted,
}

/// A level as one version of Kubernetes defined it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Standard {
    /// The level.
    pub level: Level,
    /// The minor version whose rules hold; `None` is the server's own.
    pub pinned: Option<u32>,
}

/// What happens to a pod that breaks a standard.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mode {
    /// It is refused.
    Enforce,
    /// The audit log says so.
    Audit,
    /// The client gets a warning.
    Warn,
}

/// A label whose value cannot be read.
#[derive(PartialEq)]
pub(super) struct BadLabel<'a> {
    pub(super) key: &'static str,
    pub(super) value: &'a str,
    /// The server's words for what it must be.
    pub(super) rule: &'static str,
}

impl Level {
    /// Every level, the loosest first.
    pub const ALL: [Level; 3] = [Level::Privileged, Level::Baseline, Level::Restricted];

    /// The name in labels.
    pub fn name(self) -> &'static str {
        match self {
            Level::Privileged => "privileged",
            Level::Baseline => "baseline",
            Level::Restricted => "restricted",
        }
    }

    /// The level of this name.
    pub fn named(name: &str) -> Option<Level> {
        Level::ALL.into_iter().find(|level| level.name() == name)
    }
}

/// `restricted:latest`, `baseline:v1.30`.
impl fmt::Display for Standard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.pinned {
            Some(minor) => write!(formatter, "{}:v1.{minor}", self.level.name()),
            None => write!(formatter, "{}:latest", self.level.name()),
        }
    }
}

impl Mode {
    /// The label that sets the mode's level.
    pub fn label(self) -> &'static str {
        match self {
            Mode::Enforce => "pod-security.kubernetes.io/enforce",
            Mode::Audit => "pod-security.kubernetes.io/audit",
            Mode::Warn => "pod-security.kubernetes.io/warn",
        }
    }

    /// The label that pins the mode's version.
    pub fn version_label(self) -> &'static str {
        match self {
            Mode::Enforce => "pod-security.kubernetes.io/enforce-version",
            Mode::Audit => "pod-security.kubernetes.io/audit-version",
            Mode::Warn => "pod-security.kubernetes.io/warn-version",
        }
    }

    /// The standard to which `namespace` holds pods in this mode. A level that cannot be read enforces the most,
    /// and audits and warns of nothing.
    pub fn standard(self, namespace: &Value, release: &ServerVersion) -> Standard {
        let (labels, source) = (namespace.labels(), self.source(namespace, release));
        let unreadable = if self == Mode::Enforce { Level::Restricted } else { Level::Privileged };
        let level = labels.get(source.label()).map(|level| Level::named(level.str()).unwrap_or(unreadable));
        let follows = source != self && level > Some(Level::Privileged);
        let version = labels.get(self.version_label()).or(labels.get(source.version_label()).filter(|_| follows));
        Standard { level: level.unwrap_or(Level::Privileged), pinned: version.and_then(|version| minor(version.str())) }
    }

    /// The place of the label that gives this mode its level.
    pub(super) fn path(self, namespace: &Value, release: &ServerVersion) -> Pointer {
        Pointer::new("/metadata/labels").key(self.source(namespace, release).label())
    }

    /// From 1.26, a namespace that says nothing of warnings warns of what it enforces.
    fn source(self, namespace: &Value, release: &ServerVersion) -> Mode {
        let follows = self == Mode::Warn && release.since(26) && !namespace.labels().has(self.label());
        if follows { Mode::Enforce } else { self }
    }
}

/// The number in `v1.30`.
fn minor(version: &str) -> Option<u32> {
    let digits = version.strip_prefix("v1.").filter(|digits| *digits == "0" || !digits.starts_with(['0', '+', '-']))?;
    digits.parse::<i64>().ok().map(|minor| u32::try_from(minor).unwrap_or(u32::MAX))
}

pub(super) fn bad_labels(namespace: &Value) -> Vec<BadLabel<'_>> {
    let check = |key, is_valid: fn(&str) -> bool, rule| {
        let value = namespace.labels().get(key)?.str();
        (!is_valid(value)).then_some(BadLabel { key, value, rule })
    };
    let each = [Mode::Enforce, Mode::Audit, Mode::Warn].into_iter().flat_map(|mode| {
        [
            check(
                mode.label(),
                |level| Level::named(level).is_some(),
                "must be one of privileged, baseline, restricted",
            ),
            check(
                mode.version_label(),
                |text| text == "latest" || minor(text).is_some(),
                r#"must be "latest" or "v1.x""#,
            ),
        ]
    });
    each.flatten().collect()
}
