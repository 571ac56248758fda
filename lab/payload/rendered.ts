import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '../../core/base/errors.js';
import { quote } from '../../core/base/text.js';
import { parseDocuments, parseManifests } from '../../core/kube/manifests.js';
import type { Manifest } from '../api/resources.js';
import type { Bundle } from './bundle.js';
import { definedKind, groupKindOf, isDefinition } from './definitions.js';
import { isFolder, manifestFilesIn, readManifests, readText } from './manifest-files.js';

/** kubebuilder's place comes first. */
const KUSTOMIZE_PLACES = ['config/default', '.', 'deploy'];
/** A chart is in one of these, or in a folder just below one. */
const CHART_PLACES = ['.', 'chart', 'charts', 'helm', 'dist/chart', 'deploy/chart', 'deploy/charts', 'deploy/helm'];
const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

async function render(program: string, args: string[], folder: string): Promise<Manifest[]> {
  // Neither program needs a cluster for this, and neither may find the user's.
  const options = { env: { ...process.env, KUBECONFIG: devNull }, maxBuffer: 1 << 28, timeout: 120_000 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error: unknown) => {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    if (code === 'ENOENT')
      throw new InputError(`The manifests in ${folder} are rendered by ${program}, which is not on PATH.`);
    throw new InputError(`${program} could not render ${folder}: ${quote(stderr?.trim() || 'it did not finish', 700)}`);
  });
  return parseManifests(stdout, `What ${program} made of ${folder}`);
}

function findChart(checkout: string): string | undefined {
  const places = CHART_PLACES.map((place) => join(checkout, place)).filter(isFolder);
  const below = places.flatMap((place) =>
    readdirSync(place)
      .sort()
      .map((name) => join(place, name)),
  );
  return [...places, ...below].find((folder) => existsSync(join(folder, 'Chart.yaml')));
}

async function renderedManifests(checkout: string): Promise<Manifest[] | undefined> {
  const tree = KUSTOMIZE_PLACES.map((place) => join(checkout, place)).find((folder) =>
    KUSTOMIZATIONS.some((name) => existsSync(join(folder, name))),
  );
  if (tree) return render('kubectl', ['kustomize', tree], tree);
  const chart = findChart(checkout);
  if (!chart) return undefined;
  const [{ name = '' } = {}] = parseDocuments(readText(join(chart, 'Chart.yaml')), chart) as { name?: string }[];
  // A chart's templates expect the release to have the chart's name. Its namespace gets that name too.
  const namespace = name.toLowerCase();
  const flags = [`--name-template=${namespace}`, `--namespace=${namespace}`, '--include-crds', '--no-hooks'];
  const manifests = await render('helm', ['template', chart, ...flags], chart);
  return manifests.map((each) => (isDefinition(each) ? each : inNamespace(each, namespace)));
}

function inNamespace(manifest: Manifest, namespace: string | undefined): Manifest {
  return { ...manifest, metadata: { ...manifest.metadata, namespace: manifest.metadata.namespace ?? namespace } };
}

/** The manifests of a checkout's kustomize tree or Helm chart, if it has one. Its examples are those in `config/samples`. */
export async function readRendered(checkout: string): Promise<Omit<Bundle, 'name'> | undefined> {
  const manifests = await renderedManifests(checkout);
  if (!manifests) return undefined;
  const namespace = manifests.find(({ kind }) => kind === 'Deployment')?.metadata.namespace;
  const kinds = manifests.filter(isDefinition).map(definedKind);
  const samples = join(checkout, 'config/samples');
  const examples = (isFolder(samples) ? manifestFilesIn(samples) : [])
    .filter((file) => !KUSTOMIZATIONS.includes(basename(file)))
    .flatMap((file) => readManifests(file))
    .filter((example) => kinds.includes(groupKindOf(example)))
    .map((example) => inNamespace(example, namespace));
  return { manifests, examples };
}
