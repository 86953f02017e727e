//! `podfate serve`: the engine as an admission webhook.
//!
//! Requests read an immutable [`view::View`] and TLS configuration. Threads of their own replace those whole.

mod answer;
mod case;
mod certificates;
mod connections;
mod decision;
mod dry_run;
mod evaluators;
mod issuer;
mod listener;
mod log;
mod memory;
mod metrics;
mod policies;
mod record;
mod reloader;
mod routes;
mod view;
mod watch;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use podfate_data::{Quantity, Version};

use crate::exit::Exit;
use crate::live::{self, parse_duration};
use crate::threads::STACK_BYTES;
use evaluators::Evaluators;
use memory::Memory;
use metrics::Metrics;

/// The arguments of `podfate serve`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// The policies, their bindings and their settings (repeatable)
    #[arg(long, value_name = "FILE|DIR", required = true)]
    policies: Vec<PathBuf>,
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8443", value_parser = parse_address)]
    listen: SocketAddr,
    /// With warn, nothing is refused or changed, and users are told what would be. For one policy, annotate it
    /// with podfate.dev/mode: warn
    #[arg(long, value_enum, default_value_t)]
    mode: Mode,
    /// The version whose types and CEL the policies get [default: 1.34, or the cluster's if that is newer]
    #[arg(long, visible_alias = "kubernetes-version", value_name = "VERSION")]
    kube_version: Option<Version>,
    /// Watch the cluster for the objects that policies look up; --context and --kubeconfig imply it
    #[arg(long)]
    live: bool,
    /// Watch this kind too, such as PodDefault.kubeflow.org (repeatable)
    #[arg(long, value_name = "KIND.GROUP")]
    watch: Vec<String>,
    /// How often to look for new policies and certificates
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = parse_duration)]
    reload_interval: Duration,
    /// Serve nothing, but fail if the server would not start or could not watch what its policies look up
    #[arg(long)]
    dry_run: bool,
    /// With --dry-run, fail too if these webhook configurations do not send all that the policies are for
    #[arg(long, value_name = "FILE", requires = "dry_run")]
    webhooks: Vec<PathBuf>,
    #[command(flatten)]
    tls: certificates::Flags,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    connection: live::Flags,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Default)]
enum Mode {
    #[default]
    Enforce,
    Warn,
}

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// The largest review
    #[arg(long, value_name = "BYTES", default_value_t = 8 << 20)]
    max_request_bytes: usize,
    /// The memory to stay within; large reviews wait for their turn
    #[arg(long, value_name = "QUANTITY", default_value = "512Mi", value_parser = parse_memory)]
    memory_limit: usize,
    /// The most connections at a time; idle ones make room for more [default: 1024, or fewer with less memory]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=1 << 20))]
    max_connections: Option<u32>,
    /// The longest time for a TLS handshake, and for a review whose caller allows more
    #[arg(long, value_name = "DURATION", default_value = "10s", value_parser = parse_duration)]
    timeout: Duration,
    /// How long a connection may go without a request. API servers give up theirs after 90s
    #[arg(long, value_name = "DURATION", default_value = "100s", value_parser = parse_duration)]
    idle_timeout: Duration,
    /// How long to take new connections after SIGTERM, while the Service forgets this replica [default: none]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    drain_delay: Option<Duration>,
}

/// Go's `:8443` stands for every address.
fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let host = if text.starts_with(':') { "0.0.0.0" } else { "" };
    format!("{host}{text}").parse().map_err(|_| "write it as 127.0.0.1:8443, [::]:8443 or :8443")
}

fn parse_memory(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse::<Quantity>().ok().and_then(|quantity| usize::try_from(quantity.units()).ok());
    bytes.filter(|bytes| *bytes >= 64 << 20).ok_or("write it as 512Mi or 2Gi, from 64Mi up")
}

/// The state shared by request handlers and the reloading threads.
struct Server {
    mode: Mode,
    limits: Limits,
    requires_client_certificate: bool,
    view: Current<view::View>,
    tls: Current<rustls::ServerConfig>,
    evaluators: Evaluators,
    memory: Memory,
    draining: AtomicBool,
    metrics: Metrics,
}

/// The latest of something that is replaced whole. A reader keeps the one that it got.
struct Current<T>(RwLock<Option<Arc<T>>>);

impl<T> Current<T> {
    fn empty() -> Current<T> {
        Current(RwLock::new(None))
    }

    fn get(&self) -> Option<Arc<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set(&self, new: T) {
        // The old one may be large, so it is dropped after the lock.
        let _old = self.0.write().unwrap_or_else(PoisonError::into_inner).replace(Arc::new(new));
    }
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    log::start()?;
    let ended = start(args);
    log::flush();
    ended.map(|()| Exit::Fine)
}

fn start(args: Args) -> anyhow::Result<()> {
    // Transparent huge pages would triple the heap of a server with many threads and little data. Failure is harmless.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let is_live = args.live || args.connection.context.is_some() || args.connection.kubeconfig.is_some();
    anyhow::ensure!(is_live || args.watch.is_empty(), "--watch needs a cluster: pass --live");
    let client = is_live.then(|| args.connection.connect()).transpose()?;
    let source = policies::Source::new(args.policies, args.mode, args.kube_version, args.watch, client.clone());
    if args.dry_run {
        certificates::try_files(&args.tls)?;
        return dry_run::run(&source, &args.webhooks);
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (evaluators, runtime) = Evaluators::start(cores)?;
    let server = Arc::new(Server {
        mode: args.mode,
        limits: args.limits,
        requires_client_certificate: args.tls.client_ca.is_some(),
        view: Current::empty(),
        tls: Current::empty(),
        evaluators,
        memory: Memory::new(args.limits.memory_limit, cores),
        draining: AtomicBool::new(false),
        metrics: Metrics::new(),
    });
    reloader::start(&server, source, args.reload_interval)?;
    certificates::start(&server, args.tls, client, args.reload_interval)?;

    let served = runtime.block_on(listener::serve(server, args.listen));
    runtime.shutdown_background();
    served
}

/// `text`, cut to about `most` bytes.
fn shortened(text: &str, most: usize) -> String {
    if text.len() <= most { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(most)]) }
}

/// Starts a thread that the server cannot do without: if it panics, the process ends instead of going stale.
fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let guarded = || {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err() {
            log::flush();
            std::process::abort();
        }
    };
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(guarded).map(drop)
}
