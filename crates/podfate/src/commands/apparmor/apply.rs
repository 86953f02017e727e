//! `podfate apparmor apply`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use podfate_apparmor::Options;
use podfate_data::{Value, map};
use podfate_engine::apparmor::PROFILE;
use podfate_finding::{Finding, Id};

use super::generate::Recipe;
use super::operator::{Delivery, Generation};
use super::written::Written;
use super::{Naming, attach, check_object_name};
use crate::exit::Exit;
use crate::input::Inputs;
use crate::live::{self, Call, Client};
use crate::output::remark;
use crate::report::{Diagnostic, PlainFormat};

const PLURAL: &str = "apparmorprofiles";

#[derive(clap::Args)]
pub struct Args {
    /// A profile or an AppArmorProfile manifest [default: the profile that `generate` makes of the same flags]
    #[arg(conflicts_with_all = ["preset", "lists", "exceptions", "allow_mount"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    recipe: Recipe,
    #[command(flatten)]
    naming: Naming,
    /// Have the profile deleted with this object, such as statefulset/worker; with several, once all are gone
    #[arg(long = "owner", value_name = "KIND[.GROUP]/NAME")]
    owners: Vec<String>,
    /// Deliver it only if a container in these manifests runs under it (repeatable)
    #[arg(long, value_name = "FILE|DIR")]
    if_wanted_by: Vec<PathBuf>,
    /// Have the server check the change, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Take over fields that another manager has set
    #[arg(long)]
    force_conflicts: bool,
    #[command(flatten)]
    connection: live::Flags,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Exit> {
    let delivery = match &args.file {
        Some(file) => read_delivery(file, args.naming.given())?,
        None => Delivery::of_blueprint(&args.recipe.blueprint(&args.naming.required()?)?),
    };
    let name = &delivery.name;
    if !args.if_wanted_by.is_empty() {
        let workloads = Inputs::read_some(&args.if_wanted_by)?.manifests;
        if !workloads.iter().any(|manifest| attach::names_profile(&manifest.object, name)) {
            return PlainFormat::Text
                .print_findings(&[], &format!("no container runs under {name}; nothing was changed"));
        }
    }
    let client = args.connection.connect()?;
    let Some(generation) = served_generation(&client)? else {
        let message = format!("the cluster does not serve {PLURAL}.{}, so {name} is not delivered", PROFILE.group);
        let help = "Install security-profiles-operator, or do without: podfate apparmor generate -o loader prints a \
            ConfigMap and a DaemonSet that load the profile.";
        return refused(&Finding::error(Id::CrdMissing, message).help(help));
    };
    let namespace = args.naming.namespace.as_deref().or(delivery.namespace()).unwrap_or(client.namespace());
    let mut resource = delivery.resource(generation, Some(namespace))?;
    for owner in &args.owners {
        let reference = owner_reference(&client, owner, resource.namespace());
        let reference = reference.with_context(|| format!("{owner} cannot own the profile"))?;
        resource.entry("metadata").entry("ownerReferences").push(reference);
    }
    deliver(&client, &resource, args)
}

fn refused(finding: &Finding) -> anyhow::Result<Exit> {
    PlainFormat::Text.print_findings(&[Diagnostic::of(finding)], "nothing was changed")
}

/// Includes are resolved on the nodes, so they are not looked for here.
fn read_delivery(file: &Path, given_name: Option<String>) -> anyhow::Result<Delivery> {
    let all = Written::some_in(file, &Options { apparmor_4: true, ..Options::default() })?;
    let [written] = all.as_slice() else { bail!("{} holds {} profiles; apply takes one", file.display(), all.len()) };
    written.require_valid()?;
    let mut declared = written.policy.profiles.iter().filter(|profile| !profile.is_child).map(|one| one.name.as_str());
    let delivery = match (&written.holder, written.policy.files.first()) {
        (Some((manifest, _)), _) if manifest.object["kind"] != "ConfigMap" => Delivery::of_resource(&manifest.object),
        (_, text) => {
            let name = given_name.as_deref().or(declared.clone().next()).context("the file declares no profile")?;
            Delivery::of_text(name, text.map_or("", |file| &file.text))
        }
    };
    let name = given_name.as_ref().unwrap_or(&delivery.name);
    if *name != delivery.name || !declared.any(|other| other == name) {
        bail!("the resource and the profile in its text must both be called {name}");
    }
    Ok(delivery)
}

/// The resources of one version of a group, if that is served.
fn resources(client: &Client, api_version: &str) -> anyhow::Result<Vec<Value>> {
    let answer = client.get(&root(api_version))?;
    Ok(if answer.code == 404 { Vec::new() } else { answer.success()?["resources"].items().to_vec() })
}

fn root(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

fn object_path(api_version: &str, namespace: &str, plural: &str, name: &str) -> String {
    let scope = if namespace.is_empty() { String::new() } else { format!("/namespaces/{namespace}") };
    format!("{}{scope}/{plural}/{name}", root(api_version))
}

/// Discovery is open to every user, unlike the definition, and the scope tells the two kinds of v1alpha1 apart.
fn served_generation(client: &Client) -> anyhow::Result<Option<Generation>> {
    for generation in [Generation::PlainLists, Generation::Lists] {
        if let Some(served) = resources(client, &generation.api_version())?.iter().find(|one| one["name"] == PLURAL) {
            return Ok(Some(if served["namespaced"].is_true() { Generation::Policy } else { generation }));
        }
    }
    Ok(None)
}

/// The API version and the resource that `KIND[.GROUP]` means.
fn find_resource(client: &Client, written: &str) -> anyhow::Result<(String, Value)> {
    let written = written.to_lowercase();
    check_object_name(&written)?;
    let (kind, group) = written.split_once('.').unwrap_or((&written, ""));
    let versions = match group {
        "" => ["v1", "apps/v1", "batch/v1"].map(str::to_owned).to_vec(),
        _ => vec![client.get(&format!("/apis/{group}"))?.success()?["preferredVersion"]["groupVersion"].str().into()],
    };
    let is_meant = |resource: &Value| {
        let mut names =
            [resource["name"].str(), resource["kind"].str()].into_iter().chain(resource["shortNames"].strs());
        !resource["name"].str().contains('/') && names.any(|name| name.eq_ignore_ascii_case(kind))
    };
    for version in versions {
        if let Some(resource) = resources(client, &version)?.into_iter().find(is_meant) {
            return Ok((version, resource));
        }
    }
    bail!("the cluster has no kind {kind}; one that is not built in is written KIND.GROUP")
}

/// `namespace` is the profile's, and empty if it has none.
fn owner_reference(client: &Client, owner: &str, namespace: &str) -> anyhow::Result<Value> {
    let (kind, name) = owner.split_once('/').context("write it as KIND/NAME")?;
    check_object_name(name)?;
    let (api_version, resource) = find_resource(client, kind)?;
    let is_namespaced = resource["namespaced"].is_true();
    if is_namespaced && namespace.is_empty() {
        bail!("this operator's profiles lie in no namespace, so their owner cannot either; try namespace/NAME");
    }
    let path = object_path(&api_version, if is_namespaced { namespace } else { "" }, resource["name"].str(), name);
    let uid = client.get(&path)?.success()?["metadata"]["uid"].clone();
    Ok(map! { "apiVersion" => api_version, "kind" => &resource["kind"], "name" => name, "uid" => uid })
}

fn deliver(client: &Client, resource: &Value, args: &Args) -> anyhow::Result<Exit> {
    let path = object_path(resource["apiVersion"].str(), resource.namespace(), PLURAL, resource.name());
    let before = client.get(&path)?.body;
    let (force, dry_run) = (args.force_conflicts, if args.dry_run { "&dryRun=All" } else { "" });
    let answer = client.send(&Call {
        method: http::Method::PATCH,
        path: &format!("{path}?fieldManager=podfate&fieldValidation=Strict&force={force}{dry_run}"),
        body: Some(resource),
        content_type: Some("application/apply-patch+yaml"),
        ..Call::default()
    })?;
    answer.warnings.iter().for_each(|warning| remark(&format!("warning: {warning}")));
    if !answer.is_success() {
        let id = if answer.code == 403 { Id::RbacForbidden } else { Id::InvalidObject };
        let help = (answer.code == 409).then(|| "Pass --force-conflicts to take these fields over.".to_owned());
        return refused(&Finding { help, ..Finding::error(id, format!("the server refuses: {}", answer.message())) });
    }
    let content = |object: &Value| {
        [&object["spec"], object.labels(), object.annotations(), &object["metadata"]["ownerReferences"]]
            .map(Value::clone)
    };
    let outcome = match answer.code {
        201 => "created",
        _ if content(&before) == content(&answer.body) => "unchanged",
        _ => "configured",
    };
    let (version, rehearsed) = (resource["apiVersion"].str(), if args.dry_run { " (dry run)" } else { "" });
    PlainFormat::Text
        .print_findings(&[], &format!("AppArmorProfile {} ({version}) {outcome}{rehearsed}", resource.name()))
}
