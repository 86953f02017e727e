//! An expression's value.

use podfate_data::{Map, Value, map};

use crate::Error;
use crate::functions::Argument;
use crate::go::float;
use crate::parse::{Node, Spread};
use crate::work::Work;

type Found = Result<Value, Error>;

pub(crate) fn search(node: &Node, data: &Value, work: &mut Work) -> Found {
    work.spend(1)?;
    match node {
        Node::Current => Ok(data.clone()),
        Node::Literal(value) => Ok(value.clone()),
        Node::Field(_) | Node::Index(_) => step(node, data).cloned(),
        Node::Path(sides) => search(&sides[1], &search(&sides[0], data, work)?, work),
        Node::Pipe(sides) => lenient(&sides[1], &lenient(&sides[0], data, work)?, work),
        Node::Or(sides) => match lenient(&sides[0], data, work)? {
            left if is_truthy(&left) => Ok(left),
            _ => lenient(&sides[1], data, work),
        },
        Node::And(sides) => match lenient(&sides[0], data, work)? {
            left if is_truthy(&left) => search(&sides[1], data, work),
            left => Ok(left),
        },
        Node::Not(inner) => Ok((!is_truthy(&lenient(inner, data, work)?)).into()),
        Node::Equal(wanted, sides) => {
            let (left, right) = (lenient(&sides[0], data, work)?, lenient(&sides[1], data, work)?);
            work.weigh(&right)?;
            Ok(((left == right) == *wanted).into())
        }
        Node::Order(holds, sides) => {
            let (left, right) = (lenient(&sides[0], data, work)?, lenient(&sides[1], data, work)?);
            let numbers = float(&left).zip(float(&right));
            Ok(numbers.map_or(Value::Null, |(left, right)| left.partial_cmp(&right).is_some_and(holds).into()))
        }
        Node::Project(spread, sides) => project(spread, sides, data, work),
        Node::List(_) | Node::Map(_) if data.is_null() => Ok(Value::Null),
        Node::List(items) => items.iter().map(|item| member(item, data, work)).collect(),
        Node::Map(fields) => {
            let fields = fields.iter().map(|(key, field)| {
                work.spend_bytes(key.len())?;
                Ok((key.clone(), member(field, data, work)?))
            });
            fields.collect::<Result<Map, Error>>().map(Value::from)
        }
        Node::Call(callee, nodes) => {
            let arguments = nodes.iter().map(|node| match node {
                Node::Reference(_) => Ok(Argument { value: map! {}, node }),
                _ => lenient(node, data, work).map(|value| Argument { value, node }),
            });
            callee.call(&arguments.collect::<Result<Vec<_>, _>>()?, work, lenient)
        }
        Node::Reference(_) => Ok(map! {}),
    }
}

/// Most operators read a missing key as null.
fn lenient(node: &Node, data: &Value, work: &mut Work) -> Found {
    match search(node, data, work) {
        Err(Error::MissingKey(_)) => Ok(Value::Null),
        found => found,
    }
}

fn member(node: &Node, data: &Value, work: &mut Work) -> Found {
    let value = lenient(node, data, work)?;
    work.weigh(&value).map(|()| value)
}

fn step<'a>(node: &Node, data: &'a Value) -> Result<&'a Value, Error> {
    match (node, data) {
        (Node::Field(key), Value::Map(map)) => map.get(key).ok_or_else(|| Error::MissingKey(key.clone())),
        (Node::Index(index), Value::List(items)) => {
            let index = if *index < 0 { index + items.len() as i64 } else { *index };
            Ok(usize::try_from(index).map_or(Value::null(), |index| &data[index]))
        }
        _ => Ok(Value::null()),
    }
}

fn is_truthy(value: &Value) -> bool {
    !value.is_empty() && !value.is_false()
}

fn project(spread: &Spread, [source, each]: &[Node; 2], data: &Value, work: &mut Work) -> Found {
    // `[]`, `[?…]` and `.*` turn even a function's error into null.
    let source = match lenient(source, data, work) {
        Err(Error::Failed(_)) if !matches!(spread, Spread::Items | Spread::Slice(_)) => Value::Null,
        found => found?,
    };
    let items: Box<dyn Iterator<Item = &Value>> = match (spread, &source) {
        // Kyverno visits a null for each field, before the fields.
        (Spread::Values, Value::Map(map)) => {
            Box::new(std::iter::repeat_n(Value::null(), map.len()).chain(map.entries().iter().map(|(_, field)| field)))
        }
        (Spread::Items | Spread::Filter(_), Value::List(items)) => Box::new(items.iter()),
        (Spread::Flattened, Value::List(items)) => {
            work.spend(items.len())?;
            Box::new(items.iter().flat_map(|item| item.as_list().unwrap_or(std::slice::from_ref(item))))
        }
        (Spread::Slice(bounds), Value::List(items)) => slice(items, **bounds)?,
        _ => return Ok(Value::Null),
    };
    let mut found = Vec::new();
    for item in items {
        if let Spread::Filter(condition) = spread
            && !is_truthy(&lenient(condition, item, work)?)
        {
            continue;
        }
        found.extend(Some(lenient(each, item, work)?).filter(|value| !value.is_null()));
    }
    Ok(found.into())
}

fn slice(
    items: &[Value],
    [start, stop, step]: [Option<i64>; 3],
) -> Result<Box<dyn Iterator<Item = &Value> + '_>, Error> {
    let (length, step) = (items.len() as i64, step.unwrap_or(1));
    // A backward slice holds its start and not its stop, so both move up by one.
    let edge = |bound: i64| {
        let index = if bound < 0 { bound + length } else { bound };
        index.saturating_add(i64::from(step < 0)).clamp(0, length) as usize
    };
    let between = |low: Option<i64>, high: Option<i64>| {
        items.get(low.map_or(0, edge)..high.map_or(items.len(), edge)).unwrap_or_default().iter()
    };
    let stride = usize::try_from(step.unsigned_abs()).unwrap_or(usize::MAX);
    match step {
        0 => Err(Error::Failed("Invalid slice, step cannot be 0".into())),
        1.. => Ok(Box::new(between(start, stop).step_by(stride))),
        _ => Ok(Box::new(between(stop, start).rev().step_by(stride))),
    }
}
