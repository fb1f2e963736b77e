// A tool's `parameters` are a JSON Schema or a Standard Schema. Only this file tells them apart.
import { ThreadkeepError } from './errors.js';
import type { JsonObject, JsonValue, MaybePromise } from './json.js';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Verdict<Value> =
  { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** A Standard Schema that can give JSON Schema, such as one of Zod 4. See standardschema.dev. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly types?: { readonly output: Output } | undefined;
    readonly validate?: (value: unknown) => MaybePromise<Verdict<Output>>;
    readonly jsonSchema: {
      readonly input: (options: { readonly target: 'draft-2020-12' }) => Record<string, unknown>;
    };
  };
}

export type ToolSchema = JsonObject | StandardSchema;

interface WithSchema {
  readonly name: string;
  readonly parameters?: ToolSchema | undefined;
}

function standardOf({ parameters }: WithSchema): StandardSchema['~standard'] | undefined {
  // What `z.toJSONSchema` gives is a finished JSON Schema, though it has a hidden `~standard`.
  const isJson =
    Object.getPrototypeOf(parameters ?? {}) === Object.prototype &&
    !Object.keys(parameters ?? {}).includes('~standard');
  return isJson ? undefined : (parameters as Partial<StandardSchema>)['~standard'];
}

/** The JSON Schema of what the model has to write. */
export function jsonSchemaOf(tool: WithSchema): JsonObject | undefined {
  const standard = standardOf(tool);
  if (!standard) return tool.parameters as JsonObject | undefined;
  const refusal = (why: string) =>
    new ThreadkeepError('invalid', `The ${standard.vendor} schema of “${tool.name}” ${why}`);
  if (!standard.jsonSchema)
    throw refusal('cannot give JSON Schema. Use one with `~standard.jsonSchema`, as Zod 4 has.');
  let converted;
  try {
    converted = standard.jsonSchema.input({ target: 'draft-2020-12' });
  } catch (error) {
    throw refusal(`cannot give JSON Schema. ${(error as Error).message}`);
  }
  // Not every provider takes `$schema`, and this draft is what its absence means.
  const { $schema, ...schema } = converted;
  if ((schema.type ?? 'object') !== 'object') throw refusal('has to describe an object.');
  return schema as JsonObject;
}

/** What a tool's functions are given for a call, unless its Standard Schema finds faults. */
export async function parseArguments(tool: WithSchema, input: JsonValue) {
  const verdict = (await standardOf(tool)?.validate?.(input)) ?? { value: input };
  if (!verdict.issues) return { value: verdict.value as JsonObject };
  const faults = verdict.issues.map(({ message, path = [] }) => ({
    message,
    path: Array.from(path, (step) => String(typeof step === 'object' ? step.key : step)),
  }));
  return { faults };
}
