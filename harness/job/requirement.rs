//! The words that a test may require of a device. A misspelt one would be a skip on every device for ever.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::registry::{OPENCL, VULKAN};
use crate::input::nearest;

/// Features that every back end translates into its own API's terms.
pub const PORTABLE_FEATURES: &[&str] = &["f16", "f64", "i8", "i16", "i64", "atomic-i64", "subgroups"];

/// Something that a device must offer to run a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Requirement {
    /// One of [`PORTABLE_FEATURES`], or a feature, extension or version of an API, as [`feature()`] spells it.
    Feature(String),
    /// A regular expression for the name of an OpenCL device.
    DeviceName(String),
    /// The same, for the name of its platform.
    PlatformName(String),
    /// A product of cooperative matrices on a Vulkan device.
    Matrices(super::MatrixProduct),
}

impl Requirement {
    pub fn feature(&self) -> Option<&str> {
        if let Self::Feature(name) = self { Some(name) } else { None }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Feature(name) => f.write_str(name),
            Self::DeviceName(pattern) => write!(f, "a name that matches {pattern}"),
            Self::PlatformName(pattern) => write!(f, "a platform that matches {pattern}"),
            Self::Matrices(product) => write!(f, "cooperative matrices with {}", product.written),
        }
    }
}

/// A word that no device can offer.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("unknown feature or extension `{word}`; {hint}")]
pub struct UnknownFeature {
    word: String,
    hint: String,
}

/// The newest version of Vulkan, 1.N, that a job can use.
pub const VULKAN_MINOR: u32 = 3;
/// The requirement of a Vulkan queue that draws.
pub const GRAPHICS_QUEUE: &str = "VK_QUEUE_GRAPHICS_BIT";
/// AmberScript's prefix and names for the bits of `VkShaderStageFlags`, from the lowest.
pub const SUBGROUP_STAGES: (&str, &str) =
    ("SubgroupSupportedStages", "vertex tessellationControl tessellationEvaluation geometry fragment compute");
/// The same, for `VkSubgroupFeatureFlags`.
pub const SUBGROUP_OPERATIONS: (&str, &str) =
    ("SubgroupSupportedOperations", "basic vote arithmetic ballot shuffle shuffleRelative clustered quad");
/// Each gives a property for each width, such as `shaderDenormPreserveFloat32`.
pub const FLOAT_CONTROLS: [&str; 5] =
    ["SignedZeroInfNanPreserve", "DenormPreserve", "DenormFlushToZero", "RoundingModeRTE", "RoundingModeRTZ"];

/// What the OpenCL, HIP and CUDA back ends report beside portable features and extensions.
const KERNEL_WORDS: &str = "images full-profile denormals-f16 denormals-f32 CL1.0 CL1.1 CL1.2 CL2.0 CL3.0 CL3.1 \
    opencl-1.0 opencl-1.1 opencl-1.2 opencl-2.0 opencl-2.1 opencl-2.2 opencl-3.0 opencl-3.1";

/// Known words, by their lower case.
type Vocabulary = BTreeMap<String, String>;

static VULKAN_WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    let features = VULKAN.structures.iter().flat_map(|structure| &structure.members);
    let registered = features.chain(VULKAN.extensions.keys()).chain(&VULKAN.instance_extensions);
    let mut words: Vec<_> = registered.chain(&[GRAPHICS_QUEUE]).map(|&word| word.to_owned()).collect();
    words.extend((0..=VULKAN_MINOR).map(|minor| format!("vulkan1.{minor}")));
    for (prefix, names) in [SUBGROUP_STAGES, SUBGROUP_OPERATIONS] {
        words.extend(names.split(' ').map(|name| format!("{prefix}.{name}")));
    }
    for control in FLOAT_CONTROLS {
        words.extend([16, 32, 64].map(|width| format!("shader{control}Float{width}")));
    }
    words.into_iter().map(|word| (word.to_lowercase(), word)).collect()
});

static ALL_WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    let others = PORTABLE_FEATURES.iter().copied().chain(KERNEL_WORDS.split(' ')).chain(OPENCL.split_whitespace());
    VULKAN_WORDS.clone().into_iter().chain(others.map(|word| (word.to_lowercase(), word.to_owned()))).collect()
});

/// The spelling that devices have for a word of `requires`.
pub fn feature(word: &str) -> Result<String, UnknownFeature> {
    look_up(word, &ALL_WORDS, &["VK_", "cl_", "cles_", "__opencl_c_"])
}

/// As [`feature`], for a script that only Vulkan runs.
pub fn vulkan_feature(word: &str) -> Result<String, UnknownFeature> {
    look_up(word, &VULKAN_WORDS, &["VK_"])
}

/// Devices list their extensions by name, so a word with one of `extension_prefixes` may be newer than our lists.
fn look_up(word: &str, known: &Vocabulary, extension_prefixes: &[&str]) -> Result<String, UnknownFeature> {
    // AmberScript writes a feature after the name of its structure, which adds nothing.
    let name = match word.split_once('.') {
        Some((structure, member))
            if structure.starts_with(char::is_uppercase)
                && member.starts_with(char::is_alphabetic)
                && !structure.starts_with("SubgroupSupported") =>
        {
            member
        }
        _ => word,
    };
    if let Some(found) = known.get(&name.to_lowercase()) {
        return Ok(found.clone());
    }
    let shown: String = word.chars().take(80).flat_map(char::escape_debug).collect();
    let unknown = |hint: &str| Err(UnknownFeature { word: shown.clone(), hint: hint.to_owned() });
    if name.contains([' ', ',']) {
        return unknown("list each word on its own");
    }
    let (name, mut words) = (&name[..name.floor_char_boundary(256)], known.values().map(String::as_str));
    let is_extension = extension_prefixes.iter().any(|prefix| name.starts_with(prefix))
        && name.matches('_').count() >= 2
        && !name.ends_with('_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let alike = words.clone().filter(|known| known.len().abs_diff(name.len()) <= 2);
    let closest = alike.map(|known| (strsim::osa_distance(name, known), known)).min();
    let in_use = |part| words.clone().any(|known| known.split('_').any(|other| other == part));
    let meant = match closest.filter(|&(edits, _)| edits <= 2) {
        Some(_) if is_extension && words.clone().any(|known| is_successor(name, known)) => None,
        // `VK_EXT_depth_clamp_control` came after `VK_EXT_depth_clip_control`. A typo makes a word that no name has.
        Some((2, _)) if is_extension && name.split('_').all(in_use) => None,
        Some((_, closest)) => Some(closest),
        None if is_extension => words.find(|known| omits_a_word(name, known)),
        None => nearest(name, words),
    };
    match meant {
        Some(meant) => unknown(&format!("did you mean `{meant}`?")),
        None if is_extension => Ok(word.to_owned()),
        None => unknown("`gauntlet targets --json` lists what each device offers"),
    }
}

/// Whether `name` is the next revision of an extension, as `VK_KHR_maintenance9` is of `VK_KHR_maintenance8`.
fn is_successor(name: &str, known: &str) -> bool {
    fn numbered(name: &str) -> (&str, u32) {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem, name[stem.len()..].parse().unwrap_or(1))
    }
    let ((stem, number), (known_stem, known_number)) = (numbered(name), numbered(known));
    // From 16 on, the number is a width in bits.
    stem == known_stem && known_number < 16 && (known_number + 1..=known_number + 5).contains(&number)
}

/// Whether `name` is `known` without one of its words, as `VK_KHR_float_controls` is of `VK_KHR_shader_float_controls`.
fn omits_a_word(name: &str, known: &str) -> bool {
    let parts: Vec<_> = known.split('_').collect();
    (1..parts.len()).any(|at| name.split('_').eq(parts[..at].iter().chain(&parts[at + 1..]).copied()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_word_gets_the_spelling_that_devices_have() {
        for (word, spelling) in [
            ("F64", "f64"),
            ("shaderint64", "shaderInt64"),
            ("Float16Int8Features.shaderInt8", "shaderInt8"),
            ("SubgroupSupportedOperations.quad", "SubgroupSupportedOperations.quad"),
            ("FloatControlsProperties.shaderRoundingModeRTZFloat16", "shaderRoundingModeRTZFloat16"),
            ("maintenance8", "maintenance8"),
            ("vk_khr_ray_query", "VK_KHR_ray_query"),
            ("CL2.0", "CL2.0"),
            ("vulkan1.3", "vulkan1.3"),
        ] {
            assert_eq!(feature(word).as_deref(), Ok(spelling));
        }
    }

    #[test]
    fn a_misspelt_word_is_refused_with_the_one_that_was_meant() {
        for (word, hint) in [
            ("fp64", "`f64`"),
            ("subgroup", "`subgroups`"),
            ("f64 i64", "list each word on its own"),
            ("shaderInt46", "`shaderInt"),
            ("SubgroupSupportedOperations.balot", "`SubgroupSupportedOperations.ballot`"),
            ("VK_KRH_shader_clock", "`VK_KHR_shader_clock`"),
            ("VK_KHR_maintainance4", "`VK_KHR_maintenance4`"),
            ("VK_KHR_float_controls", "`VK_KHR_shader_float_controls`"),
            ("cl_khr_fp46", "`cl_khr_fp"),
            ("cl_khr_fp65", "`cl_khr_fp64`"),
            ("cl_khr_int64_atomics", "`cl_khr_int64_base_atomics`"),
            ("__opencl_c_subgroup", "`__opencl_c_subgroups`"),
            ("vulkan1.9", "`vulkan1."),
            ("####", "gauntlet targets --json"),
        ] {
            let message = feature(word).unwrap_err().to_string();
            assert!(message.contains(hint), "{message}");
        }
        assert!(vulkan_feature("cl_khr_fp64").is_err());
    }

    #[test]
    fn an_extension_that_is_newer_than_the_lists_is_accepted() {
        let newer = ["VK_ACME_warp_drive", "VK_KHR_maintenance13", "VK_KHR_shader_clock2", "VK_KHR_shader_float8"];
        for word in
            newer.into_iter().chain(["VK_EXT_depth_clamp_enable", "cl_acme_tensor_cores", "__opencl_c_quantum_bits"])
        {
            assert_eq!(feature(word).as_deref(), Ok(word));
        }
    }
}
