//! One turtle, drawn with the pen.

use ruff_python_ast::{Expr, ExprCall};
use ruff_text_size::Ranged;

use super::{
    Compiler, Outcome,
    types::{Type, Value},
};

impl<'a> Compiler<'a> {
    pub(super) fn makes_turtle(&self, value: &Expr) -> bool {
        let made = value
            .as_call_expr()
            .filter(|call| call.arguments.is_empty())
            .and_then(|call| self.library_name(&call.func));
        matches!(made.as_deref(), Some("turtle.Turtle" | "turtle.Pen" | "turtle.Screen"))
    }

    pub(super) fn name_turtle(&mut self, name: &'a str, value: &'a Expr) -> Outcome<()> {
        self.has_learned |= self.turtles.insert(name);
        let is_screen = self.source[value.range()].contains("Screen");
        let is_repeated = self.frame.instance.definition.is_some_and(|it| it.name.as_str() != "main")
            || !self.frame.enclosing.is_empty();
        if !is_screen && (is_repeated || *self.turtle_made_at.get_or_insert(value.start()) != value.start()) {
            return Err("only one turtle can be made, outside any loop or branch".into());
        }
        Ok(())
    }

    pub(super) fn turtle(&mut self, command: &str, call: &'a ExprCall) -> Outcome<Value> {
        let arguments: Vec<_> = call.arguments.args.iter().collect();
        if let ("color" | "pencolor", [colour]) = (command, &arguments[..]) {
            return self
                .string(colour)
                .map(|colour| self.command(format!("py turtle colour {colour} {}", self.line())));
        }
        // These change only the window, or how fast and in what shape the turtle is seen to move.
        if ["speed", "shape", "done", "mainloop", "exitonclick", "title", "tracer", "update"].contains(&command) {
            return self.sequence(&arguments, Self::value).map(|_| Value::none());
        }
        let (x, y, heading) = ("(py.x :: variables)", "(py.y :: variables)", "(py.heading :: variables)");
        let block = match (command, &self.sequence(&arguments, Self::number)?[..]) {
            ("forward" | "fd", [steps]) => format!("py turtle forward {steps}"),
            ("backward" | "back" | "bk", [steps]) => format!("py turtle forward ((0) - {steps})"),
            ("left" | "lt", [angle]) => format!("py turtle face ({heading} + {angle})"),
            ("right" | "rt", [angle]) => format!("py turtle face ({heading} - {angle})"),
            ("setheading" | "seth", [angle]) => format!("py turtle face {angle}"),
            ("goto" | "setpos" | "setposition", [x, y]) => format!("py turtle go {x} {y}"),
            ("setx", [x]) => format!("py turtle go {x} {y}"),
            ("sety", [y]) => format!("py turtle go {x} {y}"),
            ("home", []) => "py turtle go (0) (0)\npy turtle face (0)".to_owned(),
            ("circle", [radius]) => format!("py turtle circle {radius} (360)"),
            ("circle", [radius, angle]) => format!("py turtle circle {radius} {angle}"),
            ("penup" | "pu" | "up", []) => "set [py.drawing v] to (0)".to_owned(),
            ("pendown" | "pd" | "down", []) => "set [py.drawing v] to (1)".to_owned(),
            ("pensize" | "width", [size]) => format!("set pen size to {size}"),
            ("hideturtle" | "ht", []) => "hide".to_owned(),
            ("showturtle" | "st", []) => "show".to_owned(),
            ("clear", []) => "erase all".to_owned(),
            ("heading", []) => return Ok(self.hold(Value::new(heading, Type::Float))),
            _ => return self.unsupported(call),
        };
        Ok(self.command(block))
    }
}
