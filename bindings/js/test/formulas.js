// Random notation that rpg-dice-roller and dicevm read alike. `docs/dialects/rpg-dice-roller.md` lists the rest.

import { MersenneTwister19937, Random } from "random-js";

/** The first `count` formulas of a `seed`. */
export function formulas(count, seed) {
  const random = new Random(MersenneTwister19937.seed(seed));
  const sometimes = (chance, text) => (random.bool(chance) ? text() : "");

  function dice() {
    const number = random.integer(1, 5);
    const kind = random.pick([4, 6, 6, 8, 10, 20, 100, "%", "F", "F.1", "(2*3)"]);
    const [low, high] = { "%": [1, 100], F: [-1, 1], "F.1": [-1, 1], "(2*3)": [1, 6] }[kind] ?? [1, kind];
    const inner = () => random.integer(low + 1, high - 1);
    const point = () => random.pick(["=", ">", ">=", "<", "<="]) + inner();
    // A compare point after another would be read as part of it, so only the last modifier is a target.
    const target = sometimes(0.15, () => point() + sometimes(0.3, () => `f=${low}`));
    const clamp = sometimes(0.1, () => random.pick(["min", "max"]) + inner());
    const explosions = clamp ? ["!", "!p"] : ["!", "!!", "!p", "!!p"];
    const modifiers = [
      clamp,
      sometimes(0.2, () => random.pick(explosions) + sometimes(target ? 1 : 0.4, () => `>=${high}`)),
      sometimes(0.2, () => random.pick(["r", "ro"]) + sometimes(target ? 1 : 0.5, () => `<=${inner()}`)),
      sometimes(high >= 10 && !target ? 0.1 : 0, () => random.pick(["u", "uo"])),
      sometimes(0.3, () => random.pick(["k", "kh", "kl", "dl", "dh"]) + random.integer(1, number)),
      sometimes(0.1, () => random.pick(["cs", "cf"]) + point()),
      sometimes(0.1, () => random.pick(["s", "sa", "sd"])),
    ];
    const count = number === 1 && random.bool() ? "" : number;
    return `${count}d${kind}${modifiers.join("")}${target}${sometimes(0.05, () => " [fire]")}`;
  }

  function group() {
    const plainDice = () => `${random.integer(2, 4)}d${random.pick([6, 8, 10])}`;
    if (random.bool(0.25)) return `{${plainDice()}+${plainDice()}}${random.pick(["", "kh2", "kl1", "dl1"])}`;
    const members = Array.from({ length: random.integer(2, 3) }, () => arithmetic(dice));
    return `{${members.join(random.pick([",", ", "]))}}${random.pick(["", "kh1", "kl1", "dl1", ">=8", ">9f<4"])}`;
  }

  function arithmetic(operand) {
    let text = operand();
    for (let left = random.integer(0, 2); left > 0; left--) {
      const number = () => random.pick(["1", "2", "5", "-3", "1.5", "0.20"]);
      const next = random.pick([() => `+${operand()}`, () => ` - ${operand()}`, () => `+${number()}`, () => "*2"]);
      text += next();
    }
    return text;
  }

  function operand(depth) {
    const inside = () => arithmetic(() => operand(depth + 1));
    const others = [
      group,
      () => `(${inside()})`,
      () => `${random.pick(["floor", "ceil", "abs"])}(${inside()}/4)`,
      () => `${random.pick(["min", "max"])}(${inside()},${inside()})`,
      () => `1d4${random.pick(["^", "**"])}2`,
    ];
    return depth >= 2 || random.bool(0.6) ? dice() : random.pick(others)();
  }

  return Array.from({ length: count }, () => arithmetic(() => operand(0)));
}
