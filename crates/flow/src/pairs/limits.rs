//! Holds routed nets against the custom rules `length`, `skew`, `diff_pair_gap` and `diff_pair_uncoupled`.

use std::collections::BTreeMap;

use copperwave_board::rules::{Bounds, Constraint, EPSILON, Item, LengthRule, Truth};
use copperwave_board::{Board, LayerSet, NetId, Nm, Point, Rect, Slowness, Track, Via};
use copperwave_geometry::heading;
use copperwave_layout::{Layout, Role};

use super::tracks::{length_of, straight_tracks};

/// How far the height that KiCad gives a via may be from ours: its default stack-up differs a little, and it
/// straightens the tracks inside the via.
const VIA_DOUBT: Nm = Nm::from_um(60);

/// Parallel tracks count as coupled up to this many times the class's gap, where no rule sets a greatest gap.
/// KiCad sets no such limit, but asks that nothing lies between them.
const LOOSEST_COUPLING: i64 = 2;

/// A net that breaks a rule, or may.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miss {
    pub rule: LengthRule,
    pub net: NetId,
    /// All the nets that it was judged with, any of which may be to blame.
    pub group: Vec<NetId>,
    pub actual: Nm,
    pub limit: Nm,
    /// If not, it is too near to the limit to tell.
    pub is_certain: bool,
}

/// Nets that a rule judges together: for a skew all that must match, for a pair both, else just one.
pub struct Group<'r> {
    pub rule: &'r LengthRule,
    pub nets: Vec<NetId>,
    pub bounds: Bounds,
}

pub fn groups<'r>(board: &Board, rules: &'r [LengthRule]) -> Vec<Group<'r>> {
    let mut groups = BTreeMap::new();
    for (number, rule) in rules.iter().enumerate() {
        for &net in &rule.nets {
            let leader = match rule.constraint {
                Constraint::Skew => None,
                Constraint::Length => Some(net),
                _ => Some(board.net(net).partner.map_or(net, |partner| partner.min(net))),
            };
            groups
                .entry((number, leader))
                .or_insert(Group { rule, nets: Vec::new(), bounds: rule.bounds })
                .nets
                .push(net);
        }
    }
    groups.into_values().collect()
}

/// Runs `measure` on the layout, with the copper on each `fromTo` path worked out.
pub fn with_paths<T>(layout: &Layout, measure: impl FnOnce(&Layout) -> T) -> T {
    match layout.board_with_paths() {
        Some(board) => measure(&layout.moved_to(&board)),
        None => measure(layout),
    }
}

/// Nets of which a rule covers no track are left out, but for a skew against one that has some: there their pads count.
pub fn missed_rules(layout: &Layout, rules: &[LengthRule]) -> Vec<Miss> {
    let of_group = |layout: &Layout, mut group: Group| -> Vec<_> {
        let (board, rule) = (layout.board(), group.rule);
        let has_track = |net: NetId| {
            layout
                .tracks()
                .any(|track| track.net == Some(net) && board.counts_for(Item::Track(track), rule) != Truth::No)
        };
        let has_pad = |net: NetId| {
            board.pads.iter().any(|pad| pad.net == Some(net) && board.counts_for(Item::Pad(pad), rule) == Truth::Yes)
        };
        let pads_count = matches!(rule.constraint, Constraint::Skew | Constraint::PairSkew)
            && group.nets.iter().any(|&net| has_track(net));
        group.nets.retain(|&net| has_track(net) || (pads_count && has_pad(net)));
        let miss = |(net, [least, most]): (NetId, [Nm; 2])| {
            let under = group.bounds.min.filter(|&min| least < min).map(|min| (min, most < min));
            let (limit, is_certain) =
                under.or(group.bounds.max.filter(|&max| most > max).map(|max| (max, least > max)))?;
            Some(Miss {
                rule: group.rule.clone(),
                net,
                group: group.nets.clone(),
                actual: (least + most) / 2,
                limit,
                is_certain,
            })
        };
        figures(layout, &group).into_iter().filter_map(miss).collect()
    };
    let groups = groups(layout.board(), rules);
    if groups.is_empty() {
        return Vec::new();
    }
    with_paths(layout, |layout| groups.into_iter().flat_map(|group| of_group(layout, group)).collect())
}

/// What a net's copper counts for under a rule on length, or on delay. KiCad takes delays from a tuning profile alone.
pub fn ruled_slowness(board: &Board, net: NetId, is_delay: bool) -> Slowness {
    match board.tuning_profiles.get(&net) {
        _ if !is_delay => Slowness::plain(board),
        Some(profile) => profile.slowness.clone(),
        None => board.slowness(net),
    }
}

/// The length, or the electrical length, of that part of a net which a rule covers.
#[derive(Clone, Copy)]
pub struct RuledLength {
    /// The least and the most, where it is in doubt what the rule covers.
    range: [Nm; 2],
    vias: i64,
    via_doubt: Nm,
}

impl RuledLength {
    pub fn new(layout: &Layout, net: NetId, rule: &LengthRule) -> Self {
        let (board, slowness) = (layout.board(), ruled_slowness(layout.board(), net, rule.is_delay));
        let stated = board.tuning_profiles.get(&net).filter(|_| rule.is_delay).map_or(&[][..], |it| &it.via_delays);
        let of_via = |via: &Via, tracks: &[Track]| {
            let signal = ends_of(used_layers(layout, via, tracks));
            let stated = stated.iter().rfind(|it| (it.via, it.signal) == (ends_of(via.layers), signal));
            stated.map_or_else(|| slowness.in_via(height(board, signal)), |it| it.delay.electrical_length())
        };
        let counts = |item: Item, least: Truth| item.net() == Some(net) && board.counts_for(item, rule) >= least;
        let vias =
            |least| layout.vias().filter(move |via| board.rules.counts_via_height && counts(Item::Via(via), least));
        let range = [Truth::Yes, Truth::Maybe].map(|least| {
            let tracks: Vec<_> = layout.tracks().filter(|track| counts(Item::Track(track), least)).copied().collect();
            let pads = board.pads.iter().filter(|pad| counts(Item::Pad(pad), least));
            length_of(board, net, &tracks, &slowness)
                + vias(least).map(|via| of_via(via, &tracks)).sum::<Nm>()
                + pads.map(|pad| slowness.in_part(pad)).sum::<Nm>()
        });
        Self { range, vias: vias(Truth::Maybe).count() as i64, via_doubt: slowness.in_via(VIA_DOUBT) }
    }

    pub fn likeliest(self) -> Nm {
        (self.range[0] + self.range[1]) / 2
    }

    /// Vias that all nets of a skew have alike add no doubt.
    fn bounds(self, common_vias: i64) -> [Nm; 2] {
        let doubt = self.via_doubt * (self.vias - common_vias);
        [self.range[0] - doubt, self.range[1] + doubt]
    }
}

/// Those on which a track or a surface pad meets the via.
fn used_layers(layout: &Layout, via: &Via, tracks: &[Track]) -> LayerSet {
    let shape = via.shape();
    let ending = tracks.iter().filter(|track| shape.contains(track.start) || shape.contains(track.end));
    let mut layers: LayerSet = ending.map(|track| track.layer).collect();
    layout.near(shape.bounds(), via.layers, |part| {
        if matches!(layout.item(part.owner), Item::Pad(pad) if pad.is_surface() && pad.net == via.net)
            && part.shape.gap(&shape) < 0.0
        {
            layers = layers | part.layers;
        }
    });
    layers
}

fn ends_of(layers: LayerSet) -> LayerSet {
    layers.iter().next().into_iter().chain(layers.iter().last()).collect()
}

/// Between the outermost of some layers.
fn height(board: &Board, layers: LayerSet) -> Nm {
    let ends = layers.iter().next().zip(layers.iter().last()).filter(|(first, last)| first != last);
    let Some((first, last)) = ends else { return Nm::ZERO };
    let outer = (board.outer_layers() & layers).iter();
    board.height_between(first, last) + outer.map(|layer| board.copper_thickness(layer) / 2).sum::<Nm>()
}

/// What the group's rule is about, for each net that it could fault: the least and the most that it may be.
fn figures(layout: &Layout, group: &Group) -> Vec<(NetId, [Nm; 2])> {
    let board = layout.board();
    let lengths = group.nets.iter().map(|&net| (net, RuledLength::new(layout, net, group.rule)));
    let pair = group.nets.first().and_then(|&net| Some([net, board.net(net).partner?]));
    match group.rule.constraint {
        Constraint::Length => lengths.map(|(net, length)| (net, length.bounds(0))).collect(),
        Constraint::PairUncoupled => Vec::from_iter(pair.map(|nets| (nets[0], [uncoupled(layout, nets); 2]))),
        Constraint::PairGap => {
            Vec::from_iter(pair.and_then(|nets| Some((nets[0], [wrong_gap(layout, nets, group.rule)?; 2]))))
        }
        _ => {
            let lengths: Vec<_> = lengths.collect();
            let common_vias = lengths.iter().map(|(_, length)| length.vias).min().unwrap_or(0);
            let behind = |&(net, length): &(NetId, RuledLength)| {
                let [least, most] = length.bounds(common_vias);
                let others = lengths.iter().filter(|other| other.0 != net).map(|other| other.1.bounds(common_vias));
                (
                    net,
                    others
                        .fold([Nm::ZERO; 2], |lag, other| [lag[0].max(other[0] - most), lag[1].max(other[1] - least)]),
                )
            };
            // The longest net is what the others are measured against, so a least skew does not hold for it.
            let longest = lengths.iter().max_by_key(|(_, length)| length.likeliest()).map(|&(net, _)| net);
            lengths.iter().filter(|(net, _)| group.bounds.min.is_none() || Some(*net) != longest).map(behind).collect()
        }
    }
}

/// As KiCad's check sees it: only parallel tracks are coupled.
fn uncoupled(layout: &Layout, nets: [NetId; 2]) -> Nm {
    let (board, tracks, mut coupled) = (layout.board(), nets.map(|net| straight_tracks(layout, net)), Nm::ZERO);
    for one in &tracks[0] {
        let bounds = board.net_bounds(Constraint::PairGap, nets[0], Some(one.layer));
        let usual = bounds.opt.or(bounds.min).unwrap_or_default().max(board.net(nets[0]).class.pair_gap);
        let bounds = Bounds { max: bounds.max.or(Some(usual * LOOSEST_COUPLING)), ..bounds };
        let beside = tracks[1].iter().filter_map(|other| side_by_side(layout, one, other));
        coupled = coupled + beside.filter(|&(_, gap)| is_within(gap, bounds)).map(|(length, _)| length).sum::<Nm>();
    }
    let [one, other] = tracks.map(|tracks| tracks.iter().map(Track::length).sum::<Nm>());
    (one.max(other) - coupled).max(Nm::ZERO)
}

/// That of the longest parallel stretch that a rule holds for, and that is out of its range.
fn wrong_gap(layout: &Layout, nets: [NetId; 2], rule: &LengthRule) -> Option<Nm> {
    let [ours, theirs] = nets.map(|net| {
        let mut tracks = straight_tracks(layout, net);
        tracks.retain(|track| layout.board().counts_for(Item::Track(track), rule) != Truth::No);
        tracks
    });
    let beside = ours.iter().flat_map(|one| theirs.iter().filter_map(|other| side_by_side(layout, one, other)));
    beside.filter(|&(_, gap)| !is_within(gap, rule.bounds)).max().map(|(_, gap)| gap)
}

fn is_within(gap: Nm, bounds: Bounds) -> bool {
    bounds.min.is_none_or(|min| gap >= min - EPSILON) && bounds.max.is_none_or(|max| gap <= max + EPSILON)
}

/// For how long two tracks run parallel with no other net's copper between them, and their gap.
fn side_by_side(layout: &Layout, one: &Track, other: &Track) -> Option<(Nm, Nm)> {
    let along = heading(one.start, one.end);
    let [ahead, aside] =
        [along, along.turn_90()].map(|axis| [other.start, other.end].map(|end| (end - one.start).vec().dot(axis)));
    let (from, to) = (ahead[0].min(ahead[1]).max(0.0), ahead[0].max(ahead[1]).min(one.length().f64()));
    if one.layer != other.layer || (aside[0] - aside[1]).abs() > 4.0 || to <= from {
        return None;
    }
    let near = one.start + Point::round(along * from.midpoint(to));
    let far = near + Point::round(along.turn_90() * aside[0]);
    let is_parted = layout.any_near(Rect::spanning(near, far), LayerSet::only(one.layer), |part| {
        part.role == Role::Copper
            && ![one.net, other.net].contains(&part.net)
            && part.shape.distance_to_segment(near, far) <= 0.0
    });
    (!is_parted).then(|| (Nm::round(to - from), Nm::round(aside[0].abs()) - (one.width + other.width) / 2))
}
