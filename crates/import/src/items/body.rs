//! How far parts reach, by their drawings. Few runs need it, so it is read only on request.

use copperwave_board::Point;

use super::Frame;
use super::drawing::Drawing;
use crate::{Document, Span};

impl Document {
    /// For each footprint, the points of the lines on its silkscreen and fabrication layers.
    pub fn outlines(&self) -> Vec<Vec<Point>> {
        self.items().into_iter().filter(|item| matches!(item.name(), b"footprint" | b"module")).map(outline).collect()
    }
}

fn outline(footprint: Span) -> Vec<Point> {
    let frame =
        footprint.child("at").and_then(|at| at.read(|at| Ok(Frame { origin: at.point()?, angle: at.angle()? })).ok());
    let shows_body = |item: &Span| {
        let layer = item.child("layer").and_then(|layer| layer.leading_atoms().next());
        layer.is_some_and(|(name, _)| name.ends_with(b".SilkS") || name.ends_with(b".Fab"))
    };
    let drawings = footprint.children().filter(|item| item.name().starts_with(b"fp_")).filter(shows_body);
    // A drawing that cannot be read is no reason to refuse a board on which it decides nothing else.
    let drawings = drawings.filter_map(|item| item.read(|list| Drawing::read(list, frame.unwrap_or_default())).ok()?);
    drawings.flat_map(|drawing| drawing.path.points).collect()
}
