// The kinds of fault, each under its verb. docs/adding-a-fault.md says how to add one.
export { creation as create } from './create.js';
export { deletion as delete } from './delete.js';
export { containerKill as killContainer } from './kill-container.js';
export { labFault as lab } from './lab.js';
export { patching as patch } from './patch.js';
export { passedRequest as request } from './request.js';
export { kubeletStop as stopKubelet } from './stop-kubelet.js';
export { staticPodStop as stopStaticPod } from './stop-static-pod.js';
export { undoing as undo } from './undo.js';
