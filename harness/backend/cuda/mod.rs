//! NVIDIA's CUDA: NVRTC compiles, and the driver API runs the result on a card.

mod card;
mod nvrtc;
mod release;

use self::card::Device;
use self::nvrtc::Nvrtc;
use super::executor::Opened;
use super::hip_cuda::{self, CardExecutor, RuntimeCompiler};
use super::{Api, CompilerEntry, CompilerKind, ExecutorEntry, ExecutorPart, Identity, Listing};
use crate::job::{CodeKind, Language, Stop};

pub(super) const NO_DISK_CACHE: (&str, &str) = ("CUDA_CACHE_DISABLE", "1");

pub(super) const COMPILER: CompilerEntry = CompilerEntry {
    api: Api::Cuda,
    driver: "nvidia",
    pins: &["nvrtc-"],
    programs: &[],
    library: Some("lib"),
    languages: |_| vec![Language::Hip, Language::Cuda],
    makes: |_| &[CodeKind::Ptx],
    flags_for: |flags, _| flags.to_vec(),
    invocation: None,
    linking: |_, _, _, _| None,
    open: |part| {
        let nvrtc = Nvrtc::offline(part.path.as_deref()).map_err(Stop::Error)?;
        Ok(Box::new(RuntimeCompiler::new(of_compiler(&nvrtc, part.arch.as_deref()), nvrtc, None)))
    },
};

pub(super) const ENTRY: ExecutorEntry = ExecutorEntry {
    loads: &[CodeKind::Ptx],
    languages: &[Language::Hip, Language::Cuda, Language::Ptx],
    front_end: None,
    runtime_compiler: Some(CompilerKind::Nvrtc),
    open_compiler: Some(|_, card| {
        let driver_major = super::part::major(&card.version).unwrap_or_default().cast_signed();
        let nvrtc = Nvrtc::for_card(&card.device, driver_major).map_err(Stop::Error)?;
        Ok(Box::new(RuntimeCompiler::new(card.clone(), nvrtc, None)))
    }),
    no_disk_cache: &[NO_DISK_CACHE],
    enumerate,
    open,
};

fn enumerate(part: &ExecutorPart) -> Result<Listing, Stop> {
    let (cards, broken) = cards(part)?;
    Ok(Listing { devices: cards.into_iter().map(|(identity, ..)| identity).collect(), broken })
}

fn open(part: &ExecutorPart) -> Opened {
    let (cards, broken) = cards(part)?;
    let (identity, nvrtc, device) = (cards.into_iter().find(|(identity, ..)| part.device.fits(identity)))
        .ok_or_else(|| Stop::Error([vec![format!("no CUDA device fits {}", part.name)], broken].concat().join("; ")))?;
    device.make_current()?;
    let compiler = RuntimeCompiler::new(identity.clone(), nvrtc, None);
    Ok(Box::new(CardExecutor { identity, compiler, card: Box::new(device) }))
}

/// A card, with the NVRTC that compiles for it.
type Usable = (Identity, Nvrtc, Device);

/// The cards that can be used, and why the driver or any other card cannot.
fn cards(part: &ExecutorPart) -> Result<(Vec<Usable>, Vec<String>), Stop> {
    let (mut cards, mut broken) = (Vec::new(), Vec::new());
    match card::load_driver(part.library.as_deref()) {
        Ok(true) => {}
        absent => return Ok((cards, absent.err().into_iter().collect())),
    }
    for device in Device::all()? {
        match Nvrtc::for_card(&device.arch(), device.driver_major()) {
            Ok(compiler) => cards.push((device.identity(of_compiler(&compiler, None)), compiler, device)),
            Err(why) => broken.push(format!("no NVRTC serves the card at {}: {why}", device.location())),
        }
    }
    Ok((cards, broken))
}

/// What is known without a card.
fn of_compiler(nvrtc: &Nvrtc, arch: Option<&str>) -> Identity {
    Identity {
        api: Api::Cuda,
        driver: COMPILER.driver.into(),
        device: arch.unwrap_or_default().into(),
        version: nvrtc.version(),
        description: "NVRTC".into(),
        arch: arch.map(Into::into),
        features: hip_cuda::features(),
        ..Identity::default()
    }
}
