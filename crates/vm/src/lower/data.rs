//! Variable and list blocks.

use greenflag_sb3::tree::Block;

use super::Lowering;
use super::operands::{Source, Use, is_random_index};
use crate::blocks::data;
use crate::bytecode::{Arithmetic, BlockFn, Instruction, ListId, Node, Operand, Space};
use crate::monitors::Data;
use crate::program::STAGE;

impl Lowering<'_> {
    pub(super) fn variable(&mut self, id: Option<&str>, name: &str) -> Operand {
        self.names.variable(self.sprite, id, name).unwrap_or_else(|| self.constant(0.0))
    }

    pub(super) fn variable_field(&self, block: &Block) -> Option<Operand> {
        let field = block.field("VARIABLE")?;
        self.names.variable(self.sprite, field.id.as_deref(), &field.value.to_string())
    }

    fn list_field(&self, block: &Block) -> Option<ListId> {
        let field = block.field("LIST")?;
        self.names.list(self.sprite, field.id.as_deref(), &field.value.to_string())
    }

    pub(super) fn list_contents(&mut self, id: Option<&str>, name: &str) -> Operand {
        match self.names.list(self.sprite, id, name) {
            Some(list) => self.contents(list),
            None => self.constant(crate::text::word::EMPTY),
        }
    }

    fn contents(&mut self, list: ListId) -> Operand {
        self.out.joined_lists.push(list);
        self.ask_list(data::contents, list, None)
    }

    fn ask_list(&mut self, run: BlockFn, list: ListId, argument: Option<Operand>) -> Operand {
        let list = self.constant(list.to_value());
        self.report(run, &[list, argument.unwrap_or(list)])
    }

    /// Settles `last` and `random` here, so that only an index that arrives as text needs the slow path.
    fn index(&mut self, block: &Block, list: ListId, index: Operand) -> Operand {
        let source = Source::of(block, "INDEX");
        if source.text() == Some("last") {
            self.node(Node::ListLength(list))
        } else if is_random_index(source) {
            self.ask_list(data::random_index, list, None)
        } else {
            index
        }
    }

    /// Returns whether the block is one of these.
    pub(super) fn data_statement(&mut self, block: &Block) -> bool {
        let opcode = block.opcode.as_str();
        if !opcode.starts_with("data_") {
            return false;
        }
        if let Some(place) = self.variable_field(block) {
            return self.variable_statement(block, place);
        }
        let Some(list) = self.list_field(block) else { return false };
        let id = self.constant(list.to_value());
        match opcode {
            "data_addtolist" => {
                let [item] = self.inputs(block, [("ITEM", Use::AsItIs)]);
                self.emit(Instruction::Push { list, item });
            }
            "data_replaceitemoflist" => {
                let [index, item] = self.inputs(block, [("INDEX", Use::Either), ("ITEM", Use::AsItIs)]);
                let index = self.index(block, list, index);
                self.emit(Instruction::Replace { list, index, item });
            }
            "data_deleteoflist" if Source::of(block, "INDEX").text() != Some("all") => {
                let [index] = self.inputs(block, [("INDEX", Use::Either)]);
                let index = self.index(block, list, index);
                self.emit(Instruction::Delete { list, index });
            }
            "data_deleteoflist" | "data_deletealloflist" => self.run(data::clear, &[id], None),
            "data_insertatlist" => {
                let [index, item] = self.inputs(block, [("INDEX", Use::Either), ("ITEM", Use::AsItIs)]);
                self.out.inserted.push((list, item));
                self.run(data::insert, &[id, index, item], None);
            }
            "data_showlist" | "data_hidelist" => {
                let owner = if list.is_local { self.sprite } else { STAGE };
                self.show(data::show_list, Data::List(owner, list.index), opcode == "data_showlist");
            }
            _ => return false,
        }
        true
    }

    fn variable_statement(&mut self, block: &Block, place: Operand) -> bool {
        match block.opcode.as_str() {
            "data_setvariableto" => {
                let [value] = self.inputs(block, [("VALUE", Use::AsItIs)]);
                self.assign(place, value);
            }
            "data_changevariableby" => {
                let [change] = self.inputs(block, [("VALUE", Use::Number)]);
                let value = self.node(Node::Arithmetic(Arithmetic::Add, place, change));
                self.assign(place, value);
            }
            opcode @ ("data_showvariable" | "data_hidevariable") => {
                let owner = if place.space == Space::Local { self.sprite } else { STAGE };
                self.show(data::show_variable, Data::Variable(owner, place.index), opcode == "data_showvariable");
            }
            _ => return false,
        }
        true
    }

    fn show(&mut self, run: BlockFn, data: Data, visible: bool) {
        self.out.monitored.push(data);
        let (Data::Variable(owner, index) | Data::List(owner, index)) = data;
        let arguments = [self.constant(owner as usize), self.constant(index as usize), self.constant(visible)];
        self.run(run, &arguments, None);
    }

    pub(super) fn data_reporter(&mut self, block: &Block) -> Option<Operand> {
        if block.opcode == "data_variable" {
            return self.variable_field(block);
        }
        let list = self.list_field(block)?;
        Some(match block.opcode.as_str() {
            "data_listcontents" => self.contents(list),
            "data_lengthoflist" => self.node(Node::ListLength(list)),
            "data_itemoflist" => {
                let [index] = self.inputs(block, [("INDEX", Use::Either)]);
                let index = self.index(block, list, index);
                self.node(Node::Item(list, index))
            }
            opcode @ ("data_itemnumoflist" | "data_listcontainsitem") => {
                let [item] = self.inputs(block, [("ITEM", Use::Either)]);
                self.ask_list(
                    if opcode == "data_itemnumoflist" { data::number_of } else { data::contains },
                    list,
                    Some(item),
                )
            }
            _ => return None,
        })
    }
}
