//! The `[config]` section: how the program is built, and on which devices.

use super::argument::truth;
use super::header::{Entry, Fault, Section};
use super::subtest::{SETTINGS, Settings};
use crate::job::{self, Requirement, Standard};
use crate::scenario::unknown;

const KEYS: [&str; 13] = [
    "name",
    "clc_version_min",
    "clc_version_max",
    "platform_regex",
    "device_regex",
    "require_platform_extensions",
    "require_device_extensions",
    "require_device_features",
    "program_source_file",
    "program_binary_file",
    "build_options",
    "expect_build_fail",
    "need_image_support",
];

#[derive(Default)]
pub struct Config {
    pub title: Option<String>,
    pub requires: Vec<Requirement>,
    /// Whether it asks for the name of a device or a platform, which an offline compiler lacks.
    pub names_a_driver: bool,
    /// With its line.
    pub source_file: Option<(usize, String)>,
    pub is_binary: bool,
    pub flags: Vec<String>,
    pub must_be_rejected: bool,
    pub settings: Settings,
    /// Versions of OpenCL C, in tenths.
    least: Option<u8>,
    most: Option<u8>,
}

fn version(value: &str) -> Result<u8, String> {
    let known = value.parse().ok().filter(|tenths| [10, 11, 12, 20, 30].contains(tenths));
    known.ok_or_else(|| format!("`{value}` is not a version of OpenCL C: 10, 11, 12, 20 or 30"))
}

/// piglit leaves out the prefix of a feature macro. A device before OpenCL 3.0 has 64-bit integers without the macro.
fn feature(word: &str) -> String {
    if word == "int64" { "i64".into() } else { format!("__opencl_c_{word}") }
}

impl Config {
    pub fn read(section: &Section, faults: &mut Vec<Fault>) -> Self {
        let mut config = Self::default();
        faults.extend(section.entries.iter().filter_map(|entry| Some((entry.line, config.set(entry).err()?))));
        if config.least.zip(config.most).is_some_and(|(least, most)| least > most) {
            faults.push((section.line, "`clc_version_min` is above `clc_version_max`".into()));
        }
        config.requires.extend(config.least.map(|tenths| Requirement::Feature(Standard::OpenclC(tenths).to_string())));
        config
    }

    fn set(&mut self, entry: &Entry) -> Result<(), String> {
        let value = entry.value.as_str();
        match entry.key.as_str() {
            "name" => self.title = Some(value.to_owned()).filter(|name| !name.is_empty()),
            "clc_version_min" => self.least = Some(version(value)?),
            "clc_version_max" => self.most = Some(version(value)?),
            "platform_regex" => self.require_name(Requirement::PlatformName, value)?,
            "device_regex" => self.require_name(Requirement::DeviceName, value)?,
            "require_platform_extensions" | "require_device_extensions" => {
                self.require(value.split_whitespace().map(str::to_owned))?
            }
            "require_device_features" => self.require(value.split_whitespace().map(feature))?,
            "program_source_file" => self.source_file = Some((entry.line, value.trim_matches('"').to_owned())),
            "program_binary_file" => self.is_binary = true,
            "build_options" => self.flags = value.split_whitespace().map(str::to_owned).collect(),
            "expect_build_fail" => self.must_be_rejected = truth(value)?,
            "need_image_support" => self.requires.extend(truth(value)?.then(|| Requirement::Feature("images".into()))),
            key if SETTINGS.contains(&key) => self.settings.set(entry)?,
            key => return Err(unknown("key of [config]", key, KEYS.into_iter().chain(SETTINGS))),
        }
        Ok(())
    }

    fn require(&mut self, words: impl Iterator<Item = String>) -> Result<(), String> {
        for word in words {
            self.requires.push(Requirement::Feature(job::feature(&word).map_err(|error| error.to_string())?));
        }
        Ok(())
    }

    fn require_name(&mut self, kind: fn(String) -> Requirement, pattern: &str) -> Result<(), String> {
        regex::Regex::new(pattern).map_err(|_| format!("`{pattern}` is not a regular expression"))?;
        self.requires.push(kind(pattern.to_owned()));
        self.names_a_driver = true;
        Ok(())
    }

    /// The version to build as, unless the build options choose one.
    pub fn standard(&self) -> Option<Standard> {
        match (self.least, self.most) {
            _ if self.flags.iter().any(|flag| flag.starts_with("-cl-std")) => None,
            (Some(tenths @ 20..), _) | (_, Some(tenths @ ..12)) => Some(Standard::OpenclC(tenths)),
            _ => Some(Standard::NewestOpenclC1),
        }
    }
}
