//! Expressions against the answers of `kyverno jp query` 1.17.1, the limits, and random input.

use podfate_data::{Value, map};
use podfate_jmespath::{Error, Expression, go_json};

fn search(text: &str) -> Result<Value, Error> {
    let items = vec![map! { "x" => 1 }, map! { "y" => 2 }];
    Expression::parse(text)?.search(&map! { "a" => map! { "b" => 1, "n" => Value::Null }, "l" => items, "s" => "t" })
}

#[test]
fn answers_are_those_of_kyverno() {
    let lines: Vec<_> = include_str!("answers.txt").lines().collect();
    let wrong = lines.chunks(2).filter_map(|case| {
        let ours = search(case[0]).map_or_else(|error| format!("error: {error}"), |value| go_json(&value));
        (ours != case[1].trim()).then(|| format!("{}\n{}\n    {ours}\n", case[0], case[1]))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn no_operator_hides_what_is_unknown() {
    for text in ["time_now() || s", "random('a')[]", "time_since('', '2024-01-01T00:00:00Z', '').*", "!time_now_utc()"]
    {
        assert!(matches!(search(text), Err(Error::Unknown(_))), "{text}");
    }
    assert_eq!(search("s || time_now()"), Ok("t".into()));
}

#[test]
fn limits_stop_what_is_long_deep_or_slow() {
    assert_eq!(search(&"a".repeat(70_000)), Err(Error::Limit("length")));
    for piece in ["(", "!", "a.", "[", "a[*].", "a||", "a.[", "f(", "[?", "{a:", "[*]", "[]"] {
        assert_eq!(search(&piece.repeat(10_000)), Err(Error::Limit("depth")), "{piece}");
    }
    assert!(search(&format!("{}s{}", "to_array(".repeat(99), ")".repeat(99))).is_ok());
    for piece in ["|[@,@]", "|replace_all(@,'t','tttttttt')", "|join(@,[@,@,@])"] {
        assert_eq!(search(&format!("s{}", piece.repeat(60))), Err(Error::Limit("work")), "{piece}");
    }
}

#[test]
fn damaged_expressions_never_panic_and_brackets_change_nothing() {
    let seeds: Vec<Vec<char>> =
        include_str!("answers.txt").lines().step_by(2).map(|line| line.chars().collect()).collect();
    let (mut random, mut parsed) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..5_000 {
        let mut chars = seeds[random.usize(..seeds.len())].clone();
        for _ in 0..random.usize(1..4) {
            let (donor, at) = (&seeds[random.usize(..seeds.len())], random.usize(..=chars.len()));
            let start = random.usize(..donor.len());
            let piece =
                donor[start..].iter().copied().take(random.usize(..4)).chain((random.u8(..) < 9).then_some('é'));
            chars.splice(at..chars.len().min(at + random.usize(..3)), piece);
        }
        let text = String::from_iter(chars);
        if Expression::parse(&text).is_ok() {
            parsed += 1;
            assert_eq!(format!("{:?}", search(&text)), format!("{:?}", search(&format!("( {text} )"))), "{text}");
        }
    }
    assert!(parsed > 500, "{parsed}");
}
