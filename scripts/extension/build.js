// `npm run build:extension [-- FOLDER]`: packs this Node.js, the suite and its dependencies into one executable, as a
// "single executable application" of Node.js. openshift-tests takes one gzipped ELF file from an image, and no more.
import { execFileSync, spawnSync } from 'node:child_process';
import { createReadStream, createWriteStream, readdirSync, readFileSync, statSync } from 'node:fs';
import { chmod, copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { serialize } from 'node:v8';
import { createGzip, gzip } from 'node:zlib';
import pLimit from 'p-limit';
import { inject } from 'postject';

const NAME = 'ocp-recovery-tests-ext';
/** The names under which Node.js looks for an application in its own executable. */
const SEA_RESOURCE = 'NODE_SEA_BLOB';
const SEA_FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
/** A dependency's types and source maps are a third of its bytes, and nothing reads them in a run. */
const UNUSED = /^node_modules\/.*\.(map|d\.[cm]?ts)$/;

/** A nested node_modules is passed over, since npm lists the packages in it on their own. */
function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return [path];
    return entry.name === 'node_modules' ? [] : filesIn(path);
  });
}

function filesToPack() {
  const listing = execFileSync('npm', ['ls', '--omit=dev', '--all', '--parseable'], { encoding: 'utf8' });
  const [root, ...dependencies] = listing.trim().split('\n');
  const folders = ['bin', 'dist', 'tests', ...new Set(dependencies.map((folder) => relative(root, folder)))];
  return ['package.json', ...folders.flatMap(filesIn)].filter((path) => !UNUSED.test(path));
}

/** The `source` of the extension's `info`. A container build may have no git. */
function describeBuild() {
  const git = (...args) => spawnSync('git', args, { encoding: 'utf8' }).stdout?.trim();
  const commit = git('rev-parse', 'HEAD');
  const state = git('status', '--porcelain') ? 'dirty' : 'clean';
  return {
    commit: commit || `v${JSON.parse(readFileSync('package.json', 'utf8')).version}`,
    build_date: new Date().toISOString(),
    git_tree_state: commit ? state : 'unknown',
  };
}

/** What launcher.cjs unpacks. */
async function packFiles() {
  const pack = async (path, mode, content) => ({ path, mode, gzipped: await promisify(gzip)(content) });
  const packFile = async (path, from = path) => pack(path, statSync(from).mode, await readFile(from));
  const limit = pLimit(16);
  const files = await Promise.all([
    packFile('node', process.execPath),
    pack('dist/cli/extension/build.json', 0o644, JSON.stringify(describeBuild())),
    ...filesToPack().map((path) => limit(() => packFile(path))),
  ]);
  return serialize(files);
}

async function buildBlob(work) {
  const [files, blob, config] = ['files', 'blob', 'sea.json'].map((name) => join(work, name));
  await writeFile(files, await packFiles());
  const main = 'scripts/extension/launcher.cjs';
  // openshift-tests reads stderr as part of the answer, so Node.js must print no warning there.
  await writeFile(
    config,
    JSON.stringify({ main, output: blob, assets: { files }, disableExperimentalSEAWarning: true }),
  );
  execFileSync(process.execPath, ['--experimental-sea-config', config], { stdio: 'pipe' });
  return readFile(blob);
}

if (process.platform !== 'linux') {
  console.error(
    'The extension holds the Node.js that builds it, and must run on Linux. Build it in a Linux container.',
  );
  process.exit(2);
}

const folder = process.argv[2] ?? 'build';
const executable = join(folder, NAME);
const work = await mkdtemp(join(tmpdir(), `${NAME}-`));
try {
  const blob = await buildBlob(work);
  await mkdir(folder, { recursive: true });
  await copyFile(process.execPath, executable);
  await chmod(executable, 0o755);
  await inject(executable, SEA_RESOURCE, blob, { sentinelFuse: SEA_FUSE });
  await pipeline(createReadStream(executable), createGzip({ level: 1 }), createWriteStream(`${executable}.gz`));
} finally {
  await rm(work, { recursive: true, force: true });
}
for (const path of [executable, `${executable}.gz`])
  console.log(`${path} (${Math.round(statSync(path).size / 1e6)} MB)`);
