// Exact odds where the budget allows, and otherwise simulations that grow.

import { type Question, tables, type Tables } from "dicevm";
import type { Method, Reply } from "../messages";
import type { State } from "../state";
import { type Plan, problemIn } from "./plan";

/** Each round is shown as it ends, so the first is small. */
const ROUNDS = [250, 1_000, 4_000, 16_000, 64_000, 250_000, 1_000_000, 4_000_000];
/** No round starts after one that took this many milliseconds. */
const LONG_ROUND = 2_500;

export const seriesOf = (plan: Plan) => plan.series.map(({ name, text }) => [name ?? "", text] as const);

/** What the page shows, and a download holds. A control that does not suit the rolls is hidden, and has no say. */
export function questionOf(plan: Plan, state: State, method: Method): Question {
  const base = { ...plan.settings, ...method, sweep: plan.sweep && { [plan.sweep.name]: plan.sweep.values } };
  // One simulated roll of each is enough to show what kind of result it has.
  const probe = (field?: string) => tables(seriesOf(plan), { ...base, field, rolls: 1, simulated: undefined });
  const whole = probe();
  const field = whole.fields.includes(state.field) ? state.field : undefined;
  if (!(field ? probe(field) : whole).hasAmounts) return { ...base, field };
  const asked = plan.sweep ? state.target.trim() && { [state.view]: state.target } : { view: state.view };
  return { ...base, field, ...asked };
}

export function answer(plan: Plan, state: State, send: (reply: Reply) => void) {
  const check = (failures: Tables["failures"]) => {
    const failed = failures.map(({ series, sweep, message, span }) =>
      problemIn(plan.series[series], "error", { message: sweep ? `${message}, with ${sweep}` : message, span }),
    );
    send({ kind: "checked", problems: [...plan.problems, ...failed], params: plan.params });
  };
  check([]);
  const method: Method = { simulated: [], rolls: 1, seed: crypto.getRandomValues(new Uint32Array(1))[0] };
  const question = questionOf(plan, state, method);
  const exact = tables(seriesOf(plan), question);
  method.simulated = exact.failures.filter(({ kind }) => kind === "budget").map(({ series }) => series);

  for (const [round, rolls] of ROUNDS.entries()) {
    const start = performance.now();
    method.rolls = rolls;
    const isExact = method.simulated.length === 0;
    const shown = isExact ? exact : tables(seriesOf(plan), { ...question, ...method });
    const isLast = isExact || round === ROUNDS.length - 1 || performance.now() - start > LONG_ROUND;
    const progress = isLast ? undefined : (round + 1) / ROUNDS.length;
    check(shown.failures);
    send({ kind: "tables", tables: shown, method, isSwept: plan.sweep !== undefined, progress });
    if (isLast) return;
  }
}
