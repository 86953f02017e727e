//! The snapshot file: a header, the objects, and a last line that shows it to be whole.

use std::collections::BTreeSet;
use std::io::{self, Write};

use podfate_cluster::{PodSecurityDefault, UnreadKind};
use podfate_data::{GroupKind, Map, Text, Value, map};
use rayon::prelude::*;

use super::share::Sharing;
use crate::input::{InputError, Manifest};

const FORMAT_VERSION: i64 = 1;
pub(crate) const LAST_LINE: &str = "# end of snapshot";
/// Objects that are rendered between two writes.
const CHUNK: usize = 2048;

/// A cluster's configuration, and how much of it was read.
#[derive(Clone, Default, Debug, PartialEq)]
pub struct Header {
    /// The server's `gitVersion`.
    pub server_version: String,
    /// The kinds of which every object was read.
    pub whole: BTreeSet<GroupKind>,
    /// The kinds that could not be read, or not everywhere. The file's key is `hidden`.
    pub unread: Vec<UnreadKind>,
    /// The optional admission plugins that were seen at work.
    pub admission_plugins: Vec<String>,
    /// The feature gates that can be switched.
    pub feature_gates: Vec<(Text, bool)>,
    /// The default Pod Security level, where a dry run showed one.
    pub pod_security: Option<PodSecurityDefault>,
}

/// A cluster as it was read.
#[derive(Default)]
pub struct State {
    /// What it is, and how much of it was read.
    pub header: Header,
    /// Its objects.
    pub objects: Vec<Value>,
}

impl Header {
    /// Whether `object` is the header of a snapshot.
    pub fn is(object: &Value) -> bool {
        object["apiVersion"] == "podfate/v1" && object["kind"] == "Snapshot"
    }

    /// Reads the header in `manifest`, whose file holds `objects` others.
    pub fn read(manifest: &Manifest, objects: usize) -> Result<Header, InputError> {
        let (fields, origin) = (&manifest.object, &manifest.origin);
        if fields["formatVersion"].as_int() != Some(FORMAT_VERSION) {
            let message = format!(
                "this podfate reads snapshots of format version {FORMAT_VERSION}, not {}",
                fields["formatVersion"]
            );
            return Err(origin.excerpt(&"/formatVersion".into(), "").error(message));
        }
        // Taking an object out by hand is fine; a missing end is not.
        if origin.document.source.text.rfind(LAST_LINE).is_none() {
            return Err(origin
                .excerpt(&"/objects".into(), "")
                .error(format!("this snapshot is cut short: it lacks its last line, after {objects} objects")));
        }
        let unread = |entry: &Value| UnreadKind {
            kind: entry["kind"].str().into(),
            why: entry["why"].str().into(),
            except: entry["except"].strs().map(Text::from).collect(),
        };
        let pod_security = |default: &Value| PodSecurityDefault {
            level: default["level"].text(),
            version: default["version"].text(),
            exempt: default["exempt"].strs().map(Text::from).collect(),
        };
        Ok(Header {
            pod_security: fields.get("podSecurityDefault").map(pod_security),
            server_version: fields["serverVersion"].str().into(),
            whole: fields["whole"].strs().map(GroupKind::from).collect(),
            unread: fields["hidden"].items().iter().map(unread).collect(),
            admission_plugins: fields["admissionPlugins"].strs().map(str::to_owned).collect(),
            feature_gates: fields["featureGates"]
                .entries()
                .iter()
                .map(|(name, on)| (name.clone(), on.is_true()))
                .collect(),
        })
    }

    fn to_value(&self, objects: usize) -> Value {
        let unread = |unread: &UnreadKind| {
            map! { "except" => unread.except.iter().collect::<Value>(), "kind" => unread.kind.to_string(), "why" => &*crate::sensitive::text(&unread.why) }
        };
        let mut header = map! {
            "admissionPlugins" => self.admission_plugins.iter().map(String::as_str).collect::<Value>(),
            "apiVersion" => "podfate/v1",
            "featureGates" => self.feature_gates.iter().cloned().collect::<Map>(),
            "formatVersion" => FORMAT_VERSION,
            "hidden" => self.unread.iter().map(unread).collect::<Value>(),
            "kind" => "Snapshot",
            "objects" => i64::try_from(objects).unwrap_or(i64::MAX),
            "serverVersion" => self.server_version.as_str(),
            "whole" => self.whole.iter().map(ToString::to_string).collect::<Value>(),
        };
        if let Some(PodSecurityDefault { level, version, exempt }) = &self.pod_security {
            let exempt = exempt.iter().collect::<Value>();
            header.set("podSecurityDefault", map! { "exempt" => exempt, "level" => level, "version" => version });
        }
        header
    }
}

impl State {
    /// Writes it as a snapshot, without what may be secret.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(podfate_yaml::write(&self.header.to_value(self.objects.len())).as_bytes())?;
        let sharing = Sharing::among(&self.objects);
        for chunk in self.objects.chunks(CHUNK) {
            let documents: Vec<_> =
                chunk.par_iter().map(|object| podfate_yaml::write(&sharing.shared(object))).collect();
            documents.iter().try_for_each(|document| write!(out, "---\n{document}"))?;
        }
        writeln!(out, "{LAST_LINE}")
    }
}
