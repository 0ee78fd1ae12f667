// Light or dark: the system's choice, until the user makes one. The manual shares it.

import { byId } from "./dom";
import { read, write } from "./work/storage";

const KEY = "dicevm-theme";

export function startTheme(onChange = () => {}) {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const show = (theme: unknown) => {
    root.dataset.theme = (theme ?? (system.matches ? "dark" : "light")) === "dark" ? "dark" : "light";
    onChange();
  };
  system.onchange = () => show(read(KEY));
  byId("theme").onclick = () => {
    const theme = root.dataset.theme === "dark" ? "light" : "dark";
    write(KEY, theme);
    show(theme);
  };
  show(read(KEY));
}
