//! Where a kernel's code finds its arguments, its objects and what it keeps across barriers.
//!
//! A launch has one argument block, which starts with a [`Header`]. Each worker thread has one
//! scratch area: the local objects, then the local arguments, then the frames of the items or gangs.

use ferry_ir::passes::Unsupported;
use ferry_ir::{AddressSpace, Function, Location, Module, Op, Statement, Types, walk};

use super::aligned::AlignedBytes;
use super::registers::Registers;
use super::simd::SIMD_BYTES;

pub const MAX_GROUP_ITEMS: u32 = 1024;
/// For one work-group.
pub const MAX_LOCAL_BYTES: u64 = 1 << 20;
/// For one work-item, counting each call of a function apart.
pub const MAX_PRIVATE_BYTES: u64 = 16 << 20;
/// For the frames of one work-group. A kernel with large frames gets smaller groups.
const MAX_GROUP_FRAME_BYTES: u64 = 256 << 20;
const MAX_ARGUMENT_BYTES: u64 = 16 << 20;

#[repr(C)]
pub(super) struct Header {
    pub library: *const *const u8,
    pub constants: *const u8,
    /// From the start of the scratch area.
    pub frames_offset: u64,
    pub local_size: [u32; 3],
}

/// Memory that things are placed in, one after another. Its size saturates.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub size: u64,
    pub align: u64,
}

impl Region {
    const EMPTY: Self = Self { size: 0, align: 1 };

    pub fn place(&mut self, size: u64, align: u64) -> u64 {
        let offset = self.size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        *self = Self { size: offset.saturating_add(size), align: self.align.max(align) };
        offset
    }

    fn check(self, limit: u64, what: &str, location: Location) -> Result<(), Unsupported> {
        let needed = self.size.max(self.align);
        if needed <= limit {
            return Ok(());
        }
        let message =
            format!("this needs {needed} bytes of {what}, and the cpu device's limit is {limit}");
        Err(Unsupported { message, location })
    }
}

pub(super) struct ParameterPlace {
    /// In the argument block. A local pointer is held as an offset into the scratch area.
    pub offset: u64,
    pub size: u64,
    /// Where the item's frame has its own copy of a struct that it may change.
    pub copy: Option<u64>,
    /// For a pointer, what it points to.
    pub pointee_align: u64,
}

pub(super) struct Layout {
    pub arguments: Region,
    pub parameters: Vec<ParameterPlace>,
    pub local: Region,
    /// Starts with the item's `u32` state. Without barriers, the items take turns in one frame.
    pub frame: Region,
    /// How many items the code runs at once.
    pub gang_items: u32,
    /// From the frame of one item to the next's, or from those of one gang to the next's.
    pub frame_step: u64,
    pub has_barriers: bool,
    /// By object: its offset in the scratch area if it is local, and otherwise in the frame.
    pub objects: Vec<u64>,
    /// By register: its offset in the frame, if it stays there or some barrier keeps it.
    pub saved: Vec<Option<u64>>,
}

impl Layout {
    pub fn new(
        types: &Types,
        function: &Function,
        registers: &Registers,
    ) -> Result<Self, Unsupported> {
        const PRIVATE: &str = "private memory for each work-item";
        let mut frame = Region { size: 4, align: 4 };
        let mut saved = vec![None; registers.types.len()];
        let staying = (0..registers.types.len()).filter(|_| registers.stay_in_frame);
        for register in staying.chain(registers.kept.iter().flatten().copied()) {
            let layout = types.layout(registers.types[register]);
            // Vectors are saved lane by lane, and need no more alignment than a lane.
            saved[register].get_or_insert_with(|| frame.place(layout.size, layout.align.min(8)));
        }

        let mut arguments = Region { size: size_of::<Header>() as u64, align: 8 };
        let mut parameters = Vec::new();
        for (parameter, is_changed) in function.parameters.iter().zip(changed(types, function)) {
            let ferry_ir::Layout { size, align } = types.layout(parameter.ty);
            let pointee = types.as_pointer(parameter.ty).map(|(_, pointee)| pointee);
            parameters.push(ParameterPlace {
                offset: arguments.place(size, align),
                size,
                copy: is_changed.then(|| frame.place(size, align)),
                pointee_align: pointee.map_or(1, |pointee| types.layout(pointee).align),
            });
        }
        arguments.check(MAX_ARGUMENT_BYTES, "kernel arguments", function.location)?;
        frame.check(MAX_PRIVATE_BYTES, PRIVATE, function.location)?;

        let mut local = Region::EMPTY;
        let mut objects = Vec::new();
        for (_, object) in function.objects.iter() {
            let (region, limit, what) = match object.space {
                AddressSpace::Local => (&mut local, MAX_LOCAL_BYTES, "local memory"),
                _ => (&mut frame, MAX_PRIVATE_BYTES, PRIVATE),
            };
            objects.push(region.place(types.layout(object.ty).size, object.align));
            region.check(limit, what, object.location)?;
        }
        frame.size = frame.size.next_multiple_of(frame.align);
        let has_barriers = !registers.kept.is_empty();
        let (gang_items, frame_step) = (1, frame.size);
        Ok(Self {
            arguments,
            parameters,
            local,
            frame,
            gang_items,
            frame_step,
            has_barriers,
            objects,
            saved,
        })
    }

    /// A gang has its items' frames, and then what it keeps across barriers. Its state is its first
    /// item's.
    pub fn for_gangs(self, gang_items: u32, kept_bytes: u64) -> Self {
        let mut this = Self { gang_items, ..self };
        this.frame_step = (this.kept_offset() + kept_bytes).next_multiple_of(this.frames_align());
        this
    }

    pub fn kept_offset(&self) -> u64 {
        (self.frame.size * u64::from(self.gang_items)).next_multiple_of(SIMD_BYTES.into())
    }

    /// The same for gangs as for single items, so that a launch can change from one to the other.
    pub fn frames_align(&self) -> u64 {
        self.frame.align.max(SIMD_BYTES.into())
    }

    pub fn offset_of_register(&self, register: usize) -> i32 {
        self.saved[register].expect("the frame has room for it") as i32
    }

    pub fn max_group_items(&self) -> u32 {
        let fitting = if self.has_barriers { MAX_GROUP_FRAME_BYTES / self.frame.size } else { !0 };
        fitting.min(MAX_GROUP_ITEMS.into()) as u32
    }
}

/// By parameter: whether it is a struct whose address is used for anything but loading.
fn changed(types: &Types, function: &Function) -> Vec<bool> {
    let mut is_changed = vec![false; function.parameters.len()];
    let mut roots: Vec<Option<usize>> = vec![None; function.values.len()];
    walk(&function.body, &mut |statement| {
        let escapes = |operand: ferry_ir::Value| {
            if let Some(root) = roots[operand.index()] {
                is_changed[root] = true;
            }
        };
        let Statement::Let(value) = *statement else { return statement.for_each_operand(escapes) };
        match function.values[value].op {
            Op::Parameter(index) if !types.is_value(function.parameters[index as usize].ty) => {
                roots[value.index()] = Some(index as usize);
            }
            Op::Offset { pointer, .. }
            | Op::Element { pointer, .. }
            | Op::Field { pointer, .. }
            | Op::PointerCast(pointer) => roots[value.index()] = roots[pointer.index()],
            Op::Load { .. } => {}
            ref op => op.for_each_operand(escapes),
        }
    });
    is_changed
}

/// The constants of a module, which its kernels share.
pub(super) struct Constants {
    pub bytes: AlignedBytes,
    pub offsets: Vec<u64>,
}

impl Constants {
    pub fn new(module: &Module) -> Result<Self, Unsupported> {
        let mut region = Region::EMPTY;
        let constants = || module.constants.iter().map(|(_, constant)| constant);
        let offsets: Vec<_> = constants()
            .map(|constant| region.place(constant.bytes.len() as u64, constant.align))
            .collect();
        let mut bytes =
            AlignedBytes::new(region.size, region.align).ok_or_else(|| Unsupported {
                message: format!("there is no room for {} bytes of constants", region.size),
                location: Location::default(),
            })?;
        for (constant, &offset) in constants().zip(&offsets) {
            bytes.write(offset, &constant.bytes);
        }
        Ok(Self { bytes, offsets })
    }
}
