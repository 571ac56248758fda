// The baseline of checkTime: unzips a recording and parses each line, in chunks as large as those of `check`.
import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';

const CHUNK = 256 * 1024;
const text = createReadStream(process.argv[2], { highWaterMark: CHUNK }).pipe(createGunzip({ chunkSize: CHUNK }));
let rest = '';
for await (const chunk of text.setEncoding('utf8')) {
  const lines = chunk.split('\n');
  lines[0] = rest + lines[0];
  rest = lines.pop();
  for (const line of lines) JSON.parse(line);
}
