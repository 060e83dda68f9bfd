//! Why a board cannot be routed as asked.

use std::path::PathBuf;

use copperwave_board::Nm;
use copperwave_circuit::Role;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Import(#[from] copperwave_import::ImportError),
    #[error(transparent)]
    Route(#[from] copperwave_flow::RouteError),
    #[error("{}:{line}: {message}", path.display())]
    Config { path: PathBuf, line: usize, message: String },
    #[error("no {what} matches '{name}'{}", nearest.as_ref().map(|near| format!("; did you mean '{near}'?")).unwrap_or_default())]
    NoMatch { what: &'static str, name: String, nearest: Option<String> },
    #[error("--reroute needs a choice of nets, if only --nets '*'")]
    RerouteWithoutChoice,
    #[error("the rules do not let net {net} be {asked} mm wide; they give it {allowed} mm")]
    WidthRefused { net: String, asked: Nm, allowed: Nm },
    #[error("{rule} does not allow a pour of {net}")]
    PourRefused { net: String, rule: String },
    #[error("no current is known to flow through the copper of net {0}; route it, or give it one with --current")]
    NoCurrent(String),
    #[error(
        "the role `{role}` of {nets} does not go with its current; a ground, a supply or a heavy net has one, and no other"
    )]
    RoleAgainstCurrent { nets: String, role: Role },
    #[error("net {0} is named in more than one pair")]
    PairedTwice(String),
}
