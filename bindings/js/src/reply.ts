import { DiceError } from "./error.js";
import { call, type Dice, diceOf, lend, parse, Source } from "./native.js";
import { checkIsRecord, combined, type Options, seedOf, unsigned } from "./options.js";
import { Roll } from "./roll.js";

export interface ReplyOptions extends Omit<Options, "bigint"> {
  /** The sides of a die that is written with none, as in `3d+2`. */
  defaultDie?: number;
}

/** The answer to a chat message. */
export interface Reply {
  /** What to send. It is never empty, has at most 2,000 characters, and mentions nobody. */
  markdown: string;
  /** Every roll, in order. A total that a number cannot hold exactly is a `bigint`. */
  rolls: Roll[];
  /** What was wrong, which `markdown` then explains to the player. */
  error: DiceError | null;
}

interface ReplyJson {
  markdown: string;
  rolls: { source: string; advantage: string | null; critical: boolean; summary: string }[];
  error: ConstructorParameters<typeof DiceError>[0] | null;
}

let publicBotSettings: string | undefined;

/**
 * Rolls all that a player's `message` asks for: repeats, several rolls, comments, `adv`, and rolls in `[[…]]`.
 * It never throws on a player's text. Each limit that is not given is a public bot's.
 */
export function reply(message: string, options?: ReplyOptions): Reply {
  return replyWith(diceOf(seedOf(options)), message, options);
}

/** @internal */
export function replyWith(dice: Dice, message: string, options: ReplyOptions = {}): Reply {
  if (typeof message !== "string") throw new TypeError("a message must be text");
  checkIsRecord("the options", options);
  const { defaultDie, ...others } = options;
  const sides = defaultDie === undefined ? undefined : unsigned("the default die", defaultDie);
  publicBotSettings ??= `{"limits":${call((module) => module.public_bot_limits())}}`;
  const settings = Object.keys(others).length > 0 ? combined(publicBotSettings, others) : publicBotSettings;
  const json = parse<ReplyJson>(call((module) => (lend(dice), module.reply(message, settings, sides))));

  const rolls = json.rolls.map(({ source, advantage, critical, summary }) => {
    const isUnchanged = !advantage && !critical && !others.advantage;
    const changed = isUnchanged ? settings : JSON.stringify({ ...JSON.parse(settings), advantage, critical });
    const isBig = Math.abs(Number(summary.split("\n")[1])) > Number.MAX_SAFE_INTEGER;
    return new Roll(new Source(source, changed), summary, isBig);
  });
  return { markdown: json.markdown, rolls, error: json.error && new DiceError(json.error) };
}

/** `text` as Markdown that shows just that text, so long as it does not start a line. It mentions nobody. */
export function markdownText(text: string): string {
  return call((module) => module.markdown_text(String(text)));
}
