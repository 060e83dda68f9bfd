//! Net classes and board minimums, from the project or, up to KiCad 5, from the board itself.

mod classes;
mod components;
mod legacy;
mod patterns;
mod project;
mod tuning;

use copperwave_board::rules::{MaskRules, Minimums, Rules, Severities};
use copperwave_board::{Nm, Presets};

pub(crate) use classes::pair_stem;
pub(crate) use tuning::{Geometry, TuningProfile};

use classes::ClassEntry;
use components::ComponentClasses;
use patterns::Membership;
pub(crate) use project::{Project, severity};
use tuning::Tuning;

use crate::document::RaisedWarnings;

#[derive(Debug, Default)]
pub(crate) struct Settings {
    minimums: Minimums,
    mask_to_copper: Nm,
    max_error: Option<Nm>,
    leaves_out_via_height: bool,
    external_fillets: bool,
    severities: Severities,
    classes: Vec<ClassEntry>,
    membership: Membership,
    /// As listed, with the zeros that stand for the sizes of the class.
    presets: Presets,
    pub component_classes: ComponentClasses,
    pub tuning: Tuning,
    pub raised_warnings: RaisedWarnings,
}

impl Settings {
    pub fn presets(&self) -> Presets {
        let mut presets = self.presets.clone();
        presets.track_widths.retain(|&width| width > Nm::ZERO);
        presets.track_widths.sort_unstable();
        presets.vias.retain(|via| Nm::ZERO < via.drill && via.drill < via.diameter);
        presets.vias.sort_unstable_by_key(|via| (via.diameter, via.drill));
        presets
    }

    pub fn rules(&self, mask: MaskRules) -> Rules {
        let defaults = Rules::default();
        Rules {
            minimums: self.minimums.clone(),
            mask: MaskRules { to_copper: self.mask_to_copper, ..mask },
            default_class: self.default_class(),
            severities: self.severities.clone(),
            counts_via_height: !self.leaves_out_via_height,
            external_fillets: self.external_fillets,
            custom: defaults.custom,
            class_names: self.class_names(),
            max_error: self.max_error.map_or(defaults.max_error, |error| error.max(Nm::from_um(1))),
        }
    }
}
