//! A recursive descent parser, with cel-go's limits on size and depth (`NewParser`, cel-go/parser/parser.go).

use std::fmt::Display;

use super::lexer::{self, Class, Token};
use super::{Expr, Kind, Member};
use crate::{CompileError, Val};

const MOST_CHARACTERS: usize = 100_000;
const MOST_LEVELS: usize = 250;
/// Words that no variable or global function may be called.
pub const RESERVED: [&str; 17] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "namespace",
    "package",
    "return",
    "var",
    "void",
    "while",
];

/// The error is boxed to keep the frames of a deep descent small.
type Parsed<T> = Result<T, Box<CompileError>>;

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    end: Token<'a>,
    next: usize,
    depth: usize,
}

/// Parses a whole expression.
pub fn parse(source: &str) -> Result<Expr<'_>, CompileError> {
    let size = source.chars().count();
    if size > MOST_CHARACTERS {
        let message = format!("expression code point size exceeds limit: size: {size}, limit {MOST_CHARACTERS}");
        return Err(CompileError::at("", 0, message));
    }
    let end = Token { class: Class::End, text: "<EOF>", at: source.len() };
    let mut parser = Parser { source, tokens: lexer::tokens(source)?, end, next: 0, depth: 0 };
    let expr = parser.expression().map_err(|error| *error)?;
    if parser.peek(0).class == Class::End { Ok(expr) } else { Err(*parser.unexpected("<EOF>")) }
}

/// A binary operator's precedence and the name of its function.
fn binary_operator(symbol: &str) -> Option<(u8, &'static str)> {
    Some(match symbol {
        "||" => (1, "_||_"),
        "&&" => (2, "_&&_"),
        "==" => (3, "_==_"),
        "!=" => (3, "_!=_"),
        "<" => (3, "_<_"),
        "<=" => (3, "_<=_"),
        ">" => (3, "_>_"),
        ">=" => (3, "_>=_"),
        "in" => (3, "@in"),
        "+" => (4, "_+_"),
        "-" => (4, "_-_"),
        "*" => (5, "_*_"),
        "/" => (5, "_/_"),
        "%" => (5, "_%_"),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &Token<'a> {
        self.tokens.get(self.next + ahead).unwrap_or(&self.end)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek(0).text == symbol;
        self.next += usize::from(found);
        found
    }

    fn error(&self, at: usize, message: impl Display) -> Box<CompileError> {
        Box::new(CompileError::at(self.source, at, message))
    }

    fn unexpected(&self, wanted: &str) -> Box<CompileError> {
        let Token { text, at, .. } = self.peek(0);
        self.error(*at, format_args!("Syntax error: mismatched input '{text}' expecting {wanted}"))
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("'{symbol}'"))) }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        let Token { class: Class::Name, text, .. } = *self.peek(0) else { return Err(self.unexpected("IDENTIFIER")) };
        self.next += 1;
        Ok(text)
    }

    fn node(&self, at: usize, kind: Kind<'a>) -> Parsed<Expr<'a>> {
        let expr = Expr::new(at, kind);
        if expr.height > MOST_LEVELS { Err(self.error(at, "max recursion depth exceeded")) } else { Ok(expr) }
    }

    fn operator(&self, at: usize, name: &'a str, args: Vec<Expr<'a>>) -> Parsed<Expr<'a>> {
        self.node(at, Kind::Call { name, member: false, args })
    }

    fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.depth += 1;
        if self.depth > MOST_LEVELS {
            return Err(self.error(self.peek(0).at, "expression recursion limit exceeded: 250"));
        }
        let first = self.binary(1)?;
        let expr = if self.peek(0).text == "?" { self.choice(first) } else { Ok(first) };
        self.depth -= 1;
        expr
    }

    fn choice(&mut self, condition: Expr<'a>) -> Parsed<Expr<'a>> {
        let at = self.peek(0).at;
        self.next += 1;
        let then = self.binary(1)?;
        self.expect(":")?;
        let otherwise = self.expression()?;
        self.operator(at, "_?_:_", vec![condition, then, otherwise])
    }

    fn binary(&mut self, weakest: u8) -> Parsed<Expr<'a>> {
        let mut left = self.unary()?;
        while let Some((level, name)) = binary_operator(self.peek(0).text).filter(|(level, _)| *level >= weakest) {
            let Token { text: symbol, at, .. } = *self.peek(0);
            let mut args = vec![left];
            // A chain of `&&` or `||` is one call, so its length is not bounded by the depth.
            while (args.len() == 1 || level <= 2) && self.eat(symbol) {
                args.push(self.binary(level + 1)?);
            }
            left = self.operator(at, name, args)?;
        }
        Ok(left)
    }

    fn at_negative_number(&self) -> bool {
        self.peek(0).text == "-" && matches!(self.peek(1).class, Class::Int | Class::Literal(Val::Double(_)))
    }

    fn unary(&mut self) -> Parsed<Expr<'a>> {
        let Token { text: symbol, at, .. } = *self.peek(0);
        let mut odd = false;
        if symbol == "!" || symbol == "-" && !self.at_negative_number() {
            while self.eat(symbol) {
                odd = !odd;
            }
        }
        let mut operand = self.primary()?;
        while matches!(self.peek(0).text, "." | "[") {
            operand = self.suffix(operand)?;
        }
        if odd { self.operator(at, if symbol == "!" { "!_" } else { "-_" }, vec![operand]) } else { Ok(operand) }
    }

    fn suffix(&mut self, target: Expr<'a>) -> Parsed<Expr<'a>> {
        let Token { text: symbol, at, .. } = *self.peek(0);
        self.next += 1;
        let optional = self.eat("?");
        if symbol == "[" {
            let index = self.expression()?;
            self.expect("]")?;
            return self.operator(at, if optional { "_[?_]" } else { "_[_]" }, vec![target, index]);
        }
        let field = self.name()?;
        if !optional && self.peek(0).text == "(" {
            return self.call(field, vec![target]);
        }
        self.node(at, Kind::Select { target: Box::new(target), field, optional })
    }

    fn call(&mut self, name: &'a str, mut args: Vec<Expr<'a>>) -> Parsed<Expr<'a>> {
        let (at, member) = (self.peek(0).at, !args.is_empty());
        self.next += 1;
        let mut more = self.peek(0).text != ")";
        while more {
            args.push(self.expression()?);
            more = self.eat(",");
        }
        self.expect(")")?;
        self.node(at, Kind::Call { name, member, args })
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        match self.peek(0) {
            Token { text: "[" | "{", .. } => self.collection(),
            Token { text: ".", .. } | Token { class: Class::Name, .. } => self.named(),
            _ => self.literal(),
        }
    }

    fn literal(&mut self) -> Parsed<Expr<'a>> {
        let at = self.peek(0).at;
        let negative = self.at_negative_number() && self.eat("-");
        let value = match &self.peek(0).class {
            Class::Int => {
                let signed = |magnitude| if negative { -i128::from(magnitude) } else { i128::from(magnitude) };
                let value = lexer::magnitude(self.peek(0).text).and_then(|magnitude| signed(magnitude).try_into().ok());
                Val::Int(value.ok_or_else(|| self.error(at, "invalid int literal"))?)
            }
            Class::Literal(Val::Double(value)) if negative => Val::Double(-value),
            Class::Literal(value) => value.clone(),
            _ => return Err(self.unexpected("an expression")),
        };
        self.next += 1;
        self.node(at, Kind::Literal(value))
    }

    fn collection(&mut self) -> Parsed<Expr<'a>> {
        let Token { text: bracket, at, .. } = *self.peek(0);
        self.next += 1;
        let kind = if bracket == "[" {
            Kind::List(self.members("]", |_| Ok(()))?)
        } else {
            Kind::Map(self.members("}", Self::expression)?)
        };
        self.node(at, kind)
    }

    fn members<K>(&mut self, close: &str, read_key: fn(&mut Self) -> Parsed<K>) -> Parsed<Vec<Member<'a, K>>> {
        let mut members = Vec::new();
        let mut more = !self.eat(",");
        while more && self.peek(0).text != close {
            let optional = self.eat("?");
            let key = read_key(self)?;
            if close == "}" {
                self.expect(":")?;
            }
            members.push(Member { key, optional, value: self.expression()? });
            more = self.eat(",");
        }
        self.expect(close).map(|()| members)
    }

    /// A name, a global call or a struct literal.
    fn named(&mut self) -> Parsed<Expr<'a>> {
        self.eat(".");
        let at = self.peek(0).at;
        let name = self.name()?;
        let mut ahead = 0;
        while self.peek(ahead).text == "." && self.peek(ahead + 1).class == Class::Name {
            ahead += 2;
        }
        if self.peek(ahead).text == "{" {
            return self.structure(name, ahead);
        }
        if RESERVED.contains(&name) {
            return Err(self.error(at, format_args!("reserved identifier: {name}")));
        }
        if self.peek(0).text == "(" { self.call(name, Vec::new()) } else { self.node(at, Kind::Name(name)) }
    }

    fn structure(&mut self, first: &str, brace: usize) -> Parsed<Expr<'a>> {
        let name = [first].into_iter().chain((0..brace).map(|ahead| self.peek(ahead).text)).collect();
        let at = self.peek(brace).at;
        self.next += brace + 1;
        let fields = self.members("}", Self::name)?;
        self.node(at, Kind::Struct(name, fields))
    }
}
