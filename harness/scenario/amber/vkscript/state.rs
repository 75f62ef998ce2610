//! The commands of `[test]` that set a member of Vulkan's pipeline state, by its name.

use ash::vk;

use crate::job::pipeline::{DepthBias, Graphics, LogicOp, Named};
use crate::scenario::amber::fault::{Parsed, refuse};
use crate::scenario::amber::number::Dialect;
use crate::scenario::amber::words::{Words, named};

/// For suggestions.
pub const PROPERTIES: &str = "primitiveRestartEnable depthClampEnable rasterizerDiscardEnable depthBiasEnable \
    logicOpEnable blendEnable depthTestEnable depthWriteEnable depthBoundsTestEnable stencilTestEnable topology \
    patchControlPoints \
    polygonMode logicOp frontFace cullMode depthBiasConstantFactor depthBiasClamp depthBiasSlopeFactor lineWidth \
    minDepthBounds maxDepthBounds srcColorBlendFactor dstColorBlendFactor srcAlphaBlendFactor dstAlphaBlendFactor \
    colorBlendOp alphaBlendOp depthCompareOp colorWriteMask front.compareOp front.failOp front.passOp \
    front.depthFailOp front.reference back.compareOp back.failOp back.passOp back.depthFailOp back.reference";

/// A script may set a value before or after it turns on what uses it.
#[derive(Default)]
pub struct State {
    pub graphics: Graphics,
    bias: (bool, DepthBias),
    bounds: (bool, [f32; 2]),
    logic: (bool, LogicOp),
}

fn boolean(words: &mut Words) -> Parsed<bool> {
    if words.at_number() {
        return Ok(flags(words, &[])? != 0);
    }
    words.choice("truth value", &[("true", true), ("false", false)])
}

/// A value of an enumeration, by its name or its number.
fn constant<T: Named>(words: &mut Words, prefix: &str) -> Parsed<T> {
    if words.at_number() {
        let number = flags(words, &[])?;
        let Some(value) = T::all().nth(number as usize) else { refuse!("{number} is no value of {prefix}*") };
        return Ok(value);
    }
    let word = words.word("the value")?;
    named(&format!("value of {prefix}*"), word.trim_start_matches(prefix).trim_end_matches("_EXT"))
}

/// Flags and numbers that are joined by `|`. A negative number stands for its two's complement.
fn flags(words: &mut Words, table: &[(&str, u32)]) -> Parsed<u32> {
    let mut bits = 0;
    loop {
        bits |= match words.peek() {
            Some(word) if word.starts_with('-') => words.whole::<i32>("the value")?.cast_unsigned(),
            _ if words.at_number() || table.is_empty() => words.whole("the value")?,
            _ => words.choice("flag", table)?,
        };
        if !words.eat("|") {
            return Ok(bits);
        }
    }
}

impl State {
    pub fn new(dialect: Dialect) -> Self {
        let mut state = Self::default();
        if dialect == Dialect::VkRunner {
            let Graphics { depth, blend, .. } = &mut state.graphics;
            for equation in [&mut blend.colour, &mut blend.alpha] {
                equation.source = vk::BlendFactor::SRC_ALPHA.into();
                equation.destination = vk::BlendFactor::ONE_MINUS_SRC_ALPHA.into();
            }
            depth.compare = vk::CompareOp::LESS.into();
            state.logic.1 = vk::LogicOp::SET.into();
        }
        state
    }

    pub fn graphics(&self) -> Graphics {
        let mut graphics = self.graphics.clone();
        graphics.depth.bias = self.bias.0.then_some(self.bias.1);
        graphics.depth.bounds = self.bounds.0.then_some(self.bounds.1);
        graphics.blend.logic_op = self.logic.0.then_some(self.logic.1);
        graphics
    }

    /// Reads the value of the property `name`, and says whether there is one.
    pub fn set(&mut self, name: &str, words: &mut Words) -> Parsed<bool> {
        let Graphics { raster, depth, stencil, blend, .. } = &mut self.graphics;
        if let Some((side @ ("front" | "back"), member)) = name.split_once('.') {
            let face = if side == "front" { &mut stencil.front } else { &mut stencil.back };
            match member {
                "compareOp" => face.compare = constant(words, "VK_COMPARE_OP_")?,
                "failOp" => face.fail = constant(words, "VK_STENCIL_OP_")?,
                "passOp" => face.pass = constant(words, "VK_STENCIL_OP_")?,
                "depthFailOp" => face.depth_fail = constant(words, "VK_STENCIL_OP_")?,
                "compareMask" => face.compare_mask = flags(words, &[])?,
                "writeMask" => face.write_mask = flags(words, &[])?,
                "reference" => face.reference = flags(words, &[])?,
                _ => return Ok(false),
            }
            return Ok(true);
        }
        let equation = if name.contains("lphaBlend") { &mut blend.alpha } else { &mut blend.colour };
        match name {
            "primitiveRestartEnable" => self.graphics.primitive_restart = boolean(words)?,
            "topology" => self.graphics.topology = constant(words, "VK_PRIMITIVE_TOPOLOGY_")?,
            "patchControlPoints" => self.graphics.patch_points = Some(words.positive(name)?),
            "rasterizerDiscardEnable" => raster.discard = boolean(words)?,
            "polygonMode" => raster.polygon_mode = constant(words, "VK_POLYGON_MODE_")?,
            "frontFace" => raster.front_face = constant(words, "VK_FRONT_FACE_")?,
            "lineWidth" => raster.line_width = Some(words.real(name)?),
            "cullMode" => {
                let modes = [
                    ("VK_CULL_MODE_NONE", 0),
                    ("VK_CULL_MODE_FRONT_BIT", 1),
                    ("VK_CULL_MODE_BACK_BIT", 2),
                    ("VK_CULL_MODE_FRONT_AND_BACK", 3),
                ];
                let bits = flags(words, &modes)?;
                (raster.cull_front, raster.cull_back) = (bits & 1 != 0, bits & 2 != 0);
            }
            "depthTestEnable" => depth.test = boolean(words)?,
            "depthWriteEnable" => depth.write = boolean(words)?,
            "depthClampEnable" => depth.clamp = boolean(words)?,
            "depthCompareOp" => depth.compare = constant(words, "VK_COMPARE_OP_")?,
            "depthBiasEnable" => self.bias.0 = boolean(words)?,
            "depthBiasConstantFactor" => self.bias.1.constant = words.real(name)?,
            "depthBiasClamp" => self.bias.1.clamp = words.real(name)?,
            "depthBiasSlopeFactor" => self.bias.1.slope = words.real(name)?,
            "depthBoundsTestEnable" => self.bounds.0 = boolean(words)?,
            "minDepthBounds" => self.bounds.1[0] = words.real(name)?,
            "maxDepthBounds" => self.bounds.1[1] = words.real(name)?,
            "stencilTestEnable" => stencil.test = boolean(words)?,
            "logicOpEnable" => self.logic.0 = boolean(words)?,
            "logicOp" => self.logic.1 = constant(words, "VK_LOGIC_OP_")?,
            "blendEnable" => blend.enable = boolean(words)?,
            "srcColorBlendFactor" | "srcAlphaBlendFactor" => equation.source = constant(words, "VK_BLEND_FACTOR_")?,
            "dstColorBlendFactor" | "dstAlphaBlendFactor" => {
                equation.destination = constant(words, "VK_BLEND_FACTOR_")?
            }
            "colorBlendOp" | "alphaBlendOp" => equation.op = constant(words, "VK_BLEND_OP_")?,
            "colorWriteMask" => {
                let channels = [
                    ("VK_COLOR_COMPONENT_R_BIT", 1),
                    ("VK_COLOR_COMPONENT_G_BIT", 2),
                    ("VK_COLOR_COMPONENT_B_BIT", 4),
                    ("VK_COLOR_COMPONENT_A_BIT", 8),
                ];
                blend.write_mask = flags(words, &channels)? & 0b1111;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
