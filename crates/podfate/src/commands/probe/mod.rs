//! `podfate probe`: one webhook's behaviour, by experiment.

mod experiment;
mod paced;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use http::Uri;
use podfate_admission::webhook::{self, Endpoint};
use podfate_cluster::{Builder, Settings};
use podfate_data::{ServerVersion, Value, Version, map};
use podfate_finding::{Finding, Id};

use crate::cluster_source::{ClusterSource, Origins};
use crate::exit::Exit;
use crate::live;
use crate::live::forward::Forward;
use crate::report::{Diagnostic, PlainFormat};
use crate::sensitive;
use crate::webhooks::call::{Caller, parse_url};
use crate::webhooks::route::Route;
use paced::{Only, Paced};

/// The arguments of `podfate probe`.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// The webhook's name; where several share it, mutating/NAME, validating/NAME or CONFIGURATION/NAME
    #[arg(required_unless_present = "url")]
    name: Option<String>,
    /// Call this URL; with no NAME, no cluster is read. http is allowed on loopback
    #[arg(long, value_parser = parse_url)]
    url: Option<Uri>,
    /// Verify the URL against these certificates [default: the caBundle, else the system's]
    #[arg(long, visible_aliases = ["ca-file", "cacert"], value_name = "FILE", requires = "url")]
    ca: Option<PathBuf>,
    /// With no NAME: the webhook runs on CREATE only
    #[arg(long, conflicts_with = "name")]
    create_only: bool,
    /// Find NAME in these objects or this snapshot instead of a live cluster (repeatable)
    #[arg(long, value_name = "FILE|DIR", conflicts_with = "context")]
    cluster: Vec<PathBuf>,
    /// The namespace of the pods
    #[arg(short, long, default_value = "default")]
    namespace: String,
    /// The version whose pods are sent [default: the cluster's, else 1.34]
    #[arg(long, visible_alias = "kubernetes-version", value_name = "VERSION")]
    kube_version: Option<Version>,
    /// The most calls in a second
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: PlainFormat,
    #[command(flatten)]
    connection: live::Flags,
}

/// The webhook, and how it is reached.
struct Subject {
    endpoint: Endpoint,
    caller: Result<Caller, String>,
    forward: Option<Forward>,
    release: ServerVersion,
    origins: Origins,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let authority =
        args.ca.as_ref().map(|path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display())));
    let authority = authority.transpose()?;
    let mut subject = match (&args.name, &args.url) {
        (Some(name), _) => configured(&args, name, authority.as_deref())?,
        (None, url) => at_url(&args, url.clone().context("name a webhook, or give --url")?, authority.as_deref()),
    };
    if let Some(version) = args.kube_version {
        subject.release = ServerVersion::stock(version);
    }
    let name = subject.endpoint.name();
    let unknown =
        |why: &str| vec![Finding::warning(Id::WebhookNotEvaluated, format!("{name} was not probed: {why}")).by(name)];
    let (findings, summary) = match subject.caller {
        Ok(caller) => {
            let paced = Arc::new(Paced::new(caller, args.rate));
            let settings =
                Settings { release: subject.release, namespace: args.namespace.as_str().into(), ..Settings::default() };
            let mut options = podfate_engine::Options::default();
            options.flags.connector = Some(Arc::new(Only(Arc::clone(&paced))));
            let mut builder = Builder::new(settings, podfate_engine::kinds());
            builder.add(alone(&subject.endpoint));
            let mut findings =
                experiment::run(&podfate_engine::Engine::new(builder.build(), options)?, &subject.endpoint)?;
            findings.extend(paced.slowness(&subject.endpoint));
            let trouble = subject.forward.and_then(|forward| forward.trouble());
            let trouble = trouble.or_else(|| paced.is_unused().then(|| "its rules are not for pods".to_owned()));
            (trouble.map_or(findings, |why| unknown(&why)), format!("{name}: {}", paced.summary()))
        }
        Err(why) => (unknown(&why), format!("{name}: no call")),
    };
    let diagnostics: Vec<_> =
        findings.iter().map(|finding| Diagnostic::located(finding, None, &subject.origins)).collect();
    let exit = args.output.print_findings(&diagnostics, &summary)?;
    Ok(if findings.iter().any(|finding| finding.id == Id::WebhookNotEvaluated) {
        exit.max(Exit::Unknown)
    } else {
        exit
    })
}

fn configured(args: &Args, name: &str, authority: Option<&[u8]>) -> anyhow::Result<Subject> {
    let source = ClusterSource::of_webhooks(args.cluster.clone(), args.connection.clone())?;
    let (engine, origins) = source.cluster(&[])?;
    let (among, name) = name.split_once('/').map_or((None, name), |(among, name)| (Some(among), name));
    let family = |endpoint: &Endpoint| if endpoint.is_mutating() { "mutating" } else { "validating" };
    let is_among = |endpoint: &Endpoint| {
        among.is_none_or(|among| among == family(endpoint) || among == endpoint.configuration.name())
    };
    let mut named: Vec<_> =
        webhook::endpoints(&engine).filter(|endpoint| endpoint.name() == name && is_among(endpoint)).collect();
    if let [first, second, ..] = &named[..] {
        let tell = |own: &Endpoint| {
            if family(first) == family(second) { own.configuration.name().to_owned() } else { family(own).into() }
        };
        bail!("several webhooks are named {name}: say which, as in {}/{name} or {}/{name}", tell(first), tell(second));
    }
    let endpoint = named.pop().ok_or_else(|| {
        let known: Vec<_> = webhook::endpoints(&engine).map(|endpoint| endpoint.name().to_owned()).collect();
        let unread = source.settings.unread.iter().find(|unread| unread.covers(&webhook::MUTATING));
        anyhow!(
            "no webhook is named {name}. {}",
            unread.map_or_else(|| format!("There are: {}", known.join(", ")), |unread| unread.why.clone())
        )
    })?;
    if !endpoint.allows_dry_run() {
        bail!("{name} declares side effects, so podfate never calls it");
    }
    let route = match &args.url {
        Some(url) => Ok(Route { caller: Caller::redirected(&endpoint, url.clone(), authority), forward: None }),
        None => Route::to(&engine, source.client.as_ref(), &endpoint, authority),
    };
    let (caller, forward) = route.map_or_else(|why| (Err(why), None), |route| (Ok(route.caller), route.forward));
    Ok(Subject { endpoint, caller, forward, release: engine.release().clone(), origins })
}

/// A webhook known only by its URL. It is configured as mutating, so that a reply may carry a patch.
fn at_url(args: &Args, url: Uri, authority: Option<&[u8]>) -> Subject {
    let list = |items: &[&str]| items.iter().copied().collect::<Value>();
    let operations = if args.create_only { list(&["CREATE"]) } else { list(&["CREATE", "UPDATE"]) };
    let rule = map! { "apiGroups" => list(&[""]), "apiVersions" => list(&["v1"]), "operations" => operations, "resources" => list(&["pods"]) };
    let hook = map! { "admissionReviewVersions" => list(&["v1"]), "name" => &*sensitive::url(&url.to_string()), "rules" => vec![rule], "sideEffects" => "None" };
    let configuration = map! {
        "apiVersion" => "admissionregistration.k8s.io/v1",
        "kind" => &webhook::MUTATING.kind,
        "metadata" => map! { "name" => "probed" },
        "webhooks" => vec![hook],
    };
    let endpoint = Endpoint { configuration, index: 0, is_input: false };
    let caller = Ok(Caller::redirected(&endpoint, url, authority));
    Subject {
        endpoint,
        caller,
        forward: None,
        release: ServerVersion::stock(Version::DEFAULT),
        origins: Origins::new(),
    }
}

/// Its configuration without selectors, and failing closed. The other webhooks in it keep their indices, but lose their
/// rules.
fn alone(endpoint: &Endpoint) -> Value {
    let mut configuration = endpoint.configuration.clone();
    for (index, hook) in configuration.items_of_mut("webhooks").iter_mut().enumerate() {
        let unwanted =
            ["namespaceSelector", "objectSelector", "matchConditions", "failurePolicy", "reinvocationPolicy"];
        hook.make_map()
            .retain(|field, _| !unwanted.contains(&field.as_str()) && (index == endpoint.index || field != "rules"));
    }
    configuration
}
