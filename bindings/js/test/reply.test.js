import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as full from "dicevm";
import * as small from "dicevm/roll";

for (const [entry, { compile, DiceError, markdownText, reply, Roller }] of Object.entries({ full, small })) {
  test(`${entry}: a reply has each roll, and they are like any other`, () => {
    const options = { params: { str: 3 }, rules: "def attack(bonus) = 1d20 + bonus" };
    const { markdown, rolls, error } = reply("!r 6#4d6kh3; attack(@str) adv shove", { ...options, seed: 1 });
    assert.equal(error, null);
    assert.deepEqual(
      rolls.map((roll) => roll.markdown),
      markdown.split("\n"),
    );
    const { comment, faces, total } = rolls[6];
    assert.deepEqual([comment, faces.length, total], ["shove", 2, Math.max(...faces) + 3]);
    assert.equal(new Roller(1).reply("6#4d6kh3").markdown, markdown.slice(0, markdown.lastIndexOf("\n")));
  });

  test(`${entry}: a player's mistake is a reply, and the host's is thrown`, () => {
    const { markdown, rolls, error } = reply("1d4 🎲; 3d+2");
    assert.ok(error instanceof DiceError && markdown.includes(markdownText(error.message)));
    assert.deepEqual([rolls, error.span], [[], [8, 10]]);
    assert.equal(reply("3d+2", { defaultDie: 1 }).rolls[0].total, 5);
    assert.equal(reply("1d1 \ud83c").rolls[0].total, 1);
    assert.equal(reply("2**60+1d1").rolls[0].total, 2n ** 60n + 1n);
    assert.throws(() => reply("1d20", { rules: "def broken =" }), DiceError);
    assert.throws(() => reply("1d20", { default_die: 6 }), TypeError);
  });

  test(`${entry}: limits are a public bot's unless others are given`, () => {
    assert.equal(reply("600d6; 600d6").error.kind, "limit");
    assert.equal(reply("600d6; 600d6", { limits: { dice: 2000 } }).error, null);
    assert.equal(reply(`${"1+".repeat(300)}1`, { limits: { dice: 2000 } }).error.kind, "limit");
  });

  test(`${entry}: dice may come from elsewhere`, () => {
    assert.equal(compile("1d6 + 1dF").rollWith((faces) => faces).text, "[6]+[1]");
    assert.equal(compile("2d4").rollWith(() => compile("3").total()).total, 6);
    for (const face of [0, 7, 1.5, "1"]) assert.throws(() => compile("1d6").rollWith(() => face), { kind: "faces" });
  });
}

test("the small entry has the same dice, and says what it leaves out", () => {
  const text = "8d6! + repeat(2, 4d6kh3) + loop (n: 0) while n < 9 do (n: n + 1d4) give n";
  assert.equal(String(small.roll(text, { seed: 5 })), String(full.roll(text, { seed: 5 })));
  assert.match(small.reply("choose(1..2) + 1d6").markdown, /needs exact odds/);
});

test("the manual's bot is five lines, and answers", () => {
  const [, code] = /```js\n(.*?)\n```/s.exec(readFileSync(new URL("../../../docs/bots.md", import.meta.url), "utf8"));
  const [importLine, ...handler] = code.split("\n");
  assert.deepEqual([importLine, handler.length], ['import { reply } from "dicevm/roll";', 4]);
  const onMessage = new Function("reply", `return ${handler.join("\n")}`)(small.reply);
  const sent = [];
  for (const content of ["hello", "!r 1d1"]) onMessage({ content, author: {}, reply: (text) => sent.push(text) });
  assert.deepEqual(sent, ["1d1 (**1**) = `1`"]);
});
