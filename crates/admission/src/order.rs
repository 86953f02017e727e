//! A server takes LimitRanges, mutating policies and their parameters as its caches list them, which is in no fixed
//! order (`GetLimitRanges`, plugin/pkg/admission/limitranger/admission.go; `calculatePolicyData`,
//! apiserver/admission/plugin/policy/generic/policy_source.go).

use podfate_finding::{Finding, Id};

/// The name for `--assume-pass`.
pub const ORDER: &str = "admission-order";

/// The gap for an object that depends on that order. `cure` is a sentence.
pub(crate) fn gap(fact: &str, cure: &str) -> Finding {
    Finding::gap(Id::NotChecked, format!("{fact}, and the server takes them in no fixed order"))
        .help(format!("{cure} To go by their names, pass --assume-pass {ORDER}."))
        .waived_by(ORDER, "the server takes LimitRanges and mutating policies in the order of their names")
}

pub(crate) fn is_gap(finding: &Finding) -> bool {
    finding.is_gap && finding.waiver.as_ref().is_some_and(|waiver| waiver.name == ORDER)
}
