// The odds of one sheet: exact where the budget allows, and otherwise simulations that grow.

import { type Failure, type Layout, type Progress, type Question, Results } from "dicevm";
import type { Sheet } from "../work/sheet";
import type { Method, Odds, OddsTask, Problem } from "./messages";
import { attempt, LIMITS, type Plan, problemOf, type Roll } from "./plan";

/** Each round is shown as it ends, so the first is small. */
const ROUNDS = [250, 1_000, 4_000, 16_000, 64_000, 250_000, 1_000_000, 4_000_000];
/** No round starts after one that took this many milliseconds. */
const LONG_ROUND = 1_500;
/** For when the user asks. That is some minutes of work. */
const HIGHER_LIMITS = { ...LIMITS, oddsWork: 1e11, oddsMemory: 1 << 30 };

export class Study {
  readonly #series: Roll[];
  readonly #question: Question;
  readonly #method: Method;
  #results: Results;
  /** The index of the latest round. It is `undefined` once there are no more. */
  #round: number | undefined;

  constructor(
    readonly plan: Plan,
    { sheet, triesHarder, method }: OddsTask,
    readonly progress: Progress,
  ) {
    this.#series = plan.rolls.filter((roll) => roll.isReported);
    const isUsed = ([name]: [string, unknown]) => this.#series.some((roll) => roll.params.includes(name));
    const isFixed = ([name]: [string, string]) => !plan.params.sweeps.has(name);
    this.#question = {
      ...plan.settings,
      limits: triesHarder ? HIGHER_LIMITS : LIMITS,
      anydice: plan.outline.isAnyDice ? sheet.text : undefined,
      params: Object.fromEntries([...plan.params.values].filter(isUsed).filter(isFixed)),
      sweep: Object.fromEntries([...plan.params.sweeps].filter(isUsed)),
      fractions: sheet.fractions,
      choices: sheet.choices && plan.outline.hasChoices,
    };
    // With a mistake in the definitions there is no roll, and nothing that needs them.
    if (this.#series.length === 0) this.#question.rules = [];
    this.#method = method ?? { simulated: [], rolls: ROUNDS[0], seed: crypto.getRandomValues(new Uint32Array(1))[0] };
    this.#results = this.#workOut(sheet);
    if (method || plan.outline.isAnyDice) return;

    const tooLarge = this.#results.tables().failures.filter(({ kind }) => kind === "budget");
    this.#method.simulated = [...new Set(tooLarge.map(({ series }) => series))];
    if (tooLarge.length > 0) this.#simulate(0, sheet);
  }

  get goesOn() {
    return this.#round !== undefined;
  }

  goOn(sheet: Sheet) {
    this.#simulate((this.#round ?? 0) + 1, sheet);
  }

  #simulate(round: number, sheet: Sheet) {
    const start = performance.now();
    this.#method.rolls = ROUNDS[round];
    this.#results = this.#workOut(sheet);
    const isLast = round === ROUNDS.length - 1 || performance.now() - start > LONG_ROUND;
    this.#round = isLast ? undefined : round;
  }

  /** The layout is given too, so that a simulation counts the totals that it asks about. */
  #workOut(sheet: Sheet): Results {
    const series = this.#series.map(({ name, text }) => [name ?? "", text] as const);
    const method = this.#method.simulated.length > 0 ? this.#method : {};
    const { exactly, atLeast, atMost } = layoutOf(sheet, this.plan);
    return new Results(series, { ...this.#question, ...method, exactly, atLeast, atMost }, this.progress);
  }

  odds({ sheet, wantsFiles }: OddsTask): Odds {
    const layout = layoutOf(sheet, this.plan);
    const tables = this.#results.tables(layout);
    const failed = new Set(tables.failures.map(({ series }) => series));
    // More rolls would only fail again.
    if (tables.blocks.length === 0 && failed.size > 0) this.#round = undefined;
    const files = wantsFiles ? attempt(() => this.#results.report(layout)) : undefined;
    return {
      tables,
      problems: tables.failures.map((failure) => this.#problemOf(failure, sheet)),
      method: { ...this.#method },
      isOverBudget: this.#method.simulated.length > 0 || tables.failures.some(({ kind }) => kind === "budget"),
      progress: this.#round === undefined ? undefined : (this.#round + 1) / ROUNDS.length,
      files: files instanceof Error ? { refusal: files.message } : files && { csv: files.csv, svg: files.svg },
    };
  }

  #problemOf(failure: Failure, { text }: Sheet): Problem {
    const roll = this.plan.outline.isAnyDice ? { text, start: 0 } : this.#series[failure.series];
    const problem = problemOf(failure, roll, "error");
    return failure.sweep ? { ...problem, message: `${problem.message}, with ${failure.sweep}` } : problem;
  }
}

/** The screen and the files share this one layout. */
function layoutOf(sheet: Sheet, { params }: Plan): Layout {
  const items = (text: string) =>
    text
      .split(/[,，、]/)
      .map((item) => item.trim())
      .filter(Boolean);
  const targets = items(sheet.targets);
  const view = sheet.view && (targets.length > 0 ? { [sheet.view]: targets } : { view: sheet.view });
  const labels = Object.entries(sheet.labels).filter(([, label]) => label.trim());
  return {
    ...view,
    field: sheet.field || undefined,
    order: items(sheet.order),
    against: sheet.against || undefined,
    best: sheet.best || undefined,
    reach: (params.sweeps.size > 0 && sheet.reach.trim()) || undefined,
    title: sheet.title.trim() || undefined,
    labels: Object.fromEntries(labels),
  };
}
