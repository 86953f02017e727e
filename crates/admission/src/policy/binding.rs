//! Which requests a policy and its binding match (`DefinitionMatches` and `BindingMatches`,
//! apiserver/admission/plugin/policy/generic/policy_matcher.go), and with which params.

use std::sync::Arc;

use podfate_cel::{Error, RuntimeError};
use podfate_cluster::{Cluster, Defect, Serving};
use podfate_data::{Pointer, Selector, Status, Text, Value};
use podfate_finding::{Finding, Id, Place};

use super::Fault;
use super::params::{NoParams, ParamKind};
use crate::matching::{Match, Rules, Selectors};
use crate::stage::{Notes, Operation, Outcome, Request, Stop};

/// Policies and their bindings are exempt from policies, so that a broken one can always be removed.
const OWN_KINDS: [&str; 2] = ["ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"];

/// A `matchConstraints` or `matchResources`.
pub struct MatchResources {
    included: Rules,
    excluded: Rules,
    selectors: Selectors,
}

impl MatchResources {
    /// The one in `spec.FIELD` of `owner`.
    pub fn new(owner: &Value, field: &str) -> Result<MatchResources, Defect> {
        let fields = &owner["spec"][field];
        let selectors = Selectors::new(fields).map_err(|(path, error)| {
            Defect::new(owner, Pointer::new("/spec").key(field).join(&path), error.to_string())
        })?;
        let rules = |list| Rules::new(&fields[list], fields["matchPolicy"] != "Exact");
        Ok(MatchResources { included: rules("resourceRules"), excluded: rules("excludeResourceRules"), selectors })
    }

    /// Whether its rules and its selectors match the request.
    pub fn select(&self, request: &Request, object: &Value, notes: &mut Notes) -> bool {
        self.rules(request) != Match::No && self.selectors.select(request, object, notes)
    }

    /// How its rules match the request.
    pub fn rules(&self, request: &Request) -> Match {
        if self.excluded.matches(request) != Match::No {
            Match::No
        } else if self.included.is_empty() {
            Match::Exact
        } else {
            self.included.matches(request)
        }
    }
}

/// A policy, apart from its expressions.
pub(super) struct Policy {
    object: Value,
    resources: MatchResources,
    param_kind: Option<ParamKind>,
}

impl Policy {
    pub(super) fn new(cluster: &Cluster, object: &Value) -> Result<Policy, Defect> {
        let param_kind = Some(&object["spec"]["paramKind"]).filter(|kind| !kind.is_null());
        Ok(Policy {
            object: object.clone(),
            resources: MatchResources::new(object, "matchConstraints")?,
            param_kind: param_kind.map(|kind| ParamKind::new(cluster, kind)),
        })
    }
}

/// A binding with its policy.
pub(super) struct Binding {
    policy: Arc<Policy>,
    pub(super) object: Value,
    resources: MatchResources,
    param_selector: Selector,
}

/// Builds a denial from the binding's name, if the binding is at fault, and the reason.
pub(super) type Wording<'a> = &'a dyn Fn(Option<&str>, &str) -> Status;

impl Binding {
    pub(super) fn new(policy: Arc<Policy>, object: &Value) -> Result<Binding, Defect> {
        let param_selector = Selector::from_value(&object["spec"]["paramRef"]["selector"])
            .map_err(|error| Defect::new(object, "/spec/paramRef/selector", error.to_string()))?;
        Ok(Binding {
            policy,
            object: object.clone(),
            resources: MatchResources::new(object, "matchResources")?,
            param_selector,
        })
    }

    pub(super) fn policy(&self) -> &Value {
        &self.policy.object
    }

    pub(super) fn fails_open(&self) -> bool {
        self.policy()["spec"]["failurePolicy"] == "Ignore"
    }

    /// Whether it matches the request. A policy whose `paramKind` is not served fails whatever its bindings select.
    pub(super) fn selects(&self, request: &Request, object: &Value, notes: &mut Notes) -> bool {
        let gvk = &request.resource.gvk;
        let exempt = gvk.group == super::GROUP && OWN_KINDS.iter().any(|kind| gvk.kind.starts_with(kind));
        let mut by = |resources: &MatchResources| resources.select(request, object, notes);
        !exempt && by(&self.policy.resources) && (self.unserved_kind().is_some() || by(&self.resources))
    }

    /// Whether it may match an update of any kind.
    pub(super) fn may_see_updates(&self) -> bool {
        self.policy.resources.included.is_empty() || self.policy.resources.included.are_for(Operation::Update)
    }

    fn unserved_kind(&self) -> Option<&ParamKind> {
        self.policy.param_kind.as_ref().filter(|kind| !kind.served)
    }

    /// The `params` of each evaluation: one null if there are none to look for.
    pub(super) fn params(&self, request: &Request, wording: Wording) -> Outcome<Vec<Value>> {
        if let Some(kind) = self.unserved_kind() {
            let place = Place::of(self.policy(), "/spec/paramKind", "the cluster does not serve this");
            let status = wording(None, &format!("failed to configure policy: {}", kind.not_found()));
            return Err(self.misconfigured(status, "its paramKind does not exist", place));
        }
        let Some(kind) = self.policy.param_kind.as_ref().filter(|_| self.object["spec"].has("paramRef")) else {
            return Ok(vec![Value::Null]);
        };
        let reference = &self.object["spec"]["paramRef"];
        kind.find(reference, &self.param_selector, request).map_err(|missing| {
            let place = Place::of(&self.object, "/spec/paramRef", "");
            match missing {
                NoParams::Unknown(why) => self.not_evaluated(&why, place),
                NoParams::Misconfigured(why) => {
                    let status = wording(Some(self.object.name()), &format!("failed to configure binding: {why}"));
                    self.misconfigured(status, why, place)
                }
            }
        })
    }

    /// Missing params deny the request whatever the `validationActions` are, so those not given are assumed to exist.
    pub(super) fn assume_params(&self, request: &Request, notes: &mut Notes) {
        let reference = &self.object["spec"]["paramRef"];
        let is_needed = !reference.is_null() && reference["parameterNotFoundAction"] != "Allow" && !self.fails_open();
        if let Some(key) =
            self.policy.param_kind.as_ref().filter(|_| is_needed).and_then(|kind| kind.not_given(reference, request))
        {
            notes.assume(key, format!("the params of {} exist", self.object.name()));
        }
    }

    /// The version in which the policy takes the object, if that is not the request's. podfate can convert only a
    /// custom resource without a conversion webhook.
    pub(super) fn other_version(&self, request: &Request) -> Outcome<Option<Text>> {
        if self.policy.resources.included.all_take_version_of(request) {
            return Ok(None);
        }
        let Match::Converted(version) = self.policy.resources.rules(request) else { return Ok(None) };
        match request.cluster.serving(&request.resource.gvk) {
            Serving::Custom(definition) if definition["spec"]["conversion"]["strategy"] != "Webhook" => {
                Ok(Some(version))
            }
            _ => {
                let why = format!("it takes the object as {version}, to which podfate cannot convert it");
                Err(self.not_evaluated(&why, Place::of(self.policy(), "/spec/matchConstraints/resourceRules", "")))
            }
        }
    }

    fn not_evaluated(&self, why: &str, place: Place) -> Stop {
        let message = format!("{} was not evaluated: {why}", self.policy().name());
        Stop::unknown(Finding::warning(Id::PolicyNotEvaluated, message).placed(place))
    }

    fn misconfigured(&self, status: Status, why: &str, place: Place) -> Stop {
        let closed = Finding::error(Id::AdmissionPolicy, format!("{} cannot run: {why}", self.policy().name()))
            .placed(place)
            .help("Create what the policy takes its parameters from, or correct the reference to it.");
        let open = self.skipped(closed.clone());
        Stop::malfunction(status, closed, open)
    }

    /// The error for an expression that fails, at the field that it read last if that is known.
    pub(super) fn broken(&self, fault: &Fault, field: Option<Pointer>) -> Finding {
        let finding = Finding::error(Id::AdmissionPolicy, format!("{} fails: {}", self.policy().name(), fault.error));
        let finding = match field {
            Some(field) => finding.at(field, "").related(*fault.place.clone()),
            None => finding.placed(*fault.place.clone()),
        };
        if matches!(fault.error, Error::Runtime(RuntimeError::NoSuchKey(_))) {
            return finding
                .help("The policy takes this field for granted. Set it, or guard the expression with has().");
        }
        finding
    }

    /// The warning that `failurePolicy: Ignore` makes of an error.
    pub(super) fn skipped(&self, mut error: Finding) -> Finding {
        error.soften();
        error.message.push_str("; this is ignored");
        error.related(Place::of(self.policy(), "/spec/failurePolicy", "hides the failure"))
    }
}
