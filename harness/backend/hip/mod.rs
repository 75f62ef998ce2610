//! AMD's HIP: hiprtc compiles, and the runtime runs the code object on a card.

mod api;
mod card;
mod code_object;
mod comgr;
mod rtc;

use self::api::Installation;
use self::card::Device;
use self::rtc::Hiprtc;
use super::hip_cuda::{self, Card, Engine};
use super::{Backend, Driver};
use crate::job::Stop;
use crate::targets::{Api, Identity, Listing, Target};

pub(super) const DRIVER: Driver = Driver { enumerate, open };

fn enumerate(target: &Target) -> Result<Listing, Stop> {
    let broken = |why| Ok(Listing { devices: Vec::new(), broken: vec![why] });
    let hip = match Installation::find(target.library.as_deref()) {
        Ok(Some(hip)) => hip,
        Ok(None) => return Ok(Listing::default()),
        Err(why) => return broken(why),
    };
    let devices = if target.compile_only { Vec::new() } else { Device::all(hip.runtime)? };
    if devices.is_empty() && !target.compile_only {
        return Ok(Listing::default());
    }
    match hip.rtc().and_then(|_| of_compiler(&hip, target)) {
        Ok(identity) if target.compile_only => Ok(Listing::from_iter([identity])),
        Ok(identity) => Ok(devices.iter().map(|device| device.identity(identity.clone())).collect()),
        Err(why) => broken(why),
    }
}

fn open(target: &Target) -> Result<Box<dyn Backend>, Stop> {
    let unusable = |why| Stop::Error(format!("cannot use the HIP runtime: {why}"));
    let hip = (Installation::find(target.library.as_deref()).map_err(unusable)?)
        .ok_or_else(|| Stop::Error("the HIP runtime (libamdhip64) is not installed".into()))?;
    let compiler = Box::new(Hiprtc::new(hip.rtc().map_err(unusable)?, hip.comgr().map_err(unusable)?.0));
    let identity = of_compiler(&hip, target).map_err(unusable)?;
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
fn of_compiler(hip: &Installation, target: &Target) -> Result<Identity, String> {
    let [major, minor, patch] = hip.version;
    Ok(Identity {
        api: Api::Hip,
        driver: "rocm".into(),
        device: target.arch.clone().unwrap_or_default(),
        version: format!("{major}.{minor}.{patch}"),
        description: "hiprtc".into(),
        arch: target.arch.clone(),
        llvm_version: hip.comgr()?.1,
        features: hip_cuda::features(),
        ..Identity::default()
    })
}
