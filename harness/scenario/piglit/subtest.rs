//! One `[test]`: a launch and the values that it must give.

use std::collections::BTreeMap;
use std::io;
use std::mem::discriminant;

use super::argument::{Argument, Contents, Kind, integer, truth};
use super::header::{Entry, Fault, Section};
use super::{parameters, tolerance};
use crate::job::pipeline::{Image, Level};
use crate::job::{Arg, Buffer, Check, Command, Comparison, Job, Launch, ValueCheck};
use crate::scenario::{MAX_BUFFER_BYTES, unknown};

/// The keys that `[config]` gives defaults for.
#[derive(Clone)]
pub struct Settings {
    kernel: Option<String>,
    must_differ: bool,
    dimensions: usize,
    global: [u32; 3],
    local: Option<[u32; 3]>,
    offset: Option<[u32; 3]>,
}

pub const SETTINGS: [&str; 6] =
    ["kernel_name", "expect_test_fail", "dimensions", "global_size", "local_size", "global_offset"];

impl Default for Settings {
    fn default() -> Self {
        // piglit's tester launches groups of one thread unless it is told otherwise, whatever its documentation says.
        Self { kernel: None, must_differ: false, dimensions: 1, global: [1; 3], local: Some([1; 3]), offset: None }
    }
}

fn sizes(value: &str) -> Result<[u32; 3], String> {
    let sizes: Option<Vec<u32>> = value.split_whitespace().map(|word| integer(word)?.try_into().ok()).collect();
    sizes.and_then(|sizes| sizes.try_into().ok()).ok_or_else(|| format!("`{value}` is not three sizes"))
}

impl Settings {
    /// Takes an entry whose key is among [`SETTINGS`].
    pub fn set(&mut self, Entry { key, value, .. }: &Entry) -> Result<(), String> {
        let given = Some(value.as_str()).filter(|value| !value.eq_ignore_ascii_case("null"));
        match key.as_str() {
            "kernel_name" => self.kernel = given.filter(|name| !name.is_empty()).map(str::to_owned),
            "expect_test_fail" => self.must_differ = truth(value)?,
            "global_size" => self.global = sizes(value)?,
            "local_size" => self.local = given.map(sizes).transpose()?,
            "global_offset" => self.offset = given.map(sizes).transpose()?,
            _ => {
                self.dimensions =
                    value.parse().ok().filter(|count| (1..=3).contains(count)).ok_or("there are 1 to 3 dimensions")?
            }
        }
        Ok(())
    }

    fn launch(&self) -> Result<Launch, String> {
        let used = |sizes: Option<[u32; 3]>| sizes.map(|sizes| sizes[..self.dimensions].to_vec()).unwrap_or_default();
        let (mut groups, threads) = (used(Some(self.global)), used(self.local));
        if groups.contains(&0) || groups.iter().zip(&threads).any(|(global, local)| !global.is_multiple_of(*local)) {
            return Err(format!(
                "global_size {groups:?} is not a whole, positive number of groups of local_size {threads:?}"
            ));
        }
        groups.iter_mut().zip(&threads).for_each(|(global, local)| *global /= local);
        let entry = self.kernel.clone().ok_or("neither this test nor [config] has a `kernel_name`")?;
        Ok(Launch { entry: Some(entry), groups, threads, offset: used(self.offset), ..Launch::default() })
    }
}

/// What goes into one parameter of the kernel, and what must come out.
#[derive(Default)]
struct Parameter {
    input: Option<Argument>,
    output: Option<Argument>,
}

pub struct Subtest {
    pub name: String,
    settings: Settings,
    parameters: BTreeMap<usize, Parameter>,
}

impl Subtest {
    pub fn read(section: &Section, defaults: &Settings, faults: &mut Vec<Fault>) -> Self {
        let mut test = Self { name: "test".into(), settings: defaults.clone(), parameters: BTreeMap::new() };
        let earlier = faults.len();
        for entry in &section.entries {
            let result = match entry.key.as_str() {
                "name" => {
                    test.name.clone_from(&entry.value);
                    Ok(())
                }
                "arg_in" | "arg_out" => {
                    Argument::parse(&entry.value).and_then(|argument| test.add(argument, entry.key == "arg_in"))
                }
                key if SETTINGS.contains(&key) => test.settings.set(entry),
                key => Err(unknown("key of [test]", key, ["name", "arg_in", "arg_out"].into_iter().chain(SETTINGS))),
            };
            faults.extend(result.err().map(|message| (entry.line, message)));
        }
        if faults.len() == earlier {
            faults.extend(test.complete().err().map(|message| (section.line, message)));
        }
        test
    }

    fn add(&mut self, argument: Argument, is_input: bool) -> Result<(), String> {
        let Parameter { input, output } = self.parameters.entry(argument.index).or_default();
        let (slot, other) = if is_input { (input, output) } else { (output, input) };
        let in_memory = matches!(argument.kind, Kind::Buffer | Kind::Image(_));
        let refusal = if slot.is_some() {
            "is given twice"
        } else if is_input && argument.tolerance.is_some() {
            "is an input, so it has no tolerance"
        } else if !(is_input || in_memory && matches!(argument.contents, Contents::Cycle(_))) {
            "is an output, so it must be a buffer or an image with values"
        } else if matches!((&argument.kind, &argument.contents), (Kind::Image(_), Contents::Null)) {
            "is an image, so it cannot be NULL"
        } else if other.as_ref().is_some_and(|other| {
            other.size() != argument.size() || discriminant(&other.kind) != discriminant(&argument.kind)
        }) {
            "differs in kind or size between `arg_in` and `arg_out`"
        } else {
            *slot = Some(argument);
            return Ok(());
        };
        Err(format!("argument {} {refusal}", argument.index))
    }

    /// Whether the entries, each sound, make a test together.
    fn complete(&self) -> Result<(), String> {
        if let Some(missing) = (0..self.parameters.len()).find(|index| !self.parameters.contains_key(index)) {
            return Err(format!("argument {missing} is missing"));
        }
        if self.parameters.values().filter_map(Parameter::either).map(Argument::size).fold(0, usize::saturating_add)
            > MAX_BUFFER_BYTES
        {
            return Err(format!("the buffers take more than the limit of {} MiB", MAX_BUFFER_BYTES >> 20));
        }
        let null = |parameter: &Parameter| {
            parameter.input.as_ref().is_some_and(|input| matches!(input.contents, Contents::Null))
        };
        if let Some((index, _)) =
            self.parameters.iter().find(|(_, parameter)| null(parameter) && parameter.output.is_some())
        {
            return Err(format!("argument {index} is NULL, so nothing can come out of it"));
        }
        self.settings.launch().map(|_| ())
    }

    /// Adds the launch and its checks to a job that holds the program.
    pub fn lower(&self, job: &mut Job) -> io::Result<()> {
        let mut launch = self.settings.launch().map_err(io::Error::other)?;
        let mut read_only =
            parameters::read_only(job.work.programs[0].text(), launch.entry.as_deref().unwrap_or_default());
        // A macro may stand for several parameters.
        if read_only.len() != self.parameters.len() {
            read_only = vec![false; self.parameters.len()];
        }
        let mut reads = Vec::new();
        for parameter in self.parameters.values() {
            let Some(argument) = parameter.either() else { continue };
            let (buffer, image) = (job.work.buffers.len(), job.work.images.len());
            let arg = match (&argument.kind, &argument.contents) {
                (Kind::Sampler(sampler), _) => {
                    job.work.samplers.push(sampler.clone());
                    Arg::Sampler(job.work.samplers.len() - 1)
                }
                (Kind::Value, Contents::Null) => Arg::Local(argument.size()),
                (Kind::Value, _) => Arg::Value(argument.bytes()?, None),
                // No value and a handle's size: a null pointer for a global parameter, and that much memory for a local one.
                (Kind::Buffer, Contents::Null) => Arg::Local(size_of::<usize>()),
                (Kind::Buffer, _) => Arg::Buffer(buffer),
                (Kind::Image(_), _) => Arg::Image(image),
            };
            if matches!(arg, Arg::Buffer(_) | Arg::Image(_)) {
                let (name, mut bytes) = (format!("argument {}", argument.index), argument.bytes()?);
                if let Some(output) = &parameter.output {
                    let mut check = ValueCheck {
                        label: name.clone(),
                        readback: reads.len(),
                        scalar: output.scalar,
                        expected: output.bytes()?,
                        unchecked: output.unchecked(),
                        // piglit does not tell the zeros apart.
                        comparison: output.tolerance.unwrap_or(Comparison::Absolute(0.0)),
                        poisoned: parameter.input.is_none(),
                        must_differ: self.settings.must_differ,
                        ..ValueCheck::default()
                    };
                    tolerance::measure_ulp_as_piglit(&mut check);
                    check.prepare(&mut bytes);
                    job.checks.push(Check::Values(check));
                    reads.push(match arg {
                        Arg::Image(image) => Command::ReadImage(Level { image, level: 0 }),
                        _ => Command::Read { buffer },
                    });
                }
                if let Kind::Image(shape) = &argument.kind {
                    job.work.images.push(Image { name, bytes, ..shape.clone() });
                } else {
                    let read_only = read_only[argument.index] && parameter.output.is_none();
                    job.work.buffers.push(Buffer { name, bytes, guarded: true, read_only });
                }
            }
            launch.args.push(arg);
        }
        job.work.commands.push(Command::Launch(launch));
        job.work.commands.append(&mut reads);
        Ok(())
    }
}

impl Parameter {
    fn either(&self) -> Option<&Argument> {
        self.input.as_ref().or(self.output.as_ref())
    }
}
