/** Without `allow-same-origin`, a frame has an origin of its own, wherever it was loaded from. */
const FLAGS = 'allow-scripts allow-forms';

/**
 * The page that stands between the chat and a view. Serve it as HTML with no CSP, and give its URL
 * as `sandbox`, if the chat's page has a CSP that forbids inline script.
 */
export const MCP_SANDBOX_PAGE: string = `<!doctype html>
<html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<style>html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }</style>
<body>
<script>
let view;
const isForSandbox = (data) => String(data?.method).startsWith('ui/notifications/sandbox-');

function show({ html, policy, title, allow }) {
  // The view inherits this policy and cannot remove it. Its frame-src also limits where the view
  // may navigate, which a policy within the view could not.
  const meta = document.createElement('meta');
  document.head.append(Object.assign(meta, { httpEquiv: 'Content-Security-Policy', content: policy }));
  view = Object.assign(document.createElement('iframe'), { sandbox: '${FLAGS}', title, allow, srcdoc: html });
  document.body.append(view);
}

// Opened by itself, or in a frame that is not sandboxed, the page does nothing.
if (origin === 'null' && parent !== self) {
  addEventListener('message', ({ source, data }) => {
    if (source === parent && !view && isForSandbox(data)) show(data.params);
    else if (!view || isForSandbox(data)) return;
    else if (source === parent) view.contentWindow.postMessage(data, '*');
    else if (source === view.contentWindow) parent.postMessage(data, '*');
  });
  parent.postMessage({ jsonrpc: '2.0', method: 'ui/notifications/sandbox-proxy-ready', params: {} }, '*');
}
</script>
</body>
</html>`;

/** A frame that loads the sandbox page once it is in the document. */
export function createSandbox(
  title: string,
  allow: string,
  url: string | URL | undefined,
): HTMLIFrameElement {
  const frame = document.createElement('iframe');
  frame.setAttribute('sandbox', FLAGS);
  frame.referrerPolicy = 'no-referrer';
  frame.title = title;
  frame.allow = allow;
  if (url === undefined) frame.srcdoc = MCP_SANDBOX_PAGE;
  else frame.src = String(url);
  return frame;
}
