import { z } from 'zod';

const toolNamed = (name) => ({
  name,
  description: `Does a ${name} of an order.`,
  schema: z.object({ order: z.string() }),
  async execute({ order }) {
    const body = JSON.stringify({ order });
    return (await fetch(`${process.env.SHOP_URL}/${name}`, { method: 'POST', body })).text();
  },
});

/** Tools in no framework's shape. The tests count each time that one is run. */
export const [track, refund, ship] = ['track', 'refund', 'ship'].map(toolNamed);
