//! Programs from conda-forge, installed on first use.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use podfate_data::Version;

/// The folder that holds etcd, the control plane's servers and kubectl of a version.
pub fn kubernetes(version: Version) -> Result<PathBuf> {
    let packages = [&format!("kubernetes-server={version}"), &format!("kubernetes-client={version}"), "etcd"];
    environment(&version.to_string(), &packages, &["etcd", "kube-apiserver", "kubectl"])
}

/// The folder that holds conftest and opa.
pub fn peers() -> Result<PathBuf> {
    environment("peers", &["conftest", "opa"], &["conftest", "opa"])
}

/// The program helm.
pub fn helm() -> Result<PathBuf> {
    Ok(environment("helm", &["kubernetes-helm"], &["helm"])?.join("helm"))
}

/// The program kustomize.
pub fn kustomize() -> Result<PathBuf> {
    Ok(environment("kustomize", &["kustomize"], &["kustomize"])?.join("kustomize"))
}

/// Kyverno's CLI, in the version that podfate models.
pub fn kyverno() -> Result<PathBuf> {
    Ok(environment("kyverno", &["kyverno-cli=1.17.1"], &["kyverno"])?.join("kyverno"))
}

pub(crate) fn root() -> Result<PathBuf> {
    match std::env::var_os("PODFATE_PLANES") {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(std::env::home_dir().context("no home folder; set PODFATE_PLANES")?.join(".cache/podfate-planes")),
    }
}

fn environment(name: &str, packages: &[&str], programs: &[&str]) -> Result<PathBuf> {
    let root = root()?;
    let prefix = root.join(name);
    let bin = prefix.join("bin");
    fs::create_dir_all(&root).with_context(|| format!("cannot create {}", root.display()))?;
    // Held while looking too, so that nobody starts a program that is half installed.
    let lock = File::create(root.join(format!("{name}.lock")))?;
    lock.lock()?;
    if programs.iter().all(|program| bin.join(program).exists()) {
        return Ok(bin);
    }
    eprintln!("installing {} into {}", packages.join(" "), prefix.display());
    let mut command = Command::new("micromamba");
    command.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "--prefix"]).arg(&prefix).args(packages);
    match command.stdout(io::stderr()).status() {
        Ok(status) => ensure!(status.success(), "micromamba could not install {}", packages.join(" ")),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("micromamba is not on PATH; it is one static program, the conda-forge package `micromamba`")
        }
        Err(error) => return Err(error).context("cannot run micromamba"),
    }
    Ok(bin)
}
