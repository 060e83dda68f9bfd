//! KiCad's s-expressions: a scanner that finds items, and `lexpr` for those that are read.
//!
//! `lexpr` alone takes atoms such as `5E3F1A2B`, `+5V` and `#PWR01` for Lisp, so it only ever sees text that the
//! scanner has rewritten.

mod span;
mod token;
mod tree;

pub use span::Span;
pub(crate) use tree::{Atom, List, millimetres};

pub(crate) const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
