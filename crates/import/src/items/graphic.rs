//! Sorts drawings and texts by what their layer makes of them.

use copperwave_board::{Edge, EdgeKind, Fit, Graphic, GraphicKind, MaskOpening, NetId, Nm, Serial, Shape};

use super::drawing::{Drawing, widened};
use super::footprint::Parent;
use super::{Reader, annotation, text};
use crate::error::Fault;
use crate::layers::Layers;
use crate::outline::Piece;
use crate::syntax::{List, Span};
use crate::{Note, Problem};

impl Reader<'_> {
    /// Passes over any item that is neither a drawing nor a text.
    pub(super) fn graphic(&mut self, item: Span, mut parent: Option<&mut Parent>) -> Result<(), Fault> {
        let name = item.name();
        let kind = match name.strip_prefix(b"gr_").or(name.strip_prefix(b"fp_")).unwrap_or(name) {
            b"line" | b"arc" | b"circle" | b"rect" | b"poly" | b"curve" => GraphicKind::Drawing,
            b"text" | b"text_box" | b"property" | b"dimension" | b"table" | b"target" | b"barcode" => GraphicKind::Text,
            _ => return Ok(()),
        };
        let dialect = self.header.dialect;
        if name.ends_with(b"_arc") && item.child("mid").is_some() == dialect.has_centred_arcs() {
            let has_three_points = dialect.has_centred_arcs();
            self.sheet.note(Note::ArcOfOtherVersion { version: dialect.version, has_three_points });
        }
        let layers = self.layers_of(item);
        match kind {
            GraphicKind::Drawing if layers != Layers::default() => {
                item.read(|list| self.drawing(list, item.serial(), layers, parent.as_deref_mut()))
            }
            GraphicKind::Text if layers.has_copper_or_mask() || layers.cut || layers.margin => {
                item.read(|list| self.lettering(list, item.serial(), layers, parent.as_deref()))
            }
            _ => Ok(()),
        }
    }

    fn drawing(
        &mut self,
        list: List,
        serial: Serial,
        layers: Layers,
        parent: Option<&mut Parent>,
    ) -> Result<(), Problem> {
        let frame = parent.as_ref().map(|parent| parent.frame).unwrap_or_default();
        let footprint = parent.as_ref().map(|parent| parent.id);
        let Some(drawing) = Drawing::read(list, frame)? else { return Ok(()) };
        self.budget.spend_corners(drawing.path.points.len())?;
        self.budget.spend_shapes(drawing.path.points.len() * usize::from(layers.cut || layers.margin))?;
        if layers.has_copper_or_mask() {
            let (net, shapes) = (self.net(list.child("net"))?, drawing.shapes());
            (0..layers.copper.len().max(1)).try_for_each(|_| self.budget.spend_on(&shapes))?;
            self.add_copper(serial, (GraphicKind::Drawing, Fit::Close, None), layers, net, parent.as_deref(), &shapes);
            let margin = match layers.copper.is_empty() {
                true => Nm::ZERO,
                false => list.rule_of("solder_mask_margin")?.unwrap_or(self.header.mask.expansion),
            };
            self.open_mask(layers, parent.as_deref(), &widened(shapes, margin));
        } else if layers.margin {
            let edges =
                drawing.shapes().into_iter().map(|shape| Edge { serial, footprint, kind: EdgeKind::Margin, shape });
            self.sheet.board.outline.edges.extend(edges);
        } else if layers.cut {
            let edges =
                drawing.path.strokes(Nm::ZERO).map(|shape| Edge { serial, footprint, kind: EdgeKind::Cut, shape });
            self.sheet.board.outline.edges.extend(edges);
            self.sheet.board.outline.pen = self.sheet.board.outline.pen.max(drawing.width.half());
            self.sheet.cuts.push(Piece(drawing.path.points));
        } else if let Some(parent) = parent {
            parent.courtyards[usize::from(layers.courtyard[1])].push(Piece(drawing.path.points));
        }
        Ok(())
    }

    fn lettering(
        &mut self,
        list: List,
        serial: Serial,
        layers: Layers,
        parent: Option<&Parent>,
    ) -> Result<(), Problem> {
        let shapes = self.lettering_shapes(list, parent)?;
        (0..layers.copper.len().max(1)).try_for_each(|_| self.budget.spend_on(&shapes))?;
        if layers.cut || layers.margin {
            let kind = if layers.cut { EdgeKind::Cut } else { EdgeKind::Margin };
            let footprint = parent.map(|parent| parent.id);
            self.sheet.board.outline.marks.extend(shapes.into_iter().map(|shape| Edge {
                serial,
                footprint,
                kind,
                shape,
            }));
        } else if !shapes.is_empty() {
            let scope = text::Scope { header: self.header, parent };
            let (fit, substitute) = (text::fit(list, scope)?, text::in_substitute_font(list, scope)?);
            let (graphics, openings) = (self.sheet.board.graphics.len(), self.sheet.board.mask_openings.len());
            self.add_copper(
                serial,
                (GraphicKind::Text, fit, text::is_plain(list).then(|| text::drawn_angle(list)).transpose()?),
                layers,
                None,
                parent,
                &shapes,
            );
            self.open_mask(layers, parent, &shapes);
            let board = &mut self.sheet.board;
            board.graphics[graphics..].iter_mut().for_each(|text| text.substitute.clone_from(&substitute));
            board.mask_openings[openings..].iter_mut().for_each(|text| text.substitute.clone_from(&substitute));
        }
        Ok(())
    }

    pub(super) fn lettering_shapes(&self, list: List, parent: Option<&Parent>) -> Result<Vec<Shape>, Problem> {
        let scope = text::Scope { header: self.header, parent };
        match list.name {
            "gr_text_box" | "fp_text_box" => annotation::text_box(list, scope),
            "table" => annotation::table(list, scope),
            "dimension" => annotation::dimension(list, scope),
            "target" => annotation::target(list),
            "barcode" => annotation::barcode(list, scope),
            _ => text::cover(list, scope),
        }
    }

    fn add_copper(
        &mut self,
        serial: Serial,
        (kind, fit, angle): (GraphicKind, Fit, Option<f64>),
        layers: Layers,
        net: Option<NetId>,
        parent: Option<&Parent>,
        shapes: &[Shape],
    ) {
        let footprint = parent.map(|parent| parent.id);
        let graphics = layers.copper.iter().map(|layer| Graphic {
            serial,
            kind,
            footprint,
            net,
            layer,
            shapes: shapes.to_vec(),
            fit,
            angle,
            substitute: None,
        });
        self.sheet.board.graphics.extend(graphics);
    }

    pub(super) fn open_mask(&mut self, layers: Layers, parent: Option<&Parent>, shapes: &[Shape]) {
        if parent.is_none_or(|parent| !parent.allows_mask_bridges) {
            let footprint = parent.map(|parent| parent.id);
            let openings = layers.mask_sides().map(|side| MaskOpening {
                footprint,
                side,
                pad_net: None,
                shapes: shapes.to_vec(),
                substitute: None,
            });
            self.sheet.board.mask_openings.extend(openings);
        }
    }
}
