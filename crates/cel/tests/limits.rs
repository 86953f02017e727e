//! Hostile expressions end quickly and without a panic, and libraries follow their versions.

use podfate_cel::{Env, Error, Program, Type, Usage, Val};
use podfate_data::{Version, map};

fn newest() -> Env {
    Env::new(Version::NEWEST, Usage::Stored).input("x", Type::Dyn).with_patch_types()
}

fn eval(env: &Env, source: &str) -> Result<Val, Error> {
    let inputs = [Val::from(&map! { "a" => 1, "s" => "é,b" })];
    let program = env.compile(source, &[]).map_err(|error| Error::Runtime(error.to_string().into()))?;
    env.run(&inputs).eval(&program)
}

#[test]
fn random_expressions_never_panic() {
    const VALUES: &str = "x x.a x.s x.?b 0 -1 2 9223372036854775807 -9223372036854775808 1u 1.5 0.0/0.0 '' 'é' '%s%' \
        '1e9999' '9Ei' '::/0' 'a://é%' '+25:99' b'\\xff' [] [1,2] {} null true duration('-1h') timestamp(0)";
    const METHODS: &str = "charAt indexOf lastIndexOf substring split replace format find findAll slice flatten join \
        sum min sort distinct getHours orValue includes";
    const FUNCTIONS: &str = "int uint double string bytes duration timestamp quantity url cidr semver size lists.range";
    fn pick(random: &mut fastrand::Rng, words: &'static str) -> &'static str {
        random.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap()
    }
    fn expression(random: &mut fastrand::Rng, depth: usize) -> String {
        if depth == 0 {
            return format!("dyn(true ? {0} : {0})", pick(random, VALUES));
        }
        let [a, b, c] = [depth - 1, 0, 0].map(|depth| expression(random, depth));
        match random.usize(..6) {
            0 => format!("({a} {} {b})", pick(random, "+ - * / % < == in")),
            1 => format!("{a}[{b}]"),
            2 => format!("dyn({}({a}))", pick(random, FUNCTIONS)),
            arity => format!("dyn({a}.{}({}))", pick(random, METHODS), [b, c][..arity - 3].join(", ")),
        }
    }
    let (env, inputs) = (newest(), [Val::from(&map! { "a" => 1, "s" => "é,b" })]);
    let (mut random, mut evaluated) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..6000 {
        let source = expression(&mut random, 1 + round % 2);
        let cut = source.floor_char_boundary(random.usize(..source.len()));
        for program in [&source, &source[..cut]].into_iter().filter_map(|source| env.compile(source, &[]).ok()) {
            evaluated += usize::from(env.run(&inputs).eval(&program).is_ok());
        }
    }
    assert!(evaluated > 200, "{evaluated}");
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("(", ")"), ("[", "]"), ("x.f(", ")"), ("", ".a"), ("1 + ", ""), ("x.all(x, ", ")")] {
        let source = format!("{}x{}", open.repeat(5000), close.repeat(5000));
        assert!(newest().compile(&source, &[]).unwrap_err().summary().contains("recursion"), "{open}");
    }
}

#[test]
fn a_value_that_doubles_is_cut_off() {
    let mut env = newest();
    env.define("v0", "[x.s]").unwrap();
    for step in 1..60 {
        env.define(&format!("v{step}"), &format!("[dyn(variables.v{0}), dyn(variables.v{0})]", step - 1)).unwrap();
    }
    assert!(matches!(eval(&env, "variables.v59 == variables.v58"), Err(Error::Unknown(_))));
}

#[test]
fn an_unknown_term_counts_only_where_it_could_decide() {
    let unknown = "timestamp(0).getHours('Local') == 0";
    assert_eq!(eval(&newest(), &format!("{unknown} || true")), Ok(Val::Bool(true)));
    assert!(matches!(eval(&newest(), &format!("x.nope || {unknown}")), Err(Error::Unknown(_))));
}

#[test]
fn a_limit_within_the_slack_makes_the_result_unknown() {
    // A round costs 10,000 for the search, and up to 11,060 for the format.
    let env = Env::new(Version(34), Usage::Stored).input("x", Type::Dyn);
    let (long, short) = ("a".repeat(1000), "a".repeat(385));
    let round = format!("'{long}'.contains('{long}') && format.uri().validate('{short}').hasValue()");
    let rounds = |count: u32| eval(&env, &format!("lists.range({count}).all(i, {round})"));
    assert_eq!(rounds(40), Ok(Val::Bool(true)));
    assert!(matches!(rounds(90), Err(Error::Unknown(why)) if why.contains("limit of 1000000")));
}

#[test]
fn paths_end_at_their_last_field_also_in_variables() {
    let mut env = newest();
    env.define("whole", "x.a.metadata").unwrap();
    let program = env.compile("has(x.b.c) && x.?d.e.hasValue() && variables.whole.f[0] == 1", &[]).unwrap();
    let ends = [("c", false), ("e", true), ("f", true), ("metadata", true)];
    assert_eq!(program.path_ends().collect::<Vec<_>>(), ends);
}

#[test]
fn a_test_that_depends_on_the_order_of_a_map_is_unknown() {
    let mut env = newest();
    env.define("keys", "{'a': 1, 'b': 2, 'c': 3}.map(k, k)").unwrap();
    for source in ["variables.keys[0] != 'b'", "x.filter(k, true) == ['a', 's']", "x[x.map(k, k)[0]] + 1 == 2"] {
        assert!(matches!(eval(&env, source), Err(Error::Unknown(why)) if why.contains("order")), "{source}");
    }
    for source in ["variables.keys.sort()[0] == 'a'", "size(x.map(k, k)) == 2", "x.filter(k, k == 's')[0] == 's'"] {
        assert_eq!(eval(&env, source), Ok(Val::Bool(true)), "{source}");
    }
    assert_eq!(eval(&env, "variables.keys.join('')").unwrap().as_str(), Some("abc"));

    let keys = |count: usize| {
        let entries = Vec::from_iter((0..count).map(|key| format!("'{key:04}': 0")));
        format!("{{{}}}.map(k, k)", entries.join(", "))
    };
    assert_eq!(eval(&env, &format!("size({}) == 50", keys(50))), Ok(Val::Bool(true)));
    for source in [format!("{}[0] != '0040'", keys(50)), format!("{}[0] != '0500'", keys(1000))] {
        assert!(matches!(eval(&env, &source), Err(Error::Unknown(why)) if why.contains("order")));
    }
}

#[test]
fn new_expressions_get_a_library_one_version_late() {
    let compiles = |minor, usage| Env::new(Version(minor), usage).compile("[2, 1].sort()", &[]).is_ok();
    assert_eq!([compiles(33, Usage::Stored), compiles(34, Usage::Stored)], [false, true]);
    assert_eq!([compiles(34, Usage::New), compiles(35, Usage::New)], [false, true]);
}

#[test]
fn the_newest_list_functions_work() {
    for source in [
        "[3, 1, 2].sort() == [1, 2, 3] && ['bb', 'a'].sortBy(s, size(s)) == ['a', 'bb']",
        "[[1], [2, 3]].flatten() == [1, 2, 3] && [[[1]], [[2]]].flatten(2) == [1, 2]",
        "[1, 2, 1].distinct() == [1, 2] && [1, 2].reverse() == [2, 1]",
        "lists.range(4).slice(1, 3) == [1, 2] && [1].includes(1) && x.a.includes(1)",
    ] {
        assert_eq!(eval(&newest(), source), Ok(Val::Bool(true)), "{source}");
    }
}

const _: fn() = || {
    fn shared_between_threads<T: Send + Sync>() {}
    shared_between_threads::<(Env, Program)>();
};
