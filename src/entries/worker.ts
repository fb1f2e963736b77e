// A service worker cannot use `import()`, so nothing here may reach one.
export * from '../core/model.js';
export type { Extensions } from '../agent/engine.js';
export type { Connection } from '../model/client.js';
export { createHttpClient } from '../protocols/http-client.js';
export { keyProtector, passphraseProtector } from '../storage/policy/protectors.js';
export { createRedactor } from '../storage/policy/redaction.js';
export { startWorker } from '../worker/start-worker.js';
