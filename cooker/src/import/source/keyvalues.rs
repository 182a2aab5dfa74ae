//! Valve's KeyValues text, which materials and `gameinfo.txt` are written in.
//!
//! The engine forgives unquoted words, stray backslashes and missing braces, and files that ship
//! with games rely on all three, so this cannot fail.

use std::iter::Peekable;

use crate::import::limits;
use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// In lower case. That of a material's outermost block is its shader's.
    pub name: String,
    /// In the order written and with any repeats. Keys are in lower case.
    pub values: Vec<(String, String)>,
    pub blocks: Vec<Block>,
}

impl Block {
    pub fn block(&self, name: &str) -> Option<&Self> {
        self.blocks.iter().find(|block| block.name == name)
    }
}

pub fn parse(bytes: &[u8]) -> Block {
    let text = text::decode(bytes);
    let mut tokens = Tokens {
        rest: &text,
        line: 0,
    }
    .peekable();
    let name = match tokens.next_if(|(token, _)| matches!(token, Token::Word(_))) {
        Some((Token::Word(name), _)) => name,
        _ => "",
    };
    tokens.next_if(|(token, _)| *token == Token::Open);
    block(name, &mut tokens, 0)
}

fn block(name: &str, tokens: &mut Peekable<Tokens>, depth: usize) -> Block {
    let mut result = Block {
        name: name.to_lowercase(),
        ..Block::default()
    };
    while let Some((token, line)) = tokens.next() {
        let key = match token {
            Token::Word(key) => key,
            Token::Close => break,
            Token::Open | Token::Condition(_) => continue,
        };
        let mut applies = take_condition(tokens);
        // A key with no value must not swallow the key on the next line.
        let is_value = |&(token, own_line): &(Token, usize)| match token {
            Token::Word(word) => {
                own_line == line
                    || !(word.starts_with(['$', '%'])
                        || word.contains("?$")
                        || word.eq_ignore_ascii_case("proxies"))
            }
            other => other != Token::Close,
        };
        match tokens.next_if(is_value) {
            Some((Token::Word(value), _)) => {
                applies &= take_condition(tokens);
                result
                    .values
                    .extend(applies.then(|| (key.to_lowercase(), value.trim().to_owned())));
            }
            Some((Token::Open, _)) if depth < limits::NESTING => {
                let inner = block(key, tokens, depth + 1);
                result.blocks.extend(applies.then_some(inner));
            }
            _ => {}
        }
    }
    result
}

/// Takes a condition such as `[$X360]`, and says whether it holds on a Windows PC.
fn take_condition(tokens: &mut Peekable<Tokens>) -> bool {
    let Some((Token::Condition(condition), _)) =
        tokens.next_if(|(token, _)| matches!(token, Token::Condition(_)))
    else {
        return true;
    };
    let holds = |term: &str| term.contains("$win") != term.contains('!');
    (condition.to_lowercase().split("||")).any(|terms| terms.split("&&").all(holds))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Condition(&'a str),
    Open,
    Close,
}

/// Gives each token with a number that changes when the line does.
struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

const LINE_ENDS: [char; 2] = ['\n', '\r'];

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control()
}

impl<'a> Tokens<'a> {
    /// Takes the text before the first character that `ends` it.
    fn until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self
            .rest
            .split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        taken
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Takes the text up to `close` or, if that was forgotten, the end of the line.
    fn enclosed(&mut self, close: &str) -> &'a str {
        let inner = self.until(|c| close.contains(c) || LINE_ENDS.contains(&c));
        self.skip(close);
        inner
    }

    /// A `//` inside a word is a comment if more words follow on its line. Otherwise it may be a
    /// doubled separator in a path, which is for the reader of the value to tell.
    fn unquoted(&mut self) -> &'a str {
        let start = self.rest;
        let word = self.until(|c| is_blank(c) || matches!(c, '"' | '{' | '}' | ';'));
        let after = self.rest.trim_start_matches([' ', '\t']);
        let is_last = after.is_empty()
            || after.starts_with(['\n', '\r', '}', '$', ';'])
            || after.starts_with("//")
            || after.starts_with("\"$");
        match word
            .rfind("//")
            .filter(|at| !is_last || at + 2 == word.len())
        {
            Some(at) => {
                self.rest = &start[at..];
                &word[..at]
            }
            None => word,
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (Token<'a>, usize);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            // People end lines as they do in other languages.
            let gap = self.until(|c| !(is_blank(c) || c == ';' || c == ','));
            self.line += usize::from(gap.contains(LINE_ENDS));
            if !self.skip("//") {
                break;
            }
            self.until(|c| LINE_ENDS.contains(&c));
        }
        let token = if self.rest.is_empty() {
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
            Token::Word(self.unquoted())
        };
        Some((token, self.line))
    }
}
