//! Objects that cannot be decoded, or are invalid.

use podfate_finding::Id;

use super::fields::{self, FieldError};
use super::message::tidy;
use super::{Message, Reader, SERVER, fallback, reader};
use crate::pattern::Pattern;
use crate::reading::Reading;

static IMMUTABLE: Pattern = Pattern::new(concat!(
    "(?i)immutable|updates to [a-z]+ (spec )?(for fields|are forbidden)|(may|can)\\s*not (be )?(change|update|modif)",
    "|may not (add|remove or update) [\\w ]+ annotation|no new finalizers",
    "|less than previous value|only be modified in tandem",
));
/// kube-apiserver's messages about the few pod fields that may be updated.
static POD_UPDATE: Pattern = Pattern::new(concat!(
    "pod updates may not|existing toleration can not|previous value|must not update from|only deletion is allowed",
    "|only additions|no additions/deletions",
));
static UNKNOWN: Pattern = Pattern::new(r"(?P<fault>unknown|duplicate) field {field}(?P<more>(\[\d+\][\w.-]*)*)");
static STRICT: Pattern = Pattern::new(r"strict decoding error:|ValidationError\(");
/// An older decoder quotes the text around its fault, which may be secret.
static CONTEXT: Pattern = Pattern::new(", error found in #");

const HINTS: &[(&str, &str)] = &[
    (
        "63 ",
        "A name that a chart or controller generates is too long for a label. Shorten the release's or object's name.",
    ),
    (
        "for init containers",
        "A webhook built on older API types stripped a sidecar's restartPolicy: Always. Upgrade the webhook.",
    ),
    ("must be equal to", "A device's request differs from its limit. State the limit alone."),
    ("non overcommitable", "A device is requested without a limit. State the limit."),
    (
        "must be less than or equal to",
        "The request exceeds the limit, which may be a LimitRange's default. State both.",
    ),
    ("does not match template", "The selector names a label that the pod template lacks. Make them agree."),
    ("metadata.annotations: Too long", "kubectl apply keeps a copy of the object in an annotation. Use --server-side."),
    ("of type string", "YAML read a bare value as a number or a boolean. Quote it."),
    ("expected string", "YAML read a bare value as a number or a boolean. Quote it."),
    ("to string", "YAML read a bare value as a number or a boolean. Quote it."),
];

pub const READERS: &[Reader] = &[
    reader(&["is invalid", "was not valid"], r"(is invalid|was not valid):", invalid),
    reader(&["unknown field", "duplicate field"], r"strict decoding error:|ValidationError\({owner}[^)]*\):", strict),
    fallback(&["unknown field"], r"unknown field {field}(?P<more>(\[\d+\][\w.-]*)*)", |message| {
        let is_refusal = message.lead().contains("error validating") || STRICT.is_in(message.lead());
        vec![unknown(&[message.get("field"), message.get("more")].concat()).warning_if(!is_refusal)]
    }),
    reader(&["not declared in schema"], r"(?P<field>\.[^\s:]+): field not declared in schema", |message| {
        let reading = unknown(message.get("field").trim_start_matches('.'));
        let is_argo =
            ["typed value", "typed results", "ComparisonError"].iter().any(|word| message.lead().contains(word));
        let stale = "Argo CD's own schema is older than the cluster. Upgrade it.";
        vec![if is_argo { reading.likely(stale) } else { reading }]
    }),
    reader(&["found invalid field"], "found invalid field {field} for {owner}", |message| {
        vec![unknown(&format!("{} in {}", message.get("field"), message.get("owner")))]
    }),
    reader(&["does not match the namespace"], "the namespace (of|from) the provided object", |message| {
        let cause = "The manifest, or a mutating policy, names another namespace than the request. Make them agree.";
        vec![Reading::new(Id::InvalidObject, SERVER, "the object is invalid").detail(message.sentence()).likely(cause)]
    }),
    reader(&["cannot be handled as"], r"cannot be handled as an? {kind}:", |message| {
        let why = message.rest();
        Vec::from_iter((!STRICT.is_in(&why)).then(|| undecodable(message.get("kind"), &why)))
    }),
    reader(
        &["ValidationError("],
        r"ValidationError\((?P<field>[^)\s]+)\): (?P<why>(invalid type|missing required|unknown object|invalid value))",
        |message| {
            let why = format!("{} {}", message.get("why"), message.rest());
            vec![undecodable("object", &format!("{}: {}", message.get("field"), why.trim_end_matches([']', ','])))]
        },
    ),
    fallback(
        &[
            "into Go struct field",
            ": expected string",
            ": expected numeric",
            ": expected boolean",
            ": expected list",
            ": expected map",
            "cannot convert",
            "unrecognized type",
            "quantities must match",
        ],
        concat!(
            r"cannot unmarshal \w+( \S+)? into Go struct field ",
            r"\w*\.(spec|metadata|data|labels|annotations)\b\S* of type \S+",
            r"|\.(spec|metadata|data|stringData)\S*: expected \w+( \([^)]*\))?, got (&value\.\w+|\w+)",
            r"|cannot convert (int64|bool|float64) to string|unrecognized type: (string|int32|int64)",
            r"|quantities must match the regular expression",
        ),
        |message| vec![undecodable("object", message.hit.whole())],
    ),
    fallback(
        &["field is immutable", "updates to statefulset"],
        "field is immutable|updates to statefulset spec",
        |message| {
            let errors = fields::parse(&tidy(&[message.lead(), &message.sentence()].concat()));
            let ends_a_dump = message.lead().trim_end().ends_with("}:") || message.hit.whole().starts_with("updates");
            let cut_short = || immutable().detail(message.sentence()).vague().warning_if(!ends_a_dump);
            vec![errors.last().map_or_else(cut_short, |error| classified(error, false))]
        },
    ),
];

fn invalid(message: &Message) -> Vec<Reading> {
    let (subject, list) = (message.subject(), message.block());
    if subject.starts_with("Secret sh.helm.release") && list.starts_with("data: Too long") {
        return Vec::new();
    }
    let errors = fields::parse(&list).into_iter();
    // A path with a space in it cannot be told from prose, but its reason still can.
    let has_reason =
        [": Invalid value", ": Duplicate value", ": Unsupported value"].iter().any(|reason| list.contains(reason));
    if errors.len() == 0 && has_reason {
        let reading = Reading::new(Id::InvalidObject, SERVER, "the object is invalid");
        return vec![if subject.starts_with("Secret ") { reading } else { reading.detail(list.as_str()) }];
    }
    // Other readers take a pod's diff, a policy's refusal and an undecodable patch.
    let own = errors.filter(|error| !error.reason.contains("may not change fields other") && error.field != "patch");
    let own = own.map(|error| if subject.starts_with("Secret ") { error.redacted() } else { error });
    let read = |error: FieldError| match classified(&error, subject.starts_with("Pod ")) {
        reading if breaks_policy(&subject, &error) => Reading { id: Id::PolicyBroken, ..reading },
        reading => reading,
    };
    own.map(read).collect()
}

/// As in `check`: a fault in the spec of an admission policy or binding, or in a webhook's CEL.
fn breaks_policy(subject: &str, error: &FieldError) -> bool {
    let is_expression = error.field.ends_with(".expression") && !error.reason.starts_with("Required");
    subject.contains("AdmissionPolicy") && error.field.starts_with("spec")
        || subject.contains("WebhookConfiguration") && is_expression
}

fn classified(error: &FieldError, is_pod: bool) -> Reading {
    let described = error.described();
    let reading = if is_pod && POD_UPDATE.is_in(&error.reason) {
        super::updates::forbidden().detail(described)
    } else if error.reason.starts_with("updates to statefulset") {
        let cause = "The StatefulSet's volumeClaimTemplates, selector or serviceName changed. Delete it with \
                     --cascade=orphan, and create it again.";
        immutable().detail(described).likely(cause)
    } else if IMMUTABLE.is_in(&error.reason) || is_cut_short(error) {
        let causes = [
            (
                "selector",
                "A chart changed its selector labels. Keep the old ones, or delete the object and create it again.",
            ),
            ("template", "A Job was applied again with changes. Delete it first, or give each run its own name."),
        ];
        immutable().varying(&error.field, described).likely_by(&error.field, &causes)
    } else {
        let reading = Reading::new(Id::InvalidObject, SERVER, "the object is invalid").likely_by(&described, HINTS);
        reading.varying([error.field.as_str(), &error.reason].concat(), described)
    };
    reading.at(error.pointer())
}

/// A pasted dump of a template or selector is often cut short, which loses the "field is immutable" at its end.
fn is_cut_short(error: &FieldError) -> bool {
    error.reason == "Invalid value" && ["spec.template", "spec.selector"].contains(&error.field.as_str())
}

fn immutable() -> Reading {
    Reading::new(Id::ImmutableField, SERVER, "the update changes what is immutable")
}

fn strict(message: &Message) -> Vec<Reading> {
    let list = message.block();
    // kubectl's own validation names one field at a time, below its owner.
    let most = if message.get("owner").is_empty() { usize::MAX } else { 1 };
    let faults = UNKNOWN.all(&list).take(most).filter(|fault| most > 1 || fault.span().start == 0);
    let owner = message.hit.whole().strip_prefix("ValidationError(").and_then(|rest| rest.strip_suffix("):"));
    let readings = faults.map(|fault| {
        let field = [fault.get("field"), fault.get("more")].concat();
        match (fault.get("fault"), owner.map(|owner| owner.split_once('.').unwrap_or((owner, "")))) {
            ("duplicate", _) => Reading::new(Id::DuplicateKey, SERVER, "a map has a key twice").detail(field),
            (_, Some((kind, below))) => {
                let path = format!("{below}.{field}");
                unknown(&format!("{kind}.{}", path.trim_start_matches('.'))).at(fields::pointer(&path))
            }
            (_, None) => unknown(&field),
        }
    });
    readings.collect()
}

fn unknown(field: &str) -> Reading {
    Reading::new(Id::UnknownField, SERVER, "the schema has no such field").detail(field).at(fields::pointer(field))
}

fn undecodable(kind: &str, why: &str) -> Reading {
    let headline = format!("the {kind} has a value of the wrong type or form");
    Reading::new(Id::InvalidObject, SERVER, headline).detail(tidy(CONTEXT.before(why))).likely_by(why, HINTS)
}
