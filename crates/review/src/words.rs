//! Figures and names as findings give them.

use copperwave_board::{Board, LayerId, NetId, PadId, maths};

/// To three significant digits, without trailing zeros or an exponent.
pub fn significant(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

/// To two digits, or to the unit from ten up.
pub fn rough(value: f64) -> f64 {
    if value.abs() >= 10.0 { value.round() } else { format!("{value:.1e}").parse().unwrap_or(value) }
}

/// The same, but never less: for a size that is advised.
pub fn rough_up(value: f64) -> f64 {
    let step = maths::pow(10.0, maths::log10(value).floor() - 1.0).min(1.0);
    rough((value / step).ceil() * step)
}

pub fn net_name(board: &Board, net: NetId) -> &str {
    &board.net(net).name
}

pub fn layer_name(board: &Board, layer: LayerId) -> &str {
    &board.layers[layer.index()].label
}

/// The reference of a pad's part.
pub fn part_name(board: &Board, pad: PadId) -> &str {
    &board.footprint(board.pad(pad).footprint).reference
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
