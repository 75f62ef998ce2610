//! Runs a command for clang's front end as it is written, such as the one in a crash reproducer.

use super::processor::Processor;
use super::{Llvm, object, other_flags};
use crate::backend::tool::{Invocation, args};
use crate::job::{CodeKind, Program, SpirvEnv, Stop};

/// The actions that end before the back end, and those that run it.
const TO_IR: &[&str] = &["-emit-llvm", "-emit-llvm-bc", "-emit-llvm-only", "-fsyntax-only"];
const TO_CODE: &[&str] = &["-S", "-emit-obj", "-emit-codegen-only"];

/// It asks for text, as every compile does. An object is made afterwards.
pub(super) fn invocation(llvm: &Llvm, processor: &Processor, program: &Program) -> Invocation {
    let ends_early = program.flags.iter().any(|flag| TO_IR.contains(&flag.as_str()));
    let (action, makes) = match processor.kind {
        _ if ends_early => ("-emit-llvm", CodeKind::Other),
        CodeKind::Spirv => ("-emit-obj", CodeKind::Spirv),
        kind => ("-S", kind),
    };
    let mut args = args!["-cc1", "-triple", processor.triple, action];
    args.extend(processor.name.iter().flat_map(|name| args!["-target-cpu", name]));
    let is_action = |flag: &&String| TO_IR.iter().chain(TO_CODE).any(|action| action == flag);
    args.extend(other_flags(program).skip(1).filter(|flag| !is_action(flag)).cloned());
    args.push("-".into());
    Invocation {
        tool: llvm.clang.clone(),
        args,
        output_flag: "-o",
        input: program.source.bytes().into(),
        makes,
        environment: SpirvEnv::Spirv(6),
        asked: processor.name.iter().cloned().collect(),
        assembler: if makes == CodeKind::Amdgcn { object::assembler(llvm, processor) } else { Vec::new() },
    }
}

/// The flags of `program` that this clang does not know. It is asked with an empty source until it knows the rest.
pub(super) fn unknown_flags(llvm: &Llvm, processor: &Processor, program: &Program) -> Result<Vec<String>, Stop> {
    let (mut empty, mut unknown) = (Program { source: "".into(), ..program.clone() }, Vec::new());
    loop {
        let messages = invocation(llvm, processor, &empty).messages()?;
        let refusals =
            messages.lines().filter(|line| line.contains("nknown argument") || line.contains("line argument"));
        let named = refusals.filter_map(|line| line.split('\'').nth(1));
        let new: Vec<_> = named.filter(|name| empty.flags.iter().any(|flag| flag == name)).map(String::from).collect();
        if new.is_empty() {
            return Ok(unknown);
        }
        empty.remove_flags(&new);
        unknown.extend(new);
    }
}
