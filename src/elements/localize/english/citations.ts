export const CITATION_STRINGS = {
  source: 'Source {number}',
};
