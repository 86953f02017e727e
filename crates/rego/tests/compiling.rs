//! Random policies, compiled by podfate and by OPA: `OPA=path/to/opa cargo test -p podfate-rego -- --ignored`.

#![cfg(test)]

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use podfate_data::Value;
use podfate_rego::{ErrorKind, Policy, Version};

/// `$` stands for a term, and `?` for a new variable.
const TERMS: &str = r#"[$, $]; [$]; {$, $}; {"a": $}; {"a": $, "b": $}; {$: $}; [$ | true]; {z | z := $}; ($ + $);
    ($ - $); ($ | $); ($ == $); ($ < $); ($ in $); count($); lower($); split($, $); concat($, $); sprintf($, $);
    object.get($, $, $); to_number($); sum($); array.concat($, $); f($); {y: 1 | some y in $}; object.keys($)"#;
const LEAVES: &str = r#"1; "a"; true; null; []; {}; set(); input.x; input.x; input.y[_]; q; q[_]; q.a; q[0]"#;
const STATEMENTS: &str = r#"? := $; ? := $; ? := $; ? = $; [?, _] := $; {"a": ?} := $; some ? in $; some _, ? in $;
    $ == $; not $ == $; $ != $; startswith($, $); count($, ?); input.z[?]; every e in input.z { e != $ };
    input.x with input.x as $; print($)"#;
const RULES: &str = "q := $; q[w] { w := $ }; q[w] = 1 { w := $ }; default q := 1\nq := $ { input.x };
    q := $ { input.x } else := $";

struct Writer {
    random: Rng,
    variables: Vec<String>,
    /// Whether `q` and `f` may be used, which would be recursion in their own bodies.
    in_entry: bool,
}

impl Writer {
    fn pick(&mut self, choices: &'static str) -> &'static str {
        let is_allowed = |choice: &&str| self.in_entry || choices == RULES || !choice.starts_with(['q', 'f']);
        let choices: Vec<_> = choices.split(';').map(str::trim).filter(is_allowed).collect();
        choices[self.random.usize(..choices.len())]
    }

    fn term(&mut self, depth: u8) -> String {
        match self.random.u8(..10) {
            0..5 if !self.variables.is_empty() => {
                let suffix = ["", "", "", "", "", "[_]", ".a", "[0]"][self.random.usize(..8)];
                self.variables[self.random.usize(..self.variables.len())].clone() + suffix
            }
            0..8 if depth > 0 && self.random.bool() => self.fill(TERMS, depth - 1),
            _ => self.pick(LEAVES).into(),
        }
    }

    fn fill(&mut self, choices: &'static str, depth: u8) -> String {
        let (template, variable) = (self.pick(choices), format!("v{}", self.variables.len()));
        let text: String = template.chars().map(|c| if c == '$' { self.term(depth) } else { c.into() }).collect();
        self.variables.extend(template.contains('?').then(|| variable.clone()));
        text.replace('?', &variable)
    }

    fn body(&mut self, parameters: &[&str]) -> String {
        self.variables = parameters.iter().map(|name| name.to_string()).collect();
        (0..self.random.usize(1..4)).map(|_| self.fill(STATEMENTS, 2)).collect::<Vec<_>>().join("; ")
    }

    fn module(seed: u64) -> String {
        let mut writer = Writer { random: Rng::with_seed(seed), variables: Vec::new(), in_entry: false };
        let rule = writer.fill(RULES, 2);
        let (function, result) = (writer.body(&["a"]), writer.term(1));
        writer.in_entry = true;
        let entry = writer.body(&[]);
        format!(
            "package p{seed}\nimport future.keywords\n{rule}\nf(a) = out {{ {function}; out := {result} }}\nr {{ {entry} }}\n"
        )
    }
}

/// OPA's error for each file that it refuses. It stops after the first stage that fails, so those files are removed
/// and it is asked again.
fn refused_by_opa(folder: &Path) -> BTreeMap<String, Value> {
    let mut refused = BTreeMap::new();
    loop {
        let mut opa = Command::new(std::env::var("OPA").unwrap_or("opa".into()));
        opa.args(["check", "--v0-compatible", "--max-errors=-1", "--format=json", "."]).current_dir(folder);
        let output = opa.output().unwrap();
        if output.status.success() {
            return refused;
        }
        let (errors, before) = (Value::from_json(output.stderr).unwrap(), refused.len());
        for error in errors["errors"].items() {
            let file = error["location"]["file"].str();
            if refused.insert(file.to_owned(), error.clone()).is_none() {
                std::fs::remove_file(folder.join(file)).unwrap();
            }
        }
        assert!(refused.len() > before, "{errors}");
    }
}

#[test]
#[ignore = "needs OPA"]
fn podfate_refuses_only_what_opa_refuses_and_nearly_all_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let modules: BTreeMap<String, String> =
        (0..4000).map(|seed| (format!("{seed}.rego"), Writer::module(seed))).collect();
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
