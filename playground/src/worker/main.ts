// The engine's thread. One such worker has the odds, and another the rolls, so that a roll never waits for odds.

import { messageOf } from "../dom";
import { inputsOf, type OddsReply, type OddsTask, type RollTask, type ShownRoll } from "./messages";
import { planOf } from "./plan";
import { rollsOf } from "./rolls";
import { Study } from "./study";

/** Milliseconds between two reports of progress. */
const PROGRESS_INTERVAL = 100;

const send = (reply: OddsReply | ShownRoll[]) => postMessage(reply);

let latest: { inputs: string; study: Study } | undefined;
let timer: number | undefined;
let lastProgress = 0;

function tellProgress(done: number, all: number) {
  if (performance.now() - lastProgress < PROGRESS_INTERVAL) return;
  lastProgress = performance.now();
  send({ kind: "progress", done, all });
}

/** Steps wait their turn behind any messages, so of several tasks only the last is started. */
function later(step: () => void) {
  clearTimeout(timer);
  timer = setTimeout(step);
}

function answer(task: OddsTask, isNextRound = false) {
  const { id } = task;
  try {
    const inputs = inputsOf(task);
    if (latest?.inputs !== inputs) {
      latest = undefined;
      const plan = planOf(task.sheet);
      send({ kind: "outline", id, outline: plan.outline });
      lastProgress = performance.now();
      latest = { inputs, study: new Study(plan, task, tellProgress) };
    } else if (isNextRound) {
      latest.study.goOn(task.sheet);
    } else {
      send({ kind: "outline", id, outline: latest.study.plan.outline });
    }
    send({ kind: "odds", id, odds: latest.study.odds(task) });
    if (latest.study.goesOn) later(() => answer(task, true));
  } catch (error) {
    send({ kind: "failed", id, message: messageOf(error) });
  }
}

function roll(task: RollTask) {
  try {
    send(rollsOf(task));
  } catch (error) {
    send([{ name: "The sheet", notes: [], pieces: [], error: messageOf(error) }]);
  }
}

onmessage = ({ data: task }: MessageEvent<OddsTask | RollTask>) =>
  task.kind === "roll" ? roll(task) : later(() => answer(task));
