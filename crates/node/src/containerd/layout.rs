//! Which config containerd reads: its process's arguments decide, then its unit, then the distribution's layout.

use crate::command::{Command, Programs};
use crate::root::{Root, join, parent};
use crate::{Distribution, FoundBy, Variable, systemd};

pub(super) const STOCK_CONFIG: &str = "/etc/containerd/config.toml";
const STOCK_SOCKET: &str = "/run/containerd/containerd.sock";
const KOPS_CONFIG: &str = "/etc/containerd/config-kops.toml";
const RANCHER_CONFIG: &str = "/agent/etc/containerd/config.toml";
const MICROK8S_DATA: &str = "/var/snap/microk8s/current";

/// A distribution that brings a containerd of its own and starts it.
struct Bundle {
    distribution: Distribution,
    program: &'static str,
    units: &'static [&'static str],
    config: &'static str,
    socket: &'static str,
    binary: &'static str,
}

const BUNDLES: [Bundle; 4] = [
    Bundle {
        distribution: Distribution::K3s,
        program: "k3s",
        units: &["k3s", "k3s-agent"],
        config: "/var/lib/rancher/k3s/agent/etc/containerd/config.toml",
        socket: "/run/k3s/containerd/containerd.sock",
        binary: "/var/lib/rancher/k3s/data/current/bin/containerd",
    },
    Bundle {
        distribution: Distribution::Rke2,
        program: "rke2",
        units: &["rke2-server", "rke2-agent"],
        config: "/var/lib/rancher/rke2/agent/etc/containerd/config.toml",
        socket: "/run/k3s/containerd/containerd.sock",
        binary: "/var/lib/rancher/rke2/bin/containerd",
    },
    Bundle {
        distribution: Distribution::Microk8s,
        program: "kubelite",
        units: &["snap.microk8s.daemon-containerd"],
        config: "/var/snap/microk8s/current/args/containerd.toml",
        socket: "/var/snap/microk8s/common/run/containerd.sock",
        binary: "/snap/microk8s/current/bin/containerd",
    },
    Bundle {
        distribution: Distribution::K0s,
        program: "k0s",
        units: &["k0sworker", "k0scontroller"],
        config: "/etc/k0s/containerd.toml",
        socket: "/run/k0s/containerd.sock",
        binary: "/var/lib/k0s/bin/containerd",
    },
];

/// Where a node's containerd keeps its things.
pub(super) struct Layout {
    pub(super) distribution: Distribution,
    pub(super) config: String,
    pub(super) found_by: FoundBy,
    /// Empty unless containerd's own command line is known.
    command: Command,
}

pub(super) fn find(root: &Root, programs: &Programs, endpoint: Option<&str>) -> Option<Layout> {
    let mut bundles: Vec<_> = BUNDLES.iter().filter_map(|bundle| bundle.installed(root, programs)).collect();
    bundles.sort_by_key(|(started_by, _)| *started_by as u8);
    let (started_by, bundled) = bundles.into_iter().next().unzip();

    // Docker may run a containerd of its own, and a distribution's may run beside the system's.
    let running: Vec<_> =
        programs.running("containerd").map(|command| Layout::of(command.clone(), FoundBy::Process)).collect();
    let running = running.into_iter().filter(|layout| !layout.config.contains("/docker/")).min_by_key(|layout| {
        let serves_kubelet = endpoint.is_some_and(|endpoint| endpoint.ends_with(layout.socket(None).as_str()));
        (!serves_kubelet, layout.bundle().is_none())
    });
    let unit = || Some(Layout::of(systemd::command(root, "containerd")?.unwrapped("containerd"), FoundBy::Unit));
    let system = running.or_else(unit);

    // A bundle's containerd may show no arguments, but files that no unit or process goes with may be left over.
    let is_started = started_by.is_some_and(|by| by != FoundBy::Layout);
    let decides = |layout: &Layout| layout.is_explicit() && (layout.bundle().is_some() || !is_started);
    match system {
        Some(layout) if decides(&layout) => Some(layout),
        _ => bundled.or(system).or_else(|| stray(root)),
    }
}

/// With no process and no unit, only the files are left to go by.
fn stray(root: &Root) -> Option<Layout> {
    let stock = Layout::at(Distribution::Stock, STOCK_CONFIG.into());
    if root.exists(KOPS_CONFIG) {
        return Some(Layout::at(Distribution::Kops, KOPS_CONFIG.into()));
    }
    (root.exists(parent(STOCK_CONFIG)) || stock.binaries().iter().any(|path| root.exists(path))).then_some(stock)
}

impl Bundle {
    /// What shows that it is in use, and its layout; `None` if it has no config or uses the system's runtime.
    fn installed(&self, root: &Root, programs: &Programs) -> Option<(FoundBy, Layout)> {
        let (command, started_by) = programs.find(self.program, self.units).unwrap_or_default();
        let config = match self.distribution {
            Distribution::K3s | Distribution::Rke2 => self.rancher_config(root, &command)?,
            Distribution::Microk8s => microk8s_config(root).unwrap_or(self.config.into()),
            _ if command.flag(&["cri-socket"]).is_some() => return None,
            _ => self.config.into(),
        };
        root.exists(&config).then(|| (started_by, Layout::at(self.distribution, config)))
    }

    /// k3s and rke2 take each setting from a flag or from their YAML files.
    fn rancher_config(&self, root: &Root, command: &Command) -> Option<String> {
        let main = command.flag(&["config", "c"]).unwrap_or(format!("/etc/rancher/{}/config.yaml", self.program));
        let drop_ins = root.glob(&format!("{main}.d/*.y*ml")).unwrap_or_default();
        let files: Vec<_> = std::iter::once(&main).chain(&drop_ins).filter_map(|file| root.yaml(file).ok()?).collect();
        let setting = |names: &[&str]| {
            let written = || files.iter().rev().find_map(|file| file[*names.first()?].as_str().map(String::from));
            command.flag(names).or_else(written)
        };
        if setting(&["container-runtime-endpoint"]).is_some_and(|endpoint| !endpoint.ends_with(self.socket)) {
            return None;
        }
        Some(setting(&["data-dir", "d"]).map_or(self.config.into(), |folder| join("/", &(folder + RANCHER_CONFIG))))
    }
}

fn microk8s_config(root: &Root) -> Option<String> {
    let arguments = systemd::logical_lines(&root.text_or_empty(&format!("{MICROK8S_DATA}/args/containerd"))).join(" ");
    let arguments = arguments.replace("$SNAP_DATA", "${SNAP_DATA}").replace("$SNAP_COMMON", "${SNAP_COMMON}");
    let variables = [("SNAP_DATA", MICROK8S_DATA), ("SNAP_COMMON", "/var/snap/microk8s/common")];
    let environment = variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    systemd::expand(&arguments, &environment).flag(&["config", "c"])
}

impl Layout {
    fn at(distribution: Distribution, config: String) -> Layout {
        Layout { distribution, config, found_by: FoundBy::Layout, command: Command::default() }
    }

    fn of(command: Command, found_by: FoundBy) -> Layout {
        let config = command.flag(&["config", "c"]).map_or(STOCK_CONFIG.into(), |path| join("/", &path));
        let names = |bundle: &&Bundle| config.contains(&format!("/{}/", bundle.distribution));
        let distribution = match BUNDLES.iter().find(names) {
            Some(bundle) => bundle.distribution,
            None if config.ends_with(RANCHER_CONFIG) => Distribution::K3s,
            None if config == KOPS_CONFIG => Distribution::Kops,
            None => Distribution::Stock,
        };
        Layout { distribution, config, found_by, command }
    }

    /// Whether a flag names the config, which must then exist.
    pub(super) fn is_explicit(&self) -> bool {
        self.command.flag(&["config", "c"]).is_some()
    }

    fn bundle(&self) -> Option<&'static Bundle> {
        BUNDLES.iter().find(|bundle| bundle.distribution == self.distribution)
    }

    /// Where the binary may be, likeliest first.
    pub(super) fn binaries(&self) -> Vec<String> {
        let usual = self
            .bundle()
            .map_or(vec!["/usr/local/bin/containerd", "/usr/bin/containerd"], |bundle| vec![bundle.binary]);
        let started = Some(self.command.program()).filter(|path| path.starts_with('/'));
        started.into_iter().chain(usual).map(String::from).collect()
    }

    fn socket(&self, configured: Option<&str>) -> String {
        let usual = self.bundle().map_or(STOCK_SOCKET, |bundle| bundle.socket);
        self.command.flag(&["address", "a"]).unwrap_or(configured.unwrap_or(usual).into())
    }

    /// Patterns of the files from which the distribution writes the config when it starts.
    pub(super) fn sources(&self) -> Vec<String> {
        match self.distribution {
            Distribution::K3s | Distribution::Rke2 => vec![join(parent(&self.config), "config*.toml.tmpl")],
            Distribution::Microk8s => vec![join(parent(&self.config), "containerd-template.toml")],
            Distribution::K0s => vec!["/etc/k0s/containerd.d/*.toml".into()],
            Distribution::Stock | Distribution::Kops => Vec::new(),
        }
    }

    /// What NVIDIA's container toolkit must be told, so that the runtime which it adds is read and lasts.
    pub(super) fn toolkit_env(&self, configured_socket: Option<&str>) -> Vec<Variable> {
        let config = match self.distribution {
            Distribution::Microk8s => format!("{MICROK8S_DATA}/args/containerd-template.toml"),
            Distribution::K0s => "/etc/k0s/containerd.d/nvidia.toml".into(),
            _ => self.config.clone(),
        };
        let mut all = vec![("CONTAINERD_CONFIG", config), ("CONTAINERD_SOCKET", self.socket(configured_socket))];
        if self.distribution == Distribution::Microk8s {
            all.push(("RUNTIME_CONFIG_SOURCE", format!("file={MICROK8S_DATA}/args/containerd.toml")));
        }
        all.into_iter().map(|(name, value)| Variable { name: name.into(), value }).collect()
    }
}
