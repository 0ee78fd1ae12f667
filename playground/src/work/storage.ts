// The browser's storage, which may be full or switched off.

export function readText(key: string): string | undefined {
  try {
    return localStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function read(key: string): unknown {
  try {
    return JSON.parse(readText(key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** Says whether that worked. With no value, it removes the key. */
export function write(key: string, value?: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function keys(): string[] {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}
