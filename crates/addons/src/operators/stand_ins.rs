//! Marks what an operator fills in and its model does not know. The marks are valid values, so the server and the
//! kubelet judge the rest as they would; a policy that reads one is not evaluated.

use podfate_cluster::Cluster;
use podfate_cluster::redaction::STAND_IN;
use podfate_data::{Gvk, Pointer, Value, map, pod};
use podfate_workload::Child;

use super::children::default_variable;
use super::flags;

/// An image that a flag of an operator names.
pub(super) struct Image {
    /// The end of the name of the operator's Deployment.
    pub(super) operator: &'static str,
    pub(super) flag: &'static str,
    /// Where the release has it.
    pub(super) repository: &'static str,
}

impl Image {
    /// What the cluster shows, or else a stand-in.
    pub(super) fn of(&self, cluster: &Cluster) -> String {
        self.shown(cluster).unwrap_or_else(|| image(self.repository))
    }

    pub(super) fn shown(&self, cluster: &Cluster) -> Option<String> {
        let mut given = flags::deployments(cluster, self.operator).filter_map(|it| flags::value(it, self.flag));
        given.find(|image| !image.is_empty() && !image.starts_with("ko://")).map(String::from)
    }
}

/// An image that is not known, and is usually one of `repository`.
pub(super) fn image(repository: &str) -> String {
    format!("{repository}:{STAND_IN}")
}

/// Says that these lists of `holder`, such as `args`, are not known. What they hold is the best guess.
pub(super) fn words(holder: &mut Value, lists: &[&str]) {
    for list in lists {
        if !holder[*list].strs().any(|word| word == STAND_IN) {
            holder.entry(list).push(STAND_IN);
        }
    }
}

/// Marks a working folder that begins with a variable of the run, which `opening` starts. It would count as relative.
pub(super) fn folder(container: &mut Value, opening: &str) {
    if container["workingDir"].str().starts_with(opening) {
        container.set("workingDir", format!("/workspace/{STAND_IN}"));
    }
}

/// Gives a container those of these variables that it lacks, with values that are not known. Names lie apart by spaces.
pub(super) fn values(container: &mut Value, names: &str) {
    names.split_whitespace().for_each(|name| default_variable(container, name, STAND_IN));
}

/// Says that a container gets more variables than it shows.
pub(super) fn variables(container: &mut Value) {
    if container["env"].items().iter().all(|variable| variable["name"] != STAND_IN) {
        container.entry("env").push(map! { "name" => STAND_IN, "value" => STAND_IN });
    }
}

/// As [`variables`], for each container of a child that is a pod or a built-in workload.
pub(super) fn variables_in(child: &mut Child) {
    let gvk = Gvk::of(&child.object);
    let template = if gvk.is("", "Pod") { Some("") } else { pod::template_path(&gvk) };
    if let Some(spec) = template.and_then(|path| Pointer::new(path).key("spec").find_mut(&mut child.object)) {
        pod::each_container_mut(spec, variables);
    }
}
