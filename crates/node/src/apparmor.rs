//! AppArmor's state, from sysfs and securityfs.

use crate::AppArmor;
use crate::root::Root;

const ENABLED: &str = "/sys/module/apparmor/parameters/enabled";
const PROFILES: &str = "/sys/kernel/security/apparmor/profiles";

pub(crate) fn read(root: &Root) -> AppArmor {
    let listed = root.text(PROFILES).ok().flatten();
    let enabled = match root.text(ENABLED) {
        Ok(Some(flag)) => Some(flag.starts_with('Y')),
        _ if listed.is_some() => Some(true),
        // Only a mounted sysfs proves that the module is absent.
        Ok(None) if root.exists("/sys/module") => Some(false),
        _ => None,
    };
    let profile = |line: &str| {
        let (name, mode) = line.trim_end().strip_suffix(')')?.rsplit_once(" (")?;
        Some((name.to_owned(), mode.to_owned()))
    };
    // `HostSupports`, containerd's pkg/apparmor/apparmor_linux.go. A root with no `/sbin` is a copy of some files.
    let parser = root.exists("/sbin").then(|| root.exists("/sbin/apparmor_parser"));
    AppArmor { enabled, parser, profiles: listed.map(|text| text.lines().filter_map(profile).collect()) }
}
