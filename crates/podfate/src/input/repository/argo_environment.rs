//! The variables that Argo CD fills into a source's settings (docs/user-guide/build-environment.md of argoproj/argo-cd).

use podfate_data::{Value, map};

/// Stands for the commit, which is not made yet.
const REVISION: &str = "abcdef0123456789abcdef0123456789abcdef01";

/// The variables of one source, without their prefix `ARGOCD_APP_`.
pub(super) struct Environment(Value);

impl Environment {
    pub fn of(application: &Value, source: &Value) -> Environment {
        Environment(map! {
            "NAME" => application.name(),
            "NAMESPACE" => &application["spec"]["destination"]["namespace"],
            "PROJECT_NAME" => &application["spec"]["project"],
            "REVISION" => REVISION,
            "REVISION_SHORT" => &REVISION[..7],
            "REVISION_SHORT_8" => &REVISION[..8],
            "SOURCE_PATH" => &source["path"],
            "SOURCE_REPO_URL" => &source["repoURL"],
            "SOURCE_TARGET_REVISION" => &source["targetRevision"],
        })
    }

    /// As Go's `os.Expand`: `$A` and `${A}` are empty unless they are set, and `$$` is `$`.
    pub fn expand(&self, text: &str) -> String {
        let (mut out, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            out += before;
            let end = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let (name, after) = braced.unwrap_or_else(|| after.split_at(end));
            if name.is_empty() {
                out.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            } else {
                out += name.strip_prefix("ARGOCD_APP_").map_or("", |name| self.0[name].str());
                rest = after;
            }
        }
        out + rest
    }

    /// The same, for each value of a map.
    pub fn expand_values(&self, pairs: &Value) -> Value {
        let mut all = pairs.clone();
        for (key, value) in pairs.entries().iter().filter_map(|(key, value)| Some((key, value.as_str()?))) {
            all.set(key, self.expand(value).as_str());
        }
        all
    }
}
