//! The proxy's settings, as protobuf's JSON reader takes them (`ProxyConfig`, mesh/v1alpha1/proxy.proto in istio/api).

use podfate_data::time::parse_duration;
use podfate_data::{Value, map};

use Shape::{Choice, Duration, Flag, Float, Int, List, Message, Newer, Table, Text, Unchecked, Unsigned, Wrapped};

const SECOND: i64 = 1_000_000_000;

enum Shape {
    Text,
    Flag,
    Int,
    Unsigned,
    Float,
    Duration,
    /// The names, of which the first is the default.
    Choice(&'static [&'static str]),
    /// A scalar whose default counts as set.
    Wrapped(&'static Shape),
    List(&'static Shape),
    Table(&'static Shape),
    /// The fields, in the order in which they are written.
    Message(&'static [(&'static str, Shape)]),
    /// Some of the modelled releases pass over it.
    Newer(&'static Shape),
    Unchecked,
}

const SWITCH: Shape = Wrapped(&Flag);
const ADDRESSED: Shape = Message(&[("address", Text)]);
const NAMED: Shape = Message(&[("name", Text), ("defaultValue", Text)]);
const DISABLED: Shape = Message(&[("disabled", SWITCH)]);
const ENABLED: Shape = Newer(&Message(&[("enabled", SWITCH)]));
const SERVICE: Shape = Message(&[("address", Text), ("tlsSettings", Unchecked), ("tcpKeepalive", Unchecked)]);
const FORWARDING: Shape =
    Choice(&["UNDEFINED", "SANITIZE", "FORWARD_ONLY", "APPEND_FORWARD", "SANITIZE_SET", "ALWAYS_FORWARD_ONLY"]);
const TAG: Shape = Message(&[("literal", Message(&[("value", Text)])), ("environment", NAMED), ("header", NAMED)]);
const TRACING: Shape = Message(&[
    ("zipkin", ADDRESSED),
    ("lightstep", Unchecked),
    ("datadog", ADDRESSED),
    ("stackdriver", Unchecked),
    ("openCensusAgent", Unchecked),
    ("customTags", Table(&TAG)),
    ("maxPathTagLength", Unsigned),
    ("sampling", Float),
    ("tlsSettings", Unchecked),
    ("enableIstioTags", Newer(&SWITCH)),
]);
const CERTIFICATE: Shape =
    Message(&[("subject", SWITCH), ("cert", SWITCH), ("chain", SWITCH), ("dns", SWITCH), ("uri", SWITCH)]);
const HEADERS: Shape = Message(&[
    ("forwardedClientCert", FORWARDING),
    ("setCurrentClientCertDetails", Newer(&CERTIFICATE)),
    ("requestId", DISABLED),
    ("server", Message(&[("disabled", SWITCH), ("value", Text)])),
    ("attemptCount", DISABLED),
    ("envoyDebugHeaders", DISABLED),
    ("metadataExchangeHeaders", Newer(&Message(&[("mode", Choice(&["UNDEFINED", "IN_MESH"]))]))),
    ("preserveHttp1HeaderCase", Newer(&SWITCH)),
    ("xForwardedHost", ENABLED),
    ("xForwardedPort", ENABLED),
]);
const TOPOLOGY: Shape = Message(&[
    ("numTrustedProxies", Unsigned),
    ("forwardClientCertDetails", FORWARDING),
    ("proxyProtocol", Message(&[])),
]);
const TEXTS: Shape = List(&Text);
const SERVICE_NAMES: Shape =
    Choice(&["APP_LABEL_AND_NAMESPACE", "CANONICAL_NAME_ONLY", "CANONICAL_NAME_AND_NAMESPACE"]);
const SETTINGS: Shape = Message(&[
    ("configPath", Text),
    ("binaryPath", Text),
    ("serviceCluster", Text),
    ("tracingServiceName", Wrapped(&SERVICE_NAMES)),
    ("drainDuration", Duration),
    ("discoveryAddress", Text),
    ("discoveryRefreshDelay", Duration),
    ("zipkinAddress", Text),
    ("statsdUdpAddress", Text),
    ("envoyMetricsServiceAddress", Text),
    ("proxyAdminPort", Int),
    ("availabilityZone", Text),
    ("controlPlaneAuthPolicy", Choice(&["NONE", "MUTUAL_TLS", "INHERIT"])),
    ("customConfigFile", Text),
    ("statNameLength", Int),
    ("concurrency", Wrapped(&Int)),
    ("proxyBootstrapTemplatePath", Text),
    ("interceptionMode", Choice(&["REDIRECT", "TPROXY", "NONE"])),
    ("tracing", TRACING),
    ("sds", Message(&[("enabled", Flag), ("k8sSaJwtPath", Text)])),
    ("envoyAccessLogService", SERVICE),
    ("envoyMetricsService", SERVICE),
    ("proxyMetadata", Table(&Text)),
    ("runtimeValues", Table(&Text)),
    ("statusPort", Int),
    ("extraStatTags", TEXTS),
    ("gatewayTopology", TOPOLOGY),
    ("terminationDrainDuration", Duration),
    ("meshId", Text),
    ("readinessProbe", Unchecked),
    (
        "proxyStatsMatcher",
        Message(&[("inclusionPrefixes", TEXTS), ("inclusionSuffixes", TEXTS), ("inclusionRegexps", TEXTS)]),
    ),
    ("holdApplicationUntilProxyStarts", SWITCH),
    ("caCertificatesPem", TEXTS),
    ("image", Message(&[("imageType", Text)])),
    ("privateKeyProvider", Unchecked),
    ("proxyHeaders", HEADERS),
    ("fileFlushInterval", Newer(&Duration)),
    ("fileFlushMinSizeKb", Newer(&Unsigned)),
    ("statsCompression", Newer(&SWITCH)),
]);

/// A document of settings, once it is read.
#[derive(Default)]
pub(super) struct Settings {
    /// The known fields, under their names in JSON.
    pub(super) fields: Value,
    /// The first field that has the wrong type.
    pub(super) mistyped: Option<String>,
    /// The first field of which podfate cannot tell whether Istio takes it.
    pub(super) unchecked: Option<String>,
}

impl Settings {
    pub(super) fn read(document: &Value) -> Settings {
        let mut settings = Settings::default();
        settings.fields = settings.value(&SETTINGS, document, "");
        settings
    }

    /// Null for what has the wrong type.
    fn value(&mut self, shape: &Shape, given: &Value, path: &str) -> Value {
        let number = || if given.as_str().is_some() { given.str().parse().ok() } else { given.as_int() };
        let read = match shape {
            Text if given.is_null() => Some("".into()),
            _ if given.is_null() => return Value::Null,
            Text => given.as_str().map(Value::from),
            Flag => given.as_bool().map(Value::from),
            Int => number().filter(|number: &i64| i32::try_from(*number).is_ok()).map(Value::from),
            Unsigned => number().filter(|number| u32::try_from(*number).is_ok()).map(Value::from),
            Float => number().map(Value::from).or_else(|| super::printed(given).parse::<f64>().ok().map(Value::from)),
            Duration => parse_duration(given.str()).ok().map(|nanos| in_seconds(nanos).into()),
            Choice(names) => match given.as_int() {
                Some(at) => {
                    let name = usize::try_from(at).ok().and_then(|at| names.get(at));
                    Some(name.map_or_else(|| given.clone(), |name| (*name).into()))
                }
                None => names.contains(&given.str()).then(|| given.clone()),
            },
            Wrapped(inner) => return self.value(inner, given, path),
            List(item) => given.as_list().map(|items| items.iter().map(|it| self.value(item, it, path)).collect()),
            Table(item) => given.as_map().map(|_| {
                let mut table = map! {};
                given.entries().iter().for_each(|(key, it)| table.set(key, self.value(item, it, path)));
                table
            }),
            Message(fields) => given.as_map().map(|_| {
                let mut message = map! {};
                for (name, shape) in *fields {
                    let field = given.get(name).or_else(|| given.get(&in_snake_case(name))).filter(|it| !it.is_null());
                    let read = field.map(|it| self.value(shape, it, format!("{path}.{name}").trim_start_matches('.')));
                    read.into_iter().filter(|read| !read.is_null()).for_each(|read| message.set(name, read));
                }
                message
            }),
            Newer(inner) => {
                let mut own = Settings::default();
                let read = own.value(inner, given, path);
                self.unchecked = self.unchecked.take().or(own.mistyped);
                return read;
            }
            Unchecked => {
                self.unchecked.get_or_insert_with(|| path.into());
                Some(given.clone())
            }
        };
        read.unwrap_or_else(|| {
            self.mistyped.get_or_insert_with(|| path.into());
            Value::Null
        })
    }
}

fn in_snake_case(name: &str) -> String {
    name.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

/// With no fraction, or one of three, six or nine digits.
fn in_seconds(nanos: i64) -> String {
    let (sign, fraction) = (if nanos < 0 { "-" } else { "" }, format!(".{:09}", (nanos % SECOND).abs()));
    format!("{sign}{}{}s", (nanos / SECOND).abs(), fraction.trim_end_matches("000").trim_end_matches('.'))
}

fn is_default(shape: &Shape, value: &Value) -> bool {
    match shape {
        Text | List(_) | Table(_) => value.is_empty(),
        Flag => value.is_false(),
        Int | Unsigned | Float => value.as_int() == Some(0),
        Choice(names) => names.first() == Some(&value.str()),
        Newer(inner) => is_default(inner, value),
        _ => false,
    }
}

/// Those of `fields` that are set. One that has its type's default is not.
pub(super) fn stated(fields: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    let shapes: &[(&str, Shape)] = if let Message(shapes) = SETTINGS { shapes } else { &[] };
    shapes.iter().filter_map(|(name, shape)| Some((*name, fields.get(name).filter(|it| !is_default(shape, it))?)))
}

/// `fields` as istiod writes them.
pub(super) fn written(fields: &Value) -> String {
    write(&SETTINGS, fields)
}

fn write(shape: &Shape, value: &Value) -> String {
    let members: Vec<String> = match shape {
        Newer(inner) => return write(inner, value),
        Table(item) => {
            value.entries().iter().map(|(key, it)| format!("{}:{}", Value::from(key), write(item, it))).collect()
        }
        Message(fields) => {
            let member = |(name, shape): &(&str, Shape)| {
                value.get(name).filter(|it| !is_default(shape, it)).map(|it| format!("\"{name}\":{}", write(shape, it)))
            };
            fields.iter().filter_map(member).collect()
        }
        _ => return value.to_string(),
    };
    format!("{{{}}}", members.join(","))
}
