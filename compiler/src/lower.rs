//! From the typed form to bytecode. Terms are never added, removed, merged or reordered, because a
//! seed fixes their dice.
//!
//! Each expression expands into a short list of tasks: lower these operands, then emit this. The
//! tasks wait on a stack of our own, so that a long chain of operators needs no deep recursion.

use std::collections::BTreeMap;

use dicevm_vm::{
    Binary, Builder, Code, Fallible, Fields, Gather, Limits, Map, NumberOp, Op, OpenBlock, PoolOp,
    Sides, Site, Slots, Span, Step, Unary,
};
use smallvec::SmallVec;

use crate::ir::{Expr, ExprId, ForExpr, Ir, LoopExpr, Type, TypedDie, TypedExpr, unnoted};
use crate::syntax::IdRange;
use crate::warnings::invalid;

/// `held_as_pool` is what `bindings` found.
#[inline]
pub(crate) fn lower(
    ir: &Ir,
    root: ExprId,
    held_as_pool: &[bool],
    limits: &Limits,
) -> Fallible<Box<Code>> {
    let terms = ir
        .ids()
        .filter(|&id| matches!(ir[id].expr, Expr::Roll { .. }))
        .count();
    let mut lowering = Lowering {
        ir,
        code: Builder::new(*limits, ir.ids().len(), terms),
        tasks: SmallVec::new(),
        blocks: Vec::new(),
        held_as_pool,
        slots: vec![0; held_as_pool.len()],
        hoisted: BTreeMap::new(),
        branch_depth: 0,
    };
    let is_record = ir[root].gives == Type::Record;
    lowering.expand(
        root,
        if is_record {
            Type::Record
        } else {
            Type::Number
        },
    )?;
    while let Some(task) = lowering.tasks.pop() {
        lowering.run(task)?;
    }
    Ok(lowering.code.finish())
}

/// An expression that has blocks, with what its instruction needs.
#[derive(Clone, Copy)]
enum Opener<'a> {
    If,
    Let {
        value: ExprId,
    },
    Unpack {
        holders: IdRange<ExprId>,
    },
    For(&'a ForExpr, Gather),
    Loop(&'a LoopExpr),
    Repeat {
        into_pool: bool,
        steps: u64,
        body: Span,
    },
}

#[derive(Clone, Copy)]
enum Task<'a> {
    /// Leaves an expression on the stack of numbers or of pools.
    Lower(ExprId, Type),
    Emit(Op, Site),
    /// Emits the instruction of a `Roll`, whose rolled numbers are on the stack.
    Roll(ExprId),
    /// The same for a `Modify`.
    Modify(ExprId),
    /// Changes the sign of each element of the top pool.
    Negate(Site),
    /// Turns the pool of this expression into its total.
    Total(ExprId),
    /// Makes a record for these holders.
    Record(IdRange<ExprId>, Site),
    /// Opens the first block of an expression.
    Open(ExprId, Opener<'a>),
    /// Ends a first branch, a test, or the next state of a loop.
    EndPart,
    Close(ExprId),
    /// Binds an operand of a `Hoist`, which is on the stack.
    Hoist(ExprId),
    /// Unbinds it.
    EndHoist,
    /// Fails with an expression's doom, now that its operands have had their turn.
    Fail(ExprId),
}

struct Lowering<'a> {
    ir: &'a Ir,
    code: Builder,
    /// The next is the last.
    tasks: SmallVec<[Task<'a>; 12]>,
    /// The open blocks, the innermost last.
    blocks: Vec<OpenBlock>,
    held_as_pool: &'a [bool],
    /// Indexed like that: the slot of each value that is bound.
    slots: Vec<u16>,
    /// The slot of each operand that was rolled early, and has not been used yet.
    hoisted: BTreeMap<ExprId, u16>,
    /// How many open blocks a roll might skip. Outside them, what is sure to fail is refused now.
    branch_depth: usize,
}

fn number<'a>(id: ExprId) -> Task<'a> {
    Task::Lower(id, Type::Number)
}

fn pool<'a>(id: ExprId) -> Task<'a> {
    Task::Lower(id, Type::Pool)
}

fn record<'a>(id: ExprId) -> Task<'a> {
    Task::Lower(id, Type::Record)
}

impl<'a> Lowering<'a> {
    /// Has `tasks` run next, in their order.
    #[inline]
    fn next(&mut self, tasks: impl IntoIterator<Item = Task<'a>, IntoIter: DoubleEndedIterator>) {
        for task in tasks.into_iter().rev() {
            self.tasks.push(task);
        }
    }

    /// Has those of `numbers` that need a roll lowered next. The others go into an instruction.
    #[inline]
    fn next_if_rolled(&mut self, numbers: &[ExprId]) {
        let ir = self.ir;
        self.next(
            numbers
                .iter()
                .copied()
                .filter(|&id| ir.value(id).is_none())
                .map(number),
        );
    }

    #[inline]
    fn run(&mut self, task: Task<'a>) -> Fallible<()> {
        let ir = self.ir;
        match task {
            Task::Lower(id, want) => self.expand(id, want)?,
            Task::Emit(op, site) => self.code.push(op, site),
            Task::Roll(id) => self.emit_roll(&ir[id]),
            Task::Modify(id) => self.emit_modifier(&ir[id]),
            Task::Negate(site) => {
                self.code
                    .modify(Step::Map(Map::Unary(Unary::Negate)), false, site)
            }
            Task::Total(id) => self.code.total(ir.is_term(id), unnoted(ir[id].site.span)),
            Task::Open(id, opener) => {
                let block = self.open(opener, ir[id].site)?;
                self.blocks.push(block);
                self.branch_depth += usize::from(may_be_skipped(&ir[id].expr));
            }
            Task::Record(holders, site) => self.code.push(Op::Record(self.fields(holders)), site),
            Task::EndPart => self
                .code
                .end_part(self.blocks.last_mut().expect("a block is open")),
            Task::Close(id) => {
                self.code.close(self.blocks.pop().expect("a block is open"));
                self.branch_depth -= usize::from(may_be_skipped(&ir[id].expr));
            }
            Task::Hoist(operand) => {
                let (block, slot) = self.code.open_let(false, unnoted(ir[operand].site.span))?;
                self.blocks.push(block);
                self.hoisted.insert(operand, slot);
            }
            Task::EndHoist => self.code.close(self.blocks.pop().expect("a block is open")),
            Task::Fail(id) => return Err(ir.doom_of(id).expect("it is doomed").clone()),
        }
        Ok(())
    }

    fn expand(&mut self, id: ExprId, want: Type) -> Fallible<()> {
        let ir = self.ir;
        let TypedExpr {
            ref expr,
            gives,
            site,
        } = ir[id];
        if let Some(slot) = self.hoisted.remove(&id) {
            self.code
                .push(Op::Load { pool: false, slot }, unnoted(site.span));
            return Ok(());
        }
        if self.branch_depth == 0 && ir.doom_of(id).is_some() {
            self.tasks.push(Task::Fail(id));
        }
        match (gives, want) {
            (Type::Number, Type::Pool) => {
                self.next([
                    number(id),
                    Task::Emit(Op::Pool(PoolOp::List(1)), unnoted(site.span)),
                ]);
                return Ok(());
            }
            (Type::Pool, Type::Number) if self.builds_pool(expr) => {
                self.tasks.push(Task::Total(id))
            }
            (Type::Number | Type::Pool | Type::Record, _) => {}
        }
        let emit = |op| Task::Emit(op, site);
        match *expr {
            Expr::Constant(value) => self.code.push(Op::Number(NumberOp::Constant(value)), site),
            Expr::Unary(operator, operand) => {
                self.next([number(operand), emit(Op::Number(NumberOp::Unary(operator)))])
            }
            Expr::Binary(operator, left, right) => self.binary(operator, left, right, site),
            Expr::Total(inner) => self.next([number(inner)]),
            Expr::Length(inner) => self.next([pool(inner), emit(Op::Pool(PoolOp::Length))]),
            Expr::Count {
                pool: inner,
                compare,
                number: against,
                is_pool_first,
            } => {
                let [first, second] = if is_pool_first {
                    [pool(inner), number(against)]
                } else {
                    [number(against), pool(inner)]
                };
                self.next([first, second, emit(Op::Pool(PoolOp::Count(compare)))]);
            }
            Expr::Nth { pool: inner, rank } => {
                self.next([pool(inner), number(rank), emit(Op::Pool(PoolOp::Nth))])
            }
            Expr::Commonest(inner) => self.next([pool(inner), emit(Op::Pool(PoolOp::Commonest))]),
            Expr::Roll { count, ref die } => {
                self.tasks.push(Task::Roll(id));
                if let TypedDie::Rolled(sides, _) = *die {
                    self.tasks.push(number(sides));
                }
                self.next_if_rolled(count.as_slice());
            }
            Expr::Modify {
                pool: inner,
                step,
                extends_term,
                ..
            } => {
                self.tasks.push(Task::Modify(id));
                if !extends_term {
                    self.next_if_rolled(&step.numbers().collect::<SmallVec<[ExprId; 4]>>());
                }
                self.tasks.push(pool(inner));
            }
            Expr::Negated(inner) if want == Type::Number => self.next([
                number(inner),
                emit(Op::Number(NumberOp::Unary(Unary::Negate))),
            ]),
            Expr::Negated(inner) => self.next([pool(inner), Task::Negate(site)]),
            Expr::List(items) => {
                self.tasks
                    .push(emit(Op::Pool(PoolOp::List(ir[items].len() as u32))));
                self.next(ir[items].iter().copied().map(number));
            }
            Expr::Join(left, right) => {
                self.next([pool(left), pool(right), emit(Op::Pool(PoolOp::Join))])
            }
            Expr::Range(from, to) => {
                self.next([number(from), number(to), emit(Op::Pool(PoolOp::Range))])
            }
            Expr::Regroup(regroup, inner) => {
                self.next([pool(inner), emit(Op::Pool(PoolOp::Regroup(regroup)))])
            }
            Expr::Without(left, right) => {
                self.next([pool(left), pool(right), emit(Op::Pool(PoolOp::Without))])
            }
            Expr::Deal { cards, deck } => {
                self.next([number(cards), pool(deck), emit(Op::Pool(PoolOp::Deal))])
            }
            Expr::Choose {
                player,
                count,
                options,
            } => {
                let takes_count = count.is_some();
                self.next([
                    pool(options),
                    emit(Op::Pool(PoolOp::Choose {
                        player,
                        takes_count,
                    })),
                ]);
                self.next(count.map(number));
            }
            Expr::Expect {
                subject,
                holds,
                is_word,
            } => self.next([
                number(subject),
                number(holds),
                emit(Op::Number(NumberOp::Expect { is_word })),
            ]),
            Expr::If {
                condition,
                then,
                otherwise,
            } => self.next([
                number(condition),
                Task::Open(id, Opener::If),
                Task::Lower(then, want),
                Task::EndPart,
                Task::Lower(otherwise, want),
                Task::Close(id),
            ]),
            Expr::Let { value, body } => {
                let held = self.held(value);
                self.next([
                    Task::Lower(value, held),
                    Task::Open(id, Opener::Let { value }),
                    Task::Lower(body, want),
                    Task::Close(id),
                ]);
            }
            Expr::Load { value } => self.code.push(
                Op::Load {
                    pool: self.held(value) == Type::Pool,
                    slot: self.slots[value.index()],
                },
                site,
            ),
            Expr::Bound(_) => unreachable!("a holder is only loaded"),
            Expr::Given { .. } => unreachable!("the checker has replaced it"),
            Expr::Record { holders, items } => {
                self.tasks.push(Task::Record(holders, site));
                for (&holder, &item) in ir[holders].iter().zip(&ir[items]).rev() {
                    self.tasks.push(Task::Lower(item, self.held(holder)));
                }
            }
            Expr::Unpack {
                holders,
                record: inner,
                body,
            } => self.next([
                record(inner),
                Task::Open(id, Opener::Unpack { holders }),
                Task::Lower(body, want),
                Task::Close(id),
            ]),
            Expr::For(ref each) => {
                self.next([
                    if want == Type::Record {
                        record(each.value)
                    } else {
                        number(each.value)
                    },
                    Task::Close(id),
                ]);
                self.next(
                    each.test
                        .into_iter()
                        .flat_map(|test| [number(test), Task::EndPart]),
                );
                let gather = match want {
                    Type::Number => Gather::Total,
                    Type::Pool => Gather::List,
                    Type::Record => Gather::Totals(each.sums),
                };
                self.next([pool(each.pool), Task::Open(id, Opener::For(each, gather))]);
            }
            Expr::Loop(ref rounds) => self.next([
                record(rounds.start),
                Task::Open(id, Opener::Loop(rounds)),
                number(rounds.test),
                Task::EndPart,
                record(rounds.next),
                Task::EndPart,
                Task::Lower(rounds.result, want),
                Task::Close(id),
            ]),
            Expr::Repeat {
                rounds,
                body,
                written,
                cost,
            } => {
                let opener = Opener::Repeat {
                    into_pool: want == Type::Pool,
                    steps: cost,
                    body: written,
                };
                self.next([
                    number(rounds),
                    Task::Open(id, opener),
                    number(body),
                    Task::Close(id),
                ])
            }
            Expr::Hoist { operands, body } => {
                self.next(ir[operands].iter().map(|_| Task::EndHoist));
                self.tasks.push(number(body));
                self.next(
                    ir[operands]
                        .iter()
                        .flat_map(|&operand| [number(operand), Task::Hoist(operand)]),
                );
            }
            Expr::Refused(reason) => return Err(invalid(site.span, reason)),
        }
        Ok(())
    }

    /// Whether an expression that gives a pool builds it even when only its total is wanted.
    fn builds_pool(&self, expr: &Expr) -> bool {
        if let Expr::Load { value } = *expr {
            return self.held(value) == Type::Pool;
        }
        !matches!(
            expr,
            Expr::Negated(_)
                | Expr::If { .. }
                | Expr::Let { .. }
                | Expr::Unpack { .. }
                | Expr::Repeat { .. }
                | Expr::For(_)
                | Expr::Loop(_)
        )
    }

    #[inline]
    fn binary(&mut self, operator: Binary, left: ExprId, right: ExprId, site: Site) {
        let site = self.ir.blame(operator, right, site);
        // A constant draws no dice, so it may change sides.
        let commutes = matches!(
            operator,
            Binary::Add | Binary::Multiply | Binary::Min | Binary::Max
        );
        let (left, right) = if commutes && self.ir.value(left).is_some() {
            (right, left)
        } else {
            (left, right)
        };
        match self.ir.value(right) {
            Some(right) => self.next([
                number(left),
                Task::Emit(Op::Number(NumberOp::BinaryWith(operator, right)), site),
            ]),
            None => self.next([
                number(left),
                number(right),
                Task::Emit(Op::Number(NumberOp::Binary(operator)), site),
            ]),
        }
    }

    fn emit_roll(&mut self, roll: &TypedExpr) {
        let Expr::Roll { count, ref die } = roll.expr else {
            unreachable!("the task is for a roll")
        };
        let sides = match die {
            TypedDie::Fixed(faces) => Sides::Fixed(faces.clone()),
            TypedDie::Rolled(_, numbering) => Sides::Rolled(*numbering),
        };
        self.code.roll(
            count.map_or(Some(1), |count| self.ir.value(count)),
            sides,
            roll.site,
        );
    }

    fn emit_modifier(&mut self, modify: &TypedExpr) {
        let Expr::Modify {
            step,
            written,
            extends_term,
            ..
        } = modify.expr
        else {
            unreachable!("the task is for a modifier")
        };
        self.code.modify(
            step.map(|number| self.ir.value(number)),
            extends_term,
            Site {
                span: written,
                ..modify.site
            },
        );
    }

    /// What a name holds of this value.
    fn held(&self, value: ExprId) -> Type {
        if self.held_as_pool[value.index()] {
            Type::Pool
        } else {
            Type::Number
        }
    }

    fn fields(&self, holders: IdRange<ExprId>) -> Fields {
        let pools = self.ir[holders]
            .iter()
            .filter(|&&holder| self.held(holder) == Type::Pool)
            .count();
        Fields {
            numbers: (self.ir[holders].len() - pools) as u16,
            pools: pools as u16,
        }
    }

    /// Notes that the `block` binds a `value` to this `slot`.
    fn bind(&mut self, block: &OpenBlock, value: ExprId, slot: u16) {
        self.slots[value.index()] = slot;
        if let Some(name) = self.ir.names.get(&value) {
            self.code
                .name_slot(block, self.held(value) == Type::Pool, slot, name.clone());
        }
    }

    fn share_out(
        &mut self,
        block: &OpenBlock,
        holders: IdRange<ExprId>,
        Slots {
            mut numbers,
            mut pools,
        }: Slots,
    ) {
        for &holder in &self.ir[holders] {
            let slots = if self.held(holder) == Type::Pool {
                &mut pools
            } else {
                &mut numbers
            };
            self.bind(block, holder, slots.next().expect("each field has a slot"));
        }
    }

    fn open(&mut self, opener: Opener, site: Site) -> Fallible<OpenBlock> {
        match opener {
            Opener::If => self.code.open_if(site),
            Opener::Let { value } => {
                let (block, slot) = self.code.open_let(self.held(value) == Type::Pool, site)?;
                self.bind(&block, value, slot);
                Ok(block)
            }
            Opener::Unpack { holders } => {
                let (block, slots) = self.code.open_unpack(self.fields(holders), site)?;
                self.share_out(&block, holders, slots);
                Ok(block)
            }
            Opener::For(each, gather) => {
                let (block, slot) = self.code.open_for(gather, each.cost, site)?;
                self.bind(&block, each.element, slot);
                Ok(block)
            }
            Opener::Loop(the_loop) => {
                let (block, state, rounds) = self.code.open_loop(
                    the_loop.kind,
                    self.fields(the_loop.holders),
                    the_loop.cost,
                    site,
                )?;
                self.share_out(&block, the_loop.holders, state);
                self.bind(&block, the_loop.rounds, rounds);
                Ok(block)
            }
            Opener::Repeat {
                into_pool,
                steps,
                body,
            } => self.code.open_repeat(into_pool, steps, site, body),
        }
    }
}

fn may_be_skipped(block: &Expr) -> bool {
    !matches!(block, Expr::Let { .. } | Expr::Unpack { .. })
}
