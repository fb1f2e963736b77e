import type { JsonObject, JsonValue } from '../model/json.js';
import { nodesOf, toCurrentDraft } from './dialects.js';
import { faultsAgainst, faultsOf, type Fault } from './validate.js';

/** Enough for the model to mend a call by, without filling its context. */
const MAX_FAULTS = 10;
const MAX_FAULT_LENGTH = 500;
/** How long a server works on a schema that a visitor sent. Real ones take about a millisecond. */
const VISITOR_SCHEMA_MS = 100;

/**
 * Patterns and formats, whose time has no bound, and the keywords that would refuse more for the
 * lack of them. A schema without these refuses only what the whole schema refuses.
 */
const UNBOUNDED = 'pattern patternProperties format not if maxContains'.split(' ');

/** What the model is told in place of a result, if a call's arguments do not fit `parameters`. */
export function whyRefused(
  parameters: JsonObject | undefined,
  input: JsonValue,
): string | undefined {
  try {
    return parameters && describe(faultsOf(parameters, input));
  } catch (error) {
    // The rest of the validator's message lists every schema that it knows.
    const [cause] = (error as Error).message.split(/\n| {2}/);
    return `The tool was not run, because the schema of its parameters cannot be read. ${cause}`;
  }
}

/**
 * As `whyRefused`, for a server that got the schema from a visitor, who must not be able to stall
 * it. It may miss a fault, which the page then finds before it runs the tool.
 */
export function whyRefusedQuickly(
  parameters: JsonObject | undefined,
  input: JsonValue,
): string | undefined {
  const deadline = performance.now() + VISITOR_SCHEMA_MS;
  try {
    const schema = toCurrentDraft(parameters ?? {});
    for (const node of nodesOf(schema)) {
      if (node.patternProperties) delete node.additionalProperties;
      if (node.oneOf) node.anyOf ??= node.oneOf;
      for (const keyword of [...UNBOUNDED, 'oneOf', 'unevaluatedProperties', 'unevaluatedItems'])
        delete node[keyword];
      const { type } = node;
      // The validator has no time limit, but it reads `type` at each step.
      const get = () => {
        if (performance.now() > deadline) throw new Error('The schema takes too long.');
        return type;
      };
      Object.defineProperty(node, 'type', { get });
    }
    // A reference could lead into an annotation, where nothing has been taken out.
    const nodes = new Set<unknown>(nodesOf(schema));
    return describe(faultsAgainst(schema, input, (target) => nodes.has(target)));
  } catch {
    return undefined;
  }
}

function describe(faults: readonly Fault[]): string | undefined {
  return faults.length > 0 ? describeFaults(faults) : undefined;
}

export function describeFaults(faults: readonly Pick<Fault, 'path' | 'message'>[]): string {
  const lines = faults
    .slice(0, MAX_FAULTS)
    .map(({ path, message }) => `${path.join('.') || 'The arguments'}: ${message}`)
    .map((line) => line.slice(0, MAX_FAULT_LENGTH));
  return ['The tool was not run, because its arguments do not fit its schema.', ...lines].join(
    '\n',
  );
}
