export const MARKDOWN_STRINGS = {
  copyCode: 'Copy code',
  loadImage: 'Load image',
  table: 'Table',
  code: 'Code',
};

/** What is said aloud for what is only seen. */
export const SPEECH_STRINGS = {
  spokenDone: 'Done: {text}',
  spokenToDo: 'Not done: {text}',
  spokenStruck: 'Struck out: {text}',
  spokenImage: 'Image: {text}',
  spokenNote: 'Note {text}',
  spokenFraction: '{top} over {bottom}',
  spokenPower: 'to the power of {text}',
};
