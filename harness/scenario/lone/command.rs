//! Takes the processor and the flags from a command line that came with a source. No shell ever sees it.

use std::path::Path;

use crate::input::target_triple;
use crate::job::Language;
use crate::scenario::processor;

const MAX_WORDS: usize = 10_000;
/// The flags whose value is the next word even if that starts with a dash.
const BEFORE_DASHES: &[&str] = &["-mllvm", "-target-feature", "-aux-target-feature", "-Xclang", "-o"];
/// How the names end of flags that read, write or load a file.
const FILE_FLAGS: &[&str] = &["file", "filename", "output", "dir", "path", "plugin", "load", "bitcode", "include"];
/// The flags that choose the output, which the harness does, or that only a build with assertions has.
const OUTPUT_FLAGS: &[&str] = &["-o", "-c", "-filetype", "-debug", "-debug-only", "-stats", "-main-file-name"];
/// The flags of llc and opt that choose the triple and the processor.
const TARGET_FLAGS: &[&str] = &["-march", "-mtriple", "-mcpu"];
/// The flags with which clang makes no code.
const NO_CODE: &[&str] = &["-E", "-###", "-verify", "-ast-dump", "-ast-print", "-emit-pch"];

/// One way to compile a source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compile {
    pub arch: Option<String>,
    pub flags: Vec<String>,
    /// Whether the command says that the input is invalid.
    pub is_rejected: bool,
    /// The flags that were left out because they name files.
    pub left_out: Vec<String>,
}

/// A flag, and the words after it that are its values.
struct Flag<'a> {
    word: &'a str,
    values: Vec<&'a str>,
}

impl Flag<'_> {
    /// With one dash.
    fn name(&self) -> &str {
        let name = self.word.split('=').next().unwrap_or_default();
        if name.starts_with("--") { &name[1..] } else { name }
    }

    fn value(&self) -> &str {
        self.word.split_once('=').map(|(_, value)| value).or(self.values.first().copied()).unwrap_or_default()
    }

    /// Its name, and that of the flag which it hands on.
    fn title(&self) -> String {
        match self.values.first().filter(|_| BEFORE_DASHES.contains(&self.word)) {
            Some(inner) => format!("{} {}", self.word, inner.split('=').next().unwrap_or_default()),
            None => self.name().to_owned(),
        }
    }

    fn words(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.word).chain(self.values.iter().copied()).map(str::to_owned)
    }

    fn names_file(&self) -> bool {
        let is_file_flag = |word: &str| {
            let name = word.split('=').next().unwrap_or_default();
            word.starts_with('@') || word.starts_with('-') && FILE_FLAGS.iter().any(|ending| name.ends_with(ending))
        };
        let is_macro = self.word.starts_with("-D");
        self.words()
            .any(|word| word.starts_with('@') || !is_macro && (word.contains(['/', '%']) || is_file_flag(&word)))
    }
}

/// The words of a command, as a shell would split it.
pub fn words(command: &str) -> Result<Vec<String>, String> {
    let mut lexer = shlex::Shlex::new(command);
    let words: Vec<_> = lexer.by_ref().take(MAX_WORDS + 1).collect();
    match words.len() {
        _ if lexer.had_error => Err("the command has a quotation mark that is not closed".into()),
        ..=MAX_WORDS => Ok(words),
        _ => Err(format!("the command has more than the limit of {MAX_WORDS} words")),
    }
}

/// The flags among `words`, which hold neither the program nor its input.
fn flags(words: &[String]) -> Vec<Flag<'_>> {
    let mut flags = Vec::<Flag>::new();
    for word in words {
        match flags.last_mut() {
            Some(last) if !word.starts_with('-') || last.values.is_empty() && BEFORE_DASHES.contains(&last.word) => {
                last.values.push(word);
            }
            _ if word == "-" => {}
            _ => flags.push(Flag { word, values: Vec::new() }),
        }
    }
    flags
}

impl Compile {
    /// The compile that `program` makes of `text` with these arguments, or why it is none that the harness can make.
    pub fn of(program: &str, arguments: &[String], language: Language, text: &str) -> Result<Self, String> {
        let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_start_matches('%');
        let (mut compile, mut flags) = (Self::default(), flags(arguments));
        if let Some(flag) = flags.iter().find(|flag| NO_CODE.contains(&flag.name())) {
            return Err(format!("`{}` makes no code", flag.name()));
        }
        let is_cc1 = name == "clang_cc1" || flags.iter().any(|flag| flag.word == "-cc1");
        flags.retain(|flag| flag.word != "-cc1" && !OUTPUT_FLAGS.contains(&flag.name()));
        let (left_out, flags): (Vec<_>, Vec<_>) = flags.into_iter().partition(Flag::names_file);
        compile.left_out = left_out.iter().map(Flag::title).collect();
        compile.left_out.dedup();
        match language {
            Language::LlvmIr | Language::Mir if name == "llc" || name.starts_with("llc-") => compile.llc(&flags, text),
            Language::Hlsl if name.ends_with("dxc") => compile.dxc(&flags),
            // A packaged clang has no hlsl.h, so it needs the prelude that a `-cc1` command does without.
            Language::Hlsl => return Err("it does not run dxc".into()),
            Language::LlvmIr | Language::Mir if !is_cc1 => return Err("it does not start with llc".into()),
            _ if is_cc1 => compile.cc1(&flags),
            Language::OpenclC | Language::Hip | Language::Cuda | Language::C if name.starts_with("clang") => {
                compile.clang(&flags);
            }
            _ => return Err(format!("the harness does not run `{name}`")),
        }
        Ok(compile)
    }

    /// A compile of IR that takes only the triple and the processor from `words`, if they name either.
    pub fn for_target_in(words: &[String], text: &str) -> Option<Self> {
        let (mut compile, mut flags) = (Self::default(), flags(words));
        flags.retain(|flag| TARGET_FLAGS.contains(&flag.name()) && !flag.value().contains('%'));
        compile.llc(&flags, text);
        compile.flags.retain(|flag| flag != "-mcpu=");
        (!flags.is_empty()).then_some(compile)
    }

    pub fn is_cc1(&self) -> bool {
        self.flags.first().is_some_and(|flag| flag == "-cc1")
    }

    /// A name such as `gfx90a:xnack+` cannot be part of a test's, so it stays a flag.
    fn set_processor(&mut self, name: &str) {
        match processor(name) {
            Ok(name) => self.arch = Some(name),
            Err(_) => self.flags.push(format!("-mcpu={name}")),
        }
    }

    fn llc(&mut self, flags: &[Flag], text: &str) {
        let given = |name: &str| flags.iter().rfind(|flag| flag.name() == name).map(Flag::value);
        let declared = || text.lines().find_map(target_triple);
        let triple = match (given("-march"), given("-mtriple")) {
            // It replaces only the first part of the triple.
            (Some(arch), triple) => {
                let rest = triple.or_else(declared).and_then(|triple| triple.split_once('-'));
                Some(format!("{}-{}", arch.replace('-', "_"), rest.map_or("-", |(_, rest)| rest)))
            }
            (None, triple) => triple.map(str::to_owned),
        };
        self.flags.extend(triple.map(|triple| format!("-mtriple={triple}")));
        // An empty name leaves the choice to llc.
        self.set_processor(given("-mcpu").unwrap_or_default());
        let others = flags.iter().filter(|flag| !TARGET_FLAGS.contains(&flag.name()) && flag.name() != "-x");
        self.flags.extend(others.map(|flag| match flag.value() {
            "" => flag.name().to_owned(),
            level if flag.name() == "-O" => format!("-O{level}"),
            value => format!("{}={value}", flag.name()),
        }));
    }

    fn cc1(&mut self, flags: &[Flag]) {
        self.flags.push("-cc1".into());
        for flag in flags {
            match flag.name() {
                "-target-cpu" => self.set_processor(flag.value()),
                "-triple" => self.flags.push(format!("-mtriple={}", flag.value())),
                _ => self.flags.extend(flag.words()),
            }
        }
    }

    fn clang(&mut self, flags: &[Flag]) {
        for flag in flags {
            match flag.name() {
                "-mcpu" | "-march" | "-offload-arch" | "-cuda-gpu-arch" => self.set_processor(flag.value()),
                "-target" if ["amdg", "r600", "nvptx", "spirv"].iter().any(|gpu| flag.value().starts_with(gpu)) => {
                    self.flags.push(format!("-mtriple={}", flag.value()));
                }
                "-target" | "-x" | "-S" | "-emit-llvm" | "-fsyntax-only" | "-cuda-host-only" => {}
                _ => self.flags.extend(flag.words()),
            }
        }
    }

    /// The others choose DXIL's output, or are the harness's to give.
    fn dxc(&mut self, flags: &[Flag]) {
        let starts = ["-T", "-E", "-D", "-O", "-HV", "-enable-16bit-types", "-fvk-"];
        let kept = flags.iter().filter(|flag| starts.iter().any(|start| flag.word.starts_with(start)));
        self.flags.extend(kept.flat_map(Flag::words));
    }
}
