interface FileInfo {
  readonly type: string;
  readonly name?: string;
}

const TEXT_TYPE = /^text\/|[/+](json|ndjson|xml|(x-)?ya?ml|toml|sql|javascript|x-sh)(;|$)/i;
// Systems give these no type, or a wrong one: `.ts` as video, `.csv` as a spreadsheet.
const TEXT_NAME =
  /(\.(txt|mdx?|markdown|rst|tex|log|eml|[ct]sv|json[cl5]?|ipynb|ya?ml|toml|ini|cfg|conf|env|xml|html?|s?css|[cm]?[jt]sx?|vue|svelte|py|pl|rb|go|rs|java|kt|swift|[ch](pp)?|cc|cs|php|lua|r|dart|(ba|z)?sh|ps1|sql|graphql|proto|diff|patch|srt|vtt|gitignore)|^(readme|license|makefile|dockerfile))$/i;

const IMAGE_OR_PDF = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/;
/** What the protocols that are choosy can carry besides text. */
const CARRIED = new Map([
  ['openai-chat', [IMAGE_OR_PDF, /^audio\/(mpeg|mp3|(x-)?wav)$/]],
  ['openai-responses', [IMAGE_OR_PDF]],
  ['anthropic', [IMAGE_OR_PDF]],
]);

export function isTextFile({ type, name = '' }: FileInfo): boolean {
  return TEXT_TYPE.test(type) || (TEXT_NAME.test(name) && !IMAGE_OR_PDF.test(type));
}

/** Whether a protocol, `openai-chat` by default, can send a file. A host's own takes any. */
export function canCarry(protocol: string | undefined, file: FileInfo): boolean {
  const types = CARRIED.get(protocol ?? 'openai-chat');
  return !types || isTextFile(file) || types.some((pattern) => pattern.test(file.type));
}

/** Whether a protocol may take a file by its URL. The choosy ones fetch it from the web themselves. */
export function canLink(protocol: string, { type, url }: FileInfo & { url: string }): boolean {
  // `image/*` is a picture whose kind its backend did not store.
  const isKnownKind = IMAGE_OR_PDF.test(type) || type === 'image/*';
  return !CARRIED.has(protocol) || (isKnownKind && /^https?:/i.test(url));
}
