//! Graphics pipelines and their render passes.

use ash::vk;

use super::device::Scope;
use super::error::{Call, offers, within};
use super::image::LAYOUT;
use super::plan::Plan;
use crate::job::pipeline::{Blend, Depth, Framebuffer, Graphics, Level, Pipeline, Stencil, StencilFace, Viewport};
use crate::job::{Stage, Stop};

/// A pass that loads and stores every attachment, so that draws build on each other.
pub(super) fn render_pass(
    scope: &Scope,
    plan: &Plan,
    pipeline: &Pipeline,
    state: &Graphics,
) -> Result<vk::RenderPass, Stop> {
    use vk::FormatFeatureFlags as Feature;
    let (images, framebuffer) = (&plan.work.images, &state.framebuffer);
    let formats = plan.colour_formats(pipeline, framebuffer);
    let mut drawn = framebuffer.colours.iter().flatten().chain(&framebuffer.depth_stencil).map(|it| &images[it.image]);
    if let Some(first) = drawn.next()
        && let Some(other) = drawn.find(|other| other.samples != first.samples)
    {
        let (first, other) = (&first.name, &other.name);
        return Err(Stop::Error(format!("{first} and {other} are drawn to together, but differ in their samples")));
    }
    within("maxColorAttachments", formats.len(), scope.adapter.limits().max_color_attachments)?;
    let mut descriptions = Vec::new();
    let mut attach = |what: Option<(vk::Format, u32)>, feature: Feature| {
        let Some((format, samples)) = what else {
            return Ok(vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout: LAYOUT });
        };
        offers(
            scope.adapter.format(format).optimal_tiling_features.contains(feature),
            format_args!("{feature:?} for {format:?}"),
        )?;
        descriptions.push(vk::AttachmentDescription {
            format,
            samples: vk::SampleCountFlags::from_raw(samples),
            load_op: vk::AttachmentLoadOp::LOAD,
            store_op: vk::AttachmentStoreOp::STORE,
            stencil_load_op: vk::AttachmentLoadOp::LOAD,
            stencil_store_op: vk::AttachmentStoreOp::STORE,
            initial_layout: LAYOUT,
            final_layout: LAYOUT,
            ..Default::default()
        });
        Ok::<_, Stop>(vk::AttachmentReference { attachment: descriptions.len() as u32 - 1, layout: LAYOUT })
    };
    let describe = |level: &Level| (images[level.image].format.vk(), images[level.image].samples);
    let colour_feature = if state.blend.enable { Feature::COLOR_ATTACHMENT_BLEND } else { Feature::COLOR_ATTACHMENT };
    let colours = formats.iter().map(|&colour| attach(colour, colour_feature)).collect::<Result<Vec<_>, _>>()?;
    let depth_stencil = attach(framebuffer.depth_stencil.as_ref().map(describe), Feature::DEPTH_STENCIL_ATTACHMENT)?;
    let mut targets = framebuffer.resolves.iter().map(describe);
    let resolves = formats.iter().map(|colour| {
        let multisampled = colour.filter(|&(_, samples)| samples > 1);
        attach(multisampled.and_then(|_| targets.next()), Feature::COLOR_ATTACHMENT)
    });
    let resolves = resolves.collect::<Result<Vec<_>, _>>()?;
    if targets.next().is_some() {
        return Err(Stop::Error("a pipeline has more resolve targets than multisampled colour attachments".into()));
    }
    let mut subpass =
        vk::SubpassDescription::default().color_attachments(&colours).depth_stencil_attachment(&depth_stencil);
    if !framebuffer.resolves.is_empty() {
        subpass = subpass.resolve_attachments(&resolves);
    }
    let info = vk::RenderPassCreateInfo::default().attachments(&descriptions).subpasses(std::slice::from_ref(&subpass));
    // SAFETY: every reference is to one of the descriptions, whose formats the device can draw into.
    let pass = unsafe { scope.raw.create_render_pass(&info, None) }.call("vkCreateRenderPass")?;
    Ok(scope.own(pass, ash::Device::destroy_render_pass))
}

/// The caller owns the result.
pub(super) fn create(
    scope: &Scope,
    plan: &Plan,
    pipeline: &Pipeline,
    state: &Graphics,
    (layout, pass): (vk::PipelineLayout, vk::RenderPass),
    stages: &[vk::PipelineShaderStageCreateInfo],
    flags: vk::PipelineCreateFlags,
) -> Result<vk::Pipeline, Stop> {
    check(scope, plan, pipeline, state)?;
    let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
    // Each attribute has a binding of its own, which carries its offset.
    for (binding, attribute) in (0..).zip(&state.attributes) {
        let input_rate =
            if attribute.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        bindings.push(vk::VertexInputBindingDescription { binding, stride: attribute.stride, input_rate });
        attributes.push(vk::VertexInputAttributeDescription {
            location: attribute.location,
            binding,
            format: attribute.format.vk(),
            offset: 0,
        });
    }
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(state.topology.vk())
        .primitive_restart_enable(state.primitive_restart);
    let tessellation =
        vk::PipelineTessellationStateCreateInfo::default().patch_control_points(state.patch_points.unwrap_or(3));
    let (viewports, scissors) = ([viewport(state)], [area(&state.framebuffer)]);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let samples = state.framebuffer.attachments().next().map_or(1, |first| plan.work.images[first.image].samples);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(samples));
    let (rasterization, depth_stencil) = (rasterization(state), depth_stencil(&state.depth, &state.stencil));
    let blends = vec![blend(&state.blend); plan.colour_formats(pipeline, &state.framebuffer).len()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default()
        .logic_op_enable(state.blend.logic_op.is_some())
        .logic_op(state.blend.logic_op.unwrap_or_default().vk())
        .attachments(&blends);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .flags(flags)
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(pass);
    // SAFETY: all that `info` points at outlives the call, and the device has all that the state needs.
    let made = unsafe { scope.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|(_, error)| error).call("vkCreateGraphicsPipelines")?[0])
}

pub(super) fn area(framebuffer: &Framebuffer) -> vk::Rect2D {
    vk::Extent2D { width: framebuffer.width, height: framebuffer.height }.into()
}

/// Stops at state that the device cannot have, or that no device may be given.
fn check(scope: &Scope, plan: &Plan, pipeline: &Pipeline, state: &Graphics) -> Result<(), Stop> {
    let (limits, framebuffer) = (scope.adapter.limits(), &state.framebuffer);
    within("maxFramebufferWidth", framebuffer.width, limits.max_framebuffer_width)?;
    within("maxFramebufferHeight", framebuffer.height, limits.max_framebuffer_height)?;
    within("maxVertexInputBindings", state.attributes.len(), limits.max_vertex_input_bindings)?;
    for attribute in &state.attributes {
        within("maxVertexInputAttributes", u64::from(attribute.location) + 1, limits.max_vertex_input_attributes)?;
        within("maxVertexInputBindingStride", attribute.stride, limits.max_vertex_input_binding_stride)?;
        let features = scope.adapter.format(attribute.format.vk()).buffer_features;
        offers(
            features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER),
            format_args!("VERTEX_BUFFER for {}", attribute.format),
        )?;
    }
    let view = viewport(state);
    for (side, most) in [view.width, view.height].into_iter().zip(limits.max_viewport_dimensions) {
        within("maxViewportDimensions", side.abs().ceil() as u64, most)?;
    }
    let [least, most] = limits.viewport_bounds_range;
    for edge in [view.x, view.y, view.x + view.width, view.y + view.height] {
        offers((least..=most).contains(&edge), format_args!("a viewportBoundsRange that reaches {edge}"))?;
    }
    let tessellates = pipeline.shaders.iter().any(|shader| shader.stage == Stage::TessellationEvaluation);
    if tessellates != (state.topology.vk() == vk::PrimitiveTopology::PATCH_LIST) {
        return Err(Stop::Error("patches and tessellation shaders can only be drawn together".into()));
    }
    if tessellates {
        within("maxTessellationPatchSize", state.patch_points.unwrap_or(3), limits.max_tessellation_patch_size)?;
    }
    for &Level { image, level } in framebuffer.attachments() {
        let image = &plan.work.images[image];
        let [width, height, _] = image.extent(level);
        if image.size.len() > 2 || level >= image.levels || width < framebuffer.width || height < framebuffer.height {
            let Framebuffer { width, height, .. } = framebuffer;
            return Err(Stop::Error(format!(
                "level {level} of {} cannot hold a framebuffer of {width}x{height}",
                image.name
            )));
        }
    }
    Ok(())
}

fn viewport(state: &Graphics) -> vk::Viewport {
    let (width, height) = (state.framebuffer.width as f32, state.framebuffer.height as f32);
    let whole = Viewport { x: 0.0, y: 0.0, width, height, min_depth: 0.0, max_depth: 1.0 };
    let Viewport { x, y, width, height, min_depth, max_depth } = state.viewport.unwrap_or(whole);
    vk::Viewport { x, y, width, height, min_depth, max_depth }
}

fn rasterization(Graphics { raster, depth, .. }: &Graphics) -> vk::PipelineRasterizationStateCreateInfo<'static> {
    let bias = depth.bias.unwrap_or_default();
    let cull = |culls: bool, face| if culls { face } else { vk::CullModeFlags::NONE };
    vk::PipelineRasterizationStateCreateInfo::default()
        .depth_clamp_enable(depth.clamp)
        .rasterizer_discard_enable(raster.discard)
        .polygon_mode(raster.polygon_mode.vk())
        .cull_mode(cull(raster.cull_front, vk::CullModeFlags::FRONT) | cull(raster.cull_back, vk::CullModeFlags::BACK))
        .front_face(raster.front_face.vk())
        .depth_bias_enable(depth.bias.is_some())
        .depth_bias_constant_factor(bias.constant)
        .depth_bias_clamp(bias.clamp)
        .depth_bias_slope_factor(bias.slope)
        .line_width(raster.line_width.unwrap_or(1.0))
}

fn depth_stencil(depth: &Depth, stencil: &Stencil) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let face = |face: StencilFace| vk::StencilOpState {
        fail_op: face.fail.vk(),
        pass_op: face.pass.vk(),
        depth_fail_op: face.depth_fail.vk(),
        compare_op: face.compare.vk(),
        compare_mask: face.compare_mask,
        write_mask: face.write_mask,
        reference: face.reference,
    };
    let [least, greatest] = depth.bounds.unwrap_or([0.0, 1.0]);
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(depth.test)
        .depth_write_enable(depth.write)
        .depth_compare_op(depth.compare.vk())
        .depth_bounds_test_enable(depth.bounds.is_some())
        .min_depth_bounds(least)
        .max_depth_bounds(greatest)
        .stencil_test_enable(stencil.test)
        .front(face(stencil.front))
        .back(face(stencil.back))
}

fn blend(&Blend { enable, colour, alpha, write_mask, .. }: &Blend) -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState {
        blend_enable: enable.into(),
        src_color_blend_factor: colour.source.vk(),
        dst_color_blend_factor: colour.destination.vk(),
        color_blend_op: colour.op.vk(),
        src_alpha_blend_factor: alpha.source.vk(),
        dst_alpha_blend_factor: alpha.destination.vk(),
        alpha_blend_op: alpha.op.vk(),
        color_write_mask: vk::ColorComponentFlags::from_raw(write_mask),
    }
}
