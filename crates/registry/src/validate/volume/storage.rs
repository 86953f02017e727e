//! The in-tree volume sources for disks and network shares (`validateISCSIVolumeSource`,
//! `validateGCEPersistentDiskVolumeSource` and their like, pkg/apis/core/validation/validation.go).

use crate::field::Field;
use crate::names::Syntax;

const AZURE_MANAGED_DISK: &str =
    "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}";
const AZURE_BLOB: &str = "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd";

/// A cloud disk, whose name is in the field `name`.
pub fn partitioned(disk: &Field, name: &str) {
    disk.needs(&[name]);
    disk.at("partition").within_or(0..=255, "must be between 1 and 255, inclusive");
}

pub fn nfs(share: &Field) {
    share.needs(&["server", "path"]);
    share.at("path").invalid_if(!share["path"].str().starts_with('/'), "must be an absolute path");
}

/// `unknown_form` is the error for a name that starts with none of the known prefixes.
pub fn iscsi(disk: &Field, unknown_form: &str) {
    disk.needs(&["targetPortal"]);
    if disk.at("iqn").needed() {
        iscsi_node(&disk.at("iqn"), unknown_form);
    }
    disk.at("lun").within(0..=255);
    if disk["chapAuthDiscovery"].is_true() || disk["chapAuthSession"].is_true() {
        disk.needs(&["secretRef"]);
    }
    disk.with("initiatorName", |name| iscsi_node(&name.shown_as("initiatorname"), unknown_form));
}

/// An iSCSI target's or initiator's name, which starts with `iqn`, `eui` or `naa`.
fn iscsi_node(name: &Field, unknown_form: &str) {
    let text = name.str();
    let identifier = |rest: &str, length: usize| {
        let mut characters = rest.chars();
        characters.next().is_some()
            && characters.clone().count() == length
            && characters.all(|c| c.is_ascii_alphanumeric())
    };
    let fine = match text.split_at_checked(3) {
        Some(("iqn", _)) => text.match_indices("iqn.").any(|(start, _)| is_qualified_node(&text[start + 4..])),
        Some(("eui", rest)) => identifier(rest, 16),
        Some(("naa", rest)) => identifier(rest, 32),
        _ => return name.invalid(unknown_form),
    };
    name.invalid_if(!fine, "must be valid format");
}

/// What follows `iqn.`: `2024-01.com.example:disk`.
fn is_qualified_node(text: &str) -> bool {
    let Some((date, (authority, own))) =
        text.split_at_checked(8).and_then(|(date, rest)| Some((date, rest.split_once(':')?)))
    else {
        return false;
    };
    date.bytes()
        .zip("0000-00.".bytes())
        .all(|(byte, form)| if form == b'0' { byte.is_ascii_digit() } else { byte == form })
        && !authority.is_empty()
        && authority.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.'))
        && !own.is_empty()
        && !own.contains(|c: char| ",;*&$|".contains(c) || c.is_ascii_whitespace())
}

/// With `initiatorName`, the kubelet names an iSCSI interface after the volume and `targetPortal`, which limits their
/// length.
pub fn iscsi_name(volume: &Field) {
    let length = volume["name"].str().len() + 1 + volume["iscsi"]["targetPortal"].str().len();
    volume.at("name").invalid_if(
        volume["iscsi"].has("initiatorName") && length > 64,
        "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters if iscsi.initiatorName is specified.",
    );
}

pub fn flocker(dataset: &Field) {
    match (dataset.has("datasetName"), dataset.has("datasetUUID")) {
        (false, false) => dataset.required("one of datasetName and datasetUUID is required"),
        (true, true) => {
            dataset.invalid_as("resource", "datasetName and datasetUUID can not be specified simultaneously")
        }
        _ => {}
    }
    dataset.at("datasetName").invalid_if(dataset["datasetName"].str().contains('/'), "must not contain '/'");
}

pub fn cinder(disk: &Field) {
    disk.needs(&["volumeID"]);
    disk.with("secretRef", |secret| secret.needs(&["name"]));
}

pub fn quobyte(share: &Field) {
    let (registry, detail) = (share.at("registry"), "must be a host:port pair or multiple pairs separated by commas");
    let has_port = |address: &str| match address.rsplit_once(':') {
        Some((host, _)) => !host.contains([':', '[', ']']) || host.starts_with('[') && host.ends_with(']'),
        None => false,
    };
    if registry.needed_or(detail) {
        if share["tenant"].str().len() > 64 {
            share.at("tenant").required("must be a UUID and may not exceed a length of 64 characters");
        } else {
            registry.invalid_if(!registry.str().split(',').all(has_port), detail);
        }
    }
    share.needs(&["volume"]);
}

pub fn fibre_channel(disk: &Field) {
    let (targets, lun) = (disk.at("targetWWNs"), disk.at("lun"));
    if targets.is_empty() {
        if !disk.has("wwids") {
            targets.required("must specify either targetWWNs or wwids, but not both");
        }
        return;
    }
    targets.invalid_if(disk.has("wwids"), "targetWWNs and wwids can not be specified simultaneously");
    if lun.is_null() {
        lun.required("lun is required if targetWWNs is specified");
    }
    lun.within(0..=255);
}

pub fn flex(volume: &Field) {
    volume.needs(&["driver"]);
    for (key, option) in volume.at("options").each_entry() {
        let domain = format!(".{}", key.split('/').next().unwrap_or_default().to_lowercase());
        if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
            option.invalid_as(key, "kubernetes.io and k8s.io namespaces are reserved");
        }
    }
}

pub fn azure_disk(disk: &Field) {
    disk.needs(&["diskName", "diskURI"]);
    disk.at("cachingMode").one_of(&["None", "ReadOnly", "ReadWrite"]);
    disk.at("kind").one_of(&["Dedicated", "Managed", "Shared"]);
    let (start, form) =
        if disk["kind"] == "Managed" { ("/subscriptions/", AZURE_MANAGED_DISK) } else { ("https://", AZURE_BLOB) };
    if !disk["diskURI"].str().starts_with(start) {
        disk.at("diskURI").unsupported(&[form]);
    }
}

pub fn storage_os(disk: &Field) {
    disk.at("volumeName").needs_to_be(Syntax::DnsLabel);
    disk.at("volumeNamespace").may_be(Syntax::DnsLabel);
    disk.with("secretRef", |secret| secret.needs(&["name"]));
}

/// The name of a CSI or device driver (`ValidateCSIDriverName`).
pub fn driver_name(driver: &Field) {
    driver.needed();
    if driver.str().len() > 63 {
        driver.too_long(63);
    }
    Syntax::DnsSubdomain
        .faults(&driver.str().to_lowercase(), driver.release())
        .iter()
        .for_each(|fault| driver.invalid(fault));
}

pub fn csi(volume: &Field) {
    driver_name(&volume.at("driver"));
    volume.with("nodePublishSecretRef", |secret| {
        let name = secret.at("name");
        if name.needed() {
            name.shown_at(&volume.at("name")).is(Syntax::DnsSubdomain);
        }
    });
}
