//! Crystals, clocks, radio lines, pairs and buses.

use copperwave_circuit::{Group, Role};

use crate::sketch::Circuit;

fn groups<'c>(circuit: &'c Circuit, groups: &[Group]) -> Vec<Vec<&'c str>> {
    groups.iter().map(|group| circuit.names(&group.nets)).collect()
}

#[test]
fn crystals_and_oscillators_make_clocks() {
    let circuit = Circuit::new(
        "U1 MCU QFN 1=N-1 2=N-2 3=N-3 4=N-4 5=SPI_SCK 6=CLK_EN 7=GND 8=VCC
        Q1 8MHz TSX-3225 1=N-1 2=GND 3=N-2 4=GND
        X2 25MHz Oscillator_3225 1=N-3 2=GND 3=N-4 4=VCC
        J1 x PinHeader 1=SPI_SCK 2=CLK_EN",
    );
    let crystals: Vec<_> = circuit.intent.crystals.iter().map(|crystal| circuit.names(&crystal.nets)).collect();
    assert_eq!(crystals, [&["N-1", "N-2"][..], &["N-4"]]);
    assert_eq!(circuit.with_role(Role::Clock), ["N-1", "N-2", "N-4", "SPI_SCK"]);
}

#[test]
fn a_radio_line_runs_from_the_antenna_through_its_matching() {
    let circuit = Circuit::new(
        "J1 x U.FL 1=N-1 2=GND
        L1 2.7nH L_0402 1=N-1 2=N-2
        C1 1p C_0402 1=N-2 2=GND
        C2 10p C_0402 1=N-2 2=N-3
        U1 radio QFN 1=N-3 2=GND 3=ANT_SEL
        R1 10k R_0402 1=ANT_SEL 2=GND",
    );
    assert_eq!(circuit.with_role(Role::Rf), ["N-1", "N-2", "N-3"]);
}

#[test]
fn pairs_are_found_by_names_by_pins_and_beyond_series_resistors() {
    let circuit = Circuit::new(
        "J1 x USB_Micro-B 1=VBUS 2=N-1 3=N-2 5=GND
        R1 22 R_0402 1=N-1 2=N-3
        R2 22 R_0402 1=N-2 2=N-4
        U1 MCU QFN 1=N-3 2=N-4 3=CANH 4=CANL 5=DP1 6=DM1 7:TX+=N-5 8:TX-=N-6 9=BAT+ 10=BAT- 11=TEMP 12=TEMM 13=RXP 14=RXN
        J2 x PinHeader 3=CANH 4=CANL 5=DP1 6=DM1 7=N-5 8=N-6 9=BAT+ 10=BAT- 11=TEMP 12=TEMM 13=RXP 14=RXN",
    );
    let pairs = [["CANH", "CANL"], ["DP1", "DM1"], ["RXP", "RXN"], ["N-2", "N-1"], ["N-5", "N-6"], ["N-4", "N-3"]];
    assert_eq!(groups(&circuit, &circuit.intent.pairs), pairs);
}

#[test]
fn buses_are_found_by_their_numbers_or_by_the_parts_that_they_join() {
    let circuit = Circuit::new(
        "U1 CPU DIP 1=A8 2=A9 3=A10 4=A11 5=N-1 6=N-2 7=N-3 8=N-4 9=LED1
        U2 ROM DIP 1=A11 2=A10 3=A9 4=A8
        J1 x PinHeader 1=N-1 2=N-2 3=N-3 4=N-4
        D1 LED LED_0603 1=LED1 2=GND",
    );
    assert_eq!(groups(&circuit, &circuit.intent.buses), [["A8", "A9", "A10", "A11"], ["N-1", "N-2", "N-3", "N-4"]]);
    assert_eq!(circuit.intent.buses[0].name, "A[8..11]");
}

#[test]
fn numbered_nets_that_leave_one_part_for_many_are_a_bus() {
    let leds = (1..=4).map(|number| format!("\nD{number} LED LED_0603 1=LED{number} 2=GND")).collect::<String>();
    let circuit = Circuit::new(&format!("U1 CPU DIP 1=LED1 2=LED2 3=LED3 4=LED4{leds}"));
    assert_eq!(groups(&circuit, &circuit.intent.buses), [["LED1", "LED2", "LED3", "LED4"]]);
}

#[test]
fn analogue_signals_and_clocks_are_no_bus() {
    for stem in ["ADC", "CLK", "CV"] {
        let pins = format!("1={stem}1 2={stem}2 3={stem}3 4={stem}4");
        let circuit = Circuit::new(&format!("U1 CPU DIP {pins}\nJ1 x PinHeader {pins}"));
        assert_eq!((circuit.intent.buses.len(), circuit.intent.sensitive.len()), (0, 4), "{stem}");
    }
}

/// Two parts that share the nets, the first with `more` pins besides.
fn linked(nets: &str, more: &str) -> String {
    let pins: String = nets.split(' ').enumerate().map(|(index, net)| format!(" {}={net}", index + 1)).collect();
    format!("U1 SoC BGA{pins} 90=GND {more}\nU2 chip BGA{pins}\n")
}

fn matched(circuit: &Circuit) -> Vec<(&str, usize, f64)> {
    circuit.intent.matched.iter().map(|group| (&*group.name, group.paths.len(), group.tolerance.value.0)).collect()
}

#[test]
fn fast_buses_are_matched_and_slow_ones_are_not() {
    let ddr = "DQ0 DQ1 DQ7 LDQS_P LDQS_N LDM DQ8 DQ15 UDQS_P UDQS_N A0 A1 BA0 CK_P CK_N RAS# RESET#";
    let lanes = [("U2 byte 0", 6, 20.0), ("U2 byte 1", 4, 20.0), ("U2 address", 6, 50.0)];
    assert_eq!(matched(&Circuit::new(&linked(ddr, ""))), lanes);
    let hyper = "HR_DQ0 HR_DQ1 HR_DQ2 HR_DQ3 HR_DQ4 HR_DQ5 HR_DQ6 HR_DQ7 HR_RWDS HR_CK HR_CS HR_RESET";
    assert_eq!(matched(&Circuit::new(&linked(hyper, ""))), [("U2 HyperBus", 10, 50.0)]);
    let rgmii = "TXD0 TXD1 TXD2 TXD3 TX_CLK TX_CTL RXD0 RXD1 RXD2 RXD3 RX_CLK RX_CTL MDIO";
    assert_eq!(
        matched(&Circuit::new(&linked(rgmii, ""))),
        [("U2 RGMII transmit", 6, 100.0), ("U2 RGMII receive", 6, 100.0)]
    );
    let camera = "CSI_CLK_P CSI_CLK_N CSI_D0_P CSI_D0_N CSI_D1_P CSI_D1_N PCIE_CLK_P PCIE_CLK_N PCIE_TX0_P PCIE_TX0_N";
    assert_eq!(matched(&Circuit::new(&linked(camera, ""))), [("CSI lanes", 6, 20.0)]);
    let unnamed = Circuit::new(
        "U1 ADC QFN 1:A+=Net-(C1-Pad1) 2:A-=Net-(C2-Pad1) 3:B+=Net-(C3-Pad1) 4:B-=Net-(C4-Pad1)\nJ1 x PinHeader 1=Net-(C1-Pad1) 2=Net-(C2-Pad1) 3=Net-(C3-Pad1) 4=Net-(C4-Pad1)",
    );
    assert_eq!((unnamed.intent.pairs.len(), matched(&unnamed)), (2, Vec::new()));
    for slow in ["D0 D1 D2 D3 D4 D5 D6 D7 A0 A1 A2 A3 WE CS CLK", &rgmii.replace("CTL", "EN")] {
        assert_eq!(matched(&Circuit::new(&linked(slow, ""))), []);
    }
}

#[test]
fn a_matched_signal_goes_on_beyond_a_series_resistor() {
    let sketch = linked("RWDS DQ0 DQ1 DQ2 DQ3 DQ4 DQ5 DQ6 DQ7 CS RESET", "91=N-1").trim_end().to_owned()
        + " 20=CK\nR1 22 R_0402 1=CK 2=N-1";
    let circuit = Circuit::new(&sketch);
    let clock = circuit.intent.matched[0].paths.iter().find(|path| path.len() == 2).unwrap();
    assert_eq!(circuit.links(clock), ["U2.20-R1.1", "R1.2-U1.91"]);
}

#[test]
fn a_part_t1_with_many_pins_is_a_transformer_and_its_lines_are_pairs() {
    let idle: String = (5..=16).map(|pin| format!(" {pin}=N-{pin}")).collect();
    let circuit = Circuit::new(&format!(
        "T1 magnetics SOIC-16 1x2 1=TX_P 2=TX_N 3=RX_P 4=RX_N{idle}
        U1 PHY QFN 1=TX_P 2=TX_N 3=RX_P 4=RX_N"
    ));
    assert_eq!(circuit.intent.pairs.len(), 2);
}

#[test]
fn pins_that_could_be_a_pair_are_none_if_their_nets_have_unlike_names() {
    let circuit = Circuit::new(
        "U1 MCU QFN 1:SPICLK_P=CLK_SD 2:SPICLK_N=DAT0_SD 3:XTAL_P=IO15 4:XTAL_N=IO16 5:USB_D+=LINE_H 6:USB_D-=LINE_L 7=SWDIO 8=SWCLK
        J2 x USB_Micro-B 2=SWDIO 3=SWCLK
        J1 x PinHeader 1=CLK_SD 2=DAT0_SD 3=IO15 4=IO16 5=LINE_H 6=LINE_L",
    );
    assert_eq!(groups(&circuit, &circuit.intent.pairs), [["LINE_H", "LINE_L"]]);
}

#[test]
fn a_crystals_nets_are_no_pair_and_a_pairs_filter_is_no_decoupling() {
    let circuit = Circuit::new(
        "U1 ADC QFN 20,20 1=AIN_P 2=AIN_N 3:XTAL_P=N-1 4:XTAL_N=N-2 5=GND 6=VCC
        C1 100n C_0402 20,22 1=AIN_P 2=GND
        C2 100n C_0402 25,22 1=VCC 2=GND
        Y1 40MHz Crystal 1=N-1 2=N-2
        J1 x PinHeader 1=AIN_P 2=AIN_N",
    );
    assert_eq!(groups(&circuit, &circuit.intent.pairs), [["AIN_P", "AIN_N"]]);
    assert_eq!(circuit.links(&Vec::from_iter(circuit.intent.decouplings.iter().map(|it| it.supply))), ["C2.1-U1.6"]);
}
