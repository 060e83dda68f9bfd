//! Words in the names of nets and their classes.

use crate::read::words::Table;

pub static GROUND: Table = Table::new("*GND* *VSS* GROUND *EARTH* 0V 0VA 0VD MASSE MASA CHASSIS PE");
/// Words that make a signal of a name that would else be a ground's, as in `GND_SENSE`.
pub static ABOUT_GROUND: Table = Table::new("*SENS* SNS DET* EN SEL* CTRL");
/// Grounds that a mains connector may hold without making them live.
pub static EARTH: Table = Table::new("*EARTH* CHASSIS PE");

pub static RAIL: Table = Table::new(
    "*VCC* *VDD* *VEE* *VBUS* *VBAT* VIN* VOUT* VSYS* VUSB* VMOT* VCORE* VPP VBB VAA VM VS VIO VDC VCAP* VREG* VAUX* VINT
     VLED* VRAW VSUP* VPWR VPSU VEXT VMAIN VBOOST VDRIVE VTT VPLL VCHG VSOLAR VLOGIC VMCU VDIG VANA VPOS VNEG VRECT VCOIL
     BAT BATT BATTERY LIPO CELL PACK PWR POWER SUPPLY PSU RAW DCIN DCDC SOLAR PV PVIN HV HT RAIL",
);

/// Words that make a signal of a name that would else be a rail's, as in `VBAT_SENSE`.
pub static SIGNAL: Table = Table::new(
    "EN ENA ENABLE* NEN DIS NDIS DISABLE OE DP DM VINP VINM OPAMP DQ ON OFF *SENS* SNS MEAS* *MON DET* *DETECT* PG *GOOD OK FB ADC* DAC* DIV CTRL CTL CONTROL
     SEL* SET ADJ FLAG FLT *FAULT* ALERT INT IRQ STAT* BTN BUTTON KEY LED RST *RESET* TX* RX* SDA SCL *CLK* SCK MISO MOSI CS
     DATA DIN DOUT PWM* DIR STEP TACH* TEMP* NTC THERM* GPIO* IO SIG* LEVEL LVL REQ HOLD SHDN SLEEP MODE TRIG* ENC* HALL*
     CAN* RS485 SWD* SWO CMD",
);

pub static HEAVY: Table = Table::new(
    "MOT MOTOR* MOTA MOTB MTR PHASE* HEAT* HOTEND BED SPK* SPEAKER* LOAD COIL* SOLENOID* PUMP* VALVE* LAMP* PELTIER TEC SHUNT
     LEDA LEDK AOUT BOUT BLDC",
);

pub static LIVE: Table = Table::new("L LINE LIVE ACL HOT");
pub static NEUTRAL: Table = Table::new("N NEUT* ACN");
pub static MAINS: Table = Table::new("MAINS NEUTRAL");
pub static ALTERNATING: Table = Table::new("AC *VAC*");

pub static CLOCK: Table = Table::new("*CLK* *CLOCK* *SCK CK BCK *XTAL* OSC* XIN XOUT");
/// Words that make a slow signal of a name that would else be a clock's or a radio's, as in `CLK_EN`.
pub static SLOW: Table = Table::new(
    "EN ENABLE OE SEL* *REQ* DET* CTRL SW CS *RST *RESET* IRQ INT SDA SCL MISO MOSI PWR SWCLK SWDCLK SWD JTAG JTCK TCK",
);
pub static RF: Table = Table::new("ANT ANTENNA RFIN* RFOUT* RFIO RFI RFO 50OHM*");

pub static ANALOGUE: Table = Table::new(
    "ADC ADCIN DAC DACOUT AIN AN ANA ANALOG* AUDIO MIC CV VREF AREF *SENS* SNS CSP ISNS FB NTC THERM* POT FADER WIPER",
);

pub static POWER_CLASS: Table = Table::new("*POWER* *PWR* SUPPLY *CURRENT* MOTOR*");
pub static RF_CLASS: Table = Table::new("RF ANT* 50OHM* 50R");

/// How the names of a pair's halves end, the positive first, and a word that the rest of the name must hold.
pub const PAIR_ENDINGS: [(&str, &str, &str); 11] = [
    ("+", "-", ""),
    ("_P", "_N", ""),
    ("DP", "DM", ""),
    ("DP", "DN", ""),
    ("_P", "_M", ""),
    ("P", "M", "USB"),
    ("PLUS", "MINUS", ""),
    ("H", "L", "CAN"),
    ("A", "B", "485"),
    ("_T", "_C", "DQS"),
    ("_T", "_C", "CK"),
];

/// The signals of buses that must be matched, in the names of nets or pins.
pub static STROBE: Table = Table::new("*DQS*");
pub static DATA_MASK: Table = Table::new("DM LDM UDM DML DMU DQM DMI");
pub static DATA: Table = Table::new("DQ DQL DQU D DATA");
pub static ADDRESS: Table = Table::new("A ADDR BA BG CA RAS NRAS CAS NCAS WE NWE CS NCS ACT CKE ODT CK CKP CKN CLK");
pub static HYPER_STROBE: Table = Table::new("RWDS");
pub static HYPER_BUS: Table = Table::new("RWDS DQ D DATA CK CKP CKN CLK");
pub static RGMII: Table = Table::new("RGMII* RXCTL TXCTL RXCTRL TXCTRL");
pub static RGMII_WAYS: [(&str, Table); 2] = [
    ("transmit", Table::new("TXD TXC TXCK TXCLK GTXCLK TXCTL TXCTRL TXEN")),
    ("receive", Table::new("RXD RXC RXCK RXCLK RXCTL RXCTRL RXDV")),
];
pub static CLOCK_LANE: Table = Table::new("CLK CK C CLOCK TXC RXC");
pub static DATA_LANE: Table = Table::new("D# DATA# TX# RX# LANE# #");
pub static MIPI: Table = Table::new("*CSI* *DSI* MIPI* CAM*");
/// Links whose lanes carry their own clocks.
pub static SELF_CLOCKED: Table = Table::new("*PCI* *USB* *SATA* *SERDES* SFP* *SGMII* *MGT* GT*");
