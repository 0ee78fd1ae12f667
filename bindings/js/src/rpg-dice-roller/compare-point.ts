/** A comparison in a modifier, such as the `>=5` of `!>=5`. */
export class ComparePoint {
  constructor(
    readonly operator: string,
    readonly value: number,
  ) {}

  toJSON(): object {
    return { operator: this.operator, type: "compare-point", value: this.value };
  }

  toString(): string {
    return this.operator + this.value;
  }
}
