import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { secrets } from '../../dist/core/kube/resources.js';
import { Watch } from '../../dist/core/kube/watch.js';
import { allureData } from './browser.js';

/** All that a run printed and wrote, unpacked, by name. */
export function outputsOf({ out, output }) {
  const files = readdirSync(out, { recursive: true }).filter((name) => statSync(join(out, name)).isFile());
  const texts = files.map((name) => {
    const bytes = readFileSync(join(out, name));
    return [name, (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString()];
  });
  const packed = Object.entries(allureData(readFileSync(join(out, 'index.html'), 'utf8')));
  assert.ok(packed.length > 0, 'the Allure page was unpacked');
  return [['the terminal', output], ...texts, ...packed];
}

/** Collects every value that any Secret of the lab ever holds, and the user's credential. */
export async function collectSecrets(lab) {
  const { headers } = await lab.connection.credentials(false);
  const token = Object.values(headers)[0].replace('Bearer ', '');
  const forms = new Map([token, btoa(token)].map((form) => [form, "the user's token"]));
  const change = (_, { metadata, data = {} }) => {
    for (const [key, encoded] of Object.entries(data)) {
      const raw = atob(encoded);
      // A token Secret holds the name of its namespace, which is no secret.
      if (raw === metadata.namespace || raw === '') continue;
      const pemLine = raw.startsWith('-----') ? [raw.split('\n')[2]] : [];
      for (const form of [raw, encoded, ...pemLine])
        forms.set(form, `${key} of ${metadata.namespace}/${metadata.name}`);
    }
  };
  const watch = new Watch(lab.client, { resource: secrets }, { change }, 60_000);
  await watch.start();
  return {
    stop: () => watch.stop(),
    async assertAbsentFrom(run) {
      await watch.catchUp();
      assert.ok(forms.size > 20, 'the lab has Secrets to leak');
      for (const [name, text] of outputsOf(run)) {
        for (const [form, source] of forms) assert.ok(!text.includes(form), `${name} holds ${source}`);
      }
    },
  };
}
