//! The code that a driver compiled, through `VK_KHR_pipeline_executable_properties`.

use std::collections::BTreeMap;

use ash::khr::pipeline_executable_properties::Device as Executables;
use ash::vk;

use super::convert::stage_flag;
use super::device::Scope;
use super::error::Call;
use super::instance::text;
use super::plan::Plan;
use crate::input::digest;
use crate::job::pipeline::Pipeline;
use crate::job::{Artifact, CodeKind, Stop};

/// The statistics that several drivers and compilers report, with the name that they all get.
const SHARED_NAMES: &[(&str, &str)] = &[
    ("scratch-size", "scratch-bytes"),
    ("scratch", "scratch-bytes"),
    ("slm-size", "scratch-bytes"),
    ("code-size", "code-bytes"),
    ("lds-size", "lds-bytes"),
    ("instruction-count", "instructions"),
];

/// An artifact for each executable of `handle` that comes from one of the job's programs.
pub(super) fn of(
    scope: &Scope,
    plan: &Plan,
    pipeline: &Pipeline,
    handle: vk::Pipeline,
    with_text: bool,
) -> Result<Vec<Artifact>, Stop> {
    let api = Executables::new(&scope.adapter.instance.raw, &scope.raw);
    let radv = scope.adapter.driver.driver_id == vk::DriverId::MESA_RADV;
    // SAFETY: the device has the extension, and the pipeline is live.
    let executables =
        unsafe { api.get_pipeline_executable_properties(&vk::PipelineInfoKHR::default().pipeline(handle)) };
    let mut artifacts = Vec::new();
    for (index, executable) in (0..).zip(executables.call("vkGetPipelineExecutablePropertiesKHR")?) {
        // Where hardware merges stages, the last of them stands for all.
        let own = pipeline.shaders.iter().filter(|shader| shader.program < plan.work.programs.len());
        let Some(shader) =
            own.filter(|shader| executable.stages.contains(stage_flag(shader.stage))).max_by_key(|shader| shader.stage)
        else {
            continue;
        };
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(handle).executable_index(index);
        let stats = statistics(&api, &info)?;
        // Some versions of RADV report success for a shader that their back end gave up on.
        if radv && stats.get("code-bytes") == Some(&0) {
            return Err(Stop::Invalid("the driver made a pipeline without code".into()));
        }
        let text = if with_text { assembly(&api, &info)? } else { String::new() };
        let kind = if radv { CodeKind::Amdgcn } else { CodeKind::Other };
        let digest = digest(format!("{text}{stats:?}"));
        artifacts.push(Artifact {
            program: shader.program,
            stage: shader.stage,
            kind,
            text,
            digest,
            stats,
            ..Artifact::default()
        });
    }
    Ok(artifacts)
}

fn statistics(api: &Executables, info: &vk::PipelineExecutableInfoKHR) -> Result<BTreeMap<String, u64>, Stop> {
    // SAFETY: the pipeline was created to capture statistics.
    let all = unsafe { api.get_pipeline_executable_statistics(info) }.call("vkGetPipelineExecutableStatisticsKHR")?;
    let counts = all.iter().filter(|statistic| statistic.format == vk::PipelineExecutableStatisticFormatKHR::UINT64);
    let named = counts.map(|statistic| {
        let name = text(statistic.name_as_c_str()).to_lowercase().replace(' ', "-");
        let name = SHARED_NAMES.iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1.to_owned());
        let is_in_words = name == "code-bytes" && text(statistic.description_as_c_str()).contains("dwords");
        // SAFETY: the format says which member of the union was written.
        (name, unsafe { statistic.value.u64 } * if is_in_words { 4 } else { 1 })
    });
    Ok(named.filter(|(name, _)| !name.contains("hash")).collect())
}

/// The representation that is machine code, or nothing.
fn assembly(api: &Executables, info: &vk::PipelineExecutableInfoKHR) -> Result<String, Stop> {
    const FUNCTION: &str = "vkGetPipelineExecutableInternalRepresentationsKHR";
    // SAFETY: the pipeline was created to capture representations. This call gives only their names and sizes.
    let mut all = unsafe { api.get_pipeline_executable_internal_representations(info) }.call(FUNCTION)?;
    let is_assembly = |it: &vk::PipelineExecutableInternalRepresentationKHR| {
        it.is_text == vk::TRUE && text(it.name_as_c_str()).contains("ssembly")
    };
    let Some(wanted) = all.iter().position(is_assembly) else { return Ok(String::new()) };
    let mut bytes = vec![0u8; all[wanted].data_size];
    all[wanted].p_data = bytes.as_mut_ptr().cast();
    let (fetch, mut count) = (api.fp().get_pipeline_executable_internal_representations_khr, all.len() as u32);
    // SAFETY: `all` has `count` elements, and the only one with a pointer has room for its size.
    unsafe { fetch(api.device(), info, &mut count, all.as_mut_ptr()) }.result().call(FUNCTION)?;
    let code = String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned();
    // Without a disassembler for the chip, ACO says so and prints its own intermediate form.
    Ok(if code.contains("disassembly is not supported") { String::new() } else { code })
}
