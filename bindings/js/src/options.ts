import { call, parse } from "./native.js";

export type Dialect = "standard" | "d20" | "avrae" | "roll20" | "foundry" | "rpg-dice-roller" | "pydice" | "dicexp";

/** What text may ask for. Each limit that is not given stays as the program has it, or else has its default. */
export interface Limits {
  length?: number;
  nesting?: number;
  expansion?: number;
  dice?: number;
  steps?: number;
  oddsWork?: number;
  oddsMemory?: number;
}

/** A number, or dice as text. */
export type Param = number | bigint | string;

/** How text is compiled. */
export interface Settings {
  dialect?: Dialect;
  /** Texts of definitions. */
  rules?: string | readonly string[];
  limits?: Limits;
  advantage?: "advantage" | "disadvantage" | null;
  /** Doubles the dice, as a critical hit does. */
  critical?: boolean;
  params?: Readonly<Record<string, Param>>;
}

/** Further settings for one call, and how its dice are rolled. */
export interface Options<Big extends boolean = false> extends Settings {
  /** Fixes the dice of this call. */
  seed?: number | bigint;
  /** Gives whole totals as `bigint`, and any other number that is too large to be exact. */
  bigint?: Big;
}

export type Total<Big extends boolean> = Big extends true ? bigint : number;

/** Tight limits for a bot in a public channel. */
export function publicBotLimits(): Required<Limits> {
  const json = call((module) => module.public_bot_limits());
  const { odds_work, odds_memory, ...others } = parse<Record<string, number>>(json);
  return { ...others, oddsWork: odds_work, oddsMemory: odds_memory } as Required<Limits>;
}

/** The module's name for each limit and each kind of advantage. */
const LIMITS: Record<keyof Limits, string> = {
  length: "length",
  nesting: "nesting",
  expansion: "expansion",
  dice: "dice",
  steps: "steps",
  oddsWork: "odds_work",
  oddsMemory: "odds_memory",
};
const ADVANTAGES: Record<string, string> = { advantage: "with", disadvantage: "against" };

/** @internal As the module reads them. */
export interface Plain {
  dialect?: string;
  rules?: readonly string[];
  limits?: Record<string, number>;
  advantage?: string | null;
  critical?: boolean;
  params?: string[][];
}

/** @internal Refuses what has no fields of its own to read, such as a number or a `Map`, and so would be ignored. */
export function checkIsRecord(what: string, value: unknown) {
  if (typeof value !== "object" || value === null || Symbol.iterator in value) {
    throw new TypeError(`${what} must be an object with named fields; \`Object.fromEntries\` makes one of a Map`);
  }
}

/** @internal Refuses the options that a call cannot honour. */
export function refuseOptions(options: object | undefined, names: string[], advice: string) {
  const given = names.find((name) => (options as Record<string, unknown> | undefined)?.[name] !== undefined);
  if (given !== undefined) throw new TypeError(`\`${given}\` would be ignored here; ${advice}`);
}

/** @internal The JSON of `earlier`, with the `later` settings on top. */
export function combined(earlier: string, later: Settings | undefined): string {
  if (later === undefined) return earlier;
  checkIsRecord("the options", later);
  const { dialect, rules, limits, advantage, critical, params, ...others } = later;
  const unknown = Object.keys(others).find((name) => name !== "seed" && name !== "bigint");
  if (unknown !== undefined) throw new TypeError(`there is no option \`${unknown}\`; parameters go in \`params\``);
  const plain: Plain = earlier === "{}" ? {} : JSON.parse(earlier);
  if (dialect !== undefined) plain.dialect = dialect;
  if (rules !== undefined) plain.rules = [rules].flat().map(wellFormed);
  if (critical !== undefined) plain.critical = critical;
  if (advantage !== undefined) plain.advantage = advantage && (ADVANTAGES[advantage] ?? advantage);
  if (limits !== undefined && limits !== null) plain.limits = { ...plain.limits, ...plainLimits(limits) };
  if (params !== undefined && params !== null) {
    checkIsRecord("`params`", params);
    const given = Object.entries(params).map(([name, value]) => [wellFormed(name), textOf(name, value)]);
    plain.params = [...(plain.params ?? []), ...given];
  }
  return JSON.stringify(plain);
}

function plainLimits(limits: Limits): Record<string, number> {
  checkIsRecord("`limits`", limits);
  const plain: Record<string, number> = {};
  for (const [name, value] of Object.entries(limits)) {
    if (!Object.hasOwn(LIMITS, name)) {
      throw new TypeError(`there is no limit \`${name}\`; the limits are ${Object.keys(LIMITS).join(", ")}`);
    }
    if (value !== undefined) plain[LIMITS[name as keyof Limits]] = value;
  }
  return plain;
}

/** @internal The settings that `combined` made this JSON of. */
export function settingsOf(json: string): Settings {
  const { limits, advantage, params, ...same }: Plain = JSON.parse(json);
  const settings = same as Settings;
  const nameOf = (names: Record<string, string>, plain: string) => Object.keys(names).find((it) => names[it] === plain);
  if (limits) {
    settings.limits = Object.fromEntries(Object.entries(limits).map(([name, value]) => [nameOf(LIMITS, name), value]));
  }
  if (advantage) settings.advantage = nameOf(ADVANTAGES, advantage) as Settings["advantage"];
  if (params) settings.params = Object.fromEntries(params);
  return settings;
}

/** @internal Half of a surrogate pair is no character, and cannot cross to the module in JSON. */
export const wellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\ufffd");

/** @internal */
export function textOf(name: string, value: Param): string {
  if (typeof value === "string") return wellFormed(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return inPlainDigits(value);
  throw new TypeError(`\`${name}\` must be an exact number, a bigint or text`);
}

/** Notation would read the `e` of `1e-7` as a modifier or a comment. */
function inPlainDigits(number: number): string {
  const [digits, exponent] = String(Math.abs(number)).split("e-");
  if (exponent === undefined) return String(number);
  return `${number < 0 ? "-" : ""}0.${"0".repeat(Number(exponent) - 1)}${digits.replace(".", "")}`;
}

/** @internal */
export function unsigned(name: string, value: number | bigint): bigint {
  const isWhole = typeof value === "bigint" || Number.isSafeInteger(value);
  if (isWhole && value >= 0 && value < 2n ** 64n) return BigInt(value);
  throw new TypeError(`${name} must be a whole number from 0 to 2**64 - 1`);
}

/** @internal */
export function seedOf(options: { seed?: number | bigint } | undefined): bigint | undefined {
  return options?.seed === undefined ? undefined : unsigned("a seed", options.seed);
}
