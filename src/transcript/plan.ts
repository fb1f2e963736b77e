// No protocol has a form for a plan, so one is known by its name and its shape.
import type { Content } from '../model/content.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { Turn } from '../model/turn.js';

export interface PlanItem {
  readonly text: string;
  readonly status: 'pending' | 'running' | 'done';
}

export interface Plan {
  readonly title?: string;
  readonly items: readonly PlanItem[];
}

/** The whole name, so that `get_pricing_plan` and `delete_todos` stay ordinary tools. */
const PLAN_NAME = /^(write|update|set)?(plan|todos?|todolist|tasklist|checklist)(write|update)?$/;
const LISTS = ['todos', 'plan', 'steps', 'tasks', 'items'];
const TEXTS = ['content', 'step', 'title', 'text', 'description', 'task', 'label', 'name'];

const fieldsOf = (value: JsonValue | undefined) =>
  (typeof value === 'object' && value ? value : {}) as JsonObject;

function itemOf(value: JsonValue): PlanItem | [] {
  const fields = fieldsOf(value);
  const text = [value, ...TEXTS.map((key) => fields[key])].find((each) => typeof each === 'string');
  if (!text) return [];
  const status = typeof fields.status === 'string' ? fields.status : '';
  if (fields.done === true || fields.completed === true || /^(done|complete|finish)/i.test(status))
    return { text, status: 'done' };
  return { text, status: /^(in.?progress|running|active)/i.test(status) ? 'running' : 'pending' };
}

function read(value: JsonValue | undefined): Plan | undefined {
  const { title, ...fields } = fieldsOf(value);
  const list = [value, ...LISTS.map((key) => fields[key])].find(Array.isArray) as JsonValue[];
  const items = (list ?? []).flatMap(itemOf);
  return items.length > 0 ? { ...(typeof title === 'string' && { title }), items } : undefined;
}

/** The plan in an activity or a block of data, or in a call to a tool such as `write_todos`. */
export function planOf(part: Content): Plan | undefined {
  if (part.type !== 'custom' && part.type !== 'tool-call') return undefined;
  if (!PLAN_NAME.test(part.name.toLowerCase().replace(/[^a-z]/g, ''))) return undefined;
  return read(part.type === 'custom' ? part.data : part.arguments);
}

/**
 * The newest plan in the turns of one answer, and the first part that held one, which is where it
 * belongs. The `todos` of shared state count if no part holds a plan.
 */
export function latestPlan(turns: readonly Turn[]): { plan: Plan; first?: Content } | undefined {
  const parts = turns
    .flatMap(({ output }) => output.flatMap(({ contents }) => contents))
    .filter((part) => !part.subagentId && planOf(part));
  // A list that is being written again would shrink and grow back.
  const newest = parts.findLast((part) => !('incomplete' in part && part.incomplete)) ?? parts[0];
  const state = turns.findLast((turn) => turn.state)?.state;
  const plan = newest ? planOf(newest) : read(fieldsOf(state).todos);
  return plan && { plan, first: parts[0] };
}
