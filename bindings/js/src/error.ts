/** The start and end of a part of a text, in UTF-16 units, as `slice` takes them. */
export type Span = [start: number, end: number];

/** The cause itself, where that is in a text of rules. The `message` leaves out the words that say where. */
export interface InRules {
  span: Span;
  message: string;
}

/** Why text could not be compiled, rolled or analysed. */
export class DiceError extends Error {
  override readonly name = "DiceError";
  /** Such as `"syntax"`, `"unbound"`, `"limit"` or `"budget"`. */
  readonly kind: string;
  /** The cause, if it has one place. */
  readonly span: Span | null;
  /** If the span is in the rules, the index of their text. */
  readonly rules: number | null;
  /** The cause, if it is in the rules. The `span` is then that of the call which led there, if there is one. */
  readonly inRules: InRules | null;
  /** For arrays of parameters, the index of the values that failed. */
  readonly row: number | null;
  /** The message, and the text with a caret under the cause. */
  readonly rendered: string;

  constructor(fields: Pick<DiceError, "kind" | "message"> & Partial<DiceError>) {
    super(fields.message, fields.cause ? { cause: fields.cause } : undefined);
    this.kind = fields.kind;
    this.span = fields.span ?? null;
    this.rules = fields.rules ?? null;
    this.inRules = fields.inRules ?? null;
    this.row = fields.row ?? null;
    this.rendered = fields.rendered ?? `error: ${fields.message}`;
  }
}
