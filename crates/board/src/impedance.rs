//! The impedance of a track on an outer layer, over a plane on the next one.

use std::f64::consts::PI;

use crate::maths::{exp, ln, pow};
use crate::{Dielectric, Nm};

/// Of free space, in ohms.
const VACUUM: f64 = 376.73;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Ohms(pub f64);

/// All of a line's cross-section but its width.
#[derive(Clone, Copy, Debug)]
pub struct SurfaceLine {
    pub dielectric: Dielectric,
    pub copper: Nm,
    /// To the ground on each side of it, if it lies in a pour.
    pub gap: Option<Nm>,
}

impl SurfaceLine {
    pub fn impedance(&self, width: Nm) -> Ohms {
        // The sides of thick copper make it act wider.
        let fringe = self.copper.f64() / PI * (1.0 + ln(4.0 * PI * width.f64() / self.copper.f64().max(1.0))) * 0.6;
        let width = width.f64() + fringe;
        let beside_ground = self.gap.map(|gap| self.coplanar(width, (gap.f64() - fringe).max(gap.f64() / 2.0)));
        // The coplanar formula holds for narrow gaps, and no ground beside a line can raise its impedance.
        Ohms(self.microstrip(width).min(beside_ground.unwrap_or(f64::INFINITY)))
    }

    /// Hammerstad and Jensen, 1980.
    fn microstrip(&self, width: f64) -> f64 {
        let (ratio, permittivity) = (width / self.dielectric.height.f64(), self.dielectric.permittivity);
        let shape = 6.0 + (2.0 * PI - 6.0) * exp(-pow(30.666 / ratio, 0.7528));
        let in_air = VACUUM / (2.0 * PI) * ln(shape / ratio + (1.0 + 4.0 / ratio.powi(2)).sqrt());
        let effective = (permittivity + 1.0) / 2.0 + (permittivity - 1.0) / 2.0 * pow(1.0 + 10.0 / ratio, -0.555);
        in_air / effective.sqrt()
    }

    /// With a plane behind it, by conformal mapping (Ghione and Naldi, 1983).
    fn coplanar(&self, width: f64, gap: f64) -> f64 {
        let mapped = |span: f64| 1.0 - 2.0 / (exp(PI * span / (2.0 * self.dielectric.height.f64())) + 1.0);
        let above = elliptic_ratio(width / (width + 2.0 * gap));
        let below = elliptic_ratio(mapped(width) / mapped(width + 2.0 * gap));
        VACUUM / 2.0 / ((above + below) * (above + below * self.dielectric.permittivity)).sqrt()
    }
}

/// K(k) / K'(k), by Hilberg's approximation.
fn elliptic_ratio(modulus: f64) -> f64 {
    let wide = |modulus: f64| ln(2.0 * (1.0 + modulus.sqrt()) / (1.0 - modulus.sqrt()).max(1e-15)) / PI;
    if modulus * modulus > 0.5 { wide(modulus) } else { 1.0 / wide((1.0 - modulus * modulus).sqrt()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ohms(width: f64, height: f64, permittivity: f64, gap: Option<f64>) -> f64 {
        let dielectric = Dielectric { height: Nm::from_mm(height), permittivity };
        SurfaceLine { dielectric, copper: Nm::ZERO, gap: gap.map(Nm::from_mm) }.impedance(Nm::from_mm(width)).0
    }

    #[test]
    fn a_microstrip_agrees_with_the_textbook() {
        // Pozar, Microwave Engineering, 3rd edition, example 3.7: 50 ohms at 3.081 times the height.
        assert!((ohms(3.081 * 1.27, 1.27, 2.2, None) - 50.0).abs() < 0.5);
    }

    #[test]
    fn a_coplanar_line_lies_between_its_two_exact_limits() {
        // On a deep substrate, Wen's 30 pi / sqrt((e + 1) / 2) where the strip is 1 / sqrt(2) of the slot.
        let gap = (2.0_f64.sqrt() - 1.0) / 2.0;
        assert!((ohms(1.0, 100.0, 4.5, Some(gap)) - 30.0 * PI / 2.75_f64.sqrt()).abs() < 0.2);
        assert_eq!(ohms(3.0, 1.6, 4.5, Some(30.0)), ohms(3.0, 1.6, 4.5, None));
    }
}
