// The odds as files. They come with the next odds that are shown, so a file always holds what the screen does.

import { byId, download, element, messageOf, notify } from "../dom";
import { fileNameOf } from "../work/sheet";
import type { Workspace } from "../work/workspace";
import type { Odds } from "../worker/messages";

/** A PNG has so many pixels for each of the SVG's, which is enough for print. */
const PNG_SCALE = 2;

export class Downloads {
  /** The buttons that have been pressed, and whose files have yet to come. */
  readonly #pressed = new Set<HTMLButtonElement>();
  readonly #previews = byId<HTMLInputElement>("previews");

  constructor(
    readonly workspace: Workspace,
    askAgain: () => void,
  ) {
    this.#previews.onchange = askAgain;
    for (const button of byId("downloads").querySelectorAll("button")) {
      button.onclick = () => {
        this.#pressed.add(button);
        button.ariaBusy = "true";
        askAgain();
      };
    }
  }

  get isWaiting() {
    return this.#pressed.size > 0 || this.#previews.checked;
  }

  take(files: Odds["files"]) {
    const svg = this.#previews.checked && files && "svg" in files && files.svg;
    const src = svg ? `data:image/svg+xml,${encodeURIComponent(svg)}` : "data:,";
    Object.assign(byId("preview"), { hidden: !svg, src });
    if (!files) return;
    const name = fileNameOf(this.workspace.sheet);
    for (const { value: format } of this.#release()) {
      fileOf(format, files).then(
        (content) => download(`${name}.${format}`, content),
        (error) => notify(`Nothing was downloaded: ${messageOf(error)}.`),
      );
    }
  }

  cancel() {
    if (this.#release().length > 0) notify("Nothing was downloaded, since the odds were not worked out.");
  }

  #release(): HTMLButtonElement[] {
    const buttons = [...this.#pressed];
    this.#pressed.clear();
    buttons.forEach((button) => (button.ariaBusy = null));
    return buttons;
  }
}

async function fileOf(format: string, files: NonNullable<Odds["files"]>): Promise<Blob> {
  if ("refusal" in files) throw new Error(files.refusal);
  const text = format === "csv" ? files.csv : files.svg;
  if (!text) throw new Error("there are no odds to put in it");
  if (format === "png") return pngOf(text);
  return new Blob([text], { type: format === "csv" ? "text/csv" : "image/svg+xml" });
}

async function pngOf(svg: string): Promise<Blob> {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * image.naturalWidth, PNG_SCALE * image.naturalHeight);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
