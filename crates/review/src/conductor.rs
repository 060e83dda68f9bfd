//! What copper of a given size resists, and what it can carry.

use std::f64::consts::PI;

use copperwave_board::{Board, LayerId, Nm, maths};
use copperwave_circuit::Amps;

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Ohms(pub f64);

/// Of annealed copper at 20 °C, in ohm millimetres.
const RESISTIVITY: f64 = 1.72e-5;
/// The copper on a hole's wall: the least average that IPC-6012 allows in class 2.
const PLATING: Nm = Nm::from_um(20);
/// The rise in °C at which capacities are given.
const RISE: f64 = 10.0;
/// In IPC-2221's formula, the current grows as these powers of the rise and of the cross-section.
const RISE_POWER: f64 = 0.44;
pub(crate) const SECTION_POWER: f64 = 0.725;
/// The distance in millimetres over which foil on FR-4 passes heat along itself before the board takes it.
const COOLING_LENGTH: f64 = 2.5;
/// However short a neck is, it is trusted with no more than this many times the formula's current.
const MOST_COOLING: f64 = 3.0;

/// The resistance of a square of a layer's foil, whatever its size.
pub(crate) fn ohms_per_square(board: &Board, layer: LayerId) -> f64 {
    RESISTIVITY / board.copper_thickness(layer).mm()
}

/// In square millimetres.
fn barrel_section(drill: Nm) -> f64 {
    PI * drill.max(PLATING).mm() * PLATING.mm()
}

pub(crate) fn barrel_ohms(drill: Nm, height: Nm) -> f64 {
    RESISTIVITY * height.mm() / barrel_section(drill)
}

/// The current that warms a long track by 10 °C, by the formula of IPC-2221.
pub fn track_capacity(board: &Board, layer: LayerId, width: Nm) -> Amps {
    capacity(width.mm() * board.copper_thickness(layer).mm(), board.side_of(layer).is_some())
}

/// The same for a via, as for an outer track with its barrel's cross-section.
pub fn via_capacity(drill: Nm) -> Amps {
    capacity(barrel_section(drill), true)
}

fn capacity(square_mm: f64, outer: bool) -> Amps {
    let square_mils = square_mm / (0.0254 * 0.0254);
    Amps(if outer { 0.048 } else { 0.024 } * maths::pow(RISE, RISE_POWER) * maths::pow(square_mils, SECTION_POWER))
}

/// How many times the formula's current a neck of this length carries, since the copper at its ends cools it.
pub(crate) fn cooling(length: Nm) -> f64 {
    // The share of a long track's rise that the middle of a fin with cold ends reaches.
    let share = 1.0 - 1.0 / (length.mm() / (2.0 * COOLING_LENGTH)).cosh();
    maths::pow(share, -RISE_POWER).min(MOST_COOLING)
}
