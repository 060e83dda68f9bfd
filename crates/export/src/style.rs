//! How one file spells and lays out its items.

use copperwave_board::{LayerId, NetId, Nm, Point};
use copperwave_import::{Dialect, Document, Span};

use crate::ids::Ids;

pub(crate) struct Style<'d> {
    pub document: &'d Document,
    pub dialect: Dialect,
    newline: &'static str,
    /// One level of it.
    indent: String,
}

impl<'d> Style<'d> {
    pub fn of(document: &'d Document, items: &[Span]) -> Self {
        let (source, dialect) = (document.source(), document.dialect());
        let first_line = source.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let layers = items.iter().find(|item| item.name() == b"layers").map_or(0, |item| item.range().start);
        let before = source[..layers].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let indent = match str::from_utf8(before) {
            Ok(blank) if blank.len() <= 8 && blank.trim_matches([' ', '\t']).is_empty() => blank,
            _ if dialect.has_line_per_child() => "\t",
            _ => "  ",
        };
        let newline = if first_line.ends_with(b"\r") { "\r\n" } else { "\n" };
        Self { document, dialect, newline, indent: indent.to_owned() }
    }

    /// Begins a new line at this depth, where the board's items are at 1.
    pub fn line(&self, out: &mut String, depth: usize, text: &str) {
        out.push_str(self.newline);
        out.extend(std::iter::repeat_n(self.indent.as_str(), depth));
        out.push_str(text);
    }

    /// Writes a top-level item and its id, all but the closing parenthesis.
    pub fn open_item(&self, out: &mut String, ids: &mut Ids, head: &str, mut fields: Vec<String>) {
        if self.dialect.has_uuid_key() {
            fields.push(format!("(uuid \"{}\")", ids.for_item(&fields)));
        } else if self.dialect.is_modern() {
            fields.push(format!("(tstamp {})", ids.for_item(&fields)));
        } else if head == "(zone" {
            // KiCad ranks zones by their ids, so these may not be left to chance.
            fields.push(format!("(tstamp {:08X})", ids.for_item(&fields).as_fields().0 >> 1));
        }
        self.line(out, 1, head);
        for field in fields {
            if self.dialect.has_line_per_child() {
                self.line(out, 2, &field);
            } else {
                out.extend([" ", &field]);
            }
        }
    }

    pub fn write_item(&self, out: &mut String, ids: &mut Ids, head: &str, fields: Vec<String>) {
        self.open_item(out, ids, head, fields);
        if self.dialect.has_line_per_child() { self.line(out, 1, ")") } else { out.push(')') }
    }

    pub fn layer(&self, layer: LayerId) -> String {
        let name = self.document.layer_name(layer);
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'));
        if is_plain && !name.is_empty() && !self.dialect.is_modern() { name.to_owned() } else { quoted(name) }
    }

    pub fn net(&self, net: Option<NetId>) -> String {
        match (self.dialect.names_nets(), net.map_or(Some(0), |net| self.document.net_number(net))) {
            (false, Some(number)) => format!("(net {number})"),
            _ => format!("(net {})", self.net_name(net)),
        }
    }

    pub fn net_name(&self, net: Option<NetId>) -> String {
        quoted(net.map_or("", |net| &self.document.board.net(net).name))
    }
}

pub(crate) fn point(name: &str, point: Point) -> String {
    format!("({name} {} {})", Nm(point.x), Nm(point.y))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r"))
}
