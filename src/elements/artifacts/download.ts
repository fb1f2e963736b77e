import { download } from '../shared/download.js';
import type { Shown } from './artifact.js';

/** The languages whose files do not end in their own name. */
const ENDINGS = new Map(
  Object.entries({
    ...{ markdown: 'md', javascript: 'js', typescript: 'ts', python: 'py', ruby: 'rb', rust: 'rs' },
    ...{
      bash: 'sh',
      shell: 'sh',
      kotlin: 'kt',
      csharp: 'cs',
      'c#': 'cs',
      'c++': 'cpp',
      text: 'txt',
    },
  }),
);

export function downloadArtifact({ type, language, content }: Shown, title: string): void {
  const kind = (type === 'code' ? language.toLowerCase() : type) || 'text';
  const ending = `.${ENDINGS.get(kind) ?? kind}`;
  const name = title.endsWith(ending) ? title : title + ending;
  // Opened at its blob URL with its own type, a page would run on the host's origin.
  download(new File([content], name, { type: 'application/octet-stream' }));
}
