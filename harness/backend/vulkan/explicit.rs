//! A job with all that the engine reads from its shaders spelled out, for a runner that reads nothing from them.

use std::collections::BTreeSet;

use ash::vk::DescriptorType;

use super::plan::Plan;
use super::spirv::Module;
use super::{features, needs};
use crate::backend::{Parts, Recorder, Session};
use crate::job::pipeline::{self, Constants, Pipeline};
use crate::job::{Command, Stop, Work};

pub struct Explicit {
    /// The SPIR-V of each program, and then of the engine's own vertex shader, if it is used.
    pub modules: Vec<Vec<u32>>,
    pub pipelines: Vec<Pipeline>,
    /// For each pipeline, the set, binding and type of every descriptor that its shaders declare.
    pub declared: Vec<Vec<(u32, u32, DescriptorType)>>,
    /// None is a launch, and no push constants are members.
    pub commands: Vec<Command>,
    /// Features and extensions, each with whether it is one of `VkPhysicalDeviceFeatures`.
    pub needs: BTreeSet<(String, bool)>,
}

impl Explicit {
    /// Runs the front ends, but no driver.
    pub fn of(parts: &Parts, work: &Work) -> Result<Self, Stop> {
        let mut ignore = |_, _| {};
        let mut recorder = Recorder::new(&mut ignore);
        let codes = Session::with_executor(parts, None)?.compile_all(&mut work.clone(), &mut recorder)?;
        let plan = Plan::new(work, codes.iter().map(Module::of).collect())?;
        let mut commands = plan.commands.clone();
        for command in &mut commands {
            if let Command::Pipeline(
                pipeline::Command::Dispatch { pipeline, constants, .. }
                | pipeline::Command::Draw { pipeline, constants, .. },
            ) = command
                && let Constants::Members(values) = constants
            {
                *constants = Constants::Bytes(plan.lay_out(&plan.pipelines[*pipeline], values)?);
            }
        }
        let declared = |pipeline| {
            plan.resources(pipeline).map(|resource| (resource.set, resource.binding, resource.kind)).collect()
        };
        let declared = plan.pipelines.iter().map(declared).collect();
        let needs = needs::of(&plan);
        let needs = needs
            .iter()
            .chain(&work.requires)
            .filter_map(|need| need.split('|').find(|name| !name.starts_with("SPV_")));
        let needs = needs.map(|name| (name.to_owned(), features::is_basic(name))).collect();
        let modules = plan.modules.into_iter().map(|module| module.words).collect();
        Ok(Self { modules, pipelines: plan.pipelines, declared, commands, needs })
    }
}
