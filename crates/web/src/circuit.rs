//! What is guessed of each net, for the page's table.

use copperwave_board::{LayerId, NetId};
use copperwave_circuit::{Evidence, Role};
use copperwave_pipeline::Opened;
use serde::Serialize;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NetGuess<'a> {
    name: &'a str,
    role: Role,
    amps: Option<f64>,
    /// What each was guessed from; `None` for what the user stated, and for a plain signal.
    role_reason: Option<&'a str>,
    current_reason: Option<&'a str>,
    /// The width that the rules give it on the front.
    width_mm: f64,
}

/// Of each net with two pads or more.
pub fn guesses(Opened { board, intent, .. }: &Opened) -> Vec<NetGuess<'_>> {
    let mut pads = vec![0_usize; board.nets.len()];
    board.pads.iter().filter_map(|pad| pad.net).for_each(|net| pads[net.index()] += 1);
    let guess = |id: NetId| {
        let net = intent.net(id);
        NetGuess {
            name: &board.net(id).name,
            role: net.role(),
            amps: net.current.as_ref().map(|current| current.value.0),
            role_reason: net.role.as_ref().and_then(|role| reason(&role.evidence)),
            current_reason: net.current.as_ref().and_then(|current| reason(&current.evidence)),
            width_mm: board.track_widths(id, LayerId::from_index(0)).preferred.mm(),
        }
    };
    board.net_ids().filter(|net| pads[net.index()] > 1).map(guess).collect()
}

fn reason(evidence: &Evidence) -> Option<&str> {
    match evidence {
        Evidence::Stated => None,
        Evidence::Guessed(reason) => Some(reason),
    }
}
