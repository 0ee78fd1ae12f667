import { report } from "dicevm";
import type { Reply, Shown, Task } from "../messages";
import { answer, questionOf, seriesOf } from "./answers";
import { type Plan, planOf } from "./plan";

/** A roll with more dice than this shows only its result. */
const MAX_DICE_SHOWN = 300;

function rolled({ series, settings: { params } }: Plan): Shown[] {
  return series.map(({ name, text, program }) => {
    const roll = program.roll({ params, bigint: true });
    const result = typeof roll.outcome === "object" ? String(roll).split(" = ").at(-1) : roll.outcome;
    const parts = roll.faces.length > MAX_DICE_SHOWN ? [{ text: `${roll.faces.length} dice` }] : roll.parts;
    return { name: name ?? text, parts, result: String(result), critical: roll.critical };
  });
}

function file(plan: Plan, { kind, state, method = { simulated: [], rolls: 1, seed: 0 } }: Task): Reply {
  const written = report(seriesOf(plan), questionOf(plan, state, method));
  if (kind === "csv") return { kind: "file", name: "odds.csv", type: "text/csv", text: written.csv };
  if (written.svg === null) return { kind: "failed", message: "There is nothing to draw." };
  return { kind: "file", name: "odds.svg", type: "image/svg+xml", text: written.svg };
}

onmessage = ({ data: task }: MessageEvent<Task>) => {
  const send = (reply: Reply) => postMessage(reply);
  try {
    const plan = planOf(task.state);
    if (task.kind === "odds") answer(plan, task.state, send);
    else send(task.kind === "roll" ? { kind: "rolled", rolls: rolled(plan) } : file(plan, task));
  } catch (error) {
    send({ kind: "failed", message: error instanceof Error ? error.message : String(error) });
  }
  send({ kind: "done" });
};
