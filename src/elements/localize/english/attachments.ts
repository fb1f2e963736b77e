export const ATTACHMENT_STRINGS = {
  attachments: 'Attachments',
  removeFile: 'Remove {name}',
  removeQuotation: 'Remove quotation',
};
