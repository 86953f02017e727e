//! Warnings about volumes (`warningsForPodSpecAndMeta` and `warningsForOverlappingVirtualPaths`,
//! pkg/api/pod/warnings.go).

use std::fmt::{self, Display};

use podfate_data::Value;
use podfate_data::go::Quoted;

use super::{MOST_COMPARED, whole_bytes};
use crate::field::Field;

/// A volume source, and the minor versions that first warn of it, that deprecated it, and that removed it.
const RETIRED: [(&str, u8, u8, u8); 8] = [
    ("photonPersistentDisk", 22, 11, 16),
    ("scaleIO", 22, 16, 22),
    ("flocker", 22, 22, 25),
    ("storageos", 22, 22, 25),
    ("quobyte", 22, 22, 25),
    ("glusterfs", 25, 25, 26),
    ("cephfs", 28, 28, 31),
    ("rbd", 28, 28, 31),
];

const CERTIFICATE_FILES: [(&str, &str); 3] = [
    ("certificateChainPath", "PodCertificate chain"),
    ("keyPath", "PodCertificate key"),
    ("credentialBundlePath", "PodCertificate credential bundle"),
];

pub fn volumes(volumes: &Field) {
    for volume in volumes.each() {
        retired_source(&volume);
        volume.with("gitRepo", |source| {
            source.warn(source.reworded(
                33,
                "deprecated in v1.11",
                "deprecated in v1.11, and disabled by default in v1.33+",
            ));
        });
        volume.with("ephemeral", |source| claim_spec(&source.down("volumeClaimTemplate.spec")));
    }
    if volumes.since(32) {
        let own = volumes.each().filter(|volume| !podfate_data::pod::is_token_source(&volume["projected"]));
        own.for_each(|volume| overlapping_files(&volume));
    }
}

/// `volume` is a pod's volume, or the spec of a PersistentVolume.
pub fn retired_source(volume: &Field) {
    for (name, _, deprecated, gone) in
        RETIRED.into_iter().filter(|(name, since, ..)| volume.has(name) && volume.since(*since))
    {
        let source = volume.at(name).shown_as(if name == "storageos" { "storageOS" } else { name });
        let fate = match gone {
            25 if volume.before(26) => "support removal is planned in v1.26".into(),
            26 if volume.before(26) => "this feature will be removed soon after in a subsequent release".into(),
            _ => format!("non-functional in v1.{gone}+"),
        };
        source.warn(format_args!("deprecated in v1.{deprecated}, {fate}"));
    }
}

pub fn claim_spec(spec: &Field) {
    if spec.since(26) {
        ["resources.requests", "resources.limits"].iter().for_each(|side| whole_bytes(&spec.down(side).key("storage")));
    }
}

/// A file in a volume, and in a projected one the source that it comes from.
#[derive(Clone)]
struct File<'a> {
    path: &'a str,
    source: Option<(&'static str, Option<&'a str>)>,
}

impl<'a> File<'a> {
    fn new(path: &'a Value, source: Option<(&'static str, Option<&'a str>)>) -> File<'a> {
        File { path: path.str().trim_end_matches('/'), source }
    }

    fn overlaps(&self, other: &File) -> bool {
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        !self.path.is_empty()
            && !other.path.is_empty()
            && (holds(self.path, other.path) || holds(other.path, self.path))
    }
}

impl Display for File<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        Quoted(self.path).fmt(formatter)?;
        self.source.map_or(Ok(()), |(kind, name)| write!(formatter, " ({})", describe(kind, name)))
    }
}

fn describe(kind: &str, name: Option<&str>) -> String {
    name.map_or(kind.into(), |name| format!("{kind} {}", Quoted(name)))
}

fn overlapping_files(volume: &Field) {
    let sources =
        [("configMap", "ConfigMap", "name"), ("secret", "Secret", "secretName"), ("downwardAPI", "DownwardAPI", "")];
    for (field, kind, name) in sources.into_iter().filter(|(field, ..)| volume[*field].has("items")) {
        let files: Vec<File> =
            volume[field]["items"].items().iter().map(|item| File::new(&item["path"], None)).collect();
        overlaps(volume, &describe(kind, volume[field][name].as_str()), &files);
    }
    let (mut files, mut latest) = (Vec::new(), Vec::new());
    for source in volume["projected"]["sources"].items() {
        if source.is_empty() {
            volume
                .warn_unplaced(format!("volume {} (Projected) has no sources provided", Quoted(volume["name"].str())));
            continue;
        }
        // Older API servers count the previous source's files again for a source that lists none.
        latest = projected_files(source).unwrap_or(volume.reworded(34, latest, Vec::new()));
        files.extend(latest.iter().take(MOST_COMPARED).cloned());
    }
    overlaps(volume, "Projected", &files);
}

fn projected_files(source: &Value) -> Option<Vec<File<'_>>> {
    let (field, details) = source.entries().first()?;
    let origin = match field.as_str() {
        "configMap" => ("ConfigMap", details["name"].as_str()),
        "secret" => ("Secret", details["name"].as_str()),
        "downwardAPI" => ("DownwardAPI", None),
        "serviceAccountToken" => ("ServiceAccountToken", None),
        "clusterTrustBundle" => ("ClusterTrustBundle", details["name"].as_str().or(details["signerName"].as_str())),
        "podCertificate" => {
            let files = CERTIFICATE_FILES.into_iter().filter(|(field, _)| details.has(field));
            return Some(files.map(|(field, kind)| File::new(&details[field], Some((kind, None)))).collect());
        }
        _ => return None,
    };
    let holders = if details.has("path") { std::slice::from_ref(details) } else { details["items"].as_list()? };
    Some(holders.iter().map(|holder| File::new(&holder["path"], Some(origin))).collect())
}

fn overlaps(volume: &Field, kind: &str, files: &[File]) {
    for (index, file) in files.iter().enumerate() {
        for earlier in files.iter().take(index.min(MOST_COMPARED)).filter(|earlier| earlier.overlaps(file)) {
            let name = Quoted(volume["name"].str());
            volume.warn_unplaced(format!("volume {name} ({kind}): overlapping paths: {file} with {earlier}"));
        }
    }
}
