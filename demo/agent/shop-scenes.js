// What the scripted agent does in the shop. Each step follows from the results so far.
import { call } from './call.js';
import { euros, productOf, PRODUCTS, TOO_SOON } from './catalogue.js';

export const isShop = ({ toolNames }) => toolNames.includes('choose_product');

function buy({ text, results, hasFailedCall }) {
  if (String(results.at(-1)).includes(TOO_SOON))
    return [`${TOO_SOON} Ask me for the jacket again, and choose a day from tomorrow on.`];
  if (String(results.at(-1)).includes('may or may not have run'))
    return ['I was interrupted there. Your basket shows whether it was added.'];
  if (hasFailedCall) return ['No problem. I have left your basket as it was.'];
  // A product that the shopper has mentioned comes with its id, and need not be chosen again.
  const mentioned = productOf(/\[@[^\]]*: id "(\w+)"\]/.exec(text)?.[1]);
  const [chosen, details, added] = mentioned ? [{ product: mentioned.id }, ...results] : results;
  if (!chosen) {
    const products = PRODUCTS.map(({ id }) => id);
    return [
      'These three see most of our customers through the year.',
      call('choose_product', { products }),
    ];
  }
  const { id: product, name } = productOf(chosen.product);
  if (!details) return [`The ${name} is a good choice.`, call('order_details', { product })];
  if (!added) return [call('add_to_basket', { product, ...details })];
  return [
    `The **${name}** is in your basket, in size ${details.size}. Your total is ${euros(added.total)}.`,
  ];
}

function refund({ results: [paid], hasFailedCall }) {
  if (hasFailedCall) return ['Understood. Nothing has been refunded.'];
  if (paid)
    return [`Done. Your reference is **${paid.reference}**. This is a demo, so no money moved.`];
  const input = { order: 'FS-2041', item: 'Moss fleece, size L', amount: 75 };
  return ['I found your last order.', call('refund', input)];
}

export function playShop(cue) {
  if (/\b(refund|return)\b/i.test(cue.text)) return refund(cue);
  if (/\b(deliver\w*|ship\w*)\b/i.test(cue.text))
    return ['Delivery is free, on any day that you choose from tomorrow on.'];
  if (/@|\b(jackets?|buy|show|another)\b/i.test(cue.text)) return buy(cue);
  return ['I am a script, and can show you jackets, tell you about delivery or arrange a refund.'];
}
