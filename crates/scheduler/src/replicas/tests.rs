//! The arithmetic and the pruned search, held to a search that tries every order on every node.

use std::collections::HashSet;

use fastrand::Rng;
use podfate_cluster::{Builder, Cluster, PodSet, Settings};
use podfate_data::Value;

use super::{fit, pack};
use crate::filter;
use crate::snapshot::{Index, Snapshot};

fn object(yaml: &str) -> Value {
    podfate_yaml::read(yaml).unwrap().remove(0).value
}

fn node(index: usize, zone: usize, gpus: usize) -> Value {
    object(&format!(
        "{{apiVersion: v1, kind: Node, metadata: {{name: n{index}, labels: {{host: n{index}, zone: z{zone}, region: r{}}}}},
        status: {{allocatable: {{pods: '110', cpu: '8', gpu: '{gpus}'}}}}}}",
        zone / 2
    ))
}

fn pod(name: &str, labels: &str, gpus: usize, more: &str) -> Value {
    object(&format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, namespace: a, labels: {{{labels}}}}},
        spec: {{{more} containers: [{{name: a, resources: {{requests: {{cpu: '1', gpu: '{gpus}'}}}}}}]}}}}"
    ))
}

fn cluster(objects: impl IntoIterator<Item = Value>) -> Cluster {
    let mut builder = Builder::new(Settings::default(), &[]);
    objects.into_iter().for_each(|object| builder.add(object));
    builder.build()
}

fn spread(key: &str, label: &str, skew: usize) -> String {
    format!(
        "{{topologyKey: {key}, labelSelector: {{matchLabels: {{{label}}}}}, maxSkew: {skew}, whenUnsatisfiable: DoNotSchedule}},"
    )
}

fn random_set(rng: &mut Rng, role: usize, most: i64) -> PodSet {
    let (mut spreads, mut affinity) = (String::new(), String::new());
    let label = |rng: &mut Rng| if rng.bool() { "app: a".into() } else { format!("role: r{role}") };
    for key in ["host", "zone", "region"].into_iter() {
        if rng.u8(..4) == 0 {
            spreads += &spread(key, &label(rng), rng.usize(1..3));
        }
    }
    for kind in ["podAffinity", "podAntiAffinity"] {
        if rng.u8(..4) == 0 {
            let (key, label) = (["host", "zone", "region"][rng.usize(..3)], label(rng));
            affinity += &format!(
                "{kind}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {key}, labelSelector: {{matchLabels: {{{label}}}}}}}]}},"
            );
        }
    }
    let more = format!("topologySpreadConstraints: [{spreads}], affinity: {{{affinity}}},");
    PodSet::of(pod("new", &format!("app: a, role: r{role}"), rng.usize(..4), &more), rng.i64(1..=most))
}

/// The numbers of pods with which some order ends.
fn ends(
    snapshot: &Snapshot,
    sets: &[PodSet],
    placed: Vec<(usize, usize)>,
    seen: &mut HashSet<Vec<(usize, usize)>>,
) -> Vec<i64> {
    let (mut found, mut is_final) = (Vec::new(), true);
    for (index, set) in sets.iter().enumerate() {
        let attempt = filter::run(snapshot, set);
        let is_wanted = (placed.iter().filter(|(own, _)| *own == index).count() as i64) < set.count;
        for node in attempt.fitting().iter().filter(|_| is_wanted) {
            is_final = false;
            let mut more = [&placed[..], &[(index, node)]].concat();
            more.sort();
            if seen.insert(more.clone()) {
                let mut fork = snapshot.fork();
                fork.assume(&attempt.incoming(), node);
                found.extend(ends(&fork, sets, more, seen));
            }
        }
    }
    found.extend(is_final.then_some(placed.len() as i64));
    found
}

/// Sets of several sizes under the same terms, some of them tied to a zone as by a bound claim.
fn random_kin(rng: &mut Rng) -> Vec<PodSet> {
    let keys = [&["zone"][..], &["host"], &["zone", "host"], &["region", "zone"], &["region", "zone", "host"], &[]];
    let keys = keys[rng.usize(..keys.len())];
    let spreads: String = keys.iter().map(|key| spread(key, "app: a", 1 + rng.usize(..4) / 3)).collect();
    let term = format!(
        "{{topologyKey: zone, labelSelector: {{matchLabels: {{{}}}}}}}",
        ["app: a", "role: r0"][rng.usize(..2)]
    );
    let (roles, follows, is_pinned) = (rng.usize(1..4), keys.is_empty() || rng.u8(..6) == 0, rng.bool());
    let set = |role| {
        let mut more = format!("topologySpreadConstraints: [{}],", if rng.u8(..8) == 0 { "" } else { &spreads });
        if follows && (role > 0 || rng.bool()) {
            more +=
                &format!("affinity: {{podAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{term}]}}}},");
        }
        if is_pinned && rng.u8(..4) > 0 {
            more += &format!("volumes: [{{name: d, persistentVolumeClaim: {{claimName: z{role}}}}}],");
        }
        PodSet::of(
            pod("new", &format!("app: a, role: r{role}"), rng.usize(..3), &more),
            rng.i64(1..=[8, 3, 2][roles - 1]),
        )
    };
    (0..roles).map(set).collect()
}

/// The claim `z0`, say, with its volume in that zone.
fn zonal_claim(zone: usize) -> [Value; 2] {
    let claim = format!(
        "{{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: z{zone}, namespace: a, annotations:
        {{pv.kubernetes.io/bind-completed: 'yes'}}}}, spec: {{accessModes: [ReadWriteMany], volumeName: z{zone}}}}}"
    );
    let volume = format!(
        "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: z{zone}}}, spec: {{accessModes: [ReadWriteMany], nodeAffinity:
        {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: zone, operator: In, values: [z{zone}]}}]}}]}}}}}}}}"
    );
    [object(&claim), object(&volume)]
}

/// Each node is in one of three zones, and some have pods that the terms count.
fn random_cluster(rng: &mut Rng) -> Cluster {
    let (count, zones) = (rng.usize(1..5), rng.usize(..4));
    let zone = |rng: &mut Rng, index| if zones < 2 { rng.usize(..3) } else { index % zones };
    let mut objects: Vec<_> = (0..count).map(|index| node(index, zone(rng, index), rng.usize(2..9))).collect();
    for index in 0..rng.usize(..4) {
        objects.push(pod(&format!("old{index}"), "app: a", 1, &format!("nodeName: n{},", rng.usize(..count))));
    }
    cluster(objects.into_iter().chain((0..3).flat_map(zonal_claim)))
}

#[test]
fn the_filters_allow_each_pod_of_an_invented_placement() {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let cluster = random_cluster(&mut rng);
        let set = if rng.bool() { random_set(&mut rng, 0, 8) } else { random_kin(&mut rng).remove(0) };
        let index = Index::new(&cluster);
        let mut replay = Snapshot::new(&cluster, &index);
        let packed = pack(&replay, &set);
        let mut nodes: Vec<_> = packed.assumed_pods().map(|id| packed.pod(id).node).collect();
        let is_whole = nodes.len() as i64 == set.count;
        while !nodes.is_empty() {
            let attempt = filter::run(&replay, &set);
            let (fitting, incoming) = (attempt.fitting(), attempt.incoming());
            let next = nodes.iter().position(|node| fitting.contains(*node));
            replay.assume(&incoming, nodes.remove(next.unwrap_or_else(|| panic!("seed {seed}"))));
        }
        assert!(is_whole || filter::run(&replay, &set).fitting().is_empty(), "seed {seed}");
    }
}

#[test]
fn every_order_lies_within_the_bounds_and_the_verdict_is_never_needlessly_open() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let (cluster, roles) = (random_cluster(&mut rng), rng.usize(1..3));
        let sets: Vec<_> = match rng.bool() {
            true => (0..roles).map(|role| random_set(&mut rng, role, if roles == 1 { 6 } else { 3 })).collect(),
            false => random_kin(&mut rng),
        };
        let index = Index::new(&cluster);
        let snapshot = Snapshot::new(&cluster, &index);
        let ends = ends(&snapshot, &sets, Vec::new(), &mut HashSet::new());
        let (least, most) = (*ends.iter().min().unwrap(), *ends.iter().max().unwrap());
        let wanted: i64 = sets.iter().map(|set| set.count).sum();
        let (rough, fine) = (fit(&snapshot, &sets, false), fit(&snapshot, &sets, true));
        assert!(
            rough.least <= least && most <= rough.most,
            "seed {seed}: {least}..{most}, {}..{}",
            rough.least,
            rough.most
        );
        assert!(fine.least <= least, "seed {seed}");
        assert_eq!((fine.least == wanted, fine.most), (least == wanted, most), "seed {seed}");
    }
}

fn bounds(nodes: usize, sets: &[PodSet]) -> (i64, i64) {
    let cluster = cluster((0..nodes).map(|index| node(index, index % 3, 8)));
    let index = Index::new(&cluster);
    let fit = fit(&Snapshot::new(&cluster, &index), sets, true);
    (fit.least, fit.most)
}

#[test]
fn plenty_of_room_is_proved_at_any_size() {
    let both = format!("topologySpreadConstraints: [{}{}],", spread("zone", "app: a", 1), spread("host", "app: a", 1));
    assert_eq!(bounds(300, &[PodSet::of(pod("a", "app: a", 1, &both), 250)]), (250, 250));
    assert_eq!(bounds(9, &[PodSet::of(pod("a", "app: a", 1, &both), 40)]), (40, 40));
    let (launcher, worker) = (pod("l", "app: a", 0, ""), pod("w", "app: a", 8, ""));
    assert_eq!(bounds(300, &[PodSet::of(launcher, 1), PodSet::of(worker, 300)]), (301, 301));
}

#[test]
fn two_billion_replicas_are_counted_and_not_placed() {
    assert_eq!(bounds(3, &[PodSet::of(pod("a", "app: a", 4, ""), 2_000_000_000)]), (6, 6));
}

#[test]
fn a_fork_leaves_its_origin_alone_and_added_nodes_keep_the_others_ids() {
    let cluster = cluster([node(1, 0, 8), pod("old", "app: a", 8, "nodeName: n1,")]);
    let index = Index::new(&cluster);
    let (origin, set) = (Snapshot::new(&cluster, &index), PodSet::of(pod("a", "app: a", 8, ""), 1));
    let fitting = |snapshot: &Snapshot| crate::place(snapshot, &set).nodes.to_vec();
    let mut fork = origin.fork();
    assert_eq!(Vec::from_iter(fork.add_nodes(&[node(0, 0, 8)]).iter()), [1]);
    assert_eq!(fitting(&fork), ["n0"]);
    fork.forget([0]);
    assert_eq!((fitting(&fork), fitting(&origin)), (vec!["n1".into(), "n0".into()], Vec::new()));
}
