//! A driver's or an executor's pod: what Spark makes of its configuration (`BasicDriverFeatureStep` and
//! `BasicExecutorFeatureStep` in github.com/apache/spark), and what the operator's pod webhook adds.

use podfate_admission::webhook::{self, MUTATING};
use podfate_cluster::Cluster;
use podfate_data::{Pointer, Value, map};
use podfate_workload::Child;
use podfate_workload::child::{pod_of, set_annotation, set_label};

use super::{CREATOR, LABEL, POD_WEBHOOKS};
use crate::config_maps::Followed;
use crate::operators::outcome::{depends_on, field, refusal};
use crate::operators::overlay::{item, merged, only, printed};
use crate::operators::stand_ins;

/// Spark's least overhead, in MiB.
const LEAST_OVERHEAD: i64 = 384;
/// The fields that the webhook copies to the pod as they are.
const POD_FIELDS: [&str; 11] = [
    "affinity",
    "dnsConfig",
    "hostAliases",
    "hostNetwork",
    "initContainers",
    "nodeSelector",
    "priorityClassName",
    "schedulerName",
    "shareProcessNamespace",
    "terminationGracePeriodSeconds",
    "tolerations",
];
/// Keys under `spark.kubernetes.ROLE.` that change the pod in ways that are not modelled.
const UNFOLLOWED: [&str; 7] = [
    "pod.featureSteps",
    "podTemplateFile",
    "secretKeyRef.",
    "secrets.",
    "volumes.hostPath.",
    "volumes.nfs.",
    "volumes.persistentVolumeClaim.",
];

#[derive(Clone, Copy)]
pub(super) struct Role<'a> {
    pub(super) application: &'a Value,
    /// `driver` or `executor`.
    pub(super) name: &'static str,
}

/// A size such as `2g` in MiB, which is also the unit of a bare number (`byteStringAs` in Spark's `JavaUtils`).
fn mebibytes(text: &str) -> Option<i64> {
    let text = text.trim().to_lowercase();
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit {
        "b" => 0,
        "k" | "kb" => 10,
        "" | "m" | "mb" => 20,
        "g" | "gb" => 30,
        "t" | "tb" => 40,
        "p" | "pb" => 50,
        _ => return None,
    };
    Some(digits.parse::<i64>().ok()?.checked_mul(1 << shift)? >> 20)
}

impl Role<'_> {
    fn given(&self) -> &Value {
        &self.application["spec"][self.name]
    }

    /// The entries of `sparkConf` whose keys start with `prefix`, without that.
    fn under(&self, prefix: &str) -> Vec<(&str, &Value)> {
        let entries = self.application["spec"]["sparkConf"].entries().iter();
        entries.filter_map(|(key, value)| Some((key.strip_prefix(prefix)?, value))).collect()
    }

    /// The role's `field`, or else the `key` of `sparkConf`, in which `*` stands for the role.
    fn setting(&self, field: &str, key: &str) -> Option<String> {
        let configured = || self.application["spec"]["sparkConf"].get(&key.replace('*', self.name));
        self.given().get(field).or_else(configured).filter(|value| !value.is_null()).map(printed)
    }

    fn size(&self, name: &str, key: &str) -> Followed<Option<i64>> {
        let read = |text: String| {
            let path =
                if self.given().has(name) { format!("/spec/{}/{name}", self.name) } else { "/spec/sparkConf".into() };
            let why = format!("spark-submit cannot read the size {text}");
            mebibytes(&text).ok_or_else(|| {
                refusal(field(path.as_str()), why).help("Write a whole number with k, m, g or t, such as 512m.").into()
            })
        };
        self.setting(name, key).map(read).transpose()
    }

    /// The heap, and what Spark reckons the process to take beside it.
    fn memory(&self) -> Followed<i64> {
        let spec = &self.application["spec"];
        let heap = self.size("memory", "spark.*.memory")?.unwrap_or(1024);
        let factors = [
            self.setting("", "spark.*.memoryOverheadFactor"),
            spec.get("memoryOverheadFactor").map(printed),
            self.setting("", "spark.kubernetes.memoryOverheadFactor"),
        ];
        let usual = if matches!(spec["type"].str(), "Python" | "R") { 0.4 } else { 0.1 };
        let factor = factors.into_iter().flatten().find_map(|text| text.parse::<f64>().ok()).unwrap_or(usual);
        let least = self.size("", "spark.*.minMemoryOverhead")?.unwrap_or(LEAST_OVERHEAD);
        let overhead = self
            .size("memoryOverhead", "spark.*.memoryOverhead")?
            .unwrap_or(((heap as f64 * factor) as i64).max(least));
        let mut total = heap.saturating_add(overhead);
        if self.name == "executor" {
            let python = self.size("", "spark.executor.pyspark.memory")?.filter(|_| spec["type"] == "Python");
            let is_off_heap = spec["sparkConf"]["spark.memory.offHeap.enabled"] == "true";
            // Here a bare number counts bytes.
            let in_bytes = |text: String| {
                mebibytes(&if text.ends_with(|c: char| c.is_ascii_digit()) { format!("{text}b") } else { text })
            };
            let off_heap = self.setting("", "spark.memory.offHeap.size").filter(|_| is_off_heap).and_then(in_bytes);
            total = [python, off_heap].into_iter().flatten().fold(total, i64::saturating_add);
        }
        Ok(total)
    }

    fn container(&self, name: &str) -> Followed<Value> {
        let (spec, memory) = (&self.application["spec"], format!("{}Mi", self.memory()?));
        let cores =
            self.setting("coreRequest", "spark.kubernetes.*.request.cores").or(self.setting("cores", "spark.*.cores"));
        let requests = map! { "cpu" => cores.unwrap_or("1".into()), "memory" => memory.as_str() };
        let mut limits = map! { "memory" => memory };
        self.setting("coreLimit", "spark.kubernetes.*.limit.cores")
            .into_iter()
            .for_each(|cores| limits.set("cpu", cores));
        if let Some((vendor, amount)) =
            self.setting("", "spark.*.resource.gpu.vendor").zip(self.setting("", "spark.*.resource.gpu.amount"))
        {
            limits.set(&format!("{vendor}/gpu"), amount);
        }
        let mut container = map! { "name" => name, "resources" => map! { "limits" => limits, "requests" => requests } };
        let images = [
            self.setting("image", "spark.kubernetes.*.container.image"),
            spec.get("image").map(printed),
            self.setting("", "spark.kubernetes.container.image"),
        ];
        let Some(image) = images.into_iter().flatten().next() else {
            return Err(depends_on(
                field("/spec/image"),
                "an image that only the operator's spark-defaults.conf can name",
            ));
        };
        container.set("image", image);
        container.set("imagePullPolicy", spec["imagePullPolicy"].as_str().unwrap_or("IfNotPresent"));
        for (variable, source) in self.given()["envSecretKeyRefs"].entries() {
            container.entry("env").push(map! { "name" => variable, "valueFrom" => map! { "secretKeyRef" => source } });
        }
        Ok(container)
    }

    pub(super) fn child(&self, cluster: &Cluster) -> Followed<Child> {
        let (application, given, role) = (self.application, self.given(), self.name);
        let (spec, own) = (&application["spec"], format!("spark.kubernetes.{role}."));
        let is_unfollowed = |(key, _): &(&str, &Value)| UNFOLLOWED.iter().any(|prefix| key.starts_with(prefix));
        if let Some((key, _)) = self.under(&own).into_iter().find(is_unfollowed) {
            let path = Pointer::new("/spec/sparkConf").key(&format!("{own}{key}"));
            return Err(depends_on(field(path), "a setting of Spark that podfate does not follow"));
        }
        let name = format!("spark-kubernetes-{role}");
        let mut pod = pod_of(application, &given["template"]);
        pod.entry("metadata").set("generateName", format!("{}-exec-", application.name()));
        // Spark takes the template's container of this name for its own, or else the first.
        let mut containers = given["template"]["spec"]["containers"].items().to_vec();
        let position = item(&given["template"]["spec"]["containers"], &name).map_or(0, |(position, _)| position);
        let base = if containers.is_empty() { Value::Null } else { containers.remove(position) };
        containers.insert(0, merged(&base, &self.container(base["name"].as_str().unwrap_or(&name))?));
        pod.entry("spec").set("containers", containers);
        pod.entry("spec").set("restartPolicy", "Never");

        let labels = application.labels().entries().iter().filter(|(key, _)| !key.starts_with("kueue.x-k8s.io/"));
        let labels = labels.chain(given["labels"].entries()).map(|(key, value)| (key.as_str(), value));
        self.under(&format!("{own}label."))
            .into_iter()
            .chain(labels)
            .for_each(|(key, value)| set_label(&mut pod, key, value));
        let fixed = [
            (LABEL, application.name()),
            ("spark-role", role),
            ("sparkoperator.k8s.io/launched-by-spark-operator", "true"),
        ];
        fixed.into_iter().for_each(|(key, value)| set_label(&mut pod, key, value));
        let annotations = given["annotations"].entries().iter().map(|(key, value)| (key.as_str(), value));
        self.under(&format!("{own}annotation."))
            .into_iter()
            .chain(annotations)
            .for_each(|(key, value)| set_annotation(&mut pod, key, value));

        let target = pod.entry("spec");
        let selectors = spec["nodeSelector"].entries().iter().map(|(key, value)| (key.as_str(), value));
        let selectors = self
            .under("spark.kubernetes.node.selector.")
            .into_iter()
            .chain(selectors)
            .chain(self.under(&format!("{own}node.selector.")));
        selectors.for_each(|(key, value)| target.entry("nodeSelector").set(key, value));
        self.setting("serviceAccount", "spark.kubernetes.authenticate.*.serviceAccountName")
            .into_iter()
            .for_each(|it| target.set("serviceAccountName", it));
        let scheduler = self
            .setting("", "spark.kubernetes.*.scheduler.name")
            .or(self.setting("", "spark.kubernetes.scheduler.name"));
        scheduler.into_iter().for_each(|name| target.set("schedulerName", name));
        spec["imagePullSecrets"].strs().for_each(|name| target.entry("imagePullSecrets").push(map! { "name" => name }));
        let is_off = cluster.settings().observed
            && cluster.knows_all(&MUTATING)
            && !webhook::endpoints(cluster).any(|endpoint| POD_WEBHOOKS.contains(&endpoint.name()));
        self.add_volumes(target, !is_off);
        if !is_off {
            self.mutate(target);
        }
        if let Some(main) = target.items_of_mut("containers").first_mut() {
            stand_ins::variables(main);
            stand_ins::words(main, &["args"]);
        }
        let path = format!("/spec/{role}");
        let child = Child::of_operator(pod, CREATOR, &path);
        Ok(match given.has("template") {
            true => {
                child.taking("/spec/containers/0/resources", &path).taking("/spec", &format!("{path}/template/spec"))
            }
            false => child
                .taking("/spec/securityContext", &format!("{path}/podSecurityContext"))
                .taking("/spec/serviceAccountName", &format!("{path}/serviceAccount"))
                .taking("/spec/containers/0", &path)
                .taking("/spec", &path),
        })
    }

    /// Spark itself mounts Secrets and local directories; the other volumes come `by_webhook`.
    fn add_volumes(&self, pod: &mut Value, by_webhook: bool) {
        let (spec, given) = (&self.application["spec"], self.given());
        let mut mounted = Vec::new();
        let named =
            |list: &str| given[list].items().iter().map(|it| (it["name"].str(), it["path"].str())).collect::<Vec<_>>();
        for (name, path) in named("secrets") {
            let volume = map! { "name" => format!("{name}-volume"), "secret" => map! { "secretName" => name } };
            mounted.push((volume, map! { "mountPath" => path }));
        }
        let folders = [("sparkConfigMap", "/etc/spark/conf"), ("hadoopConfigMap", "/etc/hadoop/conf")];
        let folders = folders.into_iter().filter_map(|(field, path)| Some((spec[field].as_str()?, path)));
        for (index, (name, path)) in named("configMaps").into_iter().chain(folders).enumerate().filter(|_| by_webhook) {
            let volume = map! { "configMap" => map! { "name" => name }, "name" => format!("config-{index}-vol") };
            mounted.push((volume, map! { "mountPath" => path }));
        }
        for mount in given["volumeMounts"]
            .items()
            .iter()
            .filter(|it| by_webhook || it["name"].str().starts_with("spark-local-dir-"))
        {
            mounted
                .extend(item(&spec["volumes"], mount["name"].str()).map(|(_, volume)| (volume.clone(), mount.clone())));
        }
        for (volume, mut mount) in mounted {
            mount.set("name", &volume["name"]);
            pod.items_of_mut("containers").iter_mut().take(1).for_each(|main| main.entry("volumeMounts").push(&mount));
            if item(&pod["volumes"], volume["name"].str()).is_none() {
                pod.entry("volumes").push(volume);
            }
        }
    }

    /// What the pod webhook adds (`mutateSparkPod`).
    fn mutate(&self, pod: &mut Value) {
        let given = self.given();
        let mut main = only(given, &["env", "envFrom", "securityContext"]);
        if given["gpu"]["quantity"].int() > 0 && !given["gpu"]["name"].is_empty() {
            main.entry("resources")
                .entry("limits")
                .set(given["gpu"]["name"].str(), given["gpu"]["quantity"].to_string());
        }
        if let Some(limit) = given["memoryLimit"].as_str() {
            let limit = mebibytes(limit).map_or_else(|| limit.to_owned(), |size| format!("{size}Mi"));
            main.entry("resources").entry("limits").set("memory", limit);
        }
        main.set("name", &pod["containers"][0]["name"]);
        let mut patch = only(given, &POD_FIELDS);
        patch.set("containers", [&[main], given["sidecars"].items()].concat());
        given.get("podSecurityContext").into_iter().for_each(|context| patch.set("securityContext", context));
        self.application["spec"].get("batchScheduler").into_iter().for_each(|name| patch.set("schedulerName", name));
        *pod = merged(pod, &patch);
    }
}
