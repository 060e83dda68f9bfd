//! Where the ink of a line of KiCad's stroke font can lie. The figures were measured on text that KiCad 10 drew.

use kurbo::Rect;

/// Lengths here are in these parts of a letter's nominal width or height.
pub(super) const UNITS: f64 = 21.0;
pub(super) const LINE_PITCH: f64 = 1.61 * UNITS;
/// The height that justification gives a single line.
pub(super) const LINE_HEIGHT: f64 = 1.17 * UNITS;
/// From the top of a line to its baseline.
pub(super) const ASCENT: f64 = 22.0;

/// For each printable ASCII character: its advance, then the left, right, top and bottom of its strokes.
#[rustfmt::skip]
const ASCII: [[i8; 5]; 95] = [
    [16, 0, 0, 0, 0],      [10, 4, 6, -21, 0],    [16, 4, 12, -21, -17], [21, 2, 19, -23, 4],   // space ! " #
    [20, 4, 16, -24, 3],   [24, 4, 20, -21, 0],   [26, 5, 22, -21, 0],   [10, 4, 6, -21, -17],  // $ % & '
    [14, 5, 11, -24, 8],   [14, 3, 9, -24, 8],    [16, 3, 13, -21, -12], [26, 5, 21, -16, 0],   // ( ) * +
    [10, 4, 6, -1, 3],     [26, 5, 21, -8, -8],   [10, 4, 6, -2, 0],     [22, 2, 20, -22, 5],   // , - . /
    [20, 4, 16, -21, 0],   [20, 4, 16, -21, 0],   [20, 3, 16, -21, 0],   [20, 3, 16, -21, 0],   // 0 1 2 3
    [20, 4, 17, -22, 0],   [20, 4, 16, -21, 0],   [20, 4, 16, -21, 0],   [20, 3, 17, -21, 0],   // 4 5 6 7
    [20, 4, 16, -21, 0],   [20, 4, 16, -21, 0],   [10, 4, 6, -13, 0],    [10, 4, 6, -13, 3],    // 8 9 : ;
    [26, 5, 21, -14, -2],  [26, 5, 21, -11, -5],  [26, 5, 21, -14, -2],  [18, 4, 14, -21, 0],   // < = > ?
    [27, 4, 23, -17, 3],   [18, 2, 16, -21, 0],   [21, 5, 17, -21, 0],   [21, 4, 17, -21, 0],   // @ A B C
    [21, 5, 17, -21, 0],   [19, 5, 15, -21, 0],   [18, 5, 15, -21, 0],   [21, 4, 17, -21, 0],   // D E F G
    [22, 5, 17, -21, 0],   [10, 5, 5, -21, 0],    [16, 3, 11, -21, 0],   [21, 5, 17, -21, 0],   // H I J K
    [17, 5, 15, -21, 0],   [24, 5, 19, -21, 0],   [22, 5, 17, -21, 0],   [22, 4, 18, -21, 0],   // L M N O
    [21, 5, 17, -21, 0],   [22, 4, 19, -21, 2],   [21, 5, 17, -21, 0],   [20, 4, 16, -21, 0],   // P Q R S
    [16, 2, 14, -21, 0],   [22, 5, 17, -21, 0],   [18, 2, 16, -21, 0],   [24, 3, 21, -21, 0],   // T U V W
    [20, 3, 17, -21, 0],   [18, 2, 16, -21, 0],   [20, 3, 17, -21, 0],   [14, 6, 11, -23, 7],   // X Y Z [
    [14, -2, 16, -23, 4],  [14, 3, 8, -23, 7],    [12, 2, 10, -22, -19], [16, 0, 16, 2, 2],     // \ ] ^ _
    [8, 2, 5, -22, -19],   [19, 4, 14, -14, 0],   [19, 5, 15, -21, 0],   [18, 4, 14, -14, 0],   // ` a b c
    [19, 4, 14, -21, 0],   [18, 4, 14, -14, 0],   [12, 2, 10, -21, 0],   [19, 4, 14, -14, 7],   // d e f g
    [19, 5, 14, -21, 0],   [10, 4, 6, -21, 0],    [10, 1, 6, -21, 7],    [17, 5, 13, -21, 0],   // h i j k
    [11, 5, 8, -21, 0],    [28, 5, 23, -14, 0],   [19, 5, 14, -14, 0],   [19, 4, 15, -14, 0],   // l m n o
    [19, 5, 15, -14, 7],   [19, 4, 14, -14, 7],   [13, 5, 11, -14, 0],   [17, 4, 13, -14, 0],   // p q r s
    [12, 2, 10, -21, 0],   [19, 5, 14, -14, 0],   [16, 3, 13, -14, 0],   [22, 3, 19, -14, 0],   // t u v w
    [17, 3, 14, -14, 0],   [16, 3, 13, -14, 7],   [17, 3, 14, -14, 0],   [14, 4, 11, -24, 8],   // x y z {
    [20, 10, 10, -23, 7],  [14, 3, 10, -24, 8],   [15, 2, 12, -10, -8],                         // | } ~
];

/// The same for the signs that are common on boards.
const SIGNS: [(char, [i8; 5]); 8] = [
    ('©', [36, 4, 32, -24, 4]),
    ('®', [36, 4, 32, -24, 4]),
    ('°', [16, 5, 11, -21, -15]),
    ('±', [26, 5, 21, -20, 0]),
    ('µ', [22, 5, 18, -14, 7]),
    ('×', [26, 7, 19, -14, -2]),
    ('Ω', [24, 4, 20, -21, 0]),
    ('™', [24, 5, 19, -21, 0]),
];

/// For any other character of the Latin, Greek and Cyrillic blocks: a box that holds it and its advance.
const ANY_LETTER: Rect = Rect::new(-1.0, -34.0, 48.0, 10.0);
const LAST_LETTER: char = '\u{4FF}';
/// The same for all the rest, and for the characters of other fonts.
const ANYTHING: Rect = Rect::new(-16.0, -36.0, 64.0, 14.0);
/// Stands for a digit, a sign or a point in a number that only KiCad works out.
pub(super) const ANY_FIGURE: char = '\u{E000}';
const FIGURE: Rect = Rect::new(2.0, -22.0, 26.0, 1.0);
const WIDEST_TAB: f64 = 4.0 * UNITS + 16.0;
const OVERBAR: f64 = -26.84;

/// The scale of raised and lowered text, and how far each moves down.
const SCRIPT_SCALE: f64 = 0.8;
const SUPERSCRIPT: f64 = -6.08;
const SUBSCRIPT: f64 = 2.32;

/// A distance along a line that is known only within bounds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Advance {
    pub least: f64,
    pub most: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    /// Boxes round the centre lines of the strokes, from the start of the baseline.
    pub ink: Vec<Rect>,
    /// These stay upright in italic text.
    pub overbars: Vec<Rect>,
    pub length: Advance,
    /// Whether each box is known to be no larger than its letter.
    pub is_exact: bool,
}

impl Line {
    /// Sets a line, which may hold `~{overbars}`, `^{raised}` and `_{lowered}` text. With `measured` off, nothing is
    /// assumed about any character.
    pub fn set(text: &str, measured: bool) -> Self {
        let mut line = Self::default();
        let mut open: Vec<(char, Advance)> = Vec::new();
        let mut unclosed = text.matches('}').count();
        let mut letters = text.chars().peekable();
        while let Some(letter) = letters.next() {
            if matches!(letter, '~' | '^' | '_') && open.len() < unclosed && letters.next_if_eq(&'{').is_some() {
                open.push((letter, line.length));
                continue;
            }
            unclosed -= usize::from(letter == '}');
            match open.pop_if(|_| letter == '}') {
                Some(('~', from)) => line.overbars.push(Rect::new(from.least, OVERBAR - 1.0, line.length.most, -UNITS)),
                Some(_) => {}
                None => {
                    // Text that is both lowered and raised, in either order, is drawn lowered.
                    let script = ['_', '^'].into_iter().find(|&script| open.iter().any(|&(mark, _)| mark == script));
                    line.add(letter, script, measured);
                }
            }
        }
        line.is_exact = line.length.least == line.length.most && !text.contains("~{");
        line
    }

    fn add(&mut self, letter: char, script: Option<char>, measured: bool) {
        let known = (letter as usize).checked_sub(32).and_then(|index| ASCII.get(index));
        let known =
            known.or_else(|| SIGNS.iter().find(|sign| sign.0 == letter).map(|sign| &sign.1)).filter(|_| measured);
        let (least, most, ink) = match known.map(|figures| figures.map(f64::from)) {
            Some([advance, left, right, top, bottom]) => (advance, advance, Rect::new(left, top, right, bottom)),
            None if letter == '\t' => (0.0, WIDEST_TAB, Rect::ZERO),
            None if measured && letter == ANY_FIGURE => (0.0, FIGURE.x1, FIGURE),
            None if measured && letter <= LAST_LETTER => (0.0, ANY_LETTER.x1, ANY_LETTER),
            None => (0.0, ANYTHING.x1, ANYTHING),
        };
        let (scale, drop) = match script {
            None => (1.0, 0.0),
            Some('^') => (SCRIPT_SCALE, SUPERSCRIPT),
            Some(_) => (SCRIPT_SCALE, SUBSCRIPT),
        };
        let (ink, from) = (ink.scale_from_origin(scale), self.length);
        if !matches!(letter, ' ' | '\t') {
            self.ink.push(Rect::new(from.least + ink.x0, ink.y0 + drop, from.most + ink.x1, ink.y1 + drop));
        }
        self.length = Advance { least: from.least + least * scale, most: from.most + most * scale };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_letter(text: &str) -> [f64; 3] {
        let line = Line::set(text, true);
        assert!(line.is_exact, "{text}");
        let ink = line.ink.last().unwrap();
        [ink.x1, ink.y0, ink.y1].map(|units| (units * 100.0).round() / 100.0)
    }

    #[test]
    fn raised_and_lowered_text_lies_where_kicad_draws_it() {
        assert_eq!(last_letter("x_{1111}I"), [86.0, -21.0, 0.0]);
        assert_eq!(last_letter(" ^{I}"), [20.0, -22.88, -6.08]);
        for lowered in [" _{I}", " _{^{I}}", " ^{_{I}}"] {
            assert_eq!(last_letter(lowered), [20.0, -14.48, 2.32]);
        }
    }
}
