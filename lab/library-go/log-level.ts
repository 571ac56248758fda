import type { Controller } from './controller.js';
import type { StatusWriter } from './status.js';

/** An empty level means Normal. */
export function logLevel(status: StatusWriter): string {
  return status.spec.operatorLogLevel || 'Normal';
}

export function logLevelController(): Controller {
  let current = 'Normal';
  return {
    name: 'LoggingSyncer',
    conditionless: true,
    sync({ status, events }) {
      const wanted = logLevel(status);
      if (wanted !== current) {
        events.record('OperatorLogLevelChange', `Operator log level changed from "${current}" to "${wanted}"`);
      }
      current = wanted;
      return Promise.resolve();
    },
  };
}
