//! Turns a board into brushes and lines.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use copperwave_board::{Board, Copper, LayerSet, NetId, Nm, PadKind, Point, Rect, Region, Shape, Track, Via};

use super::{Brush, Finish, Pen, Picture, Sheet, View};

const MARGIN: Nm = Nm::from_um(1000);

impl Picture {
    /// `open` gives the net and the two ends of each missing connection.
    pub fn new(board: &Board, open: impl IntoIterator<Item = (NetId, [Point; 2])>, view: View) -> Self {
        let mut picture = Self::blank(board, view);
        let layers = view.layers.unwrap_or(board.all_layers());
        picture.add_areas(board, layers);
        picture.add_pads(board, layers);
        picture.add_routing(board, layers);
        for (net, ends) in open {
            picture.add(Brush { sheet: Sheet::Open, net: Some(net), pen: Pen::Thin }, ends.to_vec());
        }
        picture
    }

    /// Only these tracks and vias, to lay over a picture of the board.
    pub fn of_copper<'c>(board: &Board, copper: impl Iterator<Item = &'c Copper>) -> Self {
        let mut picture = Self::blank(board, View { window: Some(board.bounds()), ..View::default() });
        for copper in copper {
            match copper {
                Copper::Track(track) => picture.add_track(track),
                Copper::Via(via) => picture.add_via(via),
            }
        }
        picture
    }

    pub(super) fn blank(board: &Board, view: View) -> Self {
        let window = view.window.unwrap_or_else(|| extent(board).grown(MARGIN));
        let back = board.outer_layer(copperwave_board::Side::Back);
        Self { window, width: view.width.max(1), back, paths: BTreeMap::new(), clips: BTreeMap::new(), dimmed: false }
    }

    fn add_areas(&mut self, board: &Board, layers: LayerSet) {
        for region in &board.outline.regions {
            self.add_region(Sheet::Substrate, None, region);
        }
        for (a, b) in board.outline.edges.iter().flat_map(|edge| edge.shape.edges()) {
            self.add(Brush { sheet: Sheet::Edge, net: None, pen: Pen::Thin }, vec![a, b]);
        }
        for fill in board.fills.iter().filter(|fill| layers.contains(fill.layer)) {
            self.add_region(Sheet::Fill(Reverse(fill.layer)), board.zone(fill.zone).net, &fill.region);
        }
        for area in board.rule_areas.iter().filter(|area| area.layers.meets(layers) && !area.is_everywhere()) {
            for region in &area.outline {
                if area.bans_tracks {
                    self.add_region(Sheet::RuleArea, None, region);
                }
                for (a, b) in region.edges() {
                    self.add(Brush { sheet: Sheet::RuleArea, net: None, pen: Pen::Thin }, vec![a, b]);
                }
            }
        }
    }

    fn add_pads(&mut self, board: &Board, layers: LayerSet) {
        for pad in &board.pads {
            for copper in &pad.copper {
                let Some(top) = (copper.layers & layers).iter().next() else { continue };
                let sheet = if pad.is_surface() { Sheet::Copper(Reverse(top), Finish::Pad) } else { Sheet::ThroughPad };
                for shape in &copper.shapes {
                    self.add_shape(sheet, pad.net, shape);
                }
            }
            if let Some(hole) = &pad.hole {
                self.add_shape(Sheet::Hole, pad.net.filter(|_| pad.kind != PadKind::Unplated), hole);
            }
        }
        for graphic in board.graphics.iter().filter(|graphic| layers.contains(graphic.layer)) {
            for shape in &graphic.shapes {
                self.add_shape(Sheet::Copper(Reverse(graphic.layer), Finish::Pad), graphic.net, shape);
            }
        }
    }

    fn add_routing(&mut self, board: &Board, layers: LayerSet) {
        board.tracks.iter().filter(|track| layers.contains(track.layer)).for_each(|track| self.add_track(track));
        board.vias.iter().filter(|via| via.layers.meets(layers)).for_each(|via| self.add_via(via));
    }

    fn add_track(&mut self, track: &Track) {
        let sheet = Sheet::Copper(Reverse(track.layer), Finish::Track);
        self.add(Brush { sheet, net: track.net, pen: Pen::Line(track.width) }, track.centre_line());
    }

    fn add_via(&mut self, via: &Via) {
        self.add_shape(Sheet::Via, via.net, &via.shape());
        self.add_shape(Sheet::Hole, via.net, &via.hole());
    }

    pub(super) fn add_shape(&mut self, sheet: Sheet, net: Option<NetId>, shape: &Shape) {
        match shape {
            Shape::Capsule { a, b, radius } => {
                self.add(Brush { sheet, net, pen: Pen::Line(*radius * 2) }, vec![*a, *b])
            }
            Shape::Polygon { ring, radius } => {
                self.add(Brush { sheet, net, pen: Pen::Solid(*radius * 2) }, wound(ring, true));
            }
        }
    }

    fn add_region(&mut self, sheet: Sheet, net: Option<NetId>, region: &Region) {
        for (number, ring) in region.rings().enumerate() {
            self.add(Brush { sheet, net, pen: Pen::Solid(Nm::ZERO) }, wound(ring, number == 0));
        }
    }

    pub(super) fn add(&mut self, brush: Brush, line: Vec<Point>) {
        let reach = if let Pen::Solid(width) | Pen::Line(width) = brush.pen { width } else { Nm::ZERO };
        if !Rect::around(line.iter().copied()).is_some_and(|bounds| bounds.grown(reach).overlaps(self.window)) {
            return;
        }
        let lines = self.paths.entry(brush).or_default();
        match lines.last_mut() {
            Some(last) if !matches!(brush.pen, Pen::Solid(_)) && last.last() == line.first() => last.extend(&line[1..]),
            _ => lines.push(line),
        }
    }
}

/// Parts that still lie beside the board are in the picture too.
fn extent(board: &Board) -> Rect {
    let pads = board.pads.iter().flat_map(|pad| &pad.copper).flat_map(|copper| &copper.shapes);
    let edges = board.outline.edges.iter().map(|edge| &edge.shape);
    let regions = board.outline.regions.iter().map(Region::bounds);
    pads.chain(edges).map(Shape::bounds).chain(regions).reduce(Rect::union).unwrap_or_default()
}

/// Solids wind one way and holes the other, so that overlapping solids of one path do not cancel.
pub(super) fn wound(ring: &[Point], solid: bool) -> Vec<Point> {
    let twice_area: i128 = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(a, b)| a.cross(*b)).sum();
    if (twice_area >= 0) == solid { ring.to_vec() } else { ring.iter().rev().copied().collect() }
}
