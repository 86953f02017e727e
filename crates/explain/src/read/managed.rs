//! What a provider's own admission says: GKE's Warden, and Autopilot's mutators.

use podfate_finding::Id;

use super::form::Form;
use super::message::tidy;
use super::{Reader, fallback, known};
use crate::pattern::{Pattern, flat};
use crate::reading::Reading;

static CONSTRAINT: Pattern = Pattern::new(r#"\[denied by (?P<name>[\w.-]+)\]"*:\s*\["#);
static END: Pattern = Pattern::new(r#""\s*\]|Requested by user"#);
static BETWEEN: Pattern = Pattern::new(r#"\.?",\s*""#);

pub const READERS: &[Reader] = &[
    fallback(&["Violations details"], "Violations details:", |message| {
        // With the webhook's name before it, the reader of webhooks has taken it.
        let is_taken = flat(message.lead()).contains("denied the request");
        Vec::from_iter(warden("GKE Warden", &message.passage()).filter(|_| !is_taken))
    }),
    known(
        &["Autopilot updated", "Autopilot set default", "Autopilot increased", "Autopilot added"],
        "Autopilot (updated|set default|increased|added) ",
        Form::new(Id::ServerWarning, "GKE Autopilot", "the provider changes the workload").warning().causes(&[
            ("toleration", "Autopilot adds what the selected hardware needs. Nothing has to be done."),
            (
                "",
                "Autopilot fills in requests, and raises them to its minimums and its ratio of CPU to memory. You pay for \
                 those: state requests that meet its rules.",
            ),
        ]),
    ),
];

/// Warden's reason, if this is one: JSON with the violations of each constraint.
pub fn warden(actor: &str, reason: &str) -> Option<Reading> {
    let constraints = CONSTRAINT.sections(reason);
    let each = constraints.iter().map(|(constraint, text)| {
        let text = BETWEEN.replace(END.before(text), "; ");
        format!("[{}] {}", constraint.get("name"), tidy(text.trim_start_matches([' ', '"'])))
    });
    let reading = Reading::new(Id::WebhookDenied, actor, format!("{actor} refuses the request")).details(each);
    (!constraints.is_empty()).then_some(reading)
}
