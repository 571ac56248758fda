import { contains } from './contains.js';
import { controllerManagerUp } from './controller-manager-up.js';
import { encryptionProgresses } from './encryption-progresses.js';
import { healsOrSaysSo } from './heals-or-says-so.js';
import { noCrashLoop } from './no-crash-loop.js';
import { noHotLoop } from './no-hot-loop.js';
import { noPanic } from './no-panic.js';
import { noRevisionStorm } from './no-revision-storm.js';
import { operatorsHealthy } from './operators-healthy.js';
import { rolloutProgresses } from './rollout-progresses.js';
import { sameEndState } from './same-end-state.js';
import { signingKeyOrder } from './signing-key-order.js';
import { signingKeysParse } from './signing-keys-parse.js';
import { tokenCopiesFilled } from './token-copies-filled.js';
import { tokenCopiesInert } from './token-copies-inert.js';

/** Causes stand before their symptoms. */
export const CHECKS = [
  tokenCopiesFilled,
  tokenCopiesInert,
  noHotLoop,
  noRevisionStorm,
  encryptionProgresses,
  rolloutProgresses,
  signingKeysParse,
  signingKeyOrder,
  noPanic,
  noCrashLoop,
  controllerManagerUp,
  contains,
  healsOrSaysSo,
  sameEndState,
  operatorsHealthy,
];

export type CheckId = (typeof CHECKS)[number]['id'];
