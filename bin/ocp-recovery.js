#!/usr/bin/env node
import { main } from '../dist/cli/commands/main.js';

const code = await main(process.argv.slice(2));
// Writes to a pipe are still on their way, and a hung exec plugin or socket must not keep us.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
);
process.exit(code);
