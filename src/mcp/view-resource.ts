import type { ReadResourceResult, Resource } from '@modelcontextprotocol/client';
import {
  RESOURCE_MIME_TYPE,
  type McpUiHostCapabilities,
} from '@modelcontextprotocol/ext-apps/app-bridge';
import type { JsonValue } from '../model/json.js';
import { asObject } from '../protocols/wire.js';

/** A host, perhaps with a scheme, a port and a path. Nothing in it can end a directive. */
const SOURCE = /^((https?|wss?):\/\/)?(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:(\d+|\*))?(\/[\w./~%@-]*)?$/i;

export interface ViewResource {
  readonly html: string;
  /** The Content Security Policy that holds the view to what it declared. */
  readonly policy: string;
  readonly hasBorder: boolean;
  /** What it is given of all that it declared. */
  readonly granted: NonNullable<McpUiHostCapabilities['sandbox']>;
  /** It asked for the camera, the microphone or the location, which need an origin. */
  readonly lacksDevices: boolean;
}

const DOMAIN_LISTS = [
  'connectDomains',
  'resourceDomains',
  'frameDomains',
  'baseUriDomains',
] as const;
type Domains = Record<(typeof DOMAIN_LISTS)[number], string[]>;

/** @param list Gives the server's resources, whose entry counts if the content declares nothing. */
export async function viewResourceOf(
  uri: string,
  { contents }: ReadResourceResult,
  list: () => Promise<readonly Resource[]>,
): Promise<ViewResource> {
  const content = contents.find(
    ({ mimeType }) => mimeType?.replaceAll(' ', '') === RESOURCE_MIME_TYPE,
  );
  if (!content) throw new Error(`${uri} is not of type ${RESOURCE_MIME_TYPE}.`);
  const listed = async () => {
    // A server need not list its views, so one whose list fails may still have a view that works.
    const all = await list().catch((error: unknown) => {
      console.warn(`The MCP server did not list its resources, so ${uri} declares nothing:`, error);
    });
    return all?.find((resource) => resource.uri === uri)?._meta?.['ui'];
  };
  const declared = asObject(content._meta?.['ui'] ?? (await listed()));
  const { prefersBorder, domain, availableDisplayModes: modes } = declared;
  const { clipboardWrite, ...others } = asObject(declared['permissions']);
  const refused = [
    ...Object.keys(others).map((name) => `permissions.${name}`),
    ...(domain ? ['domain'] : []),
    ...(Array.isArray(modes) && !modes.includes('inline') ? ['availableDisplayModes'] : []),
  ];
  if (refused.length > 0)
    console.warn(`The MCP App ${uri} is shown inline, with no origin, and is refused:`, refused);
  const csp = Object.fromEntries(
    DOMAIN_LISTS.map((name) => [name, sourcesIn(asObject(declared['csp'])[name])]),
  ) as Domains;
  return {
    html: 'text' in content ? content.text : decode(content.blob),
    policy: policyOf(csp),
    hasBorder: prefersBorder !== false,
    granted: { csp, permissions: clipboardWrite ? { clipboardWrite: {} } : {} },
    lacksDevices: ['camera', 'microphone', 'geolocation'].some((name) => name in others),
  };
}

function decode(base64: string): string {
  return new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
}

/** It never says `'self'`, which may stand for the origin of the page. */
function policyOf(csp: Domains): string {
  const resources = csp.resourceDomains;
  const inline = ["'unsafe-inline'", 'blob:', 'data:', ...resources];
  const embedded = ['blob:', 'data:', ...resources];
  return Object.entries({
    'default-src': [],
    'script-src': inline,
    'style-src': inline,
    'img-src': embedded,
    'font-src': embedded,
    'media-src': embedded,
    'connect-src': csp.connectDomains,
    'frame-src': csp.frameDomains,
    'base-uri': csp.baseUriDomains,
    'form-action': [],
  })
    .map(([directive, sources]) => `${directive} ${sources.join(' ') || "'none'"}`)
    .join('; ');
}

function sourcesIn(declared: JsonValue | undefined): string[] {
  const sources: readonly unknown[] = Array.isArray(declared) ? declared : [];
  return sources.filter((source): source is string => {
    const isHost = typeof source === 'string' && SOURCE.test(source);
    if (!isHost) console.warn('An MCP App declares a domain that is not a host:', source);
    return isHost;
  });
}
