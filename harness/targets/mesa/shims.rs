//! The chips that Mesa's drivers compile for on drm-shim.

/// A kernel driver's shim, and the drivers that run on it.
pub struct Shim {
    /// As in `libamdgpu_noop_drm_shim.so`.
    pub kernel_driver: &'static str,
    /// As in `libvulkan_radeon.so`.
    pub vulkan_driver: &'static str,
    /// The variable that chooses the chip. A shim with one chip has none.
    pub variable: Option<&'static str>,
    /// One for each generation.
    pub chips: &'static [Chip],
    /// What it prints before it aborts on a chip that it does not know.
    pub refusal: Option<&'static str>,
}

pub struct Chip {
    pub name: &'static str,
    /// The value of the shim's variable.
    pub id: &'static str,
    /// The processor, in LLVM's words where it has some.
    pub arch: &'static str,
}

const fn amd(name: &'static str, arch: &'static str) -> Chip {
    Chip { name, id: name, arch }
}

const fn chip(name: &'static str, id: &'static str) -> Chip {
    Chip { name, id, arch: name }
}

pub const AMDGPU: Shim = Shim {
    kernel_driver: "amdgpu",
    vulkan_driver: "radeon",
    variable: Some("AMDGPU_GPU_ID"),
    chips: &[
        amd("pitcairn", "gfx601"),
        amd("bonaire", "gfx704"),
        amd("polaris10", "gfx803"),
        amd("vega10", "gfx900"),
        amd("navi10", "gfx1010"),
        amd("navi21", "gfx1030"),
        amd("navi31", "gfx1100"),
        // Later releases call this chip `strix1`.
        amd("gfx1150", "gfx1150"),
        amd("strix1", "gfx1150"),
        amd("gfx1201", "gfx1201"),
    ],
    refusal: Some("Failed to find amdgpu GPU named"),
};

/// The chips on which rusticl runs radeonsi.
pub const RUSTICL_CHIPS: [&str; 3] = ["vega10", "navi31", "gfx1201"];

pub const SHIMS: [Shim; 5] = [
    AMDGPU,
    Shim {
        kernel_driver: "nouveau",
        vulkan_driver: "nouveau",
        variable: Some("NOUVEAU_CHIPSET"),
        chips: &[
            chip("gk104", "e4"),
            chip("gk110", "f0"),
            chip("gm107", "117"),
            chip("gm204", "124"),
            chip("gp104", "134"),
            chip("gv100", "140"),
            chip("tu102", "162"),
            chip("ga102", "172"),
            chip("ad102", "192"),
            chip("gb202", "1b2"),
        ],
        refusal: None,
    },
    Shim {
        kernel_driver: "freedreno",
        vulkan_driver: "freedreno",
        variable: Some("FD_GPU_ID"),
        chips: &[
            chip("a618", "618"),
            chip("a660", "660"),
            chip("a730", "730"),
            chip("a740", "740"),
            chip("a750", "750"),
            chip("a830", "830"),
        ],
        refusal: Some("FD_GPU_ID unrecognized"),
    },
    Shim { kernel_driver: "asahi", vulkan_driver: "asahi", variable: None, chips: &[chip("m1", "")], refusal: None },
    Shim {
        kernel_driver: "intel",
        vulkan_driver: "intel",
        variable: Some("INTEL_STUB_GPU_PLATFORM"),
        chips: &[chip("skl", "skl"), chip("tgl", "tgl"), chip("dg2", "dg2")],
        refusal: None,
    },
];
