/** An export that cannot be read. */
export class DataFormatError extends Error {
  override name = "ImportError";

  constructor(readonly data: unknown) {
    super(`this is not an export of a roll: ${String(data)}`);
  }
}

/** Notation that is not text, or that `Parser` has no classes for. */
export class NotationError extends Error {
  override name = "NotationError";

  constructor(readonly notation: unknown) {
    super(`this is not notation of rpg-dice-roller: ${String(notation)}`);
  }
}

export class RequiredArgumentError extends Error {
  constructor(readonly argumentName: string | null = null) {
    super(`the argument \`${argumentName}\` is missing`);
  }
}
