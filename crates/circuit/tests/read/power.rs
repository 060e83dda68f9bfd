//! Grounds, supplies, heavy nets and their currents.

use copperwave_board::Nm;
use copperwave_circuit::{Amps, Evidence, Role, Statement};

use crate::sketch::Circuit;

/// No net has a name that tells anything, and no pin has one at all.
const NAMELESS: &str = "
    J1 Barrel_Jack BarrelJack 3x3 1=N-1 2=N-2
    F1 2A Fuse_1206 1=N-1 2=N-3
    D1 SS14 D_SMA 1.8x2.5 1=N-4 2=N-3
    C1 10u C_0805 1=N-4 2=N-2
    U1 AMS1117 SOT-223 1.5x2 1=N-2 2=N-5 3=N-4
    C2 10u C_0805 1=N-5 2=N-2
    FB1 600R L_0603 1=N-5 2=N-6
    C3 100n C_0603 1=N-6 2=N-2
    U2 ATtiny85 SOIC-8 1=N-7 2=N-8 3=N-6 4=N-2 8=N-5
    R1 10k R_0603 1=N-5 2=N-7
    C4 100n C_0603 1=N-7 2=N-2
    JP1 strap SolderJumper 1=N-5 2=N-8";

#[test]
fn the_shape_of_a_nameless_circuit_tells_its_ground_and_supplies() {
    let circuit = Circuit::new(NAMELESS);
    assert_eq!(circuit.with_role(Role::Ground), ["N-2"]);
    assert_eq!(circuit.with_role(Role::Supply), ["N-1", "N-3", "N-4", "N-5", "N-6"]);
}

#[test]
fn current_flows_from_the_inlet_through_the_parts_in_series() {
    let circuit = Circuit::new(NAMELESS);
    for (net, source, loads) in
        [("N-1", "J1.1", &["F1.1"][..]), ("N-4", "D1.1", &["U1.3"]), ("N-5", "U1.2", &["FB1.1", "U2.8"])]
    {
        assert_eq!(circuit.pads(&circuit.net(net).sources), [source]);
        assert_eq!(circuit.pads(&circuit.net(net).loads), loads);
    }
    assert_eq!(circuit.pads(&circuit.net("N-2").sources), ["J1.2"]);
    assert_eq!(circuit.amps("N-1"), 1.0, "half of the fuse's rating");
    assert!(circuit.amps("N-5") < 0.1);
}

#[test]
fn a_drives_supply_is_no_ground() {
    let circuit = Circuit::new(
        "J1 Conn PinHeader 1=+3.3VSSD 2=VSS
        C1 10u C_0603 1=+3.3VSSD 2=VSS",
    );
    assert_eq!(circuit.with_role(Role::Ground), ["VSS"]);
}

#[test]
fn a_resistor_whose_value_starts_with_its_size_is_no_shunt() {
    let circuit = Circuit::new(
        "U1 STM32 LQFP 1=N-1 2=GND 3=N-2
        R1 R0402_10K_1% R_0402 1=N-1 2=N-2",
    );
    assert!(circuit.with_role(Role::Heavy).is_empty());
}

#[test]
fn signals_that_are_named_after_rails_are_not_supplies() {
    let circuit = Circuit::new(
        "J1 Conn PinHeader 1=/Power/+12V 2=GND 3=VBUS_EN 4=A3_5V 5=PE3 6=0V8 7=CAN_GND 8=GND_SENSE
        R1 100k R_0603 1=/Power/+12V 2=V_BAT
        R2 10k R_0603 1=V_BAT 2=GND
        U1 STM32 LQFP 1=V_BAT 2=GND 3=VBUS_EN 4=A3_5V 5=PE3 6=0V8 7=CAN_GND 8=GND_SENSE
        U2 7812 TO-220 1=/Power/+12V 2=GND",
    );
    assert_eq!(circuit.with_role(Role::Supply), ["/Power/+12V", "0V8"]);
    assert_eq!(circuit.with_role(Role::Ground), ["CAN_GND", "GND"]);
    assert_eq!(circuit.net("0V8").voltage.as_ref().unwrap().value.0, 0.8);
}

#[test]
fn an_enable_pin_on_a_rail_takes_no_current() {
    let circuit = Circuit::new(
        "J1 USB_B USB_Micro-B 1=N-1 5=N-2
        U1 AP2112K SOT-23-5 1:VIN_1=N-1 2:GND_2=N-2 3:EN_3=N-1 5:VOUT_5=N-3
        U2 sensor QFN 1:VDD=N-3 2:GND=N-2 3:ADDR=N-3",
    );
    assert_eq!(circuit.with_role(Role::Ground), ["N-2"]);
    assert_eq!(circuit.pads(&circuit.net("N-1").loads), ["U1.1"]);
    assert_eq!(circuit.pads(&circuit.net("N-3").loads), ["U2.1"]);
}

#[test]
fn a_drivers_motors_add_up_on_the_battery() {
    let circuit = Circuit::new(
        "BT1 4xAA BatteryHolder 2x2 1=N-1 2=GND
        SW1 power SW_Slide 1.5x1.5 1=N-1 2=N-2
        C1 100u CP_6.3 1=N-2 2=GND
        U1 L293D DIP-16 1.6x1.6 2:1A_IN=N-7 3:OUT1=N-3 4:GND=GND 6:OUT2=N-4 8:VS=N-2 11:OUT3=N-5 14:OUT4=N-6
        M1 Motor Wires 2x2 1=N-3 2=N-4
        M2 Motor Wires 2x2 1=N-5 2=N-6",
    );
    assert_eq!(circuit.with_role(Role::Heavy), ["N-3", "N-4", "N-5", "N-6"]);
    assert!(circuit.amps("N-3") == 1.0 && (circuit.amps("N-1") - 2.0).abs() < 1e-9);
}

#[test]
fn a_low_side_switch_makes_its_load_heavy_but_not_its_gate() {
    let circuit = Circuit::new(
        "J1 in TerminalBlock 3x3 1=+24V 2=GND
        J2 out TerminalBlock 3x3 1=+24V 2=N-1
        Q1 IRLZ44N TO-220 2x2 1=N-2 2=N-1 3=GND
        D1 1N4007 DO-41 1=+24V 2=N-1
        R1 100 R_0603 1=N-2 2=N-3
        U1 ATtiny85 SOIC-8 1=N-3 4=GND",
    );
    assert_eq!(circuit.with_role(Role::Heavy), ["N-1"]);
    let net = circuit.net("N-1");
    assert_eq!(
        (circuit.pads(&net.sources), circuit.pads(&net.loads)),
        (vec!["J2.2".to_owned()], vec!["Q1.2".to_owned()])
    );
}

#[test]
fn a_half_bridge_has_a_heavy_middle_gate_drives_and_a_bootstrap() {
    let circuit = Circuit::new(
        "J1 in XT60 4x4 1=VBAT 2=GND
        Q1 NMOS DPAK 2x2 1:G=N-1 2:D=VBAT 3:S=N-3
        Q2 NMOS DPAK 2x2 1:G=N-2 2:D=N-3 3:S=GND
        U1 IR2104 SOIC-8 2:IN=N-6 4:COM=GND 5:LO=N-2 6:VS=N-3 7:HO=N-4 8:VB=N-5
        R1 10 R_0603 1=N-4 2=N-1
        C1 1u C_0603 1=N-5 2=N-3
        D1 1N4148 SOD-123 1=N-5 2=VBAT
        J2 out Conn 3x3 1=N-3 2=N-6",
    );
    assert_eq!(circuit.with_role(Role::Heavy), ["N-1", "N-2", "N-3", "N-4"]);
    assert_eq!(circuit.net("N-5").role(), Role::Supply);
    assert!(circuit.amps("N-3") >= 3.0 && circuit.amps("N-1") < 0.1);
}

#[test]
fn speakers_rows_of_leds_and_cell_leads_carry_current() {
    let circuit = Circuit::new(
        "U1 LM386 SOIC-8 3=N-9 4=GND 5=N-1
        C1 220u CP 1=N-1 2=N-2
        J1 jack Conn 1=N-2 2=GND 3=N-9 4=N-4 5=N-6
        Q1 BSS138 SOT-23 1=N-4 2=GND 3=N-3
        D1 LED LED_0603 1=N-3 2=A
        D2 LED LED_0603 1=N-3 2=B
        D3 LED LED_0603 1=N-3 2=C
        D4 LED LED_0603 1=N-3 2=D
        U2 BQ76920 TSSOP 1:VC1=N-5 2:VSS=GND 3:SDA=E
        C2 220n C_0603 1=N-5 2=GND
        R1 47 R_0805 1=N-5 2=N-6",
    );
    assert_eq!(circuit.with_role(Role::Heavy), ["N-1", "N-2", "N-3", "N-6"]);
}

#[test]
fn a_codecs_headphone_output_carries_current_but_its_input_does_not() {
    let circuit = Circuit::new(
        "U1 codec QFN 1:HPL=N-1 2:MIC=N-3 3:GND=GND
        R1 33R R_0402 1=N-1 2=N-2
        J1 x AudioJack T=N-2 R=N-3 S=GND",
    );
    assert_eq!(circuit.with_role(Role::Heavy), ["N-1", "N-2"]);
}

#[test]
fn a_wide_class_or_a_zone_marks_a_net_unless_most_nets_have_that_class() {
    let row =
        |part: &str| format!("{part} x Conn {}\n", (0..20).map(|pin| format!("{pin}=N-{pin} ")).collect::<String>());
    let zone = r#"(zone (net "N-1") (layer "F.Cu") (polygon (pts (xy 0 0) (xy 9 0) (xy 9 9))))"#;
    let plain = Circuit::new(&(row("J1") + &row("J2") + zone));
    let widened = |count: usize| {
        let mut board = plain.board.clone();
        for net in &mut board.nets[..count] {
            (net.class.name, net.class.track_width) = ("Wide".to_owned(), Nm::from_mm(2.0));
        }
        Circuit::of(board)
    };
    assert_eq!(widened(1).with_role(Role::Heavy), ["N-0", "N-1"]);
    assert_eq!(widened(1).amps("N-0"), 2.0);
    assert_eq!(widened(18).with_role(Role::Heavy), ["N-1"]);
}

#[test]
fn a_rails_current_does_not_go_to_a_small_pin() {
    let circuit = Circuit::new(
        "U1 part SOIC 0.4x1.5 1=A 2=B 3=VBAT
        J1 BATTERY TerminalBlock 3x3 1=VBAT
        J2 LOAD TerminalBlock 3x3 1=VBAT",
    );
    let stated = circuit.stating(&["VBAT"], Statement { current: Some(Amps(8.0)), ..Statement::default() });
    let net = stated.net("VBAT");
    assert_eq!(net.current.as_ref().unwrap().evidence, Evidence::Stated);
    assert_eq!(stated.pads(&net.sources), ["J1.1"]);
    let [pin, terminal] = net.loads[..] else { panic!("{net:?}") };
    assert!(pin.current.0 < 0.05 && (pin.current.0 + terminal.current.0 - 8.0).abs() < 1e-9);
}

#[test]
fn a_stated_current_goes_on_through_a_fuse_both_ways() {
    let circuit = Circuit::new(
        "J1 in TerminalBlock 3x3 1=VIN 2=GND
        F1 Fuse Fuseholder 3x3 1=VIN 2=N-1
        F2 Fuse Fuseholder 3x3 1=N-1 2=N-2
        J2 out TerminalBlock 3x3 1=N-2 2=GND",
    );
    let stated = circuit.stating(&["N-1"], Statement { current: Some(Amps(6.0)), ..Statement::default() });
    assert_eq!(["VIN", "N-1", "N-2", "GND"].map(|net| stated.amps(net)), [6.0; 4]);
}

#[test]
fn the_user_can_deny_a_role_or_give_a_signal_a_current() {
    let circuit = Circuit::new(NAMELESS);
    let denied = circuit.stating(&["N-6"], Statement { role: Some(Role::Signal), ..Statement::default() });
    assert!(!denied.net("N-6").carries_current() && denied.net("N-6").current.is_none());
    let given = circuit.stating(&["N-8"], Statement { current: Some(Amps(0.3)), ..Statement::default() });
    assert!(given.net("N-8").carries_current() && given.amps("N-8") == 0.3);
}

#[test]
fn a_stated_current_has_ends_even_among_parts_that_take_none() {
    let circuit = Circuit::new(
        "U1 NE555 DIP-8 1=GND 2=A 3=OUT 8=VCC\nR1 1k R_0603 1=OUT 2=A\nR2 10k R_0603 1=OUT 2=B\nC1 1n C_0603 1=OUT 2=B",
    );
    let stated = circuit.stating(&["OUT"], Statement { current: Some(Amps(2.0)), ..Statement::default() });
    assert_eq!(stated.pads(&stated.net("OUT").sources), ["U1.3"]);
    assert_eq!(stated.pads(&stated.net("OUT").loads), ["R1.1", "R2.1"]);
}

#[test]
fn copper_that_routing_adds_is_no_evidence() {
    let copper = r#"
        (segment (start 1 1) (end 9 1) (width 3) (layer "F.Cu") (net "N-7"))
        (zone (net "N-7") (layer "F.Cu") (attr (teardrop (type padvia))) (polygon (pts (xy 0 0) (xy 9 0) (xy 9 9))))"#;
    assert_eq!(Circuit::new(&format!("{NAMELESS}{copper}")).intent, Circuit::new(NAMELESS).intent);
}

#[test]
fn a_chips_own_supply_and_a_switched_outlet_carry_current_but_their_lookalikes_do_not() {
    let circuit = Circuit::new(
        "J1 Conn PinHeader 1=+5V 2=GND 3=N-4 4=N-5
        U1 STM32 LQFP 1=+5V 2=GND 3=N-1 4=N-2 5=N-3
        C1 2.2u C_0603 1=N-1 2=GND
        C2 100n C_0603 1=N-2 2=GND
        Q1 BSS138 SOT-23 1=N-3 2=GND 3=N-4
        Q2 BSS138 SOT-23 1=N-3 2=GND 3=N-5
        R1 10k R_0603 1=+5V 2=N-5",
    );
    assert_eq!(circuit.with_role(Role::Supply), ["+5V", "N-1"]);
    assert_eq!(circuit.with_role(Role::Heavy), ["N-4"]);
}
