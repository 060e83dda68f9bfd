//! Which nets are pairs, and how wide and how far apart their tracks are.

use copperwave_board::rules::{Constraint, NetClass, Place};
use copperwave_board::{Board, Copper, LayerId, NetId, Nm, PadId, Point, Track};
use copperwave_circuit::{Evidence, Intent};

use super::stations::{Station, stations};
use crate::impedance::Lines;

/// Tracks wider than this carry current, unless their class has sizes for pairs.
const WIDEST_SIGNAL: Nm = Nm::from_um(450);

/// A net with more pads is no link between a few parts.
const MOST_PADS: usize = 64;

/// What the names of supplies and loads begin with, and then those that count only as a whole word.
const POWER_PREFIXES: [&str; 22] = [
    "BAT", "VBAT", "VCC", "VDD", "VSS", "VEE", "VBUS", "VIN", "VOUT", "VSYS", "VMOT", "VLED", "PWR", "POWER", "SUPPLY",
    "SOLAR", "CELL", "LOAD", "MOT", "SPK", "SPEAKER", "HEAT",
];
const POWER_WORDS: [&str; 12] = ["V", "VS", "VM", "B", "M", "DC", "HV", "PV", "LED", "FAN", "COIL", "PUMP"];

/// A pair's tracks on one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: Nm,
    pub gap: Nm,
}

impl Size {
    /// From the middle of one track to that of the other.
    pub fn pitch(self) -> Nm {
        self.width + self.gap
    }
}

/// Two nets that carry one signal.
#[derive(Clone, Debug)]
pub struct Pair {
    pub nets: [NetId; 2],
    /// By layer.
    sizes: Vec<Size>,
    pub stations: Vec<Station>,
}

impl Pair {
    pub fn on(&self, layer: LayerId) -> Size {
        self.sizes[layer.index()]
    }

    pub fn widest_gap(&self) -> Nm {
        self.sizes.iter().map(|size| size.gap).max().unwrap_or_default()
    }
}

/// What says that two nets are a pair, from the surest down.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Witness {
    User,
    Circuit,
    Hint,
}

/// The pairs of the circuit, those that KiCad knows by their names, and what either become beyond parts in series.
pub fn find(board: &Board, intent: &Intent) -> Vec<Pair> {
    let in_order = |net: NetId| {
        let partner = board.net(net).partner?;
        board.net(net).name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').strip_suffix(['P', '+'])?;
        Some(([net, partner], Witness::Hint))
    };
    let read = intent.pairs.iter().map(|pair| {
        ([pair.nets[0], pair.nets[1]], if pair.evidence == Evidence::Stated { Witness::User } else { Witness::Circuit })
    });
    let mut candidates: Vec<_> = read.chain(board.net_ids().filter_map(in_order)).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let (mut all_pads, mut parts) = (vec![Vec::new(); board.nets.len()], vec![Vec::new(); board.footprints.len()]);
    for id in board.pad_ids().filter(|&id| !board.pad(id).copper.is_empty()) {
        board.pad(id).net.inspect(|net| all_pads[net.index()].push(id));
        parts[board.pad(id).footprint.index()].push(id);
    }
    let (mut pairs, mut taken, mut next) = (Vec::new(), vec![false; board.nets.len()], 0);
    let lines = Lines::new(board, intent);
    while let Some(&(nets, witness)) = candidates.get(next) {
        next += 1;
        let is_usable = |net: &NetId| !taken[net.index()] && (2..=MOST_PADS).contains(&all_pads[net.index()].len());
        if nets[0] == nets[1] || !nets.iter().all(is_usable) {
            continue;
        }
        let pads = nets.map(|net| &all_pads[net.index()][..]);
        let stations = stations(board, pads);
        let is_power = |&net: &NetId| is_poured(board, net) || sounds_like_power(&board.net(net).name);
        let is_signal = stations.len() >= 2
            && !nets.iter().any(is_power)
            && !intent.crystals.iter().any(|crystal| crystal.nets.contains(&nets[0]))
            && (witness == Witness::Circuit || looks_like_a_signal(board, nets, pads, &stations));
        if witness == Witness::User || has_pair_rule(board, nets) || is_signal {
            nets.iter().for_each(|net| taken[net.index()] = true);
            let onward = stations.iter().filter_map(|station| beyond(board, station, &parts));
            // Two like parts may also lead to quite different things, such as an input and a bias.
            let are_alike = |[one, other]: &[NetId; 2]| all_pads[one.index()].len() == all_pads[other.index()].len();
            candidates.extend(onward.filter(are_alike).map(|nets| (nets, Witness::Hint)));
            let sizes = board.all_layers().iter().map(|layer| size(board, &lines, nets, layer)).collect();
            pairs.push(Pair { nets, sizes, stations });
        }
    }
    pairs
}

/// Whether the two nets are thin and go to the same places, as the halves of a signal do and those of a supply do not.
fn looks_like_a_signal(board: &Board, nets: [NetId; 2], pads: [&[PadId]; 2], stations: &[Station]) -> bool {
    let pads = pads.into_iter().flatten();
    let strays = pads.clone().filter(|&&pad| !stations.iter().any(|station| station.holds(board, pad)));
    let is_wide =
        |net: NetId| board.net(net).class.track_width > WIDEST_SIGNAL && !has_pair_sizes(&board.net(net).class);
    strays.count() * 3 <= pads.count() && !nets.into_iter().any(is_wide)
}

/// The nets on the far side of a station that is two like parts with two pads each.
fn beyond(board: &Board, station: &Station, parts: &[Vec<PadId>]) -> Option<[NetId; 2]> {
    let [port] = station.ports[..] else { return None };
    let [one, other] = port.map(|pad| board.pad(pad).footprint);
    let far_net = |near: PadId| match parts[board.pad(near).footprint.index()][..] {
        [a, b] => board.pad(if a == near { b } else { a }).net,
        _ => None,
    };
    let are_twins = one != other && board.footprint(one).library_id == board.footprint(other).library_id;
    are_twins.then_some([far_net(port[0])?, far_net(port[1])?])
}

fn is_poured(board: &Board, net: NetId) -> bool {
    board.zones.iter().any(|zone| zone.net == Some(net) && !zone.teardrop)
}

fn has_pair_rule(board: &Board, nets: [NetId; 2]) -> bool {
    let limits = |constraint| board.net_bounds(constraint, nets[0], None).max.is_some();
    board.net(nets[0]).partner == Some(nets[1]) && (limits(Constraint::PairUncoupled) || limits(Constraint::PairGap))
}

fn has_pair_sizes(class: &NetClass) -> bool {
    let untouched = NetClass::default();
    (class.pair_width, class.pair_gap) != (untouched.pair_width, untouched.pair_gap)
}

fn sounds_like_power(name: &str) -> bool {
    let label = name.rsplit('/').next().unwrap_or(name).to_ascii_uppercase();
    let words: Vec<_> = label.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()).collect();
    // A single letter says something only as the whole name: `USB_B+` is a port, and `B+` a battery.
    let is_power = |word: &&str| {
        POWER_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            || (POWER_WORDS.contains(word) && (word.len() > 1 || words.len() == 1 || words[0] == "V"))
    };
    words.iter().any(is_power)
}

fn size(board: &Board, lines: &Lines, nets: [NetId; 2], layer: LayerId) -> Size {
    let width = pair_width(board, nets[0], layer).max(pair_width(board, nets[1], layer));
    let [one, other] = nets.map(|net| sample(net, layer, width));
    let bounds = board.net_bounds(Constraint::PairGap, nets[0], Some(layer));
    let least = board.clearance(one.item(), other.item(), layer).value.max(bounds.min.unwrap_or_default());
    let allowed = |gap: Nm| gap.min(bounds.max.unwrap_or(gap)).max(least).max(Nm::from_um(20));
    let gap = allowed(bounds.opt.unwrap_or(board.net(nets[0]).class.pair_gap));
    let gaps = [gap, Nm::ZERO, gap * 3 / 2, gap * 2, gap * 3].map(|gap| Some(allowed(gap)));
    let gaps = &gaps[..if bounds.opt.is_some() { 1 } else { gaps.len() }];
    let sized = nets.iter().find_map(|&net| lines.sized(net, layer, gaps));
    sized.map_or(Size { width, gap }, |(width, sized_gap)| Size { width, gap: sized_gap.unwrap_or(gap) })
}

fn sample(net: NetId, layer: LayerId, width: Nm) -> Copper {
    Copper::Track(Track::straight(net, layer, Point::default(), Point::default(), width))
}

/// The class's pair width. Where that was left as KiCad sets it, it never makes a track narrower than the class's.
fn pair_width(board: &Board, net: NetId, layer: LayerId) -> Nm {
    let (class, single) = (&board.net(net).class, board.track_widths(net, layer).preferred);
    let is_chosen = class.pair_width != NetClass::default().pair_width;
    let width = if is_chosen { class.pair_width } else { class.pair_width.max(single) };
    let is_legal =
        board.objections(&sample(net, layer, width), Place::Elsewhere).all(|objection| objection.actual.is_none());
    let has_width_rule = single != class.track_width;
    if !has_width_rule && is_legal { width } else { single }
}

#[cfg(test)]
mod tests {
    use super::sounds_like_power;

    #[test]
    fn supplies_and_loads_are_told_from_signals() {
        for name in ["V+", "/psu/12V-", "BATT+", "MOTOR_A+", "M1-", "SPKR_P", "LED+", "V_diode+"] {
            assert!(sounds_like_power(name), "{name}");
        }
        for name in ["D+", "/Battery and USB/D-", "USB_B+", "TMDS_CLK_P", "ETH_RX-", "1D+", "MIPI_D0_N"] {
            assert!(!sounds_like_power(name), "{name}");
        }
    }
}
