import { expect, scenario } from 'ocp-recovery';

scenario(
  'daemonset-command',
  { title: "an edit to node-ca's command is put back", bugs: [1850465] },
  async ({ cluster, disrupt }) => {
    const operator = cluster.operator('image-registry');
    const nodeCa = operator.daemonSet('node-ca');

    await disrupt.edit<string[]>(nodeCa, '/spec/template/spec/containers/0/command', (old) => [...old, 'extra']);

    await expect(nodeCa).toBeRestored();
    await expect(operator).toSettle();
  },
);
