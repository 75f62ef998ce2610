//! AMD's HIP: hiprtc compiles, and the runtime runs the code object on a card.

mod api;
mod card;
mod code_object;
mod comgr;
mod rtc;

use std::path::Path;

use self::api::Installation;
use self::card::Device;
use self::rtc::Hiprtc;
use super::executor::Opened;
use super::hip_cuda::{self, CardExecutor, RuntimeCompiler};
use super::{Api, CompilerEntry, CompilerKind, ExecutorEntry, ExecutorPart, Identity, Listing};
use crate::job::{CodeKind, Language, Stop};

pub(super) const NO_DISK_CACHE: (&str, &str) = ("AMD_COMGR_CACHE", "0");

pub(super) const COMPILER: CompilerEntry = CompilerEntry {
    api: Api::Hip,
    driver: "rocm",
    pins: &["hiprtc-"],
    programs: &[],
    library: Some("lib/libamdhip64.so.6"),
    languages: |_| vec![Language::Hip],
    makes: |_| &[CodeKind::Amdgcn],
    flags_for: |flags, _| flags.to_vec(),
    invocation: None,
    linking: |_, _, _, _| None,
    open: |part| {
        let (_, identity, hiprtc) = load(part.path.as_deref())?;
        let identity = Identity { device: part.arch.clone().unwrap_or_default(), arch: part.arch.clone(), ..identity };
        Ok(Box::new(RuntimeCompiler::new(identity, hiprtc, None)))
    },
};

pub(super) const ENTRY: ExecutorEntry = ExecutorEntry {
    loads: &[CodeKind::Amdgcn],
    languages: &[Language::Hip],
    front_end: None,
    runtime_compiler: Some(CompilerKind::Hiprtc),
    open_compiler: Some(|part, card| {
        let target_id = card.details.get(card::TARGET_ID).cloned();
        Ok(Box::new(RuntimeCompiler::new(card.clone(), load(part.library.as_deref())?.2, target_id)))
    }),
    no_disk_cache: &[NO_DISK_CACHE],
    enumerate,
    open,
};

fn enumerate(part: &ExecutorPart) -> Result<Listing, Stop> {
    let broken = |why| Ok(Listing { devices: Vec::new(), broken: vec![why] });
    let hip = match Installation::find(part.library.as_deref()) {
        Ok(Some(hip)) => hip,
        Ok(None) => return Ok(Listing::default()),
        Err(why) => return broken(why),
    };
    let devices = Device::all(hip.runtime)?;
    if devices.is_empty() {
        return Ok(Listing::default());
    }
    match hip.rtc().and_then(|_| of_compiler(&hip)) {
        Ok(identity) => Ok(devices.iter().map(|device| device.identity(identity.clone())).collect()),
        Err(why) => broken(why),
    }
}

fn open(part: &ExecutorPart) -> Opened {
    let (hip, identity, hiprtc) = load(part.library.as_deref())?;
    let mut devices = Device::all(hip.runtime)?.into_iter().map(|device| (device.identity(identity.clone()), device));
    let (identity, device) = devices
        .find(|(identity, _)| part.device.fits(identity))
        .ok_or_else(|| Stop::Error(format!("no HIP device fits {}", part.name)))?;
    device.make_current()?;
    let compiler = RuntimeCompiler::new(identity.clone(), hiprtc, Some(device.target_id()));
    Ok(Box::new(CardExecutor { identity, compiler, card: Box::new(device) }))
}

fn load(library: Option<&Path>) -> Result<(Installation, Identity, Hiprtc), Stop> {
    let unusable = |why| Stop::Error(format!("cannot use the HIP runtime: {why}"));
    let hip = (Installation::find(library).map_err(unusable)?)
        .ok_or_else(|| Stop::Error("the HIP runtime (libamdhip64) is not installed".into()))?;
    let hiprtc = Hiprtc::new(hip.rtc().map_err(unusable)?, hip.comgr().map_err(unusable)?.0);
    let identity = of_compiler(&hip).map_err(unusable)?;
    Ok((hip, identity, hiprtc))
}

/// What is known without a card.
fn of_compiler(hip: &Installation) -> Result<Identity, String> {
    let [major, minor, patch] = hip.version;
    Ok(Identity {
        api: Api::Hip,
        driver: COMPILER.driver.into(),
        version: format!("{major}.{minor}.{patch}"),
        description: "hiprtc".into(),
        llvm_version: hip.comgr()?.1,
        features: hip_cuda::features(),
        ..Identity::default()
    })
}
