//! Errors at their places, warnings, includes and limits.
#![allow(clippy::unwrap_used)]

mod common;

use podfate_apparmor::{Access, Caller, Includes, Kind, Options, Policy};

fn profile(rules: &str) -> Policy {
    Policy::read("p", &format!("profile p {{\n{rules}\n}}\n"), &Options::default())
}

/// Each problem's kind, its line among the rules, and the text that it points at.
fn problems(rules: &str) -> Vec<(Kind, usize, String)> {
    let policy = profile(rules);
    let found = policy.lint().into_iter();
    found.map(|problem| (problem.kind, policy.line_of(problem.span) - 1, policy.text_of(problem.span).into())).collect()
}

#[test]
fn every_kind_of_rule_is_valid() {
    for rule in common::rules() {
        let text = format!("@{{DATA}}=/data\n@{{DIRS}}=/a /b\n$on=true\nprofile p {{\n{rule}\n}}\n");
        assert_eq!(Policy::read("p", &text, &Options::default()).lint(), [], "{rule}");
    }
}

#[test]
fn an_error_points_at_the_mistake() {
    let cases = [
        ("/a rw\n/b r,", 1, "w"),
        ("capability chown\n/b r,", 1, "n"),
        ("network inet\nnetwork unix,", 1, "t"),
        ("umount\n/b r,", 1, "t"),
        ("signal (send) peer=a\n\n/b r,", 1, "a"),
        ("/a r,\ndeny /usr/lib/*.so", 2, "/usr/lib/*.so"),
        ("/a/{b,c/d r,", 1, "{"),
        ("\"/a b/c]\" r,", 1, "]"),
        ("/a/{b} r,", 1, "{"),
        ("/a wa,", 1, "wa"),
        ("/a rx,", 1, "rx"),
        ("deny /a ix,", 1, "ix"),
        ("/a/@{NONE}/b r,", 1, "@{NONE}"),
        ("capability CAP_CHOWN,", 1, "CAP_CHOWN"),
        ("signal set=(term sigkill),", 1, "sigkill"),
        ("mount options=(ro size) /a,", 1, "size"),
        ("unix (bind) peer=(label=a),", 1, "bind"),
        ("set rlimit nice <= 20,", 1, "20"),
        ("/bin/* ix,\n/bin/g* px,", 2, "/bin/g* px,"),
        ("^a { }\n^a { }", 2, "a"),
    ];
    for (rules, line, text) in cases {
        assert_eq!(problems(rules), [(Kind::Invalid, line, text.to_owned())], "{rules}");
    }
}

#[test]
fn rules_of_apparmor_4_need_saying_so() {
    let rules = [
        "userns,",
        "mqueue (read) type=posix /q,",
        "io_uring sqpoll,",
        "all,",
        "priority=1 /a r,",
        "network bind inet port=80,",
    ];
    for rule in rules {
        assert!(profile(rule).lint()[0].message.contains("needs AppArmor 4"), "{rule}");
        let text = format!("abi <abi/4.0>,\nprofile p {{\n{rule}\n}}\n");
        assert_eq!(Policy::read("p", &text, &Options::default()).lint(), [], "{rule}");
    }
}

#[test]
fn a_negated_class_shows_what_slips_through() {
    let found = profile("deny /usr/lib64/libnvidia-[^m]* w,").lint();
    assert_eq!(found.len(), 1);
    assert!(found[0].message.ends_with("`/usr/lib64/libnvidia-mx` or `/usr/lib64/libnvidia-ml.so.550.54.15`"));
    for meant in ["deny /a/{[^m]*,m,m[^l]*} w,", "deny /a/[^m]* w,\ndeny /a/m* w,", "/home/[^.]* r,", "deny /a[^/] w,"]
    {
        assert_eq!(problems(meant), [], "{meant}");
    }
}

#[test]
fn an_allow_is_dead_only_if_denied_on_every_path() {
    for dead in ["/a/b rw,\ndeny /a/** w,", "/{a,b}/* w,\ndeny /a/* w,\ndeny /b/** w,", "owner /a a,\ndeny /a w,"] {
        assert_eq!(problems(dead), [(Kind::DeadAllow, 1, dead.lines().next().unwrap().to_owned())]);
    }
    for alive in ["/a/** w,\ndeny /a/* w,", "/a r,\ndeny /a w,", "/a w,\ndeny owner /a w,", "/{a,b} w,\ndeny /a w,"] {
        assert_eq!(problems(alive), [], "{alive}");
    }
}

#[test]
fn the_deciding_rule_is_named() {
    let policy = profile("/data/** rw,\ndeny /data/keys/* w,\nowner /home/*/ r,\n/bin/* ix,\n/bin/git px,");
    let ask = |path, access, caller| {
        let answer = policy.profiles[0].decide(path, access, caller);
        (answer.allowed, answer.rule.map(|rule| policy.line_of(rule) - 1))
    };
    assert_eq!(ask("/data/keys/a", Access::Append, Caller::Owner), (false, Some(2)));
    assert_eq!(ask("/data/keys/a/b", Access::Append, Caller::Owner), (true, Some(1)));
    assert_eq!(ask("/data/", Access::Read, Caller::Owner), (false, None));
    assert_eq!(ask("/home/a/", Access::Read, Caller::Owner), (true, Some(3)));
    assert_eq!(ask("/home/a/", Access::Read, Caller::Other), (false, None));
    assert_eq!(ask("/bin/git", Access::Execute, Caller::Other), (true, Some(5)));
    assert_eq!(ask("/bin/git", Access::Map, Caller::Other), (true, Some(4)));
}

fn with_files(files: &[(&str, &str)], text: &str) -> Policy {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("more.d")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Policy::read("p", text, &Options { includes: Includes::Search(vec![folder.path().into()]), apparmor_4: false })
}

#[test]
fn includes_are_followed_once_for_each_profile() {
    let files = [
        ("vars", "@{D}=/d\n"),
        ("a", "include <more.d>\n"),
        ("more.d/b", "include <a>\n@{D} r,\n"),
        ("more.d/b~", "?"),
    ];
    let policy = with_files(&files, "#include <vars>\nprofile p {\ninclude <a>\n^hat {\ninclude <a>\n}\n}\n");
    assert_eq!(policy.lint(), []);
    assert_eq!(policy.profiles[1].name, "p//hat");
    for profile in &policy.profiles {
        let rule = profile.decide("/d", Access::Read, Caller::Other).rule.unwrap();
        assert!(policy.files[rule.file].name.ends_with("more.d/b") && policy.line_of(rule) == 2);
    }
    assert!(with_files(&[], "profile p {\ninclude if exists <a>\n}\n").is_valid());
    assert!(with_files(&[], "profile p {\ninclude <a>\n}\n").lint()[0].message.contains("there is no file `a`"));
}

#[test]
fn hostile_input_is_refused_at_a_stated_limit() {
    let doubling: String = (0..30).map(|n| format!("@{{v{}}}=@{{v{n}}}@{{v{n}}}\n", n + 1)).collect();
    let tangle = |mode| format!("/{}{mode}q {mode},\n", "**a".repeat(3000));
    let policies = [
        profile(&format!("/{}a{} r,", "{a,".repeat(10_000), "}".repeat(10_000))),
        profile(&"{ ".repeat(10_000)),
        profile(&format!("/{} r,", "a".repeat(1 << 20))),
        profile(&(tangle("ix") + &tangle("px"))),
        with_files(&[], &format!("@{{v0}}=a b\n{doubling}profile p {{ /@{{v30}} r, }}\n")),
        with_files(&[("a", "^h {\ninclude <a>\n}\n")], "profile p {\ninclude <a>\n}\n"),
    ];
    for policy in policies {
        let first = policy.lint().remove(0);
        assert!(first.is_error() && first.message.contains("past the limit of"), "{first:?}");
    }
    let stars = profile(&format!("/{}b r,", "**a".repeat(40)));
    assert!(!stars.profiles[0].decide(&format!("/{}", "a".repeat(4000)), Access::Read, Caller::Owner).allowed);
}

#[test]
fn no_mistake_makes_a_problem_point_outside_the_text() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let mut text = common::mutated_profile(&mut random);
        if random.bool() {
            text.insert(random.usize(..text.len()), random.choice(['é', '\u{feff}', '\0', '\r', '"']).unwrap());
        }
        text.truncate(text.floor_char_boundary(random.usize(..text.len() * 4)));
        let policy = Policy::read("p", &text, &Options::default());
        let problems = policy.lint();
        assert!(problems.iter().all(|problem| text.get(problem.span.start..problem.span.end).is_some()), "{text:?}");
        assert_eq!(policy.is_valid(), !problems.iter().any(|problem| problem.is_error()));
    }
}
