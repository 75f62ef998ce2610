//! The launches and draws of a case. A case without `step` is its own only step.

use super::array::DataFiles;
use super::draw::{self, Picture};
use super::formula::Scope;
use super::lower::word;
use super::node::{Data, Fault, Node, Unlowered};
use super::parameter::{self, Parameter};
use super::specialize::{self, is_shader};
use super::template::Template;
use crate::job::pipeline::{Descriptor, Framebuffer, Graphics, Pipeline, Shader};
use crate::job::{Arg, Command, Language, Launch, Number, Stage, Work};

pub const MAX_STEPS: usize = 256;
/// The most launches and draws of a case, and the most bytes that their arguments take together.
const MAX_RUNS: usize = if cfg!(fuzzing) { 100 } else { 10_000 };
const MAX_ARGUMENT_BYTES: usize = 64 << 20;

/// Which of a job's programs belong to what.
#[derive(Clone, Default)]
pub struct Programs {
    /// The number of the case's own, which come first.
    pub own: usize,
    /// Those that each step names.
    pub of_steps: Vec<Vec<usize>>,
}

pub struct Steps<'a> {
    pub case: &'a Template,
    pub programs: &'a Programs,
    pub parameters: &'a [Parameter],
    pub files: &'a DataFiles,
    pub picture: Option<&'a Picture>,
}

struct Step {
    /// The case's keys, with the step's over them.
    keys: Template,
    /// The state of a draw: the case's `draw`, with the step's over it.
    state: Option<Node>,
    /// One compute shader or kernel, or the stages of a draw in their order.
    shaders: Vec<Shader>,
    times: usize,
}

impl Steps<'_> {
    pub fn lower(&self, scope: &mut Scope, work: &mut Work) -> Result<(), Unlowered> {
        let alone = Node { line: self.case.line, ..Node::given("step", Data::Table([].into())) };
        let tables = self.case.get("step").unwrap_or(&alone);
        let read = |(index, table)| self.step(table, self.programs.of_steps.get(index), scope, work);
        let steps = tables.items().iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        let rounds = times(self.case.get("times"), scope)?;
        match rounds * steps.iter().map(|step| step.times).sum::<usize>() {
            0 => return Err(tables.fault("there is none").into()),
            1..=MAX_RUNS => {}
            _ => {
                return Err(tables
                    .fault(format!("there are more than the limit of {MAX_RUNS} launches and draws"))
                    .into());
            }
        }
        let (counts_turns, mut bytes) = (self.case.get("step").or(self.case.get("times")).is_some(), 0);
        for (round, step) in (0..rounds).flat_map(|round| steps.iter().map(move |step| (round, step))) {
            for turn in round * step.times..(round + 1) * step.times {
                if counts_turns {
                    scope.set("turn", Data::Number(Number::Int(turn as i128)));
                }
                let parameters = self.arguments(&step.keys, scope)?;
                bytes += parameters.iter().map(footprint).sum::<usize>();
                if counts_turns && bytes > MAX_ARGUMENT_BYTES {
                    let limit = MAX_ARGUMENT_BYTES >> 20;
                    return Err(tables
                        .fault(format!("the arguments of all steps exceed the limit of {limit} MiB"))
                        .into());
                }
                let shaders = configured(&step.shaders, &step.keys, scope, work)?;
                let command = match self.picture.zip(step.state.as_ref()) {
                    Some((picture, state)) => {
                        let groups = grid(&step.keys, scope)?.groups;
                        picture.draw(state, shaders, &groups, &parameters, scope, work)?
                    }
                    None => Command::Launch(self.launch(&step.keys, &shaders[0], &parameters, scope, work)?),
                };
                work.commands.push(command);
            }
        }
        Ok(())
    }

    fn step(
        &self,
        table: &Node,
        named: Option<&Vec<usize>>,
        scope: &mut Scope,
        work: &mut Work,
    ) -> Result<Step, Fault> {
        let (keys, named) = (self.case.overlaid(table)?, named.map_or(&[][..], Vec::as_slice));
        let stage = |program: &usize| work.programs[*program].stage;
        // A step's stages replace the same stages of the case, and a kernel replaces them all.
        let is_kept = |own: &usize| named.iter().all(|other| ![Stage::Compute, stage(own)].contains(&stage(other)));
        let mut programs: Vec<_> = (0..self.programs.own).filter(is_kept).chain(named.iter().copied()).collect();
        programs.sort_by_key(|program| draw::order(stage(program)));
        let stages: Vec<_> = programs.iter().map(stage).collect();
        let (mut state, mut entry) = (None, None);
        match (self.case.get("draw"), table.get("draw")) {
            (_, None) if stages == [Stage::Compute] && (self.picture.is_none() || !named.is_empty()) => {
                let own = table.get("entry").map(|_| word(&keys, "entry", scope)).transpose()?.flatten();
                (programs[0], entry) = with_entry(programs[0], own, work);
            }
            (Some(shared), own) => {
                draw::check_stages(table.get("source").or(own).unwrap_or(shared), &stages)?;
                if let Some(node) = table.get("entry").or(keys.get("indirect")) {
                    return Err(node.fault("has no meaning for a draw"));
                }
                let entries = own.into_iter().chain([shared]).flat_map(Node::entries).cloned();
                state = Some(Node { data: Data::Table(entries.collect()), ..own.unwrap_or(shared).clone() });
            }
            (None, Some(own)) => return Err(own.fault("the case needs a `draw` too, with what the picture must show")),
            (None, None) => {
                let node = table.get("source").or(self.parameters.first().map(|first| &first.node)).unwrap_or(table);
                return Err(node.fault("only a kernel can be launched; a fragment shader needs `draw`"));
            }
        }
        let shaders =
            programs.into_iter().map(|program| Ok(Shader { entry: entry.clone(), ..shader(program, scope, work)? }));
        Ok(Step {
            shaders: shaders.collect::<Result<_, Fault>>()?,
            times: times(table.get("times"), scope)?,
            keys,
            state,
        })
    }

    fn position(&self, name: &str, node: &Node) -> Result<usize, Fault> {
        parameter::position(self.parameters, name, node)
    }

    /// What one run of a step is given.
    fn arguments(&self, keys: &Template, scope: &mut Scope) -> Result<Vec<Parameter>, Unlowered> {
        let mut positions = keys.list("pass", scope, |scope, node| self.position(&scope.text(node)?, node))?;
        if keys.pick("pass", scope).is_none() {
            positions.extend(0..self.parameters.len());
        }
        let mut chosen: Vec<_> = positions.iter().map(|&position| self.parameters[position].clone()).collect();
        for value in keys.get("values").into_iter().flat_map(Node::entries) {
            let position = self.position(&value.key, value)?;
            // Where `pass` depends on the extension, another language may take it.
            let is_by_extension = keys.get("pass").is_some_and(|pass| matches!(pass.data, Data::Table(_)));
            if !positions.contains(&position) && !is_by_extension {
                return Err(value.fault("the step's `pass` does not list this argument").into());
            }
            let changed = self.parameters[position].with_value(value, scope, self.files)?;
            chosen.iter_mut().filter(|it| it.name == changed.name).for_each(|it| *it = changed.clone());
        }
        Ok(chosen)
    }

    fn launch(
        &self,
        keys: &Template,
        shader: &Shader,
        parameters: &[Parameter],
        scope: &mut Scope,
        work: &Work,
    ) -> Result<Launch, Fault> {
        let Shader { program, entry, numbers, subgroups, .. } = shader.clone();
        let args = match is_shader(work.programs[program].language) {
            true => parameter::for_shaders(parameters, false)?,
            false => parameter::for_kernel(parameters)?,
        };
        let mut launch = Launch { program, entry, args, numbers, subgroups, ..grid(keys, scope)? };
        if let Some(node) = keys.get("indirect") {
            launch.indirect = match self.parameters[self.position(&scope.text(node)?, node)?].arg {
                Arg::Buffer(buffer) if work.buffers[buffer].bytes.len() >= size_of::<[u32; 3]>() => Some(buffer),
                _ => return Err(node.fault("must name a buffer of at least three u32")),
            };
            launch.groups = vec![1; 3];
        }
        Ok(launch)
    }
}

/// The pipeline of a case that is only compiled, if it links stages or sets something in its shader.
pub fn only_compiled(case: &Template, scope: &mut Scope, work: &mut Work) -> Result<(), Fault> {
    let shaders = (0..work.programs.len()).map(|program| shader(program, scope, work));
    let mut shaders = configured(&shaders.collect::<Result<Vec<_>, _>>()?, case, scope, work)?;
    shaders.sort_by_key(|shader| draw::order(shader.stage));
    let stages: Vec<_> = shaders.iter().map(|shader| shader.stage).collect();
    let mut graphics = None;
    if let (Some(link), Some(true)) = (case.get("link"), case.flag("link", scope)?) {
        draw::check_stages(link, &stages)?;
        let framebuffer = Framebuffer { width: 1, height: 1, ..Framebuffer::default() };
        graphics = Some(Graphics { framebuffer, topology: draw::usual_topology(&shaders), ..Graphics::default() });
    } else if shaders[0] == (Shader { stage: stages[0], ..Shader::default() }) {
        return Ok(());
    } else if stages != [Stage::Compute] {
        return Err(case.fault("a stage of a draw is specialised only with `draw` or `link`"));
    }
    work.pipelines.push(Pipeline { shaders, bindings: Vec::new(), graphics });
    Ok(())
}

fn times(node: Option<&Node>, scope: &mut Scope) -> Result<usize, Fault> {
    node.map_or(Ok(1), |node| scope.whole(node, 0..=MAX_RUNS))
}

fn footprint(parameter: &Parameter) -> usize {
    size_of::<(Arg, Descriptor)>() + if let Arg::Value(bytes, _) = &parameter.arg { bytes.len() } else { 0 }
}

/// The program and the entry point to launch. HLSL is compiled for one entry point at a time.
fn with_entry(program: usize, entry: Option<String>, work: &mut Work) -> (usize, Option<String>) {
    let own = &mut work.programs[program];
    if own.language != Language::Hlsl || entry.is_none() {
        return (program, entry);
    }
    own.entry = own.entry.take().or(entry.clone());
    let wanted = crate::job::Program { entry, ..own.clone() };
    let found = work.programs.iter().position(|other| *other == wanted);
    work.programs.extend(found.is_none().then_some(wanted));
    (found.unwrap_or(work.programs.len() - 1), None)
}

fn shader(program: usize, scope: &mut Scope, work: &Work) -> Result<Shader, Fault> {
    let own = &work.programs[program];
    let numbers = if is_shader(own.language) { specialize::by_name(own, scope)? } else { Vec::new() };
    Ok(Shader { program, stage: own.stage, numbers, ..Shader::default() })
}

/// `shaders` with what `keys` set. In a draw the subgroups are those of the stages that have work-groups, if any has.
fn configured(shaders: &[Shader], keys: &Template, scope: &mut Scope, work: &Work) -> Result<Vec<Shader>, Fault> {
    let language = work.programs[shaders[0].program].language;
    let numbers = if is_shader(language) { specialize::by_id(keys, scope)? } else { Vec::new() };
    let (subgroups, mut shaders) = (specialize::subgroups(keys, language, scope)?, shaders.to_vec());
    let has_groups = |shader: &Shader| matches!(shader.stage, Stage::Compute | Stage::Task | Stage::Mesh);
    let any_has = shaders.iter().any(has_groups);
    for shader in &mut shaders {
        shader.numbers.extend(&numbers);
        if has_groups(shader) {
            shader.subgroups = subgroups;
        } else if !any_has && shader.stage == Stage::Fragment {
            shader.subgroups.size = subgroups.size;
        }
    }
    Ok(shaders)
}

/// A launch with its sizes, all in the same number of dimensions.
fn grid(template: &Template, scope: &mut Scope) -> Result<Launch, Fault> {
    let mut sizes = |key, least| match template.list(key, scope, |scope, node| scope.whole(node, least..=u32::MAX))? {
        sizes if sizes.len() <= 3 => Ok(sizes),
        _ => Err(template
            .get(key)
            .map_or_else(|| template.fault(key), |node| node.fault("there are at most 3 dimensions"))),
    };
    let (mut groups, mut threads, mut offset) = (sizes("groups", 1)?, sizes("threads", 1)?, sizes("offset", 0)?);
    let dimensions = groups.len().max(threads.len()).max(offset.len()).max(1);
    groups.resize(dimensions, 1);
    for (sizes, filler) in [(&mut threads, 1), (&mut offset, 0)] {
        sizes.resize(if sizes.is_empty() { 0 } else { dimensions }, filler);
    }
    Ok(Launch { groups, threads, offset, ..Launch::default() })
}
