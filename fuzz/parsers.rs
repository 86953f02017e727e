//! Feeds libFuzzer's input to the parser that `$PARSER` names. None may panic, and what one prints it must read again.
#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use podfate_apparmor::{Access, Caller, Options, Policy};
use podfate_cel::{Env, Type, Usage, Val};
use podfate_cluster::{Builder, Settings, User};
use podfate_data::{Pointer, Quantity, Selector, Value, Version, diff, map};
use podfate_engine::fate::Question;
use podfate_engine::judge;

type Parser = fn(&str);

const PARSERS: [(&str, Parser); 11] = [
    ("apparmor", apparmor),
    ("cel", cel),
    ("jmespath", jmespath),
    ("kyverno", kyverno),
    ("manifests", manifests),
    ("pasted", |text| drop(podfate_explain::explain(text))),
    ("quantity", quantity),
    ("regex", |text| drop(podfate_re2::translate(text))),
    ("rego", rego),
    ("selector", selector),
    ("yaml", yaml),
];

static CHOSEN: LazyLock<Parser> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    let chosen = PARSERS.iter().find(|(name, _)| *name == wanted);
    chosen.unwrap_or_else(|| panic!("set PARSER to one of {:?}", PARSERS.map(|(name, _)| name))).1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = podfate_yaml::decode(bytes.to_vec()) {
        CHOSEN(&text);
    }
});

fn quantity(text: &str) {
    let Ok(quantity) = text.parse::<Quantity>() else { return };
    Quantity::stored_text(text).unwrap();
    (quantity + quantity - quantity.times(-3)).rounded_to_millis().millis();
    // Larger ones saturate.
    if quantity.nanos().unsigned_abs() < 10_u128.pow(36) {
        assert_eq!(quantity.to_string().parse(), Ok(quantity));
    }
}

fn selector(text: &str) {
    let Ok(selector) = text.parse::<Selector>() else { return };
    let labels = map! { "a" => "1", "b" => "" };
    assert_eq!(selector.to_string().parse::<Selector>().unwrap().matches(&labels), selector.matches(&labels));
}

fn yaml(text: &str) {
    let Ok(documents) = podfate_yaml::read(text) else { return };
    for (index, document) in documents.iter().enumerate().take(3) {
        let value = &document.value;
        assert_eq!(&podfate_yaml::read(&podfate_yaml::write(value)).unwrap()[0].value, value);
        let Some((key, _)) = value.entries().first() else { continue };
        let spot = podfate_yaml::Outline::new(text, document.range.clone()).locate(&Pointer::default().key(key));
        assert!(text.get(spot.range).is_some());
        let mut wanted = value.clone();
        wanted.entry(key).set("added", "yes");
        if let Ok(edited) = podfate_yaml::edit::apply(text, &[(index, diff(value, &wanted))]) {
            assert_eq!(podfate_yaml::read(&edited).unwrap()[index].value, wanted);
        }
    }
}

fn apparmor(text: &str) {
    let policy = Policy::read("fuzzed", text, &Options::default());
    policy.lint();
    policy.profiles.iter().for_each(|profile| _ = profile.decide("/usr/bin/a", Access::Write, Caller::Owner));
}

fn cel(text: &str) {
    let env = Env::new(Version::NEWEST, Usage::Stored).input("object", Type::Dyn);
    let object = map! { "a" => Value::from_iter([1, 2]), "b" => "c" };
    if let Ok(program) = env.compile(text, &[]) {
        _ = env.run(&[Val::from(&object)]).eval(&program);
    }
}

fn jmespath(text: &str) {
    let object = map! { "a" => Value::from_iter([1, 2]), "b" => map! { "c" => "1Gi" } };
    _ = podfate_jmespath::Expression::parse(text).and_then(|expression| expression.search(&object));
}

/// The first document is both a pattern and a policy, and the second is held against it.
fn kyverno(text: &str) {
    let documents = podfate_yaml::read(text).unwrap_or_default();
    let [first, second, ..] = &documents[..] else { return };
    podfate_kyverno::Pattern::new(&first.value).matches(&second.value);
    if let Ok(policy) = podfate_kyverno::Policy::compile(&first.value) {
        let stand_ins = podfate_kyverno::StandIns::default();
        policy.mutate(&stand_ins.request(&second.value), &[]);
        policy.validate(&stand_ins.request(&second.value), &[]);
    }
}

fn rego(text: &str) {
    let Ok(policy) = podfate_rego::Policy::compile(&[text], podfate_rego::Version::V0, "r") else { return };
    let policy = policy.with_time_limit(Duration::from_millis(200));
    let input =
        map! { "a" => vec![map! { "b" => 1, "c" => false }], "d" => map! { "e" => "f", "g" => map! { "h" => 2 } } };
    if let (Ok(compiled), Some(Ok(interpreted))) =
        (policy.evaluate(&input), policy.uncompiled().map(|policy| policy.evaluate(&input)))
    {
        assert_eq!(compiled, interpreted);
    }
}

/// Each object is both a part of the cluster and a subject.
fn manifests(text: &str) {
    let objects: Vec<_> = podfate_yaml::read(text).unwrap_or_default().into_iter().map(|one| one.value).collect();
    let mut builder = Builder::new(Settings::default(), podfate_engine::kinds());
    objects.iter().for_each(|object| builder.define(object));
    for object in &objects {
        builder.stored_form(object.clone()).into_iter().for_each(|stored| builder.add(stored));
    }
    let (cluster, user) = (podfate_engine::Engine::new(builder.build(), Default::default()).unwrap(), User::admin());
    for object in &objects {
        judge(&cluster, Question { object, old: None, user: &user });
    }
}
