//! The commands that run: `RUN`, `CLEAR`, `COPY`, `EXPECT` and `REPEAT`.

use ash::vk::PrimitiveTopology;

use super::Parser;
use super::pipeline::Draft;
use crate::job::Comparison;
use crate::job::pipeline::{Draw, Graphics, Pipeline, PixelRule, Rect, Tolerance};
use crate::scenario::amber::check::{Expectation, tolerances};
use crate::scenario::amber::draw::{Area, Drawing, vertices_held};
use crate::scenario::amber::fault::{Parsed, refuse};
use crate::scenario::amber::number::Dialect;
use crate::scenario::amber::resource::Contents;
use crate::scenario::amber::script::Step;
use crate::scenario::amber::words::{Words, unknown};

pub const COMMANDS: &[&str] = &["CLEAR", "CLEAR_COLOR", "CLEAR_DEPTH", "CLEAR_STENCIL", "COPY", "EXPECT", "RUN"];
/// The most bytes of text that all `REPEAT` blocks stand for.
const MAX_REPEATED: usize = 16 << 20;
const MAX_CELLS: u64 = 1 << 20;

const RELATIONS: &[(&str, Option<Comparison>)] = &[
    ("EQ", None),
    ("NE", Some(Comparison::NotEqual)),
    ("LT", Some(Comparison::Less)),
    ("LE", Some(Comparison::LessOrEqual)),
    ("GT", Some(Comparison::Greater)),
    ("GE", Some(Comparison::GreaterOrEqual)),
];

fn channel(words: &mut Words) -> Parsed<f64> {
    Ok(f64::from(words.whole::<u8>("a colour channel, from 0 to 255,")?) / 255.0)
}

impl Parser<'_, '_, '_> {
    pub(super) fn repeat(&mut self) -> Parsed {
        let count = self.words.positive("the count")?;
        self.words.finish()?;
        let body = self.words;
        for pass in 0..count {
            self.words = body;
            while let Some(word) = self.words.in_block("REPEAT")? {
                if !COMMANDS.contains(&word) {
                    return Err(unknown("command to repeat", word, COMMANDS.iter().copied()));
                }
                self.command(word)?;
                self.words.finish()?;
            }
            if pass == 0 {
                self.repeated = self.repeated.saturating_add((body.left() - self.words.left()) * count as usize);
                if self.repeated > MAX_REPEATED {
                    refuse!("the script repeats more than the limit of {} MiB of commands", MAX_REPEATED >> 20);
                }
            }
        }
        Ok(())
    }

    pub(super) fn command(&mut self, word: &str) -> Parsed {
        let line = self.words.line;
        match word {
            "RUN" => return self.run(line),
            "COPY" => return self.copy(line),
            "EXPECT" => return self.expect(line),
            _ => {}
        }
        let (index, graphics) = self.graphics_pipeline()?;
        let (words, clear) = (&mut self.words, &mut self.drafts[index].clear);
        match word {
            "CLEAR_COLOR" => clear.colour = words.several(channel)?,
            "CLEAR_DEPTH" => clear.depth = words.real("the depth")?,
            "CLEAR_STENCIL" => clear.stencil = words.whole::<u8>("the stencil value")?.into(),
            _ => self.script.clear(line, &graphics.framebuffer, *clear)?,
        }
        Ok(())
    }

    /// Reads the name of a graphics pipeline, and gives its index and its state.
    fn graphics_pipeline(&mut self) -> Parsed<(usize, Graphics)> {
        let index = *self.pipelines.find(&mut self.words)?;
        let draft = &self.drafts[index];
        if draft.is_compute {
            refuse!("this command needs a graphics pipeline");
        }
        self.script.spend(draft.weight)?;
        let mut graphics = draft.graphics.clone();
        graphics.framebuffer.colours.extend(draft.default_colour.map(Some));
        Ok((index, graphics))
    }

    /// In a script with no command, the pipelines are what is tested.
    pub(super) fn compile_only(&mut self) -> Parsed {
        let pipeline = |draft: &Draft| Pipeline {
            graphics: (!draft.is_compute).then(|| draft.graphics.clone()),
            ..draft.pipeline.clone()
        };
        self.script.compile_only(self.drafts.iter().map(pipeline).collect())
    }

    fn run(&mut self, line: usize) -> Parsed {
        // Every command is timed.
        self.words.eat("TIMED_EXECUTION");
        let mut ahead = self.words;
        let draft = &self.drafts[*self.pipelines.find(&mut ahead)?];
        if draft.is_compute {
            self.words = ahead;
            self.script.spend(draft.weight)?;
            let groups = self.words.several(|words| words.whole("the number of work-groups"))?;
            return self.script.launch(line, &draft.pipeline, draft.constants.clone(), groups);
        }
        let (index, graphics) = self.graphics_pipeline()?;
        let (draft, words) = (&self.drafts[index], &mut self.words);
        let topology = PrimitiveTopology::TRIANGLE_STRIP.into();
        let mut drawing =
            Drawing { line, pipeline: &draft.pipeline, graphics, constants: draft.constants.clone(), topology };
        match words.word("the kind of draw")? {
            kind @ ("DRAW_RECT" | "DRAW_GRID") => {
                if drawing.graphics.attributes.len() > usize::from(kind == "DRAW_RECT") {
                    refuse!("{kind} gives only positions, so it cannot stand in for this pipeline's VERTEX_DATA");
                }
                words.keyword("POS")?;
                let [x, y] = words.several(|words| words.real("the position"))?;
                words.keyword("SIZE")?;
                let [width, height] = words.several(|words| words.real("the size"))?;
                let area = Area::from_pixels([x, y, width, height], &drawing.graphics);
                if kind == "DRAW_RECT" {
                    return drawing.positions(self.script, &area.strip(Dialect::Amber));
                }
                words.keyword("CELLS")?;
                drawing.topology = PrimitiveTopology::TRIANGLE_LIST.into();
                let cells @ [columns, rows] = words.several(|words| words.positive("CELLS"))?;
                self.cells = self.cells.saturating_add(u64::from(columns) * u64::from(rows));
                if self.cells > MAX_CELLS {
                    refuse!("the script's grids have more than the limit of {MAX_CELLS} cells");
                }
                drawing.positions(self.script, &area.grid(cells))
            }
            "DRAW_ARRAY" => {
                words.keyword("AS")?;
                drawing.topology = words.named("topology")?;
                let mut draw = Draw::vertices(0);
                while let Some(option) = words.next() {
                    match option {
                        "INDEXED" if draft.indices.is_none() => refuse!("an INDEXED draw needs INDEX_DATA"),
                        "INDEXED" => draw.indices = draft.indices,
                        "START_IDX" => draw.first = words.whole(option)?,
                        "COUNT" => draw.count = words.positive(option)?,
                        "START_INSTANCE" => draw.first_instance = words.whole(option)?,
                        "INSTANCE_COUNT" => draw.instances = words.positive(option)?,
                        _ => {
                            return Err(unknown(
                                "option",
                                option,
                                ["INDEXED", "START_IDX", "COUNT", "START_INSTANCE", "INSTANCE_COUNT"],
                            ));
                        }
                    }
                }
                if draw.count == 0 {
                    let held = match draw.indices {
                        Some(indices) => {
                            self.script.resources[self.script.buffers[indices.buffer]].bytes() / indices.size
                        }
                        None => vertices_held(self.script, &drawing.graphics).unwrap_or(0),
                    };
                    draw.count = u32::try_from(held).unwrap_or(u32::MAX).saturating_sub(draw.first);
                }
                if draw.count == 0 {
                    refuse!("there is nothing to draw; give the pipeline VERTEX_DATA, or the draw a COUNT");
                }
                drawing.vertices(self.script, draw)
            }
            kind => Err(unknown("kind of draw", kind, ["DRAW_RECT", "DRAW_GRID", "DRAW_ARRAY"])),
        }
    }

    fn copy(&mut self, line: usize) -> Parsed {
        let from = *self.buffers.find(&mut self.words)?;
        self.words.keyword("TO")?;
        let to = *self.buffers.find(&mut self.words)?;
        let Ok([source, target]) = self.script.resources.get_disjoint_mut([from, to]) else {
            refuse!("a buffer cannot be copied to itself")
        };
        if source.layout.format.is_some()
            && source.layout.stride == source.layout.used()
            && target.layout.format == source.layout.format
        {
            target.texels()?;
        }
        if source.layout.stride != target.layout.stride {
            refuse!("`{}` and `{}` have different types", source.name, target.name);
        }
        if source.count != target.count {
            if target.settled || (target.count > 0 && target.buffer.is_some()) {
                refuse!("`{}` and `{}` have different sizes", source.name, target.name);
            }
            (target.count, target.contents) = (source.count, Contents::Zero);
            target.size.clear();
        }
        if target.size.is_empty() {
            target.size.clone_from(&source.size);
        }
        (source.settled, target.settled) = (true, true);
        self.script.step(line, Step::Copy { from, to })
    }

    fn expect(&mut self, line: usize) -> Parsed {
        const FORMS: [&str; 4] = ["IDX", "EQ_BUFFER", "RMSE_BUFFER", "EQ_HISTOGRAM_EMD_BUFFER"];
        let words = &mut self.words;
        let resource = *self.buffers.find(words)?;
        let layout = self.script.resources[resource].layout.clone();
        let expectation = Expectation { script: self.script, line, resource };
        let form = words.word("IDX or a comparison with another buffer")?;
        if !FORMS.contains(&form) {
            return Err(unknown("form of EXPECT", form, FORMS));
        }
        if form != "IDX" {
            let other = *self.buffers.find(words)?;
            if form == "EQ_BUFFER" && words.peek() != Some("TOLERANCE") {
                return expectation.resemblance(other, PixelRule::Same { other });
            }
            words.keyword("TOLERANCE")?;
            let [Tolerance::Absolute(limit)] = tolerances(words)?[..] else {
                refuse!("{form} takes one plain tolerance")
            };
            let rule = if form == "EQ_BUFFER" {
                PixelRule::Near { other, limit }
            } else if form == "RMSE_BUFFER" {
                PixelRule::Rmse { other, limit }
            } else {
                PixelRule::HistogramEmd { other, limit }
            };
            return expectation.resemblance(other, rule);
        }
        let x = words.whole("IDX")?;
        if words.at_number() {
            return expect_colour(words, expectation, x);
        }
        let tolerances = if words.eat("TOLERANCE") { tolerances(words)? } else { Vec::new() };
        let relation = words.choice("comparison", RELATIONS)?;
        if relation.is_some() && !tolerances.is_empty() {
            refuse!("TOLERANCE goes only with EQ");
        }
        if !(x as usize).is_multiple_of(layout.stride) {
            refuse!("IDX counts bytes, and {x} is not the start of an element of {} bytes", layout.stride);
        }
        expectation.values(&layout, x, relation, &tolerances, words)
    }
}

fn expect_colour(words: &mut Words, expectation: Expectation, x: u32) -> Parsed {
    let y = words.whole("IDX")?;
    words.keyword("SIZE")?;
    let [width, height] = words.several(|words| words.positive("SIZE"))?;
    let mut colour = [None; 4];
    for slot in &mut colour[..words.choice("comparison", &[("EQ_RGB", 3), ("EQ_RGBA", 4)])?] {
        *slot = Some(channel(words)?);
    }
    let mut tolerances = if words.eat("TOLERANCE") { tolerances(words)? } else { Vec::new() };
    // Amber measures from 0 to 1 here, so that `TOLERANCE 1` accepts any colour. Its authors mean one step.
    for tolerance in &mut tolerances {
        if let Tolerance::Absolute(steps @ 1.0..) = tolerance {
            *steps = (*steps + 0.5) / 255.0;
        }
    }
    expectation.colour(Rect { x, y, width, height }, colour, &tolerances, Dialect::Amber)
}
