// What a program can do in both entries of the package.

import { HIDDEN, type Hidden, hide } from "../hidden.js";
import { cached, call, type Dice, diceOf, idOf, lend, parse, type Source, totalFrom } from "../native.js";
import {
  combined,
  type Options,
  refuseOptions,
  seedOf,
  type Settings,
  settingsOf,
  textOf,
  type Total,
} from "../options.js";
import type { Warning } from "../outcome.js";
import { Roll, rolled } from "../roll.js";

interface Description {
  openParams: string[];
  warnings: Warning[];
  hasPlainTotal?: boolean;
  hasChoices?: boolean;
}

/** @internal */
export function sourceOf(what: string | Program, settings: Settings | undefined): Source {
  if (typeof what !== "string" && !(what instanceof Program)) throw new TypeError("dice must be text or a Program");
  if (typeof what !== "string" && settings === undefined) return what[HIDDEN]().source;
  const earlier = typeof what === "string" ? { text: what, settings: "{}" } : what[HIDDEN]().source;
  const json = combined(earlier.settings, settings);
  return call(() => cached(earlier.text, json));
}

/** @internal The same for a program, which has no dice of its own. */
export function sourceToKeep(what: string | Program, settings: Settings | undefined): Source {
  refuseOptions(settings, ["seed", "bigint"], "give it to each roll, or use a `Roller`");
  return sourceOf(what, settings);
}

/** @internal */
export function totalOf<Big extends boolean>(source: Source, dice: Dice, isBig: Big | undefined): Total<Big> {
  const total = call((module) => (lend(dice), module.total(idOf(source))));
  return totalFrom(total, isBig) as Total<Big>;
}

/** Compiles `text`. A parameter that is given no value stays open, and gets one at each call. */
export function compile(text: string | Program, settings?: Settings): Program {
  return new Program(sourceToKeep(text, settings));
}

/** Rolls `text` once, and keeps every die. Text that comes again is not compiled again. */
export function roll<Big extends boolean = false>(text: string | Program, options?: Options<Big>): Roll<Big> {
  return rolled(sourceOf(text, options), diceOf(seedOf(options)), "random", options?.bigint);
}

/** Compiled text. Its methods take further settings, such as values for its open parameters. */
export class Program {
  /** The text, as it was given. */
  readonly source: string;
  /** @internal */
  readonly [HIDDEN]: Hidden<{ source: Source; description?: Description }>;

  /** @internal */
  constructor(source: Source) {
    this.source = source.text;
    this[HIDDEN] = hide({ source });
  }

  private get described(): Description {
    const data = this[HIDDEN]();
    return (data.description ??= parse<Description>(call((module) => module.describe(idOf(data.source)))));
  }

  /** The lower-case names of the parameters that have no value yet. */
  get openParams(): readonly string[] {
    return this.described.openParams;
  }

  /** What is valid in it but probably not meant. There are none while parameters are open. */
  get warnings(): readonly Warning[] {
    return this.described.warnings;
  }

  /** Whether its total says all there is of a roll. That is not known while parameters are open. */
  get hasPlainTotal(): boolean | undefined {
    return this.described.hasPlainTotal;
  }

  /** Whether it has a `choose` or a `rival`. That is not known while parameters are open. */
  get hasChoices(): boolean | undefined {
    return this.described.hasChoices;
  }

  /** The same text with further parameters or settings. */
  bind(settings: Settings): this {
    const sameClass = this.constructor as new (source: Source) => this;
    return new sameClass(sourceToKeep(this, settings));
  }

  /** Rolls once, and keeps every die. */
  roll<Big extends boolean = false>(options?: Options<Big>): Roll<Big> {
    return roll(this, options);
  }

  /** Rolls once, for the total alone. */
  total<Big extends boolean = false>(options?: Options<Big>): Total<Big> {
    return totalOf(sourceOf(this, options), diceOf(seedOf(options)), options?.bigint);
  }

  /** The roll whose dice show `faces`, in the order in which they are drawn. */
  replay<Big extends boolean = false>(faces: readonly (number | bigint)[], options?: Options<Big>): Roll<Big> {
    const texts = Array.from(faces, (face) => textOf("a face", face));
    if (!texts.every((text) => /^-?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text))) {
      throw new TypeError("each face must be a whole number of 64 bits");
    }
    return rolled(sourceOf(this, options), diceOf(0n), texts.join(), options?.bigint);
  }

  /**
   * A roll whose dice come from elsewhere, such as another library's generator. For each die, `pick` is given its
   * number of faces, and answers with the one that shows, counting from 1 for the lowest.
   */
  rollWith<Big extends boolean = false>(pick: (faces: number) => number, options?: Options<Big>): Roll<Big> {
    refuseOptions(options, ["seed"], "`pick` decides the dice");
    const source = sourceOf(this, options);
    const failures: unknown[] = [];
    const pickOrNoteFailure = (faces: number) => {
      try {
        return pick(faces);
      } catch (error) {
        failures.push(error);
      }
    };
    try {
      const summary = call((module) => module.roll_with(idOf(source), pickOrNoteFailure));
      return new Roll(source, summary, options?.bigint);
    } catch (error) {
      throw failures.length > 0 ? failures[0] : error;
    }
  }

  /** What `compile(source, settings)` makes it of again. */
  toJSON(): { source: string; settings: Settings } {
    return { source: this.source, settings: settingsOf(this[HIDDEN]().source.settings) };
  }
}
