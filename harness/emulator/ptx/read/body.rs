//! Reads the blocks, labels and statements of a function.

use super::tokens::{is_name, malformed};
use super::{Reader, distance};
use crate::emulator::Error;
use crate::emulator::ptx::program::{Control, Effect, Step};
use crate::emulator::ptx::{Result, decode};
use std::collections::HashMap;

const DEEPEST_BLOCK: usize = 256;
const MOST_TARGETS: usize = 1 << 22;

#[derive(Default)]
struct Block<'a> {
    labels: HashMap<&'a str, usize>,
    /// The labels that are still to be found, each with its branch and its place among that branch's targets.
    wanted: Vec<(&'a str, usize, usize)>,
}

impl<'a> Reader<'a> {
    pub(super) fn body(&mut self) -> Result<()> {
        let entry = self.program.steps.len();
        self.tokens.expect("{")?;
        self.symbols.open();
        let (mut block, mut outer) = (Block::default(), Vec::new());
        let end = loop {
            match self.tokens.peek() {
                "{" if outer.len() == DEEPEST_BLOCK => return Err(self.tokens.error("blocks are nested too deeply")),
                "{" => {
                    self.tokens.take();
                    self.symbols.open();
                    outer.push(std::mem::take(&mut block));
                }
                "}" => {
                    let end = self.tokens.rest[0];
                    self.tokens.take();
                    self.symbols.close();
                    let wanted = self.resolve(block);
                    if let Some(parent) = outer.pop() {
                        block = parent;
                        block.wanted.extend(wanted);
                    } else if let Some(&(label, step, _)) = wanted.first() {
                        return Err(malformed(self.program.steps[step].line, format!("there is no label `{label}`")));
                    } else {
                        break end;
                    }
                }
                ".reg" | ".local" | ".param" | ".shared" | ".global" | ".const" => self.variables(false)?,
                name if is_name(name) && self.tokens.peek_second() == ":" => self.label(&mut block)?,
                name if is_name(name) || name == "@" => self.instruction(&mut block)?,
                _ if self.annotation()? => {}
                _ => return Err(self.tokens.expected("an instruction, a declaration or `}`")),
            }
        };
        self.program.steps.push(Step::new(Effect::Control(Control::Return), end.line, end.offset..end.offset + 1));
        distance::measure(&mut self.program.steps[entry..], entry);
        Ok(())
    }

    /// Points branches at a block's labels, and returns those that need an outer block's.
    fn resolve(&mut self, Block { labels, mut wanted }: Block<'a>) -> Vec<(&'a str, usize, usize)> {
        wanted.retain(|&(label, step, index)| match (labels.get(label), &mut self.program.steps[step].effect) {
            (Some(&target), Effect::Control(Control::Branch { targets, .. })) => {
                targets[index] = target;
                false
            }
            _ => true,
        });
        wanted
    }

    fn label(&mut self, block: &mut Block<'a>) -> Result<()> {
        let name = self.tokens.take();
        self.tokens.take();
        if self.tokens.eat(".callprototype") || self.tokens.eat(".calltargets") {
            // A call is checked against the function that it reaches.
            self.tokens.until(";")?;
        } else if self.tokens.eat(".branchtargets") {
            let mut labels = vec![self.tokens.name()?];
            while self.tokens.eat(",") {
                labels.push(self.tokens.name()?);
            }
            self.tokens.expect(";")?;
            self.frame.tables.insert(name, labels);
        } else if block.labels.insert(name, self.program.steps.len()).is_some() {
            return Err(self.tokens.error(format!("the label `{name}` is defined twice")));
        }
        Ok(())
    }

    fn instruction(&mut self, block: &mut Block<'a>) -> Result<()> {
        let first = self.tokens.rest[0];
        self.tokens.line = first.line;
        let statement = self.tokens.until(";")?;
        let last = statement.rest.last().unwrap_or(&first);
        let mut step = Step::new(Effect::None, first.line, first.offset..last.offset + last.text.len());
        let after = std::mem::replace(&mut self.tokens, statement);
        match decode::instruction(self, &mut step) {
            Ok(labels) => {
                // Each use of a `.branchtargets` makes a copy of it.
                self.targets += labels.len();
                if self.targets > MOST_TARGETS {
                    return Err(self.tokens.error("the module has too many branch targets"));
                }
                let at = self.program.steps.len();
                block.wanted.extend(labels.into_iter().enumerate().map(|(index, label)| (label, at, index)));
            }
            Err(Error::Unimplemented(_)) => {
                step.effect = Effect::Refuse(Error::Unimplemented(self.program.describe(&step)))
            }
            Err(error @ Error::Unsupported(_)) => step.effect = Effect::Refuse(error),
            Err(error) => return Err(error),
        }
        self.tokens = after;
        self.program.steps.push(step);
        Ok(())
    }
}
