/** These stand in for an error's own sentence while the wait that its server named goes on. */
export const WAIT_STRINGS = {
  tooManyRequests: 'Too many requests.',
  cannotAnswerNow: 'The assistant cannot answer for now.',
  retryLater: 'Retry {wait} ({time}).',
};
