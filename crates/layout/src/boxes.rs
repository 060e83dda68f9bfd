//! Numbered boxes, and which of them lie in an area.

use copperwave_board::{LayerSet, Nm, Rect, Shape};

use crate::Bins;

#[derive(Clone, Debug)]
pub struct Boxes(Bins);

impl Boxes {
    /// Boxes outside `area` are found too, but slowly.
    pub fn new(area: Rect) -> Self {
        Self(Bins::new(area))
    }

    pub fn insert(&mut self, number: usize, rect: Rect) {
        let diagonal = Shape::Capsule { a: rect.min, b: rect.max, radius: Nm::ZERO };
        self.0.insert(number as u32, &diagonal, Nm::ZERO, LayerSet::first(1));
    }

    /// The numbers of those that overlap an area, from the lowest up.
    pub fn overlapping(&self, area: Rect) -> Vec<usize> {
        let mut numbers = Vec::new();
        self.0.any(area, LayerSet::first(1), |number| {
            numbers.push(number as usize);
            false
        });
        numbers.sort_unstable();
        numbers
    }
}
