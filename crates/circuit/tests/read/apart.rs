//! Isolated sides, mains and other high voltages.

use copperwave_board::Nm;
use copperwave_circuit::{Evidence, Poles, Statement, Volts};

use crate::sketch::Circuit;

/// Each domain's nets, its gap in millimetres, and whether it is mains.
fn domains(circuit: &Circuit) -> Vec<(Vec<&str>, Option<f64>, bool)> {
    let domains = circuit.intent.domains.iter();
    domains.map(|it| (circuit.names(&it.nets), it.gap.as_ref().map(|gap| gap.value.mm()), it.mains)).collect()
}

const LOGIC: &str = "
    U1 MCU QFN 1=+5V 2=GND 3=N-1 4=L 5=TX
    C1 100n C_0603 1=+5V 2=GND
    Q1 BC847 SOT-23 1=N-1 2=GND 3=N-2
    D1 1N4148 SOD-123 1=+5V 2=N-2
    ";

fn relay(contacts: &str) -> Circuit {
    Circuit::new(&format!("{LOGIC}K1 SRD-05VDC Relay_SPDT 2x2 1=+5V 2=N-2 {contacts}"))
}

#[test]
fn a_relays_contacts_are_apart_but_not_taken_for_mains() {
    let circuit = relay("3=COM 4=NO 5=unconnected-(K1-5)\nJ1 out TerminalBlock 3x3 1=COM 2=NO");
    assert_eq!(domains(&circuit), [(vec!["COM", "NO", "unconnected-(K1-5)"], None, false)]);
    assert!(circuit.net("COM").carries_current() && circuit.amps("N-2") < 0.1);
}

#[test]
fn contacts_that_switch_the_circuits_own_supply_are_not_apart() {
    assert_eq!(domains(&relay("3=+5V 4=NO\nJ1 out TerminalBlock 3x3 1=GND 2=NO")), []);
}

#[test]
fn a_relay_that_selects_among_the_circuits_signals_is_no_barrier() {
    assert_eq!(domains(&relay("3=TX 4=A 5=B\nJ1 x PinHeader 1=A 2=B")), []);
    assert_eq!(domains(&relay("3=TX 4=A 5=B\nJ1 x TerminalBlock 1=A 2=B")), [(vec!["A", "B"], None, false)]);
}

#[test]
fn mains_reaches_all_that_is_joined_to_it_except_earth() {
    let circuit = relay(
        "3=N-3 4=N-4
        J1 in TerminalBlock 3x3 1=AC_L 2=AC_N 3=GND
        F1 2A Fuse 1=AC_L 2=N-3
        J2 out TerminalBlock 3x3 1=N-4 2=AC_N
        PS1 HLK-PM01 Converter_ACDC 1=N-3 2=AC_N 3=GND 4=+5V",
    );
    assert_eq!(domains(&circuit), [(vec!["AC_L", "AC_N", "N-3", "N-4"], Some(5.0), true)]);
    let low = circuit
        .stating(&["AC_L"], Statement { voltage: Some(Volts(120.0)), mains: Some(true), ..Statement::default() });
    assert_eq!((domains(&low)[0].1, &low.intent.domains[0].evidence), (Some(3.0), &Evidence::Stated));
    let denied = circuit.stating(&["N-4"], Statement { mains: Some(false), ..Statement::default() });
    assert_eq!(domains(&denied), [(vec!["AC_L", "AC_N", "N-3", "N-4"], None, false)]);
}

#[test]
fn live_and_neutral_are_told_from_what_is_in_series_or_rides_on_them() {
    let circuit = relay(
        "3=N-3 4=N-4
        J1 in TerminalBlock 3x3 1=AC_L 2=AC_N 3=GND
        F1 2A Fuse 1=AC_L 2=N-3
        J2 out TerminalBlock 3x3 1=N-4 2=AC_N
        R1 470k R_1206 1=N-3 2=N-5
        D2 5V1 D_Zener 1=N-5 2=AC_N",
    );
    let sides = |poles: &Poles| {
        let mut sides = poles.sides.each_ref().map(|nets| circuit.names(nets).join(" "));
        sides.sort();
        (sides.join(" against "), poles.gap.value.mm())
    };
    let mut found: Vec<_> = circuit.intent.poles.iter().map(sides).collect();
    found.sort_by(|one, other| one.0.cmp(&other.0));
    assert_eq!(found, [("AC_L N-3 against AC_N".to_owned(), 1.25), ("AC_N against N-4".to_owned(), 1.25)]);
    assert_eq!(relay("3=COM 4=NO\nJ1 out TerminalBlock 3x3 1=COM 2=NO").intent.poles, []);
}

#[test]
fn audio_and_low_alternating_voltages_are_not_mains() {
    let circuit = Circuit::new(&format!(
        "{LOGIC}J1 audio Jack 1=L 2=N 3=GND
        J2 in TerminalBlock 1=12VAC 2=AC2
        U2 codec QFN 1=N 2=GND
        D2 bridge Diode_Bridge 1=+5V 2=12VAC 3=AC2 4=GND"
    ));
    assert_eq!(domains(&circuit), []);
}

#[test]
fn an_isolators_far_side_is_apart_though_a_capacitor_bridges_the_grounds() {
    let circuit = Circuit::new(&format!(
        "{LOGIC}U2 ADuM1201 SOIC-8 1=+5V 2=TX 4=GND 5=GND_ISO 7=OUT 8=VISO
        C2 1n C_1812 1=GND 2=GND_ISO
        H1 M3 MountingHole_ISO7380 1=GND
        J1 x PinHeader 1=GND_ISO 2=OUT 3=VISO"
    ));
    assert_eq!(domains(&circuit), [(vec!["GND_ISO", "OUT", "VISO"], None, false)]);
    let gap = |mm| Statement { isolation: Some(Nm::from_mm(mm)), ..Statement::default() };
    assert_eq!(domains(&circuit.stating(&["OUT"], gap(6.0))), [(vec!["GND_ISO", "OUT", "VISO"], Some(6.0), false)]);
    assert_eq!(domains(&circuit.stating(&["OUT"], gap(0.0))), []);
    assert_eq!(domains(&circuit.stating(&["N-1", "N-2"], gap(1.0)))[1], (vec!["N-1", "N-2"], Some(1.0), false));
}

#[test]
fn a_high_voltage_in_the_main_circuit_gets_a_working_gap() {
    let circuit = Circuit::new(&format!("{LOGIC}J1 tube PinHeader 1=+170V 2=GND\nC2 1u C_1812 1=+170V 2=GND"));
    assert_eq!(domains(&circuit), [(vec!["+170V"], Some(1.25), false)]);
}
