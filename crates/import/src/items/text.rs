//! Shapes that surely cover a text: a box round each letter.

use copperwave_board::{Fit, Nm, Point, Shape};
use kurbo::{Rect, Vec2};

use super::font::{ANY_FIGURE, ASCENT, LINE_HEIGHT, LINE_PITCH, Line, UNITS};
use super::footprint::Parent;
use super::{Frame, drawing};
use crate::budget::at_most;
use crate::header::Header;
use crate::syntax::{Atom, List};
use crate::{Problem, limits};

/// What stands in for a variable whose value only KiCad knows, such as the date.
const UNKNOWN_VALUE: &str = "������������������������";

/// How many characters stand in for the result of a calculation.
const RESULT_LENGTH: usize = 24;

const ITALIC_SLANT: f64 = 1.0 / 8.0;

/// The names under which KiCad stores characters that it does not like in a text.
const ESCAPES: [(&str, &str); 14] = [
    ("{dblquote}", "\""),
    ("{quote}", "'"),
    ("{lt}", "<"),
    ("{gt}", ">"),
    ("{backslash}", "\\"),
    ("{slash}", "/"),
    ("{bar}", "|"),
    ("{comma}", ","),
    ("{colon}", ":"),
    ("{space}", " "),
    ("{dollar}", "$"),
    ("{tab}", "\t"),
    ("{return}", "\n"),
    ("{brace}", "{"),
];

/// Where a text stands, which decides its axes and its variables.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub header: &'a Header,
    pub parent: Option<&'a Parent<'a>>,
}

impl Scope<'_> {
    pub fn frame(self) -> Frame {
        self.parent.map(|parent| parent.frame).unwrap_or_default()
    }

    /// The characters that KiCad draws for a text.
    pub fn shown(self, stored: &str) -> Result<String, Problem> {
        let stored = match stored {
            "%R" if self.parent.is_some() => "${REFERENCE}",
            "%V" if self.parent.is_some() => "${VALUE}",
            other => other,
        };
        let mut shown = String::new();
        self.expand(&self.header.dialect.with_braced_overbars(stored), 0, &mut shown)?;
        Ok(ESCAPES.iter().fold(with_stand_ins_for_results(&shown), |text, (name, letter)| text.replace(name, letter)))
    }

    fn expand(self, mut text: &str, depth: u8, shown: &mut String) -> Result<(), Problem> {
        const DEEPEST: u8 = 3;
        let too_long = || Problem::TooMany { what: "characters in one text", most: limits::TEXT_LENGTH };
        while let Some((before, (name, after))) =
            text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            shown.push_str(before);
            if before.ends_with('\\') {
                shown.pop();
                shown.extend(["${", name, "}"]);
                text = after;
                continue;
            }
            let field = self.parent.and_then(|parent| parent.field(name));
            match field.as_ref().or(self.header.variables.get(name)).filter(|_| depth < DEEPEST) {
                Some(value) => self.expand(value, depth + 1, shown)?,
                None => shown.push_str(UNKNOWN_VALUE),
            }
            if shown.len().max(text.len()) > limits::TEXT_LENGTH {
                return Err(too_long());
            }
            text = after;
        }
        shown.push_str(text);
        if shown.len() > limits::TEXT_LENGTH { Err(too_long()) } else { Ok(()) }
    }
}

/// KiCad draws the result of each `@{…}`. That of plain arithmetic is a number; any other may be any text.
fn with_stand_ins_for_results(mut text: &str) -> String {
    let mut shown = String::new();
    while let Some((before, rest)) = text.split_once("@{") {
        let mut depth = 1;
        let Some(end) = rest.find(|letter| {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            depth == 0
        }) else {
            break;
        };
        let has_only =
            |signs: &str| rest[..end].chars().all(|letter| letter.is_ascii_digit() || signs.contains(letter));
        let stand_in = if has_only(" +-*()/%^.") { ANY_FIGURE } else { char::REPLACEMENT_CHARACTER };
        // A sum or product of whole numbers is no longer than they are, and KiCad draws a faulty one as it is written.
        let least = if has_only(" +-*()") { 0 } else { RESULT_LENGTH };
        shown.push_str(before);
        shown.extend(std::iter::repeat_n(stand_in, least.max(end + "@{}".len())));
        text = &rest[end + 1..];
    }
    shown + text
}

/// A text's `effects`.
pub(super) struct Style {
    /// The nanometres in one unit of the font, across and down.
    pub unit: Vec2,
    /// The width of the pen that draws it.
    pub pen: Nm,
    /// The stored thickness, which moves the text a little even where another pen draws it.
    thickness: Nm,
    /// The share of the text's width and height that lies before its anchor.
    anchor: Vec2,
    /// From one baseline to the next, in units of the font.
    pub line_pitch: f64,
    italic: bool,
    mirrored: bool,
    pub stroke_font: bool,
}

impl Style {
    pub fn read(text: List) -> Result<Self, Problem> {
        const WIDEST_SPACING: f64 = 1000.0;
        const UNSTATED_SIZE: Nm = Nm(1_524_000);
        let effects = text.child("effects");
        let font = effects.and_then(|effects| effects.child("font"));
        let justified = |word| effects.and_then(|effects| effects.child("justify")).is_some_and(|to| to.has_word(word));
        let share = |first, last| 0.5 + (f64::from(justified(last)) - f64::from(justified(first))) / 2.0;
        let side = |index| match font.and_then(|font| font.child("size")) {
            Some(size) => size.length(index, limits::SIZE).map(|length| Nm(length.0.abs())),
            None => Ok(UNSTATED_SIZE),
        };
        let (height, width) = (side(0)?, side(1)?);
        let thickness = font.map(|font| font.rule_of("thickness")).transpose()?.flatten().unwrap_or_default();
        let spacing = font.map(|font| font.number_of("line_spacing")).transpose()?.flatten().unwrap_or(1.0);
        let unstated_pen = width / if font.is_some_and(|font| font.flag("bold")) { 5 } else { 8 };
        Ok(Self {
            unit: Vec2::new(width.f64(), height.f64()) / UNITS,
            pen: if thickness > Nm(1) { thickness } else { unstated_pen }.min(width.min(height) / 4),
            thickness: thickness.max(Nm::ZERO),
            anchor: Vec2::new(share("left", "right"), share("top", "bottom")),
            line_pitch: LINE_PITCH * spacing.clamp(-WIDEST_SPACING, WIDEST_SPACING),
            italic: font.is_some_and(|font| font.flag("italic")),
            mirrored: justified("mirror"),
            stroke_font: font
                .and_then(|font| font.text_of("face"))
                .is_none_or(|face| matches!(face, "" | "KiCad Font")),
        })
    }

    /// The corners of a box round each letter's strokes, from the anchor and before turning.
    fn letters(&self, text: &str) -> Vec<[Vec2; 4]> {
        let lines: Vec<_> = text.split_terminator('\n').map(|line| Line::set(line, self.stroke_font)).collect();
        let height = LINE_HEIGHT + self.line_pitch * (lines.len() as f64 - 1.0);
        let nudge = Vec2::new((1.0 - 2.0 * self.anchor.x) / 1.52, -0.052) * self.thickness.f64();
        let mut letters = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let baseline = ASCENT + self.line_pitch * index as f64 - height * self.anchor.y;
            let place = |x: f64, y: f64, leans: bool| {
                let slant = if leans { -(y + 1.0) * self.unit.y * ITALIC_SLANT } else { 0.0 };
                let at = Vec2::new(x * self.unit.x + slant, (baseline + y) * self.unit.y) + nudge;
                Vec2::new(if self.mirrored { -at.x } else { at.x }, at.y)
            };
            let (glyphs, bars) = (line.ink.iter().map(|ink| (ink, self.italic)), line.overbars.iter());
            letters.extend(glyphs.chain(bars.map(|bar| (bar, false))).map(|(ink, leans)| {
                let left = ink.x0 - line.length.most * self.anchor.x;
                let right = ink.x1 - line.length.least * self.anchor.x;
                [(left, ink.y0), (right, ink.y0), (right, ink.y1), (left, ink.y1)].map(|(x, y)| place(x, y, leans))
            }));
        }
        letters
    }

    /// Half the pen, and room for KiCad's rounding and for its moving the text by the pen instead of the thickness.
    fn radius(&self) -> Nm {
        let doubt = (self.pen - self.thickness).f64().abs() * (1.0 - 2.0 * self.anchor.x).abs().max(0.1) / 1.52;
        self.pen.half() + Nm::round(doubt + self.unit.x.max(self.unit.y) / 50.0)
    }

    /// From the ink to the rim of a knockout's plate.
    fn plate_margin(&self) -> f64 {
        self.radius().f64() + (self.unit.y * UNITS / 9.0).max(self.pen.half().f64())
    }
}

/// The characters as the file has them, and the bare words that follow.
fn content(text: List<'_>) -> Result<(&str, Vec<Atom<'_>>), Problem> {
    let words: Vec<_> = text.atoms().skip(usize::from(text.name != "gr_text")).collect();
    match words[..] {
        [Atom::Word("locked"), stored @ Atom::Text(_), ref flags @ ..] | [stored, ref flags @ ..] => {
            Ok((stored.text(), flags.to_vec()))
        }
        [] => Err(text.lacks("text")),
    }
}

/// Whether a piece of lettering is a text, and not a box, a table or the like.
pub(super) fn is_plain(item: List) -> bool {
    matches!(item.name, "gr_text" | "fp_text" | "property")
}

fn is_knockout(text: List) -> bool {
    text.child("layer").is_some_and(|layer| layer.has_word("knockout"))
}

/// How closely the cover of any kind of lettering follows it.
pub(super) fn fit(item: List, scope: Scope) -> Result<Fit, Problem> {
    if !is_plain(item) {
        return Ok(Fit::Loose);
    }
    let (shown, style) = (scope.shown(content(item)?.0)?, Style::read(item)?);
    let is_measured =
        |line| !style.italic && style.pen == style.thickness && Line::set(line, style.stroke_font).is_exact;
    Ok(match is_knockout(item) {
        true => Fit::Plate,
        false if shown.lines().all(is_measured) || has_fresh_cache(item, scope, &style)? => Fit::Close,
        false => Fit::Loose,
    })
}

/// In degrees. The text of a footprint is turned upright unless it is unlocked.
pub(super) fn drawn_angle(text: List) -> Result<f64, Problem> {
    let at = text.need("at")?;
    let angle = at.angle()?.rem_euclid(360.0);
    let upright = text.name != "gr_text" && !at.has_word("unlocked") && !text.flag("unlocked");
    Ok(if upright && angle > 90.0 && angle <= 270.0 { angle - 180.0 } else { angle })
}

/// KiCad draws a text anew unless its cached outlines are of an outline font, the same characters and the same angle.
fn has_fresh_cache(text: List, scope: Scope, style: &Style) -> Result<bool, Problem> {
    let Some(cache) = text.child("render_cache").filter(|_| !style.stroke_font) else { return Ok(false) };
    let (stored, cached) = (content(text)?.0, cache.text(0).unwrap_or_default());
    let shown = scope.shown(stored)?;
    // A variable that nothing defines is drawn as it is written.
    let is_same = cached == shown || (cached == stored && shown.contains(UNKNOWN_VALUE) && !stored.contains("@{"));
    let turn = (cache.number(1).unwrap_or(0.0) - drawn_angle(text)?).rem_euclid(360.0);
    Ok(is_same && turn.min(360.0 - turn) < 1e-3)
}

/// Reads a `gr_text`, an `fp_text` or a footprint's `property`.
pub(super) fn cover(text: List, scope: Scope) -> Result<Vec<Shape>, Problem> {
    let (stored, flags) = content(text)?;
    let hides = |list: List| list.child("hide").is_some_and(List::is_set);
    let hidden =
        flags.contains(&Atom::Word("hide")) || hides(text) || text.all("effects").any(|list| list.flag("hide"));
    if hidden && text.name != "gr_text" {
        return Ok(Vec::new());
    }
    let (style, angle, knockout) = (Style::read(text)?, drawn_angle(text)?, is_knockout(text));
    let frame = Frame { origin: scope.frame().place(text.point_of("at")?), angle };
    let cached = if has_fresh_cache(text, scope, &style)? { cached_outlines(text)? } else { Vec::new() };
    if !cached.is_empty() && !knockout {
        return Ok(cached.into_iter().map(|ring| Shape::Polygon { ring, radius: Nm::ZERO }).collect());
    }

    let mut boxes = style.letters(&scope.shown(stored)?);
    if knockout {
        let local = |point: &Point| (*point - frame.origin).rotated(-angle).vec();
        let ink = if cached.is_empty() { boxes.concat() } else { cached.iter().flatten().map(local).collect() };
        boxes = box_round(&ink, style.plate_margin()).into_iter().collect();
    }
    let radius = if knockout { Nm::ZERO } else { style.radius() };
    let shape = |corners: [Vec2; 4]| {
        let ring = corners.map(|corner| frame.place(Point::round(corner))).to_vec();
        drawing::within_limits("text", &ring).map(|()| Shape::Polygon { ring, radius })
    };
    boxes.into_iter().map(shape).collect()
}

/// A box round a text whose cached outlines are trusted, as KiCad draws it where the font is missing.
pub(super) fn in_substitute_font(text: List, scope: Scope) -> Result<Option<Shape>, Problem> {
    /// The usual substitutes, bold ones too, are no more than this much larger than the stroke font.
    const SCALE: f64 = 1.2;
    if !is_plain(text) {
        return Ok(None);
    }
    let style = Style::read(text)?;
    if !has_fresh_cache(text, scope, &style)? {
        return Ok(None);
    }
    let frame = Frame { origin: scope.frame().place(text.point_of("at")?), angle: drawn_angle(text)? };
    let style = Style { stroke_font: true, unit: style.unit * SCALE, ..style };
    let ink = style.letters(&scope.shown(content(text)?.0)?).concat();
    let margin = if is_knockout(text) { style.plate_margin() } else { style.radius().f64() };
    let Some(corners) = box_round(&ink, margin) else { return Ok(None) };
    let ring = corners.map(|corner| frame.place(Point::round(corner))).to_vec();
    drawing::within_limits("text", &ring).map(|()| Some(Shape::Polygon { ring, radius: Nm::ZERO }))
}

fn box_round(ink: &[Vec2], margin: f64) -> Option<[Vec2; 4]> {
    let bounds = ink.iter().map(|at| Rect::from_points(at.to_point(), at.to_point())).reduce(|a, b| a.union(b))?;
    let Rect { x0, y0, x1, y1 } = bounds.inflate(margin, margin);
    Some([(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(Vec2::from))
}

/// The outer rings of the letters of an outline font, which KiCad stores in board coordinates.
fn cached_outlines(text: List) -> Result<Vec<Vec<Point>>, Problem> {
    let outers = text.all("render_cache").flat_map(|cache| cache.all("polygon")).filter_map(|glyph| glyph.child("pts"));
    let (mut rings, mut corners) = (Vec::new(), 0);
    for pts in outers {
        let ring = drawing::ring(pts, Frame::default())?;
        corners += ring.len();
        at_most(corners, limits::ITEM_TOKENS, "corners in one text")?;
        rings.extend((!ring.is_empty()).then_some(ring));
    }
    Ok(rings)
}
