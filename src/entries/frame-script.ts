export { startFrame } from '../frame/frame.js';
