import type { Plural } from '../plural.js';

export const TIMELINE_STRINGS = {
  working: 'Working…',
  workedFor: 'Worked for {time}, {steps}',
  thoughtFor: 'Thought for {time}',
  inSeconds: '{seconds} s',
  inMinutes: '{minutes} min {seconds} s',
  stepCount: { one: '{count} step', other: '{count} steps' } as Plural,
  atLeast: 'At least {steps}',
  stepOf: '{agent}: {step}',
  stepFailed: '{step} failed',
  moreFailed: { one: '{count} more step failed', other: '{count} more steps failed' } as Plural,
  unnamedStep: 'Step',
  subagent: 'Sub-agent',
  earlierSteps: 'Show earlier steps',
  laterSteps: 'Show later steps',
  plan: 'Plan',
  planProgress: '{done} of {count} done',
  planPending: 'To do',
};
