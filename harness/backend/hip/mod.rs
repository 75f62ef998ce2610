//! AMD's HIP: hiprtc compiles, and the runtime runs the code object on a card.

mod api;
mod card;
mod code_object;
mod comgr;
mod rtc;

use self::api::Installation;
use self::card::Device;
use self::rtc::Hiprtc;
use super::module::{self, Card, Engine};
use super::{Backend, Driver};
use crate::job::Stop;
use crate::targets::{Api, Identity, Listing, Target};

pub(super) const DRIVER: Driver = Driver { enumerate, open };

fn enumerate(target: &Target) -> Result<Listing, Stop> {
    let Some(hip) = Installation::find(target.library.as_deref())? else { return Ok(Listing::default()) };
    if target.compile_only {
        return Ok(Listing::from_iter([of_compiler(&hip, target)?]));
    }
    Device::all(hip.runtime)?.iter().map(|device| Ok(device.identity(of_compiler(&hip, target)?))).collect()
}

fn open(target: &Target) -> Result<Box<dyn Backend>, Stop> {
    let hip = Installation::find(target.library.as_deref())?
        .ok_or_else(|| Stop::Error("the HIP runtime (libamdhip64) is not installed".into()))?;
    let compiler = Box::new(Hiprtc::new(hip.rtc()?, hip.comgr()?.0));
    let identity = of_compiler(&hip, target)?;
    if target.compile_only {
        return Ok(Engine::start(identity, compiler, target.arch.clone(), None));
    }
    let mut devices = Device::all(hip.runtime)?.into_iter().map(|device| (device.identity(identity.clone()), device));
    let (identity, device) = devices
        .find(|(identity, _)| target.device.fits(identity))
        .ok_or_else(|| Stop::Error(format!("no HIP device fits {}", target.name)))?;
    device.make_current()?;
    let arch = device.target_id();
    Ok(Engine::start(identity, compiler, Some(arch), Some(Box::new(device) as Box<dyn Card>)))
}

/// What is known without a card.
fn of_compiler(hip: &Installation, target: &Target) -> Result<Identity, Stop> {
    let [major, minor, patch] = hip.version;
    Ok(Identity {
        api: Api::Hip,
        driver: "rocm".into(),
        device: target.arch.clone().unwrap_or_default(),
        version: format!("{major}.{minor}.{patch}"),
        description: "hiprtc".into(),
        arch: target.arch.clone(),
        llvm_version: hip.comgr()?.1,
        features: module::features(),
        ..Identity::default()
    })
}
