import { expect } from 'chai';
import { forVisitor } from '../../src/server/provider-faults.js';

describe('What a visitor learns of a provider’s error', () => {
  it('is why their request was refused, and nothing of the provider’s own failure', () => {
    const told = (code, status) => forVisitor({ code, status, detail: 'Words', body: {} });
    expect(told('refused', 400)).to.eql({ code: 'refused', detail: 'Words' });
    expect(told('server-error', 500)).to.eql({ code: 'server-error' });
  });
});
