//! Kyverno's CEL libraries (pkg/cel/libs), and those of cel-go that it has beyond Kubernetes'.

use std::cell::RefCell;
use std::sync::LazyLock;

use podfate_cel::{Error, Host, Library, Val};
use podfate_data::{Map, Value, map};
use podfate_jmespath::{Expression, Image};
use podfate_kyverno::Surroundings;

use super::{math, resources};

pub(super) type Answer = Result<Val, Error>;

/// An image, a service account and an HTTP client are declared as `dyn`, so their misuse is found only when it runs.
const FUNCTIONS: &[(&str, &str)] = &[
    ("base64.decode", "(string) bytes"),
    ("base64.encode", "(bytes) string"),
    ("generator.Apply", "(string, list(dyn)) bool; (list(dyn)) bool"),
    ("globalContext.Get", "(string) dyn; (string, string) dyn"),
    ("http.Client", "(string) dyn"),
    ("http.Get", "(string) dyn; (string, map(string, string)) dyn"),
    ("http.Post", "(string, dyn) dyn; (string, dyn, map(string, string)) dyn"),
    ("Get", "dyn.(string) dyn; dyn.(string, map(string, string)) dyn"),
    ("Post", "dyn.(string, dyn) dyn; dyn.(string, dyn, map(string, string)) dyn"),
    ("image.GetMetadata", "(string) dyn"),
    ("image", "(string) dyn"),
    ("parseImageReference", "(string) dyn"),
    ("isImage", "(string) bool"),
    ("containsDigest", "dyn.() bool"),
    ("digest", "dyn.() string"),
    ("identifier", "dyn.() string"),
    ("registry", "dyn.() string"),
    ("repository", "dyn.() string"),
    ("tag", "dyn.() string"),
    ("json.unmarshal", "(dyn) dyn"),
    ("listObjToMap", "(list(dyn), list(dyn), string, string) map(string, dyn)"),
    ("md5", "(string) string"),
    ("parseServiceAccount", "(string) map(string, string)"),
    ("random", "() string; (string) string"),
    ("reverse", "string.() string"),
    ("sha1", "(string) string"),
    ("sha256", "(string) string"),
    ("time.now", "() timestamp"),
    ("time.toCron", "(timestamp) string"),
    ("time.truncate", "(timestamp, duration) timestamp"),
    ("x509.decode", "(string) dyn"),
    ("yaml.parse", "(string) dyn"),
];

pub(super) fn declarations(is_namespaced: bool) -> &'static Library {
    static LIBRARIES: LazyLock<[Library; 2]> = LazyLock::new(|| {
        [resources::CLUSTER_WIDE, resources::NAMESPACED]
            .map(|own| Library::new(&[FUNCTIONS, math::FUNCTIONS, own].concat()))
    });
    &LIBRARIES[usize::from(is_namespaced)]
}

/// What a policy can look up beside the request.
pub struct Context<'a> {
    /// The cluster's objects.
    pub surroundings: &'a dyn Surroundings,
    /// The metadata of images, which only a test has: `spec.images` of its Context.
    pub images: &'a [Value],
}

/// Answers the calls of one policy.
pub(super) struct Calls<'a> {
    pub context: &'a Context<'a>,
    /// The namespace of a namespaced policy, or empty.
    pub namespace: &'a str,
    /// What `generator.Apply` has been given.
    pub made: RefCell<Vec<Value>>,
}

impl Calls<'_> {
    /// `GenerateResources`, pkg/cel/libs/context.go.
    fn generate(&self, namespace: &str, objects: &Val) -> Answer {
        for given in objects.to_json()?.items() {
            for object in given["items"].as_list().unwrap_or(std::slice::from_ref(given)) {
                let (mut object, mut metadata) = (object.clone(), object["metadata"].clone());
                metadata.make_map().retain(|field, _| matches!(field.as_str(), "annotations" | "labels" | "name"));
                metadata.set("namespace", namespace);
                object.set("metadata", metadata);
                object.remove("status");
                self.made.borrow_mut().push(object);
            }
        }
        Ok(true.into())
    }
}

pub(super) fn failure(message: impl ToString) -> Error {
    Error::Runtime(message.to_string().into())
}

impl Host for Calls<'_> {
    fn has_effects(&self, name: &str) -> bool {
        name == "generator.Apply"
    }

    fn call(&self, name: &str, args: &[Val]) -> Option<Answer> {
        let unknown = |what: &str| Err(Error::Unknown(format!("{name}() {what}")));
        Some(match (name, args) {
            _ if name.starts_with("math.") => return math::call(name, args),
            ("resource.Post", _) => unknown("asks the API server"),
            _ if name.starts_with("resource.") => return resources::call(self, name, args),
            ("http.Client" | "http.Get" | "http.Post", _) => unknown("calls a server"),
            ("generator.Apply", [Val::Str(namespace), objects]) => self.generate(namespace, objects),
            ("generator.Apply", [objects]) => self.generate(self.namespace, objects),
            ("globalContext.Get", _) => unknown("reads what Kyverno has cached"),
            ("random", _) => unknown("differs on every request"),
            ("time.now", _) => unknown("reads the clock"),
            ("x509.decode", _) => unknown("is not modelled"),
            ("image.GetMetadata", [Val::Str(image)]) => {
                let given = self.context.images.iter().find(|metadata| metadata["image"] == image.as_str());
                given.map_or_else(|| unknown("asks a registry"), |metadata| Ok(metadata.into()))
            }
            ("image" | "parseImageReference", [Val::Str(text)]) => {
                image(text).ok_or_else(|| failure(format!("could not parse reference: {text}")))
            }
            ("isImage", [Val::Str(text)]) => Ok(image(text).is_some().into()),
            ("containsDigest" | "digest" | "identifier" | "registry" | "repository" | "tag", [Val::Map(image)]) => {
                Ok(image.get(&name.into())?)
            }
            ("parseServiceAccount", [Val::Str(user)]) => {
                let account = user.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
                let (namespace, name) = account.unwrap_or_default();
                Ok((&map! { "Name" => name, "Namespace" => namespace }).into())
            }
            ("listObjToMap", [keys, values, Val::Str(key), Val::Str(value)]) => paired(keys, values, key, value),
            ("reverse", [Val::Str(text)]) => Ok(text.chars().rev().collect::<String>().into()),
            ("md5" | "sha1" | "sha256", _) => as_in_jmespath(&format!("{name}([0])"), args),
            ("json.unmarshal", [Val::Str(_)]) => as_in_jmespath("parse_json([0])", args).map(with_doubles),
            ("yaml.parse", _) => as_in_jmespath("parse_yaml([0])", args),
            ("base64.encode", [bytes @ Val::Bytes(_)]) => bytes.to_json().map(|text| Val::from(&text)),
            ("base64.decode", [Val::Str(text)]) => decoded(text),
            ("time.toCron", _) => as_in_jmespath("time_to_cron([0])", args),
            ("time.truncate", _) => as_in_jmespath("time_truncate([0], [1])", args)
                .and_then(|time| time.as_str().and_then(Val::timestamp).ok_or_else(|| failure("timestamp overflow"))),
            _ => return None,
        })
    }
}

/// The parts of an image's name, as github.com/google/go-containerregistry reads it, by the functions that give them.
fn image(text: &str) -> Option<Val> {
    let Image { registry, path, tag, digest } = Image::parse(text).filter(|image| image.path.len() > 1)?;
    let registry = if registry == "docker.io" { "index.docker.io" } else { registry };
    let is_official = registry == "index.docker.io" && !path.contains('/');
    Some(Val::from(&map! {
        "containsDigest" => !digest.is_empty(),
        "digest" => digest,
        "identifier" => if digest.is_empty() { tag } else { digest },
        "registry" => registry,
        "repository" => if is_official { format!("library/{path}") } else { path.into() },
        "tag" => if digest.is_empty() { tag } else { "" },
    }))
}

fn paired(keys: &Val, values: &Val, key: &str, value: &str) -> Answer {
    let (keys, values) = (keys.to_json()?, values.to_json()?);
    let (keys, values) = (keys.items(), values.items());
    if keys.len() != values.len() {
        let lengths = format!("list1: {}, list2: {}", keys.len(), values.len());
        return Err(failure(format!("listObjToMap must take lists of equal length. {lengths}")));
    }
    let fields = keys.iter().zip(values).map(|(named, valued)| Some((named[key].as_str()?, &valued[value])));
    let fields = fields.collect::<Option<Map>>().map(Value::from);
    fields
        .map(|fields| Val::from(&fields))
        .ok_or_else(|| failure("the passed key name cannot be handled as a string in the key object list"))
}

fn decoded(text: &str) -> Answer {
    use base64::Engine;
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(text.trim_end_matches('='));
    bytes.map(|bytes| Val::Bytes(bytes.into())).map_err(|_| failure("illegal base64 data"))
}

/// Go reads every number in JSON as a float.
fn with_doubles(value: Val) -> Val {
    match value {
        Val::Int(number) => Val::Double(number as f64),
        Val::List(items) => Val::list(items.iter().map(with_doubles)),
        Val::Map(fields) => Val::object(
            fields.iter().map(|(key, field)| (key.as_str().unwrap_or_default().into(), with_doubles(field))),
        ),
        other => other,
    }
}

/// For the functions that Kyverno has in both of its languages. `call` reads the list of the arguments.
fn as_in_jmespath(call: &str, args: &[Val]) -> Answer {
    let args = args.iter().map(Val::to_json).collect::<Result<Value, _>>()?;
    match Expression::parse(call).and_then(|call| call.search(&args)) {
        Ok(result) => Ok((&result).into()),
        Err(error) if error.is_gap() => Err(Error::Unknown(error.to_string())),
        Err(error) => Err(failure(error)),
    }
}
