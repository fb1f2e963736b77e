/** A string that depends on a number, by `Intl.PluralRules` category. */
export type Plural = { readonly [Rule in Intl.LDMLPluralRule]?: string } & {
  readonly other: string;
};
