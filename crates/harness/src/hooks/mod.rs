//! The admission webhooks that suites call. Each answer is a function of the request alone.

mod incidents;
mod mutators;
mod reply;
mod server;
mod validators;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use podfate_data::Value;

use self::reply::Reply;
use self::server::Server;
use crate::suite::Suite;
use crate::tls::Credentials;

/// The hook that answers at `${HOOKS}/name`.
fn find(name: &str) -> Option<fn(&Value) -> Reply> {
    Some(match name {
        "accelerators" => mutators::accelerators,
        "advise" => validators::advise,
        "agent" => mutators::agent,
        "describe" => validators::describe,
        "disks" => incidents::disks,
        "enrol" => mutators::enrol,
        "inspect" => validators::inspect,
        "keep_queue" => validators::keep_queue,
        "mirror" => mutators::mirror,
        "mirrored_only" => validators::mirrored_only,
        "old_types" => incidents::old_types,
        "pod_defaults" => incidents::pod_defaults,
        "refuse" => validators::refuse,
        "scripted" => validators::scripted,
        "sgx" => incidents::sgx,
        "sidecar" => mutators::sidecar,
        "sign_a" => |request| mutators::sign(request, 'a'),
        "sign_b" => |request| mutators::sign(request, 'b'),
        "sign_c" => |request| mutators::sign(request, 'c'),
        "sign_d" => |request| mutators::sign(request, 'd'),
        "tolerations" => incidents::tolerations,
        _ => return None,
    })
}

/// A suite's cluster, with the webhooks that it names being served for as long as this lives.
pub struct Stage {
    /// The text of `cluster.yaml`, with `${HOOKS}`, `${CA}` and `${OTHER_CA}` filled in.
    pub cluster: String,
    server: Option<Server>,
}

impl Stage {
    /// Serves the hooks on a port, 0 for any, if the suite names one.
    pub fn set(suite: &Suite, port: u16) -> Result<Stage> {
        let template = suite.cluster_template()?;
        if !template.contains("${HOOKS}") {
            return Ok(Stage { cluster: template, server: None });
        }
        for rest in template.split("${HOOKS}/").skip(1) {
            let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
            ensure!(find(name).is_some(), "{}: the harness has no hook named {name:?}", suite.name);
        }
        let credentials = Credentials::generate("hooks")?;
        let server = Server::start(port, &credentials)?;
        let cluster = template
            .replace("${HOOKS}", &server.url())
            .replace("${CA}", &credentials.bundle())
            .replace("${OTHER_CA}", &Credentials::generate("other")?.bundle());
        Ok(Stage { cluster, server: Some(server) })
    }

    /// Where the hooks answer, if the suite has any.
    pub fn url(&self) -> Option<String> {
        self.server.as_ref().map(Server::url)
    }
}

/// The suite whose webhooks to serve.
#[derive(clap::Args)]
pub struct Args {
    /// A folder, or a name under tests/suites
    suite: PathBuf,
    /// Where to write the suite's cluster, which names the address and the certificate authority
    #[arg(long, value_name = "FILE")]
    write_cluster: PathBuf,
    /// The port on 127.0.0.1 [default: any]
    #[arg(long)]
    port: Option<u16>,
    /// How long to serve
    #[arg(long, default_value_t = 600)]
    seconds: u64,
}

impl Args {
    /// Serves until the time is up.
    pub fn run(self) -> Result<ExitCode> {
        let suite = Suite::open(&self.suite)?;
        let stage = Stage::set(&suite, self.port.unwrap_or_default())?;
        let url = stage.url().with_context(|| format!("{} has no webhooks", suite.name))?;
        fs::write(&self.write_cluster, &stage.cluster)
            .with_context(|| format!("cannot write {}", self.write_cluster.display()))?;
        println!("serving at {url} for {} s", self.seconds);
        std::thread::sleep(Duration::from_secs(self.seconds));
        Ok(ExitCode::SUCCESS)
    }
}
