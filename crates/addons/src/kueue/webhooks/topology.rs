//! What Kueue refuses in the topology annotations of pod templates (pkg/controller/jobframework/tas_validation.go).

use podfate_data::{ServerVersion, Value};
use podfate_registry::names::Syntax;

use crate::kueue::field::{Fault, field_name};
use crate::kueue::integration::Shape;
use crate::kueue::names::*;
use crate::kueue::pod_sets::PodSet;
use crate::kueue::topology::Request;

const MOST_LAYERS: usize = 3;

pub(super) fn faults(shape: Shape, sets: &[PodSet], release: &ServerVersion) -> Vec<Fault> {
    let mut faults = Vec::new();
    for set in sets.iter().filter(|set| !set.template.annotations().is_empty()) {
        let before = faults.len();
        annotations(set, release, &mut faults);
        layers(set, release, &mut faults);
        if shape != Shape::Pod && (shape != Shape::Job || faults.len() == before) {
            faults.extend(too_large_slice(set));
        }
    }
    if !matches!(shape, Shape::Job | Shape::Pod) {
        groups(sets, &mut faults);
    }
    faults
}

fn annotations(set: &PodSet, release: &ServerVersion, faults: &mut Vec<Fault>) {
    let (given, at) = (set.template.annotations(), |key: &str| set.annotation_path(key));
    if [REQUIRED_TOPOLOGY, PREFERRED_TOPOLOGY, UNCONSTRAINED_TOPOLOGY].iter().filter(|key| given.has(key)).count() > 1 {
        let text = format!(
            "Invalid value: must not contain more than one topology annotation: [\"{REQUIRED_TOPOLOGY}\", \
             \"{PREFERRED_TOPOLOGY}\", \"{UNCONSTRAINED_TOPOLOGY}\"]"
        );
        faults.push(Fault::new(set.path_of("/metadata/annotations"), text));
    }
    for key in [REQUIRED_TOPOLOGY, PREFERRED_TOPOLOGY, SLICE_TOPOLOGY].into_iter().filter(|key| given.has(key)) {
        faults.extend(Fault::syntax(at(key), &given[key], Syntax::QualifiedName, release));
    }
    let exclusive = [
        (POD_SET_GROUP, SLICE_SIZE),
        (POD_SET_GROUP, SLICE_TOPOLOGY),
        (POD_SET_GROUP, SLICE_CONSTRAINTS),
        (SLICE_CONSTRAINTS, SLICE_TOPOLOGY),
        (SLICE_CONSTRAINTS, SLICE_SIZE),
    ];
    for (key, other) in exclusive.into_iter().filter(|(key, other)| given.has(key) && given.has(other)) {
        faults.push(Fault::forbidden(at(key), format!("may not be set when '{other}' is specified")));
    }
    if let Some(group) = given[POD_SET_GROUP].as_str() {
        faults.extend(
            group.parse::<u64>().is_ok().then(|| Fault::invalid(at(POD_SET_GROUP), group, "must not be a number")),
        );
        if !given.has(REQUIRED_TOPOLOGY) && !given.has(PREFERRED_TOPOLOGY) {
            let why =
                format!("may not be set when neither '{PREFERRED_TOPOLOGY}' nor '{REQUIRED_TOPOLOGY}' is specified");
            faults.push(Fault::forbidden(at(POD_SET_GROUP), why));
        }
    }
    if let Some(text) = given[UNCONSTRAINED_TOPOLOGY].as_str().filter(|text| boolean(text).is_none()) {
        faults.push(Fault::invalid(at(UNCONSTRAINED_TOPOLOGY), text, "must be a boolean value"));
    }
    if let Some(text) = given[SLICE_SIZE].as_str() {
        faults.extend(match text.parse::<i32>() {
            Ok(1..) => None,
            Ok(_) => Some(Fault::invalid(at(SLICE_SIZE), text, "must be greater than or equal to 1")),
            Err(_) => Some(Fault::invalid(at(SLICE_SIZE), text, "must be a numeric value")),
        });
    }
    faults.extend(match (given.has(SLICE_TOPOLOGY), given.has(SLICE_SIZE)) {
        (true, false) => {
            Some(Fault::required(at(SLICE_SIZE), format!("must be set when '{SLICE_TOPOLOGY}' is specified")))
        }
        (false, true) => {
            Some(Fault::forbidden(at(SLICE_SIZE), format!("may not be set when '{SLICE_TOPOLOGY}' is not specified")))
        }
        _ => None,
    });
}

fn layers(set: &PodSet, release: &ServerVersion, faults: &mut Vec<Fault>) {
    let Some(text) = set.template.annotations()[SLICE_CONSTRAINTS].as_str() else { return };
    let (path, parsed) = (set.annotation_path(SLICE_CONSTRAINTS), Value::from_json(text).unwrap_or_default());
    let Some(layers) = parsed.as_list() else {
        return faults.push(Fault::invalid(path, text, "must be a valid JSON array"));
    };
    if !(1..=MOST_LAYERS).contains(&layers.len()) {
        return faults.push(Fault::invalid(path, text, "topology constraints must contain between 1 and 3 entries"));
    }
    for (index, layer) in layers.iter().enumerate() {
        let (at, size, level) =
            (|field: &str| path.clone().index(index).key(field), layer["size"].int(), layer["topology"].text());
        faults.extend(Fault::syntax(at("topology"), &(&level).into(), Syntax::QualifiedName, release));
        if let Some(first) = layers[..index].iter().position(|other| other["topology"] == layer["topology"]) {
            faults.push(Fault::duplicate(at("topology"), &format!("{level} (also at index {first})").into()));
        }
        let above = layers[..index].last().map(|above| above["size"].int());
        if size < 1 {
            faults.push(Fault::invalid(at("size"), size, "must be greater than or equal to 1"));
        } else if let Some(above) = above.filter(|above| above % size != 0) {
            faults.push(Fault::invalid(at("size"), size, format!("must evenly divide the parent layer size {above}")));
        }
    }
}

fn too_large_slice(set: &PodSet) -> Option<Fault> {
    let size = Request::of(&set.template).slices.first().map(|(_, size)| *size).filter(|size| *size > set.count)?;
    let why = format!("must not be greater than pod set count {}", set.count);
    Some(match set.template.annotations().get(SLICE_SIZE) {
        Some(text) => Fault::invalid(set.annotation_path(SLICE_SIZE), text, why),
        None => Fault::invalid(set.annotation_path(SLICE_CONSTRAINTS), size, why),
    })
}

/// A group is a leader and its workers, which ask for the same level.
fn groups(sets: &[PodSet], faults: &mut Vec<Fault>) {
    let requests = Vec::from_iter(sets.iter().map(|set| (set, Request::of(&set.template))));
    for (set, request) in &requests {
        let Some(name) = &request.group else { continue };
        let members = Vec::from_iter(requests.iter().filter(|(_, other)| other.group == request.group));
        let invalid = |why: String| Fault::invalid(set.annotation_path(POD_SET_GROUP), name, why);
        let [(first, of_first), (second, of_second)] = members[..] else {
            faults.push(invalid(format!(
                "can only define groups of exactly 2 pod sets, got: {} pod set(s)",
                members.len()
            )));
            continue;
        };
        if first.count != 1 && second.count != 1 {
            faults.push(invalid(format!(
                "can only define groups where at least one pod set has only 1 replica, got: {} replica(s) and {} \
                 replica(s) in the group",
                first.count, second.count
            )));
        }
        if (&of_first.required, &of_first.preferred) != (&of_second.required, &of_second.preferred) {
            let other =
                field_name(&if first.path == set.path { second } else { first }.path_of("/metadata/annotations"));
            let text = format!(
                "Invalid value: must specify '{REQUIRED_TOPOLOGY}' or '{PREFERRED_TOPOLOGY}' topology consistent with \
                 '{other}' in group '{name}'"
            );
            faults.push(Fault::new(set.path_of("/metadata/annotations"), text));
        }
    }
}
