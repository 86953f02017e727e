//! AlwaysPullImages: every pull policy becomes `Always` (`Admit`, plugin/pkg/admission/alwayspullimages/admission.go).

use podfate_data::go::{self, Quoted};
use podfate_data::pod::containers;
use podfate_data::{Pointer, Value};

use super::plugin::{Plugin, bare_error, objection, pods};
use crate::stage::{Notes, Outcome, Request, Stop};

pub(super) const PLUGIN: Plugin = Plugin::off("AlwaysPullImages").mutating(pods, force).validating(pods, check);

/// The pod's pull policies; none for an update that brings no new image.
fn policies(request: &Request, pod: &Value) -> Vec<Pointer> {
    let spec = &pod["spec"];
    let is_known = |image: &Value, old: &Value| containers(&old["spec"]).any(|known| known.fields["image"] == *image);
    if request.old.is_some_and(|old| containers(spec).all(|container| is_known(&container.fields["image"], old))) {
        return Vec::new();
    }
    let volumes = spec["volumes"].items().iter().enumerate().filter(|(_, volume)| volume.has("image"));
    let of_volumes =
        volumes.map(|(index, _)| Pointer::new("/spec/volumes").index(index).key("image").key("pullPolicy"));
    containers(spec).map(|container| container.pointer().key("imagePullPolicy")).chain(of_volumes).collect()
}

fn force(request: &Request, pod: &mut Value, _: &mut Notes) -> Outcome {
    for path in policies(request, pod) {
        if let Some(policy) = path.find_mut(pod) {
            *policy = "Always".into();
        }
    }
    Ok(())
}

fn check(request: &Request, pod: &Value, _: &mut Notes) -> Outcome {
    let faults = policies(request, pod).into_iter().filter_map(|path| {
        let policy = path.find(pod)?.as_str().filter(|policy| *policy != "Always")?;
        let why =
            format!("{}: Unsupported value: {}: supported values: \"Always\"", path.to_field_path(), Quoted(policy));
        let finding = objection(format!("this cluster allows only the pull policy Always, not {policy}"))
            .at(path, "")
            .help("Make the policy or webhook that sets it last set Always.");
        Some((request.forbidden(pod, why).message, finding))
    });
    let (words, findings): (Vec<_>, Vec<_>) = faults.unzip();
    if words.is_empty() { Ok(()) } else { Err(Stop::refused(bare_error(go::aggregate(words)), findings)) }
}
