//! The grammar of jmespath.org/specification.html, read by precedence climbing.

use std::cmp::Ordering;

use podfate_data::{Text, Value};

use crate::functions::Callee;
use crate::lex::{Token, tokens};
use crate::{Error, MAX_DEPTH};

#[derive(Debug)]
pub(crate) enum Node {
    Current,
    Literal(Value),
    Field(Text),
    Index(i64),
    /// `a.b` and `a[0]`. Unlike a pipe, it fails on a missing key.
    Path(Box<[Node; 2]>),
    Pipe(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    And(Box<[Node; 2]>),
    Not(Box<Node>),
    Equal(bool, Box<[Node; 2]>),
    Order(fn(Ordering) -> bool, Box<[Node; 2]>),
    /// Applies the second to each item that the spread takes from the first.
    Project(Spread, Box<[Node; 2]>),
    List(Vec<Node>),
    Map(Vec<(Text, Node)>),
    Call(Box<Callee>, Vec<Node>),
    /// `&expression`
    Reference(Box<Node>),
}

#[derive(Debug)]
pub(crate) enum Spread {
    Items,
    Flattened,
    Values,
    Slice(Box<[Option<i64>; 3]>),
    Filter(Box<Node>),
}

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Lowest,
    Pipe,
    Or,
    And,
    Comparison,
    Flatten,
    Star,
    Filter,
    Dot,
    Not,
    Bracket,
}

pub(crate) fn parse(text: &str) -> Result<Node, Error> {
    let mut parser = Parser { tokens: tokens(text)?, next: 0, length: text.len(), depth: 0, deepest: 0 };
    let node = parser.expression(Level::Lowest)?;
    match parser.peek(0) {
        Token::End => Ok(node),
        token => Err(parser.error(format!("Unexpected token at the end of the expression: {}", token.name()))),
    }
}

struct Parser {
    tokens: Vec<(Token, usize)>,
    next: usize,
    length: usize,
    depth: usize,
    /// The depth of the deepest leaf of the expression that is being read.
    deepest: usize,
}

impl Parser {
    fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn sign(&self, ahead: usize) -> &'static str {
        if let Token::Sign(sign) = self.peek(ahead) { sign } else { "" }
    }

    fn take(&mut self) -> Token {
        let token = self.peek(0).clone();
        self.next += 1;
        token
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.sign(0) == sign;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &'static str) -> Result<(), Error> {
        match self.eat(sign) {
            true => Ok(()),
            false => {
                Err(self.error(format!("Expected {}, received: {}", Token::Sign(sign).name(), self.peek(0).name())))
            }
        }
    }

    fn error(&self, message: impl Into<String>) -> Error {
        let offset = self.tokens.get(self.next).map_or(self.length, |(_, offset)| *offset);
        Error::Syntax { message: message.into(), offset }
    }

    fn level(&self) -> Level {
        match self.sign(0) {
            "|" => Level::Pipe,
            "||" => Level::Or,
            "&&" => Level::And,
            "==" | "!=" | "<" | "<=" | ">" | ">=" => Level::Comparison,
            "[]" => Level::Flatten,
            "[?" => Level::Filter,
            "." => Level::Dot,
            "[" => Level::Bracket,
            _ => Level::Lowest,
        }
    }

    fn expression(&mut self, above: Level) -> Result<Node, Error> {
        self.depth += 1;
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        self.check_depth()?;
        let mut node = self.operand()?;
        while self.level() > above {
            // What has been read sinks one level.
            self.deepest += 1;
            self.check_depth()?;
            node = self.operator(node)?;
        }
        self.depth -= 1;
        self.deepest = self.deepest.max(outer);
        Ok(node)
    }

    fn check_depth(&self) -> Result<(), Error> {
        if self.deepest > MAX_DEPTH { Err(Error::Limit("depth")) } else { Ok(()) }
    }

    fn operand(&mut self) -> Result<Node, Error> {
        let is_index = matches!(self.peek(1), Token::Number(_) | Token::Sign(":"));
        let is_projection = (self.sign(1), self.sign(2)) == ("*", "]");
        if matches!(self.sign(0), "[]" | "[?") || self.sign(0) == "[" && (is_index || is_projection) {
            return self.operator(Node::Current);
        }
        Ok(match self.take() {
            Token::Name(name) if self.eat("(") => self.call(name)?,
            Token::Name(name) | Token::QuotedName(name) => Node::Field(name),
            Token::Literal(value) => Node::Literal(value),
            Token::Sign("@") => Node::Current,
            Token::Sign("*") => self.project(Spread::Values, Node::Current, Level::Star)?,
            Token::Sign("[") => self.list()?,
            Token::Sign("{") => self.map()?,
            Token::Sign("&") => Node::Reference(self.expression(Level::Lowest)?.into()),
            Token::Sign("!") => Node::Not(self.expression(Level::Not)?.into()),
            Token::Sign("(") => {
                let inner = self.expression(Level::Lowest)?;
                self.expect(")")?;
                inner
            }
            Token::End => return Err(self.error("Incomplete expression")),
            token => return Err(self.error(format!("Invalid token: {}", token.name()))),
        })
    }

    fn operator(&mut self, left: Node) -> Result<Node, Error> {
        let (sign, level) = (self.sign(0), self.level());
        self.next += 1;
        match sign {
            "." if self.eat("*") => self.project(Spread::Values, left, level),
            "." => Ok(Node::Path([left, self.after_dot(level)?].into())),
            "[]" => self.project(Spread::Flattened, left, level),
            "[?" => {
                let condition = self.expression(Level::Lowest)?;
                self.expect("]")?;
                self.project(Spread::Filter(condition.into()), left, level)
            }
            "[" => self.bracket(left),
            _ => {
                let sides = [left, self.expression(level)?].into();
                Ok(match sign {
                    "|" => Node::Pipe(sides),
                    "||" => Node::Or(sides),
                    "&&" => Node::And(sides),
                    "<" => Node::Order(Ordering::is_lt, sides),
                    "<=" => Node::Order(Ordering::is_le, sides),
                    ">" => Node::Order(Ordering::is_gt, sides),
                    ">=" => Node::Order(Ordering::is_ge, sides),
                    _ => Node::Equal(sign == "==", sides),
                })
            }
        }
    }

    fn bracket(&mut self, left: Node) -> Result<Node, Error> {
        let first = self.number();
        let spread = match first {
            _ if self.eat(":") => {
                let stop = self.number();
                Spread::Slice([first, stop, if self.eat(":") { self.number() } else { None }].into())
            }
            Some(index) => return self.expect("]").map(|()| Node::Path([left, Node::Index(index)].into())),
            None => self.expect("*").map(|()| Spread::Items)?,
        };
        self.expect("]")?;
        self.project(spread, left, Level::Star)
    }

    fn number(&mut self) -> Option<i64> {
        let &Token::Number(number) = self.peek(0) else { return None };
        self.next += 1;
        Some(number)
    }

    fn project(&mut self, spread: Spread, left: Node, level: Level) -> Result<Node, Error> {
        let each = match self.sign(0) {
            "[" | "[?" => self.expression(level)?,
            _ if self.eat(".") => self.after_dot(level)?,
            _ => Node::Current,
        };
        Ok(Node::Project(spread, [left, each].into()))
    }

    fn after_dot(&mut self, level: Level) -> Result<Node, Error> {
        if self.eat("[") {
            self.list()
        } else if self.eat("{") {
            self.map()
        } else if matches!(self.peek(0), Token::Name(_) | Token::QuotedName(_) | Token::Sign("*")) {
            self.expression(level)
        } else {
            Err(self.error("Expected identifier, lbracket, or lbrace"))
        }
    }

    fn list(&mut self) -> Result<Node, Error> {
        let mut items = vec![self.expression(Level::Lowest)?];
        while !self.eat("]") {
            self.expect(",")?;
            items.push(self.expression(Level::Lowest)?);
        }
        Ok(Node::List(items))
    }

    /// Kyverno lets the commas of a map and of a call be left out.
    fn map(&mut self) -> Result<Node, Error> {
        let mut fields = Vec::new();
        loop {
            let (Token::Name(key) | Token::QuotedName(key)) = self.take() else {
                return Err(self.error("Expected tQuotedIdentifier or tUnquotedIdentifier"));
            };
            self.expect(":")?;
            fields.push((key, self.expression(Level::Lowest)?));
            if !self.eat(",") && self.eat("}") {
                return Ok(Node::Map(fields));
            }
        }
    }

    fn call(&mut self, name: Text) -> Result<Node, Error> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression(Level::Lowest)?);
            self.eat(",");
        }
        Ok(Node::Call(Callee::new(name).into(), arguments))
    }
}
