//! A running guest, joined to a control plane of its own.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use podfate_data::{Value, Version, map};

use super::Stack;
use super::services::{Tunnel, is_ready};
use crate::plane::Plane;
use crate::suite::workspace;

/// The name of the guest's Node.
pub const NODE: &str = "gpu-1";
/// podfate's own image. The guest has it as the archive `/share/podfate.tar`.
pub const IMAGE: &str = "registry.example/podfate:1";
/// Where the guest finds the control plane. qemu relays this one address, and drops all else.
const SERVER: &str = "10.0.2.100:6443";
/// Emulation is slow, and slower on a busy machine.
const PATIENCE_SECONDS: u64 = 400;
/// Kernel arguments that spare the emulator work. It translates a program again for each new address, and `GOGC`
/// reaches the kubelet and containerd through process 1's environment.
const QUICK: &str = "mitigations=off norandmaps init_on_alloc=0 transparent_hugepage=never GOGC=400";

/// How a guest differs from the plain one.
pub struct Setup<'a> {
    /// The program that the guest has as `podfate`, and in [`IMAGE`].
    pub podfate: &'a Path,
    /// A shell script that runs before containerd and the kubelet start.
    pub script: String,
    /// Such as `apparmor=0`.
    pub kernel_arguments: Vec<String>,
    /// For kube-apiserver.
    pub server_flags: Vec<String>,
}

impl Setup<'_> {
    /// The plain guest.
    pub fn new(podfate: &Path) -> Setup<'_> {
        Setup { podfate, script: String::new(), kernel_arguments: Vec::new(), server_flags: Vec::new() }
    }
}

/// qemu is one of its control plane's processes, and ends with them.
pub struct Guest {
    /// The control plane, which has neither a scheduler nor workload controllers until they are started.
    pub plane: Plane,
    tunnel: Tunnel,
}

impl Guest {
    /// Boots a guest, building it if need be, and waits until its Node is ready.
    pub fn start(stack: Stack, version: Version, setup: &Setup) -> Result<Guest> {
        let image = stack.image(version)?;
        let tunnel = Tunnel::open()?;
        let flags = [&setup.server_flags[..], &[tunnel.server_flag()]].concat();
        let guest = Guest { plane: Plane::start(version, &flags)?, tunnel };
        let (plane, share) = (&guest.plane, guest.share());
        fs::create_dir(&share)?;
        pack(setup.podfate, &share.join("podfate.tar"))?;
        let mut kubeconfig = Value::from_json(fs::read(plane.kubeconfig())?)?;
        for entry in kubeconfig.items_of_mut("clusters") {
            entry.entry("cluster").set("server", format!("https://{SERVER}"));
            entry.entry("cluster").set("tls-server-name", "127.0.0.1");
        }
        fs::write(share.join("kubeconfig"), kubeconfig.to_string())?;
        symlink(image, plane.folder().join("image"))?;
        plane.spawn("qemu", &mut qemu(&guest, setup)?).context("the guest needs Debian's qemu-system-x86")?;
        // Every pod mounts the ConfigMap that this controller publishes.
        plane.start_manager("ca-publisher", &["--controllers=root-ca-cert-publisher"])?;

        guest.run(&format!("{}\n{}", setup.script, include_str!("start.sh")))?;
        guest.wait("the node to be ready", || Ok(is_ready(&guest.node()?).then_some(())))?;
        // No node controller is there to lift the taint of a new node.
        let untainted = map! { "spec" => map! { "taints" => Vec::new() } };
        plane.client().merge(&format!("/api/v1/nodes/{NODE}"), &untainted)?.success()?;
        Ok(guest)
    }

    /// The folder that the guest has as `/share`.
    pub fn share(&self) -> PathBuf {
        self.plane.folder().join("share")
    }

    /// The Node as it is now.
    pub fn node(&self) -> Result<Value> {
        Ok(self.plane.client().get(&format!("/api/v1/nodes/{NODE}"))?.body)
    }

    /// What `podfate node` finds in the guest. Its exit code only says whether it found problems.
    pub fn facts(&self, host_paths: &[&str]) -> Result<Value> {
        let flags = Vec::from_iter(host_paths.iter().map(|path| format!("--host-path '{path}'"))).join(" ");
        let printed = self.run(&format!("podfate node -o json {flags} || true"))?;
        Value::from_json(&printed).with_context(|| format!("podfate node printed {printed}"))
    }

    /// The output of a shell script that runs as root in the guest. A command that fails is an error.
    pub fn run(&self, script: &str) -> Result<String> {
        let share = self.share();
        fs::write(share.join("draft"), script)?;
        fs::rename(share.join("draft"), share.join("script"))?;
        let status = self.wait("a script in the guest", || Ok(fs::read_to_string(share.join("status")).ok()))?;
        fs::remove_file(share.join("status"))?;
        let output = String::from_utf8_lossy(&fs::read(share.join("output"))?).into_owned();
        ensure!(status.trim() == "0", "a script in the guest ended with {}:\n{output}", status.trim());
        Ok(output)
    }

    /// What the containers of a pod have printed. `kubectl logs` cannot reach the guest.
    pub fn logs(&self, pod: &str) -> Result<String> {
        self.run(&format!("cat /var/log/pods/*_{pod}_*/*/*.log | cut -d' ' -f4-"))
    }

    /// Polls until `probe` finds something. The error holds the end of the console's and the kubelet's output.
    pub fn wait<T>(&self, what: &str, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        let found = crate::plane::wait(what, PATIENCE_SECONDS, || self.plane.ensure_running().and_then(|()| probe()));
        found.with_context(|| {
            let logs = [self.plane.log("qemu").ok(), fs::read_to_string(self.share().join("kubelet.log")).ok()];
            let end = |log: String| Vec::from_iter(log.lines()).rchunks(10).next().unwrap_or_default().join("\n");
            format!("the guest's last output:\n{}\n", Vec::from_iter(logs.into_iter().flatten().map(end)).join("\n"))
        })
    }
}

/// Writes the image of the project's Containerfile, around a program that is built already.
fn pack(podfate: &Path, archive: &Path) -> Result<()> {
    let missing = || format!("cannot read {}; `cargo build` makes it", podfate.display());
    let mut pack = Command::new("bash");
    pack.args(["-c", include_str!("pack.sh"), "pack.sh"]).arg(podfate.canonicalize().with_context(missing)?);
    let status = pack.arg(IMAGE).arg(archive).current_dir(workspace()).status().context("cannot run bash")?;
    ensure!(status.success(), "cannot pack podfate's image");
    Ok(())
}

/// Paths are relative to the control plane's folder. The disk's changes are thrown away. The processor is an old one,
/// since qemu emulates newer instructions more slowly than the code that they replace.
fn qemu(guest: &Guest, setup: &Setup) -> Result<Command> {
    let (_, port) = guest.plane.client().url().rsplit_once(':').context("the control plane has no port")?;
    let relay = format!("guestfwd=tcp:{SERVER}-cmd:image/busybox nc 127.0.0.1 {port}");
    let kernel_arguments = format!("console=ttyS0 quiet panic=-1 {QUICK} {}", setup.kernel_arguments.join(" "));
    let mut qemu = Command::new("qemu-system-x86_64");
    qemu.args("-accel tcg -cpu Nehalem -smp 1 -m 2560 -nodefaults -no-reboot -display none -serial stdio".split(' '));
    // While the guest is busy, its clock counts instructions. Otherwise a slow machine would spend most of its time on
    // the kubelet's periodic work, and probes would time out.
    qemu.args(["-icount", "shift=0"]);
    qemu.args(["-kernel", "image/vmlinuz", "-initrd", "image/initrd", "-append", &kernel_arguments]);
    qemu.args(["-drive", "file=image/disk.img,format=raw,if=virtio,cache=unsafe,snapshot=on"]);
    qemu.args(["-virtfs", "local,path=share,mount_tag=share,security_model=none"]);
    qemu.args(["-nic", &format!("user,model=virtio-net-pci,restrict=on,{relay},{}", guest.tunnel.qemu_option())]);
    Ok(qemu)
}
