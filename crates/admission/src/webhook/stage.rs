//! One webhook as a stage (`callAttrMutatingHook` and `callHook`, apiserver/admission/plugin/webhook/*/dispatcher.go).

use podfate_cluster::{Cluster, Defect, REDACTED};
use podfate_data::go::Quoted;
use podfate_data::{Pointer, Status, Text, Value};
use podfate_finding::{ASK_LIVE, Finding, Id};

use super::{Change, Endpoint, Webhook};
use crate::matching::{Match, Rules, Selectors};
use crate::patch;
use crate::policy::{Conditions, Scope};
use crate::stage::{Mutator, Notes, Outcome, Request, Stage, Stop, Validator};

pub(super) struct Hook {
    endpoint: Endpoint,
    name: Text,
    rules: Rules,
    selectors: Selectors,
    conditions: Conditions,
    /// The real webhook, or its recorded replies.
    remote: Option<Box<dyn Webhook>>,
    model: Option<Box<dyn Webhook>>,
    /// Whether the user lets podfate call any webhook, which decides the advice.
    calls_webhooks: bool,
}

impl Hook {
    pub(super) fn new(
        cluster: &Cluster,
        endpoint: Endpoint,
        remote: Option<Box<dyn Webhook>>,
        model: Option<Box<dyn Webhook>>,
        calls_webhooks: bool,
    ) -> Result<Hook, Defect> {
        let selectors = Selectors::new(endpoint.fields()).map_err(|(path, error)| {
            Defect::new(&endpoint.configuration, endpoint.pointer(path.as_str()), error.to_string())
        })?;
        let conditions = Conditions::new(
            &Scope::of_webhook(cluster, &endpoint.configuration),
            &endpoint.pointer("/matchConditions"),
        )?;
        let fields = endpoint.fields();
        let (name, rules) = (fields["name"].text(), Rules::new(&fields["rules"], fields["matchPolicy"] != "Exact"));
        Ok(Hook { endpoint, name, rules, selectors, conditions, remote, model, calls_webhooks })
    }

    /// Whether the release registers it only after this request.
    fn is_yet_to_come(&self, request: &Request) -> bool {
        let key = || podfate_data::ObjectKey::of(&self.endpoint.configuration);
        self.endpoint.is_input && request.cluster.overlay().awaits(&key()).is_some_and(|arrival| arrival.is_sure)
    }

    /// What it does to the object, if it allows the request.
    fn ask(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome<Change> {
        // A real webhook would take a snapshot's marker for the value, and nothing shows whether it reads it.
        let is_redacted = || {
            request.cluster.settings().is_snapshot
                && request.old.into_iter().chain([object]).any(|it| it.mentions(REDACTED))
        };
        let remote = self.remote.as_ref().filter(|_| !is_redacted());
        let webhook = remote.or(self.model.as_ref()).ok_or_else(|| self.not_evaluated())?;
        if !webhook.reads_every_version()
            && let Match::Converted(version) = self.rules.matches(request)
        {
            return Err(self.gap(&format!("it takes the object as {version}, to which podfate cannot convert it"), ""));
        }
        let reply = webhook.review(request, object, notes).map_err(|failure| failure.into_stop(&self.endpoint))?;
        reply.warnings.into_iter().for_each(|warning| notes.warn(warning));
        let real_denial = reply.denial.as_ref().filter(|_| remote.is_some());
        if let Some(why) = real_denial.and_then(|status| doubt_of_refusal(object, &status.message)) {
            return Err(self.gap(&why, ""));
        }
        match reply.denial {
            Some(status) if reply.is_from_policy => Err(Stop::refused(status, reply.findings)),
            Some(status) => Err(self.denial(object, status, reply.findings)),
            None => Ok(reply.change),
        }
    }

    fn not_evaluated(&self) -> Stop {
        let name = self.actor();
        let (why, how) = if self.remote.is_some() {
            ("it would be sent a value that the snapshot left out", "Use --live, or a dump of the cluster. ".to_owned())
        } else if !self.endpoint.allows_dry_run() {
            ("it declares side effects, so podfate never calls it", String::new())
        } else if self.endpoint.is_input {
            ("it comes with the inputs", format!("Run it locally and pass --webhook-url {name}=URL. "))
        } else if self.endpoint.client().has("url") && !self.calls_webhooks {
            ("it was not called", "Call it with --call-webhooks. ".to_owned())
        } else {
            ("it was not called", format!("{ASK_LIVE}To call it yourself, pass --webhook-url {name}=URL. "))
        };
        self.gap(why, &how)
    }

    fn gap(&self, why: &str, how: &str) -> Stop {
        let name = self.actor();
        let power = if self.endpoint.is_mutating() { "change or refuse" } else { "refuse" };
        let finding = Finding::warning(Id::WebhookNotEvaluated, format!("{name} may {power} the request, and {why}"))
            .placed(self.endpoint.place("/name", ""))
            .help(format!("{how}If you know that it lets this through unchanged, pass --assume-pass {name}."));
        Stop::unknown(finding)
    }

    fn denial(&self, object: &Value, given: Status, mut findings: Vec<Finding>) -> Stop {
        let name = self.actor();
        let reason = [&given.message, &given.reason].into_iter().find(|text| !text.is_empty());
        if findings.is_empty() {
            let field = given.causes.iter().find(|cause| !cause.field.is_empty());
            let path = field.map(|cause| Pointer::from_field_path(&cause.field, object)).unwrap_or_default();
            let finding = match reason.filter(|reason| !reason.trim().is_empty()) {
                Some(reason) => Finding::error(Id::WebhookDenied, format!("{name} refuses: {}", reason.trim())),
                None => Finding::error(Id::WebhookDeniedSilently, format!("{name} refuses and gives no reason")).help(
                    "Read the webhook's log, or let `podfate fix --call-webhooks` find by experiment what it accepts.",
                ),
            };
            findings.push(finding.at(path, "").related(self.endpoint.place("/name", "the webhook")));
        }
        let ending = reason.map_or_else(|| " without explanation".to_owned(), |reason| format!(": {reason}"));
        let message = format!("admission webhook {} denied the request{ending}", Quoted(name));
        Stop::refused(Status { code: given.code.max(400), message, ..given }, findings)
    }

    /// The failure policy does not apply to a patch that fails.
    fn bad_patch(&self, why: &str) -> Stop {
        let finding = Finding::error(
            Id::WebhookBadReply,
            format!("the patch of {} does not apply: {why}", self.actor()),
        )
        .placed(self.endpoint.place("/name", ""))
        .help("This is a fault in the webhook. It often takes a field for granted: adding that field gets round it.");
        Stop::refused(Status::internal(why), [finding])
    }
}

impl Stage for Hook {
    fn actor(&self) -> &str {
        &self.name
    }

    fn applies(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome<bool> {
        if self.rules.matches(request) == Match::No
            || self.is_yet_to_come(request)
            || !self.selectors.select(request, object, notes)
        {
            return Ok(false);
        }
        self.conditions.admit_webhook(request, object, notes)
    }

    fn fails_open(&self) -> bool {
        self.endpoint.fails_open()
    }
}

impl Mutator for Hook {
    fn mutate(&self, request: &Request, object: &mut Value, notes: &mut Notes) -> Outcome {
        let changed = match self.ask(request, object, notes)? {
            Change::None => return Ok(()),
            Change::Object(changed) => changed,
            Change::Patch(operations) => {
                patch::apply(object, &operations).map_err(|error| self.bad_patch(&error.to_string()))?
            }
            Change::Undecodable(why) => return Err(self.bad_patch(&why)),
        };
        if changed.as_map().is_none() || ["apiVersion", "kind"].iter().any(|field| changed[*field] != object[*field]) {
            return Err(self.bad_patch("the patched object is of another kind"));
        }
        *object = request.recode(changed).map_err(|error| self.bad_patch(&error.message))?;
        // The patched object is decoded anew, so a Job's labels are no longer the same map as its template's.
        if let Some(labels) =
            object.get_mut("metadata").and_then(|it| it.get_mut("labels")).filter(|it| it.as_map().is_some())
        {
            labels.make_map();
        }
        Ok(())
    }

    fn reinvoked(&self) -> bool {
        self.endpoint.fields()["reinvocationPolicy"] == "IfNeeded"
    }
}

impl Validator for Hook {
    fn validate(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
        self.ask(request, object, notes).map(drop)
    }
}

/// Why a real webhook's refusal of `sent` proves nothing, if it does not. Its `words` need not quote what it minds.
pub(crate) fn doubt_of_refusal(sent: &Value, words: &str) -> Option<String> {
    let why = || format!("its refusal ({words}) may be of a stand-in for what the operator fills in");
    sent.mentions(podfate_cluster::redaction::STAND_IN).then(why)
}
