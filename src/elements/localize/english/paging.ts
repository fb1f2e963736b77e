export const PAGING_STRINGS = {
  loadOlder: 'Show earlier messages',
  loadNewer: 'Show later messages',
  notPrinted: 'Some messages had not loaded and are left out here. Print again to include them.',
};
