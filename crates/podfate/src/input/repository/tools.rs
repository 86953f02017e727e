//! Runs the user's helm, kustomize or kubectl in a temporary folder, cut off from clusters and the network.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail};

use super::files::{self, real};

/// No port has this number, so a connection fails before a socket is opened.
const NOWHERE: &str = "http://0.0.0.0:65536";

/// A program that renders.
#[derive(Clone, Copy)]
pub(super) enum Tool {
    Helm,
    Kustomize,
}

impl Tool {
    /// The programs that can do its work, each with its subcommand.
    fn programs(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Tool::Helm => &[("helm", "template")],
            Tool::Kustomize => &[("kustomize", "build"), ("kubectl", "kustomize")],
        }
    }
}

/// Whether the user's helm is of version 3.
pub fn is_helm_3() -> bool {
    let output = Command::new("helm").args(["version", "--short"]).stdin(Stdio::null()).output();
    output.is_ok_and(|output| output.stdout.starts_with(b"v3."))
}

/// A temporary folder for one render.
pub(super) struct Scratch {
    path: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> anyhow::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        // Values may be secret.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("podfate").tempdir().context("cannot make a temporary folder")?;
        Ok(Scratch { path: real(folder.path()), _folder: folder })
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Where the copy of the absolute `path` goes. Copies lie to each other as their originals do.
    pub fn copy_of(&self, path: &Path) -> PathBuf {
        let steps = path.components().filter(|step| matches!(step, Component::Normal(_)));
        self.join("copy").join(steps.collect::<PathBuf>())
    }

    /// What `tool` prints for `subject`. An error has the tool's message.
    pub fn run(&self, tool: Tool, arguments: &[OsString], subject: &str) -> anyhow::Result<String> {
        let kubeconfig = self.join("kubeconfig");
        files::write(
            &kubeconfig,
            format!(
                "{{apiVersion: v1, kind: Config, current-context: none, clusters: [{{name: none, cluster: {{server: \
                 '{NOWHERE}'}}}}], contexts: [{{name: none, context: {{cluster: none}}}}]}}\n"
            ),
        )?;
        for (program, subcommand) in tool.programs() {
            let mut command = Command::new(program);
            command.arg(subcommand).args(arguments).stdin(Stdio::null());
            for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("HELM_KUBE")) {
                command.env_remove(name);
            }
            // What is known to be remote never reaches a tool. This stops the rest.
            command.env("KUBECONFIG", &kubeconfig).env("GIT_ALLOW_PROTOCOL", "none");
            command.envs(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map(|name| (name, NOWHERE)));
            command.env_remove("NO_PROXY").env_remove("no_proxy");
            let output = match command.output() {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                output => output.with_context(|| format!("cannot run {program}"))?,
            };
            if !output.status.success() {
                bail!("{program} cannot render {subject}: {}", self.message(&output));
            }
            return String::from_utf8(output.stdout).with_context(|| format!("{program} printed no text"));
        }
        match tool {
            Tool::Helm => bail!("{subject} is a chart, and helm is not on PATH: install it, or pipe manifests in"),
            Tool::Kustomize => bail!(
                "{subject} needs kustomize, and neither that nor kubectl is on PATH: install one, or pipe manifests in"
            ),
        }
    }

    /// The tool's complaint, with the paths of the originals.
    fn message(&self, output: &std::process::Output) -> String {
        let said = String::from_utf8_lossy(&output.stderr);
        let is_noise = |line: &&str| line.starts_with("# Warning: ") || line.starts_with("Use --debug flag");
        let lines: Vec<_> = said.lines().filter(|line| !line.trim().is_empty() && !is_noise(line)).collect();
        let working_folder = format!("{}/", self.copy_of(files::working_folder()).display());
        let message = lines.join("\n").replace(&working_folder, "").replace(&*self.join("copy").to_string_lossy(), "");
        let message = message.trim_start_matches("Error: ").trim_start_matches("error: ");
        if message.is_empty() { output.status.to_string() } else { message.into() }
    }
}
