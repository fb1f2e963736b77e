import { expect } from 'chai';
import fc from 'fast-check';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { queryTermsOf } from '../../../src/storage/search/matching.js';
import { searchableText } from '../../../src/storage/search/indexer.js';
import { snippetOf } from '../../../src/storage/search/snippet.js';
import { TextIndex } from '../../../src/storage/search/text-index.js';
import { isPrefix, termsOf, wordsOf } from '../../../src/storage/search/words.js';
import { thread, turn, useWorld } from '../repository/support.js';

const marked = ({ snippet, ranges }) => ranges.map((range) => snippet.slice(...range));

describe('search', () => {
  const world = useWorld((options) => new MemoryThreadRepository(options));
  const find = async (text, query) => {
    const turns = [turn('t', null, 1, text, '')];
    await world.repository.saveThread('ann', thread('a', 0, { title: undefined, turns }));
    return (await world.repository.search('ann', query)).flatMap(marked);
  };

  for (const [text, query, expected] of [
    ['Un CAFÉ à Paris', 'cafe', ['CAFÉ']],
    ['a cafe\u0301 nearby', 'Café', ['cafe\u0301']],
    ['Die Straße in Łódź', 'strasse lodz', ['Straße', 'Łódź']],
    ['İstanbul’da', 'istanbul', ['İstanbul']],
    ['οδοστρωτήρας', 'ΟΔΟΣ', ['οδοστρωτήρας']],
    ['The reservation is made', 'reserv', ['reservation']],
    ['Vitamin C, a cure', 'c', ['C']],
    ['call parse_config() now', 'config', ['config']],
    ['我明天去北京的图书馆', '北京', ['北京']],
    ['我想买手机', '机', ['手机']],
    ['明日は東京でラーメンを食べます', 'ﾗｰﾒﾝ', ['ラーメン']],
    ['ฉันชอบกินข้าวที่กรุงเทพ', 'ชอบ', ['ชอบ']],
    ['서울에서 만나요', '서울', ['서울에서']],
    ['<img src=x> constructor __proto__', 'img constructor', ['img', 'constructor']],
    ['محمد ﷺ', 'ﷺ', ['ﷺ']],
    ['red apples', 'red pears', []],
    ['anything', ' .*? ', []],
  ]) {
    it(`finds [${expected}] for “${query}” in “${text}”`, async () => {
      expect(await find(text, query)).to.eql(expected);
    });
  }

  // The index packs its terms once it has a thousand passages, and then searches them another way.
  for (const padding of [0, 1000]) {
    it(`finds the words of ordinary sentences in each language, among ${padding} others`, async () => {
      const cases = [
        ['We’re taking the children’s tickets.', { children: 'children', ticket: 'tickets' }],
        [
          'Die Fahrkarten gibt es am Hauptbahnhof in München.',
          { Bahnhof: 'Hauptbahnhof', Karte: 'Fahrkarten', Muenchen: 'München', munchen: 'München' },
        ],
        ['¿Mañana sale el avión?', { manana: 'Mañana', AVION: 'avión' }],
        ['L’hôtel de ma sœur ouvre-t-il ?', { hotel: 'hôtel', soeur: 'sœur', ouvre: 'ouvre' }],
        ['Envie-me as informações de São Paulo.', { informacoes: 'informações', sao: 'São' }],
        [
          '東京駅で新幹線のチケットを予約しました。',
          { 新幹線: '新幹線', ちけっと: 'チケット', 予約: '予約' },
        ],
        ['我们在火车站附近买了两张高铁票。', { 火车站: '火车站', 高铁: '高铁', 附近: '附近' }],
        [
          'سافرتُ بالقطار إلى المدرسة ومعي كتـــاب للطالب وبيتي رقم ٤٢',
          {
            ...{ قطار: 'بالقطار', القطار: 'بالقطار', كتاب: 'كتـــاب', الكتاب: 'كتـــاب' },
            ...{ مدرسه: 'المدرسة', الي: 'إلى', طالب: 'للطالب', بيت: 'وبيتي', 42: '٤٢' },
          },
        ],
      ];
      const texts = [...cases.map(([text]) => text), ...Array(padding).fill('x')];
      const turns = texts.map((text, at) => turn(`t${at}`, null, at, text, ''));
      await world.repository.saveThread('ann', thread('a', 0, { title: undefined, turns }));
      const search = async (query) => (await world.repository.search('ann', query)).flatMap(marked);
      for (const [query, word] of cases.flatMap(([, words]) => Object.entries(words))) {
        expect((await search(query)).join(''), query).to.include(word);
      }
      for (const query of ['hof', 'icket', '车票', 'طار'])
        expect(await search(query), query).to.eql([]);
    });
  }

  it('finds any stretch of Chinese or Japanese, wherever its words are taken to end', async () => {
    for (const text of [
      '我们在北京大学图书馆附近买了两张高铁票',
      '東京都庁前駅で待ち合わせしましょう',
    ]) {
      const index = new TextIndex();
      index.put({ threadId: 'a', at: 1 }, text);
      for (let start = 0; start < text.length; start++) {
        for (let end = start + 1; end <= Math.min(start + 5, text.length); end++) {
          const terms = queryTermsOf(text.slice(start, end));
          expect([...index.find(terms)], terms.join()).to.have.length(1);
          expect(marked(snippetOf(text, terms)).join('')).to.include(text.slice(start, end));
        }
      }
    }
  });

  it('drops Markdown’s marks from a snippet, and nothing that only looks like them', () => {
    const answer = (text) =>
      searchableText({ output: [{ role: 'assistant', contents: [{ type: 'text', text }] }] });
    const shown = (text) => snippetOf(answer(`see ${text}`), ['see']).snippet.slice('see '.length);
    expect(shown('[the map](https://a.test/harbour)[^1].\n\n[^1]: Old')).to.equal('the map. Old');
    expect(snippetOf(answer('[map](https://a.test/harbour)'), ['harbour'])).to.equal(undefined);
    expect(shown('$\\frac{a+1}{2} \\le \\pi$ https://a.test/b')).to.equal(
      '(a+1)/2 ≤ π https://a.test/b',
    );
    expect(shown('\n\n|a|b|\n|-|-|\n|*c*|d&amp;e|')).to.equal('a b c d&e');
    const asked = { role: 'user', contents: [{ type: 'text', text: '**[a](b)**' }] };
    expect(searchableText({ input: [asked] })).to.equal('**[a](b)**');
    expect(shown('2**8 and 3**4, f(**kwargs)')).to.equal('2**8 and 3**4, f(**kwargs)');
    expect(shown('**a `b`** and `x **y** z`')).to.equal('a b and x **y** z');
    expect(shown('\n## Sum\n```\n# a ** b\n```\n**c**')).to.equal('Sum # a ** b c');
  });

  it('shows the stretch of a long text where the words meet', () => {
    const filler = 'lorem ipsum '.repeat(50);
    const hit = snippetOf(`blue ${filler}a blue\n\nwhale ${filler}`, ['blue', 'whale']);
    expect(hit.snippet).to.match(/^….* a blue whale .*…$/);
    expect(hit.snippet.length).to.be.at.most(162);
    expect(marked(hit)).to.eql(['blue', 'whale']);
  });

  it('gives a well-formed snippet for any word of any text', () => {
    const texts = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 400, size: 'max' });
    const property = fc.property(texts, fc.nat(), (text, pick) => {
      const words = wordsOf(text).filter(({ term }) => term);
      fc.pre(words.length > 0);
      const hit = snippetOf(text, [words[pick % words.length].term]);
      expect(hit.snippet.isWellFormed()).to.equal(true);
      expect(marked(hit)).not.to.eql([]).and.not.include('');
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('gives the newest first, across shards filled in any order', () => {
    const index = new TextIndex();
    const times = Array.from({ length: 5000 }, (_, n) => (n * 7919) % 5000);
    for (const at of times) index.put({ threadId: `t${at % 2}`, turnId: `${at}`, at }, 'word');
    index.removeThread('t1');
    const even = times.filter((at) => at % 2 === 0).sort((a, b) => b - a);
    expect([...index.find(['word'])].map(({ at }) => at)).to.eql(even);
  });

  it('finds just what reading every passage would, as passages come, change and go', () => {
    const word = fc.string({ unit: fc.constantFrom(...'abcé1서울𐐨'), minLength: 1, maxLength: 4 });
    const words = (maxLength) => fc.array(word, { minLength: 1, maxLength });
    const termsIn = (text) => wordsOf(text).flatMap(({ term }) => termsOf(term));
    const index = new TextIndex();
    const stored = new Map();
    for (const [at, said] of fc.sample(words(8), { seed: 1, numRuns: 4500 }).entries()) {
      const passage = { threadId: `t${at % 7}`, turnId: `${at % 400}`, at };
      index.put(passage, said.join(' '));
      stored.set(passage.threadId + passage.turnId, { passage, terms: termsIn(said.join(' ')) });
    }
    index.removeThread('t3');
    const kept = [...stored.values()].filter(({ passage }) => passage.threadId !== 't3');

    const property = fc.property(words(2), (asked) => {
      const query = wordsOf(asked.join(' ')).map(({ term }) => term);
      const has = (terms, wanted) =>
        terms.some((term) => (isPrefix(wanted) ? term.startsWith(wanted) : term === wanted));
      const expected = kept.filter(({ terms }) => query.every((wanted) => has(terms, wanted)));
      expect([...index.find(query)]).to.eql(
        expected.map(({ passage }) => passage).sort((a, b) => b.at - a.at),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('copes with an endless word', async () => {
    expect(await find(`${'字'.repeat(50_000)} ${'x'.repeat(500_000)} end`, 'end')).to.eql(['end']);
  });
});
