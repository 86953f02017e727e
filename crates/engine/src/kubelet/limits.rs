//! Limits that no container runs within, most often through a wrong unit.

use podfate_data::{Pointer, Quantity, Value, pod};
use podfate_finding::{Finding, Id, Remedy};

use super::launch::{Launch, Need, Start, used_volumes};
use super::node::Node;

/// No runtime starts a container in less (`defaultContainerMinMemoryCrun`, CRI-O's pkg/config/config.go).
const LEAST_MEMORY: i64 = 500 << 10;
/// runc itself runs under the limit, and a real one is killed within this.
const FATAL_FOR_RUNC: i64 = 1 << 20;
/// Docker asks for this much (`linuxMinMemory`, moby's daemon/daemon_unix.go).
const SAFE_MEMORY: i64 = 6 << 20;
/// Any file takes a block of this size.
const BLOCK: i64 = 4 << 10;
/// Linux takes no quota above 2^44 microseconds (`max_cfs_runtime`, kernel/sched/core.c), and a CPU is 100,000 of them.
const MOST_CPUS: i64 = (1 << 44) / 100_000;
const UNITS: &str = "The suffix m means thousandths of a byte, and no suffix means bytes. Write Mi or Gi.";

pub(super) fn check(launch: &mut Launch) {
    let spec = launch.spec();
    limits(launch, spec, &|| "/spec".into());
    for container in pod::containers(spec) {
        limits(launch, container.fields, &|| container.pointer());
    }
    if spec["volumes"].items().iter().any(|volume| is_below(&volume["emptyDir"]["sizeLimit"], BLOCK)) {
        for (index, volume) in used_volumes(spec) {
            let path = || Pointer::new("/spec/volumes").index(index).key("emptyDir").key("sizeLimit");
            launch.findings.extend(no_room(&volume["emptyDir"]["sizeLimit"], path));
        }
    }
}

fn limits(launch: &mut Launch, holder: &Value, place: &dyn Fn() -> Pointer) {
    let limits = &holder["resources"]["limits"];
    let (memory, path) = (&limits["memory"], |name| place().key("resources").key("limits").key(name));
    if is_below(memory, LEAST_MEMORY) {
        let words = format!("no container runs within a memory limit of {}", memory.str());
        launch.refuse(Id::LimitTooLow, &words, path("memory"), UNITS);
    } else if is_below(memory, SAFE_MEMORY) {
        // CRI-O may run crun, which needs less.
        let ask = |node: &Node| match is_below(memory, FATAL_FOR_RUNC + 1) && !node.runs_crio() {
            true => Start::Fails(Id::LimitTooLow, format!("container init was OOM-killed within {}", memory.str())),
            false => Start::Risks(Id::LimitTooLow, format!("runc may be killed within {} of memory", memory.str())),
        };
        launch.require(Need::new("the runtime needs less memory", path("memory")), ask, |_, _| {
            "Allow 6Mi or more.".into()
        });
    }
    if Quantity::of(&limits["cpu"]).is_some_and(|cpus| cpus > Quantity::whole(MOST_CPUS, cpus.format())) {
        let words = format!("the kernel refuses a CPU limit of {}: invalid argument", limits["cpu"].str());
        launch
            .refuse(Id::SandboxFails, &words, path("cpu"), "The suffix M means millions. Write m for thousandths.")
            .remedy = limits["cpu"].str().strip_suffix('M').map(|number| Remedy::Set(format!("{number}m").into()));
    }
    launch.findings.extend(no_room(&limits["ephemeral-storage"], || path("ephemeral-storage")));
}

/// The kubelet evicts a pod that exceeds a storage limit (`localStorageEviction`,
/// pkg/kubelet/eviction/eviction_manager.go).
fn no_room(limit: &Value, path: impl FnOnce() -> Pointer) -> Option<Finding> {
    is_below(limit, BLOCK).then(|| {
        let message =
            format!("a storage limit of {} has room for no file, so the pod fails once it writes", limit.str());
        Finding::warning(Id::LimitTooLow, message).at(path(), "").help(UNITS)
    })
}

/// Zero means no limit.
fn is_below(limit: &Value, bytes: i64) -> bool {
    Quantity::of(limit)
        .is_some_and(|limit| limit > Quantity::ZERO && limit <= Quantity::whole(bytes - 1, limit.format()))
}
