// Playwright finds its tests in files. This one declares a test for each script on the command line.
import { LAYOUT_VARIABLE } from '../../helpers/worker/channel.js';
import { declareTest } from '../../helpers/worker/scenario.js';
import { defineScript, type ScriptFile } from './definition.js';

const { scripts = [] } = JSON.parse(process.env[LAYOUT_VARIABLE] ?? '{}') as { scripts?: ScriptFile[] };
for (const script of scripts) declareTest(defineScript(script));
