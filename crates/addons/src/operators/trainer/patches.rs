//! The patches by which a TrainJob changes its runtime's jobs (`mergeRuntimePatches`, pkg/runtime/core).

use podfate_data::{Pointer, Value};
use podfate_workload::Origin;

/// One patch of one replicated job.
pub(super) struct Patch<'a> {
    /// The job's name.
    pub(super) job: &'a str,
    /// The path of the patched part in the replicated job.
    part: &'static str,
    value: Value,
    /// Where the TrainJob has it.
    pub(super) path: String,
}

impl Patch<'_> {
    /// What it does to the pods' spec.
    pub(super) fn pod_spec(&self) -> &Value {
        let rest = "/template/spec/template/spec".strip_prefix(self.part).unwrap_or_default();
        Pointer::new(rest).find(&self.value).unwrap_or(Value::null())
    }

    /// Applies it to `job`, which is at `place` in the JobSet, and notes where the new fields come from.
    pub(super) fn apply(&self, job: &mut Value, place: &str, origins: &mut Vec<Origin>) {
        let target = self.part.split('/').skip(1).fold(job, |holder, key| holder.entry(key));
        merge(target, &self.value, (Pointer::new(format!("{place}{}", self.part)), Pointer::new(&*self.path)), origins);
    }
}

/// Those of `runtimePatches`, and of the fields that it replaced: `podTemplateOverrides` of v2.1, and
/// `podSpecOverrides` of v2.0.
pub(super) fn all(job: &Value) -> Vec<Patch<'_>> {
    let (spec, mut patches) = (&job["spec"], Vec::new());
    for (field, part) in
        [("podSpecOverrides", "/template/spec/template/spec"), ("podTemplateOverrides", "/template/spec/template")]
    {
        for (index, given) in spec[field].items().iter().enumerate() {
            let mut value = given.clone();
            value.remove("targetJobs");
            let path = format!("/spec/{field}/{index}");
            let targets = given["targetJobs"].items().iter();
            patches.extend(targets.map(|it| Patch {
                job: it["name"].str(),
                part,
                value: value.clone(),
                path: path.clone(),
            }));
        }
    }
    for (position, given) in spec["runtimePatches"].items().iter().enumerate() {
        for (index, job) in
            given["trainingRuntimeSpec"]["template"]["spec"]["replicatedJobs"].items().iter().enumerate()
        {
            let path = format!(
                "/spec/runtimePatches/{position}/trainingRuntimeSpec/template/spec/replicatedJobs/{index}/template"
            );
            patches.push(Patch { job: job["name"].str(), part: "/template", value: job["template"].clone(), path });
        }
    }
    patches
}

/// A strategic merge, for the fields that a TrainJob may set. `part` is the place of `target` in the JobSet, and `path`
/// that of `patch` in the TrainJob.
pub(super) fn merge(target: &mut Value, patch: &Value, (part, path): (Pointer, Pointer), origins: &mut Vec<Origin>) {
    let key = match part.tokens().next_back().as_deref() {
        Some("containers" | "env" | "imagePullSecrets" | "initContainers" | "schedulingGates" | "volumes") => {
            Some("name")
        }
        Some("volumeMounts") => Some("mountPath"),
        _ => None,
    };
    if patch.as_map().is_some() && target.as_map().is_some() {
        for (field, inner) in patch.entries() {
            merge(target.entry(field), inner, (part.clone().key(field), path.clone().key(field)), origins);
        }
    } else if let Some((key, items)) = key.zip(patch.as_list()) {
        let list = target.make_list();
        for (index, item) in items.iter().enumerate() {
            let position = list.iter().position(|own| own[key] == item[key]).unwrap_or(list.len());
            list.resize(list.len().max(position + 1), Value::Null);
            merge(&mut list[position], item, (part.clone().index(position), path.clone().index(index)), origins);
        }
    } else if !patch.is_null() && patch != target {
        *target = patch.clone();
        origins.insert(0, Origin { part, holder: None, path });
    }
}
