//! The kubelet's flags and config file.

use std::collections::BTreeMap;

use podfate_data::Value;

use crate::command::{Command, Programs};
use crate::root::{Reported, Root, join};
use crate::{Kubelet, Problem, Severity};

const DEFAULT_ROOT: &str = "/var/lib/kubelet";
const MAX_PROFILE: u64 = 4 << 20;
/// What a seccomp rule may do (`LinuxSeccompAction`, the OCI runtime specification).
const ACTIONS: [&str; 9] = ["ALLOW", "ERRNO", "KILL", "KILL_PROCESS", "KILL_THREAD", "LOG", "NOTIFY", "TRACE", "TRAP"];

/// How the kubelet is set up. One that k3s embeds has no command of its own.
pub(crate) struct Setup {
    command: Option<Command>,
    /// The config file and its drop-ins, in order, if they could be read.
    configs: Option<Vec<Value>>,
}

impl Setup {
    pub(crate) fn find(root: &Root, programs: &Programs) -> Setup {
        let command = programs.find("kubelet", &["kubelet"]).map(|(command, _)| command);
        let configs = command.as_ref().and_then(|command| configs(root, command).ok().flatten());
        Setup { command, configs }
    }

    fn configured(&self, key: &str) -> Option<&Value> {
        self.configs.iter().flatten().rev().find_map(|config| config.get(key))
    }

    pub(crate) fn runtime_endpoint(&self) -> Option<String> {
        let flag = self.command.as_ref()?.flag(&["container-runtime-endpoint"]);
        flag.or_else(|| Some(self.configured("containerRuntimeEndpoint")?.str().into())).filter(|set| !set.is_empty())
    }

    pub(crate) fn facts(&self, root: &Root) -> Kubelet {
        let home = self.command.as_ref().and_then(|command| command.flag(&["root-dir"]));
        let home = home.map_or(DEFAULT_ROOT.into(), |home| join("/", &home));
        let seccomp_root = root.exists(&home).then(|| join(&home, "seccomp"));
        let profiles = |folder: &String| {
            let relative = |file: &String| Some(file.strip_prefix(folder)?.trim_start_matches('/').to_owned());
            Some(root.files_below(folder).ok()?.iter().filter_map(relative).collect())
        };
        let seccomp_profiles: Option<Vec<String>> = seccomp_root.as_ref().and_then(profiles);
        let is_invalid = |file: &&String| is_invalid_profile(root, &format!("{home}/seccomp/{file}"));
        let numa_nodes = root.glob("/sys/devices/system/node/node[0-9]*").unwrap_or_default().len();
        let policy = self.setting("topology-manager-policy", "topologyManagerPolicy");
        Kubelet {
            invalid_seccomp_profiles: seccomp_profiles.iter().flatten().filter(is_invalid).cloned().collect(),
            seccomp_profiles,
            cluster_domain: self.setting("cluster-domain", "clusterDomain").or_else(|| self.default_of("")),
            ids_per_pod: self.configured("userNamespaces").and_then(|set| set["idsPerPod"].as_int()),
            topology_manager_policy: policy.or_else(|| self.default_of("none")),
            numa_nodes: Some(numa_nodes).filter(|count| *count > 0),
            feature_gates: self.feature_gates(),
            seccomp_root,
            allowed_unsafe_sysctls: self.unsafe_sysctls(),
        }
    }

    /// A flag overrides the config.
    fn setting(&self, flag: &str, key: &str) -> Option<String> {
        self.command.as_ref()?.flag(&[flag]).or_else(|| Some(self.configured(key)?.as_str()?.into()))
    }

    /// A default holds only if every config could be read.
    fn default_of(&self, value: &str) -> Option<String> {
        self.configs.as_ref().map(|_| value.into())
    }

    fn feature_gates(&self) -> BTreeMap<String, bool> {
        let configured = self.configs.iter().flatten().flat_map(|config| config["featureGates"].entries());
        let flags = self.command.iter().flat_map(|command| command.values(&["feature-gates"]));
        let flagged = flags.flat_map(|list| list.split(',')).filter_map(|gate| gate.split_once('='));
        let flagged = flagged.map(|(name, on)| (name.to_owned(), on.eq_ignore_ascii_case("true")));
        configured.map(|(name, on)| (name.to_string(), on.is_true())).chain(flagged).collect()
    }

    fn unsafe_sysctls(&self) -> Option<Vec<String>> {
        let flags = self.command.as_ref()?.values(&["allowed-unsafe-sysctls"]);
        let flagged: Vec<String> = flags.flat_map(|list| list.split(',')).map(String::from).collect();
        if !flagged.is_empty() {
            return Some(flagged);
        }
        self.configs.as_ref()?;
        Some(self.configured("allowedUnsafeSysctls").into_iter().flat_map(Value::strs).map(String::from).collect())
    }
}

/// The folder may hold other files than profiles, so only one that is named like a profile is worth a warning.
fn is_invalid_profile(root: &Root, path: &str) -> bool {
    let Some(bytes) = root.bytes(path, MAX_PROFILE).ok().filter(|bytes| (bytes.len() as u64) < MAX_PROFILE) else {
        return false;
    };
    let is_invalid = !Value::from_json(bytes).is_ok_and(|profile| is_profile(&profile));
    if is_invalid && path.ends_with(".json") {
        let message = "this seccomp profile is no JSON object with known actions, so no container starts with it";
        root.report(Problem::new(Severity::Warning, message).at(path, None));
    }
    is_invalid
}

/// runc takes a profile with neither a default action nor rules for none (`SetupSeccomp`,
/// libcontainer/specconv/spec_linux.go).
fn is_profile(profile: &Value) -> bool {
    let is_action = |action: &Value| action.str().strip_prefix("SCMP_ACT_").is_some_and(|name| ACTIONS.contains(&name));
    let (default, rules) = (&profile["defaultAction"], profile["syscalls"].items());
    let is_blank = default.is_empty() && rules.is_empty();
    let mut named = rules.iter().filter(|rule| !rule["names"].is_empty());
    profile.as_map().is_some() && (is_blank || is_action(default) && named.all(|rule| is_action(&rule["action"])))
}

/// `None` if a file that the command names is not there.
fn configs(root: &Root, command: &Command) -> Result<Option<Vec<Value>>, Reported> {
    let mut files = Vec::from_iter(command.flag(&["config"]));
    if let Some(folder) = command.flag(&["config-dir"]) {
        files.extend(root.files_below(&folder)?.into_iter().filter(|file| file.ends_with(".conf")));
    }
    files.iter().map(|file| root.yaml(file)).collect()
}
