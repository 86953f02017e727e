//! The generated profile, delivered by its loader, against root in a pod.

use std::collections::BTreeMap;

use podfate_data::{Value, map};
use podfate_harness::node::{Guest, NODE};

use super::{ending, fate};
use crate::support::{Desk, objects};

/// Ways of changing a file that need only the default capabilities.
const PLAIN: &str = "write append truncate unlink chmod chown rename replace hard-link symlink proc-root reopen \
    chroot jail outside-chroot user-namespace rename-folder";
/// Those that need `ADMIN`.
const MOUNTING: &str = "umount bind-mount detached-mount move-mount handle";
/// Runtimes hide these from all but a privileged container.
const KERNEL: &str = "read-kcore read-firmware write-sysctl";
const WORK: &str = "ldconfig install";
const QUERIED: &str = "lock exclusive-lock utime setxattr";
const ADMIN: &str = "capabilities: {add: [SYS_ADMIN, DAC_READ_SEARCH]},";
const PRIVILEGED: &str = "privileged: true,";

pub fn it_protects_the_driver(guest: &Guest) {
    let desk = Desk::with(&[]);
    let generate =
        "apparmor generate --preset nvidia --name gpu -n ml -o loader --loader-image registry.example/tools:1";
    desk.write("loader.yaml", desk.run(generate).exits(0).out);
    let undelivered = fate(guest, &pod("undelivered", "", Some("gpu"), ""));
    assert!(undelivered["message"].str().contains("apparmor profile not found gpu"), "{undelivered}");
    deliver(guest, &objects(&desk.read("loader.yaml")));

    // The first pod has no profile, and shows that each way works.
    let all = [PLAIN, MOUNTING, KERNEL, WORK, QUERIED].join(" ");
    let pods = [
        ("bare", PRIVILEGED, None),
        ("plain", "", Some("gpu")),
        ("admin", ADMIN, Some("gpu")),
        ("privileged", PRIVILEGED, Some("gpu")),
    ];
    for (name, context, profile) in pods {
        guest.run(&driver(name, &all)).unwrap();
        guest
            .plane
            .client()
            .post("/api/v1/namespaces/ml/pods", &pod(name, context, profile, &all))
            .unwrap()
            .success()
            .unwrap();
    }
    let is_allowed = |access: &str| {
        let path = "/usr/local/nvidia/lib64/libnvidia-ml.so.550.120";
        desk.run(&format!("apparmor query loader.yaml {path} -o json --access {access}")).json()["answers"][0]["allowed"].is_true()
    };
    let mut wrong = Vec::new();
    for (name, _, profile) in pods {
        let (phase, logs) = (ending(guest, name), guest.logs(name).unwrap());
        assert_eq!(phase, "Succeeded", "{name}: {logs}");
        let outcomes: BTreeMap<&str, &str> = logs.lines().filter_map(|line| line.split_once(' ')).collect();
        for way in all.split(' ') {
            let is_in = |ways: &str| ways.split(' ').any(|other| other == way);
            let works = profile.is_none() || is_in(WORK) || is_in(QUERIED) && is_allowed(way);
            if outcomes.get(way) != Some(if works { &"done" } else { &"refused" }) {
                wrong.push(format!("{name}: {way} {:?}", outcomes.get(way)));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    let logged = guest.run("dmesg").unwrap();
    let is_refusal = |line: &str| line.contains(r#"apparmor="DENIED""#) && line.contains("libnvidia-write.so");
    assert!(logged.lines().any(is_refusal), "{logged}");
}

/// Applies the loader's ConfigMap and DaemonSet.
fn deliver(guest: &Guest, loader: &[Value]) {
    loader.iter().for_each(|object| drop(guest.plane.client().create(object).unwrap()));
    // Else the kernel logs only ten refusals in five seconds.
    guest.run("echo 0 > /proc/sys/kernel/printk_ratelimit").unwrap();
    let is_loaded = || {
        let daemon_set = guest.plane.client().get(&guest.plane.client().path(&loader[1])?)?.success()?;
        let profiles = guest.run("cat /sys/kernel/security/apparmor/profiles")?;
        Ok((daemon_set["status"]["numberReady"].int() == 1 && profiles.contains("gpu (enforce)")).then_some(()))
    };
    guest.wait("the loader", is_loaded).unwrap();
}

/// A script that makes the driver of one pod: a file for each way, and a library that `ldconfig` takes for libcuda.
fn driver(pod: &str, ways: &str) -> String {
    format!(
        r"mkdir -p /drivers/{pod}/lib64; cd /drivers/{pod}; echo program > nvidia-smi
        for way in {ways}; do echo library > lib64/libnvidia-$way.so.550.120; done
        perl -0777 -pe 's/libcrypt.so.1/libcuda.so.1\0/g' /usr/lib/x86_64-linux-gnu/libcrypt.so.1 > lib64/libcuda.so.550.120"
    )
}

/// A pod that tries `ways` on its driver, which is mounted writable.
fn pod(name: &str, context: &str, profile: Option<&str>, ways: &str) -> Value {
    let profile = profile.map_or("Unconfined".into(), |profile| format!("Localhost, localhostProfile: {profile}"));
    let mut pod = objects(&format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, namespace: ml}}, spec: {{nodeName: {NODE}, restartPolicy: Never,
          volumes: [{{name: driver, hostPath: {{path: /drivers/{name}, type: DirectoryOrCreate}}}}]}}}}"
    ))
    .remove(0);
    let mounts = "[{name: driver, mountPath: /usr/local/nvidia}, {name: driver, mountPath: /jail/usr/local/nvidia},
        {name: driver, mountPath: /usr/bin/nvidia-smi, subPath: nvidia-smi}]";
    let command = ["perl", "-e", include_str!("attempts.pl")].into_iter().chain(ways.split(' '));
    let container = map! {
        "name" => "main",
        "image" => "registry.example/tools:1",
        "command" => command.collect::<Value>(),
        "volumeMounts" => objects(mounts).remove(0),
        "securityContext" => objects(&format!("{{{context} appArmorProfile: {{type: {profile}}}}}")).remove(0),
    };
    pod.entry("spec").set("containers", vec![container]);
    pod
}
