//! The node's files in `/proc` and `/sys` that a container must keep away from.
//!
//! A `Localhost` profile replaces the runtime's default, so it has to deny at least what that does (containerd's
//! contrib/apparmor/template.go).

/// Neither read nor written.
pub const HIDDEN: &[&str] = &[
    "/proc/kcore",
    "/proc/kmem",
    "/proc/mem",
    "/proc/sysrq-trigger",
    "/sys/devices/virtual/powercap/**",
    "/sys/firmware/**",
    "/sys/kernel/security/**",
];

/// In `/proc`, only a process's own folder and the limits of shared memory may be written; in `/sys`, only cgroups.
pub(super) const READ_ONLY: &str = "  audit deny /proc/{*,[^1-9s]**,s[^y]**,sy[^s]**,sys[^/]**} w,
  audit deny /proc/sys/{[^k]**,kernel/{?,??,[^s]**,s[^h]**,sh[^m]**}} w,
  audit deny /sys/{[^f],f[^s],fs[^/],fs/[^c],fs/c[^g],fs/cg[^r]}** wklx,
";

/// The folders of `/sys` by name, for lists of paths, which take no brackets. security-profiles-operator guards
/// `/proc` itself, and from 1.0 no longer `/sys`.
pub fn read_only_folders() -> impl Iterator<Item = String> {
    let folders = "block bus class dev devices hypervisor kernel module power \
        fs/bpf fs/btrfs fs/ext4 fs/fuse fs/nfs fs/pstore fs/resctrl fs/selinux fs/xfs";
    folders.split(' ').map(|folder| format!("/sys/{folder}/**"))
}
