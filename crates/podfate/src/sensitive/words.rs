//! What a name, or the look of a value, says about secrecy.

use std::ops::Range;

/// The ends of the words that name a credential, as in `PGPASSWORD` and `authToken`.
const CREDENTIALS: [&str; 11] = [
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "passphrase",
    "passwd",
    "password",
    "pwd",
    "secret",
    "token",
];
/// These name one only as whole words.
const SHORT_CREDENTIALS: [&str; 5] = ["auth", "dsn", "pass", "pin", "pw"];
/// The words that make a following `key` a credential, unlike the key of a label or taint.
const KEYS: [&str; 10] =
    ["access", "account", "api", "client", "encryption", "license", "private", "secret", "signing", "ssh"];
/// These may follow the word that names a credential.
const HOLDERS: [&str; 2] = ["data", "value"];
/// For each letter, those that come before it at the end of a credential's name. Most names end otherwise.
const ENDINGS: [u32; 32] = endings(&[&CREDENTIALS, &SHORT_CREDENTIALS, &HOLDERS, &["key"]]);
const LONGEST_NAME: usize = 64;
const LONGEST_PLAIN_WORD: usize = 10;

const COPIES: [&str; 3] = ["kapp.k14s.io/original", "kubernetes.io/change-cause", "objectset.rio.cattle.io/applied"];

/// The domains, with their subdomains, whose annotations hold settings and never free text. `kubernetes.io` as a whole
/// is not one: an ingress controller's annotations there hold snippets of configuration.
const SETTING_DOMAINS: [&str; 33] = [
    "alpha.kubernetes.io",
    "apparmor.security.beta.kubernetes.io",
    "autoscaling.knative.dev",
    "batch.kubernetes.io",
    "cert-manager.io",
    "cluster-autoscaler.kubernetes.io",
    "controller.kubernetes.io",
    "deployment.kubernetes.io",
    "gatekeeper.sh",
    "helm.sh",
    "ingressclass.kubernetes.io",
    "inject.istio.io",
    "kai.scheduler",
    "karpenter.sh",
    "kueue.x-k8s.io",
    "kyverno.io",
    "node.kubernetes.io",
    "pod-security.kubernetes.io",
    "poddefault.admission.kubeflow.org",
    "podfate.dev",
    "pv.kubernetes.io",
    "rbac.authorization.kubernetes.io",
    "resource.kubernetes.io",
    "scheduling.k8s.io",
    "security.openshift.io",
    "sidecar.istio.io",
    "storageclass.beta.kubernetes.io",
    "storageclass.kubernetes.io",
    "topology.kubernetes.io",
    "volcano.sh",
    "volume.beta.kubernetes.io",
    "volume.kubernetes.io",
    "volumes.kubernetes.io",
];
/// The starts of other such annotations.
const SETTINGS: [&str; 26] = [
    "azure.workload.identity/",
    "deprecated.daemonset.template.generation",
    "eks.amazonaws.com/",
    "gpu-fraction",
    "gpu-memory",
    "iam.amazonaws.com/",
    "iam.gke.io/",
    "kubectl.kubernetes.io/default-",
    "kubectl.kubernetes.io/restartedAt",
    "kubeflow-resource-stopped",
    "kubernetes.io/config.",
    "kubernetes.io/egress-bandwidth",
    "kubernetes.io/enforce-mountable-secrets",
    "kubernetes.io/ingress",
    "kubernetes.io/limit-ranger",
    "kubernetes.io/psp",
    "kubernetes.io/service-account.",
    "multinode/executor-backend",
    "openshift.io/node-selector",
    "openshift.io/required-scc",
    "openshift.io/sa.scc.",
    "openshift.io/scc",
    "pod-group-name",
    "prometheus.io/",
    "queue.sidecar.serving.knative.dev/",
    "serving.kserve.io/",
];

/// Whether tools keep a copy of the object, or the command that changed it, in the annotation `key`.
pub fn is_copy(key: &str) -> bool {
    COPIES.contains(&key) || key.contains("last-applied") || key.contains("last-handled")
}

/// Whether the annotation `key` is known to hold a setting of Kubernetes or of a common add-on.
pub(super) fn is_setting(key: &str) -> bool {
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    let is_within = |known: &&str| domain.strip_suffix(known).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'));
    (SETTING_DOMAINS.iter().any(is_within) || SETTINGS.iter().any(|start| key.starts_with(start)))
        && !is_copy(key)
        && !names_credential(key)
}

/// The words of a name in any case convention, from the last.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        let stem = rest.trim_end_matches(|c: char| c.is_ascii_lowercase());
        let stem = match stem.len() == rest.len() {
            true => stem.trim_end_matches(|c: char| c.is_ascii_uppercase()),
            false => stem.strip_suffix(|c: char| c.is_ascii_uppercase()).unwrap_or(stem),
        };
        let word = &rest[stem.len()..];
        rest = stem;
        (!word.is_empty()).then_some(word)
    })
}

fn is_among(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

const fn endings(mut lists: &[&[&str]]) -> [u32; 32] {
    let mut table = [0; 32];
    while let [list, later @ ..] = lists {
        let mut words = *list;
        while let [word, rest @ ..] = words {
            if let [.., before, last] = word.as_bytes() {
                table[*last as usize % 32] |= 1 << (*before % 32);
            }
            words = rest;
        }
        lists = later;
    }
    table
}

/// Whether the last two letters of `name`, in either case, show that it names no credential.
fn ends_otherwise(name: &str) -> bool {
    let [.., before, last] = name.as_bytes() else { return true };
    last.is_ascii_alphabetic() && ENDINGS[usize::from(last % 32)] & (1 << (before % 32)) == 0
}

fn is_credential(word: &str) -> bool {
    let ends_in = |end: &&str| word.len().checked_sub(end.len()).is_some_and(|at| word[at..].eq_ignore_ascii_case(end));
    !ends_otherwise(word) && (is_among(word, &SHORT_CREDENTIALS) || CREDENTIALS.iter().any(ends_in))
}

/// Whether a field called `name` holds a credential itself, as `adminPassword` does and `secretName` does not.
pub(super) fn names_credential(name: &str) -> bool {
    if ends_otherwise(name) {
        return false;
    }
    let mut words = words(name).skip_while(|word| is_among(word, &HOLDERS));
    match words.next() {
        Some(last) if last.eq_ignore_ascii_case("key") => words.next().is_some_and(|word| is_among(word, &KEYS)),
        last => last.is_some_and(is_credential),
    }
}

/// Whether `name` has anything to do with credentials.
fn mentions_credential(name: &str) -> bool {
    words(name).any(|word| is_credential(word) || word.eq_ignore_ascii_case("key"))
}

/// Where `text` gives a credential its value, as `"password": "x"` and `--api-key=x` do. `token: x` counts only if
/// `is_yaml`, since errors are worded so too.
fn assignments(text: &str, is_yaml: bool) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b':', b'=', text.as_bytes()).filter_map(move |at| {
        let before = text[text.ceil_char_boundary(at.saturating_sub(LONGEST_NAME))..at].trim_end();
        let unquoted = before.trim_end_matches(['"', '\'', '\\']);
        let (is_quoted, after) = (unquoted.len() < before.len(), &text[at + 1..]);
        // `registry.example/token:1` is an image, and `secret "a-token": denied` an error.
        let assigns = text[at..].starts_with('=')
            || is_quoted && after.trim_start().starts_with(['"', '\'', '\\'])
            || is_yaml && (is_quoted || after.starts_with(' '));
        let name = || unquoted.rsplit(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_')).next();
        let value = (assigns && name().is_some_and(names_credential)).then(|| after.trim_start())?;
        (!value.is_empty() && !value.starts_with(['=', '{', '[', '('])).then_some(text.len() - value.len())
    })
}

/// Where the value starts that a file's or an object's `text` first gives to a credential.
pub fn assigned_credential(text: &str) -> Option<usize> {
    assignments(text, true).next()
}

/// The values that `message` gives to credentials, in order.
pub(super) fn assigned_in_message(message: &str) -> Vec<Range<usize>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for start in assignments(message, false) {
        if start < done {
            continue;
        }
        let value = message[start..].trim_start_matches(['"', '\'', '\\']);
        let is_quoted = value.len() < message.len() - start;
        let ends = |c: char| matches!(c, '"' | '\'' | '\\') || !is_quoted && (c.is_whitespace() || ",;&)".contains(c));
        let (start, length) = (message.len() - value.len(), value.find(ends).unwrap_or(value.len()));
        done = start + length;
        spans.extend((!is_trivial(&value[..length])).then_some(start..done));
    }
    spans
}

/// Whether `name` or `value` shows a sign of a credential.
pub(super) fn shows_a_credential(name: &str, value: &str) -> bool {
    names_credential(name) || assigned_credential(value).is_some() || !super::urls::credentials_in(value).is_empty()
}

/// Whether `value` is too short to be a secret under any name.
pub(super) fn is_trivial(value: &str) -> bool {
    value.len() <= 1 || is_among(value, &["true", "false", "null"])
}

/// Whether `value`, under `name`, looks like a setting: a short word, a number, a flag or a path.
pub(super) fn is_plain(name: &str, value: &str) -> bool {
    let is_number = |text: &str| {
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let is_numeric = digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'-'));
        is_numeric && (1..=7).contains(&digits.len()) && text.len() - digits.len() <= 2
    };
    let is_word = |text: &str| {
        let letters = text.bytes().all(|byte| byte.is_ascii_alphabetic()) && words(text).count() <= 1;
        let is_short = text.len() <= 4 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        (letters && text.len() <= LONGEST_PLAIN_WORD || is_short || is_number(text)) && !is_credential(text)
    };
    let is_path = |text: &str| {
        let has_extension = || text.split_once('.').is_some_and(|(stem, end)| is_word(stem) && end.len() <= 4);
        (text.starts_with('/') || has_extension()) && text.split(['/', '.', '-', '_']).all(is_word)
    };
    let is_flag = |text: &str| {
        let (flag, setting) = text.split_once('=').unwrap_or((text, ""));
        // One dash may have its value attached, as in `mysql -pswordfish`.
        let is_named = flag.starts_with("--") || flag.starts_with('-') && flag.len() == 2;
        is_named && flag.split(['-', '_']).all(is_word) && !mentions_credential(flag) && is_word(setting)
    };
    is_trivial(value) || !mentions_credential(name) && (is_word(value) || is_path(value) || is_flag(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_known_by_its_name() {
        let names = "adminPassword PGPASSWORD client-key-data api_key auth identitytoken secretAccessKey";
        assert_eq!(names.split(' ').find(|name| !names_credential(name)), None);
        assert_eq!(
            "secretName topologyKey key bypass tokenFile é".split(' ').find(|name| names_credential(name)),
            None
        );
        assert_eq!(assigned_credential(r#"{"a": 1, "password":"x"}"#), Some(20));
        assert_eq!(assigned_credential("registry.example/token:1 if token == x"), None);
    }

    #[test]
    fn every_listed_word_names_a_credential_in_any_form() {
        for word in CREDENTIALS.iter().chain(&SHORT_CREDENTIALS).chain(&["ssh_key"]) {
            for name in ["@", "my-@", "@2", "@_", "@é", "@-data", "@_value"].map(|form| form.replace('@', word)) {
                assert!(names_credential(&name) && names_credential(&name.to_uppercase()), "{name}");
            }
        }
    }

    #[test]
    fn a_message_loses_what_it_assigns_to_a_credential() {
        let message = r#"secret "a-token": bad token: expired, DB_PASSWORD=x7Kq, auth=true {"apiKey": "a b"}"#;
        let shown =
            r#"secret "a-token": bad token: expired, DB_PASSWORD=(redacted), auth=true {"apiKey": "(redacted)"}"#;
        assert_eq!((&*crate::sensitive::text(message), &*crate::sensitive::text(shown)), (shown, shown));
    }

    #[test]
    fn only_a_setting_is_plain() {
        let plain = "INFO none 6m 0,1 1.5Gi eth0 --fp16 --log-level=debug -v train.py /usr/lib/x86_64";
        assert_eq!(plain.split(' ').find(|value| !is_plain("MODE", value)), None);
        let other = "hunter2 two-words aBcDeF 123456789 --password=abc -pswordfish /hooks/T0A1B2C3 https://a";
        assert_eq!(other.split(' ').find(|value| is_plain("MODE", value)), None);
        assert!(!is_plain("DB_PASS", "swordfish") && !is_plain("WANDB_KEY", "1234") && is_plain("USE_TOKEN", "true"));
    }
}
