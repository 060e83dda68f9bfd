//! What the name of a net says by itself.

use super::known::nets;
use super::values;
use super::words::words;

pub(super) struct Name {
    /// In upper case and without its sheet's path. Empty for a name that KiCad made up.
    pub text: String,
    /// It has a word such as `SENSE` or `EN`.
    pub is_signal: bool,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let leaf = name.rsplit('/').next().unwrap_or_default();
        let is_numbered = |prefix| leaf.strip_prefix(prefix).is_some_and(|rest: &str| rest.parse::<u32>().is_ok());
        let is_made_up =
            name.contains("Net-(") || name.contains("unconnected-") || is_numbered("N-") || is_numbered("N$");
        let text = if is_made_up { String::new() } else { leaf.to_ascii_uppercase() };
        // A bar over a name marks a signal that is active when low.
        Self { is_signal: nets::SIGNAL.finds(&text) || text.contains('~'), text }
    }

    pub fn is_ground(&self) -> bool {
        nets::GROUND.finds(&self.text) && !nets::ABOUT_GROUND.finds(&self.text) && !self.only_looks_like_ground()
    }

    /// `PE3` is no protective earth, `0V8` is not zero volts, and `+3.3VSSD` feeds a drive.
    fn only_looks_like_ground(&self) -> bool {
        words(&self.text).any(|word| {
            ["PE", "0V"].iter().any(|start| word.strip_prefix(start).is_some_and(|rest| rest.parse::<u32>().is_ok()))
                || word.split_once("VSS").is_some_and(|(volts, _)| volts.parse::<f64>().is_ok())
        })
    }

    pub fn is_rail(&self) -> bool {
        let is_signed = self.text.starts_with('+')
            || self.text.starts_with("-V")
            || matches!(&*self.text, "V+" | "V-" | "B+" | "B-");
        // A name that starts with a sign is a rail's, whatever it feeds.
        (is_signed && !self.text.starts_with("+IN")) && (!self.is_signal || self.text.ends_with("LED"))
            || !self.is_signal && (nets::RAIL.finds(&self.text) || self.volts().is_some())
    }

    /// `+5V` and `VCC_IO` can be nothing else, but `A3_5V` may be a signal at that level.
    pub fn is_plainly_a_rail(&self) -> bool {
        let first = words(&self.text).next().unwrap_or_default();
        self.text.starts_with(['+', '-']) || values::volts(first).is_some() || nets::RAIL.finds(&self.text)
    }

    pub fn is_heavy(&self) -> bool {
        (nets::HEAVY.finds(&self.text) && !self.is_signal) || matches!(&*self.text, "LED+" | "LED-")
    }

    pub fn volts(&self) -> Option<f64> {
        let sign = if self.text.starts_with('-') { -1.0 } else { 1.0 };
        values::volts(&self.text).filter(|_| !self.is_signal).map(|volts| sign * volts)
    }
}
