import { executeLocally } from '../../src/owners/local.js';

/** The browser's owner, with the simulated worker, if the world has one, in place of a real one. */
export function simulatedOwner(tab, process, workspace) {
  const { world, device } = process;

  async function execute({ threadId, ...command }) {
    const ref = { userId: workspace.userId, threadId };
    if (threadId === undefined) return true;
    const hasWorker = world.hasWorker && !workspace.isInMemory(threadId);
    if (command.type === 'send') {
      const tools = workspace.settings.tools.map(({ name, needsApproval }) => ({
        name,
        needsApproval,
      }));
      const plan = {
        ...world.plant.opening(command.opening, tab),
        settings: { agentId: 'agent', tools },
      };
      workspace.checkUser();
      return hasWorker ? device.askWorker(process, plan, ref) : process.execute(plan, ref);
    }
    return hasWorker && !['run-tools', 'set-state'].includes(command.type)
      ? device.askWorker(process, command, ref)
      : executeLocally(workspace, threadId, command);
  }

  return {
    execute,
    can: (ability) => ability !== 'list',
    modeOf: () => 'page',
    subscribe: () => () => {},
    pull: async () => ({}),
    list: async () => ({}),
  };
}
