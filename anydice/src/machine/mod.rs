//! The interpreter. Its calls are frames on the heap, so a deep recursion costs memory and no stack.
//!
//! | Part | Job |
//! | --- | --- |
//! | `scope` | Variables, which a function shares with its callers |
//! | `calls` | Converts arguments, runs a body for each case, and mixes the results |
//! | `cases` | Lists the cases of a call. This is the plain rule |
//! | `lazy` | Tells rolls apart only as far as a body asks about them |
//! | `memo` | Remembers the results of calls |

mod calls;
mod cases;
mod lazy;
mod memo;
mod scope;

use dicevm_vm::algebra::{Chance, HeldMemory, RandomNumber, Workspace};
use dicevm_vm::{ErrorKind, Fallible, Problem};

use self::calls::{Callee, Frame};
use self::lazy::LazyRoll;
use self::memo::Memo;
use self::scope::Scope;
use crate::builtins::SIGNATURES;
use crate::code::{Code, Infix, Instruction, NamePart, Order, Prefix, Slot};
use crate::dice::Dice;
use crate::invalid;
use crate::operators::{Context, Quirk, on_numbers};
use crate::parser::shortened;
use crate::value::{Value, price};

/// A report compares every two outputs, so their number has a limit.
const MAX_OUTPUTS: usize = 1_000;
const MAX_WARNINGS: usize = 10;
/// Instructions are paid for so many at a time.
const INSTRUCTIONS_PER_CHARGE: u64 = 256;

pub struct Machine<'w, C> {
    code: &'w Code,
    context: Context<'w>,
    is_plain: bool,
    max_depth: usize,
    /// What each shape calls.
    callees: Vec<Option<Callee>>,

    /// The address of the next instruction.
    next: usize,
    stack: Vec<Value<'w, C>>,
    frames: Vec<Frame<'w, C>>,
    scope: Scope<'w, C>,
    /// The lazy rolls of all the open calls.
    rolls: Vec<LazyRoll<'w, C>>,
    /// For each function, whether its cases have been seen to depend on each other, so that they must be listed in order.
    needs_order: Vec<bool>,
    memo: Memo<'w, C>,

    /// The name and the total of each output so far.
    pub outputs: Vec<(String, Option<RandomNumber<'w, C>>)>,
    pub warnings: Vec<Problem>,
    /// For the outputs.
    memory: HeldMemory<'w>,
}

impl<'w, C: Chance> Machine<'w, C> {
    pub fn new(code: &'w Code, workspace: &'w Workspace, is_plain: bool) -> Fallible<Self> {
        let builtin = |shape: &String| {
            SIGNATURES
                .iter()
                .find(|it| it.shape == shape)
                .map(Callee::Builtin)
        };
        Ok(Self {
            code,
            context: Context {
                workspace,
                order: Order::HighestFirst,
                explode_depth: 2,
                quirk: None,
            },
            is_plain,
            max_depth: 10,
            callees: code.shapes.iter().map(builtin).collect(),
            next: 0,
            stack: Vec::new(),
            frames: Vec::new(),
            scope: Scope::new(code.variables.len()),
            rolls: Vec::new(),
            needs_order: vec![is_plain; code.functions.len()],
            memo: Memo::new(code.functions.len()),
            outputs: Vec::new(),
            warnings: Vec::new(),
            memory: workspace.hold(0, 0)?,
        })
    }

    pub fn run(&mut self) -> Fallible<()> {
        loop {
            let mut address = self.next;
            let paid = self
                .context
                .workspace
                .charge(INSTRUCTIONS_PER_CHARGE, price::INSTRUCTION);
            paid.map_err(|problem| self.placed(problem, address))?;
            for _ in 0..INSTRUCTIONS_PER_CHARGE {
                address = self.next;
                let instruction = self.code.instructions[address];
                if matches!(instruction, Instruction::End) {
                    return Ok(());
                }
                self.next += 1;
                self.execute(instruction)
                    .map_err(|problem| self.placed(problem, address))?;
            }
        }
    }

    /// Places the `problem` of the instruction at an `address`. Where the budget happens to run out inside a call says
    /// little, so that is blamed on the outermost call.
    #[cold]
    fn placed(&self, problem: Problem, address: usize) -> Problem {
        let outermost = self
            .frames
            .first()
            .filter(|_| problem.kind() == ErrorKind::Budget);
        problem.at(self.code.spans[outermost.map_or(address, |frame| frame.return_to - 1)])
    }

    #[inline(always)]
    fn execute(&mut self, instruction: Instruction) -> Fallible<()> {
        match instruction {
            Instruction::Number(number) => self.stack.push(Value::Number(number)),
            Instruction::Load(slot) => self.load(slot)?,
            Instruction::Store(slot) => {
                let value = self.pop();
                self.store(slot, value)?;
            }
            Instruction::Infix(infix) => self.infix(infix)?,
            Instruction::Prefix(prefix) => self.prefix(prefix)?,
            Instruction::Call { shape, arguments } => self.call(shape, arguments as usize)?,
            Instruction::Return => {
                let result = self.pop();
                self.end_case(result)?;
            }
            Instruction::ReturnEmpty => self.end_case(Value::Empty)?,
            Instruction::Jump(target) => self.next = target as usize,
            Instruction::JumpIfFalse(target) => match self.pop() {
                Value::Number(0) => self.next = target as usize,
                Value::Number(_) => {}
                other => return Err(no_condition(&other)),
            },
            Instruction::NextRound { variable, exit } => {
                self.next_round(variable, exit as usize)?
            }
            rare => self.execute_rare(rare)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn execute_rare(&mut self, instruction: Instruction) -> Fallible<()> {
        match instruction {
            Instruction::Range | Instruction::Repeat => {
                let right = self.pop_known()?;
                let left = self.pop_known()?;
                self.stack
                    .push(if matches!(instruction, Instruction::Range) {
                        self.context.range(&left, &right)?
                    } else {
                        self.context.repeat(left, &right)?
                    });
            }
            Instruction::Join(items) => {
                let first = self.stack.len() - items as usize;
                for index in first..self.stack.len() {
                    self.make_known(index)?;
                }
                let sequence = self.context.join(&mut self.stack[first..])?;
                self.stack.truncate(first);
                self.stack.push(sequence);
            }
            Instruction::StartLoop => match self.pop_known()? {
                sequence @ Value::Sequence(_) => self.stack.extend([sequence, Value::Number(0)]),
                other => {
                    let message = format!(
                        "a loop goes over a sequence such as `{{1..6}}`, but this is {}",
                        other.kind()
                    );
                    return Err(invalid(message));
                }
            },
            Instruction::Output(name) => self.output(name)?,
            change => {
                self.change_settings(change)?;
                // A call may now give another result.
                self.memo.forget();
            }
        }
        Ok(())
    }

    fn change_settings(&mut self, instruction: Instruction) -> Fallible<()> {
        match instruction {
            Instruction::Define(index) => {
                let shape = self.code.functions[index as usize].shape;
                self.callees[shape as usize] = Some(Callee::Function(index as usize));
            }
            Instruction::SetOrder(order) => self.context.order = order,
            Instruction::SetExplodeDepth => self.context.explode_depth = self.pop_depth()?,
            Instruction::SetFunctionDepth => {
                self.max_depth = self.pop_depth()?.try_into().unwrap_or(usize::MAX)
            }
            other => unreachable!("{other:?} changes no setting"),
        }
        Ok(())
    }

    fn pop_depth(&mut self) -> Fallible<u64> {
        match self.pop() {
            Value::Number(depth @ 1..) => Ok(depth as u64),
            _ => Err(invalid("a depth is a number, and at least 1")),
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Value<'w, C> {
        self.stack.pop().expect("each instruction has its operands")
    }

    /// The same, with a lazy roll made into a plain sequence.
    fn pop_known(&mut self) -> Fallible<Value<'w, C>> {
        self.make_known(self.stack.len() - 1)?;
        Ok(self.pop())
    }

    #[inline(always)]
    fn infix(&mut self, infix: Infix) -> Fallible<()> {
        let [.., Value::Number(left), Value::Number(right)] = &mut self.stack[..] else {
            return self.infix_on_values(infix);
        };
        *left = match infix {
            Infix::Arithmetic(operator) => on_numbers(operator, *left, *right)?,
            Infix::Compare(compare) => compare.holds(*left, *right).into(),
            Infix::Dice | Infix::At => return self.infix_on_values(infix),
        };
        self.stack.pop();
        Ok(())
    }

    #[inline(never)]
    fn infix_on_values(&mut self, infix: Infix) -> Fallible<()> {
        let result = if let Some(number) = self.infix_on_roll(infix)? {
            self.stack.truncate(self.stack.len() - 2);
            Value::Number(number)
        } else {
            let right = self.pop_known()?;
            let left = self.pop_known()?;
            self.context.infix(infix, left, right)?
        };
        self.stack.push(result);
        if let Some(quirk) = self.context.quirk.take() {
            self.warn_of(quirk);
        }
        Ok(())
    }

    fn prefix(&mut self, prefix: Prefix) -> Fallible<()> {
        let result = match (prefix, self.stack.last()) {
            (Prefix::Length, Some(&Value::Roll(roll))) => {
                self.pop();
                Value::Number(self.rolls[roll].count() as i64)
            }
            _ => {
                let operand = self.pop_known()?;
                self.context.prefix(prefix, operand)?
            }
        };
        self.stack.push(result);
        Ok(())
    }

    #[inline(always)]
    fn next_round(&mut self, variable: Slot, exit: usize) -> Fallible<()> {
        let [.., Value::Sequence(sequence), Value::Number(rounds)] = &mut self.stack[..] else {
            unreachable!("a loop has its sequence and its count on the stack")
        };
        if let Some(&element) = sequence.elements.get(*rounds as usize) {
            *rounds += 1;
            return self.store(variable, Value::Number(element));
        }
        self.stack.truncate(self.stack.len() - 2);
        self.next = exit;
        Ok(())
    }

    fn output(&mut self, name: Option<u32>) -> Fallible<()> {
        if self.outputs.len() == MAX_OUTPUTS {
            let message =
                format!("this program has more than {MAX_OUTPUTS} outputs, which is the limit");
            return Err(Problem::new(ErrorKind::Limit, message));
        }
        // A sequence is shown as a die, and not as its sum.
        let value = match self.pop() {
            sequence @ Value::Sequence(_) => Dice::of(sequence, self.context.workspace)?,
            other => other,
        };
        let total = self.context.total(&value)?;
        let name = match name {
            Some(index) => self.filled_in(&self.code.names[index as usize])?,
            None => format!("output {}", self.outputs.len() + 1),
        };
        // Its caller keeps the name a few times, and each total beside its chance.
        self.memory.grow(name.len(), 4)?;
        self.memory.grow(
            total.as_ref().map_or(0, RandomNumber::size),
            2 * size_of::<(i64, f64)>(),
        )?;
        self.outputs.push((name, total));
        Ok(())
    }

    fn filled_in(&self, parts: &[NamePart]) -> Fallible<String> {
        self.context
            .workspace
            .charge(parts.len(), price::ALLOCATION)?;
        let text = |part: &NamePart| match *part {
            NamePart::Text(ref text) => Ok(text.clone()),
            NamePart::Variable(slot) => self
                .scope
                .value(slot)
                .map(Value::in_name)
                .ok_or_else(|| self.unbound(slot)),
        };
        parts.iter().map(text).collect()
    }

    #[cold]
    fn unbound(&self, slot: Slot) -> Problem {
        let name = shortened(&self.code.variables[slot as usize]);
        let advice = if name.ends_with('D') {
            "; dice have a small `d`"
        } else {
            ""
        };
        let message = format!(
            "the variable `{name}` has no value; give it one first, as in `{name}: 3`{advice}"
        );
        Problem::new(ErrorKind::Unbound, message)
    }

    #[cold]
    fn warn_of(&mut self, quirk: Quirk) {
        self.warn(match quirk {
            Quirk::LeakedParameter => "the site's answer may differ: there, what one case of a call assigns to this parameter can reach the next case",
            Quirk::LostChance => "the site's answer may differ: this is the empty die, but there it is a die whose chance is lost",
            Quirk::AtMostSequence => "the site's answer differs: it works out dice `<=` a sequence as `>`",
        });
    }

    /// Warns of the instruction that is running, once.
    #[cold]
    fn warn(&mut self, message: &str) {
        let span = self.code.spans[self.next - 1];
        let is_known = self
            .warnings
            .iter()
            .any(|warning| warning.span() == Some(span));
        if !is_known && self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(invalid(message).at(span));
        }
    }
}

#[cold]
fn no_condition<C: Chance>(value: &Value<C>) -> Problem {
    let advice = match value {
        Value::Dice(_) => {
            "; to test a roll, pass the dice to a function whose parameter is a number, as in `function: f ROLL:n { if ROLL > 3 { … } }` and `[f d6]`"
        }
        _ => "",
    };
    invalid(format!(
        "`if` needs a number, but this is {}{advice}",
        value.kind()
    ))
}
