//! Anything that a rule can be about.

use crate::{
    Board, Edge, EdgeKind, Graphic, GraphicKind, MaskOpening, NetId, Pad, PadKind, RuleArea, Track, Via, Zone,
};

#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Pad(&'a Pad),
    Track(&'a Track),
    Via(&'a Via),
    Graphic(&'a Graphic),
    Zone(&'a Zone),
    Edge(&'a Edge),
    MaskOpening(&'a MaskOpening),
    RuleArea(&'a RuleArea),
}

impl Item<'_> {
    #[inline]
    pub fn net(self) -> Option<NetId> {
        match self {
            Self::Pad(pad) => pad.net,
            Self::Track(track) => track.net,
            Self::Via(via) => via.net,
            Self::Graphic(graphic) => graphic.net,
            Self::Zone(zone) => zone.net,
            Self::Edge(_) | Self::MaskOpening(_) | Self::RuleArea(_) => None,
        }
    }

    /// A few words that let a user find it, such as `pad U1.3 [GND]`.
    pub fn describe(self, board: &Board) -> String {
        let what = match self {
            Self::Pad(pad) => {
                let reference = &board.footprint(pad.footprint).reference;
                match pad.kind {
                    PadKind::Unplated => format!("hole of {reference}"),
                    _ => format!("pad {reference}.{}", pad.number),
                }
            }
            Self::Track(_) => "track".to_owned(),
            Self::Via(_) => "via".to_owned(),
            Self::Graphic(Graphic { kind: GraphicKind::Text, .. }) => "copper text".to_owned(),
            Self::Graphic(_) => "copper drawing".to_owned(),
            Self::Zone(_) => "zone".to_owned(),
            Self::Edge(Edge { kind: EdgeKind::Cut, .. }) => "board edge".to_owned(),
            Self::Edge(_) => "margin line".to_owned(),
            Self::MaskOpening(_) => "solder mask opening".to_owned(),
            Self::RuleArea(area) => format!("rule area {}", area.name).trim_end().to_owned(),
        };
        match self.net() {
            Some(net) => format!("{what} [{}]", board.net(net).name),
            None => what,
        }
    }
}
