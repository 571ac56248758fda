import { createRequire } from 'node:module';

export const VERSION = (createRequire(import.meta.url)('ocp-recovery/package.json') as { version: string }).version;
