// What can be expected of a collection, and so of one object too.
export { always } from './always.js';
export { eventually } from './eventually.js';
export { toBeGone } from './to-be-gone.js';
export { toChangeAtMost } from './to-change-at-most.js';
export { notToLog, toLog } from './pod-log.js';
