//! Webhooks that refuse, and webhooks that fail.

use podfate_finding::Fault;
use podfate_finding::Id;

use super::message::tidy;
use super::{Message, Reader, fallback, managed, policies, reader};
use crate::pattern::Pattern;
use crate::reading::Reading;

/// Leaves out a user and a password.
static CALL: Pattern = Pattern::new(r#"Post "?https?://([^\s/@"]*@)?(?P<host>[\w.-]+)(?P<port>:\d+)?[^\s"]*"?:?\s*"#);
static LIST_GOES_ON: Pattern = Pattern::new(r"^:|^\.? ([-*\[]|\d+[.)] |Violations)");
static DIALLED: Pattern = Pattern::new(r"dial tcp \S+:(?P<port>\d+)");

/// The first phrase that the error holds decides.
const FAULTS: &[(&str, Fault)] = &[
    ("unknown authority", Fault::WrongAuthority),
    ("certificate has expired", Fault::Expired),
    ("certificate is valid for", Fault::WrongName),
    ("not valid for any names", Fault::WrongName),
    ("legacy Common Name", Fault::WrongName),
    ("IP SANs", Fault::WrongName),
    ("unable to load root certificates", Fault::NoAuthority),
    ("handshake timeout", Fault::TimedOut),
    ("x509:", Fault::Handshake),
    ("tls:", Fault::Handshake),
    ("HTTP response to HTTPS", Fault::Handshake),
    ("connection refused", Fault::Refused),
    ("no endpoints", Fault::Unreachable),
    ("deadline exceeded", Fault::TimedOut),
    ("i/o timeout", Fault::TimedOut),
    ("Timeout", Fault::TimedOut),
    ("timed out", Fault::TimedOut),
    ("request canceled", Fault::TimedOut),
    ("context canceled", Fault::TimedOut),
    ("invalid webhook response", Fault::BadReply),
    ("json parse error", Fault::BadReply),
    ("get version/kind", Fault::BadReply),
    ("response was absent", Fault::BadReply),
    ("webhook: the server", Fault::HttpError),
    ("an error on the server", Fault::HttpError),
    ("webhook: unknown", Fault::HttpError),
];

const CAUSES: &[(&str, &str)] = &[
    ("no endpoints", "None of its pods is ready, as during an installation. Wait for it, or install it first."),
    ("no endpoints", "It was uninstalled or scaled to zero, and its configuration is left. Delete that."),
    ("\" not found", "It was uninstalled, and its configuration is left. Delete that."),
    ("Address is not allowed", "The control plane cannot route to the pod network. Run the webhook with hostNetwork."),
    ("No agent available", "The control plane's tunnel to the nodes is down. Check the konnectivity agents."),
];

pub const READERS: &[Reader] = &[
    reader(&["denied the request"], r#"webhook ["']*\s*(?P<webhook>[^\s"']*)["']* denied the request"#, denied),
    reader(&["does not support dry run"], "webhook {webhook} does not support dry run", |message| {
        let name = message.get("webhook");
        let reading = Reading::new(Id::WebhookDenied, name, format!("{name} does not support dry run"));
        vec![reading.likely("It declares side effects. Set its sideEffects to None or NoneOnDryRun if that is true.")]
    }),
    reader(
        &["failed calling"],
        r#"failed calling (admission )?webhook ["']+\s*(?P<webhook>[^\s"']*)["']+"#,
        |message| failed(message.get("webhook"), message),
    ),
    reader(&["conversion webhook for"], r"conversion webhook for \S+, Kind={kind} failed:", |message| {
        failed(&format!("the conversion webhook of {}", message.get("kind")), message)
    }),
    fallback(
        &[".svc:443/", ".svc:9443/"],
        r#"https://(?P<host>[\w.-]+\.svc)(:\d+)?/[^\s"]*\?timeout=\d+s"?:"#,
        |message| failed(message.get("host"), message).into_iter().map(Reading::vague).collect(),
    ),
    reader(&["failing open"], "Failed calling webhook, failing open {webhook}", |message| {
        let name = message.get("webhook");
        vec![Reading::new(Id::WebhookFailedOpen, name, format!("{name} failed and was skipped")).warning()]
    }),
    reader(
        &["Internal error occurred"],
        concat!(
            r"Internal error occurred: (admission webhook {webhook} (returned|attempted)",
            r"|(jsonpatch )?\w+ operation does",
            r"|error in \w+ for path|testing value|json: cannot unmarshal|Unable to \w+ (nonexistent|invalid))",
        ),
        |message| {
            let reading =
                Reading::new(Id::WebhookBadReply, message.get("webhook"), "a mutating webhook's patch is not valid");
            vec![reading.detail(message.sentence().replace("Internal error occurred: ", ""))]
        },
    ),
    reader(&["failed to complete"], r"admission plugin {plugin} failed to complete \w+ in \w+", |message| {
        let reading = Reading::new(Id::WebhookTimeout, message.get("plugin"), "the webhooks together take too long");
        vec![reading.detail(tidy(message.hit.whole()))]
    }),
    reader(&["request did not complete within"], "Timeout: request did not complete within", |message| {
        let headline = "the request timed out, likely while it waited for a webhook";
        vec![Reading::new(Id::WebhookTimeout, "", headline).detail(message.sentence()).vague()]
    }),
    reader(
        &["remote error: tls:"],
        r"handshake error from \S+ remote error: tls: (?P<alert>(bad|unknown|expired) certificate( authority)?)",
        |message| {
            let headline =
                "a server's callers reject its certificate; if it is a webhook, the API server cannot call it";
            let skipped = "Its caBundle does not match its certificate. With failurePolicy: Ignore it is skipped in \
                           silence, and what it should add is missing elsewhere.";
            let alert = format!("TLS handshake error, {}", tidy(message.get("alert")));
            vec![Reading::new(Id::WebhookTls, "", headline).detail(alert).likely(skipped).warning()]
        },
    ),
];

fn denied(message: &Message) -> Vec<Reading> {
    let (name, first_line, whole) = (message.get("webhook"), message.rest(), message.block());
    if whole.is_empty() || whole.starts_with("without explanation") {
        let headline = format!("{name} refuses the request without explanation");
        return vec![Reading::new(Id::WebhookDeniedSilently, name, headline)];
    }
    if name.contains("kyverno") || whole.contains("blocked due to the following policies") {
        return vec![policies::kyverno(name, &whole)];
    }
    if let Some(reading) = managed::warden(name, &whole) {
        return vec![reading];
    }
    let is_gatekeeper =
        name.contains("gatekeeper") || ["[denied by", "[azurepolicy"].iter().any(|start| whole.starts_with(start));
    let goes_on = first_line.is_empty() || whole.get(first_line.len()..).is_some_and(|rest| LIST_GOES_ON.is_in(rest));
    let reason = if goes_on { &whole } else { &first_line };
    let plain = || Reading::new(Id::WebhookDenied, name, format!("{name} refuses the request")).detail(reason);
    vec![policies::gatekeeper(&whole).filter(|_| is_gatekeeper).unwrap_or_else(plain)]
}

fn failed(name: &str, message: &Message) -> Vec<Reading> {
    let fault_in = |text: &str| FAULTS.iter().find(|(phrase, _)| text.contains(phrase)).map(|(_, fault)| *fault);
    let text = Some(message.rest())
        .filter(|line| CALL.is_in(line) || fault_in(line).is_some())
        .unwrap_or_else(|| message.block());
    let call = CALL.first(&text);
    let error = call.as_ref().and_then(|call| text.get(call.span().end..)).unwrap_or(&text);
    let fault = fault_in(error).unwrap_or(Fault::Unreachable);
    let error = error.trim_start_matches("failed to call webhook: ");

    let mut reading = Reading::new(fault.id(), name, format!("the call to {name} fails, because {}", fault.why()));
    reading = reading.varying(error.replace(|c: char| c.is_ascii_digit(), ""), error).likely_by(error, CAUSES);
    if let Some(call) = &call {
        reading = reading.detail(format!("it is called at {}{}", call.get("host"), call.get("port")));
        if let [service, namespace, "svc", ..] = call.get("host").split('.').collect::<Vec<_>>()[..]
            && fault.id() != Id::WebhookTls
        {
            reading = reading.next(format!("kubectl describe service {service} -n {namespace}"));
        }
    }
    match fault {
        Fault::TimedOut => {
            let dialled = DIALLED.first(error).map(|dial| dial.get("port")).filter(|port| *port != "443");
            let port = dialled.map_or("the Service's target port, often 9443".into(), |port| format!("port {port}"));
            let firewall = format!("A firewall or network policy keeps the control plane from its pod. Open {port}.");
            vec![reading.likely(firewall).likely("It is overloaded or hangs. Read its log.")]
        }
        Fault::HttpError if error.contains("currently unable") || error.contains("could not find") => {
            let headline = format!("{name} is likely not ready, or something else answers at its address");
            vec![reading, Reading::new(Id::WebhookUnreachable, name, headline).detail(error).warning()]
        }
        _ if fault.id() == Id::WebhookTls => vec![reading.likely(fault.help())],
        _ => vec![reading],
    }
}
