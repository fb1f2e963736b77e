import { expect, nextFrame } from '@open-wc/testing';
import { richContent } from '../../../src/elements/message-list/lazy-parts.js';
import { until } from '../../support/builders.js';
import { stage, view } from '../staged-conversation.js';

const ALL = Array.from({ length: 60 }, (_, n) => view(`t${n}`, `Question ${n}`, `Answer ${n}`));
const reply = (lines) => view('open', 'Go', 'Line\n\n'.repeat(lines), { open: true });

async function scrolling(state) {
  const chat = await stage(state);
  const scroller = chat.one('.scroller');
  return {
    ...chat,
    scroller,
    below: () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop,
    topOf: (id) => chat.one(`[data-turn=${id}]`).getBoundingClientRect().top,
    press: (key) => chat.input.dispatchEvent(new KeyboardEvent('keydown', { key })),
    async scrollTo(top) {
      scroller.scrollTop = top;
      await nextFrame();
      await nextFrame();
    },
  };
}

describe('scrolling in <message-list>', () => {
  it('draws and follows a reply while a key is held down', async () => {
    const { all, below, conversation, press } = await scrolling({ turns: [reply(30)] });
    conversation.set({ turns: [reply(40)] });
    while (all('.answer p').length < 40) {
      press('a');
      await nextFrame();
    }
    expect(below()).to.be.below(1);
  });

  it('draws what Enter sends in the next frame, though the frame before was left to a key', async () => {
    const { all, conversation, press } = await scrolling({ turns: [reply(30)] });
    press('a');
    conversation.set({ turns: [reply(40)] });
    await nextFrame();

    press('Enter');
    conversation.set({ turns: [reply(50)] });
    await nextFrame();
    await nextFrame();
    expect(all('.answer p')).to.have.length(50);
  });

  it('follows a reply until the reader scrolls up, and again after the jump', async () => {
    const { below, button, scroller, scrollTo, set } = await scrolling({ turns: [reply(30)] });
    await set({ turns: [reply(40)] });
    expect(below()).to.be.below(1);
    expect(button('Jump to latest')).to.not.exist;

    const top = scroller.scrollTop - 5;
    await scrollTo(top);
    await set({ turns: [reply(50)] });
    expect(scroller.scrollTop).to.equal(top);

    button('Jump to latest').click();
    await set({ turns: [reply(60)] });
    expect(below()).to.be.below(1);
  });

  it('follows again when the reader returns to the end', async () => {
    const { below, scrollTo, set } = await scrolling({ turns: [reply(30)] });
    await scrollTo(0);
    await scrollTo(1e6);
    await set({ turns: [reply(40)] });
    expect(below()).to.be.below(1);
  });

  for (const height of [400, 1500]) {
    it(`fills ${height} pixels with a thread’s end first, which the rest does not move`, async () => {
      const { all, below, box, conversation, list, scroller, topOf } = await scrolling({});
      box.style.height = `${height}px`;
      await richContent();
      await nextFrame();
      // Each frame's drawing is whole by the time that its sizes are reported.
      const frames = [];
      const isFilled = () => scroller.scrollHeight > scroller.clientHeight;
      const note = () => frames.push([all('.turn').length, isFilled(), below(), topOf('t59')]);
      const observer = new ResizeObserver(() => all('.turn').length > 0 && note());
      observer.observe(list.shadowRoot.querySelector('.column'));
      conversation.set({ turns: ALL, hasOlder: true });
      await until(() => frames.at(-1)?.[0] === ALL.length);
      observer.disconnect();

      const [[count, , , top]] = frames;
      expect(count).to.be.below(ALL.length / 2);
      for (const frame of frames) {
        expect(frame[1]).to.equal(true);
        expect(frame[2]).to.be.below(1);
        expect(frame[3]).to.be.closeTo(top, 1);
      }
      expect(conversation.calls).to.be.empty;
    });
  }

  it('asks once for older turns near the top, and the line being read stays', async () => {
    const chat = await scrolling({ turns: ALL.slice(30), hasOlder: true });
    expect(chat.conversation.calls).to.be.empty;
    await chat.scrollTo(300);
    await chat.scrollTo(200);
    expect(chat.conversation.calls).to.deep.equal([['loadOlder']]);
    const before = chat.topOf('t32');
    await chat.set({ turns: ALL.slice(15, 50), hasNewer: true });
    expect(chat.topOf('t32')).to.be.closeTo(before, 1);
    chat.button('Jump to latest').click();
    await chat.set({ turns: ALL.slice(45), hasNewer: false });
    expect(chat.conversation.calls.at(-1)).to.deep.equal(['showLatest']);
    expect(chat.below()).to.be.below(1);
  });

  it('keeps the line still when newer turns push older ones out', async () => {
    const chat = await scrolling({ turns: ALL.slice(0, 30), hasNewer: true });
    await chat.scrollTo(1e6);
    expect(chat.conversation.calls).to.deep.equal([['loadNewer']]);
    const before = chat.topOf('t29');
    await chat.set({ turns: ALL.slice(20, 45), hasOlder: true });
    expect(chat.topOf('t29')).to.be.closeTo(before, 1);
  });

  it('keeps the line still when something above it grows', async () => {
    const { one, scrollTo, topOf } = await scrolling({ turns: ALL });
    await scrollTo(one('[data-turn=t30]').offsetTop);
    const before = topOf('t30');
    one('.turn').style.height = '900px';
    await nextFrame();
    await nextFrame();
    expect(topOf('t30')).to.be.closeTo(before, 1);
  });

  it('pages by keyboard, and keeps focus in the list when the button goes', async () => {
    const chat = await scrolling({ turns: ALL.slice(30), hasOlder: true });
    chat.button('Show earlier messages').focus({ preventScroll: true });
    chat.button('Show earlier messages').click();
    expect(chat.conversation.calls).to.deep.equal([['loadOlder']]);
    await chat.set({ turns: ALL, hasOlder: false });
    expect(chat.list.shadowRoot.activeElement === chat.scroller).to.be.true;
  });

  it('scrolls to a revealed turn and marks it', async () => {
    const { one, scroller, set, topOf } = await scrolling({ turns: ALL });
    await set({ revealed: { turnId: 't10' } });
    expect((await until(() => one('.revealed'))).dataset.turn).to.equal('t10');
    expect(topOf('t10') - scroller.getBoundingClientRect().top).to.be.within(0, 50);
  });

  it('keeps its place when it is moved', async () => {
    const { box, list, painted, scroller, scrollTo } = await scrolling({ turns: ALL });
    await scrollTo(1000);
    box.prepend(list);
    await painted();
    expect(scroller.scrollTop).to.equal(1000);
  });
});
