//! Which containerd a node has. The binary is searched, never run.

use std::fmt;
use std::str::FromStr;

use memchr::memmem;

use super::layout::Layout;
use crate::Distribution;
use crate::root::Root;

const MAX_BINARY: u64 = 256 << 20;

/// A release of containerd: major, minor and patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ContainerdVersion(pub u16, pub u16, pub u16);

/// Stands for the last patch of a minor version.
pub(super) const LAST: u16 = u16::MAX;

/// Takes `2.1`, `v1.7.27`, `1.6.20~ds1-1` and `v2.0.4-k3s2`.
impl FromStr for ContainerdVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<ContainerdVersion, String> {
        let digits = text.trim_start_matches('v').split(|c: char| c != '.' && !c.is_ascii_digit()).next();
        let mut numbers = digits.unwrap_or_default().split('.').map(|number| number.parse().ok());
        match (numbers.next().flatten(), numbers.next().flatten()) {
            (Some(major @ 1..), Some(minor)) => {
                Ok(ContainerdVersion(major, minor, numbers.next().flatten().unwrap_or(LAST)))
            }
            _ => Err(format!("{text:?} is no containerd version; write it as 2.1 or 1.7.27")),
        }
    }
}

impl fmt::Display for ContainerdVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ContainerdVersion(major, minor, LAST) => write!(formatter, "{major}.{minor}"),
            ContainerdVersion(major, minor, patch) => write!(formatter, "{major}.{minor}.{patch}"),
        }
    }
}

/// The version that the linker stamped into the binary, or else that of Debian's package.
pub(super) fn installed(root: &Root, layout: &Layout) -> Option<ContainerdVersion> {
    let binary = layout.binaries().into_iter().find(|path| root.exists(path));
    let stamped = binary.as_ref().and_then(|path| stamp(&root.bytes(path, MAX_BINARY).ok()?));
    let is_packaged = matches!(layout.distribution, Distribution::Stock | Distribution::Kops)
        && binary.is_none_or(|path| path == "/usr/bin/containerd");
    stamped.or_else(|| is_packaged.then(|| packaged(root))?)
}

fn stamp(binary: &[u8]) -> Option<ContainerdVersion> {
    ["containerd/v2/version.Version=", "containerd/version.Version="].into_iter().find_map(|marker| {
        let rest = binary.get(memmem::find(binary, marker.as_bytes())? + marker.len()..)?;
        String::from_utf8_lossy(rest.get(..32).unwrap_or(rest)).parse().ok()
    })
}

fn packaged(root: &Root) -> Option<ContainerdVersion> {
    let status = root.bytes("/var/lib/dpkg/status", MAX_BINARY).ok()?;
    String::from_utf8_lossy(&status).split("\n\n").find_map(|package| {
        let field = |name: &str| package.lines().find_map(|line| line.strip_prefix(name));
        let is_containerd = matches!(field("Package: ")?, "containerd" | "containerd.io" | "moby-containerd");
        (is_containerd && field("Status: ")?.ends_with(" installed")).then(|| field("Version: ")?.parse().ok())?
    })
}
