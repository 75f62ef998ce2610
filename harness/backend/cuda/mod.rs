//! NVIDIA's CUDA: NVRTC compiles, and the driver API runs the result on a card.

mod card;
mod nvrtc;
mod ptx;
mod release;

use self::card::Device;
use self::nvrtc::Nvrtc;
use super::hip_cuda::{self, Card, Engine};
use super::{Backend, Driver};
use crate::job::Stop;
use crate::targets::{Api, Identity, Listing, Target};

pub(super) const DRIVER: Driver = Driver { enumerate, open };

fn enumerate(target: &Target) -> Result<Listing, Stop> {
    if target.compile_only {
        return Ok(Listing::from_iter([of_compiler(&Nvrtc::offline().map_err(Stop::Error)?, target)]));
    }
    let (cards, broken) = cards(target)?;
    Ok(Listing { devices: cards.into_iter().map(|(identity, ..)| identity).collect(), broken })
}

fn open(target: &Target) -> Result<Box<dyn Backend>, Stop> {
    if target.compile_only {
        let compiler = Nvrtc::offline().map_err(Stop::Error)?;
        return Ok(Engine::start(of_compiler(&compiler, target), Box::new(compiler), target.arch.clone(), None));
    }
    let (cards, broken) = cards(target)?;
    let (identity, compiler, device) = (cards.into_iter().find(|(identity, ..)| target.device.fits(identity)))
        .ok_or_else(|| {
            Stop::Error([vec![format!("no CUDA device fits {}", target.name)], broken].concat().join("; "))
        })?;
    device.make_current()?;
    let arch = identity.arch.clone();
    Ok(Engine::start(identity, Box::new(compiler), arch, Some(Box::new(device) as Box<dyn Card>)))
}

/// A card, with the NVRTC that compiles for it.
type Usable = (Identity, Nvrtc, Device);

/// The cards that can be used, and why the driver or any other card cannot.
fn cards(target: &Target) -> Result<(Vec<Usable>, Vec<String>), Stop> {
    let (mut cards, mut broken) = (Vec::new(), Vec::new());
    match card::load_driver(target.library.as_deref()) {
        Ok(true) => {}
        absent => return Ok((cards, absent.err().into_iter().collect())),
    }
    for device in Device::all()? {
        match Nvrtc::for_card(&device.arch(), device.driver_major()) {
            Ok(compiler) => cards.push((device.identity(of_compiler(&compiler, target)), compiler, device)),
            Err(why) => broken.push(format!("no NVRTC serves the card at {}: {why}", device.location())),
        }
    }
    Ok((cards, broken))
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
        features: hip_cuda::features(),
        ..Identity::default()
    }
}
