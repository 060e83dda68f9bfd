//! Tokens by KiCad's rules. The scanner works on bytes, so that text which is never read need not be UTF-8.

use std::borrow::Cow;

use crate::error::{Fault, Problem};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Open,
    Close,
    Bare(&'a [u8]),
    /// Without its quotes, but with its escapes.
    Quoted(&'a [u8]),
}

#[derive(Clone, Debug)]
pub(super) struct Tokens<'a> {
    source: &'a [u8],
    /// The first byte of the last token.
    pub start: usize,
    /// The byte after the last token.
    pub end: usize,
}

#[inline]
fn is_blank(byte: u8) -> bool {
    byte <= b' '
}

fn ends_line(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

#[inline]
fn ends_atom(byte: u8) -> bool {
    is_blank(byte) || byte == b'(' || byte == b')'
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a [u8], at: usize) -> Self {
        Self { source, start: at, end: at }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Token<'a>>, Fault> {
        loop {
            self.start = self.find(self.end, |byte| !is_blank(byte));
            let (token, end) = match self.source.get(self.start) {
                None => return Ok(None),
                Some(b'(') => (Token::Open, self.start + 1),
                Some(b')') => (Token::Close, self.start + 1),
                Some(b'"') => {
                    let quote = self.closing_quote(self.start)?;
                    (Token::Quoted(&self.source[self.start + 1..quote]), quote + 1)
                }
                Some(b'#') if self.begins_line(self.start) => {
                    self.end = self.find(self.start, ends_line);
                    continue;
                }
                Some(_) => {
                    let end = self.find(self.start, ends_atom);
                    (Token::Bare(&self.source[self.start..end]), end)
                }
            };
            self.end = end;
            return Ok(Some(token));
        }
    }

    /// Passes over the rest of the list that the last token opened.
    ///
    /// Every byte of a file goes through here, so it looks only at the few that can change the depth.
    pub fn skip_list(&mut self) -> Result<(), Fault> {
        let (mut at, mut depth, mut string_end) = (self.start, 0, 0);
        loop {
            // One comparison finds `"`, `#`, `(` and `)`, among a few rare others.
            at = self.find(at, |byte| byte.wrapping_sub(b'"') < 8);
            match self.source.get(at) {
                None => return Err(Problem::UnclosedList.at(self.start)),
                Some(b'(') if self.source[at..].starts_with(b"(teardrops") => at = self.end_of_teardrops(at)? - 1,
                Some(b'(') if depth == limits::NESTING => return Err(Problem::TooDeep.at(at)),
                Some(b'(') => depth += 1,
                Some(b')') => depth -= 1,
                Some(b'"') if at == string_end || self.begins_token(at) => {
                    at = self.closing_quote(at)?;
                    string_end = at + 1;
                }
                Some(b'#') if self.begins_line(at) => at = self.find(at, ends_line) - 1,
                Some(_) => {}
            }
            at += 1;
            if depth == 0 {
                self.end = at;
                return Ok(());
            }
        }
    }

    /// Within `teardrops`, KiCad lets a key go without its opening parenthesis, and some versions write one so.
    fn end_of_teardrops(&self, open: usize) -> Result<usize, Fault> {
        let mut tokens = Self::new(self.source, open + 1);
        tokens.next()?;
        let mut depth = 1_usize;
        while depth > 0 {
            match tokens.next()?.ok_or(Problem::UnclosedList.at(open))? {
                Token::Open => depth += 1,
                Token::Bare(word) if depth == 1 && !matches!(word, b"yes" | b"no") => depth += 1,
                Token::Close => depth -= 1,
                Token::Bare(_) | Token::Quoted(_) => {}
            }
        }
        Ok(tokens.end)
    }

    #[inline]
    fn find(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        self.source[from..].iter().position(|&byte| wanted(byte)).map_or(self.source.len(), |offset| from + offset)
    }

    fn closing_quote(&self, open: usize) -> Result<usize, Fault> {
        let mut at = open + 1;
        loop {
            at = self.find(at, |byte| matches!(byte, b'"' | b'\\' | b'\n'));
            match self.source[at..] {
                [b'"', ..] => return Ok(at),
                [b'\\', next, ..] if next != b'\n' => at += 2,
                _ => return Err(Problem::UnclosedString.at(open)),
            }
        }
    }

    /// Whether the quote at `at` opens a string. Inside a bare atom it is an ordinary character.
    #[inline]
    fn begins_token(&self, at: usize) -> bool {
        self.source[..at].last().is_none_or(|&byte| ends_atom(byte))
    }

    fn begins_line(&self, at: usize) -> bool {
        self.source[..at].iter().copied().rfind(|&byte| ends_line(byte) || !is_blank(byte)).is_none_or(ends_line)
    }
}

/// The bytes that a quoted string stands for.
pub(super) fn unescaped(mut rest: &[u8]) -> Cow<'_, [u8]> {
    if !rest.contains(&b'\\') {
        return Cow::Borrowed(rest);
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, tail @ ..] = rest {
        let (byte, used) = if *first == b'\\' { escape(tail) } else { (*first, 0) };
        bytes.push(byte);
        rest = &tail[used..];
    }
    Cow::Owned(bytes)
}

/// The byte that a backslash before `tail` stands for, and how much of `tail` that takes.
fn escape(tail: &[u8]) -> (u8, usize) {
    let number = |digits: &[u8], most: usize, radix: u32| {
        let values = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
        let (value, count) = values.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
        (count > 0).then_some((value as u8, count))
    };
    match tail {
        [byte @ (b'"' | b'\\'), ..] => (*byte, 1),
        [b'a', ..] => (0x07, 1),
        [b'b', ..] => (0x08, 1),
        [b't', ..] => (b'\t', 1),
        [b'n', ..] => (b'\n', 1),
        [b'v', ..] => (0x0B, 1),
        [b'f', ..] => (0x0C, 1),
        [b'r', ..] => (b'\r', 1),
        [b'x', digits @ ..] => number(digits, 2, 16).map_or((b'x', 1), |(byte, count)| (byte, count + 1)),
        digits => number(digits, 3, 8).unwrap_or((b'\\', 0)),
    }
}
