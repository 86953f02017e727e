//! The parameter and result types of the builtins that podfate knows, as `opa capabilities --current` lists them.

use super::types::Type::{self, Any, Boolean, Null, Number, String, Tuple};

/// The types of a function's parameters, and of its result.
pub type Signature = (Vec<Type>, Type);

pub fn builtin(name: &str) -> Option<Signature> {
    let (array, set, object) = (Type::array, Type::set, Type::object);
    let items = |item: Type| array(item.clone()).or(set(item));
    let collection = || items(Any).or(object(Any, Any));
    Some(match name {
        "abs" | "bits.negate" | "ceil" | "floor" | "round" => (vec![Number], Number),
        "all" | "any" => (vec![items(Any)], Boolean),
        "and" | "or" | "set_diff" => (vec![set(Any), set(Any)], set(Any)),
        "array.concat" => (vec![array(Any), array(Any)], array(Any)),
        "array.flatten" | "array.reverse" => (vec![array(Any)], array(Any)),
        "array.slice" => (vec![array(Any), Number, Number], array(Any)),
        "base64.decode"
        | "base64.encode"
        | "base64url.decode"
        | "base64url.encode"
        | "base64url.encode_no_pad"
        | "crypto.md5"
        | "crypto.sha1"
        | "crypto.sha256"
        | "glob.quote_meta"
        | "hex.decode"
        | "hex.encode"
        | "lower"
        | "strings.reverse"
        | "trim_space"
        | "upper"
        | "urlquery.decode"
        | "urlquery.encode"
        | "uuid.rfc4122" => (vec![String], String),
        "base64.is_valid" | "json.is_valid" | "net.cidr_is_valid" | "regex.is_valid" | "trace" | "yaml.is_valid" => {
            (vec![String], Boolean)
        }
        "bits.and" | "bits.lsh" | "bits.or" | "bits.rsh" | "bits.xor" | "div" | "mul" | "plus" | "rem" => {
            (vec![Number, Number], Number)
        }
        "cast_array" => (vec![Any], array(Any)),
        "cast_boolean" | "is_array" | "is_boolean" | "is_null" | "is_number" | "is_object" | "is_set" | "is_string"
        | "semver.is_valid" => (vec![Any], Boolean),
        "cast_null" => (vec![Any], Null),
        "cast_object" => (vec![Any], object(Any, Any)),
        "cast_set" => (vec![Any], set(Any)),
        "cast_string" | "json.marshal" | "type_name" | "yaml.marshal" => (vec![Any], String),
        "concat" => (vec![String, items(String)], String),
        "contains"
        | "endswith"
        | "net.cidr_contains"
        | "net.cidr_intersects"
        | "net.cidr_overlap"
        | "re_match"
        | "regex.globs_match"
        | "regex.match"
        | "startswith" => (vec![String, String], Boolean),
        "count" => (vec![String.or(collection())], Number),
        "crypto.x509.parse_certificates" => (vec![String], array(object(String, Any))),
        "equal" | "gt" | "gte" | "lt" | "lte" | "neq" => (vec![Any, Any], Boolean),
        "format_int" => (vec![Number, Number], String),
        "glob.match" => (vec![String, Null.or(array(String)), String], Boolean),
        "graph.reachable" => (vec![object(Any, items(Any)), items(Any)], set(Any)),
        "graph.reachable_paths" => (vec![object(Any, items(Any)), items(Any)], set(array(Any))),
        "http.send" => (vec![object(String, Any)], object(Any, Any)),
        "indexof" | "semver.compare" | "strings.count" | "time.parse_ns" => (vec![String, String], Number),
        "indexof_n" => (vec![String, String], array(Number)),
        "intersection" | "union" => (vec![set(set(Any))], set(Any)),
        "io.jwt.decode" => (vec![String], Tuple(vec![object(Any, Any), object(Any, Any), String])),
        "json.filter" | "json.remove" => (vec![object(Any, Any), items(String.or(array(Any)))], Any),
        "json.marshal_with_options" => (vec![Any, object(Any, Any)], String),
        "json.match_schema" => (
            vec![String.or(object(Any, Any)), String.or(object(Any, Any))],
            Tuple(vec![Boolean, array(object(Any, Any))]),
        ),
        "json.patch" => (vec![Any, array(object(Any, Any))], Any),
        "json.unmarshal" | "yaml.unmarshal" => (vec![String], Any),
        "max" | "min" => (vec![items(Any)], Any),
        "minus" => (vec![Number.or(set(Any)), Number.or(set(Any))], Number.or(set(Any))),
        "net.cidr_contains_matches" => (
            vec![
                String
                    .or(array(String.or(array(Any))))
                    .or(object(String, String.or(array(Any))))
                    .or(set(String.or(array(Any)))),
                String
                    .or(array(String.or(array(Any))))
                    .or(object(String, String.or(array(Any))))
                    .or(set(String.or(array(Any)))),
            ],
            set(Tuple(vec![Any, Any])),
        ),
        "net.cidr_expand" | "net.lookup_ip_addr" => (vec![String], set(String)),
        "net.cidr_merge" => (vec![items(String)], set(String)),
        "numbers.range" => (vec![Number, Number], array(Number)),
        "numbers.range_step" => (vec![Number, Number, Number], array(Number)),
        "object.filter" | "object.remove" => (vec![object(Any, Any), collection()], Any),
        "object.get" => (vec![object(Any, Any), Any, Any], Any),
        "object.keys" => (vec![object(Any, Any)], set(Any)),
        "object.subset" => (vec![collection(), collection()], Any),
        "object.union" => (vec![object(Any, Any), object(Any, Any)], Any),
        "object.union_n" => (vec![array(object(Any, Any))], Any),
        "opa.runtime" => (vec![], object(String, Any)),
        "product" | "sum" => (vec![items(Number)], Number),
        "rand.intn" => (vec![String, Number], Number),
        "regex.find_all_string_submatch_n" => (vec![String, String, Number], array(array(String))),
        "regex.find_n" => (vec![String, String, Number], array(String)),
        "regex.replace" | "replace" => (vec![String, String, String], String),
        "regex.split" | "split" => (vec![String, String], array(String)),
        "regex.template_match" => (vec![String, String, String, String], Boolean),
        "rego.metadata.chain" => (vec![], array(Any)),
        "rego.metadata.rule" => (vec![], Any),
        "sort" => (vec![items(Any)], array(Any)),
        "sprintf" => (vec![String, array(Any)], String),
        "strings.any_prefix_match" | "strings.any_suffix_match" => {
            (vec![String.or(items(String)), String.or(items(String))], Boolean)
        }
        "strings.render_template" => (vec![String, object(String, Any)], String),
        "strings.replace_n" => (vec![object(String, String), String], String),
        "substring" => (vec![String, Number, Number], String),
        "time.add_date" => (vec![Number, Number, Number, Number], Number),
        "time.clock" | "time.date" => {
            (vec![Number.or(Tuple(vec![Number, String]))], Tuple(vec![Number, Number, Number]))
        }
        "time.diff" => (
            vec![Number.or(Tuple(vec![Number, String])), Number.or(Tuple(vec![Number, String]))],
            Tuple(vec![Number, Number, Number, Number, Number, Number]),
        ),
        "time.format" => (vec![Number.or(Tuple(vec![Number, String])).or(Tuple(vec![Number, String, String]))], String),
        "time.now_ns" => (vec![], Number),
        "time.parse_duration_ns" | "time.parse_rfc3339_ns" | "units.parse" | "units.parse_bytes" => {
            (vec![String], Number)
        }
        "time.weekday" => (vec![Number.or(Tuple(vec![Number, String]))], String),
        "to_number" => (vec![Null.or(Boolean).or(Number).or(String)], Number),
        "trim" | "trim_left" | "trim_prefix" | "trim_right" | "trim_suffix" => (vec![String, String], String),
        "urlquery.decode_object" => (vec![String], object(String, array(String))),
        "urlquery.encode_object" => (vec![object(String, String.or(items(String)))], String),
        "uuid.parse" => (vec![String], object(String, Any)),
        "walk" => (vec![Any], Tuple(vec![array(Any), Any])),
        _ => return None,
    })
}
