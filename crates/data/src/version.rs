//! Kubernetes versions and feature gates.

use std::fmt;
use std::str::FromStr;

use crate::Text;

/// A minor version of Kubernetes 1.x: `Version(30)` is 1.30.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Version(pub u8);

impl Version {
    /// The oldest version modelled.
    pub const OLDEST: Version = Version(24);
    /// The newest version modelled.
    pub const NEWEST: Version = Version(37);
    /// The newest version compared with a real server.
    pub const DEFAULT: Version = Version(34);
}

/// Why text names no modelled version.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum VersionError {
    /// It is no version at all.
    #[error("{0:?} is no Kubernetes version; write it as 1.34")]
    Malformed(String),
    /// It is older or newer than what is modelled.
    #[error("Kubernetes {0} is not modelled; podfate knows {oldest} to {newest}", oldest = Version::OLDEST, newest = Version::NEWEST)]
    NotModelled(String),
}

/// Takes what clusters report too: `1.30`, `v1.30.4`, `v1.30.4-eks-a737599`, `1.30+`.
impl FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Version, VersionError> {
        let trimmed = text.trim();
        let mut parts = trimmed.strip_prefix('v').unwrap_or(trimmed).split(['.', '-', '+']).map(str::parse::<u8>);
        match (parts.next(), parts.next()) {
            (Some(Ok(1)), Some(Ok(minor))) if (Version::OLDEST.0..=Version::NEWEST.0).contains(&minor) => {
                Ok(Version(minor))
            }
            (Some(Ok(_)), Some(Ok(_))) => Err(VersionError::NotModelled(text.into())),
            _ => Err(VersionError::Malformed(text.into())),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "1.{}", self.0)
    }
}

/// A feature gate's history: `Gate::alpha("SidecarContainers", 28).on(29).locked(33)`.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    name: &'static str,
    introduced: u8,
    on: u8,
    locked: u8,
}

impl Gate {
    /// A gate that exists, off by default, from minor version `introduced`.
    pub const fn alpha(name: &'static str, introduced: u8) -> Gate {
        Gate { name, introduced, on: u8::MAX, locked: u8::MAX }
    }

    /// On by default from `minor`.
    pub const fn on(self, minor: u8) -> Gate {
        Gate { on: minor, ..self }
    }

    /// Always on from `minor`.
    pub const fn locked(self, minor: u8) -> Gate {
        Gate { locked: minor, ..self }
    }

    /// Its name in `--feature-gates`.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

/// A version with the feature gates that its API servers were started with.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ServerVersion {
    /// The minor version.
    pub version: Version,
    /// `--feature-gates`; the last setting of a name wins.
    pub gates: Vec<(Text, bool)>,
}

impl ServerVersion {
    /// `version` with its default gates.
    pub const fn stock(version: Version) -> ServerVersion {
        ServerVersion { version, gates: Vec::new() }
    }

    /// Whether this is 1.`minor` or newer.
    pub fn since(&self, minor: u8) -> bool {
        self.version.0 >= minor
    }

    /// Whether this is older than 1.`minor`.
    pub fn before(&self, minor: u8) -> bool {
        self.version.0 < minor
    }

    /// Whether `gate` is on.
    #[inline]
    pub fn enabled(&self, gate: Gate) -> bool {
        let chosen = || self.gates.iter().rfind(|(name, _)| name == gate.name).map(|(_, on)| *on);
        self.since(gate.introduced) && (self.since(gate.locked) || chosen().unwrap_or(self.since(gate.on)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_parse_as_clusters_report_them() {
        for text in ["1.30", "v1.30.4", "v1.30.4-eks-a737599", "1.30+"] {
            assert_eq!(text.parse(), Ok(Version(30)));
        }
        assert_eq!("1.3".parse::<Version>(), Err(VersionError::NotModelled("1.3".into())));
        assert_eq!("latest".parse::<Version>(), Err(VersionError::Malformed("latest".into())));
    }

    #[test]
    fn a_gate_obeys_the_flag_only_between_alpha_and_locked() {
        const GATE: Gate = Gate::alpha("G", 28).on(29).locked(33);
        let with = |minor, on| ServerVersion { version: Version(minor), gates: vec![("G".into(), on)] }.enabled(GATE);
        assert_eq!([with(27, true), with(28, true), with(30, false), with(33, false)], [false, true, false, true]);
        assert_eq!([28, 29].map(|minor| ServerVersion::stock(Version(minor)).enabled(GATE)), [false, true]);
    }
}
