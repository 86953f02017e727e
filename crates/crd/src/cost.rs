//! The limits on the estimated cost of a definition's rules (`StaticEstimatedCostLimit` and
//! `StaticEstimatedCRDCostLimit`, k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go).

use std::cmp::Reverse;

use crate::report::{At, Class, Report};

const FOR_ONE: u64 = 10_000_000;
const FOR_ALL: u64 = 100_000_000;
const CURE: &str = "give the lists, maps and strings that are read, and those around them, maxItems, maxProperties \
                    and maxLength";

/// The estimates for the expressions of one schema.
#[derive(Default)]
pub struct Costs(Vec<(At, u64)>);

impl Costs {
    /// `key` is `rule` or `messageExpression`. An expression without an estimate is a gap.
    pub fn add(&mut self, at: At, key: &str, cost: Option<u64>, report: &mut Report) {
        let Some(cost) = cost else { return report.cannot_check(at.1, "the cost of a rule cannot be estimated") };
        if cost > FOR_ONE {
            exceeds(at.clone(), &format!("estimated {key} cost"), cost, FOR_ONE, "may cost", report);
        }
        self.0.push((at, cost));
    }

    /// A total that is too high is put down to the four dearest expressions that have a hundredth of the limit.
    pub fn check_total(mut self, root: At, report: &mut Report) {
        let total = self.0.iter().fold(0, |total, (_, cost)| cost.saturating_add(total));
        if total <= FOR_ALL {
            return;
        }
        self.0.sort_by_key(|(_, cost)| Reverse(*cost));
        let is_explained = self.0.first().is_some_and(|(_, cost)| *cost > FOR_ONE);
        let first = report.found.faults.len();
        let name = "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema";
        exceeds(root, name, total, FOR_ALL, "has rules that together may cost", report);
        for (at, cost) in self.0.into_iter().take(4).filter(|(_, cost)| *cost >= FOR_ALL / 100) {
            let detail = "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema";
            let plain = format_args!("takes {}% of what all rules may cost", cost / (FOR_ALL / 100));
            report.fail(at, Class::Forbidden, None, detail, plain);
        }
        // A rule that is too dear by itself has its finding already.
        report.found.faults.iter_mut().skip(first).filter(|_| is_explained).for_each(|fault| fault.message = None);
    }
}

fn exceeds(at: At, name: &str, cost: u64, limit: u64, verb: &str, report: &mut Report) {
    let factor = match cost as f64 / limit as f64 {
        factor if factor > 100.0 => "more than 100x".to_owned(),
        factor if factor < 1.5 => format!("{factor:.6}x"),
        factor => format!("{factor:.1}x"),
    };
    let detail = format!(
        "{name} exceeds budget by factor of {factor} (try simplifying the rule, or adding maxItems, maxProperties, and \
         maxLength where arrays, maps, and strings are declared)"
    );
    report.fail(at, Class::Forbidden, None, &detail, format_args!("{verb} {factor} the server's limit: {CURE}"));
}
