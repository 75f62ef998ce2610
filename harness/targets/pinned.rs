//! The target that each pin of the lock file makes.

use super::catalog::{Entry, Missing};
use super::{Origin, Target};
use crate::backend::{Api, CompilerKind, CompilerPart, DeviceChoice, ExecutorPart, Source, emulated};
use crate::pins::{Cache, LOCK, Pin};

/// The pinned drivers: how their names start, their API and driver, and within the pin their loader and manifest.
const DRIVERS: [(&str, Api, &str, &str, &str); 3] = [
    ("lavapipe-", Api::Vulkan, "llvmpipe", "lib/libvulkan.so.1", "share/vulkan/icd.d/lvp_icd.x86_64.json"),
    ("pocl-", Api::Opencl, "pocl", "lib/libOpenCL.so.1", "etc/OpenCL/vendors"),
    ("intel-opencl-", Api::Opencl, "intel", "lib/libOpenCL.so.1", "lib/intel-ocl-cpu/libintelocl.so"),
];

pub(super) fn entries(cache: &Cache) -> Vec<Entry> {
    let entry = |pin| {
        Some(Entry { target: compiler(pin, cache).or_else(|| driver(pin, cache))?, missing: missing(pin, cache) })
    };
    LOCK.pins.iter().filter_map(entry).chain([Entry { target: emulator(cache), missing: None }]).collect()
}

fn missing(pin: &Pin, cache: &Cache) -> Option<Missing> {
    if !cache.has_pins {
        let install = "gauntlet run --toolchain NAME=DIR".into();
        return Some(Missing { why: "pins do not run on this host".into(), install });
    }
    let variable = pin.declined_by()?;
    Some(Missing { why: format!("{variable} declines its licence"), install: format!("unset {variable}") })
}

/// Like a pin, it changes only with the program.
fn emulator(cache: &Cache) -> Target {
    let disassembler = Pin::named(emulated::DISASSEMBLER_PIN).filter(|_| cache.has_pins);
    let part = ExecutorPart {
        api: Api::Emulator,
        version: Some(env!("CARGO_PKG_VERSION").into()),
        library: disassembler.map(|pin| cache.prefix(pin).join("bin").join(emulated::DISASSEMBLER)),
        device: DeviceChoice { driver: Some(emulated::NAME.into()), ..DeviceChoice::default() },
        default_processors: emulated::DEFAULT_PROCESSORS.map(String::from).into(),
        ..ExecutorPart::default()
    };
    Target::of_executor(emulated::NAME, Origin::Pinned, part, cache)
}

fn compiler(pin: &'static Pin, cache: &Cache) -> Option<Target> {
    let is_its = |kind: &&CompilerKind| kind.entry().pins.iter().any(|start| pin.name.starts_with(start));
    let part = CompilerPart::new(&pin.name, *CompilerKind::ALL.iter().find(is_its)?, Source::Pin(pin), cache);
    Some(Target::of_compilers(&pin.name, Origin::Pinned, vec![part]))
}

fn driver(pin: &'static Pin, cache: &Cache) -> Option<Target> {
    let (_, api, driver, loader, manifest) = DRIVERS.into_iter().find(|(start, ..)| pin.name.starts_with(start))?;
    let prefix = cache.prefix(pin);
    let part = ExecutorPart {
        api,
        version: Some(pin.version.clone()),
        library: Some(prefix.join(loader)),
        device: DeviceChoice { driver: Some(driver.into()), ..DeviceChoice::default() },
        ..ExecutorPart::default()
    };
    Some(Target::of_executor(&pin.name, Origin::Pinned, part, cache).with_driver(&prefix.join(manifest)))
}
