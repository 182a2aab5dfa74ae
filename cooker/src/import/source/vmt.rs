//! The text of a .vmt file.
//!
//! The engine forgives unquoted words, stray backslashes and missing braces, and files that
//! ship with games rely on all three, so this cannot fail.

use std::collections::BTreeMap;
use std::iter::Peekable;

use crate::text;

use crate::import::limits;

/// Keys in lower case, with their values.
pub type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// In lower case. That of the outermost block is the shader's.
    pub name: String,
    pub values: Values,
    pub blocks: Vec<Block>,
}

pub fn parse(bytes: &[u8]) -> Block {
    let text = text::decode(bytes);
    let mut tokens = Tokens(&text).peekable();
    let shader = match tokens.next_if(|token| matches!(token, Token::Word(_))) {
        Some(Token::Word(shader)) => shader,
        _ => "",
    };
    tokens.next_if_eq(&Token::Open);
    block(shader, &mut tokens, 0)
}

fn block(name: &str, tokens: &mut Peekable<Tokens>, depth: usize) -> Block {
    let mut result = Block {
        name: name.to_lowercase(),
        ..Block::default()
    };
    while let Some(token) = tokens.next() {
        let key = match token {
            Token::Word(key) => key,
            Token::Close => break,
            Token::Open | Token::Condition(_) => continue,
        };
        let mut applies = take_condition(tokens);
        match tokens.next_if(|token| *token != Token::Close) {
            Some(Token::Word(value)) => {
                applies &= take_condition(tokens);
                if applies {
                    result
                        .values
                        .insert(key.to_lowercase(), value.trim().to_owned());
                }
            }
            Some(Token::Open) if depth < limits::NESTING => {
                let inner = block(key, tokens, depth + 1);
                result.blocks.extend(applies.then_some(inner));
            }
            _ => {}
        }
    }
    result
}

/// Takes a condition such as `[$X360]`, and says whether it holds on a PC.
fn take_condition(tokens: &mut Peekable<Tokens>) -> bool {
    let Some(Token::Condition(condition)) =
        tokens.next_if(|token| matches!(token, Token::Condition(_)))
    else {
        return true;
    };
    let holds = |term: &str| term.contains("$win") != term.contains('!');
    condition
        .to_lowercase()
        .split("||")
        .any(|terms| terms.split("&&").all(holds))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Condition(&'a str),
    Open,
    Close,
}

struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    /// Takes the text before the first character that `ends` it.
    fn until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.find(ends).unwrap_or(self.0.len()));
        taken
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.0
            .strip_prefix(prefix)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    /// Takes the text up to `close` or, if that was forgotten, the end of the line.
    fn enclosed(&mut self, close: &str) -> &'a str {
        let inner = self.until(|c| close.contains(c) || c == '\n' || c == '\r');
        self.skip(close);
        inner
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let is_blank = |c: char| c.is_whitespace() || c.is_control();
        self.until(|c| !is_blank(c));
        while self.skip("//") {
            self.until(|c| c == '\n' || c == '\r');
            self.until(|c| !is_blank(c));
        }
        Some(if self.0.is_empty() {
            return None;
        } else if self.skip("{") {
            Token::Open
        } else if self.skip("}") {
            Token::Close
        } else if self.skip("\"") {
            Token::Word(self.enclosed("\""))
        } else if self.skip("[") {
            let inner = self.enclosed("]");
            if inner.contains('$') {
                Token::Condition(inner)
            } else {
                Token::Word(inner)
            }
        } else {
            Token::Word(self.until(|c| is_blank(c) || matches!(c, '"' | '{' | '}')))
        })
    }
}
