/** Inline code and data may be used. Nothing may be fetched, posted or navigated to. */
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; " +
  "img-src data: blob:; media-src data: blob:; font-src data:; form-action 'none'; base-uri 'none'";

/**
 * Runs a model's page with no origin and no network. It takes two frames: the page inherits the
 * outer one's policy, which also keeps it from navigating away, as a policy of its own could not.
 */
export function createSandbox(page: string, title: string): HTMLIFrameElement | undefined {
  const frameOf = (srcdoc: string) => {
    const frame = document.createElement('iframe');
    frame.setAttribute('sandbox', 'allow-scripts');
    return Object.assign(frame, { title, srcdoc });
  };
  try {
    return frameOf(`<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <style>html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }</style>
      ${frameOf(page).outerHTML}`);
  } catch {
    // The host's page requires Trusted Types.
    return undefined;
  }
}
