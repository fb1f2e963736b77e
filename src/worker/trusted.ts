interface ScriptUrlPolicy {
  createScriptURL(url: string): string;
}

declare const trustedTypes:
  { createPolicy(name: string, rules: ScriptUrlPolicy): ScriptUrlPolicy } | undefined;

let policy: ScriptUrlPolicy | undefined;

/** Under Trusted Types, a worker's URL is no plain string. Browsers refuse other origins by themselves. */
export function trusted(url: string): string {
  if (typeof trustedTypes === 'undefined') return url;
  try {
    policy ??= trustedTypes.createPolicy('threadkeep', { createScriptURL: (value) => value });
  } catch {
    return url;
  }
  return policy.createScriptURL(url);
}
