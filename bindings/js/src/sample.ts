import { DiceError } from "./error.js";
import { call, type Dice, idOf, lend, parse, type Source } from "./native.js";
import { checkIsRecord, type Options, type Param } from "./options.js";
import type { Outcome } from "./outcome.js";

/** The value of a parameter in each roll. */
type Column = ArrayLike<number | bigint>;

export type Totals<Big extends boolean> = Big extends true ? BigInt64Array : Float64Array;

export interface SampleOptions<Big extends boolean = false> extends Omit<Options<Big>, "params"> {
  /** A parameter may be an array, with a value for each roll. */
  params?: Readonly<Record<string, Param | Column>>;
  /** An array to fill. */
  out?: Totals<Big>;
}

/** Rows go to the module this many at a time, which bounds its memory. A seeded sample depends on these. */
const SLICE_WITH_VALUES = 32_768;
const SLICE_OF_OUTCOMES = 4_096;

/** @internal The parameters that hold for every roll, and those that have a value for each. */
export function split(params: SampleOptions["params"] = {}): [Record<string, Param>, Map<string, Column>] {
  checkIsRecord("`params`", params);
  const fixed: [string, Param][] = [];
  const columns = new Map<string, Column>();
  for (const [name, value] of Object.entries(params)) {
    if (typeof value !== "object" || value === null) fixed.push([name, value]);
    else
      columns.set(
        call((module) => module.param_name(name)),
        value,
      );
  }
  return [Object.fromEntries(fixed), columns];
}

/** @internal */
export function checkSize(size: number) {
  if (!Number.isInteger(size) || size < 0 || size >= 2 ** 31)
    throw new TypeError("the size must be a whole number from 0");
}

/** @internal */
export function arrayFor(size: number, out: unknown, isBig: boolean | undefined): Float64Array | BigInt64Array {
  checkSize(size);
  const kind = isBig ? BigInt64Array : Float64Array;
  if (out === undefined) return new kind(size);
  if (out instanceof kind && out.length === size) return out;
  throw new TypeError(`\`out\` must be a ${kind.name} of length ${size}`);
}

/** @internal There is one of the `columns` for each open parameter. */
export function fill(source: Source, dice: Dice, out: Float64Array | BigInt64Array, columns: Column[]) {
  if (columns.length === 0) return call((module) => (lend(dice), module.fill(idOf(source), out, out.length)));
  if (columns.some((column) => column.length !== out.length)) {
    throw new TypeError(`each array of parameters must have length ${out.length}`);
  }
  for (let first = 0; first < out.length; first += SLICE_WITH_VALUES) {
    const slice = out.subarray(first, first + SLICE_WITH_VALUES);
    const values = valuesOf(columns, first, slice.length);
    try {
      call((module) => (lend(dice), module.fill_with(idOf(source), slice, slice.length, values)));
    } catch (error) {
      throw error instanceof DiceError && error.row !== null ? inRow(error, first + error.row) : error;
    }
  }
}

function valuesOf(columns: Column[], first: number, rows: number): Float64Array {
  const values = new Float64Array(columns.length * rows);
  columns.forEach((column, place) => {
    for (let row = 0; row < rows; row++) {
      const given = column[first + row];
      const value = typeof given === "bigint" ? Number(given) : given;
      if (!Number.isSafeInteger(value))
        throw new TypeError(`row ${first + row}: a value must be a whole number under 2**53`);
      values[place * rows + row] = value;
    }
  });
  return values;
}

function inRow(error: DiceError, row: number): DiceError {
  const renumbered = (text: string) => text.replace(`row ${error.row}:`, `row ${row}:`);
  return new DiceError({ ...error, row, message: renumbered(error.message), rendered: renumbered(error.rendered) });
}

/** @internal */
export function outcomeColumns(source: Source, dice: Dice, size: number, isBig?: boolean): Record<string, Outcome[]> {
  checkSize(size);
  const fields = new Map<string, Outcome[]>();
  // Even no rolls have the names of their fields.
  for (let first = 0; first < Math.max(size, 1); first += SLICE_OF_OUTCOMES) {
    const rolls = Math.min(SLICE_OF_OUTCOMES, size - first);
    const json = call((module) => (lend(dice), module.columns(idOf(source), rolls)));
    for (const [name, values] of parse<[string | null, Outcome[]][]>(json, isBig)) {
      const known = fields.get(name ?? "outcome");
      if (known) known.push(...values);
      else fields.set(name ?? "outcome", values);
    }
  }
  return Object.fromEntries(fields);
}
