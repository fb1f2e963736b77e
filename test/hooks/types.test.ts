import { expect } from 'chai';
import { join } from 'node:path';
import ts from 'typescript';
import { root } from '../../scripts/run.js';

describe('a tool’s arguments', () => {
  it('are typed from its schema', () => {
    const path = join(root, 'test/hooks/typed-tools.ts');
    const options = { strict: true, module: ts.ModuleKind.NodeNext, types: [] };
    const program = ts.createProgram([path], options);
    const faults = ts.getPreEmitDiagnostics(program, program.getSourceFile(path));
    expect(ts.formatDiagnostics(faults, ts.createCompilerHost(options))).to.equal('');
  });
});
