//! What a validated SPIR-V module declares.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use ash::vk::DescriptorType;
use rspirv::spirv::{BuiltIn, Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat, Op, StorageClass};

use crate::job::pipeline::{Format, Shader};
use crate::job::{Scalar, Stage};

const HEADER_WORDS: usize = 5;

pub(super) struct Module {
    pub words: Vec<u32>,
    /// Where the instruction that defines a type, a constant or a pointer begins.
    definitions: HashMap<u32, usize>,
    /// The first operand of each decoration of an id, or 0.
    decorations: HashMap<(u32, Decoration), u32>,
}

pub(super) struct Entry {
    pub id: u32,
    pub name: String,
    pub stage: Option<Stage>,
}

/// A variable that a descriptor backs.
pub(super) struct Resource {
    pub id: u32,
    pub set: u32,
    pub binding: u32,
    pub kind: DescriptorType,
    /// The length of its array, or 1 where the module does not fix one.
    pub count: u32,
    /// The format of its texels, where it has texels.
    pub format: Option<Format>,
    /// Whether it is an image or a texel buffer that declares no format.
    pub formatless: bool,
    /// Its type, or that of its elements if it is an array.
    pub of_type: u32,
    pub used: bool,
    pub read_only: bool,
}

impl Module {
    pub fn of(binary: &[u8]) -> Self {
        Self::new(binary.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }

    pub fn new(words: Vec<u32>) -> Self {
        let mut module = Self { words, definitions: HashMap::new(), decorations: HashMap::new() };
        let (mut definitions, mut decorations) = (HashMap::new(), HashMap::new());
        for (at, op, operands) in module.located() {
            use Op::*;
            match (op, operands) {
                (Decorate, &[id, decoration, ref rest @ ..]) => {
                    let value = rest.first().copied().unwrap_or(0);
                    decorations.extend(Decoration::from_u32(decoration).map(|decoration| ((id, decoration), value)));
                }
                (_, &[id, ..]) if (TypeVoid as u32..=TypePointer as u32).contains(&(op as u32)) => {
                    definitions.insert(id, at);
                }
                (TypeAccelerationStructureKHR, &[id]) => _ = definitions.insert(id, at),
                (
                    Constant
                    | ConstantComposite
                    | SpecConstant
                    | SpecConstantComposite
                    | Variable
                    | AccessChain
                    | InBoundsAccessChain
                    | PtrAccessChain
                    | ImageTexelPointer
                    | FunctionParameter,
                    &[_, id, ..],
                ) => _ = definitions.insert(id, at),
                _ => {}
            }
        }
        (module.definitions, module.decorations) = (definitions, decorations);
        module
    }

    /// N, for SPIR-V 1.N.
    pub fn minor(&self) -> u32 {
        self.words.get(1).map_or(0, |version| version >> 8 & 0xff)
    }

    pub fn instructions(&self) -> impl Iterator<Item = (Op, &[u32])> {
        self.located().map(|(_, op, operands)| (op, operands))
    }

    pub fn entries(&self) -> Vec<Entry> {
        let entry = |operands: &[u32]| {
            let &[model, id, ref name @ ..] = operands else { return None };
            let stage = match ExecutionModel::from_u32(model) {
                Some(ExecutionModel::GLCompute) => Some(Stage::Compute),
                Some(ExecutionModel::Vertex) => Some(Stage::Vertex),
                Some(ExecutionModel::TessellationControl) => Some(Stage::TessellationControl),
                Some(ExecutionModel::TessellationEvaluation) => Some(Stage::TessellationEvaluation),
                Some(ExecutionModel::Geometry) => Some(Stage::Geometry),
                Some(ExecutionModel::Fragment) => Some(Stage::Fragment),
                Some(ExecutionModel::TaskEXT) => Some(Stage::Task),
                Some(ExecutionModel::MeshEXT) => Some(Stage::Mesh),
                _ => None,
            };
            Some(Entry { id, name: string(name), stage })
        };
        self.all(Op::EntryPoint).filter_map(entry).collect()
    }

    pub fn resources(&self) -> Vec<Resource> {
        let used = self.used_pointers();
        let resource = |(id, class, mut pointee): (u32, StorageClass, u32)| {
            let mut count = 1;
            if let Some((Op::TypeArray | Op::TypeRuntimeArray, &[_, element, ref length @ ..])) =
                self.definition(pointee)
            {
                count = length.first().and_then(|&length| self.constant(length)).unwrap_or(1);
                pointee = element;
            }
            let (kind, format) = self.descriptor(class, pointee)?;
            let unknown = ImageFormat::Unknown as u32;
            Some(Resource {
                id,
                of_type: pointee,
                formatless: matches!(self.definition(pointee)?, (Op::TypeImage, image) if image.get(7) == Some(&unknown)),
                set: self.decoration(id, Decoration::DescriptorSet)?,
                binding: self.decoration(id, Decoration::Binding)?,
                kind,
                count,
                format,
                used: used.contains(&id),
                read_only: self.decoration(id, Decoration::NonWritable).is_some()
                    || !self.members(pointee, Decoration::NonWritable).is_empty(),
            })
        };
        self.variables().filter_map(resource).collect()
    }

    /// The offset and the type of each member of the push constant block, if there is one.
    pub fn push_members(&self) -> Option<Vec<(u32, u32)>> {
        let (.., block) = self.variables().find(|&(_, class, _)| class == StorageClass::PushConstant)?;
        let types = self.definition(block)?.1.iter().skip(1).copied();
        Some(self.members(block, Decoration::Offset).into_values().zip(types).collect())
    }

    /// The type of the specialisation constant with this id. A boolean is given as a `u32`.
    pub fn specialisation_type(&self, wanted: u32) -> Option<Scalar> {
        self.instructions().find_map(|instruction| match instruction {
            (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, &[of_type, id, ..])
                if self.decoration(id, Decoration::SpecId) == Some(wanted) =>
            {
                Some(self.scalar(of_type).unwrap_or(Scalar::U32))
            }
            _ => None,
        })
    }

    /// Each location that a vertex shader reads, with the type of its elements. Matrices and arrays take several.
    pub fn attributes(&self) -> Vec<(u32, Scalar)> {
        let (used, mut found) = (self.used_pointers(), Vec::new());
        for (id, _, mut of_type) in self.variables().filter(|it| it.1 == StorageClass::Input && used.contains(&it.0)) {
            let mut count = 1u32;
            while let Some((op @ (Op::TypeArray | Op::TypeMatrix), &[_, element, length])) = self.definition(of_type) {
                let length = if op == Op::TypeArray { self.constant(length).unwrap_or(1) } else { length };
                (count, of_type) = (count.saturating_mul(length), element);
            }
            let step = self.bytes(of_type).div_ceil(16).max(1) as usize;
            if let Some((first, scalar)) = self.decoration(id, Decoration::Location).zip(self.scalar(of_type)) {
                found.extend((first..=u8::MAX.into()).step_by(step).take(count as usize).map(|at| (at, scalar)));
            }
        }
        found
    }

    /// The locations of its inputs or outputs, each with the type of the elements there.
    pub fn locations(&self, of: StorageClass) -> Vec<(u32, Option<Scalar>)> {
        let variables = self.variables().filter(|&(_, class, _)| class == of);
        variables
            .filter_map(|(id, _, pointee)| Some((self.decoration(id, Decoration::Location)?, self.scalar(pointee))))
            .collect()
    }

    /// For each axis of a work-group, its size, and the id of the specialisation constant that may replace that.
    pub fn group_size(&self, entry: u32) -> Vec<(u32, Option<u32>)> {
        let by_ids = |ids: &[u32]| {
            ids.iter().map(|&id| (self.constant(id).unwrap_or(1), self.decoration(id, Decoration::SpecId))).collect()
        };
        // The built-in overrides the execution mode.
        let built_in = |id: u32| self.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
        let mut size = Vec::new();
        for (op, operands) in self.instructions() {
            match (op, operands) {
                (Op::ExecutionMode | Op::ExecutionModeId, &[id, mode, ref axes @ ..]) if id == entry => {
                    match ExecutionMode::from_u32(mode) {
                        Some(ExecutionMode::LocalSize) => size = axes.iter().map(|&axis| (axis, None)).collect(),
                        Some(ExecutionMode::LocalSizeId) => size = by_ids(axes),
                        _ => {}
                    }
                }
                (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ref axes @ ..]) if built_in(id) => {
                    size = by_ids(axes)
                }
                _ => {}
            }
        }
        size
    }

    /// The least work-group memory that it can take, in bytes. Blocks alias each other, and so are left out.
    pub fn shared_bytes(&self) -> u64 {
        let used = self.used_pointers();
        let shared = self.variables().filter(|(id, class, _)| *class == StorageClass::Workgroup && used.contains(id));
        let apart = shared.filter(|&(.., pointee)| self.decoration(pointee, Decoration::Block).is_none());
        apart.fold(0, |sum, (.., pointee)| sum.saturating_add(self.bytes(pointee)))
    }

    /// The storage class of a pointer, and the type of the elements that it points at.
    pub fn pointer(&self, id: u32) -> Option<(StorageClass, Scalar)> {
        let (class, pointee) = self.pointer_type(*self.definition(id)?.1.first()?)?;
        Some((class, self.scalar(pointee)?))
    }

    fn located(&self) -> impl Iterator<Item = (usize, Op, &[u32])> {
        let length = |at: usize| self.words.get(at).map(|word| (word >> 16).max(1) as usize);
        let starts = std::iter::successors(Some(HEADER_WORDS), move |&at| Some(at + length(at)?));
        starts.filter_map(|at| self.instruction(at).map(|(op, operands)| (at, op, operands)))
    }

    fn instruction(&self, at: usize) -> Option<(Op, &[u32])> {
        let word = self.words.get(at)?;
        Some((Op::from_u32(word & 0xffff)?, self.words.get(at + 1..at + (word >> 16) as usize)?))
    }

    pub fn all(&self, wanted: Op) -> impl Iterator<Item = &[u32]> {
        self.instructions().filter(move |&(op, _)| op == wanted).map(|(_, operands)| operands)
    }

    pub fn definition(&self, id: u32) -> Option<(Op, &[u32])> {
        self.instruction(*self.definitions.get(&id)?)
    }

    pub fn decoration(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(id, decoration)).copied()
    }

    /// The members of a structure that have a decoration, with its first operand.
    pub fn members(&self, structure: u32, decoration: Decoration) -> BTreeMap<u32, u32> {
        let decorated = self.all(Op::MemberDecorate).filter_map(|operands| match *operands {
            [id, member, with, ref rest @ ..] if id == structure && with == decoration as u32 => {
                Some((member, rest.first().copied().unwrap_or(0)))
            }
            _ => None,
        });
        decorated.collect()
    }

    /// The value of a constant in one shader of a pipeline.
    pub fn specialised(&self, id: u32, shader: &Shader) -> Option<u32> {
        self.decoration(id, Decoration::SpecId).and_then(|constant| shader.constant(constant)).or(self.constant(id))
    }

    pub fn constant(&self, id: u32) -> Option<u32> {
        match self.definition(id)? {
            (Op::Constant | Op::SpecConstant, &[_, _, value, ..]) => Some(value),
            _ => None,
        }
    }

    fn pointer_type(&self, id: u32) -> Option<(StorageClass, u32)> {
        let (Op::TypePointer, &[_, class, pointee]) = self.definition(id)? else { return None };
        Some((StorageClass::from_u32(class)?, pointee))
    }

    /// Each variable's id, storage class and type.
    pub fn variables(&self) -> impl Iterator<Item = (u32, StorageClass, u32)> {
        self.all(Op::Variable).filter_map(|operands| {
            let &[pointer, id, ..] = operands else { return None };
            self.pointer_type(pointer).map(|(class, pointee)| (id, class, pointee))
        })
    }

    /// The pointers that the usual instructions go through. A rarer use is missed, which only spares a check.
    pub fn used_pointers(&self) -> BTreeSet<u32> {
        let pointer = |(op, operands): (Op, &[u32])| match op {
            Op::Store => operands.first().copied(),
            Op::Load
            | Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::ArrayLength
            | Op::ImageTexelPointer
            | Op::CopyObject => operands.get(2).copied(),
            _ => None,
        };
        self.instructions().filter_map(pointer).collect()
    }

    fn descriptor(&self, class: StorageClass, pointee: u32) -> Option<(DescriptorType, Option<Format>)> {
        let kind = match self.definition(pointee)? {
            (Op::TypeStruct, _)
                if class == StorageClass::Uniform && self.decoration(pointee, Decoration::BufferBlock).is_none() =>
            {
                DescriptorType::UNIFORM_BUFFER
            }
            (Op::TypeStruct, _) => DescriptorType::STORAGE_BUFFER,
            (Op::TypeSampler, _) => DescriptorType::SAMPLER,
            (Op::TypeAccelerationStructureKHR, _) => DescriptorType::ACCELERATION_STRUCTURE_KHR,
            (Op::TypeSampledImage, &[_, image]) => match self.descriptor(class, image)? {
                (DescriptorType::SAMPLED_IMAGE, _) => DescriptorType::COMBINED_IMAGE_SAMPLER,
                texels => return Some(texels),
            },
            (Op::TypeImage, &[_, element, dimension, _, _, _, sampled, format, ..]) => {
                let kind = match (dimension == Dim::DimBuffer as u32, sampled == 1) {
                    (true, true) => DescriptorType::UNIFORM_TEXEL_BUFFER,
                    (true, false) => DescriptorType::STORAGE_TEXEL_BUFFER,
                    (false, true) => DescriptorType::SAMPLED_IMAGE,
                    (false, false) => DescriptorType::STORAGE_IMAGE,
                };
                let lanes = match ImageFormat::from_u32(format)? {
                    ImageFormat::Rgba32f | ImageFormat::Rgba32i | ImageFormat::Rgba32ui => 4,
                    ImageFormat::Rg32f | ImageFormat::Rg32i | ImageFormat::Rg32ui => 2,
                    _ => 1,
                };
                return Some((kind, self.scalar(element).and_then(|scalar| Format::of(scalar, lanes))));
            }
            _ => return None,
        };
        Some((kind, None))
    }

    /// The type of a number, or of the elements of a vector or array.
    pub fn scalar(&self, id: u32) -> Option<Scalar> {
        use Scalar::*;
        let (candidates, bits): (&[_], _) = match self.definition(id)? {
            (Op::TypeInt, &[_, bits, 0]) => (&[U8, U16, U32, U64], bits),
            (Op::TypeInt, &[_, bits, _]) => (&[I8, I16, I32, I64], bits),
            // The last operand is the encoding, of which `BFloat16KHR` is 0.
            (Op::TypeFloat, &[_, bits, 0]) => (&[Bf16], bits),
            (Op::TypeFloat, &[_, bits, ..]) => (&[F16, F32, F64], bits),
            (Op::TypeVector | Op::TypeArray, &[_, element, _]) => return self.scalar(element),
            _ => return None,
        };
        candidates.iter().copied().find(|scalar| 8 * scalar.size() == bits as usize)
    }

    /// The size of a type without padding.
    pub fn bytes(&self, id: u32) -> u64 {
        match self.definition(id) {
            Some((Op::TypeInt | Op::TypeFloat, &[_, bits, ..])) => u64::from(bits / 8),
            Some((Op::TypeVector | Op::TypeMatrix, &[_, element, count])) => {
                self.bytes(element).saturating_mul(count.into())
            }
            Some((Op::TypeArray, &[_, element, length])) => {
                self.bytes(element).saturating_mul(self.constant(length).unwrap_or(1).into())
            }
            Some((Op::TypeStruct, [_, members @ ..])) => {
                members.iter().fold(0, |sum, &member| sum.saturating_add(self.bytes(member)))
            }
            _ => 0,
        }
    }
}

/// The literal string at the start of some operands.
pub(super) fn string(words: &[u32]) -> String {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
