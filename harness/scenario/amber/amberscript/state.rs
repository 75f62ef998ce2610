//! The fixed state of a graphics pipeline.

use crate::job::pipeline::{Blend, Depth, DepthBias, Stencil, StencilFace, Viewport};
use crate::scenario::amber::fault::{Parsed, refuse};
use crate::scenario::amber::words::{Words, unknown};

pub fn switch(words: &mut Words) -> Parsed<bool> {
    words.choice("setting", &[("on", true), ("off", false)])
}

fn real_after(words: &mut Words, keyword: &str) -> Parsed<f32> {
    words.keyword(keyword)?;
    words.real(keyword)
}

pub fn viewport(words: &mut Words) -> Parsed<Viewport> {
    let [x, y] = words.several(|words| words.real("the position"))?;
    words.keyword("SIZE")?;
    let [width, height] = words.several(|words| words.real("the size"))?;
    if width <= 0.0 {
        refuse!("the width of a viewport must be positive");
    }
    let mut viewport = Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
    while let Some(option) = words.next() {
        match option {
            "MIN_DEPTH" => viewport.min_depth = words.real(option)?,
            "MAX_DEPTH" => viewport.max_depth = words.real(option)?,
            _ => return Err(unknown("option", option, ["MIN_DEPTH", "MAX_DEPTH"])),
        }
    }
    Ok(viewport)
}

pub fn depth(words: &mut Words, depth: &mut Depth) -> Parsed {
    while let Some(option) = words.in_block("DEPTH")? {
        match option {
            "TEST" => depth.test = switch(words)?,
            "WRITE" => depth.write = switch(words)?,
            "CLAMP" => depth.clamp = switch(words)?,
            "COMPARE_OP" => depth.compare = words.named("comparison")?,
            "BOUNDS" => depth.bounds = Some([real_after(words, "min")?, real_after(words, "max")?]),
            "BIAS" => {
                let (constant, clamp) = (real_after(words, "constant")?, real_after(words, "clamp")?);
                depth.bias = Some(DepthBias { constant, clamp, slope: real_after(words, "slope")? });
            }
            _ => return Err(unknown("option", option, ["TEST", "WRITE", "CLAMP", "COMPARE_OP", "BOUNDS", "BIAS"])),
        }
    }
    Ok(())
}

pub fn stencil(words: &mut Words, stencil: &mut Stencil) -> Parsed {
    let (front, back) =
        words.choice("face", &[("front", (true, false)), ("back", (false, true)), ("front_and_back", (true, true))])?;
    while let Some(option) = words.in_block("STENCIL")? {
        if option == "TEST" {
            stencil.test = switch(words)?;
            continue;
        }
        let value = *words;
        for face in [front.then_some(&mut stencil.front), back.then_some(&mut stencil.back)].into_iter().flatten() {
            *words = value;
            stencil_option(words, option, face)?;
        }
    }
    Ok(())
}

fn stencil_option(words: &mut Words, option: &str, face: &mut StencilFace) -> Parsed {
    const OPTIONS: [&str; 8] =
        ["TEST", "FAIL_OP", "PASS_OP", "DEPTH_FAIL_OP", "COMPARE_OP", "COMPARE_MASK", "WRITE_MASK", "REFERENCE"];
    match option {
        "FAIL_OP" => face.fail = words.named("stencil operation")?,
        "PASS_OP" => face.pass = words.named("stencil operation")?,
        "DEPTH_FAIL_OP" => face.depth_fail = words.named("stencil operation")?,
        "COMPARE_OP" => face.compare = words.named("comparison")?,
        "COMPARE_MASK" => face.compare_mask = words.whole(option)?,
        "WRITE_MASK" => face.write_mask = words.whole(option)?,
        "REFERENCE" => face.reference = words.whole(option)?,
        _ => return Err(unknown("option", option, OPTIONS)),
    }
    Ok(())
}

pub fn blend(words: &mut Words, blend: &mut Blend) -> Parsed {
    const OPTIONS: [&str; 6] =
        ["SRC_COLOR_FACTOR", "DST_COLOR_FACTOR", "COLOR_OP", "SRC_ALPHA_FACTOR", "DST_ALPHA_FACTOR", "ALPHA_OP"];
    blend.enable = true;
    while let Some(option) = words.in_block("BLEND")? {
        let equation = if option.contains("ALPHA") { &mut blend.alpha } else { &mut blend.colour };
        match option {
            "SRC_COLOR_FACTOR" | "SRC_ALPHA_FACTOR" => equation.source = words.named("blend factor")?,
            "DST_COLOR_FACTOR" | "DST_ALPHA_FACTOR" => equation.destination = words.named("blend factor")?,
            "COLOR_OP" | "ALPHA_OP" => equation.op = words.named("blend operation")?,
            _ => return Err(unknown("option", option, OPTIONS)),
        }
    }
    Ok(())
}
