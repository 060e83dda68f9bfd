#![allow(clippy::disallowed_methods, reason = "nothing here depends on a last bit")]

mod boards;
mod findings;
mod resistance;
