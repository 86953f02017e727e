//! Finds, merges and reads kubeconfigs by kubectl's rules (`ClientConfigLoadingRules.Load`,
//! k8s.io/client-go/tools/clientcmd/loader.go). No error here quotes the file.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_data::Value;

/// The fields that name a file, which counts from the kubeconfig's own folder.
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/// What one context says. A field that is null or `""` is left out, since Go cannot tell it from none.
pub(super) struct Context {
    pub namespace: String,
    pub cluster: Value,
    pub user: Value,
}

/// Several kubeconfigs, of which the first to set something wins.
pub(super) struct Kubeconfigs(Vec<(PathBuf, Value)>);

impl Kubeconfigs {
    /// The file `named`, or else those of `$KUBECONFIG` that exist, or else `~/.kube/config` if it does.
    pub fn read(named: Option<&Path>) -> anyhow::Result<Kubeconfigs> {
        let paths = named.map_or_else(
            || usual_paths().into_iter().filter(|path| path.exists()).collect(),
            |path| vec![path.to_owned()],
        );
        let mut all = Vec::new();
        for path in paths {
            let documents =
                documents_in(&path).with_context(|| format!("cannot read the kubeconfig {}", path.display()))?;
            all.extend(documents.into_iter().map(|document| (path.clone(), document)));
        }
        Ok(Kubeconfigs(all))
    }

    /// The name of the current context, if there is one.
    pub fn current(&self) -> Option<&str> {
        self.0.iter().map(|(_, config)| config["current-context"].str()).find(|name| !name.is_empty())
    }

    /// Why there is no current context, after [`Kubeconfigs::read`] of `named`.
    pub fn no_context(&self, named: Option<&Path>) -> anyhow::Error {
        if !self.0.is_empty() || named.is_some() {
            return anyhow!("the kubeconfig has no current context: pass --context");
        }
        let paths: Vec<_> = usual_paths().iter().map(|path| path.display().to_string()).collect();
        anyhow!("cannot read the kubeconfig {}: it is missing or empty; pass --kubeconfig FILE", paths.join(", "))
    }

    pub fn context(&self, name: &str) -> anyhow::Result<Context> {
        let Some(context) = self.entry("context", name) else {
            bail!("the kubeconfig has no context {name}; `kubectl config get-contexts` lists them");
        };
        let Some(cluster) = self.entry("cluster", context["cluster"].str()) else {
            bail!("the context {name} names the cluster {:?}, which the kubeconfig lacks", context["cluster"].str());
        };
        Ok(Context {
            namespace: context["namespace"].as_str().unwrap_or("default").into(),
            user: self.entry("user", context["user"].str()).unwrap_or_default(),
            cluster,
        })
    }

    fn entry(&self, kind: &str, name: &str) -> Option<Value> {
        let list = format!("{kind}s");
        let (path, mut entry) = self.0.iter().find_map(|(path, config)| {
            Some((path, config[list.as_str()].items().iter().find(|entry| entry["name"].str() == name)?[kind].clone()))
        })?;
        entry.make_map().retain(|_, value| !value.is_null() && value.as_str().is_none_or(|text| !text.is_empty()));
        let beside = |file: &Value| path.with_file_name("").join(file.str()).to_string_lossy().as_ref().into();
        for field in FILES {
            entry.get_mut(field).into_iter().for_each(|file| *file = beside(file));
        }
        // A command without a separator is looked up in $PATH.
        let command = entry.get_mut("exec").and_then(|exec| exec.get_mut("command"));
        command
            .filter(|command| command.str().contains(std::path::is_separator))
            .into_iter()
            .for_each(|command| *command = beside(command));
        Some(entry)
    }
}

fn usual_paths() -> Vec<PathBuf> {
    match std::env::var_os("KUBECONFIG").filter(|listed| !listed.is_empty()) {
        Some(listed) => std::env::split_paths(&listed).collect(),
        None => Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube").join("config"))),
    }
}

fn documents_in(path: &Path) -> anyhow::Result<Vec<Value>> {
    let text = podfate_yaml::decode(std::fs::read(path)?)?;
    let line = |offset: usize| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
    let documents =
        podfate_yaml::read(&text).map_err(|error| anyhow!("line {} is not valid YAML", line(error.offset)))?;
    let is_kubeconfig = |value: &Value| value.as_map().is_some() && matches!(value["kind"].str(), "" | "Config");
    match documents.iter().find(|document| !is_kubeconfig(&document.value)) {
        Some(other) => bail!("what starts at line {} is no kubeconfig", line(other.range.start)),
        None => Ok(documents.into_iter().map(|document| document.value).collect()),
    }
}

/// The bytes in the field `{name}-data` of `entry`, or else in the file that its field `name` names.
pub(super) fn data_or_file(entry: &Value, name: &str) -> anyhow::Result<Option<Vec<u8>>> {
    if let Some(data) = entry[format!("{name}-data").as_str()].as_str() {
        let decoded = BASE64_STANDARD.decode(data.split_whitespace().collect::<String>());
        return decoded.map(Some).map_err(|_| anyhow!("the kubeconfig's {name}-data is not base64"));
    }
    // A key that was pasted into the wrong field must not be printed as a path.
    let read = |path: &str| {
        let shown = if path.len() > 200 || path.contains('\n') { "(too long for a path)" } else { path };
        std::fs::read(path).with_context(|| format!("cannot read the kubeconfig's {name} {shown}"))
    };
    entry[name].as_str().map(read).transpose()
}
