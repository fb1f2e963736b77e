const asked = new WeakSet<StorageManager>();

/** Asks the browser, once for each page, never to evict the origin's data, unless it would prompt. */
export async function persistQuietly(): Promise<void> {
  // The storage manager is missing on plain HTTP.
  const storage = globalThis.navigator?.storage as StorageManager | undefined;
  if (!storage || asked.has(storage)) return;
  asked.add(storage);
  // Chromium and WebKit decide by themselves, while Firefox prompts. The Permissions API says
  // "prompt" in Chromium too, so only the engine tells them apart: Firefox alone names no vendor.
  if (navigator.vendor) await storage.persist();
}
