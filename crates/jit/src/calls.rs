//! Calls: of custom blocks, inlined or not, and of the VM's own functions.

use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use greenflag_vm::bytecode::{BlockFn, FIRST_ARGUMENT, Operand, Position, RETURN_SLOT};
use greenflag_vm::native::{self, Exit, REGISTER_ARGUMENTS};

use crate::translator::{CODE_PARAMETERS, Emitting, PLAIN, Translator};

impl Translator<'_> {
    /// Takes up to three values as doubles, and gives the result's bits.
    pub fn call_block(&mut self, run: BlockFn, values: &[Value]) -> Value {
        let mut arguments = [self.integer(0); 5];
        arguments[0] = self.vm;
        for (argument, &value) in arguments[1..].iter_mut().zip(values) {
            *argument = self.bits(value);
        }
        arguments[4] = self.integer(run as usize as u64);
        let address = self.integer(native::call_block as *const () as u64);
        self.call(address, &[I64; 5], I64, &arguments)
    }

    pub fn call_function(&mut self, callee: u32, base: u32, recursive: bool) {
        let (body, pc) = (self.current.body, self.current.pc);
        let start = body.callee_start(self.unit.functions, callee);
        if recursive && !start.is_warp() {
            // Whether it yields depends on the calls around it, and it mostly does.
            return self.leave(pc, Exit::Interpret);
        }
        match body.inlined_at(pc) {
            Some(inlined) => {
                self.push_frame(start, base);
                let inner = Emitting::new(inlined, &mut self.builder);
                let outer = std::mem::replace(&mut self.current, inner);
                self.emit_body();
                let returns = std::mem::replace(&mut self.current, outer).returns;
                self.arrive(returns);
            }
            None => self.call_compiled(start, base),
        }
    }

    fn push_frame(&mut self, callee: Position, base: u32) {
        self.burn_fuel();
        if callee.is_warp() {
            self.note_change();
        }
        let (body, frame) = (self.current.body, self.frame);
        let call = self.integer(body.start.at(self.current.pc).to_value().bits());
        self.ins().store(PLAIN, call, frame, (body.offset + base + RETURN_SLOT) as i32 * 8);
    }

    fn call_compiled(&mut self, callee: Position, base: u32) {
        let (body, frame) = (self.current.body, self.frame);
        let table_entry = self.integer(self.unit.table[callee.version()].as_ptr() as u64);
        let (code, not_compiled) = (self.ins().load(I64, PLAIN, table_entry, 0), self.exit(Exit::Interpret));
        self.require(code, not_compiled);
        self.push_frame(callee, base);

        let callee_frame = self.ins().iadd_imm_u(frame, i64::from(body.offset + base) * 8);
        let mut arguments = vec![self.vm, callee_frame, self.ins().iconst(I32, 0)];
        let parameters = self.unit.functions[callee.function() as usize].parameters;
        for index in 0..REGISTER_ARGUMENTS as u32 {
            let cell = body.cell(Operand::slot(base + FIRST_ARGUMENT + index));
            arguments.push(if index < parameters { self.read(cell) } else { self.ins().f64const(0.0) });
        }
        let exit = self.call(code, CODE_PARAMETERS, I8, &arguments);
        self.forget_all();

        // The callee has stored where it is, and this frame is already on the thread's stack.
        let (unwind, next) = (self.cold_block(), self.builder.create_block());
        self.ins().brif(exit, unwind, &[], next, &[]);
        self.enter(unwind);
        self.ins().return_(&[exit]);
        self.enter(next);
    }

    pub fn return_from_function(&mut self) {
        if self.is_in_root() {
            let returned = self.ins().iconst(I8, Exit::Returned as i64);
            self.ins().return_(&[returned]);
        } else {
            let mut returns = self.current.returns.take();
            let block = self.approach(&mut returns);
            self.current.returns = returns;
            self.ins().jump(block, &[]);
        }
        self.is_reachable = false;
    }
}

const _: () = assert!(Exit::Returned as u8 == 0);
