// The baseline of dumpTime: unpacks a tar.gz, parses the YAML files that `check` parses, and splits the logs into lines.
import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { CORE_SCHEMA, load } from 'js-yaml';
import { extract } from 'tar-stream';

const CHUNK = 256 * 1024;
const PARSED = /\/(clusteroperators|configmaps|deployments|events|pods|secrets|pods\/[^/]+\/[^/]+)\.yaml$/;
const unpacked = createReadStream(process.argv[2], { highWaterMark: CHUNK }).pipe(createGunzip({ chunkSize: CHUNK }));
for await (const entry of unpacked.pipe(extract())) {
  const { name } = entry.header;
  if (PARSED.test(name)) load(await text(entry), { schema: CORE_SCHEMA });
  else if (name.endsWith('.log')) (await text(entry)).split('\n');
  else entry.resume();
}
