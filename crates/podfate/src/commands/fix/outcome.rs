//! What `fix` says of each input.

use podfate_data::{ObjectKey, Value, map};
use podfate_engine::fate::Fate;
use podfate_engine::fix::is_through;
use podfate_finding::{Finding, Id, Remedy, Severity, Verdict};

use super::Args;
use super::plan::Item;
use crate::checker::Checker;
use crate::input::is_encrypted;
use crate::output::printable;
use crate::report::Diagnostic;
use crate::report::text::{Mark, Style};
use crate::sensitive::{Values, redacted};

const TOGETHER: &str = "it gets through alone, but not in its installer's order and beside the other inputs";

/// The result of checking an input again once the plan is applied.
pub(super) struct Outcome<'a> {
    item: &'a Item,
    subject: ObjectKey,
    pub(super) verdict: Verdict,
    was_failing: bool,
    changes: Vec<String>,
    learned: Vec<String>,
    /// What stops it still, or leaves it unknown.
    remaining: Vec<Diagnostic>,
    /// Why that was not fixed.
    reason: Option<&'static str>,
}

impl<'a> Outcome<'a> {
    /// `fate` is the item's in its installer's order, and beside the other inputs.
    pub(super) fn of(item: &'a Item, mut fate: Fate, checker: &Checker, args: &Args) -> Outcome<'a> {
        let (verdict, is_stopped) = (fate.verdict(), !is_through(&fate));
        // It may get through only thanks to the others, as where they free quota.
        let was_failing = item.was_failing && (is_stopped || item.stuck.is_none() || !item.changes.is_empty());
        let is_gap = |finding: &Finding| verdict == Verdict::Unknown && finding.severity != Severity::Note;
        fate.findings.retain(|finding| finding.is_blocker() || is_gap(finding));
        let is_reverted =
            item.object == item.original.object && (item.unwritable.is_some() || !item.changes.is_empty());
        let is_left = is_stopped && (verdict != Verdict::Unknown || item.stuck.is_some());
        let reason = (is_left || is_reverted).then(|| match item.unwritable {
            Some(why) => why,
            None if item.stuck.is_none() && is_through(&checker.fate(&item.object)) => TOGETHER,
            None => reason(item, &fate.findings, args),
        });
        let (mut changes, mut learned) = (item.changes.clone(), item.learned.clone());
        if item.object == item.original.object {
            learned.extend(withheld(item, std::mem::take(&mut changes)));
        }
        // They quote findings, which may quote the object.
        let values = Values::of(&item.original.object);
        changes.iter_mut().chain(&mut learned).for_each(|text| values.scrub(text));
        if !changes.is_empty() || !learned.is_empty() {
            let judge = |object: &Value| {
                checker.with_question(object, |question| podfate_engine::judge(checker.cluster(), question))
            };
            for fate in [judge(&item.original.object), judge(&item.object)].iter().chain(&item.stuck) {
                let read = crate::report::read_in(fate);
                changes.iter_mut().chain(&mut learned).for_each(|text| read.scrub(text));
            }
        }
        let subject = fate.subject.clone();
        let mut remaining = checker.locate(&item.original, fate).diagnostics;
        remaining.retain(|found| found.id != Id::DuplicateKey);
        Outcome { item, subject, verdict, was_failing, changes, learned, remaining, reason }
    }

    fn is_fixed(&self) -> bool {
        self.was_failing && self.reason.is_none()
    }

    pub(super) fn text(&self, style: Style) -> String {
        let heading = match (self.reason, self.verdict) {
            (Some(reason), _) => format!("not fixed: {reason}"),
            (None, Verdict::Passes) if self.was_failing => "fixed, and passes".into(),
            (None, Verdict::Passes) if self.changes.is_empty() => return String::new(),
            (None, Verdict::Passes) => "changed".into(),
            (None, _) if self.was_failing => "fixed, as far as podfate can tell".into(),
            (None, _) => "podfate cannot tell".into(),
        };
        let mut text =
            style.paint(anstyle::Style::new().bold(), &printable(&format!("{}: {heading}", self.subject))) + "\n";
        text.extend(self.changes.iter().map(|change| style.line(1, Mark::Changed, change)));
        text.extend(self.learned.iter().map(|lesson| style.line(1, Mark::Remark, lesson)));
        text.push('\n');
        text.extend(self.remaining.iter().map(|finding| style.diagnostic(finding) + "\n"));
        text
    }

    pub(super) fn to_value(&self) -> Value {
        let Outcome { item, subject, .. } = self;
        map! {
            "changes" => texts(&self.changes),
            "findings" => self.remaining.iter().map(Diagnostic::to_value).collect::<Value>(),
            "fixed" => self.is_fixed(),
            "learned" => texts(&self.learned),
            "object" => redacted(&item.object),
            "reason" => self.reason.unwrap_or_default(),
            "subject" => map! { "apiVersion" => &item.object["apiVersion"], "kind" => &subject.kind.kind, "name" => &subject.name, "namespace" => &subject.namespace },
            "verdict" => self.verdict.name(),
        }
    }
}

pub(super) fn texts(texts: &[String]) -> Value {
    texts.iter().map(String::as_str).collect()
}

/// The changes that were reverted, and what refuses the workload even with them.
fn withheld(item: &Item, changes: Vec<String>) -> Vec<String> {
    let Some(stuck) = item.stuck.as_ref().filter(|_| !changes.is_empty()) else { return Vec::new() };
    let blockers = stuck.findings.iter().filter(|finding| finding.is_blocker());
    let changes = changes.into_iter().map(|change| format!("withheld: {change}"));
    changes.chain(blockers.map(|finding| format!("refused even so: {}", finding.message))).collect()
}

/// Why `item` was not fixed. `written` are its findings in the form in which it is left.
fn reason(item: &Item, written: &[Finding], args: &Args) -> &'static str {
    let findings = item.stuck.as_ref().map_or(written, |stuck| &stuck.findings);
    let blockers = || findings.iter().filter(|finding| finding.is_blocker());
    let any = |ids: &[Id]| blockers().any(|finding| ids.contains(&finding.id));
    let is_cautious = !args.allow_unsafe && !args.grant;
    let is_stray = |finding: &Finding| {
        finding.id == Id::UnknownField && !(is_cautious && matches!(finding.remedy, Some(Remedy::Rename(_))))
    };
    if is_encrypted(&item.object) {
        "SOPS has encrypted it, and could not decrypt it after an edit; give fix the output of sops --decrypt"
    } else if any(&[Id::ImmutableField]) && !written.iter().any(|finding| finding.id == Id::ImmutableField) {
        "the fix changes a field that is immutable in the stored object; delete that object, and run fix again"
    } else if findings.iter().any(|finding| finding.id == Id::WebhookFailedOpen)
        || any(&[Id::WebhookTls, Id::WebhookUnreachable, Id::WebhookTimeout, Id::WebhookBadReply])
    {
        "a webhook is broken, so the fix lies outside the manifest"
    } else if any(&[
        Id::RbacForbidden,
        Id::QuotaExceeded,
        Id::CrdMissing,
        Id::NamespaceTerminating,
        Id::RuntimeHandlerMissing,
        Id::ConfigMissing,
        Id::CsiDriverMissing,
    ]) {
        "the cluster or its nodes lack something, so the fix lies outside the manifest"
    } else if blockers().any(|finding| finding.introduced_by.is_some()) {
        "what stops it is put there by a webhook or policy, so the fix lies outside the manifest"
    } else if blockers().any(is_stray) {
        "an unknown field holds data, which fix never deletes; move it to where it belongs, or remove it yourself"
    } else if is_cautious && any(&[Id::PodSecurity, Id::Psp, Id::Scc]) {
        "it takes --unsafe to confine it, or --grant to allow it as it is"
    } else if is_cautious && item.needs_limits {
        "it needs limits, and a wrong one throttles or kills a container; set them, or let --unsafe guess"
    } else if is_cautious && !any(&[Id::InvalidObject, Id::ImmutableField, Id::ApiRemoved, Id::PolicyBroken]) {
        "no safe change gets it through; --unsafe tries those that could alter how it runs"
    } else if args.grant {
        "a grant does not get it through"
    } else {
        "podfate knows no change that gets it through"
    }
}

pub(super) fn summary(outcomes: &[Outcome], could_write: bool) -> String {
    let fixed = outcomes.iter().filter(|outcome| outcome.is_fixed()).count();
    let stuck = outcomes.iter().filter(|outcome| outcome.reason.is_some()).count();
    let how = if fixed > 0 && could_write { "; --write makes the changes" } else { "" };
    if fixed + stuck == 0 { "nothing to fix\n".into() } else { format!("{fixed} fixed, {stuck} not fixed{how}\n") }
}
