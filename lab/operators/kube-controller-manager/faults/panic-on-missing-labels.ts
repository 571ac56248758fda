import { configMap } from '../../../api/resources.js';
import type { LabFault } from '../../../library-go/stand-in.js';
import { CONTROLLER_MANAGER } from '../component.js';

const BUNDLE = configMap(CONTROLLER_MANAGER.operandNamespace, 'trusted-ca-bundle');

/** As in release 4.20: the operator writes to the labels of trusted-ca-bundle although there are none, and carries on. */
export const fault: LabFault = {
  operator: CONTROLLER_MANAGER.name,
  controllers(healthy) {
    const controller = healthy('TargetConfigController');
    return [
      {
        ...controller,
        async sync(context) {
          const bundle = context.cluster.get(BUNDLE);
          if (!bundle || bundle.metadata.labels) return controller.sync(context);
          context.log.klog('E', 'panic.go:262', '"Observed a panic" panic="assignment to entry in nil map"');
          return undefined;
        },
      },
    ];
  },
};
