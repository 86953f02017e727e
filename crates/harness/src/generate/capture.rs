//! A real server's documents, saved for [`super::tables`].

use std::path::Path;

use anyhow::{Context, Result};
use podfate_data::{Value, Version};

use super::source::{OPENAPI, SERVED, STOCK};
use crate::plane::{Client, Plane};

const EVERYTHING_ON: [&str; 2] = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"];

const STOCK_COLLECTIONS: [&str; 6] = [
    "/api/v1/namespaces",
    "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
    "/apis/rbac.authorization.k8s.io/v1/clusterroles",
    "/apis/rbac.authorization.k8s.io/v1/rolebindings",
    "/apis/rbac.authorization.k8s.io/v1/roles",
    "/apis/scheduling.k8s.io/v1/priorityclasses",
];

/// Writes `sources/VERSION`, from one server with every API on and one with default flags.
pub fn write(sources: &Path, version: Version) -> Result<()> {
    let folder = sources.join(version.to_string());
    std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    let save = |name: &str, document: Value| std::fs::write(folder.join(name), document.to_string()).context("saving");

    let openapi = Plane::start(version, &EVERYTHING_ON.map(String::from))?.client().get("/openapi/v2")?;
    save(OPENAPI, openapi.success()?)?;

    let plane = Plane::start(version, &[])?;
    let client = plane.client();
    let groups = client.get("/apis")?.success()?;
    let versions = groups["groups"].items().iter().flat_map(|group| group["versions"].items());
    let paths = versions.map(|version| format!("/apis/{}", version["groupVersion"].str()));
    save(SERVED, get_all(client, paths.chain(["/api/v1".into()]))?)?;
    save(STOCK, get_all(client, STOCK_COLLECTIONS.map(String::from))?)
}

fn get_all(client: &Client, paths: impl IntoIterator<Item = String>) -> Result<Value> {
    paths.into_iter().map(|path| client.get(&path)?.success()).collect()
}
