//! Every key of `scenario.toml`. Both the check of a file's structure and the JSON Schema come from these tables.

/// What may stand as a value.
#[derive(Clone, Copy)]
pub enum Shape {
    /// A string, in which `${...}` is replaced.
    Text,
    /// A string that is usually one of these.
    Word(&'static [&'static str]),
    /// A number, `true`, `false` or a string that is text.
    Plain,
    /// A number, `true`, `false` or a string that is a formula.
    Formula,
    /// A formula, or lists of formulas to any depth.
    Formulas,
    /// A formula, a list of them, or `{ file = "..." }`.
    Elements,
    /// A list, or one item alone.
    Many(&'static Shape),
    /// One value, or a table of them by extension.
    ByExtension(&'static Shape),
    Table(&'static [Key]),
    /// A table of the keys of [`CASE`].
    Case,
    /// A table whose keys are names for formulas.
    Names(&'static Shape),
    /// A table of formulas whose keys are whole numbers.
    Ids,
    /// As `Names`, and a key may have parameters.
    Lets,
    /// Plain values, a table of named rows, or `false`.
    Axis,
    /// Checked by its own type, once its strings are substituted.
    Measure,
}

use Shape::{ByExtension, Elements, Formula, Many, Names, Plain, Table, Text, Word};

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub help: &'static str,
}

const fn key(name: &'static str, shape: Shape, help: &'static str) -> Key {
    Key { name, shape, required: false, help }
}

const fn required(name: &'static str, shape: Shape, help: &'static str) -> Key {
    Key { required: true, ..key(name, shape, help) }
}

pub const DEFINITIONS: Shape = Names(&ByExtension(&Plain));
pub const DATA_FILE: Shape = Table(&[
    required("file", Text, "A .npy or .png file, or any other of little-endian elements without padding"),
    key("convert", Word(&["values", "bits"]), "What to keep of a .npy or .png file whose elements have another type"),
]);

pub const FILE: &[Key] = &[
    required("title", Text, "One line that says what is checked"),
    key("bugs", Many(&Text), "Links to the public reports"),
    key("tags", Many(&Text), "Free words, which --tag selects"),
    key(
        "symptom",
        Word(&["wrong-value", "hang", "crash", "invalid-code", "isa-rule"]),
        "How the bug that the title names shows. Only such a failure proves the scenario",
    ),
    key(
        "trigger",
        Many(&Text),
        "Globs of the cases that show that bug, by their names without the scenario. Default: all",
    ),
    key("format", Plain, "The version of this format: 1"),
    key("defaults", Shape::Case, "Keys of a case, for every case that does not set them"),
    required("case", Many(&Shape::Case), "The cases"),
];

const ENTRY: Key = key("entry", ByExtension(&Text), "The kernel, if the source has several");
const GROUPS: Key = key("groups", ByExtension(&Many(&Formula)), "Work-groups, 1 to 3 numbers");
const THREADS: Key =
    key("threads", ByExtension(&Many(&Formula)), "Threads of a group, where the source does not fix them");
const OFFSET: Key = key("offset", Many(&Formula), "OpenCL's global offset");
const INDIRECT: Key = key("indirect", Text, "A buffer whose first three u32 are the numbers of groups");
const SPECIALIZE: Key = key("specialize", Shape::Ids, "Specialization constants, by id");
const SUBGROUP_SIZE: Key = key("subgroup-size", ByExtension(&Formula), "The required size: a number, min or max");
const FULL_SUBGROUPS: Key = key("full-subgroups", ByExtension(&Formula), "true requires every subgroup to be full");

const STEP: &[Key] = &[
    key("source", ByExtension(&Many(&Text)), "A kernel's file, or stages of a draw, in place of the case's"),
    key("pass", ByExtension(&Many(&Text)), "The names of the arguments that it takes, in order. Default: all"),
    key("values", Names(&Elements), "Other contents for value arguments, by name"),
    key("times", Formula, "How often it runs before the next step. Formulas see the count so far as turn"),
    key(
        "draw",
        Table(&[VERTICES, FIRST, INSTANCES, TOPOLOGY, PATCH, CULL, BLEND, DEPTH_TEST]),
        "The state of this draw",
    ),
    ENTRY,
    GROUPS,
    THREADS,
    OFFSET,
    INDIRECT,
    SPECIALIZE,
    SUBGROUP_SIZE,
    FULL_SUBGROUPS,
];

pub const CASE: &[Key] = &[
    key("name", Text, "Of A-Za-z0-9._+-"),
    key("like", Text, "An earlier case, whose keys this one starts from"),
    key("source", Many(&Text), "Files beside scenario.toml, each a test. The extension gives the language"),
    key(
        "as",
        Many(&Text),
        "Extensions: each source is compiled as each of these languages, whatever its own extension",
    ),
    key(
        "verbatim",
        Text,
        "An extension: the source is compiled as it is, and formulas and tables by extension take it for this one",
    ),
    ENTRY,
    GROUPS,
    THREADS,
    OFFSET,
    INDIRECT,
    SPECIALIZE,
    SUBGROUP_SIZE,
    FULL_SUBGROUPS,
    key("step", Many(&Table(STEP)), "Launches or draws, which run in order over the arguments"),
    key("times", Formula, "How often the launch, or the whole list of steps, runs"),
    key("link", Formula, "true compiles the stages in source as one pipeline, without drawing"),
    key("arg", Many(&Table(ARGUMENT)), "The arguments. A case that has some is launched"),
    key("arch", ByExtension(&Many(&Text)), "Processors, each a test"),
    key("opt", ByExtension(&Many(&Formula)), "Optimisation level, 0 to 3. A list makes a test of each"),
    key("standard", ByExtension(&Text), "The OpenCL C version or the SPIR-V environment"),
    key("flags", ByExtension(&Many(&Text)), "Further compiler arguments, one a string"),
    key("requires", ByExtension(&Many(&Word(crate::job::PORTABLE_FEATURES))), "What a device must offer, or skip"),
    key("min-llvm", ByExtension(&Formula), "An older LLVM skips it"),
    key("driver", ByExtension(&Formula), "true leaves it out on offline compilers"),
    key("expect", Word(&["rejected"]), "\"rejected\": the input is invalid, and must be refused cleanly"),
    key("diagnostic", ByExtension(&Text), "A regular expression that the refusal must match"),
    key("isa", Many(&Table(RULE)), "Rules for the compiled code"),
    key("repeat", Formula, "Compile this many times; every output must be the same"),
    key("snapshot", ByExtension(&Formula), "true compares the compiled code with a stored snapshot"),
    key("timeout", Formula, "Seconds, for compiling and for executing"),
    key("matrix", Names(&Shape::Axis), "Axes: there is a case for every combination"),
    key("when", Formula, "Keeps only the combinations for which it holds"),
    key("define", DEFINITIONS, "Names for formulas, for ${NAME} and, in upper case, for the preprocessor"),
    key("let", Shape::Lets, "Named values, lists and functions for formulas"),
    key("seed", Formula, "Changes what random gives"),
    key("draw", Table(DRAW), "Draws a fragment shader instead of launching a kernel"),
    key("measure", Shape::Measure, "Makes it a throughput test"),
];

const TYPES: &[&str] = &["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"];

pub const ARGUMENT: &[Key] = &[
    key("name", Text, "What formulas and messages call it"),
    key("type", Word(TYPES), "The type of an element"),
    key("count", Formula, "Elements, or vectors with lanes"),
    key("shape", Many(&Formula), "The dimensions that make up count, slowest first"),
    key("input", Elements, "The buffer's first contents. Without it, the buffer starts poisoned"),
    key(
        "expect",
        Elements,
        "Its contents afterwards. Without it, an input must stay unchanged; \"any\" lets the kernel write it; \
         \"reference\" takes them from the target of --reference",
    ),
    key("value", Elements, "A scalar, vector or structure passed by value"),
    key("local", Formula, "This many elements of work-group memory"),
    key("null", Formula, "true: a null pointer"),
    key("lanes", Formula, "Elements of one vector. Three are padded to four"),
    key("stride", Formula, "Elements from one vector to the next"),
    key("ulp", Elements, "Tolerance, in units in the last place"),
    key("absolute", Elements, "Tolerance, as a distance"),
    key("relative", Elements, "Tolerance, as a fraction of the expected value"),
    key("nmse", Formula, "The most that the normalised mean squared error may be"),
    key("rmse", Formula, "The most that the root mean square error may be"),
    key("any-zero", Formula, "true: a zero of either sign will do"),
    key("also", Many(&Elements), "Further right answers, each a formula"),
    key("unordered", Formula, "true: the elements may come in any order"),
    key("size", Many(&Formula), "Makes it an image of this width, height and depth"),
    key("format", Text, "The Vulkan format of an image or an attribute, in place of type"),
    key("levels", Formula, "The mip levels of an image"),
    key("sampler", Table(SAMPLER), "The sampler of an image, or a sampler alone"),
    key("instance", Many(&Table(INSTANCE)), "Makes it an acceleration structure of these instances"),
    key("set", Formula, "Its descriptor set. Default 0"),
    key("binding", Formula, "Its binding, in place of its position. Arguments that give the same one make an array"),
    key("pointer", Formula, "true: passed by address, as a Vulkan push constant or in OpenCL's shared virtual memory"),
    key("location", Formula, "Makes the buffer the vertex attribute at this location"),
    key("per-instance", Formula, "true: the attribute has an element for each instance"),
    key("indices", Formula, "true: the buffer holds the indices of a draw"),
];

const INSTANCE: &[Key] = &[
    key("triangles", Many(&Text), "The names of buffers with 9 floats for each triangle. Each is a geometry"),
    key("boxes", Many(&Text), "The same, with 6 floats for each box: its lowest and its highest corner"),
    key("opaque", Many(&Formula), "Whether the geometries are opaque, or a value for each. Default true"),
    key("transform", Many(&Formula), "From object space to world space: three rows of four"),
    key("mask", Formula, "8 bits, of which a ray's cull mask must share one. Default 0xff"),
    key("custom-index", Formula, "24 bits that a shader can read"),
    key("record-offset", Formula, "The offset into the shader binding table, of 24 bits"),
    key(
        "flags",
        Many(&Word(&["triangle_facing_cull_disable", "triangle_flip_facing", "force_opaque", "force_no_opaque"])),
        "The instance's flags in Vulkan",
    ),
];

const FILTER: Shape = Word(&["nearest", "linear"]);

const SAMPLER: &[Key] = &[
    key("filter", Many(&FILTER), "One filter, or those for magnifying and for minifying"),
    key("mip-filter", FILTER, "The filter between mip levels"),
    key(
        "address",
        Many(&Word(&["clamp_to_edge", "clamp_to_border", "repeat", "mirrored_repeat"])),
        "One address mode, or one for each axis",
    ),
    key("border", Text, "A border colour of Vulkan, such as float_opaque_white"),
    key("normalized", Formula, "false: coordinates are in texels"),
    key("compare", Text, "The comparison of a shadow sampler, such as less"),
];

const VERTICES: Key = key("vertices", Formula, "How many vertices or indices are drawn");
const FIRST: Key = key("first", Formula, "The first of them");
const INSTANCES: Key = key("instances", Formula, "How many instances are drawn");
const TOPOLOGY: Key = key("topology", Text, "What the vertices are drawn as, such as triangle_strip");
const PATCH: Key = key("patch", Formula, "The control points of a patch");
const CULL: Key = key("cull", Word(&["none", "front", "back"]), "The faces that are not drawn");
const BLEND: Key = key(
    "blend",
    Table(&[
        key("source", Many(&Text), "A blend factor such as src_alpha, or those for colour and for alpha"),
        key("destination", Many(&Text), "The same, for what the picture holds"),
        key("op", Many(&Text), "A blend operation such as add, or those for colour and for alpha"),
    ]),
    "Turns on blending",
);
const COMPARE: Key = key("compare", Text, "The depth test. Default less");
const WRITE: Key = key("write", Formula, "false leaves the depths as they are");
const DEPTH_TEST: Key = key("depth", Table(&[COMPARE, WRITE]), "The depth test of this draw");
const DEPTH: &[Key] = &[
    COMPARE,
    WRITE,
    key("clear", Formula, "The depth before the first draw. Default 1"),
    key("format", Text, "A depth format of Vulkan. Default D32_SFLOAT"),
];

const DRAW: &[Key] = &[
    required(
        "expect",
        Elements,
        "Red, green, blue and alpha of the pixel at x, y; a .png or .npy file; or \"reference\"",
    ),
    key("absolute", Elements, "Tolerance of each channel, as a distance"),
    key("nmse", Formula, "The most that the normalised mean squared error may be"),
    key("rmse", Formula, "The most that the root mean square error may be"),
    key("size", Many(&Formula), "Width and height of the picture"),
    key("format", Text, "A colour format of Vulkan, such as R8G8B8A8_UNORM"),
    key("clear", Many(&Formula), "Red, green, blue and alpha before the draw"),
    VERTICES,
    FIRST,
    INSTANCES,
    TOPOLOGY,
    PATCH,
    CULL,
    BLEND,
    key("depth", Table(DEPTH), "Adds a depth attachment, and turns on the depth test"),
];

pub const RULE: &[Key] = &[
    key("rule", Word(&["final-export"]), "A named rule"),
    key("has", Text, "A regular expression that must match the code"),
    key("lacks", Text, "A regular expression that must not match the code"),
    key("times", Formula, "How often has matches"),
    key("min", Formula, "How often has matches at least"),
    key("max", Formula, "How often has matches at most"),
    key("code", Word(&["amdgcn", "r600", "ptx", "spirv"]), "Applies a pattern only to this instruction set"),
    key("when", Formula, "Applies the rule only to the combinations for which it holds"),
];
