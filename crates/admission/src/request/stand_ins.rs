//! Requests whose objects have stand-ins for what an operator fills in.

use podfate_cluster::redaction::{STAND_IN, WHY};
use podfate_data::Value;

use super::Trace;
use crate::client::DryRun;
use crate::stage::may_be_operators;
use crate::webhook::doubt_of_refusal;

const STAND_IN_WHY: &str =
    "it reads an image, argument or variable that the operator fills in, and podfate does not know";

/// Says of the policies that read a marker that it is a stand-in, and returns whether there are any. A real server would
/// take the stand-in for the value, so it cannot settle those.
pub(super) fn explain(owners: &[Value], is_redacted: bool, trace: &mut Trace) -> bool {
    if !may_be_operators(owners) || !trace.object.mentions(STAND_IN) {
        return false;
    }
    let why = format!(
        "{STAND_IN_WHY}{}",
        if is_redacted { ", or a value that was left out of the cluster's files" } else { "" }
    );
    let mut is_read = false;
    for finding in trace.findings.iter_mut().filter(|finding| finding.message.contains(WHY)) {
        finding.message = finding.message.replace(WHY, &why);
        is_read |= finding.is_gap;
    }
    is_read
}

/// `answer`, unless it may refuse a stand-in in `sent`. A refusal that the `local` chain foresees is of something else.
pub(super) fn unless_refused(answer: DryRun, sent: &Value, local: &Trace) -> Result<DryRun, String> {
    let words = answer.outcome.as_ref().err().map(|refusal| refusal.status.message.as_str());
    let is_unforeseen = |words: &str| local.refusal.is_none() && words.contains("admission webhook");
    let words = words.filter(|words| words.contains(STAND_IN) || is_unforeseen(words));
    match words.and_then(|words| doubt_of_refusal(sent, words)) {
        Some(why) => Err(why),
        None => Ok(answer),
    }
}
