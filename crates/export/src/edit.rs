//! Changes to a file's bytes.

use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn insertion(at: usize, text: impl Into<String>) -> Self {
        Self { range: at..at, text: text.into() }
    }

    /// Takes the white space before the item too, unless that is what ends a comment.
    pub fn removal(source: &[u8], item: Range<usize>) -> Self {
        let before = source[..item.start].trim_ascii_end();
        let follows_item = before.ends_with(b")") && !ends_in_comment(before);
        Self { range: if follows_item { before.len() } else { item.start }..item.end, text: String::new() }
    }
}

fn ends_in_comment(text: &[u8]) -> bool {
    // A file on one line must not be searched to its start for each item.
    const LONGEST_COMMENT: usize = 1024;
    let tail = &text[text.len().saturating_sub(LONGEST_COMMENT)..];
    match tail.iter().rposition(|byte| matches!(byte, b'\n' | b'\r')) {
        Some(newline) => tail[newline..].trim_ascii_start().starts_with(b"#"),
        None => true,
    }
}

/// Invariant: no two edits overlap.
pub(crate) fn apply(source: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut output = Vec::with_capacity(source.len() + edits.iter().map(|edit| edit.text.len()).sum::<usize>());
    let mut copied = 0;
    for Edit { range, text } in edits {
        output.extend_from_slice(&source[copied..range.start]);
        output.extend_from_slice(text.as_bytes());
        copied = range.end;
    }
    output.extend_from_slice(&source[copied..]);
    output
}
