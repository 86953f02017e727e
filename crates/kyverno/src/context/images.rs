//! The variable `images` (`ExtractImagesFromResource`, pkg/utils/api/image.go).

use podfate_cluster::redaction;
use podfate_data::{Pointer, Value, map, pod};
use podfate_jmespath::Image;

use crate::halt::{Evaluated, Halt};
use crate::request::Request;

/// The parts of each container's image, by the container's list and name.
pub(super) fn of(request: &Request) -> Evaluated<Value> {
    let mut images = Value::Null;
    let template = match request.entering["kind"].str() {
        "Pod" => "",
        "CronJob" => "/spec/jobTemplate/spec/template",
        "DaemonSet" | "Deployment" | "Job" | "ReplicaSet" | "ReplicationController" | "StatefulSet" => "/spec/template",
        _ => return Ok(images),
    };
    let spec = &Pointer::new(template).find(&request.entering).unwrap_or(Value::null())["spec"];
    for container in pod::containers(spec).filter(|container| !container.fields["image"].str().trim().is_empty()) {
        let written = container.fields["image"].str();
        if request.is_redacted() && redaction::is_marker(&container.fields["image"]) {
            return Err(Halt::redacted());
        }
        let mut image = Image::parse(written).ok_or_else(|| Halt::Error(format!("invalid image '{written}'")))?;
        if !written.strip_prefix(image.registry).is_some_and(|rest| rest.starts_with('/')) {
            image.registry = &request.default_registry;
        }
        let Image { registry, path, tag, digest } = image;
        let repository = if registry.is_empty() { path.to_owned() } else { format!("{registry}/{path}") };
        let tagged = format!("{repository}:{tag}");
        let mut parts = map! {
            "jsonPointer" => format!("{template}{}/image", container.pointer()),
            "name" => path.rsplit('/').next().unwrap_or(path),
            "path" => path,
            "reference" => if digest.is_empty() { tagged.clone() } else { format!("{repository}@{digest}") },
            "referenceWithTag" => tagged,
        };
        let optional = [("registry", registry), ("tag", tag), ("digest", digest)];
        optional.into_iter().filter(|(_, part)| !part.is_empty()).for_each(|(name, part)| parts.set(name, part));
        images.entry(container.list).set(container.name(), parts);
    }
    Ok(images)
}
