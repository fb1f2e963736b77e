import { expect } from 'chai';
import fc from 'fast-check';
import { engine } from '../../scripts/browsers.js';
import { missing, replies } from '../markdown/replies.js';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';

const APP = '<style>html, body { height: 100%; margin: 0; overflow: hidden }</style><h1>Bill</h1>';
const WIDE = `${'A long answer. '.repeat(500)}\n\n\`\`\`\n${'code '.repeat(80)}last\n\`\`\``;
const ANSWERS = [
  { text: WIDE, words: ['last'] },
  ...fc.sample(replies, { seed: 28, numRuns: 39 }),
].map(({ text, words }, index) => ({ text, words: [`Question ${index}?`, ...words] }));

/** The text that the print styles leave within the page, and within every box that clips. */
function printedText() {
  const visit = (node, clips) => {
    if (node instanceof Text) {
      const range = new Range();
      range.selectNode(node);
      const { right, bottom, height } = range.getBoundingClientRect();
      const isInside = (box) => right <= box.right + 9 && bottom <= box.bottom + 9;
      return height && clips.every(isInside) ? node.data : '';
    }
    if (!(node instanceof Element) || node.matches('.unseen')) return '';
    const { overflow, contain } = getComputedStyle(node);
    const isClipping = overflow !== 'visible' || contain !== 'none';
    const within = isClipping ? [...clips, node.getBoundingClientRect()] : clips;
    const children =
      node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes;
    return Array.from(children, (child) => visit(child, within)).join('');
  };
  dispatchEvent(new Event('beforeprint'));
  const text = visit(document.documentElement, [{ right: innerWidth, bottom: Infinity }]);
  dispatchEvent(new Event('afterprint'));
  return text;
}

// Puppeteer applies print styles only in Chromium.
(engine === 'chromium' ? describe : describe.skip)('Printing', () => {
  const stage = useStage();

  for (const [name, attributes, width, hasPage] of [
    ['a page', '', 1000, true],
    ['a bubble', 'layout="bubble" open', 1000, true],
    ['a bubble that fills a phone', 'layout="bubble" open', 320, false],
  ]) {
    it(`gives the whole of a long conversation from ${name}, and none of its controls`, async () => {
      const chat = await Shell.open(stage, shellPage(attributes, APP), { width });
      await chat.run(
        (chat, answers) =>
          chat.appendMessages(
            answers.flatMap(({ text, words }) => [
              { role: 'user', contents: [{ type: 'text', text: words[0] }] },
              { role: 'assistant', contents: [{ type: 'text', text }] },
            ]),
          ),
        ANSWERS,
      );
      await (await chat.reload()).shows('Question 39?');
      expect(await chat.text()).not.to.include('Question 0?');
      await chat.page.emulateMediaType('print');
      const printed = await until(async () => {
        const text = await chat.run(printedText);
        return !text.includes('left out here') && text;
      });
      const turns = printed.split(/(?=Question \d)/).slice(1);
      expect(turns).to.have.length(ANSWERS.length);
      for (const [index, { words }] of ANSWERS.entries())
        expect(missing(words, turns[index]), turns[index]).to.eql([]);
      expect(printed.includes('Bill')).to.equal(hasPage);
      expect(printed).not.to.match(/New chat|Copy code|Show earlier/);
      expect(await chat.isVisible('textarea')).to.equal(false);
      expect(await chat.run(() => findAll('.paper, [data-threadkeep-print]').length)).to.equal(0);
    });
  }
});
