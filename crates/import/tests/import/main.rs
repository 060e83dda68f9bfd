//! Tiny boards, each read through the public interface.

#![allow(clippy::disallowed_methods, reason = "nothing here depends on a last bit")]

mod boards;
mod circuit;
mod custom_rules;
mod files;
mod geometry;
mod limits;
mod locks;
mod outlines;
mod rule_language;
mod settings;
