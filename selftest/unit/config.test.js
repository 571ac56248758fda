import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readConfig } from '../../cli/run/config.js';
import { scratchFile } from '../support/scratch.js';

const read = (text) => readConfig(scratchFile('config.yaml', text));

/** Each level holds the one before it nine times. */
function nestedAliases(depth) {
  const level = (index) => `&a${index} [${Array(9).fill(index === 0 ? 'x' : `*a${index - 1}`)}]`;
  return `deadlines:\n  quiet: [${Array.from({ length: depth }, (_, index) => level(index))}]\n`;
}

const MISTAKES = {
  'aliases that nest eleven deep': [nestedAliases(11), /over 100000 values, with its aliases expanded/],
  'an alias of itself': ['operators: &all [*all]', /over 100000 values/],
  'a list': ['- a', /, it must be a mapping, with the keys scenarios, deadlines/],
  'a misspelt key': ['operators: [{ nmae: a, lock: b }]', /no key "operators\[0\].nmae". The keys are: name, /],
  'an unknown key that is empty': ['scenario:', /no key "scenario"/],
  'a name that is a number': ['ignoreOperators: [a, 3]', /"ignoreOperators\[1\]" must be a name\.$/],
  'a mapping for a list': ['scenarios: { a: b }', /"scenarios" must be a list of names/],
  'a deadline that is a list': ['deadlines: { quiet: [1s] }', /"deadlines.quiet" must be a duration/],
  'a deadline too short': ['deadlines: { request: 5ms }', /"deadlines.request" must be 1s or more/],
  'an operator with a name alone': ['operators: [{ name: a }]', /"operators\[0\]" needs a deployment/],
  'an operator twice': ['operators: [{ name: a, lock: b }, { name: a, lock: c }]', /two entries named "a"/],
  'a shared namespace': ['operators: [{ name: a, namespaces: kube-system }]', /names kube-system, which the whole/],
  'half a Deployment': ['operators: [{ name: a, deployment: { name: b } }]', /deployment.namespace" must be a name/],
  'a kind in lower case': [
    'operators: [{ name: a, config: { apiVersion: v1, kind: dns, name: b } }]',
    /config.kind" must be spelt as in the object/,
  ],
  'a known failure with no reason': ['knownFailures: [{ object: a }]', /"knownFailures\[0\].reason" must be given/],
  'an unknown law': ['knownFailures: [{ object: a, reason: b, law: c }]', /law" must be one of heals-or-says-so/],
};

for (const [name, [text, message]] of Object.entries(MISTAKES))
  test(`${name} is refused, with the cause`, () => assert.throws(() => read(text), message));

test('an empty file, and keys left empty, change nothing', () => {
  for (const text of ['', '# nothing yet\n', 'scenarios:\ndeadlines:\n  quiet:\noperators:\nknownFailures:\n'])
    assert.deepEqual(read(text), readConfig(undefined));
});

test('aliases in moderation, and one name for a list, are read', () => {
  const config = read(`
ignoreOperators: insights
deadlines: { quiet: &short 2m30s, heal: *short }
knownFailures: [{ object: 'Secret a/*', reason: OCPBUGS-1 }]
`);
  assert.deepEqual(config.ignoreOperators, ['insights']);
  assert.deepEqual(config.deadlines, { quiet: 150_000, heal: 150_000 });
  assert.deepEqual(config.knownFailures, [{ object: 'Secret a/*', disturbance: '*', reason: 'OCPBUGS-1' }]);
});
