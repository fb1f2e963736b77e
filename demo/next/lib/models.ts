/** What the picker shows, and all that the route accepts. */
export const MODELS = [
  { value: 'gpt-4.1-mini', label: 'Fast' },
  { value: 'gpt-4.1', label: 'Smart' },
];
