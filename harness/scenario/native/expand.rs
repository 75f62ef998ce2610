//! Lists the cases of a template: one for each combination, source, processor and optimisation level.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::elements::DataFiles;
use super::formula::Scope;
use super::lower::Recipe;
use super::node::{Data, Fault, Node};
use super::steps::{MAX_STEPS, Programs};
use super::structure::MAX_LLVM;
use super::template::{Template, Variant};
use crate::input::{Files, Problem};
use crate::job::EXTENSIONS;
use crate::scenario::source::{Kind, Missing, Source};
use crate::scenario::unknown;
use crate::scenario::{Case, Needs, processor};

/// The most cases of one scenario, before `when`.
const MAX_CASES: usize = if cfg!(fuzzing) { 1000 } else { 1_000_000 };
const EARLIER_STAGES: [&str; 6] = ["vert", "tesc", "tese", "geom", "task", "mesh"];
const MAX_NAME_BYTES: usize = 160;
const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

/// The state that the cases of one file share.
pub struct Expander {
    files: Files,
    file: Arc<Path>,
    /// Each source is read once, by the name that the file gives it.
    pub sources: BTreeMap<String, Arc<Source>>,
    /// The same for files of elements.
    pub data: DataFiles,
    considered: usize,
    spent: u64,
}

/// One source of a case, in one language.
#[derive(Clone)]
struct Input {
    node: Node,
    path: String,
    kind: Kind,
}

impl Expander {
    pub fn new(files: Files, file: &Path) -> Self {
        Self { files, file: file.into(), sources: BTreeMap::new(), data: BTreeMap::new(), considered: 0, spent: 0 }
    }

    pub fn expand(&mut self, name: &str, template: &Arc<Template>) -> Result<Vec<Case>, Problem> {
        let file = self.file.clone();
        let located = |fault: Fault| fault.in_file(&file);
        self.consider(template, template.combinations()).map_err(located)?;
        let mut cases = Vec::new();
        for combination in 0..template.combinations() {
            let (mut scope, suffix) = template.combination(combination, self.spent);
            let stem = format!("{name}{suffix}");
            let result = self.expand_combination(&stem, template, combination, &mut scope, &mut cases);
            self.spent = scope.spent();
            result.map_err(|problem| Problem { message: format!("{} (case {stem})", problem.message), ..problem })?;
        }
        if cases.is_empty() {
            return Err(located(
                template.fault(format!("case `{name}` makes no test: `when` holds for no combination")),
            ));
        }
        Ok(cases)
    }

    fn consider(&mut self, template: &Template, cases: usize) -> Result<(), Fault> {
        match self.considered.checked_add(cases).filter(|total| *total <= MAX_CASES) {
            Some(total) => self.considered = total,
            None => {
                return Err(template.fault(format!("the scenario has more than the limit of {MAX_CASES} combinations")));
            }
        }
        Ok(())
    }

    fn expand_combination(
        &mut self,
        stem: &str,
        template: &Arc<Template>,
        combination: usize,
        scope: &mut Scope,
        cases: &mut Vec<Case>,
    ) -> Result<(), Problem> {
        let file = self.file.clone();
        let located = |fault: Fault| fault.in_file(&file);
        let (inputs, companions) = inputs(template, scope).map_err(located)?;
        // The combination itself is counted already.
        self.considered -= 1;
        let verbatim = template.get("verbatim").map(|node| kind(node, &scope.text(node)?));
        let verbatim = verbatim.transpose().map_err(located)?;
        let missing = if verbatim.is_some() { Missing::Leave } else { Missing::Refuse };
        for input in &inputs {
            let extension = verbatim.unwrap_or(input.kind).extension;
            let (archs, levels) = variants(template, scope, extension).map_err(located)?;
            self.consider(template, archs.len().saturating_mul(levels.len())).map_err(located)?;
            for (arch, opt) in archs.iter().flat_map(|arch| levels.iter().map(move |opt| (arch.clone(), *opt))) {
                let variant = Variant { extension, arch, opt };
                variant.enter(scope);
                if template.flag("when", scope).map_err(located)? == Some(false) {
                    continue;
                }
                let mut all: Vec<_> = companions.iter().chain([input]).cloned().collect();
                let programs = step_inputs(template, input.kind, &mut all, scope).map_err(located)?;
                let sources = all.iter().map(|input| Ok((self.source(input, missing)?, input.kind)));
                let sources = sources.collect::<Result<_, Problem>>()?;
                let (file, template, data) = (file.clone(), template.clone(), self.data_files(template, scope)?);
                let recipe = Recipe { file, template, combination, variant, sources, programs, data };
                cases.push(case(stem, input.kind, recipe, scope).map_err(located)?);
            }
        }
        Ok(())
    }

    /// The path of a file that the scenario names.
    fn beside(&self, node: &Node, name: &str) -> Result<PathBuf, Problem> {
        if Path::new(name).is_absolute() {
            return Err(node.fault(format!("`{name}` must be relative to the scenario's folder")).in_file(&self.file));
        }
        Ok(self.file.with_file_name(name))
    }

    /// A problem with a file as a whole is shown where the scenario names it.
    fn blame(&self, node: &Node, problem: Problem) -> Problem {
        if problem.line.is_some() || problem.is_shortage { problem } else { node.fault(problem).in_file(&self.file) }
    }

    fn source(&mut self, input: &Input, missing: Missing) -> Result<Arc<Source>, Problem> {
        if let Some(source) = self.sources.get(&input.path) {
            return Ok(source.clone());
        }
        let path = self.beside(&input.node, &input.path)?;
        let source =
            Arc::new(Source::read(self.files, &path, missing).map_err(|problem| self.blame(&input.node, problem))?);
        self.sources.insert(input.path.clone(), source.clone());
        Ok(source)
    }

    fn data_files(&mut self, template: &Template, scope: &mut Scope) -> Result<DataFiles, Problem> {
        let mut nodes = Vec::new();
        let keys = template.keys().iter().filter(|key| !matches!(&*key.key, "matrix" | "define" | "let"));
        keys.for_each(|key| named_files(key, &mut nodes));
        let mut found = DataFiles::new();
        for node in nodes {
            let name = scope.text(node).map_err(|fault| fault.in_file(&self.file))?;
            if !self.data.contains_key(&name) {
                let bytes =
                    self.files.bytes(&self.beside(node, &name)?).map_err(|problem| self.blame(node, problem))?;
                self.data.insert(name.clone(), bytes.into());
            }
            found.insert(name.clone(), self.data[&name].clone());
        }
        Ok(found)
    }
}

/// Finds each `file` key at or below `node`.
fn named_files<'a>(node: &'a Node, found: &mut Vec<&'a Node>) {
    match &node.data {
        Data::List(nodes) | Data::Table(nodes) => nodes.iter().for_each(|node| named_files(node, found)),
        _ => found.extend((*node.key == *"file").then_some(node)),
    }
}

fn kind(node: &Node, extension: &str) -> Result<Kind, Fault> {
    let known = EXTENSIONS.iter().map(|(extension, ..)| *extension);
    Kind::named(extension).ok_or_else(|| node.fault(unknown("extension", extension, known)))
}

/// The sources that each make a test, and the earlier stages that join every one of them in a draw.
fn inputs(template: &Template, scope: &mut Scope) -> Result<(Vec<Input>, Vec<Input>), Fault> {
    let languages = template.list("as", scope, |scope, node| kind(node, scope.text(node)?.trim_start_matches('.')))?;
    let (mut inputs, mut companions) = (Vec::new(), Vec::new());
    let is_pipeline = template.get("draw").is_some() || template.flag("link", scope)? == Some(true);
    for node in template.get("source").into_iter().flat_map(Node::items) {
        let path = scope.text(node)?;
        let last = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let own = Kind::of_name(Path::new(&path)).map_or_else(|| kind(node, last), Ok);
        let input = |kind| Input { node: node.clone(), path: path.clone(), kind };
        match own {
            Ok(kind) if is_pipeline && EARLIER_STAGES.contains(&kind.extension) => companions.push(input(kind)),
            _ if !languages.is_empty() => inputs.extend(languages.iter().copied().map(input)),
            own => inputs.push(input(own?)),
        }
    }
    if inputs.is_empty() {
        return Err(template.fault(if companions.is_empty() {
            "`source` is missing"
        } else {
            "a draw needs a fragment shader in `source`"
        }));
    }
    Ok((inputs, companions))
}

/// Adds the sources that only steps name to `inputs`, which are those of a test of the kind `own`.
fn step_inputs(template: &Template, own: Kind, inputs: &mut Vec<Input>, scope: &mut Scope) -> Result<Programs, Fault> {
    let mut programs = Programs { own: inputs.len(), of_steps: Vec::new() };
    for step in template.get("step").into_iter().flat_map(Node::items) {
        if programs.of_steps.len() == MAX_STEPS {
            return Err(step.fault(format!("a case has more than the limit of {MAX_STEPS} steps")));
        }
        let mut named = Vec::new();
        for node in
            step.get("source").and_then(|node| node.for_extension(scope.extension())).iter().flat_map(Node::items)
        {
            let path = scope.text(node)?;
            let kind = match kind(node, path.rsplit_once('.').map_or("", |(_, extension)| extension)) {
                Ok(kind) if kind.language == own.language => kind,
                _ if template.get("as").is_some() => own,
                kind => {
                    let (given, own) = (kind?.extension, own.extension);
                    let advice = format!("give it by extension, as in `source = {{ {own} = ... }}`");
                    return Err(
                        node.fault(format!("a .{given} file is not in the language of a .{own} test; {advice}"))
                    );
                }
            };
            let found = inputs.iter().position(|input| input.path == path);
            inputs.extend(found.is_none().then(|| Input { node: node.clone(), path, kind }));
            named.push(found.unwrap_or(inputs.len() - 1));
        }
        programs.of_steps.push(named);
    }
    Ok(programs)
}

type Choices<T> = Vec<Option<T>>;

/// The processors and the optimisation levels for one language.
fn variants(
    template: &Template,
    scope: &mut Scope,
    extension: &'static str,
) -> Result<(Choices<Arc<str>>, Choices<u8>), Fault> {
    fn or_none<T>(list: Vec<T>) -> Choices<T> {
        if list.is_empty() { vec![None] } else { list.into_iter().map(Some).collect() }
    }
    Variant { extension, ..Variant::default() }.enter(scope);
    let archs = template.list("arch", scope, |scope, node| {
        processor(&scope.text(node)?).map(Arc::from).map_err(|message| node.fault(message))
    })?;
    Ok((or_none(archs), or_none(template.list("opt", scope, |scope, node| scope.whole(node, 0..=3))?)))
}

fn case(stem: &str, kind: Kind, recipe: Recipe, scope: &mut Scope) -> Result<Case, Fault> {
    let Recipe { template, variant, .. } = &recipe;
    let listed = template.pick("opt", scope).is_some_and(|node| matches!(node.data, Data::List(_)));
    let level = variant.opt.filter(|_| listed).map(|level| format!("-O{level}")).unwrap_or_default();
    let arch = variant.arch.as_ref().map(|arch| format!(".{arch}")).unwrap_or_default();
    let name = format!("{stem}{level}.{}{arch}", kind.extension);
    if name.len() > MAX_NAME_BYTES {
        return Err(template.fault(format!("the case's name is longer than the limit of {MAX_NAME_BYTES} characters")));
    }
    let needs = Needs {
        language: Some(kind.language),
        arch: variant.arch.as_deref().map(str::to_owned),
        driver: template.flag("driver", scope)?.unwrap_or(false),
        launches: ["arg", "threads", "groups"].iter().any(|key| template.get(key).is_some()),
        min_llvm: template.pick("min-llvm", scope).map(|node| scope.whole(&node, 0..=MAX_LLVM)).transpose()?,
        ..Needs::default()
    };
    let timeout = template.get("timeout").map(|node| match scope.float(node)? {
        seconds if seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(node.fault(format!("must be above 0, and at most the limit of {MAX_TIMEOUT_SECONDS} seconds"))),
    });
    let (timeout, throughput) = (timeout.transpose()?, template.get("measure").is_some());
    let recipe = Arc::new(recipe);
    Ok(Case { timeout, throughput, record: Some(recipe.clone()), ..Case::new(name, needs, move || recipe.lower()) })
}
