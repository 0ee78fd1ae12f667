// The modifiers that `Parser` finds. They say what was written, and roll nothing.

import type { ComparePoint } from "./compare-point.js";

export abstract class Modifier {
  abstract get name(): string;
  abstract get notation(): string;
  /** Modifiers run by rising order, however they are written. */
  abstract get order(): number;

  toJSON(): object {
    return { ...this, name: this.name, notation: this.notation, type: "modifier" };
  }

  toString(): string {
    return this.notation;
  }
}

/** A modifier that works on the dice that meet its `comparePoint`. */
export abstract class ComparisonModifier extends Modifier {
  readonly comparePoint: ComparePoint | undefined;

  constructor(comparePoint?: ComparePoint | null) {
    super();
    this.comparePoint = comparePoint ?? undefined;
  }

  /** The `letters`, and then the compare point if one was written. */
  protected spelled(letters: string): string {
    return letters + (this.comparePoint ?? "");
  }
}

export class MinModifier extends Modifier {
  constructor(readonly min: number) {
    super();
  }

  get name() {
    return "min";
  }

  get notation() {
    return `min${this.min}`;
  }

  get order() {
    return 1;
  }
}

export class MaxModifier extends Modifier {
  constructor(readonly max: number) {
    super();
  }

  get name() {
    return "max";
  }

  get notation() {
    return `max${this.max}`;
  }

  get order() {
    return 2;
  }
}

export class ExplodeModifier extends ComparisonModifier {
  constructor(
    comparePoint?: ComparePoint | null,
    readonly compound = false,
    readonly penetrate = false,
  ) {
    super(comparePoint);
  }

  get name() {
    return "explode";
  }

  get notation() {
    return this.spelled(`!${this.compound ? "!" : ""}${this.penetrate ? "p" : ""}`);
  }

  get order() {
    return 3;
  }
}

export class ReRollModifier extends ComparisonModifier {
  constructor(
    readonly once = false,
    comparePoint?: ComparePoint | null,
  ) {
    super(comparePoint);
  }

  get name() {
    return "re-roll";
  }

  get notation() {
    return this.spelled(this.once ? "ro" : "r");
  }

  get order() {
    return 4;
  }
}

export class UniqueModifier extends ComparisonModifier {
  constructor(
    readonly once = false,
    comparePoint?: ComparePoint | null,
  ) {
    super(comparePoint);
  }

  get name() {
    return "unique";
  }

  get notation() {
    return this.spelled(this.once ? "uo" : "u");
  }

  get order() {
    return 5;
  }
}

export class KeepModifier extends Modifier {
  constructor(
    readonly end = "h",
    readonly qty = 1,
  ) {
    super();
  }

  get name() {
    return `keep-${this.end}`;
  }

  get notation() {
    return `k${this.end}${this.qty}`;
  }

  get order(): number {
    return 6;
  }
}

export class DropModifier extends KeepModifier {
  constructor(end = "l", qty = 1) {
    super(end, qty);
  }

  get name() {
    return `drop-${this.end}`;
  }

  get notation() {
    return `d${this.end}${this.qty}`;
  }

  get order() {
    return 7;
  }
}

export class TargetModifier extends ComparisonModifier {
  constructor(
    readonly successComparePoint: ComparePoint,
    readonly failureComparePoint: ComparePoint | null = null,
  ) {
    super(successComparePoint);
  }

  get name() {
    return "target";
  }

  get notation() {
    return this.spelled("") + (this.failureComparePoint ? `f${this.failureComparePoint}` : "");
  }

  get order() {
    return 8;
  }

  override toJSON(): object {
    return { ...super.toJSON(), comparePoint: undefined };
  }
}

export class CriticalSuccessModifier extends ComparisonModifier {
  get name() {
    return "critical-success";
  }

  get notation() {
    return this.spelled("cs");
  }

  get order() {
    return 9;
  }
}

export class CriticalFailureModifier extends ComparisonModifier {
  get name() {
    return "critical-failure";
  }

  get notation() {
    return this.spelled("cf");
  }

  get order() {
    return 10;
  }
}

export class SortingModifier extends Modifier {
  constructor(readonly direction = "a") {
    super();
  }

  get name() {
    return "sorting";
  }

  get notation() {
    return `s${this.direction}`;
  }

  get order() {
    return 11;
  }
}
