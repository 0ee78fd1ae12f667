// The service worker, which keeps every file of one build, so that the page and the manual work offline.
// A new build takes over only once the old one's tabs are closed, so no tab mixes the two.

declare const self: ServiceWorkerGlobalScope;
/** The build gives these: its files, and a hash of them. */
declare const FILES: string[];
declare const BUILD: string;

const PREFIX = `dicevm ${self.registration.scope} `;
const CACHE = PREFIX + BUILD;

async function keepFiles() {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
}

async function takeOver() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  const { origin, pathname } = new URL(request.url);
  const kept = await caches.match(origin + pathname.replace(/\/$/, "/index.html"), { cacheName: CACHE });
  // A host may redirect `index.html` to its folder, and a browser refuses a page that was kept with such a past.
  return kept ? new Response(kept.body, kept) : fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(keepFiles()));
self.addEventListener("activate", (event) => event.waitUntil(takeOver()));
self.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));

export {};
