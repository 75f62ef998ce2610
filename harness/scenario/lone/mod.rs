//! A source that comes without a scenario, as it was attached to a bug report.

mod command;
mod crash;
mod lit;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use self::command::Compile;
use super::kind::Kind;
use super::source::{Missing, Source};
use super::{Case, Fingerprint, Needs, native, processor, unknown};
use crate::input::{Files, Problem, include_folders};
use crate::job::{self, Check, EXTENSIONS, Job, Language, Program};

/// How to compile a source file that is given without a scenario.
#[derive(Clone, Debug, Default)]
pub struct LoneSource {
    pub arch: Vec<String>,
    pub flags: Vec<String>,
    /// The extension that it is taken to have.
    pub extension: Option<String>,
}

/// A source, and the compiles that it or its script asks for.
struct Attached {
    source: Source,
    kind: Kind,
    compiles: lit::Compiles,
    notes: Vec<String>,
}

impl LoneSource {
    /// The tests that compile `file`.
    pub(super) fn cases(&self, files: Files, file: &Path, fingerprint: &mut Fingerprint) -> Result<Vec<Case>, Problem> {
        let attached = self.read(files, file)?;
        fingerprint.add(attached.source.bytes());
        self.flags.iter().chain(&self.arch).chain(&self.extension).for_each(|text| fingerprint.add(text));
        attached.compiles.iter().flat_map(|(_, compile)| &compile.flags).for_each(|flag| fingerprint.add(flag));

        let archs = self.arch.iter().map(|arch| processor(arch).map_err(|message| Problem::in_file(file, message)));
        let archs = archs.collect::<Result<BTreeSet<_>, _>>()?;
        let mut chosen = if archs.is_empty() { attached.compiles.clone() } else { Vec::new() };
        for arch in archs.into_iter().map(Some) {
            // A processor selects the lines that name it. If there are none, it replaces that of the first line.
            let mut own: Vec<_> = attached.compiles.iter().filter(|(_, it)| it.arch == arch).cloned().collect();
            if own.is_empty() {
                let (line, mut first) = attached.compiles[0].clone();
                first.flags.retain(|flag| !flag.starts_with("-mcpu="));
                own.push((line, Compile { arch, ..first }));
            }
            chosen.extend(own);
        }
        let program = Arc::new(attached.source.program(attached.kind, attached.source.text.clone()));
        Ok(chosen.into_iter().map(|(line, compile)| self.case(&attached, program.clone(), line, compile)).collect())
    }

    fn read(&self, files: Files, file: &Path) -> Result<Attached, Problem> {
        let contents = Source::contents(files, file)?;
        let script = match &contents {
            job::Source::Text(text) if crash::is_script(file, text) => Some((file.to_owned(), text.clone())),
            _ => crash::script_beside(files, file),
        };
        if let Some((script, text)) = script.filter(|_| self.extension.is_none()) {
            let (line, source, compile) = crash::read(files, &script, &text)?;
            let (source, kind) = (Source::as_it_is(&source, Source::contents(files, &source)?), Kind::C);
            return Ok(Attached { source, kind, compiles: vec![(line, compile)], notes: Vec::new() });
        }
        let kind = self.kind(file, &contents)?;
        let text = if let job::Source::Text(text) = &contents { text.as_str() } else { "" };
        let (compiles, notes) = lit::read(file, text, kind.language)?;
        let source = Source::of(files, file, contents, Missing::Leave, &include_folders(&self.flags).0)?;
        source.check_form(kind)?;
        Ok(Attached { source, kind, compiles, notes })
    }

    fn kind(&self, file: &Path, contents: &job::Source) -> Result<Kind, Problem> {
        let known = EXTENSIONS.iter().map(|(extension, ..)| *extension);
        let kind = match &self.extension {
            Some(given) => {
                Kind::named(given.trim_start_matches('.')).ok_or_else(|| unknown("extension after --as", given, known))
            }
            None => Kind::of_file(file, contents).ok_or_else(|| {
                let known = known.collect::<Vec<_>>().join(", ");
                format!("neither its extension nor its text tells its language; give --as with one of {known}")
            }),
        };
        kind.map_err(|message| Problem::in_file(file, message))
    }

    fn case(&self, attached: &Attached, program: Arc<Program>, line: usize, mut compile: Compile) -> Case {
        let Kind { extension, mut language, .. } = attached.kind;
        if compile.is_cc1() {
            // The command is the whole of how the source is compiled, and standard input has no extension.
            let own = [("cl", "cl"), ("hip", "hip"), ("cu", "cuda"), ("ll", "ir")];
            let own = own.iter().find(|(known, _)| *known == extension).map_or("c", |(_, name)| name);
            if !compile.flags.iter().any(|flag| flag == "-x") {
                compile.flags.splice(1..1, ["-x", own].map(String::from));
            }
            language = Language::C;
        }
        compile.flags.extend(self.flags.iter().cloned());
        let mut notes = attached.notes.clone();
        if !compile.left_out.is_empty() {
            notes.push(format!("These flags name files, and were left out: {}", compile.left_out.join(", ")));
        }
        let stem = if attached.compiles.len() > 1 { format!("line-{line}") } else { "compile".into() };
        let arch = compile.arch.as_ref().map(|arch| format!(".{arch}")).unwrap_or_default();
        let needs = Needs { language: Some(language), arch: compile.arch.clone(), ..Needs::default() };
        let case = Case::new(format!("{stem}.{extension}{arch}"), needs, move || {
            let mut job = Job { notes: notes.clone(), ..Job::default() };
            job.work.arch.clone_from(&compile.arch);
            job.work.programs.push(Program { language, flags: compile.flags.clone(), ..(*program).clone() });
            job.checks.extend(compile.is_rejected.then_some(Check::Rejected { diagnostic: None }));
            Ok(job)
        });
        Case { record: Some(Arc::new(native::CompileOnly)), is_lone: true, ..case }
    }
}
