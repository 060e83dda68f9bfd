//! The project file.

use std::path::Path;

use copperwave_board::Nm;
use copperwave_board::rules::{Check, Severity, ViaSize};
use serde_json::Value;

use super::Settings;
use super::classes::{ClassEntry, DEFAULT_CLASS};
use super::components::ComponentClasses;
use super::tuning::Tuning;
use crate::document::RaisedWarnings;
use crate::syntax::{BYTE_ORDER_MARK, millimetres};
use crate::{ImportError, Problem, limits};

/// A class that lacks one of these takes it from the default class.
const CLASS_FIELDS: [&str; 10] = [
    "clearance",
    "track_width",
    "via_diameter",
    "via_drill",
    "microvia_diameter",
    "microvia_drill",
    "diff_pair_width",
    "diff_pair_gap",
    "wire_width",
    "bus_width",
];

#[derive(Debug)]
pub(crate) struct Project {
    pub settings: Settings,
    /// The values of `${NAME}` in texts and rules.
    pub variables: Vec<(String, String)>,
}

impl Project {
    pub fn read(path: &Path, bytes: &[u8]) -> Result<Self, ImportError> {
        let error = |line, problem| ImportError { file: path.to_owned(), line, problem };
        let root: Value = serde_json::from_slice(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes))
            .map_err(|cause| error(Some(cause.line()), Problem::Project(cause.to_string())))?;
        Self::from_json(&root).map_err(|problem| error(None, problem))
    }

    fn from_json(root: &Value) -> Result<Self, Problem> {
        if !root.is_object() {
            return Err(Problem::Project("it is not a JSON object".to_owned()));
        }
        let mut settings = Settings::default();
        settings.read_minimums(&root["board"]["design_settings"]["rules"])?;
        let stated = |key: &str| root["board"]["design_settings"]["rule_severities"][key].as_str().and_then(severity);
        for check in Check::ALL {
            stated(check.key()).into_iter().for_each(|severity| settings.severities.set(check, severity));
        }
        let is_raised = |key: &str| stated(key) == Some(Severity::Error);
        settings.raised_warnings = RaisedWarnings {
            dangling_tracks: is_raised("track_dangling"),
            dangling_vias: is_raised("via_dangling"),
            islands: is_raised("isolated_copper"),
            unchecked: ["copper_sliver", "track_not_centered_on_via"]
                .into_iter()
                .filter(|key| is_raised(key))
                .collect(),
        };
        settings.tuning = Tuning::read(&root["tuning_profiles"], stated("tuning_profile_track_geometries"));
        settings.component_classes = ComponentClasses::read(&root["component_class_settings"]);
        settings.external_fillets = root["board"]["design_settings"]["zones_allow_external_fillets"] == true;
        settings.read_presets(&root["board"]["design_settings"]);
        settings.read_classes(&root["net_settings"])?;
        let variables =
            entries(&root["text_variables"]).filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into())));
        Ok(Self { settings, variables: variables.collect() })
    }
}

impl Settings {
    fn read_minimums(&mut self, rules: &Value) -> Result<(), Problem> {
        let minimums = &mut self.minimums;
        for (key, value) in [
            ("min_clearance", &mut minimums.clearance),
            ("min_connection", &mut minimums.connection),
            ("min_track_width", &mut minimums.track_width),
            ("min_via_diameter", &mut minimums.via_diameter),
            ("min_through_hole_diameter", &mut minimums.through_hole),
            ("min_microvia_diameter", &mut minimums.microvia_diameter),
            ("min_microvia_drill", &mut minimums.microvia_drill),
            ("min_via_annular_width", &mut minimums.annular_width),
            ("min_hole_clearance", &mut minimums.hole_clearance),
            ("min_hole_to_hole", &mut minimums.hole_to_hole),
            ("min_copper_edge_clearance", &mut minimums.edge_clearance),
            ("solder_mask_to_copper_clearance", &mut self.mask_to_copper),
        ] {
            *value = length(rules, key)?.map_or(*value, |length| length.max(Nm::ZERO));
        }
        minimums.spokes = number(rules, "min_resolved_spokes")?.map_or(minimums.spokes, |spokes| spokes as u32);
        self.leaves_out_via_height = rules["use_height_for_length_calcs"] == false;
        self.max_error = length(rules, "max_error")?;
        Ok(())
    }

    /// These are only hints, so one that makes no sense is passed over.
    fn read_presets(&mut self, design: &Value) {
        let size = |value: &Value| value.as_f64().and_then(|mm| millimetres("", mm, limits::RULE).ok());
        let via = |via: &Value| Some(ViaSize { diameter: size(&via["diameter"])?, drill: size(&via["drill"])? });
        self.presets.track_widths = elements(&design["track_widths"]).filter_map(size).collect();
        self.presets.vias = elements(&design["via_dimensions"]).filter_map(via).collect();
    }

    fn read_classes(&mut self, net_settings: &Value) -> Result<(), Problem> {
        // KiCad brings older projects up to date: their classes list their nets, and rank by their order.
        let is_before = |version| net_settings["meta"]["version"].as_i64().is_some_and(|own| own < version);
        for (position, class) in (0..).zip(elements(&net_settings["classes"])) {
            let Some(name) = class["name"].as_str() else { continue };
            for net in elements(&class["nets"]).filter_map(Value::as_str).filter(|_| is_before(3)) {
                self.membership.add_pattern(net, name)?;
            }
            let unstated = CLASS_FIELDS.iter().enumerate().filter(|(_, key)| class[key].is_null());
            self.add_class(ClassEntry {
                name: name.to_owned(),
                priority: match is_before(4) {
                    true if name == DEFAULT_CLASS => i32::MAX.into(),
                    true => position,
                    false => class["priority"].as_i64().unwrap_or(-1),
                },
                unstated: unstated.fold(0, |bits, (index, _)| bits | 1 << index),
                tuning_profile: class["tuning_profile"].as_str().filter(|name| !name.is_empty()).map(str::to_owned),
                clearance: length(class, "clearance")?,
                track_width: length(class, "track_width")?,
                via_diameter: length(class, "via_diameter")?,
                via_drill: length(class, "via_drill")?,
                microvia_diameter: length(class, "microvia_diameter")?,
                microvia_drill: length(class, "microvia_drill")?,
                pair_width: length(class, "diff_pair_width")?,
                pair_gap: length(class, "diff_pair_gap")?,
            })?;
        }
        for entry in elements(&net_settings["netclass_patterns"]).filter(|_| !is_before(3)) {
            if let (Some(pattern), Some(class)) = (entry["pattern"].as_str(), entry["netclass"].as_str()) {
                self.membership.add_pattern(pattern, class)?;
            }
        }
        for (net, classes) in entries(&net_settings["netclass_assignments"]) {
            for class in elements(classes).chain([classes]).filter_map(Value::as_str) {
                self.membership.assign(net, class);
            }
        }
        Ok(())
    }
}

pub(crate) fn severity(word: &str) -> Option<Severity> {
    match word {
        "error" => Some(Severity::Error),
        "warning" | "exclusion" => Some(Severity::Warning),
        "ignore" => Some(Severity::Ignore),
        _ => None,
    }
}

fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn number(object: &Value, key: &str) -> Result<Option<f64>, Problem> {
    match &object[key] {
        Value::Null => Ok(None),
        value => value.as_f64().map(Some).ok_or_else(|| Problem::Project(format!("`{key}` is not a number"))),
    }
}

fn length(object: &Value, key: &str) -> Result<Option<Nm>, Problem> {
    number(object, key)?.map(|value| millimetres(key, value, limits::RULE)).transpose()
}
