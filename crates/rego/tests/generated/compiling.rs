//! Which policies are refused.

use std::collections::BTreeMap;

use podfate_rego::{ErrorKind, Policy, Version};

use crate::refused_by_opa;
use crate::writer::{Grammar, Writer};

const TERMS: &str = r#"[$, $]; [$]; {$, $}; {"a": $}; {"a": $, "b": $}; {$: $}; [$ | true]; {z | z := $}; ($ + $);
    ($ - $); ($ | $); ($ == $); ($ < $); ($ in $); count($); lower($); split($, $); concat($, $); sprintf($, $);
    object.get($, $, $); to_number($); sum($); array.concat($, $); f($); {y: 1 | some y in $}; object.keys($)"#;
const LEAVES: &str = r#"1; "a"; true; null; []; {}; set(); input.x; input.x; input.y[_]; q; q[_]; q.a; q[0]"#;
const STATEMENTS: &str = r#"? := $; ? := $; ? := $; ? = $; [?, _] := $; {"a": ?} := $; some ? in $; some _, ? in $;
    $ == $; not $ == $; $ != $; startswith($, $); count($, ?); input.z[?]; every e in input.z { e != $ };
    every e in $ { u := $ THEN u.a == e THEN startswith($, e) }; every e in input.z { some u in $ THEN $ == e[u] };
    input.x with input.x as $; print($)"#;
const RULES: &str = "q := $; q[w] { w := $ }; q[w] = 1 { w := $ }; default q := 1\nq := $ { input.x };
    q := $ { input.x } else := $";

fn module(seed: u64) -> String {
    let mut writer = Writer::new(seed, Grammar { terms: TERMS, leaves: LEAVES, statements: STATEMENTS });
    let rule = writer.one_of(RULES);
    let (function, result) = (writer.body(&["a"]), writer.term(1));
    writer.in_entry = true;
    let entry = writer.body(&[]);
    format!(
        "package p{seed}\nimport future.keywords\n{rule}\nf(a) = out {{ {function}; out := {result} }}\nr {{ {entry} }}\n"
    )
}

#[test]
#[ignore = "needs OPA"]
fn podfate_refuses_only_what_opa_refuses_and_nearly_all_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let modules: BTreeMap<String, String> = (0..4000).map(|seed| (format!("{seed}.rego"), module(seed))).collect();
    modules.iter().for_each(|(file, module)| std::fs::write(folder.path().join(file), module).unwrap());
    let refused = refused_by_opa(folder.path());
    assert!((800..3600).contains(&refused.len()), "too one-sided to show much: {} are refused", refused.len());

    let (mut invented, mut missed) = (Vec::new(), Vec::new());
    for (file, module) in &modules {
        let ours = Policy::compile(&[module], Version::V0, "r").err();
        match (ours, refused.get(file.as_str())) {
            (Some(error), None) if error.kind == ErrorKind::Invalid => invented.push(format!("{module}{error}")),
            (None, Some(error)) => missed.push(format!("{module}{error}")),
            _ => {}
        }
    }
    assert!(invented.is_empty(), "{}", invented.join("\n\n"));
    assert!(missed.len() * 50 < refused.len(), "{} of {}:\n{}", missed.len(), refused.len(), missed.join("\n\n"));
}
