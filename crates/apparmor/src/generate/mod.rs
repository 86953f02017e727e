//! Profiles that allow what a container normally may do, and deny writing to chosen files.

mod files;
pub mod kernel;
mod subtract;

use std::collections::BTreeSet;

pub use files::Protected;
use files::{ANYWHERE, VERSIONED};

use crate::limits::{self, Budget};
use crate::pattern::{ByteSet, Pattern, Piece};
use crate::problem::quote;

/// Why no profile can be written.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// A profile that protects files.
#[derive(Clone, Debug)]
pub struct Blueprint {
    /// The name under which it is loaded.
    pub name: String,
    /// Whether the container may mount and use [`RENAMING_CAPABILITIES`], and so reach a file under another name.
    pub allows_mount: bool,
    denials: Vec<Denial>,
}

/// Each of `names` in each of `folders`, all as globs.
#[derive(Clone, Debug)]
struct Denial {
    folders: Vec<String>,
    names: Vec<String>,
}

/// How many patterns the alternations of one glob may stand for.
const ALTERNATIVES: usize = 256;

/// With these, a process opens a file under a name that no rule knows: through a detached mount (`open_tree`), which
/// `deny mount` does not stop, or by its handle. Without seccomp, any process gets the first in a user namespace.
pub const RENAMING_CAPABILITIES: [&str; 2] = ["sys_admin", "dac_read_search"];

impl Blueprint {
    /// The profile `name` that protects `files`, less exactly those that match one of `exceptions`.
    ///
    /// An exception is a glob for a file's name in any folder or, if it starts with a slash, for its path.
    pub fn new(name: &str, files: &Protected, exceptions: &[String]) -> Result<Blueprint, Error> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !name.chars().all(is_plain) || name.len() > 253 {
            return Err(Error(format!(
                "{} is no name for a profile: use up to 253 of a-z, 0-9, -, _ and .",
                quote(name)
            )));
        }
        let mut steps = Budget(limits::COMPARISON_STEPS);
        let mut exceptions = exceptions.iter().map(|glob| Exception::new(glob)).collect::<Result<Vec<_>, _>>()?;
        let mut denials: Vec<Denial> = Vec::new();
        for (folder, names) in files.by_folder() {
            let names = names.iter().map(|name| remainder(folder, name, &mut exceptions, &mut steps));
            let names: Vec<String> = names.filter_map(Result::transpose).collect::<Result<_, _>>()?;
            match denials.iter_mut().find(|denial| denial.names == names) {
                Some(denial) => denial.folders.push(folder.clone()),
                None if names.is_empty() => {}
                None => denials.push(Denial { folders: vec![folder.clone()], names }),
            }
        }
        match exceptions.iter().find(|exception| !exception.is_used) {
            Some(idle) => Err(Error(format!("the exception {} matches no protected file", quote(idle.glob)))),
            None => Ok(Blueprint { name: name.to_owned(), allows_mount: false, denials }),
        }
    }

    /// The profile's text. It includes no file, so it compiles on any node.
    pub fn text(&self) -> String {
        let mount = if self.allows_mount {
            "mount,\n  umount,\n  pivot_root,".to_owned()
        } else {
            format!(
                "audit deny mount,\n  audit deny umount,\n  audit deny capability {},",
                RENAMING_CAPABILITIES.join(" ")
            )
        };
        let mut text = format!(
            "profile {} flags=(attach_disconnected,mediate_deleted) {{
  file,
  network,
  capability,
  {mount}
  signal (receive),
  signal (send) peer=@{{profile_name}}{{,//&*}},
  ptrace (tracedby, readby),
  ptrace (trace, read) peer=@{{profile_name}}{{,//&*}},

  # What the runtime's default profile denies.
{}",
            self.name,
            kernel::READ_ONLY
        );
        text.extend(kernel::HIDDEN.iter().map(|path| format!("  audit deny {path} rwklx,\n")));
        text.push_str("\n  # The protected files.\n");
        for Denial { folders, names } in &self.denials {
            let folders = any_folder(&Vec::from_iter(folders.iter().map(|folder| self.reach(folder).to_owned())));
            let folders = match folders.strip_prefix('/') {
                Some(rest) if self.covers_chroots(&folders) => format!("/{{,**/}}{rest}"),
                _ => folders,
            };
            text.extend(names.iter().map(|name| format!("  audit deny {folders}{name} wl,\n")));
        }
        text.push_str("\n  # Their folders, since renaming one would take its files out of these rules.\n");
        text.extend(self.fixed_folders().iter().map(|folder| format!("  audit deny {folder} w,\n")));
        text + "}\n"
    }

    /// A container that mounts may run containers of its own, which need mount points with the driver's names.
    fn reach<'a>(&self, folder: &'a str) -> &'a str {
        if folder == ANYWHERE && self.allows_mount { "/usr/**/" } else { folder }
    }

    /// The kernel gives a file in a chroot its whole path, such as `/jail/usr/bin/nvidia-smi`.
    fn covers_chroots(&self, folder: &str) -> bool {
        !self.allows_mount && folder != ANYWHERE
    }

    /// Each folder on the way to a protected file.
    fn fixed_folders(&self) -> BTreeSet<&str> {
        let folders = self.denials.iter().flat_map(|denial| &denial.folders).filter(|folder| *folder != ANYWHERE);
        folders.flat_map(|folder| folder.match_indices('/').skip(1).map(move |(end, _)| &folder[..=end])).collect()
    }

    /// A glob for each protected name in each folder, and the folders. Only an exception brings braces or brackets
    /// into one.
    pub fn protected_paths(&self) -> Vec<String> {
        let in_folder = |denial: &Denial, folder: &str| -> Vec<String> {
            let roots = [""].into_iter().chain(self.covers_chroots(folder).then_some("/**"));
            let folder = self.reach(folder);
            roots.flat_map(|root| denial.names.iter().map(move |name| format!("{root}{folder}{name}"))).collect()
        };
        let files = self.denials.iter().flat_map(|denial| denial.folders.iter().flat_map(|at| in_folder(denial, at)));
        files.chain(self.fixed_folders().into_iter().map(str::to_owned)).collect()
    }
}

/// One glob for all of `folders`, with the parts that they share at either end outside the braces.
fn any_folder(folders: &[String]) -> String {
    let parts: Vec<Vec<&str>> = folders.iter().map(|folder| folder.split_inclusive('/').collect()).collect();
    let [first, others @ ..] = parts.as_slice() else { return String::new() };
    let is_shared = |at: &usize| others.iter().all(|other| other.get(*at) == first.get(*at));
    let head = (0..first.len()).take_while(is_shared).count();
    let is_ending = |count: &usize| parts.iter().all(|one| one[head..].ends_with(&first[first.len() - count..]));
    let tail = (1..=first.len() - head).take_while(is_ending).count();
    let middles = parts.iter().map(|one| one[head..one.len() - tail].concat()).collect();
    [first[..head].concat(), subtract::alternation(middles), first[first.len() - tail..].concat()].concat()
}

struct Exception<'a> {
    glob: &'a str,
    /// For each of its alternatives, the folder if it has one, and the name.
    alternatives: Vec<(Option<Pattern>, Vec<Piece>)>,
    is_used: bool,
}

impl<'a> Exception<'a> {
    fn new(glob: &'a str) -> Result<Exception<'a>, Error> {
        let refuse = |why: &str| Error(format!("the exception {} {why}", quote(glob)));
        if glob.len() > 255 {
            return Err(refuse("is longer than the limit of 255 bytes"));
        }
        let slash = Piece::One(ByteSet::of(*b"/"));
        let mut alternatives = Vec::new();
        for mut folder in pieces(glob).map_err(|why| refuse(&why))? {
            let name = folder.split_off(folder.iter().rposition(|piece| *piece == slash).map_or(0, |last| last + 1));
            let stars = name.iter().filter(|piece| matches!(piece, Piece::Many(_))).count();
            if stars > 1 || !folder.is_empty() && name.contains(&Piece::Many(ByteSet::PATH)) {
                return Err(refuse("cannot be written exactly: the file's name may have one `*`, and no `**`"));
            }
            if folder.first().is_some_and(|first| *first != slash) {
                return Err(refuse("is neither a file's name nor a path that starts with `/`"));
            }
            alternatives.push(((!folder.is_empty()).then(|| Pattern::from_pieces(&folder)), name));
        }
        Ok(Exception { glob, alternatives, is_used: false })
    }
}

fn pieces(glob: &str) -> Result<Vec<Vec<Piece>>, String> {
    let pattern =
        Pattern::new(glob).map_err(|error| format!("is no glob: {}", error.message.replace("this ", "a ")))?;
    pattern.alternatives(ALTERNATIVES).ok_or(format!("has more than the limit of {ALTERNATIVES} alternatives"))
}

/// The glob for what `exceptions` leave of `name` in `folder`, if they leave anything.
fn remainder(
    folder: &str,
    name: &str,
    exceptions: &mut [Exception],
    steps: &mut Budget,
) -> Result<Option<String>, Error> {
    let too_hard = |_| Error(format!("the exceptions take more than the limit of {} steps", limits::COMPARISON_STEPS));
    let compile = |glob: &str| Pattern::new(glob).map_err(|error| Error(error.message));
    let (folder_pattern, name_pattern, mut spared) = (compile(folder)?, compile(name)?, Vec::new());
    // An exception for one of a library's links is no mistake, though links are writable anyway.
    let with_links = name.replace(VERSIONED, ".so*");
    let with_links = compile(&with_links)?;
    for exception in exceptions {
        for (place, pieces) in &exception.alternatives {
            let excepted = Pattern::from_pieces(pieces);
            let is_whole_folder =
                place.is_some() && matches!(pieces[..], [Piece::One(_), Piece::Many(_)] | [Piece::Many(_)]);
            if with_links.overlap(&excepted, steps).map_err(too_hard)?.is_none()
                || folder == ANYWHERE && is_whole_folder
            {
                continue;
            }
            if let Some(place) = place
                && !folder_pattern.is_covered_by(&[place], steps).map_err(too_hard)?
            {
                if folder_pattern.overlap(place, steps).map_err(too_hard)?.is_none() {
                    continue;
                }
                let glob = quote(exception.glob);
                return Err(Error(format!("the exception {glob} covers only some of {folder}; name the file alone")));
            }
            exception.is_used = true;
            spared.extend(name_pattern.overlap(&excepted, steps).map_err(too_hard)?.map(|_| pieces.clone()));
        }
    }
    if spared.is_empty() {
        return Ok(Some(name.to_owned()));
    }
    subtract::difference(pieces(name).map_err(Error)?, spared, steps).map_err(too_hard)
}
