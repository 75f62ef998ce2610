//! Vulkan, from version 1.1 on.
//!
//! There is one path for every device, the one that a discrete card needs: resources lie in device
//! memory, and reach the host through a staging buffer. So software drivers exercise all of it.

mod adapter;
mod code;
mod convert;
mod cover;
mod descriptors;
mod device;
mod error;
mod execute;
mod explicit;
mod features;
mod formats;
mod graphics;
mod identity;
mod image;
mod instance;
mod interface;
mod limits;
mod loader;
mod matrices;
mod memory;
mod needs;
mod pipeline;
mod plan;
mod queue;
mod rays;
mod renderdoc;
mod sampling;
mod spirv;
mod stages;
mod validation;

use std::collections::BTreeSet;
use std::rc::Rc;

use self::adapter::Adapter;
use self::device::{Device, Scope};
pub use self::explicit::Explicit;
use self::instance::Instance;
use self::plan::Plan;
use self::spirv::Module;
use super::code::Code;
use super::executor::{Executor, Opened};
use super::{CompilerKind, ExecutorEntry, ExecutorPart, Identity, Listing, Recorder};
use crate::job::{CodeKind, Language, Phase, Stop, Work};

pub(super) const NO_MESA_CACHE: (&str, &str) = ("MESA_SHADER_CACHE_DISABLE", "true");

pub(super) const ENTRY: ExecutorEntry = ExecutorEntry {
    loads: &[CodeKind::Spirv],
    languages: &[Language::Glsl, Language::SpirvAsm],
    front_end: Some(CompilerKind::Glslang),
    runtime_compiler: None,
    open_compiler: None,
    no_disk_cache: &[NO_MESA_CACHE, ("__GL_SHADER_DISK_CACHE", "0"), ("AMD_VK_USE_PIPELINE_CACHE", "0")],
    enumerate,
    open,
};

/// How many logical devices a software driver keeps. Most jobs share the one without extras. A card keeps one,
/// since its driver limits how many all processes together can have.
const KEPT_DEVICES: usize = 3;

struct Vulkan {
    compile_only: bool,
    identity: Identity,
    adapter: Rc<Adapter>,
    /// The most recently used is last.
    devices: Vec<Rc<Device>>,
}

fn enumerate(part: &ExecutorPart) -> Result<Listing, Stop> {
    let (adapters, broken) = adapters(part)?;
    Ok(Listing { devices: adapters.iter().map(|adapter| identity::of(adapter, part)).collect(), broken })
}

fn open(part: &ExecutorPart) -> Opened {
    let (adapters, broken) = adapters(part)?;
    let causes: String = broken.iter().map(|cause| format!("; a driver does not load: {cause}")).collect();
    let (position, mut adapter, identity) = (adapters.into_iter().enumerate())
        .map(|(position, adapter)| (position, identity::of(&adapter, part), adapter))
        .find_map(|(position, identity, adapter)| part.device.fits(&identity).then_some((position, adapter, identity)))
        .ok_or_else(|| Stop::Error(format!("no Vulkan device fits {}{causes}", part.name)))?;
    if adapter.offer.minor == 0 {
        return Err(Stop::Error(format!("{} has only Vulkan 1.0, and 1.1 is needed", identity.description)));
    }
    identity::confirm_compiler(&identity, part)?;
    if validation::is_wanted() {
        // The layers join only now, since old ones object to being asked about new features.
        adapter = adapter.through(Instance::validating(part)?, position)?;
    }
    let adapter = Rc::new(adapter);
    let devices = vec![Rc::new(Device::new(&adapter, BTreeSet::new())?)];
    validation::findings()?;
    Ok(Box::new(Vulkan { compile_only: part.compile_only, identity, adapter, devices }))
}

/// The devices, and the drivers that did not load.
fn adapters(part: &ExecutorPart) -> Result<(Vec<Adapter>, Vec<String>), Stop> {
    let (instance, broken) = Instance::plain(part)?;
    let Some(instance) = instance else { return Ok((Vec::new(), broken)) };
    let adapters = instance.physical_devices()?.into_iter().map(|physical| Adapter::new(&instance, physical));
    Ok((adapters.collect::<Result<_, _>>()?, broken))
}

impl Executor for Vulkan {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn check(&self, work: &Work) -> Result<(), Stop> {
        self.adapter.offer.extras_for(work.features())?;
        matrices::check_required(&self.adapter.matrices, &work.requires)
    }

    fn execute(&mut self, codes: Vec<Code>, work: &Work, recorder: &mut Recorder) -> Result<(), Stop> {
        let ended = self.attempt(&codes, work, recorder);
        if matches!(ended, Err(Stop::DeviceLost(_))) {
            self.devices.clear();
        }
        // The layers may object to whatever follows a lost device or a failed allocation.
        let findings = validation::findings();
        if matches!(ended, Err(Stop::DeviceLost(_) | Stop::Incomplete(_))) { ended } else { findings.and(ended) }
    }
}

impl Vulkan {
    fn attempt(&mut self, codes: &[Code], work: &Work, recorder: &mut Recorder) -> Result<(), Stop> {
        let mut extras = self.adapter.offer.extras_for(work.features())?;
        let plan = Plan::new(work, codes.iter().map(|code| Module::of(&code.image)).collect())?;
        extras.extend(self.adapter.offer.extras_for(needs::of(&plan).iter().map(String::as_str))?);

        // A null device has no memory, and crashes when it is given commands.
        let executes = !self.compile_only && self.adapter.memory.memory_type_count > 0;
        if !executes && plan.pipelines.is_empty() && !work.programs.is_empty() {
            return Err(Stop::Unsupported(
                "it neither draws nor dispatches, so the driver has nothing to compile".into(),
            ));
        }
        let scope = Scope::new(self.device(extras)?);
        let _capture = renderdoc::Capture::start();
        let mut pipelines = Vec::new();
        for pipeline in &plan.pipelines {
            let built = pipeline::build(&scope, &plan, pipeline, !executes, &mut recorder.seen.artifacts)?;
            pipelines.push(built);
        }
        if !executes || work.commands.is_empty() {
            return Ok(());
        }
        validation::findings()?;
        recorder.enter(Phase::Execute);
        execute::run(&scope, &plan, &pipelines, &mut recorder.seen)
    }

    fn device(&mut self, extras: BTreeSet<String>) -> Result<Rc<Device>, Stop> {
        let device = match self.devices.iter().position(|device| device.extras == extras) {
            Some(position) => self.devices.remove(position),
            None => {
                if self.devices.len() == if self.identity.hardware { 1 } else { KEPT_DEVICES } {
                    self.devices.remove(0);
                }
                let device = Device::new(&self.adapter, extras)?;
                validation::understood(&device.extras)?;
                Rc::new(device)
            }
        };
        self.devices.push(Rc::clone(&device));
        Ok(device)
    }
}
