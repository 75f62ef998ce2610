//! The vertex shader of a pipeline that brings none.

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Error, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl, MemoryModel, StorageClass,
};

/// Its three vertices, (-1, -1), (3, -1) and (-1, 3) at depth 0, make one triangle that covers the
/// viewport. Two would share an edge, along which pixels are shaded in partly empty quads.
pub(super) fn module() -> Result<Vec<u32>, Error> {
    let mut b = Builder::new();
    b.set_version(1, 0);
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, boolean, int, float) = (b.type_void(), b.type_bool(), b.type_int(32, 1), b.type_float(32, None));
    let vector = b.type_vector(float, 4);
    let [index, position] =
        [(StorageClass::Input, int, BuiltIn::VertexIndex), (StorageClass::Output, vector, BuiltIn::Position)].map(
            |(class, pointee, built_in)| {
                let pointer = b.type_pointer(None, class, pointee);
                let variable = b.variable(pointer, None, class, None);
                b.decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(built_in)]);
                variable
            },
        );
    let [near, far, zero, one] = [-1.0f32, 3.0, 0.0, 1.0].map(|value| b.constant_bit32(float, value.to_bits()));
    let far_vertices = [1, 2].map(|vertex| b.constant_bit32(int, vertex));

    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    b.begin_block(None)?;
    let vertex = b.load(int, None, index, None, [])?;
    let [x, y] = far_vertices.map(|far_vertex| {
        let is_far = b.i_equal(boolean, None, vertex, far_vertex)?;
        b.select(float, None, is_far, far, near)
    });
    let corner = b.composite_construct(vector, None, [x?, y?, zero, one])?;
    b.store(position, corner, None, [])?;
    b.ret()?;
    b.end_function()?;
    b.entry_point(ExecutionModel::Vertex, main, "main", [index, position]);
    Ok(b.module().assemble())
}
