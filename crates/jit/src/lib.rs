//! Compiles greenflag's bytecode to machine code, with Cranelift.
//!
//! The code bets that values are plain numbers wherever the interpreter has seen nothing else, and hands an
//! instruction back to the interpreter when a bet is lost. `greenflag_vm::native` is the contract between the two.

mod cache;
mod calls;
mod entries;
mod instructions;
mod integers;
mod lists;
mod numbers;
mod operands;
mod plan;
mod texts;
mod translator;

use cranelift_codegen::Context;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use greenflag_vm::native::{Code, Compiler, Unit};

/// Compiling an instruction takes about as long as interpreting it this many times.
const PATIENCE: u32 = 4000;

/// For `Vm::set_compiler`. It costs nothing until a function gets hot.
pub fn compiler() -> Box<dyn Compiler> {
    compiler_with_patience(PATIENCE)
}

/// With 0, everything is compiled after its first few instructions, which is how the tiers are tested.
pub fn compiler_with_patience(patience: u32) -> Box<dyn Compiler> {
    Box::new(Jit { patience, backend: None, is_unavailable: false })
}

struct Jit {
    patience: u32,
    backend: Option<Backend>,
    is_unavailable: bool,
}

struct Backend {
    module: JITModule,
    context: Context,
    builder_context: FunctionBuilderContext,
}

impl Backend {
    fn new() -> Option<Backend> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [("opt_level", "speed"), ("enable_verifier", verifies), ("unwind_info", "false")] {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        Some(Backend { context: module.make_context(), builder_context: FunctionBuilderContext::new(), module })
    }

    fn compile(&mut self, unit: &Unit) -> Option<Code> {
        self.module.clear_context(&mut self.context);
        translator::translate(unit, &mut self.context.func, &mut self.builder_context, self.module.target_config());
        let id = self.module.declare_anonymous_function(&self.context.func.signature).ok()?;
        if let Err(error) = self.module.define_function(id, &mut self.context) {
            debug_assert!(!matches!(error, cranelift_module::ModuleError::Compilation(_)), "{error:?}");
            return None;
        }
        self.module.finalize_definitions().ok()?;
        // SAFETY: `translate` gives every function the signature of `Code`.
        Some(unsafe { std::mem::transmute::<*const u8, Code>(self.module.get_finalized_function(id)) })
    }
}

// SAFETY: the code's memory is freed only in `drop`. The differential tests hold it to the interpreter's behaviour.
unsafe impl Compiler for Jit {
    fn compile(&mut self, unit: &Unit) -> Option<Code> {
        if self.is_unavailable {
            return None;
        }
        if self.backend.is_none() {
            self.backend = Backend::new();
        }
        let code = self.backend.as_mut().and_then(|backend| backend.compile(unit));
        self.is_unavailable = code.is_none();
        code
    }

    fn patience(&self) -> u32 {
        self.patience
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        if let Some(backend) = self.backend.take() {
            // SAFETY: the program owns its compiler, and every VM that could run the code holds the program.
            unsafe { backend.module.free_memory() };
        }
    }
}
