// What `disrupt` can do. Each write needs consent, is journalled before it is sent, and is undone afterwards.
export { apply } from './apply.js';
export { copyData } from './copy-data.js';
export { create } from './create.js';
export { deleteAll } from './delete-all.js';
export { deleteObject as delete } from './delete.js';
export { edit } from './edit.js';
export { hold } from './hold.js';
export { patchStatus } from './patch-status.js';
export { patch } from './patch.js';
export { provokeSyncs } from './provoke-syncs.js';
export { repeat } from './repeat.js';
export { restart } from './restart.js';
export { setLogLevel } from './set-log-level.js';
export { undo } from './undo.js';
export { wouldAccept } from './would-accept.js';

// These act on a node itself, and need --allow-node-faults.
export { killContainer, stopKubelet, stopStaticPod } from './node-faults.js';

// These need a lab that runs the operator with --real. The lab carries them out on itself.
export { recreate, reinstall } from '../operator-faults/lab-steps.js';
export { learnRepair } from '../operator-faults/learn-repair.js';
export { crashAfterWrite, failWrite, missEvents, staleRead } from '../operator-faults/repeat-repair.js';
