//! Probes and lifecycle hooks (`validateProbe` and `validateLifecycle`, pkg/apis/core/validation/validation.go).

use podfate_data::Value;

use super::network::PORTS;
use crate::error::Tightening;
use crate::field::Field;
use crate::gates;
use crate::names::Syntax;

const TIMINGS: [&str; 5] =
    ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];
const LINUX_SIGNALS: &str = "ABRT ALRM BUS CHLD CLD CONT FPE HUP ILL INT IO IOT KILL PIPE POLL PROF PWR QUIT RTMAX RTMIN \
    SEGV STKFLT STOP SYS TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ";

pub fn handlers(container: &Field, spec: &Value) {
    container.with("lifecycle", |lifecycle| {
        lifecycle.with("postStart", |hook| action(hook, spec));
        lifecycle.with("preStop", |hook| action(hook, spec));
        lifecycle.with("stopSignal", |signal| stop_signal(signal, &spec["os"]));
    });
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let Some(probe) = container.given(name) else { continue };
        action(&probe, spec);
        TIMINGS.iter().for_each(|timing| probe.at(timing).not_negative());
        let grace = probe.at("terminationGracePeriodSeconds");
        grace.within_or(1..=i64::MAX, "must be greater than 0");
        if name == "readinessProbe" {
            grace.invalid_if(!grace.is_null(), "must not be set for readinessProbes");
        } else {
            probe.at("successThreshold").within_or(1..=1, "must be 1");
        }
    }
}

/// A handler has exactly one action. Of several, only the first is validated (`validateHandler`).
fn action(handler: &Field, spec: &Value) {
    let mut given = ["exec", "httpGet", "tcpSocket", "grpc", "sleep"].into_iter().filter(|name| handler.has(name));
    let Some(name) = given.next() else { return handler.required("must specify a handler type") };
    let action = handler.at(name);
    match name {
        "exec" => action.needs(&["command"]),
        "httpGet" => http_get(&action),
        "sleep" => sleep(&action.at("seconds").unshown(), spec["terminationGracePeriodSeconds"].int()),
        "grpc" => {
            port(&action.at("port"));
            action.at("mode").one_of(&["Plaintext", "TLS"]);
        }
        _ => port(&action.at("port")),
    }
    given.for_each(|name| handler.at(name).forbidden("may not specify more than 1 handler type"));
}

fn port(port: &Field) {
    if port.as_str().is_some() {
        port.is(Syntax::PortName);
    } else {
        port.holding(&port.int().into()).within(PORTS);
    }
}

fn http_get(request: &Field) {
    port(&request.at("port"));
    request.at("scheme").among(&["HTTP", "HTTPS"]);
    for header in request.at("httpHeaders").each() {
        header.unshown().at("name").unshown().is(Syntax::HeaderName);
    }
    let protocol = request.at("protocol");
    if protocol.one_of(&["HTTP1", "HTTP2"]) && protocol.str() == "HTTP2" {
        let plain = request["scheme"] == "HTTP";
        protocol.invalid_if(!plain, "is only supported with HTTP (H2C)");
        request.at("host").invalid_if(plain && request.has("host"), "must be empty when `protocol` is \"HTTP2\"");
    }
}

fn sleep(seconds: &Field, grace: i64) {
    let bound = format_args!("and less than terminationGracePeriodSeconds ({grace})");
    if seconds.enabled(gates::POD_LIFECYCLE_SLEEP_ACTION_ALLOW_ZERO) {
        return seconds.within_or(0..=grace, format_args!("must be non-negative {bound}"));
    }
    let advice =
        seconds.reworded(32, "", ". Enable AllowPodLifecycleSleepActionZeroValue feature gate for zero sleep.");
    seconds.tightened(Tightening::GatedValue, || {
        seconds.within_or(1..=grace, format_args!("must be greater than 0 {bound}{advice}"));
    });
}

fn stop_signal(signal: &Field, os: &Value) {
    match os["name"].str() {
        _ if os.is_null() => signal.forbidden("may not be set for containers with empty `spec.os.name`"),
        "windows" => signal.among(&["SIGKILL", "SIGTERM"]),
        "linux" => {
            let mut names: Vec<String> = LINUX_SIGNALS.split(' ').map(|name| format!("SIG{name}")).collect();
            names.extend((1..=15).map(|offset| format!("SIGRTMIN+{offset}")));
            names.extend((1..=14).map(|offset| format!("SIGRTMAX-{offset}")));
            names.sort();
            signal.among(&names.iter().map(String::as_str).collect::<Vec<_>>());
        }
        _ => {}
    }
}
