//! Prints what stands at file scope: the preamble, constants, and functions' heads.

use std::fmt::Write;

use ferry_ir::{AddressSpace, Function, Id, Kernel, Op, Parameter};

use super::body::Body;
use super::text::append;
use super::{CUDA_SHARED_ALIGN, CUDA_STATIC_SHARED_BYTES, Entry, Printer, identifier};

/// The size of CUDA's constant bank.
const CUDA_CONSTANT_BYTES: usize = 64 << 10;
const WORDS_PER_LINE: usize = 8;

impl Printer<'_> {
    pub(super) fn preamble(&self) -> String {
        if self.is_cuda() {
            return "typedef unsigned char uchar;\n\
                    typedef unsigned short ushort;\n\
                    typedef unsigned int uint;\n\
                    typedef unsigned long long ulong;\n"
                .to_owned();
        }
        let mut text = String::new();
        if self.names.uses_doubles {
            text.push_str("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
        }
        if !self.module.math.contract {
            text.push_str("#pragma OPENCL FP_CONTRACT OFF\n");
        }
        text
    }

    /// Each as an array of words, which can spell any type and any NaN.
    pub(super) fn constants(&self) -> String {
        let mut used = vec![false; self.module.constants.len()];
        for (_, def) in self.module.functions.iter().flat_map(|(_, f)| f.values.iter()) {
            if let Op::ConstantAddress(constant) = def.op {
                used[constant.index()] = true;
            }
        }
        let constants = || self.module.constants.iter().filter(|(id, _)| used[id.index()]);
        let total: usize = constants().map(|(_, c)| c.bytes.len() + c.align.max(4) as usize).sum();
        let space = match self.is_cuda() {
            true if total <= CUDA_CONSTANT_BYTES => "static __constant__ const",
            true => "static __device__ const",
            false => "constant",
        };
        let mut text = String::new();
        for (id, constant) in constants() {
            let alignment = self.names.alignment(constant.align.max(4));
            let name = identifier(&constant.name, 'c', id.index());
            let length = constant.bytes.len().div_ceil(4);
            _ = writeln!(text, "{space} {alignment} uint {name}[{length}] = {{");
            // C supplies the zeros at the end, which a driver would be slow to read.
            let last = constant.bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0);
            for line in constant.bytes[..=last].chunks(4 * WORDS_PER_LINE) {
                let word = |bytes: &[u8]| bytes.iter().rfold(0, |w, &b| w << 8 | u32::from(b));
                let words: Vec<_> = line.chunks(4).map(|b| format!("{:#010x},", word(b))).collect();
                _ = writeln!(text, "    {}", words.join(" "));
            }
            text.push_str("};\n");
        }
        text
    }

    pub(super) fn functions(&mut self) -> Vec<Entry> {
        let module = self.module;
        for (id, function) in module.functions.iter() {
            if module.kernels.iter().all(|kernel| kernel.function != id) {
                self.helper(id, function);
            }
        }
        module.kernels.iter().map(|kernel| self.kernel(kernel)).collect()
    }

    pub(super) fn function_name(&self, id: Id<Function>) -> String {
        identifier(&self.module.functions[id].name, 'k', id.index())
    }

    fn helper(&mut self, id: Id<Function>, function: &Function) {
        let qualifier = self.helper_qualifier();
        let result = function.result.map_or("void".into(), |ty| self.names.of(ty));
        let parameters = function.parameters.iter().enumerate();
        let parameters: Vec<_> = parameters.map(|(i, p)| self.parameter(i, p)).collect();
        let head = format!("{qualifier} {result} {}", self.function_name(id));
        let (storage, _) = self.storage(function, false);
        self.define_function(&head, &parameters, &storage, function);
    }

    fn kernel(&mut self, kernel: &Kernel) -> Entry {
        let function = &self.module.functions[kernel.function];
        let symbol = self.function_name(kernel.function);
        let attribute = match (self.is_cuda(), kernel.required_local_size) {
            (true, Some(size)) => {
                let items = size.iter().fold(1u32, |items, &size| items.saturating_mul(size));
                format!("__launch_bounds__({}) ", items.min(1024))
            }
            // OpenCL's own attribute would forbid the smaller last group of a grid.
            _ => String::new(),
        };
        let qualifier = if self.is_cuda() { "extern \"C\" __global__" } else { "kernel" };
        let local_bytes = self.local_offsets(function).1;
        let is_dynamic = self.is_cuda() && local_bytes > CUDA_STATIC_SHARED_BYTES;
        let (mut storage, dynamic_bytes) = self.storage(function, is_dynamic);
        let mut parameters = Vec::new();
        for (index, parameter) in function.parameters.iter().enumerate() {
            let space = self.module.types.as_pointer(parameter.ty).map(|(space, _)| space);
            if self.is_cuda() && space == Some(AddressSpace::Local) {
                let name = identifier(&parameter.name, 'p', index);
                let (ty, shared) = (self.names.of(parameter.ty), self.dynamic_shared());
                parameters.push(format!("uint {name}_offset"));
                _ = writeln!(storage, "    {ty} {name} = ({ty})({shared} + {name}_offset);");
            } else if !self.is_cuda() && !self.module.types.is_value(parameter.ty) {
                // PoCL lets the items of a group share a struct parameter, even when they change it.
                let (name, ty) =
                    (identifier(&parameter.name, 'p', index), self.names.of(parameter.ty));
                parameters.push(format!("{ty} {name}_given"));
                _ = writeln!(storage, "    {ty} {name} = {name}_given;");
            } else if self.puns_types && space == Some(AddressSpace::Local) {
                // A driver aligns local memory only for the declared type.
                let (name, ty) =
                    (identifier(&parameter.name, 'p', index), self.names.of(parameter.ty));
                let pointee = self.module.types.as_pointer(parameter.ty).expect("a pointer").1;
                let align = self.module.types.layout(pointee).align.clamp(16, 64);
                parameters.push(format!("local uint{}* {name}_aligned", align / 4));
                _ = writeln!(storage, "    {ty} {name} = ({ty}){name}_aligned;");
            } else {
                parameters.push(self.parameter(index, parameter));
            }
        }
        let head = format!("{qualifier} void {attribute}{symbol}");
        self.define_function(&head, &parameters, &storage, function);
        Entry { symbol, local_bytes, dynamic_bytes }
    }

    fn define_function(
        &mut self,
        head: &str,
        parameters: &[String],
        storage: &str,
        function: &Function,
    ) {
        let parameters = match parameters {
            [] => "void".to_owned(),
            _ => format!("\n    {}", parameters.join(",\n    ")),
        };
        let gap = if self.code.is_empty() { "" } else { "\n" };
        append!(self.code, gap, head, "(", parameters, ")\n{\n", storage);
        Body::print(self, function);
        self.code.push_str("}\n");
    }

    fn parameter(&mut self, index: usize, parameter: &Parameter) -> String {
        let space = self.module.types.as_pointer(parameter.ty).map(|(space, _)| space);
        let restrict = match (space, self.is_cuda()) {
            // Nothing may write constant memory, and saying so lets CUDA use its read-only cache.
            (Some(AddressSpace::Constant), true) => " __restrict__",
            (Some(_), true) if parameter.restrict => " __restrict__",
            (Some(_), false) if parameter.restrict => " restrict",
            _ => "",
        };
        let name = identifier(&parameter.name, 'p', index);
        format!("{}{restrict} {name}", self.names.of(parameter.ty))
    }

    /// Declares the objects and variables, and gives the dynamic shared memory that they take.
    fn storage(&mut self, function: &Function, locals_are_dynamic: bool) -> (String, u64) {
        let (offsets, local_bytes) = self.local_offsets(function);
        let mut text = String::new();
        for (id, object) in function.objects.iter() {
            let (ty, name) = (self.names.of(object.ty), identifier(&object.name, 'o', id.index()));
            let alignment = self.names.alignment(object.align);
            _ = match (object.space, self.is_cuda()) {
                (AddressSpace::Local, true) if locals_are_dynamic => {
                    let (shared, offset) = (self.dynamic_shared(), offsets[id.index()]);
                    writeln!(text, "    {ty}& {name} = *({ty}*)({shared} + {offset});")
                }
                (AddressSpace::Local, true) => {
                    writeln!(text, "    __shared__ {alignment} {ty} {name};")
                }
                (AddressSpace::Local, false) => {
                    writeln!(text, "    {ty} local {name} {alignment};")
                }
                (_, true) => writeln!(text, "    {alignment} {ty} {name};"),
                (_, false) => writeln!(text, "    {ty} {name} {alignment};"),
            };
        }
        for (id, variable) in function.variables.iter() {
            let name = identifier(&variable.name, 's', id.index());
            _ = writeln!(text, "    {} {name};", self.names.of(variable.ty));
        }
        (text, if locals_are_dynamic { local_bytes } else { 0 })
    }

    /// Where each local object would lie if they were packed in order, and their size together.
    fn local_offsets(&self, function: &Function) -> (Vec<u64>, u64) {
        let mut end = 0u64;
        let place = |(_, object): (_, &ferry_ir::Object)| {
            if object.space != AddressSpace::Local {
                return 0;
            }
            let offset = end.next_multiple_of(object.align);
            end = offset + self.module.types.layout(object.ty).size;
            offset
        };
        (function.objects.iter().map(place).collect(), end)
    }

    fn dynamic_shared(&mut self) -> &'static str {
        let name = "dynamic_shared";
        self.support
            .need(&format!("extern __shared__ __align__({CUDA_SHARED_ALIGN}) uchar {name}[];\n"));
        name
    }
}
