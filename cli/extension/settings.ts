import { resolve } from 'node:path';
import { InputError } from '../../core/base/errors.js';
import { readConfig, type Config } from '../run/config.js';
import { defaultOut } from '../run/layout.js';

/** What `run` takes from its flags. openshift-tests passes no flags of ours, but it does pass its environment on. */
export interface ExtensionSettings {
  confirm: string | undefined;
  irreversible: boolean;
  config: Config;
  /** A failed test that is `informing` is recorded, and does not fail the job. */
  lifecycle: 'informing' | 'blocking';
  /** The folder in which each test gets a folder for its reports. */
  artifacts: string;
  job: string | undefined;
}

export function readSettings(env = process.env): ExtensionSettings {
  const lifecycle = env.OCP_RECOVERY_LIFECYCLE || 'informing';
  if (lifecycle !== 'informing' && lifecycle !== 'blocking')
    throw new InputError(`OCP_RECOVERY_LIFECYCLE is "${lifecycle}". It must be informing or blocking.`);
  return {
    confirm: env.OCP_RECOVERY_CONFIRM || undefined,
    irreversible: env.OCP_RECOVERY_IRREVERSIBLE === 'true',
    config: readConfig(env.OCP_RECOVERY_CONFIG || undefined),
    lifecycle,
    artifacts: resolve(env.EXTENSION_ARTIFACT_DIR || defaultOut(env)),
    job: env.JOB_NAME,
  };
}
