//! The kubelet's flags and config file.

use podfate_data::Value;

use crate::Kubelet;
use crate::command::{Command, Programs};
use crate::root::{Reported, Root, join};

const DEFAULT_ROOT: &str = "/var/lib/kubelet";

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
        Kubelet {
            seccomp_profiles: seccomp_root.as_ref().and_then(profiles),
            seccomp_root,
            allowed_unsafe_sysctls: self.unsafe_sysctls(),
        }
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

/// `None` if a file that the command names is not there.
fn configs(root: &Root, command: &Command) -> Result<Option<Vec<Value>>, Reported> {
    let mut files = Vec::from_iter(command.flag(&["config"]));
    if let Some(folder) = command.flag(&["config-dir"]) {
        files.extend(root.files_below(&folder)?.into_iter().filter(|file| file.ends_with(".conf")));
    }
    files.iter().map(|file| root.yaml(file)).collect()
}
