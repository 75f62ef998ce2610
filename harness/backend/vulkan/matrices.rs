//! Cooperative matrices. A device lists each shape and combination of types that it can multiply.

use std::collections::HashMap;
use std::fmt;

use ash::vk::{self, ComponentTypeKHR as Component};
use rspirv::spirv::{CooperativeMatrixOperands as Flags, FPEncoding, Op};

use super::error::offers;
use super::spirv::Module;
use crate::job::pipeline::Shader;
use crate::job::{MatrixProduct, Requirement, Stop};

type Listed = vk::CooperativeMatrixPropertiesKHR<'static>;

/// The signed integer types and then the unsigned ones, each from 8 to 64 bits.
const INTEGERS: std::ops::RangeInclusive<Component> = Component::SINT8..=Component::UINT64;
/// These are newer than `ash`.
const BFLOAT16: Component = MatrixProduct::BFLOAT16;
const FLOAT8_E4M3: Component = Component::from_raw(1_000_491_002);
const FLOAT8_E5M2: Component = Component::from_raw(1_000_491_003);

#[derive(Clone, Copy, PartialEq)]
struct Matrix {
    component: Component,
    scope: i32,
    rows: u32,
    columns: u32,
    /// 0 for A, 1 for B, and 2 for an accumulator.
    role: u32,
}

impl Matrix {
    /// A, B, C and the result of a multiplication.
    fn all_of(listed: &Listed) -> [Self; 4] {
        let (m, n, k, scope) = (listed.m_size, listed.n_size, listed.k_size, listed.scope.as_raw());
        [(listed.a_type, m, k, 0), (listed.b_type, k, n, 1), (listed.c_type, m, n, 2), (listed.result_type, m, n, 2)]
            .map(|(component, rows, columns, role)| Self { component, scope, rows, columns, role })
    }

    /// Whether integers are signed is a property of a multiplication, and not of a type.
    fn signed(self, signed: bool) -> Self {
        if !INTEGERS.contains(&self.component) {
            return self;
        }
        let first = if signed { Component::SINT8 } else { Component::UINT8 };
        let width = (self.component.as_raw() - Component::SINT8.as_raw()) % 4;
        Self { component: Component::from_raw(first.as_raw() + width), ..self }
    }
}

impl fmt::Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let component = match self.component {
            BFLOAT16 => "BFLOAT16".into(),
            FLOAT8_E4M3 => "FLOAT8_E4M3".into(),
            FLOAT8_E5M2 => "FLOAT8_E5M2".into(),
            other => format!("{other:?}"),
        };
        write!(f, "{}x{} {component}", self.rows, self.columns)
    }
}

/// Skips a job that requires a product that is not `listed`.
pub(super) fn check_required(listed: &[Listed], requires: &[Requirement]) -> Result<(), Stop> {
    requires.iter().try_for_each(|required| match required {
        Requirement::Matrices(product) => offers(listed.iter().any(|listed| product.matches(listed)), required),
        _ => Ok(()),
    })
}

/// Skips a shader with a matrix or a multiplication that is not `listed` (VUIDs 10163 and 10060).
pub(super) fn check(listed: &[Listed], module: &Module, shader: &Shader) -> Result<(), Stop> {
    // Both types and values, by their ids.
    let mut matrices = HashMap::new();
    let mut in_function = false;
    for (op, operands) in module.instructions() {
        in_function |= op == Op::Function;
        match (op, operands) {
            (Op::TypeCooperativeMatrixKHR, &[id, ref rest @ ..]) => {
                let Some(matrix) = declared(module, shader, rest) else { continue };
                let mut known = listed.iter().flat_map(Matrix::all_of);
                let role = ["A", "B", "an accumulator"][matrix.role.min(2) as usize];
                offers(
                    known.any(|known| known.signed(true) == matrix.signed(true)),
                    format_args!("a cooperative matrix of {matrix} as {role} in {:?} scope", scope(matrix)),
                )?;
                matrices.insert(id, matrix);
            }
            (Op::CooperativeMatrixMulAddKHR, &[result, id, a, b, c, ref flags @ ..]) => {
                if let [Some(&a), Some(&b), Some(&c), Some(&result)] = [a, b, c, result].map(|id| matrices.get(&id)) {
                    let flags = Flags::from_bits_truncate(flags.first().copied().unwrap_or(0));
                    check_product(listed, [a, b, c, result], flags)?;
                    matrices.insert(id, result);
                }
            }
            (_, &[kind, id, ..])
                if (in_function && op != Op::Store)
                    || matches!(op, Op::ConstantComposite | Op::ConstantNull | Op::Undef) =>
            {
                matrices.extend(matrices.get(&kind).map(|&matrix| (id, matrix)));
            }
            _ => {}
        }
    }
    Ok(())
}

fn scope(matrix: Matrix) -> vk::ScopeKHR {
    vk::ScopeKHR::from_raw(matrix.scope)
}

fn check_product(listed: &[Listed], operands: [Matrix; 4], flags: Flags) -> Result<(), Stop> {
    let signs = [
        Flags::MATRIX_A_SIGNED_COMPONENTS_KHR,
        Flags::MATRIX_B_SIGNED_COMPONENTS_KHR,
        Flags::MATRIX_C_SIGNED_COMPONENTS_KHR,
        Flags::MATRIX_RESULT_SIGNED_COMPONENTS_KHR,
    ];
    let wanted @ [a, b, c, result] = std::array::from_fn(|at| operands[at].signed(flags.contains(signs[at])));
    let saturates = flags.contains(Flags::SATURATING_ACCUMULATION_KHR);
    offers(
        listed.iter().any(|it| Matrix::all_of(it) == wanted && (it.saturating_accumulation == vk::TRUE) == saturates),
        format_args!(
            "the {}cooperative matrix product {a} * {b} + {c} = {result}",
            if saturates { "saturating " } else { "" }
        ),
    )
}

/// The type with these operands, unless one of them is computed from specialisation constants.
fn declared(module: &Module, shader: &Shader, operands: &[u32]) -> Option<Matrix> {
    let &[component, scope, rows, columns, role] = operands else { return None };
    let component = match module.definition(component)? {
        (Op::TypeFloat, &[_, _, encoding]) => match FPEncoding::from_u32(encoding)? {
            FPEncoding::BFloat16KHR => BFLOAT16,
            FPEncoding::Float8E4M3EXT => FLOAT8_E4M3,
            FPEncoding::Float8E5M2EXT => FLOAT8_E5M2,
        },
        (Op::TypeFloat, &[_, bits]) => Component::from_raw((bits / 16).checked_ilog2()? as i32),
        (Op::TypeInt, &[_, bits, signed]) => {
            let first = if signed == 0 { Component::UINT8 } else { Component::SINT8 };
            Component::from_raw(first.as_raw() + (bits / 8).checked_ilog2()? as i32)
        }
        _ => return None,
    };
    let [scope, rows, columns, role] = [scope, rows, columns, role].map(|id| module.specialised(id, shader));
    Some(Matrix { component, scope: scope? as i32, rows: rows?, columns: columns?, role: role? })
}
