import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../core/base/errors.js';
import type { Deployment } from '../../core/kube/types.js';
import { imageOf, RELEASE } from '../api/names.js';
import type { Manifest } from '../api/resources.js';
import { KUBERNETES_VERSION } from '../binaries/programs.js';
import { findBundle, readBundle, type Bundle } from './bundle.js';
import { copiedManifests } from './dockerfile.js';
import {
  inRelease,
  isFolder,
  isInDefaultFeatureSet,
  isInProfile,
  manifestFilesIn,
  namesProfiles,
  readManifests,
  readText,
} from './manifest-files.js';
import { readRendered } from './rendered.js';
import { vendoredFeatureGates } from './vendored.js';

/** The operator that applies the payload. It has a ClusterVersion in place of a ClusterOperator. */
export const CLUSTER_VERSION = 'cluster-version';
export const RELEASE_IMAGE = imageOf('release');

/** An operator's source folder, as a release would ship it. */
export interface Checkout {
  /** The operator's ClusterOperator's name, or else its bundle's or Deployment's without "-operator". */
  name: string;
  folder: string;
  /** By the name that each file has in the payload. */
  files: Map<string, Manifest[]>;
  manifests: Manifest[];
  /** A release's manifests have none of these: resources of its own kinds, without which it would have nothing to do. */
  examples: Manifest[] | undefined;
  /** The operator's own, and the image in it that the binary stands for. */
  deployment: Deployment;
  image: string;
}

interface ImageReferences {
  spec?: { tags?: { name: string; from?: { name?: string } }[] };
}

/** Pairs of a placeholder and what a release puts in its place. The longest come first, as one may hold another. */
function substitutions(folder: string): [string, string][] {
  const file = join(folder, 'image-references');
  // The file is an ImageStream that lacks a name.
  const named = (text: string) => `${text.replace(/^---.*\n/, '')}\nmetadata: { name: images }\n`;
  const [references] = (existsSync(file) ? readManifests(file, named) : []) as ImageReferences[];
  const images = (references?.spec?.tags ?? []).flatMap(({ name, from }): [string, string][] =>
    from?.name ? [[from.name, imageOf(name)]] : [],
  );
  const versions: [string, string][] = [
    ['0.0.1-snapshot-kubernetes', KUBERNETES_VERSION],
    ['0.0.1-snapshot', RELEASE],
  ];
  return [...images.sort(([a], [b]) => b.length - a.length), ...versions];
}

/** The cluster-version operator's own manifests are Go templates, with two fields and quoted text. */
function renderTemplate(text: string): string {
  return text
    .replaceAll(/\{\{ *\.ReleaseImage *\}\}/g, RELEASE_IMAGE)
    .replaceAll(/\{\{ *\.ClusterProfile *\}\}/g, 'self-managed-high-availability')
    .replaceAll(/\{\{ *"((?:[^"\\\n]|\\.)*)" *\}\}/g, (_, quoted: string) => quoted.replaceAll(/\\(["\\])/g, '$1'));
}

function readFiles(checkout: string, folder: string): Map<string, Manifest[]> {
  const pairs = substitutions(folder);
  const render = (text: string) =>
    pairs.reduce((result, [from, to]) => result.replaceAll(from, to), renderTemplate(text));
  const paths = new Map([
    ...manifestFilesIn(folder).map((path) => [basename(path), path] as const),
    ...copiedManifests(checkout),
  ]);
  const files = [...paths].map(([name, path]) => ({ name, manifests: readManifests(path, render) }));
  // Before there were profiles, every manifest was for every cluster.
  const hasProfiles = files.some(({ manifests }) => manifests.some(namesProfiles));
  const gates = vendoredFeatureGates(checkout);
  const ships = (manifest: Manifest) =>
    isInDefaultFeatureSet(manifest, gates) && (!hasProfiles || isInProfile(manifest));
  return new Map(files.map(({ name, manifests }) => [name, manifests.filter(ships).map(inRelease)]));
}

/** Among sidecars and other Deployments, the container that names the binary, or else one that names an operator or is kubebuilder's. */
function operatorContainer(
  manifests: Manifest[],
  binary: string,
): { deployment: Deployment; image: string } | undefined {
  const candidates = (manifests.filter(({ kind }) => kind === 'Deployment') as Deployment[]).flatMap((deployment) =>
    (deployment.spec?.template?.spec?.containers ?? []).map(({ name, image = '', command = [] }) => {
      const words = [name, image, ...command].join(' ').split(/[\s/:]+/);
      const isOperator = name === 'manager' || words.some((word) => word.endsWith('operator'));
      const score = 2 * Number(words.includes(basename(binary))) + Number(isOperator);
      return { deployment, image, score: name.includes('rbac-proxy') ? -1 : score };
    }),
  );
  return candidates.sort((a, b) => b.score - a.score)[0];
}

/** The user that the operator signs in as. */
export function accountOf({ deployment: { metadata, spec } }: Checkout): string {
  const { serviceAccountName, serviceAccount } = spec?.template.spec ?? {};
  return `system:serviceaccount:${metadata.namespace ?? 'default'}:${serviceAccountName ?? serviceAccount ?? 'default'}`;
}

/** A release's manifests come first, and then a bundle, since some operators are shipped in several ways. */
async function readPayload(folder: string): Promise<{ files: Checkout['files']; bundle?: Partial<Bundle> }> {
  const bundled = findBundle(folder);
  const release = ['manifests', 'install'].map((name) => join(folder, name)).find(isFolder);
  const hasDeployment = (file: string) => /^kind: *["']?Deployment\b/m.test(readText(file));
  const isRelease = release && (!bundled || (release !== bundled && manifestFilesIn(release).some(hasDeployment)));
  const files = isRelease ? readFiles(folder, release) : undefined;
  if (files && [...files.values()].flat().some(({ kind }) => kind === 'Deployment')) return { files };
  const bundle = bundled ? await readBundle(bundled) : await readRendered(folder);
  if (bundle) return { files: new Map([['bundle.json', bundle.manifests.map(inRelease)]]), bundle };
  if (files) return { files };
  throw new InputError(
    `The checkout ${folder} has no folder manifests/ or install/, and no OLM bundle, kustomize tree or Helm chart.`,
  );
}

/** For a bundle's folder, the checkout that it is in. */
function moduleOf(folder: string): string {
  return ['.', '..', '../..'].map((up) => join(folder, up)).find((each) => existsSync(join(each, 'go.mod'))) ?? folder;
}

export async function readCheckout(folder: string, binary: string): Promise<Checkout> {
  if (!isFolder(folder)) throw new InputError(`The checkout ${folder} is not a folder.`);
  const { files, bundle } = await readPayload(folder);
  const manifests = [...files.values()].flat();
  const found = operatorContainer(manifests, binary);
  if (!found)
    throw new InputError(`The checkout ${folder} has no Deployment among the manifests of a self-managed cluster.`);
  const { deployment, image } = found;
  const name =
    manifests.find(({ kind }) => kind === 'ClusterOperator')?.metadata.name ??
    bundle?.name ??
    // kubebuilder names an operator's Deployment NAME-controller-manager.
    deployment.metadata.name.replace(bundle ? /(-operator)?(-controller-manager)?$/ : /-operator$/, '');
  const ordered = (file: string) => (file.startsWith('0000_') ? file : `0000_50_${name}_${file}`);
  return {
    name,
    folder: bundle ? moduleOf(folder) : folder,
    examples: bundle?.examples,
    files: new Map([...files].map(([file, objects]) => [ordered(file), objects])),
    manifests,
    deployment,
    image,
  };
}
