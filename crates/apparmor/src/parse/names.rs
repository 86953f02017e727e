//! The names that rules take.

/// The capabilities, as rules name them.
#[rustfmt::skip]
pub const CAPABILITIES: &[&str] = &[
    "audit_control", "audit_read", "audit_write", "block_suspend", "bpf", "checkpoint_restore", "chown",
    "dac_override", "dac_read_search", "fowner", "fsetid", "ipc_lock", "ipc_owner", "kill", "lease",
    "linux_immutable", "mac_admin", "mac_override", "mknod", "net_admin", "net_bind_service", "net_broadcast",
    "net_raw", "perfmon", "setfcap", "setgid", "setpcap", "setuid", "syslog", "sys_admin", "sys_boot", "sys_chroot",
    "sys_module", "sys_nice", "sys_pacct", "sys_ptrace", "sys_rawio", "sys_resource", "sys_time", "sys_tty_config",
    "wake_alarm",
];

#[rustfmt::skip]
pub const FAMILIES: &[&str] = &[
    "unspec", "unix", "inet", "ax25", "ipx", "appletalk", "netrom", "bridge", "atmpvc", "x25", "inet6", "rose",
    "netbeui", "security", "key", "netlink", "packet", "ash", "econet", "atmsvc", "rds", "sna", "irda", "pppox",
    "wanpipe", "llc", "ib", "mpls", "can", "tipc", "bluetooth", "iucv", "rxrpc", "isdn", "phonet", "ieee802154",
    "caif", "alg", "nfc", "vsock", "kcm", "qipcrtr", "smc", "xdp", "mctp",
];

pub const SOCKET_TYPES: &[&str] = &["stream", "dgram", "seqpacket", "rdm", "raw", "packet"];

pub const UNIX_TYPES: &[&str] = &["stream", "dgram", "seqpacket", "rdm", "raw", "packet", "dccp", "none"];

pub const PROTOCOLS: &[&str] = &["tcp", "udp", "icmp"];

#[rustfmt::skip]
pub const SOCKET_ACCESSES: &[&str] = &[
    "create", "bind", "listen", "accept", "connect", "shutdown", "getattr", "setattr", "getopt", "setopt", "send",
    "receive", "read", "write",
];

#[rustfmt::skip]
pub const SIGNALS: &[&str] = &[
    "hup", "int", "quit", "ill", "trap", "abrt", "bus", "fpe", "kill", "usr1", "segv", "usr2", "pipe", "alrm",
    "term", "stkflt", "chld", "cont", "stop", "stp", "ttin", "ttou", "urg", "xcpu", "xfsz", "vtalrm", "prof",
    "winch", "io", "pwr", "sys", "emt", "exists",
];

#[rustfmt::skip]
pub const MOUNT_OPTIONS: &[&str] = &[
    "ro", "r", "read-only", "rw", "w", "suid", "nosuid", "dev", "nodev", "exec", "noexec", "sync", "async",
    "remount", "mand", "nomand", "dirsync", "atime", "noatime", "diratime", "nodiratime", "bind", "B", "move", "M",
    "rbind", "R", "verbose", "silent", "loud", "acl", "noacl", "unbindable", "make-unbindable", "runbindable",
    "make-runbindable", "private", "make-private", "rprivate", "make-rprivate", "slave", "make-slave", "rslave",
    "make-rslave", "shared", "make-shared", "rshared", "make-rshared", "relatime", "norelatime", "iversion",
    "noiversion", "strictatime", "user", "nouser",
];

pub const MOUNT_OPTIONS_SINCE_4: &[&str] = &["nostrictatime", "lazytime", "nolazytime", "symfollow", "nosymfollow"];
