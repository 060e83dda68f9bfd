//! What a run of items comes to, and how such runs are put together.

use copperwave_board::{Board, FootprintId, NetId, PadId, ZoneId};

use crate::Note;
use crate::document::Places;
use crate::outline::Piece;

/// More notes than this would bury each other.
const MOST_NOTES: usize = 50;

/// A part of a board, with ids of its own.
#[derive(Debug, Default)]
pub(crate) struct Sheet {
    /// Without layers, nets, rules or regions.
    pub board: Board,
    pub net_names: Vec<String>,
    pub places: Places,
    /// The lines on Edge.Cuts.
    pub cuts: Vec<Piece>,
    pub notes: Vec<Note>,
}

impl Sheet {
    pub fn note(&mut self, note: Note) {
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Nets come out in the order of their names, so that their ids do not depend on how the file was cut up.
    pub fn merged(sheets: Vec<Self>) -> Self {
        let mut net_names: Vec<_> = sheets.iter().flat_map(|sheet| sheet.net_names.iter().cloned()).collect();
        net_names.sort_unstable();
        net_names.dedup();
        let mut whole = Self { net_names, ..Self::default() };
        for mut sheet in sheets {
            sheet.renumber_for(&whole);
            whole.append(sheet);
        }
        whole
    }

    fn renumber_for(&mut self, whole: &Self) {
        let id_of = |name| NetId::from_index(whole.net_names.partition_point(|other| other < name));
        let nets: Vec<_> = self.net_names.iter().map(id_of).collect();
        let net = |id: &mut Option<NetId>| *id = id.map(|id| nets[id.index()]);
        let footprint = |id: &mut FootprintId| *id = FootprintId::from_index(id.index() + whole.board.footprints.len());
        let board = &mut self.board;
        for part in &mut board.footprints {
            for pad in part.net_ties.iter_mut().chain(&mut part.jumpers).flatten() {
                *pad = PadId::from_index(pad.index() + whole.board.pads.len());
            }
        }
        for pad in &mut board.pads {
            net(&mut pad.net);
            footprint(&mut pad.footprint);
        }
        for graphic in &mut board.graphics {
            net(&mut graphic.net);
            graphic.footprint.iter_mut().for_each(footprint);
        }
        for zone in &mut board.zones {
            net(&mut zone.net);
            zone.footprint.iter_mut().for_each(footprint);
        }
        for fill in &mut board.fills {
            fill.zone = ZoneId::from_index(fill.zone.index() + whole.board.zones.len());
        }
        board.tracks.iter_mut().for_each(|track| net(&mut track.net));
        board.mask_openings.iter_mut().flat_map(|opening| &mut opening.pad_net).for_each(net);
        board.vias.iter_mut().for_each(|via| net(&mut via.net));
        board.mask_openings.iter_mut().flat_map(|opening| &mut opening.footprint).for_each(footprint);
        let edges = board.outline.edges.iter_mut().chain(&mut board.outline.marks);
        edges.flat_map(|edge| &mut edge.footprint).for_each(footprint);
        board.rule_areas.iter_mut().flat_map(|area| &mut area.footprint).for_each(footprint);
    }

    fn append(&mut self, sheet: Self) {
        let (board, more) = (&mut self.board, sheet.board);
        board.outline.edges.extend(more.outline.edges);
        board.outline.pen = board.outline.pen.max(more.outline.pen);
        board.outline.marks.extend(more.outline.marks);
        board.footprints.extend(more.footprints);
        board.pads.extend(more.pads);
        board.tracks.extend(more.tracks);
        board.vias.extend(more.vias);
        board.via_stacks.extend(more.via_stacks);
        board.graphics.extend(more.graphics);
        board.mask_openings.extend(more.mask_openings);
        board.zones.extend(more.zones);
        board.fills.extend(more.fills);
        board.rule_areas.extend(more.rule_areas);
        self.places.tracks.extend(sheet.places.tracks);
        self.places.vias.extend(sheet.places.vias);
        self.places.zones.extend(sheet.places.zones);
        self.cuts.extend(sheet.cuts);
        sheet.notes.into_iter().for_each(|note| self.note(note));
    }
}
