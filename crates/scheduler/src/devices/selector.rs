//! CEL selectors (k8s.io/dynamic-resource-allocation/cel). Each is compiled once, and evaluated once for each model,
//! which is a group of devices with equal driver, attributes and capacity.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use podfate_cel::{CompileError, Env, Error, POLICY_BUDGET, Program, Type, Val};
use podfate_data::{ServerVersion, Text, Value, Version};

/// What one selector may cost over all models. The scheduler allows a million for each device.
const BUDGET: u64 = 20_000_000;

/// What a selector says of a model.
#[derive(Clone)]
pub(super) enum Answer {
    Yes,
    No,
    /// The scheduler gets this error.
    Fails(Text),
    Unknown(Text),
}

/// A selector's answer for each model.
pub(super) type Answers = Result<Arc<[Answer]>, CompileError>;

/// All that a selector sees of a device.
struct Model {
    driver: Text,
    fields: Value,
    is_shareable: bool,
    /// The variable `device`.
    value: OnceLock<Val>,
}

pub(super) struct Selectors {
    env: Env,
    models: Vec<Model>,
    model_ids: HashMap<String, usize>,
    answers: Mutex<HashMap<Text, Answers>>,
}

impl Default for Selectors {
    fn default() -> Selectors {
        Selectors::new(&ServerVersion::stock(Version::DEFAULT))
    }
}

impl Selectors {
    pub(super) fn new(release: &ServerVersion) -> Selectors {
        let env = Env::of_devices(release.version);
        Selectors { env, models: Vec::new(), model_ids: HashMap::new(), answers: Mutex::default() }
    }

    pub(super) fn model_of(&mut self, driver: &Text, fields: &Value, is_shareable: bool) -> usize {
        let id = format!("{driver} {is_shareable} {} {}", fields["attributes"], fields["capacity"]);
        *self.model_ids.entry(id).or_insert_with(|| {
            let (driver, fields) = (driver.clone(), fields.clone());
            self.models.push(Model { driver, fields, is_shareable, value: OnceLock::new() });
            self.models.len() - 1
        })
    }

    pub(super) fn answers(&self, source: &Text) -> Answers {
        let mut known = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let evaluate = || Ok(self.evaluate(&self.env.compile(source, &[Type::Bool, Type::Dyn])?));
        known.entry(source.clone()).or_insert_with(evaluate).clone()
    }

    fn evaluate(&self, program: &Program) -> Arc<[Answer]> {
        let exhausted = Answer::Unknown(format!("the selector costs more than {BUDGET} over all devices").into());
        let mut spent = 0;
        let answer = |model: &Model| {
            if spent > BUDGET {
                return exhausted.clone();
            }
            let mut run = self.env.run(std::slice::from_ref(model.value.get_or_init(|| model.to_val())));
            let result = run.eval(program);
            spent += POLICY_BUDGET - run.remaining();
            match result {
                Ok(Val::Bool(true)) => Answer::Yes,
                Ok(Val::Bool(false)) => Answer::No,
                Ok(other) => Answer::Fails(
                    format!("CEL result of type {} could not be converted to bool", other.type_name()).into(),
                ),
                Err(Error::Unknown(why)) => Answer::Unknown(why.into()),
                Err(error) => Answer::Fails(error.to_string().into()),
            }
        };
        self.models.iter().map(answer).collect()
    }
}

impl Model {
    fn to_val(&self) -> Val {
        let attribute = |typed: &Value| match typed["version"].as_str() {
            Some(version) => Val::semver(version),
            None => typed.entries().first().map(|(_, value)| value.into()),
        };
        let capacity = |entry: &Value| match entry["value"].as_str() {
            Some(text) => Val::quantity(text),
            None => Val::quantity(&entry["value"].to_string()),
        };
        Val::object([
            ("driver".into(), Val::Str(self.driver.clone())),
            ("allowMultipleAllocations".into(), self.is_shareable.into()),
            ("attributes".into(), self.by_domain("attributes", attribute)),
            ("capacity".into(), self.by_domain("capacity", capacity)),
        ])
    }

    /// A name with no domain is in the driver's.
    fn by_domain(&self, field: &str, convert: impl Fn(&Value) -> Option<Val>) -> Val {
        let mut domains: BTreeMap<&str, Vec<(Text, Val)>> = BTreeMap::new();
        for (name, value) in self.fields[field].entries() {
            let (domain, id) = name.split_once('/').unwrap_or((&self.driver, name));
            let value =
                convert(value).unwrap_or_else(|| Val::Unknown(format!("the value of {name} is not valid").into()));
            domains.entry(domain).or_default().push((id.into(), value));
        }
        Val::object_of_objects(domains.into_iter().map(|(domain, values)| (domain.into(), Val::object(values))))
    }
}

/// A selector on one line, for a finding.
pub(crate) fn quoted(source: &str) -> String {
    const MOST_SHOWN: usize = 160;
    let line = source.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MOST_SHOWN) {
        Some((end, _)) => format!("`{}...`", &line[..end]),
        None => format!("`{line}`"),
    }
}
