//! Writes a job back as a scenario with one case, with no formula and no matrix.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use super::node::MAX_BYTES;
use super::rules::CODE_KINDS;
use crate::job::{
    Arg, Buffer, Check, Command, Comparison, EXTENSIONS, ElementSet, IsaCheck, Job, Launch, Number, Program, Scalar,
    ValueCheck,
};
use crate::scenario::name_from;
use crate::scenario::number::Type;
use crate::scenario::source::included;

/// More elements than this go into a file of their own, where that can hold them.
const MAX_LISTED: usize = 256;

/// Each file's name and contents. The first is `scenario.toml`.
pub type Written = Vec<(String, Vec<u8>)>;

/// Fails, with the reason, for a job that does more than compile one program and launch it once.
/// A snapshot check is left out, since the new scenario has none stored.
pub fn write(job: &Job, name: &str, title: &str, bugs: &[String]) -> Result<Written, String> {
    let [program] = &job.work.programs[..] else { return Err("it has several programs".into()) };
    let mut writer = Writer { case: Table::new(), lets: Table::new(), files: Vec::new() };
    writer.case["name"] = name_from(name).into();
    writer.program(program)?;
    writer.text("arch", job.work.arch.as_deref());
    writer.list("requires", job.work.requires.iter().map(|feature| escaped(feature)));
    let mut rules = Array::new();
    for check in &job.checks {
        match check {
            Check::Rejected { diagnostic } => {
                writer.text("expect", Some("rejected"));
                writer.text("diagnostic", diagnostic.as_deref());
            }
            Check::Isa(check) => rules.push(rule(check)),
            Check::Pixels(_) => return Err("it checks pixels".into()),
            Check::Values(_) | Check::Deterministic | Check::Snapshot => {}
        }
    }
    writer.list("isa", rules);
    match &job.work.commands[..] {
        [] => {}
        [Command::Launch(launch), reads @ ..] => writer.launch(job, launch, reads)?,
        _ => return Err("it is not one launch of a kernel".into()),
    }

    let Writer { mut case, lets, mut files } = writer;
    if !lets.is_empty() {
        case["let"] = Item::Table(lets);
    }
    let mut document = DocumentMut::new();
    document["title"] = title.into();
    if !bugs.is_empty() {
        document["bugs"] = Array::from_iter(bugs).into();
    }
    document["case"] = ArrayOfTables::from_iter([case]).into();
    let text = document.to_string();
    if text.len() > MAX_BYTES {
        return Err("its values are too many to list".into());
    }
    files.insert(0, ("scenario.toml".into(), text.into()));
    Ok(files)
}

pub(super) fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

fn rule(check: &IsaCheck) -> InlineTable {
    let IsaCheck::Pattern { pattern, code, min, max } = check else {
        return InlineTable::from_iter([("rule", "final-export")]);
    };
    let mut rule = InlineTable::from_iter([(if *max == Some(0) { "lacks" } else { "has" }, escaped(pattern))]);
    if *max != Some(0) {
        let counts = [("min", Some(*min).filter(|min| *min != 1)), ("max", *max)];
        rule.extend(counts.into_iter().filter_map(|(key, count)| Some((key, i64::try_from(count?).ok()?))));
    }
    rule.extend(CODE_KINDS.iter().filter(|(_, kind)| Some(*kind) == *code).map(|(name, _)| ("code", *name)));
    rule
}

/// A number that reads back as exactly these bits.
fn element(scalar: Scalar, bits: u64) -> Value {
    let hexadecimal =
        || format!("{bits:#x}").parse().unwrap_or_else(|_| format!("from_bits({}, {bits:#x})", scalar.name()).into());
    match scalar.number(bits) {
        Number::Int(value) => i64::try_from(value).map_or_else(|_| hexadecimal(), Value::from),
        Number::Float(value) if value.is_nan() => hexadecimal(),
        Number::Float(value) => {
            let short = format!("{:?}", value as f32)
                .parse()
                .ok()
                .filter(|short| Type::from(scalar).encode(Number::Float(*short)) == Ok(bits.into()));
            format!("{:?}", short.unwrap_or(value)).parse().unwrap_or_else(|_| hexadecimal())
        }
    }
}

struct Writer {
    case: Table,
    lets: Table,
    files: Written,
}

impl Writer {
    fn text(&mut self, key: &str, text: Option<&str>) {
        self.case.extend(text.map(|text| (key, escaped(text))));
    }

    fn list(&mut self, key: &str, items: impl IntoIterator<Item = impl Into<Value>>) {
        self.case.extend(Some(Array::from_iter(items)).filter(|items| !items.is_empty()).map(|items| (key, items)));
    }

    fn program(&mut self, program: &Program) -> Result<(), String> {
        let kind =
            EXTENSIONS.iter().find(|(_, language, stage)| (*language, *stage) == (program.language, program.stage));
        let (extension, ..) = kind.ok_or("no extension stands for its shader stage")?;
        let name =
            format!("{}.{extension}", name_from(program.name.rsplit_once('.').map_or(&program.name, |(stem, _)| stem)));
        // What is still included at this point is the compiler's to find.
        let lines = program.text.split_inclusive('\n');
        let text: String = lines
            .map(|line| included(line).map_or_else(|| escaped(line), |header| format!("#include <{header}>\n")))
            .collect();
        self.text("source", Some(&name));
        self.files.push((name, text.into()));
        self.text("entry", program.entry.as_deref());
        self.text("standard", program.standard.as_deref());
        self.list("flags", program.flags.iter().map(|flag| escaped(flag)));
        self.case.extend(program.opt.map(|level| ("opt", i64::from(level))));
        self.case.extend((program.compiles > 1).then(|| ("repeat", i64::from(program.compiles))));
        Ok(())
    }

    fn launch(&mut self, job: &Job, launch: &Launch, reads: &[Command]) -> Result<(), String> {
        let mut checks = vec![None; job.work.buffers.len()];
        for check in &job.checks {
            let Check::Values(check) = check else { continue };
            match reads.get(check.readback) {
                Some(&(Command::Read { buffer } | Command::Map { buffer }))
                    if check.expected.len() == job.work.buffers[buffer].bytes.len()
                        && checks[buffer].is_none()
                        && !check.must_differ =>
                {
                    checks[buffer] = Some(check);
                }
                _ => return Err("it does not check each buffer once and as a whole".into()),
            }
        }
        if checks.iter().all(Option::is_none)
            || !reads.iter().all(|read| matches!(read, Command::Read { .. } | Command::Map { .. }))
        {
            return Err("it is not one launch whose result is checked".into());
        }
        self.text("entry", launch.entry.as_deref());
        for (key, sizes) in [("groups", &launch.groups), ("threads", &launch.threads), ("offset", &launch.offset)] {
            self.list(key, sizes.iter().map(|size| i64::from(*size)));
        }
        let mut tables = ArrayOfTables::new();
        for (position, arg) in launch.args.iter().enumerate() {
            tables.push(match arg {
                Arg::Buffer(buffer) => self.buffer(position, &job.work.buffers[*buffer], checks[*buffer])?,
                Arg::Value(bytes) => self.memory(position, "value", word_for(bytes), bytes, true),
                Arg::Local(size) => Table::from_iter([("type", Value::from("u8")), ("local", (*size as i64).into())]),
                Arg::Null => Table::from_iter([("null", true)]),
                Arg::Image(_) | Arg::Sampler(_) => return Err("it uses images".into()),
            });
        }
        self.case["arg"] = tables.into();
        Ok(())
    }

    /// An argument's type and count, and its first contents if they are `given`.
    fn memory(&mut self, position: usize, key: &str, scalar: Scalar, bytes: &[u8], given: bool) -> Table {
        let mut table = Table::from_iter([
            ("type", Value::from(scalar.name())),
            ("count", ((bytes.len() / scalar.size()) as i64).into()),
        ]);
        if given {
            table[key] = self.elements(&format!("{key}-{position}"), scalar, bytes, &ElementSet::default()).into();
        }
        table
    }

    fn buffer(&mut self, position: usize, buffer: &Buffer, check: Option<&ValueCheck>) -> Result<Table, String> {
        let bytes = &buffer.bytes;
        let Some(check) = check else {
            let mut table = self.memory(position, "input", word_for(bytes), bytes, true);
            table.extend((!buffer.read_only).then_some(("expect", "any")));
            return Ok(table);
        };
        let mut table = self.memory(position, "input", check.scalar, bytes, !check.poisoned);
        table["expect"] =
            self.elements(&format!("expect-{position}"), check.scalar, &check.expected, &check.unchecked).into();
        let others = check.also.iter().zip(1..).map(|(bytes, n)| {
            self.elements(&format!("also-{position}-{n}"), check.scalar, bytes, &ElementSet::default())
        });
        table.extend(Some(Array::from_iter(others)).filter(|others| !others.is_empty()).map(|others| ("also", others)));
        table.extend(check.unordered.then_some(("unordered", true)));
        for list in check.tolerances.iter().map(Vec::as_slice).chain([&[check.comparison][..]]) {
            let parts = list.iter().map(|comparison| tolerance(*comparison)).collect::<Result<Vec<_>, _>>()?;
            let Some(&(key, most)) = parts.iter().flatten().next() else { continue };
            if list == [Comparison::Absolute(0.0)] {
                table["any-zero"] = true.into();
            } else if list.len() == 1 {
                table[key] = most.into();
            } else {
                self.lets[&format!("{key}_{position}")] =
                    Array::from_iter(parts.iter().map(|part| part.map_or(f64::NAN, |(_, most)| most))).into();
                table[key] = format!("{key}_{position}[i]").into();
            }
        }
        Ok(table)
    }

    fn elements(&mut self, stem: &str, scalar: Scalar, bytes: &[u8], unchecked: &ElementSet) -> Value {
        let count = bytes.len() / scalar.size();
        if unchecked.is_empty() && count > 0 && bytes[scalar.size()..] == bytes[..bytes.len() - scalar.size()] {
            return element(scalar, scalar.element(bytes, 0));
        }
        if unchecked.is_empty() && count > MAX_LISTED {
            self.files.push((format!("{stem}.bin"), bytes.to_vec()));
            return InlineTable::from_iter([("file", format!("{stem}.bin"))]).into();
        }
        let mut list = Array::new();
        for index in 0..count {
            let value =
                if unchecked.contains(index) { "any".into() } else { element(scalar, scalar.element(bytes, index)) };
            let space = if count > 8 && index % 8 == 0 {
                "\n  "
            } else if index > 0 {
                " "
            } else {
                ""
            };
            list.push_formatted(value.decorated(space, ""));
        }
        list.into()
    }
}

/// A type for bytes whose own type the job does not keep.
fn word_for(bytes: &[u8]) -> Scalar {
    if bytes.len().is_multiple_of(4) { Scalar::U32 } else { Scalar::U8 }
}

/// The key and the value that stand for a comparison. An exact one needs none.
fn tolerance(comparison: Comparison) -> Result<Option<(&'static str, f64)>, String> {
    match comparison {
        Comparison::Exact => Ok(None),
        Comparison::Ulp(most) => Ok(Some(("ulp", most))),
        Comparison::Absolute(most) => Ok(Some(("absolute", most))),
        Comparison::Relative(most) => Ok(Some(("relative", most))),
        _ => Err("it checks an inequality".into()),
    }
}
