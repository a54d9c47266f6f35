//! The frame of a compiled function: its entries, its control flow and its ways out.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, MemFlagsData, SigRef, Signature, Type, Value};
use cranelift_codegen::isa::{CallConv, TargetFrontendConfig};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Switch, Variable};
use greenflag_vm::bytecode::{FIRST_ARGUMENT, Operand};
use greenflag_vm::native::{Exit, REGISTER_ARGUMENTS, Registers, Unit};
use rustc_hash::FxHashMap;

use crate::cache::{Cached, Cell, Fact};
use crate::operands::Origin;
use crate::plan::Body;

pub(crate) const PLAIN: MemFlagsData = MemFlagsData::trusted();
/// The parameters of `Code`.
pub(crate) const CODE_PARAMETERS: &[Type] = &[I64, I64, I32, F64, F64, F64, F64];

/// The offset in a VM of a field of its registers.
pub(crate) fn register(field: usize) -> i32 {
    (Registers::OFFSET + field) as i32
}

/// A place that forward jumps lead to, and what is in registers on all of them.
pub(crate) type Join = Option<(Block, Cached)>;

/// A body whose code is being emitted.
pub(crate) struct Emitting<'a> {
    pub body: &'a Body<'a>,
    pub pc: u32,
    /// Takes `pc | exit << 32`.
    exit: Block,
    /// The blocks that lead to `exit`, to be filled in last.
    stubs: Vec<(Block, u32, Exit)>,
    joins: FxHashMap<u32, Join>,
    /// Where `Return` goes if the body is inlined.
    pub returns: Join,
}

pub(crate) struct Translator<'a> {
    pub builder: FunctionBuilder<'a>,
    pub unit: &'a Unit<'a>,
    pub root: &'a Body<'a>,
    pub current: Emitting<'a>,
    pub vm: Value,
    pub frame: Value,
    pub variables: FxHashMap<Cell, Variable>,
    pub cached: Cached,
    pub origins: FxHashMap<Value, Origin>,
    /// How many have been begun, in all bodies.
    pub instructions: usize,
    /// Whether control can get to the point being emitted.
    pub is_reachable: bool,
    /// Whether the instruction has met more than numbers, and so gets slow paths in place of bets.
    pub is_irregular: bool,
    entries: FxHashMap<u32, (Block, Cached)>,
    signatures: Vec<(Signature, SigRef)>,
    call_conv: CallConv,
}

fn signature(call_conv: CallConv, parameters: &[Type], result: Type) -> Signature {
    let params = parameters.iter().map(|&ty| if ty == I8 { AbiParam::new(ty).uext() } else { AbiParam::new(ty) });
    Signature { params: params.collect(), returns: vec![AbiParam::new(result)], call_conv }
}

pub(crate) fn translate(
    unit: &Unit,
    function: &mut ir::Function,
    context: &mut FunctionBuilderContext,
    config: TargetFrontendConfig,
) {
    let root = Body::plan(unit.functions, unit.start);
    function.signature = signature(config.default_call_conv, CODE_PARAMETERS, I8);
    let mut builder = FunctionBuilder::new(function, context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let parameters = builder.block_params(entry).to_vec();
    let mut translator = Translator {
        current: Emitting::new(&root, &mut builder),
        builder,
        unit,
        root: &root,
        vm: parameters[0],
        frame: parameters[1],
        variables: FxHashMap::default(),
        cached: Cached::default(),
        origins: FxHashMap::default(),
        instructions: 0,
        is_reachable: true,
        is_irregular: false,
        entries: FxHashMap::default(),
        signatures: Vec::new(),
        call_conv: config.default_call_conv,
    };
    translator.dispatch(parameters[2], &parameters[3..]);
    translator.emit_body();
    translator.builder.seal_all_blocks();
    translator.builder.finalize(config);
}

impl<'a> Emitting<'a> {
    pub fn new(body: &'a Body<'a>, builder: &mut FunctionBuilder) -> Emitting<'a> {
        let exit = builder.create_block();
        builder.append_block_param(exit, I64);
        builder.set_cold_block(exit);
        Emitting { body, pc: 0, exit, stubs: Vec::new(), joins: FxHashMap::default(), returns: None }
    }
}

impl<'a> Translator<'a> {
    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    pub fn integer(&mut self, bits: u64) -> Value {
        self.ins().iconst(I64, bits as i64)
    }

    /// A pointer in the registers that stays as it is while the code runs.
    pub fn fixed_pointer(&mut self, field: usize) -> Value {
        let vm = self.vm;
        self.ins().load(I64, PLAIN.with_readonly(true).with_can_move(true), vm, register(field))
    }

    pub fn load_register(&mut self, ty: Type, field: usize) -> Value {
        let vm = self.vm;
        self.ins().load(ty, PLAIN, vm, register(field))
    }

    pub fn store_register(&mut self, field: usize, value: Value) {
        let vm = self.vm;
        self.ins().store(PLAIN, value, vm, register(field));
    }

    pub fn call(&mut self, address: Value, parameters: &[Type], result: Type, arguments: &[Value]) -> Value {
        let wanted = signature(self.call_conv, parameters, result);
        let known = self.signatures.iter().find(|(known, _)| *known == wanted).map(|&(_, reference)| reference);
        let reference = known.unwrap_or_else(|| {
            let reference = self.builder.import_signature(wanted.clone());
            self.signatures.push((wanted, reference));
            reference
        });
        let call = self.ins().call_indirect(reference, address, arguments);
        self.builder.inst_results(call)[0]
    }

    /// Continues in a block all of whose predecessors are known.
    pub fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Goes on only if the condition holds.
    pub fn require(&mut self, condition: Value, otherwise: Block) {
        let next = self.builder.create_block();
        self.ins().brif(condition, next, &[], otherwise, &[]);
        self.enter(next);
    }

    /// A block that leaves the code, with the position at this instruction.
    pub fn exit(&mut self, exit: Exit) -> Block {
        let pc = self.current.pc;
        let mut own = self.current.stubs.iter().rev().take_while(|stub| stub.1 == pc);
        if let Some(&(stub, ..)) = own.find(|stub| stub.2 == exit) {
            return stub;
        }
        let stub = self.cold_block();
        self.current.stubs.push((stub, pc, exit));
        stub
    }

    /// Leaves the code here and now.
    pub fn leave(&mut self, pc: u32, exit: Exit) {
        let code = self.integer(u64::from(pc) | (exit as u64) << 32);
        self.store_exit(code);
        self.is_reachable = false;
    }

    fn store_exit(&mut self, code: Value) {
        let (body, frame) = (self.current.body, self.frame);
        let pc = self.ins().band_imm_u(code, 0xFFFF_FFFF);
        let position = self.ins().bor_imm_u(pc, body.start.to_value().bits() as i64);
        self.store_register(offset_of!(Registers, position), position);
        let frame = self.ins().iadd_imm_u(frame, i64::from(body.offset) * 8);
        self.store_register(offset_of!(Registers, spaces), frame);
        let compiled = self.integer(self.root.start.to_value().bits());
        self.store_register(offset_of!(Registers, compiled), compiled);
        let exit = self.ins().ushr_imm_u(code, 32);
        let exit = self.ins().ireduce(I8, exit);
        self.ins().return_(&[exit]);
    }

    /// Checks the stack limit, and goes to the entry for `pc`.
    fn dispatch(&mut self, pc: Value, arguments: &[Value]) {
        let (frame, extent, exit) = (self.frame, self.root.extent(), self.current.exit);
        let [too_deep, elsewhere, no_entry] = [(); 3].map(|()| self.cold_block());
        let end = self.ins().iadd_imm_u(frame, i64::from(extent) * 8);
        let limit = self.load_register(I64, offset_of!(Registers, stack_limit));
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.require(fits, too_deep);
        let start = self.builder.create_block();
        self.ins().brif(pc, elsewhere, &[], start, &[]);

        let mut switch = Switch::new();
        let mut landings = Vec::new();
        for (pc, carried) in self.root.entries() {
            self.entries.insert(pc, (self.builder.create_block(), carried));
            if pc != 0 {
                landings.push((pc, self.cold_block()));
                switch.set_entry(pc.into(), landings[landings.len() - 1].1);
            }
        }
        self.enter(elsewhere);
        switch.emit(&mut self.builder, pc, no_entry);
        for (pc, landing) in landings {
            self.enter(landing);
            self.forget_all();
            self.jump_to_entry(pc);
        }
        for (block, why) in [(too_deep, Exit::Stack), (no_entry, Exit::Interpret)] {
            self.enter(block);
            let pc = self.ins().uextend(I64, pc);
            let code = self.ins().bor_imm_u(pc, (why as i64) << 32);
            self.ins().jump(exit, &[code.into()]);
        }

        self.enter(start);
        self.forget_all();
        self.is_reachable = true;
        for (index, &argument) in (0..self.root.function.parameters.min(REGISTER_ARGUMENTS as u32)).zip(arguments) {
            self.remember(self.root.cell(Operand::slot(FIRST_ARGUMENT + index)), argument, Fact::Nothing);
        }
    }

    /// Loads what the entry keeps in registers, and gives its block.
    pub fn prepare_entry(&mut self, pc: u32) -> Block {
        let (block, carried) = self.entries[&pc].clone();
        let here = std::mem::replace(&mut self.current.pc, pc);
        for (cell, fact) in carried.0 {
            if let (Cell::Whole(space, index), Fact::Within(bound)) = (cell, fact) {
                self.bet_on_index(Cell::Value(space, index), bound);
                continue;
            }
            let value = self.read(cell);
            if fact == Fact::Number && !self.cached.is_number(cell) {
                self.bet_on_number(value);
            }
        }
        self.current.pc = here;
        block
    }

    fn jump_to_entry(&mut self, pc: u32) {
        let block = self.prepare_entry(pc);
        self.ins().jump(block, &[]);
    }

    /// Notes that control is about to go to a join, and gives its block.
    pub fn approach(&mut self, join: &mut Join) -> Block {
        let (block, cached) = join.get_or_insert_with(|| (self.builder.create_block(), self.cached.clone()));
        cached.meet(&self.cached);
        *block
    }

    pub fn approach_pc(&mut self, pc: u32) -> Block {
        let mut join = self.current.joins.remove(&pc).flatten();
        let block = self.approach(&mut join);
        self.current.joins.insert(pc, join);
        block
    }

    /// Continues at a join, along with whatever falls into it.
    pub fn arrive(&mut self, mut join: Join) {
        if join.is_some() && self.is_reachable {
            let block = self.approach(&mut join);
            self.ins().jump(block, &[]);
        }
        if let Some((block, cached)) = join {
            self.enter(block);
            (self.cached, self.is_reachable) = (cached, true);
        }
    }

    pub fn is_in_root(&self) -> bool {
        std::ptr::eq(self.current.body, self.root)
    }

    pub fn emit_body(&mut self) {
        let function = self.current.body.function;
        for (pc, &instruction) in (0..).zip(&function.code) {
            let join = self.current.joins.remove(&pc).flatten();
            self.arrive(join);
            if let Some((block, carried)) = self.entries.get(&pc).filter(|_| self.is_in_root()).cloned() {
                if self.is_reachable {
                    self.jump_to_entry(pc);
                }
                // A loop's back edge is still to come, so the block stays unsealed.
                self.builder.switch_to_block(block);
                (self.cached, self.is_reachable) = (carried, true);
            }
            if self.is_reachable {
                (self.current.pc, self.is_irregular) = (pc, function.is_irregular(pc));
                self.instructions += 1;
                self.instruction(instruction);
            }
        }
        let exit = self.current.exit;
        for (stub, pc, why) in std::mem::take(&mut self.current.stubs) {
            self.enter(stub);
            let code = self.integer(u64::from(pc) | (why as u64) << 32);
            self.ins().jump(exit, &[code.into()]);
        }
        self.enter(exit);
        self.store_exit(self.builder.block_params(exit)[0]);
    }
}
