//! What is known of one version.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use podfate_data::{Value, Version};

use super::declarations::Declarations;

/// The OpenAPI document, in a version's folder.
pub const OPENAPI: &str = "openapi.json";
/// The resource lists of a server with default flags.
pub const SERVED: &str = "served.json";
/// The lists of objects that such a server starts with.
pub const STOCK: &str = "stock.json";

/// One version's documents. Only a captured version has `served` and `stock`; the others' are null.
pub struct Source {
    /// The version.
    pub version: Version,
    /// See [`OPENAPI`].
    pub openapi: Value,
    /// See [`SERVED`].
    pub served: Value,
    /// See [`STOCK`].
    pub stock: Value,
    /// Its Go types.
    pub declarations: Declarations,
}

impl Source {
    /// Reads `folder/VERSION` and the clones.
    pub fn read(folder: &Path, clones: &[PathBuf], version: Version) -> Result<Source> {
        let folder = folder.join(version.to_string());
        let read = |name: &str| -> Result<Value> {
            let path = folder.join(name);
            let bytes = std::fs::read(&path).with_context(|| path.display().to_string())?;
            Value::from_json(bytes).with_context(|| path.display().to_string())
        };
        let (served, stock) = if folder.join(SERVED).exists() { (read(SERVED)?, read(STOCK)?) } else { <_>::default() };
        Ok(Source {
            version,
            openapi: read(OPENAPI)?,
            served,
            stock,
            declarations: Declarations::read(clones, version)?,
        })
    }

    /// Whether a real server gave the documents.
    pub fn is_captured(&self) -> bool {
        !self.served.is_null()
    }

    /// The schemas by their long names, from OpenAPI 2 or its JSON Schema form.
    pub fn definitions(&self) -> &Value {
        self.openapi.get("definitions").unwrap_or(&self.openapi["$defs"])
    }
}

/// `core.v1.Pod` for `io.k8s.api.core.v1.Pod`.
pub fn short_name(long: &str) -> &str {
    long.rmatch_indices('.').nth(2).map_or(long, |(dot, _)| &long[dot + 1..])
}
