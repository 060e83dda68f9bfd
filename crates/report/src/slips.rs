//! Things that no rule forbids and that the designer probably did not mean.

use copperwave_board::{Board, NetId, Routing};

use crate::{Kind, Remark};

/// Supply nets that `routing` lays at the default width, classes with no members, and named nets with one pad.
pub fn likely_slips(board: &Board, routing: &Routing) -> Vec<Remark> {
    let about = |kind, net: NetId| Remark::new(kind, &board.net(net).name).on_net(board, Some(net));
    let mut pads = vec![Vec::new(); board.nets.len()];
    for pad in &board.pads {
        if let Some(net) = pad.net {
            pads[net.index()].push(pad.position);
        }
    }
    let thin = board.net_ids().filter(|&net| is_supply(&board.net(net).name) && runs_thin(board, routing, net));
    let empty = board.rules.class_names.iter().filter(|&class| {
        *class != board.rules.default_class.name && !board.nets.iter().any(|net| net.class_names.contains(class))
    });
    let lone = board.net_ids().filter_map(|net| match pads[net.index()][..] {
        [place] if !is_generated(&board.net(net).name) && !is_poured(board, net) => {
            Some(about(Kind::LonePad, net).at(place))
        }
        _ => None,
    });
    let thin = thin.map(|net| about(Kind::ThinSupply, net));
    thin.chain(empty.map(|class| Remark::new(Kind::EmptyClass, class))).chain(lone).collect()
}

fn runs_thin(board: &Board, routing: &Routing, net: NetId) -> bool {
    let widest = routing.tracks.iter().filter(|track| track.net == Some(net)).map(|track| track.width).max();
    let default = board.rules.default_class.track_width.max(board.rules.minimums.track_width);
    widest.is_some_and(|width| width <= default) && !is_poured(board, net)
}

fn is_poured(board: &Board, net: NetId) -> bool {
    board.zones.iter().any(|zone| zone.net == Some(net) && !zone.teardrop)
}

/// By the names that schematics give to power symbols: a known word, or a voltage such as `+3V3` or `-12V`.
fn is_supply(name: &str) -> bool {
    const WORDS: [&str; 13] =
        ["GND", "VCC", "VDD", "VSS", "VEE", "VBUS", "VBAT", "VBATT", "BATT", "VIN", "VOUT", "VSYS", "VMOT"];
    let name = name.rsplit('/').next().unwrap_or(name).trim_start_matches(['+', '-']).to_ascii_uppercase();
    // One letter may qualify a word, as in AGND and VDDA.
    let is_word = WORDS.iter().any(|word| name.contains(word) && name.len() <= word.len() + 1);
    let is_voltage = name.split_once('V').is_some_and(|(volts, rest)| {
        volts.starts_with(|c: char| c.is_ascii_digit())
            && volts.parse::<f32>().is_ok()
            && rest.trim_start_matches(|c: char| c.is_ascii_digit()).len() <= 1
    });
    is_word || is_voltage
}

/// The names that editors make up for wires without a label.
fn is_generated(name: &str) -> bool {
    ["unconnected-(", "Net-(", "N-0", "N$"].iter().any(|prefix| name.starts_with(prefix))
}

#[cfg(test)]
mod tests {
    use super::is_supply;

    #[test]
    fn supplies_are_told_from_signals_that_sound_like_them() {
        for name in ["GND", "AGND", "/power/VDDA", "+3V3", "-12V", "3.3V", "+5VA", "+BATT", "vbus"] {
            assert!(is_supply(name), "{name}");
        }
        for name in ["/SDA", "VBUS_SENSE", "5V_EN", "DRIVING", "INFV", "V", "Net-(U1-VCC)"] {
            assert!(!is_supply(name), "{name}");
        }
    }
}
