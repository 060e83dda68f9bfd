//! Lines, arcs, circles, rectangles, polygons and curves.

use copperwave_board::{Nm, Point, Rect, Shape, arc_points};
use kurbo::{CubicBez, PathEl};

use super::Frame;
use crate::budget::{at_most, untangled};
use crate::syntax::{List, millimetres};
use crate::{Problem, limits};

/// How far chords may stray from the curve that they stand for.
pub(super) const CHORD_ERROR: Nm = Nm(1000);

/// KiCad measures to its own chords of a Bézier curve, which stray this far.
const BEZIER_ERROR: Nm = Nm(5000);

/// The pen of an unfilled drawing that states none.
const DEFAULT_WIDTH: Nm = Nm::from_um(100);

/// A path in board coordinates. A closed one ends on its first point.
#[derive(Clone, Debug, Default)]
pub(super) struct Path {
    pub points: Vec<Point>,
    /// For each step, how far the true line may lie from it.
    errors: Vec<Nm>,
}

impl Path {
    fn line_to(&mut self, point: Point, error: Nm) {
        if !self.points.is_empty() {
            self.errors.push(error);
        }
        self.points.push(point);
    }

    fn arc(&mut self, start: Point, mid: Point, end: Point, error: Nm) -> Result<(), Problem> {
        let points = arc_points(start, mid, end, error);
        within_limits("arc", &points)?;
        at_most(self.points.len(), limits::ITEM_TOKENS, "corners in one polygon")?;
        if self.points.last() != Some(&start) {
            self.line_to(start, Nm::ZERO);
        }
        points.into_iter().skip(1).for_each(|point| self.line_to(point, error));
        Ok(())
    }

    fn close(&mut self) {
        if let Some(&first) = self.points.first().filter(|&first| self.points.last() != Some(first)) {
            self.line_to(first, Nm::ZERO);
        }
    }

    /// Reads `(pts (xy …) (arc …) …)` as a closed path.
    fn polygon(pts: List, frame: Frame) -> Result<Self, Problem> {
        let mut path = Self::default();
        for step in pts.children() {
            let point = |name| step.point_of(name).map(|point| frame.place(point));
            match step.name {
                "xy" => path.line_to(frame.place(step.point()?), Nm::ZERO),
                "arc" => path.arc(point("start")?, point("mid")?, point("end")?, CHORD_ERROR)?,
                other => return Err(Problem::unknown("kind of corner", other)),
            }
        }
        path.close();
        untangled(&path.points)?;
        Ok(path)
    }

    /// A rectangle, with corners rounded to `radius`.
    fn rectangle(rect: Rect, radius: Nm, frame: Frame) -> Result<Self, Problem> {
        let mut path = Self::default();
        let radius = radius.min(rect.width().min(rect.height()) / 2);
        for (quarter, centre) in (0..).zip(rect.grown(-radius).corners()) {
            let on_corner =
                |turn: f64| frame.place(centre + Point::new(-radius.0, 0).rotated(-90.0 * f64::from(quarter) - turn));
            match radius {
                Nm::ZERO => path.line_to(frame.place(centre), Nm::ZERO),
                _ => path.arc(on_corner(0.0), on_corner(45.0), on_corner(90.0), CHORD_ERROR)?,
            }
        }
        path.close();
        Ok(path)
    }

    /// The corners of a closed path, each once.
    fn into_ring(mut self) -> Vec<Point> {
        self.points.truncate(self.points.len().saturating_sub(1).max(1));
        self.points
    }

    /// Capsules that surely cover the line drawn with a pen of this radius.
    pub fn strokes(&self, radius: Nm) -> impl Iterator<Item = Shape> {
        let steps = self.points.windows(2).zip(&self.errors);
        steps.map(move |(ends, &error)| Shape::Capsule { a: ends[0], b: ends[1], radius: radius + error })
    }
}

/// The corners of `(pts …)`.
pub(super) fn ring(pts: List, frame: Frame) -> Result<Vec<Point>, Problem> {
    Path::polygon(pts, frame).map(Path::into_ring)
}

/// For points that were worked out, not read: three points nearly in line, say, make an arc of any size.
pub(super) fn within_limits(what: &str, points: &[Point]) -> Result<(), Problem> {
    let furthest = points.iter().map(|point| point.x.unsigned_abs().max(point.y.unsigned_abs())).max().unwrap_or(0);
    millimetres(what, furthest as f64 / 1e6, limits::COORDINATE).map(drop)
}

pub(crate) fn widened(shapes: Vec<Shape>, margin: Nm) -> Vec<Shape> {
    shapes.iter().map(|shape| shape.widened(margin)).collect()
}

#[derive(Clone, Debug)]
pub(super) struct Drawing {
    pub path: Path,
    pub width: Nm,
    filled: bool,
    /// The centre and radius of a circle.
    disc: Option<(Point, Nm)>,
}

impl Drawing {
    /// `None` for a list that is no drawing.
    pub fn read(list: List, frame: Frame) -> Result<Option<Self>, Problem> {
        let kind = list.name.strip_prefix("gr_").or(list.name.strip_prefix("fp_")).unwrap_or_default();
        let point = |name| list.point_of(name).map(|point| frame.place(point));
        let (mut path, mut disc) = (Path::default(), None);
        match kind {
            "line" => [point("start")?, point("end")?].into_iter().for_each(|end| path.line_to(end, Nm::ZERO)),
            "arc" if list.child("mid").is_some() => {
                path.arc(point("start")?, point("mid")?, point("end")?, CHORD_ERROR)?;
            }
            "arc" => {
                let centre = point(if list.child("center").is_some() { "center" } else { "start" })?;
                let (first, sweep) = (point("end")?, list.need("angle")?.number(0)?.clamp(-360.0, 360.0));
                let turned = |share: f64| centre + (first - centre).rotated(-sweep * share);
                path.arc(first, turned(0.5), turned(1.0), CHORD_ERROR)?;
            }
            "circle" => {
                let (centre, rim) = (point("center")?, point("end")?);
                disc = Some((centre, Nm::round(centre.distance(rim))));
                path.arc(rim, centre + (centre - rim), rim, CHORD_ERROR)?;
            }
            "rect" => {
                let rect = Rect::spanning(list.point_of("start")?, list.point_of("end")?);
                path = Path::rectangle(rect, list.size_of("radius")?.unwrap_or_default(), frame)?;
            }
            "poly" => path = Path::polygon(list.need("pts")?, frame)?,
            "curve" => path = bezier(list.need("pts")?, frame)?,
            _ => return Ok(None),
        }
        let width = stroke_width(list)?;
        let filled = match (kind, list.text_of("fill")) {
            ("poly" | "rect" | "circle", Some(fill)) => !matches!(fill, "no" | "none"),
            ("poly", None) => true,
            ("rect" | "circle", None) => width == Nm::ZERO,
            _ => false,
        };
        let width = if width == Nm::ZERO && !filled { DEFAULT_WIDTH } else { width };
        Ok((!path.points.is_empty()).then_some(Self { path, width, filled, disc }))
    }

    /// Shapes that surely cover its ink.
    pub fn shapes(&self) -> Vec<Shape> {
        let pen = self.width.half();
        match self.disc {
            Some((centre, radius)) if self.filled || radius <= pen => vec![Shape::disc(centre, radius + pen)],
            _ if self.filled => {
                let error = self.path.errors.iter().copied().max().unwrap_or_default();
                vec![Shape::Polygon { ring: self.path.clone().into_ring(), radius: pen + error }]
            }
            _ => self.path.strokes(pen).collect(),
        }
    }
}

/// KiCad writes a negative width for a line that is not drawn.
pub(super) fn stroke_width(item: List) -> Result<Nm, Problem> {
    let width = item.child("stroke").unwrap_or(item).child("width");
    Ok(width.map(|width| width.length(0, limits::SIZE)).transpose()?.unwrap_or_default().max(Nm::ZERO))
}

fn bezier(pts: List, frame: Frame) -> Result<Path, Problem> {
    let controls = pts.all("xy").map(|xy| Ok(frame.place(xy.point()?).vec().to_point()));
    let [a, b, c, d] = controls.collect::<Result<Vec<_>, Problem>>()?[..] else {
        return Err(pts.lacks("four points"));
    };
    let mut path = Path::default();
    kurbo::flatten(kurbo::Shape::path_elements(&CubicBez::new(a, b, c, d), 0.0), CHORD_ERROR.f64(), |step| {
        if let PathEl::MoveTo(point) | PathEl::LineTo(point) = step {
            path.line_to(Point::round(point.to_vec2()), CHORD_ERROR + BEZIER_ERROR);
        }
    });
    Ok(path)
}
