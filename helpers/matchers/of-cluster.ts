// What can be expected of the whole cluster.
export { toKeep } from './to-keep.js';
