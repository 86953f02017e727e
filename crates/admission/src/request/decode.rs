//! Before admission: routing, strict decoding and defaults (`createHandler`, apiserver/endpoints/handlers/create.go).

use podfate_cluster::{CRD, Serving, key};
use podfate_data::{Cause, Gvk, Status, Value};
use podfate_finding::{Finding, Id, Place, Remedy};
use podfate_schema::{Availability, DecodeError, UnknownField};

use super::chain::{Chain, SERVER};
use super::gated;
use crate::stage::{Notes, Outcome, Request, Stop};

const ASK_THE_SERVER: &str = "Ask the server, with kubectl apply --dry-run=server.";

/// Returns whether the server reads the request's body.
pub(super) fn receive(chain: &mut Chain, request: &Request) -> bool {
    let mut is_read = false;
    chain.check(SERVER, request, |object, notes| {
        route(request, notes).and_then(|()| limit_size(object)).inspect(|()| is_read = true)
    });
    is_read
}

/// Returns whether there is an object to go on with.
pub(super) fn run(chain: &mut Chain, request: &Request) -> bool {
    let mut decoded = None;
    chain.check(SERVER, request, |object, notes| {
        let result = request.decode(object.clone()).map_err(|error| wrong_type(&request.resource.gvk, &error))?;
        decoded = Some(result.object);
        refuse_unknown_fields(request, &result.unknown_fields, notes)
    });
    decoded.map(|object| chain.decoded(object)).is_some()
}

/// Appends a custom resource's schema errors to `causes` and `findings`. The outcome is unknown if podfate cannot
/// evaluate a part of the schema.
pub(super) fn validate_against_schema(
    request: &Request,
    object: &Value,
    causes: &mut Vec<Cause>,
    findings: &mut Vec<Finding>,
    notes: &mut Notes,
) -> Outcome {
    if request.resource.gvk.group_kind() == CRD {
        review_definition(request, object, causes, findings, notes);
    }
    let Some(custom) = request.cluster.custom(&request.resource.gvk).filter(|custom| custom.has_schema()) else {
        note_unvalidated(request, object, notes);
        return Ok(());
    };
    let found = custom.validate(object, request.old, causes);
    found.warnings.into_iter().for_each(|warning| notes.warn(warning));
    for fault in found.faults {
        let is_fixed = request.old.is_some() && fault.cause.message.contains("immutable");
        let id = if is_fixed { Id::ImmutableField } else { Id::InvalidObject };
        findings.extend(fault.message.map(|message| Finding::error(id, message).at(fault.pointer, "")));
        causes.push(fault.cause);
    }
    let Some(gap) = found.gaps.into_iter().next() else { return Ok(()) };
    let message = format!("a part of the schema of {} was not checked: {}", request.resource.gvk.kind, gap.why);
    Err(Stop::unknown(Finding::warning(Id::NotChecked, message).at(gap.pointer, "").help(ASK_THE_SERVER)))
}

fn review_definition(
    request: &Request,
    object: &Value,
    causes: &mut Vec<Cause>,
    findings: &mut Vec<Finding>,
    notes: &mut Notes,
) {
    let release = request.cluster.release();
    let found = podfate_crd::review_definition(object, request.old, release);
    for fault in found.faults {
        findings.extend(fault.message.map(|message| Finding::error(Id::InvalidObject, message).at(fault.pointer, "")));
        causes.push(fault.cause);
    }
    for gap in found.gaps {
        notes.add(Finding::gap(Id::NotChecked, gap.why).at(gap.pointer, "").help(ASK_THE_SERVER));
    }
}

/// A built-in kind or field whose rules podfate lacks is a gap, which its name waives. For a custom resource, only the
/// definition is assumed.
fn note_unvalidated(request: &Request, object: &Value, notes: &mut Notes) {
    let (gvk, cluster) = (&request.resource.gvk, request.cluster);
    if !matches!(cluster.serving(gvk), Serving::BuiltIn(_)) {
        // OpenShift's own API server has rules for its kinds, and no definition that could be assumed.
        if gvk.group.ends_with(".openshift.io") && cluster.knows_all(&podfate_cluster::CRD) {
            notes.add(Finding::note(Id::Assumed, format!("OpenShift finds this {} valid", gvk.kind)));
        }
        let message = format!("not validated, for lack of a schema: {}", gvk.group_kind());
        return notes.add(Finding::note(Id::NotChecked, message));
    }
    // What a scan sends again, the server has accepted.
    let place = podfate_registry::unvalidated(gvk, object, request.old, cluster.release());
    let Some(place) = place.filter(|_| !cluster.settings().recreates) else { return };
    let name = place.tokens().next_back().map_or_else(|| gvk.kind.to_string(), String::from);
    let gap = Finding::gap(Id::NotChecked, format!("podfate cannot tell whether the server accepts this {name}"));
    let gap = gap.at(place, "").help(format!("Use --live, or pass --assume-pass {name}."));
    notes.add(gap.waived_by(name.as_str(), format!("the server accepts this {name}")));
}

/// The bytes of `value` in JSON, or a few less: escapes and the digits of numbers are not counted.
pub fn json_size(value: &Value) -> usize {
    let size = |inner: &Value| if let Value::Str(text) = inner { text.len() + 2 } else { json_size(inner) };
    match value {
        Value::Str(text) => text.len() + 2,
        Value::List(items) => items.iter().fold(1, |sum, item| sum + size(item) + 1),
        Value::Map(map) => map.entries().iter().fold(1, |sum, (key, inner)| sum + key.len() + 4 + size(inner)),
        _ => 1,
    }
}

/// The bytes that kubectl sends. Its encoder is Go's, which escapes what HTML would misread and ends the line
/// (`unstructuredJSONScheme`, k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/helpers.go).
fn sent_size(object: &Value) -> usize {
    let json = object.to_string();
    let growth: usize = json.matches(['<', '>', '&', '\u{2028}', '\u{2029}']).map(|sign| 6 - sign.len()).sum();
    json.len() + growth + 1
}

/// kube-apiserver answers 413 to a body over 3 MiB (`MaxRequestBodyBytes`, k8s.io/apiserver/pkg/server/config.go).
fn limit_size(object: &Value) -> Outcome {
    const LARGEST: usize = 3 << 20;
    // An escape takes six bytes for one, and a number up to 24.
    if json_size(object) <= LARGEST / 24 || sent_size(object) <= LARGEST {
        return Ok(());
    }
    let status = Status::new(413, "RequestEntityTooLarge", format!("Request entity too large: limit is {LARGEST}"));
    let finding = Finding::error(Id::InvalidObject, "the object is larger than the 3 MiB that a server reads");
    Err(Stop::refused(status, [finding.help("Split it, or keep the bulk in a volume.")]))
}

/// Answers 404 for a kind or version that the cluster does not serve.
fn route(request: &Request, notes: &mut Notes) -> Outcome {
    let (gvk, cluster) = (&request.resource.gvk, request.cluster);
    let finding = match cluster.serving(gvk) {
        Serving::Assumed => {
            if !cluster.knows_all(&gvk.group_kind()) || cluster.lacks_definition(&gvk.group_kind()) {
                let name = request.resource.to_string();
                let assumed =
                    || Finding::assumption(key(&CRD, "", &name), format!("CustomResourceDefinition {name} exists"));
                notes.add(cluster.unread(&CRD).map_or_else(assumed, |unread| unread.gap("whether the kind is served")));
            }
            return Ok(());
        }
        Serving::BuiltIn(Availability::Served(_)) if cluster.switch(gvk) == Some(false) => {
            Finding::error(Id::ApiRemoved, format!("--runtime-config switches {} off", named(gvk)))
        }
        Serving::BuiltIn(Availability::OffByDefault(_)) if !cluster.switched_on(gvk) => {
            Finding::error(Id::ApiRemoved, format!("{} is switched off in a stock cluster", named(gvk)))
                .help(format!("If your cluster serves it, pass --runtime-config {}=true.", gvk.api_version()))
        }
        Serving::BuiltIn(availability) => match unserved(request, availability) {
            Some(finding) => finding,
            None => {
                podfate_schema::deprecation_warning(gvk, cluster.release())
                    .into_iter()
                    .for_each(|text| notes.warn(text));
                return Ok(());
            }
        },
        Serving::Custom(definition) => {
            if let Some(custom) = cluster.custom(gvk) {
                custom.deprecation_warning().into_iter().for_each(|text| notes.warn(text));
                return Ok(());
            }
            let served = cluster.served_versions(&gvk.group_kind());
            Finding::error(Id::ApiRemoved, format!("the cluster does not serve {}", named(gvk)))
                .related(Place::of(definition, "/spec/versions", "the versions that it serves"))
                .help(format!("Use one of these versions: {}.", served.join(", ")))
        }
        Serving::Missing if comes_with_operator(request) => {
            let name = request.resource.to_string();
            notes.assume(key(&CRD, "", &name), format!("CustomResourceDefinition {name} exists"));
            return Ok(());
        }
        Serving::Missing => Finding::error(Id::CrdMissing, format!("nothing in the cluster serves {}", named(gvk)))
            .help("Install its CustomResourceDefinition first. For a chart, render it with --include-crds."),
    };
    let status = Status::new(404, "NotFound", "the server could not find the requested resource");
    Err(Stop::refused(status, [finding.at("/apiVersion", "")]))
}

/// Whether the kind is taken to be installed with the operator that creates it, though the cluster's files lack it. An
/// operator's own kinds come together, even where the files are said to be complete.
fn comes_with_operator(request: &Request) -> bool {
    let settings = request.cluster.settings();
    let is_own = |owner: &Value| Gvk::of(owner).group == request.resource.gvk.group;
    !settings.observed && request.owners.first().is_some_and(|owner| !settings.complete || is_own(owner))
}

fn unserved(request: &Request, availability: Availability) -> Option<Finding> {
    let kind = named(&request.resource.gvk);
    Some(match availability {
        Availability::Served(_) | Availability::OffByDefault(_) | Availability::NotBuiltIn => return None,
        Availability::Removed { since, replacement } => {
            let help = replacement.map_or_else(
                || "Nothing replaces it: leave the object out.".to_owned(),
                |replacement| format!("Use {}.", named(&replacement)),
            );
            Finding::error(Id::ApiRemoved, format!("{kind} was removed in Kubernetes {since}")).help(help)
        }
        Availability::NotYet { since } => Finding {
            help: gated::for_version(request, since),
            ..Finding::error(Id::ApiRemoved, format!("{kind} is not served before Kubernetes {since}"))
        },
        Availability::NoSuchKind { suggestion } => Finding {
            help: suggestion.map(|meant| format!("Did you mean {}?", named(&meant))),
            ..Finding::error(Id::CrdMissing, format!("Kubernetes has no {kind}"))
        },
    })
}

fn named(gvk: &Gvk) -> String {
    format!("{} {}", gvk.api_version(), gvk.kind)
}

fn wrong_type(gvk: &Gvk, error: &DecodeError) -> Stop {
    let finding = Finding::error(Id::InvalidObject, &error.explanation).at(error.pointer.clone(), "");
    Stop::refused(podfate_schema::type_refusal(gvk, error), [finding])
}

fn refuse_unknown_fields(request: &Request, fields: &[UnknownField], notes: &mut Notes) -> Outcome {
    if fields.is_empty() {
        return Ok(());
    }
    let gvk = &request.resource.gvk;
    let stale = "If the field is new, apply the newer CustomResourceDefinition: Helm never upgrades one.";
    let findings = fields.iter().map(|field| {
        let message = format!("{} has no field {}", gvk.kind, field.path);
        let help = field.suggestion.clone().or_else(|| request.cluster.custom(gvk).map(|_| stale.into()));
        let flag = field.since.and_then(|since| gated::for_version(request, since));
        let help = help.map(|help| flag.map_or_else(|| help.clone(), |flag| format!("{help}. {flag}")));
        let remedy = field.meant.clone().map(Remedy::Rename);
        Finding { help, remedy, ..Finding::error(Id::UnknownField, message) }.at(field.pointer.clone(), "unknown field")
    });
    if let Some(status) = podfate_schema::strict_refusal(gvk, request.cluster.release(), fields) {
        return Err(Stop::refused(status, findings));
    }
    for mut finding in findings {
        finding.soften();
        finding.message.push_str(": this server drops it in silence, and kubectl refuses it");
        notes.add(finding);
    }
    Ok(())
}
