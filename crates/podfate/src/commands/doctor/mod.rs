//! `podfate doctor`: the health of a cluster's webhooks.

mod certificates;
mod design;

use std::borrow::Cow;
use std::path::PathBuf;

use podfate_admission::webhook::{self, Endpoint, Fault, MUTATING, VALIDATING};
use podfate_engine::Engine;
use podfate_finding::{Finding, Id, Severity};

use crate::cluster_source::ClusterSource;
use crate::exit::Exit;
use crate::live::backend::{self, Backend};
use crate::live::forward::Forward;
use crate::live::{self, Client};
use crate::report::{Diagnostic, PlainFormat, text};
use crate::webhooks::call::parse_url;
use crate::webhooks::tls::Trust;

/// Webhooks that are examined at a time; most of the time is waiting.
const CONCURRENT: usize = 8;
/// How many of a Service's pods get a TLS handshake.
const PODS_TRIED: usize = 3;

/// The arguments of `podfate doctor`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// Examine these objects or this snapshot instead of a live cluster (repeatable)
    #[arg(long, value_name = "FILE|DIR", conflicts_with = "context")]
    cluster: Vec<PathBuf>,
    /// Warn of a certificate that expires within so many days
    #[arg(long, value_name = "DAYS", default_value_t = 30)]
    expiry_days: u16,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: PlainFormat,
    /// Show each webhook's findings, also where several have the same
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    connection: live::Flags,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let source = ClusterSource::of_webhooks(args.cluster, args.connection)?;
    let (engine, origins) = source.cluster(&[])?;
    let doctor = Doctor { engine: &engine, client: source.client.as_ref(), expiry_days: args.expiry_days };
    let endpoints: Vec<_> = webhook::endpoints(&engine).collect();
    let is_unknown = |finding: &Finding| matches!(finding.id, Id::WebhookNotEvaluated | Id::KindHidden);
    let (mut findings, mut sick, mut unreached) = (Vec::new(), 0, 0);
    for batch in endpoints.chunks(CONCURRENT) {
        std::thread::scope(|scope| {
            let examinations: Vec<_> =
                batch.iter().map(|endpoint| (endpoint, scope.spawn(|| doctor.examine(endpoint)))).collect();
            for (endpoint, examination) in examinations {
                let found = examination.join().unwrap_or_else(|_| vec![unknown(endpoint, "its examination broke off")]);
                sick += usize::from(found.iter().any(Finding::is_blocker));
                unreached += usize::from(found.iter().any(is_unknown));
                findings.extend(found.into_iter().map(|finding| finding.by(endpoint.name())));
            }
        });
    }
    for unread in source.settings.unread.iter().filter(|unread| unread.covers(&MUTATING) || unread.covers(&VALIDATING))
    {
        let finding = Finding::warning(Id::KindHidden, format!("{} could not be read", unread.kind));
        findings.push(finding.by(unread.kind.kind.clone()).help(&unread.why));
    }
    let summary = format!("webhooks: {} examined, {sick} sick, {unreached} unknown", endpoints.len());
    if source.client.is_none() {
        let unreached = findings.iter_mut().filter(|finding| finding.id == Id::WebhookNotEvaluated);
        unreached.for_each(|finding| finding.help = Some("Run doctor against the live cluster.".into()));
    }
    let mut diagnostics: Vec<_> = findings.iter().map(|finding| Diagnostic::located(finding, None, &origins)).collect();
    if args.output == PlainFormat::Text && !args.verbose {
        diagnostics = text::each_cause_once(&diagnostics).into_iter().map(Cow::into_owned).collect();
    }
    let exit = args.output.print_findings(&diagnostics, &summary)?;
    Ok(if findings.iter().any(is_unknown) { exit.max(Exit::Unknown) } else { exit })
}

struct Doctor<'a> {
    engine: &'a Engine,
    client: Option<&'a Client>,
    expiry_days: u16,
}

impl Doctor<'_> {
    fn examine(&self, endpoint: &Endpoint) -> Vec<Finding> {
        let trust = Trust::of(endpoint);
        if trust.bundle.is_empty() && trust.service.is_some() && certificates::is_injected_later(self.engine, endpoint)
        {
            let waiting = unknown(endpoint, "its caBundle is filled in once it is installed");
            return [waiting].into_iter().chain(design::examine(self.engine, endpoint)).collect();
        }
        let mut findings = certificates::examine_bundle(endpoint, &trust, self.expiry_days);
        let can_shake_hands = findings.iter().all(|finding| finding.severity != Severity::Error);
        let shake = |host: &str, port| certificates::shake_hands(endpoint, &trust, (host, port), self.expiry_days);
        match (endpoint.client()["url"].as_str().map(parse_url), backend::find(self.engine, endpoint)) {
            (Some(Err(why)), _) => findings.push(sick(endpoint, Fault::Unreachable, &why)),
            (None, Backend::Missing(why)) => findings.push(sick(endpoint, Fault::Unreachable, &why)),
            _ if !can_shake_hands => {}
            (Some(Ok(url)), _) => findings.extend(shake(url.host().unwrap_or_default(), url.port_u16().unwrap_or(443))),
            (None, Backend::External(host, port)) => findings.extend(shake(&host, port)),
            (None, Backend::Unknown(why)) => findings.push(unknown(endpoint, &why)),
            (None, Backend::Pods(targets)) => {
                for target in targets.iter().take(PODS_TRIED) {
                    let forward = self.client.ok_or_else(|| "only a live cluster can reach its Service".to_owned());
                    match forward.and_then(|client| Forward::open(client, target)) {
                        Ok(forward) => findings.extend(shake("127.0.0.1", forward.address.port())),
                        Err(why) => findings.push(unknown(endpoint, &why)),
                    }
                }
                findings.dedup();
            }
        }
        findings.extend(design::examine(self.engine, endpoint));
        findings
    }
}

/// A webhook that every call fails on, with what its users see.
fn sick(endpoint: &Endpoint, fault: Fault, why: &str) -> Finding {
    let seen = match (endpoint.fails_open(), endpoint.is_mutating()) {
        (true, true) => "Users see no error: it is skipped, and their objects go without its changes.",
        (true, false) => "Users see no error: it is skipped, and what it should refuse gets in.",
        (false, _) => "Users see \"failed calling webhook\" on every request that it matches.",
    };
    Finding::error(fault.id(), format!("{} is sick: {why}", endpoint.name()))
        .placed(endpoint.place(fault.field(), ""))
        .help(format!("{seen} {}", fault.help()))
}

fn unknown(endpoint: &Endpoint, why: &str) -> Finding {
    Finding::warning(Id::WebhookNotEvaluated, format!("the health of {} is unknown: {why}", endpoint.name()))
        .placed(endpoint.place("/clientConfig", ""))
        .help("It takes the rights to read Services and EndpointSlices and to forward pods' ports, or a route to its URL.")
}
