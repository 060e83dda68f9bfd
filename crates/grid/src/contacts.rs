//! The cells from which a track can join existing copper.

use copperwave_board::{Copper, LayerId, Nm, Point, Rect, Shape, nearest_on_segment};
use copperwave_layout::FillIndex;

use crate::{Lattice, Node};

/// A large pad offers about this many cells on a layer.
const PLENTY: f64 = 120.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    pub node: Node,
    /// Where the track would best end: a pad's centre, or a point on a centre line.
    pub anchor: Point,
}

impl Lattice {
    /// The nodes within `margin` of a shape, thinned out away from `anchor` if the shape is large.
    pub fn contacts_in(&self, shape: &Shape, margin: Nm, anchor: Point, layer: LayerId, contacts: &mut Vec<Contact>) {
        let (bounds, pitch) = (shape.bounds(), self.pitch().f64());
        let stride = ((bounds.width().f64() * bounds.height().f64() / PLENTY).sqrt() / pitch) as u16 + 1;
        let stride =
            if bounds.width().min(bounds.height()).f64() < pitch * 2.0 * f64::from(stride) { 1 } else { stride };
        self.whole().around_rect(bounds.grown(margin), layer, |node, place| {
            let sampled = (node.row % stride == 0 && node.column % stride == 0) || place.distance(anchor) < pitch * 2.0;
            if sampled && shape.distance_to(place) <= margin.f64() {
                contacts.push(Contact { node, anchor });
            }
        });
    }

    /// The nodes nearest to a track's centre line, or to a via's centre on each of its layers.
    pub fn contacts_on(&self, copper: &Copper, mut visit: impl FnMut(Contact)) {
        let (a, b) = copper.ends();
        let steps = ((b.x - a.x).abs().max((b.y - a.y).abs()) + self.pitch().0 * 9 / 10) / self.pitch().0;
        for layer in copper.layers().iter() {
            for step in 0..=steps {
                let share = step as f64 / steps.max(1) as f64;
                let node = self.nearest(a + Point::round((b - a).vec() * share), layer);
                let anchor = nearest_on_segment(self.place(node), a, b);
                // A junction a hair from a corner would leave a sliver of track.
                let corner = [a, b].into_iter().find(|corner| corner.distance(anchor) < self.pitch().f64() / 4.0);
                visit(Contact { node, anchor: corner.unwrap_or(anchor) });
            }
        }
    }

    /// The nodes in `rect` that lie at least `depth` inside a fill.
    pub fn contacts_in_fill(
        &self,
        fill: &FillIndex,
        rect: Rect,
        depth: Nm,
        layer: LayerId,
        mut visit: impl FnMut(Contact),
    ) {
        let Some(rect) = rect.intersection(fill.bounds()) else { return };
        let window = self.window(rect);
        let (columns, rows) =
            (usize::from(window.right - window.left) + 1, usize::from(window.bottom - window.top) + 1);
        let slot = |node: Node| usize::from(node.row - window.top) * columns + usize::from(node.column - window.left);
        let mut near_border = vec![false; columns * rows];
        let reach = depth + self.longest_nudge();
        for (a, b) in fill.edges_near(rect.grown(reach + self.pitch())) {
            let border = Shape::Capsule { a, b, radius: depth };
            self.whole().around_segment(a, b, depth, layer, |node, place| {
                if window.contains(node) && border.contains(place) {
                    near_border[slot(node)] = true;
                }
            });
        }
        for row in window.top..=window.bottom {
            let left = self.home(Node { layer, row, column: window.left });
            let line = Rect::spanning(Point::new(fill.bounds().min.x, left.y), Point::new(fill.bounds().max.x, left.y));
            let crossing = |(a, b): (Point, Point)| {
                ((a.y > left.y) != (b.y > left.y))
                    .then(|| a.x + ((left.y - a.y) as f64 * (b.x - a.x) as f64 / (b.y - a.y) as f64) as i64)
            };
            let mut crossings: Vec<_> = fill.edges_near(line).filter_map(crossing).collect();
            crossings.sort_unstable();
            for node in (window.left..=window.right).map(|column| Node { layer, row, column }) {
                let place = self.place(node);
                let inside = || match place.y == left.y {
                    true => crossings.partition_point(|&x| x < place.x) % 2 == 1,
                    false => fill.contains(place),
                };
                if !near_border[slot(node)] && inside() {
                    visit(Contact { node, anchor: place });
                }
            }
        }
    }
}
