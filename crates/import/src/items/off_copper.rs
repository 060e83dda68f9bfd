//! The shapes of drawings and texts on layers that routing passes over, for the custom rules that ask for them.

use copperwave_board::Shape;
use rustc_hash::FxHashMap;

use super::drawing::{Drawing, ring};
use super::{Reader, Sheet};
use crate::Span;
use crate::budget::Budget;
use crate::error::Fault;
use crate::header::Header;

/// For each of `wanted`, which are the board's own items or among the children of one `footprint`.
pub(crate) fn graphic_shapes(
    header: &Header,
    footprint: Option<&[Span]>,
    wanted: &[Span],
) -> Result<Vec<Vec<Shape>>, Fault> {
    let budget = Budget::default();
    let reader = Reader { header, budget: &budget, sheet: Sheet::default(), net_ids: FxHashMap::default() };
    let parent = footprint.filter(|_| !wanted.is_empty()).map(|children| reader.parent(children)).transpose()?;
    let parent = parent.as_ref().map(|(parent, _)| parent);
    let shapes = |item: &Span| {
        // A zone counts with its whole outline, which is in the board's own frame.
        let outline = item.child("polygon").filter(|_| item.name() == b"zone");
        outline.unwrap_or(*item).read(|list| {
            let shapes = match list.name.rsplit('_').next() {
                Some("line" | "arc" | "circle" | "rect" | "poly" | "curve") => {
                    let drawing = Drawing::read(list, parent.map(|parent| parent.frame).unwrap_or_default())?;
                    drawing.map(|drawing| drawing.shapes()).unwrap_or_default()
                }
                Some("polygon") => {
                    let ring = ring(list.need("pts")?, Default::default())?;
                    Vec::from_iter((!ring.is_empty()).then_some(Shape::Polygon { ring, radius: Default::default() }))
                }
                Some("zone") => Vec::new(),
                _ => reader.lettering_shapes(list, parent)?,
            };
            budget.spend_on(&shapes).map(|()| shapes)
        })
    };
    wanted.iter().map(shapes).collect()
}
