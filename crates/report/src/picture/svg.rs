//! Writes a picture as SVG, in micrometres.
//!
//! Groups carry a class and `data-layer`, and paths `data-net`, both as indices (-1 for no net), for the viewer.
//! No user's text is in it.

use std::fmt::{self, Write};

use copperwave_board::{Nm, Point};

use super::{BACKGROUND, Brush, Finish, Pen, Picture, Sheet, THIN_PIXELS};
use crate::signature::SVG_OPENING;

/// Corners of a fill that lie nearer than this to the last one are left out, in micrometres.
const FILL_DETAIL: i64 = 40;

struct Svg<'a>(&'a Picture);

impl Picture {
    pub fn svg(&self) -> String {
        Svg(self).to_string()
    }
}

impl fmt::Display for Svg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let picture = self.0;
        let (corner, size) = (micrometres(picture.window.min), micrometres(picture.window.max - picture.window.min));
        write!(
            f,
            r#"{SVG_OPENING} xmlns="http://www.w3.org/2000/svg" width="{}" height="{}""#,
            picture.width,
            picture.height()
        )?;
        write!(f, r#" viewBox="{} {} {} {}""#, corner.x, corner.y, size.x, size.y)?;
        writeln!(f, r#" stroke-linecap="round" stroke-linejoin="round">"#)?;
        write!(f, r#"<rect x="{}" y="{}" width="{}" height="{}""#, corner.x, corner.y, size.x, size.y)?;
        writeln!(f, r##" fill="#{BACKGROUND:06x}"/>"##)?;
        for (layer, rings) in &picture.clips {
            write!(f, r#"<clipPath id="fill-{}">"#, layer.index())?;
            write_path(f, &Brush { sheet: Sheet::Substrate, net: None, pen: Pen::Solid(Nm::ZERO) }, rings)?;
            writeln!(f, "</clipPath>")?;
        }
        let paths: Vec<_> = picture.paths.iter().collect();
        for on_sheet in paths.chunk_by(|a, b| a.0.sheet == b.0.sheet) {
            let sheet = on_sheet[0].0.sheet;
            let colour = picture.colour(sheet);
            write!(f, r##"<g fill="#{0:06x}" stroke="#{0:06x}""##, colour.rgb)?;
            write!(f, r#" fill-opacity="{0}" stroke-opacity="{0}""#, colour.opacity)?;
            if let Sheet::Fill(layer) | Sheet::Copper(layer, _) | Sheet::Drop { layer, .. } = sheet {
                write!(f, r#" data-layer="{}""#, layer.0.index())?;
            }
            if let Some(layer) = sheet.clip() {
                write!(f, r#" clip-path="url(#fill-{})""#, layer.index())?;
            }
            writeln!(f, r#" class="{}">"#, class(sheet))?;
            for (brush, lines) in on_sheet {
                write_path(f, brush, lines)?;
            }
            writeln!(f, "</g>")?;
        }
        writeln!(f, "</svg>")
    }
}

/// The viewer's style sheet and script know the sheets by these names.
fn class(sheet: Sheet) -> &'static str {
    match sheet {
        Sheet::Substrate => "substrate",
        Sheet::Fill(_) | Sheet::Drop { over_fill: false, .. } => "fill",
        Sheet::RuleArea => "area",
        Sheet::Copper(_, Finish::Track) => "track",
        Sheet::Copper(_, Finish::Pad) | Sheet::ThroughPad => "pad",
        Sheet::Via => "via",
        Sheet::Drop { .. } | Sheet::Scale(_) => "band",
        Sheet::Hole => "hole",
        Sheet::Edge => "edge",
        Sheet::Open => "ratsnest",
        Sheet::Mark => "mark",
    }
}

fn write_path(f: &mut impl Write, brush: &Brush, lines: &[Vec<Point>]) -> fmt::Result {
    match brush.pen {
        Pen::Solid(width) => write!(f, r#"<path stroke-width="{}""#, width.0 / 1000)?,
        Pen::Line(width) => write!(f, r#"<path fill="none" stroke-width="{}""#, width.0 / 1000)?,
        Pen::Thin => write!(f, r#"<path fill="none" stroke-width="{THIN_PIXELS}" vector-effect="non-scaling-stroke""#)?,
    }
    if let Some(net) = brush.net {
        write!(f, r#" data-net="{}""#, net.index())?;
    } else if matches!(brush.sheet, Sheet::Fill(_) | Sheet::Copper(..) | Sheet::ThroughPad | Sheet::Via) {
        f.write_str(r#" data-net="-1""#)?;
    }
    f.write_str(r#" d=""#)?;
    let detail = if matches!(brush.sheet, Sheet::Fill(_)) { FILL_DETAIL } else { 0 };
    for line in lines {
        let mut points = line.iter().copied().map(micrometres);
        let Some(mut last) = points.next() else { continue };
        write!(f, "M{} {}", last.x, last.y)?;
        for point in points {
            let step = point - last;
            if step.x.abs().max(step.y.abs()) >= detail {
                write!(f, "l{} {}", step.x, step.y)?;
                last = point;
            }
        }
        if matches!(brush.pen, Pen::Solid(_)) {
            f.write_char('z')?;
        }
    }
    writeln!(f, r#""/>"#)
}

fn micrometres(point: Point) -> Point {
    Point::round(point.vec() / 1000.0)
}
