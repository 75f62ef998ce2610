//! The targets of `--mesa NAME=DIR`: each driver of one build of Mesa, on drm-shim, on the CPU and on cards.

mod layout;
mod releases;
mod shims;

use std::path::{Path, PathBuf};

use self::layout::Layout;
pub use self::releases::releases;
use self::shims::{AMDGPU, Chip, RUSTICL_CHIPS, SHIMS, Shim};
use super::environment::variables;
use super::{Origin, Target, TargetName};
use crate::backend::{Api, DeviceChoice, ExecutorPart};
use crate::input::{digest, write_unsynced};
use crate::pins::Cache;

const RUSTICL: &str = "libRusticlOpenCL.so.1";
/// The drivers whose name differs from the word in their file's.
const NAMES: &str = "radeon=radv nouveau=nvk freedreno=turnip asahi=honeykrisp intel=anv intel_hasvk=hasvk \
    panfrost=panvk broadcom=v3dv powervr_mesa=pvr virtio=venus";
/// The Gallium drivers of cards that rusticl supports.
const RUSTICL_CARDS: &str = "radeonsi,iris,nouveau,asahi,freedreno,panfrost";

/// The drivers of one folder. Its name stands for those of its members that have a device.
#[derive(Clone, Debug)]
pub struct Build {
    pub name: String,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: TargetName,
    /// The driver, which is the same for all its chips.
    pub driver: String,
    pub device: Device,
}

/// What a member runs on, and so how it shows that it has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Device {
    Cpu,
    /// A chip of a shim, which prints `refusal` and aborts if it does not know the chip.
    Shim {
        refusal: Option<&'static str>,
    },
    Card,
}

fn driver_name(word: &str) -> &str {
    NAMES.split(' ').find_map(|pair| pair.strip_prefix(word)?.strip_prefix('=')).unwrap_or(word)
}

/// The build in `folder`, and its targets.
pub(super) fn read(name: &str, folder: &Path, cache: &Cache) -> Result<(Build, Vec<Target>), String> {
    let root = folder.canonicalize().map_err(|error| format!("{}: {error}", folder.display()))?;
    if root.to_str().is_none_or(|root| root.contains([':', ';'])) {
        return Err(format!("{} has `:` or `;` in its path, which the dynamic linker cannot take", root.display()));
    }
    let layout = Layout::of(&root);
    let mut maker = Maker { build: name, layout: &layout, cache, members: Vec::new(), targets: Vec::new() };
    for (word, library) in layout.vulkan_drivers() {
        maker.vulkan(word, library)?;
    }
    if let Some(library) = layout.library(RUSTICL) {
        maker.rusticl(library);
    }
    if maker.targets.is_empty() {
        let searched = layout.searched.iter().filter_map(|place| place.strip_prefix(&root).ok()?.to_str());
        return Err(format!(
            "{} holds no Mesa driver. Name a meson build folder, an install prefix or an unpacked distribution. \
             libvulkan_*.so and {RUSTICL} were looked for in {}",
            folder.display(),
            searched.collect::<Vec<_>>().join(", ")
        ));
    }
    Ok((Build { name: name.into(), members: maker.members }, maker.targets))
}

struct Maker<'a> {
    build: &'a str,
    layout: &'a Layout,
    cache: &'a Cache,
    members: Vec<Member>,
    targets: Vec<Target>,
}

/// A driver, before it has a device.
struct Driver<'a> {
    name: &'a str,
    api: Api,
    library: &'a Path,
    /// What its API's loader is given.
    icd: PathBuf,
}

impl Maker<'_> {
    fn vulkan(&mut self, word: &str, library: &Path) -> Result<(), String> {
        let driver = Driver { name: driver_name(word), api: Api::Vulkan, library, icd: self.manifest(library)? };
        if word == "lvp" {
            self.add(&Driver { name: "lavapipe", ..driver }, "", Device::Cpu, None, &[]);
            return Ok(());
        }
        self.add(&driver, "", Device::Card, None, &[]);
        for shim in SHIMS.iter().filter(|shim| shim.vulkan_driver == word) {
            shim.chips.iter().for_each(|chip| self.on_shim(&driver, shim, chip, &[]));
        }
        Ok(())
    }

    fn rusticl(&mut self, library: &Path) {
        let driver = Driver { name: "rusticl", api: Api::Opencl, library, icd: library.into() };
        self.add(&driver, "llvmpipe", Device::Cpu, None, &[("RUSTICL_ENABLE", "llvmpipe")]);
        self.add(&driver, "", Device::Card, None, &[("RUSTICL_ENABLE", RUSTICL_CARDS)]);
        for chip in AMDGPU.chips.iter().filter(|chip| RUSTICL_CHIPS.contains(&chip.name)) {
            self.on_shim(&driver, &AMDGPU, chip, &[("RUSTICL_ENABLE", "radeonsi")]);
        }
    }

    fn on_shim(&mut self, driver: &Driver, shim: &Shim, chip: &Chip, env: &[(&str, &str)]) {
        let Some(library) = self.layout.library(&format!("lib{}_noop_drm_shim.so", shim.kernel_driver)) else { return };
        let env: Vec<_> = env.iter().copied().chain(shim.variable.map(|variable| (variable, chip.id))).collect();
        self.add(driver, chip.name, Device::Shim { refusal: shim.refusal }, Some((library, chip.arch)), &env);
    }

    /// `shim` is the shim's library and the processor that it stands in for.
    fn add(&mut self, driver: &Driver, chip: &str, device: Device, shim: Option<(&Path, &str)>, env: &[(&str, &str)]) {
        let name = [self.build, driver.name, chip].join("-");
        let loader = if driver.api == Api::Vulkan { "libvulkan.so.1" } else { "libOpenCL.so.1" };
        let part = ExecutorPart {
            api: driver.api,
            library: self.layout.library(loader).map(Path::to_owned),
            device: DeviceChoice { device: (device == Device::Cpu).then(|| "cpu".into()), ..DeviceChoice::default() },
            arch: shim.map(|(_, arch)| arch.to_owned()),
            compile_only: shim.is_some(),
            ..ExecutorPart::default()
        };
        let mut target = Target::of_executor(name.trim_end_matches('-'), Origin::Mesa, part, self.cache);
        target = target.with_driver(&driver.icd).with_validators(driver.name);
        target.env.extend(variables(env));
        self.load(&mut target, driver.library, shim.map(|(library, _)| library));
        self.members.push(Member { name: target.name.clone(), driver: driver.name.into(), device });
        self.targets.push(target);
    }

    /// Has a target's workers take their libraries from the folder.
    fn load(&self, target: &mut Target, driver: &Path, shim: Option<&Path>) {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let linker = self.layout.linker();
        let folders = [Some(driver), shim, linker].into_iter().flatten().filter_map(Path::parent);
        let mut folders: Vec<_> = folders.map(text).collect();
        folders.dedup();
        // The list of libraries to preload is split at spaces, so it holds no folder.
        let preload = shim.and_then(Path::file_name).map(|name| text(name.as_ref()));
        if let Some(linker) = linker {
            // Unlike variables, these arguments leave the worker's children on the system's C library.
            let arguments = [text(linker), "--inhibit-cache".into(), "--library-path".into(), folders.join(":")];
            let preload = preload.into_iter().flat_map(|name| ["--preload".to_owned(), name]);
            target.wrapper = arguments.into_iter().chain(preload).collect();
        } else {
            // The user's own path may hold the LLVM or libdrm that the build needs.
            folders.extend(std::env::var("LD_LIBRARY_PATH").ok().filter(|path| !path.is_empty()));
            target.env.insert("LD_LIBRARY_PATH".into(), folders.join(":"));
            target.env.extend(preload.map(|name| ("LD_PRELOAD".to_owned(), name)));
        }
    }

    /// A manifest that names this very library. Mesa's own name the place where it is to be installed, which may hold
    /// the system's driver.
    fn manifest(&self, library: &Path) -> Result<PathBuf, String> {
        let driver = serde_json::json!({ "library_path": library, "api_version": "1.3.0" });
        let text = serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string();
        let path = self.cache.root.join("manifests").join(format!("{}.json", &digest(&text)[..16]));
        if std::fs::read(&path).is_ok_and(|found| found == text.as_bytes()) {
            return Ok(path);
        }
        write_unsynced(&path, text.as_bytes()).map(|()| path).map_err(|problem| problem.to_string())
    }
}
