import { expect } from 'chai';
import { linearMaths } from '../../src/markdown/linear-maths.js';
import { plainText, richText } from '../../src/markdown/written-forms.js';

const rich = (text) => richText(text, 'https://shop.test/help/').replaceAll('\n', '');

describe('The written forms of an answer', () => {
  it('give an editor structure, and never a model’s markup or an image to fetch', () => {
    expect(rich('## A\n3. **b** <i>\n\n- [x] $c^2$[^1]\n\n|d|\n|-:|\n|`e`|')).to.equal(
      '<h2>A</h2><ol start="3"><li><strong>b</strong> &#60;i&#62;</li></ol>' +
        '<ul><li>☑ $c^2$<sup>1</sup></li></ul><table border="1" cellspacing="0" cellpadding="4">' +
        '<tr><th align="right">d</th></tr><tr><td align="right"><code>e</code></td></tr></table>',
    );
    expect(rich('[a](/b) [c](javascript:d()) !["e"](https://f.test/g)')).to.equal(
      '<p><a href="https://shop.test/b">a</a> c <a href="https://f.test/g">&#34;e&#34;</a></p>',
    );
  });

  it('are made of the screen’s blocks, however long a text is without a blank line', () => {
    const text = '## Head\nSee **the** [ledger](https://a.test/).\n'.repeat(1000);
    expect(plainText(text)).to.equal('Head\nSee the ledger.\n'.repeat(1000));
  });

  it('read loose indents as they were meant, and leave indented code as code', () => {
    for (const [loose, strict] of [
      ['Steps:\n    - a\n    - b\nDone', 'Steps:\n- a\n- b\n\nDone'],
      ['Steps:\n\n\t1. a\n\t2. b', 'Steps:\n1. a\n2. b'],
      ['1. a\n  - b\n  - c\n2. d', '1. a\n   - b\n   - c\n2. d'],
      ['- a\n        - b\n- c', '- a\n  - b\n- c'],
      ['1. a\n\n        This is **b**.', '1. a\n\n   This is **b**.'],
      ['Run:\n    ```sh\n    a\n      b\nc\n    ```\nd', 'Run:\n```sh\na\n  b\nc\n```\nd'],
      ['    | a |\n    |---|\n    | b |', '| a |\n|---|\n| b |'],
      ['    ## a\n\n    这是**粗体**。', '## a\n\n这是**粗体**。'],
      ['    if a > b:\n        c()', '```\nif a > b:\n    c()\n```'],
      ['    # note\n    X = 1', '```\n# note\nX = 1\n```'],
    ])
      expect(rich(loose), loose).to.equal(rich(strict));
  });

  it('put a formula on one line with its meaning', () => {
    for (const [tex, line] of [
      ['\\frac12 - x^{n+1}', '1/2 − x^(n+1)'],
      ['\\frac{-b \\pm \\sqrt{b^2-4ac}}{2a}', '(−b ± √(b^2 −4ac))/2a'],
      ['\\sum_{i=1}^n a_i^2', '∑(i=1)…n a i^2'],
      ['90^\\circ \\text{ well-known} \\sin\\theta', '90° well-known sin θ'],
      ['\\begin{pmatrix}1&2\\\\3&4\\end{pmatrix}', '1, 2; 3, 4'],
      ['\\left. \\mathbf{v} \\right| \\le \\sqrt[3]{8}', 'v | ≤ 8^(1/3)'],
    ])
      expect(linearMaths(tex)).to.equal(line);
    expect(plainText(`$${'{'.repeat(20_000)}x$`)).to.include('x');
  });
});
