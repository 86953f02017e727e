//! The count of replicas that claim devices, held to a search that tries every order on every node.

use std::collections::HashSet;

use fastrand::Rng;
use podfate_cluster::{Builder, Cluster, PodSet, Settings};
use podfate_data::{ServerVersion, Value, Version};

use super::fit;
use crate::snapshot::{Index, Snapshot};
use crate::{filter, place};

fn object(kind: &str, name: &str, rest: &str) -> Value {
    let version = if matches!(kind, "Node" | "Pod") { "v1" } else { "resource.k8s.io/v1" };
    let namespace = if kind == "Pod" || kind.starts_with("ResourceClaim") { "namespace: a" } else { "" };
    let yaml = format!("{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}, {namespace}}}, {rest}}}");
    podfate_yaml::read(&yaml).unwrap().remove(0).value
}

fn node(index: usize, zone: usize, plugin_gpus: usize) -> Value {
    let status = format!("status: {{allocatable: {{pods: '110', cpu: '8', x.io/gpu: '{plugin_gpus}'}}}}");
    let mut node = object("Node", &format!("n{index}"), &status);
    node.entry("metadata").entry("labels").set("zone", format!("z{zone}"));
    node
}

fn slice(driver: &str, pool: &str, fields: &str, devices: impl Iterator<Item = String>) -> Value {
    let devices: Vec<_> = devices.enumerate().map(|(index, it)| format!("{{name: d{index}, {it}}}")).collect();
    let (name, devices) = (format!("{driver}-{pool}"), devices.join(", "));
    let pool = format!("{{name: {pool}, generation: 1, resourceSliceCount: 1}}");
    object("ResourceSlice", &name, &format!("spec: {{driver: {driver}, pool: {pool}, {fields}, devices: [{devices}]}}"))
}

fn template(name: &str, devices: &str) -> Value {
    object("ResourceClaimTemplate", name, &format!("spec: {{spec: {{devices: {{{devices}}}}}}}"))
}

fn pod(claims: &str, requests: &str) -> Value {
    let container = format!("{{name: a, resources: {{requests: {{{requests}}}}}}}");
    object("Pod", "new", &format!("spec: {{resourceClaims: [{claims}], containers: [{container}]}}"))
}

fn from_template(name: &str) -> String {
    format!("{{name: own, resourceClaimTemplateName: {name}}},")
}

fn cluster(objects: impl IntoIterator<Item = Value>) -> Cluster {
    let settings = Settings { release: ServerVersion::stock(Version(36)), complete: true, ..Settings::default() };
    let mut builder = Builder::new(settings, &[]);
    for name in ["gpu", "link"] {
        let selector = format!("{{cel: {{expression: \"device.driver == '{name}'\"}}}}");
        let spec = format!("spec: {{extendedResourceName: x.io/{name}, selectors: [{selector}]}}");
        builder.add(object("DeviceClass", name, &spec));
    }
    objects.into_iter().for_each(|object| builder.add(object));
    builder.build()
}

fn random_gpus(rng: &mut Rng, node: usize) -> Value {
    let (kind, count) = (rng.u8(..6), rng.usize(..6));
    let devices = (0..count).map(|_| {
        let more = match kind {
            0 => format!("consumesCounters: [{{counterSet: s, counters: {{c: {{value: '{}'}}}}}}],", rng.u8(1..3)),
            1 => "allowMultipleAllocations: true,".into(),
            _ => String::new(),
        };
        let attributes = format!("{{numa: {{int: {}}}, big: {{bool: {}}}}}", rng.u8(..2), rng.bool());
        format!("{more} attributes: {attributes}, capacity: {{memory: {{value: '2'}}}}")
    });
    let fields = format!("nodeName: n{node}, sharedCounters: [{{name: s, counters: {{c: {{value: '4'}}}}}}]");
    slice("gpu", &format!("n{node}"), &fields, devices)
}

fn random_links(rng: &mut Rng, pool: usize) -> Value {
    let zone = format!("{{key: zone, operator: In, values: [z{}]}}", rng.u8(..2));
    let fields = match rng.u8(..5) {
        0 => "allNodes: true".into(),
        1 => "nodeName: n0".into(),
        _ => format!("nodeSelector: {{nodeSelectorTerms: [{{matchExpressions: [{zone}]}}]}}"),
    };
    slice("link", &format!("p{pool}"), &fields, (0..rng.usize(1..5)).map(|_| String::new()))
}

fn random_choice(rng: &mut Rng) -> String {
    let count = if rng.u8(..10) == 0 { "allocationMode: All".into() } else { format!("count: {}", rng.u8(1..3)) };
    match rng.u8(..8) {
        0 | 1 => format!("deviceClassName: link, {count}"),
        2 | 3 => {
            format!("deviceClassName: gpu, {count}, selectors: [{{cel: {{expression: device.attributes.gpu.big}}}}]")
        }
        4 => format!("deviceClassName: gpu, {count}, capacity: {{requests: {{memory: '1'}}}}"),
        _ => format!("deviceClassName: gpu, {count}"),
    }
}

fn random_devices(rng: &mut Rng) -> String {
    let request = |index| match rng.u8(..6) {
        0 => {
            let (first, second) = (random_choice(rng), random_choice(rng));
            format!("{{name: r{index}, firstAvailable: [{{name: a, {first}}}, {{name: b, {second}}}]}},")
        }
        _ if index == 1 && rng.bool() => String::new(),
        _ => format!("{{name: r{index}, exactly: {{{}}}}},", random_choice(rng)),
    };
    let requests: String = (0..2).map(request).collect();
    let is_constrained = rng.u8(..5) == 0 && !requests.contains("All");
    let constraints = if is_constrained { "{matchAttribute: gpu/numa, requests: [r0]}" } else { "" };
    format!("requests: [{requests}], constraints: [{constraints}]")
}

fn random_pod(rng: &mut Rng) -> Value {
    let (own, shared) = (from_template(&format!("t{}", rng.u8(..2))), "{name: ours, resourceClaimName: shared}");
    let cpu = format!("cpu: '{}'", rng.u8(1..4));
    match rng.u8(..10) {
        0 => pod(shared, &cpu),
        1 => pod(&(own + shared), &cpu),
        2 => pod("", &format!("{cpu}, x.io/gpu: '{}'", rng.u8(1..3))),
        3 => pod("", &cpu),
        _ => pod(&own, &cpu),
    }
}

type Placed = Vec<(usize, usize)>;

/// The numbers of pods with which some order ends.
fn ends(snapshot: &Snapshot, sets: &[PodSet], placed: &Placed, seen: &mut HashSet<(Placed, u64)>) -> Vec<i64> {
    let (mut found, mut is_final) = (Vec::new(), true);
    for (index, set) in sets.iter().enumerate() {
        let attempt = filter::run(snapshot, set);
        let is_wanted = (placed.iter().filter(|(own, _)| *own == index).count() as i64) < set.count;
        for node in attempt.fitting().iter().filter(|_| is_wanted) {
            is_final = false;
            let (mut more, mut fork) = ([&placed[..], &[(index, node)]].concat(), snapshot.fork());
            more.sort();
            fork.assume(&attempt.incoming(), node);
            if seen.insert((more.clone(), fork.devices().usage.fingerprint)) {
                found.extend(ends(&fork, sets, &more, seen));
            }
        }
    }
    found.extend(is_final.then_some(placed.len() as i64));
    found
}

#[test]
fn every_order_of_pods_with_devices_lies_within_the_bounds() {
    let mut outcomes = HashSet::new();
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let mut objects = vec![template("t0", &random_devices(rng)), template("t1", &random_devices(rng))];
        objects.push(object("ResourceClaim", "shared", &format!("spec: {{devices: {{{}}}}}", random_devices(rng))));
        for index in 0..rng.usize(1..4) {
            objects.push(node(index, rng.usize(..2), if rng.u8(..5) == 0 { 2 } else { 0 }));
            objects.push(random_gpus(rng, index));
        }
        objects.extend((0..rng.usize(1..3)).map(|pool| random_links(rng, pool)));
        let roles = rng.i64(1..3);
        let sets: Vec<_> = (0..roles).map(|_| PodSet::of(random_pod(rng), rng.i64(1..=6 / roles))).collect();
        let cluster = cluster(objects);
        let index = Index::new(&cluster);
        let snapshot = Snapshot::new(&cluster, &index);
        let ends = ends(&snapshot, &sets, &Vec::new(), &mut HashSet::new());
        let (least, most) = (*ends.iter().min().unwrap(), *ends.iter().max().unwrap());
        let wanted: i64 = sets.iter().map(|set| set.count).sum();
        let (rough, fine) = (fit(&snapshot, &sets, false), fit(&snapshot, &sets, true));
        let rough = (rough.least, rough.most);
        assert!(rough.0 <= least && most <= rough.1, "seed {seed}: {least}..{most}, {rough:?}");
        assert!(fine.least <= least, "seed {seed}");
        assert_eq!((fine.least == wanted, fine.most), (least == wanted, most), "seed {seed}");
        let is_sure = sets.iter().all(|set| place(&snapshot, set).surely_holds >= wanted);
        assert!(!is_sure || least == wanted, "seed {seed}");
        outcomes.insert((least == wanted, most == wanted));
    }
    assert_eq!(outcomes.len(), 3, "some fit, some do not, and some depend on the order");
}

fn gpus(count: usize, more: &str) -> String {
    format!("requests: [{{name: r, exactly: {{deviceClassName: gpu, count: {count}}}}}, {more}]")
}

/// Nodes with eight GPUs each, in two NUMA domains.
fn gpu_nodes(count: usize) -> Vec<Value> {
    let devices = || (0..8).map(|index| format!("attributes: {{numa: {{int: {}}}}}", index / 4));
    let gpus = |index| slice("gpu", &format!("n{index}"), &format!("nodeName: n{index}"), devices());
    (0..count).flat_map(|index| [node(index, 0, 0), gpus(index)]).collect()
}

#[test]
fn arithmetic_alone_counts_a_gang() {
    let mut objects = gpu_nodes(200);
    objects.extend([
        slice("link", "all", "allNodes: true", (0..100).map(|_| String::new())),
        template("eight", &gpus(8, "")),
        template("one", &gpus(1, "")),
        template("near", &(gpus(3, "") + ", constraints: [{matchAttribute: gpu/numa}]")),
        template("linked", &gpus(1, "{name: l, exactly: {deviceClassName: link}}")),
    ]);
    let cluster = cluster(objects);
    let index = Index::new(&cluster);
    let bounds = |sets: &[(&str, i64)]| {
        let sets: Vec<_> = sets.iter().map(|(name, count)| PodSet::of(pod(&from_template(name), ""), *count)).collect();
        let fit = fit(&Snapshot::new(&cluster, &index), &sets, false);
        (fit.least, fit.most)
    };
    assert_eq!(bounds(&[("eight", 2_000_000_000)]), (200, 200));
    assert_eq!(bounds(&[("near", 500)]), (400, 400));
    assert_eq!(bounds(&[("linked", 150)]), (100, 100));
    assert_eq!(bounds(&[("one", 1), ("eight", 199)]), (200, 200));
    assert_eq!(bounds(&[("one", 1), ("eight", 200)]).1, 200);
}

#[test]
fn a_forgotten_pod_frees_its_devices() {
    let cluster = cluster([gpu_nodes(1), vec![template("eight", &gpus(8, ""))]].concat());
    let (index, set) = (Index::new(&cluster), PodSet::of(pod(&from_template("eight"), ""), 1));
    let mut full = crate::pack(&Snapshot::new(&cluster, &index), &set);
    assert!(place(&full, &set).nodes.is_empty());
    full.forget(full.assumed_pods());
    assert_eq!(place(&full, &set).nodes.to_vec(), ["n0"]);
}
