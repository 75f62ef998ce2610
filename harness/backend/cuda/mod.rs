//! NVIDIA's CUDA: NVRTC compiles, and the driver API runs the result on a card.

mod card;
mod nvrtc;
mod ptx;

use self::card::Device;
use self::nvrtc::Nvrtc;
use super::module::{self, Card, Engine};
use super::{Backend, Driver};
use crate::job::Stop;
use crate::targets::{Api, Identity, Listing, Target};

pub(super) const DRIVER: Driver = Driver { enumerate, open };

fn enumerate(target: &Target) -> Result<Listing, Stop> {
    if target.compile_only {
        return Ok(Listing::from_iter([of_compiler(&Nvrtc::find()?, target)]));
    }
    let devices = Device::all(target.library.as_deref())?;
    devices.iter().map(|device| Ok(device.identity(of_compiler(&Nvrtc::find()?, target)))).collect()
}

fn open(target: &Target) -> Result<Box<dyn Backend>, Stop> {
    let compiler = Box::new(Nvrtc::find()?);
    let identity = of_compiler(&compiler, target);
    if target.compile_only {
        return Ok(Engine::start(identity, compiler, target.arch.clone(), None));
    }
    let devices = Device::all(target.library.as_deref())?;
    let (identity, device) = (devices.into_iter().map(|device| (device.identity(identity.clone()), device)))
        .find(|(identity, _)| target.device.fits(identity))
        .ok_or_else(|| Stop::Error(format!("no CUDA device fits {}", target.name)))?;
    device.make_current()?;
    let arch = identity.arch.clone();
    Ok(Engine::start(identity, Box::new(compiler.for_card()), arch, Some(Box::new(device) as Box<dyn Card>)))
}

/// What is known without a card.
fn of_compiler(nvrtc: &Nvrtc, target: &Target) -> Identity {
    Identity {
        api: Api::Cuda,
        driver: "nvidia".into(),
        device: target.arch.clone().unwrap_or_default(),
        version: nvrtc.version(),
        description: "NVRTC".into(),
        arch: target.arch.clone(),
        features: module::features(),
        ..Identity::default()
    }
}
