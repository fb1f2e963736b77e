import { productOf, PRODUCTS, TOO_SOON } from '../../agent/catalogue.js';

const product = { enum: PRODUCTS.map(({ id }) => id) };
const takes = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
});

function tomorrow() {
  const day = new Date();
  day.setDate(day.getDate() + 1);
  return day.toLocaleDateString('en-CA');
}

const details = {
  size: { title: 'Size', enum: ['S', 'M', 'L', 'XL'] },
  date: { title: 'Delivery date', type: 'string', format: 'date' },
  wrapped: { title: 'Wrap it as a gift', type: 'boolean' },
};

export const totalOf = (basket) =>
  basket.reduce((sum, line) => sum + productOf(line.product).price, 0);

export const tools = [
  // These two have no `execute`, so the shopper answers them: by a card, and by a form.
  {
    name: 'choose_product',
    description: 'Shows products, and gives the one that the shopper chooses.',
    parameters: takes({ products: { type: 'array', items: product } }),
    responseSchema: takes({ product }),
  },
  {
    name: 'order_details',
    title: 'Size and delivery',
    description: 'Asks the shopper for a size and a delivery date.',
    parameters: takes({ product }),
    // It is read for each question, since the page may have been open since yesterday.
    get responseSchema() {
      const date = { ...details.date, formatMinimum: tomorrow() };
      return takes({ ...details, date }, ['size', 'date']);
    },
  },
  {
    name: 'add_to_basket',
    description: 'Puts a product in the basket.',
    parameters: takes({ product, ...details }, ['product', 'size', 'date']),
    execute(line, { callId, getState, setState }) {
      if (!productOf(line.product)) throw new Error('There is no such product.');
      // The form may have waited for days.
      if (line.date < tomorrow()) throw new Error(TOO_SOON);
      const basket = [...(getState()?.basket ?? []), { ...line, callId }];
      setState({ basket });
      return { total: totalOf(basket) };
    },
  },
  {
    name: 'refund',
    title: 'Refund to your card',
    description: 'Pretends to refund an item of an earlier order.',
    parameters: takes({
      order: { type: 'string', title: 'Order' },
      item: { type: 'string', title: 'Item' },
      amount: { type: 'number', title: 'Amount in euros' },
    }),
    needsApproval: ({ amount }) => !(amount <= 20),
    execute: ({ order }) => ({ reference: `R-${order}` }),
  },
];
