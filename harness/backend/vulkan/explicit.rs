//! A job with all that the back end reads from its shaders spelled out, for a runner that reads nothing from them.

use std::collections::{BTreeMap, BTreeSet};

use ash::vk::DescriptorType;

use super::plan::Plan;
use super::spirv::Module;
use super::{features, needs};
use crate::job::pipeline::{Constants, Pipeline};
use crate::job::{Arg, Stop, Work};

pub struct Explicit {
    /// A shader whose program is not one of the job's is the back end's own vertex shader.
    pub pipelines: Vec<Pipeline>,
    /// For each pipeline, the set, binding and type of every descriptor that its shaders declare.
    pub declared: Vec<Vec<(u32, u32, DescriptorType)>>,
    /// The pipeline and the push constants of each launch and draw, by its index among the commands. Only those with a device
    /// address have members.
    pub runs: BTreeMap<usize, (usize, Constants)>,
    /// Features and extensions, each with whether it is one of `VkPhysicalDeviceFeatures`.
    pub needs: BTreeSet<(String, bool)>,
}

impl Explicit {
    /// `modules` holds the validated SPIR-V of each program. This calls no compiler and no driver.
    pub fn of<'a>(work: &Work, modules: impl Iterator<Item = &'a [u8]>) -> Result<Self, Stop> {
        let plan = Plan::new(work, modules.map(Module::of).collect())?;
        let mut runs = plan.runs.clone();
        for (pipeline, constants) in runs.values_mut() {
            if let Constants::Members(values) = constants
                && !values.iter().any(|value| matches!(value, Arg::Address(_)))
            {
                *constants = Constants::Bytes(plan.lay_out(&plan.pipelines[*pipeline], values, |_| 0)?);
            }
        }
        let declared = |pipeline| {
            plan.resources(pipeline).map(|resource| (resource.set, resource.binding, resource.kind)).collect()
        };
        let declared = plan.pipelines.iter().map(declared).collect();
        let needs = needs::of(&plan);
        let needs = needs
            .iter()
            .map(String::as_str)
            .chain(work.features())
            .filter_map(|need| need.split('|').find(|name| !name.starts_with("SPV_")));
        let needs = needs.map(|name| (name.to_owned(), features::is_basic(name))).collect();
        Ok(Self { pipelines: plan.pipelines, declared, runs, needs })
    }
}
