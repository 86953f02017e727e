//! Edits in place: exact texts, and a property test over many layouts.
#![allow(clippy::unwrap_used, clippy::panic)]

use fastrand::Rng;
use podfate_data::{Edit, EditOp, Value, diff, map};
use podfate_yaml::edit::{apply, rewrite};
use podfate_yaml::{decode, encode_like, read};

/// Makes edits such as `add /a/0 {"b":1}` to the last document.
fn edited(text: &str, edits: &[&str]) -> String {
    try_edits(text, edits).unwrap()
}

fn try_edits(text: &str, edits: &[&str]) -> Result<String, podfate_yaml::Error> {
    let parse = |edit: &&str| {
        let words: Vec<&str> = edit.splitn(3, ' ').collect();
        let op = [EditOp::Add, EditOp::Remove, EditOp::Replace].into_iter().find(|op| op.name() == words[0]).unwrap();
        let new = Value::from_json(words.get(2).unwrap_or(&"null")).unwrap();
        Edit { op, path: words[1].into(), old: Value::Null, new }
    };
    let last = read(text.trim_start_matches('\u{feff}')).unwrap().len() - 1;
    apply(text, &[(last, edits.iter().map(parse).collect())])
}

#[test]
fn block_style_keeps_comments_quotes_and_indentation() {
    let text = "# top\na:\n    b: 'x'  # why\n    c: {}  # none\n    list:\n      - name: one\n        gone: 1\n\n# end\nz: 1\n";
    let edits = [
        r#"replace /a/b "y""#,
        r#"add /a/c/d {"e":["on"]}"#,
        "remove /a/list/0/gone",
        r#"add /a/list/- {"image":"i","name":"two"}"#,
    ];
    let wanted = "# top\na:\n    b: 'y'  # why\n    c:  # none\n        d:\n            e:\n              - \"on\"\n    list:\n      \
        - name: one\n      - name: two\n        image: i\n\n# end\nz: 1\n";
    assert_eq!(edited(text, &edits), wanted);
}

#[test]
fn the_first_and_the_only_entry_can_go() {
    assert_eq!(edited("l:\n- a: 1\n  b: 2\n", &["remove /l/0/a"]), "l:\n- b: 2\n");
    assert_eq!(edited("m: # note\n  a: 1\nn: 2\n", &["remove /m/a"]), "m: {} # note\nn: 2\n");
    assert_eq!(edited("l:\n- 1\n", &["add /l/0 0"]), "l:\n- 0\n- 1\n");
}

#[test]
fn comments_follow_a_value_that_moves_and_outlast_one_that_goes() {
    let text = "# fallback\nold:  # one\n  # two\n  host: web  # three\n  port: 80\nz: 1\n";
    let moved = edited(text, &["remove /old", r#"add /new {"to":{"name":"web","number":80}}"#]);
    assert_eq!(moved, "# fallback\nnew:  # one\n  to:\n    # two\n    name: web  # three\n    number: 80\nz: 1\n");
    assert_eq!(edited("a: 1\nb: 2 # why\nc: 3\n", &["remove /b"]), "a: 1\n# why\nc: 3\n");
    assert_eq!(
        edited("scrip: |\n  # text\nz: 1\n", &["remove /scrip", r##"add /script "# text\n""##]),
        "script: |\n  # text\nz: 1\n"
    );
}

#[test]
fn flow_style_and_json_stay_what_they_are() {
    assert_eq!(edited("a: {b: 1, c: [x]}\n", &["remove /a/b", r#"add /a/c/1 "p,q""#]), "a: {c: [x, \"p,q\"]}\n");
    assert_eq!(edited(r#"{"a":1,"b":2}"#, &["remove /b", r#"add /c {"d":"e"}"#]), r#"{"a":1,"c":{"d":"e"}}"#);
    let pretty = "{\n\t\"a\": {},\n\t\"b\": \"\\ud83d\\ude00\"\n}\n";
    let wanted = "{\n\t\"a\": {\n\t\t\"c\": [\n\t\t\t1\n\t\t]\n\t},\n\t\"b\": \"\\ud83d\\ude00\",\n\t\"d\": \"e\"\n}\n";
    assert_eq!(edited(pretty, &["add /a/c [1]", r#"add /d "e""#]), wanted);
}

#[test]
fn other_documents_line_breaks_and_the_mark_stay() {
    let text = "\u{feff}a:   1\r\n---\r\n# empty\r\n--- # list\r\nitems:\r\n- a: 1\r\n- a: 2";
    assert_eq!(edited(text, &[r#"add /items/1/b {"c":1}"#]), format!("{text}\r\n  b:\r\n    c: 1"));
}

#[test]
fn a_change_never_spreads_through_an_alias() {
    let text = "a: &x\n  k: 1\nb: *x\nc:\n  <<: *x\n  l: 2\n";
    assert_eq!(edited(text, &["replace /b/k 2"]), text.replace("b: *x", "b:\n  k: 2"));
    assert_eq!(edited(text, &["replace /c/k 2"]), format!("{text}  k: 2\n"));
    assert_eq!(edited(text, &["remove /c/k"]), text.replace("  <<: *x\n", ""));
    assert_eq!(edited(text, &["replace /a/k 2"]), "a: &x\n  k: 2\nb:\n  k: 1\nc:\n  <<: *x\n  l: 2\n  k: 1\n");
    assert_eq!(edited(text, &["replace /a/k 2", "replace /b/k 2", "replace /c/k 2"]), text.replace("k: 1", "k: 2"));
}

#[test]
fn a_place_that_does_not_exist_is_refused() {
    for edit in ["remove /b", "replace /b 1", "add /b/c 1", "add /a/2 1", "remove /a/1", "add /a/0/x 1"] {
        assert!(try_edits("a: [1]\n", &[edit]).unwrap_err().message.contains("no such place"), "{edit}");
    }
}

#[test]
fn text_goes_back_into_its_encoding() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for original in [utf16("\u{feff}a: é\r\n"), "\u{feff}a: é\n".into(), "a: é\n".into()] {
        assert_eq!(encode_like(&original, &decode(original.clone()).unwrap()), original);
    }
}

const LAYOUTS: &[&str] = &[
    "# head\nkeep: me # kept\nspec:\n  containers: # all\n  - name: a\n    args: [x, 'y', \"z\"]\n    env:\n    # about\n    \
     - {name: A, value: \"1\"}\n\n  -   name: b\n      script: |\n        one\n        # two\n\n  empty:\n  none: {}\n",
    "---\nkeep: me # kept\nbase: &base\n    k: &v 1\n    l: !!str 2\nuse: *base\nv: *v\nmerged:\n    k: 0\n    <<: [*base, {q: 1}]\n    \
     own:\n        - - 1\n          - 2\n        -\n        - >-\n          folded\n          text\n...\n",
    "  keep: me # kept\n  flow: {\n    a: 1, # one\n    b: [ ],\n    c: ,\n    é: \"é\"#c\n    }\n  odd: [a: b, {c}]\n  long: plain\n    goes on\n  \
     twice: 1\n  twice: 2\n  kept: |+\n    text\n\n  last:\n    end: |\n      no break",
    "{\n  \"keep\": \"me\",\n  \"items\": [\n    {\"a\": [1, 2]},\n    {\n      \"b\": null\n    }\n  ],\n  \"none\": []\n}\n",
    r#"{"a":0}{"keep":"me","a":{"b":[1,{"c":2}],"d":{}}}"#,
];

fn random_value(random: &mut Rng, depth: usize) -> Value {
    const TEXTS: &[&str] = &["", "a", "yes", "1", "a: b", "x, y", "#", "it's", "two\nlines\n", " é ", "<<", "*a", "-"];
    let text = |random: &mut Rng| TEXTS[random.usize(..TEXTS.len())];
    match random.u8(..if depth == 0 { 4 } else { 7 }) {
        0 => Value::Null,
        1 => random.i64(-2..3).into(),
        2 | 3 => text(random).into(),
        4 => (0..random.usize(..3)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.usize(..3)).fold(map! {}, |mut map, _| {
            map.set(text(random), random_value(random, depth - 1));
            map
        }),
    }
}

fn change(value: &mut Value, random: &mut Rng) {
    let keys: Vec<_> = value.entries().iter().map(|(key, _)| key.clone()).filter(|key| key != "keep").collect();
    let (key, length) = (random.choice(keys), value.items().len());
    match (random.u8(..6), key) {
        (0, Some(key)) => drop(value.remove(&key)),
        (1, Some(key)) => value.set(&key, random_value(random, 2)),
        (3.., Some(key)) => change(value.entry(&key), random),
        _ if value.as_map().is_some() => value.set(&format!("new{}", random.u8(..3)), random_value(random, 2)),
        (0, _) if length > 0 => drop(value.make_list().remove(random.usize(..length))),
        (3.., _) if length > 0 => change(&mut value.items_mut()[random.usize(..length)], random),
        (..3, _) if value.as_list().is_some() => {
            value.make_list().insert(random.usize(..=length), random_value(random, 2))
        }
        _ => *value = random_value(random, 2),
    }
}

#[test]
fn random_edits_mean_what_was_asked_and_leave_the_rest() {
    let mut random = Rng::with_seed(5);
    for round in 0..3000 {
        let newline = if round % 3 == 0 { "\r\n" } else { "\n" };
        let text = LAYOUTS[round % LAYOUTS.len()].replace('\n', newline);
        let documents = read(&text).unwrap();
        let (last, old) = (documents.len() - 1, &documents[documents.len() - 1].value);
        let mut wanted = old.clone();
        (0..random.usize(1..5)).for_each(|_| change(&mut wanted, &mut random));
        let edits = diff(old, &wanted);
        let result =
            apply(&text, &[(last, edits.clone())]).unwrap_or_else(|error| panic!("{error}\n{text}\n{edits:?}"));
        assert_eq!(read(&result).unwrap()[last].value, wanted);
        assert_eq!(result.contains("keep: me # kept"), text.contains("# kept"), "{result}");
        for comment in ["# head", "# all", "# about", "# one", "#c"] {
            assert_eq!(result.matches(comment).count(), text.matches(comment).count(), "{comment} in\n{result}");
        }
        assert_eq!(result.matches('\n').count(), result.matches(newline).count(), "{result:?}");
        if text.starts_with("{\n") {
            assert_eq!(Value::from_json(&result).unwrap(), wanted);
        }
        assert_eq!(rewrite(&result, &[(last, wanted)]).unwrap(), result);
    }
}
