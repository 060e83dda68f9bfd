//! A board together with the file that it came from.

use std::ops::Range;

use copperwave_board::{
    Board, Islands, LayerId, LayerSet, NetId, Nm, PadJoin, Region, Smoothing, Track, Via, Zone, ZoneId,
};

use crate::nets;
use crate::{Dialect, Note, Span};

/// Where a board's items stand in its file. Each list runs parallel to the board's table of that name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places {
    pub tracks: Vec<Range<usize>>,
    pub vias: Vec<Range<usize>>,
    /// `None` for a zone that was added since.
    pub zones: Vec<Option<Range<usize>>>,
}

/// Invariant: tracks, vias and zones enter and leave `board` only through the methods here.
#[derive(Clone, Debug)]
pub struct Document {
    pub board: Board,
    pub notes: Vec<Note>,
    pub raised_warnings: RaisedWarnings,
    pub(crate) source: Vec<u8>,
    pub(crate) dialect: Dialect,
    pub(crate) layer_names: Vec<String>,
    pub(crate) net_numbers: Vec<Option<u32>>,
    pub(crate) places: Places,
    pub(crate) lifted: Vec<Range<usize>>,
    pub(crate) renamed: nets::Renamed,
}

/// What KiCad only warns of by default, and the project makes an error.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RaisedWarnings {
    pub dangling_tracks: bool,
    pub dangling_vias: bool,
    pub islands: bool,
    /// KiCad's names for those that new copper could cause, and that nothing here checks.
    pub unchecked: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub enum ZoneOrigin<'a> {
    File(Span<'a>),
    /// By [`Document::add_pour`].
    Added,
}

impl Document {
    /// The board file's bytes, less a byte-order mark.
    pub fn source(&self) -> &[u8] {
        &self.source
    }

    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// The file's top-level items.
    pub fn items(&self) -> Vec<Span<'_>> {
        Span::items_of_root(&self.source).unwrap_or_default()
    }

    /// What items in this file call a layer.
    pub fn layer_name(&self, layer: LayerId) -> &str {
        &self.layer_names[layer.index()]
    }

    /// The net's number in the file's table, if it has one.
    pub fn net_number(&self, net: NetId) -> Option<u32> {
        self.net_numbers[net.index()]
    }

    /// The items that the board's tracks were read from, in the same order.
    pub fn track_spans(&self) -> impl Iterator<Item = Span<'_>> {
        self.places.tracks.iter().map(|place| Span::new(&self.source, place.clone()))
    }

    /// The items that the board's vias were read from, in the same order.
    pub fn via_spans(&self) -> impl Iterator<Item = Span<'_>> {
        self.places.vias.iter().map(|place| Span::new(&self.source, place.clone()))
    }

    pub fn zone_origin(&self, zone: ZoneId) -> ZoneOrigin<'_> {
        let place = self.places.zones[zone.index()].clone();
        place.map_or(ZoneOrigin::Added, |range| ZoneOrigin::File(Span::new(&self.source, range)))
    }

    /// The places of the items that were lifted.
    pub fn lifted(&self) -> &[Range<usize>] {
        &self.lifted
    }

    /// Takes the chosen tracks and vias off the board, with their teardrops, and says how many of each went.
    /// The tests are given each item's index as it was before the call.
    pub fn lift(
        &mut self,
        mut track_goes: impl FnMut(usize, &Track) -> bool,
        mut via_goes: impl FnMut(usize, &Via) -> bool,
    ) -> (usize, usize) {
        let tracks: Vec<_> = self.board.tracks.iter().enumerate().map(|(index, it)| track_goes(index, it)).collect();
        let vias: Vec<_> = self.board.vias.iter().enumerate().map(|(index, it)| via_goes(index, it)).collect();
        // What stays may have had its net only by way of what goes.
        let had_renamed = std::mem::take(&mut self.renamed).revert(&mut self.board);
        let tracks = extract(&mut self.board.tracks, &mut self.places.tracks, |index, _| tracks[index]);
        let vias = extract(&mut self.board.vias, &mut self.places.vias, |index, _| vias[index]);
        self.lift_teardrops(|zone, region| {
            let on_track = |(track, _): &(Track, _)| {
                track.net == zone.net
                    && zone.layers.contains(track.layer)
                    && track.shapes().iter().any(|shape| region.gap(shape) <= 0.0)
            };
            tracks.iter().any(on_track) || vias.iter().any(|(via, _)| via.net == zone.net && region.contains(via.at))
        });
        let counts = (tracks.len(), vias.len());
        self.lifted.extend(tracks.into_iter().map(|(_, place)| place).chain(vias.into_iter().map(|(_, place)| place)));
        if had_renamed {
            self.propagate_nets();
        }
        counts
    }

    pub(crate) fn propagate_nets(&mut self) {
        let is_free = |via: usize| {
            Span::new(&self.source, self.places.vias[via].clone()).read(|via| Ok(via.flag("free"))).unwrap_or(false)
        };
        self.renamed = nets::propagate(&mut self.board, is_free);
    }

    fn lift_teardrops(&mut self, goes: impl Fn(&Zone, &Region) -> bool) {
        let mut kept = Vec::new();
        let teardrops = extract(&mut self.board.zones, &mut self.places.zones, |index, zone| {
            let goes = zone.teardrop && zone.outline.iter().any(|region| goes(zone, region));
            kept.extend((!goes).then_some(ZoneId::from_index(index)));
            goes
        });
        self.lifted.extend(teardrops.into_iter().filter_map(|(_, place)| place));
        self.board.fills.retain_mut(|fill| {
            kept.binary_search(&fill.zone).map(|index| fill.zone = ZoneId::from_index(index)).is_ok()
        });
    }

    /// Adds a zone of `net`, of the lowest priority.
    pub fn add_pour(
        &mut self,
        net: NetId,
        layer: LayerId,
        outline: Region,
        least_clearance: impl Fn(&Board, &Zone) -> Nm,
    ) -> ZoneId {
        let zone = pour(&self.board, net, layer, outline, !self.dialect().is_modern());
        self.places.zones.push(None);
        self.board.zones.push(Zone { clearance: zone.clearance.max(least_clearance(&self.board, &zone)), ..zone });
        ZoneId::from_index(self.board.zones.len() - 1)
    }
}

fn pour(board: &Board, net: NetId, layer: LayerId, outline: Region, stroked: bool) -> Zone {
    let (class, minimums) = (&board.net(net).class, &board.rules.minimums);
    // A web of the least thickness then has room for a track of the least connection width.
    let min_thickness = Nm::from_um(200).max(minimums.track_width).max(minimums.connection + Nm::from_um(50));
    let clearance = Nm::from_um(250).max(class.clearance);
    Zone {
        serial: <_>::default(),
        stroked,
        name: String::new(),
        uuid: String::new(),
        footprint: None,
        net: Some(net),
        layers: LayerSet::only(layer),
        outline: vec![outline],
        priority: 0,
        teardrop: false,
        clearance,
        min_thickness,
        pad_join: PadJoin::Thermal,
        thermal_gap: Nm::from_um(300).max(clearance),
        spoke_width: Nm::from_um(400).max(min_thickness + Nm::from_um(50)),
        smoothing: Smoothing::None,
        hatch: None,
        islands: Islands::Remove,
    }
}

/// Removes the chosen entries of two parallel lists.
fn extract<T, P>(items: &mut Vec<T>, places: &mut Vec<P>, mut goes: impl FnMut(usize, &T) -> bool) -> Vec<(T, P)> {
    let mut gone = Vec::new();
    for (index, (item, place)) in std::mem::take(items).into_iter().zip(std::mem::take(places)).enumerate() {
        if goes(index, &item) {
            gone.push((item, place));
        } else {
            items.push(item);
            places.push(place);
        }
    }
    gone
}
