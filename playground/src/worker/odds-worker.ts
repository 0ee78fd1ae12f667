// The page's end of the worker that has the odds.

import { inputsOf, type OddsReply, type OddsTask } from "./messages";

/** Work that is stale has this many milliseconds to end. A new worker takes about as long to warm up. */
const PATIENCE = 400;

export const NO_ENGINE = "The engine did not load. Check the connection, and try again.";

export class OddsWorker {
  #worker: Worker | undefined;
  #task: OddsTask | undefined;
  /** The inputs of each task that the worker has yet to start, by its id. */
  #waiting = new Map<number, string>();
  /** The inputs of the task that it started last. There are none while the engine loads. */
  #started: string | undefined;
  #watchdog: number | undefined;

  constructor(readonly take: (reply: OddsReply) => void) {}

  run(task: OddsTask) {
    this.#task = task;
    this.#worker ??= this.#start();
    this.#waiting.set(task.id, inputsOf(task));
    this.#worker.postMessage(task);
    this.#watch();
  }

  /** Ends the work, even in the middle. */
  stop() {
    if (this.#worker) Object.assign(this.#worker, { onmessage: null, onerror: null }).terminate();
    clearTimeout(this.#watchdog);
    this.#waiting.clear();
    this.#worker = this.#started = this.#watchdog = undefined;
  }

  #start(): Worker {
    const worker = new Worker("worker.js");
    worker.onerror = () => {
      this.stop();
      this.take({ kind: "failed", id: this.#task?.id ?? 0, message: NO_ENGINE });
    };
    worker.onmessage = ({ data: reply }: MessageEvent<OddsReply>) => {
      if (reply.kind === "outline") this.#noteStart(reply.id);
      this.take(reply);
    };
    return worker;
  }

  #noteStart(id: number) {
    this.#started = this.#waiting.get(id);
    [...this.#waiting.keys()].filter((earlier) => earlier <= id).forEach((earlier) => this.#waiting.delete(earlier));
    clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
    this.#watch();
  }

  /** A worker that is busy with other inputs cannot be interrupted, so it is replaced. */
  #watch() {
    const task = this.#task;
    if (!task || this.#started === undefined || this.#started === inputsOf(task)) return;
    this.#watchdog ??= setTimeout(() => {
      this.stop();
      this.run(this.#task ?? task);
    }, PATIENCE);
  }
}
