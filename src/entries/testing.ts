export {
  scriptedClient,
  type ScriptedClient,
  type ScriptedReply,
  type ScriptedStep,
} from '../testing/scripted-client.js';
