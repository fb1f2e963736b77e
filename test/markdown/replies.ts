import fc from 'fast-check';

const STEMS = [
  'ferry',
  'Größe',
  'паром',
  'λέξη',
  'مركب',
  'סירה',
  'नाव',
  'เรือ',
  '渡轮',
  'ふね',
  '배',
];

/** Each "@" becomes a word of its own. */
const PHRASES = [
  '@ @',
  '**@**',
  '**@:**@',
  '**「@」**@',
  '*@* ~~@~~',
  '`@`',
  '`@ | @`',
  '[@](https://example.com/a_(b))',
  '@[^1]',
  '@ [2][3]',
  '$5 @ $10',
  '$n$th @',
  '$P(A|B)$ @',
  '\\(x^2\\) @',
  'https://example.com/a，@。',
  '<@> List<@>',
  '2*3*4 @ ~5',
  '@<br>@ &amp; 😀',
];

/** Each "%" becomes a line of phrases. */
const BLOCKS = [
  '%',
  '%\n%',
  '## %',
  '%\n---',
  '- %\n- %\n  - %',
  '1. %\n\n   %\n2. %',
  '- [x] %\n- [ ] %',
  '1. %\n   ```sh\n   @ @\n   \t@\n   ```\n2. %',
  '> %\n>\n> - %',
  '| @ | @ |\n|---|:-:|\n| % | % |\n| @ |\n| @ | @ | @ |',
  '```python\n@ = "@"\n\n# @\n```',
  '```markdown\n# @\n```sh\n@\n```\n@\n```',
  '%\n$$\n\\text{@} = b\n+ c\n- \\text{@}\n$$',
  '1. %\n\\[\n\\text{@}\n+ c\n\\]\n2. %',
  '\\begin{align}\na &= \\text{@} \\\\\nb &= 2\n\\end{align}',
  '[^1]: %\n[^note]: @',
  '[^2]: %\n\n    %',
  '[@]: @',
  '%\n    - %\n        - %',
  '1. %\n  - %\n2. %',
  '%\n\n    ```sh\n    @\n@\n    ```',
  '<details>\n<summary>@</summary>\n%\n</details>',
];

const some = (values, maxLength) =>
  fc.array(fc.constantFrom(...values), { minLength: 1, maxLength });

/** A reply as a model might write it, and its words in order. No word is part of another. */
export const replies = fc
  .tuple(some(BLOCKS, 8), some(PHRASES, 12), some(STEMS, 4), some(['\n\n', '\n\n', '\n'], 5))
  .map(([blocks, phrases, stems, gaps]) => {
    const words = [];
    let used = 0;
    const phrase = () => phrases[used++ % phrases.length];
    const word = () => {
      words.push(`${stems[words.length % stems.length]}${100 + words.length}`);
      return words.at(-1);
    };
    const text = blocks
      .map((block, index) => block + gaps[index % gaps.length])
      .join('')
      .replace(/%/g, () => `${phrase()} ${phrase()}`)
      .replace(/@/g, word);
    return { text, words };
  });

/** The words that `shown` lacks, or has out of order. */
export function missing(words, shown) {
  let from = 0;
  return words.filter((word) => {
    const at = shown.indexOf(word, from);
    if (at >= 0) from = at;
    return at < 0;
  });
}
