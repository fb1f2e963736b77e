export const REFUSAL_STRINGS = {
  fileTooLarge: '{name} is too large. The limit is {limit}.',
  fileNotAccepted: '{name} is not a type of file that this chat accepts.',
  fileNotCarried: '{name} is not a type of file that the assistant can read.',
  fileEmpty: '{name} is empty.',
  fileIsFolder: '{name} is a folder. Attach the files in it instead.',
  fileUnreadable: '{name} could not be read.',
  fileNotUtf8: '{name} is not UTF-8 text. Save it as UTF-8, then attach it again.',
  pictureDamaged: '{name} is damaged, or is not a picture.',
  dismiss: 'Dismiss',
};
