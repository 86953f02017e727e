//! What an Application's AppProject does not permit (pkg/apis/application/v1alpha1/app_project_types.go and
//! docs/user-guide/projects.md of argoproj/argo-cd).

use std::collections::BTreeSet;

use podfate_cluster::{KindInfo, Scope, key};
use podfate_data::{GroupKind, Gvk, Value, map};
use podfate_finding::{Finding, Id, Place, some_of};

use super::Target;
use super::destination::{IN_CLUSTER, cluster_named};
use super::files::Glob;
use super::holdings::Query;
use super::render::Install;
use crate::input::Manifest;

const ARGO_CD: &str = "Argo CD";
const SETTINGS: &str = "argocd-cm";
const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

/// What an Application asks of its project.
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub project: String,
    /// The Application's own.
    pub namespace: String,
    pub urls: Vec<String>,
    pub destination: Value,
}

/// Where projects are sought.
pub(super) struct Projects<'a> {
    /// What is sought, of all that the repository renders.
    pub held: &'a [Value],
    /// The cluster, if it is the one that Argo CD runs in.
    pub home: Option<&'a Target>,
    /// The cluster that is judged.
    pub target: &'a Target,
    /// Whether the repository installs more than was rendered.
    pub is_partial: bool,
}

/// Whether [`Projects`] may ask for `object`. It goes through all that it is given, for each Application.
pub(super) fn is_sought(object: &Value) -> bool {
    match object["kind"].str() {
        "AppProject" | "CustomResourceDefinition" | "Namespace" => true,
        "ConfigMap" => object.name() == SETTINGS,
        "Secret" => object.labels().has(SECRET_TYPE),
        _ => false,
    }
}

impl Projects<'_> {
    /// What the project of `install` says of it and its `manifests`. `kind` is that of the subject.
    pub fn findings(&self, install: &Install, manifests: &[Manifest], kind: &str) -> anyhow::Result<Vec<Finding>> {
        let Some(claim) = &install.claim else { return Ok(Vec::new()) };
        let (name, application) = (claim.project.as_str(), &install.release.name);
        let query = Query::new("argoproj.io/v1alpha1", "AppProject", "", "");
        let nearest = |objects: &[Value]| {
            let named = objects.iter().filter(|own| query.finds(own, "") && own.name() == name);
            named.max_by_key(|own| own.namespace() == claim.namespace).cloned()
        };
        let own = nearest(self.held);
        let stored = self.home.filter(|_| own.is_none()).map(|home| home.find(&query)).transpose()?;
        let doubt = |message: String, help: &str| {
            let gap =
                Finding::gap(Id::PolicyNotEvaluated, message).help(format!("{help}. Or pass --assume-pass {kind}."));
            gap.waived_by(kind, format!("the project {name} permits {application}"))
        };
        let placed = |finding: Finding| finding.by(ARGO_CD).at("/spec/project", "");
        let Some(project) = own.or_else(|| nearest(&stored.as_ref()?.objects)) else {
            let finding = match stored.map(|answer| (answer.is_hidden, answer.doubt)) {
                // Argo CD makes this one itself, and it permits everything.
                _ if name == "default" => return Ok(Vec::new()),
                Some((true, Some(why))) => doubt(format!("the project {name} could not be read"), &why),
                Some((_, None)) if !self.is_partial => {
                    Finding::error(Id::OperatorRefuses, format!("the project {name} does not exist"))
                        .help("Create that AppProject, or name another.")
                }
                _ => Finding::assumption(key(&query.gvk.group_kind(), "", name), format!("AppProject {name} exists")),
            };
            return Ok(vec![placed(finding)]);
        };
        let mut findings = Vec::new();
        for (what, field, is_sure) in self.refusals(&project, claim, install, manifests)? {
            let message = format!("the project {name} does not permit {application} {what}");
            let finding = match (is_sure, self.is_widened(&project, field)?) {
                (true, false) => Finding::error(Id::OperatorRefuses, message)
                    .help(format!("Change the Application, or the project's {field}.")),
                (false, _) => doubt(
                    format!("{message}, unless it knows that cluster by another name"),
                    "Name the cluster as the project does: by name, or by server",
                ),
                (_, true) => doubt(
                    format!("{message}, unless a global project or a Secret that is scoped to it does"),
                    &format!("Add that to the project's {field}"),
                ),
            };
            findings.push(placed(finding.related(Place::of(&project, format!("/spec/{field}").as_str(), ""))));
        }
        Ok(findings)
    }

    /// Each thing that is refused, with the project's field and whether that is certain.
    fn refusals(
        &self,
        project: &Value,
        claim: &Claim,
        install: &Install,
        manifests: &[Manifest],
    ) -> anyhow::Result<Vec<(String, &'static str, bool)>> {
        let (spec, mut refusals) = (&project["spec"], Vec::new());
        // An Application in the run's default namespace may have named none, and be applied to Argo CD's.
        let is_guest =
            !["", claim.namespace.as_str()].contains(&project.namespace()) && claim.namespace != self.target.namespace;
        if is_guest && !spec["sourceNamespaces"].strs().any(|pattern| names_namespace(pattern, &claim.namespace)) {
            refusals.push((format!("to be in the namespace {}", claim.namespace), "sourceNamespaces", true));
        }
        for url in claim.urls.iter().filter(|url| !permits_source(&spec["sourceRepos"], url)) {
            refusals.push((format!("the source {}", crate::sensitive::url(url)), "sourceRepos", true));
        }
        let home = claim.destination["namespace"].str();
        let made = self.namespace_to_make(install, home)?;
        let (mut namespaces, mut kinds) = (BTreeSet::from([home]), [BTreeSet::new(), BTreeSet::new()]);
        for object in manifests.iter().map(|manifest| &manifest.object).chain(&made) {
            let is_namespaced = self.is_namespaced(&Gvk::of(object).group_kind())?;
            namespaces.extend(Some(object.namespace()).filter(|own| is_namespaced && !own.is_empty()));
            if !permits_kind(spec, object, is_namespaced) {
                kinds[usize::from(is_namespaced)].insert(format!("{} {}", object["kind"].str(), object.name()));
            }
        }
        for namespace in namespaces {
            let permits =
                |if_unknown| permits_destination(&spec["destinations"], &claim.destination, namespace, if_unknown);
            if !permits(false) {
                refusals.push((format!("the namespace {namespace:?} of its cluster"), "destinations", !permits(true)));
            }
        }
        let lists = [
            ["clusterResourceWhitelist", "clusterResourceBlacklist"],
            ["namespaceResourceWhitelist", "namespaceResourceBlacklist"],
        ];
        for (refused, [white, black]) in kinds.into_iter().zip(lists).filter(|(refused, _)| !refused.is_empty()) {
            let field = if spec[black].is_empty() { white } else { black };
            refusals.push((format!("to apply {}", some_of(&Vec::from_iter(refused))), field, true));
        }
        Ok(refusals)
    }

    /// The Namespace that `CreateNamespace` is known to create.
    fn namespace_to_make(&self, install: &Install, name: &str) -> anyhow::Result<Option<Value>> {
        let query = Query::new("v1", "Namespace", "", name);
        if install.new_namespace.is_none() || name.is_empty() || self.held.iter().any(|own| query.finds(own, "")) {
            return Ok(None);
        }
        let answer = self.target.find(&query)?;
        let object = || map! { "apiVersion" => "v1", "kind" => "Namespace", "metadata" => map! { "name" => name } };
        Ok((answer.objects.is_empty() && answer.doubt.is_none() && !self.is_partial).then(object))
    }

    /// Where nothing defines a kind, its name tells by convention.
    fn is_namespaced(&self, kind: &GroupKind) -> anyhow::Result<bool> {
        if let Some(built_in) = podfate_schema::built_in(kind) {
            return Ok(built_in.namespaced);
        }
        if let Some(server) = &self.target.holdings.server
            && let Ok(Some(resource)) = server.discovery.kind(kind)?
        {
            return Ok(resource.namespaced);
        }
        let all = self.held.iter().chain(&self.target.holdings.objects);
        let mut definitions = all.filter(|own| own["kind"] == "CustomResourceDefinition").map(|own| &own["spec"]);
        let defined =
            definitions.find(|own| own["group"] == kind.group.as_str() && own["names"]["kind"] == kind.kind.as_str());
        let read = || KindInfo::find(podfate_engine::kinds(), kind).map(|info| info.scope == Scope::Namespaced);
        Ok(defined.map(|own| own["scope"] != "Cluster").or_else(read).unwrap_or(!kind.kind.starts_with("Cluster")))
    }

    /// Global projects add to a project's lists, and so do the repositories and clusters that are scoped to it.
    fn is_widened(&self, project: &Value, field: &str) -> anyhow::Result<bool> {
        let mut queries = vec![Query::new("v1", "ConfigMap", project.namespace(), SETTINGS)];
        let may_be_scoped = matches!(field, "sourceRepos" | "destinations") && !project.namespace().is_empty();
        queries.extend(may_be_scoped.then(|| Query::new("v1", "Secret", project.namespace(), "")));
        let widens = |own: &Value| {
            let is_scoped = own["data"].has("project") || own["stringData"].has("project");
            own["data"].has("globalProjects") || is_scoped && own.labels().has(SECRET_TYPE)
        };
        for query in &queries {
            let stored = self.home.map(|home| home.find(query)).transpose()?.unwrap_or_default().objects;
            if self.held.iter().filter(|own| query.finds(own, project.namespace())).chain(&stored).any(widens) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A pattern between slashes is a regular expression.
fn names_namespace(pattern: &str, namespace: &str) -> bool {
    match pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(regex) => podfate_re2::compile(regex).is_ok_and(|regex| regex.is_match(namespace)),
        None => Glob::of_text(pattern).matches(namespace),
    }
}

/// A pattern with `!` vetoes what it matches, and permits the rest.
fn permits_source(patterns: &Value, url: &str) -> bool {
    let normal = |url: &str| {
        let url = url.trim().to_lowercase();
        let url = if url.contains('@') && !url.contains("://") { url.replacen(':', "/", 1) } else { url };
        url.trim_start_matches("ssh://").trim_end_matches(".git").to_owned()
    };
    let matches = |pattern: &str| pattern == "*" || Glob::of_paths(&normal(pattern)).matches(&normal(url));
    let mut vetoes = patterns.strs().filter_map(|pattern| pattern.strip_prefix('!'));
    !vetoes.any(matches) && patterns.strs().any(|pattern| pattern.starts_with('!') || matches(pattern))
}

/// A destination gives its cluster's name or its server. `if_unknown` is whether a pattern for the other matches.
fn permits_destination(entries: &Value, destination: &Value, namespace: &str, if_unknown: bool) -> bool {
    let given = ["name", "server"].map(|field| destination[field].str().trim_end_matches('/'));
    let cluster = if given.iter().all(|own| cluster_named(own).is_empty()) { IN_CLUSTER } else { given };
    let matches = |pattern: &str, text: &str| match pattern.strip_prefix('!') {
        Some(rest) => !Glob::of_text(rest).matches(text),
        None => Glob::of_text(pattern).matches(text),
    };
    let of_cluster = |pattern: &str, text: &str| match (pattern, text) {
        ("" | "*", "") => pattern == "*",
        (_, "") => if_unknown,
        _ => matches(pattern.trim_end_matches('/'), text),
    };
    let verdict = |entry: &Value| {
        let patterns = ["name", "server", "namespace"].map(|field| entry[field].str());
        let (name, server) = (of_cluster(patterns[0], cluster[0]), of_cluster(patterns[1], cluster[1]));
        let within = matches(patterns[2], namespace);
        let vetoed = [!name, !server && within, !within && server];
        let is_vetoed = patterns.iter().zip(vetoed).any(|(pattern, is_hit)| is_hit && pattern.starts_with('!'));
        if (name || server) && within { Some(true) } else { is_vetoed.then_some(false) }
    };
    entries.items().iter().filter_map(verdict).reduce(|a, b| a && b).unwrap_or(false)
}

/// Without a whitelist, every namespaced kind is permitted, and no other.
fn permits_kind(spec: &Value, object: &Value, is_namespaced: bool) -> bool {
    let Gvk { group, kind, .. } = Gvk::of(object);
    let lists = |field: &str| {
        let matches = |pattern: &Value, text: &str| match pattern.str() {
            own if own.contains(['*', '?', '[']) => own == "*" || Glob::of_text(own).matches(text),
            own => own == text,
        };
        spec[field].items().iter().any(|entry| {
            matches(&entry["group"], &group)
                && matches(&entry["kind"], &kind)
                && (entry["name"].is_empty() || matches(&entry["name"], object.name()))
        })
    };
    if is_namespaced {
        (spec["namespaceResourceWhitelist"].is_null() || lists("namespaceResourceWhitelist"))
            && !lists("namespaceResourceBlacklist")
    } else {
        lists("clusterResourceWhitelist") && !lists("clusterResourceBlacklist")
    }
}
