import { expect } from 'chai';
import { describeFramework } from './harness.js';
import { answers } from './scenarios.js';

describeFramework('LangGraph', {
  server: 'langgraph.js',
  more(it) {
    it('takes an answer in words, and offers Continue at a breakpoint', async (chat, model) => {
      await chat.run(() => void (document.querySelector('agent-chat').model = 'steps'));
      await chat.ask('A trip');
      await chat.becomes('awaiting-input');
      await chat.composerEmpties();
      await chat.shows('Which town?');
      await chat.ask('Oslo');
      await chat.shows('Going to Oslo.');
      await chat.shows('Continue');
      await chat.becomes('awaiting-input');
      expect(await chat.text())
        .to.include('Which town?')
        .and.not.match(/Declined|Approve/);
      expect(model.effects).to.eql([]);
      await chat.press('Continue');
      await answers(chat, 'track 701 went through');
      return ['track 701'];
    });
  },
});
