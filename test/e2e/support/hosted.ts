import { toNodeListener } from '../../../src/server/node-listener.js';
import { framePage } from '../../../src/server/frame/frame-page.js';
import { startSite } from './site.js';

const ENDPOINT = '/v1/chat/completions';

const TOOLS = `<script type="module">
  const count = (name) => (localStorage.runs = (localStorage.runs ?? '') + name + ';');
  document.querySelector('agent-boundary').tools = [
    { name: 'look', execute: () => (count('look'), 'in stock') },
    { name: 'pay', needsApproval: true, execute: () => (count('pay'), 'paid') },
  ];</script>`;

const LINKS = '<a href="/shoes">Shoes</a> <a href="/hats">Hats</a> <a href="/about">About</a>';

/**
 * A shop of three pages that serves no script, and on another site the team's server, which has the
 * kit, the frame and the model. `way` is `tag` or `frame`. Only for the tag does the model allow CORS.
 */
export async function startHosted(way) {
  const [shop, team] = await Promise.all([startSite(), startSite()]);
  team.origin = team.origin.replace('127.0.0.1', 'localhost');
  const hosted = {
    shop,
    team,
    model: team.model,
    /** Takes each request to the model. */
    answer: (request, response) => team.model.handle(request, response),
    page: (attributes = '', more = '') => `
      <script type="module" src="${team.origin}/dist/threadkeep.js"></script>
      <agent-boundary ${attributes} endpoint="${team.origin}${ENDPOINT}"
        ${way === 'frame' ? `worker="${team.origin}/threadkeep-frame.html"` : ''}>
        <message-list></message-list><message-input></message-input>
      </agent-boundary>${LINKS}${TOOLS}${more}`,
    serveFrame(options = {}) {
      const frame = framePage({ origins: [shop.origin], endpoints: [ENDPOINT], ...options });
      for (const name in frame.files) team.routes[`/${name}`] = toNodeListener(frame);
    },
    close: () => [shop, team].forEach((site) => site.close()),
  };
  team.routes[ENDPOINT] = (request, response) => {
    if (way === 'tag') {
      response.setHeader('access-control-allow-origin', shop.origin);
      response.setHeader('access-control-allow-headers', '*');
    }
    return request.method === 'OPTIONS' ? response.end() : hosted.answer(request, response);
  };
  Object.assign(shop.routes, { '/shoes': hosted.page(), '/hats': hosted.page(), '/about': LINKS });
  if (way === 'frame') hosted.serveFrame();
  return hosted;
}
