//! The environment: the libraries, inputs and variables that an expression may use (`MustBaseEnvSet`,
//! k8s.io/apiserver/pkg/cel/environment/base.go).

use std::sync::Arc;

use podfate_data::{Text, Version};

use crate::{CompileError, Library, Program, Run, Type, Val, check, syntax};

/// Whether an expression is being written or is stored already. So that a cluster can be rolled back, an API server
/// takes in new expressions only the libraries of the minor version before its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It is being created or changed.
    New,
    /// The cluster holds it.
    Stored,
}

/// The libraries of one version, with the inputs and variables that expressions may name.
#[derive(Clone, Debug)]
pub struct Env {
    pub(crate) server: u8,
    pub(crate) libraries: u8,
    pub(crate) inputs: Vec<(Text, Type)>,
    /// `None` where there is no `variables` at all.
    pub(crate) variables: Option<Vec<(Text, Arc<Program>)>>,
    pub(crate) patch_types: bool,
    pub(crate) bindings: bool,
    pub(crate) escaped_fields: bool,
    pub(crate) strict_cost: bool,
    pub(crate) library: Option<&'static Library>,
}

impl Env {
    /// The libraries that an API server of `version` offers, and no input.
    pub fn new(version: Version, usage: Usage) -> Env {
        let held_back = usage == Usage::New && version.0 >= 28;
        Env {
            server: version.0,
            libraries: version.0 - u8::from(held_back),
            inputs: Vec::new(),
            variables: None,
            patch_types: false,
            bindings: false,
            escaped_fields: false,
            strict_cost: true,
            library: None,
        }
    }

    /// What a device selector sees: `device` (`NewCompiler`, k8s.io/dynamic-resource-allocation/cel/compile.go).
    pub fn of_devices(version: Version) -> Env {
        let by_domain = |value| Type::map(Type::String, Type::map(Type::String, value));
        let fields = [
            ("driver", Type::String),
            ("allowMultipleAllocations", Type::Bool),
            ("attributes", by_domain(Type::Dyn)),
            ("capacity", by_domain(Type::QUANTITY)),
        ];
        // Selectors had `semver` before other expressions got it in 1.33.
        let env = Env::new(version.max(Version(33)), Usage::Stored).with_bindings();
        env.input("device", Type::object("kubernetes.DRADevice", fields))
    }

    /// Declares the next input. [`Env::run`] takes their values in the same order. A name may have dots.
    #[must_use]
    pub fn input(mut self, name: &str, declared: Type) -> Env {
        self.inputs.push((name.into(), declared));
        self
    }

    /// Hides an input's name from later expressions. It keeps its position among the values, and variables defined
    /// earlier still see it.
    #[must_use]
    pub fn hiding(mut self, name: &str) -> Env {
        for (declared, _) in self.inputs.iter_mut().filter(|(declared, _)| declared == name) {
            *declared = Text::default();
        }
        self
    }

    /// Adds what mutating policies have: `Object{}`, `JSONPatch{}` and `jsonpatch.escapeKey`.
    #[must_use]
    pub fn with_patch_types(self) -> Env {
        Env { patch_types: true, ..self }
    }

    /// Adds `cel.bind`, as device selectors have it.
    #[must_use]
    pub fn with_bindings(self) -> Env {
        Env { bindings: true, ..self }
    }

    /// Adds a product's functions, which [`Run::with_host`] answers.
    #[must_use]
    pub fn with_library(self, library: &'static Library) -> Env {
        Env { library: Some(library), ..self }
    }

    /// Reads `self.a__dash__b` as the field `a-b` and `self.__if__` as `if`, as a CRD's rules do.
    #[must_use]
    pub fn with_escaped_fields(self) -> Env {
        Env { escaped_fields: true, ..self }
    }

    /// Whether Kubernetes' own functions are charged by their arguments (`StrictCostEnforcementForVAP`), or 1 each as
    /// in admission before 1.32.
    #[must_use]
    pub fn with_strict_cost(self, strict_cost: bool) -> Env {
        Env { strict_cost, ..self }
    }

    /// Declares `variables`, even if none is defined.
    #[must_use]
    pub fn with_variables(mut self) -> Env {
        self.variables.get_or_insert_default();
        self
    }

    /// Defines `variables.NAME` for the expressions compiled after it. A run evaluates it at most once, on first use.
    pub fn define(&mut self, name: &str, source: &str) -> Result<(), CompileError> {
        self.variables.get_or_insert_default();
        let program = Arc::new(self.compile(source, &[])?);
        self.variables.get_or_insert_default().push((name.into(), program));
        Ok(())
    }

    /// Compiles an expression whose type must be exactly one of `results`, or anything if there is none.
    pub fn compile(&self, source: &str, results: &[Type]) -> Result<Program, CompileError> {
        let program = check::check(self, source, &syntax::parse(source)?)?;
        if results.is_empty() || results.contains(program.result_type()) {
            return Ok(program);
        }
        let names = results.iter().map(Type::to_string).collect::<Vec<_>>().join(" ");
        let expected = if results.len() == 1 { names } else { format!("one of [{names}]") };
        Err(CompileError::ResultType { expected, found: program.result_type().to_string() })
    }

    /// Starts evaluating this environment's programs on the inputs' values, with a policy's budget.
    pub fn run<'a>(&'a self, inputs: &'a [Val]) -> Run<'a> {
        Run::new(self, inputs)
    }

    pub(crate) fn defined(&self) -> &[(Text, Arc<Program>)] {
        self.variables.as_deref().unwrap_or_default()
    }
}
