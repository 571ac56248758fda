import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A built checkout of version 0.2.0, which is the baseline of some rows. */
export const RELEASED = resolve(process.env.BENCH_RELEASED ?? '../ocp-recovery-0.2.0');

export const whyNoRelease = existsSync(join(RELEASED, 'dist'))
  ? undefined
  : `it needs a built checkout of version 0.2.0 in ${RELEASED}, or in the folder that BENCH_RELEASED names`;

export const commandIn = (checkout) => join(checkout, 'bin/ocp-recovery.js');
