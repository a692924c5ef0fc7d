//! The IR as text, for debugging and for tests.

use std::fmt::{self, Display, Formatter};

use crate::function::{Function, Statement};
use crate::module::Module;
use crate::op::{Literal, Op};

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.as_integer() {
            Some(integer) => write!(f, "{integer}"),
            None => write!(f, "{:?}", self.as_float().unwrap_or_default()),
        }
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (id, constant) in self.constants.iter() {
            let ty = self.types.name(constant.ty);
            writeln!(f, "constant {id:?} {}: {ty} = {:02x?}", constant.name, constant.bytes)?;
        }
        for (id, function) in self.functions.iter() {
            let is_kernel = self.kernels.iter().any(|kernel| kernel.function == id);
            let keyword = if is_kernel { "kernel" } else { "function" };
            writeln!(f, "{keyword} {id:?} {}", function.name)?;
            self.declarations(f, function)?;
            self.block(f, function, &function.body, 1)?;
        }
        Ok(())
    }
}

impl Module {
    fn declarations(&self, f: &mut Formatter<'_>, function: &Function) -> fmt::Result {
        for parameter in &function.parameters {
            writeln!(f, "  parameter {}: {}", parameter.name, self.types.name(parameter.ty))?;
        }
        if let Some(result) = function.result {
            writeln!(f, "  result: {}", self.types.name(result))?;
        }
        for (id, variable) in function.variables.iter() {
            writeln!(f, "  variable {id:?} {}: {}", variable.name, self.types.name(variable.ty))?;
        }
        for (id, object) in function.objects.iter() {
            let (space, ty) = (object.space.name(), self.types.name(object.ty));
            writeln!(f, "  {space} {id:?} {}: {ty}", object.name)?;
        }
        Ok(())
    }

    fn block(
        &self,
        f: &mut Formatter<'_>,
        function: &Function,
        block: &[Statement],
        depth: usize,
    ) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for statement in block {
            if let Statement::Let(value) = *statement {
                let def = &function.values[value];
                write!(f, "{indent}{value:?}: {} = ", self.types.name(def.ty))?;
                match &def.op {
                    Op::Literal(literal) => writeln!(f, "{literal}")?,
                    op => writeln!(f, "{op:?}")?,
                }
                continue;
            }
            writeln!(f, "{indent}{:?}", statement.without_blocks())?;
            for inner in statement.blocks() {
                writeln!(f, "{indent}{{")?;
                self.block(f, function, inner, depth + 1)?;
                writeln!(f, "{indent}}}")?;
            }
        }
        Ok(())
    }
}
