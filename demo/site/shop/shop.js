import 'threadkeep';
import { render } from 'lit';
import { euros, PRODUCTS } from '../../agent/catalogue.js';
import { answerInWorker } from '../own-worker.js';
import { tools } from './tools.js';
import { basketView, productCards, addedLine } from './views.js';

const DOUBLE_TAP_MS = 500;

const COMMANDS = [
  { id: 'jackets', label: 'jackets', description: 'See what we sell' },
  { id: 'delivery', label: 'delivery', description: 'Ask when it can come' },
  { id: 'refund', label: 'refund', description: 'Return your last order' },
];

const chat = document.querySelector('agent-chat');

chat.tools = tools;
chat.renderers = {
  tools: {
    choose_product: productCards,
    add_to_basket: (call) => addedLine(call, chat.agentState?.basket),
  },
};
chat.triggers = [
  {
    character: '@',
    search: (query) =>
      PRODUCTS.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase())).map(
        ({ id, name, price }) => ({ id, label: name, description: euros(price) }),
      ),
  },
  {
    character: '/',
    search: (query) => COMMANDS.filter(({ label }) => label.startsWith(query.toLowerCase())),
  },
];
chat.followUps = () =>
  chat.agentState?.basket.length
    ? ['When can you deliver?', 'Show me another jacket']
    : ['Show me your jackets'];

let removedAt = -Infinity;

function remove(index, { timeStamp }) {
  // The first tap has moved the next line's button under the finger.
  if (timeStamp - removedAt < DOUBLE_TAP_MS) return;
  removedAt = timeStamp;
  chat.agentState = { basket: chat.agentState.basket.toSpliced(index, 1) };
}

function drawBasket() {
  const basket = chat.agentState?.basket ?? [];
  render(basketView(basket, remove), document.getElementById('basket'));
}

chat.addEventListener('threadkeep-state', drawBasket);
drawBasket();

// The server answers this with its own agent. On a static host it is a plain file.
const { connection } = await (await fetch('config.json')).json();
if (connection) Object.assign(chat, connection);
else answerInWorker(chat);
chat.userId = 'shopper';
