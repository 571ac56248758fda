// What can be expected of one object.
export * from './of-collections.js';
export { toBeContained } from './to-be-contained.js';
export { toBeOlderThan } from './to-be-older-than.js';
export { toBeRecreated } from './to-be-recreated.js';
export { toBeRestored } from './to-be-restored.js';
export { toHaveCondition } from './to-have-condition.js';
export { toHaveValue } from './to-have-value.js';
export { toHeal } from './to-heal.js';
export { toStay } from './to-stay.js';
export { toHoldValidCertificate } from './to-hold-valid-certificate.js';

// These are about an operator's own resource, in a lab that runs the operator with --real.
export { toBeTakenBack } from '../own-resources/to-be-taken-back.js';
export { toLeaveNothingBehind } from '../own-resources/to-leave-nothing-behind.js';
export { toTakeEffect } from '../own-resources/to-take-effect.js';
