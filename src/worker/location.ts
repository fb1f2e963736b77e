/** The worker beside this script. Bundlers see this form, and copy the file into their output. */
export function defaultWorkerUrl(): URL {
  const url = new URL('../../threadkeep-worker.js', import.meta.url);
  // Turbopack puts a stand-in for `URL` there, which has only a path and no origin.
  return new URL(String(url), location.href);
}
