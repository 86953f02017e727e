//! SCCs that OpenShift does not store (`ValidateSecurityContextConstraints`, in openshift/kubernetes), or that it
//! stores and that then fail every pod of the cluster (`NewSimpleProvider`, sccmatching/provider.go).

use podfate_admission::plugins::security_context::checks::matches_sysctl;
use podfate_cluster::Defect;
use podfate_data::{Pointer, Value};

pub(super) const SWITCHES: [&str; 8] = [
    "allowHostDirVolumePlugin",
    "allowHostIPC",
    "allowHostNetwork",
    "allowHostPID",
    "allowHostPorts",
    "allowPrivilegeEscalation",
    "allowPrivilegedContainer",
    "readOnlyRootFilesystem",
];
const LISTS: [&str; 9] = [
    "allowedCapabilities",
    "allowedUnsafeSysctls",
    "defaultAddCapabilities",
    "forbiddenSysctls",
    "groups",
    "requiredDropCapabilities",
    "seccompProfiles",
    "users",
    "volumes",
];
const ANY_OR_FIXED: &[&str] = &["MustRunAs", "RunAsAny"];

/// The first defect of `scc`.
pub(super) fn check(scc: &Value) -> Result<(), Defect> {
    let rules = Rules(scc);
    rules.types()?;
    rules.strategies()?;
    rules.lists()
}

struct Rules<'a>(&'a Value);

impl Rules<'_> {
    fn at(&self, path: &str) -> &Value {
        Pointer::new(path).find(self.0).unwrap_or(Value::null())
    }

    fn need(&self, holds: bool, path: &str, demand: &str) -> Result<(), Defect> {
        let message = || format!("{} {demand}", Pointer::new(path).to_field_path());
        if holds { Ok(()) } else { Err(Defect::new(self.0, path, message())) }
    }

    fn optional(&self, path: &str, is_valid: impl Fn(&Value) -> bool, demand: &str) -> Result<(), Defect> {
        self.need(self.at(path).is_null() || is_valid(self.at(path)), path, demand)
    }

    fn id(&self, path: &str) -> Result<(), Defect> {
        self.optional(path, |id| id.as_int().is_some_and(|id| id >= 0), "must be a whole number, and not negative")
    }

    fn one_of(&self, path: &str, names: &[&str]) -> Result<(), Defect> {
        self.need(names.contains(&self.at(path).str()), path, &format!("must be one of {}", names.join(", ")))
    }

    fn types(&self) -> Result<(), Defect> {
        for switch in SWITCHES.into_iter().chain(["defaultAllowPrivilegeEscalation"]) {
            self.optional(&format!("/{switch}"), |value| value.as_bool().is_some(), "must be true or false")?;
        }
        let is_texts = |list: &Value| list.as_list().is_some_and(|all| all.iter().all(|item| item.as_str().is_some()));
        for list in LISTS {
            self.optional(&format!("/{list}"), is_texts, "must be a list of strings")?;
        }
        for list in ["/allowedFlexVolumes", "/fsGroup/ranges", "/supplementalGroups/ranges"] {
            let is_maps = |list: &Value| list.as_list().is_some_and(|all| all.iter().all(|it| it.as_map().is_some()));
            self.optional(list, is_maps, "must be a list of maps")?;
        }
        for path in ["/fsGroup", "/supplementalGroups", "/seLinuxContext/seLinuxOptions"] {
            self.optional(path, |value| value.as_map().is_some(), "must be a map")?;
        }
        for field in ["level", "role", "type", "user"] {
            let path = format!("/seLinuxContext/seLinuxOptions/{field}");
            self.optional(&path, |value| value.as_str().is_some(), "must be a string")?;
        }
        let ids = ["/priority", "/runAsUser/uid", "/runAsUser/uidRangeMin", "/runAsUser/uidRangeMax"];
        ids.into_iter().try_for_each(|path| self.id(path))
    }

    fn strategies(&self) -> Result<(), Defect> {
        self.one_of("/runAsUser/type", &["MustRunAs", "MustRunAsNonRoot", "MustRunAsRange", "RunAsAny"])?;
        self.one_of("/seLinuxContext/type", ANY_OR_FIXED)?;
        let user = &self.0["runAsUser"];
        let has_uid = user["type"] != "MustRunAs" || user.has("uid");
        self.need(has_uid, "/runAsUser/uid", "is needed for MustRunAs; without it, OpenShift admits no pod at all")?;
        let is_paired = user["type"] != "MustRunAsRange" || user.has("uidRangeMin") == user.has("uidRangeMax");
        self.need(is_paired, "/runAsUser", "needs both uidRangeMin and uidRangeMax, or neither")?;
        for field in ["fsGroup", "supplementalGroups"] {
            if !self.0[field]["type"].is_empty() {
                self.one_of(&format!("/{field}/type"), ANY_OR_FIXED)?;
            }
            for (index, range) in self.0[field]["ranges"].items().iter().enumerate() {
                let [min, max] = ["min", "max"].map(|end| format!("/{field}/ranges/{index}/{end}"));
                self.id(&min)?;
                self.id(&max)?;
                self.need(range["min"].int() <= range["max"].int(), &min, "cannot be greater than max")?;
            }
        }
        if self.0.has("userNamespaceLevel") {
            self.one_of("/userNamespaceLevel", &["AllowHostLevel", "RequirePodLevel"])?;
        }
        let escalates = self.0["defaultAllowPrivilegeEscalation"].is_true();
        let demand = "cannot be true while allowPrivilegeEscalation is false";
        self.need(
            !escalates || !self.0["allowPrivilegeEscalation"].is_false(),
            "/defaultAllowPrivilegeEscalation",
            demand,
        )
    }

    fn lists(&self) -> Result<(), Defect> {
        let scc = self.0;
        let has = |list: &str, name: &str| scc[list].strs().any(|listed| listed == name);
        for list in ["allowedCapabilities", "defaultAddCapabilities"] {
            for (index, name) in scc[list].strs().enumerate() {
                let clashes =
                    has("requiredDropCapabilities", name) || name == "*" && !scc["requiredDropCapabilities"].is_empty();
                self.need(!clashes, &format!("/{list}/{index}"), "contradicts requiredDropCapabilities")?;
            }
        }
        self.need(
            !has("volumes", "none") || scc["volumes"].items().len() == 1,
            "/volumes",
            "may hold none only alone",
        )?;
        for (index, allowed) in scc["allowedFlexVolumes"].items().iter().enumerate() {
            let path = format!("/allowedFlexVolumes/{index}");
            self.need(!allowed["driver"].str().is_empty(), &path, "needs a driver")?;
            let is_allowed = !scc.has("volumes") || has("volumes", "flexVolume") || has("volumes", "*");
            self.need(is_allowed, &path, "needs flexVolume among the volumes")?;
        }
        for (list, other) in
            [("allowedUnsafeSysctls", "forbiddenSysctls"), ("forbiddenSysctls", "allowedUnsafeSysctls")]
        {
            for (index, pattern) in scc[list].strs().enumerate() {
                let (path, stem) = (format!("/{list}/{index}"), pattern.strip_suffix('*').unwrap_or(pattern));
                let is_plain = stem.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'_' | b'-'));
                self.need(is_plain && !pattern.is_empty(), &path, "must be a sysctl's name, or its start and a *")?;
                self.need(pattern != "*" || scc[list].items().len() == 1, &path, "may be * only alone")?;
                let overlaps = scc[other].strs().any(|other| matches_sysctl(other, pattern));
                self.need(!overlaps, &path, &format!("overlaps with {other}"))?;
            }
        }
        Ok(())
    }
}
