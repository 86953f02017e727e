//! Writes random Rego.

use fastrand::Rng;

/// Choices, with `;` between them. `$` stands for a term, `?` for a new variable, and `THEN` for a `;` within one.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub terms: &'static str,
    pub leaves: &'static str,
    pub statements: &'static str,
}

pub struct Writer {
    random: Rng,
    grammar: Grammar,
    pub variables: Vec<String>,
    /// Whether `q` and `f` may be used, which would be recursion in their own bodies.
    pub in_entry: bool,
}

impl Writer {
    pub fn new(seed: u64, grammar: Grammar) -> Writer {
        Writer { random: Rng::with_seed(seed), grammar, variables: Vec::new(), in_entry: false }
    }

    fn pick(&mut self, choices: &'static str, allows_rules: bool) -> &'static str {
        let is_allowed = |choice: &&str| allows_rules || !choice.trim_start_matches("not ").starts_with(['q', 'f']);
        let choices: Vec<_> = choices.split(';').map(str::trim).filter(is_allowed).collect();
        choices[self.random.usize(..choices.len())]
    }

    pub fn term(&mut self, depth: u8) -> String {
        match self.random.u8(..10) {
            0..5 if !self.variables.is_empty() => {
                let suffix = ["", "", "", "", "", "[_]", ".a", "[0]"][self.random.usize(..8)];
                self.variables[self.random.usize(..self.variables.len())].clone() + suffix
            }
            0..8 if depth > 0 && self.random.bool() => {
                let template = self.pick(self.grammar.terms, self.in_entry);
                self.fill(template, depth - 1)
            }
            _ => self.pick(self.grammar.leaves, self.in_entry).into(),
        }
    }

    fn fill(&mut self, template: &str, depth: u8) -> String {
        let variable = format!("v{}", self.variables.len());
        let text: String = template.chars().map(|c| if c == '$' { self.term(depth) } else { c.into() }).collect();
        self.variables.extend(template.contains('?').then(|| variable.clone()));
        text.replace('?', &variable).replace(" THEN", ";")
    }

    pub fn one_of(&mut self, choices: &'static str) -> String {
        let template = self.pick(choices, true);
        self.fill(template, 2)
    }

    pub fn body(&mut self, parameters: &[&str]) -> String {
        self.variables = parameters.iter().map(|name| name.to_string()).collect();
        let statements = (0..self.random.usize(1..4)).map(|_| {
            let template = self.pick(self.grammar.statements, self.in_entry);
            self.fill(template, 2)
        });
        statements.collect::<Vec<_>>().join("; ")
    }
}
