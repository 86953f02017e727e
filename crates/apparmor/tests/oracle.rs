//! Comparisons with Debian's `apparmor_parser`, which only compiles here and never loads a profile.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod common;

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use podfate_apparmor::generate::{Blueprint, Protected};
use podfate_apparmor::{Access, Caller, Includes, Options, Policy};

const FOLDERS: [&str; 2] = ["/etc/apparmor.d", "/usr/share/apparmor/extra-profiles"];

fn compiles(profile: &str) -> bool {
    verdict(profile).expect("apparmor_parser does not crash")
}

/// None if it crashes, as it does on a network rule before an `if`.
fn verdict(profile: &str) -> Option<bool> {
    let mut command = Command::new("apparmor_parser");
    // Without a kernel's features, it would not compile the patterns of mount, signal and ptrace rules.
    command.args(["--kernel-features", "/usr/share/apparmor-features/features"]);
    command.args(["-QK", "-j0"]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut parser = command.spawn().expect("apparmor_parser is installed");
    // It stops reading at the first mistake.
    let _ = parser.stdin.take().unwrap().write_all(profile.as_bytes());
    parser.wait().unwrap().code().map(|code| code == 0)
}

fn read(profile: &str) -> Policy {
    Policy::read(
        "profile",
        profile,
        &Options { includes: Includes::Search(vec![FOLDERS[0].into()]), apparmor_4: false },
    )
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
#[ignore = "needs apparmor_parser 3.0"]
fn mutated_profiles_get_the_parsers_verdict() {
    let (mut random, cases) = (Rng::with_seed(setting("SEED", 1)), setting("CASES", 1000));
    let (mut valid, mut differences) = (0, Vec::new());
    for _ in 0..cases {
        let profile = common::mutated_profile(&mut random);
        let (policy, Some(expected)) = (read(&profile), verdict(&profile)) else { continue };
        valid += u64::from(expected);
        if policy.is_valid() != expected {
            differences.push(format!("{profile:?}\n    {:?}", policy.lint().first().map(|problem| &problem.message)));
        }
    }
    assert!(differences.is_empty(), "{} of {cases} differ:\n{}", differences.len(), differences.join("\n"));
    assert!((cases / 10..cases * 9 / 10).contains(&valid), "{valid} of {cases} are valid, which tests little");
}

/// Two rules that execute in different ways conflict just when they share a path, which shows what a glob matches.
#[test]
#[ignore = "needs apparmor_parser 3.0"]
fn globs_match_what_the_parsers_automaton_matches() {
    const PARTS: &[&str] = &[
        "a", "b", "/", "/", "*", "*", "**", "?", "[^a]", "[a-b]", "{a,}", "{*,b/}", "{/,a}", "@{V}", "@{W}", "\\x61",
        "\\/",
    ];
    let (mut random, mut matched) = (Rng::with_seed(setting("SEED", 1)), 0);
    for _ in 0..setting("CASES", 600) {
        let glob: String = (0..random.usize(1..5)).map(|_| PARTS[random.usize(..PARTS.len())]).collect();
        let path: String = (0..random.usize(..4)).map(|_| ["a", "b", "a/"][random.usize(..3)]).collect();
        let head = format!("@{{V}}=/a/ b/\n@{{W}}=/a/\nprofile p {{\n/[t]/{glob} ix,\n");
        let policy = read(&format!("{head}}}\n"));
        let matches = policy.profiles[0].decide(&format!("/t/{path}"), Access::Execute, Caller::Owner).allowed;
        assert_eq!(matches, !compiles(&format!("{head}/[t]/{path} px,\n}}\n")), "/t/{glob} on /t/{path}");
        matched += usize::from(matches);
    }
    assert!(matched > 30);
}

#[test]
#[ignore = "needs apparmor_parser 3.0 and apparmor-profiles"]
fn debians_profiles_are_valid() {
    let files = FOLDERS.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let mut valid = 0;
    for path in files.filter(|path| path.is_file()) {
        let text = std::fs::read_to_string(&path).unwrap();
        let policy = read(&text);
        assert!(policy.is_valid() || !compiles(&text), "{}: {:?}", path.display(), policy.lint());
        valid += usize::from(policy.is_valid());
    }
    assert!(valid > 100);
}

#[test]
#[ignore = "needs apparmor_parser"]
fn generated_profiles_compile() {
    let exceptions: [&[&str]; 5] = [
        &[],
        &["libnvidia-ml.so*"],
        &["libnvidia-{ml,cfg}.so.1", "nvidia-smi", "/usr/lib64/libcuda.so.5??.*"],
        &["*.so.1", "gsp_tu*.bin"],
        &["libnvidia-[-a ,!^\\]]-x.so"],
    ];
    for (index, exceptions) in exceptions.into_iter().enumerate() {
        let exceptions: Vec<String> = exceptions.iter().map(|glob| glob.to_string()).collect();
        let mut blueprint = Blueprint::new("gpu", &Protected::nvidia(), &exceptions).unwrap();
        blueprint.allows_mount = index % 2 == 1;
        assert!(compiles(&blueprint.text()), "{}", blueprint.text());
    }
}
