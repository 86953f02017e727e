//! YAML as Kubernetes reads it.
#![cfg(test)]

use podfate_data::{Map, Pointer, Value};
use podfate_yaml::{NotText, Outline, decode, read, write};

fn json(text: &str) -> String {
    read(text).unwrap().iter().map(|document| document.value.to_string()).collect::<Vec<_>>().join(" ")
}

fn failure(text: &str) -> (usize, String) {
    let error = read(text).unwrap_err();
    (text[..error.offset].matches('\n').count() + 1, error.message)
}

#[test]
fn scalars_follow_yaml_1_1() {
    assert_eq!(json("[y, No, OFF, yEs, tRue, ~, '1']"), r#"[true,false,false,"yEs","tRue",null,"1"]"#);
    assert_eq!(json("[0644, 089, 1_000, 0x1F, -0b11, 2.0, 1e3, .5, +7]"), "[420,89,1000,31,-3,2,1000,0.5,7]");
    assert_eq!(
        json("[1.2.3, 12:30, 2026-01-01, 1e999, -inf, +, 0x]"),
        r#"["1.2.3","12:30","2026-01-01","1e999","-inf","+","0x"]"#
    );
    assert_eq!(json("[!!str 1, !!binary aGk=, !custom 5, !!int '3']"), r#"["1","hi","5",3]"#);
    assert_eq!(json("on: 1\n8080: x"), r#"{"8080":"x","true":1}"#);
    assert_eq!(failure("a: 1\nb: .inf").0, 2);
}

#[test]
fn a_merge_overrides_only_the_keys_before_it() {
    let text = "base: &b {x: 1, z: 1}\nown: {x: 2, <<: *b, z: 3}\nboth: {<<: [{x: 4}, *b]}";
    assert_eq!(json(text), r#"{"base":{"x":1,"z":1},"both":{"x":4,"z":1},"own":{"x":1,"z":3}}"#);
    assert!(read(text).unwrap()[0].repeated_keys.is_empty());
}

#[test]
fn the_last_duplicate_key_wins_and_is_reported() {
    let documents = read("---\na: 1\na: 2\n").unwrap();
    assert_eq!(documents[0].value["a"].int(), 2);
    assert_eq!(documents[0].repeated_keys, [("a".into(), 9)]);
}

#[test]
fn streams_skip_empty_documents_and_mix_with_json() {
    assert_eq!(
        json("%YAML 1.1\n---\n# nothing\n--- # note\r\na: 1\r\n...\r\n---\n{\"b\":2}{\"c\":3}\n---#x\n---"),
        r#"{"a":1} {"b":2} {"c":3}"#
    );
    assert_eq!(json("{a: 1}"), r#"{"a":1}"#);
    assert_eq!(json("a: \"x\"#c\nb: [1]#d"), r#"{"a":"x","b":[1]}"#);
    assert_eq!(json("a: [1,\n2]\nb: \"x\nz\""), r#"{"a":[1,2],"b":"x z"}"#);
}

#[test]
fn errors_carry_their_line() {
    assert_eq!(failure("a: 1\n---\nb: 1\n  c: 2\n").0, 4);
    assert_eq!(failure("{\n \"a\": 1\n \"b\": 2\n}"), (3, "malformed JSON: expected `,` or `}`".into()));
    assert_eq!(failure("a: &x [*x]").0, 1);
}

#[test]
fn bombs_are_refused() {
    let levels = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    assert!(failure(&format!("a0: &a0 x\n{}", levels.collect::<String>())).1.contains("aliases expand"));
    for deep in ["[".repeat(100_000), "- ".repeat(100_000), "{\"a\":".repeat(100_000)] {
        assert!(failure(&deep).1.contains("limit"), "{}", failure(&deep).1);
    }
    let chain = (1..200).map(|n| format!("- &a{n} [*a{}]\n", n - 1)).collect::<String>();
    assert!(failure(&format!("- &a0 x\n{chain}")).1.contains("nest deeper"));
}

#[test]
fn the_byte_order_mark_gives_the_encoding() {
    let text = "a: é😀\n";
    let marked = format!("\u{feff}{text}");
    let encodings: [Vec<u8>; 4] = [
        text.into(),
        marked.as_str().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    assert!(encodings.into_iter().all(|bytes| decode(bytes).as_deref() == Ok(text)));
    assert!(decode(text.encode_utf16().flat_map(u16::to_le_bytes).collect()).is_err());
    assert_eq!(decode(b"a: 1\nb: caf\xe9\n".to_vec()), Err(NotText { line: 2 }));
}

#[test]
fn outlines_find_fields_their_ancestors_and_merged_keys() {
    let text = "skip: 1\n---\nbase: &b\n  é: 1\nspec:\n  <<: *b\n  list:\n  - name: a\n    on: true\n---\n{\"k\": [7]}";
    let documents = read(text).unwrap();
    let at = |document: usize, pointer: &str| {
        let spot = Outline::new(text, documents[document].range.clone()).locate(&Pointer::new(pointer));
        (&text[spot.range], spot.exact)
    };
    assert_eq!(at(1, "/spec/list/0/true"), ("on: true", true));
    assert_eq!(at(1, "/spec/list/0/missing"), ("name: a", false));
    assert_eq!(at(1, "/spec/é"), ("é: 1", true));
    assert_eq!(at(1, "/spec/list"), ("list", true));
    assert_eq!(at(2, "/k/0"), ("7", true));
}

const PIECES: [&str; 28] = [
    "a", "y", "no", "0", "1", ".", "e", "_", "-", "- ", ": ", ":", "\n", "\n  ", " ", "#", "\"", "'", "[", "]", "{",
    "}", "&x ", "*x", "<<", "|", "é\u{85}", "\n---\n",
];

fn soup(random: &mut fastrand::Rng, pieces: usize) -> String {
    (0..random.usize(..pieces)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn any_value(random: &mut fastrand::Rng, depth: usize) -> Value {
    match random.usize(..if depth == 0 { 4 } else { 6 }) {
        0 => [Value::Null, true.into(), 1.5.into(), random.i64(..).into()][random.usize(..4)].clone(),
        1..4 => soup(random, 4).into(),
        4 => (0..random.usize(..3)).map(|_| any_value(random, depth - 1)).collect(),
        _ => (0..random.usize(..3)).map(|_| (soup(random, 3), any_value(random, depth - 1))).collect::<Map>().into(),
    }
}

#[test]
fn what_is_written_reads_back_the_same() {
    let mut random = fastrand::Rng::with_seed(3);
    let long_key = podfate_data::map! { "k".repeat(2000) => vec![Value::from(1)] };
    for value in (0..3000).map(|_| any_value(&mut random, 3)).chain([long_key]) {
        let value = Value::from(vec![value]);
        assert_eq!(read(&write(&value)).unwrap()[0].value, value, "{}", write(&value));
    }
}

#[test]
fn any_text_gives_documents_or_a_place_inside_it() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..10_000 {
        let text = soup(&mut random, 14);
        match read(&text) {
            Err(error) => assert!(text.is_char_boundary(error.offset), "{text:?}"),
            Ok(documents) => {
                for document in documents {
                    let spot = Outline::new(&text, document.range).locate(&"/a/0".into());
                    assert!(text.get(spot.range).is_some(), "{text:?}");
                }
            }
        }
    }
}
