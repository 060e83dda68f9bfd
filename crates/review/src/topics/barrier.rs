//! What the topics about gaps share: the narrowest place between two sets of copper, and the words for it.

use copperwave_board::rules::EPSILON;
use copperwave_board::{Board, LayerId, Nm};

use crate::outcome::{Measure, Topic};
use crate::spacing::Gap;
use crate::words::{layer_name, net_name, rough, significant};

/// Gaps are looked for up to this, which is reinforced insulation for mains, or up to the gap that is needed.
const REACH: Nm = Nm::from_um(8000);

pub fn reach(needed: Option<Nm>) -> Nm {
    needed.unwrap_or_default().max(REACH)
}

/// The narrowest place of a barrier.
pub struct Barrier {
    pub gap: Gap,
    layer: LayerId,
    /// What the pads alone keep.
    pub offered: Nm,
}

impl Barrier {
    /// From the gaps of the pads and of all copper, as [`Side::gaps`](crate::spacing::Side::gaps) gives them.
    pub fn new(gaps: &[(LayerId, [Option<Gap>; 2])], reach: Nm) -> Option<Self> {
        let offered = gaps.iter().filter_map(|(_, [pads, _])| Some(pads.as_ref()?.width)).fold(reach, Nm::min);
        let copper = gaps.iter().filter_map(|&(layer, [_, copper])| Some(Self { gap: copper?, layer, offered }));
        copper.min_by_key(|barrier| barrier.gap.width)
    }

    pub fn measure(&self, board: &Board, reference: Nm) -> Measure {
        let Gap { width, sides, ends } = self.gap;
        let [own, other] = sides.map(|side| side.net.map_or("no net", |net| net_name(board, net)));
        Measure {
            topic: Topic::Isolation,
            subject: format!("{own} to {other} on {}", layer_name(board, self.layer)),
            net: sides[0].net,
            at: ends[0].midpoint(ends[1]),
            value: width.mm(),
            unit: "mm",
            reference: Some(reference.mm()),
        }
    }

    pub fn describe(&self, board: &Board) -> String {
        let Gap { width, sides, ends } = self.gap;
        let ([own, other], layer) = (sides.map(|side| side.describe(board)), layer_name(board, self.layer));
        format!("{own} is {} mm from {other} on {layer} at {}", significant(width.mm()), ends[0].midpoint(ends[1]))
    }

    pub fn misses(&self, needed: Nm) -> bool {
        self.gap.width + EPSILON < needed
    }

    /// How many times its gap a limit is.
    pub fn excess(&self, limit: Nm) -> f64 {
        limit.f64() / self.gap.width.f64().max(1.0)
    }

    /// `None` if the pads leave what is needed.
    pub fn remedy_for_pads(&self, needed: Nm) -> Option<String> {
        let left = rough(self.offered.mm());
        (self.offered + EPSILON < needed)
            .then(|| format!("the pads leave only {left} mm: move the parts apart, or mill a slot between them"))
    }
}
