//! Generated profiles protect the driver, less exactly their exceptions.
#![allow(clippy::unwrap_used)]

use fastrand::Rng;
use podfate_apparmor::generate::{Blueprint, Error, Protected};
use podfate_apparmor::{Access, Caller, Options, Policy};

fn generated(files: &Protected, exceptions: &[&str]) -> Result<Policy, Error> {
    let exceptions: Vec<String> = exceptions.iter().map(|glob| glob.to_string()).collect();
    let policy = Policy::read("gpu", &Blueprint::new("gpu", files, &exceptions)?.text(), &Options::default());
    assert!(policy.is_valid(), "{exceptions:?}: {:?}", policy.lint());
    Ok(policy)
}

fn writable(policy: &Policy, path: &str) -> bool {
    policy.profiles[0].decide(path, Access::Write, Caller::Owner).allowed
}

#[test]
fn the_preset_protects_the_driver_alone() {
    let policy = generated(&Protected::nvidia(), &[]).unwrap();
    assert_eq!(policy.lint(), []);
    for path in Protected::nvidia_examples() {
        assert!(!writable(&policy, &path), "{path}");
        assert!(policy.profiles[0].decide(&path, Access::Map, Caller::Owner).allowed);
    }
    for path in [
        "/usr/lib64/libcudart.so.12",
        "/usr/bin/nvcc",
        "/dev/nvidia0",
        "/home/a/libcuda.so.550.120",
        "/usr/lib64/libcuda.so.1",
        "/usr/lib64/libnvidia-ml.so",
        "/usr/lib64/gbm/",
    ] {
        assert!(writable(&policy, path), "{path}");
    }
}

#[test]
fn the_modules_and_the_folders_are_protected() {
    let policy = generated(&Protected::nvidia(), &[]).unwrap();
    let inside = "gbm/nvidia-drm_gbm.so nvidia/wine/_nvngx.dll nvidia/wine/nvngx.dll nvidia/xorg/nvidia_drv.so \
        nvidia/xorg/libglxserver_nvidia.so.550.120 vdpau/libvdpau_nvidia.so.550.120";
    for path in inside.split(' ').chain([""]).map(|name| format!("/usr/lib/x86_64-linux-gnu/{name}")) {
        assert!(!writable(&policy, &path), "{path}");
    }
    for folder in ["/usr/", "/usr/lib/", "/usr/lib32/", "/usr/bin/", "/lib/firmware/nvidia/550.120/"] {
        assert!(!writable(&policy, folder), "{folder}");
    }
    assert!(writable(&generated(&Protected::nvidia(), &["/usr/lib32/*"]).unwrap(), "/usr/lib32/"));
}

#[test]
fn what_the_runtimes_default_denies_is_denied() {
    let policy = generated(&Protected::nvidia(), &[]).unwrap();
    let readable = |path| policy.profiles[0].decide(path, Access::Read, Caller::Owner).allowed;
    let hidden = "/proc/kcore /proc/sysrq-trigger /sys/firmware/dmi/tables/DMI /sys/kernel/security/apparmor/profiles \
        /sys/devices/virtual/powercap/intel-rapl/enabled";
    hidden.split(' ').for_each(|path| assert!(!readable(path) && !writable(&policy, path), "{path}"));
    let read_only = "/proc/mtrr /proc/irq/1/smp_affinity /proc/scsi/scsi /proc/sysvipc/shm /proc/sys/vm/swappiness \
        /proc/sys/net/ipv4/ip_forward /proc/sys/kernel/core_pattern /proc/sys/kernel/sysrq /sys/kernel/uevent_helper \
        /sys/fs/bpf/a /sys/fs/ceph/a /sys/module/nvidia/parameters/a";
    read_only.split(' ').for_each(|path| assert!(readable(path) && !writable(&policy, path), "{path}"));
    for path in ["/proc/1/oom_score_adj", "/proc/4711/attr/exec", "/proc/sys/kernel/shmmax", "/sys/fs/cgroup/a/cpu.max"]
    {
        assert!(writable(&policy, path), "{path}");
    }
}

#[test]
fn an_exception_spares_no_neighbour() {
    let policy = generated(&Protected::nvidia(), &["libnvidia-ml.so*", "/usr/bin/nvidia-smi"]).unwrap();
    assert_eq!(policy.lint(), []);
    for path in ["/usr/lib64/libnvidia-ml.so", "/usr/lib32/libnvidia-ml.so.550.120", "/usr/bin/nvidia-smi"] {
        assert!(writable(&policy, path), "{path}");
    }
    for path in [
        "/usr/lib64/libnvidia-ml_loader.so.550.120",
        "/usr/lib64/libnvidia-m.so.550.120",
        "/usr/local/nvidia/bin/nvidia-smi",
    ] {
        assert!(!writable(&policy, path), "{path}");
    }
}

#[test]
fn an_exception_that_cannot_be_exact_or_spares_nothing_is_refused() {
    let cases = [
        ("*nvidia-ml*", "one `*`"),
        ("libnvida-ml.so", "matches no protected file"),
        ("/lib/firmware/nvidia/550.120/gsp*.bin", "only some"),
        ("lib64/libcuda.so", "neither"),
        ("lib{cuda", "no glob"),
    ];
    for (exception, words) in cases {
        let error = generated(&Protected::nvidia(), &[exception]).unwrap_err();
        assert!(error.to_string().contains(words), "{exception}: {error}");
    }
}

#[test]
fn a_listed_file_is_protected_in_any_version() {
    let mut files = Protected::default();
    let listed = ["/opt/my driver/lib[x].so.550.54.15", "/lib/firmware/nvidia/550.54.15/gsp.bin", "/dev/nvidiactl"];
    files.add_listed(listed).unwrap();
    let policy = generated(&files, &[]).unwrap();
    assert!(!writable(&policy, "/opt/my driver/lib[x].so.580.126.20"));
    assert!(!writable(&policy, "/usr/lib/firmware/nvidia/580.126.20/gsp.bin"));
    assert!(writable(&policy, "/opt/my driver/libx.so.550.54.15") && writable(&policy, "/dev/nvidiactl"));
}

/// A plain recursive matcher, which shares nothing with the crate's.
fn glob_matches(glob: &[u8], name: &[u8]) -> bool {
    match (glob, name) {
        ([b'*', rest @ ..], _) => (0..=name.len()).any(|skipped| glob_matches(rest, &name[skipped..])),
        ([wanted, rest @ ..], [byte, more @ ..]) => (wanted == byte || *wanted == b'?') && glob_matches(rest, more),
        _ => glob.is_empty() && name.is_empty(),
    }
}

fn word(random: &mut Rng, letters: &[u8], longest: usize) -> String {
    (0..random.usize(..=longest)).map(|_| char::from(letters[random.usize(..letters.len())])).collect()
}

#[test]
fn exceptions_are_exact() {
    const STEMS: [(&str, &str); 3] =
        [("/usr/lib64/", "libnvidia-"), ("/usr/lib/", "libcuda.so.1."), ("/lib/firmware/nvidia/1/", "gsp")];
    let (mut random, mut spared) = (Rng::with_seed(11), 0);
    let plain = generated(&Protected::nvidia(), &[]).unwrap();
    for round in 0..60 {
        let (folder, stem) = STEMS[round % 3];
        let ending = [".so.1.2", "", ".bin"][round % 3];
        let exception = |random: &mut Rng| {
            let (head, tail) = (word(random, b"ab-?", 3), word(random, b"ab-?", 2));
            match random.u8(..4) {
                0 => format!("{stem}{head}{ending}"),
                1 => format!("{stem}{head}*"),
                2 => format!("*{tail}{ending}"),
                _ => format!("{stem}{head}*{tail}{ending}"),
            }
        };
        let exceptions: Vec<String> = (0..random.usize(1..4)).map(|_| exception(&mut random)).collect();
        let exceptions: Vec<&str> = exceptions.iter().map(String::as_str).collect();
        let policy = generated(&Protected::nvidia(), &exceptions).unwrap();
        for _ in 0..60 {
            let name =
                format!("{stem}{}{}", word(&mut random, b"aabb-c/", 5), if random.u8(..5) > 0 { ending } else { "" });
            let (path, is_excepted) = (
                format!("{folder}{name}"),
                exceptions.iter().any(|glob| glob_matches(glob.as_bytes(), name.as_bytes())),
            );
            assert_eq!(writable(&policy, &path), is_excepted || writable(&plain, &path), "{exceptions:?} on {path}");
            spared += usize::from(is_excepted && !writable(&plain, &path));
        }
    }
    assert!(spared > 300, "{spared}");
}
