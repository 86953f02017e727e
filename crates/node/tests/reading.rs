//! Whole nodes, from files to facts.
#![allow(clippy::unwrap_used)]

use std::fs;

use podfate_node::{Distribution, Facts, FoundBy, RuntimeName, Severity, UnusedBecause};
use tempfile::TempDir;

const STOCK: &str = "/etc/containerd/config.toml";
const K3S: &str = "/var/lib/rancher/k3s/agent/etc/containerd/config.toml";
const UNIT: &str = "/lib/systemd/system/containerd.service";

fn node(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, text) in files {
        let path = root.path().join(path.trim_start_matches('/'));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn read(files: &[(&str, &str)]) -> Facts {
    podfate_node::read(node(files).path(), None, &[])
}

fn config(version: u8, top: &str, handlers: &[&str]) -> String {
    let key = match version {
        1 => "cri",
        2 => "io.containerd.grpc.v1.cri",
        _ => "io.containerd.cri.v1.runtime",
    };
    let table =
        |name| format!("[plugins.'{key}'.containerd.runtimes.{name}]\nruntime_type = 'io.containerd.runc.v2'\n");
    format!("version = {version}\n{top}\n{}", handlers.iter().map(table).collect::<String>())
}

fn handlers(files: &[(&str, &str)], version: Option<&str>) -> Option<String> {
    let facts = podfate_node::read(node(files).path(), version.map(|version| version.parse().unwrap()), &[]);
    Some(facts.runtime.unwrap().handlers?.join(" "))
}

fn config_path(files: &[(&str, &str)]) -> String {
    read(files).runtime.unwrap().config
}

#[test]
fn each_version_combines_imports_in_its_own_way() {
    let combined = |main: u8, import: u8, version| {
        let (main, import) = (config(main, "imports = ['conf.d/*.toml']", &["kata"]), config(import, "", &["nvidia"]));
        handlers(&[(STOCK, &main), ("/etc/containerd/conf.d/gpu.toml", &import)], version)
    };
    let all = Some("kata nvidia runc");
    for (main, import, version, expected) in [
        (1, 1, None, Some("nvidia")),
        (2, 2, Some("1.7.27"), Some("nvidia")),
        (2, 2, Some("1.6.20"), Some("kata")),
        (2, 2, Some("2.0"), all),
        (2, 1, Some("1.7"), Some("nvidia")),
        (1, 2, Some("1.7"), None),
        (3, 3, Some("1.7"), None),
        (3, 3, None, all),
        (3, 2, Some("2.1"), Some("kata runc")),
        (3, 2, Some("2.3"), all),
        (2, 3, Some("2.1"), Some("nvidia runc")),
        (2, 3, Some("2.3"), None),
        (4, 3, None, all),
    ] {
        assert_eq!(combined(main, import, version).as_deref(), expected, "{main} imports {import} on {version:?}");
    }
}

#[test]
fn the_version_comes_from_the_binary_or_is_assumed_aloud() {
    let main = config(2, "", &["nvidia"]);
    let stamp = "\0-X github.com/containerd/containerd/v2/version.Version=v2.1.4 -X more";
    assert_eq!(handlers(&[(STOCK, &main), ("/usr/bin/containerd", stamp)], None).unwrap(), "nvidia runc");
    let severities: Vec<_> = read(&[(STOCK, &main)]).problems.iter().map(|problem| problem.severity).collect();
    assert_eq!(severities, [Severity::Error, Severity::Note], "runc is the default and is dropped, on 1.x alone");
}

#[test]
fn the_process_beats_the_unit_which_beats_the_layout() {
    let unit =
        "[Service]\nEnvironment=\"FILE=/a.toml\"\nExecStart=/usr/bin/env A=b containerd \\\n# why\n --config ${FILE}";
    let mut files = vec![(STOCK, ""), (K3S, ""), ("/a.toml", ""), ("/b.toml", ""), ("/c.toml", "")];
    assert_eq!(config_path(&files), K3S);
    files.push((UNIT, unit));
    assert_eq!(config_path(&files), "/a.toml");
    let drop_in =
        "[Service]\nEnvironmentFile=-/etc/default/containerd\nExecStart=\nExecStart=-/usr/bin/containerd $OPTS";
    files.push(("/etc/systemd/system/containerd.service.d/site.conf", drop_in));
    files.push(("/etc/default/containerd", "OPTS=\"--log-level info -c /b.toml\""));
    assert_eq!(config_path(&files), "/b.toml");
    files.push(("/proc/7/cmdline", "containerd\0--config\0/var/run/docker/containerd/containerd.toml\0"));
    files.push(("/proc/12/cmdline", "/usr/bin/containerd\0-c=/c.toml\0"));
    let runtime = read(&files).runtime.unwrap();
    assert_eq!((&*runtime.config, runtime.found_by), ("/c.toml", FoundBy::Process));
}

#[test]
fn k3s_uses_its_own_containerd_unless_told_otherwise() {
    let moved = "/data/agent/etc/containerd/config.toml";
    let files = [(STOCK, ""), (K3S, ""), (moved, ""), ("/proc/9/cmdline", "containerd \0\0\0")];
    let with = |more| config_path(&[&files[..], &[more]].concat());
    assert_eq!(with(("/proc/8/cmdline", "/usr/local/bin/k3s agent\0\0")), K3S);
    assert_eq!(with(("/etc/rancher/k3s/config.yaml", "data-dir: /data")), moved);
    let unit = "[Service]\nExecStart=/usr/local/bin/k3s agent '--container-runtime-endpoint' '/run/containerd/containerd.sock'";
    assert_eq!(with(("/etc/systemd/system/k3s-agent.service", unit)), STOCK);
}

#[test]
fn nvidia_in_a_file_that_nobody_reads_gets_the_toolkit_settings() {
    let (plain, gpu) = (config(2, "", &["runc"]), config(2, "", &["runc", "nvidia"]));
    let facts = read(&[(K3S, &plain), (STOCK, &gpu), (&format!("{K3S}.tmpl"), &config(2, "{{ base }}", &["kata"]))]);
    let runtime = facts.runtime.clone().unwrap();
    let unused: Vec<_> =
        runtime.unused.iter().map(|unused| (&*unused.handlers[0], unused.line, unused.because)).collect();
    assert_eq!(unused, [("kata", 3, UnusedBecause::NotRendered), ("nvidia", 5, UnusedBecause::NotRead)]);
    assert_eq!(runtime.distribution, Distribution::K3s);
    let help = facts.problems[1].help.as_ref().unwrap();
    assert!(help.contains(&format!("CONTAINERD_CONFIG={K3S} and CONTAINERD_SOCKET=/run/k3s/containerd/")), "{help}");
    assert_eq!(serde_json::from_str::<Facts>(&serde_json::to_string(&facts).unwrap()).unwrap(), facts);
}

#[test]
fn a_broken_or_missing_file_is_named_and_leaves_the_handlers_unknown() {
    for (text, file, line) in
        [("version = 2\n[plugins\n", STOCK, Some(2)), ("imports = ['a.toml']", "/etc/containerd/a.toml", None)]
    {
        let facts = read(&[(STOCK, text)]);
        let problem = &facts.problems[0];
        assert_eq!((problem.severity, problem.file.as_deref(), problem.line), (Severity::Error, Some(file), line));
        assert_eq!(facts.runtime.unwrap().handlers, None);
    }
    assert_eq!(handlers(&[(STOCK, "disabled_plugins = ['cri']")], None).unwrap(), "");
    assert_eq!(handlers(&[(STOCK, "\u{feff}imports = ['config.toml']\r\n")], None).unwrap(), "runc");
}

#[cfg(unix)]
#[test]
fn links_stay_inside_the_root() {
    let outside = node(&[("/real.toml", &config(3, "", &["outside"]))]);
    let target = outside.path().join("real.toml").display().to_string();
    for link in [target.clone(), format!("../../../../../../../..{target}")] {
        let root = node(&[(&target, &config(3, "", &["inside"])), ("/etc/containerd/other", "")]);
        std::os::unix::fs::symlink(link, root.path().join(&STOCK[1..])).unwrap();
        assert_eq!(podfate_node::read(root.path(), None, &[]).runtime.unwrap().handlers.unwrap(), ["inside", "runc"]);
    }
    let root = node(&[("/etc/containerd/other", "")]);
    std::os::unix::fs::symlink(STOCK, root.path().join(&STOCK[1..])).unwrap();
    assert!(podfate_node::read(root.path(), None, &[]).problems[0].message.contains("symbolic links"));
}

#[test]
fn the_kubelet_chooses_crio_and_says_what_pods_may_use() {
    let kubelet = "containerRuntimeEndpoint: unix:///var/run/crio/crio.sock\nallowedUnsafeSysctls: [net.core.*]";
    let facts = read(&[
        (STOCK, ""),
        ("/proc/40/cmdline", "/usr/bin/kubelet\0--config=/etc/kubelet.yaml\0"),
        ("/etc/kubelet.yaml", kubelet),
        ("/etc/crio/crio.conf.d/99-gpu", "[crio.runtime.runtimes.nvidia]"),
        ("/var/lib/crio/version", "\"1.30.4+abc\""),
        ("/var/lib/kubelet/seccomp/site/audit.json", "{}"),
        ("/sys/module/apparmor/parameters/enabled", "Y\n"),
        ("/sys/kernel/security/apparmor/profiles", "jail (one) (enforce)\n"),
    ]);
    let runtime = facts.runtime.unwrap();
    assert_eq!((runtime.name, runtime.handlers.unwrap().join(" ")), (RuntimeName::CriO, "nvidia runc".into()));
    assert_eq!(facts.kubelet.allowed_unsafe_sysctls.unwrap(), ["net.core.*"]);
    assert_eq!(facts.kubelet.seccomp_profiles.unwrap(), ["site/audit.json"]);
    assert_eq!((facts.apparmor.enabled, &*facts.apparmor.profiles.unwrap()["jail (one)"]), (Some(true), "enforce"));
}

#[test]
fn what_is_not_there_is_unknown() {
    let facts = read(&[]);
    assert_eq!(facts.problems[0].severity, Severity::Unknown);
    assert_eq!(Facts { problems: Vec::new(), ..facts }, Facts::default());
    assert_eq!(read(&[("/sys/module/loop/refcnt", "0")]).apparmor.enabled, Some(false));
}

#[test]
fn any_unit_leads_to_an_absolute_config() {
    let pieces =
        ["ExecStart=", "Environment=", "containerd ", "-c ", "$A", "${A", "}", "A=", "\"", "'", "\\", "\n", "é", "../"];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100 {
        let unit: String = std::iter::repeat_with(|| random.choice(pieces).unwrap()).take(16).collect();
        let config = config_path(&[(STOCK, ""), (UNIT, &format!("[Service]\nExecStart=containerd {unit}"))]);
        assert!(config.starts_with('/') && !config.contains("/../"), "{unit:?}: {config}");
    }
}

#[test]
fn crio_keeps_its_built_in_handler_and_drops_one_without_a_program() {
    let read = |config| read(&[("/etc/crio/crio.conf", config), ("/usr/bin/crun", ""), ("/opt/gpu", "")]);
    let declared = "[crio.runtime]\ndefault_runtime = 'gpu'\nruntimes = {gpu = {runtime_path = '/opt/gpu'}, gone = {}}";
    let facts = read(declared);
    assert_eq!(facts.problems[0].severity, Severity::Warning);
    assert_eq!(facts.runtime.unwrap().handlers.unwrap(), ["crun", "gpu"]);
    let facts = read("[crio.runtime]\ndefault_runtime = 'gpu'");
    assert_eq!(facts.problems[0].severity, Severity::Error);
    assert_eq!(facts.runtime.unwrap().handlers.unwrap(), ["crun"]);
}

#[test]
fn programs_are_sought_on_the_path_of_the_running_containerd() {
    let config = config(3, "", &["runc"]);
    let mut files = vec![(STOCK, &*config), ("/opt/runc", "")];
    let missing = |files: &[(&str, &str)]| Vec::from_iter(read(files).runtime.unwrap().missing_programs.into_values());
    assert!(missing(&files).is_empty(), "a copy of the config alone proves nothing");
    files.push(("/usr/bin/containerd-shim-runc-v2", ""));
    assert_eq!(missing(&files), ["runc"]);
    files.extend([("/proc/5/cmdline", "containerd\0"), ("/proc/5/environ", "A=b\0PATH=/usr/bin:/opt\0")]);
    assert!(missing(&files).is_empty());
}

#[test]
fn containerd_needs_the_apparmor_parser() {
    let mut files = vec![(STOCK, ""), ("/sys/module/apparmor/parameters/enabled", "Y"), ("/sbin/init", "")];
    assert!(read(&files).apparmor_obstacle().unwrap().contains("apparmor_parser"));
    files.push(("/sbin/apparmor_parser", ""));
    assert_eq!(read(&files).apparmor_obstacle(), None);
}
