//! glslang's C interface, called as `glslangValidator -V` calls its classes.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr;

use serde::{Deserialize, Serialize};

use super::{Owned, bytes_of};
use crate::backend::library::{self, functions};
use crate::job::{SpirvEnv, Stage};

/// One stage in GLSL, whose function `main` is the entry point.
#[derive(Serialize, Deserialize)]
pub struct Shader {
    pub text: String,
    pub stage: Stage,
    pub environment: SpirvEnv,
    /// As `-Os`.
    pub is_optimised: bool,
}

/// In the order of `glslang_stage_t`.
const STAGES: [Stage; 14] = [
    Stage::Vertex,
    Stage::TessellationControl,
    Stage::TessellationEvaluation,
    Stage::Geometry,
    Stage::Fragment,
    Stage::Compute,
    Stage::RayGeneration,
    Stage::Intersection,
    Stage::AnyHit,
    Stage::ClosestHit,
    Stage::Miss,
    Stage::Callable,
    Stage::Task,
    Stage::Mesh,
];
const SOURCE_GLSL: c_int = 1;
const CLIENT_VULKAN: c_int = 1;
const TARGET_SPV: c_int = 1;
const NO_PROFILE: c_int = 1;
const SPV_AND_VULKAN_RULES: c_int = 1 << 3 | 1 << 4;

/// `glslang_input_t`.
#[repr(C)]
pub(super) struct Input {
    language: c_int,
    stage: c_int,
    client: c_int,
    client_version: c_int,
    target_language: c_int,
    target_language_version: c_int,
    code: *const c_char,
    default_version: c_int,
    default_profile: c_int,
    force_default_version_and_profile: c_int,
    forward_compatible: c_int,
    messages: c_int,
    resource: *const c_void,
    include_callbacks_and_their_context: [usize; 4],
}

/// `glslang_spv_options_t`, which grows from version to version. This is the pin's.
#[repr(C)]
#[derive(Default)]
pub(super) struct Options {
    before: [bool; 3],
    optimize_size: bool,
    after: [bool; 7],
    strings: [usize; 3],
}

type Handle = *mut c_void;

functions!(Functions {
    glslang_initialize_process() -> c_int;
    glslang_shader_create(*const Input) -> Handle;
    glslang_shader_set_preprocessed_code(Handle, *const c_char) -> ();
    glslang_shader_parse(Handle, *const Input) -> c_int;
    glslang_shader_get_info_log(Handle) -> *const c_char;
    glslang_shader_delete(Handle) -> ();
    glslang_program_create() -> Handle;
    glslang_program_add_shader(Handle, Handle) -> ();
    glslang_program_link(Handle, c_int) -> c_int;
    glslang_program_map_io(Handle) -> c_int;
    glslang_program_get_info_log(Handle) -> *const c_char;
    glslang_program_SPIRV_generate_with_options(Handle, c_int, *mut Options) -> ();
    glslang_program_SPIRV_get_messages(Handle) -> *const c_char;
    glslang_program_SPIRV_get_ptr(Handle) -> *const u32;
    glslang_program_SPIRV_get_size(Handle) -> usize;
    glslang_program_delete(Handle) -> ();
});

functions!(Limits { glslang_default_resource() -> *const c_void; });

pub(super) struct Glslang(Functions, Limits);

impl Glslang {
    pub(super) fn load(folder: &Path) -> Option<Self> {
        let open = |name| library::open(&folder.join(name)).ok();
        let functions = Functions::of(open("libglslang.so")?).ok()?;
        let limits = Limits::of(open("libglslang-default-resource-limits.so")?).ok()?;
        // SAFETY: it takes nothing. The tables of built-ins then last as long as the process, which is the saving.
        (unsafe { (functions.glslang_initialize_process)() } != 0).then_some(Self(functions, limits))
    }

    /// The module, if it compiles with no more than warnings about the source. Those go to the log.
    pub(super) fn compile(&self, Shader { text, stage, environment, is_optimised }: &Shader) -> Option<Vec<u8>> {
        let (Self(api, limits), text) = (self, CString::new(text.as_str()).ok()?);
        let stage = STAGES.iter().position(|known| known == stage)? as c_int;
        // SAFETY: the text and the input outlive the shader, which outlives the program. Each pointer that glslang
        // gives is read before its owner is freed.
        unsafe {
            let input = Input {
                language: SOURCE_GLSL,
                stage,
                client: CLIENT_VULKAN,
                client_version: 1 << 22 | c_int::from(environment.vulkan()) << 12,
                target_language: TARGET_SPV,
                target_language_version: 1 << 16 | c_int::from(environment.spirv()) << 8,
                code: text.as_ptr(),
                default_version: 100,
                default_profile: NO_PROFILE,
                force_default_version_and_profile: 0,
                forward_compatible: 0,
                messages: SPV_AND_VULKAN_RULES,
                resource: (limits.glslang_default_resource)(),
                include_callbacks_and_their_context: [0; 4],
            };
            let is_silent =
                |log: *const c_char| log.is_null() || CStr::from_ptr(log).to_bytes().trim_ascii().is_empty();
            let shader = Owned((api.glslang_shader_create)(&raw const input), api.glslang_shader_delete);
            // The parser preprocesses too. The program has no separate pass, which would print the text anew.
            (api.glslang_shader_set_preprocessed_code)(shader.0, text.as_ptr());
            if (api.glslang_shader_parse)(shader.0, &raw const input) == 0 {
                return None;
            }
            let program = Owned((api.glslang_program_create)(), api.glslang_program_delete);
            (api.glslang_program_add_shader)(program.0, shader.0);
            if (api.glslang_program_link)(program.0, input.messages) == 0
                || (api.glslang_program_map_io)(program.0) == 0
            {
                return None;
            }
            let mut options = Options { optimize_size: *is_optimised, ..Options::default() };
            (api.glslang_program_SPIRV_generate_with_options)(program.0, stage, ptr::from_mut(&mut options));
            let logs = [api.glslang_program_get_info_log, api.glslang_program_SPIRV_get_messages];
            let count = (api.glslang_program_SPIRV_get_size)(program.0);
            if count == 0 || !logs.into_iter().all(|log| is_silent(log(program.0))) {
                return None;
            }
            eprint!("{}", CStr::from_ptr((api.glslang_shader_get_info_log)(shader.0)).to_string_lossy());
            Some(bytes_of((api.glslang_program_SPIRV_get_ptr)(program.0), count))
        }
    }
}
