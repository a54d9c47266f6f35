//! Walking a thread's frames: returns, Scratch's test for recursion, and resuming after a promise.

use super::Cursor;
use crate::Vm;
use crate::bytecode::{Instruction, Position, RETURN_SLOT};
use crate::program::Program;
use crate::threads::{Status, ThreadId};

/// How many enclosing blocks and calls Scratch looks at for a call of the same custom block.
pub(crate) const RECURSION_WINDOW: u32 = 6;

fn instruction_at(program: &Program, position: Position) -> Instruction {
    program.function(position).code[position.pc() as usize]
}

fn depth_at(program: &Program, position: Position) -> u32 {
    program.function(position).sites[position.pc() as usize].depth
}

impl Vm {
    /// The call that made a frame.
    #[inline]
    fn caller(&self, program: &Program, id: ThreadId, frame: usize) -> Option<Cursor> {
        if frame == 0 {
            return None;
        }
        let position = Position::from_value(self.threads[id].stack[frame + RETURN_SLOT as usize]);
        match instruction_at(program, position) {
            Instruction::Call { base, .. } => Some(Cursor { position, frame: frame - base as usize }),
            other => unreachable!("a frame was made by {other:?}"),
        }
    }

    /// From the innermost call outwards.
    pub(crate) fn frames<'a>(
        &'a self,
        program: &'a Program,
        id: ThreadId,
        top: Cursor,
    ) -> impl Iterator<Item = Cursor> + 'a {
        std::iter::successors(Some(top), move |cursor| self.caller(program, id, cursor.frame))
    }

    #[inline]
    pub(super) fn after_call(&self, program: &Program, id: ThreadId, frame: usize) -> Cursor {
        let call = self.caller(program, id, frame).expect("only the outermost frame has no caller");
        Cursor { position: call.position.at(call.position.pc() + 1), ..call }
    }

    /// Whether a call outside warp has to yield first.
    pub(super) fn is_recursive_call(&self, program: &Program, id: ThreadId, call: Cursor, callee: u32) -> bool {
        let mut distance = 0;
        let mut within_sight = self.frames(program, id, call).take_while(|cursor| {
            distance += depth_at(program, cursor.position) + 1;
            distance <= RECURSION_WINDOW
        });
        within_sight.any(|cursor| cursor.position.function() == callee)
    }

    pub(crate) fn keep_promises(&mut self) {
        while let Some(ticket) = self.threads.resolved.pop() {
            let Some(id) = self.threads.listed(ticket).filter(|&id| self.threads[id].status == Status::Promised) else {
                continue;
            };
            let cursor = self.find_next_block(&self.program, id);
            let thread = &mut self.threads[id];
            (thread.status, thread.cursor) = (Status::Running, cursor);
        }
    }

    /// Scratch moves a thread on to its next block when a promise is resolved, with two side effects: a loop that the
    /// block ended does not yield, and a warp block that it was at the top level of goes on in its caller's mode.
    fn find_next_block(&self, program: &Program, id: ThreadId) -> Cursor {
        let mut cursor = self.threads[id].cursor;
        let promised = instruction_at(program, cursor.position.at(cursor.position.pc() - 1));
        if matches!(promised, Instruction::Block { result: Some(_), .. }) {
            return cursor;
        }
        loop {
            let Cursor { position, frame } = cursor;
            match instruction_at(program, position) {
                Instruction::Jump { to } => cursor.position = position.at(to),
                Instruction::Loop { to } => return Cursor { position: position.at(to), frame },
                Instruction::Return if frame > 0 => cursor = self.after_call(program, id, frame),
                _ => {
                    let outer = self.caller(program, id, frame).filter(|_| depth_at(program, position) == 0);
                    let is_warp = outer.map_or(position, |caller| caller.position).is_warp();
                    return Cursor { position: Position::new(position.function(), position.pc(), is_warp), frame };
                }
            }
        }
    }

    /// Names the sprite, script and block that a thread is at.
    pub(crate) fn describe_place(&self, program: &Program, id: ThreadId, cursor: Cursor) -> String {
        let function = |cursor: Cursor| program.function(cursor.position);
        let (inner, outer) = (function(cursor), function(self.frames(program, id, cursor).last().unwrap_or(cursor)));
        let block = &inner.block_ids[inner.sites[cursor.position.pc() as usize].block as usize];
        let within = if cursor.frame == 0 { String::new() } else { format!(" in \"{}\"", inner.title) };
        format!(
            "{}'s script \"{}\", at block {block}{within},",
            program.sprites[inner.sprite as usize].name, outer.title
        )
    }
}
