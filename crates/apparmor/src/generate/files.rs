//! The files that a profile protects.

use super::Error;
use crate::pattern::escape;
use crate::problem::quote;

/// Files to protect, as globs that hold for any driver version.
#[derive(Clone, Debug, Default)]
pub struct Protected {
    /// Each folder with its slash, and the names in it.
    folders: Vec<(String, Vec<String>)>,
}

const LIBRARY_FOLDERS: &[&str] = &[
    "/usr/lib/x86_64-linux-gnu/",
    "/usr/lib/aarch64-linux-gnu/",
    "/usr/lib/i386-linux-gnu/",
    "/usr/lib64/",
    "/usr/lib32/",
    "/usr/lib/",
    "/lib/x86_64-linux-gnu/",
    "/usr/local/lib/x86_64-linux-gnu/",
    "/usr/local/nvidia/lib/x86_64-linux-gnu/",
    "/usr/local/nvidia/lib64/",
];
/// The end of a library's file, and not of the links `.so` and `.so.1`, which `ldconfig` has to write.
pub(super) const VERSIONED: &str = ".so.*.*";
/// The folder of files that are protected wherever they are.
pub(super) const ANYWHERE: &str = "/**/";
/// Modules for VDPAU, GBM, Xorg and Wine. Packages create their folders, which therefore cannot be fixed in place.
const MODULES: &str = "libvdpau_nvidia.so.*.* nvidia-drm_gbm.so libglxserver_nvidia.so.*.* nvidia_drv.so nvngx.dll _nvngx.dll nvngx_dlssg.dll";
const PROGRAM_FOLDERS: &[&str] = &["/usr/bin/", "/usr/local/nvidia/bin/"];
/// AppArmor sees resolved paths, and `/lib` is a link on some images and a folder on others.
const FIRMWARE_FOLDERS: &[&str] = &["/lib/firmware/nvidia/*/", "/usr/lib/firmware/nvidia/*/"];

const LIBRARIES: &str = "libcuda libcudadebugger libnvcuvid libnvoptix libvdpau_nvidia \
    libGLX_nvidia libEGL_nvidia libGLESv2_nvidia libGLESv1_CM_nvidia";
/// Today's `libnvidia-*`. The profile covers future ones too.
const COMPONENTS: &str = "ml cfg nscq opencl gpucomp ptxjitcompiler fatbinaryloader allocator compiler pkcs11 \
    pkcs11-openssl3 nvvm tileiras encode opticalflow eglcore glcore tls glsi fbc ifr rtcore glvkspirv cbl ngx";
const PROGRAMS: &str = "nvidia-smi nvidia-debugdump nvidia-persistenced nvidia-cuda-mps-control \
    nvidia-cuda-mps-server nv-fabricmanager nvidia-imex nvidia-imex-ctl";
/// One of each shape that NVIDIA's version numbers have had.
const VERSIONS: [&str; 4] = ["550.54.15", "535.104.05", "580.126.20", "550.120"];

/// How many files a list may have.
const LISTED_FILES: usize = 2000;

impl Protected {
    /// The libraries, programs and firmware of NVIDIA's driver, on x86_64 and arm64.
    pub fn nvidia() -> Protected {
        let mut files = Protected::default();
        for folder in LIBRARY_FOLDERS {
            LIBRARIES.split(' ').for_each(|library| files.add(folder, format!("{library}{VERSIONED}")));
            files.add(folder, format!("libnvidia-*{VERSIONED}"));
        }
        MODULES.split(' ').for_each(|module| files.add(ANYWHERE, module.to_owned()));
        for folder in PROGRAM_FOLDERS {
            PROGRAMS.split(' ').for_each(|program| files.add(folder, program.to_owned()));
        }
        FIRMWARE_FOLDERS.iter().for_each(|folder| files.add(folder, "gsp*.bin".to_owned()));
        files
    }

    /// The paths at which the container toolkit mounts real driver files, in each shape of version number.
    pub fn nvidia_examples() -> Vec<String> {
        let components = COMPONENTS.split(' ').map(|component| format!("libnvidia-{component}"));
        let libraries: Vec<String> = LIBRARIES.split(' ').map(str::to_owned).chain(components).collect();
        let mut paths: Vec<String> = PROGRAMS.split(' ').map(|program| format!("/usr/bin/{program}")).collect();
        for version in VERSIONS {
            for folder in LIBRARY_FOLDERS.iter().filter(|folder| folder.starts_with("/usr/lib")) {
                paths.extend(libraries.iter().map(|library| format!("{folder}{library}.so.{version}")));
            }
            for folder in FIRMWARE_FOLDERS.iter().map(|folder| folder.replace('*', version)) {
                paths.extend(["gsp_ga10x.bin", "gsp_tu10x.bin"].map(|name| format!("{folder}{name}")));
            }
        }
        paths
    }

    /// Adds the files of one node, for any driver version. Devices and sockets, which must stay writable, are left out.
    pub fn add_listed<'a>(&mut self, paths: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        for (count, path) in paths.into_iter().enumerate() {
            if count == LISTED_FILES {
                return Err(Error(format!("the list has more than the limit of {LISTED_FILES} files")));
            }
            let parts =
                path.strip_prefix('/').and(path.rsplit_once('/')).filter(|(_, name)| (1..256).contains(&name.len()));
            let (folder, name) = parts.ok_or_else(|| Error(format!("{} is not the path of a file", quote(path))))?;
            if !stays_writable(path) {
                self.add_generalised(folder, name);
            }
        }
        Ok(())
    }

    /// Adds the files so far again below each of `roots`, into which the container's processes chroot.
    pub fn add_chroots(&mut self, roots: &[String]) -> Result<(), Error> {
        let folders = Vec::from_iter(self.folders.iter().filter(|(folder, _)| folder != ANYWHERE).cloned());
        for root in roots.iter().map(|root| root.trim_end_matches('/')) {
            if !root.starts_with('/') || root.split('/').skip(1).any(|step| matches!(step, "" | "." | "..")) {
                return Err(Error(format!("{} is not the resolved path of a folder below /", quote(root))));
            }
            for (folder, names) in &folders {
                names.iter().for_each(|name| self.add(&(literal(root) + folder), name.clone()));
            }
        }
        Ok(())
    }

    fn add_generalised(&mut self, folder: &str, name: &str) {
        let is_version = |part: &str| part.contains('.') && part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
        let parts = folder.split('/').map(|part| if is_version(part) { "*/".to_owned() } else { literal(part) + "/" });
        let folder: String = parts.collect();
        let name = match name.split_once(".so.") {
            Some((library, version)) if version.contains('.') => literal(library) + VERSIONED,
            Some((library, _)) => literal(library) + ".so.*",
            None => literal(name),
        };
        if ["/lib/", "/lib32/", "/lib64/", "/bin/", "/sbin/"].iter().any(|linked| folder.starts_with(linked)) {
            self.add(&format!("/usr{folder}"), name.clone());
        }
        self.add(&folder, name);
    }

    fn add(&mut self, folder: &str, name: String) {
        match self.folders.iter_mut().find(|(known, _)| known == folder) {
            Some((_, names)) if names.contains(&name) => {}
            Some((_, names)) => names.push(name),
            None => self.folders.push((folder.to_owned(), vec![name])),
        }
    }

    /// Whether there is nothing to protect.
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    pub(super) fn by_folder(&self) -> &[(String, Vec<String>)] {
        &self.folders
    }
}

fn literal(text: &str) -> String {
    escape(text).replace("@\\{", "\\@\\{")
}

fn stays_writable(path: &str) -> bool {
    ["/dev/", "/run/", "/var/run/", "/tmp/", "/proc/", "/sys/"].iter().any(|folder| path.starts_with(folder))
}
