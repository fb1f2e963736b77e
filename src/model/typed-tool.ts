import type { Tool, ToolContext } from './client.js';
import type { JsonObject, JsonValue, MaybePromise } from './json.js';
import type { StandardSchema, ToolSchema } from './tool-schema.js';

interface Simple {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

/** A list that is not a literal does not say which names it has. */
type RequiredIn<Schema> = Schema extends { readonly required: readonly (infer Name)[] }
  ? string extends Name
    ? never
    : Name
  : never;

type Flat<Fields> = { [Name in keyof Fields]: Fields[Name] };

type ObjectOf<Schema> = Schema extends { readonly properties: infer All }
  ? Flat<
      { -readonly [Name in keyof All & RequiredIn<Schema>]: ValueOf<All[Name]> } & {
        -readonly [Name in Exclude<keyof All, RequiredIn<Schema>>]?: ValueOf<All[Name]>;
      }
    >
  : JsonObject;

type OfType<Type, Schema> = Type extends keyof Simple
  ? Simple[Type]
  : Type extends 'array'
    ? ItemOf<Schema>[]
    : Type extends 'object'
      ? ObjectOf<Schema>
      : JsonValue;

type ItemOf<Schema> = Schema extends { readonly items: infer Item; readonly prefixItems?: never }
  ? ValueOf<Item>
  : JsonValue;

/** What it cannot read, such as a `$ref`, is any JSON. */
type ValueOf<Schema> = Schema extends { readonly const: infer Value }
  ? Value
  : Schema extends { readonly enum: readonly (infer Value)[] }
    ? Value
    : Schema extends { readonly type: infer Type }
      ? OfType<Type extends readonly (infer Each)[] ? Each : Type, Schema>
      : Schema extends
            { readonly anyOf: readonly (infer One)[] } | { readonly oneOf: readonly (infer One)[] }
        ? ValueOf<One>
        : JsonValue;

/** The arguments that a tool with these `parameters` is called with. */
export type ArgumentsOf<Schema> =
  Schema extends StandardSchema<infer Output> ? Output : ObjectOf<Schema>;

/** A tool whose functions are typed from its `parameters`. */
export interface TypedTool<Schema extends ToolSchema = JsonObject> extends Omit<
  Tool,
  'parameters' | 'needsApproval' | 'execute'
> {
  readonly parameters?: Schema;
  readonly needsApproval?: boolean | ((input: ArgumentsOf<Schema>) => MaybePromise<boolean>);
  readonly execute?: (input: ArgumentsOf<Schema>, context: ToolContext) => unknown;
}

/** Gives the tool as it is, for a list of `tools`. Its functions are typed from its `parameters`. */
export function defineTool<const Schema extends ToolSchema = JsonObject>(
  tool: TypedTool<Schema>,
): Tool {
  return tool as Tool;
}
