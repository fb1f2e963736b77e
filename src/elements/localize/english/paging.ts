export const PAGING_STRINGS = {
  loadOlder: 'Show earlier messages',
  loadNewer: 'Show later messages',
  notFetched:
    'Earlier messages are not on this device and are left out here. Scroll back to them, then print again.',
  notPrinted: 'Some messages had not loaded and are left out here. Print again to include them.',
};
