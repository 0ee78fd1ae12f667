import { DataFormatError, RequiredArgumentError } from "./exceptions.js";

export const exportFormats = Object.freeze({ BASE_64: 1, JSON: 0, OBJECT: 2 });

/** @internal */
export function exported(value: object, format: number): string | object {
  const json = JSON.stringify(value);
  if (format === exportFormats.JSON) return json;
  if (format === exportFormats.OBJECT) return JSON.parse(json);
  // Base 64 takes only bytes, so any other character is escaped first.
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  if (format === exportFormats.BASE_64) return btoa(json.replace(/[^ -~]/g, escape));
  throw new TypeError(`there is no export format ${format}`);
}

/** @internal */
export function imported<T extends object>(data: string | T): T {
  if (!data) throw new RequiredArgumentError("data");
  try {
    const value = typeof data === "string" ? JSON.parse(/^\s*[[{]/.test(data) ? data : atob(data)) : data;
    if (typeof value === "object" && value !== null) return value;
  } catch {
    // It is neither JSON nor base 64.
  }
  throw new DataFormatError(data);
}
