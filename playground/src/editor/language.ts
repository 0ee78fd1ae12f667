// Colours for the text. They are only a guess: the engine is what reads it.

import { StreamLanguage } from "@codemirror/language";

/** The first that fits is taken. */
const TOKENS: [RegExp, string | null][] = [
  [/^(#|\/\/ ).*/, "comment"],
  [/^\\[^\\]*\\/, "comment"],
  [/^"[^"]*"?/, "string"],
  [/^(@[\w.]+|[@?]\{[^}]*\}?)/, "labelName"],
  [/^\d*d(\d+|%|f\b|(?=[({@]))[a-z\d!]*/i, "typeName"],
  [/^(def|let|in|if|then|else|and|or|not|for|where|give|given|loop|while|forever|do|match|of|roll)\b/i, "keyword"],
  [/^(output|named|function|result|over|set)\b/, "keyword"],
  [/^\d+(\.\d+)?/, "number"],
  [/^\w+/, null],
];

/** The name of a roll, which may end in a remark such as `(2h)`. */
const NAME = /^(?!def\b|function\b|\s|\/)[^:([{"#\\]+( \([^():]*\))?:/;

export const language = StreamLanguage.define({
  token(stream) {
    if (stream.sol() && stream.match(NAME)) return "heading";
    const token = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!token) stream.next();
    return token?.[1] ?? null;
  },
  languageData: { commentTokens: { line: "#" } },
});
