import { locateBinaries } from '../dist/lab/binaries/locate.js';
import { startBareControlPlane } from '../dist/lab/control-plane/bare.js';
import { Sandbox } from '../dist/lab/host/sandbox.js';
import { startLab } from '../dist/lab/index.js';
import { mediansOf, secondsFor } from './timing.js';

export async function measureLabStart() {
  const binaries = await locateBinaries();
  const whole = async () => {
    let lab;
    return secondsFor(async () => (lab = await startLab())).finally(() => lab?.stop());
  };
  const bare = () => {
    const sandbox = new Sandbox();
    return secondsFor(() => startBareControlPlane(sandbox, binaries)).finally(() => sandbox.close());
  };
  const [value, baseline] = await mediansOf(3, whole, bare);
  return { labStart: { value, baseline } };
}
