// What the demo's shop sells. All of it is made up.
export const PRODUCTS = [
  { id: 'shell', name: 'Ridge shell', note: 'Waterproof, 340 g', price: 180, colour: '#c8552b' },
  { id: 'fleece', name: 'Moss fleece', note: 'Recycled, full zip', price: 75, colour: '#4f7a54' },
  { id: 'down', name: 'Tarn down', note: 'Warm to −10 °C', price: 220, colour: '#2f5d8c' },
];

export const productOf = (id) => PRODUCTS.find((product) => product.id === id);

export const euros = (amount) =>
  amount.toLocaleString('en', { style: 'currency', currency: 'EUR', maximumFractionDigits: 0 });

export const TOO_SOON = 'We can no longer deliver on that day.';
