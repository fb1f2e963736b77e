/** What the model is told of a call that gave no result. Stored turns are known by these words. */
export const NO_RESULT = {
  interrupted: 'The call was interrupted. It may or may not have run.',
  cancelled: 'The call was cancelled.',
  rejected: 'The user did not approve this call.',
  declined: 'The user declined to answer.',
};
