// What can be expected of the whole cluster.
export { toKeep } from './to-keep.js';
export { toRecover } from './to-recover.js';
export { toStayAvailable } from './to-stay-available.js';
