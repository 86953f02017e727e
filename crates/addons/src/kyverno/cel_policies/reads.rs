//! What a policy's calls of `resource.Get` and `resource.List` may read, as far as its text shows.

use podfate_data::Value;

/// One call. A part that is computed, or left out, is empty.
#[derive(Debug, PartialEq)]
pub(in crate::kyverno) struct Read<'a> {
    pub api_version: &'a str,
    pub plural: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

pub(in crate::kyverno) fn reads(policy: &Value) -> Vec<Read<'_>> {
    let mut texts = Vec::new();
    collect_strings(&policy["spec"], &mut texts);
    let calls =
        texts.into_iter().flat_map(|text| ["resource.Get(", "resource.List("].map(|call| text.split(call).skip(1)));
    let read = |arguments| {
        let mut words = literals(arguments);
        if policy["kind"].str().starts_with("Namespaced") && words.len() >= 2 {
            words.insert(2, policy.namespace());
        }
        let [api_version, plural, namespace, name] =
            [0, 1, 2, 3].map(|index| words.get(index).copied().unwrap_or_default());
        Read { api_version, plural, namespace, name }
    };
    calls.flatten().map(read).collect()
}

fn collect_strings<'a>(value: &'a Value, into: &mut Vec<&'a str>) {
    into.extend(value.as_str());
    let inner = value.items().iter().chain(value.entries().iter().map(|(_, field)| field));
    inner.for_each(|inner| collect_strings(inner, into));
}

/// The arguments of the call that `text` continues, with an empty one for each that is no string literal.
fn literals(text: &str) -> Vec<&str> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, c) in text.char_indices() {
        match c {
            '(' | '[' | '{' => depth += 1,
            ',' | ')' if depth == 0 => {
                let argument = text[start..at].trim();
                let inner = argument.strip_prefix(['\'', '"']).and_then(|rest| rest.strip_suffix(['\'', '"']));
                arguments.push(inner.filter(|inner| !inner.contains(['\'', '"'])).unwrap_or_default());
                if c == ')' {
                    break;
                }
                start = at + 1;
            }
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    arguments
}

#[cfg(test)]
mod tests {
    use podfate_data::map;

    use super::*;

    #[test]
    fn only_literal_arguments_narrow_a_read() {
        let expression = "resource.Get('v1', \"configmaps\", f(a, 'b'), 'teams').data.all(k, 'x' + k == '')";
        let policy = map! { "spec" => map! { "validations" => vec![map! { "expression" => expression }] } };
        assert_eq!(reads(&policy), [Read { api_version: "v1", plural: "configmaps", namespace: "", name: "teams" }]);
    }
}
