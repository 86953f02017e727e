//! What OpenAPI leaves out, read from Go's type declarations: pointers, `omitempty` and the lifetime of each API.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use podfate_data::Version;

/// The structs of one version, by names such as `core.v1.Pod`.
#[derive(Default)]
pub struct Declarations {
    /// Every struct.
    pub structs: BTreeMap<String, Declared>,
    /// The API group of each package, such as `rbac.v1`.
    pub groups: BTreeMap<String, String>,
}

/// One struct.
#[derive(Default)]
pub struct Declared {
    members: Vec<Member>,
    embedded: Vec<String>,
    /// The `+name` comments above it.
    pub markers: Vec<String>,
    /// The minor version that deprecates the API.
    pub deprecated: Option<u8>,
    /// The first minor version without the API.
    pub removed: Option<u8>,
    /// `group/version/Kind` of its successor.
    pub replacement: Option<String>,
}

/// One field of a struct.
#[derive(Clone, Default)]
pub struct Member {
    name: String,
    /// The type as Go prints it in errors, without a leading `*`.
    pub go_type: String,
    /// Whether nil differs from the zero value.
    pub pointer: bool,
    /// The options of its JSON tag.
    pub options: Vec<String>,
    /// The embedded structs through which it is reached.
    pub through: Vec<String>,
    /// A literal `+default`.
    pub default: Option<String>,
}

impl Declarations {
    /// Reads `version`'s tag of each git clone, or its head if the version has no tag yet.
    pub fn read(clones: &[PathBuf], version: Version) -> Result<Declarations> {
        let mut declarations = Declarations::default();
        for clone in clones {
            let text = sources(clone, &format!("v0.{}.0", version.0)).or_else(|_| sources(clone, "HEAD"))?;
            let lines: Vec<_> = text.lines().filter_map(|line| line.split_once('\0')).collect();
            for file in lines.chunk_by(|a, b| a.0 == b.0) {
                let mut folders = file.first().map_or("", |line| line.0).rsplit(['/', ':']).skip(1);
                if let (Some(version), Some(group)) = (folders.next(), folders.next()) {
                    declarations.add_file(&format!("{group}.{version}"), file.iter().map(|line| line.1));
                }
            }
        }
        Ok(declarations)
    }

    /// The field with this JSON name, looking through embedded structs.
    pub fn member(&self, owner: &str, name: &str) -> Option<Member> {
        let declared = self.structs.get(owner)?;
        declared.members.iter().find(|member| member.name == name).cloned().or_else(|| {
            declared.embedded.iter().find_map(|inner| {
                let mut member = self.member(inner, name)?;
                let embedded = inner.rsplit('.').next().filter(|inner| owner.rsplit('.').next() != Some(inner));
                member.through.splice(..0, embedded.map(String::from));
                Some(member)
            })
        })
    }

    fn add_file<'a>(&mut self, package: &str, mut lines: impl Iterator<Item = &'a str>) {
        let mut markers = Vec::new();
        while let Some(line) = lines.next() {
            if let Some(marker) = line.strip_prefix("// +") {
                markers.push(marker.trim().to_owned());
            } else if let Some(name) = between(line, "type ", " struct {").filter(|_| line.starts_with("type ")) {
                let declared = self.structs.entry(format!("{package}.{name}")).or_default();
                declared.markers = std::mem::take(&mut markers);
                if !line.ends_with('}') {
                    declared.add_members(package, lines.by_ref().take_while(|line| *line != "}"));
                }
            } else if let Some((name, original)) = stable_twin(line).filter(|_| !package.ends_with(".v1")) {
                let group = package.split('.').next().unwrap_or_default();
                let declared = self.structs.entry(format!("{package}.{name}")).or_default();
                declared.embedded.push(format!("{group}.v1.{original}"));
            } else if let Some(name) = between(line, "func (in *", ") APILifecycle") {
                let declared = self.structs.entry(format!("{package}.{name}")).or_default();
                declared.add_lifetime(line, lines.next().unwrap_or_default());
            } else if let Some(group) = between(line, "const GroupName = \"", "\"") {
                self.groups.insert(package.into(), group.into());
            }
        }
    }
}

impl Declared {
    fn add_members<'a>(&mut self, package: &str, lines: impl Iterator<Item = &'a str>) {
        let mut default = None;
        for line in lines.map(str::trim) {
            if let Some(comment) = line.strip_prefix("//") {
                let literal = comment.trim().strip_prefix("+default=").filter(|value| !value.contains(['(', ' ']));
                default = literal.map(String::from).or(default);
                continue;
            }
            let (Some((head, _)), Some(tag)) = (line.split_once('`'), between(line, "json:\"", "\"")) else { continue };
            let written = head.split_whitespace().next_back().unwrap_or_default();
            let mut options = tag.split(',').map(String::from);
            match options.next().filter(|name| !name.is_empty()) {
                None => self.embedded.push(declared_name(package, written.trim_start_matches('*'))),
                Some(name) => self.members.push(Member {
                    name,
                    go_type: printed_type(package, written.trim_start_matches('*')),
                    pointer: written.starts_with('*'),
                    options: options.collect(),
                    through: Vec::new(),
                    default: default.take(),
                }),
            }
        }
    }

    fn add_lifetime(&mut self, signature: &str, body: &str) {
        let minor = body.rsplit(' ').next().and_then(|minor| minor.parse().ok());
        if signature.contains("Deprecated()") {
            self.deprecated = minor;
        } else if signature.contains("Removed()") {
            self.removed = minor;
        } else if signature.contains("Replacement()") {
            let parts: Vec<_> = body.split('"').skip(1).step_by(2).filter(|part| !part.is_empty()).collect();
            self.replacement = Some(parts.join("/"));
        }
    }
}

/// Every line of the files that declare types, each as `path\0text`.
fn sources(clone: &Path, revision: &str) -> Result<String> {
    let mut git = Command::new("git");
    git.arg("-C").arg(clone).args(["grep", "--null", "-e", "", revision, "--"]);
    git.args([
        "*/v[0-9]*/*.go",
        ":!*_test.go",
        ":!*.pb.go",
        ":!*_doc_*",
        ":!*deepcopy*",
        ":!*conversion*",
        ":!*client/*",
    ]);
    let output = git.output().context("running git")?;
    ensure!(output.status.success(), "{}: {}", clone.display(), String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

/// `type Rule = v1.Rule`, by which an alpha or beta API borrows the fields of the stable one.
fn stable_twin(line: &str) -> Option<(&str, &str)> {
    let (name, original) = line.strip_prefix("type ")?.split_once(' ')?;
    Some((name, original.trim_start_matches("= ").strip_prefix("v1.")?))
}

fn declared_name(package: &str, written: &str) -> String {
    match written.split_once('.') {
        Some(("metav1", name)) => format!("meta.v1.{name}"),
        Some((_, name)) => format!("core.v1.{name}"),
        None => format!("{package}.{written}"),
    }
}

/// Go prints a type with its package's own name, which for an API is the version, whatever the import calls it.
fn printed_type(package: &str, written: &str) -> String {
    if let Some(item) = written.strip_prefix("[]") {
        return format!("[]{}", printed_type(package, item));
    }
    if let Some((key, item)) = written.strip_prefix("map[").and_then(|rest| rest.split_once(']')) {
        return format!("map[{}]{}", printed_type(package, key), printed_type(package, item));
    }
    match written.split_once('.') {
        Some((import, name)) if import.ends_with("v1") => format!("v1.{name}"),
        None if written.starts_with(char::is_uppercase) => {
            format!("{}.{written}", package.rsplit('.').next().unwrap_or_default())
        }
        None if written == "byte" => "uint8".into(),
        _ => written.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_found_through_embedded_structs() {
        let source = "type A struct {\n\tB `json:\",inline\"`\n}\ntype B struct {\n\t// +default=\"x\"\n\
                      \tMode *Mode `json:\"mode,omitempty\"`\n}\n\
                      func (in *A) APILifecycleRemoved() (major, minor int) {\n\treturn 1, 25\n}";
        let mut declarations = Declarations::default();
        declarations.add_file("demo.v2", source.lines());
        let member = declarations.member("demo.v2.A", "mode").unwrap();
        assert_eq!(
            (member.pointer, member.go_type.as_str(), member.default.as_deref()),
            (true, "v2.Mode", Some("\"x\""))
        );
        assert_eq!((member.through, member.options), (vec!["B".to_owned()], vec!["omitempty".to_owned()]));
        assert_eq!(declarations.structs["demo.v2.A"].removed, Some(25));
    }
}
