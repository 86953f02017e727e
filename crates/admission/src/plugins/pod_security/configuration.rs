//! The plugin's own configuration: the levels of namespaces that name none, and who is exempt
//! (`PodSecurityConfiguration`, k8s.io/pod-security-admission/admission/api).

use podfate_data::go::Quoted;
use podfate_data::{Pointer, ServerVersion, Text, Value, map};
use podfate_registry::names::Syntax;

use super::labels::{PREFIX, bad_labels};
use super::{Level, Mode};
pub use crate::stage::PodSecurityConfiguration as Configuration;

const MODES: [Mode; 3] = [Mode::Enforce, Mode::Audit, Mode::Warn];
const EXEMPTIONS: [(&str, Option<Syntax>); 3] =
    [("namespaces", Some(Syntax::DnsLabel)), ("runtimeClasses", Some(Syntax::DnsSubdomain)), ("usernames", None)];

impl Configuration {
    /// Reads one. The error is a field with which kube-apiserver would not start, and why.
    pub fn new(written: &Value) -> Result<Configuration, (Pointer, String)> {
        let refuse = |path: Pointer, why: &str| Err((path.clone(), format!("{} {why}", path.to_field_path())));
        let version = written["apiVersion"].str().strip_prefix("pod-security.admission.config.k8s.io/");
        if written["kind"] != "PodSecurityConfiguration" || !matches!(version, Some("v1" | "v1beta1" | "v1alpha1")) {
            return refuse(
                "/kind".into(),
                "must be PodSecurityConfiguration, of pod-security.admission.config.k8s.io/v1",
            );
        }
        for (key, part) in written.entries().iter().filter(|(key, _)| key != "apiVersion" && key != "kind") {
            if !matches!(&**key, "defaults" | "exemptions") || !part.is_null() && part.as_map().is_none() {
                return refuse(Pointer::default().key(key), "must be one of the maps defaults and exemptions");
            }
        }
        let mut labels = map! {};
        for (key, value) in written["defaults"].entries() {
            let (path, label) = (Pointer::new("/defaults").key(key), format!("{PREFIX}{key}"));
            if !MODES.iter().any(|mode| label == mode.label() || label == mode.version_label()) {
                return refuse(path, "is not enforce, audit, warn or the version of one");
            }
            if !value.is_empty() {
                labels.set(&label, value);
            }
            if let Some(bad) = bad_labels(&map! { "metadata" => map! { "labels" => &labels } }).first() {
                return refuse(path, bad.rule);
            }
        }
        for (key, names) in written["exemptions"].entries() {
            let path = Pointer::new("/exemptions").key(key);
            let known = EXEMPTIONS.iter().find(|(known, _)| key == known);
            let Some((_, syntax)) = known.filter(|_| names.is_null() || names.as_list().is_some()) else {
                return refuse(path, "must be one of the lists namespaces, runtimeClasses and usernames");
            };
            let mut seen = std::collections::HashSet::new();
            for (index, name) in names.items().iter().map(Value::str).enumerate() {
                if name.is_empty() || syntax.is_some_and(|syntax| !syntax.accepts(name)) || !seen.insert(name) {
                    return refuse(path.index(index), "must be a valid name that is listed once");
                }
            }
        }
        let defaults = map! { "metadata" => map! { "labels" => labels } };
        Ok(Configuration { defaults, exemptions: written["exemptions"].clone() })
    }

    fn lists(&self, list: &str, name: &str) -> bool {
        self.exemptions[list].strs().any(|exempt| exempt == name)
    }

    pub(super) fn exempts_namespace(&self, name: &str) -> bool {
        self.lists("namespaces", name)
    }

    pub(super) fn exempts_user(&self, name: &str) -> bool {
        self.lists("usernames", name)
    }

    pub(super) fn exempts_runtime(&self, pod: &Value) -> bool {
        self.lists("runtimeClasses", pod["spec"]["runtimeClassName"].str())
    }

    /// The namespace with a label for each default that holds in it (`PolicyToEvaluate`,
    /// k8s.io/pod-security-admission/api/helpers.go).
    pub(super) fn applied_to(&self, namespace: &Value, release: &ServerVersion) -> Value {
        let level = |holder: &Value, mode: Mode| Level::named(holder.labels()[mode.label()].str());
        let usual_warning = level(&self.defaults, Mode::Warn).unwrap_or(Level::Privileged);
        let warning_follows = release.since(26)
            && !namespace.labels().has(Mode::Warn.label())
            && level(namespace, Mode::Enforce) > Some(usual_warning);
        let mut labelled = namespace.clone();
        let labels = labelled.entry("metadata").entry("labels");
        for mode in MODES.into_iter().filter(|mode| *mode != Mode::Warn || !warning_follows) {
            for (label, unset) in [(mode.label(), "privileged"), (mode.version_label(), "latest")] {
                labels.set_default(label, self.defaults.labels()[label].as_str().unwrap_or(unset));
            }
        }
        labelled
    }

    /// The warning for the labels of an exempt namespace (`exemptNamespaceWarning`).
    pub(super) fn ignored_labels(&self, namespace: &Value, release: &ServerVersion) -> Option<String> {
        let [own, usual] = [namespace, &map! {}].map(|holder| self.applied_to(holder, release));
        let differs = |mode: &Mode| {
            let [own, usual] = [&own, &usual].map(|holder| mode.standard(holder, release));
            own.level != usual.level || own.level != Level::Privileged && own != usual
        };
        let is_written =
            |mode: &Mode| namespace.labels().has(mode.label()) || namespace.labels().has(mode.version_label());
        let strict = |mode: Mode| {
            let standard = Some(mode.standard(&own, release)).filter(|standard| standard.level != Level::Privileged)?;
            Some(Text::from(format!("{}={standard}", mode.label().trim_start_matches(PREFIX))))
        };
        let is_moot = MODES.into_iter().filter_map(strict).next().is_none() || !MODES.iter().any(differs);
        let policy: Vec<_> =
            MODES.into_iter().filter(is_written).filter_map(strict).map(|text| text.to_string()).collect();
        let (name, policy) = (Quoted(namespace.name()), policy.join(", "));
        (!is_moot && release.since(25))
            .then(|| format!("namespace {name} is exempt from Pod Security, and the policy ({policy}) will be ignored"))
    }
}
